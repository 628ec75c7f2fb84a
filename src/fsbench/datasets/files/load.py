"""A file, or a folder of files, as datasets."""

import codecs
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import AfterValidator

from fsbench.datasets.checks import override
from fsbench.datasets.cleaning.build import build_dataset
from fsbench.datasets.cleaning.numerals import is_number
from fsbench.datasets.cleaning.roles import Roles
from fsbench.datasets.cleaning.values import as_text
from fsbench.datasets.dataset import Dataset, Unavailable, load_each
from fsbench.datasets.files.formats import COMPRESSIONS, FORMATS, is_table, read_table
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.files.reshape import with_labels
from fsbench.datasets.options import TEXT, Count, Location, Name, Names, TaskOption, changed, validated
from fsbench.datasets.synthetic.padding import add_columns
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError

# Punctuation is awkward to type in a Hydra override, so each mark has a word.
MARKS = {"comma": ",", "point": ".", "semicolon": ";", "tab": "\t", r"\t": "\t", "pipe": "|", "space": " "}
MARKS |= {"single": "'", "double": '"'}


def _mark(text: str) -> str:
    mark = MARKS.get(text, text)
    if len(mark) != 1 or not mark.isascii() or mark in "\r\n":
        raise ValueError(f"give one ASCII character, or one of {', '.join(filter(str.isalpha, MARKS))}")
    return mark


def _encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("give an encoding that Python knows, such as cp1252 or utf-16") from None


def _date_format(text: str) -> str:
    if "%" not in text:
        raise ValueError("give a format such as '%d/%m/%Y'")
    pd.to_datetime([""], format=text, errors="coerce")
    return text


Mark = Annotated[str, AfterValidator(_mark)]


@validated
def load_file(
    path: Location,
    target: Name | None = None,
    *,
    task: TaskOption = "auto",
    labels: Location | None = None,
    drop: Names = (),
    groups: Name | None = None,
    time: Name | None = None,
    categories: Names = (),
    numbers: Names = (),
    missing: Names = (),
    transpose: bool = False,
    header: bool | None = None,
    skip: Count | None = None,
    delimiter: Mark | None = None,
    quote: Mark = '"',
    decimal: Annotated[Literal["point", "comma", ".", ","], AfterValidator(_mark)] | None = None,
    date_format: Annotated[str, AfterValidator(_date_format)] | None = None,
    encoding: Annotated[str, TEXT, AfterValidator(_encoding)] = "utf-8",
    sheet: Name | None = None,
) -> Dataset | list[Dataset | Unavailable]:
    """Read a table, or every table in a folder.

    Parameters
    ----------
    path : path
        Delimited text, Parquet, Feather, ARFF, a workbook, LIBSVM, MATLAB, NumPy, Stata, SAS or SPSS,
        plain or compressed.
    target : str, optional
        The column to predict, by name or by position from 0. By default the one that the file marks, or
        else the last.
    task : {"auto", "classification", "regression"}
        By default text and class codes are classes, and other numbers are quantities.
    labels : path, optional
        A second file that holds the target.
    drop : list of str
        Columns to leave out.
    groups : str, optional
        The column of subjects, whose rows stay on one side of every split. By default one is looked for;
        ``"none"`` turns that off.
    time : str, optional
        The column along which folds go forward, and likewise.
    categories : list of str
        Columns whose every value is a level, even a number or "NA".
    numbers : list of str
        Columns that are numeric features, whatever they look like.
    missing : list
        Further marks for a missing value, such as -999.
    transpose : bool
        Whether the samples are the file's columns.
    header : bool, optional
        Whether the first row holds names. This and the next few are detected by default.
    skip : int, optional
        The rows above the table.
    delimiter, quote, decimal : str, optional
        A character, or its name: comma, semicolon, tab, pipe, space, point, single or double.
    date_format : str, optional
        Such as ``"%d/%m/%Y"``.
    encoding : str
    sheet : str, optional
        A workbook's sheet, or the matrix in a MATLAB or NumPy file. By default the largest.

    Returns
    -------
    Dataset, or for a folder a list of Dataset and Unavailable

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "fruit.csv")
    ...     _ = file.write_text("mass;label\\n4,5;ripe\\n3,5;raw\\n5,0;ripe\\n3,0;raw\\n")
    ...     load_file(file).describe()
    "4 rows, 1 feature; the target 'label' has 2 classes: ripe (2), raw (2)"
    """
    roles = Roles(target, task, drop, groups, time, categories, numbers, missing, decimal, date_format)
    written = Reading(header, skip, delimiter, quote, decimal, encoding, sheet, transpose)
    given = changed(written) | changed(roles) | ({"labels": str(labels)} if labels else {})
    reading = replace(
        written,
        levels=() if transpose else (target or "-1", *filter(None, [groups]), *categories),
        verbatim=bool(categories),
        has_target=bool(target or labels),
    )

    def load(file: Path) -> Dataset:
        if not reading.has_target and (beside := file.with_suffix(".labels")) != file and beside.is_file():
            raise InputError(
                f"{file.name} seems to have its labels in another file. Set {override('labels', beside)}, or "
                "name one of its own columns with dataset.target."
            )
        table = read_table(file, reading)
        if labels:
            table = with_labels(table, _read_labels(labels, len(table.frame), reading))
        dataset = build_dataset(names[file], table, roles)
        return replace(dataset, settings={"path": str(file), **given, "target": dataset.y.name})

    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check dataset.path.")
    if not path.is_dir():
        names = _names([path, *(file for file in _tables(path.parent) if file != path)])
        return load(path)
    names = _names(_tables(path))
    if not names:
        raise InputError(
            f"{path} holds no table. Point dataset.path at files ending in {', '.join(FORMATS)}."
        )
    return load_each({name: file for file, name in names.items()}, load)


@validated
def load_padded_file(
    *, redundant: Count = 20, irrelevant: Count = 100, seed: Count = 0, **options: Any
) -> Dataset | list[Dataset | Unavailable]:
    """Read a table, and hide its columns among redundant and irrelevant ones.

    Parameters
    ----------
    redundant, irrelevant, seed : int
        As for ``add_columns``.
    **options
        Those of ``load_file``.

    Returns
    -------
    Dataset, or for a folder a list of Dataset and Unavailable
    """
    loaded = load_file(**options)
    if isinstance(loaded, Dataset):
        return add_columns(loaded, redundant, irrelevant, seed)
    return [
        add_columns(one, redundant, irrelevant, seed) if isinstance(one, Dataset) else one for one in loaded
    ]


def _read_labels(file: Path, rows: int, reading: Reading) -> RawTable:
    """A single column has a name if it starts with a word that never recurs, or with the 0 of pandas."""
    plain = Reading(encoding=reading.encoding, levels=("-1", *reading.levels), verbatim=reading.verbatim)
    bare = read_table(file, replace(plain, header=False, skip=0, one_column=True))
    if len(bare.columns) > 1:
        return read_table(file, plain)
    first, *below = bare.frame.iloc[:, 0]
    is_word = isinstance(first, str) and not is_number(first)
    if (is_word or (len(below) == rows and as_text(first) == "0")) and first not in set(below):
        return read_table(file, replace(plain, header=True, skip=0, one_column=True))
    return bare


def _tables(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if is_table(file) and file.is_file())


def _names(files: list[Path]) -> dict[Path, str]:
    """Each file's stem, or its whole name where two files share a stem."""
    stems = {
        file: Path(file.stem if file.suffix.lower() in COMPRESSIONS else file.name).stem for file in files
    }
    counts = Counter(stems.values())
    return {file: stem if counts[stem] == 1 else file.name for file, stem in stems.items()}
