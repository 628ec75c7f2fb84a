"""One ranking, told three ways from the same result: in sentences, as a diagram and as tables."""

import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES, cell_ids, dataset_scores, is_reference
from fsbench.analysis.ranking import MIN_DATASETS, Comparison, compare, rank_rows
from fsbench.analysis.runs import HIGHER_IS_BETTER, finished
from fsbench.report import diagrams, wording
from fsbench.report.document import Block, Chart, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.wording import listed, number, p_is, sentences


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


def random_caveat(ranks: pd.Series) -> str:
    """Leaders are chosen among real selectors, which must not hide that chance did as well."""
    best = leaders(ranks)[0]
    chance = ranks[[name for name in ranks.index if is_reference(name) and name not in (ALL_FEATURES, best)]]
    return "Random picks do at least as well." if (chance <= ranks[best]).any() else ""


def standing(result: Comparison, leader: str) -> str:
    """How far the tests support `leader` being ahead of the other selectors or classifiers."""
    return sentences(random_caveat(result.mean_ranks), _support(result, leader))


def _support(result: Comparison, leader: str) -> str:
    if not result.tested:
        return f"A test across datasets needs at least {MIN_DATASETS}, so this is an estimate only."
    if not result.significant:
        return f"The differences in rank could be chance ({p_is(result.p_value)})."
    behind = [name for name in result.order[result.order.index(leader) + 1 :] if name != ALL_FEATURES]
    nemenyi = [name for name in behind if result.nemenyi.loc[leader, name]]
    wilcoxon = [
        name
        for name in behind
        if result.wilcoxon.loc[leader, name] < result.alpha and result.signed_ranks(leader, name).sum() > 0
    ]
    close = [name for name in behind if name not in nemenyi + wilcoxon]
    doubt = f"The lead over {listed(close)} could be chance." if close else ""
    return doubt if close == behind else sentences(_significant_leads(result, nemenyi, wilcoxon), doubt)


def _significant_leads(result: Comparison, nemenyi: list[str], wilcoxon: list[str]) -> str:
    if len(result.order) == 2 and not wilcoxon:
        return f"The lead over {nemenyi[0]} is significant by the sign test, though not by Wilcoxon's."
    if nemenyi == wilcoxon:
        return f"The lead over {listed(nemenyi)} is significant."
    if not nemenyi:
        return f"The lead over {listed(wilcoxon)} is significant by Wilcoxon's test, though not by Nemenyi's."
    added, doubted = [n for n in wilcoxon if n not in nemenyi], [n for n in nemenyi if n not in wilcoxon]
    remarks = [f"adds {listed(added)}"] if added else []
    remarks += [f"does not confirm {listed(doubted) if wilcoxon else 'this'}"] if doubted else []
    remark = " but ".join(remarks)
    return f"The lead over {listed(nemenyi)} is significant by Nemenyi's test; Wilcoxon's {remark}."


def ranking_blocks(result: Comparison, name: str, subject: str, table: Table) -> list[Block]:
    """The omnibus test in words, the diagram, the estimates in `table`, and the pairwise tests."""
    n, k = result.scores.shape
    if not result.tested:
        return [table]
    statistic = f"F({k - 1}, {(k - 1) * (n - 1)}) = {number(result.f_statistic)}"
    test = f"Friedman's test (Iman–Davenport {statistic})" if k > 2 else "The sign test"
    outcome = "the ranks differ" if result.significant else "no difference in rank is shown"
    caption = (
        f"{subject}, ranked on each of {n} datasets. A bar joins methods that Nemenyi's test cannot tell "
        f"apart at the {result.alpha:g} level."
    )
    return [
        f"{test} gives {p_is(result.p_value)}: {outcome}.",
        Chart(f"{name}-critical-difference", caption, diagrams.critical_difference(result)),
        table,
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
    return f"If failed runs score 0 instead of being left out, {lead(leaders(harsh), 'rank')}."
