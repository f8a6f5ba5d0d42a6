"""Simulated annealing of a set of links, as a division of the nodes into parts.

A move takes a vertex to a neighbour's part or to a new one. The energy is the parts' harm plus the cost of the links
between them, at a price that rises while the budget is exceeded and falls while it holds. Whole regions can move,
because each round starts on a coarse copy of the graph.
"""

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import ROUNDING, Problem
from netfray.keynodes.search.jobs import log_uniform
from netfray.keynodes.search.links.weighted import Piece, WeightedGraph, coarsen

# These were set by trials on generated networks.
ROUNDS = 8
HOTTEST, COLDEST = (0.1, 0.6), 0.08  # in units of an ordinary link's cost; the first is a range
COARSEST_POWERS = (0.3, 1.2)  # a round coarsens to the vertices' number to such a power; above 1, not at all
PRICE_STEP = 0.05  # how far the price changes while each vertex on the boundary has one turn
PRICE_RANGE = 1e6  # the price stays within this factor of where it began
MOVE_WORK, ROUND_WORK = 25, 60_000  # in links visited


def repartition(
    problem: Problem, chosen: np.ndarray, budget: float, harms: np.ndarray, work: float, rng: Generator
) -> np.ndarray:
    """Links within the budget that leave no more harm than `chosen`, which is the sum of `harms[size]` over the parts.

    Once no harm is left, it seeks cheaper links that leave none.
    """
    whole = Piece.whole(problem)
    graph, budget_in_units = whole.graph(), budget / problem.usual_cost * (1 + ROUNDING)
    best = chosen
    part_of = whole.components_without(np.isin(whole.links, chosen))
    lowest = _harm_and_cost(whole, part_of, harms)
    for _ in range(ROUNDS):
        stop_if_abandoned()
        fewest = int(len(whole.masses) ** rng.uniform(*COARSEST_POWERS))
        hottest = log_uniform(HOTTEST, rng)
        found = _anneal_levels(graph, part_of, harms, budget_in_units, fewest, hottest, work / ROUNDS - ROUND_WORK, rng)
        found = whole.components_without(whole.crossing(found))
        links, value = whole.links[whole.crossing(found)], _harm_and_cost(whole, found, harms)
        if value <= lowest and problem.costs[links].sum() <= budget * (1 + ROUNDING):
            best, part_of, lowest = links.astype(np.uint32), found, value
    return best


def _harm_and_cost(whole: Piece, part_of: np.ndarray, harms: np.ndarray) -> tuple[float, float]:
    sizes = np.bincount(part_of, whole.masses).astype(np.int64)
    return harms[sizes].sum(), whole.costs[whole.crossing(part_of)].sum()


@kernel
def _anneal_levels(
    graph: WeightedGraph,
    part_of: np.ndarray,
    harms: np.ndarray,
    budget: float,
    fewest: int,
    hottest: float,
    work: float,
    rng: Generator,
) -> np.ndarray:
    """Anneal on each level from the coarsest to `graph`. Returns the best parts seen on `graph`."""
    graphs, groupings, part_of, visited = coarsen(graph, part_of, fewest, rng)
    work_each = (work - visited) / (len(graphs) + 1)
    for level in range(len(groupings), 0, -1):
        part_of = _anneal(graphs[level], part_of, harms, budget, hottest, work_each, rng)[groupings[level - 1]]
    return _anneal(graph, part_of, harms, budget, hottest, 2 * work_each, rng)


