"""Formats that hold a matrix without names: LIBSVM, MATLAB and NumPy."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fsbench.datasets.checks import format_names
from fsbench.datasets.cleaning.cleaner import unique_names
from fsbench.datasets.cleaning.frames import memory_table
from fsbench.datasets.cleaning.roles import LIKELY_TARGET_NAME, TRANSPOSE
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError

MAX_SPARSE_COLUMNS = 20_000_000
_LIBSVM_ROW = re.compile(rb"\s*[-+\d.,eE]+(\s+qid:\d+)?(\s+\d+:[-+.\w]+)*\s*")
_NAMES = re.compile(r"(?i)(feature|column|variable|var)_?names|columns")


def looks_like_libsvm(start: bytes) -> bool:
    """Tell whether a file's rows are a label and then pairs of ``index:value``.

    Parameters
    ----------
    start : bytes
        The file's first bytes.

    Returns
    -------
    bool
    """
    whole = start.rsplit(None, 1)[0] if start.strip() else b""  # the last pair may be cut short
    rows = [row for line in whole.splitlines() if (row := line.partition(b"#")[0]).strip()]
    return any(b":" in row for row in rows) and all(map(_LIBSVM_ROW.fullmatch, rows))


def read_libsvm(file: Path, reading: Reading) -> RawTable:
    """Read a LIBSVM (SVMlight) file. Each column is named by its index in the file.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    from sklearn.datasets import load_svmlight_file

    with file.open("rb") as stream:
        try:
            X, y, queries = load_svmlight_file(stream, zero_based=True, query_id=True)
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"it is not valid LIBSVM ({error}). Each row needs one label, and then pairs of index:value "
                "in ascending order."
            ) from None
    if X.shape[1] > MAX_SPARSE_COLUMNS:
        raise InputError(f"its {X.shape[1]:,} columns are past the limit of {MAX_SPARSE_COLUMNS:,}.")
    first = int(not (X.indices == 0).any())
    table = replace(memory_table(X[:, first:]), sparse_names=list(map(str, range(first, X.shape[1]))))
    vectors = {"qid": queries, "label": y} if len(queries) == len(y) else {"label": y}
    return replace(table.with_columns(pd.DataFrame(vectors)), target="label", ignored=tuple(vectors))


def read_matlab(file: Path, reading: Reading) -> RawTable:
    """Read a MATLAB file's matrix, and its vectors as further columns.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    from scipy.io import matlab

    try:
        variables = matlab.loadmat(file, simplify_cells=True, spmatrix=False)
    except NotImplementedError:
        raise InputError("it is in MATLAB's format 7.3. Save it again with save(..., '-v7').") from None
    except matlab.MatReadError as error:
        raise ValueError(str(error)) from None
    return _from_variables(variables, reading)


def read_numpy(file: Path, reading: Reading) -> RawTable:
    """Read one array, several (as for MATLAB), or a matrix from ``scipy.sparse.save_npz``.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return memory_table(loaded.T if reading.transpose else loaded)
        with loaded:
            variables = {"X": sparse.load_npz(file)} if {"format", "shape"} <= {*loaded} else dict(loaded)
    except ValueError as error:
        if "pickle" in str(error):  # NumPy's own advice is to allow them
            raise InputError("it holds no plain arrays, and Python objects could run code.") from None
        raise
    return _from_variables(variables, reading)


def _from_variables(variables: Mapping[str, Any], reading: Reading) -> RawTable:
    arrays = {name: each for name, each in variables.items() if getattr(each, "ndim", 0) in (1, 2)}
    if not arrays:
        raise InputError("it holds no matrix. Save the features and the target as two plain arrays.")
    sizes = {name: np.prod(each.shape) for name, each in arrays.items()}
    chosen = reading.sheet or max(arrays, key=sizes.__getitem__)
    if chosen not in arrays:
        raise InputError(f"it has no matrix {chosen!r}. Set dataset.sheet to one of {format_names(arrays)}.")
    X = arrays.pop(chosen)
    table = memory_table(X.T if reading.transpose else X)
    rows, vectors, titles = len(table.frame), {}, table.columns
    for name, each in arrays.items():
        if sizes[name] == max(each.shape):
            vector = np.ravel(each.toarray() if sparse.issparse(each) else each)
            if _NAMES.fullmatch(name) and len(vector) == len(titles):
                titles = pd.Index(unique_names(str(title).strip() for title in vector))
            elif len(vector) == rows:
                vectors[name] = vector
    if table.sparse is None:
        table = replace(table, frame=table.frame.set_axis(titles, axis="columns"))
    else:
        table = replace(table, sparse_names=titles.tolist())

    likely = [name for name in vectors if LIKELY_TARGET_NAME.fullmatch(name)] or list(vectors)
    others = [name for name in arrays if not _NAMES.fullmatch(name)]
    if len(likely) != 1 and others and not reading.has_target:
        shapes = format_names(f"{name} {arrays[name].shape}" for name in others)
        sideways = any(sizes[name] == len(titles) for name in others)
        raise InputError(
            f"it is unclear which of {shapes} is the target for the {rows:,} rows of {chosen!r}. "
            + (TRANSPOSE if sideways else "Name it with dataset.target, or give dataset.labels.")
        )
    notes = (f"Read the largest matrix, {chosen!r} (see dataset.sheet).",)
    # A feature may have a vector's name, such as y.
    renamed = dict(zip(vectors, unique_names([*titles, *vectors])[len(titles) :], strict=True))
    return replace(
        table.with_columns(pd.DataFrame(vectors, table.frame.index).rename(columns=renamed)),
        target=renamed[likely[0]] if likely else None,
        ignored=tuple(renamed.values()),
        notes=notes if set(others) - set(vectors) and not reading.sheet else (),
    )
