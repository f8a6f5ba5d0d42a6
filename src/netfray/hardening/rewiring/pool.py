"""The last few orders of an attack, kept up to date while the network changes."""

import numpy as np

from netfray.attacks.orders import run_seeds
from netfray.compute import in_parallel
from netfray.hardening.attackers import Attacker, size_of
from netfray.hardening.rewiring.wiring import Wiring, links_by_row, network_of
from netfray.hardening.threat import Threat
from netfray.keynodes.search.polishing import polish
from netfray.networks.labels import places_in
from netfray.networks.network import Network

# These were set by trials on generated networks.
SEARCH_ORDERS = 16
POLISHING_SHARE = 0.6  # of a search's work goes to polishing the orders that it has, and the rest to new ones
POLISHING_WORK = 300  # the least for one order, for each node and link
FEWEST_ORDERS = 2


class Pool:
    """Orders of links name the rows of the first network's `links`, each of which keeps its row when it moves."""

    def __init__(self, net: Network, threat: Threat, run_work: float, rng: np.random.Generator) -> None:
        self.net, self.threat, self.rng, self.run_work = net, threat, rng, run_work
        # Polishing mends an order of nodes after a swap. An order of links needs other cuts, which it does not find.
        self.is_polished = threat.against == "search" and threat.objective in ("largest_component", "pairs")
        self.orders = np.empty((0, threat.targets(net)), np.uint32)  # the oldest first
        self.attack_credit = self.polishing_credit = 0.0

    @property
    def answer_work(self) -> float:
        """The least that it takes to answer a change of the network."""
        if self.is_polished:
            return POLISHING_WORK * size_of(self.net)
        return FEWEST_ORDERS * Attacker.within(self.threat, self.net, self.run_work).run_work

    def orders_on(self, wiring: Wiring) -> np.ndarray:
        """The orders, for `network_of` this wiring."""
        if not self.threat.of_edges:
            return self.orders
        return places_in(links_by_row(self.net, wiring))[self.orders].astype(np.uint32)

    def add(self, wiring: Wiring, orders: np.ndarray) -> None:
        """Take in orders for `network_of` this wiring."""
        if self.threat.of_edges:
            orders = links_by_row(self.net, wiring)[orders]
        self.orders = np.concatenate([self.orders, orders.astype(np.uint32)])

    def renew(self, wiring: Wiring, work: float, size: int) -> bool:
        """Spend the work, or save it up until it pays for something. Returns whether anything changed."""
        if self.threat.is_search:
            size = SEARCH_ORDERS
        polishing_work = POLISHING_SHARE * work if self.is_polished else 0
        self.polishing_credit += polishing_work
        self.attack_credit += work - polishing_work
        has_attacked = self.attack_credit >= 0 or not len(self.orders)
        if has_attacked:
            self._attack(wiring, size)
        has_polished = self.is_polished and self.polishing_credit >= POLISHING_WORK * size_of(self.net)
        if has_polished:
            self._polish(wiring, size)
        self.orders = self.orders[-size:]
        return has_attacked or has_polished

    def _attack(self, wiring: Wiring, size: int) -> None:
        """Add new orders, on credit if need be."""
        net = network_of(self.net, wiring)
        attacker = Attacker.within(self.threat, net, self.run_work)
        runs = min(size, max(FEWEST_ORDERS, attacker.runs, int(self.attack_credit / attacker.run_work)))
        starts = [] if self.threat.of_edges else list(self.orders[-1:])

        def attack(seeds: np.ndarray) -> np.ndarray:
            return attacker.threat.orders(net, seeds, attacker.effort, starts)

        halves = np.array_split(run_seeds(self.rng, runs), FEWEST_ORDERS)
        self.add(wiring, np.concatenate(list(in_parallel(attack, halves))))
        self.attack_credit = min(0.0, self.attack_credit - runs * attacker.run_work)

    def _polish(self, wiring: Wiring, size: int) -> None:
        """Add polished copies of the oldest orders, whose places they then take."""
        problem = self.threat.problem(network_of(self.net, wiring))
        count = min(size, int(self.polishing_credit / (POLISHING_WORK * size_of(self.net))))
        work, self.polishing_credit = self.polishing_credit / count, 0.0
        orders = self.orders[-size:]

        def polished(job: tuple[int, np.random.Generator]) -> np.ndarray:
            index, rng = job
            return polish(problem, orders[index % len(orders)], work, rng)

        self.add(wiring, np.array(list(in_parallel(polished, enumerate(self.rng.spawn(count))))))
