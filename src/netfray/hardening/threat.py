"""What a network is hardened against: an attack, and the measure that it tries to ruin."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.damage import Damage
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import Options
from netfray.attacks.rough import rough_betweenness_orders
from netfray.compute import in_parallel
from netfray.hardening.sparing import NOTHING, fortified_last, orders_sparing
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import OBJECTIVES as SEARCH_OBJECTIVES
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.polishing import polish
from netfray.keynodes.search.served import adapted_order
from netfray.keynodes.solving import solve
from netfray.networks.network import Network
from netfray.progress import listening

# Each with the name of its mean over an attack.
OBJECTIVES = SEARCH_OBJECTIVES | {"controllability": "mean_drivers"}
SEARCHES = ("search", "edge_search")
SEARCH_EFFORT = 0.05  # in the units of `key_nodes`; about a third of a second at 1,000 nodes


class Threat(NamedTuple):
    """`against` is a name in `ATTACKS`, or `search` or `edge_search` for the worst order of nodes or links.

    An order holds all N nodes or, if `of_edges`, all L rows of `net.links`. Several orders are a (runs, N or L) array.
    Fortified nodes or links stand last in an order, and stay when their turn comes.
    """

    objective: str = "largest_component"
    against: str = "search"
    options: Options = Options()  # the approximations of a costly attack

    @property
    def is_search(self) -> bool:
        return self.against in SEARCHES

    @property
    def of_edges(self) -> bool:
        return self.against.startswith("edge_")

    @property
    def sign(self) -> int:
        """A score times this is higher for the more robust network."""
        return -1 if self.objective == "controllability" else 1

    def targets(self, net: Network) -> int:
        """The length of an order."""
        return net.num_links if self.of_edges else net.num_nodes

    def by(self, attack: str) -> "Threat":
        """The same objective under another attack, which removes links if this one does."""
        return Threat(self.objective, f"edge_{attack}" if self.of_edges else attack)

    def orders(
        self,
        net: Network,
        seeds: np.ndarray,
        effort: float = SEARCH_EFFORT,
        starts: Sequence[np.ndarray] = (),
        fortified: np.ndarray = NOTHING,
    ) -> np.ndarray:
        """An order for each of the seeds, which come from `run_seeds`. Reports no progress.

        Only a search uses `effort` and `starts`. It begins from those orders, and does at least their harm.
        """
        with listening(None):
            if not self.is_search:
                return orders_sparing(net, self.against, self.options, fortified, seeds)
            searches = in_parallel(lambda seed: self._search(net, int(seed), effort, starts, fortified), seeds)
            return np.array(list(searches))

    def curves(self, net: Network, orders: np.ndarray, spared: int | np.ndarray = 0) -> np.ndarray:
        """(runs, steps): the objective before any removal and after each, as in `netfray.curve`.

        `spared` is the number of fortified nodes or links, in all orders or in each.
        """
        damage = Damage(net, np.asarray(orders, np.uint32), self.of_edges)
        if self.objective == "pairs":
            # Over all pairs, and not those connected at the start, or a link between two components could look harmful.
            curves = damage.components.pairs / max(1, math.comb(net.num_nodes, 2))
        else:
            curves = MEASURES[self.objective](damage)
        if not np.any(spared):
            return curves
        last_removals = self.targets(net) - np.reshape(spared, (-1, 1))
        return np.take_along_axis(curves, np.minimum(np.arange(curves.shape[1]), last_removals), axis=1)

    def scores(self, net: Network, orders: np.ndarray, spared: int | np.ndarray = 0) -> np.ndarray:
        """For each order, the objective's mean over the attack: R, ANC, or the mean of `served` or of the drivers."""
        return self.means(self.curves(net, orders, spared), spared)

    def means(self, curves: np.ndarray, spared: int | np.ndarray = 0) -> np.ndarray:
        if self.objective == "controllability":
            return curves.mean(axis=1)
        if self.of_edges:
            return curves[:, 1:].mean(axis=1)
        # A curve leaves out the turn of the last node, after which nothing is left unless that node is fortified.
        return (curves[:, 1:].sum(axis=1) + np.where(spared, curves[:, -1], 0)) / curves.shape[1]

    def problem(self, net: Network, fortified: np.ndarray = NOTHING) -> Problem:
        """The attacker's task in the terms of the key-node search, which knows nothing of controllability."""
        objective = "pairs" if self.objective == "controllability" else self.objective
        problem = Problem.of_links(net, objective) if self.of_edges else Problem.plain(net, objective)
        protected = problem.protected.copy()
        protected[fortified] = True
        return problem._replace(protected=protected)

    def adapted(self, problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
        """The order made more harmful by local changes, for a small part of the least that a whole search takes."""
        adapt = adapted_order if self.objective == "served" else polish
        return adapt(problem, problem.completed(order), work, rng)[: len(order)]

    def _search(
        self, net: Network, seed: int, effort: float, starts: Sequence[np.ndarray], fortified: np.ndarray
    ) -> np.ndarray:
        """The most harmful of the key-node search's order and the orders that it began from."""
        problem, seeds = self.problem(net, fortified), np.array([seed], np.uint64)
        # Recalculating the degree products of links would take time quadratic in the size of a hub.
        by_degree = self.by("degree")._replace(options=Options(recalculate=not self.of_edges))
        orders = [*starts, by_degree.orders(net, seeds, fortified=fortified)[0]]
        if self.objective == "controllability" and not self.of_edges:
            orders.append(rough_betweenness_orders(net, 1, np.random.default_rng(seed))[0])
        found = solve(problem, Goal(), effort, seed, [problem.completed(order) for order in orders], rivals=())
        all_orders = fortified_last(np.array([*orders, np.append(found, fortified)], np.uint32), fortified)
        return all_orders[np.argmin(self.sign * self.scores(net, all_orders, len(fortified)))]
