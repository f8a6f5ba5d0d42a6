"""A graph isomorphism network (Xu et al., ICLR 2019), read out by the mean over nodes of every layer."""

import torch
from torch import Tensor, nn

from netfray.learning.propagation import Propagation
from netfray.prediction.tasks import POINTS


class Embedding(nn.Module):
    """From padded edge arrays (see graphs.py) to one vector per network."""

    def __init__(self, channels: int, layers: int) -> None:
        super().__init__()
        self.start = nn.Sequential(nn.Linear(4, channels), nn.ReLU())
        # A layer weighs a node itself, the sum over its successors and that over its predecessors.
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(3 * channels, channels),
                nn.ReLU(),
                nn.Linear(channels, channels),
                nn.LayerNorm(channels),
            )
            for _ in range(layers)
        )

    def forward(self, batch: Tensor) -> Tensor:
        sizes, edges = batch[:, 0, 0].long(), batch[:, 1:].long()
        arcs = (edges + (sizes.cumsum(0) - sizes)[:, None, None])[edges[..., 0] >= 0].T
        if not batch[0, 0, 1]:
            arcs = torch.cat([arcs, arcs.flip(0)], dim=1)
        owners = torch.repeat_interleave(sizes)
        forward = Propagation.along(arcs, len(owners))
        degrees = torch.stack([it.crow_indices().diff() for it in forward], dim=1).float()
        states = [self.start(torch.cat([degrees.log1p() - 1.5, 2 / (1 + degrees)], dim=1))]
        for layer in self.layers:
            sums = forward(states[-1]), forward.reversed()(states[-1])
            states.append(layer(torch.cat([states[-1], sums[0] / 4, sums[1] / 4], dim=1)))
        nodes = torch.cat(states, dim=1)
        means = nodes.new_zeros(len(sizes), nodes.shape[1]).index_add(0, owners, nodes) / sizes[:, None]
        return torch.cat([means, sizes.log()[:, None] - 5.5], dim=1)


def build(shape: tuple[int, ...], channels: int = 48, layers: int = 6) -> nn.Module:
    hidden = [nn.Linear((layers + 1) * channels + 1, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()]
    return nn.Sequential(Embedding(channels, layers), *hidden, nn.Linear(256, POINTS))
