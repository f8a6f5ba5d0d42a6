"""The best of all sets, where there are few enough to list them."""

import math
from itertools import combinations

import numpy as np
from numpy.random import Generator

from netfray.hardening.attackers import Attacker
from netfray.hardening.fortifying.contest import POOL, Contest
from netfray.progress import counting

MOST_SETS = 50_000
ATTACK_OVERHEAD = 1e5  # the interpreter's share of a named attack on one set, in links visited
RACE_ROUNDS = 3
SURVIVING_SHARE, FEWEST_SURVIVORS = 0.2, 4  # after each round of a race


def can_enumerate(contest: Contest, attacker: Attacker, count: int, work: float) -> bool:
    if min(count, contest.targets - count) > math.log2(MOST_SETS):  # spares computing a huge number
        return False
    sets = math.comb(contest.targets, count)
    work_each = RACE_ROUNDS * (attacker.run_work + ATTACK_OVERHEAD)
    if contest.threat.is_search:
        work_each = POOL * contest.bound_work
    return sets <= MOST_SETS and sets * work_each <= work


def best_of_all(contest: Contest, attacker: Attacker, count: int, work: float, rng: Generator) -> np.ndarray:
    sets = list(np.array(list(combinations(range(contest.targets), count))))
    if contest.threat.is_search:
        return _best_by_bounds(contest, attacker, sets, work, rng)
    return _race(contest, sets, work, rng)


def _best_by_bounds(
    contest: Contest, attacker: Attacker, sets: list[np.ndarray], work: float, rng: Generator
) -> np.ndarray:
    """Attack the set with the highest bound, until that is one which has been attacked. No other can be better."""
    bounds, is_attacked = contest.worths(contest.pool, sets).min(axis=0), np.zeros(len(sets), bool)
    rounds = max(POOL, int(work / (attacker.work + len(sets) * contest.bound_work)))
    for _ in counting(range(rounds)):
        best = int(bounds.argmax())
        if is_attacked[best]:
            break
        [entry] = contest.learn([], contest.attack_all(attacker, [sets[best]], rng))
        bounds = np.minimum(bounds, contest.worths(entry.order[None], sets)[0])
        is_attacked[best] = True
    return sets[np.where(is_attacked, bounds, -np.inf).argmax()]


def _race(contest: Contest, sets: list[np.ndarray], work: float, rng: Generator) -> np.ndarray:
    """Attack all sets, and then the better ones with more runs."""
    for _ in counting(range(RACE_ROUNDS)):
        attacker = Attacker.within(contest.threat, contest.net, work / RACE_ROUNDS / len(sets))
        entries = contest.learn([], contest.attack_all(attacker, sets, rng))
        sets = [entry.fortified for entry in entries[: max(FEWEST_SURVIVORS, int(SURVIVING_SHARE * len(sets)))]]
    return sets[0]
