"""The multilayer perceptron of sparse evolutionary training. Call `sparse.evolve` on it between epochs."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from netfray.wiring.sparse import SparseLinear


def set_mlp(
    features: int, hidden: Sequence[int], classes: int, epsilon: float | None = 20, dropout: float = 0.3
) -> nn.Sequential:
    """Sparse hidden layers with ReLU and dropout, then a dense output layer. `epsilon=None` makes all of them dense."""
    layers: list[nn.Module] = [nn.Flatten()]
    for inputs, outputs in pairwise([features, *hidden]):
        layer = nn.Linear(inputs, outputs) if epsilon is None else SparseLinear(inputs, outputs, epsilon)
        if epsilon is None:  # so that the dense control starts at the scale of the sparse layers
            nn.init.kaiming_normal_(layer.weight)
        layers += [layer, nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear([features, *hidden][-1], classes))
