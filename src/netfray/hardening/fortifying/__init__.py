"""Which nodes or links to make invulnerable."""

import numpy as np
from numpy.random import Generator

from netfray.errors import InputError, counted, option
from netfray.hardening.attackers import Attacker, size_of
from netfray.hardening.fortifying import growing
from netfray.hardening.fortifying.contest import GUIDES, Contest, Entry
from netfray.hardening.fortifying.enumerating import best_of_all, can_enumerate
from netfray.hardening.fortifying.turns import take_turns
from netfray.hardening.sparing import NOTHING
from netfray.hardening.threat import Threat
from netfray.keynodes.problem import Problem
from netfray.networks.network import Network
from netfray.progress import Progress

# The work at effort 1, in links visited: some 45 s of one core at 1,000 nodes. A size is nodes + links.
WORK_PER_ROOT_OF_SIZE = 2.2e8
ORDERING_WORK = 1e9  # that putting the best set in order may take at any effort

# These were set by trials on generated and bundled networks.
OPENING_SHARE, TURNS_SHARE, FINAL_SHARE = 0.04, 0.8, 0.16  # of the work
ATTACK_SHARE = 0.003  # of the work, for the attack on one set
LEAST_ATTACK_WORK = 3_000  # for each node and link, at effort 1
MOST_TURN_RUNS = 32
FINALISTS = 4


def choose_fortified(net: Network, threat: Threat, count: int, effort: float, seed: int) -> np.ndarray:
    """The nodes or the rows of `net.links`, in the order in which to fortify them."""
    contest, rng = Contest(net, threat), np.random.default_rng(seed)
    if count >= contest.targets:
        everything = counted(contest.targets, "link" if threat.of_edges else "node")
        raise InputError(f"{option('fortify', count)} leaves nothing to attack, as the network has {everything}")
    size = size_of(net)
    work = effort * WORK_PER_ROOT_OF_SIZE * size**0.5
    attacker = Attacker.within(threat, net, max(ATTACK_SHARE * work, LEAST_ATTACK_WORK * size * min(1, effort)))
    attacker = attacker._replace(runs=min(attacker.runs, MOST_TURN_RUNS))

    progress = Progress(total=1 + FINAL_SHARE)  # putting the set in order takes as long as the final
    opening = contest.attack(Attacker.within(threat, net, OPENING_SHARE * work), NOTHING, seed)
    contest.learn([], [opening])
    progress.advance(OPENING_SHARE)
    if can_enumerate(contest, attacker, count, TURNS_SHARE * work):
        with progress.part(TURNS_SHARE + FINAL_SHARE):
            best = best_of_all(contest, attacker, count, work, rng)
    else:
        with progress.part(TURNS_SHARE):
            entries = take_turns(contest, attacker, _by_simple_rules(contest, opening, count), TURNS_SHARE * work, rng)
        best = _winner(contest, entries[:FINALISTS], FINAL_SHARE * work, rng)
        progress.advance(FINAL_SHARE)
    return _in_order(contest, attacker, best, opening, max(FINAL_SHARE * work, ORDERING_WORK), rng)


def _by_simple_rules(contest: Contest, opening: Entry, count: int) -> list[np.ndarray]:
    """The highest degrees, the attacker's own first removals, and a backbone of hubs."""
    net, of_edges = contest.net, contest.threat.of_edges
    by_degree = np.argsort(-net.degrees[net.links].prod(axis=1) if of_edges else -net.degrees, kind="stable")
    backbone = Problem.starting_with(growing.backbone_of_hubs(net, of_edges, count), by_degree)
    return [order[:count].astype(np.int64) for order in (by_degree, opening.order, backbone)]


def _winner(contest: Contest, finalists: list[Entry], work: float, rng: Generator) -> np.ndarray:
    """The set that best stands a stronger attack. A set may have led only because the attacker was hurried."""
    attacker = Attacker.within(contest.threat, contest.net, work / len(finalists))
    sets, orders = [entry.fortified for entry in finalists], [entry.order for entry in finalists]
    return contest.learn([], contest.attack_all(attacker, sets, rng, orders))[0].fortified


def _in_order(
    contest: Contest, attacker: Attacker, fortified: np.ndarray, opening: Entry, work: float, rng: Generator
) -> np.ndarray:
    """The most useful first. A set too large to be grown again within the work stays in the order of its growth."""
    steps = growing.TRIES_PER_ADDITION * len(fortified) / growing.FEWEST_TRIES
    if steps * growing.step_work(contest, attacker) > work:
        return fortified
    guides, propose = contest.worst_known(NOTHING, GUIDES, [opening.order]), growing.members_of(fortified)
    return growing.grow(contest, attacker, NOTHING, guides, len(fortified), growing.MOST_STEPS, propose, rng)[0]
