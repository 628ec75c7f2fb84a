"""A reason for every column of the table."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import chi2, false_discovery_control

from fsbench.evaluation.problem import Problem
from fsbench.selectors.information import count
from fsbench.selectors.inputs import read_table
from fsbench.selectors.redundancy import most_redundant

from .held_out import HeldOut
from .repeats import CONSTANT

# Symmetrical uncertainties. For normal columns they mean correlations of about 0.3, 0.75 and 0.95.
RELATED, REDUNDANT, INTERCHANGEABLE = 0.03, 0.25, 0.55
FALSE_DISCOVERY_RATE = 0.05
MAX_PARTNERS = 200  # the kept columns that a dropped one is compared with
NO_SIGNAL = "no evidence of signal"


def explain_columns(
    problem: Problem,
    rows: np.ndarray,
    held_out: HeldOut,
    kept: Sequence[int],
    keep: list[int],
    originals: np.ndarray,
    max_loss: float,
) -> pd.DataFrame:
    """Say why each column is kept or dropped.

    Parameters
    ----------
    problem : Problem
    rows : ndarray of int
        The rows on which to compare columns.
    held_out : HeldOut
    kept : sequence of int
        The recommended columns, best first.
    keep : list of int
        Those that the user asked for.
    originals : ndarray of int
        From ``find_originals``.
    max_loss : float
        A column that matters much less than this, and shows no signal alone, is only a margin of safety.

    Returns
    -------
    DataFrame
        As described under ``Recommendation.columns``.
    """
    dataset = problem.dataset
    names, positions = np.array(dataset.feature_names, dtype=object), np.arange(len(originals))
    rank = pd.Series(range(len(kept)), index=list(kept), dtype=float).reindex(positions).to_numpy()
    is_kept = ~np.isnan(rank)
    has_signal, partners, shares = _associations(problem, rows, np.array(kept[:MAX_PARTNERS], dtype=int))
    is_repeat = (originals != CONSTANT) & is_kept[originals]
    partners, shares = np.where(is_repeat, originals, partners), np.where(is_repeat, 1, shares)
    is_redundant = ~is_kept & (shares >= np.where(has_signal, RELATED, REDUNDANT))

    reasons = np.where(has_signal & is_kept.any(), f"{NO_SIGNAL} beyond the kept columns", NO_SIGNAL).astype(
        object
    )
    reasons[is_redundant] = "redundant with " + names[partners[is_redundant]]
    importance = pd.Series(held_out.importance, dtype=float).reindex(positions).where(is_kept)
    reasons[is_kept] = np.where(has_signal | ~(importance < max_loss / 2), "selected", "kept to be safe")[
        is_kept
    ]
    reasons[(originals == CONSTANT) & ~is_kept] = "constant"
    reasons[keep] = "asked for with keep"
    is_leak = np.isin(names, problem.leaks)
    reasons[is_leak] = "likely leak; " + reasons[is_leak]

    is_stand_in = is_redundant & (shares >= INTERCHANGEABLE)
    stand_ins = pd.Series(names[is_stand_in]).groupby(partners[is_stand_in]).agg(", ".join)
    counts = Counter(column for fold in held_out.outer for column in fold.columns)
    table = pd.DataFrame(
        {
            "column": names,
            "kept": is_kept,
            "reason": reasons,
            "importance": importance,
            "frequency": [counts[column] / len(held_out.outer) for column in positions],
            "interchangeable_with": stand_ins.reindex(positions).fillna(""),
            "likely_leak": is_leak,
        }
    )
    # Leaks, then the kept columns, each followed by those that could stand in for it, then the rest.
    place = np.nan_to_num(np.where(is_stand_in, rank[partners], rank), nan=len(names))
    order = np.lexsort((-table["frequency"], ~is_redundant, ~is_kept, place, ~is_leak))
    left_out = pd.DataFrame(dataset.left_out.items(), columns=["column", "reason"]).replace(
        "no values", "constant"
    )
    unread = left_out.assign(kept=False, frequency=0.0, interchangeable_with="", likely_leak=False)
    return (
        pd.concat([table.iloc[order], unread], ignore_index=True)
        if len(unread)
        else table.iloc[order].reset_index(drop=True)
    )


def _associations(
    problem: Problem, rows: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each column alone is related to the target, its closest kept column, and how close that is."""
    fold = problem.fold_of(rows, rows[:0])
    table = read_table(fold.for_selector(), fold.y_train, fold.groups, task=problem.dataset.task)
    counts = count(table, robust=True)
    # A G-test. The information is corrected by its expected value, which is added back.
    freedom = (counts.y.max()) * np.maximum(np.ceil(2**counts.entropy), 2) - counts.y.max()
    statistic = 2 * np.log(2) * len(rows) * counts.relevance + freedom
    has_signal = false_discovery_control(chi2.sf(statistic, freedom)) <= FALSE_DISCOVERY_RATE
    return has_signal, *most_redundant(table, kept)
