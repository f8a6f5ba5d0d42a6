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

MAX_LINKS = 200_000_000  # 2.4 GB of links and weights
CROWDED_ABOVE = 0.25  # of all places; random draws then hit links so often that listing the free places is quicker


class SparseLinear(nn.Module):
    """Like `nn.Linear`, but with epsilon * (in + out) random links, or with the (input, output) pairs in `links`.

    The layer keeps its links as a (2, links) buffer, and `weight` has an entry for each of its columns. Random choices
    follow `torch.manual_seed`.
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
        self.in_features = in_features
        self.out_features = out_features
        pairs = self._draw_links(epsilon) if links is None else np.asarray(links)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
            raise InputError(f"links must be (M, 2) integers, not {pairs.dtype} of shape {pairs.shape}")
        self._require_inside(pairs.T)
        pairs = pairs[_order_by_output(pairs)]
        self.register_buffer("links", torch.tensor(pairs.T, dtype=torch.int32).contiguous())
        self.weight = nn.Parameter(torch.empty(len(pairs)))
        self.bias = nn.Parameter(torch.empty(out_features)) if bias else None
        self.reset_parameters()

    @classmethod
    @torch.no_grad()
    def from_dense(cls, dense: nn.Linear) -> Self:
        """Convert a dense, masked or pruned layer. Each weight that is not zero becomes a link."""
        matrix = dense.weight * getattr(dense, "mask", 1)
        links = matrix.T.nonzero().cpu().numpy()
        layer = cls(dense.in_features, dense.out_features, bias=dense.bias is not None, links=links).to(matrix)
        tails, heads = layer.links
        layer.weight.copy_(matrix[heads, tails])
        if layer.bias is not None:
            layer.bias.copy_(dense.bias)
        return layer

    def reset_parameters(self) -> None:
        """Draw the weights at He's scale, with the mean number of links into a unit as the fan-in."""
        fan_in = max(1, len(self.weight) / self.out_features)
        nn.init.normal_(self.weight, std=math.sqrt(2 / fan_in))
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = self._checked(inputs, self.in_features)
        outputs = sparse_product(inputs, self.weight, self.links[0], self.links[1], self.out_features)
        return outputs if self.bias is None else outputs + self.bias

    def transposed(self, outputs: Tensor) -> Tensor:
        """Send values backwards along the same links, without the bias."""
        outputs = self._checked(outputs, self.out_features)
        return sparse_product(outputs, self.weight, self.links[1], self.links[0], self.in_features)

    def to_dense(self) -> Tensor:
        """The weight of the equivalent `nn.Linear`."""
        tails, heads = self.links
        matrix = self.weight.new_zeros(self.out_features, self.in_features)
        return matrix.index_put((heads, tails), self.weight, accumulate=True)

    @torch.no_grad()
    def evolve(self, zeta: float = 0.3, optimiser: Optimizer | None = None, *, regrowth_sd: float = 0) -> None:
        """Move the share `zeta` of the positive and of the negative weights, those nearest zero, to random free places.

        The new weights are zero, or normal with the standard deviation `regrowth_sd`. The links change their order, so
        pass the optimiser if it has a state.
        """
        if not 0 <= zeta <= 1:
            raise InputError(f"zeta must be from 0 to 1, not {zeta}")
        if not 0 <= regrowth_sd < math.inf:
            raise InputError(f"regrowth_sd must be finite and at least 0, not {regrowth_sd}")
        if not self.weight.isfinite().all():
            raise FloatingPointError(f"{self} has NaN or infinite weights and cannot evolve; lower the learning rate")
        kept = _strongest_of_each_sign(self.weight.double().cpu().numpy(), zeta)
        pairs = self._add_random_links(self.links.cpu().numpy().T[kept], len(self.weight))
        order = _order_by_output(pairs)
        self.links.copy_(torch.from_numpy(pairs[order].T))
        for values in self._values_per_link(optimiser):
            of_new_links = values.new_zeros(len(pairs) - len(kept))
            values.copy_(torch.cat([values[kept], of_new_links])[order])
        if regrowth_sd > 0:
            is_new = order >= len(kept)
            self.weight[is_new] = self.weight[is_new].normal_(std=regrowth_sd)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, links={len(self.weight)}"

    def _checked(self, inputs: Tensor, features: int) -> Tensor:
        """Check the shape and the type. Under autocast, inputs of another precision are converted."""
        if inputs.shape[-1:] != (features,):
            raise InputError(f"expected {features} features in the last dimension, not the shape {tuple(inputs.shape)}")
        if inputs.dtype != self.weight.dtype and not torch.is_autocast_enabled(inputs.device.type):
            raise InputError(f"the input is {inputs.dtype} and the layer is {self.weight.dtype}")
        return inputs.to(self.weight.dtype)

    def _values_per_link(self, optimiser: Optimizer | None) -> list[Tensor]:
        """The weights, their gradient, and what the optimiser keeps for each weight, such as its momentum."""
        tensors = [self.weight, self.weight.grad]
        if optimiser is not None:
            tensors += optimiser.state.get(self.weight, {}).values()
        return [tensor for tensor in tensors if isinstance(tensor, Tensor) and tensor.shape == self.weight.shape]

    def _draw_links(self, epsilon: float) -> np.ndarray:
        if not epsilon > 0:
            raise InputError(f"epsilon must be positive, not {epsilon}")
        places = self.in_features * self.out_features
        count = math.ceil(min(epsilon * (self.in_features + self.out_features), places))
        if count > MAX_LINKS:
            raise InputError(f"{count:,} links are more than the limit of {MAX_LINKS:,}; lower epsilon")
        return self._add_random_links(NO_ARCS, count)

    def _add_random_links(self, pairs: np.ndarray, count: int) -> np.ndarray:
        """Append uniformly random free places to `pairs`, until there are `count` links."""
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        shape = (self.in_features, self.out_features)
        if count > CROWDED_ABOVE * math.prod(shape):
            is_free = np.ones(shape, bool)
            is_free[pairs[:, 0], pairs[:, 1]] = False
            return np.concatenate([pairs, rng.choice(np.argwhere(is_free), count - len(pairs), replace=False)])
        # The outputs are numbered after the inputs, or `top_up` would take input i and output i for a self-loop.
        offsets = [0, self.in_features]
        arcs = top_up(pairs + offsets, count, True, lambda draws: rng.integers(shape, size=(draws, 2)) + offsets)
        return arcs - offsets

    def _require_inside(self, links: np.ndarray | Tensor) -> None:
        if (links < 0).any() or (links[0] >= self.in_features).any() or (links[1] >= self.out_features).any():
            raise InputError(f"a link lies outside {self.in_features} inputs and {self.out_features} outputs")

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *arguments: Any, **options: Any) -> None:
        if f"{prefix}links" in state_dict:
            self._require_inside(state_dict[f"{prefix}links"])
        super()._load_from_state_dict(state_dict, prefix, *arguments, **options)


