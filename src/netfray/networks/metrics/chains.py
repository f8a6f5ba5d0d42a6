"""Folding: each chain of nodes of degree 2 becomes one long link between the two junctions at its ends."""

from typing import NamedTuple

import numpy as np

from netfray.compute import kernel
from netfray.networks.adjacency import Adjacency, arc_of_entry

FIRST, LAST = range(2)  # the ends of a chain


class Chains(NamedTuple):
    """The links of a block, chain after chain, each chain from its first junction to its last.

    Chain c has the links from `bounds[c]` up to `bounds[c + 1]`. A node inside it has the number of the link that
    leads to it. A link between two junctions is a chain with no inner nodes.
    """

    ends: np.ndarray  # (C, 2) junctions
    bounds: np.ndarray
    entries: np.ndarray  # per link, one of its two entries in the block
    offsets: np.ndarray  # per link, the distance from the first junction to the link's far end
    before: np.ndarray  # per link, the weight of the chain's inner nodes that come before it
    after: np.ndarray  # and of those that come after it


class Folded(NamedTuple):
    """The network of junctions, with a link for each chain. Links may be parallel, and a ring is a loop."""

    starts: np.ndarray
    targets: np.ndarray
    lengths: np.ndarray  # per entry
    chain_of_entry: np.ndarray
    weights: np.ndarray  # per junction
    chains: Chains
    long_chains: np.ndarray  # those that have inner nodes


@kernel
def chain_neighbours(starts: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each node of degree 2, how many of its neighbours have degree 2 as well. Other nodes get 0."""
    counts = np.zeros(len(starts) - 1, np.int64)
    for node in range(len(counts)):
        if starts[node + 1] - starts[node] == 2:
            for other in targets[starts[node] : starts[node + 1]]:
                counts[node] += starts[other + 1] - starts[other] == 2
    return counts


def fold(block: Adjacency, lengths: np.ndarray, weights: np.ndarray) -> Folded:
    """Fold a block with a length for each entry and a weight for each node."""
    is_junction = chain_neighbours(*block) == 0  # a chain of one node would cost more than that node
    is_junction[0] |= not is_junction.any()  # a ring needs one
    chains = _trace_chains(*block, lengths, weights, is_junction)
    num_junctions = int(is_junction.sum())
    starts, targets = Adjacency.from_arcs(chains.ends, num_junctions, both_ways=True)
    chain_of_entry = arc_of_entry(chains.ends, num_junctions, both_ways=True)
    chain_lengths = chains.offsets[chains.bounds[1:] - 1]
    long_chains = np.flatnonzero(np.diff(chains.bounds) > 1).astype(np.uint32)
    return Folded(
        starts, targets, chain_lengths[chain_of_entry], chain_of_entry, weights[is_junction], chains, long_chains
    )


@kernel
def _trace_chains(
    starts: np.ndarray, targets: np.ndarray, lengths: np.ndarray, weights: np.ndarray, is_junction: np.ndarray
) -> Chains:
    """Follow each link of each junction to the next junction, unless that chain was traced from its other end."""
    nodes, links = len(weights), len(targets) // 2
    numbers, num_junctions = np.empty(nodes, np.uint32), 0
    for node in range(nodes):
        numbers[node] = num_junctions
        num_junctions += is_junction[node]
    num_chains = links - (nodes - num_junctions)
    ends, bounds = np.empty((num_chains, 2), np.uint32), np.zeros(num_chains + 1, np.uint32)
    entries, offsets, before, after = np.empty(links, np.uint32), np.empty(links), np.empty(links), np.empty(links)
    is_traced, chain, link = np.zeros(nodes, np.bool_), 0, 0
    for junction in range(nodes):
        if not is_junction[junction]:
            continue
        for first_entry in range(starts[junction], starts[junction + 1]):
            if is_traced[targets[first_entry]]:
                continue
            previous, entry, offset, weight = junction, np.int64(first_entry), 0.0, 0.0
            while True:
                node = targets[entry]
                offset += lengths[entry]
                entries[link], offsets[link], before[link] = entry, offset, weight
                link += 1
                if is_junction[node]:
                    break
                is_traced[node] = True
                weight += weights[node]
                entry = starts[node] + 1 if targets[starts[node]] == previous else starts[node]
                previous = node
            ends[chain, FIRST], ends[chain, LAST], bounds[chain + 1] = numbers[junction], numbers[node], link
            for earlier in range(bounds[chain], link):
                after[earlier] = weight - before[earlier]
            chain += 1
        is_traced[junction] = True
    return Chains(ends, bounds, entries, offsets, before, after)
