"""Too few datasets to rank across: each is tested by itself, on its folds."""

import numpy as np
import pandas as pd

from fsbench.analysis.folds import compare_folds, corrected_t_test, fold_scores
from fsbench.analysis.matching import ALL_FEATURES
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.runs import FOLD_COLUMNS
from fsbench.analysis.significance import holm
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Heading, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import accuracy, are, listed, number, p_is, sentences

_OPTION = ["fs", "classifier", "subset.value"]
_MOST_ROWS = 24


def section(given: Evidence) -> Section | None:
    evidence = given.having(*FOLD_COLUMNS)
    if evidence is None or evidence.datasets >= MIN_DATASETS:
        return None
    alone = evidence.datasets == 1
    result = Section("Accuracy" if alone else "Each dataset")
    result.blocks.append(
        "Folds share most of their training rows, so intervals and p-values come from Nadeau and Bengio's "
        "corrected t-test. They speak for one dataset only."
    )
    for place, (dataset, runs) in enumerate(evidence.runs.groupby("block"), 1):
        own = Evidence(runs, evidence.attempted, evidence.alpha)
        name = "accuracy" if alone else f"accuracy-dataset{place}"
        options = _against_all_features(own)
        result.findings.append(sentences(_best_option(options, own), _other_options(options, own.alpha)))
        result.blocks += [*([] if alone else [Heading(str(dataset))]), *_option_blocks(options, own, name)]
        if own.varies("fs"):
            scores = fold_scores(runs)
            p_values = compare_folds(scores)
            sentence = _best_selector(scores, p_values, own)
            (result.findings if alone else result.blocks).append(sentence)
            table = verdicts.pair_table(p_values, own.alpha, name, "Selectors: corrected t-test")
            result.blocks.append(table)
    return result


def _against_all_features(evidence: Evidence) -> pd.DataFrame:
    """A row for each selector, classifier and subset size; the most accurate first."""
    rows = []
    for option, runs in evidence.runs.groupby(_OPTION):
        own, baseline = (np.array(runs.groupby("seed")[column].first().tolist()) for column in FOLD_COLUMNS)
        test = corrected_t_test(own - baseline, own.shape[1], evidence.alpha)
        rows.append((*option, runs["n_selected"].mean(), own.mean(), baseline.mean(), *test))
    columns = [*_OPTION, "features", "accuracy", "baseline", "difference", "low", "high", "p_value"]
    options = pd.DataFrame(rows, columns=columns).round({"accuracy": 12})
    options["p_value"] = holm(options["p_value"])
    options["name"] = options["fs"]
    if evidence.varies("classifier"):
        options["name"] += " + " + options["classifier"]
    if evidence.varies("subset.value"):
        options["name"] += " at " + options["subset.value"].map(evidence.size)
    return options.sort_values(["accuracy", "features"], ascending=[False, True], kind="stable")


def _best_option(options: pd.DataFrame, evidence: Evidence) -> str:
    best, total = options.iloc[0], evidence.runs["n_features"].mean()
    choice = f"{best['fs']} with {best['classifier']}"
    if pd.notna(best["features"] + total):
        choice += f" on {best['features']:.0f} of {total:.0f} features"
    if len(options) > 1:
        choice = f"the most accurate of {len(options)} combinations is {choice}. It"
    outcome = "is significant" if best["p_value"] < evidence.alpha else "could be chance"
    return (
        f"On {evidence.where}, {choice} has a balanced accuracy of {accuracy(best['accuracy'])}, against "
        f"{accuracy(best['baseline'])} on all features; the difference {outcome} ({p_is(best['p_value'])})."
    )


def _other_options(options: pd.DataFrame, alpha: float) -> str:
    others = options.iloc[1:]
    clear = others[others["p_value"] < alpha]
    sides = {
        "better": clear["name"][clear["difference"] > 0],
        "worse": clear["name"][clear["difference"] < 0],
    }
    clauses = [
        f"{are(list(names)) if len(names) < 3 else f'{len(names)} are'} significantly {side}"
        for side, names in sides.items()
        if len(names)
    ]
    return f"Of the others, {listed(clauses)} than the same classifier on all features." if clauses else ""


def _best_selector(scores: pd.DataFrame, p_values: pd.DataFrame, evidence: Evidence) -> str:
    means = scores.mean().drop(ALL_FEATURES).sort_values(ascending=False, kind="stable")
    best = verdicts.leaders(-means)
    behind = [name for name in means.index[means < means[best[0]]] if name not in best]
    clear = [name for name in behind if p_values.loc[best[0], name] < evidence.alpha]
    close = [name for name in behind if name not in clear]
    averaged = evidence.averaged("classifier", "subset.value", "seed")
    start = f"Averaged over {averaged}" if averaged else "By balanced accuracy"
    clauses = [f"{start}, {verdicts.lead(best, 'come')} among the selectors ({accuracy(means[best[0]])})"]
    clauses += [f"the lead over {listed(clear)} is significant"] if clear else []
    clauses += [f"the lead over {listed(close)} could be chance"] if close else []
    return sentences("; ".join(clauses) + ".", verdicts.random_caveat(-means))


def _option_blocks(options: pd.DataFrame, evidence: Evidence, name: str) -> list[Block]:
    level = f"{(1 - evidence.alpha) * 100:g}%"
    signed = options[["difference", "low", "high"]].map(wording.gain)
    cells = pd.DataFrame(
        {
            "Selector": options["fs"],
            "Classifier": options["classifier"],
            "Features": options["features"].map(number, spec=".0f"),
            "Balanced accuracy": options["accuracy"].map(accuracy),
            "On all features": options["baseline"].map(accuracy),
            "Gain": signed["difference"],
            f"{level} interval": signed["low"] + " to " + signed["high"],
            "p": options["p_value"].map(wording.p_cell, alpha=evidence.alpha),
        }
    )
    shown = options.head(_MOST_ROWS).set_index("name")[["difference", "low", "high"]]
    figure = plots.intervals({"": shown}, "Gain in balanced accuracy over all features")
    which = (
        f"The {_MOST_ROWS} most accurate combinations" if len(options) > _MOST_ROWS else "Each combination"
    )
    caption = (
        "Every combination, the most accurate first. The p-values have Holm's correction and the intervals "
        f"do not. A star marks p < {evidence.alpha:g}."
    )
    return [
        Chart(name, f"{which} against the same classifier on all features, with {level} intervals.", figure),
        Table(name, caption, cells, text_columns=2, folded=len(cells) > _MOST_ROWS),
    ]
