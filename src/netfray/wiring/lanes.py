"""The kernels of a sparse layer, which work on LANES samples at a time.

The kernels transpose LANES rows into a tile, a (units, LANES) array in which one unit's values for all of those samples
are one vector. A link then costs a few vector instructions, and the tile stays in the cache. Numba does not keep such
a vector in registers by itself, so this module gives it a vector type and five operations, written in LLVM's terms.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_item_pointer, get_or_insert_function
from numba.extending import models, register_model

from netfray.compute import inlined, kernel

LANES = 32  # in float32, two AVX-512 registers or four of AVX2
CACHE_LINE = 64  # bytes
FAST_MATH = ["contract", "reassoc"]  # LLVM may fuse a multiplication with an addition, and reorder a sum

# An intrinsic takes a typing context and its arguments' types, and returns a signature and a function that emits
# the code. Kernels call it without the context, which no annotation can express.
intrinsic: Any = extending.intrinsic


class Vector(types.Type):
    """Numba's type for LANES floats."""

    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    """Tells numba to hold a `Vector` as an LLVM vector."""

    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _row_address(context: Any, builder: Any, tile_type: Any, tile: Any, unit: Any) -> Any:
    """Emit a pointer to `tile[unit]` as a vector."""
    first_value = context.make_array(tile_type)(context, builder, tile).data
    vector_type = context.get_value_type(Vector(tile_type.dtype))
    return builder.gep(builder.bitcast(first_value, vector_type.as_pointer()), [unit])


