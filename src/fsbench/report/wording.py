"""Numbers, lists and verdicts as a reader would want them written."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from fsbench.analysis.labels import as_text

MISSING = "–"


def listed(items: Iterable, most: int = 8) -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def are(names: Sequence) -> str:
    """The names as the subject of "is" or "are"."""
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float, spec: str = ".2f") -> str:
    if pd.isna(value):
        return MISSING
    return format(value, spec.replace(".", "z.", 1)).replace("-", "−").replace("inf", "∞")


def accuracy(value: float) -> str:
    return number(value, ".3f")


def gain(value: float) -> str:
    return number(value, "+.3f")


def change(value: float) -> str:
    return number(value, "+.1%")


def spread(mean: pd.DataFrame, sd: pd.DataFrame) -> pd.DataFrame:
    return mean.map(number) + sd.map(lambda value: "" if pd.isna(value) else f" ± {value:.2f}")


def digits(value: float) -> str:
    """Three significant digits, never in scientific notation."""
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def seconds(value: float) -> str:
    units = [(3600, "h"), (60, "min"), (1, "s")]
    scale, unit = next((pair for pair in units if value >= pair[0]), (1e-3, "ms"))
    return f"{digits(value / scale)} {unit}"


def p_cell(value: float, alpha: float = 0) -> str:
    """A p-value for a table, starred if below `alpha`."""
    return ("< 0.001" if value < 0.001 else number(value, ".3f")) + ("*" if value < alpha else "")


def p_is(value: float) -> str:
    return f"p {p_cell(value)}" if value < 0.001 else f"p = {p_cell(value)}"


def size(rule: str, value: float) -> str:
    """A subset size under its rule: m^0.7, 25%, 10 or 2×."""
    text = as_text(float(value))
    sizes = {"power": f"m^{text}", "fraction": f"{value * 100:g}%", "relevant": f"{text}×"}
    return MISSING if pd.isna(value) else sizes.get(rule, text)


def size_in_words(rule: str, value: float) -> str:
    tails = {"power": "of the m features", "fraction": "of the features", "relevant": "the relevant count"}
    return f"{size(rule, value)} {tails.get(rule, 'features')}"


def percent_tick(value: float) -> str:
    return f"{round(value * 100, 6):zg}%".replace("-", "−")


def size_axis(rule: str) -> tuple[str, Callable[[float], str]]:
    """The label and the tick format of an axis of subset sizes."""
    labels = {
        "power": "Subset size as a power of the number of features",
        "fraction": "Share of the features selected",
        "count": "Features selected",
        "relevant": "Features selected per relevant feature",
    }
    return labels.get(rule, "Subset size"), lambda value: size(rule, value).removeprefix("m^")
