"""How the work of building is shared out among turns, new orders and the pool. Work is counted in links visited."""

from typing import NamedTuple

import numpy as np

from netfray.hardening.adding.opponent import quick_attacker
from netfray.hardening.adding.task import NO_KEYS, Task
from netfray.hardening.attackers import Attacker, scoring_work, size_of

# A turn judges so many random candidates, and then in each refinement as many that share an end with one of the best.
DRAWN, REFINEMENTS = 600, 2

ATTACK_SHARE = 0.75  # of a turn's work goes to new orders, and the rest to the pool
FEW_NEW_ORDERS, MOST_NEW_SEARCHES = 4, 8  # in a turn
SMALLEST_POOL, LARGEST_POOL, LARGEST_SEARCH_POOL = 2, 500, 128
MOST_POOL_ENTRIES = 20_000_000  # in all orders together: 80 MB
LINKS_FOR_A_BUDGET = 40  # a guess, if there is no count
# What a turn costs, as measured: once, and for each order in the pool.
TURN_WORK, TURN_WORK_PER_SIZE = 1.5e6, 100
ORDER_WORK, ORDER_WORK_PER_SIZE, MATCHING_WORK, MATCHING_WORK_PER_SIZE = 5e4, 80, 2e6, 200
WALK_WORK = 1  # for each candidate, and each removal that its ends outlast together


class Schedule(NamedTuple):
    turns: int  # that it takes to use up the count or the budget
    links_per_turn: int  # about so many
    attacker: Attacker
    capacity: int  # of the pool
    turn_work: float

    @classmethod
    def within(cls, task: Task, work: float, most_work: float) -> "Schedule":
        """Building takes about `work`, or up to `most_work` if it would else have too few new orders in a turn."""
        exposure, links = task.exposure(NO_KEYS), LINKS_FOR_A_BUDGET if np.isinf(task.count) else int(task.count)
        overhead, order_work = TURN_WORK + TURN_WORK_PER_SIZE * size_of(task.net), _work_per_order(task)
        wanted_turn = FEW_NEW_ORDERS * quick_attacker(exposure, work / links).run_work / ATTACK_SHARE
        work = np.clip(links * (overhead + wanted_turn), work, most_work)
        least_turn = overhead + order_work + quick_attacker(exposure, work / links).run_work
        turns = int(np.clip(work / least_turn, 1, links))
        attack_work = ATTACK_SHARE * work / turns
        attacker = quick_attacker(exposure, attack_work)
        largest_pool = LARGEST_POOL
        if task.pool_threat.is_search:
            attacker, largest_pool = attacker._replace(runs=min(attacker.runs, MOST_NEW_SEARCHES)), LARGEST_SEARCH_POOL
        pool_work = work / turns - overhead - min(attacker.work, attack_work)
        capacity = int(np.clip(pool_work / order_work, SMALLEST_POOL, largest_pool))
        capacity = min(capacity, MOST_POOL_ENTRIES // task.threat.targets(task.net))
        attacker = attacker._replace(runs=min(attacker.runs, capacity))
        return cls(turns, links // turns, attacker, capacity, overhead + attacker.work + capacity * order_work)


def _work_per_order(task: Task) -> float:
    threat, net = task.pool_threat, task.net
    if threat.objective == "controllability":
        scoring = 2 * scoring_work(threat, net) if threat.is_search else 0
        return MATCHING_WORK + MATCHING_WORK_PER_SIZE * size_of(net) + scoring
    # A walk up the merge tree is about as long as the tree is deep, which is R times the number of removals.
    rough = threat.by("random" if threat.of_edges or threat.against == "random" else "degree")
    rough = rough._replace(objective="largest_component")
    depth = rough.scores(net, rough.orders(net, np.zeros(1, np.uint64)))[0] * threat.targets(net)
    return ORDER_WORK + ORDER_WORK_PER_SIZE * size_of(net) + WALK_WORK * DRAWN * (1 + REFINEMENTS) * depth
