"""Every measure after a loss of nodes and links, by recomputing it on what is left."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from netfray.attacks.control import driver_nodes, require_controllability_within_reach
from netfray.attacks.damage import require_efficiency_within_reach
from netfray.attacks.measures import COSTLY_MEASURES, MEASURES, chosen_measures
from netfray.attacks.percolation import Components
from netfray.attacks.served import share_of_demand
from netfray.compute import in_parts, kernel
from netfray.networks.metrics.structure import efficiency
from netfray.networks.network import Network
from netfray.networks.union_find import find_root, merge_roots, singletons

REMOVED = -1  # the component of a removed node
NONE = np.empty(0, np.int64)

# Efficiency and controllability need a computation of their own for each loss. By default they are measured only if
# that takes a few seconds at most: if losses * nodes * (nodes + edges) is no more than this.
AFFORDABLE_WORK = 200_000_000

# Under a cascade the components need one too. That takes a few seconds up to this value of losses * (nodes + edges).
AFFORDABLE_COMPONENTS = 500_000_000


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

    def joined(self, other: "Loss") -> "Loss":
        return Loss(np.append(self.nodes, other.nodes), np.append(self.links, other.links))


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
            links &= _has_both_ends(net.links.view(np.uint32), nodes)
        return Left(nodes, links)

    def lost_until(self, net: Network, later: "Left") -> Loss:
        """What stands here and not `later`, but for the links that merely go with one of their ends."""
        links = self.links & ~later.links & _has_both_ends(net.links.view(np.uint32), later.nodes)
        return Loss(np.flatnonzero(self.nodes & ~later.nodes), np.flatnonzero(links))

    def components(self, net: Network) -> np.ndarray:
        """For each node the number of its weak component, or `REMOVED`."""
        return _number_components(net.links.view(np.uint32), self.nodes, self.links)


@kernel
def _has_both_ends(links: np.ndarray, is_left: np.ndarray) -> np.ndarray:
    flags = np.empty(len(links), np.bool_)
    for link in range(len(links)):
        flags[link] = is_left[links[link, 0]] & is_left[links[link, 1]]
    return flags


@kernel
def _number_components(links: np.ndarray, nodes_left: np.ndarray, links_left: np.ndarray) -> np.ndarray:
    """The components are numbered in the order of their first nodes."""
    parents, sizes = singletons(len(nodes_left)), np.ones(len(nodes_left), np.uint32)
    for link in range(len(links)):
        if links_left[link]:
            first, second = find_root(parents, links[link, 0]), find_root(parents, links[link, 1])
            if first != second:
                merge_roots(parents, sizes, first, second)
    component_of, count = np.full(len(nodes_left), REMOVED), 0
    for node in range(len(nodes_left)):
        if nodes_left[node]:
            root = find_root(parents, node)
            if component_of[root] == REMOVED:
                component_of[root] = count
                count += 1
            component_of[node] = component_of[root]
    return component_of


def component_totals(component_of: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """The size of each component, or its sum of `values`."""
    is_left = component_of != REMOVED
    return np.bincount(component_of[is_left], None if values is None else values[is_left])


class Losses:
    """The `States` of a network: intact, and then after each of some losses alone.

    Under a cascade, `intact` is what stands before any loss, and `counted` flags the nodes that `surviving` counts.
    """

    def __init__(
        self, net: Network, losses: Sequence[Loss], intact: Left | None = None, counted: np.ndarray | None = None
    ) -> None:
        self.net, self.losses = net, losses
        self.intact = Left.everything(net) if intact is None else intact
        self.counted = np.ones(net.num_nodes, bool) if counted is None else counted

    @property
    def states(self) -> list[Loss]:
        return [Loss(), *self.losses]

    @property
    def nodes_left(self) -> np.ndarray:
        """At least 1, so that a share of no nodes is 0."""
        return np.maximum(1.0, self._count_left(self.intact.nodes))

    @property
    def surviving(self) -> np.ndarray:
        return self._count_left(self.intact.nodes & self.counted)[None] / np.count_nonzero(self.counted)

    def _count_left(self, flags: np.ndarray) -> np.ndarray:
        """How many of the flagged nodes each state keeps. No loss names a node twice."""
        return np.count_nonzero(flags) - np.array([np.count_nonzero(flags[state.nodes]) for state in self.states])

    @cached_property
    def component_of(self) -> list[np.ndarray]:
        return [self.intact.without(self.net, state).components(self.net) for state in self.states]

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
        return self._for_each_state(self._drivers_in)

    @property
    def efficiency(self) -> np.ndarray:
        require_efficiency_within_reach(self.net, len(self.losses))
        return self._for_each_state(self._efficiency_in)

    def _for_each_state(self, evaluate: Callable[[Left], float]) -> np.ndarray:
        return np.array([list(in_parts(lambda loss: evaluate(self.intact.without(self.net, loss)), self.states))])

    def _drivers_in(self, left: Left) -> float:
        net, is_left = self.net, left.nodes
        if not is_left.any():
            return 0
        loops = net.loops[is_left[net.loops]]
        edges = np.concatenate([net.links[left.links], np.column_stack([loops, loops])])
        new_index = np.cumsum(is_left) - 1
        return driver_nodes(Network.from_edges(new_index[edges], int(is_left.sum()), net.directed)) or np.nan

    def _efficiency_in(self, left: Left) -> float:
        return efficiency(self.net, np.flatnonzero(left.nodes), np.flatnonzero(left.links))


def connected_pairs(sizes: np.ndarray) -> np.ndarray:
    return sizes * (sizes - 1) // 2


def measures_for(net: Network, losses: int, asked: Sequence[str] | None, leading: str | None = None) -> list[str]:
    """Those that were asked for, or else all that the network has and can afford. A cascade's `leading` one first."""
    if asked is not None:
        return list(chosen_measures(asked))
    left_out = {"surviving"} if net.roles.supply is not None else {"surviving", "served"}
    size = net.num_nodes + net.num_edges
    if losses * net.num_nodes * size > AFFORDABLE_WORK:
        left_out.update(COSTLY_MEASURES)
    names = [name for name in MEASURES if name not in left_out]
    if leading is None:
        return names
    if leading == "surviving" and losses * size > AFFORDABLE_COMPONENTS:
        return [leading]
    return list(dict.fromkeys([leading, *names]))
