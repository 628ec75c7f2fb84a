"""Rankings across datasets: of selectors, of one against the rest, of tasks and of classifiers."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from fsbench.analysis.effects import task_difference
from fsbench.analysis.matching import (
    ALL_FEATURES,
    candidates,
    cell_ids,
    dataset_scores,
    is_reference,
    matched,
    mean_by,
)
from fsbench.analysis.ranking import MIN_DATASETS, datasets_needed, rank_rows
from fsbench.analysis.runs import finished
from fsbench.analysis.scores import GAIN, MERIT, SCORE
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Drawer, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.sections.paper import score_table
from fsbench.report.wording import capitalised, labelled, listed, number, p_is, sentences, subject

_FAILED = -1e6  # a merit below any real one


def selectors(given: Evidence) -> Iterator[Section]:
    """Which selector scores best, and whether it beats keeping all features.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    evidence = given.having(MERIT)
    if evidence is None or evidence.metric == "recovery" or verdicts.is_tested_on_folds(evidence):
        return
    section = ranking(evidence, "Which selector scores best", "selectors")
    # The opening must not set two tests of one pair side by side.
    section.opening = (
        0 if evidence.rule == "arena" and evidence.datasets > 1 else 1 if evidence.control else 3
    )
    for task, own in _testable_tasks(evidence).items():
        section.blocks.append(_drawer(task, ranking(own, "", f"selectors-{task}", whole=False)))
    yield section


def _testable_tasks(evidence: Evidence) -> dict[str, Evidence]:
    """Those with enough datasets for a ranking of their own, but not all of them."""
    parts = evidence.split("task")
    return {task: own for task, own in parts.items() if MIN_DATASETS <= own.datasets < evidence.datasets}


def _drawer(task: str, part: Section) -> Drawer:
    return Drawer(f"Only the {task} datasets", [sentences(*part.findings), *part.blocks])


def ranking(evidence: Evidence, title: str, name: str, whole: bool = True) -> Section:
    """The selectors by the evidence's metric. Only a `whole` ranking lists every dataset and failure.

    Parameters
    ----------
    evidence : Evidence
    title : str
    name : str
        The stem of its files.
    whole : bool

    Returns
    -------
    Section
    """
    result = evidence.comparison
    harsh = _ranks_with_failures(evidence) if whole else None
    findings = [_headline(evidence, harsh)]
    blocks: list[Block] = []
    if result:
        with_baselines = evidence.having(GAIN)
        against = verdicts.versus(with_baselines, ALL_FEATURES) if with_baselines else None
        findings.append(verdicts.standing(result))
        cells = pd.DataFrame({"Mean rank": result.mean_ranks[result.order].map(number)})
        caption = f"Selectors by their mean rank in {evidence.metric}."
        if harsh is not None:
            cells["With failures last"] = harsh.map(number)
        if evidence.has_mean:
            cells[capitalised(evidence.metric)] = (
                dataset_scores(evidence.runs, SCORE).mean().map(evidence.score)
            )
        if with_baselines and against is not None:
            findings.append(_against_all(against, with_baselines, evidence))
            caption += _add_baseline_columns(cells, against, with_baselines)
        table = Table(f"{name}-ranking", caption, labelled(cells, "Selector"))
        blocks += verdicts.ranking_blocks(result, name, f"Selectors by {evidence.metric}", table)
    if whole:
        averaged = evidence.averaged("classifier", "subset.value", "seed")
        what = f"{capitalised(evidence.metric)} on each dataset{averaged and f', averaged over {averaged}'}"
        blocks.append(score_table(evidence, evidence.runs, f"{name}-by-dataset", what))
    return Section(title, blocks, list(filter(None, findings)))


def _headline(evidence: Evidence, harsh: pd.Series | None) -> str:
    ranks = evidence.comparison.mean_ranks if evidence.comparison else pd.Series(1, evidence.order)
    best, count = verdicts.leaders(ranks), sum(not is_reference(name) for name in ranks.index)
    whose = f"{best[0]}'s" if len(best) > 1 or count < 2 else "its"
    figures = ""
    if evidence.has_mean:
        means = dataset_scores(evidence.runs, SCORE).mean().map(evidence.score)
        meaning = " (the share of the relevant features found)" if evidence.metric == "recovery" else ""
        mean = "mean " if evidence.datasets > 1 else ""
        figures = f"{whose} {mean}{evidence.metric}{meaning} is {means[best[0]]}"
        figures += f", against {means[ALL_FEATURES]} with all features" if ALL_FEATURES in means else ""
    elif ALL_FEATURES in ranks and not evidence.varies("metric"):
        gain = evidence.difference(mean_by(evidence.runs, GAIN, "fs")[best[0]], "with all features")
        figures = f"{whose} {evidence.metric} is on average {gain}"
    claim = figures or f"{best[0]} is judged by {evidence.metric}"
    if count > 1:
        claim = f"{verdicts.ranks_first(best)} of {count} selectors"
        claim += f": {figures}" if figures else f", judged by {evidence.metric}"
    caveat = verdicts.random_caveat(ranks)
    if harsh is not None and verdicts.leaders(harsh) != best:
        caveat += f"; if failed runs count as last, {verdicts.ranks_first(verdicts.leaders(harsh))}"
    return f"On {evidence.where}, {claim}{caveat}."


