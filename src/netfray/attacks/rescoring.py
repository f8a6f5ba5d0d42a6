"""Removal orders for scores that must be computed afresh, in the components that a removal touched."""

from collections.abc import Callable
from copy import copy
from typing import Protocol, Self

import numpy as np
from numpy.random import Generator

from netfray.compute import kernel, stop_if_abandoned
from netfray.networks.adjacency import components_of, select
from netfray.networks.metrics.centrality import leading_eigenpairs, pagerank
from netfray.networks.metrics.distances import closeness
from netfray.networks.metrics.lengths import per_entry
from netfray.networks.network import Network
from netfray.networks.ties import TOLERANCE, levels
from netfray.progress import Progress

REMOVED = -1.0


class Scoreboard(Protocol):
    """The current score of each node or link. A removed one has the score `REMOVED`, and no other is negative."""

    scores: np.ndarray

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> None:
        """Bring the scores up to date after `removed` have gone; `None` scores the intact network."""

    def fork(self) -> Self:
        """A copy on which a run can go its own way."""


class ResidualGraph:
    """The nodes of a network that an attack has not removed yet, and their scores."""

    def __init__(self, net: Network) -> None:
        self.net = net
        self.alive, self.scores = np.ones(net.num_nodes, bool), np.ones(net.num_nodes)

    def fork(self) -> Self:
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(twin, name, value.copy())
        return twin

    def _remove(self, removed: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Remove these nodes, and return the components that they touched, as `components_of` gives them."""
        if removed is None:
            return self.net.components()
        neighbours = _mark_removed(*self.net.neighbours, removed, self.alive, self.scores)
        return components_of(*self.net.neighbours, self.alive, neighbours)


class Closeness(ResidualGraph):
    """From the distances to a node, along directions and lengths; see `closeness`."""

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.lengths = per_entry(net, net.lengths)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> None:
        members, _ = self._remove(removed)
        part, entries = self.net.successors.among_with_entries(members)
        self.scores[members] = closeness(part, select(self.lengths, entries))


class PageRank(ResidualGraph):
    """Along directions and strengths."""

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.strengths = per_entry(net, net.strengths)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> None:
        members, _ = self._remove(removed)
        part, entries = self.net.successors.among_with_entries(members)
        ranks = pagerank(*part, self.scores[members] + 1, select(self.strengths, entries))
        # Isolated nodes have rank 1. They score 0, so that the attack ends when only they are left.
        self.scores[members] = np.where(ranks > 1 + TOLERANCE, ranks - 1, 0)


class Eigenvector(ResidualGraph):
    """Directions and weights are ignored. The centrality is zero outside the components of largest spectral radius."""

    def __init__(self, net: Network) -> None:
        super().__init__(net)
        self.radii, self.vectors = np.zeros(net.num_nodes), np.ones(net.num_nodes)

    def rescore(self, removed: np.ndarray | None, rng: Generator | None) -> None:
        members, bounds = self._remove(removed)
        part = self.net.neighbours.among(members)
        self.radii[members], self.vectors[members] = leading_eigenpairs(*part, bounds, self.vectors[members])
        if removed is not None:
            self.radii[removed] = 0
        is_leading = self.radii > self.radii.max() * (1 - TOLERANCE)
        self.scores = np.where(is_leading, self.vectors, 0)
        self.scores[~self.alive] = REMOVED


def rescoring_orders(board: Scoreboard, batch: int, sampled: bool) -> Callable[[np.ndarray], np.ndarray]:
    """A function from seeds to orders. Exact runs agree up to the first tie, so that part is done once."""
    shared_start: list[int] = []
    if not sampled:
        board.rescore(None, None)
        _extend_order(board, shared_start, batch, None, sampled)

    def one_run(seed: int) -> np.ndarray:
        own_board, order, rng = board.fork(), shared_start.copy(), np.random.default_rng(seed)
        if sampled:
            own_board.rescore(None, rng)
        _extend_order(own_board, order, batch, rng, sampled)
        rest = rng.permutation(np.flatnonzero(own_board.scores != REMOVED))
        return np.concatenate([np.array(order, int), rest])

    return lambda seeds: np.array([one_run(seed) for seed in seeds], np.uint32)


def _extend_order(board: Scoreboard, order: list[int], batch: int, rng: Generator | None, sampled: bool) -> None:
    """Remove the highest-scoring items until all scores are zero or, without `rng`, until a tie must be broken."""
    progress = Progress(len(board.scores))
    while len(order) < len(board.scores):
        chosen, top_score = _highest(board.scores)
        # Exact scores that are all zero stay so, but a sample may have missed some paths.
        if top_score == 0 and not sampled:
            return
        if batch > 1 or len(chosen) > 1:
            if rng is None:
                return
            chosen = _highest_batch(board.scores, batch, rng) if batch > 1 else _one_of(chosen, rng)
        order.extend(chosen.tolist())
        board.rescore(chosen, rng)
        progress.reach(len(order))
        stop_if_abandoned()


def _highest_batch(scores: np.ndarray, batch: int, rng: Generator) -> np.ndarray:
    remaining = rng.permutation(np.flatnonzero(scores != REMOVED))
    return remaining[np.argsort(levels(scores[remaining]), kind="stable")[:batch]]


def _one_of(items: np.ndarray, rng: Generator) -> np.ndarray:
    pick = int(rng.random() * len(items))
    return items[pick : pick + 1]


@kernel
def _highest(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """The items that tie for the top score, and that score."""
    top_score = 0.0
    for score in scores:
        top_score = max(top_score, score)
    return np.flatnonzero(scores >= top_score * (1 - TOLERANCE)), top_score


@kernel
def _mark_removed(
    starts: np.ndarray, targets: np.ndarray, removed: np.ndarray, alive: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """Mark these nodes as removed, and return their neighbours."""
    for node in removed:
        alive[node], scores[node] = False, REMOVED
    return np.array([targets[entry] for node in removed for entry in range(starts[node], starts[node + 1])])
