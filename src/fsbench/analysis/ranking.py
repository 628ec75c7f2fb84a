"""Comparing methods over several datasets, after Demšar (2006)."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations
from math import comb, floor, log2

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats
from scipy.spatial.distance import squareform

from fsbench.errors import InputError

DIGITS = 12  # beyond these, two means differ only by the order of summation
# With fewer, the F approximation rejects far too often: 19% of the time for 3 methods on 3 datasets.
MIN_DATASETS = 5


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`. With fewer than five datasets the ranks stand and every p-value is NaN.

    Attributes
    ----------
    scores, alpha, higher_is_better, same_units
        As given to `compare`.
    mean_ranks : Series
        One per method, in the order of the columns; 1 is best.
    chi_square, f_statistic, p_value : float
        Friedman's statistic, its Iman–Davenport form, and the p-value against all methods being alike.
    critical_difference : float
        The gap in mean rank beyond which Nemenyi's test tells two methods apart.
    """

    scores: pd.DataFrame
    alpha: float
    higher_is_better: bool
    same_units: bool
    mean_ranks: pd.Series
    chi_square: float
    f_statistic: float
    p_value: float
    critical_difference: float

    @property
    def tested(self) -> bool:
        """Whether there are enough datasets for any test."""
        return len(self.scores) >= MIN_DATASETS

    @property
    def significant(self) -> bool:
        """Whether the methods are shown to differ at all."""
        return bool(self.p_value < self.alpha)

    @property
    def order(self) -> list:
        """The methods, best mean rank first."""
        return list(self.mean_ranks.sort_values(kind="stable").index)

    @cached_property
    def nemenyi(self) -> pd.DataFrame:
        """Whether each pair differs by Nemenyi's test. None does unless the omnibus test is significant."""
        ranks = self.mean_ranks[self.order]
        gaps = np.abs(np.subtract.outer(ranks.to_numpy(), ranks.to_numpy()))
        return pd.DataFrame((gaps > self.critical_difference) & self.significant, ranks.index, ranks.index)

    @property
    def groups(self) -> list[list]:
        """The bars of the critical-difference diagram: longest runs of methods that do not differ."""
        ends = [len(self.order) - row[i:].sum() for i, row in enumerate(self.nemenyi.to_numpy())]
        return [
            self.order[i:end] for i, end in enumerate(ends) if end - i > 1 and (i == 0 or end > ends[i - 1])
        ]

    @cached_property
    def wilcoxon(self) -> pd.DataFrame:
        """Each pair's Wilcoxon signed-rank p-value, with Holm's correction over all pairs."""
        return pair_matrix(holm([self._paired_p(*pair) for pair in combinations(self.order, 2)]), self.order)

    @property
    def datasets_needed(self) -> int:
        """The fewest datasets on which `wilcoxon` can tell a pair of this many methods apart."""
        return datasets_needed(comb(len(self.order), 2), self.alpha)

    @cached_property
    def ahead(self) -> pd.DataFrame:
        """Whether each row's method is shown to beat each column's.

        The test is Wilcoxon's, or Nemenyi's with fewer than `datasets_needed`. It is chosen by the size of
        the study alone, since taking whichever test rejects would reject too often.
        """
        if len(self.scores) < self.datasets_needed:
            return self.nemenyi & np.triu(np.ones(self.nemenyi.shape, bool))
        return (self.wilcoxon < self.alpha) & [[self._beats(a, b) for b in self.order] for a in self.order]

    def against(self, control: str) -> pd.Series:
        """Test each other method against one.

        Parameters
        ----------
        control : str
            That method.

        Returns
        -------
        Series
            Wilcoxon's p-values, with Holm's correction over these pairs only.
        """
        if control not in self.order:
            raise InputError(f"control must be one of the methods {self.order}; got {control!r}.")
        others = [method for method in self.order if method != control]
        return pd.Series(holm([self._paired_p(control, method) for method in others]), others)

    def versus(self, control: str) -> pd.DataFrame:
        """Set one method against each of the others.

        Parameters
        ----------
        control : str
            That method.

        Returns
        -------
        DataFrame
            For each other method: the control's `wins`, `ties` and `losses`; its lead as `effect`, with an
            interval from `low` to `high`; the `p_value` of `against`; and whether that test leans towards the
            control being `ahead`. The effect is Hodges and Lehmann's median of the differences. Without
            `same_units` it is the share of the untied datasets won.
        """
        p_values = self.against(control)
        effect = _hodges_lehmann if self.same_units else _share_won
        leads = [self._leads(control, other) for other in p_values.index]
        rows = [(*wins_ties_losses(lead), *effect(lead, self.alpha)) for lead in leads]
        columns = ["wins", "ties", "losses", "effect", "low", "high"]
        ahead = [self._beats(control, other) for other in p_values.index]
        return pd.DataFrame(rows, p_values.index, columns).assign(p_value=p_values, ahead=ahead)

    def _beats(self, a: str, b: str) -> bool:
        return bool(self._signed_ranks(a, b).sum() > 0)

    def _leads(self, a: str, b: str) -> np.ndarray:
        """By how much `a` is better on each dataset, less rounding error; only the sign if units differ."""
        own, other = self.scores[a].to_numpy(), self.scores[b].to_numpy()
        size = max(np.abs(own).max(), np.abs(other).max()) or 1
        leads = np.round((own - other) / size, DIGITS) * (size if self.higher_is_better else -size)
        return leads if self.same_units else np.sign(leads)

    def _signed_ranks(self, a: str, b: str) -> np.ndarray:
        leads = self._leads(a, b)
        return np.sign(leads[leads != 0]) * stats.rankdata(np.abs(leads[leads != 0]))

    def _paired_p(self, a: str, b: str) -> float:
        return _wilcoxon_p(self._signed_ranks(a, b)) if self.tested else np.nan


