"""Fair averages: methods are compared only on the cells that all of them finished."""

import pandas as pd

from fsbench.analysis.labels import NOISES
from fsbench.analysis.runs import measured

ALL_FEATURES = "all features"
RANDOM = "random"
AXES = ["dataset", "fs", "classifier", "subset.value", "seed", *NOISES]

# A method joins a comparison only if the others keep this share of their cells.
KEPT_SHARE = 0.75


def is_reference(name: str) -> bool:
    """All features and random picks are yardsticks, never candidates."""
    return name in (ALL_FEATURES, RANDOM) or name.startswith(f"{RANDOM} (")


def cell_ids(runs: pd.DataFrame, by: str) -> pd.Series:
    """A number shared by the runs that differ in nothing but `by`."""
    return runs.groupby([axis for axis in AXES if axis != by]).ngroup()


def panels(runs: pd.DataFrame, by: str) -> list[pd.DataFrame]:
    """Sets of runs in which every value of `by` has the same cells, the most informative first.

    A full grid is one panel. A method that was run on a small part of it would shrink everyone's evidence
    to that part, so it gets a panel of its own, with every method that covers that part.
    """
    ids = cell_ids(runs, by)
    cells = {method: set(own) for method, own in ids.groupby(runs[by])}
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
        found.append((len(common) * (len(members) - 1), runs[runs[by].isin(members) & ids.isin(common)]))
    return [panel for _, panel in sorted(found, key=lambda pair: -pair[0])]


def matched(runs: pd.DataFrame, *axes: str) -> pd.DataFrame:
    """The runs of the leading panel along each of `axes` in turn."""
    for axis in axes:
        runs = panels(runs, axis)[0]
    return runs


def block_means(runs: pd.DataFrame, metric: str, by: list[str]) -> pd.DataFrame:
    """Independent datasets × the combinations of `by`, with all else averaged within the dataset."""
    return runs.pivot_table(metric, index="block", columns=by).rename_axis(index="dataset")


def dataset_scores(runs: pd.DataFrame, metric: str = "balanced_accuracy", by: str = "fs") -> pd.DataFrame:
    """The datasets × methods table that `compare` takes.

    `by` is "fs", "classifier" or "subset.value". The other two and the seeds are averaged within each
    dataset, over the cells that all methods share. Balanced accuracy by selector gains a column for
    all features.
    """
    runs = matched(measured(runs, metric), by)
    scores = block_means(runs, metric, [by])
    if (metric, by) == ("balanced_accuracy", "fs") and runs["baseline_balanced_accuracy"].notna().all():
        scores[ALL_FEATURES] = runs.groupby("block")["baseline_balanced_accuracy"].mean()
    return scores
