"""Which nodes or links to make invulnerable. Attacker and defender take turns.

The defender gives up a part of one of the best sets and grows it again. The attacker then answers the new set, and
that order is also tried on the old ones. If there are few possible sets, all of them are considered instead.
"""

import math
from itertools import combinations

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import run_seeds
from netfray.compute import in_parallel
from netfray.errors import InputError, counted, option
from netfray.hardening.attackers import Attacker, size_of
from netfray.hardening.fortifying import growing
from netfray.hardening.fortifying.contest import POOL, Contest, Entry
from netfray.hardening.sparing import NOTHING
from netfray.hardening.threat import Threat
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.jobs import LANES
from netfray.networks.network import Network
from netfray.progress import report

# The work at effort 1, in links visited: some 40 s of one core at 1,000 nodes. A size is nodes + links.
WORK_PER_SIZE, LEAST_WORK = 4e6, 1.5e9
LINEAR_UP_TO = 3_000  # beyond this size the work grows with its square root

# These were set by trials on generated and bundled networks.
OPENING_SHARE, TURNS_SHARE, FINAL_SHARE = 0.05, 0.7, 0.2  # of the work; the rest puts the set in order
ATTACK_SHARE = 0.003  # of the work, for the attack on one set
LEAST_ATTACK_WORK = 3_000  # for each node and link
FRESH_SHARE = 0.25  # of the turns' work goes to sets that are grown from nothing
SINGLE_SHARES = (0, 0.5, 1)  # of the additions that a growing set tries; each set draws one of these
KEPT_SETS, FINALISTS = 12, 4
MOST_TURN_RUNS = 64
FEWEST_ROUNDS = 4

MOST_ENUMERATED = 50_000
ENUMERATION_OVERHEAD = 3e4  # the interpreter's share of a named attack on one set
RACE_ROUNDS, RACE_SURVIVORS = 3, 0.2


def choose_fortified(net: Network, threat: Threat, count: int, effort: float, seed: int) -> np.ndarray:
    """The nodes or the rows of `net.links`, in the order in which to fortify them."""
    contest, rng = Contest(net, threat), np.random.default_rng(seed)
    if count >= contest.targets:
        everything = counted(contest.targets, "link" if threat.of_edges else "node")
        raise InputError(f"{option('fortify', count)} leaves nothing to attack, as the network has {everything}")
    size = size_of(net)
    work = effort * max(LEAST_WORK, WORK_PER_SIZE * min(size, (LINEAR_UP_TO * size) ** 0.5))
    attacker = Attacker.within(threat, net, max(ATTACK_SHARE * work, LEAST_ATTACK_WORK * size * min(1, effort)))
    attacker = attacker._replace(runs=min(attacker.runs, MOST_TURN_RUNS))

    opening = contest.attack(Attacker.within(threat, net, OPENING_SHARE * work), NOTHING, seed)
    contest.learn([], [opening])
    if _can_enumerate(contest, attacker, count, TURNS_SHARE * work):
        sets = list(np.array(list(combinations(range(contest.targets), count))))
        best = (
            _best_by_bounds(contest, attacker, sets, work, rng) if threat.is_search else _race(contest, sets, work, rng)
        )
    else:
        rules = _by_simple_rules(contest, opening, count)
        entries = _take_turns(contest, attacker, rules, TURNS_SHARE * work, rng)
        best = _final(contest, [entry.fortified for entry in entries[:FINALISTS]], FINAL_SHARE * work, rng)
    return _in_order(contest, attacker, best, (1 - OPENING_SHARE - TURNS_SHARE - FINAL_SHARE) * work, rng)


def _by_simple_rules(contest: Contest, opening: Entry, count: int) -> list[np.ndarray]:
    """The highest degrees, the attacker's own first removals, and a backbone of hubs."""
    net, of_edges = contest.net, contest.threat.of_edges
    by_degree = np.argsort(-net.degrees[net.links].prod(axis=1) if of_edges else -net.degrees, kind="stable")
    backbone = Problem.starting_with(growing.backbone_of_hubs(net, of_edges, count), by_degree)
    return [order[:count].astype(np.int64) for order in (by_degree, opening.order, backbone)]


def _attack_all(contest: Contest, attacker: Attacker, sets: list[np.ndarray], rng: Generator) -> list[Entry]:
    """All sets meet the same seed, so that chance favours none."""
    seed = int(run_seeds(rng, 1)[0])
    return list(in_parallel(lambda fortified: contest.attack(attacker, fortified, seed), sets))


def _take_turns(
    contest: Contest, attacker: Attacker, starts: list[np.ndarray], work: float, rng: Generator
) -> list[Entry]:
    """The best sets found, the best first."""
    entries = contest.learn([], _attack_all(contest, attacker, starts, rng))
    most_steps = max(1, int(work / (FEWEST_ROUNDS * LANES * growing.step_work(contest, attacker))))
    seed, spent = int(run_seeds(rng, 1)[0]), len(starts) * attacker.work

    def turn(lane_rng: Generator) -> tuple[Entry | None, float]:
        return _turn(contest, attacker, entries, spent < FRESH_SHARE * work, most_steps, seed, lane_rng)

    while spent < work:
        results = list(in_parallel(turn, rng.spawn(LANES)))
        newcomers = [entry for entry, _ in results if entry is not None]
        entries = _distinct(contest.learn(entries, newcomers))[:KEPT_SETS]
        spent += sum(turn_work for _, turn_work in results) + len(newcomers) * KEPT_SETS * contest.bound_work
        report("fortifying", round(90 * min(1, spent / work)), 100)
    return entries


