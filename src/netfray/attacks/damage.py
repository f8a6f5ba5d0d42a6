"""What is left of a network at each step of an attack."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from netfray.attacks.control import directed_drivers_along, drivers_along
from netfray.attacks.percolation import Components, components_along
from netfray.attacks.served import served_along
from netfray.errors import InputError, option
from netfray.networks.labels import places_in
from netfray.networks.metrics.lengths import relative_cost
from netfray.networks.metrics.structure import efficiency
from netfray.networks.network import Network
from netfray.progress import Progress, in_turn

EVERY_TWENTIETH = np.linspace(0, 1, 21)
# Points times nodes times (nodes + edges): about a day on one core.
MAX_EFFICIENCY_WORK = 2e14


@dataclass(frozen=True)
class Damage:
    """A network under several full removal orders: (runs, N) nodes or, with `of_edges`, (runs, L) links.

    Each property is (runs, steps), and its column i describes the network after i removals.
    """

    net: Network
    orders: np.ndarray
    of_edges: bool = False
    points: np.ndarray = field(default_factory=EVERY_TWENTIETH.copy)  # the fractions at which efficiency is measured

    @cached_property
    def components(self) -> Components:
        return components_along(self.net, self.orders, self.of_edges)

    @cached_property
    def served(self) -> np.ndarray:
        edges = self.net.links if self.of_edges else self.net.edges
        return served_along(edges, self.net.demand, self.net.supply, self.orders, self.of_edges)

    @property
    def nodes_left(self) -> np.ndarray:
        """The same in every run, and so a single row."""
        if self.of_edges:
            return np.full(self.net.num_links + 1, float(self.net.num_nodes))
        return np.arange(self.net.num_nodes, 0.0, -1)

    @property
    def surviving(self) -> np.ndarray:
        return np.tile(self.nodes_left / self.net.num_nodes, (len(self.orders), 1))

    @property
    def driver_nodes(self) -> np.ndarray:
        if self.of_edges:
            return np.array(in_turn(self._drivers_without_links, self.orders))
        if self.net.directed:
            return directed_drivers_along(self.net, self.orders)
        return np.array(in_turn(lambda order: drivers_along(self.net, order, of_edges=False), self.orders))

    def _drivers_without_links(self, order: np.ndarray) -> np.ndarray:
        """A pair of nodes stays adjacent until the last of its links is removed."""
        lost_at = np.zeros(self.net.num_edges, np.int64)
        np.maximum.at(lost_at, self.net.edge_of_link, places_in(order))
        pair_order = np.argsort(lost_at)
        pairs_lost = np.searchsorted(lost_at[pair_order], np.arange(len(order) + 1))
        return drivers_along(self.net, pair_order, of_edges=True)[pairs_lost]

    @property
    def efficiency(self) -> np.ndarray:
        """NaN off the points."""
        runs, items = self.orders.shape
        values = np.full((runs, len(self.nodes_left)), np.nan)
        steps = steps_at(self.points, items, values.shape[1])
        require_efficiency_within_reach(self.net, len(steps))
        works = (items + 1.0 - steps) ** 2
        progress = Progress(runs * works.sum())
        for run in range(runs):
            for step, work in zip(steps, works, strict=True):
                left = self.orders[run, step:]
                with progress.part(work):
                    values[run, step] = (
                        efficiency(self.net, links=left) if self.of_edges else efficiency(self.net, left)
                    )
        return values


def steps_at(points: np.ndarray, items: int, steps: int) -> np.ndarray:
    """The distinct steps that are nearest to these fractions of the items."""
    return np.unique(np.minimum(np.floor(points * items + 0.5), steps - 1)).astype(int)


def require_efficiency_within_reach(net: Network, points: int) -> None:
    work = points * net.num_nodes * (net.num_nodes + net.num_edges)
    limit = MAX_EFFICIENCY_WORK / relative_cost(net)
    if work > limit:
        raise InputError(
            f"efficiency is limited to points * nodes * (nodes + edges) = {limit:.0e}, and this "
            f"job has {work:.0e}; choose fewer points, or the measure pairs"
        )


def checked_points(points: ArrayLike | None) -> np.ndarray:
    if points is None:
        return EVERY_TWENTIETH
    fractions = np.array(points, float, ndmin=1)
    if not ((fractions >= 0) & (fractions <= 1)).all():
        raise InputError(f"{option('points')} takes fractions from 0 to 1, not {fractions.tolist()}")
    return fractions
