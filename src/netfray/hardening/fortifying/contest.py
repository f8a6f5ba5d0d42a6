"""The attacker's side of fortifying: what a set of fortified nodes or links is worth, and how it is answered.

Any order is an attack on any set, once the fortified nodes are moved to its end. So the orders that were found against
some sets bound the worth of all others, and a bound costs far less than a search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import run_seeds
from netfray.compute import in_parallel
from netfray.hardening.attackers import BLOCK_SIZE, Attacker, Defence, scoring_work, size_of
from netfray.hardening.sparing import fortified_last
from netfray.hardening.threat import Threat
from netfray.networks.network import Network

# These were set by trials on generated and bundled networks.
GUIDES = 2  # the orders against which a set is grown
POOL = 32  # the most orders that are kept
ANSWER_WORK = {"pairs": 300, "largest_component": 300, "served": 1000}  # for each node and link

REORDERING_WORK = 4  # for each node or link, to move a set to the end of an order


class Entry(NamedTuple):
    """A set that has been attacked."""

    fortified: np.ndarray
    worth: float  # its score, with the sign that makes higher better
    order: np.ndarray  # the attack that harmed it most
    is_provisional: bool = False  # it has met only quick answers, and no whole search

    @property
    def key(self) -> bytes:
        return np.sort(self.fortified).tobytes()


class Contest:
    def __init__(self, net: Network, threat: Threat) -> None:
        self.net, self.threat, self.problem = net, threat, threat.problem(net)
        self.targets = threat.targets(net)
        self.bound_work = scoring_work(threat, net) + REORDERING_WORK * self.targets  # for one order and one set
        self.pool = np.empty((0, self.targets), np.uint32)  # the orders of whole searches, the newest first

    def worths(self, orders: np.ndarray, sets: Sequence[np.ndarray]) -> np.ndarray:
        """(orders, sets): what each set would be worth if the attacker kept to each order."""
        block, columns = max(1, BLOCK_SIZE // (size_of(self.net) * len(orders))), []
        for first in range(0, len(sets), block):
            sizes = [len(chosen) for chosen in sets[first : first + block]]
            is_fortified = np.zeros((len(sizes), self.targets), bool)
            is_fortified[np.arange(len(sizes)).repeat(sizes), np.concatenate(sets[first : first + block])] = True
            moved = [order[np.argsort(is_fortified[:, order], axis=1, kind="stable")] for order in orders]
            scores = self.threat.scores(self.net, np.concatenate(moved), np.tile(sizes, len(orders)))
            columns.append(scores.reshape(len(orders), -1))
        return self.threat.sign * np.hstack(columns)

    def worst_known(self, fortified: np.ndarray, count: int, others: Sequence[np.ndarray] = ()) -> np.ndarray:
        """The orders that harm this set most, of those in the pool and the others."""
        orders = np.vstack([self.pool, *others])
        if not len(orders):
            return orders
        return orders[np.argsort(self.worths(orders, [fortified])[:, 0], kind="stable")[:count]]

    def attack(self, attacker: Attacker, fortified: np.ndarray, seed: int, others: Sequence[np.ndarray] = ()) -> Entry:
        """A search begins from the worst known order."""
        known = self.worst_known(fortified, 1, others)
        trial = attacker.attack(Defence(self.net, fortified), seed, list(known))
        order = trial.worst_order
        if len(known):
            # The fortified nodes keep their places, so that the order is of use against sets without them.
            order = known[0].copy()
            order[~np.isin(order, fortified)] = trial.worst_order[: self.targets - len(fortified)]
        return Entry(fortified, self.threat.sign * trial.score, order)

    def attack_all(
        self, attacker: Attacker, sets: Sequence[np.ndarray], rng: Generator, others: Sequence[np.ndarray] = ()
    ) -> list[Entry]:
        """All sets meet the same seed, so that chance favours none."""
        seed = int(run_seeds(rng, 1)[0])
        return list(in_parallel(lambda fortified: self.attack(attacker, fortified, seed, others), sets))

    def learn(self, entries: list[Entry], attacked: list[Entry]) -> list[Entry]:
        """Each set once, the best first. Against the search, none is now worth more than a new order leaves it."""
        entries = list({entry.key: entry for entry in [*entries, *attacked]}.values())
        if self.threat.is_search and attacked:
            orders = np.array([entry.order for entry in attacked])
            worths = self.worths(orders, [entry.fortified for entry in entries])
            for index, (entry, bounds) in enumerate(zip(entries, worths.T, strict=True)):
                if bounds.min() < entry.worth:
                    entries[index] = entry._replace(worth=bounds.min(), order=orders[bounds.argmin()])
            self.pool = np.concatenate([orders, self.pool])[:POOL]
        return sorted(entries, key=lambda entry: -entry.worth)

    def answers(self, attacker: Attacker, fortified: np.ndarray, guides: np.ndarray, rng: Generator) -> np.ndarray:
        """The attacker's quick answers to a set: the guides adapted to it, or new runs of a named attack."""
        if not self.threat.is_search:
            seeds = run_seeds(rng, min(attacker.runs, GUIDES))
            return attacker.threat.orders(self.net, seeds, fortified=fortified)
        if self.threat.objective == "controllability":
            by_degree = self.threat.by("degree").orders(self.net, run_seeds(rng, 1), fortified=fortified)
            return np.vstack([by_degree, fortified_last(guides[1:], fortified)])
        protected = self.problem.protected.copy()
        protected[fortified] = True
        problem = self.problem._replace(protected=protected)
        work = self.answer_work(attacker) / GUIDES
        return np.array([self.threat.adapted(problem, guide, work, rng) for guide in guides])

    def answer_work(self, attacker: Attacker) -> float:
        if self.threat.is_search:
            return GUIDES * ANSWER_WORK.get(self.threat.objective, 0) * size_of(self.net)
        return min(attacker.runs, GUIDES) * attacker.run_work
