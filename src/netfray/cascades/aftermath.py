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
from netfray.compute import in_parallel, kernel
from netfray.networks.adjacency import Adjacency, compress
from netfray.networks.network import Network
from netfray.progress import Progress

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
    progress = Progress(len(items))

    def losses() -> Iterator[Loss]:
        for row, failures in enumerate(cascade.failures_after_each(of_edges, items)):
            nodes[row], links[row] = len(failures.nodes), len(failures.links)
            progress.advance()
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
        counted = np.count_nonzero(self.cascade.counted)
        return (counted - self._sum_over_lost_nodes(self.cascade.counted))[None] / counted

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
        return np.maximum(0, np.round(shares - self._sum_over_lost_nodes(own_shares), SIGNIFICANT_DECIMALS))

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
        of_edges = _has_link_failures(self.net.links.view(np.uint32), *self.timeline)
        return Damage(self.net, (self._links_by_step if of_edges else self._nodes_by_step).targets[None], of_edges)

    @cached_property
    def _nodes_by_step(self) -> Adjacency:
        return _by_step(self.timeline.nodes, self.steps)

    @cached_property
    def _links_by_step(self) -> Adjacency:
        return _by_step(self.timeline.links, self.steps)

    @cached_property
    def _nodes_lost(self) -> np.ndarray:
        return self._nodes_by_step.starts[1:-1].astype(np.int64)

    def _at_each_step(self, values: np.ndarray) -> np.ndarray:
        """From a curve of the unrolled attack to one of this attack."""
        if self._unrolled.of_edges:
            return values.take(self._links_by_step.starts[1:-1], axis=1)
        return np.append(values, 0)[self._nodes_lost][None]  # without any node, each count is 0

    def _sum_over_lost_nodes(self, values: np.ndarray) -> np.ndarray:
        return np.append(0, values[self._nodes_by_step.targets].cumsum())[self._nodes_lost]

    def _recomputed(self, measure: str, steps: np.ndarray) -> np.ndarray:
        nodes, links = self.timeline
        losses = (Loss(np.flatnonzero(nodes <= step), np.flatnonzero(links <= step)) for step in steps)
        return measured(self.cascade, losses, [measure])[measure][1:]


def _by_step(lost_at: np.ndarray, steps: int) -> Adjacency:
    """For each step the list of what it loses, and then one of all that outlasts them."""
    pairs = np.empty((len(lost_at), 2), np.uint32)
    pairs[:, 0], pairs[:, 1] = np.minimum(lost_at, steps), np.arange(len(lost_at))
    return Adjacency(*compress(pairs, steps + 1, False))


@kernel
def _has_link_failures(links: np.ndarray, nodes_lost_at: np.ndarray, links_lost_at: np.ndarray) -> bool:
    """Whether any link is lost before both of its ends."""
    for link in range(len(links)):
        if links_lost_at[link] < min(nodes_lost_at[links[link, 0]], nodes_lost_at[links[link, 1]]):
            return True
    return False
