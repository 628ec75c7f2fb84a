"""Scores against the subset size, the level of noise, and the value of an option."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from fsbench.analysis.effects import ALL_DATASETS, noise_curves, noise_table
from fsbench.analysis.matching import candidates, cell_ids, dataset_scores, matched, mean_by
from fsbench.analysis.names import NOISES, options_of
from fsbench.analysis.ranking import holm
from fsbench.analysis.runs import finished
from fsbench.analysis.scores import GAIN, MERIT, SCORE
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Heading, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.sections import recovery
from fsbench.report.wording import capitalised, labelled, percent_tick, sentences

_NOISE_AXES = {"noise.labels": "Labels changed", "noise.drop_irrelevant": "Irrelevant features dropped"}


def subset_sizes(given: Evidence) -> Iterator[Section]:
    """What keeping fewer features costs."""
    evidence = given.having(GAIN)
    section = Section("How many features")
    for metric, own in evidence.split("metric").items() if evidence else []:
        own = own.on(matched(own.runs, "subset.value"))
        if not own.varies("subset.value"):
            continue
        section.findings.append(_size_finding(own, given))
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
    """On the leading selector, since a mean over good and bad ones advises nobody."""
    best = verdicts.leaders(pd.Series(range(len(whole.order)), whole.order).filter(set(evidence.runs["fs"])))[
        0
    ]
    runs = evidence.runs[evidence.runs["fs"] == best]
    gains = mean_by(runs, GAIN, "subset.value")
    fewest, peak = gains.index[0], gains.idxmax() if gains.idxmax() != gains.index[0] else gains.index[-1]

    def kept(size: float) -> str:
        own = runs[runs["subset.value"] == size]
        share = (own["n_selected"] / own["n_features"]).median()
        if own["n_selected"].nunique() == 1:
            return wording.counted(int(own["n_selected"].max()), "feature")
        return (
            wording.size_in_words(evidence.rule, size)
            if pd.isna(share)
            else f"about {wording.digits(share * 100)}% of them"
        )

    scope = f"On the datasets judged by {evidence.metric}" if whole.varies("metric") else "On average"
    return (
        f"{scope}, compared with all features, {best} scores {evidence.difference(gains[fewest])} when it "
        f"keeps {kept(fewest)} and {evidence.difference(gains[peak])} when it keeps {kept(peak)}."
    )


def noise(given: Evidence) -> Iterator[Section]:
    """How scores hold up as labels are changed or irrelevant features are dropped."""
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
                section.findings.append(f"{finding} {NOISES[kind]}{condition}.")
                section.blocks += blocks
        if section.blocks:
            yield section


def _noise_curves(evidence: Evidence, whole: Evidence, kind: str, name: str) -> tuple[str, list[Block]]:
    runs, blocks, groups = evidence.runs, [], None
    if evidence.metric == "recovery" and (
        found := recovery.grouped(runs[runs[kind] == runs[kind].min()], evidence.alpha)
    ):
        groups = found[1]
        table = recovery.group_table(*found, f"{name}-groups")
        blocks.append(replace(table, caption="The groups below, formed at the lowest level.", folded=True))
    if evidence.has_mean:
        curves, form = noise_curves(runs, kind, SCORE, groups), evidence.score
        y = capitalised(evidence.metric), wording.tick
    else:
        curves, form = (
            noise_curves(runs, kind, GAIN).apply(evidence.in_units),
            partial(wording.number, spec=".1%"),
        )
        y = evidence.gain_axis
    what = y[0] if y[0][:2].isupper() else y[0][0].lower() + y[0][1:]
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
    low, high = (f"{form(value)} at {percent_tick(level)}" for level, value in means.iloc[[0, -1]].items())
    return f"The selectors' mean {what} is {low} and {high}", blocks


def options(evidence: Evidence) -> Iterator[Section]:
    """Each selector's other variants against the one that is ranked."""
    if not evidence.is_first or evidence.variants.empty:
        return
    section = Section("Options")
    attempted = finished(evidence.attempted, MERIT)
    for family, others in finished(evidence.variants, MERIT).groupby("fs_family"):
        main = attempted[attempted["fs_family"] == family]
        main = main[main["fs"] == main["fs"].mode().min()]
        runs = pd.concat([main.assign(fs=main["variant"]), others])
        pairs = {name: _shared(runs, [runs["fs"].iloc[0], name]) for name in others["fs"].unique()}
        if pairs := {name: evidence.on(pair) for name, pair in pairs.items() if len(pair)}:
            finding, table = _variants(evidence.on(runs), str(family), pairs)
            section.findings.append(finding)
            section.blocks += [Heading(str(family)), *_option_curves(evidence.on(runs), str(family)), table]
    if section.blocks:
        yield section


