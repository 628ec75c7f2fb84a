"""The figures. Series differ in marker as well as in colour, and the colours are Okabe and Ito's."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from fsbench.analysis.matching import ALL_FEATURES, is_reference

WIDTH = 6.9  # inches: the text width of a two-column page
INK, GREY, BLUE = "#1a1a1a", "#767676", "#0072B2"
_COLOURS = [BLUE, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#8C510A"]
_MARKERS = "os^DvPX*<>h"
_STYLE = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 8,
    "axes.titlesize": 8.5,
    "figure.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.8,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "fsbench",
}
Format = Callable[[float], str]


def house_style() -> AbstractContextManager:
    return matplotlib.style.context(["default", _STYLE])


def wrapped(name: object, width: int = 28) -> str:
    return textwrap.fill(str(name), width)


def line_count(names: Iterable) -> int:
    """The lines that the longest of `names` takes as a label."""
    return max(wrapped(name).count("\n") + 1 for name in names)


def styles(names: Iterable[str]) -> dict[str, dict]:
    """A look for each series. The references are black or grey, and broken."""
    names = sorted(set(names))
    looks = {
        name: {"color": _COLOURS[i % len(_COLOURS)], "marker": _MARKERS[i % len(_MARKERS)]}
        for i, name in enumerate(name for name in names if not is_reference(name))
    }
    for name in filter(is_reference, names):
        colour, marker, line = (INK, "+", "--") if name == ALL_FEATURES else (GREY, "x", ":")
        looks[name] = {"color": colour, "marker": marker, "linestyle": line}
    return looks


def ticks(axis: matplotlib.axis.Axis, form: Format) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: form(value)))
    axis.set_minor_formatter(NullFormatter())


def log_x(ax: Axes, form: Format) -> None:
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1,) if high / low > 60 else (1, 2, 5), numticks=8))
    ax.minorticks_off()
    ticks(ax.xaxis, form)


def panel_grid(count: int, columns: int, series: Sequence[str], **shared: bool | str) -> tuple[Figure, list]:
    """`count` panels in rows of `columns`, with room for a legend of `series` above."""
    rows = -(-count // columns)
    legend_rows = -(-len(series) // _legend_columns(series)) * line_count(series)
    height = rows * (2.5 if columns <= 2 else 1.8) + 0.3 + 0.17 * legend_rows
    figure = Figure((WIDTH if columns > 1 else 5.2, height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)  # type: ignore[call-overload]
    for spare in axes[count:]:
        spare.remove()
    for ax in axes[:count]:
        ax.grid(axis="y")
    return figure, axes[:count]


def _legend_columns(series: Sequence[str]) -> int:
    longest = min(max(map(len, series)), 28)
    rows = -(-len(series) // (78 // (longest + 7)))
    return -(-len(series) // rows)


def finish_grid(figure: Figure, looks: dict[str, dict], x_label: str, y_label: str) -> Figure:
    handles = [matplotlib.lines.Line2D([], [], **look) for look in looks.values()]
    names = list(looks)
    figure.legend(handles, map(wrapped, names), loc="outside upper center", ncols=_legend_columns(names))
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    return figure


def curves(
    panels: dict[str, pd.DataFrame],
    columns: int,
    x: tuple[str, Format],
    y: tuple[str, Format],
    *,
    zero: bool = False,
    limits: tuple[float, float] | None = None,
    sharey: bool | str = "row",
) -> Figure:
    """A titled panel for each series × x-values table. `x` and `y` are a label and a tick format."""
    looks = styles(name for table in panels.values() for name in table.index)
    figure, axes = panel_grid(len(panels), columns, list(looks), sharey=sharey)
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        places = np.arange(table.shape[1])
        # A slight sideways shift keeps series with equal values from hiding each other.
        shifts = np.linspace(-0.1, 0.1, len(table) + 2)[1:-1]
        for shift, (name, values) in zip(shifts, table.iterrows(), strict=True):
            ax.plot(places + shift, values, **looks[str(name)])
        step = -(-len(places) * columns // 24)
        ax.set_xticks(places[::step], [x[1](value) for value in table.columns[::step]])
        ax.set_title(wrapped(title, 84 // columns))
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ticks(ax.yaxis, y[1])
        if zero:
            ax.axhline(0, color=INK, linewidth=0.7, zorder=1)
        if limits:
            ax.set_ylim(limits)
    return finish_grid(figure, looks, x[0], y[0])


def _rows(names: Sequence, columns: int = 1) -> tuple[Figure, list]:
    """Side-by-side panels with a row for each name, the first at the top."""
    height = 0.75 + len(names) * (0.09 + 0.13 * line_count(names))
    figure = Figure((WIDTH, height), layout="constrained")
    axes = list(figure.subplots(1, columns, sharey=True, squeeze=False).flat)
    axes[0].set_yticks(range(len(names)), [wrapped(name) for name in names])
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    for ax in axes:
        ax.grid(axis="x")
        ax.tick_params(axis="y", length=0)
    return figure, axes


def strips(scores: pd.DataFrame, centres: pd.Series, label: str, log: Format | None = None) -> Figure:
    """A dot for each dataset and a bar at each method's centre, in the order of `centres`."""
    figure, (ax,) = _rows(list(centres.index))
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, (len(scores), 1)) * (len(scores) > 1)
    places = np.arange(len(centres))
    dots = scores[centres.index].to_numpy().ravel(), (places + jitter).ravel()
    ax.plot(*dots, "o", color=BLUE, alpha=0.5, markeredgewidth=0, markersize=4.5)
    ax.plot(centres, places, "|", color=INK, markersize=12, markeredgewidth=1.6)
    ax.set_xlabel(label)
    if log:
        log_x(ax, log)
    return figure


