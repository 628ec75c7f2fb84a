"""Which column is the target, which names the subjects or the time, and which are left out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import pandas as pd

from fsbench.datasets.checks import format_names, override
from fsbench.datasets.cleaning.identifiers import named_like_identifier
from fsbench.datasets.cleaning.parsers import NUMERIC
from fsbench.datasets.cleaning.values import MISSING
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError

NO_COLUMN = "none"  # for groups and time: do not look for one either
_TARGET = "class|classes|label|labels|target"
TARGET_NAME = re.compile(rf"(?i)\s*({_TARGET})\s*")
LIKELY_TARGET_NAME = re.compile(
    rf"(?i)\s*({_TARGET}|y|gnd|outcome|response|diagnosis|phenotype|status|group|condition|type)\s*"
)
FEATURES_HEADING = re.compile(r"(?i)\s*(gene|probe|marker|snp|feature|variable|entrez|id_ref)s?([\W_].*|id)?")
TRANSPOSE = "If each column is a sample, set dataset.transpose=true."


@dataclass(frozen=True)
class Roles:
    """What the user said of a table's columns.

    Attributes
    ----------
    target, task, drop, groups, time, categories, numbers, missing, decimal, date_format
        As for ``load_file``.
    """

    target: str | None = None
    task: str = "auto"
    drop: Sequence[str] = ()
    groups: str | None = None
    time: str | None = None
    categories: Sequence[str] = ()
    numbers: Sequence[str] = ()
    missing: Sequence[str] = ()
    decimal: str | None = None
    date_format: str | None = None

    def resolve(
        self, columns: pd.Index, target: str | None = None, categories: Iterable[str] = ()
    ) -> "Roles":
        """Put exact names for what was typed. ``target`` and ``categories`` are what the source marks."""
        exact: dict[str, Any] = {
            role: find_column(columns, role, name) for role, name in self.named().items()
        }
        aside = list(exact.values())
        for role in ("drop", "categories", "numbers"):
            exact[role] = [find_column(columns, role, name) for name in getattr(self, role)]
        exact["categories"] += [name for name in categories if name not in exact["numbers"]]
        rest = columns[~columns.isin([*aside, *exact["drop"]])]
        default = target if target in rest else rest[-1] if len(rest) else "-1"
        exact["target"] = find_column(columns, "target", str(self.target or default))
        if exact["target"] not in rest:
            raise InputError(
                f"column {exact['target']!r} cannot be the target and also in dataset.drop, groups or time."
            )
        return replace(self, **exact)

    def named(self) -> dict[str, str]:
        """The columns of "groups" and "time", as far as the user named them."""
        columns = {"groups": self.groups, "time": self.time}
        return {role: name for role, name in columns.items() if name and name != NO_COLUMN}


def refuse_transposed(table: RawTable, target: str | None) -> None:
    """Refuse a table whose target is a row.

    Parameters
    ----------
    table : RawTable
    target : str or None
        As the user typed it.
    """
    if table.sparse is not None or (target is not None and target in table.columns):
        return
    first = table.frame.iloc[:, 0]
    if first.dtype.kind in NUMERIC or table.target or LIKELY_TARGET_NAME.fullmatch(table.columns[-1]):
        return
    ends = map(str, [*first.head(5), *first.tail(1)])
    rows = [cell for cell in ends if (cell == target if target else LIKELY_TARGET_NAME.fullmatch(cell))]
    like_matrix = len(table.columns) > 2 and all(dtype.kind in NUMERIC for dtype in table.frame.dtypes[1:])
    like_samples = like_matrix and (FEATURES_HEADING.fullmatch(first.name) or _alike(*table.columns[-2:]))
    if (rows or (like_samples and not target)) and first.astype(str).nunique() > 0.9 * len(first):
        cause = f"a row, not a column, is named {rows[0]!r}" if rows else "its rows may be features"
        raise InputError(f"{cause}. {TRANSPOSE} Otherwise name a column with dataset.target.")


def refuse_doubtful_target(X: pd.DataFrame, last: pd.Series) -> None:
    """Refuse to take the last column for the target if it is mostly empty, or another is named like one.

    Parameters
    ----------
    X : pandas.DataFrame
        The other columns.
    last : pandas.Series
    """
    if (last.isna() | last.isin(MISSING)).mean() > 0.5:
        raise InputError(
            f"the last column, {last.name!r}, is mostly empty. Name the target with dataset.target."
        )
    if not LIKELY_TARGET_NAME.fullmatch(str(last.name)):
        # Beside a last column of words, a "class" further in may well be a feature, such as a ticket's.
        names = X.columns if last.dtype.kind in NUMERIC else X.columns[:1]
        for rival in filter(TARGET_NAME.fullmatch, names.tolist()):
            _ask(rival, str(last.name))
        if "Unnamed: 0" in names and _holds_few_words(X["Unnamed: 0"]):
            _ask("0", str(last.name))


def refuse_doubtful_regression(X: pd.DataFrame, last: pd.Series) -> None:
    """Refuse to take a last column of quantities for the target if a class seems to come first.

    Parameters
    ----------
    X : pandas.DataFrame
        The other columns.
    last : pandas.Series
    """
    name, names = str(last.name), X.columns.tolist()
    if LIKELY_TARGET_NAME.fullmatch(name) or not names:
        return
    texts = [position for position, dtype in enumerate(X.dtypes) if dtype.kind not in NUMERIC]
    first = 1 if named_like_identifier(names[0]) and texts != [0] else 0  # the first column past an id
    if texts == [first] and _holds_few_words(X.iloc[:, texts[0]]):
        _ask(names[texts[0]], name)
    if name.isdecimal() or _alike(names[-1], name):  # nothing sets the last column apart from the features
        _ask(names[0], name)


def _holds_few_words(column: pd.Series) -> bool:
    return column.dtype.kind not in NUMERIC and column.astype(str).nunique() <= len(column) / 3


def _ask(rival: str, last: str) -> NoReturn:
    raise InputError(
        f"the target may be {rival!r} or another column, rather than the last, {last!r}. "
        f"Set {override('target', rival)} or {override('target', last)}."
    )


def _alike(name: str, other: str) -> bool:
    """Such as "GSM101" and "GSM102"."""
    return re.sub(r"\d+", "", name) == re.sub(r"\d+", "", other)


def find_column(columns: pd.Index, option: str, wanted: str) -> str:
    """Find a column by its name, by its name in any case and padding, or by its position.

    Parameters
    ----------
    columns : pandas.Index
    option : str
        The option that names it, for the message.
    wanted : str

    Returns
    -------
    str
    """
    if wanted in columns:
        return wanted
    alike = [name for name in columns if name.strip().casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if wanted.removeprefix("-").isdecimal() and -len(columns) <= int(wanted) < len(columns):
        return columns[int(wanted)]
    raise InputError(
        f"there is no column {wanted!r} (dataset.{option}). The columns are {format_names(columns, 40)}."
    )
