"""One round of the sampled betweenness attack: in each component, search from a few sources and remove a batch.

A node's score is a running mean over the sources of this and earlier rounds. Three things keep a few sources enough:

- The sources are dealt into two halves, and the score is the geometric mean of the halves. No source may add more than
  a small part of the top score. So one source's luck does not decide.
- Old samples fade as fast as removals outdate them: at once where a removed node carried many of the paths, as in
  roads and grids, and slowly in small worlds.
- A node that loses one of its k links loses 2 / k of its score, as it loses that share of its pairs of links.

The constants were chosen on generated networks and on Rome's streets, by how closely they follow the exact attack.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from netfray.compute import Word, check_for_interrupt, inlined, kernel
from netfray.networks.adjacency import Adjacency
from netfray.networks.metrics.dependencies import add_dependencies, new_scratch
from netfray.networks.splitmix import random_below, random_fraction
from netfray.networks.ties import TOLERANCE

# Work is counted in nodes and links visited. A sweep is as much work as a search that reaches its whole component.
LEAST_SWEEPS, MOST_SWEEPS = 2, 16  # for a round with a batch of several nodes
SWEEPS_BETWEEN_ROUNDS = 2  # for finding the components and choosing the batch
# If the work allows, a batch holds so few nodes that together they carry this share of the paths.
CARRIED_BY_BATCH = 0.1
LARGEST_BATCH = 0.03  # of the component
# A sample keeps exp(-FADING * f^2) of its weight for each removed node that carried the share f of the paths, and
# s^SHRINKING if the share s of the component's nodes is left.
FADING, SHRINKING = 120, 12
LEAST_KEPT = 1e-3
# If the top node carried the share f, a source adds at most (SPIKE + SPIKE_GROWTH * f) times its score to a
# small sample, and in proportion more to a larger one. A tighter bound would favour the nodes that hold many leaves.
SPIKE, SPIKE_GROWTH, SMALL_SAMPLE = 3, 90, 64
PLAIN_MEAN_WEIGHT = 1e-3  # so that a node which only one half has met still scores
GOLDEN_SECTION = 0.618  # steps of this share through the component spread any number of sources evenly

# The columns of `memory`, which has a row per node. From SOURCES on they are the same for all nodes of a component.
FIRST_HALF, SECOND_HALF, SOURCES, LAST_SOURCES, LAST_NODES, TOP_SHARE, PRIORITY = range(7)
NEW_MEMORY = (0, 0, 0, 0, np.inf, 1, np.inf)
# The columns of `removals`. A batch's nodes have the share CARRIED of the paths; the halves' AGREEMENT is at most 1.
NODE, REMOVAL_PRIORITY, CARRIED, AGREEMENT, SIZE = range(5)


class Resolution(NamedTuple):
    """How much work a removal may cost: so many sweeps of its component, or `least_work` if that is more."""

    sweeps: float
    least_work: float


@kernel
def play_round(
    neighbours: Adjacency,
    forward: Adjacency,
    backward: Adjacency,
    forward_lengths: np.ndarray | None,
    backward_lengths: np.ndarray | None,
    directed: bool,
    bounds: np.ndarray,
    memory: np.ndarray,
    resolution: Resolution,
    state: Word,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Component c holds the nodes from `bounds[c]` up to `bounds[c + 1]`.

    Return the removals, whether each node stays in play, and the work. A component leaves play once no node of it lies
    between two others.
    """
    in_play, removals = np.zeros(len(memory), np.bool_), np.empty((len(memory), SIZE + 1))
    num_removed, work, checked_at = 0, 0.0, 0.0
    for component in range(len(bounds) - 1):
        first, end = bounds[component], bounds[component + 1]
        if end - first < 3:
            continue
        own_memory, links = memory[first:end], _cut_out(neighbours, first, end)
        size = end - first + len(links.targets)
        if 2 * len(own_memory) < own_memory[0, LAST_NODES]:  # a piece that broke off is unlike the whole
            own_memory[0, TOP_SHARE] = 1
        state, sweeps, batch = _plan_round(own_memory, size, resolution, state)
        ways = (_cut_out(forward, first, end), _cut_out(backward, first, end)) if directed else (links, links)
        lengths = _lengths_in(forward, forward_lengths, first), _lengths_in(backward, backward_lengths, first)
        state, is_exact, searched = _sample(ways, lengths[0], lengths[1], directed, own_memory, sweeps * size, state)
        own_removals = removals[num_removed:]
        state, count = _remove_batch(links, own_memory, is_exact, batch, in_play[first:end], own_removals, state)
        for removal in range(count):
            own_removals[removal, NODE] += first
            own_removals[removal, SIZE] = size
        num_removed += count
        work += searched + SWEEPS_BETWEEN_ROUNDS * size
        checked_at = check_for_interrupt(work, checked_at)
    return removals[:num_removed], in_play, work


