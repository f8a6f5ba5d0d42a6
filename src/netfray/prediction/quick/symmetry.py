"""Whether a network looks the same from most of its nodes, as a lattice, a hypercube or a fat-tree does.

There the exact attack follows a pattern that only exact ties can keep up, and sampling breaks it.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from netfray.networks.network import Network

ROUNDS = 4  # of colour refinement; the first gives the degrees
MOST_COLOURS = 64  # a cubic lattice has 35, and a generated road network of a thousand nodes has hundreds
LEAST_NODES_PER_COLOUR = 8
ROUNDS_FOR_TIERS = 8  # a fat-tree's four tiers are known after three


def is_symmetric(net: Network) -> bool:
    """Whether few colours remain, if nodes have one colour where their neighbourhoods of a few steps look alike."""
    most_colours = min(MOST_COLOURS, net.num_nodes // LEAST_NODES_PER_COLOUR)
    return all(count <= most_colours for count in islice(_colour_counts(net), ROUNDS))


def has_tiers(net: Network) -> bool:
    """Whether a symmetric network has several kinds of node, within which all are alike.

    A lattice has not: each round tells one more layer from its rim.
    """
    counts = islice(_colour_counts(net), ROUNDS_FOR_TIERS)
    return is_symmetric(net) and any(1 < before == after for before, after in pairwise(counts))


def _colour_counts(net: Network) -> Iterator[int]:
    """The number of colours after each round of colour refinement. Directions are ignored."""
    links, rng = net.neighbours, np.random.default_rng(0)
    colours = np.zeros(net.num_nodes, np.int64)
    while True:
        own_keys, neighbours_keys = rng.integers(2**24, size=(2, colours.max() + 1))[:, colours]  # their sums are exact
        signatures = own_keys + np.bincount(links.origins, neighbours_keys[links.targets], net.num_nodes)
        distinct, colours = np.unique(signatures, return_inverse=True)
        yield len(distinct)