def intervals(panels: dict[str, pd.DataFrame], label: str) -> Figure:
    """Estimates with their intervals. Each table's columns are the estimate, its low end and its high end."""
    names = list(next(iter(panels.values())).index)
    figure, axes = _rows(names, len(panels))
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        estimate, low, high = table.reindex(names).to_numpy().T
        ax.axvline(0, color=INK, linewidth=0.7)
        ax.hlines(range(len(names)), low, high, color=BLUE)
        ax.plot(estimate, range(len(names)), "o", color=BLUE, markersize=4.5)
        ax.set_title(title)
    figure.supxlabel(label)
    return figure


def heatmaps(panels: dict[str, pd.DataFrame]) -> Figure:
    """Shares from 0 to 1, printed in their cells; one table above the other."""
    first = next(iter(panels.values()))
    row_height = 0.07 + 0.13 * line_count(first.index)
    labels_height = 0.6 + 0.04 * min(max(len(str(name)) for name in first.columns), 28)
    size = max(WIDTH, 2 + 0.3 * first.shape[1]), len(panels) * (len(first) * row_height + labels_height)
    figure = Figure(size, layout="constrained")
    for ax, (title, table) in zip(
        figure.subplots(len(panels), squeeze=False).flat, panels.items(), strict=True
    ):
        rows, columns = np.arange(len(table)), np.arange(table.shape[1])
        ax.pcolormesh(table.to_numpy(), cmap="Blues", vmin=0, vmax=1.1, edgecolors="white", linewidth=0.5)
        for (row, column), value in np.ndenumerate(table.to_numpy()):
            colour = "white" if value > 0.65 else INK
            text = "" if np.isnan(value) else f"{value:.2f}"
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, in_layout=False)
        ax.set_xticks(
            columns + 0.5, map(wrapped, table.columns), rotation=35, ha="right", rotation_mode="anchor"
        )
        ax.set_yticks(rows + 0.5, map(wrapped, table.index))
        ax.invert_yaxis()
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        ax.set_title(title)
    return figure
