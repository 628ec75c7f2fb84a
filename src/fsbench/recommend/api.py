"""The recommender's entry points: one for a table in Python, one for a loaded dataset."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from filelock import FileLock
from omegaconf import OmegaConf

from fsbench import CONF, __version__
from fsbench.datasets import Dataset, from_frame
from fsbench.digest import digest
from fsbench.errors import InputError
from fsbench.evaluation.problem import Problem
from fsbench.execution.workers import affordable_workers
from fsbench.methods.method import Method, build_method
from fsbench.methods.sections import builtin, named_sections

from .nested import search_nested
from .pipeline import fit_pipeline
from .result import Recommendation
from .search import Budget, choose
from .space import KEEP_ALL, Space

DEFAULT_TRIALS = 48


def recommend(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    fs: Any = None,
    classifier: Any = "lda",
    preprocess: str = "scaled",
    folds: int = 5,
    trials: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    storage: str | Path | None = None,
) -> Recommendation:
    """Choose a selector, a size and the columns of ``X``, and estimate the result on held-out rows.

    ``fs`` and ``classifier`` are built-in names or estimators, one or a list. The other options are those
    of ``fsbench recommend``. With a ``storage`` folder, the same call resumes.

    >>> from sklearn.datasets import load_wine
    >>> result = recommend(*load_wine(return_X_y=True, as_frame=True), trials=12)
    >>> result.beats_chance
    True
    """
    dataset = from_frame(X, y, groups)
    for note in dataset.notes:
        warnings.warn(note, stacklevel=2)
    if fs is None:
        fs = OmegaConf.load(CONF / "recommend.yaml").hydra.sweeper.params.fs.split(",")
    selectors = [build_method("fs", *each) for each in named_sections("fs", fs).items()]
    classifiers = [
        build_method("classifier", *each) for each in named_sections("classifier", classifier).items()
    ]
    for name, value, least in [
        ("folds", folds, 2),
        ("trials", trials, 1),
        ("timeout", timeout, 0),
        ("workers", workers, 1),
    ]:
        if value is not None and value < least:
            raise InputError(f"{name} must be at least {least}, not {value}.")
    mode, budget = builtin("preprocess", preprocess)["mode"], Budget(trials, timeout)
    return recommend_for(dataset, selectors, classifiers, mode, folds, seed, budget, workers, storage)


def recommend_for(
    dataset: Dataset,
    selectors: Sequence[Method],
    classifiers: Sequence[Method | None],
    preprocess: str,
    folds: int,
    seed: int,
    budget: Budget,
    workers: int | None,
    storage: str | Path | None,
    *,
    force: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Recommendation:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = _space(selectors, classifiers, preprocess, dataset.X.shape[1])
    problem = Problem(dataset, preprocess, folds, seed, label_noise=0)
    budget = budget if any(budget) else Budget(DEFAULT_TRIALS, None)
    workers = workers or affordable_workers(8 * (2 * folds + 6) * dataset.X.size)  # two copies per inner fold
    with _journals(storage, problem, space, force) as journals:
        *outer, final = search_nested(problem, space, budget, workers, journals, progress)

    names = list(dataset.X.columns)
    classifier = space.classifiers[choose(final.trials).candidate.classifier].make(seed)
    with warnings.catch_warnings(action="ignore"):
        model = fit_pipeline(dataset, [names[column] for column in final.columns], preprocess, classifier)
    tested = (problem.task.y[test] for test in problem.folds.tests)
    return Recommendation(names, outer, final, float(np.mean([1 / len(set(y)) for y in tested])), model)


@contextmanager
def _journals(
    storage: str | Path | None, problem: Problem, space: Space, force: bool
) -> Iterator[Path | None]:
    """The folder of the searches for exactly this data, these settings and this code, held by one process."""
    if storage is None:
        yield None
        return
    methods = [(each.key, each.search_space, each.params) for each in space.methods]
    folder = Path(storage, digest(problem.key, methods, __version__))
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        for journal in folder.iterdir() if force else []:
            journal.unlink()
        yield folder


def _space(
    selectors: Sequence[Method], classifiers: Sequence[Method | None], preprocess: str, n_features: int
) -> Space:
    if not (selectors and classifiers and all(classifiers)):
        raise InputError(
            "A recommendation needs a selector and a classifier to judge it by, so not classifier=none."
        )
    space = Space(
        {each.name: each for each in selectors}, {each.name: each for each in classifiers if each}, n_features
    )
    if len(space.selectors) < len(selectors) or len(space.classifiers) < len(classifiers):
        raise InputError(
            "Name each selector and classifier once. To try a selector's options, list them under search."
        )
    if KEEP_ALL in space.selectors:
        raise InputError(f"The name '{KEEP_ALL}' stands for keeping every column. Rename that selector.")
    for classifier in space.classifiers.values():
        classifier.check_preprocessing(preprocess)
    space.check()
    return space
