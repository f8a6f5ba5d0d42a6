"""An undirected network along a removal order, and how often one eigenvalue occurs at each step.

The multiplicity of λ is the number of nodes less the rank of A - λI, and one elimination gives it at every step.
"""

import numpy as np

from netfray.attacks.control.eigenvalues import Eigenvalue, loop_flags
from netfray.attacks.control.rank import leading_ranks
from netfray.networks.adjacency import Adjacency
from netfray.networks.network import Network


class TooMuchWorkError(Exception):
    """An elimination needs more multiplications than it was allowed."""


def arrival_times(order: np.ndarray) -> np.ndarray:
    """Each item's place when an attack is undone from its end: the last one removed is 0."""
    arrivals = np.empty(len(order), np.int32)
    arrivals[order] = np.arange(len(order) - 1, -1, -1, dtype=np.int32)
    return arrivals


class NodeAttack:
    """A network that loses its nodes in `order`. Step i is after i removals."""

    most_lost_per_step = 1  # copies of an eigenvalue, by Cauchy's interlacing theorem

    def __init__(self, net: Network, order: np.ndarray, most_work: float = np.inf) -> None:
        self.net, self.order, self.most_work = net, order, most_work
        self.num_steps = net.num_nodes
        self.nodes_left = np.arange(net.num_nodes, 0, -1)
        self.arrivals = arrival_times(order)
        self.edges_by_arrival = self.arrivals.take(net.edges)
        self.has_loop = loop_flags(net)[order]

    def multiplicities(self, eigenvalue: Eigenvalue, first_step: int = 0) -> np.ndarray:
        """How often the eigenvalue occurs at each step from `first_step` on. Earlier steps cost the most."""
        diagonal = _diagonal(self.has_loop[first_step:][::-1], eigenvalue)
        ranks = _all_ranks(self.edges_by_arrival, diagonal, eigenvalue.prime, self.most_work)
        return self.nodes_left[first_step:] - ranks[::-1]

    def survivors(self, step: int) -> tuple[np.ndarray, Adjacency, np.ndarray]:
        """The nodes that are left, the links among them, and which of them have a self-loop."""
        return self.order[step:], self.net.successors.among(self.order[step:]), self.has_loop[step:]

    def steps_before_end(self, pairs: np.ndarray) -> np.ndarray:
        """For each pair of equal or adjacent nodes, how many steps before the last one it is last whole."""
        return np.maximum(self.arrivals.take(pairs[:, 0]), self.arrivals.take(pairs[:, 1]))

    def nodes_hit(self) -> np.ndarray:
        """A node of the component that each removal changes."""
        return self.order[:-1]


class EdgeAttack:
    """A network that loses its edges in `order`, with the methods of a NodeAttack."""

    most_lost_per_step = 2  # an edge is a matrix of rank 2

    def __init__(self, net: Network, order: np.ndarray, most_work: float = np.inf) -> None:
        self.net, self.order, self.most_work = net, order, most_work
        self.num_steps = net.num_edges + 1
        self.nodes_left = np.full(self.num_steps, net.num_nodes)
        self.has_loop = loop_flags(net)

    def multiplicities(self, eigenvalue: Eigenvalue, first_step: int = 0) -> np.ndarray:
        """Edges are subtracted, one by one, from λI until it is λI - A. That undoes the attack from its end.

        A new path u - x - y - v adds 2 to the rank and, once x and y are eliminated, subtracts the edge u - v.
        """
        nodes = self.net.num_nodes
        tails, heads = self.net.edges[self.order[first_step:][::-1]].T
        firsts = nodes + 2 * np.arange(len(tails), dtype=np.int32)
        paths = np.hstack([[tails, firsts], [firsts, firsts + 1], [firsts + 1, heads]]).T
        diagonal = np.zeros(nodes + 2 * len(tails), np.int64)
        diagonal[:nodes] = -_diagonal(self.has_loop, eigenvalue) % eigenvalue.prime
        ranks = _all_ranks(np.ascontiguousarray(paths), diagonal, eigenvalue.prime, self.most_work)[nodes - 1 :: 2]
        return (nodes - ranks + 2 * np.arange(len(ranks)))[::-1]

    def survivors(self, step: int) -> tuple[np.ndarray, Adjacency, np.ndarray]:
        links = Adjacency.from_arcs(self.net.edges[self.order[step:]], self.net.num_nodes, both_ways=True)
        return np.arange(self.net.num_nodes), links, self.has_loop

    def steps_before_end(self, pairs: np.ndarray) -> np.ndarray:
        steps, is_edge = np.zeros(len(pairs), np.int32), pairs[:, 0] != pairs[:, 1]
        steps[is_edge] = 1 + arrival_times(self.order)[self.net.edge_rows(pairs[is_edge])]
        return steps

    def nodes_hit(self) -> np.ndarray:
        return self.net.edges[self.order, 0]


type Attack = NodeAttack | EdgeAttack


def _all_ranks(edges: np.ndarray, diagonal: np.ndarray, prime: int, most_work: float) -> np.ndarray:
    ranks = leading_ranks(edges, diagonal, prime, most_work)
    if len(ranks) < len(diagonal):
        raise TooMuchWorkError
    return ranks


def _diagonal(has_loop: np.ndarray, eigenvalue: Eigenvalue) -> np.ndarray:
    """The diagonal of A - λI, as residues."""
    residue, prime = eigenvalue
    return np.where(has_loop, (1 - residue) % prime, -residue % prime)
