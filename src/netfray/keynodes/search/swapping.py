"""Simulated annealing of a set of removed nodes within a budget.

A move removes a node from one of the large components and puts others back until the budget holds. Both choices are
drawn with Boltzmann's weights, at a temperature relative to the usual harm of putting a node back.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import check_for_interrupt, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import ROUNDING, Problem
from netfray.keynodes.search.cut_nodes import NONE, REMOVED, new_search, removal_gains
from netfray.networks.adjacency import Adjacency
from netfray.progress import counting

# These were set by trials on generated and bundled networks.
STAGES = 30
COLDEST = 0.12
CANDIDATES = 24  # removed nodes from anywhere that compete with those beside the split component
POWER = 4  # the largest component is approached through the sum of the sizes to this power
SIZE_BIAS = 4  # the higher, the more often a move picks a component far below the largest
ADAPTATION = 0.002  # the weight of the latest move in the running mean of the harm
HOPELESS = 8  # a candidate this many temperatures behind would win 1 draw in 3,000, and gets none
# What the parts of a move cost, in links visited.
MOVE_WORK, MEMBER_WORK, CANDIDATE_WORK = 20, 10, 8


class Stage(NamedTuple):
    """What annealing at one temperature gives."""

    last: np.ndarray
    best: np.ndarray
    value: tuple[float, float]  # of the best set: what was minimised, and the total harm


class Components(NamedTuple):
    """The components of the residual graph. Each is numbered by one of its nodes, plus 1."""

    of_node: np.ndarray
    sizes: np.ndarray
    count_by_size: np.ndarray
    queue: np.ndarray  # scratch space


def improve_set(
    problem: Problem, chosen: np.ndarray, budget: float, work: float, rng: Generator, hottest: float, surplus: float = 0
) -> np.ndarray:
    """The best set seen within the budget, while the temperature falls from `hottest`.

    At first the budget is larger by the share `surplus`. That lets a component break which would else only shrink.
    """
    harms = harms_by_size(problem)
    best, lowest = chosen, (np.inf, np.inf)
    temperatures, extras = np.geomspace(hottest, COLDEST, STAGES), np.linspace(surplus, -surplus, STAGES)
    for temperature, extra in counting(zip(temperatures, extras, strict=True), STAGES):
        stage = swap_nodes(problem, chosen, budget, harms, temperature, work / STAGES, rng, problem.of_pairs, extra)
        chosen = stage.last
        if stage.value < lowest and extra <= 0:
            best, lowest = stage.best, stage.value
    return best


def harms_by_size(problem: Problem) -> np.ndarray:
    """How much a component of each size counts against the objective."""
    sizes = np.arange(problem.total_size + 1.0)
    return sizes * (sizes - 1) / 2 if problem.of_pairs else sizes**POWER


def swap_nodes(
    problem: Problem,
    chosen: np.ndarray,
    budget: float,
    harms: np.ndarray,
    temperature: float,
    work: float,
    rng: Generator,
    judges_by_harm: bool = True,
    surplus: float = 0,
) -> Stage:
    """Anneal the set at one temperature, to lower the sum of `harms[size]` over the components.

    The best set is that with the least harm or, without `judges_by_harm`, with the smallest largest component.
    """
    stop_if_abandoned()
    costs = problem.costs_within(budget)
    allowed = budget * (1 + max(0, surplus) + ROUNDING)
    network = problem.net.neighbours, problem.sizes
    return Stage(
        *_swap(*network, costs, harms, judges_by_harm, chosen.astype(np.uint32), allowed, temperature, work, rng)
    )


@kernel
def _swap(
    neighbours: Adjacency,
    node_sizes: np.ndarray,
    costs: np.ndarray,
    harms: np.ndarray,
    judges_by_harm: bool,
    chosen: np.ndarray,
    budget: float,
    relative_temperature: float,
    work: float,
    rng: Generator,
) -> tuple[np.ndarray, np.ndarray, tuple[float, float]]:
    """Make moves until the work is done.

    Between moves, `removed[:count]` is the set and `spent` its cost, `components` describes what it leaves,
    `total_harm` is their harm, and none of them is above `largest`.
    """
    nodes = len(costs)
    components, total_harm = _find_components(neighbours, node_sizes, harms, chosen)
    removed, place, count = np.empty(nodes, np.uint32), np.empty(nodes, np.int64), len(chosen)
    for index, member in enumerate(chosen):
        removed[index], place[member] = member, index
    search, seen, visit = new_search(nodes), np.zeros(nodes + 2, np.int64), 0
    spent, largest, usual_harm = costs[chosen].sum(), nodes, 0.0
    best, lowest, checked_at = chosen, (np.inf, np.inf), work
    while True:
        checked_at = check_for_interrupt(work, checked_at)
        while largest and not components.count_by_size[largest]:
            largest -= 1
        value = (total_harm if judges_by_harm else float(largest), total_harm)
        if value < lowest and spent <= budget:
            best, lowest = removed[:count].copy(), value
        work -= MOVE_WORK
        if work < 0 or (largest < 2 and spent <= budget):
            return removed[:count].copy(), best, lowest

        # Pick a large component, and remove one of its nodes.
        root = int(rng.random() * nodes)
        component = components.of_node[root]
        size = components.sizes[component]
        if component == REMOVED or size < max(min(2, largest), largest * rng.random() ** SIZE_BIAS):
            continue
        found, contacts, visited = removal_gains(neighbours, node_sizes, components.of_node, harms, root, size, search)
        work -= 2 * visited + MEMBER_WORK * found
        members = search.members[:found]
        node = _draw_removal(members, search.gains, costs, relative_temperature * usual_harm, rng)
        if node == NONE:
            continue
        _split(neighbours, node_sizes, components, members, node)
        total_harm, spent = total_harm - search.gains[node], spent + costs[node]
        removed[count], place[node] = node, count
        count += 1

        # Put nodes back until the budget holds. The one just removed is a candidate too.
        search.beside[contacts] = node
        while spent > budget:
            nearby, temperature = search.beside[: contacts + 1], relative_temperature * usual_harm
            node, rise, size, visited = _draw_return(
                neighbours, node_sizes, components, costs, harms, nearby, removed[:count], temperature, seen, visit, rng
            )
            work, visit = work - visited, visit + len(nearby) + CANDIDATES
            if node == NONE:
                continue
            _join(neighbours, node_sizes, components, node, size)
            total_harm, spent, largest = total_harm + rise, spent - costs[node], max(largest, size)
            usual_harm += (rise / costs[node] - usual_harm) * (ADAPTATION if usual_harm else 1)
            count -= 1
            removed[place[node]], place[removed[count]] = removed[count], place[node]


@kernel
def _find_components(
    neighbours: Adjacency, node_sizes: np.ndarray, harms: np.ndarray, removed: np.ndarray
) -> tuple[Components, float]:
    """The components that are left without these nodes, and their total harm."""
    nodes = len(node_sizes)
    unnumbered = nodes + 1
    components = Components(
        np.full(nodes, unnumbered, np.int32),
        np.zeros(nodes + 2, np.int64),
        np.zeros(nodes + 1, np.int64),
        np.empty(nodes + 1, np.uint32),
    )
    components.of_node[removed] = REMOVED
    total_harm = 0.0
    for node in range(nodes):
        if components.of_node[node] == unnumbered:
            total_harm += harms[_add_component(neighbours, node_sizes, components, node)]
    return components, total_harm


@inlined
def _draw_removal(members: np.ndarray, gains: np.ndarray, costs: np.ndarray, temperature: float, rng: Generator) -> int:
    """Draw a member by its gain per cost. The highest merit plus Gumbel noise is a draw with Boltzmann's weights."""
    choice, highest = NONE, -np.inf
    for member in members:
        merit = gains[member] / costs[member]
        if merit + HOPELESS * temperature > highest and costs[member] < np.inf:
            merit -= temperature * np.log(rng.standard_exponential())
            if merit > highest:
                choice, highest = member, merit
    return choice


