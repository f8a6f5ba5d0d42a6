"""The nine families of the LFR-CNN paper (Lou et al., arXiv 2203.10552)."""

import math
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from netfray.compute import kernel
from netfray.networks.generators.arcs import NO_ARCS, distinct, top_up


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
    return top_up(NO_ARCS, edges, directed, lambda count: rng.choice(nodes, (count, 2), p=weights))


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

    return top_up(np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)]), edges, directed, snapbacks)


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
    return distinct(np.array([arc for arcs in incident for arc in arcs]), directed)


def random_triangles(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Directed triangles glued edge to edge; further triangles join an arc to a random node."""
    incident = _glue_cycles(nodes, 3, rng)

    def triangles(count: int) -> np.ndarray:
        around = [incident[node] for node in rng.integers(nodes, size=count)]
        picks = rng.integers([len(arcs) for arcs in around])
        tails, heads = np.array([arcs[pick] for arcs, pick in zip(around, picks, strict=True)]).T
        thirds = rng.integers(nodes, size=count)
        return np.column_stack([heads, thirds, thirds, tails]).reshape(-1, 2)

    return top_up(_each_once(incident, directed), edges, directed, triangles)


def random_hexagons(nodes: int, edges: int, directed: bool, rng: Generator) -> np.ndarray:
    """Directed hexagons glued edge to edge; further hexagons run through random nodes."""

    def hexagons(count: int) -> np.ndarray:
        corners = rng.integers(nodes, size=(count // 6 + 1, 6))
        return np.column_stack([corners.ravel(), np.roll(corners, -1, axis=1).ravel()])

    return top_up(_each_once(_glue_cycles(nodes, 6, rng), directed), edges, directed, hexagons)
