"""Figures from plain tables. Each takes its width in inches first."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, offset_copy

from fsbench.analysis.matching import is_reference
from fsbench.analysis.ranking import Comparison
from fsbench.report.style import BLUE, GREY, INK, LETTER, WIDTH, Format, extent, log_x, styles, ticks, wrapped
from fsbench.report.wording import tick

_STEPS = [1, 2, 5, 10]
_LINE = 0.135  # inches: the height of a line of text


def curves(
    width: float,
    panels: Mapping[str, pd.DataFrame],
    x: tuple[str, Format],
    y: tuple[str, Format],
    *,
    bands: Mapping[str, pd.DataFrame] | None = None,
    zero: bool = False,
) -> Figure:
    """Draw series against x in one or more panels, which share their y axis.

    Parameters
    ----------
    width : float
        In inches.
    panels : dict
        A table of series × x values under each title.
    x, y : (str, callable)
        The label and the tick format.
    bands : dict, optional
        In like tables, how far to shade above and below some of the series.
    zero : bool
        Whether to mark y = 0.

    Returns
    -------
    Figure
    """
    looks = styles(name for table in panels.values() for name in table.index)
    rows = ceil(len(panels) / (4 if width == WIDTH else 2))
    columns = ceil(len(panels) / rows)
    figure = Figure()
    axes = [figure.add_subplot(rows, columns, 1)]
    axes += [figure.add_subplot(rows, columns, i + 1, sharey=axes[0]) for i in range(1, len(panels))]
    axes[0].yaxis.set_major_locator(MaxNLocator(6, steps=_STEPS, min_n_ticks=3))
    ticks(axes[0].yaxis, y[1])
    inches = (width - 0.7) / columns
    for place, (ax, (title, table)) in enumerate(zip(axes, panels.items(), strict=True)):
        places = _x_axis(ax, list(table.columns), x[1], inches)
        # A slight sideways shift keeps series with equal values from hiding each other.
        shifts = np.linspace(-3, 3, len(table) + 2)[1:-1]
        for shift, name, values in zip(shifts, table.index, table.to_numpy(), strict=True):
            (line,) = ax.plot(places, values, **looks[name])
            line.set_transform(offset_copy(ax.transData, figure, x=shift, units="points"))
            if bands and name in bands[title].index:
                half = bands[title].loc[name].to_numpy()
                ax.fill_between(places, values - half, values + half, fc=line.get_color(), alpha=0.12)
        if zero:
            ax.axhline(0, color=INK, linewidth=0.7, zorder=1)
        ax.set_title(wrapped(title, int(inches / LETTER)), y=1, pad=4)
        ax.grid(axis="y")
        ax.tick_params(labelleft=place % columns == 0)
    _lay_out(figure, width, rows, inches, looks, x[0], y)
    return figure


def _lay_out(
    figure: Figure, width: float, rows: int, inches: float, looks: dict, x_label: str, y: tuple[str, Format]
) -> None:
    """Fit the legend and labels around panels `inches` wide. A layout engine would double a curve's time."""
    axes = figure.axes
    titles = [ax.get_title() for ax in axes]
    labels = [wrapped(name, 20) for name in looks]
    label_width, label_lines = extent(labels)
    labels_per_row = max(int(width / (label_width + 0.38)), 1)
    legend_rows = ceil(len(labels) / labels_per_row) if len(labels) > 1 else 0
    above = 0.08 + (_LINE * extent(titles)[1] if any(titles) else 0)
    below = 0.1 + _LINE * extent(tick.get_text() for ax in axes for tick in ax.get_xticklabels())[1]
    panel = min(0.55 * inches + 0.4, 2)
    legend = legend_rows * (0.02 + _LINE * label_lines) + 0.04
    height = legend + rows * (above + panel + below) + 0.17
    y_label = wrapped(y[0], int((height - legend) / LETTER))
    left = 0.18 + _LINE * extent([y_label])[1] + extent(map(y[1], axes[0].yaxis.get_majorticklocs()))[0]
    box = {
        "left": left / width,
        "right": 1 - 0.1 / width,
        "bottom": (below + 0.17) / height,
        "top": 1 - (legend + above) / height,
    }
    figure.set_size_inches(width, height)
    figure.subplots_adjust(**box, wspace=0.15 / inches, hspace=(above + below) / panel)
    figure.supxlabel(x_label, x=(box["left"] + box["right"]) / 2, y=0.03 / height)
    figure.supylabel(y_label, x=0.02 / width, y=(box["bottom"] + box["top"]) / 2, multialignment="center")
    if legend_rows:
        handles = [Line2D([], [], **look) for look in looks.values()]
        columns = ceil(len(labels) / legend_rows)
        figure.legend(handles, labels, loc="upper center", ncols=columns, borderaxespad=0)


