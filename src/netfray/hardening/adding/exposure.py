"""How orders fare on a network with new links, and what further links would gain against them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from netfray.compute import in_parallel
from netfray.hardening.adding.driver_gains import SpareEnds
from netfray.hardening.adding.gains import answered_gains, fixed_gains
from netfray.hardening.adding.merge_trees import Target
from netfray.hardening.adding.reinsertion import areas_without, reinsert
from netfray.hardening.threat import Threat
from netfray.keynodes.problem import Problem
from netfray.networks.network import Network
from netfray.networks.records import pair_keys

MOST_REINSERTED = 8  # nodes or links, after one change of the network

LEAST_BLOCK = 20_000  # the nodes in the orders of one job: about a millisecond
LARGEST_CALL = 1_000_000  # links weighed times nodes, which bounds the wait for Ctrl-C
NO_PAIRS = np.empty((0, 2), np.int64)


@dataclass(frozen=True)
class Exposure:
    """A network under a threat, in the forms that the search and the kernels need."""

    threat: Threat
    net: Network

    @property
    def adapts(self) -> bool:
        """Whether the attacker is the key-node search, and seeks the least of this very objective."""
        return self.threat.is_search and self.threat.objective != "controllability"

    @cached_property
    def problem(self) -> Problem:
        return self.threat.problem(self.net)

    @cached_property
    def target(self) -> Target:
        return Target.of(self.problem)

    @cached_property
    def unit(self) -> float:
        """The nodes, pairs or demand of which the objective is a share."""
        if self.threat.objective == "served":
            return float(self.net.demand.sum())
        if self.threat.objective == "pairs":
            return self.net.num_nodes * (self.net.num_nodes - 1) / 2
        return float(self.net.num_nodes)

    def whole_orders(self, orders: np.ndarray) -> np.ndarray:
        """A copy of the orders as `problem` has them: in an order of links, the nodes follow."""
        rest = np.arange(self.target.steps, len(self.target.sizes), dtype=np.uint32)
        return np.hstack([orders.astype(np.uint32, copy=False), np.tile(rest, (len(orders), 1))])

    def answer(self, orders: np.ndarray, changed: np.ndarray = NO_PAIRS) -> tuple[np.ndarray, np.ndarray]:
        """The orders once the attacker has answered a change in the links between these pairs, and their scores.

        Here a higher score always means a more robust network. Only a search compares its orders, so those of a named
        attack all get 0.
        """
        if not self.threat.is_search:
            return orders, np.zeros(len(orders))
        if not self.adapts:
            return orders, self.threat.sign * self.threat.scores(self.net, orders)
        if self.threat.of_edges:
            pairs, changed_pairs = (pair_keys(ends, self.net.directed) for ends in (self.net.links, changed))
            touched = np.flatnonzero(np.isin(pairs, changed_pairs))
        else:
            touched = np.unique(changed).astype(np.int64)
        orders, move = self.whole_orders(orders), partial(reinsert, self.target, nodes=touched[:MOST_REINSERTED])
        areas = np.concatenate(list(in_parallel(move, _blocks(orders))))
        return orders[:, : self.target.steps], areas / (self.unit * self.target.steps)

    def scores_without(self, orders: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """(runs, K): the search's scores once it has answered the loss of a link between each of the pairs."""
        edges = np.array(pairs, np.int64)
        if self.threat.of_edges:  # a link does nothing once it is parted from one of its ends
            links = np.searchsorted(pair_keys(self.net.links, self.net.directed), pair_keys(pairs, self.net.directed))
            edges = np.column_stack([links, self.target.steps + edges[:, 0]])
        target, calls = self.target, 1 + len(edges) * len(self.target.sizes) // LARGEST_CALL

        def areas(order: np.ndarray) -> np.ndarray:
            return np.concatenate([areas_without(target, order, part) for part in np.array_split(edges, calls)])

        return np.array(list(in_parallel(areas, self.whole_orders(orders)))) / (self.unit * self.target.steps)

    def gain_function(self, orders: np.ndarray, rng: Generator) -> Callable[[np.ndarray], np.ndarray]:
        """A function from (K, 2) new links to their (runs, K) gains, in removals from the intact network."""
        if self.threat.objective == "controllability":
            spares = [SpareEnds.along(self.net, order, self.threat.of_edges, rng) for order in orders]
            return lambda ends: np.array([spare.gains(ends) for spare in spares])

        target, orders = self.target, self.whole_orders(orders)
        survival = np.ones(orders.shape[1])
        if self.threat.of_edges and self.threat.against != "edge_degree":  # the new link goes at a random step
            survival = np.maximum(0, 1 - np.arange(len(survival)) / (target.steps + 1))

        def measure(ends: np.ndarray) -> np.ndarray:
            deadlines = self._deadlines(orders, ends)
            ends = np.ascontiguousarray(ends, np.int64) + (target.steps if self.threat.of_edges else 0)

            def against(block: np.ndarray) -> np.ndarray:
                if self.adapts:
                    return np.array([answered_gains(target, order, ends) for order in block])
                return np.array([fixed_gains(target, order, ends, survival, deadlines) for order in block])

            return np.concatenate(list(in_parallel(against, _blocks(orders)))) / self.unit

        return measure

    def _deadlines(self, orders: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For each new link, the last state that it can be expected to see under the attack.

        Under `edge_degree` it goes about when the other links with its product of degrees do.
        """
        net, steps = self.net, self.target.steps
        if self.threat.against != "edge_degree":
            return np.full(len(ends), steps)
        products, kinds = np.unique(net.degrees[net.links].prod(axis=1)[orders[-1, :steps]], return_inverse=True)
        mean_steps = np.bincount(kinds, np.arange(steps)) / np.bincount(kinds)
        return np.interp((net.degrees[ends] + 1).prod(axis=1), products, mean_steps).astype(np.int64)


def _blocks(orders: np.ndarray) -> list[np.ndarray]:
    """Views that share out the orders among the cores."""
    return np.array_split(orders, int(np.clip(orders.size // LEAST_BLOCK, 1, len(orders))))
