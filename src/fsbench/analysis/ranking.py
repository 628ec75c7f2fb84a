"""Comparing methods over several datasets, after Demšar (2006)."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special, stats

from fsbench.analysis.significance import DIGITS, check_alpha, holm, pair_matrix
from fsbench.errors import InputError

# With fewer, the F approximation rejects far too often: 19% of the time for 3 methods on 3 datasets.
MIN_DATASETS = 5


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`. With too few datasets the ranks stand and every p-value is NaN."""

    scores: pd.DataFrame
    alpha: float
    mean_ranks: pd.Series
    """One per method, in the order of the columns; 1 is best."""
    chi_square: float
    f_statistic: float
    p_value: float
    critical_difference: float

    @property
    def tested(self) -> bool:
        return len(self.scores) >= MIN_DATASETS

    @property
    def significant(self) -> bool:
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

    def against(self, control: str) -> pd.Series:
        """Each other method's Wilcoxon p-value against `control`, with Holm's correction over those pairs."""
        others = [method for method in self.order if method != control]
        return pd.Series(holm([self._paired_p(method, control) for method in others]), others)

    def signed_ranks(self, a: str, b: str) -> np.ndarray:
        """The ranks of the differences a − b by size, with their signs. Ties between a and b are dropped."""
        pair = self.scores[[a, b]].to_numpy()
        differences = np.round((pair[:, 0] - pair[:, 1]) / (np.abs(pair).max() or 1), DIGITS)
        differences = differences[differences != 0]
        return np.sign(differences) * stats.rankdata(np.abs(differences))

    def _paired_p(self, a: str, b: str) -> float:
        return _wilcoxon_p(self.signed_ranks(a, b)) if self.tested else np.nan


def compare(
    scores: pd.DataFrame, alpha: float = 0.05, higher_is_better: bool = True, *, tie_correction: bool = True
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
    tie_correction : bool
        False gives the statistics as Demšar prints them, which are conservative when scores tie.

    Examples
    --------
    >>> scores = pd.DataFrame({"a": [9, 8, 9, 7, 8, 9], "b": [7, 6, 8, 6, 7, 5], "c": [5, 7, 4, 5, 6, 4]})
    >>> result = compare(scores)
    >>> result.order, result.significant
    (['a', 'b', 'c'], True)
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
        mean_ranks=pd.Series(ranks.mean(axis=0), scores.columns, name="mean_rank"),
        chi_square=chi_square,
        f_statistic=f_statistic,
        p_value=_omnibus_p(ranks, f_statistic) if n >= MIN_DATASETS else np.nan,
        critical_difference=float(_range_quantile(alpha, k) * np.sqrt(k * (k + 1) / (12 * n))),
    )


def rank_rows(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Ranks within each row, 1 being best. Scores that differ only by rounding error tie."""
    largest = scores.abs().where(np.isfinite(scores), 0).max(axis=1).replace(0, 1)
    return scores.div(largest, axis=0).round(DIGITS).rank(axis=1, ascending=not higher_is_better)


def as_numbers(scores: pd.DataFrame, gaps: bool = False) -> pd.DataFrame:
    """A user's table of scores, checked. With `gaps`, it may hold NaN and infinity."""
    scores = pd.DataFrame(scores)
    if len(scores) < 1 or scores.shape[1] < 2 or not scores.columns.is_unique:
        raise InputError(
            "The scores need a row per dataset and at least two columns, one per method, with distinct "
            f"names; got {len(scores)} rows and the columns {list(scores.columns)}."
        )
    numbers = scores.apply(pd.to_numeric, errors="coerce").astype(float)
    faults = numbers.isna() & scores.notna() if gaps else ~np.isfinite(numbers)
    for row, column in np.argwhere(faults.to_numpy())[:1]:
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
    if len(signed_ranks) > 13:
        return float(stats.wilcoxon(signed_ranks).pvalue)
    # The exact test that stats.wilcoxon runs on small samples with ties, 40 times faster.
    return float(stats.permutation_test((signed_ranks,), np.sum, permutation_type="samples").pvalue)