def _x_axis(ax: Axes, values: list, form: Format, inches: float) -> np.ndarray:
    """Tick `values`, on the scale that spaces them most evenly, and return their places."""
    is_numeric = all(isinstance(value, int | float) for value in values)
    places = spread = np.array(values if is_numeric else range(len(values)), float)
    if len(places) > 2 and places[0] > 0 and _least_gap(np.log(places)) > _least_gap(places):
        ax.set_xscale("log")
        ax.minorticks_off()
        spread = np.log(places)
    labels = [wrapped(form(value), 12) for value in values]
    room = (extent(labels)[0] + 0.03) / inches * np.ptp(spread) * 1.15
    shown = [0]
    for i in range(1, len(values)):
        if spread[i] - spread[shown[-1]] >= room:
            shown.append(i)
    ax.set_xticks(places[shown], [labels[i] for i in shown])
    ax.margins(x=0.07)
    return places


def _least_gap(places: np.ndarray) -> float:
    return np.diff(places).min() / np.ptp(places)


def _rows(width: float, names: Sequence) -> tuple[Figure, Axes]:
    """A panel with a row for each name, the first at the top."""
    labels = [wrapped(name, int(width * 0.45 / LETTER)) for name in names]
    figure = Figure((width, 0.7 + len(names) * (0.07 + _LINE * extent(labels)[1])), layout="constrained")
    ax = figure.add_subplot()
    ax.set_yticks(range(len(names)), labels)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(axis="x")
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(int(width * 1.3), steps=_STEPS, min_n_ticks=3))
    return figure, ax


def strips(
    width: float, scores: pd.DataFrame, centres: pd.Series, label: str, log: Format | None = None
) -> Figure:
    """A dot for each dataset and a bar at each method's centre, in the order of `centres`.

    Parameters
    ----------
    width : float
        In inches.
    scores : DataFrame
        Datasets × methods.
    centres : Series
    label : str
    log : callable or None
        The tick format, for a logarithmic axis.

    Returns
    -------
    Figure
    """
    figure, ax = _rows(width, list(centres.index))
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, (len(scores), 1))
    places = np.arange(len(centres))
    dots = scores[centres.index].to_numpy().ravel(), (places + jitter).ravel()
    ax.plot(*dots, "o", color=BLUE, alpha=0.45, markeredgewidth=0, markersize=4)
    ax.plot(centres, places, "|", color=INK, markersize=10, markeredgewidth=1.6)
    figure.supxlabel(label)
    if log:
        log_x(ax, log, round(width))
    return figure


def intervals(width: float, table: pd.DataFrame, x: tuple[str, Format], reference: float = 0) -> Figure:
    """Estimates with their intervals.

    Parameters
    ----------
    width : float
        In inches.
    table : DataFrame
        A row per name. The columns are the estimate, its low end and its high end.
    x : tuple[str, callable]
        The label and the tick format.
    reference : float
        Where to draw a line.

    Returns
    -------
    Figure
    """
    figure, ax = _rows(width, list(table.index))
    estimate, low, high = table.to_numpy().T
    ax.axvline(reference, color=INK, linewidth=0.7)
    ax.hlines(range(len(table)), low, high, color=BLUE)
    ax.plot(estimate, range(len(table)), "o", color=BLUE, markersize=4.5)
    ticks(ax.xaxis, x[1])
    figure.supxlabel(wrapped(x[0], int(width / LETTER)))
    return figure