@inlined
def _draw_return(
    neighbours: Adjacency,
    node_sizes: np.ndarray,
    components: Components,
    costs: np.ndarray,
    harms: np.ndarray,
    nearby: np.ndarray,
    removed: np.ndarray,
    temperature: float,
    seen: np.ndarray,
    visit: int,
    rng: Generator,
) -> tuple[int, float, int, int]:
    """Draw a node to put back, by its harm per cost, from `nearby` and a sample of `removed`.

    Returns the node, the rise in harm, the size of the component that it makes, and the work done.
    Each candidate marks the components that it has counted in `seen`, with the next number after `visit`.
    """
    starts, targets = neighbours
    component_of, sizes = components.of_node, components.sizes
    choice, least, rise, joined_size, work = NONE, np.inf, 0.0, 0, 0
    for index in range(len(nearby) + CANDIDATES):
        node = nearby[index] if index < len(nearby) else removed[int(rng.random() * len(removed))]
        if component_of[node] != REMOVED:
            continue
        visit += 1
        size, harm_before = node_sizes[node], 0.0
        for entry in range(starts[node], starts[node + 1]):
            component = component_of[targets[entry]]
            added = sizes[component]
            if seen[component] == visit:
                added = 0
            seen[component] = visit
            size, harm_before = size + added, harm_before + harms[added]
            work += 1
            # Give up on a hub early. The test divides, so it is made only at every eighth link.
            if entry & 7 == 7 and (harms[size] - harm_before) / costs[node] - HOPELESS * temperature > least:
                break
        work += CANDIDATE_WORK
        harm = (harms[size] - harm_before) / costs[node]
        if harm - HOPELESS * temperature < least:
            harm += temperature * np.log(rng.standard_exponential())
            if harm < least:
                choice, least, rise, joined_size = node, harm, harms[size] - harm_before, size
    return choice, rise, joined_size, work


