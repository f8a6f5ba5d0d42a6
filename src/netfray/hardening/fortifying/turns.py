"""Attacker and defender take turns.

The defender gives up a part of one of the best sets and grows it again, while the attacker gives quick answers.
Only a set that then leads meets a whole search, whose order is also tried on all the others.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import run_seeds
from netfray.compute import in_parallel
from netfray.hardening.attackers import Attacker
from netfray.hardening.fortifying import growing
from netfray.hardening.fortifying.contest import GUIDES, Contest, Entry
from netfray.keynodes.search.jobs import LANES
from netfray.progress import Progress

# These were set by trials on generated and bundled networks.
FRESH_SHARE = 0.3  # of the work goes to sets that are grown from nothing
SINGLE_SHARES = (0, 0.5, 1)  # of the additions that a growing set tries; each set draws one of these
KEPT_SETS = 12
PREFERENCE_FOR_THE_BEST = 4  # the power of a uniform number that picks the set to go on from
SEARCHED_LEADERS = 2
FEWEST_ROUNDS = 4


def take_turns(
    contest: Contest, attacker: Attacker, starts: list[np.ndarray], work: float, rng: Generator
) -> list[Entry]:
    """The best sets found, the best first."""
    progress = Progress(work)
    entries = contest.learn([], contest.attack_all(attacker, starts, rng))
    most_steps = max(1, int(work / (FEWEST_ROUNDS * LANES * growing.step_work(contest, attacker))))
    seed, spent = int(run_seeds(rng, 1)[0]), len(starts) * attacker.work
    while spent < work:
        turn = partial(_turn, contest, attacker, entries, spent < FRESH_SHARE * work, most_steps, seed)
        known = {entry.key for entry in entries}
        newcomers, works = zip(*in_parallel(turn, rng.spawn(LANES)), strict=True)
        entries = contest.learn([*entries, *(entry for entry in newcomers if entry.key not in known)], [])[:KEPT_SETS]

        leaders = [entry for entry in entries[:SEARCHED_LEADERS] if entry.is_provisional]
        sets, orders = [entry.fortified for entry in leaders], [entry.order for entry in leaders]
        entries = contest.learn(entries, contest.attack_all(attacker, sets, rng, orders))
        spent += sum(works) + len(leaders) * (attacker.work + (KEPT_SETS + len(contest.pool)) * contest.bound_work)
        progress.reach(spent)
    return entries


def _turn(
    contest: Contest,
    attacker: Attacker,
    entries: list[Entry],
    is_fresh: bool,
    most_steps: int,
    seed: int,
    rng: Generator,
) -> tuple[Entry, float]:
    """A new set with the attacker's answer, and the work done."""
    parent = entries[int(len(entries) * rng.random() ** PREFERENCE_FOR_THE_BEST)]
    size = len(parent.fortified)
    most_dropped = min(size, most_steps * growing.FEWEST_TRIES // growing.TRIES_PER_ADDITION)
    dropped = most_dropped if is_fresh else int((most_dropped + 1) ** rng.random())
    kept = _part_of(contest, parent.fortified, size - dropped, rng)

    guides = contest.worst_known(kept, GUIDES, [parent.order])
    propose = growing.paths_and_singles(contest, size, rng.choice(SINGLE_SHARES), rng)
    grown, guides, work = growing.grow(contest, attacker, kept, guides, size, most_steps, propose, rng)
    if not contest.threat.is_search:
        return contest.attack(attacker, grown, seed), work + attacker.work

    known = contest.worst_known(grown, GUIDES, [parent.order, *guides])
    orders = np.vstack([known, contest.answers(attacker, grown, known, rng)])
    worths = contest.worths(orders, [grown])[:, 0]
    work += contest.answer_work(attacker) + 2 * len(contest.pool) * contest.bound_work
    return Entry(grown, worths.min(), orders[worths.argmin()], is_provisional=True), work


def _part_of(contest: Contest, fortified: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Members that lie together, or that are drawn at random."""
    if rng.random() < 0.5:
        return growing.nearest_members(contest, fortified, count, rng)
    return rng.permutation(fortified)[:count]
