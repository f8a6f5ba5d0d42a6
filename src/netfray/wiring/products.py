"""A batch times a sparse matrix that is given as links, with gradients of any order.

Memory follows the links and the activations. On a CPU, float32 and float64 run in our kernels; the rest in torch.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from netfray.compute import cores, in_parallel
from netfray.wiring import lanes
from netfray.wiring.lanes import LANES

GATHERED_AT_ONCE = 2**24
LEAST_WORK_FOR_THREADS = 2_000_000  # links times tiles; below it, starting threads costs more than they save


def sparse_product(inputs: Tensor, weights: Tensor, tails: Tensor, heads: Tensor, units: int) -> Tensor:
    """(..., units): each link adds its weight times the input at its tail to the output at its head."""
    rows = inputs.reshape(-1, inputs.shape[-1])
    padded = functional.pad(rows, (0, 0, 0, -len(rows) % LANES)) if len(rows) % LANES else rows
    tiles = _Spread.apply(weights, tails, heads, padded.unflatten(0, (-1, LANES)).mT.contiguous(), units)
    return tiles.mT.contiguous().flatten(0, 1)[: len(rows)].view(*inputs.shape[:-1], units)


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, tails: Tensor, heads: Tensor, source: Tensor, units: int) -> Tensor:
        context.save_for_backward(weights, tails, heads, source)
        target = source.new_zeros(len(source), units, LANES)
        if _has_kernel(source):
            *links, sources, targets = _arrays(weights, tails, heads, source, target)
            tiles = _shares(len(source), len(weights) * len(source))
            list(
                in_parallel(
                    lambda own: [lanes.spread(*links, *it) for it in zip(sources[own], targets[own], strict=True)],
                    tiles,
                )
            )
        else:
            for own in _chunks(len(weights), source):
                target.index_add_(1, heads[own], source.index_select(1, tails[own]) * weights[own, None])
        return target

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (weights, tails, heads, source), wanted = context.saved_tensors, context.needs_input_grad
        gradient = gradient.contiguous()
        by_weights = _Correlate.apply(tails, heads, source, gradient) if wanted[0] else None
        by_source = _Spread.apply(weights, heads, tails, gradient, source.shape[1]) if wanted[3] else None
        return by_weights, None, None, by_source, None


class _Correlate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tails: Tensor, heads: Tensor, source: Tensor, target: Tensor) -> Tensor:
        context.save_for_backward(tails, heads, source, target)
        sums = source.new_zeros(len(tails))
        if _has_kernel(source):
            *links, sources, targets = _arrays(sums, tails, heads, source, target)
            shares = _shares(len(sums), len(sums) * len(source))
            list(in_parallel(lambda own: lanes.correlate(*(it[own] for it in links), sources, targets), shares))
        else:
            for own in _chunks(len(sums), source):
                sums[own] = (source.index_select(1, tails[own]) * target.index_select(1, heads[own])).sum((0, 2))
        return sums

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        tails, heads, source, target = context.saved_tensors
        by_source = _Spread.apply(gradient, heads, tails, target, source.shape[1])
        return None, None, by_source, _Spread.apply(gradient, tails, heads, source, target.shape[1])


def _has_kernel(tiles: Tensor) -> bool:
    return tiles.is_cpu and tiles.dtype in (torch.float32, torch.float64)


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _shares(items: int, work: int) -> list[slice]:
    parts = min(cores(), torch.get_num_threads()) if work >= LEAST_WORK_FOR_THREADS else 1
    return [slice(items * part // parts, items * (part + 1) // parts) for part in range(parts)]


def _chunks(links: int, tiles: Tensor) -> Iterator[slice]:
    step = 1 + GATHERED_AT_ONCE // (1 + len(tiles) * LANES)
    return (slice(first, first + step) for first in range(0, links, step))
