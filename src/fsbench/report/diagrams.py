"""The two figures with a form of their own: critical differences and Pareto fronts."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fsbench.analysis.effects import GAIN
from fsbench.analysis.matching import ALL_FEATURES, is_reference
from fsbench.analysis.ranking import Comparison
from fsbench.report import style, wording
from fsbench.report.style import BLUE, GREY, INK, WIDTH

_RING: dict = {"marker": "o", "linestyle": "", "markersize": 9, "markerfacecolor": "none", "color": GREY}


def critical_difference(result: Comparison) -> Figure:
    """Demšar's diagram, best on the left. Heights are in inches below the rank axis."""
    order, ranks, k = result.order, result.mean_ranks, len(result.order)
    labels = {name: style.wrapped(f"{name} ({ranks[name]:.2f})") for name in order}
    step = 0.06 + 0.13 * style.line_count(labels.values())
    first_label = 0.2 + 0.085 * len(result.groups)
    left = (k + 1) // 2
    top, bottom = -0.6, first_label + step * (left - 0.3)
    margin = 0.25 + 0.068 * max(len(line) for label in labels.values() for line in label.splitlines())

    figure = Figure((WIDTH, bottom - top))
    ax = figure.add_axes((margin / WIDTH, 0, 1 - 2 * margin / WIDTH, 1), xlim=(1, k), ylim=(bottom, top))
    ax.set_axis_off()

    def line(xs: list, ys: list, colour: str = INK, width: float = 0.7, **more: object) -> None:
        ax.plot(xs, ys, color=colour, linewidth=width, clip_on=False, **more)  # type: ignore[arg-type]

    line([1, k], [0, 0])
    for tick in range(1, k + 1, -(-k // 15)):
        line([tick, tick], [0, -0.05])
        ax.text(tick, -0.08, str(tick), ha="center", va="bottom")
    ruler = [1, min(1 + result.critical_difference, k)]
    line(ruler, [-0.32, -0.32], marker="|", markersize=5)
    ax.text(1, -0.39, f"Critical difference {result.critical_difference:.2f}", va="bottom")
    ax.text(k, -0.39, "Mean rank, 1 is best", ha="right", va="bottom", color=GREY)

    overhang = 0.1 * (k - 1) / (WIDTH - 2 * margin)
    for place, name in enumerate(order):
        side, row = (-1, place) if place < left else (1, k - 1 - place)
        edge, depth = (1 if side < 0 else k) + side * overhang, first_label + row * step
        reference = is_reference(name)
        line([ranks[name], ranks[name], edge], [0, depth, depth], GREY, linestyle="--" if reference else "-")
        font = {"ha": "right" if side < 0 else "left", "style": "italic" if reference else "normal"}
        ax.text(edge + side * overhang / 2, depth, labels[name], va="center", fontdict=font)
    for row, group in enumerate(result.groups):
        line([ranks[group[0]], ranks[group[-1]]], [0.12 + 0.085 * row] * 2, BLUE, 3, solid_capstyle="round")
    return figure


def pareto(points: pd.DataFrame) -> Figure:
    """A panel for each classifier, with a step line along the front."""
    looks = {name: look | {"linestyle": ""} for name, look in style.styles(points["fs"]).items()}
    panels = points.groupby("classifier")
    figure, axes = style.panel_grid(len(panels), min(len(panels), 2), list(looks))
    for ax, (classifier, own) in zip(axes, panels, strict=True):
        front = own[own["on_front"]]
        ax.step(front["relative_time"], front[GAIN], where="post", color=GREY, linewidth=0.9)
        ax.plot(front["relative_time"], front[GAIN], **_RING)
        for name, options in own.groupby("fs"):
            size = 7 if name == ALL_FEATURES else 4.5
            ax.plot(options["relative_time"], options[GAIN], markersize=size, **looks[str(name)])
        span = np.array([own["relative_time"].min() / 1.2, own["relative_time"].max() * 1.2])
        ax.set(xlim=span, ymargin=0.08, title=style.wrapped(classifier, 42))
        style.log_x(ax, lambda value: f"{wording.digits(value)}×")
    x_label = "Time to select, train and predict, relative to all features (log scale)"
    return style.finish_grid(figure, looks, x_label, "Gain in balanced accuracy")
