"""A bundle is a folder in which results travel: out of one store, and into any other."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from fsbench.errors import InputError
from fsbench.record import Record, now_ms

from .bundle_table import Name, Printable, from_parquet, to_parquet
from .layout import CURRENT, USED_BY, sweeps_of
from .outbox import Outbox
from .store import Store
from .sweeps import reusable_runs

BUNDLE_FORMAT = 1
MANIFEST, RESULTS = "bundle.json", "results.parquet"
MAX_MANIFEST_BYTES = 50_000_000
SHIPPED = Path(__file__).parents[1] / "bundles"


class _AnyManifest(BaseModel):
    fsbench_bundle: int


class Manifest(_AnyManifest):
    """What ``bundle.json`` says of a bundle.

    Attributes
    ----------
    fsbench_bundle : int
        The version of the format.
    study : str
        The name of the config in ``study/`` that reruns it.
    sha256 : str
        Of the results.
    versions : dict of str to list of str
        The versions of each library that computed any of them.
    fingerprints : dict of str to list of str
        Those of each dataset.
    """

    study: Name
    sha256: str
    versions: dict[Printable, list[Printable]]
    fingerprints: dict[str, list[str]]


def write_bundle(folder: Path, records: Sequence[Record], study: str, study_config: str) -> None:
    """Write a bundle, replacing an earlier one in that folder and nothing else.

    Parameters
    ----------
    folder : pathlib.Path
    records : sequence of Record
        As from ``fsbench.tracking.privacy.without_private``.
    study : str
        The name of the study.
    study_config : str
        The text of its file.
    """
    versions, fingerprints = defaultdict(set), defaultdict(set)
    for record in records:
        fingerprints[record.params["dataset"]].add(record.tags["fingerprint"])
        for library, version in record.details.get("versions", {}).items():
            versions[library].add(version)
    results = to_parquet(records)
    manifest = Manifest(
        fsbench_bundle=BUNDLE_FORMAT,
        study=study,
        sha256=hashlib.sha256(results).hexdigest(),
        versions={name: sorted(each) for name, each in versions.items()},
        fingerprints={name: sorted(each) for name, each in fingerprints.items()},
    )
    # The manifest goes first, so that the next export can replace an interrupted one.
    files = {
        MANIFEST: (manifest.model_dump_json(indent=1) + "\n").encode(),
        RESULTS: results,
        f"study/{study}.yaml": study_config.encode(),
    }
    earlier = []
    with suppress(OSError, ValueError):
        earlier = [MANIFEST, RESULTS, f"study/{_read_manifest(folder).study}.yaml"]
    if others := [name for name in files if (folder / name).exists() and name not in earlier]:
        raise InputError(
            f"{folder / others[0]} exists and is not from a bundle. Choose another output folder."
        )
    try:
        (folder / "study").mkdir(parents=True, exist_ok=True)
        for name in earlier:
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write the bundle to {folder}: {error}. Choose another folder.") from error


class Bundle:
    """A bundle that has been checked, row by row. Nothing in it is ever run.

    Parameters
    ----------
    path : str or pathlib.Path
        Its folder, or the name of one that ships with fsbench.

    Attributes
    ----------
    folder : pathlib.Path
    manifest : Manifest
    n_runs : int
    """

    def __init__(self, path: str | Path) -> None:
        shipped = {folder.parent.name: folder.parent for folder in SHIPPED.glob(f"*/{MANIFEST}")}
        self.folder = Path(path).expanduser()
        if not (self.folder / MANIFEST).exists():
            if str(path) not in shipped:
                raise InputError(
                    f"There is no {self.folder / MANIFEST}. Give the folder that `fsbench export` wrote, "
                    f"unpacked, or a bundle that ships with fsbench: {', '.join(shipped) or 'none'}."
                )
            self.folder = shipped[str(path)]
        with self._refusing(MANIFEST):
            self.manifest = _read_manifest(self.folder)
        with self._refusing(RESULTS):
            with _regular(self.folder / RESULTS).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != self.manifest.sha256:
                    raise ValueError("it was cut short or changed after the export")
            self.n_runs = sum(map(len, from_parquet(self.folder / RESULTS)))

    def add_to(self, store: Store) -> int:
        """Store the runs that a store lacks. None supersedes a finished run that was computed there.

        Parameters
        ----------
        store : Store

        Returns
        -------
        int
            How many were added.
        """
        with Outbox(store).lock:
            batches = from_parquet(self.folder / RESULTS)
            return sum(_add(store, [self._as_imported(record) for record in batch]) for batch in batches)

    def _as_imported(self, record: Record) -> Record:
        mark = self.manifest.sha256[:6]
        own_sweep = f"{self.manifest.study}-{mark}"
        tags = {USED_BY + sweep: str(now_ms()) for sweep in (*sweeps_of(record.tags), own_sweep)}
        tags |= {"sweep": own_sweep, "imported": own_sweep}
        if "machine" in record.tags:
            tags["machine"] = f"{record.tags['machine']} of bundle {mark}"
        return replace(record, tags=record.tags | tags)

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # readers raise many kinds on a damaged file
            reason = str(error)
            if isinstance(error, ValidationError):
                fault = error.errors()[0]
                reason = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
            shown = "".join(filter(str.isprintable, reason[:300])).rstrip(".")
            raise InputError(f"Cannot use {self.folder / name}: {shown}. Nothing was imported.") from error


def _regular(path: Path) -> Path:
    """A device or a pipe might never end."""
    if not path.is_file():
        raise ValueError("there is no such file")
    return path


def _read_manifest(folder: Path) -> Manifest:
    if _regular(folder / MANIFEST).stat().st_size > MAX_MANIFEST_BYTES:
        raise ValueError("it is too large")
    text = (folder / MANIFEST).read_text(encoding="utf-8-sig")
    if _AnyManifest.model_validate_json(text).fsbench_bundle > BUNDLE_FORMAT:
        raise ValueError("a newer fsbench wrote it, so upgrade")
    return Manifest.model_validate_json(text)


def _add(store: Store, records: list[Record]) -> int:
    by_key = {record.cache_key: record for record in records}
    stored = store.find(by_key)
    same = [run for run in stored if run.status != "RUNNING" and run.end_ms == by_key[run.cache_key].time_ms]
    present = {run.cache_key: run for run in (*same, *reusable_runs(stored))}
    joining = [(run, sweeps_of(by_key[key].tags).keys() - run.sweeps) for key, run in present.items()]
    store.tag(
        [(run, {USED_BY + name: str(run.last_used) for name in names}) for run, names in joining if names]
    )

    new = [record for key, record in by_key.items() if key not in present]
    rivals = store.rivals([record.config_keys for record in new])
    computed_here = {
        key
        for key, runs in rivals.items()
        if any(run.status == "FINISHED" and not run.superseded and "imported" not in run.tags for run in runs)
    }
    store.write_all(
        [
            replace(record, tags=record.tags | {CURRENT: "false"})
            if computed_here.intersection(record.config_keys)
            else record
            for record in new
        ]
    )
    return len(new)
