"""From a table of runs to a report: which runs belong together, and which sections they support."""

from collections.abc import Iterator

import pandas as pd

from fsbench.analysis.labels import NOISES
from fsbench.analysis.matching import matched, panels
from fsbench.analysis.runs import finished, tidy
from fsbench.analysis.significance import check_alpha
from fsbench.errors import InputError
from fsbench.report.document import Part, Report
from fsbench.report.evidence import Evidence
from fsbench.report.sections import SECTIONS, noise, notes
from fsbench.report.wording import capitalised, counted, listed


def outline(runs: pd.DataFrame, title: str, alpha: float) -> Report:
    check_alpha(alpha)
    runs = tidy(runs)
    if finished(runs).empty:
        raise InputError(
            f"There is nothing to report: none of the {counted(len(runs), 'run')} finished. The first ended "
            f"with: {runs['error'].iloc[0] or runs['status'].iloc[0]}. Put that right and run them again."
        )
    parts: list[Part] = []
    shown: set[int] = set()
    for _, same_protocol in sorted(runs.groupby("protocol"), key=lambda pair: -len(finished(pair[1]))):
        for part, rows in _parts(same_protocol, alpha):
            if part.sections:
                parts.append(part)
                shown.update(rows)
    if not parts:
        raise InputError(
            "There is nothing to report: no finished run has a metric. "
            "Give the runs a column such as balanced_accuracy, recovery or fs_runtime_s."
        )
    for part in parts[1:]:  # the opening answer stays short: a later part gives only its main finding
        for section in part.sections[1:]:
            section.blocks, section.findings = [*section.findings, *section.blocks], []
    return Report(title, _summary(runs), parts, notes.section(runs, shown, alpha))


def _parts(runs: pd.DataFrame, alpha: float) -> Iterator[tuple[Part, list[int]]]:
    """One protocol's parts, each with the rows it draws on. Noisy runs go on curves where they can."""
    series = list(_noise_series(finished(runs)))
    on_curves = {
        setting for kind, rows in series for setting in rows.loc[rows[kind] > rows[kind].min(), "setting"]
    }
    for _, attempted in runs.groupby(list(NOISES)):
        setting = attempted["setting"].iloc[0]
        if setting in on_curves or finished(attempted).empty:
            continue
        compared: set[str] = set()
        for panel in panels(finished(attempted), "fs"):
            evidence = Evidence(panel, attempted[attempted["fs"].isin(panel["fs"])], alpha)
            sections = [section for build in SECTIONS if (section := build(evidence))]
            used = list(panel.index)
            while series:  # they go in the first part, which has the least noise
                kind, rows = series.pop(0)
                sections += noise.sections(Evidence(rows, rows, alpha), kind)
                used += list(rows.index)
            title = setting or "all runs"
            if compared:
                title += f"; only the cells that {listed(sorted(set(panel['fs']) - compared))} finished"
            compared.update(panel["fs"])
            yield Part(title, _scope(evidence, setting), sections), used


def _noise_series(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Runs that differ in the level of one kind of noise, and could be drawn as curves."""
    runs = runs.dropna(subset=["recovery", "balanced_accuracy"], how="all")
    for kind, other in zip(NOISES, reversed(NOISES), strict=True):
        for _, rows in runs.groupby(other):
            if rows[kind].nunique() > 1 and (rows := matched(rows, kind, "fs"))[kind].nunique() > 1:
                yield kind, rows


def _summary(runs: pd.DataFrame) -> str:
    classifiers = runs.loc[runs["classifier"] != "none", "classifier"].nunique()
    counts = {"run": len(runs), "dataset": runs["dataset"].nunique(), "selector": runs["fs"].nunique()}
    return " · ".join(counted(n, noun) for noun, n in (counts | {"classifier": classifiers}).items() if n)


def _scope(evidence: Evidence, setting: str) -> str:
    runs = evidence.runs
    sentences = [f"{counted(len(runs), 'run')} of {listed(sorted(set(runs['fs'])))} on {evidence.where}."]
    if setting:
        sentences.append(f"{capitalised(setting)}.")
    if averaged := evidence.averaged("classifier", "subset.value", "seed"):
        sentences.append(
            f"Unless shown apart, {averaged} are averaged within each dataset, "
            "over the cells that every compared method finished."
        )
    if (copies := runs["dataset"].nunique() - evidence.datasets) > 0:
        sentences.append(
            f"Datasets with the same content count once, under one name; that merges {copies} into others."
        )
    return " ".join(sentences)
