"""The look that all figures share. Series differ in marker as well as in colour."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from fsbench.analysis.matching import ALL_FEATURES, is_reference

WIDTH = 6.9  # inches: the text width of a two-column page
INK, GREY, BLUE = "#1a1a1a", "#767676", "#0072B2"
# Okabe and Ito's colour-blind safe set, with a dark blue and a brown for its black and yellow.
_COLOURS = [BLUE, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#8C510A"]
_MARKERS = "os^Dv<>*PXh"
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
    for look in list(looks.values())[len(_COLOURS) :]:  # the colours come round again
        look |= {"markerfacecolor": "white", "linestyle": "-."}
    for name in filter(is_reference, names):
        colour, marker, line = (INK, "+", "--") if name == ALL_FEATURES else (GREY, "x", ":")
        looks[name] = {"color": colour, "marker": marker, "linestyle": line}
    return looks


def ticks(axis: Axis, form: Format) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: form(value)))
    axis.set_minor_formatter(NullFormatter())


def log_x(ax: Axes, form: Format) -> None:
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    steps = (1,) if high / low > 60 else (1, 2, 5) if high / low > 6 else (1, 1.5, 2, 3, 5, 7)
    even = MaxNLocator(5, steps=[1, 2, 5, 10])  # a narrow range may hold just one of those steps
    ax.xaxis.set_major_locator(LogLocator(subs=steps, numticks=8) if high / low > 3 else even)
    ax.minorticks_off()
    ticks(ax.xaxis, form)


def panel_grid(count: int, columns: int, series: Sequence[str], **shared: bool | str) -> tuple[Figure, list]:
    """`count` panels in rows of `columns`, with room for a legend of `series` above."""
    rows = -(-count // columns)
    legend_rows = -(-len(series) // _legend_columns(series)) * line_count(series)
    height = rows * (2.5 if columns <= 2 else 2.1) + 0.3 + 0.17 * legend_rows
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
    handles = [Line2D([], [], **look) for look in looks.values()]
    names = list(looks)
    figure.legend(handles, map(wrapped, names), loc="outside upper center", ncols=_legend_columns(names))
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    return figure
