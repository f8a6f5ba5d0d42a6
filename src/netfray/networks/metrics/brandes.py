"""Brandes's algorithm for betweenness, run for a group of sources at once; see lanes.py.

A search first lists the steps of the group's shortest paths. One pass forward over the steps then counts the paths to
each node, and one pass backward shares each pair out among its paths.
"""

from math import log2
from typing import NamedTuple

import numpy as np

from netfray.compute import inlined, kernel, summing_kernel
from netfray.networks.adjacency import Adjacency, components_of
from netfray.networks.metrics import weighted_paths
from netfray.networks.metrics.lanes import (
    ENTRY,
    HEAD,
    LANE_BITS,
    LANES,
    STEP_LANES,
    TAIL,
    WORK_PER_CALL,
    group_closely,
    group_nearby,
    new_table,
    room_for_steps,
    sum_over_sources,
)

# Where paths are long, as in lattices and roads, a breadth-first search reaches a node at another time in each lane.
# The search along lengths keeps the lanes together, and is up to 5 times as quick there. On generated networks and
# power grids of 150 to 3,600 nodes it won once the mean distance was above about 1.4 log2(nodes).
LONG_PATH_FACTOR = 1.4
FEWEST_NODES_FOR_LONG_PATHS = 256  # below this the gain is not worth compiling the other search
PROBES = 4  # the most sources from which the mean distance is estimated


def search_scores(
    successors: Adjacency, lengths: np.ndarray | None, weights: np.ndarray, sources: np.ndarray | None, of_links: bool
) -> np.ndarray:
    """Betweenness where a pair of nodes counts as the product of their two `weights`."""
    if lengths is None and sources is None and _has_long_paths(successors):
        lengths = np.ones(len(successors.targets))

    def score(some_sources: np.ndarray) -> np.ndarray:
        if lengths is None:
            return _score_by_steps(*successors, weights, some_sources, of_links)
        return _score_by_lengths(*successors, lengths, weights, some_sources, sources is None, of_links)

    group = group_nearby if lengths is None else group_closely
    grouped = group(*successors) if sources is None else sources.astype(np.uint32)
    entries = len(successors.targets)
    if sources is None and len(grouped) * entries > WORK_PER_CALL:
        # Each call sets up tables for all nodes, so many small components must not be split into many calls.
        entries = int(sum_over_component(successors, successors.degrees).max())
    return sum_over_sources(score, grouped, entries)