@inlined
def _split(
    neighbours: Adjacency, node_sizes: np.ndarray, components: Components, members: np.ndarray, node: int
) -> None:
    """Remove `node` from the component of `members`, and number the pieces."""
    starts, targets = neighbours
    unnumbered = len(node_sizes) + 1
    components.count_by_size[components.sizes[components.of_node[node]]] -= 1
    components.of_node[members] = unnumbered
    components.of_node[node] = REMOVED
    for entry in range(starts[node], starts[node + 1]):
        if components.of_node[targets[entry]] == unnumbered:
            _add_component(neighbours, node_sizes, components, targets[entry])


@inlined
def _join(neighbours: Adjacency, node_sizes: np.ndarray, components: Components, node: int, size: int) -> None:
    """Put `node` back, which makes a component of `size`. The largest component beside it takes in the others."""
    starts, targets = neighbours
    component_of, sizes, count_by_size, _ = components
    host = REMOVED
    for entry in range(starts[node], starts[node + 1]):
        if sizes[component_of[targets[entry]]] > sizes[host]:
            host = component_of[targets[entry]]
    if host == REMOVED:
        host = node + 1
    else:
        count_by_size[sizes[host]] -= 1
    for entry in range(starts[node], starts[node + 1]):
        other = targets[entry]
        if component_of[other] != REMOVED and component_of[other] != host:
            count_by_size[_renumber(neighbours, node_sizes, components, other, host)] -= 1
    component_of[node], sizes[host] = host, size
    count_by_size[size] += 1


@inlined
def _add_component(neighbours: Adjacency, node_sizes: np.ndarray, components: Components, seed: int) -> int:
    """Make the unnumbered nodes around `seed` a component, and return its size."""
    size = _renumber(neighbours, node_sizes, components, seed, seed + 1)
    components.sizes[seed + 1] = size
    components.count_by_size[size] += 1
    return size


@kernel
def _renumber(neighbours: Adjacency, node_sizes: np.ndarray, components: Components, seed: int, new: int) -> int:
    """Give a new number to the connected nodes that share the number of `seed`, and return their size."""
    starts, targets = neighbours
    component_of, queue = components.of_node, components.queue
    old = component_of[seed]
    component_of[seed], queue[0] = new, seed
    head, tail, size = 0, 1, 0
    while head < tail:
        node = queue[head]
        head, size = head + 1, size + node_sizes[node]
        for entry in range(starts[node], starts[node + 1]):
            if component_of[targets[entry]] == old:
                component_of[targets[entry]], queue[tail] = new, targets[entry]
                tail += 1
    return size
