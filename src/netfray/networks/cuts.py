"""Bridges and cut nodes, from one depth-first search (Hopcroft and Tarjan, 1973)."""

from typing import NamedTuple

import numpy as np

from netfray.compute import kernel

NO_PARENT = -1


class Forest(NamedTuple):
    """A depth-first forest. Each array but `preorder` has an entry per node."""

    preorder: np.ndarray  # the nodes that are present; each subtree is a run of them, with its top first
    parents: np.ndarray  # NO_PARENT for the root of a component, and for an absent node
    hangs_on_parent: np.ndarray  # losing its parent cuts the node's subtree off; true for all children of a root
    hangs_on_link: np.ndarray  # the link to its parent is a bridge


@kernel
def depth_first_forest(starts: np.ndarray, targets: np.ndarray, present: np.ndarray) -> Forest:
    """Search undirected adjacency lists among the `present` nodes. A neighbour listed twice is a double link.

    `lowest[node]` is the earliest visit that the node's subtree reaches by any link but the one to its parent. The
    subtree hangs on the parent if that is no earlier than the parent's visit, and on the link if it is later.
    """
    nodes = len(present)
    preorder, parents = np.empty(nodes, np.uint32), np.full(nodes, NO_PARENT, np.int32)
    hangs_on_parent, hangs_on_link = np.zeros(nodes, np.bool_), np.zeros(nodes, np.bool_)
    visited_at, lowest = np.full(nodes, -1, np.int32), np.empty(nodes, np.int32)
    next_entry, has_met_parent = starts[:-1].copy(), np.zeros(nodes, np.bool_)
    visits = 0
    for root in range(nodes):
        if visited_at[root] >= 0 or not present[root]:
            continue
        node = root
        while node != NO_PARENT:
            if visited_at[node] < 0:
                preorder[visits] = node
                visited_at[node] = lowest[node] = visits
                visits += 1
            parent = parents[node]
            if next_entry[node] == starts[node + 1]:  # the subtree is finished
                if parent != NO_PARENT:
                    hangs_on_parent[node] = lowest[node] >= visited_at[parent]
                    hangs_on_link[node] = lowest[node] > visited_at[parent]
                    lowest[parent] = min(lowest[parent], lowest[node])
                node = parent
                continue
            other = targets[next_entry[node]]
            next_entry[node] += 1
            if other == parent and not has_met_parent[node]:
                has_met_parent[node] = True
            elif visited_at[other] >= 0:
                lowest[node] = min(lowest[node], visited_at[other])
            elif present[other]:
                parents[other] = node
                node = other
    return Forest(preorder[:visits], parents, hangs_on_parent, hangs_on_link)


def bridges_of(forest: Forest, links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the forest's (L, 2) `links` that are bridges, and for each the top of the subtree that it holds."""
    first, second = links.T
    children = np.where(forest.parents[first] == second, first, second)
    is_tree_link = forest.parents[children] == first + second - children
    bridges = np.flatnonzero(is_tree_link & forest.hangs_on_link[children])
    return bridges, children[bridges]


@kernel
def subtree_sums(forest: Forest, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of `values` over it and all below it."""
    sums = values.copy()
    for node in forest.preorder[::-1]:
        if forest.parents[node] != NO_PARENT:
            sums[forest.parents[node]] += sums[node]
    return sums


@kernel
def roots_of(forest: Forest) -> np.ndarray:
    """For each node, the root of its component."""
    roots = np.arange(len(forest.parents))
    for node in forest.preorder:
        if forest.parents[node] != NO_PARENT:
            roots[node] = roots[forest.parents[node]]
    return roots