def _shared(runs: pd.DataFrame, variants: list[str]) -> pd.DataFrame:
    """The runs of `variants` in the cells that all of them have, however few."""
    runs = runs[runs["fs"].isin(variants)].assign(
        **{f"baseline_{column}": float("nan") for column in (MERIT, SCORE)}
    )
    return runs[runs.groupby(cell_ids(runs, "fs"))["fs"].transform("nunique") == len(variants)]


def _variants(evidence: Evidence, family: str, pairs: dict[str, Evidence]) -> tuple[str, Table]:
    main = evidence.runs["fs"].iloc[0]
    table = pd.concat({name: verdicts.versus(pair, name) for name, pair in pairs.items()}).droplevel(1)
    table["p_value"] = holm(table["p_value"])
    cells = pd.concat(verdicts.versus_cells(table.loc[[name]], pair) for name, pair in pairs.items())
    cells.insert(0, "Datasets", [str(pair.datasets) for pair in pairs.values()])

    def short(name: str) -> str:
        return name.removeprefix(family).strip().removeprefix("(").removesuffix(")") or "no option set"

    better, worse = ([short(name) for name in names] for names in verdicts.clearly(table, evidence.alpha))
    clauses = [
        f"{wording.subject(names, 'is', 'are')} clearly {side}"
        for side, names in {"better": better, "worse": worse}.items()
        if names
    ]
    untested = "there are too few datasets to test its other settings"
    outcome = wording.listed(clauses) or (
        "no other setting is shown to differ" if table["p_value"].notna().any() else untested
    )
    caption = (
        f"Each variant of {family} against {short(main)}, by {evidence.metric} on the runs that the two "
        "share. W/T/L counts the datasets won, tied and lost, or the folds of a single one. "
        f"A star marks p < {evidence.alpha:g}, with Holm's correction."
    )
    finding = f"{family} is ranked with {short(main)}; {outcome}."
    return finding, Table(f"options-{family}", caption, labelled(cells.rename(index=short), "Variant"))


def _option_curves(evidence: Evidence, family: str) -> Iterator[Chart]:
    """A curve for each option, through the variants that differ from the ranked one in it alone."""
    settings = (
        options_of(evidence.runs, "fs").groupby(evidence.runs["fs"], sort=False).first().fillna("unset")
    )
    differs = settings != settings.iloc[0]
    for option in settings:
        values = settings.loc[~differs.drop(columns=option).any(axis=1), option]
        if len(values) < 2 or (runs := _shared(evidence.runs, list(values.index))).empty:
            continue
        numbers = pd.to_numeric(values, errors="coerce")
        places, form = (numbers, wording.tick) if numbers.notna().all() else (values, str)
        for metric, own in evidence.on(runs).split("metric").items():
            scores = dataset_scores(own.runs, SCORE if own.has_mean else MERIT).mean()
            curve = scores if own.has_mean else own.in_units(scores - scores[values.index[0]])
            y = (capitalised(own.metric), wording.tick) if own.has_mean else own.gain_axis
            panel = curve.rename(places).sort_index().to_frame(family).T
            against = "" if own.has_mean else ", relative to the ranked variant"
            caption = f"Mean {own.metric} of {family} by {option}, on {own.where}{against}."
            name = f"option-{family}-{option}" + f"-{metric}" * evidence.varies("metric")
            yield Chart(
                name, caption, partial(plots.curves, panels={"": panel}, x=(option, form), y=y), small=True
            )
