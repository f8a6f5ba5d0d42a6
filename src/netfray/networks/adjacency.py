"""Compressed adjacency lists, the form in which kernels see a network.

Some kernels here and elsewhere fill a list without branching: they always write the next item, and then add the
condition, 0 or 1, to the length. The processor cannot predict such conditions, so an `if` would be much slower.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import kernel


class Adjacency(NamedTuple):
    """Node v links to `targets[starts[v]:starts[v + 1]]`. A position in `targets` is called an entry.

    Both arrays are unsigned, so that kernels skip the checks for negative indices.
    """

    starts: np.ndarray
    targets: np.ndarray

    @classmethod
    def from_arcs(cls, arcs: np.ndarray, nodes: int, both_ways: bool = False) -> "Adjacency":
        """Build the lists from (M, 2) arcs. Each node's list keeps the order of `arcs`."""
        return cls(*compress(np.array(arcs, np.uint32, order="C"), nodes, both_ways))

    @property
    def num_nodes(self) -> int:
        return len(self.starts) - 1

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.starts).astype(np.int64)

    @property
    def origins(self) -> np.ndarray:
        """The node whose list holds each entry."""
        return np.repeat(np.arange(self.num_nodes), self.degrees)

    def among(self, members: np.ndarray) -> "Adjacency":
        """The links between `members`, which are numbered in their order. Each list keeps its order."""
        return self.among_with_entries(members)[0]

    def among_with_entries(self, members: np.ndarray) -> tuple["Adjacency", np.ndarray]:
        """The lists that `among` gives, and for each of their entries the entry that it is here."""
        starts, targets, entries = induce(self.starts, self.targets, members.astype(np.uint32, copy=False))
        return Adjacency(starts, targets), entries

    def without_later_neighbours(self, nodes: np.ndarray) -> np.ndarray:
        """Those of `nodes` that have no link with an earlier one."""
        part = self.among(nodes)
        return np.delete(nodes, np.maximum(part.origins, part.targets))


def arc_of_entry(arcs: np.ndarray, nodes: int, both_ways: bool = False) -> np.ndarray:
    """For each entry of the lists that `Adjacency.from_arcs` builds from these arguments, its row of `arcs`."""
    listed_ends = 2 if both_ways else 1
    owners_and_rows = np.empty((len(arcs), listed_ends, 2), np.uint32)
    for end in range(listed_ends):
        owners_and_rows[:, end, 0], owners_and_rows[:, end, 1] = arcs[:, end], np.arange(len(arcs), dtype=np.uint32)
    return compress(owners_and_rows.reshape(-1, 2), nodes, False)[1]


def select(values: np.ndarray | None, indices: np.ndarray) -> np.ndarray | None:
    """`values[indices]`, for values such as lengths that a network may not have."""
    return None if values is None else values[indices]


@kernel
def compress(arcs: np.ndarray, nodes: int, both_ways: bool) -> tuple[np.ndarray, np.ndarray]:
    """The `starts` and `targets` of (M, 2) unsigned arcs, by a counting sort."""
    listed_ends = 2 if both_ways else 1
    starts = np.zeros(nodes + 1, np.uint32)
    for arc in range(len(arcs)):
        for end in range(listed_ends):
            starts[arcs[arc, end]] += 1
    for node in range(nodes):
        starts[node + 1] += starts[node]
    targets = np.empty(starts[nodes], np.uint32)
    # `starts` now holds the end of each list. Filling the lists backwards moves it to their start.
    for arc in range(len(arcs) - 1, -1, -1):
        for end in range(listed_ends):
            node = arcs[arc, end]
            starts[node] -= 1
            targets[starts[node]] = arcs[arc, 1 - end]
    return starts, targets


@kernel
def components_of(
    starts: np.ndarray, targets: np.ndarray, alive: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The components of `alive` nodes that hold `seeds`: component c is `members[bounds[c]:bounds[c + 1]]`."""
    return take_components(starts, targets, alive.copy(), seeds)


@kernel
def take_components(
    starts: np.ndarray, targets: np.ndarray, unseen: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Like `components_of`, but it clears `unseen` for the members, and its time grows only with their number."""
    members = np.empty(len(unseen) + 1, np.uint32)  # also the queue of a breadth-first search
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
    return induce_locally(starts, targets, members, np.full(len(starts), -1, np.int32))


@kernel
def induce_locally(
    starts: np.ndarray, targets: np.ndarray, members: np.ndarray, position: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Like `induce`, in a time that grows only with the members' links.

    `position` is scratch space of N + 1 int32, which are all -1 before and afterwards.
    """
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
    for node in members:
        position[node] = -1
    return new_starts, new_targets[:kept], entries[:kept]
