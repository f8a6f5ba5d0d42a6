"""The torch operators behind a sparse layer: `netfray::spread`, `netfray::correlate` and `netfray::spread_backward`.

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
    target = source.new_empty(*source.shape[:-1], units)
    if _has_kernel(source):
        list(_run_kernel(lanes.spread, [weights, tails, heads], [source, target]))
    else:
        target.zero_()
        for links in _link_chunks(len(tails), source):
            target.index_add_(-1, heads[links], source.index_select(-1, tails[links]) * weights[links])
    return target


@torch.library.custom_op("netfray::correlate", mutates_args=())
def correlate(source: Tensor, target: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
    """For each link, sum over all samples the product of `source` at its tail and `target` at its head."""
    sums = source.new_zeros(len(tails))
    if _has_kernel(source):
        for partial_sums in _run_kernel(lanes.correlate, [tails, heads], [source, target]):
            sums += torch.from_numpy(partial_sums)
    else:
        for links in _link_chunks(len(tails), source):
            products = source.index_select(-1, tails[links]) * target.index_select(-1, heads[links])
            sums[links] = _as_rows(products).sum(0)
    return sums


@torch.library.custom_op("netfray::spread_backward", mutates_args=())
def spread_backward(
    gradient: Tensor, source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor
) -> tuple[Tensor, Tensor]:
    """Compute the gradients of `spread` by its source and by its weights. One pass for both saves a fifth of a step."""
    if not _has_kernel(source):
        return spread(gradient, weights, heads, tails, source.shape[-1]), correlate(source, gradient, tails, heads)
    by_source, by_weights = source.new_empty(source.shape), source.new_zeros(len(tails))
    for partial_sums in _run_kernel(lanes.spread_backward, [weights, tails, heads], [source, gradient, by_source]):
        by_weights += torch.from_numpy(partial_sums)
    return by_source, by_weights


@spread.register_fake
def _shape_of_spread(source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor, units: int) -> Tensor:
    return source.new_empty(*source.shape[:-1], units)


@correlate.register_fake
def _shape_of_correlate(source: Tensor, target: Tensor, tails: Tensor, heads: Tensor) -> Tensor:
    return source.new_empty(tails.shape)


@spread_backward.register_fake
def _shapes_of_spread_backward(
    gradient: Tensor, source: Tensor, weights: Tensor, tails: Tensor, heads: Tensor
) -> tuple[Tensor, Tensor]:
    return source.new_empty(source.shape), source.new_empty(tails.shape)


def _map_spread(info: Any, dimensions: tuple[int | None, ...], source: Tensor, *layer: Any) -> tuple[Tensor, int]:
    """The rule for `vmap`. If only the source is mapped, its mapped dimension holds further samples."""
    of_source, *of_layer = dimensions
    if of_source is not None and all(dimension is None for dimension in of_layer):
        return spread(source.movedim(of_source, 0), *layer), 0
    return _map_one_by_one(spread, info, dimensions, source, *layer)


def _map_one_by_one(
    operator: Callable[..., Any], info: Any, dimensions: tuple[int | None, ...], *arguments: Any
) -> tuple[Any, int]:
    """The general rule for `vmap`: call the operator on each slice, and stack the results in dimension 0."""
    slices = [
        [argument] * info.batch_size if dimension is None else argument.unbind(dimension)
        for argument, dimension in zip(arguments, dimensions, strict=True)
    ]
    results = list(map(operator, *slices))
    if isinstance(results[0], Tensor):
        return torch.stack(results), 0
    return tuple(torch.stack(outputs) for outputs in zip(*results, strict=True)), 0


spread.register_vmap(_map_spread)
correlate.register_vmap(partial(_map_one_by_one, correlate))
spread_backward.register_vmap(partial(_map_one_by_one, spread_backward))


def _run_kernel[T](kernel: Callable[..., T], per_link: list[Tensor], per_sample: list[Tensor]) -> Iterator[T]:
    """Call `kernel(*per_link, *per_sample)` on chunks of the samples, in torch's number of threads.

    `per_link` ends with the tails and the heads, which are places in the first two tensors of `per_sample`. The chunks
    do not depend on the threads, so neither does the order in which their results are summed.
    """
    link_arrays = [_as_array(tensor) for tensor in per_link]
    row_arrays = [_as_array(_as_rows(tensor)) for tensor in per_sample]
    _require_fitting(link_arrays, row_arrays)

    def run_on_rows(rows: slice) -> T:
        return kernel(*link_arrays, *(array[rows] for array in row_arrays))

    size = LANES * math.ceil(WORK_PER_CALL / max(1, len(link_arrays[0])))
    chunks = (slice(first, first + size) for first in range(0, len(row_arrays[0]), size))
    for simultaneous in batched(chunks, torch.get_num_threads()):
        yield from in_parallel(run_on_rows, simultaneous)


def _require_fitting(link_arrays: list[np.ndarray], row_arrays: list[np.ndarray]) -> None:
    """The kernels check no index, and an exported program can bring links that no layer has seen."""
    *weights, tails, heads = link_arrays
    source, target, *_ = row_arrays
    if any(array.shape != tails.shape for array in link_arrays) or len(source) != len(target):
        raise InputError("expected a weight, a tail and a head for each link, and the same samples at both ends")
    if any(array.dtype != source.dtype for array in [*weights, target]):
        raise InputError(f"the input is {source.dtype}, and so the weights and the outputs must be")
    if not (lanes.all_below(tails, source.shape[1]) and lanes.all_below(heads, target.shape[1])):
        raise InputError(f"a link lies outside {source.shape[1]} inputs and {target.shape[1]} outputs")


def _link_chunks(links: int, source: Tensor) -> Iterator[slice]:
    """Cut the links into chunks for which torch gathers about GATHERED_AT_ONCE values."""
    samples = math.prod(source.shape[:-1])
    size = math.ceil(GATHERED_AT_ONCE / max(1, samples))
    return (slice(first, first + size) for first in range(0, links, size))


def _has_kernel(values: Tensor) -> bool:
    return values.is_cpu and values.dtype in (torch.float32, torch.float64)


def _as_rows(values: Tensor) -> Tensor:
    return values.reshape(-1, values.shape[-1])


def _as_array(tensor: Tensor) -> np.ndarray:
    """The array shares the memory of a contiguous tensor, so a kernel can write into that."""
    return tensor.contiguous().numpy(force=True)
