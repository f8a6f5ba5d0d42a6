"""Removal orders for scores that must be computed afresh, in the components that a removal touched."""

from collections.abc import Callable
from contextlib import nullcontext
from copy import copy
from typing import Protocol, Self

import numpy as np
from numpy.random import Generator

from netfray.attacks.leaderboard import Leaderboard
from netfray.compute import kernel, stop_if_abandoned
from netfray.interrupts import holding_interrupts
from netfray.networks.adjacency import Adjacency, induce_locally, select, take_components
from netfray.networks.metrics.centrality import leading_eigenpairs, pagerank
from netfray.networks.metrics.distances import closeness
from netfray.networks.metrics.lengths import per_entry
from netfray.networks.network import Network
from netfray.networks.ties import TOLERANCE, levels
from netfray.progress import Progress, in_turn, is_watched, listening

REMOVED = -1.0
# Sorting all scores for a batch takes about as long as drawing one in so many of them from the leaderboard.
SORTED_PER_DRAW = 100
# With fewer items than this, all the sorting of an attack takes only seconds.
LEAST_ITEMS_TO_DRAW = 10_000
# Up to this size a step takes under a tenth of a second, so Ctrl-C can wait for its end.
MOST_EDGES_FOR_SHORT_STEPS = 2_000


class Scoreboard(Protocol):
    """The current score of each node or link. A removed one has the score `REMOVED`, and no other is negative."""

    net: Network
    scores: np.ndarray

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray | None:
        """Bring the scores up to date after `removed` have gone; `None` scores the intact network.

        Returns the other items whose scores may have changed, or None if that is any of them.
        """

    def fork(self) -> Self:
        """A copy on which a run can go its own way."""


