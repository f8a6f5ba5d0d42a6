"""Random networks by family.

A family is a function of (nodes, edges, directed, rng) that returns arcs. `generate` then adds or deletes
random edges until the count is exact, and shuffles the node ids.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.errors import InputError, choose, require_count
from netfray.networks.generators import paper, realistic
from netfray.networks.generators.arcs import distinct, top_up
from netfray.networks.network import Network, require_room

MAX_EDGES = 200_000_000


class Family(NamedTuple):
    title: str
    build: Callable[[int, int, bool, Generator], np.ndarray]
    edges_per_node: tuple[float, float]  # the range that a study draws from


FAMILIES = {
    "er": Family("Erdős-Rényi", paper.erdos_renyi, (3, 6)),
    "ba": Family("Barabási-Albert", paper.barabasi_albert, (3, 6)),
    "sf": Family("scale-free", paper.scale_free, (3, 6)),
    "os": Family("onion-like", paper.onion, (3, 6)),
    "sw_nw": Family("Newman-Watts", paper.newman_watts, (2.5, 5)),
    "sw_ws": Family("Watts-Strogatz", paper.watts_strogatz, (2.5, 5)),
    "qs": Family("q-snapback", paper.q_snapback, (3, 6)),
    "rt": Family("random triangles", paper.random_triangles, (1.5, 3)),
    "rh": Family("random hexagons", paper.random_hexagons, (2, 4)),
    "tree": Family("tree-like", realistic.tree, (1, 1.4)),
    "hub": Family("hub-and-leaf", realistic.hub_and_leaf, (1, 2.5)),
    "lattice": Family("lattice", realistic.lattice, (1.2, 3)),
    "geometric": Family("geometric", realistic.geometric, (1.05, 5)),
    "modular": Family("modular", realistic.modular, (1.5, 16)),
    "clustered": Family("clustered", realistic.clustered, (1, 8)),
    "bipartite": Family("bipartite", realistic.bipartite, (1, 8)),
    "power_law": Family("power-law", realistic.power_law, (0.8, 20)),
}


def generate(
    family: str, nodes: int, edges_per_node: float, directed: bool = False, seed: int | Generator = 0
) -> Network:
    """A random network of `family` with exactly round(nodes * edges_per_node) edges and no self-loops."""
    build = choose("family", family, FAMILIES).build
    require_count("nodes", nodes)
    require_room(nodes)
    most = min(nodes * (nodes - 1) // 2, MAX_EDGES)
    if not 0 <= nodes * edges_per_node < most + 0.5:
        raise InputError(f"edges_per_node must be from 0 to {most / nodes:g} for {nodes:,} nodes")
    if not isinstance(seed, Generator):
        require_count("seed", seed, least=0)
    edges, rng = round(nodes * edges_per_node), np.random.default_rng(seed)
    arcs = distinct(build(nodes, edges, directed, rng), directed)
    if len(arcs) > edges:
        arcs = rng.choice(arcs, edges, replace=False)
    arcs = top_up(arcs, edges, directed, lambda count: rng.integers(nodes, size=(count, 2)))
    return Network.from_edges(rng.permutation(nodes)[arcs], nodes, directed)
