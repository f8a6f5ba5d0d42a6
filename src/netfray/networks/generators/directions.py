"""Directions for the families whose construction has none."""

from collections.abc import Callable
from functools import wraps

import numpy as np
from numpy.random import Generator

from netfray.networks.generators.arcs import NO_ARCS, distinct

type UndirectedFamily = Callable[[int, int, Generator], np.ndarray]

SHARE_WITH_MUTUAL_LINKS = 0.4  # of the directed networks


def with_directions(build: UndirectedFamily) -> Callable[[int, int, bool, Generator], np.ndarray]:
    """Let an undirected construction make directed networks too.

    Their directions range from a coin toss for each edge to all one way, and some have many mutual links.
    """

    @wraps(build)
    def family(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
        if nodes < 3 or edges == 0:
            return NO_ARCS
        if not directed:
            return build(nodes, edges, rng)

        most_mutual = np.clip(edges - nodes, 0, edges // 2)  # so that one linked pair per node is left
        mutual = int(most_mutual * rng.random())
        if rng.random() >= SHARE_WITH_MUTUAL_LINKS:
            mutual = 0
        pairs = distinct(build(nodes, edges - mutual, rng), False)
        pairs = rng.permutation(pairs)[: edges - mutual]

        tosses = rng.random((len(pairs), 1))
        forward_share = rng.choice([0.5, 0.5, 0, 1, rng.random()])
        arcs = np.where(tosses < forward_share, pairs, pairs[:, ::-1])
        return np.concatenate([arcs, arcs[:mutual, ::-1]])

    return family
