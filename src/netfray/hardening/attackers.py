"""An attack that is fitted to an amount of work: with as many runs as that pays for, and sampled if it must be.

Work is counted as in the key-node search, in links visited, of which a core does some 3e8 a second.
"""

import math
from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from netfray.attacks.orders import ATTACKS, Options, run_seeds
from netfray.attacks.percolation import components_along
from netfray.attacks.rough import rough_betweenness_orders
from netfray.attacks.runs import DRIVER_COST
from netfray.compute import in_parallel
from netfray.hardening.sparing import NOTHING, SCOREBOARDS
from netfray.hardening.threat import Threat
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.driver import standard_work
from netfray.networks.metrics.lengths import relative_cost
from netfray.networks.network import Network
from netfray.networks.records import pair_keys

# What the steps of an attack cost, as measured on random and road networks of 1,000 nodes.
SCORING_WORK, ORDERING_WORK = 6, 6  # for each node and link
RECALCULATION_WORK = 4e4  # the interpreter's share of one recalculation
ITERATION_WORK = 50  # of PageRank or an eigenvector, for each node and edge that is recalculated
HEAP_WORK = 100  # for each pair of a node's links, in the attacks that look two steps ahead
HEAP_ATTACKS = ("collective_influence", "edge_degree")
SEARCH_OVERHEAD, SEARCH_OVERHEAD_PER_SIZE = 2e7, 1e4  # what a search takes at next to no effort

ROUGH_ORDER_WORTHWHILE = 2e4  # work for each node and link, beside which a rough betweenness order costs little
SOURCES = 64  # of sampled betweenness
MOST_RUNS = 500  # the standard error of R is then about 0.0001 at 1,000 nodes
BLOCK_SIZE = 250_000  # the nodes and links of the runs that are held at once


class Defence(NamedTuple):
    """A network, and those of its nodes or links that the attacker cannot remove."""

    net: Network
    fortified: np.ndarray = NOTHING


class Trial(NamedTuple):
    """How a defence stood the runs of an attack."""

    net: Network
    scores: np.ndarray
    curve: np.ndarray  # the mean over the runs
    worst_order: np.ndarray

    @property
    def score(self) -> float:
        return float(self.scores.mean())


class Attacker(NamedTuple):
    threat: Threat
    runs: int
    run_work: float
    effort: float = 0  # of a search

    @classmethod
    def within(cls, threat: Threat, net: Network, work: float) -> "Attacker":
        """The best attacker on this network that the work pays for. It makes at least one run."""
        if threat.is_search:
            overhead = SEARCH_OVERHEAD + SEARCH_OVERHEAD_PER_SIZE * size_of(net)
            return cls(threat, 1, work + overhead, effort=work / search_work(net))
        if threat.against in SCOREBOARDS:
            options, ordering = _fitted_recalculations(threat, net, work)
        else:
            options, ordering = _fitted_greedy_attack(threat, net, work)
        run_work = ordering + scoring_work(threat, net)
        return cls(threat._replace(options=options), int(np.clip(work / run_work, 1, MOST_RUNS)), run_work)

    @property
    def is_sampled(self) -> bool:
        return self.threat.options != Options()

    @property
    def work(self) -> float:
        return self.runs * self.run_work

    def attack(self, defence: Defence, seed: int, starts: Sequence[np.ndarray] = ()) -> Trial:
        """A search begins from the orders in `starts`."""
        net, fortified = defence
        seeds, block = run_seeds(seed, self.runs), max(1, BLOCK_SIZE // size_of(net))

        def run_block(first: int) -> Trial:
            orders = self.threat.orders(net, seeds[first : first + block], self.effort, starts, fortified)
            return replay(self.threat, defence, orders)

        blocks = in_parallel(run_block, range(0, self.runs, block))
        return reduce(partial(_merged, self.threat), blocks)


def _merged(threat: Threat, first: Trial, second: Trial) -> Trial:
    curve = np.average([first.curve, second.curve], axis=0, weights=[len(first.scores), len(second.scores)])
    worse = min(first, second, key=lambda trial: (threat.sign * trial.scores).min())
    return Trial(first.net, np.append(first.scores, second.scores), curve, worse.worst_order)


def replay(threat: Threat, defence: Defence, orders: np.ndarray) -> Trial:
    """The orders must have what is fortified last."""
    curves = threat.curves(defence.net, orders, len(defence.fortified))
    scores = threat.means(curves, len(defence.fortified))
    return Trial(defence.net, scores, curves.mean(axis=0), orders[np.argmin(threat.sign * scores)])


def carried_over(threat: Threat, order: np.ndarray, old: Network, new: Network) -> np.ndarray:
    """An order on one network as an order on another with the same nodes. Links between new pairs go first."""
    if not threat.of_edges or old is new:
        return order
    old_pairs, first_steps = np.unique(pair_keys(old.links[order], old.directed), return_index=True)
    new_pairs = pair_keys(new.links, new.directed)
    places = np.searchsorted(old_pairs, new_pairs).clip(max=len(old_pairs) - 1)
    steps = np.where(old_pairs[places] == new_pairs, first_steps[places], -1)
    return np.argsort(steps, kind="stable").astype(np.uint32)


def size_of(net: Network) -> int:
    return net.num_nodes + net.num_links


def search_work(net: Network) -> float:
    """The work of the key-node search at effort 1."""
    return standard_work(Problem.plain(net), has_budget=False)


def scoring_work(threat: Threat, net: Network) -> float:
    """The work of scoring one order."""
    work = SCORING_WORK * size_of(net)
    if threat.objective == "controllability":
        return work * DRIVER_COST["directed" if net.directed else "undirected"]
    return work


def _fitted_greedy_attack(threat: Threat, net: Network, work: float) -> tuple[Options, float]:
    """The options and the work of one order. If recalculating takes too long, the intact network is ranked."""
    if threat.against in HEAP_ATTACKS:
        recalculating = HEAP_WORK * float((net.degrees**2).sum())
        if recalculating <= work:
            return Options(), recalculating
        return Options(recalculate=False), ORDERING_WORK * size_of(net)
    return Options(), ORDERING_WORK * size_of(net)


def _fitted_recalculations(threat: Threat, net: Network, work: float) -> tuple[Options, float]:
    """The options and the work of one order. A quick attack tells how long the network holds together."""
    if threat.against == "betweenness" and work >= ROUGH_ORDER_WORTHWHILE * size_of(net):
        orders = rough_betweenness_orders(net, 1, np.random.default_rng(0))
    else:
        orders = threat.by("random" if threat.of_edges else "degree").orders(net, run_seeds(0, 1))
    components = components_along(net, orders, threat.of_edges)
    size_per_node = size_of(net) / net.num_nodes
    steps = np.count_nonzero(components.pairs) + 1
    pass_work = components.largest.sum(dtype=float) * size_per_node  # one pass over the largest component at each step
    if threat.against in ("pagerank", "eigenvector"):
        exact_work = ITERATION_WORK * pass_work
    else:
        exact_work = components.pairs.sum(dtype=float) * size_per_node * relative_cost(net)
    exact_work += RECALCULATION_WORK * steps
    if exact_work <= work:
        return Options(), exact_work

    sources, unbatched_work = None, exact_work
    if "sources" in ATTACKS[threat.against].approximations and net.num_nodes > SOURCES:
        sources = SOURCES
        unbatched_work = SOURCES * pass_work * relative_cost(net) + RECALCULATION_WORK * threat.targets(net)
    batch = min(math.ceil(unbatched_work / work), threat.targets(net))
    return Options(batch=batch, sources=sources), unbatched_work / batch
