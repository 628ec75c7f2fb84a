"""Choosing a file's reader, unpacking it, and saying plainly why it cannot be read."""

import bz2
import csv
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import pandas as pd

from fsbench.datasets.checks import format_names
from fsbench.datasets.files.arff import read_arff
from fsbench.datasets.files.delimited import read_delimited
from fsbench.datasets.files.layout import Reading
from fsbench.datasets.files.matrices import looks_like_libsvm, read_libsvm, read_matlab, read_numpy
from fsbench.datasets.files.reshape import transposed
from fsbench.datasets.files.typed import read_feather, read_parquet, read_statistical
from fsbench.datasets.files.workbooks import read_workbook
from fsbench.datasets.table import RawTable
from fsbench.errors import InputError
from fsbench.scratch import temporary_folder

Reader = Callable[[Path, Reading], RawTable]
# Each limit, in GB, is about what fits into 24 GB of memory while it is being read.
FORMATS: dict[str, tuple[Reader, float]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".data", ".dat"), (read_delimited, 10)),
    **dict.fromkeys((".parquet", ".pq"), (read_parquet, 10)),
    **dict.fromkeys((".feather", ".arrow"), (read_feather, 10)),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), (read_workbook, 0.2)),
    **dict.fromkeys((".libsvm", ".svmlight", ".svm"), (read_libsvm, 4)),
    **dict.fromkeys((".npy", ".npz"), (read_numpy, 10)),
    **dict.fromkeys((".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"), (read_statistical, 2)),
    ".mat": (read_matlab, 2),
    ".arff": (read_arff, 0.5),
}
COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": None}
FOREIGN = re.compile(r"\.(jsonl?|pkl|pickle|h5|hdf5|h5ad|rds|rda|rdata|tar|7z|rar)")
SAVE_AS = "Save the table as CSV, Parquet, ARFF or xlsx."
START_BYTES = 4096
CHUNK_BYTES = 2**20


def read_table(file: Path, reading: Reading) -> RawTable:
    """Read a file by its suffix. One with an unknown suffix is taken for LIBSVM or delimited text.

    Parameters
    ----------
    file : pathlib.Path
    reading : Reading

    Returns
    -------
    RawTable
    """
    try:
        with _unpacked(file) as plain:
            reader = _choose_reader(plain, reading)
            table = reader(plain, reading)
        if table.frame.shape[0] == 0 or table.columns.empty:
            raise InputError("it has no rows of data. Export the table again.")
        # A matrix is turned before it meets the vectors that are stored with it.
        turned = reader in (read_matlab, read_numpy)
        return transposed(table, reading.has_target) if reading.transpose and not turned else table
    except InputError as error:
        problem = str(error)
    except UnicodeError:
        problem = (
            f"it is not {reading.encoding} text. Name its encoding: dataset.encoding=cp1252 for CSV from "
            "Excel on Windows, dataset.encoding=utf-16 for its Unicode text."
        )
    except (pd.errors.ParserError, csv.Error) as error:
        detail = str(error).split("C error: ")[-1].strip()
        problem = f"{detail}. Check the quotes and the number of cells there, or set dataset.delimiter."
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        problem = (
            f"{getattr(error, 'strerror', None) or str(error).rstrip('.')}. Check dataset.path and the file."
        )
    raise InputError(f"Cannot read {file}: {problem}")


def is_table(file: PurePath) -> bool:
    """Tell whether a file in a folder or an archive is one to read.

    Parameters
    ----------
    file : pathlib.PurePath

    Returns
    -------
    bool
    """
    return file.suffix.lower() in FORMATS | COMPRESSIONS and not file.name.startswith((".", "~$"))


def _format(file: Path) -> tuple[Reader, float]:
    if FOREIGN.fullmatch(suffix := file.suffix.lower()):
        raise InputError(f"{suffix} files are not read. {SAVE_AS}")
    return FORMATS.get(suffix, FORMATS[".csv"])


def _choose_reader(file: Path, reading: Reading) -> Reader:
    reader, limit = _format(file)
    if (gigabytes := file.stat().st_size / 1e9) == 0:
        raise InputError("it is empty. Export the table again.")
    if gigabytes > limit:
        raise InputError(f"it is past the limit of {limit} GB for its format. Save fewer rows.")
    if reader is not read_delimited:
        return reader
    with file.open("rb") as stream:
        start = stream.read(START_BYTES)
    wide_text = start.startswith((b"\xff\xfe", b"\xfe\xff")) or re.search("16|32", reading.encoding)
    if not wide_text and len(re.findall(rb"[\x01-\x08\x0e-\x19]|\0\0\0\0", start)) > len(start) / 100:
        raise InputError(f"it is a binary file, and its suffix does not tell its format. {SAVE_AS}")
    return read_libsvm if looks_like_libsvm(start) else reader


@contextmanager
def _unpacked(file: Path) -> Iterator[Path]:
    """A copy that any reader can open. Unpacking stops just past the limit of the file's format."""
    if (suffix := file.suffix.lower()) not in COMPRESSIONS:
        yield file
        return
    with ExitStack() as stack:
        if suffix == ".zip":
            packed, name = _open_member(stack.enter_context(zipfile.ZipFile(file)))
        else:
            packed, name = COMPRESSIONS[suffix](file), file.stem
        plain = Path(stack.enter_context(temporary_folder()), f"table{PurePath(name).suffix}")
        with packed, plain.open("wb") as copy:
            while copy.tell() <= _format(plain)[1] * 1e9 and (chunk := packed.read(CHUNK_BYTES)):
                copy.write(chunk)
        yield plain


def _open_member(archive: zipfile.ZipFile) -> tuple[IO[bytes], str]:
    files = [name for name in archive.namelist() if name[-1] != "/" and PurePath(name).name[:1] != "."]
    tables = [name for name in files if is_table(PurePath(name))] or files
    if len(tables) != 1:
        raise InputError(
            f"it holds {len(tables)} files ({format_names(tables)}). Unpack it, and point dataset.path at "
            "one of them or at their folder."
        )
    try:
        return archive.open(tables[0]), tables[0]
    except RuntimeError:
        raise InputError("it needs a password or an unusual method to unpack. Unpack it first.") from None
