"""How many of the truly relevant features each selector finds, and which datasets make that hard."""

from collections.abc import Iterator

import pandas as pd

from fsbench.analysis.complexity import complexity_groups, group_tests
from fsbench.analysis.matching import candidates, dataset_scores, matched, mean_by
from fsbench.report import wording
from fsbench.report.document import Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.sections.ranking import ranking
from fsbench.report.wording import labelled, listed, number

_FEWEST = 3  # datasets and selectors, for groups to mean anything


def selectors(given: Evidence) -> Iterator[Section]:
    """Which selector finds the relevant features.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    if (evidence := given.judged_by("recovery")) is None:
        return
    section = ranking(evidence, "Recovery", "recovery")
    section.opening = 3 if given.metric == "recovery" and not given.control else 1
    section.blocks.insert(
        0,
        "Recovery is the share of the relevant features that a selection holds, by themselves or through a "
        "redundant copy. Two copies of one feature count once.",
    )
    section.blocks.append(_by_size(evidence))
    yield section


def _by_size(evidence: Evidence) -> Table:
    runs = matched(evidence.runs, "subset.value")
    mean, sd = (
        mean_by(runs, "recovery", "fs", "subset.value", across=how).map(wording.score)
        for how in ("mean", "std")
    )
    cells = (
        mean.combine(sd, wording.with_deviation)
        .unstack()
        .rename(columns=lambda size: f"At {evidence.size(size)}")
    )
    for column, title in {"n_repeats": "Repeated picks", "n_irrelevant": "Irrelevant picks"}.items():
        if own := evidence.having(column):
            cells[title] = mean_by(own.runs, column, "fs").map(number, spec=".1f")
    spread = ": mean ± standard deviation over datasets" if evidence.datasets > 1 else ""
    cells = labelled(cells.filter(evidence.order, axis=0), "Selector")
    return Table("recovery-by-size", f"Recovery by selector and subset size{spread}.", cells)


def grouped(runs: pd.DataFrame, alpha: float) -> tuple[pd.DataFrame, pd.Series] | None:
    """The recovery table and its complexity groups, if the datasets fall into several.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    alpha : float
        Level of the tests.

    Returns
    -------
    tuple[DataFrame, Series] or None
    """
    scores = dataset_scores(candidates(runs), "recovery")
    if min(scores.shape) < _FEWEST or (groups := complexity_groups(scores, alpha)).max() == 1:
        return None
    return scores, groups


def group_table(scores: pd.DataFrame, groups: pd.Series, name: str) -> Table:
    """The members of each group, and the tests within and between them.

    Parameters
    ----------
    scores : DataFrame
    groups : Series
    name : str
        The stem of its file.

    Returns
    -------
    Table
    """
    tests = group_tests(scores, groups)
    cells = pd.DataFrame(
        {
            "Datasets": tests["datasets"].map(", ".join),
            "Recovery": tests["recovery"].map(wording.score),
            "p within": tests["p_within"].map(wording.p_cell),
            "p against the next": tests["p_next"].map(wording.p_cell),
        }
    )
    caption = (
        "Datasets grouped by recovery, the easiest first. The groups come from these same numbers, so the "
        "Kruskal–Wallis p-values describe them and do not confirm them."
    )
    return Table(name, caption, labelled(cells, "Group"), text_columns=2)


def complexity(given: Evidence) -> Iterator[Section]:
    """Which datasets are hard.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    if (evidence := given.having("recovery")) and (found := grouped(evidence.runs, evidence.alpha)):
        scores, groups = found
        hardest = groups.index[groups == groups.max()]
        mean = wording.score(scores.loc[hardest].mean(axis=None))
        finding = (
            f"The datasets fall into {groups.max()} groups by difficulty; on the hardest "
            f"({listed(hardest, 4)}) the mean recovery is {mean}."
        )
        yield Section("Complexity groups", [group_table(scores, groups, "complexity-groups")], [finding])
