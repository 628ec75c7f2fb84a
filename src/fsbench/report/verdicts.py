"""What a comparison shows, in sentences and in tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from fsbench.analysis.folds import fold_scores, versus_on_folds
from fsbench.analysis.matching import ALL_FEATURES, is_random, is_reference
from fsbench.analysis.ranking import Comparison
from fsbench.analysis.scores import MERIT
from fsbench.report import plots, wording
from fsbench.report.document import Block, Chart, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import capitalised, labelled, listed, number, p_is, subject


def leaders(ranks: pd.Series) -> list[str]:
    """The best-ranked method, with any that tie with it. References lead only if there is nothing else.

    Parameters
    ----------
    ranks : Series
        By method; less is better.

    Returns
    -------
    list[str]
    """
    real = [name for name in ranks.index if not is_reference(name)]
    ranks = ranks[real or list(ranks.index.difference([ALL_FEATURES]))].round(9)
    return list(ranks.index[ranks == ranks.min()])


def ranks_first(names: Sequence[str]) -> str:
    """Either "a ranks first" or "a and b rank joint first".

    Parameters
    ----------
    names : Sequence[str]

    Returns
    -------
    str
    """
    return subject(names, "ranks first", "rank joint first")


def behind(ranks: pd.Series) -> list[str]:
    """The selectors or classifiers that rank below the leaders.

    Parameters
    ----------
    ranks : Series
        By method; less is better.

    Returns
    -------
    list[str]
    """
    worse = ranks[ranks.round(9) > ranks[leaders(ranks)].round(9).max()].sort_values(kind="stable")
    return [name for name in worse.index if name != ALL_FEATURES]


def random_caveat(ranks: pd.Series) -> str:
    """Leaders are chosen among real selectors, which must not hide that chance did as well.

    Parameters
    ----------
    ranks : Series
        By method; less is better.

    Returns
    -------
    str
    """
    unbeaten = ranks.index.difference([*leaders(ranks), *behind(ranks)])
    return ", but picking at random does at least as well" if any(map(is_random, unbeaten)) else ""


def lead(others: Sequence[str], clear: Sequence[str]) -> str:
    """A clause on which of `others` the leader is shown to be ahead of.

    Parameters
    ----------
    others, clear : Sequence[str]

    Returns
    -------
    str
    """
    close = [name for name in others if name not in clear]
    if not (clear and close):
        whom = listed(others) if len(others) < 3 else "every other" if clear else "the others"
        return f"the lead over {whom} {'is clear' if clear else 'could be chance'}"
    return f"the lead over {listed(clear, 5)} is clear, but over {listed(close, 5)} it could be chance"


def standing(result: Comparison) -> str:
    """A sentence on how far the tests support the leader; none if nothing ranks below it.

    Parameters
    ----------
    result : Comparison

    Returns
    -------
    str
    """
    others, count = behind(result.mean_ranks), len(result.scores)
    if not others:
        return ""
    clear = [name for name in others if result.ahead.loc[leaders(result.mean_ranks)[0], name]]
    clause = capitalised(lead(others, clear))
    if count < result.datasets_needed and clear != others:
        return f"{clause}; a full test needs at least {result.datasets_needed} datasets."
    return f"{clause}."


def ranking_blocks(result: Comparison, name: str, what: str, table: Table) -> list[Block]:
    """The diagram, the estimates in `table`, and the tests.

    Parameters
    ----------
    result : Comparison
    name : str
        The stem of its files.
    what : str
        The start of the caption.
    table : Table

    Returns
    -------
    list[Block]
    """
    n, k = result.scores.shape
    if not result.tested:
        return [table]
    statistic = f"F({k - 1}, {(k - 1) * (n - 1)}) = {number(result.f_statistic)}"
    test = f"Friedman's test (Iman–Davenport {statistic})" if k > 2 else "The sign test"
    caption = (
        f"{what}, ranked on each of {n} datasets; 1 is best. {test} gives {p_is(result.p_value)}. "
        f"A bar joins methods that Nemenyi's test cannot tell apart at the {result.alpha:g} level."
    )
    blocks: list[Block] = [
        Chart(f"{name}-critical-difference", caption, partial(plots.critical_difference, result=result)),
        table,
    ]
    if n >= result.datasets_needed:
        blocks.append(pair_table(result.wilcoxon, result.alpha, name, paired_test(result)))
        best, others = leaders(result.mean_ranks)[0], behind(result.mean_ranks)
        if not result.nemenyi.loc[best, others].equals(result.ahead.loc[best, others]):
            apart = listed(other for other in others if result.nemenyi.loc[best, other]) or "none below it"
            remark = (
                f"Leads are judged by {paired_test(result)}. "
                f"Nemenyi's, in the diagram, sets {best} apart from {apart}."
            )
            blocks.insert(0, remark)
    return blocks


def paired_test(result: Comparison) -> str:
    """The name of the test on each pair.

    Parameters
    ----------
    result : Comparison

    Returns
    -------
    str
    """
    return "Wilcoxon's signed-rank test" if result.same_units else "the sign test"


def pair_table(p_values: pd.DataFrame, alpha: float, name: str, test: str) -> Table:
    """The lower triangle of a table of p-values.

    Parameters
    ----------
    p_values : DataFrame
    alpha : float
        Level of the tests.
    name : str
        The stem of its file.
    test : str

    Returns
    -------
    Table
    """
    cells = p_values.map(wording.p_cell, alpha=alpha).where(np.tri(len(p_values), k=-1, dtype=bool), "")
    caption = (
        f"Every pair by {test}, with Holm's correction over all pairs. A star marks p < {alpha:g}, "
        "which the text calls clear."
    )
    return Table(f"{name}-pairs", caption, labelled(cells.iloc[1:, :-1], "Method"), folded=True)


def has_folds(evidence: Evidence) -> bool:
    """Whether every run has a score for each of several folds.

    Parameters
    ----------
    evidence : Evidence

    Returns
    -------
    bool
    """
    return bool(evidence.runs[f"fold_{MERIT}"].map(np.size).gt(1).all())


def is_tested_on_folds(evidence: Evidence) -> bool:
    """Whether there is just one dataset, whose folds stand in for several.

    Parameters
    ----------
    evidence : Evidence

    Returns
    -------
    bool
    """
    return evidence.datasets == 1 and has_folds(evidence)


def versus(evidence: Evidence, control: str) -> pd.DataFrame | None:
    """`Comparison.versus` across the datasets, or on the folds of the only one; None without opponents.

    Parameters
    ----------
    evidence : Evidence
    control : str

    Returns
    -------
    DataFrame or None
    """
    if evidence.comparison is None or control not in evidence.order:
        return None
    if is_tested_on_folds(evidence):
        return versus_on_folds(fold_scores(evidence.runs)[evidence.order], control, evidence.alpha)
    return evidence.comparison.versus(control)


def clearly(table: pd.DataFrame, alpha: float) -> tuple[list[str], list[str]]:
    """Those whom the control of a `versus` table is shown to beat, and those shown to beat it.

    Parameters
    ----------
    table : DataFrame
        From `versus`.
    alpha : float
        Level of the tests.

    Returns
    -------
    tuple[list[str], list[str]]
    """
    clear = table[table["p_value"] < alpha]
    return list(clear.index[clear["ahead"]]), list(clear.index[~clear["ahead"]])


def better_and_worse(better: Sequence[str], worse: Sequence[str]) -> str:
    """A clause on those that are clearly better or worse than something; none if there are none.

    Parameters
    ----------
    better, worse : Sequence[str]

    Returns
    -------
    str
    """
    return listed(
        f"{subject(names, 'is', 'are') if len(names) < 3 else f'{len(names)} are'} clearly {side}"
        for side, names in {"better": better, "worse": worse}.items()
        if len(names)
    )


def record(table: pd.DataFrame, columns: Sequence[str] = ("wins", "ties", "losses")) -> pd.Series:
    """Wins, ties and losses in one cell.

    Parameters
    ----------
    table : DataFrame
        From `versus`.
    columns : Sequence[str]

    Returns
    -------
    Series
    """
    return table[list(columns)].astype(str).agg("/".join, axis=1)


def versus_cells(table: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """A `versus` table as text, without the columns that there is too little evidence for.

    Parameters
    ----------
    table : DataFrame
        From `versus`.
    evidence : Evidence

    Returns
    -------
    DataFrame
    """
    mixed = evidence.varies("metric")
    effects = table[["effect", "low", "high"]].map(partial(number, spec=".0%") if mixed else evidence.gain)
    cells = pd.DataFrame({"W/T/L": record(table), "Share won" if mixed else "Lead": effects["effect"]})
    if table["low"].notna().any():
        cells[f"{evidence.level} interval"] = effects["low"].combine(effects["high"], wording.span)
    if table["p_value"].notna().any():
        cells["p"] = table["p_value"].map(wording.p_cell, alpha=evidence.alpha)
    return cells
