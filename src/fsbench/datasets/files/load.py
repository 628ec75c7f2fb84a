"""A file, or a folder of files, as datasets."""

import codecs
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import AfterValidator

from fsbench.datasets.cleaning.cells import Spelling
from fsbench.datasets.dataset import Dataset, Unavailable, load_each
from fsbench.datasets.files.formats import FORMATS, read_table
from fsbench.datasets.files.reading import Reading
from fsbench.datasets.files.roles import from_table
from fsbench.datasets.options import TEXT, Count, Location, Name, Names, validated
from fsbench.datasets.synthetic.padding import add_columns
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
    drop: Names = (),
    groups: Name | None = None,
    categories: Names = (),
    missing: Names = (),
    header: bool | None = None,
    skip: Count | None = None,
    delimiter: Mark | None = None,
    quote: Mark = '"',
    decimal: Annotated[Literal["point", "comma", ".", ","], AfterValidator(_mark)] | None = None,
    date_format: Annotated[str, AfterValidator(_date_format)] | None = None,
    encoding: Annotated[str, TEXT, AfterValidator(_encoding)] = "utf-8",
    sheet: Name | None = None,
) -> Dataset | list[Dataset | Unavailable]:
    """Read a CSV, TSV, Parquet, ARFF or Excel file, or every such file in a folder.

    Parameters
    ----------
    target : The class column, by name or by position from 0. By default the last column.
    drop : Columns to leave out.
    groups : The column of subjects, whose rows stay on one side of every split.
    categories : Columns whose every value is a level, even a number or "NA".
    missing : Further marks for a gap, such as -999.
    header, skip, delimiter, quote, decimal, date_format, encoding, sheet : How the file is written.
    """
    reading = Reading(header, skip, delimiter, quote, decimal, encoding, sheet)
    given = {name: value for name, value in vars(reading).items() if value != getattr(Reading, name)}
    chosen = {
        "drop": drop,
        "groups": groups,
        "categories": categories,
        "missing": missing,
        "date_format": date_format,
    }
    given |= {name: value for name, value in chosen.items() if value}

    def load(file: Path) -> Dataset:
        table = read_table(file, replace(reading, verbatim=bool(categories)))
        spelling = Spelling(tuple(missing), decimal or table.decimal, date_format)
        dataset = from_table(names[file], table, target, drop, groups, categories, spelling)
        return replace(dataset, settings={"path": str(file), "target": dataset.y.name, **given})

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
    """``load_file`` with the given options, and then ``add_columns``."""
    loaded = load_file(**options)
    if isinstance(loaded, Dataset):
        return add_columns(loaded, redundant, irrelevant, seed)
    return [
        add_columns(one, redundant, irrelevant, seed) if isinstance(one, Dataset) else one for one in loaded
    ]


def _tables(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.glob("*") if file.suffix.lower() in FORMATS)
    return [file for file in files if file.is_file() and not file.name.startswith((".", "~$"))]


def _names(files: list[Path]) -> dict[Path, str]:
    """Each file's stem, or its whole name where two files share a stem."""
    stems = {file: Path(file.name.removesuffix(".gz")).stem for file in files}
    counts = Counter(stems.values())
    return {file: stem if counts[stem] == 1 else file.name for file, stem in stems.items()}
