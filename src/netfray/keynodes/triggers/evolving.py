"""Improve sets and orders of triggers by small random changes.

A cascade can turn on any one line, so no change can be judged without simulating it. The changes are drawn where
they are likely to help, and judged a generation at a time, on all cores.
"""

from collections.abc import Iterable
from itertools import combinations
from math import comb

import numpy as np
from numpy.random import Generator

from netfray.cascades.attacker import Run
from netfray.compute import in_parallel
from netfray.keynodes.problem import ROUNDING
from netfray.keynodes.triggers.scoring import Triggers
from netfray.progress import counting

type Members = tuple[int, ...]  # sorted

GENERATION = 32
POPULATION = 64
FRESH_SHARE = 0.15  # of the first trials are new sets, so that the search does not hang on the greedy choice
MORE_SWAPS = 0.3  # the chance of each further swap in one change
ORDERS_AT_ONCE = 4


def best_set(
    triggers: Triggers, budget: float, starts: Iterable[np.ndarray], effects: np.ndarray, trials: int, rng: Generator
) -> np.ndarray:
    """The set that leaves least. If the trials suffice, every set is tried."""
    problem, candidates = triggers.problem, triggers.candidates.tolist()
    if not problem.has_costs and comb(len(candidates), int(budget)) <= trials:
        sets = list(combinations(candidates, int(budget)))
        return np.array(sets[triggers.left_after(sets).argmin()])

    by_effect = triggers.by_load[np.argsort(-(effects / problem.costs)[triggers.by_load], kind="stable")]
    tried: set[Members] = set()
    population: list[tuple[float, Members]] = []

    def judge(sets: Iterable[Members]) -> None:
        new = [members for members in dict.fromkeys(sets) if members not in tried]
        tried.update(new)
        # Among equals the newest comes first, so the search drifts across a plateau.
        population[:0] = zip(triggers.left_after(new), new, strict=True)
        population.sort(key=lambda entry: entry[0])
        del population[POPULATION:]

    def promising() -> int:
        return int(_mostly_early(by_effect if rng.random() < 0.5 else triggers.by_load, rng))

    def newcomer(parent: Members) -> int:
        """A promising item, one beside a member, one of another good set, or any."""
        match rng.integers(4):
            case 0:
                return promising()
            case 1:
                return _beside(triggers, parent[rng.integers(len(parent))], rng)
            case 2:
                return int(rng.choice(population[rng.integers(len(population))][1]))
        return candidates[rng.integers(len(candidates))]

    def child(is_fresh: bool) -> Members:
        _, parent = population[_mostly_early(np.arange(len(population)), rng)]
        first = [promising() for _ in parent] if is_fresh else []
        first += [newcomer(parent) for _ in range(rng.geometric(1 - MORE_SWAPS))]
        return _within_budget(triggers, [*first, *rng.permutation(parent).tolist(), promising()], budget)

    judge(tuple(sorted(start.tolist())) for start in starts)
    for done in counting(range(0, trials, GENERATION)):
        judge([child(is_fresh=done < FRESH_SHARE * trials) for _ in range(GENERATION)])
    return np.array(population[0][1])


def improved_order(triggers: Triggers, run: Run, trials: int, rng: Generator) -> Run:
    """Move one item at a time, mostly within the first removals, and keep the change unless it scores worse."""
    score = triggers.score(run)

    def judged(order: np.ndarray) -> tuple[float, Run]:
        changed = triggers.run(order)
        return triggers.score(changed), changed

    def moved(order: np.ndarray) -> np.ndarray:
        """Half of the time from anywhere, since an item that failed before its turn may be the better trigger."""
        places = np.arange(max(1, len(run.order)))
        old_place = rng.integers(len(order)) if rng.random() < 0.5 else _mostly_early(places, rng)
        return np.insert(np.delete(order, old_place), _mostly_early(places, rng), order[old_place])

    for _ in counting(range(0, trials, ORDERS_AT_ONCE)):
        order = triggers.whole_order(run)
        for new_score, new_run in in_parallel(judged, [moved(order) for _ in range(ORDERS_AT_ONCE)]):
            if new_score <= score:
                score, run = new_score, new_run
    return run


def _mostly_early(ranked: np.ndarray, rng: Generator) -> np.integer:
    """Draw an item. The first ten are together as likely as the next ninety."""
    return ranked[int((len(ranked) + 1) ** rng.random()) - 1]


def _beside(triggers: Triggers, item: int, rng: Generator) -> int:
    """The end of a short random walk. In a problem about links, two steps lead from a link to the next."""
    starts, targets = triggers.problem.net.neighbours
    for _ in range(rng.geometric(0.5) * (2 if triggers.of_edges else 1)):
        if starts[item] < starts[item + 1]:
            item = int(targets[rng.integers(starts[item], starts[item + 1])])
    return item


def _within_budget(triggers: Triggers, wishes: list[int], budget: float) -> Members:
    """Take each wish in turn that may be removed and can still be paid for."""
    costs, protected = triggers.problem.costs, triggers.problem.protected
    members, funds = [], budget * (1 + ROUNDING)
    for item in dict.fromkeys(wishes):
        if costs[item] <= funds and not protected[item]:
            members.append(item)
            funds -= costs[item]
    return tuple(sorted(members))