def _turn(
    contest: Contest,
    attacker: Attacker,
    entries: list[Entry],
    is_fresh: bool,
    most_steps: int,
    seed: int,
    rng: Generator,
) -> tuple[Entry | None, float]:
    """A new set with the attacker's answer, or None if it is known to be no better, and the work done."""
    parent = entries[int(len(entries) * rng.random() ** 4)].fortified
    size = len(parent)
    most_dropped = min(size, most_steps * growing.FEWEST_TRIES // growing.TRIES_PER_ADDITION)
    dropped = most_dropped if is_fresh else int((most_dropped + 1) ** rng.random())
    if rng.random() < 0.5:
        kept = growing.nearest_members(contest, parent, size - dropped, rng)
    else:
        kept = rng.permutation(parent)[dropped:]
    if not len(kept):
        kept = np.array([contest.pool[0][int(size * rng.random())]] if len(contest.pool) else [], np.int64)[: size - 1]
    propose = growing.paths_and_singles(contest, size, rng.choice(SINGLE_SHARES), rng)
    grown, guides, work = growing.grow(contest, attacker, kept, size, most_steps, propose, rng)
    if not contest.threat.is_search:
        if any(_key(grown) == _key(entry.fortified) for entry in entries):
            return None, work
        return contest.attack(attacker, grown, seed), work + attacker.work

    guides = contest.answers(attacker, grown, guides, rng)
    bound = contest.worths(np.concatenate([guides, contest.pool]), [grown]).min()
    work += contest.answer_work(attacker) + 3 * len(contest.pool) * contest.bound_work
    if bound <= entries[min(len(entries), FINALISTS) - 1].worth:
        return None, work
    return contest.attack(attacker, grown, int(run_seeds(rng, 1)[0]), list(guides[:1])), work + attacker.work


def _key(fortified: np.ndarray) -> bytes:
    return np.sort(fortified).tobytes()


def _distinct(entries: list[Entry]) -> list[Entry]:
    """Each set once, with its lowest worth. The entries come the best first, and stay so."""
    return sorted({_key(entry.fortified): entry for entry in entries}.values(), key=lambda entry: -entry.worth)


def _final(contest: Contest, sets: list[np.ndarray], work: float, rng: Generator) -> np.ndarray:
    """The set that best stands a stronger attack. A set may have won so far only because the attacker was hurried."""
    attacker = Attacker.within(contest.threat, contest.net, work / len(sets))
    return contest.learn([], _attack_all(contest, attacker, sets, rng))[0].fortified


def _can_enumerate(contest: Contest, attacker: Attacker, count: int, work: float) -> bool:
    if min(count, contest.targets - count) > math.log2(MOST_ENUMERATED):
        return False
    sets = math.comb(contest.targets, count)
    if contest.threat.is_search:
        return sets <= MOST_ENUMERATED and sets * POOL * contest.bound_work <= work
    return sets <= MOST_ENUMERATED and sets * RACE_ROUNDS * (attacker.run_work + ENUMERATION_OVERHEAD) <= work


def _best_by_bounds(
    contest: Contest, attacker: Attacker, sets: list[np.ndarray], work: float, rng: Generator
) -> np.ndarray:
    """Attack the set with the highest bound, until that is one which has been attacked. No other can be better."""
    bounds, is_attacked = contest.worths(contest.pool, sets).min(axis=0), np.zeros(len(sets), bool)
    rounds = max(POOL, int(work / (attacker.work + len(sets) * contest.bound_work)))
    for done in range(rounds):
        best = int(bounds.argmax())
        if is_attacked[best]:
            break
        [entry] = contest.learn([], _attack_all(contest, attacker, [sets[best]], rng))
        bounds = np.minimum(bounds, contest.worths(entry.order[None], sets)[0])
        is_attacked[best] = True
        report("fortifying", round(90 * done / rounds), 100)
    return sets[np.where(is_attacked, bounds, -np.inf).argmax()]


def _race(contest: Contest, sets: list[np.ndarray], work: float, rng: Generator) -> np.ndarray:
    """Attack all sets, and then the better ones with more runs."""
    for done in range(1, RACE_ROUNDS + 1):
        attacker = Attacker.within(contest.threat, contest.net, work / RACE_ROUNDS / len(sets))
        entries = contest.learn([], _attack_all(contest, attacker, sets, rng))
        sets = [entry.fortified for entry in entries[: max(FINALISTS, int(RACE_SURVIVORS * len(sets)))]]
        report("fortifying", round(90 * done / RACE_ROUNDS), 100)
    return sets[0]


def _in_order(contest: Contest, attacker: Attacker, fortified: np.ndarray, work: float, rng: Generator) -> np.ndarray:
    """The most useful first. A set too large to be grown again within the work stays in the order of its growth."""
    tries = growing.TRIES_PER_ADDITION * len(fortified)
    if tries / growing.FEWEST_TRIES * growing.step_work(contest, attacker) > max(work, LEAST_WORK):
        return fortified
    propose = growing.members_of(fortified)
    return growing.grow(contest, attacker, NOTHING, len(fortified), growing.MOST_STEPS, propose, rng)[0]
