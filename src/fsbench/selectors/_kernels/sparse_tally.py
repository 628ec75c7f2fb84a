"""The counting core for sparse tables: what `tally` finds, to the last bit, from the non-zeros alone."""

import numpy as np

from .native import kernel


@kernel
def conditional_entropies(
    entries: tuple,
    n_levels: int,
    groups: np.ndarray,
    c_log_c: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Write H(X | group) to ``out`` for a range of columns, given each row's group."""
    starts, rows, codes, _ = entries
    sizes = np.bincount(groups)
    usual, cells = sizes.copy(), np.zeros((len(sizes), n_levels), np.uint32)
    for j in range(start, stop):
        first, last = np.uintp(starts[j]), np.uintp(starts[j + 1])
        for at in range(first, last):
            g = groups[rows[at]]
            cells[g, codes[at]] += 1
            usual[g] -= 1
        # A group without an entry adds nothing, and nor does a count that has been read and put back.
        total = 0
        for at in range(first, last):
            g = groups[rows[at]]
            total += c_log_c[np.uintp(sizes[g])] - c_log_c[np.uintp(usual[g])] - c_log_c[cells[g, codes[at]]]
            usual[g], cells[g, codes[at]] = sizes[g], 0
        out[j] = total


@kernel
def add_up(
    entries: tuple, first: int, groups: np.ndarray, weights: np.ndarray, totals: np.ndarray, sums: np.ndarray
) -> None:
    """Add each row's weight to ``sums[group, level, lane]``, given the groups' ``totals``."""
    starts, rows, codes, usual = entries
    for lane in range(min(sums.shape[2], len(usual) - first)):
        j = first + lane
        for g in range(len(totals)):
            sums[g, usual[j], lane] = totals[g]
        for at in range(starts[j], starts[j + 1]):
            g, weight = groups[rows[at]], weights[rows[at]]
            sums[g, codes[at], lane] += weight
            sums[g, usual[j], lane] -= weight
