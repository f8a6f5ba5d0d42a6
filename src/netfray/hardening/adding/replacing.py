"""Improving a design: drop links, build greedily again, and keep the result if careful attacks find it better.

A link gains less than it promised, by an amount that shows only once the search has adapted to it. So against the
search the links are weighed on each turn's new orders, and the one that proves to be worth least is replaced.
"""

from typing import NamedTuple

import numpy as np

from netfray.hardening.adding.greedy import Builder, Design
from netfray.hardening.adding.opponent import careful_attack
from netfray.hardening.adding.task import SCORE_DECIMALS
from netfray.hardening.attackers import Attacker, scoring_work

ATTACKS_TO_WIN = 3  # a new design must stay ahead through so many, since one attack may have been unlucky
ROUNDS_PER_ATTACK = 4  # on the best design, whose score luck has helped too

# Against the search. One replacement gains less than a careful attack scatters, so a round has several.
ROUND_WORK = 5  # careful attacks
PATIENCE = 8  # rounds without a new best design, after which the work goes on from that one
MEMORY = 0.8  # the weight of a link's earlier weighings
WORTH_NOISE = 0.3  # the spread of a random factor on each link's worth, so that not only one link is ever replaced
MOST_WEIGHED = 64  # links in a turn
WEIGHING_PASSES = 4  # over the network, for one link and order

# Against a named attack, a round replaces random links.
MEAN_DROPPED = 1.5
MOST_GAIN_NOISE = 0.2  # so that rounds differ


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
    meter, adapts, scales = builder.meter, design.pool.scene.adapts, Scales(builder)
    turns = max(1, round(ROUND_WORK * judge.work / builder.pace.turn_work)) if adapts else 1
    round_work = turns * builder.pace.turn_work + ATTACKS_TO_WIN * judge.work
    best, rounds_in_vain = Judged(design), 0
    while len(design.keys) and meter.spent + round_work < until:
        if not best.scores or (1 + rounds_in_vain) % ROUNDS_PER_ATTACK == 0:
            best = _judged(builder, judge, best)
        if not adapts or rounds_in_vain % PATIENCE == 0:
            design = best.design
        for _ in range(turns):
            design = scales.replace_weakest(design) if adapts else _replace_some(builder, design)

        rival = _judged(builder, judge, Judged(design))
        while rival.score > best.score and len(rival.scores) < ATTACKS_TO_WIN:
            rival = _judged(builder, judge, rival)
        design, rounds_in_vain = rival.design, rounds_in_vain + 1
        if rival.score > best.score:
            best, rounds_in_vain = rival, 0
    return best.design


def _judged(builder: Builder, judge: Attacker, judged: Judged) -> Judged:
    """After one more careful attack. A search's order joins the pool."""
    keys, pool = judged.design
    trial = careful_attack(judge, pool, builder.rng)
    builder.meter.spend(judge.work)
    if judge.threat.is_search:
        pool = pool.with_orders(trial.worst_order[None], builder.pace.capacity)
    return Judged(Design(keys, pool), (*judged.scores, judge.threat.sign * trial.score))


def _replace_some(builder: Builder, design: Design) -> Design:
    rng = builder.rng
    dropped, kept = np.split(rng.permutation(design.keys), [rng.geometric(1 / MEAN_DROPPED)])
    return builder.filled(builder.changed(design, kept), barred=dropped[:1], noise=MOST_GAIN_NOISE * rng.random())


class Scales:
    """Weighs links by what the search would gain without them, and remembers the results."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.totals: dict[int, np.ndarray] = {}  # for each key: the sum of its weighings, and their number

    def replace_weakest(self, design: Design) -> Design:
        builder, keys = self.builder, design.keys
        design = builder.attacked(design)
        worths = self._worths(design) * builder.rng.lognormal(0, WORTH_NOISE, len(keys))
        dropped = builder.pace.links_per_turn
        if builder.task.has_budget:  # a dear link can only take the place of several cheap ones
            worths /= builder.task.shares(builder.task.prices(keys))
            dropped *= builder.rng.geometric(1 / MEAN_DROPPED)
        kept = keys[np.argsort(worths, kind="stable")[dropped:]]
        self.totals = {key: self.totals[key] for key in kept.tolist() if key in self.totals}
        return builder.filled(builder.changed(design, kept), is_attacked=True)

    def _worths(self, design: Design) -> np.ndarray:
        """Each link starts with one weighing as good as the best link's, so that it gets time to prove itself."""
        builder, pool = self.builder, design.pool.newest(self.builder.pace.attacker.runs)
        weighed = builder.rng.permutation(design.keys)[:MOST_WEIGHED]
        losses = pool.scores[:, None] - pool.scene.scores_without(pool.orders, builder.task.ends(weighed))
        builder.meter.spend(WEIGHING_PASSES * losses.size * scoring_work(pool.scene.threat, pool.scene.net))
        for key, loss in zip(weighed.tolist(), losses.mean(axis=0), strict=True):
            self.totals[key] = MEMORY * self.totals.get(key, np.zeros(2)) + (loss, 1)
        sums, counts = np.reshape([self.totals.get(key, (0, 0)) for key in design.keys.tolist()], (-1, 2)).T
        return (sums + np.max(sums / np.maximum(1, counts), initial=0)) / (counts + 1)
