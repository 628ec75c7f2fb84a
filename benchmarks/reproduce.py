"""Prints our side of docs/reproduction.md from the results.csv of a study's report."""

import argparse

import pandas as pd

from fsbench import analysis

CHANGE = "balanced_accuracy_change"
PAPER_GROUPS = {
    name: number
    for number, names in enumerate(
        [
            ["straight_line", "and_4d"],
            ["yin_yang", "trigonometric", "hypersphere", "cone"],
            ["multicut_5", "multicut_10"],
            ["double_spiral", "xor_5d"],
        ],
        start=1,
    )
    for name in names
}


def show(title: str, value: object) -> None:
    text = value.round(4).to_string() if isinstance(value, pd.Series | pd.DataFrame) else value
    print(f"\n## {title}\n{text}")


def show_ranks(title: str, scores: pd.DataFrame, **options: bool) -> None:
    result = analysis.compare(scores, **options)
    test = f"F {result.f_statistic:.2f}, p {result.p_value:.2g}, CD {result.critical_difference:.2f}"
    show(f"{title}: {len(scores)} blocks, {test}", result.mean_ranks.sort_values())


def filter_study(runs: pd.DataFrame) -> None:
    focus = runs[runs["subset.value"] == 0.7]
    show("Binary against multiclass at power 0.7", analysis.task_difference(focus))
    show("The same, as a plain difference", analysis.task_difference(focus, "balanced_accuracy_gain"))
    for task, rows in focus.groupby("task"):
        show(f"{task}: mean change", analysis.mean_by(rows, CHANGE, "fs"))
        show_ranks(f"{task}: selectors", rows.pivot_table(CHANGE, "dataset", "fs"))
        every_size = runs[runs["task"] == task].pivot_table(CHANGE, "dataset", "fs")
        show_ranks(f"{task}: selectors over all sizes", every_size)
        show_ranks(f"{task}: classifiers", rows.pivot_table(CHANGE, "dataset", "classifier"))
        papers_way = rows.pivot_table(CHANGE, ["dataset", "fs"], "classifier")
        show_ranks(f"{task}: classifiers, on the paper's blocks", papers_way, tie_correction=False)
    show("Change by size", runs.pivot_table(CHANGE, "task", "subset.value"))
    show("Change by classifier at power 0.7", focus.pivot_table(CHANGE, "task", "classifier"))
    show("Training time saved", runs.pivot_table("train_time_change", "classifier", "subset.value"))
    show("Selection time", runs.groupby("fs")["fs_runtime_s"].agg(["mean", "median", "max"]))


def toolkit(runs: pd.DataFrame) -> None:
    noises = ["noise.labels", "noise.drop_irrelevant"]
    clean = runs[(runs[noises] == 0).all(axis=1)]
    for by in ("fs", "dataset"):
        show(f"Recovery by {by}", clean.pivot_table("recovery", by, "subset.value"))
    recovery = analysis.dataset_scores(clean[clean["subset.value"] == 1], "recovery")
    show_ranks("Selectors at 1×", recovery)
    show("Groups found at 1×", analysis.complexity_groups(recovery))
    show(
        "Groups found over both sizes", analysis.complexity_groups(analysis.dataset_scores(clean, "recovery"))
    )
    show("The paper's groups", analysis.group_tests(recovery, PAPER_GROUPS))
    for noise, other in (noises, noises[::-1]):
        if runs[noise].any():
            curves = analysis.noise_curves(runs[runs[other] == 0], noise, groups=PAPER_GROUPS)
            show(f"{noise}: by level", curves.xs("All datasets", level="group"))
            means = analysis.noise_table(curves)["mean"]
            show(f"{noise}: mean over levels", means)
            show(f"{noise}: mean over levels and selectors", means.groupby("subset.value").mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="the path of a results.csv")
    table = analysis.tidy(pd.read_csv(parser.parse_args().results))
    toolkit(table) if "recovery" in table and table["recovery"].notna().any() else filter_study(table)
