"""Compressed adjacency lists, the form in which kernels see a network."""

from typing import NamedTuple

import numpy as np

from netfray.compute import kernel


class Adjacency(NamedTuple):
    """Node v links to `targets[starts[v]:starts[v + 1]]`. Unsigned, so that kernels skip sign checks."""

    starts: np.ndarray
    targets: np.ndarray

    @classmethod
    def from_arcs(cls, arcs: np.ndarray, nodes: int, both_ways: bool = False) -> "Adjacency":
        """Each node's list keeps the order of `arcs`, (M, 2)."""
        return cls(*_compress(np.array(arcs, np.uint32, order="C"), nodes, both_ways))

    @property
    def num_nodes(self) -> int:
        return len(self.starts) - 1

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.starts).astype(np.int64)

    @property
    def origins(self) -> np.ndarray:
        """The node whose list holds each entry of `targets`."""
        return np.repeat(np.arange(self.num_nodes), self.degrees)

    def among(self, members: np.ndarray) -> "Adjacency":
        """The links between `members`, which are numbered in their order. Each list keeps its order."""
        return Adjacency(*induce(*self, members.astype(np.uint32, copy=False))[:2])

    def without_later_neighbours(self, nodes: np.ndarray) -> np.ndarray:
        """Those of `nodes` that have no link with an earlier one."""
        part = self.among(nodes)
        return np.delete(nodes, np.maximum(part.origins, part.targets))


@kernel
def _compress(arcs: np.ndarray, nodes: int, both_ways: bool) -> tuple[np.ndarray, np.ndarray]:
    starts = np.zeros(nodes + 1, np.uint32)
    for arc in range(len(arcs)):
        for end in range(1 + both_ways):
            starts[arcs[arc, end]] += 1
    for node in range(nodes):
        starts[node + 1] += starts[node]
    targets = np.empty(starts[nodes], np.uint32)
    # Filling backwards moves each node's entry from the end of its list to the start.
    for arc in range(len(arcs) - 1, -1, -1):
        for end in range(1 + both_ways):
            node = arcs[arc, end]
            starts[node] -= 1
            targets[starts[node]] = arcs[arc, 1 - end]
    return starts, targets


@kernel
def components_of(
    starts: np.ndarray, targets: np.ndarray, alive: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The living components that hold `seeds`: component c is `members[bounds[c]:bounds[c + 1]]`."""
    unseen = alive.copy()
    members = np.empty(len(alive) + 1, np.uint32)
    bounds = np.zeros(len(seeds) + 1, np.int64)
    found = head = tail = 0
    for seed in seeds:
        if not unseen[seed]:
            continue
        unseen[seed] = False
        members[tail] = seed
        tail += 1
        while head < tail:
            node = members[head]
            head += 1
            for entry in range(starts[node], starts[node + 1]):
                other = targets[entry]
                members[tail] = other
                tail += unseen[other]
                unseen[other] = False
        found += 1
        bounds[found] = tail
    return members[:tail], bounds[: found + 1]


@kernel
def induce(starts: np.ndarray, targets: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The adjacency among `members`, numbered in their order, and where each of its entries came from.

    A target may be the number of nodes, which marks a deleted link.
    """
    position = np.full(len(starts), -1, np.int32)
    room = 1
    for index, node in enumerate(members):
        position[node] = index
        room += starts[node + 1] - starts[node]
    new_starts = np.zeros(len(members) + 1, np.uint32)
    new_targets, entries = np.empty(room, np.uint32), np.empty(room, np.uint32)
    kept = 0
    for index, node in enumerate(members):
        for entry in range(starts[node], starts[node + 1]):
            new_targets[kept], entries[kept] = position[targets[entry]], entry
            kept += position[targets[entry]] >= 0
        new_starts[index + 1] = kept
    return new_starts, new_targets[:kept], entries[:kept]
