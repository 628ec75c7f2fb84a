"""The layout of codes: column j of row i is at ``tiles[j // LANES, i, j % LANES]``."""

import numpy as np

from .native import kernel, require_memory
from .tally import MANY
from .vectors import LANES


def empty_tiles(n_rows: int, n_columns: int, dtype: np.dtype) -> np.ndarray:
    """Return zeroed tiles that start on a cache line, with room to read LANES codes from any row."""
    shape = -(-n_columns // LANES), n_rows, min(n_columns, LANES)
    size = shape[0] * shape[1] * shape[2]
    require_memory(size * dtype.itemsize, "Binning the table")
    memory = np.zeros(size + 2 * LANES, dtype)
    start = -memory.ctypes.data % LANES // memory.itemsize
    return memory[start : start + size].reshape(shape)


@kernel
def find_levels(tiles: np.ndarray, used: np.ndarray, start: int, stop: int) -> None:
    """Set a bit in ``used[tile, lane]`` for each code that occurs, with bit MANY for all the high ones."""
    last = tiles.shape[1] - 1
    for t in range(start, stop):
        for i in range(0, last + 1, 4):
            rows = i, min(i + 1, last), min(i + 2, last), min(i + 3, last)
            for lane in range(tiles.shape[2]):
                bits = used[t, lane]
                for row in rows:
                    bits |= 1 << min(np.int32(tiles[t, row, lane]), np.int32(MANY))
                used[t, lane] = bits


@kernel
def reorder_columns(tiles: np.ndarray, order: np.ndarray, start: int, stop: int) -> None:
    """Move column ``order[j]`` to place j, in a range of rows."""
    n_tiles, _, n_lanes = tiles.shape
    row = np.empty(len(order), tiles.dtype)
    for i in range(start, stop):
        for t in range(n_tiles):
            for lane in range(n_lanes):
                row[np.uintp(t * n_lanes + lane)] = tiles[t, i, lane]
        for t in range(n_tiles):
            for lane in range(n_lanes):
                tiles[t, i, lane] = row[np.uintp(order[np.uintp(t * n_lanes + lane)])]
