"""Curves and tables over the levels of one kind of noise."""

import pandas as pd

from fsbench.analysis.labels import NOISES
from fsbench.analysis.matching import is_reference
from fsbench.analysis.noise import ALL_DATASETS, noise_curves, noise_table
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Section, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.sections import recovery
from fsbench.report.wording import listed, number, percent_tick

_METRICS = {"recovery": "recovery", "balanced_accuracy": "balanced accuracy"}
_AXES = {"noise.labels": "Labels changed (%)", "noise.drop_irrelevant": "Irrelevant features dropped (%)"}


def sections(given: Evidence, noise: str) -> list[Section]:
    (other,) = NOISES.keys() - {noise}
    held = given.runs[other].iloc[0]
    condition = f", with {percent_tick(held)} {NOISES[other]}" if held else ""
    stem = noise.replace(".", "-").replace("_", "-") + (f"-at{held * 100:g}" if held else "")
    section = Section(wording.capitalised(NOISES[noise]) + condition)
    for metric, words in _METRICS.items():
        evidence = given.having(metric)
        if evidence is None or not evidence.varies(noise):
            continue
        runs, name = evidence.runs, f"{stem}-{words.split()[-1]}"
        cleanest = runs[runs[noise] == runs[noise].min()]
        found = recovery.grouped(cleanest, evidence.alpha) if metric == "recovery" else None
        groups = found[1] if found and found[1].max() > 1 else None
        curves = noise_curves(runs, noise, metric, groups)
        section.findings.append(_finding(curves, words, NOISES[noise] + condition))
        if found and groups is not None:
            table = recovery.group_table(*found, f"{name}-groups")
            table.caption, table.folded = (
                "The groups below, formed from these runs at the lowest level.",
                True,
            )
            section.blocks.append(table)
        for place, (size, own) in enumerate(curves.groupby("subset.value"), 1):
            subject = f"{words} on {evidence.where}, selecting {wording.size_in_words(evidence.rule, size)}"
            section.blocks += _blocks(own, f"{name}-size{place}", subject, noise, metric)
    return [section] if section.blocks else []


def _finding(curves: pd.DataFrame, metric: str, noise: str) -> str:
    means = curves.xs(ALL_DATASETS, level="group").groupby("fs").mean()
    real = means[[not is_reference(name) for name in means.index]]
    ends = (means if real.empty else real).mean().iloc[[0, -1]]
    low, high = (f"{number(value)} at {percent_tick(level)}" for level, value in ends.items())
    sentence = f"The selectors' mean {metric} is {low} and {high} {noise}."
    if len(real) > 1:
        overall = real.mean(axis=1)
        best = listed(verdicts.leaders(-overall))
        sentence += f" Over all levels it is highest for {best} ({number(overall.max())})."
    return sentence


def _blocks(curves: pd.DataFrame, name: str, subject: str, noise: str, metric: str) -> list[Block]:
    panels = {
        str(group): rows.droplevel(["subset.value", "group"]) for group, rows in curves.groupby("group")
    }
    figure = plots.curves(
        panels,
        2 if len(panels) == 4 else min(len(panels), 3),
        (_AXES[noise], lambda level: f"{level * 100:g}"),
        (wording.capitalised(_METRICS[metric]), lambda value: f"{value:g}"),
        limits=(-0.04, 1.04) if metric == "recovery" else None,
    )
    summary = noise_table(curves).droplevel("subset.value")
    cells = labelled(wording.spread(summary["mean"], summary["sd"]), "Selector")
    return [
        Chart(name, f"Mean {subject}.", figure),
        Table(name, f"Mean ± standard deviation, across the levels, of {subject}.", cells),
    ]
