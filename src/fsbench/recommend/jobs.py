"""What a worker does for a recommendation: rank columns, and score a classifier, on one training set."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any

import numpy as np
from scipy.sparse import diags_array, issparse

from fsbench.evaluation.fold import Fold, adapt, fit_with_groups
from fsbench.evaluation.problem import Problem
from fsbench.execution.tasks import MAX_KEPT_BYTES, seed_global_generators
from fsbench.execution.workers import Context
from fsbench.methods.method import Method
from fsbench.selectors.external import with_options

from .nesting import TrainingSet
from .space import Candidate, Space

LOOK_AHEAD = 1.5  # a ranking goes on to larger sizes until it has taken this many times as long


def hold(context: Context, problem: Problem, sets: list[TrainingSet], space: Space) -> None:
    """Keep what the other jobs work on.

    Parameters
    ----------
    context : Context
    problem : Problem
    sets : list of TrainingSet
    space : Space
    """
    context.state.update(problem=problem, sets=sets, space=space, folds={})


def rank(context: Context, limit: float | None, index: int, candidate: Candidate) -> None:
    """Send the columns that a candidate selects, best first, and those of the other sizes that come cheap.

    Parameters
    ----------
    context : Context
    limit : float or None
        The seconds that it may take.
    index : int
        Of the training set.
    candidate : Candidate
    """
    space, fold = context.state["space"], _fold(context, index)
    seed = (context.state["problem"].seed * len(context.state["sets"]) + index) % 2**32
    offered, method = np.array(space.offered), space.selectors[candidate.fs]
    selector = with_options(method.make(seed), dict(candidate.options))
    selector.set_params(keep=offered.searchsorted(space.keep).tolist() or None)
    sizes = space.sizes if method.is_nested else [candidate.size]
    X, start, needed = fold.for_selector(offered), perf_counter(), np.inf
    seed_global_generators(seed)
    with context.time_limit(limit, "selector"):
        for selection in selector.search(X, fold.y_train.copy(), sizes, fold.groups):
            context.send(tuple(offered[selection.order].tolist()))
            if len(selection.order) == candidate.size:
                needed = perf_counter() - start
            if perf_counter() - start > LOOK_AHEAD * needed + 0.01:
                break


def score(
    context: Context,
    limit: float | None,
    index: int,
    classifier: Method,
    columns: Sequence[int],
    shuffled: Sequence[Sequence[int]],
) -> None:
    """Send a classifier's Fit on each test set, and then on all test rows with some columns shuffled.

    Parameters
    ----------
    context : Context
    limit : float or None
        The seconds that fitting may take, and each scoring.
    index : int
        Of the training set.
    classifier : Method
    columns : sequence of int
    shuffled : sequence of sequences of int
        For each further Fit, the columns whose rows are shuffled together.
    """
    fold, seed = _fold(context, index), context.state["problem"].seed
    model, form = adapt(classifier.make(seed), context.state["problem"].dataset, columns)
    train, test = fold.for_classifier(columns, form)
    owners = fold.preprocessor.owners(np.sort(np.array(columns, dtype=int)), form)
    ends = np.cumsum([len(rows) for rows in context.state["sets"][index].tests])
    rng = np.random.default_rng([seed, index])
    seed_global_generators(seed)

    def send_score(X: Any, y: np.ndarray) -> None:
        with context.time_limit(limit, "classifier"):
            fit = fold.scoring.score(model, X, y, model.predict(X))
        context.send(fit)

    with context.time_limit(limit, "classifier"):
        fit_with_groups(model, train, fold.y_train, fold.groups)
    for start, end in zip([0, *ends], ends, strict=False):
        send_score(test[start:end], fold.y_test[start:end])
    for chosen in shuffled:
        send_score(_shuffle(test, np.isin(owners, chosen), rng), fold.y_test)


def _shuffle(X: Any, is_chosen: np.ndarray, rng: np.random.Generator) -> Any:
    others = X[rng.permutation(X.shape[0])]
    if issparse(X):
        return (X + (others - X) @ diags_array(is_chosen.astype(float))).tocsr()
    return np.where(is_chosen, others, X)


def _fold(context: Context, index: int) -> Fold:
    folds = context.state["folds"]
    if index not in folds:
        if sum(fold.nbytes for fold in folds.values()) > MAX_KEPT_BYTES:
            folds.popitem()
        train, tests = context.state["sets"][index]
        folds[index] = context.state["problem"].fold_of(train, np.concatenate([train[:0], *tests]))
    return folds[index]
