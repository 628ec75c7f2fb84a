"""What to choose: recommendations, the trade between accuracy and time, and stability."""

import pandas as pd

from fsbench.analysis.advice import TOLERANCE, recommendations
from fsbench.analysis.costs import PARETO_NEEDS, pareto_front
from fsbench.analysis.effects import GAIN, candidates
from fsbench.analysis.matching import ALL_FEATURES, dataset_scores
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.report import diagrams, plots, verdicts, wording
from fsbench.report.document import Chart, Section, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.wording import gain, number


def recommended(given: Evidence) -> Section | None:
    evidence = given.having(GAIN)
    if (
        evidence is None
        or evidence.datasets == 1
        or not (evidence.varies("fs") or evidence.varies("subset.value"))
    ):
        return None
    choices = recommendations(evidence.runs)
    section = Section("What to use", _best_choice(choices, evidence))
    section.blocks.append(
        "What these runs favour, by mean gain in balanced accuracy. These are estimates, not test results. "
        "A winner's own mean flatters it, so the held-out gain makes the choice without one dataset and "
        "scores it on that one, for each in turn. Where a choice does not hold up, keep all features."
    )
    bound = f" that loses at most {TOLERANCE:g} in balanced accuracy on average."
    captions = {
        "highest accuracy": "For the highest accuracy.",
        "fewest features": f"For the fewest features: the smallest subset{bound}",
        "quickest selection": f"For the quickest selection: the quickest choice{bound}",
    }
    for goal, rows in choices.groupby("goal", sort=False):
        cells = pd.DataFrame(
            {
                "Task": rows["task"],
                "Classifier": rows["classifier"],
                "Use": rows["fs"],
                "Subset size": rows["subset.value"].map(evidence.size),
                "Datasets": rows["datasets"].map(str),
                "Gain": rows["gain"].map(gain),
                "Held-out gain": rows["held_out_gain"].map(gain),
                "Holds up": rows["holds"].map({True: "yes", False: "no"}),
            }
        )
        name = f"recommended-{str(goal).replace(' ', '-')}"
        section.blocks.append(Table(name, captions[str(goal)], cells, text_columns=3))
    return section


def _best_choice(choices: pd.DataFrame, evidence: Evidence) -> list[str]:
    cases = choices[choices["goal"] == "highest accuracy"].dropna(subset="held_out_gain")
    if evidence.datasets < MIN_DATASETS or cases.empty:
        return []
    gains = cases[cases["holds"] & (cases["fs"] != ALL_FEATURES)]
    if gains.empty:
        return ["Choosing the best selector and subset size gains no accuracy on datasets held out."]
    best = gains.loc[gains["held_out_gain"].idxmax()]
    case = best["classifier"] + ("" if best["task"] == "any" else f" on {best['task']} data")
    choice = (
        f"the runs favour {best['fs']} with {wording.size_in_words(evidence.rule, best['subset.value'])}, "
        f"for an estimated {gain(best['held_out_gain'])} in balanced accuracy on new datasets."
    )
    if len(cases) == 1:
        return [f"For {case}, {choice}"]
    return [
        f"Selection is estimated to raise accuracy in {len(gains)} of {len(cases)} pairings of task and "
        f"classifier. The gain is largest for {case}, where {choice}"
    ]


def trade_off(given: Evidence) -> Section | None:
    evidence = given.having(*PARETO_NEEDS)
    if evidence is None or not (evidence.varies("fs") or evidence.varies("subset.value")):
        return None
    points = pareto_front(evidence.runs)
    front = points[points["on_front"]]
    cells = pd.DataFrame(
        {
            "Classifier": front["classifier"],
            "Selector": front["fs"],
            "Subset size": front["subset.value"].map(evidence.size),
            "Relative time": front["relative_time"].map(wording.digits) + "×",
            "Accuracy gain": front[GAIN].map(gain),
        }
    )
    caption = (
        f"Each point is a selector at one subset size, on {evidence.where}. Up and to the left is better. "
        "Ringed points form the Pareto front: nothing else is both quicker and more accurate."
    )
    return Section(
        "Accuracy against time",
        blocks=[
            Chart("pareto-front", caption, diagrams.pareto(points)),
            Table("pareto-front", "The points on the front.", cells, text_columns=2, folded=len(cells) > 8),
        ],
    )


def stability(given: Evidence) -> Section | None:
    evidence = given.having("stability")
    if evidence is None:
        return None
    scores = dataset_scores(evidence.runs, "stability")
    means = scores.mean().sort_values(ascending=False, kind="stable")
    real = means[means.index.isin(candidates(evidence.runs)["fs"])].map(number)
    finding = (
        f"The features chosen agree between folds with a stability of {real.iloc[0]} for {real.index[0]}"
    )
    if real.nunique() > 1:
        finding += f", the highest, and {real.iloc[-1]} for {real.index[-1]}, the lowest"
    elif len(real) > 1:
        finding += " and every other selector"
    section = Section("Stability", [f"{finding} (1 is the same subset every time, 0 is chance)."])
    cells = pd.DataFrame({"Stability": means.map(number)})
    if len(scores) > 1:
        cells["Lowest"] = scores.min().map(number)
        if result := verdicts.ranked(evidence, "stability"):
            cells["Mean rank"] = result.mean_ranks.map(number)
        caption = "Stability of the selected subset. Each dot is a dataset, and the bar is the mean."
        section.blocks.append(
            Chart("stability", caption, plots.strips(scores, means, "Nogueira's stability index"))
        )
    caption = f"Nogueira's stability index on {evidence.where}. Runs that keep every feature have none."
    section.blocks.append(Table("stability", caption, labelled(cells, "Selector")))
    return section