def labelled_points(
    width: float, points: pd.DataFrame, x: tuple[str, Format], y_label: str, larger_is_better: bool
) -> Figure:
    """Each row's two values as a point beside its name, on a logarithmic x axis, with the best at the top.

    Parameters
    ----------
    width : float
        In inches.
    points : DataFrame
    x : tuple[str, callable]
        The label and the tick format.
    y_label : str
    larger_is_better : bool

    Returns
    -------
    Figure
    """
    height = 2.5 + 0.05 * len(points)
    figure = Figure((width, height), dpi=72)  # so that a pixel is a point
    ax = figure.add_axes((0.68 / width, 0.42 / height, 1 - 0.85 / width, 1 - 0.5 / height))
    ax.set_xscale("log")
    low, high = np.log(points.iloc[:, 0].agg(["min", "max"]))
    margin = max(0.15 * (high - low), np.log(2) - (high - low) / 2)  # near values must not look far apart
    ax.set(xlim=np.exp([low - margin, high + margin]), ymargin=0.12)
    colours = [GREY if is_reference(name) else BLUE for name in points.index]
    ax.scatter(points.iloc[:, 0], points.iloc[:, 1], s=18, color=colours)
    log_x(ax, x[1], round(width))
    ticks(ax.yaxis, tick)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=_STEPS, min_n_ticks=3))
    ax.set(xlabel=x[0], ylabel=y_label, ylim=ax.get_ylim()[:: 1 if larger_is_better else -1])
    ax.grid()

    spots = ax.transData.transform(points.to_numpy())
    taken = [Bbox([spot - 3, spot + 3]) for spot in spots]
    for (name, point), spot in zip(points.iterrows(), spots, strict=True):
        label = wrapped(name, 20)
        inches, lines = extent([label])
        box = _free_box(spot, np.array([inches, _LINE * lines]) * 36, taken, ax.bbox)
        taken.append(box)
        line = (
            None
            if box.padded(8).contains(*spot)
            else {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0}
        )
        offset = box.get_points().mean(axis=0) - spot
        text = ax.annotate(label, tuple(point), offset, textcoords="offset points", arrowprops=line)
        text.set(ha="center", va="center", bbox={"pad": 0, "alpha": 0})
    return figure


def _free_box(spot: np.ndarray, half_size: np.ndarray, taken: list[Bbox], within: Bbox) -> Bbox:
    """The nearest place around `spot` for a label, or else the one that covers least."""
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
    centres = [spot + side * (half_size + gap) for gap, side in product(range(5, 60, 9), sides)]
    boxes = [Bbox([centre - half_size, centre + half_size]) for centre in centres]
    return min(
        boxes, key=lambda box: box.count_overlaps(taken) + 9 * (4 - within.count_contains(box.corners()))
    )


def critical_difference(width: float, result: Comparison) -> Figure:
    """Demšar's diagram, best on the left. Heights are in inches below the rank axis.

    Parameters
    ----------
    width : float
        In inches.
    result : Comparison

    Returns
    -------
    Figure
    """
    order, ranks, k = result.order, result.mean_ranks, len(result.order)
    labels = {
        name: f"{wrapped(name)} ({ranks[name]:.2f})" if width == WIDTH else wrapped(name, 13)
        for name in order
    }
    label_width, label_lines = extent(labels.values())
    step, margin = 0.05 + _LINE * label_lines, min(0.15 + label_width, 0.4 * width)
    first_label = 0.2 + 0.085 * len(result.groups)
    left = (k + 1) // 2
    top, bottom = -0.55, first_label + step * (left - 0.3)

    figure = Figure((width, bottom - top))
    ax = figure.add_axes((margin / width, 0, 1 - 2 * margin / width, 1), xlim=(1, k), ylim=(bottom, top))
    ax.set_axis_off()

    def line(xs: list, ys: list, colour: str = INK, thickness: float = 0.7, **more: object) -> None:
        ax.plot(xs, ys, color=colour, linewidth=thickness, clip_on=False, **more)  # type: ignore[arg-type]

    line([1, k], [0, 0])
    for rank in range(1, k + 1, ceil(k / int((width - 2 * margin) / 0.16))):
        line([rank, rank], [0, -0.05])
        ax.text(rank, -0.08, str(rank), ha="center", va="bottom")
    line([1, min(1 + result.critical_difference, k)], [-0.3, -0.3], marker="|", markersize=5)
    ax.text(1, -0.37, f"Critical difference {result.critical_difference:.2f}", va="bottom")
    overhang = 0.08 * (k - 1) / (width - 2 * margin)
    ax.text(1 - 1.5 * overhang, -0.08, "Mean rank", ha="right", va="bottom", color=GREY)

    for place, name in enumerate(order):
        side, row = (-1, place) if place < left else (1, k - 1 - place)
        edge, depth = (1 if side < 0 else k) + side * overhang, first_label + row * step
        reference = is_reference(name)
        line([ranks[name], ranks[name], edge], [0, depth, depth], GREY, linestyle="--" if reference else "-")
        font = {"ha": "right" if side < 0 else "left", "color": GREY if reference else INK}
        ax.text(edge + side * overhang / 2, depth, labels[name], va="center", fontdict=font)
    for row, group in enumerate(result.groups):
        line([ranks[group[0]], ranks[group[-1]]], [0.12 + 0.085 * row] * 2, BLUE, 3, solid_capstyle="round")
    return figure
