"""Exact betweenness, with as little searching as a network's shape allows.

An undirected network is split into its blocks (blocks.py), so that trees and bridges need no search at all. A large
block with many nodes of degree 2 is folded (chains.py, folded_flows.py). All else is searched from every node
(brandes.py).
"""

from math import isfinite

import numpy as np

from netfray.compute import kernel, stop_if_abandoned
from netfray.errors import InputError
from netfray.networks.adjacency import Adjacency, select
from netfray.networks.metrics.blocks import Blocks, split_into_blocks
from netfray.networks.metrics.brandes import search_scores, sum_over_component
from netfray.networks.metrics.chains import chain_neighbours, fold
from netfray.networks.metrics.folded_flows import link_flows
from netfray.networks.metrics.weighted_paths import NEGLIGIBLE

# A folded block takes about as long as a plain one in which each chain has two inner nodes. That was measured on
# generated road networks; on Rome's streets and a power grid, where most nodes are left, folding gains nothing.
MOST_LEFT_BY_FOLDING = 0.8  # of a block's nodes
FEWEST_NODES_TO_FOLD = 256  # a smaller block is searched in a fraction of a millisecond
# Splitting into blocks costs about as much as this many visits to each node and edge.
VISITS_TO_PREPARE = 30
# A node's score is a difference of flows. Below this share of them it is rounding error, and the score is zero.
ROUNDING = 1e-13


def betweenness(
    successors: Adjacency,
    directed: bool,
    sources: np.ndarray | None = None,
    of_links: bool = False,
    lengths: np.ndarray | None = None,
) -> np.ndarray:
    """The number of ordered pairs whose shortest paths pass through each node, shared among equal paths.

    With `of_links`, the same for each entry of `successors.targets`; an undirected edge's score is the sum of its
    two entries. With `sources`, only pairs that start there count. `lengths` has one value per entry; without it,
    paths are counted in steps.
    """
    if directed or sources is not None:
        return _checked(search_scores(successors, lengths, np.ones(successors.num_nodes), sources, of_links))
    blocks, scores = split_into_blocks(*successors, of_links)
    if len(blocks.weights):
        block_scores = _within_blocks(blocks, select(lengths, blocks.original_entries), of_links)
        _add_at(scores, blocks.original_entries if of_links else blocks.original_nodes, _checked(block_scores))
    return scores


def pass_work(successors: Adjacency, directed: bool, lengths: np.ndarray | None = None) -> np.ndarray:
    """The work of exact `betweenness`, spread over the nodes: its sum over a component is that component's.

    The unit is a visit of one source to one node or edge, which takes about a nanosecond. Along lengths it takes up to
    `COST_OF_LENGTHS` times as long, which is not counted here.
    """
    if directed:
        sizes = 1 + successors.degrees
        return sizes * (VISITS_TO_PREPARE + sum_over_component(successors, successors.degrees > 0))
    blocks, _ = split_into_blocks(*successors, False)
    sources = _nodes_to_search(blocks, select(lengths, blocks.original_entries))
    folded_away = np.diff(blocks.bounds) - sources
    edges = np.diff(blocks.starts[blocks.bounds]) / 2 - folded_away
    work = VISITS_TO_PREPARE * (1 + successors.degrees / 2)
    np.add.at(work, blocks.original_nodes[blocks.bounds[:-1]], sources * (sources + edges))
    return work


def _within_blocks(blocks: Blocks, lengths: np.ndarray | None, of_links: bool) -> np.ndarray:
    """Each block that gains by it is folded, and the others are searched together."""
    network, to_fold = Adjacency(blocks.starts, blocks.targets), _blocks_to_fold(blocks, lengths)
    if not to_fold:
        return _score_unfolded(network, lengths, blocks.weights, of_links)
    rest = np.delete(np.arange(network.num_nodes), np.concatenate(to_fold))
    parts = [(members, _score_folded) for members in to_fold] + [(rest, _score_unfolded)]
    scores = np.zeros(len(network.targets) if of_links else network.num_nodes)
    for members, score in parts:
        part, entries = network.among_with_entries(members)
        part_scores = score(part, select(lengths, entries), blocks.weights[members], of_links)
        scores[entries if of_links else members] = part_scores
        stop_if_abandoned()
    return scores


def _blocks_to_fold(blocks: Blocks, lengths: np.ndarray | None) -> list[np.ndarray]:
    """The nodes of each block that gains by folding."""
    if len(blocks.weights) < FEWEST_NODES_TO_FOLD:
        return []
    chosen = np.flatnonzero(_nodes_to_search(blocks, lengths) < np.diff(blocks.bounds))
    return [np.arange(blocks.bounds[block], blocks.bounds[block + 1]) for block in chosen]


def _nodes_to_search(blocks: Blocks, lengths: np.ndarray | None) -> np.ndarray:
    """For each block, its nodes or, if it is to be folded, the fewer nodes that would cost as much."""
    sizes, firsts = np.diff(blocks.bounds), blocks.bounds[:-1]
    left = np.add.reduceat(chain_neighbours(blocks.starts, blocks.targets) < 2, firsts) + 1  # a ring keeps one node
    is_folded = (sizes >= FEWEST_NODES_TO_FOLD) & (left <= MOST_LEFT_BY_FOLDING * sizes)
    if lengths is not None:  # folding cannot count links of length zero
        first_entries = blocks.starts[firsts]
        is_folded &= np.minimum.reduceat(lengths, first_entries) > NEGLIGIBLE * np.add.reduceat(lengths, first_entries)
    return np.where(is_folded, left, sizes)


def _score_unfolded(blocks: Adjacency, lengths: np.ndarray | None, weights: np.ndarray, of_links: bool) -> np.ndarray:
    return search_scores(blocks, lengths, weights, None, of_links)


def _score_folded(block: Adjacency, lengths: np.ndarray | None, weights: np.ndarray, of_links: bool) -> np.ndarray:
    folded = fold(block, np.ones(len(block.targets)) if lengths is None else lengths, weights)
    flows = np.zeros(len(block.targets))
    flows[folded.chains.entries] = link_flows(folded)
    if of_links:
        return flows
    # A path that passes a node uses two of its links. The node's own pairs, to it and from it, each use one.
    on_its_links = np.bincount(block.origins, flows) + np.bincount(block.targets, flows)
    passing = on_its_links / 2 - weights * (weights.sum() - weights)
    return np.where(passing < ROUNDING * on_its_links, 0, passing)


def _checked(scores: np.ndarray) -> np.ndarray:
    if not isfinite(np.add.reduce(scores)):
        raise InputError("betweenness is out of reach: some pair has more than 1e308 shortest paths")
    return scores


@kernel
def _add_at(scores: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    """As `np.add.at`, whose start alone takes a tenth of a step in a small network."""
    for index, place in enumerate(places):
        scores[place] += values[index]
