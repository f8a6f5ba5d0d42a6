"""What all cascades share. A model says only what fails next; the rounds and the record of them are here."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count
from typing import ClassVar, NamedTuple

import numpy as np

from netfray.cascades.losses import Left, Loss
from netfray.compute import in_parallel, stop_if_abandoned
from netfray.networks.convert import NetworkLike
from netfray.networks.naming import Naming
from netfray.progress import Progress

NEVER = np.iinfo(np.int32).max
WORK_PER_CALL, WORK_PER_SIZE = 3e4, 10  # for a few rounds that each pass over the network
ROUND_SHARE = 0.4  # of the time left, as a guess: how many rounds will follow is not known, but they get cheaper


class Settings(NamedTuple):
    """What the user said about the cascade, as `fail` describes it. None is whatever was not said."""

    tolerance: float | None = None
    capacity: str | None = None
    provider: str | None = None
    needs: str | float | None = None
    layer: NetworkLike | None = None


class Timeline(NamedTuple):
    """For each node and each link, the step at which it was lost, or `NEVER`. A link goes with either of its ends."""

    nodes: np.ndarray
    links: np.ndarray

    @classmethod
    def starting_from(cls, left: Left) -> "Timeline":
        """What is not `left` is lost at step 0."""
        return cls(np.where(left.nodes, NEVER, 0), np.where(left.links, NEVER, 0))

    def of(self, of_edges: bool) -> np.ndarray:
        return self.links if of_edges else self.nodes

    @property
    def left(self) -> Left:
        """What stands at the end."""
        return Left(self.nodes == NEVER, self.links == NEVER)

    def record(self, step: int, left: Left) -> None:
        """All that stood so far, and is not `left`, is lost at this step."""
        self.nodes[~left.nodes & (self.nodes == NEVER)] = step
        self.links[~left.links & (self.links == NEVER)] = step


class Cascade(ABC):
    """A model of what fails next, set up for one network.

    `next_failures` defines the model. The other methods follow from it, and a model overrides one only to give the
    same result sooner. All of them may be called from several threads at once.
    """

    takes: ClassVar[tuple[str, ...]] = ()  # the fields of `Settings` that apply
    measure: ClassVar[str] = "largest_component"  # the one that tells most about this kind of cascade

    def __init__(self, naming: Naming, settings: Settings) -> None:
        self.net = naming.net

    @abstractmethod
    def next_failures(self, left: Left) -> Loss:
        """The nodes and links, of those that are left, that fail in the next round."""

    @cached_property
    def intact(self) -> Left:
        """What stands before anything is removed. Two coupled layers, for one, may not hold together even then."""
        return self.settled(Left.everything(self.net))

    @property
    def counted(self) -> np.ndarray:
        """A flag for each node that the measure `surviving` counts."""
        return np.ones(self.net.num_nodes, bool)

    @property
    def targets(self) -> np.ndarray:
        """A flag for each node that an attack removes by default: where one side is counted, the other side."""
        return self.counted if self.counted.all() else ~self.counted

    @property
    def work(self) -> float:
        """What a typical call of `after` costs, in links visited, of which a core does some 3e8 a second."""
        return WORK_PER_CALL + WORK_PER_SIZE * (self.net.num_nodes + self.net.num_links)

    @property
    def single_work(self) -> float:
        """What `failures_after_each` costs for each item, in the same unit."""
        return self.work

    @property
    def attack_work(self) -> float:
        """What `along` costs for a whole order, in the same unit. The cascades get cheaper as the network shrinks."""
        return self.work * self.net.num_nodes / 4

    def columns(self, left: Left) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """What else to tell of each node and of each link in this state, such as its load."""
        return {}, {}

    def loads(self, of_edges: bool) -> np.ndarray:
        """How much rests on each node, or each link, of the intact network. The highest are the obvious triggers."""
        degrees = self.net.degrees.astype(float)
        return degrees[self.net.links].prod(axis=1) if of_edges else degrees

    def rounds(self, left: Left) -> Iterator[Left]:
        """What is left after each round, until nothing more fails. The failures of a round happen at once."""
        while (failures := self.next_failures(left)).size:
            left = left.without(self.net, failures)
            yield left
            stop_if_abandoned()

    def by_round(self, left: Left) -> Timeline:
        """The round in which each node and link fails. What is not `left` is lost at step 0."""
        timeline = Timeline.starting_from(left)
        progress, rounds = Progress(total=1), self.rounds(left)
        for number in count(1):
            with progress.part(progress.left * ROUND_SHARE):
                state = next(rounds, None)
            if state is None:
                break
            timeline.record(number, state)
        return timeline

    def settled(self, left: Left) -> Left:
        """What is left once the cascade has ended."""
        return deque(chain([left], self.rounds(left)), maxlen=1).pop()

    def after(self, loss: Loss, left: Left | None = None) -> Left:
        """What a loss and its cascade leave of the intact network, or of an earlier cascade's end."""
        return self.settled((left or self.intact).without(self.net, loss))

    def failures_after_each(self, of_edges: bool, items: np.ndarray) -> Iterator[Loss]:
        """For each of these nodes or links, what fails if it alone is removed from the intact network.

        That leaves out the item itself, and the links that merely go with one of their ends.
        """

        def failures_after(item: int) -> Loss:
            before = self.intact.without(self.net, Loss.of(of_edges, [item]))
            return before.lost_until(self.net, self.settled(before))

        return in_parallel(failures_after, items)

    def survivors_lost(self, of_edges: bool, items: np.ndarray, left: Left) -> np.ndarray | None:
        """For each of these nodes or links, how many of the counted nodes that are `left` would go with it.

        Only a model in which losses have the same end, whether they come together or in turn, offers this. It costs
        about `single_work` for each item.
        """
        return None

    def along(self, order: np.ndarray, of_edges: bool) -> Timeline:
        """Remove some nodes or links in turn, and let each one's cascade end before the next. The first is step 1.

        To remove what has already failed changes nothing.
        """
        left = self.intact
        timeline, progress = Timeline.starting_from(left), Progress(total=1)
        for step, item in enumerate(order, start=1):
            if left.of(of_edges)[item]:
                left = self.after(Loss.of(of_edges, [item]), left)
                timeline.record(step, left)
                progress.reach(share_of_attack_done(left))
                stop_if_abandoned()
        return timeline

    def degree_order(self, may_go: np.ndarray, seed: int) -> np.ndarray | None:
        """The attack by degree, if the model has a quicker way than to count again after each cascade.

        Each step removes a node of highest degree in what is left, drawn uniformly among those that `may_go` flags.
        The order ends when none of those is left. Degrees are as in `Network.degrees`.
        """
        return None


def share_of_attack_done(left: Left) -> float:
    """How much of its time an attack with cascades has taken. A step costs about the square of the links left."""
    links_left = int(np.count_nonzero(left.links)) / max(1, len(left.links))
    return 1 - links_left**3
