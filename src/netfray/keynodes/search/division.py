"""Removed nodes, and the parts into which they divide the others.

No link joins two parts. But a part may fall into pieces unnoticed as its nodes are removed, so its size is only an
upper bound on theirs. That lets a move look at one node's links alone, however large the parts are.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import inlined, kernel
from netfray.networks.union_find import find_root, merge_roots, singletons

REMOVED = -1  # as a node's name


class Division(NamedTuple):
    """The parts are disjoint sets of names. A node that is put back gets a name that was not used before."""

    names: np.ndarray  # per node
    parents: np.ndarray  # per name
    sizes: np.ndarray


@kernel
def divide(starts: np.ndarray, targets: np.ndarray, sizes: np.ndarray, removed: np.ndarray) -> Division:
    """The components as parts, with as many spare names as there are nodes. A present node's name is its index."""
    names = np.arange(len(sizes))
    names[removed] = REMOVED
    parents, part_sizes = singletons(2 * len(sizes)), np.concatenate((sizes, np.zeros_like(sizes)))
    for node in range(len(sizes)):
        if names[node] == REMOVED:
            continue
        root = np.int64(node)
        for entry in range(starts[node], starts[node + 1]):
            if targets[entry] < node and names[targets[entry]] != REMOVED:
                other = np.int64(find_root(parents, targets[entry]))
                if other != root:
                    root = merge_roots(parents, part_sizes, other, root)
    return Division(names, parents, part_sizes)


@inlined
def put_back(
    starts: np.ndarray,
    targets: np.ndarray,
    sizes: np.ndarray,
    division: Division,
    removed: np.ndarray,
    count: int,
    place: int,
    spare_name: int,
    marks: np.ndarray,
    joins: int,
) -> int:
    """Put `removed[place]` back. It joins the parts whose mark is `joins`; its neighbours in the others are removed.

    `removed[:count]` are the removed nodes. Returns their new count.
    """
    names, parents, part_sizes = division
    node = removed[place]
    count -= 1
    removed[place] = removed[count]
    root = names[node] = spare_name
    part_sizes[root], marks[root] = sizes[node], joins
    for entry in range(starts[node], starts[node + 1]):
        neighbour = targets[entry]
        if names[neighbour] == REMOVED:
            continue
        part = find_root(parents, names[neighbour])
        if marks[part] != joins:
            part_sizes[part] -= sizes[neighbour]
            names[neighbour], removed[count] = REMOVED, neighbour
            count += 1
        elif part != root:
            root = merge_roots(parents, part_sizes, root, part)
    return count
