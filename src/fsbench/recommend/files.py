"""A recommendation as files: the answer as JSON, and two figures."""

import json
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter

from fsbench.report.style import BLUE, GREY, INK, WIDTH, house_style, wrapped

from .result import Recommendation
from .search import good_enough
from .space import KEEP_ALL

MAX_BARS = 30


def write_files(result: Recommendation, output: Path) -> list[Path]:
    output.mkdir(parents=True, exist_ok=True)
    paths = [
        output / name for name in ("recommendation.json", "accuracy_by_size.png", "column_frequency.png")
    ]
    paths[0].write_text(json.dumps(result.to_dict(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    with house_style():
        _accuracy_by_size(result).savefig(paths[1], dpi=160)
        _column_frequency(result).savefig(paths[2], dpi=160)
    return paths


def _accuracy_by_size(result: Recommendation) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.6), layout="constrained")
    axes = figure.subplots()
    scored = [trial for trial in result.final.trials if trial.scores]
    trials = pd.DataFrame(
        [(t.candidate.fs, t.candidate.size, t.mean) for t in scored], columns=["fs", "k", "score"]
    )
    own, whole = (
        trials[trials["fs"] == result.fs].groupby("k")["score"].max(),
        trials[trials["fs"] == KEEP_ALL],
    )
    others = trials[~trials["fs"].isin([result.fs, KEEP_ALL])]
    axes.plot(others["k"], others["score"], "o", color="#bbbbbb", label="other selectors")
    if result.fs != KEEP_ALL:
        axes.plot(own.index, own, "o-", color=BLUE, label=result.fs)
    axes.plot(whole["k"], whole["score"], "s", color=INK, label="all columns")
    axes.axhline(good_enough(scored), color=GREY, linestyle="--", label="one standard error below the best")
    axes.plot(
        result.n_features,
        result.choice.mean,
        "o",
        color="#D55E00",
        fillstyle="none",
        ms=11,
        label="recommended",
    )
    axes.set(xlabel="Columns kept", ylabel="Balanced accuracy within the search")
    axes.set_xscale("log", base=2)
    axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    axes.set_title(
        f"Scores within a search are optimistic. The held-out estimate is {result.balanced_accuracy:.3f}."
    )
    figure.legend(loc="outside lower center", ncols=5)
    return figure


def _column_frequency(result: Recommendation) -> Figure:
    frequency = result.frequency
    frequency = frequency[(frequency > 0) | frequency.index.isin(result.features)]
    shown = frequency.head(MAX_BARS)
    figure = Figure(figsize=(WIDTH, 1.3 + 0.24 * len(shown)), layout="constrained")
    axes = figure.subplots()
    kept = shown.index.isin(result.features)
    for rows, colour, label in [(kept, BLUE, "recommended"), (~kept, "#bbbbbb", "not recommended")]:
        if rows.any():
            axes.barh(rows.nonzero()[0], shown[rows], color=colour, label=label)
    axes.set_yticks(range(len(shown)), [wrapped(name, 45) for name in shown.index])
    axes.set(
        xlim=(0, 1),
        ylim=(len(shown) - 0.4, -0.6),
        xlabel=f"Share of the {len(result.outer)} outer folds that chose it",
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    cut = f" (the first {MAX_BARS} of {len(frequency)})" if len(frequency) > MAX_BARS else ""
    axes.set_title(f"How often each column was chosen{cut}")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
