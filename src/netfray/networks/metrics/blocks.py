"""The biconnected blocks of an undirected network, within which betweenness can be computed apart.

All paths between two nodes pass the same blocks, and enter and leave each at the same cut nodes. So a node of a block
can stand for all the nodes that enter the block there: their number is its weight.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import inlined, kernel
from netfray.networks.adjacency import compress
from netfray.networks.cuts import NO_PARENT, Forest, depth_first_forest

NO_BLOCK = -1


class Blocks(NamedTuple):
    """The blocks that hold a cycle, side by side as one network. A cut node has a copy in each of its blocks."""

    starts: np.ndarray
    targets: np.ndarray
    bounds: np.ndarray  # block b holds the nodes from `bounds[b]` up to `bounds[b + 1]`
    weights: np.ndarray
    original_nodes: np.ndarray
    original_entries: np.ndarray


@kernel
def split_into_blocks(starts: np.ndarray, targets: np.ndarray, of_links: bool) -> tuple[Blocks, np.ndarray]:
    """The blocks, and the betweenness that needs no search: the pairs that each node, or each entry, separates.

    In a depth-first forest, a block begins at each node that hangs on its parent. That parent is the block's head.
    """
    nodes = len(starts) - 1
    forest = depth_first_forest(starts, targets, np.ones(nodes, np.bool_))
    below, above, weights, node_scores = _count_sides(forest)
    block_of, tops, bounds = _label_blocks(forest)

    # Each block lists its head first, and then the rest.
    original_nodes, block_weights = np.empty(bounds[-1], np.uint32), np.empty(bounds[-1])
    places, next_places = np.empty(nodes, np.uint32), bounds.copy()
    for block, top in enumerate(tops):
        original_nodes[bounds[block]], block_weights[bounds[block]] = forest.parents[top], above[top]
    for node in forest.preorder:
        if block_of[node] != NO_BLOCK:
            next_places[block_of[node]] += 1
            place = places[node] = next_places[block_of[node]]
            original_nodes[place], block_weights[place] = node, weights[node]

    # A link belongs to the block of its lower end, which has fewer nodes below it. The other end may be the head.
    link_scores, new_targets = np.zeros(len(targets)), np.empty(len(targets), np.uint32)
    owners_and_entries, kept = np.empty((len(targets), 2), np.uint32), 0
    for node in range(nodes):
        for entry in range(starts[node], starts[node + 1]):
            other = targets[entry]
            lower = node if below[node] < below[other] else np.int64(other)
            block = block_of[lower]
            if block == NO_BLOCK:
                link_scores[entry] = below[lower] * above[lower]
                continue
            owners_and_entries[kept, 0] = places[node] if block_of[node] == block else bounds[block]
            owners_and_entries[kept, 1] = entry
            new_targets[entry] = places[other] if block_of[other] == block else bounds[block]
            kept += 1
    block_starts, entries = compress(owners_and_entries[:kept], len(original_nodes), False)
    block_targets = np.empty(kept, np.uint32)
    for index, entry in enumerate(entries):
        block_targets[index] = new_targets[entry]
    blocks = Blocks(block_starts, block_targets, bounds, block_weights, original_nodes, entries)
    return blocks, link_scores if of_links else node_scores


@inlined
def _count_sides(forest: Forest) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Per node: the size of its subtree, the rest of its component, its weight, and the pairs that it separates.

    The weight counts the node and the subtrees that hang on it.
    """
    nodes, parents = len(forest.parents), forest.parents
    below, above, weights, separated = np.ones(nodes), np.zeros(nodes), np.ones(nodes), np.zeros(nodes)
    for node in forest.preorder[::-1]:
        if parents[node] != NO_PARENT:
            below[parents[node]] += below[node]
    component_size = 0.0
    for node in forest.preorder:
        parent = parents[node]
        if parent == NO_PARENT:
            component_size = below[node]
        above[node] = component_size - below[node]
        if forest.hangs_on_parent[node]:
            weights[parent] += below[node]
            separated[parent] += 2 * below[node] * (component_size - weights[parent])
    return below, above, weights, separated


@inlined
def _label_blocks(forest: Forest) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The block of each node's link to its parent, the node at which each block begins, and `Blocks.bounds`."""
    nodes = len(forest.parents)
    block_of, tops, bounds = np.full(nodes, NO_BLOCK), np.empty(nodes, np.uint32), np.zeros(nodes + 1, np.uint32)
    num_blocks = 0
    for node in forest.preorder:
        if forest.parents[node] == NO_PARENT or forest.hangs_on_link[node]:
            continue
        if forest.hangs_on_parent[node]:
            block_of[node], tops[num_blocks] = num_blocks, node
            num_blocks += 1
        else:
            block_of[node] = block_of[forest.parents[node]]
        bounds[block_of[node] + 1] += 1
    for block in range(num_blocks):
        bounds[block + 1] += bounds[block] + 1  # and one for the head
    return block_of, tops[:num_blocks], bounds[: num_blocks + 1]
