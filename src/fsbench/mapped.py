"""Keeps large tables in memory-mapped files.

The processes of a machine then share one copy, and a table takes memory only while it is in use. The files
have no name, so they go when their last process does, however it ends.
"""

import mmap
import os
import pickle
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar
from weakref import WeakSet

import cloudpickle
import numpy as np

Value = TypeVar("Value")

MIN_BYTES = 1 << 24  # smaller tables are not worth a file
_ALIGNMENT = 64


class _Mapping(mmap.mmap):
    file: IO[bytes]

    def __del__(self) -> None:
        self.file.close()


_mappings, _received = WeakSet[_Mapping](), WeakSet[mmap.mmap]()


def memory_mapped(value: Value) -> Value:
    """Return a copy of ``value``, such as a DataFrame, whose arrays lie in a mapped file.

    Parameters
    ----------
    value : object

    Returns
    -------
    object
        ``value`` itself if it is small or mapped already, or if no such file can be had.

    Examples
    --------
    >>> float(memory_mapped(np.ones(MIN_BYTES // 8)).mean())
    1.0
    """
    buffers: list[pickle.PickleBuffer] = []
    outline = cloudpickle.dumps(value, 5, buffer_callback=buffers.append)
    unmapped = sum(buffer.raw().nbytes for buffer in buffers if not _locate(buffer))
    if unmapped < MIN_BYTES or os.name != "posix":
        return value
    spans = []
    try:
        file = TemporaryFile(prefix="fsbench-")  # noqa: SIM115 - the mapping closes it
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append(slice(file.tell(), file.tell() + file.write(buffer.raw())))
        file.flush()
        mapping = _Mapping(file.fileno(), 0)
    except OSError:  # the temporary folder is full
        return value
    mapping.file = file
    _mappings.add(mapping)
    return pickle.loads(outline, buffers=[memoryview(mapping)[span] for span in spans])


def release_pages() -> None:
    """Give back the memory that this process has read mapped tables into. They are read again on use.

    Returns
    -------
    None
    """
    for mapping in [*_mappings, *_received]:
        mapping.madvise(mmap.MADV_DONTNEED)


def prepare_to_send(value: Any) -> Callable[[Connection], None]:
    """Pickle ``value``, and return a function that sends it to ``receive``, mapped tables by reference.

    Parameters
    ----------
    value : object

    Returns
    -------
    callable
        Takes one end of a duplex pipe.
    """
    files: list[int] = []
    places: list[tuple[int, slice]] = []

    def is_copied(buffer: pickle.PickleBuffer) -> bool:
        if found := _locate(buffer):
            files.extend({found[0]} - set(files))
            places.append(found)
        return not found

    pickled = cloudpickle.dumps(value, 5, buffer_callback=is_copied)

    def send(pipe: Connection) -> None:
        pipe.send((files, places))
        pipe.send_bytes(pickled)
        for file in files:
            send_handle(pipe, file, None)

    return send


def receive(pipe: Connection) -> Callable[[], Any]:
    """Read what ``prepare_to_send`` made, and return a function that unpickles it.

    Parameters
    ----------
    pipe : Connection

    Returns
    -------
    callable
    """
    (files, places), pickled, views = pipe.recv(), pipe.recv_bytes(), {}
    for file in files:
        with os.fdopen(recv_handle(pipe), "rb") as own:
            _received.add(mapping := mmap.mmap(own.fileno(), 0, access=mmap.ACCESS_COPY))
            views[file] = memoryview(mapping)
    return lambda: pickle.loads(pickled, buffers=[views[file][span] for file, span in places])


def _locate(buffer: pickle.PickleBuffer) -> tuple[int, slice] | None:
    """Return the descriptor of the mapped file that a buffer lies in, and its place there."""
    for mapping in list(_mappings):
        start = _address(buffer.raw()) - _address(mapping)
        if 0 <= start < len(mapping):
            return mapping.file.fileno(), slice(start, start + buffer.raw().nbytes)
    return None


def _address(buffer: Any) -> int:
    return np.frombuffer(buffer, np.uint8).ctypes.data
