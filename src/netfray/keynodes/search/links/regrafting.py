"""Simulated annealing of the hierarchy of clusters that an order of links makes.

A move prunes one cluster from the tree and grafts it on beside another, drawn with Boltzmann's weights from all that
hold one of its neighbours.

For the largest component, each link pays the mass of the cluster whose split removes it. That sum is Dasgupta's cost
of a hierarchy (STOC 2016), and differs from R only by constants. For the pairs, a move is judged by the score's
slopes at the time of each split: a link pays the pairs that are then left, and a pair pays the cost spent by then.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import borrowing_kernel, check_for_interrupt, copy_into, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.jobs import log_uniform
from netfray.keynodes.search.links.hierarchy import by_merges, joining_steps
from netfray.keynodes.search.links.weighted import COST_RANGE, Piece, WeightedGraph
from netfray.keynodes.search.scheduling import by_gain_per_cost
from netfray.keynodes.search.swapping import HOPELESS
from netfray.keynodes.splits import NO_PARENT
from netfray.networks.union_find import find_root, singletons

NONE = -1

# These were set by trials on generated networks.
USUAL_STAGES, MOST_STAGES = 20, 200
LEAST_STAGE_WORK, STAGE_WORK = 80, 1_000  # for each vertex; the first is about what scheduling the splits costs
HOTTEST, COLDEST = (0.05, 0.6), 0.003  # relative to the mean price of the moved cluster's links; the first is a range
HEAVIEST_SHARES = (0.005, 0.1)  # the range of the share of all nodes beyond which the slopes misjudge a move
ALWAYS_LIGHT = 2.0  # nodes
MOST_IMBALANCE = 4  # a cluster this many times heavier than its sibling stays: it is quicker to move the sibling
MOVE_WORK, CLUSTER_WORK = 30, 6  # in links visited


class Tree(NamedTuple):
    """Clusters 0..V-1 are the vertices, and each other one is the union of two children."""

    parents: np.ndarray
    children: np.ndarray  # (clusters, 2)
    masses: np.ndarray
    cut_costs: np.ndarray  # of the links between the two children
    pairs_left: np.ndarray  # at the time of the split, if the objective is the pairs; a vertex splits last of all
    cost_spent: np.ndarray  # likewise


class Scratch(NamedTuple):
    """What one move knows about each cluster."""

    seen: np.ndarray  # the number of the last move that reached it; negative for a vertex of the moved cluster
    pull: np.ndarray  # the cost of the moved cluster's links into it
    price_above: np.ndarray  # what its ancestors would pay more if the moved cluster went beside or into it
    places: np.ndarray  # a list of clusters
    stack: np.ndarray

    @classmethod
    def new(cls, clusters: int) -> "Scratch":
        seen, places, stack = np.zeros((3, clusters), np.int64)
        return cls(seen, np.zeros(clusters), np.zeros(clusters), places, stack)


def regraft(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Anneal an order of links into one that is good once rescheduled."""
    whole = Piece.whole(problem)
    if len(whole.links) < 2:
        return order
    last_first = np.argsort(np.argsort(order)[whole.links])[::-1]
    graph, merges = whole.graph(), np.concatenate([whole.ends[last_first], _joining_components(whole)])
    tree = _grow_tree(merges, np.bincount(joining_steps(merges, whole.ends), whole.costs, len(merges)), whole.masses)

    stages = _number_of_stages(work / len(whole.masses))
    heaviest = np.inf
    if problem.of_pairs:
        heaviest = max(ALWAYS_LIGHT, log_uniform(HEAVIEST_SHARES, rng) * problem.total_size)
    hottest = log_uniform(HOTTEST, rng)
    for temperature in np.geomspace(hottest, COLDEST, stages):
        stop_if_abandoned()
        if problem.of_pairs:
            _schedule(tree)
        _anneal(graph, tree, Scratch.new(len(tree.masses)), problem.of_pairs, heaviest, temperature, work / stages, rng)
    return by_merges(problem, order, whole.links, _merges_of(tree), whole.ends)


def _number_of_stages(work_per_vertex: float) -> int:
    wanted = np.clip(work_per_vertex / STAGE_WORK, USUAL_STAGES, MOST_STAGES)
    return int(max(2, min(wanted, work_per_vertex / LEAST_STAGE_WORK)))


