"""Pairs of layers for tests, and their mutually connected components by SciPy."""

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from netfray import Network
from netfray.cascades.coupled import Coupled
from netfray.cascades.mechanism import Settings
from netfray.networks.naming import Naming


def couple(first, second):
    return Coupled(Naming(first), Settings(layer=second))


def random_layer(nodes, mean_degree, rng):
    return Network.from_edges(rng.integers(nodes, size=(round(nodes * mean_degree / 2), 2)), nodes)


@st.composite
def layer_pairs(draw, most_nodes=30):
    """The layers may share links, and may have directions, self-loops and parallel links."""
    nodes = draw(st.integers(1, most_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shared = rng.integers(nodes, size=(draw(st.sampled_from([0, nodes])), 2))
    layers = []
    for _ in range(2):
        own = rng.integers(nodes, size=(round(nodes * draw(st.sampled_from([0.3, 1.5, 2, 4]))), 2))
        ends = np.concatenate([shared, own])
        ids = range(len(ends)) if draw(st.booleans()) else None
        layers.append(Network.from_edges(ends, nodes, directed=draw(st.booleans()), ids=ids))
    return layers


def mutual_groups(first, second, nodes, removed=()):
    """Each node's group, from each layer's (links, 2) ends. A removed node is a group of its own."""
    groups = np.zeros(nodes, int)
    groups[np.asarray(removed, int)] = 1 + np.arange(len(removed))
    while True:
        before = len(set(groups))
        for ends in (first, second):
            within = ends[groups[ends[:, 0]] == groups[ends[:, 1]]]
            matrix = coo_array((np.ones(len(within)), within.T), shape=(nodes, nodes))
            count, groups = connected_components(matrix, directed=False)
        if count == before:
            return groups
