"""Whether a network looks the same from most of its nodes, as a lattice, a hypercube or a fat-tree does.

There the exact attack follows a pattern that only exact ties can keep up, and sampling breaks it.
"""

import numpy as np

from netfray.networks.network import Network

ROUNDS = 3  # of colour refinement, after the degrees
MOST_COLOURS = 64  # a cubic lattice has 35, and a generated road network of a thousand nodes has hundreds
LEAST_NODES_PER_COLOUR = 8


def is_symmetric(net: Network) -> bool:
    """Nodes have one colour if their neighbourhoods of a few steps look alike. Directions are ignored."""
    links, rng = net.neighbours, np.random.default_rng(0)
    most_colours = min(MOST_COLOURS, net.num_nodes // LEAST_NODES_PER_COLOUR)
    signatures = np.zeros(net.num_nodes)
    for _ in range(ROUNDS + 1):
        _, colours = np.unique(signatures, return_inverse=True)
        if colours.max() >= most_colours:
            return False
        own_keys, neighbours_keys = rng.integers(2**24, size=(2, colours.max() + 1))[:, colours]  # their sums are exact
        signatures = own_keys + np.bincount(links.origins, neighbours_keys[links.targets], net.num_nodes)
    return len(np.unique(signatures)) <= most_colours
