"""Improving a design: drop links, build greedily again, and keep the result if careful attacks find it better."""

from typing import NamedTuple

import numpy as np

from netfray.hardening.adding.greedy import Builder, Design, Detour
from netfray.hardening.adding.opponent import careful_attack
from netfray.hardening.adding.task import SCORE_DECIMALS
from netfray.hardening.adding.worth import MEAN_DROPPED, LinkWorths
from netfray.hardening.attackers import Attacker

ATTACKS_TO_WIN = 3  # a new design must stay ahead through so many, since one attack may have been unlucky
ROUNDS_PER_ATTACK = 4  # on the best design, whose score luck has helped too

# Against the search. One replacement gains less than a careful attack scatters, so a round has several.
ROUND_WORK = 5  # careful attacks
PATIENCE = 8  # rounds without a new best design, after which the work goes on from that one

# Against a named attack, a round replaces random links.
MOST_GAIN_NOISE = 0.2  # so that rounds differ
# A link can draw the attack to its ends, which its gain does not show. So some rounds avoid all ends in use.
ELSEWHERE_SHARE = 0.4


class Judged(NamedTuple):
    """A design, and how it stood the careful attacks so far."""

    design: Design
    attacks: int = 0
    score: float = 0  # higher for a more robust network


def improved(builder: Builder, design: Design, judge: Attacker, until: float) -> Design:
    """The best design found by the time that the builder's counter reads `until`."""
    counter, adapts, worths = builder.counter, design.pool.exposure.adapts, LinkWorths(builder)
    turns = max(1, round(ROUND_WORK * judge.work / builder.schedule.turn_work)) if adapts else 1
    round_work = turns * builder.schedule.turn_work + ATTACKS_TO_WIN * judge.work
    best, rounds_in_vain = Judged(design), 0
    while len(design.keys) and counter.spent + round_work < until:
        if not best.attacks or (1 + rounds_in_vain) % ROUNDS_PER_ATTACK == 0:
            best = _judged(builder, judge, best)
        if not adapts or rounds_in_vain % PATIENCE == 0:
            design = best.design
        for _ in range(turns):
            design = worths.replace_weakest(design) if adapts else _replace_some(builder, design)

        rival = _judged(builder, judge, Judged(design))
        while rival.score > best.score and rival.attacks < ATTACKS_TO_WIN:
            rival = _judged(builder, judge, rival)
        design, rounds_in_vain = rival.design, rounds_in_vain + 1
        if rival.score > best.score:
            best, rounds_in_vain = rival, 0
    return best.design


def _judged(builder: Builder, judge: Attacker, judged: Judged) -> Judged:
    """After one more careful attack. A search counts with the worst that it has found, and others with their mean."""
    keys, pool = judged.design
    trial = careful_attack(judge, pool, builder.rng)
    builder.counter.spend(judge.work)
    if judge.threat.is_search:
        pool = pool.with_orders(trial.worst_order[None], builder.schedule.capacity)
        score = min(pool.scores.min(), judged.score if judged.attacks else np.inf)
    else:
        score = (judged.attacks * judged.score + judge.threat.sign * trial.score) / (judged.attacks + 1)
    return Judged(Design(keys, pool), judged.attacks + 1, round(float(score), SCORE_DECIMALS))


def _replace_some(builder: Builder, design: Design) -> Design:
    rng = builder.rng
    dropped, kept = np.split(rng.permutation(design.keys), [rng.geometric(1 / MEAN_DROPPED)])
    detour = Detour(barred_keys=dropped[:1], noise=MOST_GAIN_NOISE * rng.random())
    if rng.random() < ELSEWHERE_SHARE:
        detour = detour._replace(barred_nodes=builder.task.ends(design.keys).ravel())
    return builder.filled(builder.changed(design, kept), detour)
