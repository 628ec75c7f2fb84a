"""Elo ratings, with validity, stability and time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES, is_random, is_reference
from fsbench.analysis.names import as_text
from fsbench.analysis.ranking import MIN_DATASETS, datasets_needed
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
    """The arena's main result.

    Parameters
    ----------
    evidence : Evidence

    Yields
    ------
    Section
    """
    if evidence.rule == "arena" and evidence.datasets > 1:
        yield from _section(evidence)


def elsewhere(evidence: Evidence) -> Iterator[Section]:
    """A second view of any other study with enough datasets.

    Parameters
    ----------
    evidence : Evidence

    Yields
    ------
    Section
    """
    if evidence.rule != "arena" and evidence.datasets >= MIN_DATASETS and len(evidence.order) > 2:
        yield from _section(evidence)


def _section(evidence: Evidence) -> Iterator[Section]:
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
    if board["validity"].notna().any():
        blocks.append(
            "Validity is the share of picks that are real columns, after as many of noise are added."
        )
    if board["low"].notna().all():
        caption = f"Elo ratings, with {evidence.level} intervals from resampling {evidence.where}."
        draw = partial(
            plots.intervals, table=board[["elo", "low", "high"]], x=("Elo", _rating), reference=BASE
        )
        blocks.append(Chart("leaderboard", caption, draw))
    blocks.append(_table(board, evidence, "leaderboard", f"on {evidence.where}"))
    for column, noun in _VIEWS.items():
        if evidence.varies(column):
            blocks.append(_view(evidence, board.index, column, noun))
    findings = _findings(evidence, board) if evidence.rule == "arena" else []  # elsewhere the ranking decides
    yield Section("Leaderboard", blocks, findings, 1 if evidence.control else 3)


def _findings(evidence: Evidence, board: pd.DataFrame) -> list[str]:
    best = verdicts.leaders(-board["elo"])[0]
    rivals = [name for name in board.index if name != best and not is_reference(name)]
    chance = f" against {BASE} for random picks" if any(map(is_random, board.index)) else ""
    claim = f"wins most often of {len(rivals) + 1} selectors" if rivals else "is the only selector"
    findings = [
        f"On {evidence.where}, {best} {claim}, with {_rating(board.loc[best, 'elo'])} Elo points{chance}."
    ]

    def against(words: str, names: list[str], comparisons: int) -> str:
        share = 1 / (1 + 10 ** ((board.loc[names[0], "elo"] - board.loc[best, "elo"]) / 400))
        needed = datasets_needed(comparisons, evidence.alpha)
        outcome = f"but testing that needs at least {needed} datasets"
        if evidence.datasets >= needed:
            # Anchored at the best, each interval is that of a gap to it.
            gaps = leaderboard(evidence.attempted, alpha=evidence.alpha / comparisons, anchor=best).loc[names]
            clear = (gaps["high"] < BASE).all() or (gaps["low"] > BASE).all()
            side = "more" if share > 0.5 else "less"
            outcome = f"clearly {side} than half" if clear else "which is too close to call"
        return f"Against {words} it is expected to win {share:.0%} of the time, {outcome}."

    # It was picked for being best. So it must lead every rival, and any of them could have met all features.
    if rivals:
        findings.append(against(f"the next best, {rivals[0]},", rivals, 1))
    if ALL_FEATURES in board.index:
        findings.append(against("keeping all features", [ALL_FEATURES], len(rivals) + 1))
    return findings


def _table(board: pd.DataFrame, evidence: Evidence, name: str, scope: str) -> Table:
    cells = pd.DataFrame({"Elo": board["elo"].map(_rating)})
    caption = f"Elo ratings by {evidence.metric} {scope}."
    if board["low"].notna().any():
        ends = board[["low", "high"]].map(_rating)
        cells[f"{evidence.level} interval"] = ends["low"].combine(ends["high"], wording.span)
    if board["datasets"].nunique() > 1:
        cells["Datasets"] = board["datasets"].map(str)
    for column in ("validity", "stability"):
        if board[column].notna().any():
            cells[column.capitalize()] = board[column].map(number)
    if board["fs_runtime_s"].notna().any():
        marks, note = foreign_marks(evidence.runs)
        marks = marks.reindex(board.index, fill_value="")
        cells["Median time"] = board["fs_runtime_s"].map(wording.seconds) + marks
        caption = wording.sentences(caption, note)
    return Table(name, caption, labelled(cells, "Selector"))


def _view(evidence: Evidence, order: pd.Index, column: str, noun: str) -> Drawer:
    boards = leaderboard(evidence.attempted, by=column, alpha=evidence.alpha)
    label = evidence.size if column == "subset.value" else str
    ratings = (
        boards["elo"]
        .unstack(0)
        .reindex(order)
        .rename(columns=lambda value: wording.capitalised(label(value)))
    )
    overview = Table(
        f"leaderboard-by-{noun}", f"Elo for each {noun}.", labelled(ratings.map(_rating), "Selector")
    )
    tables = []
    for value in boards.index.unique(column):
        own = evidence.on(evidence.runs[evidence.runs[column] == value])
        table = _table(
            boards.loc[value],
            own,
            f"leaderboard-{noun}-{as_text(value)}",
            f"for {label(value)}, on {own.where}",
        )
        table.folded = True
        tables.append(table)
    return Drawer(f"By {noun}", [overview, *tables], is_open=evidence.rule == "arena")
