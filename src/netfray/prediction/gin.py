"""A graph isomorphism network (Xu et al., ICLR 2019), read out by the mean over nodes of every layer."""

import torch
from torch import Tensor, nn

from netfray.learning.propagation import Propagation
from netfray.prediction.tasks import POINTS

# These bring the inputs near 0 and keep sums near their terms' size, for the degrees and sizes of the paper's networks.
TYPICAL_LOG_DEGREE = 1.5
TYPICAL_DEGREE = 4
TYPICAL_LOG_NODES = 5.5
DEGREE_FEATURES = 4  # two functions of the out-degree and of the in-degree
HIDDEN = 256


class Embedding(nn.Module):
    """Turn a batch of padded edge arrays (see graphs.py) into one vector per network."""

    def __init__(self, channels: int, layers: int) -> None:
        super().__init__()
        self.start = nn.Sequential(nn.Linear(DEGREE_FEATURES, channels), nn.ReLU())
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
        sizes, is_directed, edges = batch[:, 0, 0].long(), batch[0, 0, 1], batch[:, 1:].long()
        # The batch becomes one large network, whose nodes are numbered through. Padding is negative.
        first_nodes = sizes.cumsum(0) - sizes
        arcs = (edges + first_nodes[:, None, None])[edges[..., 0] >= 0].T
        if not is_directed:
            arcs = torch.cat([arcs, arcs.flip(0)], dim=1)
        network_of_node = torch.repeat_interleave(sizes)
        along_arcs = Propagation.along(arcs, len(network_of_node))

        degrees = torch.stack([matrix.crow_indices().diff() for matrix in along_arcs], dim=1).float()
        states = [self.start(torch.cat([degrees.log1p() - TYPICAL_LOG_DEGREE, 2 / (1 + degrees)], dim=1))]
        for layer in self.layers:
            state = states[-1]
            sums = along_arcs(state) / TYPICAL_DEGREE, along_arcs.reversed()(state) / TYPICAL_DEGREE
            states.append(layer(torch.cat([state, *sums], dim=1)))

        features = torch.cat(states, dim=1)
        totals = features.new_zeros(len(sizes), features.shape[1]).index_add(0, network_of_node, features)
        return torch.cat([totals / sizes[:, None], sizes.log()[:, None] - TYPICAL_LOG_NODES], dim=1)


def build(shape: tuple[int, ...], channels: int = 48, layers: int = 6) -> nn.Module:
    """The defaults did best in benchmarks/gin_tuning.py. Any `shape` will do."""
    embedded = (layers + 1) * channels + 1
    hidden = [nn.Linear(embedded, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()]
    return nn.Sequential(Embedding(channels, layers), *hidden, nn.Linear(HIDDEN, POINTS))
