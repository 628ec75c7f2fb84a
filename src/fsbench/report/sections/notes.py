"""The close of every report: what failed, what was left out, and how to read the rest."""

from collections.abc import Iterator

import pandas as pd

from fsbench.analysis.runs import finished
from fsbench.analysis.scores import MERIT
from fsbench.report.document import Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import capitalised, counted, listed, subject

_MOST_PARTS = 2  # that the opening names


def section(runs: pd.DataFrame, parts: list[Evidence], headings: list[str]) -> Section:
    """The notes on all `runs`. Its one finding, if any, is what the opening must not leave unsaid.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    parts : list[Evidence]
    headings : list[str]
        What sets each part apart.

    Returns
    -------
    Section
    """
    notes, caveats = Section("Notes"), []
    if len(failed := runs[runs["status"] != "finished"]):
        counts = failed["status"].str.replace("_", " ").value_counts()
        outcomes = listed(f"{n:,} {status}" for status, n in counts.items())
        caveats.append(
            f"of {counted(len(runs), 'run')}, {outcomes} ({_culprits(failed, runs)}) and got no score"
        )
        notes.blocks += [
            "Selectors are compared where all of them finished, which can flatter one that fails on hard "
            "data. So the ranking is repeated with failures coming last, and says so if that changes the "
            "leader. A selector that finished no run is not ranked.",
            _failure_table(failed),
        ]
    if len(headings) > 1:
        caveats.append(_further_parts(headings))
    notes.findings = [capitalised("; ".join(caveats)) + "."] if caveats else []
    notes.blocks += _remarks(runs, parts)
    ratios = ", or for an error such as RMSE the share of it removed" if runs["by_ratio"].any() else ""
    notes.blocks.append(
        f"Clear means p < {parts[0].alpha:g}. A difference that could be chance is not shown to be zero. "
        f"A gain is a score's difference from that with all features{ratios}; positive is better. "
        "Every run is in results.csv."
    )
    return notes


def _further_parts(headings: list[str]) -> str:
    first, *others = headings
    which = f"{len(others)} further parts"
    if len(others) <= _MOST_PARTS:
        which = listed(f"part {number} ({heading})" for number, heading in enumerate(others, 2))
    if first:
        return f"the above covers only part 1 ({first}); runs that cannot be averaged with it are in {which}"
    return f"runs that cannot be averaged with the above are in {which}"


def _remarks(runs: pd.DataFrame, parts: list[Evidence]) -> Iterator[str]:
    used = [
        rows.index for part in parts for rows in (part.runs, part.variants, *(rows for _, rows in part.noise))
    ]
    unused = finished(runs).drop(used[0].append(used[1:]), errors="ignore")
    if len(unscored := unused[unused[MERIT].isna()]):
        metrics, classifiers = (
            listed(sorted(set(unscored[column])), 4) for column in ("metric", "classifier")
        )
        yield f"Left out for lack of {metrics}: {counted(len(unscored), 'run')} with {classifiers}."
    if unmatched := len(unused) - len(unscored):
        yield f"Left out of the rankings: {counted(unmatched, 'run')} whose cell some other selector lacks."
    if (datasets := runs["dataset"].nunique()) > (blocks := runs["block"].nunique()):
        yield f"Datasets from the same data count once in every test, so {datasets} count as {blocks}."
    for column, version in {"fs_family": "fs_version", "classifier": "classifier_version"}.items():
        names = runs.loc[runs[version].notna(), column].drop_duplicates()
        if edited := sorted(set(names.str.extract(r"^(.*) v\d+(?: \(|$)")[0].dropna())):
            yield (
                f"{subject(edited, 'was', 'were')} edited between runs. The versions are numbered from the "
                "oldest and never averaged; run the study again to have only the newest."
            )
    if "warnings" in runs and len(warned := runs[pd.to_numeric(runs["warnings"], errors="coerce") > 0]):
        yield f"{counted(len(warned), 'run')} gave warnings ({_culprits(warned, runs)})."


def _culprits(some: pd.DataFrame, runs: pd.DataFrame) -> str:
    """What some of the runs have in common."""
    common = [
        f"{word} {some[axis].iloc[0]}"
        for axis, word in {"fs": "with", "classifier": "with", "dataset": "on"}.items()
        if some[axis].nunique() == 1 < runs[axis].nunique()
    ]
    return ", ".join(common) or f"with {listed(sorted(set(some['fs'])), 4)}"


def _failure_table(failed: pd.DataFrame) -> Table:
    def names(values: pd.Series) -> str:
        return listed(sorted(set(values)), 3)

    causes = failed.assign(
        cause=failed["error"].mask(failed["error"] == "", failed["status"].str.replace("_", " "))
    )
    cells = causes.groupby(["fs", "cause"], as_index=False).agg(
        Classifiers=("classifier", names),
        Datasets=("dataset", names),
        Runs=("status", lambda rows: f"{len(rows):,}"),
    )
    cells = cells.rename(columns={"fs": "Selector", "cause": "Cause"})
    return Table("failures", "Runs that did not finish.", cells, text_columns=4, folded=len(cells) > 12)