def compare(
    scores: pd.DataFrame,
    alpha: float = 0.05,
    higher_is_better: bool = True,
    *,
    same_units: bool = True,
    tie_correction: bool = True,
) -> Comparison:
    """Rank methods within each dataset and test whether they differ.

    The test is Friedman's with the Iman–Davenport F; for two methods, its exact form, the sign test.

    Parameters
    ----------
    scores : DataFrame
        One row per independent dataset, one column per method, no gaps.
    alpha : float
        Level of the tests and of the critical difference.
    higher_is_better : bool
        False for errors and times.
    same_units : bool
        False if the rows hold different metrics, or errors of different scales. The sizes of differences are
        then ignored, which turns Wilcoxon's test into the sign test.
    tie_correction : bool
        False gives the statistics as Demšar prints them, which are conservative when scores tie.

    Returns
    -------
    Comparison
        The ranks and the tests.

    Examples
    --------
    >>> scores = pd.DataFrame({"a": [9, 8, 9, 7, 8, 9], "b": [7, 6, 8, 6, 7, 5], "c": [5, 7, 4, 5, 6, 4]})
    >>> result = compare(scores)
    >>> result.order, result.significant
    (['a', 'b', 'c'], True)
    >>> result.versus("b").loc["c", ["wins", "ties", "losses"]].tolist()
    [5, 0, 1]
    """
    check_alpha(alpha)
    scores = as_numbers(scores)
    n, k = scores.shape
    ranks = rank_rows(scores, higher_is_better).to_numpy()
    chi_square = _friedman(ranks, tie_correction)
    unexplained = n * (k - 1) - chi_square
    f_statistic = (n - 1) * chi_square / unexplained if unexplained > 1e-9 else np.inf
    return Comparison(
        scores=scores,
        alpha=alpha,
        higher_is_better=higher_is_better,
        same_units=same_units,
        mean_ranks=pd.Series(ranks.mean(axis=0), scores.columns, name="mean_rank"),
        chi_square=chi_square,
        f_statistic=f_statistic,
        p_value=_omnibus_p(ranks, f_statistic) if n >= MIN_DATASETS else np.nan,
        critical_difference=float(_range_quantile(alpha, k) * np.sqrt(k * (k + 1) / (12 * n))),
    )


def check_alpha(alpha: float) -> None:
    """Refuse a level that is no probability.

    Parameters
    ----------
    alpha : float
        Level of the tests.
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, such as 0.05; got {alpha}.")


def datasets_needed(pairs: int, alpha: float) -> int:
    """The fewest datasets on which winning them all, whose p is 2 / 2^n, survives correction over `pairs`.

    Parameters
    ----------
    pairs : int
    alpha : float
        Level of the tests.

    Returns
    -------
    int
    """
    return max(floor(log2(2 * pairs / alpha)) + 1, MIN_DATASETS)


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment. (statsmodels' forces a garbage collection on every call.)

    Parameters
    ----------
    p_values : array-like

    Returns
    -------
    ndarray
    """
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def pair_matrix(p_values: np.ndarray, methods: list) -> pd.DataFrame:
    """A symmetric table from p-values in the order of `itertools.combinations(methods, 2)`.

    Parameters
    ----------
    p_values : ndarray
    methods : list

    Returns
    -------
    DataFrame
    """
    labels = pd.Index(methods)
    return pd.DataFrame(squareform(p_values) + np.eye(len(methods)), labels, labels)


def wins_ties_losses(leads: ArrayLike) -> tuple[int, int, int]:
    """How many of `leads` are above, at and below zero.

    Parameters
    ----------
    leads : array-like

    Returns
    -------
    tuple[int, int, int]
    """
    signs = np.sign(leads)
    return int(np.sum(signs > 0)), int(np.sum(signs == 0)), int(np.sum(signs < 0))