def _ranks_with_failures(evidence: Evidence) -> pd.Series | None:
    """Mean ranks if a failure came last on its dataset in place of removing its cell; None without any."""
    runs = evidence.attempted[evidence.attempted["fs"].isin(evidence.order)]
    ids, good = cell_ids(runs, "fs"), runs.index.isin(finished(runs, MERIT).index)
    failed = (runs["status"] != "finished") & ids.isin(ids[good])
    if not failed.any():
        return None
    baseline = runs[f"baseline_{MERIT}"].groupby(ids).transform("mean")
    merits = {MERIT: runs[MERIT].mask(failed, _FAILED), f"baseline_{MERIT}": baseline}
    return rank_rows(dataset_scores(runs.assign(status="finished", **merits)[good | failed])).mean()


def _against_all(table: pd.DataFrame, evidence: Evidence, whole: Evidence) -> str:
    count, needed = evidence.datasets, datasets_needed(len(table), evidence.alpha)
    real = table[[not is_reference(name) for name in table.index]]
    scope = "" if len(evidence.runs) == len(whole.runs) else f" (which could be scored on {evidence.where})"
    if count < needed:
        sides = {"better": real.index[real["losses"] == count], "worse": real.index[real["wins"] == count]}
        always = [
            f"{listed(names, 3)} did {side}" for side, names in sides.items() if len(names) and count > 1
        ]
        seen = f"; {listed(always)} on {'both' if count == 2 else f'all {count}'}" if always else ""
        return f"A test against keeping all features{scope} needs at least {needed} datasets{seen}."
    worse, better = verdicts.clearly(real, evidence.alpha)
    if not (better or worse):
        return f"No selector is clearly better or worse than keeping all features{scope}."
    gains = subject(better, "is", "are") if better else "No selector is"
    losses = f", and {subject(worse, 'is', 'are')} clearly worse" if worse else ""
    return f"{gains} clearly better than keeping all features{scope}{losses}."


def _add_baseline_columns(cells: pd.DataFrame, against: pd.DataFrame, evidence: Evidence) -> str:
    """Add each selector's standing against all features to `cells`, and return words for the caption."""
    if not evidence.varies("metric"):
        cells["Gain"] = mean_by(evidence.runs, GAIN, "fs").map(evidence.gain)
    cells["W/T/L"] = verdicts.record(against, ["losses", "ties", "wins"])
    words = " Wins, ties and losses (W/T/L) and any gain are against all features."
    if evidence.comparison and evidence.datasets >= datasets_needed(len(against), evidence.alpha):
        cells["p"] = against["p_value"].map(wording.p_cell, alpha=evidence.alpha)
        test = verdicts.paired_test(evidence.comparison)
        words += f" A star marks p < {evidence.alpha:g} by {test}, with Holm's correction."
    return words


