"""Verified downloads, kept as Parquet so that later commands need neither the server nor the ARFF parser."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from uuid import uuid4
from xml.etree import ElementTree

import pandas as pd
from pydantic import AfterValidator, Field

from fsbench.datasets.cleaning.build import build_dataset
from fsbench.datasets.cleaning.roles import Roles
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.files.formats import read_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.openml.connection import Connection, Unreachable
from fsbench.datasets.options import NUMBER
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("give a URL such as https://www.openml.org/api/v1/xml")
    return text


Server = Annotated[str, AfterValidator(_url)]
Seconds = Annotated[float, Field(gt=0, le=3600), NUMBER]


class Store:
    """The datasets and the catalogue of one server."""

    def __init__(self, server: str | None, cache: Path | None, timeout: float) -> None:
        import openml

        self.connection = Connection(server, timeout)
        root = cache or Path(openml.config._root_cache_directory, "fsbench")
        self.folder = root / re.sub(r"[^\w.]", "_", urlsplit(self.connection.url).netloc)

    def dataset(self, id: int, target: str | None = None, deactivated: bool = False, **roles: Any) -> Dataset:
        file = self.folder / f"{id}.parquet"
        frame = _recall(file)
        if frame is None:
            frame = self._download(id, deactivated)
            _keep(frame, file)
        facts, frame.attrs = frame.attrs, {}
        _check_status(id, facts, deactivated)
        target = target or facts["target"]
        if not target or ("," in target and target not in frame):
            raise InputError(
                f"OpenML dataset {id} has no single default target. Name one with dataset.target."
            )
        table = RawTable(frame, ignored=tuple(facts["ignored"]))
        dataset = build_dataset(dataset_name(facts["name"], id), table, Roles(target, **roles))
        given = {role: columns for role, columns in roles.items() if columns}
        return replace(
            dataset, settings={"id": id, "version": facts["version"], "target": dataset.y.name, **given}
        )

    def catalogue(self) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The live list of datasets, or with a note the last one fetched if the server is down."""
        import openml

        file = self.folder / "catalogue.parquet"
        try:
            with self.connection.asking("the catalogue"):
                listing = openml.datasets.list_datasets(output_format="dataframe")
        except Unreachable:
            if (listing := _recall(file)) is None:
                raise
            return listing, ("The OpenML server is down, so the sample comes from the cached catalogue.",)
        if listing.empty:
            raise InputError(f"{self.connection.url} lists no datasets. Check dataset.server.")
        _keep(listing, file)
        return listing, ()

    def _download(self, id: int, deactivated: bool) -> pd.DataFrame:
        import openml

        with self.connection.asking(f"dataset {id}") as cache:
            about = openml.datasets.get_dataset(id)
            description = ElementTree.parse(cache / "datasets" / str(id) / "description.xml")
            ignored = [*(about.ignore_attribute or []), about.row_id_attribute or ""]
            facts = {
                "name": about.name,
                "version": about.version,
                "status": description.findtext("{*}status"),
                "target": about.default_target_attribute,
                # Some descriptions list several columns in one entry: "a","b".
                "ignored": ignored + [part.strip("\"' ") for entry in ignored for part in entry.split(",")],
            }
            _check_status(id, facts, deactivated)
            if not about.md5_checksum:
                raise InputError(
                    f"OpenML has no checksum for dataset {id}. Download it yourself and use dataset=file."
                )
            file = Path(openml.datasets.get_dataset(id, download_data=True).data_file)
            try:
                table = read_table(file, Reading())
                frame = table.dense(table.columns)
            except InputError as error:
                raise InputError(str(error).replace(str(file), f"OpenML dataset {id}")) from None
        frame.attrs = facts
        return frame


def dataset_name(name: str, id: int) -> str:
    return f"{name}_{id}"


@contextmanager
def replacing(file: Path, option: str) -> Iterator[Path]:
    """Yield a path to write to, and put it in place when complete, so that no reader meets half a file."""
    draft = file.with_name(f".{uuid4().hex}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(file)
    except OSError as error:
        raise Unreachable(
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


def _keep(frame: pd.DataFrame, file: Path) -> None:
    with replacing(file, "dataset.cache") as draft:
        frame.to_parquet(draft, write_page_checksum=True)


def _recall(file: Path) -> pd.DataFrame | None:
    """None if the file is absent or has been damaged since."""
    try:
        return pd.read_parquet(file, page_checksum_verification=True)
    except (OSError, ValueError):
        return None
