"""Families of networks that were built to a plan: regular ones, layered ones and roads.

As in realistic.py, each network draws its own shape parameters from wide ranges.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from netfray.networks.generators.arcs import distinct, log_uniform
from netfray.networks.generators.directions import with_directions

LEAST_JUNCTIONS = 3  # one triangle


@with_directions
def regular(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Link all nodes alike, as in a ring, a torus, a hypercube or a ring with chords.

    Each round gives every node one more link of the same kind. Only the last round may be cut short.
    """
    everyone = np.arange(nodes)
    rounds = np.arange(2 * math.ceil(edges / nodes) + 2)  # enough even if each round gives every link twice
    match rng.choice(["ring", "torus", "hypercube", "chords"]):
        case "ring":
            partners = everyone + rounds[:, None] + 1
        case "torus":
            dimensions = math.ceil(edges / nodes)
            steps = np.round(nodes ** (rounds[:dimensions] / dimensions)).astype(int)
            partners = everyone + steps[:, None]
        case "hypercube":
            bits = rounds[: (nodes - 1).bit_length()]
            partners = everyone ^ (1 << bits[:, None])
            partners = np.where(partners < nodes, partners, everyone)  # the self-loops are dropped below
        case _:
            partners = everyone + np.append(1, rng.integers(1, nodes, len(rounds)))[:, None]
    arcs = np.column_stack([np.tile(everyone, len(partners)), partners.ravel() % nodes])
    return distinct(arcs, False)[:edges]


@with_directions
def layered(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Link each layer to the next: at random, as in a feed-forward network, or in full blocks, as in a fat-tree."""
    num_layers = min(nodes, int(log_uniform(3, max(3, nodes**0.5), rng)))
    widths = np.geomspace(log_uniform(1, 8, rng), 1, num_layers)
    spare_nodes = nodes - num_layers
    bounds = np.round(spare_nodes * widths.cumsum() / widths.sum()).astype(int) + np.arange(1, num_layers + 1)
    layers = np.split(np.arange(nodes), bounds[:-1])
    fan_out = math.ceil(edges / (nodes - len(layers[-1])))
    has_blocks = rng.random() < 0.5

    arcs = []
    for depth, (lower, upper) in enumerate(pairwise(layers)):
        places = np.arange(len(lower))[:, None]
        blocks = max(1, len(upper) // fan_out)
        if not has_blocks:
            heads = rng.integers(len(upper), size=(len(lower), fan_out))
        elif depth % 2:  # neighbours go to different blocks, which joins the blocks of the layer below
            heads = places % blocks * fan_out + np.arange(fan_out)
        else:
            heads = places * blocks // len(lower) * fan_out + np.arange(fan_out)
        arcs.append(np.column_stack([np.repeat(lower, fan_out), upper[heads.ravel() % len(upper)]]))
    return np.concatenate(arcs)


@with_directions
def road(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Join junctions in the plane by roads that do not cross. The other nodes lie along the roads, in chains."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import Delaunay

    cycles = max(0, edges - nodes + 1)
    junctions = min(nodes, max(LEAST_JUNCTIONS, round(cycles * rng.uniform(1.2, 4))))
    points = rng.random((junctions, 2)) ** rng.uniform(1, 2) * [1, rng.uniform(1, 4)]
    triangles = Delaunay(points).simplices
    sides = distinct(np.concatenate([triangles[:, [0, 1]], triangles[:, [1, 2]], triangles[:, [2, 0]]]), False)
    lengths = np.linalg.norm(points[sides[:, 0]] - points[sides[:, 1]], axis=1)
    costs = lengths * rng.lognormal(0, rng.uniform(0, 1), len(sides))

    backbone = np.column_stack(minimum_spanning_tree(coo_array((costs, sides.T), (junctions,) * 2)).nonzero())
    roads = distinct(np.concatenate([backbone, sides[np.argsort(costs)]]), False)[: junctions - 1 + cycles]
    return _subdivide(roads, rng.integers(len(roads), size=nodes - junctions), junctions)


def _subdivide(roads: np.ndarray, road_of_node: np.ndarray, first_node: int) -> np.ndarray:
    """Turn each road into a chain through its own new nodes, which are numbered from `first_node`."""
    numbers = np.arange(len(roads))
    owners = np.concatenate([numbers, road_of_node, numbers])
    stops = np.concatenate([roads[:, 0], first_node + np.arange(len(road_of_node)), roads[:, 1]])
    road_by_road = np.argsort(owners, kind="stable")
    owners, stops = owners[road_by_road], stops[road_by_road]
    return np.column_stack([stops[:-1], stops[1:]])[owners[:-1] == owners[1:]]
