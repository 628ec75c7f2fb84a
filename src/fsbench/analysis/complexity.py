"""Groups of datasets on which selectors recover the relevant features about equally well."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from fsbench.analysis.significance import DIGITS, check_alpha


def complexity_groups(recovery: pd.DataFrame, alpha: float = 0.05) -> pd.Series:
    """Each dataset's group, from 1 for the easiest, given a datasets × selectors table of recovery.

    Datasets are ordered by mean recovery and start alone. The two most alike neighbouring groups merge, as
    long as Kruskal–Wallis finds no difference between them and none within their union.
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
    """For any grouping: its datasets, mean recovery, and Kruskal–Wallis within it and against the next."""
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
