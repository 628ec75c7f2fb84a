"""The look that all figures share. Series differ in marker as well as in colour."""

import textwrap
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import lru_cache

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from fsbench.analysis.matching import ALL_FEATURES, is_reference
from fsbench.report.wording import as_label

WIDTH, COLUMN = 6.9, 3.3  # inches: the text of a two-column page, and one of its columns
INK, GREY, BLUE = "#1a1a1a", "#767676", "#0072B2"
# Okabe and Ito's colour-blind safe set, with a dark blue and a brown for its black and yellow.
COLOURS = [BLUE, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#8C510A"]
LETTER = 0.068  # inches: about the width of a letter
_MARKERS = "os^Dv<>*"
_STYLE = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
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
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.8,
    "legend.labelspacing": 0.25,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text, in any script that the browser can show
    "svg.hashsalt": "fsbench",
}
# A face like Times suits a paper, and takes a third of the time to embed. It is narrower, so layouts hold.
PDF_FONT = {"font.sans-serif": ["STIXGeneral", "DejaVu Sans"]}
Format = Callable[[float], str]


def house_style() -> AbstractContextManager:
    """A context in which figures get our look, whatever the user's own settings.

    Returns
    -------
    AbstractContextManager
    """
    return matplotlib.style.context(["default", _STYLE])


def wrapped(name: object, width: int = 28) -> str:
    """A name as a label, in lines of at most `width` characters.

    Parameters
    ----------
    name : object
    width : int

    Returns
    -------
    str
    """
    return textwrap.fill(as_label(name), width)


def extent(labels: Iterable[str]) -> tuple[float, int]:
    """The inches that the widest of `labels` takes, and the lines that the tallest does.

    Parameters
    ----------
    labels : Iterable[str]

    Returns
    -------
    tuple[float, int]
    """
    lines = [label.split("\n") for label in labels]
    return max(_inches(line) for own in lines for line in own), max(map(len, lines))


@lru_cache(1000)
def _inches(line: str) -> float:
    return TextToPath().get_text_width_height_descent(line, FontProperties(size=8), ismath=False)[0] / 72


def styles(names: Iterable[str]) -> dict[str, dict]:
    """A look for each series. The references are black or grey, and broken.

    Parameters
    ----------
    names : Iterable[str]

    Returns
    -------
    dict[str, dict]
    """
    names = sorted(set(names), key=str.casefold)
    looks = {
        name: {"color": COLOURS[i % len(COLOURS)], "marker": _MARKERS[i % len(_MARKERS)]}
        for i, name in enumerate(name for name in names if not is_reference(name))
    }
    for name in filter(is_reference, names):
        colour, marker, line = (INK, "", "--") if name == ALL_FEATURES else (GREY, "x", ":")
        looks[name] = {"color": colour, "marker": marker, "linestyle": line}
    return looks


def ticks(axis: Axis, form: Format) -> None:
    """Label the major ticks of `axis` with `form`, and no others.

    Parameters
    ----------
    axis : Axis
    form : callable
    """
    axis.set_major_formatter(FuncFormatter(lambda value, _: form(value)))
    axis.set_minor_formatter(NullFormatter())


def log_x(ax: Axes, form: Format, most: int) -> None:
    """Make the x axis logarithmic, with about `most` ticks at round values.

    Parameters
    ----------
    ax : Axes
    form : callable
    most : int
    """
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    steps = (1,) if high / low > 10 ** (most / 3) else (1, 2, 5)
    even = MaxNLocator(most, steps=[1, 2, 5, 10])  # a narrow range may hold just one of those steps
    ax.xaxis.set_major_locator(LogLocator(subs=steps, numticks=most + 1) if high / low > 5 else even)
    ax.minorticks_off()
    ticks(ax.xaxis, form)
