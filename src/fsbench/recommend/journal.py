"""Keeps the trials of a recommendation in Optuna's journal storage, so that the same command resumes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage

from .evaluator import Dropped
from .rule import Trial
from .space import Candidate


class Journal:
    """One Optuna study for each search.

    Parameters
    ----------
    path : pathlib.Path or None
        None keeps nothing beyond this object.
    n_searches : int

    Attributes
    ----------
    trials : list of list of Trial
        Those of each search.
    dropped : dict
        The methods that earlier commands dropped.
    notes : list of str
        What was repaired.
    """

    def __init__(self, path: Path | None, n_searches: int) -> None:
        self.notes: list[str] = []
        self.dropped: dict[str, Dropped] = {}
        if path and path.exists():
            lines = path.read_bytes().splitlines(keepends=True)
            if len(whole := list(takewhile(_is_whole, lines))) < len(lines):
                self._set_aside(path, whole)
        try:
            self._read(path, n_searches)
        except Exception:  # whole lines that make no sense can raise anything
            if not (path and path.exists()):
                raise
            self._set_aside(path, [])
            self._read(path, n_searches)

    def add(self, search: int, trial: Trial) -> None:
        """Store a trial."""
        self.trials[search].append(trial)
        self._studies[search].add_trial(optuna.create_trial(value=trial.mean, user_attrs={"trial": trial}))

    def set_dropped(self, dropped: dict[str, Dropped]) -> None:
        """Store which methods are dropped."""
        if dropped != self.dropped:
            self.dropped = dict(dropped)
            self._studies[0].set_user_attr("dropped", self.dropped)

    def _read(self, path: Path | None, n_searches: int) -> None:
        storage = None
        if path:
            Path(f"{path}.lock").unlink(missing_ok=True)  # Optuna's, left behind if a search was killed
            storage = JournalStorage(JournalFileBackend(str(path), JournalFileOpenLock(str(path))))
        self._studies = [
            optuna.create_study(
                storage=storage, study_name=f"search {n}", direction="maximize", load_if_exists=True
            )
            for n in range(n_searches)
        ]
        self.trials = [
            [_restore(each.user_attrs["trial"]) for each in study.trials] for study in self._studies
        ]
        stored = self._studies[0].user_attrs.get("dropped", {})
        self.dropped = {name: Dropped(*each) for name, each in stored.items()}

    def _set_aside(self, path: Path, kept: list[bytes]) -> None:
        damaged = path.replace(path.with_suffix(".damaged"))
        path.write_bytes(b"".join(kept))
        self.notes.append(
            f"The search's journal was damaged, and is now {damaged}. What it lost was done again."
        )


@contextmanager
def open_journal(folder: str | Path | None, key: str, n_searches: int, *, force: bool) -> Iterator[Journal]:
    """Hold the journal of one recommendation, which no other process may then write to.

    Parameters
    ----------
    folder : path or None
    key : str
        A hash of the data, the settings and the code.
    n_searches : int
    force : bool
        Whether to start again.

    Yields
    ------
    Journal
    """
    if folder is None:
        yield Journal(None, n_searches)
        return
    path = Path(folder, f"{key}.log")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if force:
            path.unlink(missing_ok=True)
        yield Journal(path, n_searches)


def _is_whole(line: bytes) -> bool:
    with suppress(ValueError):
        return line.endswith(b"\n") and isinstance(json.loads(line), dict)
    return False


def _restore(saved: list[Any]) -> Trial:
    (fs, options, size, classifier), *rest = saved
    return Trial(Candidate(fs, tuple(map(tuple, options)), size, classifier), *rest)