@kernel
def _anneal(
    graph: WeightedGraph,
    part_of: np.ndarray,
    harms: np.ndarray,
    budget: float,
    hottest: float,
    work: float,
    rng: Generator,
) -> np.ndarray:
    """Move vertices while the temperature falls. Returns the best parts seen within the budget.

    Between moves, `part_masses`, `harm` and `cost` agree with `part_of`; `empty_parts` lists the numbers not in use;
    and `active[:count]` holds every vertex with a neighbour in another part.
    """
    starts, targets, costs, masses = graph
    vertices = len(masses)
    best, part_of = part_of, part_of.copy()
    part_masses, cost = _masses_and_cost(graph, part_of)
    harm = harms[part_masses].sum()
    empty_parts = [part for part in range(len(part_masses)) if part_masses[part] == 0]
    active, is_active, count = np.arange(vertices), np.ones(vertices, np.bool_), vertices
    pull, parts_beside = np.zeros(len(part_masses)), np.empty(len(part_masses) + 1, np.int64)
    first_price = price = _price_to_start_with(part_masses, harms, cost)
    lowest, all_work = (harm, cost), work
    checked_at = work
    while work > 0 and count:
        checked_at = check_for_interrupt(work, checked_at)
        if harm == 0:
            budget = min(budget, lowest[1] - ROUNDING)
        if cost > budget:
            price = min(price * (1 + PRICE_STEP / count), first_price * PRICE_RANGE)
        else:
            price = max(price / (1 + PRICE_STEP / count), first_price / PRICE_RANGE)

        place = int(rng.random() * count)
        vertex = active[place]
        old, mass = part_of[vertex], masses[vertex]
        work -= MOVE_WORK + starts[vertex + 1] - starts[vertex]

        # List the parts that the vertex can be in, each with the cost of the vertex's links into it.
        parts_beside[0], parts_beside[1], choices = old, empty_parts[-1], 2
        for entry in range(starts[vertex], starts[vertex + 1]):
            part = part_of[targets[entry]]
            if pull[part] == 0 and part != old:
                parts_beside[choices] = part
                choices += 1
            pull[part] += costs[entry]

        part_masses[old] -= mass
        temperature = price * (COLDEST + (hottest - COLDEST) * work / all_work)
        new = _draw_part(parts_beside[:choices], part_masses, pull, harms, mass, price, temperature, rng)
        harm += _added_harm(harms, part_masses[new], mass) - _added_harm(harms, part_masses[old], mass)
        cost += pull[old] - pull[new]
        part_masses[new] += mass
        for part in parts_beside[:choices]:
            pull[part] = 0

        if new == old:
            if choices == 2:  # all its neighbours are in its part
                count -= 1
                active[place], is_active[vertex] = active[count], False
            continue
        part_of[vertex] = new
        if new == empty_parts[-1]:
            empty_parts.pop()
        if part_masses[old] == 0:
            empty_parts.append(old)
        for other in targets[starts[vertex] : starts[vertex + 1]]:
            if not is_active[other]:
                active[count], is_active[other] = other, True
                count += 1
        if (harm, cost) < lowest and cost <= budget:
            best, lowest = part_of.copy(), (harm, cost)
            work -= vertices // 4
    return best


@inlined
def _masses_and_cost(graph: WeightedGraph, part_of: np.ndarray) -> tuple[np.ndarray, float]:
    """The mass of each part, with room for one more part than there can be, and the cost of the links between them."""
    starts, targets, costs, masses = graph
    part_masses, cost = np.zeros(max(len(masses), part_of.max() + 1) + 1, np.int64), 0.0
    for vertex in range(len(masses)):
        part_masses[part_of[vertex]] += masses[vertex]
        for entry in range(starts[vertex], starts[vertex + 1]):
            if part_of[targets[entry]] < part_of[vertex]:
                cost += costs[entry]
    return part_masses, cost


@inlined
def _price_to_start_with(part_masses: np.ndarray, harms: np.ndarray, cost: float) -> float:
    """A high price, so that the parts do not crumble at once: the harm of doubling the largest, per cost so far."""
    largest = part_masses.max()
    return max(1.0, harms[min(2 * largest, len(harms) - 1)]) / max(1.0, cost)


@inlined
def _added_harm(harms: np.ndarray, part_mass: int, mass: int) -> float:
    return harms[part_mass + mass] - harms[part_mass]


@inlined
def _draw_part(
    parts: np.ndarray,
    part_masses: np.ndarray,
    pull: np.ndarray,
    harms: np.ndarray,
    mass: int,
    price: float,
    temperature: float,
    rng: Generator,
) -> int:
    """The least of the energies plus Gumbel noise is a draw with Boltzmann's weights."""
    choice, lowest = parts[0], np.inf
    for part in parts:
        energy = _added_harm(harms, part_masses[part], mass) - price * pull[part]
        energy += temperature * np.log(rng.standard_exponential())
        if energy < lowest:
            choice, lowest = part, energy
    return choice
