"""What a network is hardened against: an attack, and the measure that it tries to ruin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netfray.attacks.damage import Damage
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import ATTACKS, Options, plan_attack
from netfray.attacks.rough import rough_betweenness_orders
from netfray.compute import in_parallel
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import OBJECTIVES as SEARCH_OBJECTIVES
from netfray.keynodes.problem import Problem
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
    """

    objective: str = "largest_component"
    against: str = "search"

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

    def orders(
        self, net: Network, seeds: np.ndarray, effort: float = SEARCH_EFFORT, starts: Sequence[np.ndarray] = ()
    ) -> np.ndarray:
        """An order for each of the seeds, which come from `run_seeds`. Reports no progress.

        Only a search uses `effort` and `starts`. It begins from those orders, and does at least their harm.
        """
        with listening(lambda *_: None):
            if not self.is_search:
                return plan_attack(net, self.against, Options())(seeds)
            return np.array(list(in_parallel(lambda seed: self._search(net, int(seed), effort, starts), seeds)))

    def curves(self, net: Network, orders: np.ndarray) -> np.ndarray:
        """(runs, steps): the objective before any removal and after each, as in `netfray.curve`."""
        return MEASURES[self.objective](Damage(net, np.asarray(orders, np.uint32), self.of_edges))

    def scores(self, net: Network, orders: np.ndarray) -> np.ndarray:
        """For each order, the objective's mean over the attack: R, ANC, or the mean of `served` or of the drivers."""
        curves = self.curves(net, orders)
        if self.objective == "controllability":
            return curves.mean(axis=1)
        return curves[:, 1:].sum(axis=1) / max(1, len(orders[0]))

    def problem(self, net: Network) -> Problem:
        """The attacker's task in the terms of the key-node search, which knows nothing of controllability."""
        objective = "pairs" if self.objective == "controllability" else self.objective
        return Problem.of_links(net, objective) if self.of_edges else Problem.plain(net, objective)

    def _search(self, net: Network, seed: int, effort: float, starts: Sequence[np.ndarray]) -> np.ndarray:
        """The most harmful of the key-node search's order and the orders that it began from."""
        problem, seeds = self.problem(net), np.array([seed], np.uint64)
        by_degree = ATTACKS["edge_degree" if self.of_edges else "degree"].plan(net, Options())(seeds)[0]
        orders = [*starts, by_degree]
        if self.objective == "controllability" and not self.of_edges:
            orders.append(rough_betweenness_orders(net, 1, np.random.default_rng(seed))[0])
        orders.append(solve(problem, Goal(), effort, seed, [problem.completed(order) for order in orders], rivals=()))
        harms = -self.sign * self.scores(net, np.array(orders))
        return orders[harms.argmax()].astype(np.uint32)