def control(given: Evidence) -> Iterator[Section]:
    """One selector against each of the others.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    name, evidence = given.control, given.having(GAIN if given.control == ALL_FEATURES else MERIT)
    if name is None or evidence is None or (table := verdicts.versus(evidence, name)) is None:
        return
    on_folds = verdicts.is_tested_on_folds(evidence)
    needed = datasets_needed(len(table), evidence.alpha)
    if on_folds or evidence.datasets >= needed:
        better, worse = verdicts.clearly(table, evidence.alpha)
        close = [other for other in table.index if other not in better + worse]
        clauses = {"clearly beats": better, "clearly loses to": worse, "is not shown to differ from": close}
        finding = "; it ".join(
            f"{verb} {'each of the others' if 5 < len(names) == len(table) else listed(names, 5)}"
            for verb, names in clauses.items()
            if names
        )
    else:
        ahead = (table["wins"] > table["losses"]).sum()
        finding = (
            f"wins more often than it loses against {ahead} of {wording.counted(len(table), 'rival')}, "
            f"but testing that needs at least {needed} datasets"
        )
    section = Section(
        f"{wording.as_label(name)} against the others", findings=[f"{wording.as_label(name)} {finding}."]
    )
    section.blocks += _versus_blocks(table, evidence, "control", on_folds)
    if 1 < evidence.datasets < needed and verdicts.has_folds(evidence):
        for dataset, own in evidence.split("block").items():
            if (table := verdicts.versus(own, name)) is not None:
                blocks = _versus_blocks(table, own, f"control-{dataset}", True)
                section.blocks.append(Drawer(f"On {dataset} alone", blocks[-1:]))
    yield section


def _versus_blocks(table: pd.DataFrame, evidence: Evidence, name: str, on_folds: bool) -> list[Block]:
    mixed = evidence.varies("metric")
    if on_folds:
        unit, effect, test = "folds", "The lead is the mean difference", "the corrected t-test"
    elif mixed:
        unit, effect, test = "datasets", "The share won leaves out ties", "the sign test"
    else:
        unit, effect, test = (
            "datasets",
            "The lead is the Hodges–Lehmann median",
            "Wilcoxon's signed-rank test",
        )
    name_shown = wording.as_label(evidence.control)
    what = f"{name_shown} against each other method, by {evidence.metric} on {evidence.where}."
    caption = f"{what} W/T/L counts the {unit} won, tied and lost. {effect}."
    if table["p_value"].notna().any():
        caption += f" A star marks p < {evidence.alpha:g} by {test}, with Holm's correction over these rows."
    blocks: list[Block] = [Table(name, caption, labelled(verdicts.versus_cells(table, evidence), "Against"))]
    if table["low"].notna().any():
        effects = table[["effect", "low", "high"]]
        axis = ("Share of datasets won", wording.percent_tick) if mixed else evidence.gain_axis
        shown = effects if mixed else effects.apply(evidence.in_units)
        draw = partial(plots.intervals, table=shown, x=axis, reference=0.5 if mixed else 0)
        caption = f"{what} Right of the line it is ahead. The {evidence.level} intervals are not corrected."
        blocks.insert(0, Chart(name, caption, draw))
    return blocks


def tasks(given: Evidence) -> Iterator[Section]:
    """Whether selection does the same to binary and to multiclass datasets.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    evidence = given.having(GAIN, "task")
    for own in evidence.split("metric").values() if evidence else []:
        if not own.varies("task") or pd.isna((test := task_difference(own.runs, GAIN)).z):
            continue
        summary = test.summary
        means = [f"{own.difference(row['mean'])} on {task} data" for task, row in summary.iterrows()]
        outcome = "is clear" if test.welch_p_value < own.alpha else "could be chance"
        finding = f"On average, selection makes {own.metric} {listed(means)}; that gap {outcome}."
        cells = pd.DataFrame(
            {
                "Datasets": summary["datasets"].map(number, spec=".0f"),
                "Mean gain": summary["mean"].map(own.gain),
                "Standard deviation": summary["sd"].map(wording.score),
                "p against no gain": summary["p_value"].map(wording.p_cell),
            }
        )
        caption = (
            f"The gain in {own.metric} over all features, by task. The gap has z = {number(test.z)}, "
            f"{p_is(test.p_value)}; the verdict uses Welch's form of the test, {p_is(test.welch_p_value)}."
        )
        section = Section(
            "Binary and multiclass", [Table("tasks", caption, labelled(cells, "Task"))], [finding], opening=0
        )
        for task, same in own.split("task").items() if own.varies("classifier") else []:
            cells = mean_by(same.runs, GAIN, "fs", "classifier").unstack().map(own.gain)
            caption = f"Mean gain in {own.metric} on {task} datasets, by selector and classifier."
            section.blocks.append(Table(f"gain-{task}", caption, labelled(cells, "Selector"), folded=True))
        yield section


def classifiers(given: Evidence) -> Iterator[Section]:
    """Which classifier gains the most from selection.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    evidence = given.having(GAIN)
    if evidence is None or evidence.datasets == 1:
        return
    evidence = evidence.on(matched(candidates(evidence.runs), "classifier"))
    if not (section := _classifier_ranking(evidence, "classifiers")):
        return
    for task, own in _testable_tasks(evidence).items():
        if part := _classifier_ranking(own, f"classifiers-{task}"):
            section.blocks.append(_drawer(task, part))
    yield section


def _classifier_ranking(evidence: Evidence, name: str) -> Section | None:
    if (result := evidence.ranked("classifier", GAIN)) is None:
        return None
    best = verdicts.leaders(result.mean_ranks)
    gains = (result.scores[best[0]] > 0).mean() > 0.5
    claim = (
        subject(best, "gains the most", "gain the most")
        if gains
        else subject(best, "loses the least", "lose the least")
    )
    standing = verdicts.standing(result)
    finding = f"{claim} from selection" + (f"; {standing[0].lower()}{standing[1:]}" if standing else ".")
    cells = pd.DataFrame({"Mean rank": result.mean_ranks[result.order].map(number)})
    if evidence.has_mean:
        for title, column in {"All features": f"baseline_{SCORE}", "Selected features": SCORE}.items():
            cells[title] = dataset_scores(evidence.runs, column, "classifier").mean().map(evidence.score)
    if not evidence.varies("metric"):
        cells["Mean gain"] = result.scores.mean().map(evidence.gain)
    what = f"Classifiers by their gain in {evidence.metric} from selection"
    caption = f"{what}, averaged over the selectors other than random picks."
    table = Table(f"{name}-ranking", caption, labelled(cells, "Classifier"))
    return Section("Classifiers", verdicts.ranking_blocks(result, name, what, table), [finding], opening=0)
