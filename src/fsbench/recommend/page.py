"""A recommendation as a page to hand on, as files, and as a summary in a notebook."""

import json
from functools import partial
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fsbench.report import render
from fsbench.report.document import Block, Chart, Page, Section, Table
from fsbench.report.style import BLUE, COLOURS, GREY, INK, WIDTH, house_style, log_x, wrapped
from fsbench.spreadsheet import without_formulas

from .result import Recommendation
from .rule import baseline
from .space import KEEP_ALL, KEEP_NONE

MAX_BARS, MAX_ROWS, MAX_NOTEBOOK_ROWS, MAX_CELL = 30, 200, 25, 120
PALE, ORANGE = "#bbbbbb", COLOURS[1]


class _NotebookFigure(Figure):
    """A notebook shows a plain Figure as a line of text, unless pyplot has been used in it."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        with house_style():
            self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


def write_files(result: Recommendation, folder: Path) -> list[Path]:
    """Write the page, the table of columns, the answer as JSON, and two figures.

    Parameters
    ----------
    result : Recommendation
    folder : pathlib.Path

    Returns
    -------
    list of pathlib.Path
    """
    answer = json.loads(json.dumps(result.to_dict()), parse_constant=lambda _: None)  # JSON has no infinity
    texts = {
        "index.html": render.html(_page(result)),
        "columns.csv": without_formulas(result.columns).to_csv(index=False, lineterminator="\n"),
        "recommendation.json": json.dumps(answer, indent=2, ensure_ascii=False) + "\n",
    }
    figures = {"accuracy_by_size.png": size_figure, "column_frequency.png": _frequency_figure}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    with house_style():
        for name, draw in figures.items():
            draw(result).savefig(folder / name, dpi=160)
    return [folder / name for name in [*texts, *figures]]


def notebook_summary(result: Recommendation) -> str:
    """Give the verdict and the first columns as HTML.

    Parameters
    ----------
    result : Recommendation

    Returns
    -------
    str
    """
    sentences = "".join(f"<p>{escape(sentence)}</p>" for sentence in [*result.verdict, *result.failures])
    cells = _cells(result.columns.head(MAX_NOTEBOOK_ROWS)).to_html(index=False, border=0)
    rest = f"<code>.columns</code> has all {len(result.columns):,}, and <code>.plot()</code> the sizes."
    return f"<div>{sentences}{cells}<p>{rest}</p></div>"


def size_figure(result: Recommendation, width: float = WIDTH) -> Figure:
    """Draw the score against the number of columns.

    Parameters
    ----------
    result : Recommendation
    width : float
        In inches.

    Returns
    -------
    matplotlib.figure.Figure
    """
    yardstick, trials, curve = result.rule.yardstick, result.final.trials, result.held_out.curve
    figure = _NotebookFigure(figsize=(width, 3.4), layout="constrained")
    axes, whole, sign = figure.subplots(), baseline(trials), yardstick.sign

    def draw(shown: list, **look: Any) -> None:
        estimates = [
            result.estimate(result.metric, {result.metric: sign * np.array(t.scores)}) for t in shown
        ]
        mean, low, high, _ = np.transpose(estimates)
        axes.errorbar(
            [t.candidate.size for t in shown], mean, np.abs([mean - low, high - mean]), elinewidth=0.7, **look
        )

    if others := [
        t for t in trials if t.candidate.fs != KEEP_ALL and t.candidate not in [c.candidate for c in curve]
    ]:
        sizes, scores = [t.candidate.size for t in others], [sign * t.mean for t in others]
        axes.plot(sizes, scores, "o", color=PALE, label="other trials")
    if curve:
        draw(curve, color=BLUE, marker="o", label=f"{wrapped(curve[0].candidate.fs, 20)}, with 95% interval")
    draw([whole], color=INK, marker="s", linestyle="", label="all columns")
    if result.fs == KEEP_NONE:
        axes.axhline(result.chance_score, color=GREY, linestyle="--", label="chance")
    else:
        axes.axhline(
            sign * (whole.mean - result.max_loss), color=GREY, linestyle="--", label="the loss allowed"
        )
        axes.plot(
            result.n_features,
            sign * result.choice.mean,
            "o",
            color=ORANGE,
            fillstyle="none",
            ms=11,
            label="recommended",
        )
    better = "" if sign > 0 else " (lower is better)"
    axes.set(xlabel="Columns kept", ylabel=yardstick.label[0].upper() + yardstick.label[1:] + better)
    axes.grid(axis="y")
    log_x(axes, "{:,g}".format, round(width * 1.5))
    figure.legend(loc="outside lower center", ncols=5 if width >= WIDTH else 2)
    return figure


def _page(result: Recommendation) -> Page:
    dataset, columns, label = result.problem.dataset, result.columns, result.rule.yardstick.label
    caption = (
        "Scores on the folds of the search on all rows. The best of them flatter, since they were chosen for "
        "being best. The estimate at the top does not."
    )
    meaning = (
        f"Importance is how much {label} on held-out rows suffers when the column is shuffled. Chosen is the "
        f"share of the {len(result.outer)} folds whose own search kept it."
    )
    is_leak, is_kept = columns["likely_leak"], columns["kept"]
    tables: list[Block] = [
        _table(name, text, columns[rows])
        for name, rows, text in [
            ("leaks", is_leak, "Likely leaks. Check that each is known when a prediction is due."),
            ("kept", is_kept & ~is_leak, f"The columns to keep, best first. {meaning}"),
            ("dropped", ~is_kept & ~is_leak, "The columns to drop."),
        ]
        if rows.any()
    ]
    sections = [
        Section("Score against size", [Chart("score-by-size", caption, partial(size_figure, result))]),
        Section("The columns", tables),
        Section("Method", [*_method(result), *dataset.notes, *result.failures, *result.notes]),
    ]
    return Page("Which columns to keep", f"{dataset.name}: {dataset.describe()}.", result.verdict, sections)


def _table(name: str, caption: str, columns: pd.DataFrame) -> Table:
    if len(columns) > MAX_ROWS:
        caption += f" These are the first {MAX_ROWS} of {len(columns):,}; columns.csv has all."
    cells = _cells(columns.head(MAX_ROWS))
    is_shown = (cells != "").any() & (cells != "selected").any()
    is_shown["Kept"], is_shown["Chosen"] = name == "leaks", name != "dropped"
    n_numbers = is_shown[["Importance", "Chosen"]].sum()
    return Table(name, caption, cells.loc[:, is_shown], text_columns=is_shown.sum() - n_numbers)


def _method(result: Recommendation) -> list[str]:
    candidates = [trial.candidate for trial in result.final.trials]
    selectors = ", ".join(sorted({each.fs for each in candidates} - {KEEP_ALL})) or "none"
    models = ", ".join(sorted({each.classifier for each in candidates}))
    return [
        f"The estimate comes from {result.problem.split_reason}",
        f"Within each fold's training rows, a whole search compared the selectors ({selectors}), the models "
        f"({models}) and the sizes. It looked for the smallest list that is shown to lose at most "
        f"{result.max_loss:g} in {result.rule.yardstick.label} against all columns. One more search, on all "
        "rows, chose the list.",
    ]


def _cells(columns: pd.DataFrame) -> pd.DataFrame:
    stand_ins, importance = columns["interchangeable_with"], columns["importance"]
    decimals = (
        int(np.clip(2 - np.floor(np.log10(importance.abs().max() or 1)), 0, 12)) if importance.count() else 0
    )
    return pd.DataFrame(
        {
            "Column": columns["column"],
            "Kept": columns["kept"].map({True: "yes", False: "no"}),
            "Reason": columns["reason"],
            "Interchangeable with": stand_ins.where(
                stand_ins.str.len() <= MAX_CELL, stand_ins.str[:MAX_CELL] + "…"
            ),
            "Importance": importance.map(f"{{:z,.{decimals}f}}".format, na_action="ignore").fillna(""),
            "Chosen": columns["frequency"].map("{:.0%}".format),
        }
    )


def _frequency_figure(result: Recommendation) -> Figure:
    frequency = result.frequency
    frequency = frequency[(frequency > 0) | frequency.index.isin(result.features)]
    shown = frequency.head(MAX_BARS)
    figure = Figure(figsize=(WIDTH, 1.3 + 0.24 * len(shown)), layout="constrained")
    axes = figure.subplots()
    kept = shown.index.isin(result.features)
    for rows, colour, label in [(kept, BLUE, "recommended"), (~kept, PALE, "not recommended")]:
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
