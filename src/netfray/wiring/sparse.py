"""A linear layer that stores only its links, and sparse evolutionary training (SET) of it.

Mocanu et al., Nature Communications 9:2383, 2018.
"""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.optim import Optimizer

from netfray.errors import InputError, require_count
from netfray.networks.generators.arcs import NO_ARCS, top_up
from netfray.wiring.products import sparse_product

MAX_LINKS = 200_000_000


class SparseLinear(nn.Module):
    """Like `nn.Linear`, with epsilon * (in + out) random links, or with the (input, output) pairs in `links`.

    `weight` has one entry per column of `links`, which is (2, links). Random choices follow `torch.manual_seed`.
    """

    links: Tensor

    def __init__(
        self,
        in_features: int,
        out_features: int,
        epsilon: float = 20,
        bias: bool = True,
        *,
        links: ArrayLike | None = None,
    ) -> None:
        super().__init__()
        require_count("in_features", in_features)
        require_count("out_features", out_features)
        self.in_features, self.out_features = in_features, out_features
        pairs = self._drawn(epsilon) if links is None else np.asarray(links)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
            raise InputError(f"links must be (M, 2) integers, not {pairs.dtype} of shape {pairs.shape}")
        self._require_inside(pairs.T)
        self.register_buffer("links", torch.tensor(pairs[np.lexsort(pairs.T)].T, dtype=torch.int32).contiguous())
        self.weight = nn.Parameter(torch.empty(len(pairs)))
        self.bias = nn.Parameter(torch.empty(out_features)) if bias else None
        self.reset_parameters()

    @classmethod
    @torch.no_grad()
    def from_dense(cls, dense: nn.Linear) -> Self:
        """The same function, with a link for each weight that is not zero."""
        matrix = dense.weight * getattr(dense, "mask", 1)
        links = matrix.T.nonzero().cpu().numpy()
        layer = cls(dense.in_features, dense.out_features, bias=dense.bias is not None, links=links).to(matrix)
        layer.weight.copy_(matrix[layer.links[1], layer.links[0]])
        if layer.bias is not None:
            layer.bias.copy_(dense.bias)
        return layer

    def reset_parameters(self) -> None:
        """He's scale, for the mean number of links into a unit."""
        nn.init.normal_(self.weight, std=math.sqrt(2 / max(1, len(self.weight) / self.out_features)))
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = self._product(inputs, self.links[0], self.links[1], self.in_features, self.out_features)
        return outputs if self.bias is None else outputs + self.bias

    def transposed(self, outputs: Tensor) -> Tensor:
        """The same links followed backwards, without the bias."""
        return self._product(outputs, self.links[1], self.links[0], self.out_features, self.in_features)

    def to_dense(self) -> Tensor:
        """The weight of the equivalent `nn.Linear`."""
        matrix = self.weight.new_zeros(self.out_features, self.in_features)
        return matrix.index_put((self.links[1], self.links[0]), self.weight, accumulate=True)

    @torch.no_grad()
    def evolve(self, zeta: float = 0.3, optimiser: Optimizer | None = None) -> None:
        """Move the share `zeta` of the positive and of the negative weights, those nearest zero, to random free places.

        The new links start at zero. The links change their order, so pass the optimiser if it has a state.
        """
        if not 0 <= zeta <= 1:
            raise InputError(f"zeta must be from 0 to 1, not {zeta}")
        weights = self.weight.double().cpu().numpy()
        sides = (np.flatnonzero(side) for side in (weights >= 0, weights < 0))
        kept = np.concatenate([side[np.argsort(abs(weights[side]))[round(zeta * len(side)) :]] for side in sides])
        pairs = self._filled(self.links.cpu().numpy().T[kept], len(weights))
        order = np.lexsort(pairs.T)
        self.links.copy_(torch.from_numpy(pairs[order].T))
        state = optimiser.state.get(self.weight, {}).values() if optimiser else ()
        for values in (self.weight, self.weight.grad, *state):
            if isinstance(values, Tensor) and values.shape == self.weight.shape:
                values.copy_(torch.cat([values[kept], values.new_zeros(len(pairs) - len(kept))])[order])

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, links={len(self.weight)}"

    def _product(self, inputs: Tensor, tails: Tensor, heads: Tensor, expected: int, units: int) -> Tensor:
        if inputs.shape[-1:] != (expected,):
            raise InputError(f"expected {expected} features in the last dimension, not the shape {tuple(inputs.shape)}")
        if inputs.dtype != self.weight.dtype and not torch.is_autocast_enabled(inputs.device.type):
            raise InputError(f"the input is {inputs.dtype} and the layer is {self.weight.dtype}")
        return sparse_product(inputs.to(self.weight.dtype), self.weight, tails, heads, units)

    def _drawn(self, epsilon: float) -> np.ndarray:
        if not epsilon > 0:
            raise InputError(f"epsilon must be positive, not {epsilon}")
        count = math.ceil(min(epsilon * (self.in_features + self.out_features), self.in_features * self.out_features))
        if count > MAX_LINKS:
            raise InputError(f"{count:,} links are more than the limit of {MAX_LINKS:,}; lower epsilon")
        return self._filled(NO_ARCS, count)

    def _filled(self, pairs: np.ndarray, count: int) -> np.ndarray:
        """`pairs`, then uniform free places up to `count`."""
        rng, shape = np.random.default_rng(int(torch.randint(2**62, ()))), (self.in_features, self.out_features)
        if 4 * count > math.prod(shape):  # where drawing at random would mostly hit links
            free = np.ones(shape, bool)
            free[*pairs.T] = False
            return np.concatenate([pairs, rng.choice(np.argwhere(free), count - len(pairs), replace=False)])
        apart = [0, self.in_features]  # so that input i and output i are no self-loop
        return top_up(pairs + apart, count, True, lambda drawn: rng.integers(shape, size=(drawn, 2)) + apart) - apart

    def _require_inside(self, links: Any) -> None:
        """The kernels trust the links."""
        if (links < 0).any() or (links[0] >= self.in_features).any() or (links[1] >= self.out_features).any():
            raise InputError(f"a link lies outside {self.in_features} inputs and {self.out_features} outputs")

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *arguments: Any, **options: Any) -> None:
        if f"{prefix}links" in state_dict:
            self._require_inside(state_dict[f"{prefix}links"])
        super()._load_from_state_dict(state_dict, prefix, *arguments, **options)


def evolve(model: nn.Module, zeta: float = 0.3, optimiser: Optimizer | None = None) -> None:
    """One step of SET on every `SparseLinear` in `model`. Call it between epochs, and not after the last."""
    for layer in model.modules():
        if isinstance(layer, SparseLinear):
            layer.evolve(zeta, optimiser)


def between_epochs(model: nn.Module, zeta: float, optimiser: Optimizer) -> Callable[[int], None]:
    """SET as the `before_epoch` of `fit`."""
    return lambda done: evolve(model, zeta, optimiser) if done and zeta else None
