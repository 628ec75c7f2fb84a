"""How many of the truly relevant features each selector finds, and which datasets make that hard."""

from dataclasses import replace

import pandas as pd

from fsbench.analysis.complexity import complexity_groups, group_tests
from fsbench.analysis.effects import candidates, mean_by
from fsbench.analysis.matching import dataset_scores, matched
from fsbench.analysis.ranking import Comparison
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Section, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.wording import listed, number, sentences

_FEWEST = 3  # datasets and selectors, for groups to mean anything
_MOST_MAPS = 3


def selectors(given: Evidence) -> Section | None:
    evidence = given.having("recovery")
    if evidence is None:
        return None
    means = dataset_scores(evidence.runs, "recovery").mean().sort_values(ascending=False, kind="stable")
    result = verdicts.ranked(evidence, "recovery")
    sized = replace(evidence, runs=matched(evidence.runs, "subset.value"))
    table = _by_selector(sized, list(means.index))
    blocks: list[Block] = [
        "Recovery is the share of the relevant features that a selection holds, by themselves or through a "
        "redundant copy. Two copies of one feature count once.",
        *(verdicts.ranking_blocks(result, "recovery", "Selectors by recovery", table) if result else [table]),
        *(_by_dataset(sized, list(means.index)) if sized.datasets > 1 else []),
    ]
    return Section("Recovery", [_finding(evidence, means, result)], blocks)


def _finding(evidence: Evidence, means: pd.Series, result: Comparison | None) -> str:
    best = verdicts.leaders(result.mean_ranks) if result else list(means.index)
    low, high = (f"{share:.0%}" for share in (means[best].min(), means[best].max()))
    found = f"finds {low if low == high else f'{low} to {high}'} of the relevant features"
    if averaged := evidence.averaged("subset.value", "seed"):
        found += f" on average over {averaged}"
    if result is None:
        return f"On {evidence.where}, {best[0]} {found}."
    who = "it" if len(best) == 1 else "each"
    return sentences(
        f"On {evidence.where}, {verdicts.lead(best, 'rank')} for recovery: {who} {found}.",
        verdicts.standing(result, best[0]) if evidence.datasets > 1 else verdicts.random_caveat(-means),
        verdicts.failure_caveat(result.mean_ranks, verdicts.ranks_with_failures(evidence, "recovery")),
    )


def _by_selector(evidence: Evidence, order: list[str]) -> Table:
    mean, sd = (
        mean_by(evidence.runs, "recovery", "fs", "subset.value", across=how).unstack()
        for how in ("mean", "std")
    )
    cells = wording.spread(mean, sd).rename(columns=lambda value: f"At {evidence.size(value)}")
    caption = "Recovery by selector and subset size" + (
        ": mean ± standard deviation over datasets." if evidence.datasets > 1 else "."
    )
    for metric, title in {"n_repeats": "Repeated picks", "n_irrelevant": "Irrelevant picks"}.items():
        if own := evidence.having(metric):
            cells[title] = mean_by(own.runs, metric, "fs").map(number, spec=".1f")
    return Table("recovery-by-selector", caption, labelled(cells.reindex(order).dropna(), "Selector"))


def _by_dataset(evidence: Evidence, order: list[str]) -> list[Chart | Table]:
    real = candidates(evidence.runs)
    by_selector = (
        real.groupby(["block", "subset.value", "fs"])["recovery"].mean().groupby(["block", "subset.value"])
    )
    mean, sd = by_selector.mean().unstack(), by_selector.std().unstack()
    easiest_first = mean.mean(axis=1).sort_values(ascending=False, kind="stable").index
    cells = wording.spread(mean, sd).rename(columns=lambda value: f"At {evidence.size(value)}")
    maps = {
        f"Selecting {wording.size_in_words(evidence.rule, size)}": runs
        for size, runs in evidence.runs.groupby("subset.value")
    }
    if len(maps) > _MOST_MAPS:
        maps = {f"Mean over {len(maps)} subset sizes": evidence.runs}
    tables = {
        title: dataset_scores(runs, "recovery").reindex(easiest_first, columns=order)
        for title, runs in maps.items()
    }
    caption = (
        "Recovery by dataset and subset size: mean ± standard deviation over selectors, without random picks."
    )
    return [
        Table("recovery-by-dataset", caption, labelled(cells.loc[easiest_first], "Dataset")),
        Chart(
            "recovery", "Recovery of each selector on each dataset. Darker is better.", plots.heatmaps(tables)
        ),
    ]


def grouped(runs: pd.DataFrame, alpha: float) -> tuple[pd.DataFrame, pd.Series] | None:
    """The recovery table and its complexity groups, if there are enough datasets and selectors."""
    scores = dataset_scores(candidates(runs), "recovery")
    return (scores, complexity_groups(scores, alpha)) if min(scores.shape) >= _FEWEST else None


def group_table(scores: pd.DataFrame, groups: pd.Series, name: str) -> Table:
    tests = group_tests(scores, groups)
    cells = pd.DataFrame(
        {
            "Datasets": tests["datasets"].map(", ".join),
            "Recovery": tests["recovery"].map(number),
            "p within": tests["p_within"].map(wording.p_cell),
            "p against the next": tests["p_next"].map(wording.p_cell),
        }
    )
    caption = "Complexity groups, the easiest first, with Kruskal–Wallis p-values."
    return Table(name, caption, labelled(cells.rename(index=str), "Group"), text_columns=2)


def complexity(given: Evidence) -> Section | None:
    evidence = given.having("recovery")
    found = evidence and grouped(evidence.runs, evidence.alpha)
    if not found:
        return None
    scores, groups = found
    finding = "The datasets do not separate into groups by how hard their relevant features are to find."
    if (count := groups.max()) > 1:
        hardest = groups.index[groups == count]
        finding = (
            f"By recovery the datasets fall into {count} groups. The hardest holds {listed(hardest)}, where "
            f"the selectors find {scores.loc[hardest].mean(axis=None):.0%} of the relevant features."
        )
    text = (
        "Datasets are ordered by recovery, and neighbours are merged while the Kruskal–Wallis test on the "
        "selectors' recoveries finds no difference between them or within their union. The groups come from "
        "these same numbers, so the p-values describe the grouping and do not confirm it."
    )
    return Section("Complexity groups", [finding], [text, group_table(scores, groups, "complexity-groups")])
