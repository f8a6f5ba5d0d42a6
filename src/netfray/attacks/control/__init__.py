"""Driver nodes: how many nodes need an input of their own to steer a network. Self-loops count.

Directed: the nodes less a maximum matching, and at least 1 (Liu, Slotine and Barabási, Nature 473:167, 2011).
Undirected: the largest multiplicity of an eigenvalue of the adjacency matrix (Yuan et al., Nat. Commun. 4:2447, 2013).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from netfray.attacks.control.matching import matching_sizes
from netfray.attacks.control.multiplicities import intact_multiplicity, largest_multiplicities
from netfray.attacks.control.undirected import EdgeAttack, NodeAttack, TooMuchWorkError, arrival_times
from netfray.errors import InputError, option
from netfray.networks.network import Network
from netfray.progress import in_turn

# Elimination is cubic in time and square in memory when the rows fill up. Leaves fill nothing.
MAX_RANK_ROWS = 50_000
# Nodes and edges of the runs that share one matching. At 100 nodes, setting one up takes half of a single run's time.
SIZE_AT_ONCE = 10_000


class DriverCount(NamedTuple):
    drivers: int | None  # None if the count takes too much work
    is_proven: bool  # False if the network is too large to rule out an eigenvalue that was not tried


def driver_nodes(net: Network) -> int:
    """The number of driver nodes of an intact network."""
    require_controllability_within_reach(net, of_edges=False)
    return _unmatched_nodes(net) if net.directed else intact_multiplicity(net)[0]


def driver_nodes_within(net: Network, most_work: float) -> DriverCount:
    """Like `driver_nodes`, at any size, but no part of the count takes more than about `most_work` multiplications."""
    if net.directed:
        return DriverCount(_unmatched_nodes(net), is_proven=True)
    try:
        return DriverCount(*intact_multiplicity(net, most_work))
    except TooMuchWorkError:
        return DriverCount(None, is_proven=False)


def require_controllability_within_reach(net: Network, of_edges: bool) -> None:
    if net.directed:
        return
    rows, counted = np.count_nonzero(net.degrees > 1), "nodes with two or more neighbours"
    if of_edges:
        rows, counted = rows + 2 * net.num_edges, f"{counted}, plus two for each edge"
    if rows > MAX_RANK_ROWS:
        raise InputError(
            f"undirected controllability is limited to {MAX_RANK_ROWS:,} {counted}, and this network has "
            f"{rows:,}; read it with {option('directed', True)} for structural controllability, which has no limit"
        )


def drivers_along(net: Network, order: np.ndarray, of_edges: bool, most_work: float = np.inf) -> np.ndarray:
    """Entry i is the number of driver nodes after the first i removals.

    `order` is a permutation of the nodes, or of the rows of `net.edges`. `most_work` replaces the limit on the size
    of an undirected network: an elimination that needs more multiplications raises TooMuchWorkError, and the search
    for unusual eigenvalues is cut to about the same time.
    """
    if most_work == np.inf:
        require_controllability_within_reach(net, of_edges)
    if not net.directed:
        attack = EdgeAttack if of_edges else NodeAttack
        return largest_multiplicities(attack(net, order, most_work))
    if of_edges:
        return np.maximum(1, net.num_nodes - _matchings_without_edges(net, net.edges[order]))
    return _drivers_of_copies(net, order[None])[0]


def directed_drivers_along(net: Network, orders: np.ndarray) -> np.ndarray:
    """`drivers_along` for (runs, N) orders of a directed network's nodes."""
    runs_at_once = max(1, SIZE_AT_ONCE // (net.num_nodes + net.num_edges))
    groups = [orders[first : first + runs_at_once] for first in range(0, len(orders), runs_at_once)]
    return np.concatenate(in_turn(partial(_drivers_of_copies, net), groups))


def _drivers_of_copies(net: Network, orders: np.ndarray) -> np.ndarray:
    """Match a copy of the network for each order, as one network whose copies arrive one after another."""
    runs, nodes = orders.shape
    arrivals = np.array([arrival_times(order) + run * nodes for run, order in enumerate(orders)])
    sizes = matching_sizes(arrivals.take(net.edges_and_loops, axis=1).reshape(-1, 2), runs * nodes)
    matched = np.diff(sizes, prepend=0).reshape(runs, nodes).cumsum(axis=1)
    return np.maximum(1, np.arange(nodes, 0, -1) - matched[:, ::-1])


def _unmatched_nodes(net: Network) -> int:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    arcs = net.edges_and_loops
    mates = maximum_bipartite_matching(csr_array((np.ones(len(arcs), bool), arcs.T), shape=(net.num_nodes,) * 2))
    return max(1, int(np.count_nonzero(mates < 0)))


def _matchings_without_edges(net: Network, removed: np.ndarray) -> np.ndarray:
    """An arc u → v arrives as a looped node w on u → w → v, which matches exactly one more arc than u → v."""
    tails, heads = removed[::-1].T
    middles = net.num_nodes + np.arange(len(removed))
    arcs = np.hstack([[net.loops, net.loops], [tails, middles], [middles, middles], [middles, heads]]).T
    sizes = matching_sizes(arcs, net.num_nodes + len(removed))[net.num_nodes - 1 :]
    return (sizes - np.arange(len(sizes)))[::-1]
