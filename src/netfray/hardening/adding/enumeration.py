"""Trying every set of links, where there are few."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from numpy.random import Generator

from netfray.hardening.adding.candidates import Listed
from netfray.hardening.adding.opponent import careful_attack, quick_attacker, quick_orders
from netfray.hardening.adding.pool import Pool
from netfray.hardening.adding.task import NO_KEYS, SCORE_DECIMALS, Task
from netfray.hardening.attackers import Attacker, Defence, scoring_work
from netfray.hardening.work_counter import WorkCounter

SET_WORK = 6e5  # of making the network with a set of links
FIRST_ORDERS, KEPT_ORDERS = 4, 32  # of the search, which bound the score of every set
SEARCHED_SHARE = 0.05  # of the sets are expected to survive those bounds
FIRST_RUNS = 32  # of a named attack on every set
SURVIVING_SHARE = 1 / 3  # of the sets go on to the next stage, which has twice the runs
MOST_REPEATS = 32  # of an attacker's runs in one stage


def all_sets(task: Task, work: float) -> list[np.ndarray] | None:
    """All sets of candidates within the count and the budget, or None if the work does not pay for trying them."""
    if not isinstance(task.candidates, Listed):
        return None
    if task.threat.is_search:
        run_work = quick_attacker(task.exposure(NO_KEYS), 0).run_work
        set_work = SET_WORK + SEARCHED_SHARE * run_work + 4 * KEPT_ORDERS * scoring_work(task.threat, task.net)
    else:
        set_work = 2 * SET_WORK + 3 * FIRST_RUNS * Attacker.within(task.threat, task.net, work).run_work
    most_sets = int(work / set_work)
    sets = list(islice(_sets_within(task.candidates.prices, task.count, task.budget), most_sets + 1))
    return [np.array(keys) for keys in sets] if len(sets) <= most_sets else None


def _sets_within(prices: np.ndarray, count: float, budget: float) -> Iterator[tuple[int, ...]]:
    """The smallest sets come first. The prices rise."""
    sets: list[tuple[tuple[int, ...], float]] = [((), 0.0)]
    for keys, spent in sets:  # the list grows on the way
        if len(keys) == count:
            return
        for key in range(max(keys, default=-1) + 1, len(prices)):
            if spent + prices[key] > budget:
                break
            sets.append(((*keys, key), spent + prices[key]))
            yield sets[-1][0]


def best_set(task: Task, sets: list[np.ndarray], judge: Attacker, counter: WorkCounter, rng: Generator) -> np.ndarray:
    if task.threat.is_search:
        return _best_against_search(task, sets, judge, counter, rng)
    return _best_on_average(task, sets, counter, rng)


def _standing(task: Task, keys: np.ndarray, score: float) -> tuple[float, float]:
    """Among sets with equal scores, a budget gets the cheapest, and a count gets all its links."""
    return round(score, SCORE_DECIMALS), -task.prices(keys).sum() if task.has_budget else len(keys)


def _best_against_search(
    task: Task, sets: list[np.ndarray], judge: Attacker, counter: WorkCounter, rng: Generator
) -> np.ndarray:
    """Any order bounds the score of a set from above, so only sets that the known orders do not beat are searched."""
    exposure = task.exposure(NO_KEYS)
    quick = quick_attacker(exposure, 0)
    known = Pool.of(exposure, quick_orders(quick._replace(runs=FIRST_ORDERS), exposure, rng))

    def answered(keys: np.ndarray) -> Pool:
        counter.spend(SET_WORK)
        return known.moved_to(task.network(keys), task.ends(keys))

    bounds = [_standing(task, keys, answered(keys).scores.min()) for keys in sets]
    best, best_standing = NO_KEYS, (-np.inf, 0.0)
    for place in sorted(range(len(sets)), key=bounds.__getitem__, reverse=True):
        keys = sets[place]
        if bounds[place] <= best_standing or (len(best) and counter.spent > counter.total):
            break
        pool = answered(keys)
        if _standing(task, keys, pool.scores.min()) <= best_standing:
            continue
        pool = pool.with_orders(quick_orders(quick, pool.exposure, rng), KEPT_ORDERS + 1)
        counter.spend(quick.work)
        if _standing(task, keys, pool.scores.min()) > best_standing:
            pool = pool.with_orders(careful_attack(judge, pool, rng).worst_order[None], KEPT_ORDERS + 2)
            counter.spend(judge.work)
        if (standing := _standing(task, keys, pool.scores.min())) > best_standing:
            best, best_standing = keys, standing
        known = known.with_orders(pool.strongest(1).moved_to(task.net, NO_KEYS.reshape(0, 2)).orders, KEPT_ORDERS)
    return best


def _best_on_average(task: Task, sets: list[np.ndarray], counter: WorkCounter, rng: Generator) -> np.ndarray:
    """Successive halving: the fewer sets are left, the more runs each one gets. All get the same seeds."""
    attacker, repeats = Attacker.within(task.threat, task.net, counter.total / len(sets) / 4), 1

    def standing(keys: np.ndarray, seeds: list[int]) -> tuple[float, float]:
        defence = Defence(task.network(keys))
        counter.spend(SET_WORK + len(seeds) * attacker.work)
        score = np.mean([attacker.attack(defence, seed).score for seed in seeds])
        return _standing(task, keys, float(task.threat.sign * score))

    while len(sets) > 1:
        seeds = rng.integers(2**62, size=repeats).tolist()
        sets = sorted(sets, key=partial(standing, seeds=seeds), reverse=True)[: math.ceil(SURVIVING_SHARE * len(sets))]
        repeats = min(2 * repeats, MOST_REPEATS)
    return sets[0]