@kernel
def _cut_out(lists: Adjacency, first: int, end: int) -> Adjacency:
    """One component's lists, with its nodes numbered from 0."""
    offset = lists.starts[first]
    starts, targets = np.empty(end - first + 1, np.uint32), np.empty(lists.starts[end] - offset, np.uint32)
    for node in range(len(starts)):
        starts[node] = lists.starts[first + node] - offset
    for entry in range(len(targets)):
        targets[entry] = lists.targets[offset + entry] - first
    return Adjacency(starts, targets)


@kernel
def _lengths_in(lists: Adjacency, lengths: np.ndarray | None, first: int) -> np.ndarray | None:
    if lengths is None:
        return None
    return lengths[lists.starts[first] :]


@inlined
def _plan_round(memory: np.ndarray, size: int, resolution: Resolution, state: Word) -> tuple[Word, float, int]:
    """The sweeps and the size of the batch for one component."""
    per_removal = max(resolution.sweeps, resolution.least_work / size)
    largest = max(1.0, LARGEST_BATCH * len(memory))
    wanted = min(CARRIED_BY_BATCH / memory[0, TOP_SHARE], largest)
    sweeps = max(per_removal, min(max(LEAST_SWEEPS, per_removal * wanted), MOST_SWEEPS))
    state, rounding = random_fraction(state)
    return state, sweeps, int(min(sweeps / per_removal + rounding, largest))


@kernel
def _sample(
    ways: tuple[Adjacency, Adjacency],
    forward_lengths: np.ndarray | None,
    backward_lengths: np.ndarray | None,
    directed: bool,
    memory: np.ndarray,
    most_work: float,
    state: Word,
) -> tuple[Word, bool, float]:
    """Search from sources in pairs, one for each half, until the work is spent or every node has been a source.

    Add them to `memory`, and say whether that is now exact. The halves then hold the mean dependency times `SOURCES`.
    """
    forward, backward = ways
    nodes = len(memory)
    scratch, halves = new_scratch(nodes, len(forward.targets)), np.zeros((2, nodes))
    # One search counts half of each path, as if a second one had started from its other end.
    scale = 1.0 if directed else 2.0
    most = _largest_spike(memory) / scale
    stride = int(GOLDEN_SECTION * nodes)
    while math.gcd(stride, nodes) > 1:
        stride += 1
    state, source = random_below(nodes, state)
    sources, work, checked_at = 0, 0.0, 0.0
    while sources < nodes and (work < most_work or sources % 2):
        half = halves[sources % 2]
        work += add_dependencies(forward.starts, forward.targets, forward_lengths, source, scratch, most, half)
        if directed:
            work += add_dependencies(backward.starts, backward.targets, backward_lengths, source, scratch, most, half)
        source = (source + stride) % nodes
        sources += 1
        checked_at = check_for_interrupt(work, checked_at)

    is_exact = sources == nodes
    kept = 0.0 if is_exact else (nodes / memory[0, LAST_NODES]) ** SHRINKING
    for node in range(nodes):
        memory[node, FIRST_HALF] = kept * memory[node, FIRST_HALF] + scale * halves[0, node]
        memory[node, SECOND_HALF] = kept * memory[node, SECOND_HALF] + scale * halves[1, node]
        memory[node, SOURCES] = kept * memory[node, SOURCES] + sources
        memory[node, LAST_SOURCES] = sources
    return state, is_exact, work


