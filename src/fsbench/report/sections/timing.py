"""What selection costs in time, and what it saves."""

import numpy as np
import pandas as pd

from fsbench.analysis.costs import BREAK_EVEN_NEEDS, break_even, growth_exponents, time_drivers
from fsbench.analysis.effects import candidates, mean_by
from fsbench.analysis.matching import dataset_scores
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.runs import CHARACTERISTICS
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Heading, Section, Table, labelled
from fsbench.report.evidence import Evidence
from fsbench.report.wording import number, seconds

_SAVINGS = {"train_time_change": "Training", "predict_time_change": "Prediction"}


def selection_time(given: Evidence) -> Section | None:
    evidence = given.having("fs_runtime_s")
    if evidence is None:
        return None
    times = dataset_scores(evidence.runs, "fs_runtime_s")
    medians = times.median().sort_values()
    real = medians[medians.index.isin(candidates(evidence.runs)["fs"])]
    several = len(times) > 1
    finding = f"One selection takes {'a median of ' * several}{seconds(real.iloc[0])} with {real.index[0]}"
    if len(real) > 1:
        finding += f", the quickest, and {seconds(real.iloc[-1])} with {real.index[-1]}, the slowest"
    if evidence.varies("machine"):
        finding += f", but the times come from {evidence.runs['machine'].nunique()} different machines"
    section = Section("Selection time", [f"{finding}."])

    cells = pd.DataFrame({"Median" if several else "Time": medians.map(seconds)})
    if several:
        cells = cells.assign(Mean=times.mean().map(seconds), Longest=times.max().map(seconds))
        if result := verdicts.ranked(evidence, "fs_runtime_s"):
            cells["Mean rank"] = result.mean_ranks.map(number)
        figure = plots.strips(
            times.clip(lower=1e-6), medians.clip(lower=1e-6), "Time of one selection (log scale)", _time_tick
        )
        caption = "Selection time. Each dot is a dataset, and the bar is the median."
        section.blocks.append(Chart("selection-time", caption, figure))
    caption = f"Time of one selection on {evidence.where}."
    section.blocks.append(Table("selection-time", caption, labelled(cells, "Selector")))
    if len(times) >= MIN_DATASETS:
        section.blocks += _drivers(evidence, list(medians.index))
    return section


def _time_tick(value: float) -> str:
    return seconds(value) if value < 1 else f"{wording.digits(value)} s"


def _drivers(evidence: Evidence, order: list[str]) -> list[Block]:
    correlations = time_drivers(evidence.runs).reindex(order)
    if correlations.empty:
        return []
    cells = labelled(correlations.map(number).rename(columns=CHARACTERISTICS), "Selector")
    caption = "Spearman's correlation of selection time with each characteristic, across datasets."
    blocks: list[Block] = [Heading("What drives it"), Table("time-drivers", caption, cells)]
    fits = growth_exponents(evidence.runs, evidence.alpha)
    if fits.empty:
        return blocks
    order = [name for name in order if name in fits.index]
    sizes = {
        CHARACTERISTICS[size]: fits.xs(size, level="size").loc[order, ["exponent", "low", "high"]]
        for size in fits.index.unique("size")
    }
    cells = pd.DataFrame(
        {
            size: fit.map(number).apply(lambda row: "{} ({} to {})".format(*row), axis=1)
            for size, fit in sizes.items()
        }
    )
    cells["R²"] = fits.groupby("fs")["r_squared"].first().map(number)
    caption = f"Fitted growth exponents of selection time, with {(1 - evidence.alpha) * 100:g}% intervals."
    return [
        *blocks,
        "Fitting time to a product of powers of the dataset's sizes gives each an exponent: 1 is linear "
        "growth and 2 is quadratic. Fixed costs flatten the exponents on small datasets.",
        Chart("growth-exponents", caption, plots.intervals(sizes, "Exponent")),
        Table("growth-exponents", caption, labelled(cells, "Selector"), folded=True),
    ]


def _training_finding(evidence: Evidence) -> str:
    saved = mean_by(candidates(evidence.runs), "train_time_change", "classifier", across="median")
    clauses = [
        f"{abs(share):.0%} {'less' if share >= 0 else 'more'} time with {classifier}"
        for classifier, share in saved.sort_values(ascending=False).items()
    ]
    start = "On the median dataset, training" if evidence.datasets > 1 else "Training"
    return f"{start} on the selected features takes {wording.listed(clauses)}."


def training_time(given: Evidence) -> Section | None:
    evidence = given.having("train_time_change")
    if evidence is None:
        return None
    section = Section("Time saved", [_training_finding(evidence)])
    over = f"the median over {evidence.where}" if evidence.datasets > 1 else f"on {evidence.where}"
    savings = {metric: own.runs for metric in _SAVINGS if (own := evidence.having(metric))}
    if evidence.varies("subset.value"):
        panels = {
            _SAVINGS[metric]: mean_by(runs, metric, "classifier", "subset.value", across="median").unstack()
            for metric, runs in savings.items()
        }
        axes = wording.size_axis(evidence.rule), ("Share of time saved", wording.percent_tick)
        figure = plots.curves(panels, len(panels), *axes, zero=True, sharey=False)
        caption = (
            f"Time saved against all features, {over}, with the selectors averaged. Below zero is slower."
        )
        section.blocks.append(Chart("time-saved-by-size", caption, figure))
    for metric, runs in savings.items():
        cells = mean_by(runs, metric, "fs", "classifier", across="median").unstack().map(number, spec=".0%")
        caption = f"{_SAVINGS[metric]} time saved against all features, {over}. Negative means slower."
        name = f"{_SAVINGS[metric].lower()}-time-saved"
        section.blocks.append(
            Table(name, caption, labelled(cells, "Selector"), folded=metric != "train_time_change")
        )
    if timed := evidence.having(*BREAK_EVEN_NEEDS):
        fits = break_even(timed.runs)
        cells = fits.map(lambda count: "never" if np.isinf(count) else number(count, ".0f"))
        caption = (
            "Break-even: the number of fits after which the training time saved has paid for selection, "
            f"{over}. Never means that training was no faster."
        )
        section.blocks.append(Table("break-even", caption, labelled(cells, "Selector")))
    return section