@intrinsic
def _load(typing_context: Any, tile_type: Any, unit_type: Any) -> Any:
    """`_load(tile, unit)` is `tile[unit]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile, unit = arguments
        return builder.load(_row_address(context, builder, tile_type, tile, unit), align=1)

    return Vector(tile_type.dtype)(tile_type, unit_type), emit


@intrinsic
def _store(typing_context: Any, tile_type: Any, unit_type: Any, vector_type: Any) -> Any:
    """`_store(tile, unit, vector)` sets `tile[unit]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        tile, unit, vector = arguments
        builder.store(vector, _row_address(context, builder, tile_type, tile, unit), align=1)

    return types.void(tile_type, unit_type, vector_type), emit


@intrinsic
def _add_scaled(typing_context: Any, total_type: Any, vector_type: Any, factor_type: Any) -> Any:
    """`_add_scaled(total, vector, factor)` is `total + vector * factor`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, vector, factor = arguments
        # LLVM spreads a number over a vector by putting it into lane 0 and copying that lane to all.
        in_first_lane = builder.insert_element(vector, factor, ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), LANES)(None)
        in_all_lanes = builder.shuffle_vector(in_first_lane, in_first_lane, zeros)
        return builder.fadd(total, builder.fmul(vector, in_all_lanes, flags=FAST_MATH), flags=FAST_MATH)

    return total_type(total_type, vector_type, total_type.dtype), emit


@intrinsic
def _dot(typing_context: Any, left_type: Any, right_type: Any) -> Any:
    """`_dot(left, right)` is the dot product of two vectors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        products = builder.fmul(left, right, flags=FAST_MATH)
        number = products.type.element
        name = f"llvm.vector.reduce.fadd.v{LANES}f{left_type.dtype.bitwidth}"
        add_up = get_or_insert_function(builder.module, ir.FunctionType(number, [number, products.type]), name)
        return builder.call(add_up, [number(-0.0), products], fastmath=FAST_MATH)

    return left_type.dtype(left_type, right_type), emit


@intrinsic
def _transpose_square(typing_context: Any, source_type: Any, target_type: Any, top_type: Any, left_type: Any) -> Any:
    """`_transpose_square(source, target, top, left)` transposes the LANES by LANES values from `source[top, left]` on.

    A round interleaves each vector of the first half with its match in the second. log2(LANES) rounds transpose them.
    """
    half = LANES // 2
    interleaved = [lane + offset for lane in range(half) for offset in (0, LANES)]  # 0, LANES, 1, LANES + 1, ...
    masks = [ir.VectorType(ir.IntType(32), LANES)([start + lane for lane in interleaved]) for start in (0, half)]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target, top, left = arguments
        sources = _square_addresses(context, builder, source_type, source, top, left)
        targets = _square_addresses(context, builder, target_type, target, left, top)
        vectors = [builder.load(address, align=1) for address in sources]
        for _ in range(int(math.log2(LANES))):
            pairs = zip(vectors[:half], vectors[half:], strict=True)
            vectors = [builder.shuffle_vector(*pair, mask) for pair in pairs for mask in masks]
        for vector, address in zip(vectors, targets, strict=True):
            builder.store(vector, address, align=1)

    return types.void(source_type, target_type, top_type, left_type), emit


def _square_addresses(context: Any, builder: Any, array_type: Any, array: Any, top: Any, left: Any) -> list[Any]:
    """Emit pointers to the LANES vectors that start at `array[top, left]`, `array[top + 1, left]` and so on."""
    fields = context.make_array(array_type)(context, builder, array)
    rows = [builder.add(top, top.type(offset)) for offset in range(LANES)]
    pointer_type = context.get_value_type(Vector(array_type.dtype)).as_pointer()
    first_values = [get_item_pointer(context, builder, array_type, fields, [row, left]) for row in rows]
    return [builder.bitcast(first_value, pointer_type) for first_value in first_values]


@inlined
def _new_tile(rows: np.ndarray) -> np.ndarray:
    """Make a tile for the units of `rows`. It starts on a cache line, so that no load of a vector straddles two."""
    values = rows.shape[1] * LANES
    memory = np.empty(values + CACHE_LINE, rows.dtype)
    first = (-np.int64(memory.ctypes.data) % CACHE_LINE) // memory.itemsize
    return memory[first : first + values].reshape(rows.shape[1], LANES)


@kernel
def _pack(rows: np.ndarray, tile: np.ndarray) -> None:
    """Transpose up to LANES rows into a tile. The lanes that are left over hold zero."""
    if len(rows) < LANES:
        tile[:] = 0
    _transpose(rows, tile)


@kernel
def _transpose(source: np.ndarray, target: np.ndarray) -> None:
    """Transpose as much of `source` as `target` has room for, square by square."""
    rows, columns = min(source.shape[0], target.shape[1]), min(source.shape[1], target.shape[0])
    for top in range(0, rows, LANES):
        for left in range(0, columns, LANES):
            if top + LANES <= rows and left + LANES <= columns:
                _transpose_square(source, target, top, left)
                continue
            for row in range(np.uint64(top), np.uint64(min(top + LANES, rows))):
                for column in range(np.uint64(left), np.uint64(min(left + LANES, columns))):
                    target[column, row] = source[row, column]


@kernel
def _spread_tile(
    weights: np.ndarray, tails: np.ndarray, heads: np.ndarray, at_tails: np.ndarray, at_heads: np.ndarray
) -> None:
    """Fill `at_heads`: each link adds its weight times the vector at its tail to the vector at its head.

    A run of links into one head is summed in registers, in two totals so that no addition waits for the one before.
    """
    at_heads[:] = 0
    zeros = _load(at_heads, 0)
    link = 0
    while link < len(weights):
        head = heads[link]
        total, other_total = _load(at_heads, head), zeros
        while link < len(weights) and heads[np.uint64(link)] == head:  # unsigned, or numba tests for a negative index
            added = _add_scaled(total, _load(at_tails, tails[np.uint64(link)]), weights[np.uint64(link)])
            total, other_total = other_total, added
            link += 1
        _store(at_heads, head, _add_scaled(total, other_total, 1))


@kernel
def spread(weights: np.ndarray, tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Fill the rows `target`: each link adds its weight times `source[row, tail]` to `target[row, head]`."""
    at_tails, at_heads = _new_tile(source), _new_tile(target)
    for first in range(0, len(source), LANES):
        _pack(source[first : first + LANES], at_tails)
        _spread_tile(weights, tails, heads, at_tails, at_heads)
        _transpose(at_heads, target[first : first + LANES])


@kernel
def correlate(tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """For each link, sum `source[row, tail] * target[row, head]` over the rows."""
    sums = np.zeros(len(tails), source.dtype)
    at_tails, at_heads = _new_tile(source), _new_tile(target)
    for first in range(0, len(source), LANES):
        _pack(source[first : first + LANES], at_tails)
        _pack(target[first : first + LANES], at_heads)
        for link in range(len(sums)):
            sums[link] += _dot(_load(at_tails, tails[link]), _load(at_heads, heads[link]))
    return sums


@kernel
def spread_backward(
    weights: np.ndarray,
    tails: np.ndarray,
    heads: np.ndarray,
    source: np.ndarray,
    gradient: np.ndarray,
    by_source: np.ndarray,
) -> np.ndarray:
    """In one pass over the links, spread `gradient` back into `by_source` and return its correlation with `source`."""
    sums = np.zeros(len(tails), source.dtype)
    at_tails, at_heads, sent_back = _new_tile(source), _new_tile(gradient), _new_tile(by_source)
    for first in range(0, len(source), LANES):
        _pack(source[first : first + LANES], at_tails)
        _pack(gradient[first : first + LANES], at_heads)
        sent_back[:] = 0
        for link in range(len(sums)):
            tail, weight, at_head = tails[link], weights[link], _load(at_heads, heads[link])
            sums[link] += _dot(_load(at_tails, tail), at_head)
            _store(sent_back, tail, _add_scaled(_load(sent_back, tail), at_head, weight))
        _transpose(sent_back, by_source[first : first + LANES])
    return sums


@kernel
def all_below(ends: np.ndarray, units: int) -> bool:
    """Whether each of the links' ends is from 0 to `units` - 1. The other kernels rely on that."""
    outside = 0
    for link in range(len(ends)):
        outside += (ends[link] < 0) | (ends[link] >= units)
    return outside == 0
