"""The attacker's side of fortifying: what a set of fortified nodes or links is worth, and how it is answered.

Any order is an attack on any set, once the fortified nodes are moved to its end. So the orders that were found against
some sets bound the worth of all others, and a bound costs far less than a search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import run_seeds
from netfray.hardening.attackers import BLOCK_SIZE, Attacker, Defence, scoring_work, size_of
from netfray.hardening.sparing import fortified_last
from netfray.hardening.threat import Threat
from netfray.keynodes.search.polishing import polish
from netfray.networks.network import Network

GUIDES = 3  # the orders against which a set is grown
POOL = 48  # the most orders that are kept
POLISH_WORK = 300  # for each node and link
REORDERING_WORK = 4  # for each node or link, to move a set to the end of an order


class Entry(NamedTuple):
    """A set that has been attacked."""

    fortified: np.ndarray
    worth: float  # its score, with the sign that makes higher better
    order: np.ndarray  # the attack that harmed it most


class Contest:
    def __init__(self, net: Network, threat: Threat) -> None:
        self.net, self.threat, self.problem = net, threat, threat.problem(net)
        self.targets = threat.targets(net)
        self.bound_work = scoring_work(threat, net) + REORDERING_WORK * self.targets  # for one order and one set
        self.pool = np.empty((0, self.targets), np.uint32)  # the search's orders, the newest first

    def worths(self, orders: np.ndarray, sets: Sequence[np.ndarray]) -> np.ndarray:
        """(orders, sets): what each set would be worth if the attacker kept to each order."""
        block, columns = max(1, BLOCK_SIZE // (size_of(self.net) * len(orders))), []
        for first in range(0, len(sets), block):
            sizes = [len(chosen) for chosen in sets[first : first + block]]
            is_fortified = np.zeros((len(sizes), self.targets), bool)
            is_fortified[np.arange(len(sizes)).repeat(sizes), np.concatenate(sets[first : first + block])] = True
            moved = [order[np.argsort(is_fortified[:, order], axis=1, kind="stable")] for order in orders]
            scores = self.threat.scores(self.net, np.concatenate(moved), np.tile(is_fortified.sum(axis=1), len(orders)))
            columns.append(scores.reshape(len(orders), -1))
        return self.threat.sign * np.hstack(columns)

    def worst_known(self, fortified: np.ndarray, count: int) -> np.ndarray:
        """The orders of the pool that harm this set most."""
        if not len(self.pool):
            return self.pool
        return self.pool[np.argsort(self.worths(self.pool, [fortified])[:, 0], kind="stable")[:count]]

    def attack(self, attacker: Attacker, fortified: np.ndarray, seed: int, guides: Sequence[np.ndarray] = ()) -> Entry:
        """A search begins from the worst known order, and from the `guides`."""
        known = self.worst_known(fortified, 1)
        trial = attacker.attack(Defence(self.net, fortified), seed, [*known, *guides])
        order = trial.worst_order
        if len(known):
            # The fortified nodes keep their places, so that the order is of use against sets without them.
            order = known[0].copy()
            order[~np.isin(order, fortified)] = trial.worst_order[: self.targets - len(fortified)]
        return Entry(fortified, self.threat.sign * trial.score, order)

    def learn(self, entries: list[Entry], newcomers: list[Entry]) -> list[Entry]:
        """All the entries, the best first. Against the search, each is now worth no more than any new order leaves."""
        entries = [*entries, *newcomers]
        if self.threat.is_search and newcomers:
            orders = np.array([entry.order for entry in newcomers])
            worths = self.worths(orders, [entry.fortified for entry in entries])
            for index, entry in enumerate(entries):
                if worths[:, index].min() < entry.worth:
                    entries[index] = Entry(entry.fortified, worths[:, index].min(), orders[worths[:, index].argmin()])
            self.pool = np.concatenate([orders, self.pool])[:POOL]
        return sorted(entries, key=lambda entry: -entry.worth)

    def answers(self, attacker: Attacker, fortified: np.ndarray, guides: np.ndarray, rng: Generator) -> np.ndarray:
        """The attacker's quick answers to a set: the guides adapted to it, or new runs of a named attack."""
        if not self.threat.is_search:
            seeds = run_seeds(rng, min(attacker.runs, GUIDES))
            return attacker.threat.orders(self.net, seeds, fortified=fortified)
        guides = fortified_last(guides, fortified)
        if self.threat.objective in ("served", "controllability"):  # polishing knows neither
            return guides
        protected = self.problem.protected.copy()
        protected[fortified] = True
        problem, work = self.problem._replace(protected=protected), POLISH_WORK * size_of(self.net)
        return np.array([polish(problem, problem.completed(guide), work, rng)[: self.targets] for guide in guides])

    def answer_work(self, attacker: Attacker) -> float:
        if self.threat.is_search:
            return GUIDES * POLISH_WORK * size_of(self.net)
        return min(attacker.runs, GUIDES) * attacker.run_work
