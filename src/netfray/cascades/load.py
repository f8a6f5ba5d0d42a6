"""Cascades of overloads on shortest paths (Motter and Lai, 2002).

Each pair of nodes sends one unit, shared evenly among its shortest paths, so a load is a number of pairs: the
unnormalised betweenness. A pair counts once in an undirected network, and once for each direction in a directed one.
"""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from netfray.attacks.orders import MAX_PATH_SIZE
from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import Settings
from netfray.cascades.overloads import Overloads, with_tolerance
from netfray.compute import kernel, stop_if_abandoned
from netfray.errors import InputError, counted, option
from netfray.networks import roles
from netfray.networks.adjacency import Adjacency, select
from netfray.networks.cuts import bridges_of, depth_first_forest
from netfray.networks.metrics.betweenness import betweenness
from netfray.networks.metrics.cores import core_numbers
from netfray.networks.metrics.lengths import ParallelLinks, edge_of_entry, relative_cost
from netfray.networks.naming import Naming
from netfray.networks.union_find import find_root, singletons

# A load must exceed its capacity by more than rounding can explain. Betweenness is a long sum, whose error is a share
# of the result, of differences, whose errors add up to less than the machine precision for each pair of nodes.
ROUNDING_SHARE = 1e-10
ROUNDING_PER_PAIR = 1e-15

# The work of a round: once, for each node and link, and for each pair of a source and a node or edge that it searches.
# Fitted on generated networks and power grids of 30 to 1,400 nodes.
WORK_PER_ROUND, WORK_PER_SIZE, WORK_PER_VISIT = 8e3, 20, 0.4


