"""A network with the same degrees as another, drawn uniformly at random.

A swap turns the edges a-b and c-d into a-d and c-b. A proposed swap that would make a self-loop or a parallel edge
counts as a step that stays in place, which makes the Markov chain uniform; counting only the swaps that succeed would
favour the networks that allow many (Fosdick et al., SIAM Review 2018).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from netfray.compute import Word, borrowing_kernel, stop_if_abandoned
from netfray.networks.convert import NetworkLike
from netfray.networks.editing import rebuilt
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.networks.pair_set import has_pair, pair_key, pair_set, replace_pair
from netfray.networks.records import Records, pair_keys
from netfray.networks.roles import LINK_ROLES
from netfray.networks.sides import sides_of
from netfray.networks.splitmix import random_below
from netfray.progress import counting, listening
from netfray.seeds import Seed, whole_seed

# A first run of this many attempts per edge measures how often a swap succeeds.
PILOT_ATTEMPTS_PER_EDGE = 4
# The main run is long enough to expect this many swaps per edge. Each moves two, so that an edge is left out with a
# chance of about exp(-20).
SWAPS_PER_EDGE = 10
# In a tiny network a few swaps per edge are too few to even out the chances of its wirings.
FEWEST_SWAPS = 200
# Where the degrees leave almost no choice, the main run ends at the greater of these two limits.
MOST_ATTEMPTS_PER_EDGE, MOST_ATTEMPTS = 200, 20_000_000
ATTEMPTS_PER_CALL = 2_000_000  # a fraction of a second


def null_model(net: NetworkLike, seed: Seed = 0) -> Network:
    """Draw a network with the same degrees, wired uniformly at random.

    Every wiring without parallel links or new self-loops is equally likely, whether it is connected or not. A directed
    network keeps each in-degree and out-degree. If the node attribute `side` or `bipartite` has two values and every
    link joins one to the other, as in a two-mode network, so does every new link.

    Parameters
    ----------
    net : Network, or anything that `as_network` takes
    seed : int, numpy.random.Generator or None

    Returns
    -------
    Network
        It has the same nodes in the same order, with their labels, attributes, roles and self-loops. Its links are
        new, so they have no ids, attributes or roles. Parallel links count as one, as they do in `Network.degrees`.

    Examples
    --------
    >>> net = netfray.read("bundled:karate")
    >>> random = netfray.null_model(net, seed=1)
    >>> random
    <Network: 34 nodes, 78 edges, undirected>
    >>> np.array_equal(random.degrees, net.degrees)
    True
    """
    naming = Naming(net)
    net, given = naming.net, naming.given
    rng = np.random.default_rng(whole_seed(seed))
    sides = sides_of(net)
    if sides is None:
        edges = _shuffled(net.edges, net.directed, rng)
    else:
        edges = np.concatenate([_shuffled(arcs, True, rng) for arcs in _arcs_from_each_side(net, sides)])

    ends = np.concatenate([naming.node_rows[edges], np.column_stack([given.loops, given.loops])])
    records = Records(ends, None, pd.DataFrame(index=pd.RangeIndex(len(ends))))
    node_roles = given.roles._replace(**dict.fromkeys(LINK_ROLES))
    return replace(rebuilt(given, records, given.directed), roles=node_roles, listed_edges=None)


def _arcs_from_each_side(net: Network, sides: np.ndarray) -> list[np.ndarray]:
    """Groups of arcs that all point from one side to the other, so that a swap of their heads keeps the sides."""
    is_forward = sides[net.edges[:, 0]] == 0
    forward, backward = net.edges[is_forward], net.edges[~is_forward]
    if net.directed:
        return [forward, backward]
    return [np.concatenate([forward, backward[:, ::-1]])]


def _shuffled(edges: np.ndarray, directed: bool, rng: np.random.Generator) -> np.ndarray:
    """Other edges with the same degrees."""
    edges = edges.astype(np.int32)
    if not len(edges) or _is_only_wiring(edges, directed):
        return edges
    tails, heads = (np.unique(ends) for ends in _as_arcs(edges, directed).T)
    possible_arcs = len(tails) * len(heads) - len(np.intersect1d(tails, heads))
    if 2 * len(_as_arcs(edges, directed)) > possible_arcs:
        # Among mostly linked nodes nearly every swap fails, so shuffle the missing edges instead.
        missing = _mixed_by_swaps(_complement(edges, tails, heads, directed), directed, rng)
        edges = _complement(missing, tails, heads, directed)
    else:
        edges = _mixed_by_swaps(edges, directed, rng)
    return _with_equal_nodes_exchanged(edges, directed, rng)


def _as_arcs(edges: np.ndarray, directed: bool) -> np.ndarray:
    return edges if directed else np.concatenate([edges, edges[:, ::-1]])


def _out_and_in_degrees(arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nodes = arcs.max() + 1
    return np.bincount(arcs[:, 0], minlength=nodes), np.bincount(arcs[:, 1], minlength=nodes)


def _is_only_wiring(edges: np.ndarray, directed: bool) -> bool:
    """Whether no other network has these degrees, as for a star.

    That is so if each node's arcs come from the other nodes of highest out-degree: a threshold graph.
    """
    arcs = _as_arcs(edges, directed)
    out_degrees, in_degrees = _out_and_in_degrees(arcs)
    ranks = np.argsort(np.lexsort((-in_degrees, -out_degrees)))
    tail_ranks, head_ranks = ranks[arcs].T
    ranks_among_others = np.where(head_ranks < tail_ranks, tail_ranks - 1, tail_ranks)
    return bool((ranks_among_others < in_degrees[arcs[:, 1]]).all())


def _complement(edges: np.ndarray, tails: np.ndarray, heads: np.ndarray, directed: bool) -> np.ndarray:
    """The pairs of one of the sorted `tails` and another of the sorted `heads` that are not among the edges."""
    is_missing = tails[:, None] != heads if directed else tails[:, None] < heads
    arcs = _as_arcs(edges, directed)
    is_missing[np.searchsorted(tails, arcs[:, 0]), np.searchsorted(heads, arcs[:, 1])] = False
    rows, columns = np.nonzero(is_missing)
    return np.column_stack([tails[rows], heads[columns]])


def _with_equal_nodes_exchanged(edges: np.ndarray, directed: bool, rng: np.random.Generator) -> np.ndarray:
    """Let the nodes with the same in-degree and out-degree take each other's places at random.

    Some directed triangles are in every wiring, and no swaps can reverse them (Berger and Müller-Hannemann, 2010).
    The three nodes of such a triangle have the same degrees, so this step reverses it half of the time.
    """
    degrees = _out_and_in_degrees(_as_arcs(edges, directed))
    nodes = len(degrees[0])
    new_place = np.empty(nodes, np.int32)
    new_place[np.lexsort(degrees)] = np.lexsort((rng.random(nodes), *degrees))
    return new_place[edges]


def _mixed_by_swaps(edges: np.ndarray, directed: bool, rng: np.random.Generator) -> np.ndarray:
    """Run the chain on `edges`, in place. The length of the main run is fixed before it starts."""
    linked = pair_set(pair_keys(edges, directed))

    def run(attempts: int) -> int:
        swaps = 0
        for done in counting(range(0, attempts, ATTEMPTS_PER_CALL)):
            stop_if_abandoned()
            state = rng.integers(2**64, dtype=np.uint64)
            swaps += _attempt_swaps(edges, directed, linked, min(ATTEMPTS_PER_CALL, attempts - done), state)
        return swaps

    pilot_attempts = max(PILOT_ATTEMPTS_PER_EDGE * len(edges), FEWEST_SWAPS)
    with listening(None):
        success_rate = max(run(pilot_attempts), 1) / pilot_attempts
    wanted_swaps = max(SWAPS_PER_EDGE * len(edges), FEWEST_SWAPS)
    run(min(round(wanted_swaps / success_rate), max(MOST_ATTEMPTS_PER_EDGE * len(edges), MOST_ATTEMPTS)))
    return edges


@borrowing_kernel
def _attempt_swaps(edges: np.ndarray, directed: bool, linked: np.ndarray, attempts: int, state: Word) -> int:
    """Propose swaps of random pairs of edges, make those that keep the network simple, and count them."""
    swaps = 0
    for _ in range(attempts):
        state, first = random_below(len(edges), state)
        state, pick = random_below(2 * len(edges), state)
        second = pick // 2
        end = 1 if directed else pick % 2  # the end of the second edge that changes places with the first one's head
        a, b = edges[first, 0], edges[first, 1]
        c, d = edges[second, 1 - end], edges[second, end]
        if first == second or a == d or c == b:
            continue
        new_first, new_second = pair_key(a, d, directed), pair_key(c, b, directed)
        if has_pair(linked, new_first) or has_pair(linked, new_second):
            continue
        replace_pair(linked, pair_key(a, b, directed), new_first)
        replace_pair(linked, pair_key(c, d, directed), new_second)
        edges[first, 1], edges[second, end] = d, b
        swaps += 1
    return swaps
