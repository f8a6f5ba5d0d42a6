"""The measures of what cascades leave: after separate losses, and along an attack."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched

import numpy as np

from netfray.attacks.damage import EVERY_TWENTIETH, Damage, require_efficiency_within_reach, steps_at
from netfray.attacks.measures import MEASURES
from netfray.attacks.percolation import Components
from netfray.attacks.served import SIGNIFICANT_DECIMALS
from netfray.cascades.losses import Loss, Losses
from netfray.cascades.mechanism import Cascade, Timeline
from netfray.compute import in_parallel
from netfray.networks.network import Network
from netfray.progress import report

LOSSES_AT_ONCE = 32  # each holds a number for every node while it is measured


def measured(cascade: Cascade, losses: Iterable[Loss], names: Sequence[str]) -> dict[str, np.ndarray]:
    """Each measure in the intact network, and then after each loss alone. A loss includes all that failed with it."""

    def measure(batch: Sequence[Loss]) -> np.ndarray:
        states = Losses(cascade.net, batch, cascade.intact, cascade.counted)
        return np.array([MEASURES[name](states)[0] for name in names])

    blocks = [block[:, 1:] for block in in_parallel(measure, batched(losses, LOSSES_AT_ONCE))]
    return dict(zip(names, np.hstack([measure(()), *blocks]), strict=True))


def after_each(
    cascade: Cascade, of_edges: bool, items: np.ndarray, names: Sequence[str]
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """What `measured` gives for the cascade of each item alone, and how many nodes and links fail in each."""
    nodes, links = np.zeros((2, len(items)), np.int64)

    def losses() -> Iterator[Loss]:
        for row, failures in enumerate(cascade.failures_after_each(of_edges, items)):
            nodes[row], links[row] = len(failures.nodes), len(failures.links)
            report("cascades", row + 1, len(items))
            yield failures.joined(Loss.of(of_edges, [items[row]]))

    return measured(cascade, losses(), names), {"failed_nodes": nodes, "failed_links": links}


@dataclass(frozen=True)
class CascadingDamage:
    """The `States` of one run of an attack in which each removal may set off a cascade.

    Column i describes the network after i of the attack's `items` were removed.
    """

    cascade: Cascade
    timeline: Timeline
    items: int
    steps: int
    points: np.ndarray = field(default_factory=EVERY_TWENTIETH.copy)

    @property
    def net(self) -> Network:
        return self.cascade.net

    @property
    def nodes_left(self) -> np.ndarray:
        """At least 1, so that a share of no nodes is 0."""
        return np.maximum(1.0, self.net.num_nodes - self._nodes_lost)

    @property
    def surviving(self) -> np.ndarray:
        lost_at = self.timeline.nodes[self.cascade.counted]
        return (len(lost_at) - self._lost_by_step(lost_at))[None] / len(lost_at)

    @cached_property
    def components(self) -> Components:
        largest, pairs, number = map(self._at_each_step, self._unrolled.components)
        if self._unrolled.of_edges:
            # There a lost node is still present, as a component of its own.
            number = number - self._nodes_lost
            largest = np.where(number > 0, largest, 0)
        return Components(largest, pairs, number)

    @cached_property
    def served(self) -> np.ndarray:
        shares = self._at_each_step(self._unrolled.served)
        if not self._unrolled.of_edges:
            return shares
        # There a lost node still serves itself.
        own_shares = np.minimum(self.net.demand, self.net.supply) / self.net.demand.sum()
        return np.maximum(
            0, np.round(shares - self._lost_by_step(self.timeline.nodes, own_shares), SIGNIFICANT_DECIMALS)
        )

    @property
    def driver_nodes(self) -> np.ndarray:
        if not self._unrolled.of_edges:
            return self._at_each_step(self._unrolled.driver_nodes)
        return np.round(self._recomputed("controllability", np.arange(self.steps)) * self.nodes_left)[None]

    @property
    def efficiency(self) -> np.ndarray:
        """NaN off the points."""
        values, steps = np.full((1, self.steps), np.nan), steps_at(self.points, self.items, self.steps)
        require_efficiency_within_reach(self.net, len(steps))
        values[0, steps] = self._recomputed("efficiency", steps)
        return values

    @cached_property
    def _unrolled(self) -> Damage:
        """A plain attack in the order in which the nodes are lost or, if some links fail alone, the links."""
        nodes, links = self.timeline
        first, second = self.net.links.T
        of_edges = bool((links < np.minimum(nodes[first], nodes[second])).any())
        return Damage(self.net, np.argsort(links if of_edges else nodes).astype(np.uint32)[None], of_edges)

    @cached_property
    def _nodes_lost(self) -> np.ndarray:
        return self._lost_by_step(self.timeline.nodes)

    def _at_each_step(self, values: np.ndarray) -> np.ndarray:
        """From a curve of the unrolled attack to one of this attack."""
        if self._unrolled.of_edges:
            return values[:, self._lost_by_step(self.timeline.links)]
        return np.append(values, 0)[self._nodes_lost][None]  # without any node, each count is 0

    def _lost_by_step(self, lost_at: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(np.minimum(lost_at, self.steps), weights, self.steps + 1)[:-1].cumsum()

    def _recomputed(self, measure: str, steps: np.ndarray) -> np.ndarray:
        nodes, links = self.timeline
        losses = (Loss(np.flatnonzero(nodes <= step), np.flatnonzero(links <= step)) for step in steps)
        return measured(self.cascade, losses, [measure])[measure][1:]
