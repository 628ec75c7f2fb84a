"""Rankings of selectors and of classifiers across datasets."""

from dataclasses import replace

import pandas as pd

from fsbench.analysis.effects import CHANGE, candidates
from fsbench.analysis.matching import ALL_FEATURES, dataset_scores, is_reference, matched
from fsbench.analysis.ranking import Comparison
from fsbench.analysis.report import verdicts, wording
from fsbench.analysis.report.document import Block, Heading, Section, Table, labelled
from fsbench.analysis.report.evidence import Evidence
from fsbench.analysis.report.wording import listed, number
from fsbench.analysis.runs import FOLD_COLUMNS

ACCURACY = "balanced_accuracy"


def selectors(given: Evidence) -> Section | None:
    evidence = given.having(ACCURACY)
    if evidence is None or (evidence.datasets == 1 and evidence.having(*FOLD_COLUMNS)):
        return None
    section = Section("Selector accuracy")
    scores = dataset_scores(evidence.runs)
    if result := verdicts.ranked(evidence, ACCURACY):
        harsh = verdicts.ranks_with_failures(evidence, ACCURACY)
        caveat = verdicts.failure_caveat(result.mean_ranks, harsh)
        section.findings = list(filter(None, [_headline(result, evidence), _against_all(result), caveat]))
        section.blocks += _ranking(result, evidence, "accuracy", harsh)
        for task, own in evidence.by_task().items():
            if (result := verdicts.ranked(own, ACCURACY)) and result.tested:
                section.blocks += [Heading(f"{task.capitalize()} datasets")]
                section.blocks += [f"{_headline(result, own)} {_against_all(result)}"]
                section.blocks += _ranking(result, own, f"accuracy-{task}", None)
    else:
        mean = wording.accuracy(scores.mean().iloc[0])
        section.findings = [
            f"On {evidence.where}, {scores.columns[0]} reaches a balanced accuracy of {mean}."
        ]
    cells = labelled(scores.map(wording.accuracy), "Dataset")
    section.blocks += [
        Table("accuracy-by-dataset", "Balanced accuracy on each dataset.", cells, folded=len(cells) > 10)
    ]
    return section


def _headline(result: Comparison, evidence: Evidence) -> str:
    best, means = verdicts.leaders(result.mean_ranks), result.scores.mean()
    figures = wording.accuracy(means[best[0]])
    if ALL_FEATURES in means:
        figures += f", against {wording.accuracy(means[ALL_FEATURES])} with all features"
    count = len(means.drop(ALL_FEATURES, errors="ignore"))
    if count == 1:
        start = f"On {evidence.where}, {best[0]} reaches a mean balanced accuracy of {figures}."
        return start if result.tested else f"{start} {verdicts.standing(result, best[0])}"
    return (
        f"On {evidence.where}, {verdicts.lead(best, 'rank')} of {count} selectors"
        f"{',' if len(best) == 1 else f'; {best[0]} does so'} with a mean balanced accuracy of {figures}. "
        f"{verdicts.standing(result, best[0])}"
    ).strip()


def _against_all(result: Comparison) -> str:
    if not result.tested or ALL_FEATURES not in result.order:
        return ""
    at = result.order.index(ALL_FEATURES)
    better, maybe_better = verdicts.separated(result, ALL_FEATURES, result.order[:at])
    worse, maybe_worse = verdicts.separated(result, ALL_FEATURES, result.order[at + 1 :])
    clauses = [
        f"Keeping all features is significantly less accurate than {listed(better)}"
        if better
        else "No selector is shown to beat keeping all features"
    ]
    if worse:
        clauses.append(f"{listed(worse)} {'is' if len(worse) == 1 else 'are'} significantly worse than that")
    if maybe_better:
        clauses.append(f"only one of the two pairwise tests finds {listed(maybe_better)} better")
    if maybe_worse:
        clauses.append(f"only one of the two pairwise tests finds {listed(maybe_worse)} worse")
    return "; ".join(clauses) + "."


def _ranking(result: Comparison, evidence: Evidence, name: str, harsh: pd.Series | None) -> list[Block]:
    scores = result.scores
    cells = pd.DataFrame({"Mean rank": result.mean_ranks.map(number)})
    caption = "Selectors by mean rank, with their means over the datasets."
    if harsh is not None:
        cells["Rank if failures score 0"] = harsh.reindex(cells.index).map(number)
    cells["Balanced accuracy"] = scores.mean().map(wording.accuracy)
    if ALL_FEATURES in scores and evidence.having(CHANGE):
        gaps = scores.drop(columns=ALL_FEATURES).sub(scores[ALL_FEATURES], axis=0).round(12)
        cells["Change"] = dataset_scores(evidence.runs, CHANGE).mean().map(wording.change)
        cells["Wins / ties / losses"] = gaps.apply(lambda g: f"{sum(g > 0)} / {sum(g == 0)} / {sum(g < 0)}")
        caption += " The change (relative), the wins and the losses are against all features."
    table = Table(f"{name}-ranking", caption, labelled(cells.loc[result.order].fillna(""), "Selector"))
    tests = verdicts.test_blocks(result, name, "Selectors by balanced accuracy")
    return [*tests[:2], table, *tests[2:]]


def classifiers(given: Evidence) -> Section | None:
    evidence = given.having(CHANGE)
    if evidence is None or evidence.datasets == 1:
        return None
    evidence = replace(evidence, runs=matched(candidates(evidence.runs), "classifier"))
    result = verdicts.ranked(evidence, CHANGE, "classifier")
    if result is None:
        return None
    section = Section("Classifiers", [_who_gains(result, evidence)])
    section.blocks += [
        "Classifiers are ranked by how selection changes their balanced accuracy, each against itself on all "
        "features. The selectors are averaged within each dataset"
        + (", leaving out random picks." if any(map(is_reference, given.runs["fs"].unique())) else "."),
        *_classifier_ranking(result, evidence, "classifiers"),
    ]
    for task, own in evidence.by_task().items():
        if (result := verdicts.ranked(own, CHANGE, "classifier")) and result.tested:
            section.blocks += [Heading(f"{task.capitalize()} datasets"), _who_gains(result, own)]
            section.blocks += _classifier_ranking(result, own, f"classifiers-{task}")
    return section


def _who_gains(result: Comparison, evidence: Evidence) -> str:
    best = verdicts.leaders(result.mean_ranks)
    gain = wording.change(result.scores[best[0]].mean())
    return (
        f"By what selection does to their accuracy on {evidence.where}, {verdicts.lead(best, 'rank')} among "
        f"the classifiers ({gain} on average{'' if len(best) == 1 else f' for {best[0]}'}). "
        f"{verdicts.standing(result, best[0])}"
    ).strip()


def _classifier_ranking(result: Comparison, evidence: Evidence, name: str) -> list[Block]:
    cells = pd.DataFrame({"Mean rank": result.mean_ranks.map(number)})
    for title, metric in {"All features": f"baseline_{ACCURACY}", "Selected features": ACCURACY}.items():
        if evidence.having(metric):
            cells[title] = dataset_scores(evidence.runs, metric, "classifier").mean().map(wording.accuracy)
    cells["Change"] = result.scores.mean().map(wording.change)
    caption = "Each classifier's mean balanced accuracy without and with selection, and the relative change."
    table = Table(f"{name}-ranking", caption, labelled(cells.loc[result.order], "Classifier"))
    tests = verdicts.test_blocks(result, name, "Classifiers by their change in balanced accuracy")
    return [*tests[:2], table, *tests[2:]]
