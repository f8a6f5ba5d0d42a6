"""Every measure after a loss of nodes and links, by recomputing it on what is left."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from netfray.attacks.control import driver_nodes, require_controllability_within_reach
from netfray.attacks.damage import require_efficiency_within_reach
from netfray.attacks.measures import MEASURES, chosen_measures
from netfray.attacks.percolation import Components
from netfray.attacks.served import share_of_demand
from netfray.compute import in_parallel
from netfray.networks.adjacency import Adjacency, components_of
from netfray.networks.metrics.structure import efficiency
from netfray.networks.network import Network
from netfray.progress import report

REMOVED = -1  # the component of a removed node
NONE = np.empty(0, np.int64)

# Efficiency and controllability need a computation of their own for each loss. By default they are measured only if
# that takes a few seconds at most: if losses * nodes * (nodes + edges) is no more than this.
AFFORDABLE_WORK = 200_000_000
COSTLY_MEASURES = ("controllability", "efficiency")


class Loss(NamedTuple):
    nodes: np.ndarray = NONE
    links: np.ndarray = NONE  # rows of `net.links`

    @classmethod
    def of(cls, of_edges: bool, items: ArrayLike) -> "Loss":
        indices = np.asarray(items, np.int64)
        return cls(links=indices) if of_edges else cls(nodes=indices)

    @property
    def size(self) -> int:
        return len(self.nodes) + len(self.links)

    def nodes_left(self, net: Network) -> np.ndarray:
        """A flag per node."""
        is_left = np.ones(net.num_nodes, bool)
        is_left[self.nodes] = False
        return is_left

    def links_left(self, net: Network) -> np.ndarray:
        """A flag per link. A link goes with either of its ends."""
        is_left = self.nodes_left(net)[net.links].all(axis=1)
        is_left[self.links] = False
        return is_left

    def components(self, net: Network) -> np.ndarray:
        """For each node the number of its weak component, or `REMOVED`."""
        lists = Adjacency.from_arcs(net.links[self.links_left(net)], net.num_nodes, both_ways=True)
        members, bounds = components_of(*lists, self.nodes_left(net), np.arange(net.num_nodes, dtype=np.uint32))
        component_of = np.full(net.num_nodes, REMOVED)
        component_of[members] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        return component_of


class Left(NamedTuple):
    """A flag for each node, and for each row of `net.links`, that still stands. A link goes with either of its ends."""

    nodes: np.ndarray
    links: np.ndarray

    @classmethod
    def everything(cls, net: Network) -> "Left":
        return cls(np.ones(net.num_nodes, bool), np.ones(net.num_links, bool))

    def of(self, of_edges: bool) -> np.ndarray:
        return self.links if of_edges else self.nodes

    def without(self, net: Network, loss: Loss) -> "Left":
        nodes, links = self.nodes.copy(), self.links.copy()
        links[loss.links] = False
        if len(loss.nodes):
            nodes[loss.nodes] = False
            links &= _has_both_ends(net, nodes)
        return Left(nodes, links)

    def lost_until(self, net: Network, later: "Left") -> Loss:
        """What stands here and not `later`, but for the links that merely go with one of their ends."""
        links = self.links & ~later.links & _has_both_ends(net, later.nodes)
        return Loss(np.flatnonzero(self.nodes & ~later.nodes), np.flatnonzero(links))

    def components(self, net: Network) -> np.ndarray:
        """For each node the number of its weak component, or `REMOVED`."""
        lists = Adjacency.from_arcs(net.links[self.links], net.num_nodes, both_ways=True)
        members, bounds = components_of(*lists, self.nodes, np.arange(net.num_nodes, dtype=np.uint32))
        component_of = np.full(net.num_nodes, REMOVED)
        component_of[members] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        return component_of


def _has_both_ends(net: Network, is_left: np.ndarray) -> np.ndarray:
    return is_left[net.links[:, 0]] & is_left[net.links[:, 1]]


def component_totals(component_of: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """The size of each component, or its sum of `values`."""
    is_left = component_of != REMOVED
    return np.bincount(component_of[is_left], None if values is None else values[is_left])


class Losses:
    """The `States` of a network: intact, and then after each of some losses alone."""

    def __init__(self, net: Network, losses: Sequence[Loss]) -> None:
        self.net, self.losses = net, losses

    @property
    def states(self) -> list[Loss]:
        return [Loss(), *self.losses]

    @property
    def nodes_left(self) -> np.ndarray:
        """At least 1, so that a share of no nodes is 0."""
        return np.array([max(1, state.nodes_left(self.net).sum()) for state in self.states], float)

    @cached_property
    def component_of(self) -> list[np.ndarray]:
        return [state.components(self.net) for state in self.states]

    @cached_property
    def components(self) -> Components:
        sizes = [component_totals(component_of) for component_of in self.component_of]
        return Components(
            largest=np.array([[state.max(initial=0) for state in sizes]]),
            pairs=np.array([[connected_pairs(state).sum() for state in sizes]]),
            number=np.array([[len(state) for state in sizes]]),
        )

    @property
    def served(self) -> np.ndarray:
        demand, supply = self.net.demand, self.net.supply
        amounts = [
            np.minimum(component_totals(component_of, demand), component_totals(component_of, supply)).sum()
            for component_of in self.component_of
        ]
        return share_of_demand(np.array([amounts]), demand)

    @property
    def driver_nodes(self) -> np.ndarray:
        require_controllability_within_reach(self.net, of_edges=False)
        return self._for_each_state("controllability", self._drivers_after)

    @property
    def efficiency(self) -> np.ndarray:
        require_efficiency_within_reach(self.net, len(self.losses))
        return self._for_each_state("efficiency", self._efficiency_after)

    def _for_each_state(self, measure: str, evaluate: Callable[[Loss], float]) -> np.ndarray:
        values, states = [], self.states
        for value in in_parallel(evaluate, states):
            values.append(value)
            report(measure, len(values), len(states))
        return np.array([values])

    def _drivers_after(self, loss: Loss) -> float:
        net, is_left = self.net, loss.nodes_left(self.net)
        if not is_left.any():
            return 0
        loops = net.loops[is_left[net.loops]]
        edges = np.concatenate([net.links[loss.links_left(net)], np.column_stack([loops, loops])])
        new_index = np.cumsum(is_left) - 1
        return driver_nodes(Network.from_edges(new_index[edges], int(is_left.sum()), net.directed)) or np.nan

    def _efficiency_after(self, loss: Loss) -> float:
        return efficiency(
            self.net, np.flatnonzero(loss.nodes_left(self.net)), np.flatnonzero(loss.links_left(self.net))
        )


def connected_pairs(sizes: np.ndarray) -> np.ndarray:
    return sizes * (sizes - 1) // 2


def measures_for(net: Network, losses: int, asked: Sequence[str] | None) -> list[str]:
    """Those that were asked for, or else all that the network has and can afford."""
    if asked is not None:
        return list(chosen_measures(asked))
    names = [name for name in MEASURES if name != "served" or net.roles.supply is not None]
    if losses * net.num_nodes * (net.num_nodes + net.num_edges) > AFFORDABLE_WORK:
        return [name for name in names if name not in COSTLY_MEASURES]
    return names
