"""Graph convolution (Kipf and Welling), and the training of any model that labels the nodes of one graph."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sklearn.neighbors import kneighbors_graph
from torch import Tensor, nn
from torch.nn import functional

from netfray.errors import InputError
from netfray.learning.examples import Tensors, on
from netfray.learning.propagation import Propagation
from netfray.learning.training import Loss, Schedule, fit
from netfray.networks.convert import as_network
from netfray.networks.network import Network

WEIGHT_DECAY = 5e-4


def normalised(graph: Any, weights: np.ndarray | None = None) -> Propagation:
    """D^-1/2 (A + I) D^-1/2, without directions. `weights` has an entry per undirected edge."""
    net = as_network(graph).undirected()
    weights, loops = np.ones(net.num_edges) if weights is None else weights, np.arange(net.num_nodes)
    arcs = np.concatenate([net.edges, net.edges[:, ::-1], np.column_stack([loops, loops])]).T
    values = np.concatenate([weights, weights, np.ones(net.num_nodes)])
    values /= np.sqrt(np.bincount(arcs[0], values)[arcs].prod(axis=0))
    return Propagation.along(torch.tensor(arcs), net.num_nodes, torch.tensor(values, dtype=torch.float32))


def nearest_neighbours(points: np.ndarray, count: int, metric: str = "cosine") -> Network:
    """Each row linked to the `count` rows nearest to it."""
    nearest = kneighbors_graph(points, min(count, len(points) - 1), metric=metric)
    return Network.from_edges(np.column_stack(nearest.nonzero()), len(points))


class GCN(nn.Module):
    """Layers of the given `widths`, from the features to the outputs."""

    def __init__(self, widths: Sequence[int], dropout: float = 0.5) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.dropout = nn.Dropout(dropout)

    def forward(self, features: Tensor, graph: Propagation) -> Tensor:
        states = graph(self.layers[0](features))
        for layer in self.layers[1:]:
            states = graph(layer(self.dropout(states.relu())))
        return states


class _OnNodes(nn.Module):
    """So that the training loop's examples are nodes."""

    def __init__(self, model: nn.Module, inputs: Sequence[Any]) -> None:
        super().__init__()
        self.model, self.inputs = model, [on(next(model.parameters()).device, it) for it in inputs]

    def forward(self, nodes: Tensor) -> Tensor:
        return self.model(*self.inputs)[nodes]


def fit_nodes(
    model: nn.Module,
    inputs: Sequence[Any],
    train: np.ndarray,
    validation: np.ndarray | None = None,
    epochs: int = 200,
    learning_rate: float = 0.01,
    seed: int = 0,
    loss: Loss = functional.cross_entropy,
) -> None:
    """Train `model(*inputs)`. `train` and `validation` give each node's class, or -1; the best epoch is kept."""
    if len(train) != len(inputs[0]) or train.max() < 0:
        raise InputError(f"expected a class or -1 for each of the {len(inputs[0]):,} nodes, and at least one class")
    whole = _OnNodes(model, inputs)
    optimiser = torch.optim.Adam(whole.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    held_out = None if validation is None else _known(validation)
    fit(whole, loss, _known(train), held_out, Schedule(epochs, learning_rate, len(train)), seed, optimiser=optimiser)


def _known(labels: np.ndarray) -> Tensors:
    return Tensors(np.flatnonzero(labels >= 0), labels[labels >= 0].astype(np.int64))


@torch.no_grad()
def node_outputs(model: nn.Module, inputs: Sequence[Any]) -> np.ndarray:
    device = next(model.eval().parameters()).device
    return model(*(on(device, it) for it in inputs)).cpu().numpy()
