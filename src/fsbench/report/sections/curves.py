"""Scores against the subset size and the level of noise."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from fsbench.analysis.effects import ALL_DATASETS, noise_curves, noise_table
from fsbench.analysis.matching import candidates, matched, mean_by
from fsbench.analysis.names import NOISES
from fsbench.analysis.scores import GAIN, SCORE
from fsbench.report import plots, wording
from fsbench.report.document import Block, Chart, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.sections import recovery
from fsbench.report.style import Format
from fsbench.report.wording import capitalised, labelled, percent_tick, sentences

_NOISE_AXES = {"noise.labels": "Labels changed", "noise.drop_irrelevant": "Irrelevant features dropped"}


def subset_sizes(given: Evidence) -> Iterator[Section]:
    """What keeping fewer features costs.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    evidence = given.having(GAIN)
    section = Section("How many features", opening=int(given.rule != "arena"))  # there the ratings lead
    for metric, own in evidence.split("metric").items() if evidence else []:
        own = own.on(matched(own.runs, "subset.value"))
        if not own.varies("subset.value"):
            continue
        (section.blocks if section.findings else section.findings).append(_size_finding(own, given))
        name = f"gain-by-size-{metric}" if given.varies("metric") else "gain-by-size"
        panels = {
            str(classifier): given.for_curves(_gains_by_size(runs)).apply(own.in_units)
            for classifier, runs in own.runs.groupby("classifier")
        }
        draw = partial(plots.curves, panels=panels, x=wording.size_axis(own.rule), y=own.gain_axis, zero=True)
        caption = f"Mean gain in {own.metric} over all features, on {own.where}. Above zero is better."
        cells = labelled(_gains_by_size(own.runs).map(own.gain).rename(columns=own.size), "Selector")
        section.blocks += [
            Chart(name, sentences(caption, given.curves_caveat), draw),
            Table(name, caption, cells, folded=True),
        ]
    if section.blocks:
        yield section


def _gains_by_size(runs: pd.DataFrame) -> pd.DataFrame:
    return mean_by(runs, GAIN, "fs", "subset.value").unstack()


def _size_finding(evidence: Evidence, whole: Evidence) -> str:
    """On the control or the leading selector, since a mean over good and bad ones advises nobody."""
    present = set(candidates(evidence.runs)["fs"])
    name = next(name for name in [whole.control, *whole.order, *sorted(present)] if name in present)
    runs = evidence.runs[evidence.runs["fs"] == name]
    gains = mean_by(runs, GAIN, "subset.value")
    fewest, other = gains.index[0], gains.iloc[1:].idxmax()

    def kept(size: float) -> str:
        own = runs[runs["subset.value"] == size]
        share = (own["n_selected"] / own["n_features"]).median()
        if own["n_selected"].nunique() == 1:
            return f"{own['n_selected'].max():.0f} of them"
        if pd.isna(share):
            return wording.size_in_words(whole.rule, size)
        return f"about {wording.digits(share * 100)}% of them"

    start = f"On the datasets judged by {evidence.metric}, compared" if whole.varies("metric") else "Compared"
    return (
        f"{start} with keeping all features, {name} scores {evidence.difference(gains[fewest])} when it "
        f"keeps {kept(fewest)}, and {evidence.difference(gains[other])} when it keeps {kept(other)}."
    )


def noise(given: Evidence) -> Iterator[Section]:
    """How scores hold up as labels are changed or irrelevant features are dropped.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    for kind, runs in given.noise:
        (other,) = NOISES.keys() - {kind}
        held = runs[other].iloc[0]
        condition = f", with {percent_tick(held)} {NOISES[other]}" if held else ""
        stem = kind.replace(".", "-").replace("_", "-") + (f"-at{held * 100:g}" if held else "")
        section = Section(capitalised(NOISES[kind]) + condition)
        evidence = replace(given, runs=runs, attempted=runs)
        for metric, own in ({"recovery": evidence.judged_by("recovery")} | evidence.split("metric")).items():
            if own and own.varies(kind) and (own.has_mean or (own := own.having(GAIN))):
                finding, blocks = _noise_curves(own, given, kind, f"{stem}-{metric}")
                section.findings.append(f"{finding}{condition}.")
                section.blocks += blocks
        if section.blocks:
            yield section


def _noise_curves(evidence: Evidence, whole: Evidence, kind: str, name: str) -> tuple[str, list[Block]]:
    runs, groups = evidence.runs, None
    blocks: list[Block] = []
    y: tuple[str, Format]
    cleanest = runs[runs[kind] == runs[kind].min()]
    if evidence.metric == "recovery" and (found := recovery.grouped(cleanest, evidence.alpha)):
        groups = found[1]
        table = recovery.group_table(*found, f"{name}-groups")
        blocks.append(replace(table, caption="The groups below, formed at the lowest level.", folded=True))
    if evidence.has_mean:
        curves, form = noise_curves(runs, kind, SCORE, groups), evidence.score
        y = capitalised(evidence.metric), wording.tick
    else:
        curves = noise_curves(runs, kind, GAIN).apply(evidence.in_units)
        form, y = partial(wording.number, spec=".1%"), evidence.gain_axis
    what = evidence.metric if evidence.has_mean else f"gain in {evidence.metric}"
    for size, own in curves.groupby("subset.value"):
        subject = f"{what} on {evidence.where}, selecting {wording.size_in_words(evidence.rule, size)}"
        panels = {
            str(group): whole.for_curves(rows.droplevel([0, 1])) for group, rows in own.groupby("group")
        }
        draw = partial(plots.curves, panels=panels, x=(_NOISE_AXES[kind], percent_tick), y=y)
        summary = noise_table(own).droplevel("subset.value").map(form)
        cells = summary["mean"].combine(summary["sd"], lambda a, b: a.combine(b, wording.with_deviation))
        caption = f"Mean ± standard deviation, across the levels, of {subject}."
        blocks += [
            Chart(f"{name}-{size:g}", sentences(f"Mean {subject}.", whole.curves_caveat), draw),
            Table(f"{name}-{size:g}", caption, labelled(cells, "Selector"), folded=True),
        ]
    means = candidates(curves.xs(ALL_DATASETS, level="group").reset_index("fs")).drop(columns="fs").mean()
    low, high = map(percent_tick, means.index[[0, -1]])
    change = f"from {form(means.iloc[0])} to {form(means.iloc[-1])}"
    return f"Going from {low} to {high} {NOISES[kind]} takes the selectors' mean {what} {change}", blocks
