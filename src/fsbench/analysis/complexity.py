"""Groups of datasets on which selectors recover the relevant features about equally well."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from fsbench.analysis.ranking import DIGITS, check_alpha


def complexity_groups(recovery: pd.DataFrame, alpha: float = 0.05) -> pd.Series:
    """Group datasets by how hard their relevant features are to find.

    Datasets are ordered by mean recovery and start alone. The two most alike neighbouring groups merge, as
    long as Kruskal–Wallis finds no difference between them and none within their union.

    Parameters
    ----------
    recovery : DataFrame
        Datasets × selectors, from `dataset_scores(runs, "recovery")`.
    alpha : float
        Level of the tests.

    Returns
    -------
    Series
        Each dataset's group, from 1 for the easiest.

    Examples
    --------
    >>> recovery = pd.DataFrame([[1, 1, 1, 0.9], [0, 0.1, 0, 0.2], [1, 0.9, 1, 1]], ["line", "xor", "and"])
    >>> complexity_groups(recovery).to_dict()
    {'line': 1, 'and': 1, 'xor': 2}
    """
    check_alpha(alpha)
    recovery = recovery.loc[recovery.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    groups = [row[np.newaxis] for row in recovery.to_numpy()]

    def likeness(left: np.ndarray, right: np.ndarray) -> float:
        return _kruskal(left, right) if _kruskal(*left, *right) >= alpha else 0.0

    links = [likeness(*pair) for pair in pairwise(groups)]
    while links and max(links) >= alpha:
        at = int(np.argmax(links))
        groups[at : at + 2] = [np.vstack(groups[at : at + 2])]
        start = max(at - 1, 0)
        links[start : at + 2] = [likeness(*pair) for pair in pairwise(groups[start : at + 2])]
    numbers = np.repeat(np.arange(1, len(groups) + 1), [len(group) for group in groups])
    return pd.Series(numbers, recovery.index, name="group")


def group_tests(recovery: pd.DataFrame, groups: pd.Series | dict) -> pd.DataFrame:
    """Describe any grouping of datasets by Kruskal–Wallis tests.

    Parameters
    ----------
    recovery : DataFrame
        Datasets × selectors.
    groups : Series or dict
        Each dataset's group.

    Returns
    -------
    DataFrame
        For each group: its `datasets`, their mean `recovery`, and the p-values `p_within` it and `p_next`
        against the next.

    Examples
    --------
    >>> recovery = pd.DataFrame([[1, 1, 1, 1], [0, 0.1, 0, 0.3]], ["line", "xor"])
    >>> group_tests(recovery, {"line": 1, "xor": 2})["recovery"].to_dict()
    {1: 1.0, 2: 0.1}
    """
    members = dict(list(recovery.groupby(pd.Series(groups))))
    values = [rows.to_numpy() for rows in members.values()]
    return pd.DataFrame(
        {
            "datasets": [list(rows.index) for rows in members.values()],
            "recovery": [group.mean() for group in values],
            "p_within": [_kruskal(*group) if len(group) > 1 else np.nan for group in values],
            "p_next": [*(_kruskal(*pair) for pair in pairwise(values)), np.nan],
        },
        pd.Index(members, name="group"),
    )


def _kruskal(*samples: np.ndarray) -> float:
    rounded = [np.round(sample.ravel(), DIGITS) for sample in samples]
    return float(stats.kruskal(*rounded).pvalue) if np.ptp(np.concatenate(rounded)) else 1.0