@inlined
def _largest_spike(memory: np.ndarray) -> float:
    """The most that one source may add to a node. The larger the sample, the less one source matters."""
    nodes, top_share = len(memory), memory[0, TOP_SHARE]
    if memory[0, LAST_SOURCES] >= nodes:
        return np.inf
    sample_size = memory[0, SOURCES] + memory[0, LAST_SOURCES]
    return (SPIKE + SPIKE_GROWTH * top_share) * top_share * nodes * max(1.0, sample_size / SMALL_SAMPLE)


@kernel
def _remove_batch(
    links: Adjacency,
    memory: np.ndarray,
    is_exact: bool,
    batch: int,
    in_play: np.ndarray,
    removals: np.ndarray,
    state: Word,
) -> tuple[Word, int]:
    """Remove the highest-scoring nodes one by one, list them in `removals`, and return their number.

    A removal's priority is the lowest betweenness of any removal that led up to it. The exact attack, which always
    turns to the component with the highest score, takes the removals of all components in that order.
    """
    nodes, sources, priority = len(memory), memory[0, SOURCES], memory[0, PRIORITY]
    state, heap = _candidates(memory, is_exact, batch, state)
    if not heap:
        return state, 0
    links_lost = np.zeros(nodes, np.uint32)
    in_play[:] = True
    count, carried, outdated = 0, 0.0, 0.0
    while heap and count < batch:
        negated_score, node = heapq.heappop(heap)
        score = _score(memory, node, is_exact)
        if score < -negated_score * (1 - 2 * TOLERANCE):
            if score > 0:
                heapq.heappush(heap, (-score, node))
            continue
        carried = score / sources / nodes
        priority, outdated = min(priority, carried * nodes * nodes), outdated + carried * carried
        removals[count, NODE], removals[count, REMOVAL_PRIORITY], removals[count, CARRIED] = node, priority, carried
        removals[count, AGREEMENT] = score / _score(memory, node, True)
        in_play[node] = False
        count += 1
        for entry in range(links.starts[node], links.starts[node + 1]):
            other = links.targets[entry]
            degree = links.starts[other + 1] - links.starts[other] - links_lost[other]
            links_lost[other] += 1
            for half in range(2):
                memory[other, half] *= max(0.0, 1 - 2 / degree)

    kept = max(LEAST_KEPT, math.exp(-FADING * outdated))
    for node in range(nodes):
        for column in range(SOURCES + 1):
            memory[node, column] *= kept
        memory[node, LAST_NODES], memory[node, TOP_SHARE], memory[node, PRIORITY] = nodes, carried, priority
    return state, count


@inlined
def _candidates(memory: np.ndarray, is_exact: bool, batch: int, state: Word) -> tuple[Word, list[tuple[float, int]]]:
    """A heap of (-score, node) for the nodes that may join the batch. A tiny random factor breaks the ties."""
    scores, top, total = np.empty(len(memory)), 0.0, 0.0
    for node in range(len(memory)):
        scores[node] = _score(memory, node, is_exact)
        top, total = max(top, scores[node]), total + scores[node]
    lowest = (top if batch == 1 else total / len(memory)) * (1 - TOLERANCE)
    heap = [(0.0, 0)][:0]
    for node in range(len(memory)):
        if scores[node] > lowest:
            state, fraction = random_fraction(state)
            heap.append((-scores[node] * (1 + TOLERANCE * fraction), node))
    heapq.heapify(heap)
    return state, heap


@inlined
def _score(memory: np.ndarray, node: int, is_exact: bool) -> float:
    first, second = memory[node, FIRST_HALF], memory[node, SECOND_HALF]
    if is_exact:
        return first + second
    return 2 * math.sqrt(first * second) + PLAIN_MEAN_WEIGHT * (first + second)
