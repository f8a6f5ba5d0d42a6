"""What one source adds to betweenness, weighted so that a few sources give a good estimate.

Brandes's dependency of a source on a node is greatest next to the source, so a plain sample mostly finds the sources'
own neighbours. Here a path counts for a node in proportion to how far along the path the node lies. A search from the
path's other end would add the rest, so the estimate stays unbiased (linear scaling; Geisberger, Sanders and Schultes,
ALENEX 2008).
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import inlined, kernel
from netfray.networks.metrics.dijkstra import distances_from
from netfray.networks.metrics.weighted_paths import LENGTH_TOLERANCE

# A lattice of a million nodes has more shortest paths than a float can count. Beyond this they are shared out evenly.
MOST_PATHS = 1e300
ROUNDING = 1e-9  # a smaller dependency is none


class Scratch(NamedTuple):
    """The arrays that searches in one network reuse. `levels` and `paths` are all zeros between searches."""

    reached: np.ndarray  # the nodes that the search reached, nearest first
    tails: np.ndarray  # the ends of the links on shortest paths, nearest first
    heads: np.ndarray
    levels: np.ndarray  # per node: 1 for the source, 2 for its neighbours, and so on
    distances: np.ndarray  # in the order of `reached`
    paths: np.ndarray  # per node: the number of shortest paths from the source
    shares: np.ndarray  # per node: what one of those paths carries, to the node and beyond


@kernel
def new_scratch(nodes: int, entries: int) -> Scratch:
    return Scratch(
        np.empty(nodes + 1, np.uint32),
        np.empty(entries + 1, np.uint32),
        np.empty(entries + 1, np.uint32),
        np.zeros(nodes, np.uint32),
        np.empty(nodes),
        np.zeros(nodes),
        np.empty(nodes),
    )


@kernel
def add_dependencies(
    starts: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray | None,
    source: int,
    scratch: Scratch,
    most: float,
    totals: np.ndarray,
) -> float:
    """Add the source's scaled dependency on each node, or `most` if that is less. Return the nodes and links visited.

    `lengths` has a value above zero for each entry. Without it, paths are counted in steps.
    """
    if lengths is None:
        num_reached, num_links, work = _search_by_steps(starts, targets, source, scratch)
    else:
        num_reached, num_links, work = _search_by_lengths(starts, targets, lengths, source, scratch)
    reached, tails, heads, levels, distances, paths, shares = scratch

    paths[source] = 1
    for link in range(num_links):
        paths[heads[link]] += min(paths[tails[link]], MOST_PATHS)
    for index in range(1, num_reached):
        shares[reached[index]] = 1 / (distances[index] * max(1.0, paths[reached[index]]))
    for link in range(num_links - 1, -1, -1):
        shares[tails[link]] += shares[heads[link]] * min(1.0, MOST_PATHS / paths[tails[link]])
    for index in range(1, num_reached):
        node = reached[index]
        dependency = shares[node] * paths[node] * distances[index] - 1  # less the pair that ends at the node
        totals[node] += min(dependency, most) if dependency > ROUNDING else 0.0
        levels[node], paths[node] = 0, 0
    levels[source], paths[source] = 0, 0
    return work


@inlined
def _search_by_steps(starts: np.ndarray, targets: np.ndarray, source: int, scratch: Scratch) -> tuple[int, int, float]:
    """Fill `scratch` breadth first. Return the number of nodes reached, of links on paths, and of both visited."""
    reached, tails, heads, levels, distances, _, _ = scratch
    reached[0], levels[source] = source, 1
    index, num_reached, num_links, work = 0, 1, 0, 0.0
    while index < num_reached:
        node = reached[index]
        distances[index], next_level = levels[node] - 1, levels[node] + np.uint32(1)
        index += 1
        work += 1.0 + starts[node + 1] - starts[node]
        for entry in range(starts[node], starts[node + 1]):  # without branches; see adjacency.py
            other = targets[entry]
            is_new = levels[other] == 0
            level = next_level if is_new else levels[other]
            reached[np.uint64(num_reached)], levels[other] = other, level
            num_reached += is_new
            tails[np.uint64(num_links)], heads[np.uint64(num_links)] = node, other
            num_links += level == next_level
    return num_reached, num_links, work


@kernel
def _search_by_lengths(
    starts: np.ndarray, targets: np.ndarray, lengths: np.ndarray, source: int, scratch: Scratch
) -> tuple[int, int, float]:
    """The same by Dijkstra's algorithm, which looks at every node whether it reaches it or not."""
    distances = distances_from(starts, targets, lengths, source)
    num_reached, num_links, work = 0, 0, float(len(distances))
    for node in np.argsort(distances):
        if distances[node] == np.inf:
            break
        scratch.reached[num_reached], scratch.distances[num_reached] = node, distances[node]
        num_reached += 1
        work += starts[node + 1] - starts[node]
        for entry in range(starts[node], starts[node + 1]):
            other = targets[entry]
            is_shortest = distances[node] + lengths[entry] <= distances[other] * (1 + LENGTH_TOLERANCE)
            if is_shortest and distances[node] < distances[other]:
                scratch.tails[num_links], scratch.heads[num_links] = node, other
                num_links += 1
    return num_reached, num_links, work