def _order_by_output(pairs: np.ndarray) -> np.ndarray:
    """The order that puts the links into one output side by side, where the kernel sums them quickest."""
    return np.lexsort(pairs.T)


def _strongest_of_each_sign(weights: np.ndarray, zeta: float) -> np.ndarray:
    """The links that stay when the share `zeta` of the positive weights and of the negative weights go.

    A new link at a dead ReLU stays at zero, and counts as positive. The authors' Keras code moves such links in
    addition to `zeta`; with ReLU, that wears a very sparse layer away until the model only guesses.
    """
    kept = []
    for links in (np.flatnonzero(weights >= 0), np.flatnonzero(weights < 0)):
        weakest_first = links[np.argsort(abs(weights[links]))]
        kept.append(weakest_first[round(zeta * len(links)) :])
    return np.concatenate(kept)


def evolve(model: nn.Module, zeta: float = 0.3, optimiser: Optimizer | None = None, *, regrowth_sd: float = 0) -> None:
    """Take one step of SET on every `SparseLinear` in `model`. Call it between epochs, and not after the last."""
    for layer in model.modules():
        if isinstance(layer, SparseLinear):
            layer.evolve(zeta, optimiser, regrowth_sd=regrowth_sd)


def between_epochs(
    model: nn.Module, zeta: float, optimiser: Optimizer, regrowth_sd: float = 0
) -> Callable[[int], None]:
    """Make the `before_epoch` with which `fit` evolves a model."""

    def evolve_after_first_epoch(epochs_done: int) -> None:
        if epochs_done > 0 and zeta != 0:
            evolve(model, zeta, optimiser, regrowth_sd=regrowth_sd)

    return evolve_after_first_epoch
