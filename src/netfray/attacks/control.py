"""Driver nodes along an attack.

Directed: max(1, nodes - maximum matching), after Liu, Slotine and Barabási (Nature 473:167, 2011).
Undirected: max(1, nodes - rank A), the form that the LFR-CNN paper uses. Self-loops count in both.
"""

import numpy as np

from netfray.attacks.matching import matching_sizes
from netfray.attacks.rank import leading_ranks
from netfray.errors import InputError
from netfray.networks.network import Network

# Elimination is cubic in time and square in memory when the rows fill up. Leaves fill nothing.
MAX_RANK_ROWS = 50_000
# Relative to the largest eigenvalue; rounding moves equal eigenvalues apart by about 1e-15.
EIGENVALUE_TOLERANCE = 1e-12


def driver_nodes(net: Network, most_work: float = np.inf) -> int | None:
    """Of the intact network; None if its rank takes more than `most_work` multiplications."""
    nodes = net.num_nodes
    if net.directed:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import maximum_bipartite_matching

        arcs = net.edges_and_loops
        mates = maximum_bipartite_matching(csr_array((np.ones(len(arcs), bool), arcs.T), shape=(nodes, nodes)))
        return max(1, int(np.count_nonzero(mates < 0)))
    # Leaves arrive first, which keeps the elimination sparse.
    ranks = leading_ranks(_by_arrival(net, np.argsort(-net.degrees, kind="stable")), nodes, most_work)
    return max(1, nodes - int(ranks[-1])) if len(ranks) == nodes else None


def exact_driver_nodes(spectrum: np.ndarray) -> int:
    """The largest multiplicity among an undirected network's sorted eigenvalues.

    That is the exact count (Yuan et al., Nat. Commun. 4:2447, 2013). N - rank A is the multiplicity of 0 alone.
    """
    steps = np.flatnonzero(np.diff(spectrum) > EIGENVALUE_TOLERANCE * max(1, spectrum[-1]))
    return int(np.diff([-1, *steps, len(spectrum) - 1]).max())


def require_controllability_within_reach(net: Network, of_edges: bool) -> None:
    if net.directed:
        return
    rows = np.count_nonzero(net.degrees > 1) + 2 * net.num_edges * of_edges
    if rows > MAX_RANK_ROWS:
        counted = "nodes with two or more neighbours" + ", plus two for each edge" * of_edges
        raise InputError(
            f"undirected controllability is limited to {MAX_RANK_ROWS:,} {counted}, and this network has "
            f"{rows:,}; read it as directed for structural controllability, which has no limit"
        )


def drivers_along(net: Network, order: np.ndarray, of_edges: bool) -> np.ndarray:
    """Entry i is after the first i of `order`, a permutation of the nodes or of the edges, are removed."""
    require_controllability_within_reach(net, of_edges)
    nodes = net.num_nodes
    if of_edges:
        covered = (_matchings_without_edges if net.directed else _ranks_without_edges)(net, net.edges[order])
        return np.maximum(1, nodes - covered)
    covered = (matching_sizes if net.directed else leading_ranks)(_by_arrival(net, order), nodes)
    return np.maximum(1, np.arange(nodes, 0, -1) - covered[::-1])


def _by_arrival(net: Network, order: np.ndarray) -> np.ndarray:
    """The edges and loops, with the nodes renumbered so that the last one removed is 0."""
    arrival = np.empty(net.num_nodes, np.int32)
    arrival[order] = np.arange(net.num_nodes - 1, -1, -1)
    return arrival.take(net.edges_and_loops)


def _matchings_without_edges(net: Network, removed: np.ndarray) -> np.ndarray:
    """An arc u → v arrives as a looped node w on u → w → v, which matches exactly one more arc than u → v."""
    tails, heads = removed[::-1].T
    middles = net.num_nodes + np.arange(len(removed))
    arcs = np.hstack([[net.loops, net.loops], [tails, middles], [middles, middles], [middles, heads]]).T
    sizes = matching_sizes(arcs, net.num_nodes + len(removed))[net.num_nodes - 1 :]
    return (sizes - np.arange(len(sizes)))[::-1]


def _ranks_without_edges(net: Network, removed: np.ndarray) -> np.ndarray:
    """A path u - x - y - v adds 2 to the rank and, once x and y are eliminated, cancels the edge u - v."""
    tails, heads = removed.T
    firsts = net.num_nodes + 2 * np.arange(len(removed))
    edges = np.hstack([net.edges_and_loops.T, [tails, firsts], [firsts, firsts + 1], [firsts + 1, heads]]).T
    ranks = leading_ranks(edges, net.num_nodes + 2 * len(removed))[net.num_nodes - 1 :: 2]
    return ranks - 2 * np.arange(len(ranks))
