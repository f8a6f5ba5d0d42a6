"""Families with the traits of real networks that the paper's nine lack: leaves, space, modules and cliques.

Each network draws its own shape parameters. Their ranges are wide on purpose and fit no network in particular,
so that a predictor which is trained on these families has met many shapes.
"""

from itertools import combinations

import numpy as np
from numpy.random import Generator

from netfray.networks.generators.arcs import NO_ARCS, distinct, log_uniform, top_up, zipf_chances
from netfray.networks.generators.directions import with_directions

# A construction may not be able to supply every edge. After this many rounds of drawing, `generate` adds the rest.
MAX_ROUNDS = 30

# The share of the networks that have each trait.
SHARE_CUBIC = 0.4  # of the lattices with more than two edges per node
SHARE_WRAPPED = 0.25  # of the lattices
SHARE_WITH_BACKBONE = 0.65  # of the geometric ones
SHARE_WITHOUT_ISOLATES = 0.5  # of the bipartite and the power-law ones
SHARE_WITH_SEPARATE_HUBS = 0.3  # of the power-law ones: the hubs among the tails are not those among the heads


@with_directions
def tree(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Grow a tree, which may be a long chain or a bush with hubs, and close a few cycles."""
    parents = _grow_tree(nodes, copying=rng.uniform(0, 0.8), memory=log_uniform(3, 30 * nodes, rng), rng=rng)
    return _close_cycles(parents, np.ones(nodes, bool), edges, rng)


@with_directions
def hub_and_leaf(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Grow a tree in which a few hubs hold many of the nodes as leaves. Some small parts may lie apart."""
    hubs = min(nodes, int(log_uniform(1, 30, rng)))
    parents = _grow_tree(nodes, copying=rng.uniform(0.2, 0.9), memory=nodes, rng=rng)

    tosses = rng.random(nodes)
    share_at_hubs = rng.uniform(0.1, 0.95)
    is_at_hub = (tosses < share_at_hubs) & (np.arange(nodes) >= hubs)
    parents[is_at_hub] = rng.choice(hubs, is_at_hub.sum(), p=zipf_chances(hubs, rng.uniform(0, 2)))

    tosses = rng.random(nodes)
    share_cut_off = 0.1 * rng.random() ** 3  # up to a tenth, and mostly far less
    return _close_cycles(parents, tosses > share_cut_off, edges, rng)


def _grow_tree(nodes: int, copying: float, memory: float, rng: Generator) -> np.ndarray:
    """Give each node a parent: one of the last `memory` nodes or, with probability `copying`, that node's parent."""
    arrivals = np.arange(nodes)
    steps_back = 1 + (rng.random(nodes) * np.minimum(arrivals, memory)).astype(int)
    parents = np.maximum(0, arrivals - steps_back)
    for node in np.flatnonzero(rng.random(nodes) < copying):
        parents[node] = parents[parents[node]]
    return parents


def _close_cycles(parents: np.ndarray, keeps_parent: np.ndarray, edges: int, rng: Generator) -> np.ndarray:
    """Link nodes to their parents. Further edges lead to a grandparent, or join two nodes drawn by degree."""
    tree_arcs = np.column_stack([np.arange(len(parents)), parents])
    share_to_grandparent = rng.random() ** 2

    def draw(count: int) -> np.ndarray:
        tails, heads = rng.choice(tree_arcs.ravel(), (2, count))
        is_to_grandparent = rng.random(count) < share_to_grandparent
        return np.column_stack([tails, np.where(is_to_grandparent, parents[parents[tails]], heads)])

    return top_up(distinct(tree_arcs[keeps_parent], False), edges, False, draw, MAX_ROUNDS)


@with_directions
def lattice(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Make a square lattice, open or wrapped. Where more edges are wanted, it is triangular or cubic."""
    is_cubic = edges > 2 * nodes and rng.random() < SHARE_CUBIC
    dimensions = 3 if is_cubic else 2
    width = max(2, round(nodes ** (1 / dimensions) * rng.uniform(0.5, 1)))
    is_wrapped = rng.random() < SHARE_WRAPPED

    def arcs_along(step: int) -> np.ndarray:
        """Link each node to the one `step` further on, in random order. The nodes are numbered row by row."""
        tails = np.arange(nodes)
        arcs = np.column_stack([tails, (tails + step) % nodes])
        if not is_wrapped:
            stays_inside = (tails + step < nodes) & (tails % width + step % width < width)
            arcs = arcs[stays_inside]
        return rng.permutation(arcs)

    square = np.concatenate([arcs_along(1), arcs_along(width)])
    if is_cubic:
        return np.concatenate([square, arcs_along(width * width)])
    diagonals = arcs_along(width + 1)
    return np.concatenate([square, diagonals[: max(0, edges - len(square))]])


@with_directions
def geometric(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Link near points in the plane, often on top of a spanning tree, as in roads and power grids."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import KDTree

    points = rng.random((nodes, 2)) ** rng.uniform(1, 2)  # a power above 1 crowds them toward one corner
    nearest_count = min(nodes, 4 * edges // nodes + 12)  # well above the mean degree; the first is the point itself
    lengths, nearest = KDTree(points).query(points, range(2, nearest_count + 1))
    pairs = np.column_stack([np.repeat(np.arange(nodes), nearest.shape[1]), nearest.ravel()])
    costs = lengths.ravel() * rng.lognormal(0, rng.uniform(0, 1.2), lengths.size)

    backbone = NO_ARCS
    if rng.random() < SHARE_WITH_BACKBONE:
        spanning_tree = minimum_spanning_tree(coo_array((costs, pairs.T), (nodes, nodes)))
        backbone = np.column_stack(spanning_tree.nonzero())
    shortcut_count = int(0.03 * edges * rng.random() ** 3)  # up to 3% of the edges, and mostly far fewer
    shortcuts = rng.integers(nodes, size=(shortcut_count, 2))
    return distinct(np.concatenate([backbone, shortcuts, pairs[np.argsort(costs)]]), False)[:edges]


@with_directions
def modular(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Draw a degree-corrected block model whose modules differ in size."""
    modules = int(log_uniform(2, max(2, 1.5 * nodes**0.5), rng))
    module_of = np.sort(rng.choice(modules, nodes, p=zipf_chances(modules, rng.random())))
    weights = rng.lognormal(0, rng.uniform(0, 1.4), nodes)
    mixing = log_uniform(0.01, 0.5, rng)  # the share of the edges that ignore the modules

    # The weights lie end to end on a line, module by module. A uniform point in any stretch picks a node by weight.
    bounds = np.concatenate([[0], np.cumsum(weights)])
    module_start = bounds[np.searchsorted(module_of, module_of, "left")]
    module_end = bounds[np.searchsorted(module_of, module_of, "right")]

    def draw(count: int) -> np.ndarray:
        tails, heads_anywhere = np.searchsorted(bounds[1:], rng.uniform(0, bounds[-1], (2, count)))
        heads_within = np.searchsorted(bounds[1:], rng.uniform(module_start[tails], module_end[tails]))
        return np.column_stack([tails, np.where(rng.random(count) < mixing, heads_anywhere, heads_within)])

    return top_up(NO_ARCS, edges, False, draw, MAX_ROUNDS)


@with_directions
def clustered(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Draw overlapping cliques, as of co-authors. A clique's members mostly lie near one another on a ring."""
    activity = rng.lognormal(0, rng.uniform(0.3, 1.3), nodes)
    bounds = np.cumsum(activity) / activity.sum()  # each node takes a stretch of the ring as long as its activity
    mean_size = rng.uniform(1, 1 + edges / nodes)
    stranger_share = log_uniform(0.005, 0.5, rng)
    spread = log_uniform(1, 6, rng) * mean_size / nodes

    def draw_members(size: int) -> list[int]:
        is_stranger = rng.random(size) < stranger_share
        anywhere = rng.random(size)
        nearby = rng.normal(rng.random(), spread, size)
        places = np.where(is_stranger, anywhere, nearby) % 1
        return np.searchsorted(bounds[:-1], places).tolist()

    def draw(count: int) -> np.ndarray:
        pairs: list[tuple[int, int]] = []
        for size in 1 + np.minimum(rng.geometric(1 / mean_size, count // 2 + 1), nodes):
            pairs += combinations(draw_members(size), 2)
            if len(pairs) > count:
                break
        return np.array(pairs)

    return top_up(NO_ARCS, edges, False, draw, MAX_ROUNDS)


@with_directions
def bipartite(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Link two sides of unequal size, each with its own spread of degrees."""
    left = max(1, int(nodes * rng.uniform(0.1, 0.5)))
    tail_chances, head_chances = np.zeros((2, nodes))
    tail_chances[:left] = zipf_chances(left, rng.uniform(0, 0.9))
    head_chances[left:] = zipf_chances(nodes - left, rng.uniform(0, 0.9))
    return _draw_ends(tail_chances, head_chances, edges, rng)


@with_directions
def power_law(nodes: int, edges: int, rng: Generator) -> np.ndarray:
    """Draw Chung and Lu's model, with one exponent for the tails and another for the heads."""
    tail_chances = zipf_chances(nodes, rng.uniform(0.1, 1.1))
    head_chances = zipf_chances(nodes, rng.uniform(0.1, 1.1))
    if rng.random() < SHARE_WITH_SEPARATE_HUBS:
        head_chances = rng.permutation(head_chances)
    return _draw_ends(tail_chances, head_chances, edges, rng)


def _draw_ends(tail_chances: np.ndarray, head_chances: np.ndarray, edges: int, rng: Generator) -> np.ndarray:
    """Draw each edge's two ends with these chances. In some networks, every node first gets one edge."""
    nodes = len(tail_chances)

    def draw(count: int) -> np.ndarray:
        tails = rng.choice(nodes, count, p=tail_chances)
        heads = rng.choice(nodes, count, p=head_chances)
        return np.column_stack([tails, heads])

    arcs = NO_ARCS
    if rng.random() < SHARE_WITHOUT_ISOLATES:
        heads = rng.choice(nodes, nodes, p=head_chances)
        tails = rng.choice(nodes, nodes, p=tail_chances)
        partners = np.where(tail_chances > 0, heads, tails)  # a node that is never a tail gets a tail as its partner
        arcs = distinct(np.column_stack([np.arange(nodes), partners]), False)
    return top_up(arcs, edges, False, draw, MAX_ROUNDS)
