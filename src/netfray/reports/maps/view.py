"""The nodes and links that a map draws, and their points. A large network is reduced."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from netfray.errors import counted
from netfray.networks.network import Network
from netfray.networks.sides import sides_of
from netfray.reports.maps.layout import layout
from netfray.reports.maps.places import completed, known_points, nearest_of

# What a browser draws smoothly.
MOST_NODES = 20_000
MOST_LINES = 60_000

FRAME_ASPECTS = 0.8, 2.0  # the narrowest and the widest
TINY = 1e-9


class View(NamedTuple):
    """A dot stands for a node, and a line for the links between two nodes."""

    nodes: np.ndarray  # the node of each dot, in ascending order
    points: np.ndarray  # of each dot; the longer side of the map runs from 0 to 1
    lines: np.ndarray  # (M, 2) dots
    caption: str  # how the dots were placed, and what was left out

    def dots_of(self, nodes: np.ndarray) -> np.ndarray:
        """The dots of some nodes that are drawn."""
        return np.searchsorted(self.nodes, nodes)

    def lines_of(self, pairs: np.ndarray) -> np.ndarray:
        """The dots of those pairs of nodes whose ends are both drawn."""
        return self.dots_of(pairs[np.isin(pairs, self.nodes).all(axis=1)])

    @property
    def aspect(self) -> float:
        """The width over the height of a frame for the map."""
        return float(np.clip((self.points.real.max() or 1) / (self.points.imag.max() or TINY), *FRAME_ASPECTS))


def view_of(net: Network, must_show: np.ndarray, seed: int) -> View:
    rng = np.random.default_rng(seed)
    nodes, drawn, remarks = np.arange(net.num_nodes), net, []
    if net.num_nodes > MOST_NODES:
        nodes = _sample(net, must_show, rng)
        drawn = _merged_into(net, nodes)
        remarks.append(
            f"This is a reduced view: it shows {len(nodes):,} of the {net.num_nodes:,} nodes, and joins two of them "
            "if the nodes around them are linked. All figures count the whole network."
        )
    if drawn.num_edges > MOST_LINES:
        remarks.append(f"To stay smooth, the map draws {MOST_LINES:,} of its {drawn.num_edges:,} lines.")
        drawn = _thinned(drawn, rng)
    points, placing = _points(net, nodes, drawn, rng)
    points = points - complex(points.real.min(), points.imag.min())
    points /= max(points.real.max(), points.imag.max()) or 1
    return View(nodes, points, np.unique(np.sort(drawn.edges), axis=0), " ".join([placing, *remarks]))


def _sample(net: Network, must_show: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    priorities = rng.random(net.num_nodes)
    priorities[must_show] = -1
    return np.sort(np.argsort(priorities)[:MOST_NODES])


def _merged_into(net: Network, nodes: np.ndarray) -> Network:
    """The network on these nodes, in which each has taken over the links of the other nodes nearest to it."""
    ends = nearest_of(net, nodes)[net.edges]
    return Network.from_edges(np.searchsorted(nodes, ends[(ends >= 0).all(axis=1)]), len(nodes), net.directed)


def _thinned(net: Network, rng: np.random.Generator) -> Network:
    """A random choice of the edges that keeps each component in one piece."""
    ranks = rng.permutation(net.num_edges) + 1
    forest = minimum_spanning_tree(csr_array((ranks, net.edges.T), shape=(net.num_nodes,) * 2))
    ranks[np.isin(ranks, forest.data)] = 0
    return Network.from_edges(net.edges[np.argsort(ranks, kind="stable")[:MOST_LINES]], net.num_nodes, net.directed)


def _points(net: Network, nodes: np.ndarray, drawn: Network, rng: np.random.Generator) -> tuple[np.ndarray, str]:
    """The point of each dot, and a sentence on how to read the places."""
    known = known_points(net)
    if known is not None:
        placing = "Nodes are drawn at their positions."
        if unplaced := int(np.isnan(known).sum()):
            placing += f" For {counted(unplaced, 'node')} without one, that of the nearest linked node stands in."
        return completed(net, known)[nodes], placing
    sides = sides_of(net)
    points, is_layered = layout(drawn, None if sides is None else sides[nodes], rng)
    if is_layered and sides is not None:
        return points, "The two kinds of node are drawn in two rows."
    if is_layered:
        return points, "Nodes are drawn in levels, so that most links point upward."
    return points, "Linked nodes are drawn close together; the places mean nothing else."
