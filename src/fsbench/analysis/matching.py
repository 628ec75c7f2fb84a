"""Fair averages: methods are compared only on the cells that all of them finished."""

import re

import pandas as pd

from fsbench.analysis.runs import AXES, check_one_unit, finished, measured
from fsbench.analysis.scores import MERIT, MetricChoice

ALL_FEATURES = "all features"
_RANDOM = re.compile(r"random( v\d+)?( \(.*\))?", re.IGNORECASE)

# A method joins a comparison only if the others keep this share of their cells.
KEPT_SHARE = 0.75


def is_random(name: str) -> bool:
    """Whether a selector is the one that picks at random.

    Parameters
    ----------
    name : str

    Returns
    -------
    bool
    """
    return bool(_RANDOM.fullmatch(name))


def is_reference(name: str) -> bool:
    """All features and random picks are yardsticks, never candidates.

    Parameters
    ----------
    name : str

    Returns
    -------
    bool
    """
    return name == ALL_FEATURES or is_random(name)


def candidates(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs without random picks, unless those are all there is.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    DataFrame
    """
    real = runs[~runs["fs"].isin([name for name in runs["fs"].unique() if is_reference(name)])]
    return runs if real.empty else real


def baseline_runs(runs: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The baselines of `runs` in `columns`, where there are any, as the runs of one more selector.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    *columns : str

    Returns
    -------
    DataFrame
    """
    runs = finished(runs, f"baseline_{columns[0]}")
    values = {
        prefix + name: runs.get(f"{prefix}baseline_{name}") for name in columns for prefix in ("", "fold_")
    }
    return runs.assign(fs=ALL_FEATURES, **values).drop_duplicates(AXES)


def with_all_features(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """`runs` and their baselines in `column`, if every run has one.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    column : str

    Returns
    -------
    DataFrame
    """
    if f"baseline_{column}" not in runs or runs[f"baseline_{column}"].isna().any():
        return runs
    return pd.concat([runs, baseline_runs(runs, column)], ignore_index=True)


def all_features_last(scores: pd.DataFrame) -> pd.DataFrame:
    """A table with a column per method, with that of all features moved to the end.

    Parameters
    ----------
    scores : DataFrame

    Returns
    -------
    DataFrame
    """
    return scores[sorted(scores.columns, key=lambda method: method == ALL_FEATURES)]


def cell_ids(runs: pd.DataFrame, by: str) -> pd.Series:
    """A number shared by the runs that differ in nothing but `by`.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    by : str

    Returns
    -------
    Series
    """
    return runs.groupby([axis for axis in AXES if axis != by]).ngroup()


def panels(runs: pd.DataFrame, by: str) -> list[pd.DataFrame]:
    """Sets of runs in which every value of `by` has the same cells, the most informative first.

    A full grid is one panel. A method that was run on a small part of it would shrink everyone's evidence
    to that part, so it gets a panel of its own, with every method that covers that part.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    by : str

    Returns
    -------
    list[DataFrame]
    """
    ids = cell_ids(runs, by)
    cells = {method: set(own.tolist()) for method, own in ids.groupby(runs[by])}
    methods = sorted(cells, key=lambda method: -len(cells[method]))
    found, placed = [], set()
    for first in methods:
        if first in placed:
            continue
        members, common = set(), cells[first]
        for method in methods:
            if len(shared := common & cells[method]) >= KEPT_SHARE * len(common):
                members.add(method)
                common = shared
        placed |= members
        kept = runs[by].isin(members) & ids.isin(common)
        found.append((len(common) * (len(members) - 1), runs if kept.all() else runs[kept]))
    return [panel for _, panel in sorted(found, key=lambda pair: -pair[0])]


def matched(runs: pd.DataFrame, *axes: str) -> pd.DataFrame:
    """The runs of the leading panel along each of `axes` in turn.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    *axes : str

    Returns
    -------
    DataFrame
    """
    for axis in axes:
        runs = panels(runs, axis)[0]
    return runs


def main_variants(runs: pd.DataFrame) -> pd.Series:
    """Each selector's variant with the most cells; among equals the default, and never the best by score.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    Series
    """
    runs = finished(runs).assign(default=lambda own: own["fs_default"].str.lower() == "true")
    variants = runs.groupby(["fs_family", "fs"], as_index=False).agg(
        cells=("fs", "size"), default=("default", "any")
    )
    best_first = variants.sort_values(["cells", "default", "fs"], ascending=[False, False, True])
    return best_first.groupby("fs_family")["fs"].first()


def block_means(runs: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """Independent datasets × the combinations of `by`, with all else averaged within the dataset.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    column : str
    by : list[str]

    Returns
    -------
    DataFrame
    """
    means = runs.groupby(["block", *by])[column].mean().dropna().unstack(by)
    return means.sort_index(axis=1).rename_axis(index="dataset")


def score_column(runs: pd.DataFrame, metric: MetricChoice) -> tuple[pd.DataFrame, str]:
    """The measured runs and the column to read: a named metric as it is, or else the merit.

    Parameters
    ----------
    runs : DataFrame
        Tidy or not.
    metric : str or dict or None

    Returns
    -------
    tuple[DataFrame, str]
    """
    if isinstance(metric, str):
        return measured(runs, metric), metric
    return measured(runs, MERIT, metric=metric), MERIT


def dataset_scores(runs: pd.DataFrame, metric: MetricChoice = None, by: str = "fs") -> pd.DataFrame:
    """Make the datasets × methods table that `compare` and `rate` take.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.
    metric : str or dict, optional
        A name gives that column as it is, for the datasets that have it. Otherwise each dataset gets its
        `metric_merit` (see `tidy`), for which more is better.
    by : {"fs", "classifier", "subset.value"}
        What the columns are. The other two and the seeds are averaged within each dataset, over the cells
        that all methods share.

    Returns
    -------
    DataFrame
        A score by selector has a column for all features too, if every run has a baseline.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": "d", "fs": ["a", "b"], "rmse": [3, 5], "baseline_rmse": 4})
    >>> dataset_scores(runs, "rmse").loc["d"].to_dict()
    {'a': 3.0, 'b': 5.0, 'all features': 4.0}
    """
    runs, column = score_column(runs, metric)
    runs = matched(runs, by)
    if by == "fs" and not column.endswith("_s"):
        runs = with_all_features(runs, column)
    return all_features_last(block_means(runs, column, [by]))


def mean_by(runs: pd.DataFrame, metric: str, *axes: str, across: str = "mean") -> pd.Series:
    """Average a metric on shared cells, with every dataset counting once.

    Parameters
    ----------
    runs : DataFrame
        A row per run, all of one setting.
    metric : str
        A column of `tidy(runs)`. One whose units differ between the datasets, such as RMSE, is refused.
    *axes : str
        What to tell apart, such as "fs" and "classifier".
    across : {"mean", "median", "std"}
        How the datasets are combined.

    Returns
    -------
    Series
        A value for each combination of `axes`.

    Examples
    --------
    >>> runs = pd.DataFrame({"dataset": ["d", "d", "e"], "seed": [0, 1, 0], "fs": "a", "r2": [0, 0, 1]})
    >>> mean_by(runs, "r2", "fs").to_dict()
    {'a': 0.5}
    """
    runs = measured(runs, metric)
    check_one_unit(runs, metric)
    return block_means(matched(runs, *axes), metric, list(axes)).agg(across)
