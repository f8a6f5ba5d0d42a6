"""Building greedily. In each turn the attacker adds orders to the pool, and the defender adds the best links."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.hardening.adding.opponent import quick_orders
from netfray.hardening.adding.pool import Pool
from netfray.hardening.adding.schedule import DRAWN, REFINEMENTS, Schedule
from netfray.hardening.adding.task import NO_KEYS, Task
from netfray.hardening.work_counter import WorkCounter
from netfray.keynodes.problem import ROUNDING

FINALISTS = 30  # the best candidates of a turn
DRAWN_PER_LINK, FINALISTS_PER_LINK = 20, 4  # at least, in a turn that builds many
MOST_REWEIGHINGS = 32  # of the finalists in one turn; any further links are taken as they then rank
NEGLIGIBLE_GAIN = 1e-9


class Design(NamedTuple):
    """Some of the candidates, and attacks on the network in which they are built."""

    keys: np.ndarray
    pool: Pool


class Detour(NamedTuple):
    """How a turn departs from the greedy choice, so that it does not build again what was just dropped."""

    barred_keys: np.ndarray = NO_KEYS
    barred_nodes: np.ndarray = NO_KEYS
    noise: float = 0  # the spread of a random factor on each gain


NO_DETOUR = Detour()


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

    def filled(self, design: Design, detour: Detour = NO_DETOUR, is_attacked: bool = False) -> Design:
        """The design with more links, until the count or the budget is used up.

        The first turn takes the detour, and makes no new orders if the design `is_attacked` already.
        """
        while self.task.has_room(design.keys):
            if not is_attacked:
                design = self.attacked(design)
            new_keys = self._best_links(design, detour)
            self.counter.spend(self.schedule.turn_work - self.schedule.attacker.work)
            if not len(new_keys) and detour is NO_DETOUR:
                break
            design = self.changed(design, np.append(design.keys, new_keys))
            detour, is_attacked = NO_DETOUR, False
        return design

    def attacked(self, design: Design) -> Design:
        orders = quick_orders(self.schedule.attacker, design.pool.exposure, self.rng, design.pool)
        self.counter.spend(self.schedule.attacker.work)
        return Design(design.keys, design.pool.with_orders(orders, self.schedule.capacity))

    def changed(self, design: Design, keys: np.ndarray) -> Design:
        difference = self.task.ends(np.setxor1d(design.keys, keys))
        return Design(keys, design.pool.moved_to(self.task.network(keys), difference))

    def _best_links(self, design: Design, detour: Detour) -> np.ndarray:
        """The links of one turn. There are several only if the turns are too few, and then they share no end."""
        task, keys = self.task, design.keys
        finalists, gains = self._screen(design, detour)
        prices, ends = task.prices(finalists), task.ends(finalists)
        factors = self.rng.lognormal(0, detour.noise, len(finalists))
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
            money_spent, share_used = money_spent + prices[best], share_used + float(task.shares(prices[best]))
        return finalists[chosen]

    def _screen(self, design: Design, detour: Detour) -> tuple[np.ndarray, np.ndarray]:
        """The candidates that gain most for their price, and their (runs, finalists) gains."""
        task, pool, rng = self.task, design.pool, self.rng
        money_spent = task.prices(design.keys).sum()
        money_left = task.budget - money_spent
        links_per_turn = max(self.schedule.links_per_turn, len(design.keys) // self.schedule.turns)
        drawn = max(DRAWN, DRAWN_PER_LINK * links_per_turn)
        measure = pool.exposure.gain_function(pool.orders, rng)
        keys, gains, seen = NO_KEYS, np.empty((len(pool.orders), 0)), np.append(design.keys, detour.barred_keys)
        for refinement in range(1 + REFINEMENTS):
            if refinement and len(keys):
                # The better a finalist, the more often one of its ends is tried with another partner.
                parents = task.ends(keys)[(len(keys) * rng.random(drawn) ** 2).astype(int)]
                new = task.candidates.draw_at(rng.permuted(parents, axis=1)[:, 0], rng)
            else:
                new = np.append(self.finalists, task.candidates.draw(drawn + len(seen), money_left, rng))
            new = np.setdiff1d(new, seen)
            is_barred = np.isin(task.ends(new), detour.barred_nodes).any(axis=1)
            new = rng.permutation(new[~is_barred & (task.prices(new) <= money_left)])
            if not len(new):
                continue
            keys, gains, seen = np.append(keys, new), np.hstack([gains, measure(task.ends(new))]), np.append(seen, new)
            shares = task.shares(task.prices(keys), len(design.keys), money_spent)
            returns = pool.merits(gains, np.zeros(len(gains))) / shares
            best = np.argsort(-returns, kind="stable")[: max(FINALISTS, FINALISTS_PER_LINK * links_per_turn)]
            keys, gains = keys[best], gains[:, best]
        self.finalists = keys
        return keys, gains
