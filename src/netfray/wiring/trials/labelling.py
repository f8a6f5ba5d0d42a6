"""What the trials that label nodes share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from torch import nn

from netfray.networks.network import Network
from netfray.wiring.damage import damage_curves
from netfray.wiring.data.graphs import NodeData
from netfray.wiring.gcn import GCN, fit_nodes, node_outputs, normalised
from netfray.wiring.supervised import seeded
from netfray.wiring.trials import classifying
from netfray.wiring.trials.results import Result, damage_charts


class Labelling:
    """One seed's split of a data set."""

    def __init__(self, data: NodeData, seed: int, epochs: int) -> None:
        self.data, self.seed, self.epochs = data, seed, epochs
        self.train, self.validation, self.test = data.split(seed)
        self.sizes = data.features.shape[1], int(data.labels.max()) + 1

    def trained(self, build: Callable[[], nn.Module], graphs: Sequence[Any]) -> nn.Module:
        with seeded(self.seed):
            model = build()
        fit_nodes(model, [self.data.features, *graphs], self.train, self.validation, self.epochs, seed=self.seed)
        return model

    def scored(self, name: str, model: nn.Module, graphs: Sequence[Any], net: Network) -> Result:
        """Here the units are the nodes of `net`, and a removed one has no features to pass on."""

        def accuracy(alive: np.ndarray) -> float:
            classes = node_outputs(model, [self.data.features * alive[:, None], *graphs]).argmax(axis=1)
            return np.mean((classes == self.test)[alive & (self.test >= 0)])

        damage = damage_curves(net, accuracy, self.seed)
        return Result(name, damage.iloc[0, 0], curves=damage_charts(damage))

    def gcn(self, name: str, net: Network, width: int) -> Result:
        graphs = [normalised(net)]
        return self.scored(name, self.trained(lambda: GCN([self.sizes[0], width, self.sizes[1]]), graphs), graphs, net)

    def majority(self) -> Result:
        return classifying.majority(self.train[self.train >= 0], self.test[self.test >= 0])
