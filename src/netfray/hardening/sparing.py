"""The named attacks on a network in which some nodes or links cannot be removed.

An attack that recalculates must know that they are still there. Merely skipping them in its usual order would send
it after the wrong targets, and fortifying would look better than it is.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from netfray.attacks import greedy, rescoring
from netfray.attacks.betweenness_boards import Betweenness, EdgeBetweenness
from netfray.attacks.degree_product import degree_product_orders
from netfray.attacks.orders import ATTACKS, Options, Sampler, plan_attack
from netfray.networks.adjacency import Adjacency
from netfray.networks.network import Network

NOTHING = np.empty(0, np.int64)
FORTIFIED = -1  # instead of a place among the exposed

SCOREBOARDS: dict[str, Callable[[Network, Options], rescoring.Scoreboard]] = {
    "betweenness": lambda net, options: Betweenness(net, options.sources),
    "edge_betweenness": lambda net, options: EdgeBetweenness(net, options.sources),
    "closeness": lambda net, _: rescoring.Closeness(net),
    "pagerank": lambda net, _: rescoring.PageRank(net),
    "eigenvector": lambda net, _: rescoring.Eigenvector(net),
}
DEGREE_ATTACKS = ("degree", "in_degree", "out_degree")


def orders_sparing(net: Network, by: str, options: Options, fortified: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """An order for each seed, with the fortified nodes or links last.

    The attacks by strength, core number and collective influence cannot be told what stays, and so only skip it.
    """
    if not len(fortified):
        return plan_attack(net, by, options)(seeds)
    exposed = np.delete(np.arange(net.num_links if ATTACKS[by].of_edges else net.num_nodes), fortified)
    if not options.recalculate or by not in (*SCOREBOARDS, *DEGREE_ATTACKS, "edge_degree"):
        return fortified_last(plan_attack(net, by, options)(seeds), fortified)
    orders = exposed[_sampler_among(net, by, options, exposed)(seeds)]
    return np.hstack([orders, np.tile(fortified, (len(seeds), 1))]).astype(np.uint32)


def fortified_last(orders: np.ndarray, fortified: np.ndarray) -> np.ndarray:
    """The (runs, N or L) orders with the fortified nodes or links moved to their ends."""
    is_fortified = np.zeros(orders.shape[1], bool)
    is_fortified[fortified] = True
    exposed = orders[~is_fortified[orders]].reshape(len(orders), -1)
    return np.hstack([exposed, np.tile(fortified.astype(orders.dtype), (len(orders), 1))])


def _sampler_among(net: Network, by: str, options: Options, exposed: np.ndarray) -> Sampler:
    """Its orders hold places in `exposed`."""
    if by in SCOREBOARDS:
        board = _ExposedOnly(SCOREBOARDS[by](net, options), exposed)
        return rescoring.rescoring_orders(board, options.batch, options.sources is not None)
    if by == "edge_degree":
        return _by_degree_product(net, exposed)
    # The loss of an arc's tail lowers the score of its head.
    arcs = net.edges[:, ::-1] if by == "out_degree" else net.edges
    lists = Adjacency.from_arcs(arcs, net.num_nodes, both_ways=by == "degree" or not net.directed)
    degrees = np.bincount(lists.targets, minlength=net.num_nodes)
    return lambda seeds: greedy.by_degree(*lists.among(exposed), degrees[exposed], seeds)


def _by_degree_product(net: Network, exposed: np.ndarray) -> Sampler:
    """The exposed links of a pair go one after another."""
    pairs, pair_of_link = np.unique(net.edge_of_link[exposed], return_inverse=True)
    sample_pairs = degree_product_orders(net.edges[pairs], net.degrees)

    def sample(seeds: np.ndarray) -> np.ndarray:
        orders = sample_pairs(seeds)
        return np.argsort(np.argsort(orders, axis=1)[:, pair_of_link], axis=1, kind="stable")

    return sample


class _ExposedOnly:
    """A scoreboard that lists only what can be removed."""

    def __init__(self, whole: rescoring.Scoreboard, exposed: np.ndarray) -> None:
        self.whole, self.exposed, self.scores = whole, exposed, whole.scores[exposed]
        self.net = whole.net
        self.places = np.full(len(whole.scores), FORTIFIED)
        self.places[exposed] = np.arange(len(exposed))

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray | None:
        rescored = self.whole.rescore(None if removed is None else self.exposed[removed], rng)
        if removed is None or rescored is None:
            self.scores = self.whole.scores[self.exposed]
            return None
        places = self.places[rescored]
        places = places[places != FORTIFIED]
        self.scores[places], self.scores[removed] = self.whole.scores[self.exposed[places]], rescoring.REMOVED
        return places

    def fork(self) -> "_ExposedOnly":
        return _ExposedOnly(self.whole.fork(), self.exposed)
