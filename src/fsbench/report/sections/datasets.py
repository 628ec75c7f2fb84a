"""One dataset at a time: tests on its folds, its scores by size, and the columns that were chosen."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd

from fsbench.analysis.folds import (
    by_fold,
    column_frequency,
    compare_folds,
    effective_folds,
    fold_difference,
    fold_scores,
)
from fsbench.analysis.matching import is_random, is_reference, matched, with_all_features
from fsbench.analysis.ranking import DIGITS, MIN_DATASETS, holm
from fsbench.analysis.scores import MERIT, SCORE
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Drawer, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import capitalised, labelled, listed, number, sentences

_CHOICE = ["fs", "classifier", "subset.value"]
_MOST_ROWS = 24
_MOST_BANDS = 3  # more would run together
_MOST_NAMES = 20
_MOST_VIEWS = 60


def the_only_one(given: Evidence) -> Iterator[Section]:
    """The main result of a study on one dataset.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    evidence = given.having(MERIT)
    if evidence and evidence.metric != "recovery" and verdicts.is_tested_on_folds(evidence):
        section = _tests(evidence, "scores")
        section.opening = 1 if evidence.control else 3
        yield section


def each(evidence: Evidence) -> Iterator[Section]:
    """A view of each dataset.

    Parameters
    ----------
    evidence : Evidence

    Yields
    ------
    Section
    """
    views = []
    datasets = sorted(evidence.runs.groupby("dataset"), key=lambda pair: wording.alphabetical(str(pair[0])))
    for dataset, runs in datasets[:_MOST_VIEWS]:
        own, blocks = evidence.on(runs), []
        if own.having(MERIT):
            blocks += _by_size(own, evidence, f"dataset-{dataset}")
            if 1 < evidence.datasets < MIN_DATASETS and verdicts.has_folds(own) and own.metric != "recovery":
                tests = _tests(own, f"dataset-{dataset}-scores")
                blocks = [sentences(*tests.findings), *blocks, *tests.blocks]
        if blocks := [*blocks, *_chosen_columns(own, evidence.order, f"dataset-{dataset}-columns")]:
            views.append(Drawer(str(dataset), blocks, is_open=len(datasets) < MIN_DATASETS))
    if len(datasets) == 1 and views:
        yield Section("The dataset and its columns", views[0].blocks)
    elif views:
        rest = f"These are the first {_MOST_VIEWS}; narrow the report with dataset=NAME for another."
        yield Section("Each dataset", [rest, *views] if len(datasets) > _MOST_VIEWS else [*views])


def _tests(evidence: Evidence, name: str) -> Section:
    choices = _choices(evidence)
    findings = [_best_choice(choices, evidence)]
    blocks = _choice_blocks(choices, evidence, name)
    if evidence.varies("fs"):
        scores = fold_scores(evidence.runs)
        p_values = compare_folds(scores)
        findings.append(_best_selector(scores, p_values, evidence))
        blocks.append(verdicts.pair_table(p_values, evidence.alpha, name, "the corrected t-test"))
    findings.append(_other_choices(choices, evidence.alpha))
    return Section("Which choice scores best", blocks, list(filter(None, findings)))


def _choices(evidence: Evidence) -> pd.DataFrame:
    """Each selector, classifier and subset size against all features; the best first."""
    runs = evidence.runs
    choices = runs.groupby(_CHOICE)[["n_selected", MERIT, SCORE, f"baseline_{SCORE}"]].mean()
    own, baseline = (
        by_fold(runs, column, *_CHOICE, "seed").groupby([*_CHOICE, "seed", "fold"]).mean()
        for column in (MERIT, f"baseline_{MERIT}")
    )
    folds = effective_folds(runs)
    tests = [fold_difference(gains, evidence.alpha, folds) for _, gains in (own - baseline).groupby(_CHOICE)]
    choices = choices.reset_index().join(pd.DataFrame(tests)).round({MERIT: DIGITS})
    choices["p_value"] = holm(choices["p_value"])
    choices["name"] = choices["fs"]
    if evidence.varies("classifier"):
        choices["name"] += " + " + choices["classifier"]
    if evidence.varies("subset.value"):
        choices["name"] += " at " + choices["subset.value"].map(evidence.size)
    return choices.sort_values([MERIT, "n_selected"], ascending=[False, True], kind="stable")


def _best_choice(choices: pd.DataFrame, evidence: Evidence) -> str:
    best, total = choices.iloc[0], evidence.runs["n_features"].mean()
    choice = f"{best['fs']} with {best['classifier']}"
    if pd.notna(best["n_selected"] + total):
        choice += f" on {best['n_selected']:.0f} of {total:.0f} features"
    claim = f"the best of {len(choices)} combinations is {choice}: its {evidence.metric} is"
    if len(choices) == 1:
        claim = f"the {evidence.metric} of {choice} is"
    sentence = f"On {evidence.where}, {claim} {evidence.score(best[SCORE])}"
    if pd.isna(best[f"baseline_{SCORE}"]):
        return f"{sentence}."
    baseline = evidence.score(best[f"baseline_{SCORE}"])
    if baseline == evidence.score(best[SCORE]):
        return f"{sentence}, the same as with all features."
    outcome = (
        "a clear difference" if best["p_value"] < evidence.alpha else "a difference that could be chance"
    )
    return f"{sentence}, against {baseline} with all features, {outcome}."


