"""Comparing methods on one dataset, where the folds overlap and a plain t-test is far too bold."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from fsbench.analysis.matching import ALL_FEATURES, matched
from fsbench.analysis.runs import FOLD_COLUMNS, measured
from fsbench.analysis.significance import DIGITS, check_alpha, holm, pair_matrix
from fsbench.errors import InputError


class Difference(NamedTuple):
    mean: float
    low: float
    high: float
    p_value: float


def corrected_t_test(differences: ArrayLike, folds: int | None = None, alpha: float = 0.05) -> Difference:
    """Nadeau and Bengio's test on two methods' per-fold differences, with a 1 − alpha interval.

    Give `folds` when the differences come from several repeats of the cross-validation.
    """
    check_alpha(alpha)
    values = np.round(np.asarray(differences, dtype=float).ravel(), DIGITS)
    folds = len(values) if folds is None else folds
    if not 2 <= folds <= len(values) or not np.isfinite(values).all():
        raise InputError("The corrected t-test needs a finite difference for each of at least two folds.")
    mean = values.mean()
    error = np.sqrt(values.var(ddof=1) * (1 / len(values) + 1 / (folds - 1)))
    margin = stats.t.ppf(1 - alpha / 2, len(values) - 1) * error
    if np.ptp(values) > 0:
        p_value = 2 * stats.t.sf(abs(mean) / error, len(values) - 1)
    else:  # no spread, so no t: all that is known is that every fold has the same sign
        p_value = 0.5 ** (folds - 1) if mean else 1.0
    return Difference(float(mean), float(mean - margin), float(mean + margin), float(p_value))


def fold_scores(runs: pd.DataFrame) -> pd.DataFrame:
    """One dataset's balanced accuracy as (seed, fold) × selectors and all features.

    Classifiers and subset sizes share their folds, and are averaged within each.
    """
    runs = matched(measured(runs, *FOLD_COLUMNS), "fs")
    if runs["block"].nunique() > 1:
        raise InputError("Folds compare methods on one dataset. Choose one, or use compare for several.")
    own, baseline = FOLD_COLUMNS
    columns = {name: _per_fold(rows, own) for name, rows in runs.groupby("fs")}
    return pd.DataFrame(columns | {ALL_FEATURES: _per_fold(runs, baseline)})


def _per_fold(runs: pd.DataFrame, column: str) -> pd.Series:
    wide = pd.DataFrame(runs[column].tolist(), index=runs["seed"]).rename_axis(columns="fold")
    return wide.groupby("seed").mean().stack()


def compare_folds(scores: pd.DataFrame) -> pd.DataFrame:
    """Each pair's corrected t-test p-value on `fold_scores`, with Holm's correction; best mean first."""
    order = list(scores.mean().sort_values(ascending=False, kind="stable").index)
    folds = scores.index.get_level_values(-1).nunique()
    p_values = [corrected_t_test(scores[a] - scores[b], folds).p_value for a, b in combinations(order, 2)]
    return pair_matrix(holm(p_values), order)
