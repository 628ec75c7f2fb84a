"""Verified downloads, kept as Parquet so that later commands need neither the server nor the ARFF parser."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, urlsplit
from uuid import uuid4

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field
from scipy.sparse import csr_array

from fsbench.datasets.cleaning.build import build_dataset
from fsbench.datasets.cleaning.parsers import NUMERIC
from fsbench.datasets.cleaning.roles import Roles
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.files.formats import read_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.openml.connection import Connection, TemporaryError
from fsbench.datasets.options import NUMBER, changed
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError
from fsbench.scratch import temporary_folder

# A sparse table is cached with each row's non-zeros in these two columns of lists.
POSITIONS, VALUES = "{positions}", "{values}"


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("give a URL such as https://www.openml.org/api/v1/xml")
    return text


Server = Annotated[str, AfterValidator(_url)]
Seconds = Annotated[float, Field(gt=0, le=3600), NUMBER]


class Downloads:
    """The datasets, the suites and the catalogue of one server.

    Parameters
    ----------
    server, cache, timeout
        As for ``load_openml``.
    """

    def __init__(self, server: str | None, cache: Path | None, timeout: float) -> None:
        import openml

        self.connection = Connection(server, timeout)
        root = cache or Path(openml.config.get_config_as_dict()["cachedir"], "fsbench")
        self.folder = root / re.sub(r"[^\w.]", "_", urlsplit(self.connection.url).netloc)

    def dataset(
        self, id: int, roles: Roles | None = None, deactivated: bool = False, by_type: bool = False
    ) -> Dataset:
        """Load a dataset. With ``by_type`` any numeric target is a quantity, as it is in OpenML's tasks."""
        file, roles = self.folder / f"{id}.parquet", roles or Roles()
        frame = _recall(file)
        if frame is None:
            frame = self._download(id, deactivated)
            _keep(frame, file)
        facts, frame.attrs = frame.attrs, {}
        _check_status(id, facts, deactivated)
        table = replace(_unpack(frame, facts.get("sparse_names")), ignored=tuple(facts["ignored"]))
        given, target = changed(roles), roles.target or facts["target"]
        if not target or ("," in target and target not in table.columns):
            raise InputError(
                f"OpenML dataset {id} has no single default target. Name one with dataset.target."
            )
        if by_type and target in table.columns and table.dense([target])[target].dtype.kind in NUMERIC:
            roles = replace(roles, task="regression")
        dataset = build_dataset(dataset_name(facts["name"], id), table, replace(roles, target=target))
        settings = {"id": id, "version": facts["version"], **given, "target": dataset.y.name}
        return replace(dataset, settings=settings)

    def catalogue(self) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """Fetch the list of datasets, or with a note take the last one if the server is down."""
        import openml

        def fetch() -> pd.DataFrame:
            listing = openml.datasets.list_datasets()  # a dict until openml 0.16
            return pd.DataFrame(listing.values()) if isinstance(listing, dict) else listing

        listing, live = self._fetch_or_recall("the catalogue", "catalogue", fetch)
        note = "The OpenML server is down, so the sample comes from the cached catalogue."
        return listing, () if live else (note,)

    def suite(self, suite: str) -> list[int]:
        """Fetch the ids of a suite's datasets, or take the last ones if the server is down."""
        import openml

        def fetch() -> pd.DataFrame:
            return pd.DataFrame({"id": openml.study.get_suite(quote(suite, safe="")).data or []})

        members, _ = self._fetch_or_recall(f"the suite {suite}", f"suite-{quote(suite, safe='')}", fetch)
        return members["id"].unique().tolist()

    def _fetch_or_recall(
        self, subject: str, stem: str, fetch: Callable[[], pd.DataFrame]
    ) -> tuple[pd.DataFrame, bool]:
        file = self.folder / f"{stem}.parquet"
        try:
            listing = self.connection.through_client(subject, fetch)
        except TemporaryError:
            if (kept := _recall(file)) is None:
                raise
            return kept, False
        if listing.empty:
            raise InputError(f"{self.connection.url} lists no datasets in {subject}. Check dataset.server.")
        _keep(listing, file)
        return listing, True

    def _download(self, id: int, deactivated: bool) -> pd.DataFrame:
        fields = self.connection.describe(id)
        about = {tag: texts[0] for tag, texts in fields.items()}
        ignored = [*fields.get("ignore_attribute", []), *fields.get("row_id_attribute", [])]
        facts = {
            "name": about["name"],
            "version": int(about["version"]) if about["version"].isdecimal() else about["version"],
            "status": about.get("status"),
            "target": about.get("default_target_attribute"),
            # Some descriptions list several columns in one entry: "a","b".
            "ignored": ignored + [part.strip("\"' ") for entry in ignored for part in entry.split(",")],
        }
        _check_status(id, facts, deactivated)
        by_hand = f"Download {about['url']} yourself and use dataset=file."
        if not about.get("md5_checksum"):
            raise InputError(f"OpenML has no checksum for dataset {id}. {by_hand}")
        with temporary_folder() as folder:
            file = Path(folder, "dataset.arff")
            self.connection.download(f"dataset {id}", about["url"], about["md5_checksum"], file)
            try:
                table = read_table(file, Reading())
            except InputError as error:
                raise InputError(
                    f"{str(error).replace(str(file), f'OpenML dataset {id}')} {by_hand}"
                ) from None
        frame = _pack(table)
        frame.attrs = facts | {"sparse_names": table.sparse_names}
        return frame


def dataset_name(name: str, id: int) -> str:
    """Name a dataset so that its versions differ.

    Parameters
    ----------
    name : str
    id : int

    Returns
    -------
    str
    """
    return f"{name}_{id}"


@contextmanager
def replacing(file: Path, option: str) -> Iterator[Path]:
    """Yield a path to write to, and put it in place when complete, so that no reader meets half a file.

    Parameters
    ----------
    file : pathlib.Path
    option : str
        The setting that chose the place, for the message.
    """
    draft = file.with_name(f".{uuid4().hex}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(file)
    except OSError as error:
        raise TemporaryError(
            f"Cannot write {file}: {error.strerror or error}. Set {option} to another place."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _check_status(id: int, facts: dict, deactivated: bool) -> None:
    if facts["status"] == "deactivated" and not deactivated:
        raise InputError(
            f"OpenML dataset {id} ({facts['name']}) is deactivated, which usually means that it has errors. "
            "Take a newer version, or use dataset=openml with dataset.deactivated=true."
        )


def _pack(table: RawTable) -> pd.DataFrame:
    if table.sparse is None:
        return table.frame
    X, ends = table.sparse, table.sparse.indptr[1:-1]
    return table.frame.assign(**{POSITIONS: np.split(X.indices, ends), VALUES: np.split(X.data, ends)})


def _unpack(frame: pd.DataFrame, sparse_names: list[str] | None) -> RawTable:
    if sparse_names is None:
        return RawTable(frame)
    positions, values = frame.pop(POSITIONS).tolist(), frame.pop(VALUES).tolist()
    parts = (np.concatenate(values), np.concatenate(positions), np.cumsum([0, *map(len, values)]))
    return RawTable(
        frame, sparse=csr_array(parts, (len(frame), len(sparse_names))), sparse_names=sparse_names
    )


def _keep(frame: pd.DataFrame, file: Path) -> None:
    with replacing(file, "dataset.cache") as draft:
        frame.to_parquet(draft, write_page_checksum=True)


def _recall(file: Path) -> pd.DataFrame | None:
    """None if the file is absent or has been damaged since."""
    try:
        return pd.read_parquet(file, page_checksum_verification=True)
    except (OSError, ValueError):
        return None
