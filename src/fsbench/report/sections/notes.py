"""The close of every report: what failed, what was left out, and how to read the rest."""

import pandas as pd

from fsbench.analysis.runs import finished
from fsbench.report.document import Section, Table
from fsbench.report.wording import counted, listed


def section(runs: pd.DataFrame, shown: set[int], alpha: float) -> Section:
    """`shown` holds the rows of `runs` that some part of the report draws on."""
    notes = Section("Notes")
    failed = runs[runs["status"] != "finished"]
    if failed.empty:
        notes.blocks.append("No run failed or timed out.")
    else:
        counts = failed["status"].str.replace("_", " ").value_counts()
        notes.findings.append(
            f"Of {counted(len(runs), 'run')}, {listed(f'{n:,} {status}' for status, n in counts.items())} "
            f"({_culprits(failed, runs)}). Methods are compared only where all of them finished, "
            "which can flatter one that fails on hard data."
        )
        notes.blocks += [
            "Failures are seldom random, so leaving them out can favour a method that fails where it would "
            "have done badly. Selector rankings are repeated with each failed run scoring 0, "
            "and the answer says so if that changes the leader. "
            "A method that finished no run is not ranked.",
            _failure_table(failed),
        ]
    if unmatched := len(finished(runs).index.difference(list(shown))):
        notes.blocks.append(
            f"In results.csv only: {counted(unmatched, 'finished run')} with no counterpart for some other "
            "selector or noise level."
        )
    if runs["machine"].nunique() > 1:
        machines = listed(sorted(runs["machine"].dropna().unique()))
        notes.blocks.append(
            f"The runs were timed on different machines ({machines}), so compare times with care."
        )
    notes.blocks.append(
        f"Significant means p < {alpha:g}; a difference that could be chance is not shown to be zero. "
        "From a balanced accuracy of 0.80 on all features to 0.84 is a gain of +0.04 and a change of +5%, so "
        "a mean change gives most weight to datasets that start low. Every run is in results.csv."
    )
    return notes


def _culprits(failed: pd.DataFrame, runs: pd.DataFrame) -> str:
    """What the failures have in common."""
    common = [
        f"{word} {failed[axis].iloc[0]}"
        for axis, word in {"fs": "with", "classifier": "with", "dataset": "on"}.items()
        if failed[axis].nunique() == 1 < runs[axis].nunique()
    ]
    return ", ".join(common) or f"with {listed(sorted(set(failed['fs'])), 4)}"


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
