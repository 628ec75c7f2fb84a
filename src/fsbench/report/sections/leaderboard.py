"""Elo ratings, with validity, stability and time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES, is_random, is_reference
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.rating import BASE, leaderboard
from fsbench.analysis.runs import finished
from fsbench.analysis.scores import MERIT
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Drawer, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.sections.timing import foreign_marks
from fsbench.report.wording import labelled, number

_VIEWS = {"task": "task", "classifier": "model", "subset.value": "size"}
_rating = partial(number, spec=".0f")


def in_the_arena(evidence: Evidence) -> Iterator[Section]:
    """The arena's main result."""
    if evidence.rule == "arena" and evidence.datasets > 1:
        yield from _section(evidence, opening=1 if evidence.control else 3)


def elsewhere(evidence: Evidence) -> Iterator[Section]:
    """A second view of any other study with enough datasets."""
    if evidence.rule != "arena" and evidence.datasets >= MIN_DATASETS and len(evidence.order) > 2:
        yield from _section(evidence, opening=0)


def _section(evidence: Evidence, opening: int) -> Iterator[Section]:
    if not evidence.is_first or not evidence.having(MERIT) or len(evidence.order) < 2:
        return
    runs = evidence.attempted
    evidence = evidence.on(finished(runs, MERIT))
    board = leaderboard(runs, alpha=evidence.alpha)
    anchor = "random picks are rated" if any(map(is_random, board.index)) else "the ratings average"
    blocks: list[Block] = [
        f"Every pair plays a game on each fold of each run, won by the better {evidence.metric}, and a "
        f"failed run loses. A lead of 100 points means winning 64% of the games, and {anchor} {BASE}."
    ]
    if board["low"].notna().all():
        caption = f"Elo ratings, with {evidence.level} intervals from resampling {evidence.where}."
        panels = {"": board[["elo", "low", "high"]]}
        draw = partial(plots.intervals, panels=panels, x=("Elo", _rating), reference=BASE)
        blocks.append(Chart("leaderboard", caption, draw))
    blocks.append(_table(board, evidence, "leaderboard", f"on {evidence.where}"))
    for column, noun in _VIEWS.items():
        if evidence.varies(column):
            blocks.append(_view(evidence, board.index, column, noun))
    yield Section("Leaderboard", blocks, _findings(evidence, board), opening)


def _findings(evidence: Evidence, board: pd.DataFrame) -> list[str]:
    best = verdicts.leaders(-board["elo"])[0]
    rivals = [name for name in board.index if name != best and not is_reference(name)]
    findings = [
        f"On {evidence.where}, {best} has the best rating of {wording.counted(len(rivals) + 1, 'selector')}, "
        f"at {_rating(board.loc[best, 'elo'])} Elo{verdicts.random_caveat(-board['elo'])}."
    ]
    # Anchored there, each interval is that of a gap to the best. A clear lead is one over every rival.
    gaps = leaderboard(evidence.attempted, alpha=evidence.alpha, anchor=best)

    def against(words: str, names: list[str]) -> str:
        share = 1 / (1 + 10 ** ((gaps.loc[names[0], "elo"] - BASE) / 400))
        if gaps["low"].isna().any():
            outcome = f"but testing that needs at least {MIN_DATASETS} datasets"
        elif (gaps.loc[names, "high"] < BASE).all() or (gaps.loc[names, "low"] > BASE).all():
            outcome = f"clearly {'more' if share > 0.5 else 'less'} than half"
        else:
            outcome = "which is too close to call"
        return f"Against {words} it is expected to win {share:.0%} of the time, {outcome}."

    findings += [against(f"the next best, {rivals[0]},", rivals)] if rivals else []
    findings += [against("keeping all features", [ALL_FEATURES])] if ALL_FEATURES in board.index else []
    return findings


def _table(board: pd.DataFrame, evidence: Evidence, name: str, scope: str) -> Table:
    cells = pd.DataFrame({"Elo": board["elo"].map(_rating)})
    caption = f"Elo ratings by {evidence.metric} {scope}."
    if board["low"].notna().any():
        ends = board[["low", "high"]].map(_rating)
        cells[f"{evidence.level} interval"] = ends["low"].combine(ends["high"], wording.span)
    if board["datasets"].nunique() > 1:
        cells["Datasets"] = board["datasets"].map(str)
    if board["validity"].notna().any():
        cells["Validity"] = board["validity"].map(number)
        caption += " Validity is the share of picks that are real columns, after adding as many of noise."
    if board["stability"].notna().any():
        cells["Stability"] = board["stability"].map(number)
    if board["fs_runtime_s"].notna().any():
        marks, note = foreign_marks(evidence.runs)
        cells["Median time"] = board["fs_runtime_s"].map(wording.seconds) + marks.reindex(board.index).fillna(
            ""
        )
        caption = wording.sentences(caption, note)
    return Table(name, caption, labelled(cells, "Selector"))


def _view(evidence: Evidence, order: pd.Index, column: str, noun: str) -> Drawer:
    boards = leaderboard(evidence.attempted, by=column, alpha=evidence.alpha)
    label = evidence.size if column == "subset.value" else str
    ratings = boards["elo"].unstack(0).reindex(order).rename(columns=label)
    overview = Table(
        f"leaderboard-by-{noun}", f"Elo for each {noun}.", labelled(ratings.map(_rating), "Selector")
    )
    tables = []
    for value, runs in evidence.runs.groupby(column):
        own = evidence.on(runs)
        table = _table(
            boards.loc[value],
            own,
            f"leaderboard-{noun}-{label(value)}",
            f"for {label(value)}, on {own.where}",
        )
        table.folded = True
        tables.append(table)
    return Drawer(f"By {noun}", [overview, *tables], is_open=evidence.rule == "arena")
