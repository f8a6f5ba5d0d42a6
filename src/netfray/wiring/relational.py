"""Relational graphs (You et al., ICML 2020): a layer's units form a group per node, and groups talk along edges."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from netfray.errors import InputError, require_count
from netfray.networks.convert import as_network
from netfray.networks.network import Network
from netfray.wiring.costs import matched_widths
from netfray.wiring.masked import MaskedConv2d, MaskedLinear
from netfray.wiring.sparse import SparseLinear

KERNEL = 3
MAX_WIDTH = 20_000
SPARSE_BELOW = 0.1


def node_of_units(units: int, nodes: int) -> np.ndarray:
    """Consecutive groups whose sizes differ by at most one, the larger ones first."""
    if not nodes <= units <= MAX_WIDTH:
        raise InputError(f"a graph of {nodes:,} nodes wires layers of {nodes:,} to {MAX_WIDTH:,} units, not {units:,}")
    return np.repeat(np.arange(nodes), _group_sizes(units, nodes))


def _group_sizes(units: int, nodes: int) -> np.ndarray:
    return units // nodes + (np.arange(nodes) < units % nodes)


def relational_mask(graph: Any, inputs: int, outputs: int) -> np.ndarray:
    """(outputs, inputs). A group hears itself and its neighbours or, if the graph is directed, its predecessors."""
    net = as_network(graph)
    heads, tails = (node_of_units(units, net.num_nodes) for units in (outputs, inputs))
    return (net.matrix().astype(bool).toarray().T | np.eye(net.num_nodes, dtype=bool))[np.ix_(heads, tails)]


class RelationalLinear(MaskedLinear):
    def __init__(self, graph: Any, in_features: int, out_features: int, bias: bool = True) -> None:
        super().__init__(relational_mask(graph, in_features, out_features), bias)


class RelationalConv2d(MaskedConv2d):
    """The graph wires the channels."""

    def __init__(self, graph: Any, in_channels: int, out_channels: int, kernel_size: Any, **options: Any) -> None:
        super().__init__(relational_mask(graph, in_channels, out_channels), kernel_size, **options)


class RelationalNet(nn.Module):
    """A dense stem of `width`, `depth` wired layers and a dense head, at the cost that the complete graph would have.

    One input has `shape`. The network is an MLP, or if `convolutional` a CNN for (channels, height, width).
    """

    def __init__(
        self,
        graph: Any,
        shape: Sequence[int],
        classes: int,
        width: int = 512,
        depth: int = 3,
        convolutional: bool = False,
    ) -> None:
        super().__init__()
        net = as_network(graph)
        require_count("depth", depth)
        node_of_units(width, net.num_nodes)
        if convolutional and len(shape) != 3:
            raise InputError(f"a CNN needs images of (channels, height, width), not the shape {tuple(shape)}")
        # The stem costs the same for every graph, so the match leaves it out and is the closer for it.
        uses = KERNEL**2 * -(-shape[1] // 2) * -(-shape[2] // 2) if convolutional else 1
        matrix = net.matrix()

        @cache
        def links(inputs: int, outputs: int) -> float:
            tails, heads = _group_sizes(inputs, net.num_nodes), _group_sizes(outputs, net.num_nodes)
            return tails @ (matrix @ heads + heads)

        def cost(widths: Sequence[int]) -> float:
            return uses * sum(links(*pair) for pair in pairwise([width, *widths])) + widths[-1] * classes

        widths = [width, *matched_widths(cost, uses * depth * width**2 + width * classes, depth, net.num_nodes)]
        node_of_units(max(widths), net.num_nodes)
        layers: list[nn.Module]
        if convolutional:
            layers = [nn.Conv2d(shape[0], width, KERNEL, stride=2, padding=1, bias=False)]
            layers += [RelationalConv2d(net, *pair, KERNEL, padding=1, bias=False) for pair in pairwise(widths)]
        else:
            layers = [nn.Sequential(nn.Flatten(), nn.Linear(int(np.prod(shape)), width, bias=False))]
            layers += [_quickest(RelationalLinear(net, *pair, bias=False)) for pair in pairwise(widths)]
        norm, pooling = (nn.BatchNorm2d, [nn.AdaptiveAvgPool2d(1)]) if convolutional else (nn.BatchNorm1d, [])
        blocks = (nn.Sequential(layer, norm(units), nn.ReLU()) for layer, units in zip(layers, widths, strict=True))
        self.blocks, self.widths = nn.Sequential(*blocks), widths
        self.head = nn.Sequential(*pooling, nn.Flatten(), nn.Linear(widths[-1], classes))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.head(self.blocks(inputs))


def _quickest(layer: MaskedLinear) -> nn.Module:
    return SparseLinear.from_dense(layer) if layer.mask.mean() < SPARSE_BELOW else layer


@torch.no_grad()
def recover_graph(weights: Sequence[Tensor], nodes: int, edges: int) -> Network:
    """The graph in dense layers: the `edges` pairs of groups whose blocks are strongest over all layers."""
    strength = np.zeros((nodes, nodes))
    for weight in weights:
        squares = weight.double().square().reshape(*weight.shape[:2], -1).sum(2).cpu().numpy()
        heads, tails = (np.eye(nodes)[node_of_units(units, nodes)] for units in squares.shape)
        strength += np.sqrt(heads.T @ squares @ tails / np.outer(heads.sum(0), tails.sum(0)))
    pairs = np.column_stack(np.triu_indices(nodes, 1))
    return Network.from_edges(pairs[np.argsort(-(strength + strength.T)[*pairs.T], kind="stable")[:edges]], nodes)
