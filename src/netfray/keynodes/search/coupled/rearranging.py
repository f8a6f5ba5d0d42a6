"""Annealing the sequence of removals in two small layers, with the exact cascade.

A move takes one node out of the sequence and draws its new place among all places at once. Before that place things
go as if the node were removed last, and after it as if it were removed first. So two runs judge every place.

A removal is charged its cost times the pairs that it leaves or, for the largest component, times the size of the group
that it splits, which is what it pays once the order is rescheduled. A node that a cascade has left alone is idle,
and is charged nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.cascades.coupled_forests import Forests, Layers, remove_in_turn, restore
from netfray.compute import inlined, kernel
from netfray.networks.union_find import find_root, merge_roots, singletons

# These were set by trials on generated pairs.
COOLING = 0.05  # the last temperature, relative to the first
NEEDED_SHARE = 0.5  # of the moves, for nodes that are not idle; the others choose among all nodes
CONTESTANTS = 4  # for such a choice, which takes the one with most links

LEAST_PAIRS = 1e-6  # what a removal that leaves no pair is charged for, to tell it from an idle one


class Stretch(NamedTuple):
    """Two layers that come apart completely once all nodes of the sequence have gone."""

    layers: Layers
    masses: np.ndarray  # how many of the network's nodes each node stands for
    costs: np.ndarray
    of_pairs: bool
    pairs_after: float  # those that are connected in the whole network by then


class Run(NamedTuple):
    """What happens along a sequence. Each field has an entry per step."""

    charges: np.ndarray  # above 0 unless the node is idle
    pairs_after: np.ndarray
    last_nodes_sizes: np.ndarray  # the size, before the step, of the group that holds the sequence's last node


@kernel
def rearrange(
    stretch: Stretch,
    intact: Forests,
    forests: Forests,
    sequence: np.ndarray,
    needed: int,
    hottest: float,
    moves: int,
    rng: Generator,
) -> np.ndarray:
    """The best removals found. The first `needed` of `sequence` are those to beat, and `forests` is scratch space.

    Between moves, the nodes of `sequence` that are not idle come first.
    """
    best, lowest = sequence[:needed].copy(), _run(stretch, intact, forests, sequence).charges.sum()
    for move in range(moves):
        old_place = _draw_node(intact.degrees, sequence, needed, rng)
        as_last, as_first = _moved(sequence, old_place, len(sequence) - 1), _moved(sequence, old_place, 0)
        present, absent = _run(stretch, intact, forests, as_last), _run(stretch, intact, forests, as_first)
        temperature = hottest * COOLING ** (move / moves)
        place, charges = _draw_place(stretch, sequence[old_place], present, absent, temperature, rng)
        sequence, needed = _with_idle_last(_moved(sequence, old_place, place), charges)
        if charges.sum() <= lowest:
            best, lowest = sequence[:needed].copy(), charges.sum()
    return best


@inlined
def _draw_node(degrees: np.ndarray, sequence: np.ndarray, needed: int, rng: Generator) -> int:
    """The place of the node to move. Most idle nodes have too few links to be worth removing."""
    if rng.random() < NEEDED_SHARE:
        return int(rng.random() * needed)
    choice, most_links = 0, -1
    for _ in range(CONTESTANTS):
        place = int(rng.random() * len(sequence))
        links = degrees[2 * sequence[place]] + degrees[2 * sequence[place] + 1]
        if links > most_links:
            choice, most_links = place, links
    return choice


@kernel
def _run(stretch: Stretch, intact: Forests, forests: Forests, sequence: np.ndarray) -> Run:
    """Remove the nodes, and then find the groups' sizes by putting the first layer's links back from the end."""
    ends, steps = stretch.layers.ends, len(sequence)
    bounds = remove_in_turn(stretch.layers, forests, sequence, False)
    run = Run(np.zeros(steps), np.empty(steps), np.empty(steps))
    parents, sizes, pairs = singletons(len(stretch.masses)), stretch.masses.copy(), stretch.pairs_after
    for step in range(steps - 1, -1, -1):
        run.pairs_after[step] = pairs
        for index in range(bounds[step], bounds[step + 1]):
            link = forests.cuts[index]
            if ends[link, 0] % 2 == 0:
                pairs += join_groups(parents, sizes, ends[link, 0] // 2, ends[link, 1] // 2)
        node = sequence[step]
        run.charges[step] = _charge(stretch, node, sizes[find_root(parents, node)], run.pairs_after[step])
        run.last_nodes_sizes[step] = sizes[find_root(parents, sequence[-1])]
    restore(stretch.layers, forests, intact)
    return run


@inlined
def join_groups(parents: np.ndarray, sizes: np.ndarray, first: int, second: int) -> int:
    """Merge two nodes' groups, and return the number of pairs that this connects."""
    root, other = find_root(parents, first), find_root(parents, second)
    joined_pairs = 0
    if root != other:
        joined_pairs = sizes[root] * sizes[other]
        merge_roots(parents, sizes, root, other)
    return joined_pairs


@inlined
def _charge(stretch: Stretch, node: int, group_size: float, pairs_after: float) -> float:
    amount = group_size - 1.0
    if stretch.of_pairs and group_size > 1:
        amount = max(pairs_after, LEAST_PAIRS)
    return stretch.costs[node] * amount


@inlined
def _draw_place(
    stretch: Stretch, node: int, present: Run, absent: Run, temperature: float, rng: Generator
) -> tuple[int, np.ndarray]:
    """A place for the node, and the charges of the sequence with the node there.

    The least of the scores plus Gumbel noise is a draw with Boltzmann's weights. Places that differ only by idle
    nodes count once, and so do all those at which the node itself would be idle.
    """
    others = absent.charges[1:].sum()
    choice, own_charge, least = 0, 0.0, np.inf
    for place in range(len(present.charges)):
        if place > 0:
            others += present.charges[place - 1] - absent.charges[place]
        if place == 0 or present.charges[place - 1] > 0:
            charge = _charge(stretch, node, present.last_nodes_sizes[place], absent.pairs_after[place])
            noisy_score = others + charge + temperature * np.log(rng.standard_exponential())
            if noisy_score < least:
                choice, own_charge, least = place, charge, noisy_score
            if charge == 0:
                break
    charges = absent.charges
    for step in range(choice):
        charges[step] = present.charges[step]
    charges[choice] = own_charge
    return choice, charges


@kernel
def _moved(sequence: np.ndarray, old_place: int, new_place: int) -> np.ndarray:
    moved = sequence.copy()
    direction = 1 if new_place > old_place else -1
    for place in range(old_place, new_place, direction):
        moved[place] = sequence[place + direction]
    moved[new_place] = sequence[old_place]
    return moved


@inlined
def _with_idle_last(sequence: np.ndarray, charges: np.ndarray) -> tuple[np.ndarray, int]:
    """Also returns how many nodes are not idle."""
    result, needed, first_idle = np.empty_like(sequence), 0, len(sequence)
    for step, node in enumerate(sequence):
        if charges[step] > 0:
            result[needed] = node
            needed += 1
        else:
            first_idle -= 1
            result[first_idle] = node
    return result, needed