def _joining_components(whole: Piece) -> np.ndarray:
    """Merges that join the components at no cost. They follow a binary heap, which keeps the tree shallow."""
    _, members = np.unique(whole.components_without(np.zeros(len(whole.links), bool)), return_index=True)
    later = np.arange(len(members) - 1, 0, -1)
    return np.column_stack([members[later], members[later // 2]])


@kernel
def _grow_tree(merges: np.ndarray, cut_costs: np.ndarray, masses: np.ndarray) -> Tree:
    """The tree that these merges make. `cut_costs` has an entry per merge."""
    vertices = len(masses)
    clusters = 2 * vertices - 1
    parents, children, amounts = np.full(clusters, NONE), np.full((clusters, 2), NONE), np.zeros((3, clusters))
    tree = Tree(parents, children, np.zeros(clusters, np.int64), amounts[0], amounts[1], amounts[2])
    copy_into(tree.masses, masses)
    tops, cluster = singletons(clusters), vertices
    for row in range(len(merges)):
        first, second = find_root(tops, merges[row, 0]), find_root(tops, merges[row, 1])
        if first != second:
            tops[first] = tops[second] = tree.parents[first] = tree.parents[second] = cluster
            tree.children[cluster, 0], tree.children[cluster, 1] = first, second
            tree.masses[cluster] = tree.masses[first] + tree.masses[second]
            tree.cut_costs[cluster] = cut_costs[row]
            cluster += 1
    return tree


def _schedule(tree: Tree) -> None:
    """Fill in the pairs left and the cost spent at each split, when the splits are made in their best sequence."""
    vertices = (len(tree.masses) + 1) // 2
    parents = np.maximum(tree.parents[vertices:] - vertices, NO_PARENT).astype(np.int32)
    gains = tree.masses[tree.children[vertices:]].prod(axis=1).astype(float)
    costs = np.maximum(tree.cut_costs[vertices:], 1 / COST_RANGE)
    sequence = by_gain_per_cost(parents, gains.copy(), costs.copy())
    gains, costs = gains[sequence], costs[sequence]
    tree.pairs_left[vertices + sequence] = gains[::-1].cumsum()[::-1]
    tree.cost_spent[vertices + sequence] = costs.cumsum()
    tree.cost_spent[:vertices] = costs.sum()


def _merges_of(tree: Tree) -> np.ndarray:
    """A vertex of each child, for each cluster from the lightest to the heaviest."""
    vertices = (len(tree.masses) + 1) // 2
    lightest_first = vertices + np.argsort(tree.masses[vertices:], kind="stable")
    return _first_vertices(tree.children, lightest_first)[tree.children[lightest_first]]


@kernel
def _first_vertices(children: np.ndarray, children_first: np.ndarray) -> np.ndarray:
    first_vertex = np.arange(len(children))
    for cluster in children_first:
        first_vertex[cluster] = first_vertex[children[cluster, 0]]
    return first_vertex


@borrowing_kernel
def _anneal(
    graph: WeightedGraph,
    tree: Tree,
    scratch: Scratch,
    of_pairs: bool,
    heaviest: float,
    relative_temperature: float,
    work: float,
    rng: Generator,
) -> None:
    """Move clusters until the work is done. Between moves, the tree's masses and cut costs are exact."""
    clusters = len(tree.masses)
    move, checked_at = 0, work
    while work > 0:
        checked_at = check_for_interrupt(work, checked_at)
        work -= MOVE_WORK
        cluster = int(rng.random() * clusters)
        joint = tree.parents[cluster]
        if joint == NONE:
            continue
        sibling = _other_child(tree, joint, cluster)
        if tree.masses[cluster] > min(heaviest, MOST_IMBALANCE * tree.masses[sibling]):
            continue
        move += 1
        _replace(tree, joint, sibling)
        count, links, visited = _find_places(graph, tree, scratch, cluster, sibling, move)
        work -= visited + CLUSTER_WORK * count
        _change_ancestors(tree, scratch, sibling, tree.masses[cluster], -1)
        places, temperature = scratch.places[:count], relative_temperature / max(1, links)
        host = _draw_place(tree, scratch, places, of_pairs, tree.masses[cluster], sibling, joint, temperature, rng)
        if host != sibling:
            _, alike = _price_of_joint(tree, host, tree.masses[cluster], scratch.pull[host], of_pairs)
            tree.pairs_left[joint], tree.cost_spent[joint] = tree.pairs_left[alike], tree.cost_spent[alike]
        _change_ancestors(tree, scratch, host, tree.masses[cluster], 1)
        _replace(tree, host, joint)
        tree.parents[host] = joint
        tree.children[joint, 0], tree.children[joint, 1] = cluster, host
        tree.masses[joint], tree.cut_costs[joint] = tree.masses[cluster] + tree.masses[host], scratch.pull[host]


@inlined
def _other_child(tree: Tree, parent: int, child: int) -> int:
    return tree.children[parent, 0] + tree.children[parent, 1] - child


@inlined
def _replace(tree: Tree, old: int, new: int) -> None:
    """Hang `new` where `old` hung."""
    parent = tree.parents[new] = tree.parents[old]
    if parent != NONE:
        tree.children[parent, 0], tree.children[parent, 1] = new, _other_child(tree, parent, old)


@borrowing_kernel
def _find_places(
    graph: WeightedGraph, tree: Tree, scratch: Scratch, cluster: int, sibling: int, move: int
) -> tuple[int, int, int]:
    """List the clusters that hold a neighbour of the pruned `cluster` or its former sibling, and fill in their pull.

    Parents come before their children. Returns how many there are, the links that leave `cluster`, and the work done.
    """
    starts, targets, costs, _ = graph
    seen, pull, _, places, stack = scratch
    # The cluster's descendants are listed in `stack`, which the climbs then use from there on.
    stack[0], descendants, index = cluster, 1, 0
    while index < descendants:
        member = stack[index]
        seen[member] = -move
        if tree.children[member, 0] != NONE:
            stack[descendants], stack[descendants + 1] = tree.children[member, 0], tree.children[member, 1]
            descendants += 2
        index += 1

    count, links, work = _climb(tree, scratch, sibling, 0, descendants, move), 0, descendants
    for member in stack[:descendants]:
        if member >= len(graph.masses):
            continue
        work += starts[member + 1] - starts[member]
        for entry in range(starts[member], starts[member + 1]):
            other = np.int64(targets[entry])
            if seen[other] != -move:
                count = _climb(tree, scratch, other, count, descendants, move)
                pull[other] += costs[entry]
                links += 1
    for index in range(count - 1, 0, -1):
        pull[tree.parents[places[index]]] += pull[places[index]]
    return count, links, work


@inlined
def _climb(tree: Tree, scratch: Scratch, cluster: int, count: int, stack_bottom: int, move: int) -> int:
    """Add the cluster and its ancestors to the `count` places that are listed, and return their new number."""
    top = stack_bottom
    while cluster != NONE and scratch.seen[cluster] != move:
        scratch.seen[cluster], scratch.pull[cluster], scratch.stack[top] = move, 0, cluster
        cluster, top = tree.parents[cluster], top + 1
    for index in range(top - 1, stack_bottom - 1, -1):
        scratch.places[count] = scratch.stack[index]
        count += 1
    return count


@inlined
def _change_ancestors(tree: Tree, scratch: Scratch, place: int, mass: int, sign: int) -> None:
    """Add the moved cluster's mass and links to the ancestors of its place or, with a `sign` of -1, take them away."""
    child, parent = place, tree.parents[place]
    while parent != NONE:
        tree.masses[parent] += sign * mass
        tree.cut_costs[parent] += sign * (scratch.pull[parent] - scratch.pull[child])
        child, parent = parent, tree.parents[parent]


@borrowing_kernel
def _draw_place(
    tree: Tree,
    scratch: Scratch,
    places: np.ndarray,
    of_pairs: bool,
    mass: int,
    former: int,
    joint: int,
    relative_temperature: float,
    rng: Generator,
) -> int:
    """Draw the cluster beside which the pruned one goes. The temperature is relative to what it paid before."""
    pull, price_above = scratch.pull, scratch.price_above
    price_above[places[0]] = 0
    for place in places[1:]:
        parent = tree.parents[place]
        pull_aside = pull[parent] - pull[place]
        if of_pairs:
            parted_pairs = mass * (tree.masses[parent] - tree.masses[place])
            rise = pull_aside * tree.pairs_left[parent] + parted_pairs * tree.cost_spent[parent]
        else:
            rise = pull_aside * (tree.masses[parent] + mass) + mass * tree.cut_costs[parent]
        price_above[place] = price_above[parent] + rise

    if of_pairs:
        former_energy = pull[former] * tree.pairs_left[joint] + mass * tree.masses[former] * tree.cost_spent[joint]
    else:
        former_energy = pull[former] * (tree.masses[former] + mass)
    former_energy += price_above[former]
    temperature = relative_temperature * former_energy
    choice, lowest = former, former_energy + temperature * np.log(rng.standard_exponential())
    for place in places:
        energy = price_above[place] + _price_of_joint(tree, place, mass, pull[place], of_pairs)[0]
        if energy - HOPELESS * temperature < lowest and place != former:
            energy += temperature * np.log(rng.standard_exponential())
            if energy < lowest:
                choice, lowest = place, energy
    return choice


@inlined
def _price_of_joint(tree: Tree, host: int, mass: int, pull: float, of_pairs: bool) -> tuple[float, int]:
    """What the split between `host` and a cluster grafted beside it would pay, and the cluster whose time it takes.

    It comes either just before the host's own split or just after that of the host's parent, whichever is cheaper.
    """
    if not of_pairs:
        return pull * (tree.masses[host] + mass), host
    parted_pairs, parent = mass * tree.masses[host], tree.parents[host]
    late = pull * tree.pairs_left[host] + parted_pairs * tree.cost_spent[host]
    if parent == NONE:
        return late + pull * parted_pairs, host
    early = pull * tree.pairs_left[parent] + parted_pairs * tree.cost_spent[parent]
    return (early, parent) if early < late else (late, host)