def _other_choices(choices: pd.DataFrame, alpha: float) -> str:
    clear = choices.iloc[1:].query("p_value < @alpha").set_index("name")["mean"]
    outcome = verdicts.better_and_worse(clear.index[clear > 0], clear.index[clear < 0])
    return outcome and f"Of the other combinations, {outcome} than keeping all features."


def _best_selector(scores: pd.DataFrame, p_values: pd.DataFrame, evidence: Evidence) -> str:
    ranks = -scores.mean()
    best, others = verdicts.leaders(ranks), verdicts.behind(ranks)
    clear = [name for name in others if p_values.loc[best[0], name] < evidence.alpha]
    averaged = evidence.averaged("classifier", "subset.value", "seed")
    start = f"Averaged over {averaged}" if averaged else "Among the selectors"
    lead = f"; {verdicts.lead(others, clear)}" if others else ""
    return f"{start}, {verdicts.ranks_first(best)}{verdicts.random_caveat(ranks)}{lead}."


def _choice_blocks(choices: pd.DataFrame, evidence: Evidence, name: str) -> list[Block]:
    cells = pd.DataFrame(
        {
            "Combination": choices["name"],
            "Features": choices["n_selected"].map(number, spec=".0f"),
            capitalised(evidence.metric): choices[SCORE].map(evidence.score),
        }
    )
    caption = f"Every combination on {evidence.where}, the best first."
    blocks: list[Block] = []
    if len(tested := choices.dropna(subset="low")):
        gains = choices[["mean", "low", "high"]].map(evidence.gain)
        cells["Gain"] = gains["mean"]
        cells[f"{evidence.level} interval"] = gains["low"].combine(gains["high"], wording.span)
        cells["p"] = choices["p_value"].map(wording.p_cell, alpha=evidence.alpha)
        caption += (
            " The gain is over the same classifier on all features. A star marks "
            f"p < {evidence.alpha:g} by the corrected t-test on the folds, with Holm's correction."
        )
        shown = tested.head(_MOST_ROWS).set_index("name")[["mean", "low", "high"]].apply(evidence.in_units)
        which = f"The best {_MOST_ROWS} combinations" if len(tested) > _MOST_ROWS else "Each combination"
        words = (
            f"{which} against its classifier on all features, with uncorrected {evidence.level} intervals."
        )
        blocks.append(Chart(name, words, partial(plots.intervals, table=shown, x=evidence.gain_axis)))
    return [*blocks, Table(name, caption, cells, folded=len(cells) > _MOST_ROWS)]


def _by_size(evidence: Evidence, whole: Evidence, name: str) -> list[Block]:
    runs, dataset = matched(evidence.runs, "subset.value"), evidence.runs["dataset"].iloc[0]
    sizes = runs.groupby("subset.value")["n_selected"].mean().round()
    if sizes.nunique() < 2:
        return []
    runs = with_all_features(runs.assign(k=runs["subset.value"].map(sizes)), SCORE)
    folds = by_fold(runs, SCORE, "fs", "k", "seed").groupby(["fs", "k", "seed", "fold"]).mean().dropna()
    values = folds.groupby(["fs", "k"])
    count = min(folds.index.get_level_values("fold").nunique(), effective_folds(runs))
    errors = values.std() * np.sqrt(1 / values.size() + (1 / (count - 1) if count > 1 else 0))
    errors = errors.unstack().dropna(how="all")
    banded = whole.for_curves(errors[[not is_reference(name) for name in errors.index]], _MOST_BANDS)
    averaged = evidence.averaged("classifier", "seed")
    caption = sentences(
        f"{capitalised(evidence.metric)} on {dataset}{averaged and f', averaged over {averaged}'}.",
        f"The bands of {listed(banded.index)} reach one standard error to each side." if len(banded) else "",
        whole.curves_caveat,
    )
    draw = partial(
        plots.curves,
        panels={"": whole.for_curves(values.mean().unstack())},
        bands={"": banded},
        x=("Features selected", wording.tick),
        y=(capitalised(evidence.metric), wording.tick),
    )
    return [Chart(name, caption, draw, small=True)]


def _chosen_columns(evidence: Evidence, order: list[str], name: str) -> list[Block]:
    runs = evidence.runs.dropna(subset="selected") if "selected" in evidence.runs else evidence.runs[:0]
    if runs.empty:
        return []
    runs = runs[runs["subset.value"] == runs["subset.value"].drop_duplicates().quantile(0.5, "lower")]
    shares = dict(list(column_frequency(runs).groupby("fs", sort=False)))
    methods = [method for method in order if method in set(runs["fs"]) and not is_random(method)]
    texts = [_frequencies(shares[method]) if method in shares else "None" for method in methods]
    was_asked = evidence.rule != "auto" and runs["n_selected"].nunique() == 1
    count = f" when asked for {runs['n_selected'].max():.0f}" if was_asked else ""
    caption = (
        f"The columns of {runs['dataset'].iloc[0]} that each selector chose{count}, by the share of folds in "
        "which it did. results.csv lists them for every run."
    )
    cells = labelled(pd.DataFrame({"Columns": texts}, methods), "Selector")
    return [Table(name, caption, cells, text_columns=2)] if methods else []


def _frequencies(shares: pd.Series) -> str:
    shown = zip(shares.index.get_level_values("column")[:_MOST_NAMES], shares, strict=False)
    groups = [
        f"{share:.0%}: {', '.join(str(name) for name, _ in same)}"
        for share, same in groupby(shown, itemgetter(1))
    ]
    rest = len(shares) - _MOST_NAMES
    return "; ".join(groups) + (f"; and {rest:,} more" if rest > 0 else "")