class Load(Overloads):
    """A node fails when more pairs pass through it than its capacity allows. A path's two ends do not count."""

    takes = ("tolerance", "capacity")
    of_links = False

    def __init__(self, naming: Naming, settings: Settings) -> None:
        super().__init__(naming, settings)
        net = self.net
        if settings.capacity is not None and settings.tolerance is not None:
            raise InputError(f"capacities come from {option('tolerance')} or from {option('capacity')}, not from both")
        if net.num_nodes + net.num_edges > MAX_PATH_SIZE:
            raise InputError(f"a load cascade is limited to {MAX_PATH_SIZE:,} nodes and edges together")
        self.require_within_reach(cascades=1)
        self.edge_of_entry = edge_of_entry(net).astype(np.int64)
        self.parallel_links = ParallelLinks(net) if net.has_parallel_links else None
        self.intact_loads = self._loads_in(self.intact, self.of_links)
        if settings.capacity is None:
            self.capacities = with_tolerance(self.intact_loads, settings.tolerance)
        else:
            self.capacities = roles.capacities(net, settings.capacity, self.of_links)
        self.thresholds = self.capacities * (1 + ROUNDING_SHARE) + ROUNDING_PER_PAIR * net.num_nodes**2
        self._require_no_overload()

    def next_failures(self, left: Left) -> Loss:
        return self._overloaded(left, before=self.intact)

    def rounds(self, left: Left) -> Iterator[Left]:
        return self._rounds(left, before=self.intact)

    def after(self, loss: Loss, left: Left | None = None) -> Left:
        before = left or self.intact
        start = before.without(self.net, loss)
        return deque(chain([start], self._rounds(start, before)), maxlen=1).pop()

    def failures_after_each(self, of_edges: bool, items: np.ndarray) -> Iterator[Loss]:
        """What no path uses, and a bridge, are lost without sending any pair another way, so no load can rise."""
        self.require_within_reach(len(items))
        may_spread = self.loads(of_edges) > 0
        if of_edges:
            lists = Adjacency.from_arcs(self.net.links, self.net.num_nodes, both_ways=True)
            bridges, _ = bridges_of(depth_first_forest(*lists, self.intact.nodes), self.net.links)
            may_spread[bridges] = False
        followed = super().failures_after_each(of_edges, items[may_spread[items]])
        return (next(followed) if may_spread[item] else Loss() for item in items)

    def loads(self, of_edges: bool) -> np.ndarray:
        return self.intact_loads if of_edges == self.of_links else self._loads_of_other_kind

    def columns(self, left: Left) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        loads = self._loads_in(left, self.of_links)
        columns = {"intact_load": self.intact_loads, "load": loads, "capacity": self.capacities}
        return ({}, columns) if self.of_links else (columns, {})

    @cached_property
    def work_per_round(self) -> float:
        """Each node searches its component, but for the trees that hang on an undirected one."""
        net = self.net
        is_searched = net.degrees > 0 if net.directed else core_numbers(*net.successors) >= 2
        members, bounds = net.components()
        sources = np.add.reduceat(is_searched[members], bounds[:-1], dtype=float)
        edges = np.add.reduceat(np.where(is_searched, net.degrees / 2, 0)[members], bounds[:-1])
        visits = relative_cost(net) * float(sources @ (sources + edges))
        return WORK_PER_ROUND + WORK_PER_SIZE * (net.num_nodes + net.num_links) + WORK_PER_VISIT * visits

    def _rounds(self, left: Left, before: Left) -> Iterator[Left]:
        while (failures := self._overloaded(left, before)).size:
            before, left = left, left.without(self.net, failures)
            yield left
            stop_if_abandoned()

    def _overloaded(self, left: Left, before: Left) -> Loss:
        """All that was overloaded `before` must be gone. Then only a component that has lost a link since can be."""
        members = _beside_lost_links(self.net.links, self.net.num_nodes, before.links, left.links)
        loads = self._loads_in(left, self.of_links, members)
        return Loss.of(self.of_links, np.flatnonzero(loads > self.thresholds))

    @cached_property
    def _loads_of_other_kind(self) -> np.ndarray:
        return self._loads_in(self.intact, not self.of_links)

    def _loads_in(self, left: Left, of_links: bool, members: np.ndarray | None = None) -> np.ndarray:
        """The load of each node or link. `members` confines that to some whole components, and all else gets 0."""
        net, parallel_links = self.net, self.parallel_links
        if members is None:
            members = np.flatnonzero(left.nodes)
        if parallel_links is None:
            is_edge_left, lengths = left.links, net.lengths
        else:
            is_edge_left = np.bincount(net.edge_of_link[left.links], minlength=net.num_edges) > 0
            lengths = parallel_links.edge_lengths(left.links)
        starts, targets = net.successors
        targets = np.where(is_edge_left[self.edge_of_entry], targets, net.num_nodes)  # which marks a deleted link
        part, entries = Adjacency(starts, targets).among_with_entries(members)
        edges = self.edge_of_entry[entries]
        scores = betweenness(part, net.directed, of_links=of_links, lengths=select(lengths, edges))
        if not net.directed:
            scores /= 2
        if not of_links:
            return np.bincount(members, scores, minlength=net.num_nodes)
        loads = np.bincount(edges, scores, minlength=net.num_edges)
        return loads if parallel_links is None else loads[net.edge_of_link] * parallel_links.shares(left.links)

    def _require_no_overload(self) -> None:
        overloaded = np.flatnonzero(self.intact_loads > self.thresholds)
        if len(overloaded):
            first, noun = overloaded[0], "link" if self.of_links else "node"
            name = self.net.describe_link(first) if self.of_links else self.net.describe_node(first)
            raise InputError(
                f"the intact network already overloads {counted(len(overloaded), noun)}: {name} has the load "
                f"{self.intact_loads[first]:g} and the capacity {self.capacities[first]:g}; give capacities in pairs "
                f"of nodes, as unnormalised betweenness counts them, or use {option('tolerance')} instead"
            )


class EdgeLoad(Load):
    """A link fails when more pairs use it than its capacity allows. See `ParallelLinks` for how those share a load."""

    of_links = True


@kernel
def _beside_lost_links(links: np.ndarray, nodes: int, stood: np.ndarray, stands: np.ndarray) -> np.ndarray:
    """The nodes of each weak component that holds an end of a link that `stood` and no longer `stands`."""
    parents = singletons(nodes)
    for link in range(len(links)):
        if stands[link]:
            first, second = find_root(parents, links[link, 0]), find_root(parents, links[link, 1])
            parents[max(first, second)] = min(first, second)
    has_changed = np.zeros(nodes, np.bool_)
    for link in range(len(links)):
        if stood[link] and not stands[link]:
            has_changed[find_root(parents, links[link, 0])] = has_changed[find_root(parents, links[link, 1])] = True
    members, count = np.empty(nodes, np.uint32), 0
    for node in range(nodes):
        if has_changed[find_root(parents, node)]:
            members[count] = node
            count += 1
    return members[:count]
