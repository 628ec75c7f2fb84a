"""The names that a report prints, and those of its files."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

import pandas as pd

from fsbench.analysis.matching import ALL_FEATURES, is_reference
from fsbench.errors import InputError
from fsbench.report.document import Chart, Table
from fsbench.report.wording import listed

_ACRONYMS = ["anova", "cfs", "cmim", "disr", "jmi", "jmim", "mi", "rfe", "rfs", "sbs", "sfs", "spec", "su"]
_WORDS = ["boosting", "boruta", "consensus", "elastic_net", "entropy", "forest", "gain_ratio", "genetic"]
_WORDS += ["gini", "lasso", "linear", "logistic", "permutation", "random", "synergy"]
_BUILT_IN = (
    {name: name.upper() for name in [*_ACRONYMS, "knn", "lda", "mlp", "nb", "svm"]}
    | {name: name.replace("_", " ").capitalize() for name in _WORDS}
    | {"mi_knn": "MI-kNN", "mrmr": "mRMR", "multisurf": "MultiSURF", "relieff": "ReliefF"}
    | {"multinomial_nb": "Multinomial NB"}
)
_SUFFIXES = re.compile(r"( v\d+)?( \(.*\))?$")


def with_display_names(runs: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """Tidy `runs` under the names to print, which stay as distinct as their own.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    names : Mapping[str, str]

    Returns
    -------
    DataFrame
    """
    names = {str(name): str(shown) for name, shown in names.items()}
    renamed = {"classifier_key": runs["classifier"]}  # files are named as in the configs
    for column in ("fs", "fs_family", "classifier", "dataset", "block"):
        known = names if column in ("dataset", "block") else _BUILT_IN | names
        own = runs[column].unique()
        shown = pd.Series([_display_name(name, known) for name in own], own, dtype="str")
        clashes = shown.duplicated(keep=False) | (shown.map(is_reference) != shown.index.map(is_reference))
        if name := next((name for name in shown.index[clashes] if name in names), None):
            raise InputError(
                f"names: {name} cannot be called {shown[name]!r}; it would be taken for another."
            )
        renamed[column] = runs[column].map(shown.mask(clashes, shown.index.to_series()))
    return runs.assign(**renamed)


def _display_name(name: str, known: Mapping[str, str]) -> str:
    stem, suffix = _split(name)
    return known.get(name) or known.get(stem, stem) + suffix


def _split(name: str) -> tuple[str, str]:
    """A name's stem, and the version and options that follow it."""
    stem = _SUFFIXES.sub("", name)
    return stem, name[len(stem) :]


def control_name(control: str, runs: pd.DataFrame, shown: pd.DataFrame) -> str:
    """The printed name of the selector that the user calls `control`; of several versions, the newest.

    Parameters
    ----------
    control : str
    runs : DataFrame
        Tidy runs.
    shown : DataFrame
        The same runs, from `with_display_names`.

    Returns
    -------
    str
    """
    if control.casefold() == ALL_FEATURES:
        return ALL_FEATURES
    families = dict(zip(runs["fs_family"], shown["fs_family"], strict=True))
    found = [
        name for own, name in families.items() if control in (own, name, _split(own)[0], _split(name)[0])
    ]
    if not found:
        close = get_close_matches(control.casefold(), families, 1)
        advice = f"Did you mean {close[0]}?" if close else f"Choose from {listed(sorted(families), 40)}."
        raise InputError(f"control: none of these runs has the selector {control!r}. {advice}")
    return max(found, key=lambda name: (len(name), name))


def name_files(items: Iterable[Table | Chart]) -> None:
    """Make the names of tables and charts safe and distinct on any file system, and in LaTeX.

    Parameters
    ----------
    items : Iterable[Table or Chart]
    """
    taken = set()
    for item in items:
        stem = re.sub(r"[^a-z0-9_.]+", "-", item.name.lower())[:80].strip("-.").removesuffix("-column")
        item.name, count = stem, 1
        while (type(item), item.name) in taken:
            count += 1
            item.name = f"{stem}-{count}"
        taken.add((type(item), item.name))