class ResidualGraph:
    """The nodes of a network that an attack has not removed yet, and their scores.

    The time of a removal grows with the components that it touches, and not with the network.
    """

    def __init__(self, net: Network) -> None:
        self.net = net
        self.alive, self.scores = np.ones(net.num_nodes, bool), np.ones(net.num_nodes)
        self._positions = np.full(net.num_nodes + 1, -1, np.int32)

    def fork(self) -> Self:
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray | Leaderboard):
                setattr(twin, name, value.copy())
        return twin

    def _remove(self, removed: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Remove these nodes, and return the components that they touched, as `components_of` gives them."""
        if removed is None:
            return self.net.components()
        neighbours = _mark_removed(*self.net.neighbours, removed, self.alive, self.scores)
        return self._components(self.net.neighbours, neighbours)

    def _components(self, links: Adjacency, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The components of the nodes that are left that hold `seeds`."""
        members, bounds = take_components(*links, self.alive, seeds)
        self.alive[members] = True
        return members, bounds

    def _among(self, links: Adjacency, members: np.ndarray) -> tuple[Adjacency, np.ndarray]:
        """As `links.among_with_entries(members)`."""
        starts, targets, entries = induce_locally(*links, members, self._positions)
        return Adjacency(starts, targets), entries


class Closeness(ResidualGraph):
    """From the distances to a node, along directions and lengths; see `closeness`."""

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.lengths = per_entry(net, net.lengths)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray:
        members, _ = self._remove(removed)
        part, entries = self._among(self.net.successors, members)
        self.scores[members] = closeness(part, select(self.lengths, entries))
        return members


class PageRank(ResidualGraph):
    """Along directions and strengths."""

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.strengths = per_entry(net, net.strengths)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray:
        members, _ = self._remove(removed)
        part, entries = self._among(self.net.successors, members)
        ranks = pagerank(*part, self.scores[members] + 1, select(self.strengths, entries))
        # Isolated nodes have rank 1. They score 0, so that the attack ends when only they are left.
        self.scores[members] = np.where(ranks > 1 + TOLERANCE, ranks - 1, 0)
        return members


class Eigenvector(ResidualGraph):
    """Directions and weights are ignored. The centrality is zero outside the components of largest spectral radius.

    No removal raises a radius, so a component that leads goes on leading until it loses a node.
    """

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.vectors = np.ones(net.num_nodes)
        # For each node, the radius of its component; and the same, but 0 once that component leads.
        self.radii, self.trailing_radii = Leaderboard(np.zeros(net.num_nodes)), Leaderboard(np.zeros(net.num_nodes))

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> np.ndarray:
        members, bounds = self._remove(removed)
        part, _ = self._among(self.net.neighbours, members)
        radii, self.vectors[members] = leading_eigenpairs(part, bounds, self.vectors[members])
        self.scores[members] = 0
        for leaderboard in (self.radii, self.trailing_radii):
            leaderboard.update(members, radii)
            if removed is not None:
                leaderboard.update(removed, 0)
        # A component with a link has a radius of at least 1, and an isolated node never leads.
        new_leaders = self.trailing_radii.items_from(max(1, self.radii.highest()) * (1 - TOLERANCE))
        self.trailing_radii.update(new_leaders, 0)
        self.scores[new_leaders] = self.vectors[new_leaders]
        return np.concatenate([members, new_leaders])


def rescoring_orders(
    board: Scoreboard, batch: int, sampled: bool, expected_work: Callable[[], np.ndarray] | None = None
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from seeds to orders. Exact runs agree up to the first tie, so that part is done once.

    `expected_work` gives the work of scoring after each number of removals. It serves only to report progress.
    """
    works = np.ones(len(board.scores) + 1)
    if expected_work and is_watched():
        with listening(None):
            works = expected_work()

    def work_after(order: list[int]) -> float:
        return float(works[len(order) + batch :: batch].sum())

    holding = holding_interrupts if board.net.num_edges <= MOST_EDGES_FOR_SHORT_STEPS else nullcontext
    shared_start: list[int] = []
    if not sampled:
        progress = Progress(works[0] + work_after([]))
        with progress.part(works[0]):
            board.rescore(None, None)
        with holding():
            _extend_order(board, shared_start, batch, None, sampled, progress, works)

    def one_run(seed: int) -> np.ndarray:
        own_board, order, rng = board.fork(), shared_start.copy(), np.random.default_rng(seed)
        progress = Progress(work_after(order) + (works[0] if sampled else 0))
        if sampled:
            with progress.part(works[0]):
                own_board.rescore(None, rng)
        with holding():
            _extend_order(own_board, order, batch, rng, sampled, progress, works)
        rest = rng.permutation(np.flatnonzero(own_board.scores != REMOVED))
        return np.concatenate([np.array(order, int), rest])

    return lambda seeds: np.array(in_turn(one_run, seeds), np.uint32)


def _extend_order(
    board: Scoreboard,
    order: list[int],
    batch: int,
    rng: Generator | None,
    sampled: bool,
    progress: Progress,
    works: np.ndarray,
) -> None:
    """Remove the highest-scoring items until all scores are zero or, without `rng`, until a tie must be broken."""
    items, leaders = len(board.scores), Leaderboard(board.scores)
    num_rescored = items
    while len(order) < items:
        # Exact scores that are all zero stay so, but a sample may have missed some paths.
        top_score = leaders.highest()
        if top_score == 0 and not sampled:
            return
        if batch == 1:
            chosen = _take_one(leaders, top_score, rng)
        elif rng is None:
            return
        elif items > max(LEAST_ITEMS_TO_DRAW, SORTED_PER_DRAW * (batch + num_rescored)):
            draws = range(min(batch, items - len(order)))
            chosen = np.concatenate([_take_one(leaders, leaders.highest(), rng) for _ in draws])
        else:
            chosen = _sorted_from_highest(board.scores, rng)[:batch]
            leaders.update(chosen, REMOVED)
        if not len(chosen):
            return
        order.extend(chosen.tolist())
        with progress.part(works[len(order)]) if progress.is_watched else nullcontext():
            rescored = board.rescore(chosen, rng)
        if rescored is None:
            rescored = np.arange(items)
        leaders.update(rescored, board.scores[rescored])
        num_rescored = len(rescored)
        stop_if_abandoned()


def _take_one(leaders: Leaderboard, top_score: float, rng: Generator | None) -> np.ndarray:
    """Take one item with the top score off the leaderboard. Without `rng`, a tie gives no item."""
    lowest_tie = top_score * (1 - TOLERANCE)
    ties, pick = leaders.count_from(lowest_tie), 0
    if ties > 1:
        if rng is None:
            return np.empty(0, np.int64)
        pick = int(rng.random() * ties)
    chosen = leaders.items_from(lowest_tie, skip=pick, most=1)
    leaders.update(chosen, REMOVED)
    return chosen


def _sorted_from_highest(scores: np.ndarray, rng: Generator) -> np.ndarray:
    """The items that are left, with ties in random order."""
    remaining = rng.permutation(np.flatnonzero(scores != REMOVED))
    return remaining[np.argsort(levels(scores[remaining]), kind="stable")]


@kernel
def _mark_removed(
    starts: np.ndarray, targets: np.ndarray, removed: np.ndarray, alive: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """Mark these nodes as removed, and return their neighbours."""
    for node in removed:
        alive[node], scores[node] = False, REMOVED
    return np.array([targets[entry] for node in removed for entry in range(starts[node], starts[node + 1])])
