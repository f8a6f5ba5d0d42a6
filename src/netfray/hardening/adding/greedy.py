"""Building greedily. In each turn the attacker adds orders to the pool, and the defender adds the best links."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.hardening.adding.opponent import quick_attacker, quick_orders
from netfray.hardening.adding.pool import Pool
from netfray.hardening.adding.task import NO_KEYS, Task, WorkCounter
from netfray.hardening.attackers import Attacker, scoring_work, size_of
from netfray.keynodes.problem import ROUNDING

# A turn judges so many random candidates, and then twice as many again that share an end with one of the best.
DRAWN, REFINEMENTS, FINALISTS = 600, 2, 30
DRAWN_PER_LINK, FINALISTS_PER_LINK = 20, 4  # at least, in a turn that builds many
MOST_REWEIGHINGS = 32  # of the finalists in one turn; any further links are taken as they then rank
NEGLIGIBLE_GAIN = 1e-9

ATTACK_SHARE = 0.75  # of a turn's work goes to new orders, and the rest to the pool
FEW_NEW_ORDERS, MOST_NEW_SEARCHES = 4, 8  # in a turn
SMALLEST_POOL, LARGEST_POOL, LARGEST_SEARCH_POOL = 2, 500, 128
LINKS_FOR_A_BUDGET = 40  # a guess, if there is no count
# What a turn costs, as measured: once, and for each order in the pool.
TURN_WORK, TURN_WORK_PER_SIZE = 1.5e6, 100
ORDER_WORK, ORDER_WORK_PER_SIZE, MATCHING_WORK, MATCHING_WORK_PER_SIZE = 5e4, 80, 2e6, 200
WALK_WORK = 1  # for each candidate, and each removal that its ends outlast together


class Design(NamedTuple):
    """Some of the candidates, and attacks on the network in which they are built."""

    keys: np.ndarray
    pool: Pool


class Schedule(NamedTuple):
    """How the work of building is shared out."""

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


@dataclass
class Builder:
    """Adds links to a design greedily, and keeps its pool of attacks up to date."""

    task: Task
    schedule: Schedule
    counter: WorkCounter
    rng: Generator

    def __post_init__(self) -> None:
        self.finalists = NO_KEYS  # of the last turn, which compete again

    def from_nothing(self) -> Design:
        exposure = self.task.exposure(NO_KEYS)
        pool = Pool.of(exposure, quick_orders(self.schedule.attacker, exposure, self.rng))
        self.counter.spend(self.schedule.attacker.work)
        return self.filled(Design(NO_KEYS, pool), is_attacked=True)

    def filled(
        self, design: Design, barred: np.ndarray = NO_KEYS, noise: float = 0, is_attacked: bool = False
    ) -> Design:
        """The design with more links, until the count or the budget is used up.

        The first turn passes over the `barred` candidates, and makes no new orders if the design `is_attacked`
        already. `noise` is the spread of a random factor on each gain.
        """
        while self.task.has_room(design.keys):
            if not is_attacked:
                design = self.attacked(design)
            new_keys = self._best_links(design, barred, noise)
            self.counter.spend(self.schedule.turn_work - self.schedule.attacker.work)
            if not len(new_keys):
                break
            design = self.changed(design, np.append(design.keys, new_keys))
            barred, is_attacked = NO_KEYS, False
        return design

    def attacked(self, design: Design) -> Design:
        orders = quick_orders(self.schedule.attacker, design.pool.exposure, self.rng, design.pool)
        self.counter.spend(self.schedule.attacker.work)
        return Design(design.keys, design.pool.with_orders(orders, self.schedule.capacity))

    def changed(self, design: Design, keys: np.ndarray) -> Design:
        difference = self.task.ends(np.setxor1d(design.keys, keys))
        return Design(keys, design.pool.moved_to(self.task.network(keys), difference))

    def _best_links(self, design: Design, barred: np.ndarray, noise: float) -> np.ndarray:
        """The links of one turn. There are several only if the turns are too few, and then they share no end."""
        task, keys = self.task, design.keys
        finalists, gains = self._screen(design, barred)
        prices, ends = task.prices(finalists), task.ends(finalists)
        factors = self.rng.lognormal(0, noise, len(finalists))
        is_open, earlier_gains = np.ones(len(finalists), bool), np.zeros(len(gains))
        money_spent, share_used = task.prices(keys).sum(), 0.0
        chosen: list[int] = []
        while len(keys) + len(chosen) < task.count and share_used * (1 + ROUNDING) < 1 / self.schedule.turns:
            if len(chosen) < MOST_REWEIGHINGS:
                merits = design.pool.merits(gains, earlier_gains)
                returns = factors * merits / task.shares(prices, len(keys) + len(chosen), money_spent)
            is_open &= money_spent + prices <= task.budget
            # A count gets all its links, since one that gains nothing alone may gain with the next. Money is saved.
            if task.has_budget and not task.builds_all:
                is_open &= merits > NEGLIGIBLE_GAIN
            if not is_open.any():
                break
            best = int(np.where(is_open, returns, -np.inf).argmax())
            chosen.append(best)
            earlier_gains += gains[:, best]
            is_open &= ~np.isin(ends, ends[best]).any(axis=1)
            money_spent, share_used = money_spent + prices[best], share_used + task.shares(prices[best])
        return finalists[chosen]

    def _screen(self, design: Design, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The candidates that gain most for their price, and their (runs, finalists) gains."""
        task, pool, rng = self.task, design.pool, self.rng
        money_spent = task.prices(design.keys).sum()
        money_left = task.budget - money_spent
        links_per_turn = max(self.schedule.links_per_turn, len(design.keys) // self.schedule.turns)
        drawn = max(DRAWN, DRAWN_PER_LINK * links_per_turn)
        measure = pool.exposure.gain_function(pool.orders, rng)
        keys, gains, seen = NO_KEYS, np.empty((len(pool.orders), 0)), np.append(design.keys, barred)
        for refinement in range(1 + REFINEMENTS):
            if refinement and len(keys):
                # The better a finalist, the more often one of its ends is tried with another partner.
                parents = task.ends(keys)[(len(keys) * rng.random(drawn) ** 2).astype(int)]
                new = task.candidates.draw_at(rng.permuted(parents, axis=1)[:, 0], rng)
            else:
                new = np.append(self.finalists, task.candidates.draw(drawn + len(seen), money_left, rng))
            new = np.setdiff1d(new, seen)
            new = rng.permutation(new[task.prices(new) <= money_left])
            if not len(new):
                continue
            keys, gains, seen = np.append(keys, new), np.hstack([gains, measure(task.ends(new))]), np.append(seen, new)
            shares = task.shares(task.prices(keys), len(design.keys), money_spent)
            returns = pool.merits(gains, np.zeros(len(gains))) / shares
            best = np.argsort(-returns, kind="stable")[: max(FINALISTS, FINALISTS_PER_LINK * links_per_turn)]
            keys, gains = keys[best], gains[:, best]
        self.finalists = keys
        return keys, gains
