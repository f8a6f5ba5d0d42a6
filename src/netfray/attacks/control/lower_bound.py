"""A lower bound on undirected driver nodes, for networks whose exact count takes too long.

The eigenvalue 0 has at least the multiplicity N less a maximum matching of both directions, and the eigenvalue -1 at
least the number of repeated rows of A + I. In most sparse networks the larger of the two is the count, or close to it.
"""

import numpy as np

from netfray.attacks.control import drivers_along
from netfray.attacks.percolation import edges_by_loss
from netfray.networks.network import Network

POINTS = 41  # at which the repeated rows are counted
# What neither bound sees, as a share of the intact nodes: up to 1.6% on generated networks, and most on lattices.
UNSEEN = 0.02


def driver_bounds(net: Network, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """After each removal of `order`: the lower bound, and how far above it the count is likely to lie at most.

    That gap includes the repeated rows of A, of which a matching may see all or none.
    """
    arcs = np.concatenate([net.edges_and_loops, net.edges[:, ::-1]])
    unmatched = drivers_along(Network.from_edges(arcs, net.num_nodes, directed=True), order, of_edges=False)
    steps = np.arange(net.num_nodes)
    points = np.unique(np.linspace(0, net.num_nodes - 1, POINTS).astype(int))
    twins_apart, linked_twins = (np.interp(steps, points, counts) for counts in _twins(net, order, points))
    return np.maximum(unmatched, linked_twins), twins_apart + UNSEEN * net.num_nodes


def _twins(net: Network, order: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(2, points): the repeated rows of A, but for those of leaves and lone nodes, and the repeated rows of A + I.

    Each node has a random 64-bit key, and a row is known by the sum of its keys. The nodes are put back from the last
    point to the first, each under the number of the step that removes it.
    """
    nodes = net.num_nodes
    keys = np.random.default_rng(0).integers(2**64, size=nodes, dtype=np.uint64)
    rows, degrees = keys * np.isin(order, net.loops), np.zeros(nodes, int)
    edges = edges_by_loss(net.edges.view(np.uint32), order)
    bounds = np.append(np.searchsorted(edges[:, 0], points), len(edges))
    counts = np.zeros((2, len(points)))
    for index, point in reversed(list(enumerate(points))):
        returning = edges[bounds[index] : bounds[index + 1]]
        np.add.at(rows, returning.ravel(), keys[returning[:, ::-1].ravel()])
        degrees += np.bincount(returning.ravel(), minlength=nodes)
        counts[:, index] = _repeats(rows[point:][degrees[point:] > 1]), _repeats(rows[point:] + keys[point:])
    return counts


def _repeats(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)) == 0))
