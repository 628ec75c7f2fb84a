"""Steps on whole rows of a tile, written as LLVM vectors where numba would not keep them in registers.

Such vectors suit any processor. numba's disk cache watches only a kernel's own file, so after a change here,
delete the __pycache__ folder.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64  # the columns of a tile: one row of it is one cache line
BYTE_ROWS = 255  # the rows that a counter of one byte can take
SIDE = 16  # of the squares that are transposed in registers
ZERO, ONE = cgutils.intp_t(0), cgutils.intp_t(1)


class _Arguments:
    """Reads and writes runs of cells in an intrinsic's arrays, which are named by their position."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any, width: int = LANES) -> None:
        self.context, self.builder, self.kinds, self.values = context, builder, signature.args, values
        self.width = width

    def vector(self, element: Any) -> Any:
        return ir.VectorType(self.context.get_data_type(element), self.width)

    def cell(self, position: int, *indices: Any) -> Any:
        kind = self.kinds[position]
        array = self.context.make_array(kind)(self.context, self.builder, self.values[position])
        return cgutils.get_item_pointer(self.context, self.builder, kind, array, indices)

    def cells(self, position: int, *indices: Any) -> Any:
        return self.builder.bitcast(
            self.cell(position, *indices), self.vector(self.kinds[position].dtype).as_pointer()
        )

    def load(self, position: int, *indices: Any) -> Any:
        return self.builder.load(self.cells(position, *indices), align=1)

    def store(self, value: Any, position: int, *indices: Any) -> None:
        self.builder.store(value, self.cells(position, *indices), align=1)


@intrinsic(prefer_literal=True)
def add_matches(
    _: Any, tile: Any, rows: Any, start: Any, stop: Any, levels: Any, counts: Any, at: Any, width: Any
) -> Any:
    """``counts[k] += (tile[rows[start:stop]] == levels[k]).sum(axis=0)``, for up to BYTE_ROWS rows.

    One pass over the rows serves each k from ``at`` to ``at + width``. The width must be a constant.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = _Arguments(context, builder, signature, values)
        small, lanes = arrays.vector(types.uint8), arrays.vector(types.int32)(None)
        counters = []
        for step in range(width.literal_value):
            k = builder.add(values[6], cgutils.intp_t(step))
            code = context.cast(builder, builder.load(arrays.cell(4, k)), levels.dtype, tile.dtype)
            wanted = builder.insert_element(arrays.vector(tile.dtype)(None), code, ZERO)
            total = cgutils.alloca_once_value(builder, small(None))
            counters.append((k, builder.shuffle_vector(wanted, wanted, lanes), total))
        with cgutils.for_range_slice(builder, values[2], values[3], ONE) as (i, _):
            row = context.cast(builder, builder.load(arrays.cell(1, i)), rows.dtype, types.intp)
            found = arrays.load(0, row, ZERO)
            for _, wanted, total in counters:
                matches = builder.zext(builder.icmp_unsigned("==", found, wanted), small)
                builder.store(builder.add(builder.load(total), matches), total)
        for k, _, total in counters:
            added = builder.zext(builder.load(total), arrays.vector(counts.dtype))
            arrays.store(builder.add(arrays.load(5, k, ZERO), added), 5, k, ZERO)

    return types.void(tile, rows, types.intp, types.intp, levels, counts, types.intp, width), generate


@intrinsic
def count_reached(_: Any, keys: Any, row: Any, edges: Any, n_edges: Any, codes: Any) -> Any:
    """``codes[row] = (keys[row] >= edges[:n_edges]).sum(axis=0)``"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = _Arguments(context, builder, signature, values)
        found, kind = arrays.load(0, values[1], ZERO), arrays.vector(keys.dtype)
        total = cgutils.alloca_once_value(builder, kind(None))
        with cgutils.for_range(builder, values[3]) as loop:
            reached = builder.icmp_signed(">=", found, arrays.load(2, loop.index, ZERO))
            builder.store(builder.add(builder.load(total), builder.zext(reached, kind)), total)
        arrays.store(builder.trunc(builder.load(total), arrays.vector(codes.dtype)), 4, values[1], ZERO)

    return types.void(keys, types.intp, edges, types.intp, codes), generate


@intrinsic
def transpose_square(_: Any, source: Any, i: Any, j: Any, target: Any, k: Any, m: Any) -> Any:
    """``target[k:, m:] = source[i:, j:].T``, for a square of SIDE."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays, half = _Arguments(context, builder, signature, values, SIDE), SIDE // 2
        mask, steps = arrays.vector(types.int32), [cgutils.intp_t(row) for row in range(SIDE)]
        weaves = [mask([start + at // 2 + at % 2 * SIDE for at in range(SIDE)]) for start in (0, half)]
        rows = [arrays.load(0, builder.add(values[1], step), values[2]) for step in steps]
        for _ in range(half.bit_length()):  # interleaving the two halves so often transposes
            rows = [builder.shuffle_vector(rows[r], rows[r + half], w) for r in range(half) for w in weaves]
        for step, row in zip(steps, rows, strict=True):
            arrays.store(row, 3, builder.add(values[4], step), values[5])

    return types.void(source, types.intp, types.intp, target, types.intp, types.intp), generate


@intrinsic
def prefetch(_: Any, X: Any, i: Any, j: Any) -> Any:
    """Start loading ``X[i, j:j + LANES]`` into the cache. It does no harm if that lies outside X."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        number, address = cgutils.int32_t, cgutils.voidptr_t
        kind = ir.FunctionType(ir.VoidType(), [address, number, number, number])
        load = builder.module.declare_intrinsic("llvm.prefetch", [address], kind)
        start = builder.bitcast(_Arguments(context, builder, signature, values).cell(0, *values[1:]), address)
        for byte in range(0, LANES * X.dtype.bitwidth // 8 + 1, 64):
            builder.call(load, [builder.gep(start, [cgutils.intp_t(byte)]), *map(number, (0, 3, 1))])

    return types.void(X, types.intp, types.intp), generate
