"""A selector's options as ablations, apart from the ranking."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from fsbench.analysis.matching import cell_ids, dataset_scores
from fsbench.analysis.names import options_of
from fsbench.analysis.ranking import holm
from fsbench.analysis.runs import finished
from fsbench.analysis.scores import MERIT, SCORE
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Chart, Heading, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import capitalised, labelled


def ablations(evidence: Evidence) -> Iterator[Section]:
    """Each selector's other variants against the one that is ranked.

    Parameters
    ----------
    evidence : Evidence

    Yields
    ------
    Section
    """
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
    untested = "there are too few datasets to test its other settings"
    outcome = verdicts.better_and_worse(better, worse) or (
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
            name = f"option-{family}-{option}" + (f"-{metric}" if evidence.varies("metric") else "")
            yield Chart(
                name, caption, partial(plots.curves, panels={"": panel}, x=(option, form), y=y), small=True
            )
