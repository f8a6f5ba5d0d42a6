"""What each step of a rescoring attack is expected to cost, so that its progress can tell the time left.

A step costs more the larger the components are, so most of the time goes by before the network falls apart. That
takes a fifth of the nodes of a random network, and a few dozen of a road network. A cheap attack shows which it is.

Entry k of each result is the work of scoring the network after k removals, in visits of about a nanosecond.
"""

import numpy as np

from netfray.attacks import greedy
from netfray.attacks.betweenness_boards import Betweenness, EdgeBetweenness
from netfray.attacks.percolation import components_along
from netfray.networks.metrics.betweenness import pass_work
from netfray.networks.metrics.lanes import LANES
from netfray.networks.metrics.lengths import relative_cost
from netfray.networks.network import Network

# These were measured on random networks and lattices.
STEP_WORK = 1e5  # of any removal, until no component has a path left to score
SMALLEST_SCORED = 3  # nodes in a component
ITERATIONS_WORK = 100  # for each node and edge: that of PageRank or of an eigenvector
# The betweenness attack is rehearsed from a sample of sources if an exact pass costs this many times as much as a
# sampled one, and so much that the attack takes seconds.
LEAST_COST_RATIO, LEAST_REHEARSED_PASS = 20, 2e7
REMOVALS_PER_BATCH_SIZE = 60  # the rehearsal's batch grows by one after every so many removals
NEGLIGIBLE_SCORE = 0.01  # of the first top score; the rehearsal ends there


def for_betweenness(net: Network, of_links: bool, sources: int | None) -> np.ndarray:
    size = net.num_nodes + net.num_edges
    if sources is not None:
        first_pass = relative_cost(net) * min(sources, net.num_nodes) * size
        return _falling(net, _by_degree(net, of_links), of_links, first_pass, power=1)
    visits = pass_work(net.successors, net.directed).sum()
    is_long = visits > max(LEAST_COST_RATIO * LANES * size, LEAST_REHEARSED_PASS)
    order = _rehearsal(net, of_links) if is_long else _by_degree(net, of_links)
    return _falling(net, order, of_links, relative_cost(net) * visits, power=2)


def for_closeness(net: Network) -> np.ndarray:
    first_pass = relative_cost(net) * net.num_nodes * (net.num_nodes + net.num_edges)
    return _falling(net, _by_degree(net, False), False, first_pass, power=2)


def for_iterations(net: Network) -> np.ndarray:
    return _falling(net, _by_degree(net, False), False, ITERATIONS_WORK * (net.num_nodes + net.num_edges), power=1)


def _falling(net: Network, order: np.ndarray, of_links: bool, first_pass: float, power: int) -> np.ndarray:
    """The work if it falls with this power of the largest component, and the network falls apart as under `order`."""
    largest = np.zeros(len(order) + 1)
    [curve] = components_along(net, order.astype(np.uint32)[None], of_links).largest
    largest[: len(curve)] = curve
    return first_pass * (largest / largest[0]) ** power + np.where(largest >= SMALLEST_SCORED, STEP_WORK, 0)


def _by_degree(net: Network, of_links: bool) -> np.ndarray:
    """The nodes by recalculated degree, or the links as that attack takes them away."""
    [nodes] = greedy.by_degree(*net.neighbours, net.neighbours.degrees, np.zeros(1, np.uint64))
    return np.argsort(np.argsort(nodes)[net.links].min(axis=1)) if of_links else nodes


def _rehearsal(net: Network, of_links: bool) -> np.ndarray:
    """A betweenness attack from one group of sources, in batches that grow.

    It breaks a random network as soon as the exact attack does, and a lattice about half as soon.
    """
    board = EdgeBetweenness(net, LANES) if of_links else Betweenness(net, LANES)
    rng = np.random.default_rng(0)
    board.rescore(None, rng)
    order: list[int] = []
    negligible = NEGLIGIBLE_SCORE * board.scores.max()
    while board.scores.max() > max(0, negligible):
        size = min(1 + len(order) // REMOVALS_PER_BATCH_SIZE, len(board.scores) - len(order))
        batch = np.argpartition(-board.scores, size - 1)[:size]
        order.extend(batch.tolist())
        board.rescore(batch, rng)
    rest = np.argsort(-board.scores)[: len(board.scores) - len(order)]
    return np.concatenate([np.array(order, np.int64), rest])