def sum_over_component(successors: Adjacency, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of `values` over its weak component."""
    nodes = successors.num_nodes
    neighbours = Adjacency.from_arcs(np.column_stack([successors.origins, successors.targets]), nodes, both_ways=True)
    members, bounds = components_of(*neighbours, np.ones(nodes, bool), np.arange(nodes, dtype=np.uint32))
    sums = np.empty(nodes)
    sums[members] = np.add.reduceat(values[members], bounds[:-1], dtype=float).repeat(np.diff(bounds))
    return sums


def _has_long_paths(successors: Adjacency) -> bool:
    nodes = successors.num_nodes
    return nodes >= FEWEST_NODES_FOR_LONG_PATHS and _sample_mean_distance(*successors) > LONG_PATH_FACTOR * log2(nodes)


@kernel
def _sample_mean_distance(starts: np.ndarray, targets: np.ndarray) -> float:
    """The mean number of steps from a few evenly spaced nodes to the nodes that they reach."""
    nodes = len(starts) - 1
    queue, total, pairs = np.empty(nodes, np.uint32), 0, 0
    for probe in range(PROBES):
        distances = np.full(nodes, -1)
        queue[0] = (2 * probe + 1) * nodes // (2 * PROBES)
        distances[queue[0]], head, tail = 0, 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            total += distances[node]
            for entry in range(starts[node], starts[node + 1]):
                if distances[targets[entry]] < 0:
                    queue[tail], distances[targets[entry]] = targets[entry], distances[node] + 1
                    tail += 1
        pairs += tail
        if 2 * pairs > nodes:  # further probes are only needed to find the large components
            break
    return total / pairs


class _Tally(NamedTuple):
    """The scores so far, and the tables that each group of sources reuses."""

    scores: np.ndarray
    of_links: bool
    weights: np.ndarray
    paths: np.ndarray  # (N, LANES): the number of shortest paths from the source to the node; zero between groups
    shares: np.ndarray  # (N, LANES): the weight of pairs that one such path carries, to the node and beyond
    passing: np.ndarray  # per node, the lanes whose paths go on beyond it; zero between groups


@kernel
def _new_tally(weights: np.ndarray, entries: int, of_links: bool, shares: np.ndarray) -> _Tally:
    nodes = len(weights)
    scores = np.zeros(entries if of_links else nodes)
    return _Tally(scores, of_links, weights, new_table(nodes, 0.0), shares, np.zeros(nodes, np.uint32))


@summing_kernel
def _score_by_lengths(
    starts: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    sources: np.ndarray,
    sources_are_close: bool,
    of_links: bool,
) -> np.ndarray:
    search = weighted_paths.new_search(starts, targets, lengths, sources_are_close)
    links, steps = weighted_paths.new_path_links(search), room_for_steps(len(targets))
    # The distances are spent once the steps are listed. Reusing their table keeps more in the processor's cache.
    tally = _new_tally(weights, len(targets), of_links, search.distances)
    for first in range(0, len(sources), LANES):
        group = sources[first : first + LANES]
        reached = weighted_paths.find_distances(search, group)
        num_steps = weighted_paths.list_steps(search, links, group, reached, steps)
        _add_group(tally, group, reached, steps[:num_steps])
        weighted_paths.reset(search, reached)
    return tally.scores


@summing_kernel
def _score_by_steps(
    starts: np.ndarray, targets: np.ndarray, weights: np.ndarray, sources: np.ndarray, of_links: bool
) -> np.ndarray:
    tally = _new_tally(weights, len(targets), of_links, new_table(len(weights), 0.0))
    steps = room_for_steps(len(targets))
    seen, arriving = np.zeros(len(weights), np.uint32), np.zeros(len(weights), np.uint32)
    reached = np.empty(len(weights) + 1, np.uint32)
    for first in range(0, len(sources), LANES):
        group = sources[first : first + LANES]
        num_reached, num_steps = _search_breadth_first(starts, targets, group, seen, arriving, reached, steps)
        _add_group(tally, group, reached[:num_reached], steps[:num_steps])
    return tally.scores


@kernel
def _search_breadth_first(
    starts: np.ndarray,
    targets: np.ndarray,
    sources: np.ndarray,
    seen: np.ndarray,
    arriving: np.ndarray,
    reached: np.ndarray,
    steps: np.ndarray,
) -> tuple[int, int]:
    """Fill `reached` and `steps`, nearest first, and return how many there are of each.

    Per node, `seen` holds the lanes that have reached it so far and `arriving` those that reach it at the next
    distance. Both are all zeros before and after the search.
    """
    frontier, frontier_lanes, upcoming = np.empty_like(reached), np.empty_like(reached), np.empty_like(reached)
    for lane, source in enumerate(sources):
        frontier[lane] = reached[lane] = source
        seen[source] = frontier_lanes[lane] = 1 << lane
    width, num_reached, num_steps = len(sources), len(sources), 0
    while width:
        num_upcoming = 0
        for index in range(width):
            node, lanes = frontier[index], frontier_lanes[index]
            for entry in range(starts[node], starts[node + 1]):
                other = targets[entry]
                new_lanes = lanes & ~seen[other]
                upcoming[np.uint64(num_upcoming)] = other
                num_upcoming += (new_lanes != 0) & (arriving[other] == 0)
                arriving[other] |= new_lanes
                row = np.uint64(num_steps)
                steps[row, TAIL], steps[row, HEAD] = node, other
                steps[row, STEP_LANES], steps[row, ENTRY] = new_lanes, entry
                num_steps += new_lanes != 0
        width = num_upcoming
        for index in range(width):
            node = frontier[index] = reached[num_reached] = upcoming[index]
            num_reached += seen[node] == 0
            frontier_lanes[index] = arriving[node]
            seen[node] |= arriving[node]
            arriving[node] = 0
    for node in reached[:num_reached]:
        seen[node] = 0
    return num_reached, num_steps


@inlined
def _add_group(tally: _Tally, sources: np.ndarray, reached: np.ndarray, steps: np.ndarray) -> None:
    """Add the pairs that start at one group of sources to the scores."""
    scores, of_links, weights, paths, shares, passing = tally
    source_weights = np.zeros(LANES)
    for lane, source in enumerate(sources):
        source_weights[lane] = weights[source]
    count_paths(paths, sources, steps)

    # Backward: a path carries its part of the pair that it joins, and all that its continuations carry.
    for node in reached:
        weight = weights[node]
        for lane in range(shares.shape[1]):  # with the constant LANES, LLVM unrolls this loop and divides one by one
            shares[node, lane] = source_weights[lane] * weight / max(paths[node, lane], 1.0)
    for step in range(len(steps) - 1, -1, -1):
        tail, head, lanes = steps[step, TAIL], steps[step, HEAD], steps[step, STEP_LANES]
        add_lanes(shares, tail, head, lanes)
        passing[tail] |= lanes
        if of_links:
            scores[steps[step, ENTRY]] += flow_along_link(paths, shares, tail, head, lanes)

    # A node lies between a pair only if it is neither of its ends.
    for lane, source in enumerate(sources):
        passing[source] &= ~(1 << lane)
    for node in reached:
        flow, weight, lanes = 0.0, weights[node], passing[node]
        for lane in range(LANES):
            beyond = paths[node, lane] * shares[node, lane] - source_weights[lane] * weight
            flow += beyond if lanes & LANE_BITS[lane] else 0.0
            paths[node, lane] = 0.0
        passing[node] = 0
        if not of_links:
            scores[node] += flow


@inlined
def count_paths(paths: np.ndarray, sources: np.ndarray, steps: np.ndarray) -> None:
    """The forward pass, on a table of zeros: the paths to a node are those to the nodes just before it."""
    for lane, source in enumerate(sources):
        paths[source, lane] = 1.0
    for step in range(len(steps)):
        add_lanes(paths, steps[step, HEAD], steps[step, TAIL], steps[step, STEP_LANES])


@inlined
def add_lanes(table: np.ndarray, to_row: int, from_row: int, lanes: int) -> None:
    for lane in range(LANES):
        table[to_row, lane] += table[from_row, lane] if lanes & LANE_BITS[lane] else 0.0


@inlined
def flow_along_link(paths: np.ndarray, shares: np.ndarray, tail: int, head: int, lanes: int) -> float:
    flow = 0.0
    for lane in range(LANES):
        flow += paths[tail, lane] * shares[head, lane] if lanes & LANE_BITS[lane] else 0.0
    return flow
