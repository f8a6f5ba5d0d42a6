"""The two products of a sparse layer, on LANES samples at a time.

Activations come as tiles, (tiles, units, LANES), so that a link costs a few vector instructions and one tile stays
in the cache. Numba does not keep such a vector in registers by itself, hence the intrinsics.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, register_model

from netfray.compute import kernel

LANES = 32
FAST = ["contract", "reassoc"]
intrinsic: Any = extending.intrinsic  # its calls leave out the first parameter, which no type can say


class Vector(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of row `arguments[1]` of the tile `arguments[0]`."""
    tile = context.make_array(signature.args[0])(context, builder, arguments[0])
    vector = context.get_value_type(Vector(signature.args[0].dtype))
    return builder.gep(builder.bitcast(tile.data, vector.as_pointer()), [arguments[1]])


@intrinsic
def _load(_: Any, tile: Any, unit: Any) -> Any:
    return Vector(tile.dtype)(tile, unit), lambda *call: call[1].load(_address(*call), align=1)


@intrinsic
def _store(_: Any, tile: Any, unit: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(tile, unit, vector), emit


@intrinsic
def _add_scaled(_: Any, total: Any, vector: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, vector, factor = arguments
        first = builder.insert_element(vector, factor, ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.fadd(total, builder.fmul(vector, repeated, flags=FAST), flags=FAST)

    return total(total, vector, total.dtype), emit


@intrinsic
def _dot(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        products = builder.fmul(*arguments, flags=FAST)
        number, name = products.type.element, f"llvm.vector.reduce.fadd.v{LANES}f{left.dtype.bitwidth}"
        add_up = get_or_insert_function(builder.module, ir.FunctionType(number, [number, products.type]), name)
        return builder.call(add_up, [number(-0.0), products], fastmath=FAST)

    return left.dtype(left, right), emit


@kernel
def spread(weights: np.ndarray, tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Add each link's weight times its tail in the tile `source` to its head in the tile `target`."""
    link = 0
    while link < len(weights):
        # A run of links into one head is summed in registers.
        head = heads[link]
        total = _load(target, head)
        while link < len(weights) and heads[np.uint64(link)] == head:
            total = _add_scaled(total, _load(source, tails[np.uint64(link)]), weights[np.uint64(link)])
            link += 1
        _store(target, head, total)


@kernel
def correlate(sums: np.ndarray, tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Add to each link's sum the dot product of its tail in the tiles `source` and its head in the tiles `target`."""
    for tile in range(len(source)):
        at_tails, at_heads = source[tile], target[tile]
        for link in range(len(sums)):
            sums[link] += _dot(_load(at_tails, tails[link]), _load(at_heads, heads[link]))
