"""What to choose, and how steady the choices are."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from fsbench.analysis.advice import TOLERANCE, recommendations
from fsbench.analysis.matching import ALL_FEATURES, dataset_scores, is_reference
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.scores import GAIN
from fsbench.report import plots, wording
from fsbench.report.document import Block, Chart, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import labelled, number

_BOUND = f"among those that lose at most {TOLERANCE:g} on average ({TOLERANCE:.0%} of an error such as RMSE)"
_GOALS = {
    "highest accuracy": ("score", "The choice with the best score."),
    "fewest features": ("size", f"The choice with the fewest features, {_BOUND}."),
    "quickest selection": ("time", f"The choice that selected in the least time, {_BOUND}."),
}


def recommended(given: Evidence) -> Iterator[Section]:
    """A selector and a subset size for each goal, task and classifier.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    evidence = given.having(GAIN)
    if (
        not evidence
        or evidence.datasets < MIN_DATASETS
        or not (evidence.varies("fs") or evidence.varies("subset.value"))
    ):
        return
    choices = recommendations(evidence.runs).dropna(subset="held_out_gain")
    if evidence.varies("machine"):
        choices = choices[choices["goal"] != "quickest selection"]
    if choices.empty:
        return
    best = choices[choices["goal"] == "highest accuracy"]
    gains = (best["holds"] & (best["fs"] != ALL_FEATURES)).sum()
    finding = "No selector and size chosen from these runs is estimated to beat all features on new data."
    if gains:
        finding = (
            "A selector and size chosen from these runs is estimated to beat all features on new data for "
            f"{gains} of {wording.counted(len(best), 'pairing')} of task and classifier."
        )
    blocks: list[Block] = [
        "A winner's own gain flatters it, so the held-out gain makes the choice without one dataset and "
        "scores it on that one, for each in turn. Where a choice does not hold up, keep all features."
    ]
    by_metric = evidence.split("metric")
    for goal, rows in choices.groupby("goal", sort=False):
        cells = pd.DataFrame(
            {
                "Task and classifier": rows["task"] + ", " + rows["classifier"],
                "Use": rows["fs"].map(wording.as_label),
                "Size": rows["subset.value"].map(evidence.size),
                "Gain": [
                    by_metric[metric].gain(gain) for metric, gain in rows[["metric", "gain"]].to_numpy()
                ],
                "Held-out gain": [
                    by_metric[metric].gain(gain)
                    for metric, gain in rows[["metric", "held_out_gain"]].to_numpy()
                ],
                "Holds up": rows["holds"].map({True: "yes", False: "no"}),
            }
        )
        name, caption = _GOALS[str(goal)]
        blocks.append(
            Table(f"recommended-for-{name}", caption, cells, text_columns=2, folded=name != "score")
        )
    yield Section("What to use", blocks, [finding], opening=0)


def stability(given: Evidence) -> Iterator[Section]:
    """How far each selector's choices agree between folds.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    if (evidence := given.having("stability")) is None:
        return
    scores = dataset_scores(evidence.runs, "stability")
    means = scores.mean().sort_values(ascending=False, kind="stable")
    real = means[[not is_reference(name) for name in means.index]].map(number)
    if real.empty:
        return
    values = f"ranges from {real.iloc[-1]} for {real.index[-1]} to {real.iloc[0]} for {real.index[0]}"
    finding = (
        f"The stability of the chosen columns {values if real.nunique() > 1 else f'is {real.iloc[0]}'}, "
        "where 1 is the same choice in every fold and 0 is chance."
    )
    section = Section("Stability", findings=[finding], opening=0)
    cells = pd.DataFrame({"Stability": means.map(number)})
    if len(scores) > 1:
        cells["Lowest"] = scores.min().map(number)
        caption = "Stability of the selected subset. Each dot is a dataset, and the bar is the mean."
        draw = partial(plots.strips, scores=scores, centres=means, label="Nogueira's stability index")
        section.blocks.append(Chart("stability", caption, draw))
    caption = f"Nogueira's stability index on {evidence.where}. Runs that keep every feature have none."
    section.blocks.append(Table("stability", caption, labelled(cells, "Selector"), folded=len(scores) > 1))
    yield section
