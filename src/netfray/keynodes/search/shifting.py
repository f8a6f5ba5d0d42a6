"""Simulated annealing of a set within a budget, by shifting the borders between the parts that it leaves.

A swap (swapping.py) searches a whole component, and this move looks at one node's links: a removed node joins some of
the parts around it, and its neighbours in the others are removed in its place. So a cut can wander across a large
component, or around a dense community.

The budget is soft. Each removed node has a price, which rises while the set is over budget and falls while it is under.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.compute import borrowing_kernel, check_for_interrupt, copy_into, inlined, kernel, stop_if_abandoned
from netfray.keynodes.problem import ROUNDING, Problem
from netfray.keynodes.search.crossing import cross_for_budget
from netfray.keynodes.search.cut_nodes import NONE, new_search, removal_gains
from netfray.keynodes.search.division import REMOVED, Division, divide, put_back
from netfray.keynodes.search.swapping import HOPELESS, MEMBER_WORK, harms_by_size
from netfray.networks.adjacency import Adjacency
from netfray.networks.union_find import find_root
from netfray.progress import counting

# These were set by trials on generated and bundled networks. Costs count in typical nodes, and temperatures in prices.
STAGES = 30
COLDEST = 0.08
FIRST_PRICE = 4  # in the harm of the largest component's last node
LEAST_PRICE = 1e-20  # with a budget that pays for all nodes, it would fall to 0
PRICE_DRIFT = 0.1  # the power of its markup that the price keeps after a sweep
SWEEPS_PER_CUT = 4
REMOVAL_SHARE, ALONE_SHARE = 0.3, 0.2  # of the moves remove a random node; of the others let the node join no part
JOINING_NOISE = 0.3  # the temperature of the choice between joining a part and pushing into it
# What things cost, in links visited.
REMOVAL_WORK, MOVE_WORK, PART_WORK, ALLOCATION_WORK = 8, 15, 4, 400


class Terms(NamedTuple):
    """What a set is judged by, at one temperature."""

    sizes: np.ndarray
    costs: np.ndarray  # infinite for a node that must stay
    harms: np.ndarray  # by the size of a component
    budget: float
    temperature: float


class Contacts(NamedTuple):
    """The parts around one removed node. `parts` lists them, and the other arrays have an entry per name."""

    parts: np.ndarray
    marks: np.ndarray  # the number of the move if the node joins the part, its negative if not, and else out of date
    costs: np.ndarray  # of the node's neighbours in the part
    sizes: np.ndarray


def shift_set(
    problem: Problem, chosen: np.ndarray, budget: float, work: float, rng: Generator, hottest: float, surplus: float
) -> np.ndarray:
    """The set of least harm within the budget, while the temperature falls from `hottest`.

    At first the budget is larger by the share `surplus`, as in `improve_set`. Once it holds, each stage's sets are
    crossed with the best so far, which keeps what was found in any region.
    """
    harms, unit = harms_by_size(problem), problem.typical_cost(chosen)
    costs = problem.costs_within(budget) / unit
    largest = max(1, round(problem.left(chosen, "largest_component") * problem.total_size))
    price = FIRST_PRICE * max(1.0, harms[largest] - harms[largest - 1])

    def harm_of(nodes: np.ndarray) -> float:
        return _harm(divide(*problem.net.neighbours, problem.sizes, nodes), harms)

    last, best = chosen.astype(np.int64), None
    temperatures, extras = np.geomspace(hottest, COLDEST, STAGES), np.linspace(surplus, -surplus, STAGES).clip(min=0)
    for temperature, extra in counting(zip(temperatures, extras, strict=True), STAGES):
        stop_if_abandoned()
        terms = Terms(problem.sizes, costs, harms, budget * (1 + extra + ROUNDING) / unit, temperature)
        last, found, price = _anneal(problem.net.neighbours, terms, last, price, work / STAGES, rng)
        if extra or not len(found):
            continue
        best = found if best is None else min(found, best, key=harm_of)
        for mate in (found, last):
            best = min(cross_for_budget(problem, best, mate, budget, harms), best, key=harm_of)
    return chosen if best is None else best


@kernel
def _anneal(
    neighbours: Adjacency, terms: Terms, chosen: np.ndarray, price: float, work: float, rng: Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """The last set, the best one within the budget or else an empty one, and the new price."""
    starts, targets = neighbours
    nodes, pass_work = len(terms.sizes), len(terms.sizes) + len(targets)
    removed = np.empty(nodes, np.int64)
    contacts = Contacts(
        removed.copy(), np.empty(2 * nodes, np.int64), np.empty(2 * nodes), np.empty(2 * nodes, np.int64)
    )
    best, lowest, sweeps, checked_at = chosen[:0].copy(), np.inf, 0, work
    while work > 0:
        checked_at = check_for_interrupt(work, checked_at)
        division, spent = divide(starts, targets, terms.sizes, chosen), terms.costs[chosen].sum()
        harm = _harm(division, terms.harms)
        if spent <= terms.budget and harm < lowest:
            best, lowest = chosen, harm
        copy_into(removed, chosen)
        sweeps += 1
        if sweeps % (SWEEPS_PER_CUT + 1):
            count = _sweep(neighbours, terms, division, contacts, removed, len(chosen), spent, price, pass_work, rng)
            work -= 2 * pass_work + ALLOCATION_WORK
        else:
            count = _cut(neighbours, terms, division, removed, len(chosen), spent, price, rng)
            work -= 3 * pass_work + MEMBER_WORK * nodes + ALLOCATION_WORK
        chosen = removed[:count].copy()
        price = max(LEAST_PRICE, price * _markup(terms.costs[chosen].sum(), terms.budget) ** PRICE_DRIFT)
    return chosen, best, price


@inlined
def _markup(spent: float, budget: float) -> float:
    """The factor on the price. It holds the set to within about the fourth root of the budget."""
    return np.exp(min(1.0, max(-1.0, (spent - budget) / np.sqrt(budget))))


@kernel
def _harm(division: Division, harms: np.ndarray) -> float:
    """The total harm of a new division."""
    total = 0.0
    for node, name in enumerate(division.names):
        if name != REMOVED and division.parents[node] == node:
            total += harms[division.sizes[node]]
    return total


@kernel
def _cut(
    neighbours: Adjacency,
    terms: Terms,
    division: Division,
    removed: np.ndarray,
    count: int,
    spent: float,
    price: float,
    rng: Generator,
) -> int:
    """In each component remove one node, or none, by its exact gain. A sweep cannot see what a cut node holds."""
    search, component_of = new_search(len(terms.sizes)), (division.names + 1).astype(np.int32)
    temperature = terms.temperature * price
    for root, name in enumerate(division.names):
        size = division.sizes[root]
        if name == REMOVED or division.parents[root] != root or size < 2:
            continue
        found, _, _ = removal_gains(neighbours, terms.sizes, component_of, terms.harms, root, size, search)
        choice, highest, price_now = NONE, 0.0, price * _markup(spent, terms.budget)
        for member in search.members[:found]:
            merit = search.gains[member] - price_now * terms.costs[member]
            if merit + HOPELESS * temperature > highest:
                merit -= temperature * np.log(rng.standard_exponential())
                if merit > highest:
                    choice, highest = member, merit
        if choice != NONE:
            removed[count], spent = choice, spent + terms.costs[choice]
            count += 1
    return count


@borrowing_kernel
def _sweep(
    neighbours: Adjacency,
    terms: Terms,
    division: Division,
    contacts: Contacts,
    removed: np.ndarray,
    count: int,
    spent: float,
    price: float,
    work: int,
    rng: Generator,
) -> int:
    """Try moves by Metropolis's rule until the work or the spare names are used up.

    `removed[:count]` is the set, and `spent` its cost. Returns the new count.
    """
    starts, targets = neighbours
    sizes, costs, harms, budget, _ = terms
    names, parents, part_sizes = division
    temperature, price_now = terms.temperature * price, price * _markup(spent, budget)
    contacts.marks[:] = 0
    move, spare_name = 0, len(sizes)
    while work > 0 and spare_name < len(parents):
        if not count or rng.random() < REMOVAL_SHARE:
            work -= REMOVAL_WORK
            node = int(rng.random() * len(sizes))
            if names[node] == REMOVED:
                continue
            part = find_root(parents, names[node])
            cost, rise = costs[node], harms[part_sizes[part] - sizes[node]] - harms[part_sizes[part]]
            if rise + price_now * cost > temperature * rng.standard_exponential():
                continue
            part_sizes[part] -= sizes[node]
            names[node], removed[count] = REMOVED, node
            count += 1
        else:
            place, move = int(rng.random() * count), move + 1
            node = removed[place]
            degree = int(np.int64(starts[node + 1]) - np.int64(starts[node]))
            parts = _find_contacts(neighbours, terms, division, contacts, node, move)
            cost, rise = _choose_parts(terms, part_sizes, contacts, parts, node, move, price_now, rng)
            work -= MOVE_WORK + degree + PART_WORK * parts
            if rise + price * _markup(spent + cost / 2, budget) * cost > temperature * rng.standard_exponential():
                continue
            count = put_back(starts, targets, sizes, division, removed, count, place, spare_name, contacts.marks, move)
            work, spare_name = work - degree, spare_name + 1
        spent += cost
        price_now = price * _markup(spent, budget)
    return count


@inlined
def _find_contacts(
    neighbours: Adjacency, terms: Terms, division: Division, contacts: Contacts, node: int, move: int
) -> int:
    """List the parts around a removed node, none of them joined yet, and return their number."""
    starts, targets = neighbours
    parts = 0
    for entry in range(starts[node], starts[node + 1]):
        neighbour = targets[entry]
        if division.names[neighbour] == REMOVED:
            continue
        part = find_root(division.parents, division.names[neighbour])
        if contacts.marks[part] != -move:
            contacts.marks[part], contacts.costs[part], contacts.sizes[part] = -move, 0, 0
            contacts.parts[parts] = part
            parts += 1
        contacts.costs[part] += terms.costs[neighbour]
        contacts.sizes[part] += terms.sizes[neighbour]
    return parts


@inlined
def _choose_parts(
    terms: Terms,
    part_sizes: np.ndarray,
    contacts: Contacts,
    parts: int,
    node: int,
    move: int,
    price: float,
    rng: Generator,
) -> tuple[float, float]:
    """Mark the parts that the node joins: a random one, and each other where that beats pushing into it.

    Returns by how much the move would raise the cost and the harm.
    """
    harms, size = terms.harms, terms.sizes[node]
    cost, rise = -terms.costs[node], harms[size]
    stays_alone, first = rng.random() < ALONE_SHARE, int(rng.random() * parts)
    for turn in range(parts):
        part = contacts.parts[first + turn if first + turn < parts else first + turn - parts]
        joining = harms[size + part_sizes[part]] - harms[size] - harms[part_sizes[part]]
        pushing = harms[part_sizes[part] - contacts.sizes[part]] - harms[part_sizes[part]]
        advantage = (pushing - joining) / price + contacts.costs[part]  # of joining
        if abs(advantage) < HOPELESS * JOINING_NOISE:
            advantage += JOINING_NOISE * rng.standard_exponential() * (1 if rng.random() < 0.5 else -1)
        if not stays_alone and (turn == 0 or advantage > 0):
            contacts.marks[part], size, rise = move, size + part_sizes[part], rise + joining
        else:
            cost, rise = cost + contacts.costs[part], rise + pushing
    return cost, rise
