"""Figures from plain tables. Each takes its width in inches first."""

from collections.abc import Mapping, Sequence
from itertools import product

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

_LINE = 0.135  # inches: the height of a line of text


def curves(
    width: float,
    panels: Mapping[str, pd.DataFrame],
    x: tuple[str, Format],
    y: tuple[str, Format],
    *,
    bands: Mapping[str, pd.DataFrame] | None = None,
    zero: bool = False,
    sharey: bool = True,
) -> Figure:
    """A titled panel for each series × x-values table. `x` and `y` are a label and a tick format.

    `bands` holds, in like tables, how far to shade above and below the curves of some series.
    """
    looks = styles(name for table in panels.values() for name in table.index)
    labels = [wrapped(name, 20) for name in looks] if len(looks) > 1 else []
    label_width, label_lines = extent(labels or [""])
    legend_rows = -(-len(labels) // max(int(width / (label_width + 0.36)), 1))
    rows = -(-len(panels) // (4 if width == WIDTH else 2))
    columns = -(-len(panels) // rows)
    height = rows * min(0.62 * width / columns + 0.45, 2.3) + 0.2 + _LINE * 1.1 * legend_rows * label_lines
    figure = Figure((width, height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharey=sharey).flat)
    for spare in axes[len(panels) :]:
        spare.remove()
    for ax, (title, table) in zip(axes, panels.items(), strict=False):
        places = _x_axis(ax, list(table.columns), x[1], (width - 0.7) / columns)
        # A slight sideways shift keeps series with equal values from hiding each other.
        for shift, (name, values) in zip(
            np.linspace(-3, 3, len(table) + 2)[1:], table.iterrows(), strict=False
        ):
            shifted = offset_copy(ax.transData, figure, x=shift, units="points")
            ax.plot(places, values, **looks[str(name)])[0].set_transform(shifted)
            if bands and name in bands[title].index:
                half = bands[title].loc[name]
                colour = looks[str(name)]["color"]
                ax.fill_between(places, values - half, values + half, color=colour, alpha=0.12, linewidth=0)
        if zero:
            ax.axhline(0, color=INK, linewidth=0.7, zorder=1)
        ax.set_title(wrapped(title, int((width - 0.6) / columns / LETTER)), y=1)
        ax.grid(axis="y")
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ticks(ax.yaxis, y[1])
    if labels:
        handles = [Line2D([], [], **look) for look in looks.values()]
        figure.legend(handles, labels, loc="outside upper center", ncols=-(-len(labels) // legend_rows))
    figure.supxlabel(wrapped(x[0], int(width / LETTER)))
    figure.supylabel(wrapped(y[0], int(height / LETTER)), multialignment="center")
    return figure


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


def _rows(width: float, names: Sequence, columns: int = 1) -> tuple[Figure, list]:
    """Side-by-side panels with a row for each name, the first at the top."""
    labels = [wrapped(name, int(width * 0.45 / LETTER)) for name in names]
    figure = Figure((width, 0.7 + len(names) * (0.05 + _LINE * extent(labels)[1])), layout="constrained")
    axes = list(figure.subplots(1, columns, sharey=True, squeeze=False).flat)
    axes[0].set_yticks(range(len(names)), labels)
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    for ax in axes:
        ax.grid(axis="x")
        ax.tick_params(axis="y", length=0)
        ax.xaxis.set_major_locator(MaxNLocator(max(int(width * 1.3 / columns), 2), steps=[1, 2, 5, 10]))
    return figure, axes


def strips(
    width: float, scores: pd.DataFrame, centres: pd.Series, label: str, log: Format | None = None
) -> Figure:
    """A dot for each dataset and a bar at each method's centre, in the order of `centres`."""
    figure, (ax,) = _rows(width, list(centres.index))
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, (len(scores), 1))
    places = np.arange(len(centres))
    dots = scores[centres.index].to_numpy().ravel(), (places + jitter).ravel()
    ax.plot(*dots, "o", color=BLUE, alpha=0.45, markeredgewidth=0, markersize=4)
    ax.plot(centres, places, "|", color=INK, markersize=10, markeredgewidth=1.6)
    figure.supxlabel(label)
    if log:
        log_x(ax, log, round(width))
    return figure


def intervals(
    width: float, panels: Mapping[str, pd.DataFrame], x: tuple[str, Format], reference: float = 0
) -> Figure:
    """Estimates with their intervals. Each table's columns are the estimate, its low end and its high end."""
    names = list(next(iter(panels.values())).index)
    figure, axes = _rows(width, names, len(panels))
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        estimate, low, high = table.reindex(names).to_numpy().T
        ax.axvline(reference, color=INK, linewidth=0.7)
        ax.hlines(range(len(names)), low, high, color=BLUE)
        ax.plot(estimate, range(len(names)), "o", color=BLUE, markersize=4.5)
        ax.set_title(title)
        ticks(ax.xaxis, x[1])
    figure.supxlabel(wrapped(x[0], int(width / LETTER)))
    return figure


def labelled_points(
    width: float, points: pd.DataFrame, x: tuple[str, Format], y_label: str, larger_is_better: bool
) -> Figure:
    """Each row's two values as a point beside its name, on a logarithmic x axis, with the best at the top."""
    height = 2.5 + 0.05 * len(points)
    figure = Figure((width, height), dpi=72)  # so that a pixel is a point
    ax = figure.add_axes((0.68 / width, 0.42 / height, 1 - 0.85 / width, 1 - 0.5 / height))
    ax.set_xscale("log")
    ax.margins(0.15, 0.12)
    ax.scatter(
        *points.to_numpy().T, s=18, color=[GREY if is_reference(name) else BLUE for name in points.index]
    )
    log_x(ax, x[1], round(width))
    ticks(ax.yaxis, tick)
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.set(xlabel=x[0], ylabel=y_label, ylim=ax.get_ylim()[:: 1 if larger_is_better else -1])
    ax.grid()

    spots = ax.transData.transform(points.to_numpy())
    taken = [Bbox([spot - 3, spot + 3]) for spot in spots]
    for (name, point), spot in zip(points.iterrows(), spots, strict=True):
        label = wrapped(name, 20)
        inches, lines = extent([label])
        box = _free_box(spot, np.array([inches, _LINE * lines]) * 36, taken, ax.bbox)
        taken.append(box)
        line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0}
        far = not box.padded(8).contains(*spot)
        place = {
            "textcoords": "offset points",
            "ha": "center",
            "va": "center",
            "bbox": {"pad": 0, "alpha": 0},
        }
        ax.annotate(
            label,
            tuple(point),
            box.get_points().mean(axis=0) - spot,
            arrowprops=line if far else None,
            **place,
        )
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
    """Demšar's diagram, best on the left. Heights are in inches below the rank axis."""
    order, ranks, k = result.order, result.mean_ranks, len(result.order)
    labels = {
        name: f"{wrapped(name)} ({ranks[name]:.2f})" if width == WIDTH else wrapped(name, 13)
        for name in order
    }
    label_width, label_lines = extent(labels.values())
    step, margin = 0.05 + _LINE * label_lines, 0.15 + label_width
    first_label = 0.2 + 0.085 * len(result.groups)
    left = (k + 1) // 2
    top, bottom = -0.55, first_label + step * (left - 0.3)

    figure = Figure((width, bottom - top))
    ax = figure.add_axes((margin / width, 0, 1 - 2 * margin / width, 1), xlim=(1, k), ylim=(bottom, top))
    ax.set_axis_off()

    def line(xs: list, ys: list, colour: str = INK, thickness: float = 0.7, **more: object) -> None:
        ax.plot(xs, ys, color=colour, linewidth=thickness, clip_on=False, **more)  # type: ignore[arg-type]

    line([1, k], [0, 0])
    for rank in range(1, k + 1, -(-k // int((width - 2 * margin) / 0.16))):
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
