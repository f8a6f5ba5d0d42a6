"""The nine synthetic families of Lou et al., "A Learning Convolutional Neural Network Approach for Network
Robustness Prediction" (arXiv 2203.10552).

A family is a function of (nodes, edges, directed, rng) that returns arcs. `generate` then adds or deletes
random edges until the count is exact, and shuffles the node ids.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import kernel
from netfray.errors import InputError, choose, require_count
from netfray.networks.network import Network, pair_keys, require_room

MAX_EDGES = 200_000_000
NO_ARCS = np.empty((0, 2), np.int64)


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
    arcs = _distinct(build(nodes, edges, directed, rng), directed)
    if len(arcs) > edges:
        arcs = rng.choice(arcs, edges, replace=False)
    arcs = _top_up(arcs, edges, directed, lambda count: rng.integers(nodes, size=(count, 2)))
    return Network.from_edges(rng.permutation(nodes)[arcs], nodes, directed)


def _distinct(arcs: np.ndarray, directed: bool) -> np.ndarray:
    """The first of each edge, in order, without self-loops."""
    arcs = arcs[arcs[:, 0] != arcs[:, 1]]
    return arcs[np.sort(np.unique(pair_keys(arcs, directed), return_index=True)[1])]


def _top_up(arcs: np.ndarray, edges: int, directed: bool, draw: Callable[[int], np.ndarray]) -> np.ndarray:
    """Append drawn arcs until `edges` of them are distinct."""
    while len(arcs) < edges:
        drawn = draw(edges - len(arcs) + edges // 4 + 16)
        arcs = _distinct(np.concatenate([arcs, drawn]), directed)[:edges]
    return arcs


def erdos_renyi(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Uniformly random pairs, which is what `generate` adds to an empty network."""
    return NO_ARCS


