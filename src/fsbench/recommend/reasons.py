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
from fsbench.selectors.table import Table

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
    dataset, fold = problem.dataset, problem.fold_of(rows, rows[:0])
    table = read_table(fold.for_selector(), fold.y_train, fold.groups, task=dataset.task)
    names, positions = np.array(dataset.feature_names, dtype=object), np.arange(len(originals))
    rank = pd.Series(range(len(kept)), index=list(kept), dtype=float).reindex(positions).to_numpy()
    is_kept, is_leak, has_signal = ~np.isnan(rank), np.isin(names, problem.leaks), _has_signal(table)
    importance = pd.Series(held_out.importance, dtype=float).reindex(positions).where(is_kept)
    partners, shares = _closest_kept(table, np.array(kept[:MAX_PARTNERS], dtype=int))
    is_repeat = ~is_kept & (originals != CONSTANT) & is_kept[originals]
    partners[is_repeat], shares[is_repeat] = originals[is_repeat], 1
    is_redundant = shares >= np.where(has_signal, RELATED, REDUNDANT)

    cases = [
        (np.isin(positions, keep), "asked for with keep"),
        (is_kept & ~has_signal & (importance < max_loss / 2), "kept to be safe"),
        (is_kept, "selected"),
        (originals == CONSTANT, "constant"),
        (is_redundant, "redundant with " + names[partners]),
        (has_signal & is_kept.any(), f"{NO_SIGNAL} beyond the kept columns"),
    ]
    reasons = np.select(*zip(*cases, strict=True), NO_SIGNAL)  # type: ignore[call-overload]
    is_stand_in = shares >= INTERCHANGEABLE
    stand_ins = pd.Series(names[is_stand_in]).groupby(partners[is_stand_in]).agg(", ".join)
    counts = Counter(column for search in held_out.outer for column in search.columns)
    features = pd.DataFrame(
        {
            "column": names,
            "kept": is_kept,
            "reason": np.where(is_leak, "likely leak; " + reasons, reasons),
            "importance": importance,
            "frequency": [counts[column] / len(held_out.outer) for column in range(len(names))],
            "interchangeable_with": stand_ins.reindex(positions).fillna(""),
            "likely_leak": is_leak,
        }
    )
    # Leaks, then the kept columns, each followed by the dropped ones that could stand in for it.
    place = np.nan_to_num(np.where(is_stand_in & ~is_kept, rank[partners], rank), nan=len(names))
    order = np.lexsort((-features["frequency"], ~has_signal, ~is_redundant, ~is_kept, place, ~is_leak))
    unread = [
        (name, False, "constant" if reason == "no values" else reason, np.nan, 0.0, "", False)
        for name, reason in dataset.left_out.items()
    ]
    return pd.DataFrame([*features.iloc[order].itertuples(index=False), *unread], columns=features.columns)


def _has_signal(table: Table) -> np.ndarray:
    """A G-test of each column alone. The information comes less its value by chance, which is added back."""
    counts = count(table, robust=True)
    freedom = counts.y.max() * np.maximum(np.ceil(2**counts.entropy) - 1, 1)
    statistic = 2 * np.log(2) * counts.n_rows * counts.relevance + freedom
    return false_discovery_control(chi2.sf(statistic, freedom)) <= FALSE_DISCOVERY_RATE


def _closest_kept(table: Table, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column the closest kept one, and how close it is. A kept column is set against better ones."""
    partners, shares = most_redundant(table, kept)
    shares[kept] = 0
    if len(kept) > 1:
        counts = count(table.take(kept), robust=True)
        among = np.triu([counts.uncertainty(position) for position in range(len(kept))], 1)
        partners[kept], shares[kept] = kept[among.argmax(axis=0)], among.max(axis=0)
    return partners, shares