def rank_rows(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Ranks within each row, 1 being best. Scores that differ only by rounding error tie.

    Parameters
    ----------
    scores : DataFrame
    higher_is_better : bool

    Returns
    -------
    DataFrame
    """
    largest = scores.abs().where(np.isfinite(scores), 0).max(axis=1).replace(0, 1)
    return scores.div(largest, axis=0).round(DIGITS).rank(axis=1, ascending=not higher_is_better)


def as_numbers(scores: pd.DataFrame, gaps: bool = False) -> pd.DataFrame:
    """A user's table of scores, checked. With `gaps`, it may hold NaN and infinity.

    Parameters
    ----------
    scores : DataFrame
    gaps : bool

    Returns
    -------
    DataFrame
    """
    scores = pd.DataFrame(scores)
    if len(scores) < 1 or scores.shape[1] < 2 or not scores.columns.is_unique:
        raise InputError(
            "The scores need a row per dataset and at least two columns, one per method, with distinct "
            f"names; got {len(scores)} rows and the columns {list(scores.columns)}."
        )
    numbers = scores.apply(pd.to_numeric, errors="coerce").astype(float)
    faults = numbers.isna() & scores.notna() if gaps else ~np.isfinite(numbers)
    if faults.any(axis=None):
        row, column = np.argwhere(faults.to_numpy())[0]
        raise InputError(
            f"The score of '{scores.columns[column]}' on '{scores.index[row]}' is "
            f"{scores.iat[row, column]}, not a finite number. Drop that dataset or that method; "
            "dataset names belong in the index."
        )
    return numbers


def _friedman(ranks: np.ndarray, tie_correction: bool) -> float:
    # SciPy's friedmanchisquare takes neither two methods nor all-tied input, and always corrects for ties.
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    variance = (centred**2).sum() / (k - 1) if tie_correction else n * k * (k + 1) / 12
    return float((centred.sum(axis=0) ** 2).sum() / variance) if variance else 0.0


def _omnibus_p(ranks: np.ndarray, f_statistic: float) -> float:
    n, k = ranks.shape
    untied = ranks[np.ptp(ranks, axis=1) > 0]
    if len(untied) == 0:
        return 1.0
    if k == 2:
        return float(stats.binomtest(int((untied[:, 0] == 1).sum()), len(untied)).pvalue)
    # No outcome is rarer than every dataset agreeing, where F is infinite and its p-value would be 0.
    log_orders = [
        special.gammaln(k + 1) - special.gammaln(np.unique_counts(row).counts + 1).sum() for row in untied
    ]
    rarest = np.exp(max(log_orders) - sum(log_orders))
    return float(max(stats.f.sf(f_statistic, k - 1, (k - 1) * (n - 1)), rarest))


@cache
def _range_quantile(alpha: float, k: int) -> float:
    return stats.studentized_range.ppf(1 - alpha, k, np.inf)


def _wilcoxon_p(signed_ranks: np.ndarray) -> float:
    if len(signed_ranks) < 2:
        return 1.0
    doubled = np.abs(2 * signed_ranks).astype(int)
    if len(doubled) > 13 and np.ptp(doubled) > 0:
        return float(stats.wilcoxon(signed_ranks).pvalue)
    # Exact, with ties: what stats.wilcoxon does slowly on small samples, and the sign test if all are tied.
    sizes = doubled // np.gcd.reduce(doubled)
    lesser = min(sizes[signed_ranks > 0].sum(), sizes[signed_ranks < 0].sum())
    return min(2 * float(_chance_of_at_most(tuple(np.sort(sizes)))[lesser]), 1.0)


@lru_cache(100)
def _chance_of_at_most(sizes: tuple[int, ...]) -> np.ndarray:
    """The distribution function of the sum of a random subset of `sizes`."""
    law = np.ones(1)
    for size in sizes:
        law = (np.r_[law, np.zeros(size)] + np.r_[np.zeros(size), law]) / 2
    return law.cumsum()


def _hodges_lehmann(leads: np.ndarray, alpha: float) -> tuple[float, float, float]:
    """The median of the pairwise means, and the shifts that Wilcoxon's test would not reject."""
    means = np.sort(np.add.outer(leads, leads)[np.triu_indices(len(leads))]) / 2
    beyond = np.searchsorted(_chance_of_at_most(tuple(range(1, len(leads) + 1))), alpha / 2, "right")
    low, high = means[[beyond - 1, -beyond]] if beyond else (np.nan, np.nan)
    return float(np.median(means)), low, high


def _share_won(leads: np.ndarray, alpha: float) -> tuple[float, float, float]:
    wins, _, losses = wins_ties_losses(leads)
    if not wins + losses:
        return np.nan, np.nan, np.nan
    test = stats.binomtest(wins, wins + losses)
    return test.statistic, *test.proportion_ci(1 - alpha)
