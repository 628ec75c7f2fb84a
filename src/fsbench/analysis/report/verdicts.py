"""One ranking, told three ways from the same result: in sentences, as a diagram and as tables."""

import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES, cell_ids, dataset_scores, is_reference
from fsbench.analysis.ranking import MIN_DATASETS, Comparison, compare, rank_rows
from fsbench.analysis.report import diagrams, wording
from fsbench.analysis.report.document import Block, Chart, Table, labelled
from fsbench.analysis.report.evidence import Evidence
from fsbench.analysis.report.wording import listed, number, p_is
from fsbench.analysis.runs import HIGHER_IS_BETTER, finished


def ranked(evidence: Evidence, metric: str, by: str = "fs") -> Comparison | None:
    """The comparison of the methods on `metric`, or None if there is only one."""
    scores = dataset_scores(evidence.runs, metric, by)
    return compare(scores, evidence.alpha, HIGHER_IS_BETTER[metric]) if scores.shape[1] > 1 else None


def leaders(ranks: pd.Series) -> list[str]:
    """The best-ranked method, with any that tie with it. References lead only if there is nothing else."""
    real = [name for name in ranks.index if not is_reference(name)]
    ranks = ranks[real or list(ranks.index.difference([ALL_FEATURES]))].round(9)
    return list(ranks.index[ranks == ranks.min()])


def lead(names: list[str], verb: str) -> str:
    """ "a ranks first", or "a and b rank joint first"."""
    return f"{names[0]} {verb}s first" if len(names) == 1 else f"{listed(names)} {verb} joint first"


def separated(result: Comparison, method: str, others: list[str]) -> tuple[list[str], list[str]]:
    """Those of `others` that both pairwise tests tell from `method`, and those that only one does."""
    votes = {
        o: int(result.nemenyi.loc[method, o]) + int(result.wilcoxon.loc[method, o] < result.alpha)
        for o in others
    }
    return [o for o in others if votes[o] == 2], [o for o in others if votes[o] == 1]


def standing(result: Comparison, leader: str) -> str:
    """How far the tests support `leader` being ahead of the other selectors or classifiers."""
    if not result.tested:
        return f"A test across datasets needs at least {MIN_DATASETS}, so this is an estimate only."
    if not result.significant:
        return f"The differences could be chance ({p_is(result.p_value)})."
    behind = [name for name in result.order[result.order.index(leader) + 1 :] if name != ALL_FEATURES]
    clear, disputed = separated(result, leader, behind)
    close = [name for name in behind if name not in clear + disputed]
    clauses = [f"{leader} is significantly ahead of {listed(clear)}"] if clear else []
    clauses += [f"the two pairwise tests disagree on its lead over {listed(disputed)}"] if disputed else []
    if not clauses:
        return f"Its lead over {listed(close)} could be chance." if close else ""
    clauses += [f"its lead over {listed(close)} could be chance"] if close else []
    return f"The methods differ ({p_is(result.p_value)}): {'; '.join(clauses)}."


def test_blocks(result: Comparison, name: str, subject: str) -> list[Block]:
    """The omnibus test in words, the diagram, and the pairwise tests."""
    n, k = result.scores.shape
    if not result.tested:
        return [f"No test across datasets: it needs at least {MIN_DATASETS}, and there are {n}."]
    test = f"Friedman's test with the Iman–Davenport F({k - 1}, {(k - 1) * (n - 1)}) = {number(result.f_statistic)}"
    outcome = "the ranks differ" if result.significant else "no difference in rank is shown"
    caption = (
        f"{subject}, ranked on each of {n} datasets. A bar joins methods that Nemenyi's test cannot tell "
        f"apart at the {result.alpha:g} level."
    )
    return [
        f"{test if k > 2 else 'The sign test'} gives {p_is(result.p_value)}: {outcome}.",
        Chart(f"{name}-critical-difference", caption, diagrams.critical_difference(result)),
        pair_table(result.wilcoxon, result.alpha, name, f"{subject}: Wilcoxon signed-rank"),
    ]


def pair_table(p_values: pd.DataFrame, alpha: float, name: str, test: str) -> Table:
    cells = p_values.map(wording.p_cell, alpha=alpha)
    place = pd.Series(range(len(cells)), cells.index)
    cells = cells.where(place.to_numpy()[:, None] > place.to_numpy(), "").iloc[1:, :-1]
    caption = f"{test} p-values for every pair, with Holm's correction. A star marks p < {alpha:g}."
    return Table(f"{name}-pairs", caption, labelled(cells, "Method"), folded=True)


def ranks_with_failures(evidence: Evidence, metric: str) -> pd.Series | None:
    """Mean ranks if each failed run scored 0 in place of removing its cell; None if no run failed."""
    runs = evidence.attempted
    ids, good = cell_ids(runs, "fs"), runs.index.isin(finished(runs, metric).index)
    failed = (runs["status"] != "finished") & ids.isin(ids[good])
    if not failed.any():
        return None
    baseline = runs["baseline_balanced_accuracy"].groupby(ids).transform("mean")
    scored = runs.assign(status="finished", baseline_balanced_accuracy=baseline)
    scored[metric] = scored[metric].mask(failed, 0)
    return rank_rows(dataset_scores(scored[good | failed], metric)).mean()


def failure_caveat(ranks: pd.Series, harsh: pd.Series | None) -> str:
    if harsh is None or leaders(harsh) == leaders(ranks):
        return ""
    return f"If failed runs score 0 in place of being left out, {lead(leaders(harsh), 'rank')}."
