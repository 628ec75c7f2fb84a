"""How the change in accuracy depends on the task and on the subset size."""

from dataclasses import replace

import pandas as pd

from fsbench.analysis.effects import CHANGE, candidates, mean_by, task_difference
from fsbench.analysis.matching import matched
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.report import plots, wording
from fsbench.report.document import Chart, Section, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.wording import change, number, p_is


def tasks(given: Evidence) -> Section | None:
    evidence = given.having(CHANGE, "task")
    if evidence is None or not evidence.by_task():
        return None
    test = task_difference(evidence.runs)
    summary = test.summary
    if summary["datasets"].isna().any():  # the selectors share datasets of one task only
        return None
    means = [
        f"{change(row['mean'])} on {wording.counted(int(row['datasets']), f'{task} dataset')}"
        for task, row in summary.iterrows()
    ]
    finding = f"On average, selection changes balanced accuracy by {wording.listed(means)}"
    if pd.isna(test.z):
        finding += "; that is too few to test the gap."
        text = f"A test needs at least {MIN_DATASETS} datasets of each kind, so these are estimates only."
    else:
        outcome = "is significant" if test.welch_p_value < evidence.alpha else "could be chance"
        finding += f"; the gap {outcome} ({p_is(test.welch_p_value)})."
        text = (
            f"The two-sample z-test on one mean per dataset gives z = {number(test.z)}, "
            f"{p_is(test.p_value)}. The verdict uses Welch's form of it, {p_is(test.welch_p_value)}, "
            "which allows for the spreads being estimates."
        )
    cells = pd.DataFrame(
        {
            "Datasets": summary["datasets"].map(number, spec=".0f"),
            "Mean change": summary["mean"].map(change),
            "Standard deviation": summary["sd"].map(number, spec=".1%"),
            "p against no change": summary["p_value"].map(wording.p_cell),
        }
    )
    caption = "Relative change in balanced accuracy by task, over all selectors but random picks."
    section = Section(
        "Binary and multiclass", [finding], [text, Table("tasks", caption, labelled(cells, "Task"))]
    )
    if evidence.varies("classifier"):
        for task, own in evidence.by_task().items():
            cells = mean_by(own.runs, CHANGE, "fs", "classifier").unstack().map(change)
            caption = f"Mean change in balanced accuracy on {task} datasets, by selector and classifier."
            section.blocks.append(Table(f"change-{task}", caption, labelled(cells, "Selector")))
    return section


def subset_sizes(given: Evidence) -> Section | None:
    evidence = given.having(CHANGE)
    if evidence is None:
        return None
    evidence = replace(evidence, runs=matched(evidence.runs, "subset.value"))
    if not evidence.varies("subset.value"):
        return None
    overall = mean_by(candidates(evidence.runs), CHANGE, "subset.value")
    fewest, most = overall.index[[0, -1]]
    finding = (
        f"Averaged over the selectors, accuracy changes by {change(overall[fewest])} with "
        f"{wording.size_in_words(evidence.rule, fewest)} and by {change(overall[most])} with "
        f"{evidence.size(most)}."
    )
    if overall.idxmax() not in (fewest, most):
        finding += f" The mean peaks at {evidence.size(overall.idxmax())}, with {change(overall.max())}."

    panels = {}
    for task, own in (evidence.by_task() or {"": evidence}).items():
        for classifier, runs in own.runs.groupby("classifier"):
            title = ", ".join(filter(None, [str(classifier), task]))
            panels[title] = mean_by(runs, CHANGE, "fs", "subset.value").unstack()
    x_axis = wording.size_axis(evidence.rule)
    y_axis = "Change in balanced accuracy", wording.percent_tick
    figure = plots.curves(panels, min(evidence.runs["classifier"].nunique(), 4), x_axis, y_axis, zero=True)
    caption = f"Mean change in balanced accuracy against all features, on {evidence.where}"
    cells = mean_by(evidence.runs, CHANGE, "fs", "subset.value").unstack().map(change)
    return Section(
        "Subset size",
        [finding],
        [
            Chart("accuracy-by-size", f"{caption}. Panels in a row share their scale.", figure),
            Table(
                "accuracy-by-size", f"{caption}.", labelled(cells.rename(columns=evidence.size), "Selector")
            ),
        ],
    )
