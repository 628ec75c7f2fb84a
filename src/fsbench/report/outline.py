"""From a table of runs to a page: which runs belong together, and which sections they support."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from fsbench.analysis.matching import candidates, cell_ids, main_variants, matched, panels
from fsbench.analysis.names import NOISES, SUBSET_RULES
from fsbench.analysis.ranking import check_alpha
from fsbench.analysis.runs import finished, tidy
from fsbench.analysis.scores import MERIT, MetricChoice
from fsbench.errors import InputError
from fsbench.report.document import Page, Section, exhibits
from fsbench.report.evidence import Evidence
from fsbench.report.names import control_name, name_files, with_display_names
from fsbench.report.sections import SECTIONS, notes
from fsbench.report.wording import capitalised, counted, listed, sentences, size_in_words

MOST_SENTENCES = 5


class _Part(NamedTuple):
    evidence: Evidence
    newcomers: list[str]  # the selectors that no earlier part of its setting has
    sections: list[Section]


def outline(
    runs: pd.DataFrame,
    title: str,
    alpha: float,
    metric: MetricChoice = None,
    control: str | None = None,
    names: Mapping[str, str] | None = None,
) -> Page:
    """The report on `runs`, with the options of `write_report`.

    Parameters
    ----------
    runs : DataFrame
        Tidy or not.
    title : str
    alpha : float
        Level of the tests.
    metric : str or dict or None
    control : str or None
    names : Mapping[str, str] or None

    Returns
    -------
    Page
    """
    check_alpha(alpha)
    given = tidy(runs)
    if finished(given).empty:
        raise InputError(
            f"There is nothing to report: none of the {counted(len(given), 'run')} finished. The first ended "
            f"with: {given['error'].iloc[0] or given['status'].iloc[0]}. Put that right and run them again."
        )
    runs = with_display_names(tidy(given, metric), names or {})
    control = control and control_name(str(control), given, runs)
    parts = [
        part for _, own in runs.groupby("protocol") for part in _parts(own, alpha, control) if part.sections
    ]
    if not parts:
        raise InputError(
            "There is nothing to report: no finished run has a metric. "
            "Give the runs a column such as balanced_accuracy, recovery or fs_runtime_s."
        )
    parts.sort(key=_prominence, reverse=True)

    sections, headings = [], _headings(parts)
    for number, (part, heading) in enumerate(zip(parts, headings, strict=True), 1):
        if number > 1:
            sections.append(Section(f"Part {number}: {heading}", [_scope(part.evidence)], starts_part=True))
            for item in exhibits(part.sections):
                item.name = f"part{number}-{item.name}"
        sections += part.sections
    closing = notes.section(runs, [part.evidence for part in parts], headings)
    name_files(exhibits([*sections, closing]))
    findings = [finding for section in parts[0].sections for finding in section.findings[: section.opening]]
    findings = findings or [finding for section in parts[0].sections for finding in section.findings]
    answer = findings[: MOST_SENTENCES - len(closing.findings)] + closing.findings
    return Page(title, _scope(parts[0].evidence), answer, [*sections, closing])


def _prominence(part: _Part) -> tuple:
    """The opening is on the control, the newest protocol, and then the most runs."""
    evidence, runs = part.evidence, part.evidence.runs
    has_control = evidence.control in set(runs["fs"])
    return has_control, runs["protocol_version"].iloc[0], evidence.is_first, len(evidence.attempted)


def _parts(runs: pd.DataFrame, alpha: float, control: str | None) -> Iterator[_Part]:
    """One protocol's parts. Noisy runs go on curves where they can."""
    runs, variants = _set_variants_aside(runs)
    series = list(_noise_series(runs))
    on_curves = {name for kind, rows in series for name in rows.loc[rows[kind] > rows[kind].min(), "setting"]}
    for _, attempted in runs.groupby(list(NOISES)):
        setting = attempted["setting"].iloc[0]
        if setting in on_curves or finished(attempted).empty:
            continue
        # A run without the metric must not cost the others their cell, unless no run has it.
        scored = finished(attempted, MERIT)
        compared: set[str] = set()
        for panel in panels(scored if len(scored) else finished(attempted), "fs"):
            own_variants = variants[variants["setting"] == setting]
            evidence = Evidence(panel, attempted, alpha, control, not compared, own_variants, series)
            sections = [section for build in SECTIONS for section in build(evidence)]
            yield _Part(evidence, sorted(set(panel["fs"]) - compared), sections)
            compared.update(panel["fs"])
            series = []  # they go in the first part, which has the least noise


def _set_variants_aside(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs to rank, with one variant of each selector, and the variants to compare with that one.

    A variant that shares no cell with the main one cannot be compared with it, and stays a method of its own.
    """
    runs = runs.assign(variant=runs["fs"])
    is_main = runs["fs"] == runs["fs_family"].map(main_variants(runs))
    cells = runs["fs_family"] + " " + cell_ids(runs, "fs").astype("str")
    done = runs["status"] == "finished"
    aside = (done & ~is_main & cells.isin(cells[is_main & done])).groupby(runs["fs"]).transform("any")
    ranked, variants = runs[~aside], finished(runs[aside])
    alone = ranked.groupby("fs_family")["fs"].transform("nunique") == 1
    return ranked.assign(fs=ranked["fs"].mask(alone, ranked["fs_family"])), variants


def _noise_series(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Runs that differ in the level of one kind of noise, and could be drawn as curves."""
    for kind, other in zip(NOISES, reversed(NOISES), strict=True):
        for _, rows in finished(runs, MERIT).groupby(other):
            if rows[kind].nunique() > 1 and (rows := matched(rows, kind, "fs"))[kind].nunique() > 1:
                yield kind, rows


def _headings(parts: list[_Part]) -> list[str]:
    """What sets the first part apart from any other, which may be nothing, and each other from the first."""
    first, *others = (part.evidence.runs["setting"].iloc[0].split(", ") for part in parts)
    telling = [phrase for phrase in first if any(phrase not in other for other in others)]
    headings = [", ".join(_with_size(telling, parts[0].evidence))]
    for (evidence, newcomers, _), setting in zip(parts[1:], others, strict=True):
        words = _with_size([phrase for phrase in setting if phrase not in first], evidence)
        selectors = listed(sorted(set(evidence.runs["fs"])), 4)
        if not evidence.is_first and newcomers:
            words.append(f"only the cells that {listed(newcomers, 4)} finished")
        elif not evidence.is_first:
            words.append(f"{selectors} with their further runs")
        headings.append(", ".join(words) or f"{selectors} on {evidence.where}")
    return headings


def _with_size(phrases: list[str], evidence: Evidence) -> list[str]:
    """A part with a single subset size is known by that size, rather than by its rule."""
    size, rule = evidence.runs["subset.value"].iloc[0], SUBSET_RULES.get(evidence.rule)
    is_named = not evidence.varies("subset.value") and evidence.rule != "arena"
    return [size_in_words(evidence.rule, size) if is_named and own == rule else own for own in phrases if own]


def _scope(evidence: Evidence) -> str:
    runs, setting = evidence.runs, evidence.runs["setting"].iloc[0]
    real = candidates(runs)["fs"].nunique()
    selectors = counted(real, "selector") + (" and random picks" if real < runs["fs"].nunique() else "")
    averaged = evidence.averaged("classifier", "subset.value", "seed")
    return sentences(
        f"{counted(len(runs), 'run')} of {selectors} on {evidence.where}.",
        setting and f"{capitalised(setting)}.",
        averaged and f"Unless shown apart, {averaged} are averaged within each dataset.",
    )
