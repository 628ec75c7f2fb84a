"""The one tree learner: forests and gradient boosting over binned columns, for classes and numbers alike.

Each tree is grown on a random half of the rows, its *bag*, and its splits are credited by how they fare on
the other half. So a useless column earns zero on average, however many values it has. A forest is boosting
with a learning rate of zero. A tree splits on one random mixture of the classes' residuals and its leaves fit
them all, so that many classes cost little more than two.
"""

from typing import Any

import numpy as np

from .native import kernel

# A node is a row of whole numbers. It holds the rows bag[BAG_START:BAG_STOP] and held[HELD_START:HELD_STOP].
BAG_START, BAG_STOP, HELD_START, HELD_STOP, DEPTH, COLUMN, LEFT = range(7)
MAX_BINS = 256
# A bin's sum of residuals and its count share one whole number, so that a row costs one addition.
COUNT_BITS = 24
COUNT_MASK = 2**COUNT_BITS - 1
SUM_RANGE = 2.0**36
LEVEL_PENALTY = 2 / np.pi  # what choosing a level's side by the sign of its mean adds to the merit of noise
RIDGE = 1.0  # added to a node's curvature
TIE = 1 + 1e-9  # a later column must gain more than rounding could give it


@kernel
def grow_trees(
    codes: np.ndarray,
    n_bins: np.ndarray,
    categorical: np.ndarray,
    targets: np.ndarray,
    fitted: np.ndarray,
    subjects: np.ndarray,
    n_trees: int,
    n_tried: int,
    max_depth: int,
    min_leaf: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return each column's held-out gain summed over the trees, and add their steps to ``fitted``.

    ``codes`` is columns × rows. ``targets`` is rows × classes and one-hot, or one column of numbers.
    Rows with equal ``subjects`` enter a bag together. A node tries ``n_tried`` random columns.
    """
    n_rows, n_targets = targets.shape
    gains = np.zeros(len(codes))
    pool, mixture = np.arange(len(codes)), np.empty(n_rows)
    for _ in range(n_trees):
        bag, held = draw_bag(subjects, rng)
        weights: Any = rng.standard_normal(n_targets)
        for row in bag:
            mixed = 0.0
            for target in range(n_targets):
                mixed += weights[target] * (targets[row, target] - fitted[row, target])
            mixture[row] = mixed
        nodes = _grow_tree(
            codes, n_bins, categorical, mixture, bag, held, pool, n_tried, max_depth, min_leaf, rng
        )
        steps = _credit_splits(nodes, bag, held, targets, fitted, gains)
        if learning_rate:
            _take_steps(nodes, bag, held, steps, learning_rate, fitted)
    return gains


@kernel
def draw_bag(subjects: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Toss a coin for each subject, and return the rows of those that are in and of those that are out."""
    coins = np.empty(subjects.max() // 32 + 1, np.int64)
    for word in range(len(coins)):
        coins[word] = int(rng.random() * 2**32)
    bag, held = np.empty(len(subjects), np.uint32), np.empty(len(subjects), np.uint32)
    n_bag = 0
    for row, subject in enumerate(subjects):
        bag[n_bag] = held[row - n_bag] = row
        n_bag += coins[subject >> 5] >> (subject & 31) & 1
    return bag[:n_bag], held[: len(subjects) - n_bag]


@kernel
def _grow_tree(
    codes: np.ndarray,
    n_bins: np.ndarray,
    categorical: np.ndarray,
    values: np.ndarray,
    bag: np.ndarray,
    held: np.ndarray,
    pool: np.ndarray,
    n_tried: int,
    max_depth: int,
    min_leaf: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the nodes of a tree that is fitted to ``values``, breadth first, and sort the rows by leaf.

    A split's merit is the squared sum of the centred values on one side. The usual fall in squared error
    divides that by the sides' sizes, and so cuts slivers off noise, below which no interaction can show.
    """
    nodes = np.empty((2 * min(1 << max_depth, len(bag) // min_leaf + 1), 7), np.intp)
    _open_node(nodes[0], 0, len(bag), 0, len(held), 0)
    packed = np.empty(len(bag), np.int64)
    bins, goes_left = np.zeros(MAX_BINS, np.int64), np.zeros(MAX_BINS, np.uint8)
    scratch = np.empty(max(len(bag), len(held)), np.uint32)
    n_nodes = 1
    for index, node in enumerate(nodes):
        if index == n_nodes:
            break
        rows = bag[node[BAG_START] : node[BAG_STOP]]
        if node[DEPTH] == max_depth or len(rows) < 2 * min_leaf:
            continue
        chance = _pack(values, rows, packed)
        if not chance:
            continue

        best, sizes = chance * 1e-6, (min_leaf, len(rows) - min_leaf)
        for tried in range(n_tried):
            other = tried + int(rng.random() * (len(pool) - tried))
            pool[tried], pool[other] = pool[other], pool[tried]
            column = pool[tried]
            column_codes, size = codes[column], n_bins[column]
            for i in range(len(rows)):
                bins[column_codes[rows[i]]] += packed[i]
            if categorical[column]:
                merit, cut = _split_levels(bins, size, sizes, chance), 0
            else:
                merit, cut = _split_ordered(bins, size, sizes)
            if merit > best * TIE:
                best, node[COLUMN] = merit, column
                for code in range(size):
                    goes_left[code] = bins[code] < 0 if categorical[column] else code <= cut
            for code in range(size):
                bins[code] = 0
        if node[COLUMN] < 0:
            continue

        column_codes, held_rows = codes[node[COLUMN]], held[node[HELD_START] : node[HELD_STOP]]
        bag_cut = node[BAG_START] + _partition(rows, column_codes, goes_left, scratch)
        held_cut = node[HELD_START] + _partition(held_rows, column_codes, goes_left, scratch)
        _open_node(nodes[n_nodes], node[BAG_START], bag_cut, node[HELD_START], held_cut, node[DEPTH] + 1)
        _open_node(nodes[n_nodes + 1], bag_cut, node[BAG_STOP], held_cut, node[HELD_STOP], node[DEPTH] + 1)
        node[LEFT] = n_nodes
        n_nodes += 2
    return nodes[:n_nodes]


@kernel(inline="always")
def _open_node(
    node: np.ndarray, bag_start: int, bag_stop: int, held_start: int, held_stop: int, depth: int
) -> None:
    node[BAG_START], node[BAG_STOP] = bag_start, bag_stop
    node[HELD_START], node[HELD_STOP] = held_start, held_stop
    node[DEPTH], node[COLUMN], node[LEFT] = depth, -1, -1


@kernel(fastmath=True)
def _pack(values: np.ndarray, rows: np.ndarray, packed: np.ndarray) -> float:
    """Write the rows' centred values as whole numbers with a count of one each.

    Return the merit that a random half of them has on average, or 0 if they are all equal.
    """
    total, squares, first = 0.0, 0.0, values[rows[0]]
    for row in rows:
        total += values[row] - first
        squares += (values[row] - first) ** 2
    if squares < 1e-18:
        return 0.0
    mean, spread = first + total / len(rows), squares - total**2 / len(rows)
    scale = SUM_RANGE / np.sqrt(spread * len(rows))
    for i in range(len(rows)):
        packed[i] = (np.int64((values[rows[i]] - mean) * scale) << COUNT_BITS) + 1
    return spread * scale**2 / 4


@kernel(inline="always")
def _size_of_sum(left: int, sizes: tuple[int, int]) -> int:
    return abs(left >> COUNT_BITS) if sizes[0] <= left & COUNT_MASK <= sizes[1] else 0


@kernel(inline="always")
def _split_ordered(bins: np.ndarray, size: int, sizes: tuple[int, int]) -> tuple[float, int]:
    """Return the best merit of a cut between bins, and the last bin on its left."""
    best, left = 0, 0
    for code in range(size - 1):
        left += bins[code]
        best = max(best, _size_of_sum(left, sizes) * MAX_BINS + MAX_BINS - 1 - code)  # the first of equals
    return float(best // MAX_BINS) ** 2, MAX_BINS - 1 - best % MAX_BINS


@kernel(inline="always")
def _split_levels(bins: np.ndarray, size: int, sizes: tuple[int, int], chance: float) -> float:
    """Return the merit of sending left the levels below the node's mean, less what so many get by chance."""
    left, n_present = 0, 0
    for code in range(size):
        left += min(bins[code], 0)
        n_present += bins[code] != 0
    return float(_size_of_sum(left, sizes)) ** 2 - LEVEL_PENALTY * chance * max(n_present - 2, 0)


@kernel
def _partition(rows: np.ndarray, codes: np.ndarray, goes_left: np.ndarray, scratch: np.ndarray) -> int:
    """Move the rows that go left to the front, without a branch to mispredict, and return their number."""
    n_left = np.uintp(0)
    for i in range(len(rows)):
        row = rows[i]
        rows[n_left] = scratch[np.uintp(i) - n_left] = row
        n_left += goes_left[codes[row]]
    for i in range(np.uintp(len(rows)) - n_left):
        rows[n_left + i] = scratch[i]
    return int(np.intp(n_left))


@kernel(fastmath=True)
def _credit_splits(
    nodes: np.ndarray,
    bag: np.ndarray,
    held: np.ndarray,
    targets: np.ndarray,
    fitted: np.ndarray,
    gains: np.ndarray,
) -> np.ndarray:
    """Add each split's held-out gain to its column, and return every node's Newton step.

    The gain is the difference between the two sides' steps, learned in the bag, times the held-out
    residuals' lean to the left: the fall in loss that this difference brings to first order.
    """
    n_targets = targets.shape[1]
    sums, curvatures = np.zeros((len(nodes), n_targets)), np.zeros((len(nodes), n_targets))
    held_sums, steps = np.zeros((len(nodes), n_targets)), np.empty((len(nodes), n_targets))
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        left, right, n_held = node[LEFT], node[LEFT] + 1, max(node[HELD_STOP] - node[HELD_START], 1)
        for target in range(n_targets):
            total, curvature, held_total = 0.0, 0.0, 0.0
            if left < 0:
                for i in range(node[BAG_START], node[BAG_STOP]):
                    guess = fitted[bag[i], target]
                    total += targets[bag[i], target] - guess
                    curvature += guess * (1 - guess) if n_targets > 1 else 1.0
                for i in range(node[HELD_START], node[HELD_STOP]):
                    held_total += targets[held[i], target] - fitted[held[i], target]
            else:
                total = sums[left, target] + sums[right, target]
                curvature = curvatures[left, target] + curvatures[right, target]
                held_total = held_sums[left, target] + held_sums[right, target]
                share = (nodes[left, HELD_STOP] - node[HELD_START]) / n_held
                lean = held_sums[left, target] - share * held_total
                gains[node[COLUMN]] += lean * (steps[left, target] - steps[right, target])
            sums[index, target], held_sums[index, target] = total, held_total
            curvatures[index, target] = curvature
            steps[index, target] = total / (curvature + RIDGE)
    return steps


@kernel(fastmath=True)
def _take_steps(
    nodes: np.ndarray,
    bag: np.ndarray,
    held: np.ndarray,
    steps: np.ndarray,
    learning_rate: float,
    fitted: np.ndarray,
) -> None:
    """Add each leaf's step to its rows' fitted numbers, or to the log-odds of their fitted probabilities."""
    n_targets = fitted.shape[1]
    factors = np.empty(n_targets)
    for index, node in enumerate(nodes):
        if node[LEFT] >= 0:
            continue
        for target in range(n_targets):
            factors[target] = np.exp(min(max(learning_rate * steps[index, target], -1.0), 1.0))
        for rows in bag[node[BAG_START] : node[BAG_STOP]], held[node[HELD_START] : node[HELD_STOP]]:
            for row in rows:
                if n_targets == 1:
                    fitted[row, 0] += learning_rate * steps[index, 0]
                    continue
                total = 0.0
                for target in range(n_targets):
                    total += fitted[row, target] * factors[target]
                for target in range(n_targets):
                    fitted[row, target] *= factors[target] / total


@kernel
def close_gaps(codes: np.ndarray) -> None:
    """Renumber each column's bins so that none is empty, and one of few values is quick to split."""
    places = np.empty(MAX_BINS, np.intp)
    for column in codes:
        places[:] = 0
        for code in column:
            places[code] = 1
        for code in range(1, MAX_BINS):
            places[code] += places[code - 1]
        for row, code in enumerate(column):
            column[row] = places[code] - 1
