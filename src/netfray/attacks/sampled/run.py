"""One whole run of the sampled betweenness attack, round after round."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.sampled.rounds import (
    AGREEMENT,
    CARRIED,
    NEW_MEMORY,
    NODE,
    REMOVAL_PRIORITY,
    SIZE,
    Resolution,
    play_round,
)
from netfray.compute import stop_if_abandoned
from netfray.networks.adjacency import Adjacency, arc_of_entry, components_of, select
from netfray.networks.network import Network
from netfray.progress import Progress

ZERO_LENGTH = 1e-3  # a link of length zero counts as this share of the shortest other link


class SampledRun(NamedTuple):
    """`order` holds all nodes. The last three have a value for each node that was removed for its score."""

    order: np.ndarray
    resolution: Resolution
    work: float
    carried: np.ndarray  # the share of its component's pairs whose paths passed through the node
    agreement: np.ndarray  # between the two halves of the sample on that share; 1 at best
    sizes: np.ndarray  # of its component, as nodes plus adjacency entries

    @property
    def is_random(self) -> bool:
        """Whether no node lay between two others, as in cliques."""
        return len(self.sizes) == 0


class _Way(NamedTuple):
    """The links that a search follows, forward or backward, and their lengths if they have any."""

    lists: Adjacency
    lengths: np.ndarray | None

    def among(self, members: np.ndarray) -> "_Way":
        lists, entries = self.lists.among_with_entries(members)
        return _Way(lists, select(self.lengths, entries))


def sampled_run(net: Network, resolution: Resolution, rng: Generator, expected_work: float = 1) -> SampledRun:
    """Follows directions and lengths. Once no node lies between two others, the rest go in random order.

    `expected_work` only serves to show progress.
    """
    progress = Progress(expected_work)
    forward = _way(net, net.edges)
    backward = _way(net, net.edges[:, ::-1]) if net.directed else forward
    neighbours = net.neighbours if net.directed else forward.lists
    nodes, in_play = np.arange(net.num_nodes), np.ones(net.num_nodes, bool)
    memory = np.tile(NEW_MEMORY, (net.num_nodes, 1))
    rounds, total_work = [], 0.0
    while in_play.any():
        # Numbering the nodes afresh, breadth first, also keeps neighbours close together in the processor's cache.
        members, bounds = components_of(*neighbours, in_play, np.arange(len(nodes), dtype=np.uint32))
        nodes, memory, forward = nodes[members], memory.take(members, axis=0), forward.among(members)
        if net.directed:
            backward, neighbours = backward.among(members), neighbours.among(members)
        else:
            backward, neighbours = forward, forward.lists
        ways = forward.lists, backward.lists, forward.lengths, backward.lengths
        seed = rng.integers(2**64, dtype=np.uint64)
        removals, in_play, work = play_round(neighbours, *ways, net.directed, bounds, memory, resolution, seed)
        removals[:, NODE] = nodes[removals[:, NODE].astype(int)]
        rounds.append(removals.copy())  # a copy, to let go of the room that the round did not use
        total_work += work
        progress.reach(total_work)
        stop_if_abandoned()

    removals = np.concatenate(rounds)
    removals = removals[np.argsort(-removals[:, REMOVAL_PRIORITY], kind="stable")]
    removed = removals[:, NODE].astype(int)
    order = np.concatenate([removed, rng.permutation(np.delete(np.arange(net.num_nodes), removed))])
    return SampledRun(order.astype(np.uint32), resolution, total_work, *removals[:, [CARRIED, AGREEMENT, SIZE]].T)


def _way(net: Network, arcs: np.ndarray) -> _Way:
    lists = Adjacency.from_arcs(arcs, net.num_nodes, both_ways=not net.directed)
    if net.lengths is None:
        return _Way(lists, None)
    lengths = net.lengths[arc_of_entry(arcs, net.num_nodes, both_ways=not net.directed)]
    shortest = lengths[lengths > 0].min(initial=1e300) if lengths.any() else 1.0
    return _Way(lists, np.maximum(lengths, ZERO_LENGTH * shortest))
