"""A graph isomorphism network (Xu et al., ICLR 2019), read out by the mean over nodes of every layer."""

import warnings
from typing import Any

import torch
from torch import Tensor, nn

from netfray.prediction.tasks import POINTS

CHANNELS = 48
LAYERS = 3


class Embedding(nn.Module):
    """From padded edge arrays (see graphs.py) to one vector per network."""

    def __init__(self) -> None:
        super().__init__()
        self.start = nn.Sequential(nn.Linear(4, CHANNELS), nn.ReLU())
        # A layer weighs a node itself, the sum over its successors and that over its predecessors.
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(3 * CHANNELS, CHANNELS),
                nn.ReLU(),
                nn.Linear(CHANNELS, CHANNELS),
                nn.LayerNorm(CHANNELS),
            )
            for _ in range(LAYERS)
        )

    def forward(self, batch: Tensor) -> Tensor:
        sizes, edges = batch[:, 0, 0].long(), batch[:, 1:].long()
        arcs = (edges + (sizes.cumsum(0) - sizes)[:, None, None])[edges[..., 0] >= 0].T
        if not batch[0, 0, 1]:
            arcs = torch.cat([arcs, arcs.flip(0)], dim=1)
        owners = torch.repeat_interleave(sizes)
        forward, backward = (_matrix(it, len(owners)) for it in (arcs, arcs.flip(0)))
        degrees = torch.stack([it.crow_indices().diff() for it in (forward, backward)], dim=1).float()
        states = [self.start(torch.cat([degrees.log1p() - 1.5, 2 / (1 + degrees)], dim=1))]
        for layer in self.layers:
            sums = _Sum.apply(forward, backward, states[-1]), _Sum.apply(backward, forward, states[-1])
            states.append(layer(torch.cat([states[-1], sums[0] / 4, sums[1] / 4], dim=1)))
        nodes = torch.cat(states, dim=1)
        means = nodes.new_zeros(len(sizes), nodes.shape[1]).index_add(0, owners, nodes) / sizes[:, None]
        return torch.cat([means, sizes.log()[:, None] - 5.5], dim=1)


def _matrix(arcs: Tensor, nodes: int) -> Tensor:
    with warnings.catch_warnings(action="ignore"):  # torch calls its CSR tensors beta
        ones = torch.ones(arcs.shape[1], device=arcs.device)
        return torch.sparse_coo_tensor(arcs, ones, (nodes, nodes)).to_sparse_csr()


class _Sum(torch.autograd.Function):
    """A sparse product whose gradient uses the transpose at hand; torch would build it anew for each layer."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, transpose: Tensor, states: Tensor) -> Tensor:
        context.transpose = transpose
        return matrix @ states

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transpose @ gradient.contiguous()


def build(shape: tuple[int, ...]) -> nn.Module:
    hidden = [nn.Linear((LAYERS + 1) * CHANNELS + 1, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()]
    return nn.Sequential(Embedding(), *hidden, nn.Linear(256, POINTS))
