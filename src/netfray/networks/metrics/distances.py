"""Sums over the distances between nodes, from which closeness, efficiency and path length follow."""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, kernel, summing_kernel
from netfray.networks.adjacency import Adjacency
from netfray.networks.metrics import weighted_paths
from netfray.networks.metrics.brandes import sum_over_component
from netfray.networks.metrics.lanes import LANES, WORK_PER_CALL, group_closely, group_nearby, sum_over_sources

# Counting steps needs no table, so a group has as many sources as a uint64 has bits.
MASK_BITS = 64
# The rows of the array that `_count_steps` fills.
PAIRS_AT_DISTANCE, SOURCES_OF_NODE, DISTANCES_TO_NODE = range(3)


class LengthSums(NamedTuple):
    """Per node, sums over the other nodes that have a path to it."""

    sources: np.ndarray
    distances: np.ndarray
    reciprocals: np.ndarray


def distance_counts(successors: Adjacency, sources: np.ndarray | None = None) -> np.ndarray:
    """Entry d counts the (source, node) pairs that are d ≥ 1 steps apart. `sources` are distinct; by default all."""
    return np.trim_zeros(_step_sums(successors, sources)[PAIRS_AT_DISTANCE], "b")


def length_sums(
    successors: Adjacency, lengths: np.ndarray, sources: np.ndarray | None = None, least_distance: float = 1.0
) -> LengthSums:
    """Sum the distances along `lengths`, one per entry. A reciprocal is at most 1 / `least_distance`."""
    from_all = sources is None or len(sources) == successors.num_nodes
    grouped = group_closely(*successors) if from_all else np.asarray(sources, np.uint32)

    def search(some_sources: np.ndarray) -> np.ndarray:
        return _sum_lengths(*successors, lengths, some_sources, from_all, least_distance)

    return LengthSums(*sum_over_sources(search, grouped, _entries_per_source(successors, from_all)))


def closeness(successors: Adjacency, lengths: np.ndarray | None = None) -> np.ndarray:
    """For a node that r others reach, r² over the sum of their distances to it, or 0 if that sum is 0.

    This is NetworkX's closeness with `wf_improved` (Wasserman and Faust), times N - 1. `lengths` has one value per
    entry; without it, paths are counted in steps.
    """
    if lengths is None:
        sums = _step_sums(successors, None)
        sources, distances = sums[SOURCES_OF_NODE], sums[DISTANCES_TO_NODE]
    else:
        sources, distances, _ = length_sums(successors, lengths)
    return np.divide(sources**2, distances, out=np.zeros(len(sources)), where=distances > 0)


def _step_sums(successors: Adjacency, sources: np.ndarray | None) -> np.ndarray:
    from_all = sources is None or len(sources) == successors.num_nodes
    chosen = group_nearby(*successors) if from_all else np.asarray(sources, np.uint32)
    entries = _entries_per_source(successors, from_all)
    return sum_over_sources(lambda part: _count_steps(*successors, part), chosen, entries, MASK_BITS)


def _entries_per_source(successors: Adjacency, from_all: bool) -> int:
    """The most that one search visits. Each call sets up arrays for all nodes, so small components share a call."""
    if from_all and successors.num_nodes * len(successors.targets) > WORK_PER_CALL:
        return int(sum_over_component(successors, successors.degrees).max())
    return len(successors.targets)


@kernel
def _count_steps(starts: np.ndarray, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Breadth-first search from 64 sources at once, each with its own bit.

    Per node, `seen` holds the sources that have reached it so far, and `arriving` those that reach it at the next
    distance. `reached` lists the nodes that any has seen, so that a small component costs little to clear.
    """
    nodes = len(starts) - 1
    sums, arriving = np.zeros((3, nodes), np.int64), np.zeros(nodes, np.uint64)
    frontier, upcoming = np.empty(nodes + 1, np.uint32), np.empty(nodes + 1, np.uint32)
    frontier_sources = np.empty(nodes, np.uint64)
    seen, reached = np.zeros(nodes, np.uint64), np.empty(nodes + 1, np.uint32)
    for first in range(0, len(sources), MASK_BITS):
        width, distance = min(MASK_BITS, len(sources) - first), 0
        for bit in range(width):
            frontier[bit] = reached[bit] = sources[first + bit]
            seen[frontier[bit]] = frontier_sources[bit] = np.uint64(1) << np.uint64(bit)
        num_reached = np.uint64(width)
        while True:
            num_upcoming = 0
            for index in range(width):
                for entry in range(starts[frontier[index]], starts[frontier[index] + 1]):
                    other = upcoming[np.uint64(num_upcoming)] = targets[entry]
                    new_sources = frontier_sources[index] & ~seen[other]
                    num_upcoming += (new_sources != 0) & (arriving[other] == 0)
                    arriving[other] |= new_sources
            if not num_upcoming:
                break
            width, distance, pairs = num_upcoming, distance + 1, 0
            for index in range(width):
                node = frontier[index] = upcoming[index]
                frontier_sources[index] = arriving[node]
                arrivals = _bits_set(arriving[node])
                pairs += arrivals
                sums[SOURCES_OF_NODE, node] += arrivals
                sums[DISTANCES_TO_NODE, node] += arrivals * distance
                reached[num_reached] = node
                num_reached += np.uint64(seen[node] == 0)
                seen[node] |= arriving[node]
                arriving[node] = 0
            sums[PAIRS_AT_DISTANCE, distance] += pairs
        for node in reached[:num_reached]:
            seen[node] = 0
    return sums


@kernel
def _bits_set(mask: Word) -> int:
    count = 0
    while mask:
        mask &= mask - np.uint64(1)
        count += 1
    return count


@summing_kernel
def _sum_lengths(
    starts: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray,
    sources: np.ndarray,
    sources_are_close: bool,
    least_distance: float,
) -> np.ndarray:
    """The fields of `LengthSums`, as rows."""
    sums = np.zeros((3, len(starts) - 1))
    search = weighted_paths.new_search(starts, targets, lengths, sources_are_close)
    table = search.distances
    for first in range(0, len(sources), LANES):
        group = sources[first : first + LANES]
        reached = weighted_paths.find_distances(search, group)
        for lane, source in enumerate(group):
            table[source, lane] = np.inf  # a node makes no pair with itself
        for node in reached:
            count = total = reciprocals = 0.0
            for lane in range(table.shape[1]):
                distance = table[node, lane]
                count += 1.0 if distance < np.inf else 0.0
                total += distance if distance < np.inf else 0.0
                reciprocals += 1 / max(distance, least_distance)
            sums[0, node] += count
            sums[1, node] += total
            sums[2, node] += reciprocals
        weighted_paths.reset(search, reached)
    return sums
