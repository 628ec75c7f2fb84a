"""Weka's ARFF, dense or sparse. Lines are first brought into the narrower form that liac-arff reads."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.datasets.files.layout import Reading
from fsbench.datasets.table import RawTable, refuse_cells
from fsbench.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = rf"""(?i)^(@attribute\s+(?:{_QUOTED}|[^\s'"]\S*)\s+)"""
# liac-arff rejects Weka's ranges and dates, and truncates a fraction in an INTEGER column.
_TYPES = {
    re.compile(_ATTRIBUTE + r"(?:integer|real|numeric)\b[^'\"]*$"): r"\1NUMERIC",
    re.compile(_ATTRIBUTE + r"date\b.*$"): r"\1STRING",
}
_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s}}'\"])%.*")
_TAB = re.compile(rf"({_QUOTED})|\s*[,\t][\s]*(?:(?<=\s),\s*)?")
_WEIGHT = re.compile(r"(?<=\S)\s*,?\s*\{[\d.eE+-]+\}$")


def read_arff(file: Path, reading: Reading) -> RawTable:
    """Read an ARFF file.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    import arff

    lines = list(map(_plain, file.read_text(encoding=reading.encoding).removeprefix("\ufeff").split("\n")))
    rows = [n for n, line in enumerate(lines) if line and line[0] != "@"]
    weighted = [n for n in rows if lines[n][-1] == "}" and _WEIGHT.search(lines[n])]
    for n in weighted:
        lines[n] = _WEIGHT.sub("", lines[n])
    is_sparse = bool(rows) and all(lines[n][0] == "{" for n in rows)
    if not is_sparse:
        refuse_cells(len(rows), sum(line[:1] == "@" for line in lines))
    try:
        content = arff.load(iter(lines), return_type=arff.LOD if is_sparse else arff.DENSE)
    except arff.ArffException as error:
        # Its message is a template with the row in it, which fails to print if the row holds a "%".
        problem = error.message.replace("%d", str(error.line), 1)[:300]
        raise InputError(f"it is not valid ARFF. {problem} Correct or remove that line.") from None
    kinds = dict(content["attributes"])
    notes = (f"Ignored the weights of {len(weighted):,} row(s).",) if weighted else ()
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    if not is_sparse:
        return RawTable(pd.DataFrame(content["data"], columns=list(kinds)).astype(nominal), notes)
    frame, numbers = _split_sparse(content["data"], kinds)
    return RawTable(frame.astype(nominal), notes, sparse=numbers, sparse_names=list(kinds))


def _plain(line: str) -> str:
    line = (_COMMENT.sub(lambda match: match[1] or "", line) if "%" in line else line).strip()
    if line.startswith("@"):
        line = re.sub(r"^(@\w+)\s+", r"\1 ", line)
        for pattern, plain in _TYPES.items():
            line = pattern.sub(plain, line)
    elif "\t" in line and not line.startswith("{"):
        line = _TAB.sub(lambda match: match[1] or ",", line)
    return line


def _split_sparse(rows: list[dict], kinds: dict) -> tuple[pd.DataFrame, sparse.csr_array]:
    """The nominal and string attributes, where an absent cell is the first level, and the numeric ones."""
    worded = [(j, name, kind) for j, (name, kind) in enumerate(kinds.items()) if kind != "NUMERIC"]
    refuse_cells(len(rows), len(worded))
    columns = {
        name: [row.pop(j, kind[0] if isinstance(kind, list) else None) for row in rows]
        for j, name, kind in worded
    }
    values = np.array([value for row in rows for value in row.values()], dtype=float)
    positions = np.array([j for row in rows for j in row], dtype=int)
    numbers = sparse.csr_array((values, positions, np.cumsum([0, *map(len, rows)])), (len(rows), len(kinds)))
    return pd.DataFrame(columns, pd.RangeIndex(len(rows))), numbers
