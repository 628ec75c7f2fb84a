"""Names, lists and numbers as a reader would want them written."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES
from fsbench.analysis.names import as_text

MISSING = "–"


def listed(items: Iterable, most: int = 8, conjunction: str = "and") -> str:
    """Items as "a, b and c". Beyond `most`, the last ones are counted.

    Parameters
    ----------
    items : Iterable
    most : int
    conjunction : str

    Returns
    -------
    str
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentences(*texts: str) -> str:
    """Those of `texts` that are not empty, as a paragraph.

    Parameters
    ----------
    *texts : str

    Returns
    -------
    str
    """
    return " ".join(filter(None, texts))


def subject(names: Sequence, singular: str, plural: str) -> str:
    """A few names, followed by the form of a verb that agrees with them.

    Parameters
    ----------
    names : Sequence
    singular, plural : str

    Returns
    -------
    str
    """
    return f"{listed(names, 4)} {singular if len(names) == 1 else plural}"


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 run" or "2,000 runs".

    Parameters
    ----------
    count : int
    noun : str

    Returns
    -------
    str
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    """`text` with a capital first letter, and the others as they were.

    Parameters
    ----------
    text : str

    Returns
    -------
    str
    """
    return text[:1].upper() + text[1:]


def alphabetical(name: str) -> str:
    """A key that sorts names regardless of case, and 9 before 10.

    Parameters
    ----------
    name : str

    Returns
    -------
    str
    """
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold())


def as_label(name: object) -> str:
    """A method's name outside a sentence.

    Parameters
    ----------
    name : object

    Returns
    -------
    str
    """
    return capitalised(ALL_FEATURES) if name == ALL_FEATURES else str(name)


def labelled(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    """`cells` with its index moved into a first column called `name`.

    Parameters
    ----------
    cells : DataFrame
    name : str

    Returns
    -------
    DataFrame
    """
    cells = cells.rename(index=as_label, columns=as_label).rename_axis(columns=None)
    return cells.reset_index(names=name, allow_duplicates=True)


def number(value: float, spec: str = ".2f") -> str:
    """`value` in the format `spec`, with a true minus sign, and a dash for NaN.

    Parameters
    ----------
    value : float
    spec : str

    Returns
    -------
    str
    """
    if pd.isna(value):
        return MISSING
    return format(value, re.sub(r"^[+]?", r"\g<0>z", spec)).replace("-", "−").replace("inf", "∞")


def score(value: float, like: float = 1) -> str:
    """A score to three decimals, or to four digits of `like` where that is far from 1.

    Parameters
    ----------
    value, like : float

    Returns
    -------
    str
    """
    decimals = 3 if pd.isna(like) or like == 0 else 3 - int(np.floor(np.log10(abs(like))))
    return number(value, f".{max(decimals, 0)}f" if -4 < decimals < 8 else ".3e")


def with_deviation(mean: str, deviation: str) -> str:
    """A formatted mean, with its deviation if it has one.

    Parameters
    ----------
    mean, deviation : str

    Returns
    -------
    str
    """
    return mean if MISSING in (mean, deviation) else f"{mean} ± {deviation}"


def span(low: str, high: str) -> str:
    """A formatted range, or its one value.

    Parameters
    ----------
    low, high : str

    Returns
    -------
    str
    """
    return low if low == high else f"{low} to {high}"


def digits(value: float, count: int = 2) -> str:
    """`count` significant digits, never in scientific notation.

    Parameters
    ----------
    value : float
    count : int

    Returns
    -------
    str
    """
    return np.format_float_positional(value, count, fractional=False, trim="-")


def seconds(value: float) -> str:
    """A time to two digits, in the unit that suits it.

    Parameters
    ----------
    value : float

    Returns
    -------
    str
    """
    units = [(7200, 3600, "h"), (120, 60, "min"), (0.995, 1, "s")]
    scale, unit = next(((scale, unit) for least, scale, unit in units if value >= least), (1e-3, "ms"))
    return MISSING if pd.isna(value) else f"{digits(value / scale)} {unit}"


def p_cell(value: float, alpha: float = 0) -> str:
    """A p-value for a table, starred if below `alpha`.

    Parameters
    ----------
    value : float
    alpha : float
        Level of the tests.

    Returns
    -------
    str
    """
    return ("< 0.001" if value < 0.001 else number(value, ".3f")) + ("*" if value < alpha else "")


def p_is(value: float) -> str:
    """A p-value for a sentence.

    Parameters
    ----------
    value : float

    Returns
    -------
    str
    """
    return f"p {p_cell(value)}" if value < 0.001 else f"p = {p_cell(value)}"


def size(rule: str, value: float) -> str:
    """A subset size under its rule: m^0.7, 25%, 10 or 2×.

    Parameters
    ----------
    rule : str
        Such as "power" or "count".
    value : float

    Returns
    -------
    str
    """
    text = as_text(float(value))
    sizes = {
        "power": f"m^{text}",
        "fraction": f"{value * 100:g}%",
        "relevant": f"{text}×",
        "auto": "auto",
        "arena": f"size {text}",
    }
    return MISSING if pd.isna(value) else sizes.get(rule, text)


def size_in_words(rule: str, value: float) -> str:
    """A subset size as the object of "selecting".

    Parameters
    ----------
    rule : str
        Such as "power" or "count".
    value : float

    Returns
    -------
    str
    """
    if rule == "auto":
        return "as many features as the selector chooses"
    tails = {
        "power": "of the m features",
        "fraction": "of the features",
        "relevant": "the relevant count",
        "arena": "of 5",
    }
    return f"{size(rule, value)} {tails.get(rule, 'feature' if value == 1 else 'features')}"


def tick(value: float) -> str:
    """A number on an axis.

    Parameters
    ----------
    value : float

    Returns
    -------
    str
    """
    return f"{value:z.6g}".replace("-", "−") if abs(value) > 1e-14 else "0"


def percent_tick(value: float) -> str:
    """A share on an axis.

    Parameters
    ----------
    value : float

    Returns
    -------
    str
    """
    return f"{tick(value * 100)}%"


def time_tick(value: float) -> str:
    """A time on an axis.

    Parameters
    ----------
    value : float

    Returns
    -------
    str
    """
    return f"{tick(value * 1000)} ms" if value < 0.9995 else f"{tick(value)} s"


def size_axis(rule: str) -> tuple[str, Callable[[float], str]]:
    """The label and the tick format of an axis of subset sizes.

    Parameters
    ----------
    rule : str
        Such as "power" or "count".

    Returns
    -------
    tuple[str, Callable[[float], str]]
    """
    labels = {
        "power": "Features selected, as a power of all",
        "fraction": "Share of the features selected",
        "count": "Features selected",
        "relevant": "Features selected per relevant feature",
    }
    return labels.get(rule, "Subset size"), lambda value: size(rule, value).removeprefix("m^").split()[-1]
