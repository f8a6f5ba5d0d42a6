"""What a new link gains in controllability against an order.

An arc saves a driver node if it enlarges the maximum matching. It does so exactly if some maximum matching leaves its
tail without a successor, and some leaves its head without a predecessor. For an undirected network this is an
estimate: the matching bounds the rank of the adjacency matrix, and so sees only the eigenvalue 0.
"""

from typing import NamedTuple

import numpy as np

from netfray.networks.labels import places_in
from netfray.networks.network import Network

STATES = 8  # of each attack, evenly spaced


class SpareEnds(NamedTuple):
    """In some states of an attack, the nodes that could be the tail and the head of an arc that saves a driver."""

    tails: np.ndarray  # (states, N) flags
    heads: np.ndarray
    weights: np.ndarray  # what one driver less in each state takes off the area under the curve

    @classmethod
    def along(cls, net: Network, order: np.ndarray, of_edges: bool, rng: np.random.Generator) -> "SpareEnds":
        shares = (np.arange(STATES) + rng.random()) / STATES
        step_of, loops = places_in(order), np.column_stack([net.loops, net.loops])
        tails, heads, weights = [], [], []
        for share in shares:
            is_left = step_of >= int(share * len(order))
            if of_edges:
                is_present, arcs = np.ones(net.num_nodes, bool), np.concatenate([net.links[is_left], loops])
            else:
                is_present, arcs = is_left, net.edges_and_loops[is_left[net.edges_and_loops].all(axis=1)]
            if not net.directed:
                arcs = np.concatenate([arcs, arcs[:, ::-1]])
            tails.append(is_present & _spare_tails(arcs, net.num_nodes))
            heads.append(is_present & _spare_tails(arcs[:, ::-1], net.num_nodes))
            survival = 1 - share if of_edges else 1  # of the new link
            weights.append(survival * len(order) / STATES / np.count_nonzero(is_present))
        return cls(np.array(tails), np.array(heads), np.array(weights))

    def gains(self, ends: np.ndarray) -> np.ndarray:
        saves_a_driver = self.tails[:, ends[:, 0]] & self.heads[:, ends[:, 1]]
        return np.where(saves_a_driver, self.weights[:, None], 0).sum(axis=0)


def _spare_tails(arcs: np.ndarray, nodes: int) -> np.ndarray:
    """Whether some maximum matching has no arc from each node: it is unmatched, or an alternating path frees it."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, maximum_bipartite_matching

    def matrix(pairs: np.ndarray) -> csr_array:
        return csr_array((np.ones(len(pairs), bool), pairs.T.astype(np.int32)), shape=(nodes + 1, nodes + 1))

    tail_of_head = maximum_bipartite_matching(matrix(arcs), perm_type="row")
    # A node that is free can take any of its heads, which frees the node that had it. The extra node starts the search.
    freeing = np.column_stack([arcs[:, 0], tail_of_head[arcs[:, 1]]])
    unmatched = np.delete(np.arange(nodes), tail_of_head[tail_of_head >= 0])
    starting = np.column_stack([np.full(len(unmatched), nodes), unmatched])
    paths = matrix(np.concatenate([freeing[freeing[:, 1] >= 0], starting]))
    is_spare = np.zeros(nodes + 1, bool)
    is_spare[breadth_first_order(paths, nodes, return_predecessors=False)] = True
    return is_spare[:nodes]
