"""Rankings of selectors and of classifiers across datasets."""

from dataclasses import replace

import pandas as pd

from fsbench.analysis.effects import CHANGE, candidates
from fsbench.analysis.matching import ALL_FEATURES, dataset_scores, is_reference, matched
from fsbench.analysis.ranking import Comparison
from fsbench.analysis.runs import FOLD_COLUMNS
from fsbench.report import verdicts, wording
from fsbench.report.document import Block, Heading, Section, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.wording import are, number, sentences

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
        section.findings = list(
            filter(None, [sentences(_headline(result, evidence), caveat), _against_all(result)])
        )
        section.blocks += _ranking(result, evidence, "accuracy", harsh)
        for task, own in evidence.by_task().items():
            if (result := verdicts.ranked(own, ACCURACY)) and result.tested:
                section.blocks += [Heading(f"{task.capitalize()} datasets")]
                section.blocks += [sentences(_headline(result, own), _against_all(result))]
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
    figures = f"a mean balanced accuracy of {wording.accuracy(means[best[0]])}"
    if ALL_FEATURES in means:
        figures += f", against {wording.accuracy(means[ALL_FEATURES])} with all features"
    count = sum(not is_reference(name) for name in means.index)
    claim = f"{best[0]} reaches {figures}"
    if count > 1:
        holder = "with" if len(best) == 1 else f"{best[0]} with"
        claim = f"{verdicts.lead(best, 'rank')} of {count} selectors, {holder} {figures}"
    return sentences(f"On {evidence.where}, {claim}.", verdicts.standing(result, best[0]))


def _against_all(result: Comparison) -> str:
    if not result.tested or ALL_FEATURES not in result.order:
        return ""
    p_values = result.against(ALL_FEATURES)
    clear = p_values.index[p_values < result.alpha]
    better = [name for name in clear if result.signed_ranks(name, ALL_FEATURES).sum() > 0]
    worse = [name for name in clear if name not in better]
    gain = (
        f"{are(better)} significantly more accurate" if better else "no selector is shown to be more accurate"
    )
    loss = f"{are(worse)} significantly less accurate" if worse else "none is shown to be less accurate"
    if clear.empty:
        return "No selector is shown to be more or less accurate than keeping all features (Wilcoxon's test)."
    return f"Against keeping all features, {gain}, and {loss} (Wilcoxon's test)."


def _ranking(result: Comparison, evidence: Evidence, name: str, harsh: pd.Series | None) -> list[Block]:
    scores = result.scores
    cells = pd.DataFrame({"Mean rank": result.mean_ranks.map(number)})
    caption = "Selectors by mean rank, with their mean balanced accuracy."
    if harsh is not None:
        cells["Rank if failures score 0"] = harsh.reindex(cells.index).map(number)
    cells["Balanced accuracy"] = scores.mean().map(wording.accuracy)
    if ALL_FEATURES in scores and evidence.having(CHANGE):
        gaps = scores.drop(columns=ALL_FEATURES).sub(scores[ALL_FEATURES], axis=0).round(12)
        cells["Median change"] = dataset_scores(evidence.runs, CHANGE).median().map(wording.change)
        cells["Wins / ties / losses"] = gaps.apply(lambda g: f"{sum(g > 0)} / {sum(g == 0)} / {sum(g < 0)}")
        caption += " The change, wins and losses are against all features."
    if ALL_FEATURES in scores and result.tested:
        cells["p"] = result.against(ALL_FEATURES).map(wording.p_cell, alpha=result.alpha)
        caption += (
            f" A star marks p < {result.alpha:g} against all features (Wilcoxon, with Holm's correction)."
        )
    table = Table(f"{name}-ranking", caption, labelled(cells.loc[result.order].fillna(""), "Selector"))
    return verdicts.ranking_blocks(result, name, "Selectors by balanced accuracy", table)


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
    medians = [wording.change(result.scores[name].median()) for name in best]
    return sentences(
        f"Of {len(result.order)} classifiers on {evidence.where}, {verdicts.lead(best, 'rank')} by what "
        f"selection does to accuracy (a median change of {wording.listed(medians)}).",
        verdicts.standing(result, best[0]),
    )


def _classifier_ranking(result: Comparison, evidence: Evidence, name: str) -> list[Block]:
    cells = pd.DataFrame({"Mean rank": result.mean_ranks.map(number)})
    for title, metric in {"All features": f"baseline_{ACCURACY}", "Selected features": ACCURACY}.items():
        if evidence.having(metric):
            cells[title] = dataset_scores(evidence.runs, metric, "classifier").mean().map(wording.accuracy)
    cells["Mean change"] = result.scores.mean().map(wording.change)
    cells["Median change"] = result.scores.median().map(wording.change)
    caption = "Each classifier's mean balanced accuracy without and with selection, and the relative change."
    table = Table(f"{name}-ranking", caption, labelled(cells.loc[result.order], "Classifier"))
    return verdicts.ranking_blocks(result, name, "Classifiers by their change in balanced accuracy", table)
