"""Improving a design: drop a few links, build greedily again, and keep the result if careful attacks find it better."""

from typing import NamedTuple

import numpy as np

from netfray.hardening.adding.greedy import TURN_WORK, Builder, Design
from netfray.hardening.adding.opponent import careful_attack
from netfray.hardening.adding.task import SCORE_DECIMALS
from netfray.hardening.attackers import Attacker, scoring_work

ATTACKS_TO_WIN = 3  # a new design must stay ahead through so many, since one attack may have been unlucky
ROUNDS_PER_ATTACK = 4  # on the best design, whose score luck has helped too
MEAN_DROPPED = 2  # links in a round
MOST_NOISE = 0.2  # in the gains, so that rounds differ
MOST_WEIGHED, WEIGHING_ORDERS = 48, 16  # the links whose worth is measured, and on how many orders


class Judged(NamedTuple):
    design: Design
    scores: tuple[float, ...] = ()  # of the careful attacks; higher for a more robust network

    @property
    def score(self) -> float:
        """A search counts with the worst that it has found, and another attack with its mean."""
        pool = self.design.pool
        if pool.scene.threat.is_search:
            return round(min([*self.scores, pool.scores.min()]), SCORE_DECIMALS)
        return round(float(np.mean(self.scores)), SCORE_DECIMALS)


def improved(builder: Builder, design: Design, judge: Attacker, until: float) -> Design:
    """The best design found by the time that the builder's meter reads `until`."""
    meter, rng = builder.meter, builder.rng
    round_work = MEAN_DROPPED * builder.pace.turn_work + ATTACKS_TO_WIN * judge.work
    if not len(design.keys) or meter.spent + 2 * round_work > until:
        return design
    best, worths, rounds = _judged(builder, judge, Judged(builder.attacked(design))), None, 0
    while meter.spent + round_work < until:
        if rounds % ROUNDS_PER_ATTACK == 0:
            best = _judged(builder, judge, best)
        if worths is None:
            worths = _worths(builder, best.design)
        # Links of little worth are dropped most often.
        ranks = np.argsort(np.argsort(worths + rng.random(len(worths)) * 1e-12))
        dropped = np.argsort((1 + ranks) * rng.exponential(size=len(ranks)))[: rng.geometric(1 / MEAN_DROPPED)]
        rest = builder.changed(best.design, np.delete(best.design.keys, dropped))
        rival = Judged(builder.filled(rest, best.design.keys[dropped[:1]], MOST_NOISE * rng.random()))
        for _ in range(ATTACKS_TO_WIN):
            rival = _judged(builder, judge, rival)
            if rival.score <= best.score or not len(rival.design.keys):
                break
        else:
            best, worths = rival, None
        rounds += 1
    return best.design


def _judged(builder: Builder, judge: Attacker, judged: Judged) -> Judged:
    """After one more careful attack. A search's order joins the pool."""
    keys, pool = judged.design
    trial = careful_attack(judge, pool, builder.rng)
    builder.meter.spend(judge.work)
    if judge.threat.is_search:
        pool = pool.with_orders(trial.worst_order[None], builder.pace.capacity)
    return Judged(Design(keys, pool), (*judged.scores, judge.threat.sign * trial.score))


def _worths(builder: Builder, design: Design) -> np.ndarray:
    """What a search would gain without each link. It is 0 for another attack, and infinite if it was not measured."""
    keys, pool = design.keys, design.pool.newest(WEIGHING_ORDERS)
    if not pool.scene.adapts:
        return np.zeros(len(keys))
    worths = np.full(len(keys), np.inf)
    for link in builder.rng.permutation(len(keys))[:MOST_WEIGHED]:
        without = builder.changed(Design(keys, pool), np.delete(keys, link))
        worths[link] = (pool.scores - without.pool.scores).mean()
        builder.meter.spend(TURN_WORK / 2 + 4 * len(pool.orders) * scoring_work(pool.scene.threat, pool.scene.net))
    return worths / np.maximum(builder.task.prices(keys), 1e-300) if builder.task.has_budget else worths
