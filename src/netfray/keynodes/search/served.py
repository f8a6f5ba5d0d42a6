"""The search for the objective `served`: the best set within a budget, and a whole order.

Both start from greedy choice and from minimum cuts (priced_cuts.py), and keep the best that they have seen.
Work is counted in links visited, and each job has its own seed, so the result is the same on any number of cores.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from netfray.keynodes.problem import ROUNDING, Problem
from netfray.keynodes.search.greedy_served import greedy_choice
from netfray.keynodes.search.jobs import LANES, Jobs
from netfray.keynodes.search.priced_cuts import cut_at_rate, cuts_around
from netfray.keynodes.search.recutting import improve_served, trim
from netfray.keynodes.search.reinserting import area, best_sequence, rearrange, served_after_each, with_noisy_costs
from netfray.keynodes.search.supply_network import NEGLIGIBLE, SupplyNetwork

# The starts of a set: the noise in the costs, and the supply as a share of the demand (None leaves it as it is).
# Where supply is ample, cutting off sources pays only late, and a minimum cut would never begin with it.
CUT_STARTS = [(1e-3, None), (1e-3, 0.8), (0.3, None), (1e-3, np.inf)]
# Fitting a cut to the budget: the work for each node that is put back, and the passes for each single greedy choice.
TRIM_WORK, FILL_PASSES = 1_000, 20
SET_STAGES = [(0.4, 2 * LANES), (0.25, LANES), (0.14, 1)]  # a share of the work, and how many sets it goes on from
CUTTING_SHARE = 0.7  # of a start's work goes to minimum cuts, and the rest to making a set or an order of them

# A whole order. The passes were set by trials on the British grid, where other values changed the score by 1%.
GENERATIONS = 6
MOST_NOISE = 0.2  # in the costs of a new order
RATE_STEPS = 1.3, 3  # from one of its cuts to the next, the rate falls by a factor in this range
SET_SHARE = 0.4  # of a trial's work goes to the best set, and the rest to rearranging
# One trial at improving an order takes one to eight times this many passes over the network, or this much work.
TRIAL_PASSES, LEAST_TRIAL_WORK = 150, 1e6
START_PASSES = 2_000  # for making and rearranging one new order
FEWEST_PASSES = 30  # that a trial needs to set itself up and be judged
MOST_EXACT = 14  # removable nodes, whose best order is found exactly in a few milliseconds
LEAST_WORK = 3e7  # a tenth of a second; with much less, small problems are not solved exactly


def served_set(problem: Problem, budget: float, work: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """The best nodes found for the budget, in a good order. They are no worse than greedy choice or any of `starts`."""
    net, jobs = SupplyNetwork.of(problem, budget), Jobs(seed, max(work, LEAST_WORK))
    sets = [greedy_choice(net, net.removable[:0], budget)]
    sets += [problem.affordable(problem.legal(order), budget).astype(np.int64) for order in starts]
    sets += jobs.run(0.2, [partial(_set_from_cuts, net, budget, *settings) for settings in CUT_STARTS])
    for share, kept in SET_STAGES:
        sets = sorted(_distinct([np.sort(chosen) for chosen in sets]), key=net.served)
        parents = [sets[lane % min(kept, len(sets))] for lane in range(max(kept, LANES))]
        sets += jobs.run(share, [partial(improve_served, net, chosen, budget) for chosen in parents])
    [chosen] = jobs.run(0.01, [partial(rearrange, net, min(sets, key=net.served))])
    return problem.topped_up(chosen, budget)


def served_order(problem: Problem, work: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    """An order that is no worse than the greedy one or any of `starts`.

    The search works on an order's head: the removals that bring `served` as low as it can go.
    """
    net, jobs = SupplyNetwork.of(problem), Jobs(seed, max(work, LEAST_WORK))
    if problem.removable <= MOST_EXACT:
        part = net.contracted(net.removable, net.removable[:0])
        return problem.completed(net.removable[best_sequence(part, np.arange(problem.removable))])
    score = partial(_score, net, net.served(net.removable))
    heads = [greedy_choice(net, net.removable[:0], np.inf)]
    heads += [_head(net, problem.legal(order)[: problem.removable].astype(np.int64)) for order in starts]
    best = min(heads, key=score)
    if not len(best):  # no removal gains anything
        return problem.completed(best)
    heads += jobs.run(0.04, [partial(rearrange, net, best)])
    heads += jobs.run(0.36, [partial(_best_from_cuts, net, best)] * LANES)
    for generation in range(GENERATIONS):
        heads = sorted(_distinct(heads), key=score)[: LANES if generation < GENERATIONS // 2 else 1]
        parents = [heads[lane % len(heads)] for lane in range(LANES)]
        heads += jobs.run(0.6 / GENERATIONS, [partial(_improve_head, net, head) for head in parents])
    return problem.completed(min(heads, key=score))


def adapted_order(problem: Problem, order: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """An order that is no worse than this legal one, for far less work than a whole search needs."""
    net = SupplyNetwork.of(problem)
    head = _head(net, order[: problem.removable].astype(np.int64))
    if not len(head):
        return order
    best = min(head, _best_from_cuts(net, head, work, rng), key=partial(_score, net, net.served(head)))
    return problem.starting_with(best, order).astype(np.uint32)


def _distinct(arrays: list[np.ndarray]) -> list[np.ndarray]:
    return list({array.tobytes(): array for array in arrays}.values())


def _set_from_cuts(
    net: SupplyNetwork, budget: float, noise: float, total_supply: float | None, work: float, rng: Generator
) -> np.ndarray:
    """The better of the two minimum cuts nearest to the budget, each made to fit it. See `CUT_STARTS`."""
    altered = with_noisy_costs(net, noise, rng)
    if total_supply is not None and net.supply.any():
        share = min(total_supply, 1 / NEGLIGIBLE) / net.supply.sum()
        altered = altered._replace(supply=np.minimum(net.supply * share, 1))
    cheap, dear = cuts_around(altered, budget, CUTTING_SHARE * work)
    cuts, fitting_work = [cheap], (1 - CUTTING_SHARE) * work
    if len(dear) * TRIM_WORK < fitting_work:
        cuts.append(dear)
    # Even the cheap cut may exceed the budget at the true costs.
    sets = [np.flatnonzero(~trim(net, net.without(cut), budget * (1 + ROUNDING), 0.0, rng)[0]) for cut in cuts]
    single_choices = 1 + int(fitting_work / (FILL_PASSES * net.size))
    return min((greedy_choice(net, chosen, budget, single_choices) for chosen in sets), key=net.served)


def _head(net: SupplyNetwork, sequence: np.ndarray) -> np.ndarray:
    """The sequence up to its last gain."""
    served = served_after_each(net, sequence)
    return sequence[: np.argmax(served <= served[-1] + NEGLIGIBLE)]


def _score(net: SupplyNetwork, least_served: float, head: np.ndarray) -> float:
    """The area between the curve and its floor. It ranks orders as their mean `served` does."""
    return area(net, head) - least_served * net.costs[head].sum()


def _best_from_cuts(net: SupplyNetwork, head: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """The best of several new orders.

    The cheapest cuts may be wasted once larger ones follow, so all orders but the first begin at a lower rate: that
    at which some first removals of the best order so far pay off.
    """
    score, heads = partial(_score, net, net.served(head)), []
    count = max(1, int(work / max(LEAST_TRIAL_WORK, START_PASSES * net.size)))
    rate = 1 / np.median(net.costs[net.removable])
    for _ in range(count):
        heads.append(_from_falling_rates(net, head, rate, work / count, rng))
        head = min(head, heads[-1], key=score)
        first = head[: int((len(head) + 1) ** rng.random())]
        rate = max(NEGLIGIBLE, net.served(first[:0]) - net.served(first)) / net.costs[first].sum()
    return min(heads, key=score)


def _from_falling_rates(net: SupplyNetwork, head: np.ndarray, rate: float, work: float, rng: Generator) -> np.ndarray:
    """An order in which each minimum cut is taken from what the earlier ones left. `head` completes it."""
    noisy, step = with_noisy_costs(net, MOST_NOISE * rng.random(), rng), rng.uniform(*RATE_STEPS)
    first, least_served, cutting_work = head[:0], net.served(head), CUTTING_SHARE * work
    rate *= step ** rng.random()
    while cutting_work > 0 and net.served(first) > least_served + NEGLIGIBLE:
        candidates = Problem.starting_with(first, net.removable)[len(first) :]
        cut, spent = cut_at_rate(noisy.contracted(candidates, first), rate, cutting_work)
        first, rate = np.concatenate([first, candidates[cut]]), rate / step
        cutting_work -= spent + 10 * net.size
    sequence = _head(net, Problem.starting_with(first, head))
    return _head(net, rearrange(net, sequence, (1 - CUTTING_SHARE) * work + max(0, cutting_work), rng))


def _improve_head(net: SupplyNetwork, head: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """Again and again, put the best set for the cost of a stretch before that stretch, and rearrange the order."""
    score = partial(_score, net, net.served(head))
    while work > FEWEST_PASSES * net.size and len(head):
        trial_work = min(work, max(LEAST_TRIAL_WORK, TRIAL_PASSES * net.size) * 8 ** rng.random())
        start = int(len(head) * rng.random() ** 4)  # the first removals weigh most
        end = start + int((len(head) - start + 1) ** rng.random())
        earlier, stretch = head[:start], head[start:end]
        candidates = Problem.starting_with(stretch, Problem.starting_with(earlier, net.removable)[start:])
        rest, budget = net.contracted(candidates, earlier), net.costs[stretch].sum()
        chosen = candidates[improve_served(rest, np.arange(len(stretch)), budget, SET_SHARE * trial_work, rng)]
        trial = head
        if not np.isin(chosen, stretch).all():
            trial = _head(net, Problem.starting_with(np.concatenate([earlier, chosen]), head))
        head = _head(net, min(rearrange(net, trial, (1 - SET_SHARE) * trial_work, rng), head, key=score))
        work -= trial_work + FEWEST_PASSES * net.size
    return head
