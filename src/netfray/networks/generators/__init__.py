"""Random networks by family.

A family is a function of (nodes, edges, directed, rng) that returns arcs. `generate` then adds or deletes
random edges until the count is exact, and shuffles the node ids.

`ws_flex` and `static_scale_free` have parameters of their own, so they are modules here and not families.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.errors import InputError, choose, require_count
from netfray.networks.generators import engineered, paper, realistic
from netfray.networks.generators.arcs import distinct, random_generator, top_up_at_random
from netfray.networks.network import Network, require_room
from netfray.seeds import Seed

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
    "regular": Family("regular", engineered.regular, (1, 6)),
    "layered": Family("layered", engineered.layered, (1.5, 8)),
    "road": Family("road-like", engineered.road, (1.02, 1.6)),
}


def generate(family: str, nodes: int, edges_per_node: float, directed: bool = False, seed: Seed = 0) -> Network:
    """Draw a random network of a family, with an exact number of edges and no self-loops.

    Parameters
    ----------
    family : str
        One of the LFR-CNN paper's families: "er", "ba", "sf", "os", "sw_nw", "sw_ws", "qs", "rt" or "rh". Or one
        with the traits of real networks: "tree", "hub", "lattice", "geometric", "modular", "clustered", "bipartite",
        "power_law", "regular", "layered" or "road".
    nodes : int
    edges_per_node : float
        The network has round(nodes * edges_per_node) edges, so its mean degree is twice this.
    directed : bool
    seed : int, numpy.random.Generator or None

    Returns
    -------
    Network
        Its nodes are shuffled, so an index says nothing about a node's place in the network.

    Examples
    --------
    >>> netfray.generate("ba", nodes=500, edges_per_node=3, seed=1)
    <Network: 500 nodes, 1,500 edges, undirected>
    """
    build = choose("family", family, FAMILIES).build
    require_count("nodes", nodes)
    require_room(nodes)
    most_edges = min(nodes * (nodes - 1) // 2, MAX_EDGES)
    if not 0 <= nodes * edges_per_node < most_edges + 0.5:
        raise InputError(f"edges_per_node must be from 0 to {most_edges / nodes:g} for {nodes:,} nodes")
    edges = round(nodes * edges_per_node)
    rng = random_generator(seed)

    arcs = distinct(build(nodes, edges, directed, rng), directed)
    if len(arcs) > edges:
        arcs = rng.choice(arcs, edges, replace=False)
    arcs = top_up_at_random(arcs, nodes, edges, directed, rng)
    return Network.from_edges(rng.permutation(nodes)[arcs], nodes, directed)
