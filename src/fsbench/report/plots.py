"""Curves, strips, intervals and heat maps, from plain tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsbench.report.style import (
    BLUE,
    INK,
    WIDTH,
    Format,
    finish_grid,
    line_count,
    log_x,
    panel_grid,
    styles,
    ticks,
    wrapped,
)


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
        ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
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
    longest = min(max(len(str(name)) for name in first.columns), 28)
    crowded = longest * first.shape[1] > 64
    slant: dict = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    labels_height = 0.6 + 0.04 * longest * crowded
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
        ax.set_xticks(columns + 0.5, map(wrapped, table.columns), **slant)
        ax.set_yticks(rows + 0.5, map(wrapped, table.index))
        ax.invert_yaxis()
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        ax.set_title(title)
    return figure
