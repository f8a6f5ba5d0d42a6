"""The two torch operators behind a sparse layer, `netfray::spread` and `netfray::correlate`.

A link leads from a tail to a head, which are places in the last dimension of two tensors. Memory follows the links and
the activations. On a CPU, float32 and float64 run in the kernels of `lanes`; other types and devices run in torch.
`products` adds the derivatives.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch import Tensor

from netfray.compute import in_parallel
from netfray.errors import InputError
from netfray.wiring import lanes
from netfray.wiring.lanes import LANES

GATHERED_AT_ONCE = 2**24  # values that the path in torch copies in one step: 64 MB in float32
WORK_PER_CALL = 1_000_000  # links times tiles: over a millisecond, and so worth a thread of its own


@torch.library.custom_op("netfray::spread", mutates_args=())
def spread(source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor, units: int) -> Tensor:
    """Compute (..., units) outputs: each link adds its weight times `source` at its tail to the output at its head."""
    if not weights.shape == tails.shape == heads.shape or weights.dtype != source.dtype:
        raise InputError("expected a tail, a head and a weight of the input's type for each link")
    target = source.new_empty(*source.shape[:-1], units)
    if _has_kernel(source):
        _spread_in_kernel(*_as_arrays(weights, tails, heads, _as_rows(source), _as_rows(target)))
    else:
        target.zero_()
        for links in _link_chunks(len(tails), source):
            target.index_add_(-1, heads[links], source.index_select(-1, tails[links]) * weights[links])
    return target


@torch.library.custom_op("netfray::correlate", mutates_args=())
def correlate(source: Tensor, target: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
    """For each link, sum over all samples the product of `source` at its tail and `target` at its head."""
    if tails.shape != heads.shape or source.shape[:-1] != target.shape[:-1] or source.dtype != target.dtype:
        raise InputError("expected a tail and a head for each link, and the same samples and type at both ends")
    source, target = _as_rows(source), _as_rows(target)
    sums = source.new_zeros(len(tails))
    if _has_kernel(source):
        _correlate_in_kernel(*_as_arrays(sums, tails, heads, source, target))
    else:
        for links in _link_chunks(len(tails), source):
            sums[links] = (source.index_select(1, tails[links]) * target.index_select(1, heads[links])).sum(0)
    return sums


@spread.register_fake
def _shape_of_spread(source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor, units: int) -> Tensor:
    return source.new_empty(*source.shape[:-1], units)


@correlate.register_fake
def _shape_of_correlate(source: Tensor, target: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
    return source.new_empty(tails.shape)


def _map_spread(info: Any, dimensions: tuple[int | None, ...], source: Tensor, *layer: Any) -> tuple[Tensor, int]:
    """The rule for `vmap`. If only the source is mapped, its mapped dimension holds further samples."""
    of_source, *of_layer = dimensions
    if of_source is not None and all(dimension is None for dimension in of_layer):
        return spread(source.movedim(of_source, 0), *layer), 0
    return _map_one_by_one(spread, info, dimensions, source, *layer)


def _map_one_by_one(
    operator: Callable[..., Tensor], info: Any, dimensions: tuple[int | None, ...], *arguments: Any
) -> tuple[Tensor, int]:
    """The general rule for `vmap`: call the operator on each slice, and stack the results in dimension 0."""
    slices = [
        [argument] * info.batch_size if dimension is None else argument.unbind(dimension)
        for argument, dimension in zip(arguments, dimensions, strict=True)
    ]
    return torch.stack(list(map(operator, *slices))), 0


spread.register_vmap(_map_spread)
correlate.register_vmap(partial(_map_one_by_one, correlate))


def _spread_in_kernel(
    weights: np.ndarray, tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray
) -> None:
    def spread_rows(rows: slice) -> None:
        lanes.spread(weights, tails, heads, source[rows], target[rows])

    _require_inside(tails, heads, source, target)
    list(_over_row_chunks(spread_rows, len(source), len(tails)))


def _correlate_in_kernel(
    sums: np.ndarray, tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray
) -> None:
    def correlate_rows(rows: slice) -> np.ndarray:
        return lanes.correlate(tails, heads, source[rows], target[rows])

    _require_inside(tails, heads, source, target)
    for partial_sums in _over_row_chunks(correlate_rows, len(source), len(tails)):
        sums += partial_sums


def _require_inside(tails: np.ndarray, heads: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """An exported program or `functional_call` can bring links that no layer has checked."""
    if not (lanes.all_below(tails, source.shape[1]) and lanes.all_below(heads, target.shape[1])):
        raise InputError(f"a link lies outside {source.shape[1]} inputs and {target.shape[1]} outputs")


def _over_row_chunks[T](function: Callable[[slice], T], rows: int, links: int) -> Iterator[T]:
    """Call `function` on chunks of the rows, in torch's number of threads.

    The chunks do not depend on that number, so neither does the order in which their results are summed.
    """
    size = LANES * math.ceil(WORK_PER_CALL / max(1, links))
    chunks = (slice(first, first + size) for first in range(0, rows, size))
    for simultaneous in batched(chunks, torch.get_num_threads()):
        yield from in_parallel(function, simultaneous)


def _link_chunks(links: int, source: Tensor) -> Iterator[slice]:
    """Cut the links into chunks for which torch gathers about GATHERED_AT_ONCE values."""
    samples = math.prod(source.shape[:-1])
    size = math.ceil(GATHERED_AT_ONCE / max(1, samples))
    return (slice(first, first + size) for first in range(0, links, size))


def _has_kernel(values: Tensor) -> bool:
    return values.is_cpu and values.dtype in (torch.float32, torch.float64)


def _as_rows(values: Tensor) -> Tensor:
    return values.reshape(-1, values.shape[-1])


def _as_arrays(*tensors: Tensor) -> list[np.ndarray]:
    """The arrays share the memory of contiguous tensors, so a kernel can write into those."""
    return [tensor.contiguous().numpy(force=True) for tensor in tensors]
