"""What a model costs, and the widths at which another costs the same."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import torch
from torch import Tensor, nn

from netfray.errors import InputError
from netfray.wiring.sparse import SparseLinear

TOLERANCE = 0.01
WEIGHTED = (nn.Linear, nn.Conv2d, SparseLinear)


def _links(layer: nn.Linear | nn.Conv2d | SparseLinear) -> int:
    mask = getattr(layer, "mask", None)
    return layer.weight.numel() if mask is None else int(mask.expand_as(layer.weight).count_nonzero())


def count_weights(model: nn.Module) -> int:
    """Of the links that exist in its linear and convolutional layers."""
    return sum(_links(layer) for layer in model.modules() if isinstance(layer, WEIGHTED))


@torch.no_grad()
def multiply_adds(model: nn.Module, shape: Sequence[int]) -> int:
    """Along those links, for one input of `shape`."""
    counts, was_training = [], model.training

    def count(layer: nn.Linear | nn.Conv2d | SparseLinear, _: object, output: Tensor) -> None:
        units = layer.out_channels if isinstance(layer, nn.Conv2d) else layer.out_features
        counts.append(_links(layer) * output.numel() // units)

    hooks = [layer.register_forward_hook(count) for layer in model.modules() if isinstance(layer, WEIGHTED)]
    try:
        model.eval()(next(model.parameters()).new_zeros(1, *shape))
    finally:
        model.train(was_training)
        for hook in hooks:
            hook.remove()
    return sum(counts)


def matched_widths(cost: Callable[[Sequence[int]], float], target: float, depth: int, least: int = 1) -> list[int]:
    """`depth` nearly equal widths of at least `least` whose `cost` lies within 1% of `target`."""

    def miss(widths: np.ndarray) -> float:
        return abs(cost(widths.tolist()) / target - 1) if widths.min() >= least else np.inf

    most = least
    while cost([most] * depth) < target:
        most *= 2
    widths = np.full(depth, bisect_left(range(most), target, least, key=lambda width: cost([width] * depth)))
    # One more unit in every layer can be several percent, so single layers move by a unit, or trade one.
    single = list(np.eye(depth, dtype=int))
    moves = [sign * move for move in single + [a - b for a, b in combinations(single, 2)] for sign in (1, -1)]
    while miss(widths) > TOLERANCE / 4 and miss(nearer := min(widths + moves, key=miss)) < miss(widths):
        widths = nearer
    if miss(widths) > TOLERANCE:
        raise InputError(f"no widths of {least} or more come within 1% of the cost to match; widen the model")
    return widths.tolist()
