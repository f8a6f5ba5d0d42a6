"""Any graph as a convolutional module. After Huang et al.'s CNNBCN and Xie et al.'s RandWire."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from netfray.errors import InputError
from netfray.networks.convert import as_network

MAX_NODES = 2000


class WiredStage(nn.Module):
    """Each node is a separable convolution, and each edge leads from its lower node to its higher one.

    A node mixes its inputs with learned positive weights. Those without any read the stage's input with `stride`,
    and the output is the mean of those that nothing follows. The graph is part of the architecture, not of the state.
    """

    def __init__(self, graph: Any, in_channels: int, out_channels: int, stride: int = 2) -> None:
        super().__init__()
        self.net = as_network(graph).undirected()
        if self.net.num_nodes > MAX_NODES:
            raise InputError(f"a stage has up to {MAX_NODES:,} nodes, not {self.net.num_nodes:,}")
        tails, heads = self.net.edges.T
        self.parents = [tails[heads == node].tolist() for node in range(self.net.num_nodes)]
        self.last = np.setdiff1d(np.arange(self.net.num_nodes), tails).tolist()
        self.mixing = nn.ParameterList(torch.zeros(len(parents)) for parents in self.parents if parents)
        self.nodes = nn.ModuleList(
            _node(out_channels, out_channels, 1) if parents else _node(in_channels, out_channels, stride)
            for parents in self.parents
        )

    def forward(self, images: Tensor) -> Tensor:
        states: list[Tensor] = []
        mixing = iter(self.mixing)
        for node, parents in zip(self.nodes, self.parents, strict=True):
            shares = next(mixing).sigmoid() if parents else ()
            states.append(
                node(sum(it * states[at] for it, at in zip(shares, parents, strict=True)) if parents else images)
            )
        return torch.stack([states[node] for node in self.last]).mean(0)


def _node(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    depthwise = nn.Conv2d(inputs, inputs, 3, stride, padding=1, groups=inputs, bias=False)
    return nn.Sequential(nn.ReLU(), depthwise, nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


def random_wired_cnn(graphs: Sequence[Any], in_channels: int, classes: int, channels: int = 32) -> nn.Sequential:
    """A stem, a stage per graph that halves the image and doubles the channels, and a linear head."""
    widths = [channels << stage for stage in range(len(graphs) + 1)]
    stages = [WiredStage(graph, *pair) for graph, pair in zip(graphs, pairwise(widths), strict=True)]
    return _classifier(in_channels, widths, stages, classes)


def plain_cnn(widths: Sequence[int], in_channels: int, classes: int) -> nn.Sequential:
    """The same stem and head around ordinary convolutions, of which every other one halves the image."""
    layers = [
        nn.Sequential(nn.ReLU(), nn.Conv2d(*pair, 3, 2 - level % 2, padding=1, bias=False), nn.BatchNorm2d(pair[1]))
        for level, pair in enumerate(pairwise(widths))
    ]
    return _classifier(in_channels, widths, layers, classes)


def _classifier(in_channels: int, widths: Sequence[int], body: Sequence[nn.Module], classes: int) -> nn.Sequential:
    stem = [nn.Conv2d(in_channels, widths[0], 3, padding=1, bias=False), nn.BatchNorm2d(widths[0])]
    return nn.Sequential(*stem, *body, nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], classes))