def barabasi_albert(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """A seed clique, then arrivals that attach in proportion to degree; directions by coin."""
    clique = min(nodes, max(2, math.ceil(edges / nodes) + 1))
    seed_arcs = np.column_stack(np.triu_indices(clique, 1))
    spread = np.linspace(0, max(0, edges - len(seed_arcs)), nodes - clique + 1).round().astype(np.int64)
    arcs = _attach(seed_arcs.ravel(), clique, np.diff(spread), rng).reshape(-1, 2)
    return np.where(rng.random((len(arcs), 1)) < 0.5, arcs, arcs[:, ::-1])


@kernel
def _attach(seed_ends: np.ndarray, first: int, links: np.ndarray, rng: Generator) -> np.ndarray:
    # A node appears in `ends` once per edge, so a uniform entry is a draw by degree.
    ends = np.concatenate((seed_ends, np.empty(2 * links.sum(), np.int64)))
    chosen_by = np.zeros(first + len(links), np.int64)
    filled = len(seed_ends)
    for node in range(first, first + len(links)):
        earlier = filled
        while filled < earlier + 2 * min(links[node - first], node):
            other = ends[int(rng.random() * earlier)]
            if chosen_by[other] != node:
                chosen_by[other] = node
                ends[filled], ends[filled + 1] = node, other
                filled += 2
    return ends[:filled]


def scale_free(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Goh's static model: both ends are drawn with weight i^-0.999."""
    weights = np.arange(1, nodes + 1) ** -0.999
    weights /= weights.sum()
    return _top_up(NO_ARCS, edges, directed, lambda count: rng.choice(nodes, (count, 2), p=weights))


def onion(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """`scale_free`, then 2N degree-preserving swaps that each raise the assortativity."""
    arcs = scale_free(nodes, edges, directed, rng)
    if edges > 1:
        _swap_toward_assortativity(arcs, np.bincount(arcs.ravel(), minlength=nodes), directed, rng)
    return arcs


@kernel
def _swap_toward_assortativity(arcs: np.ndarray, degrees: np.ndarray, directed: bool, rng: Generator) -> None:
    def key(tail: int, head: int) -> int:
        return tail << 32 | head if directed or tail < head else head << 32 | tail

    taken = {key(arcs[arc, 0], arcs[arc, 1]): True for arc in range(len(arcs))}
    swaps_left = 2 * len(degrees)
    for _ in range(100 * swaps_left):  # a small or dense network may have no such swap left
        one, two = int(rng.random() * len(arcs)), int(rng.random() * len(arcs))
        a, b, c, d = arcs[one, 0], arcs[one, 1], arcs[two, 0], arcs[two, 1]
        if not directed and rng.random() < 0.5:
            c, d = d, c
        gain = (degrees[a] - degrees[c]) * (degrees[d] - degrees[b])
        if gain <= 0 or a == d or c == b or key(a, d) in taken or key(c, b) in taken:
            continue
        del taken[key(a, b)], taken[key(c, d)]
        taken[key(a, d)] = taken[key(c, b)] = True
        arcs[one, 1], arcs[two, 0], arcs[two, 1] = d, c, b
        swaps_left -= 1
        if swaps_left == 0:
            return


def newman_watts(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """A ring with arcs to the next two nodes; `generate` adds the shortcuts."""
    tails = np.repeat(np.arange(nodes), 2)
    return np.column_stack([tails, (tails + np.tile([1, 2], nodes)) % nodes])


def watts_strogatz(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """The same ring, less one edge for every ten shortcuts."""
    ring = newman_watts(nodes, edges, directed, rng)
    return rng.permutation(ring)[max(0, round((edges - len(ring)) / 10)) :]


def q_snapback(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """A chain, and equally likely arcs that point at least two nodes back."""

    def snapbacks(count: int) -> np.ndarray:
        arcs = np.sort(rng.integers(nodes, size=(count, 2)))[:, ::-1]
        return arcs[arcs[:, 0] - arcs[:, 1] >= 2]

    return _top_up(np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)]), edges, directed, snapbacks)


def _glue_cycles(nodes: int, length: int, rng: Generator) -> list[list[tuple[int, int]]]:
    """Each node's arcs, after directed cycles of `length` were closed over existing arcs one by one."""
    incident: list[list[tuple[int, int]]] = [[] for _ in range(nodes)]

    def add_path(path: list[int]) -> None:
        for arc in pairwise(path):
            incident[arc[0]].append(arc)
            incident[arc[1]].append(arc)

    add_path([*range(min(length, nodes)), 0])
    arrivals = range(length, nodes, length - 2)
    for first, (which_node, which_arc) in zip(arrivals, rng.random((len(arrivals), 2)).tolist(), strict=True):
        arcs = incident[int(which_node * first)]
        tail, head = arcs[int(which_arc * len(arcs))]
        add_path([head, *range(first, min(first + length - 2, nodes)), tail])
    return incident


def _each_once(incident: list[list[tuple[int, int]]], directed: bool) -> np.ndarray:
    return _distinct(np.array([arc for arcs in incident for arc in arcs]), directed)


def random_triangles(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Directed triangles glued edge to edge; further triangles join an arc to a random node."""
    incident = _glue_cycles(nodes, 3, rng)

    def triangles(count: int) -> np.ndarray:
        around = [incident[node] for node in rng.integers(nodes, size=count)]
        picks = rng.integers([len(arcs) for arcs in around])
        tails, heads = np.array([arcs[pick] for arcs, pick in zip(around, picks, strict=True)]).T
        thirds = rng.integers(nodes, size=count)
        return np.column_stack([heads, thirds, thirds, tails]).reshape(-1, 2)

    return _top_up(_each_once(incident, directed), edges, directed, triangles)


def random_hexagons(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Directed hexagons glued edge to edge; further hexagons run through random nodes."""

    def hexagons(count: int) -> np.ndarray:
        corners = rng.integers(nodes, size=(count // 6 + 1, 6))
        return np.column_stack([corners.ravel(), np.roll(corners, -1, axis=1).ravel()])

    return _top_up(_each_once(_glue_cycles(nodes, 6, rng), directed), edges, directed, hexagons)


class Family(NamedTuple):
    title: str
    build: Callable[[int, int, bool, Generator], np.ndarray]
    edges_per_node: tuple[float, float]  # the paper's range


FAMILIES = {
    "er": Family("Erdős-Rényi", erdos_renyi, (3, 6)),
    "ba": Family("Barabási-Albert", barabasi_albert, (3, 6)),
    "sf": Family("scale-free", scale_free, (3, 6)),
    "os": Family("onion-like", onion, (3, 6)),
    "sw_nw": Family("Newman-Watts", newman_watts, (2.5, 5)),
    "sw_ws": Family("Watts-Strogatz", watts_strogatz, (2.5, 5)),
    "qs": Family("q-snapback", q_snapback, (3, 6)),
    "rt": Family("random triangles", random_triangles, (1.5, 3)),
    "rh": Family("random hexagons", random_hexagons, (2, 4)),
}
