"""Choosing new links.

The links are built greedily (greedy.py). In each turn new attacks join a pool (pool.py), and the link that gains most
against the pool is added (gains.py). Then links are dropped and replaced (replacing.py). Where there are few sets of
links, all of them are tried (enumeration.py). Work is counted in links visited, never in seconds.
"""

import logging
import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from netfray.errors import counted, option
from netfray.hardening.adding.candidate_tables import CandidateTable
from netfray.hardening.adding.candidates import Listed, Rules, legal_candidates
from netfray.hardening.adding.enumeration import all_sets, best_set
from netfray.hardening.adding.greedy import Builder
from netfray.hardening.adding.replacing import improved
from netfray.hardening.adding.schedule import Schedule
from netfray.hardening.adding.task import Task, with_needed_columns
from netfray.hardening.adding.worth import without_idle_links
from netfray.hardening.attackers import Attacker, search_work
from netfray.hardening.changes import NewLinks
from netfray.hardening.threat import Threat
from netfray.hardening.work_counter import WorkCounter
from netfray.networks.naming import Naming

SEARCHES = 9  # the work at effort 1, in key-node searches: some 40 seconds on two cores at 1,000 nodes
# Beyond this search, which is that of some 1,500 nodes, the work grows only with the cube root of the search's.
# That keeps 20,000 nodes to a few minutes.
LARGE_SEARCH = 2.4e9
LEAST_WORK = 1e9  # at effort 1, however small the network
ENUMERATION_WORK, LEAST_ENUMERATION_WORK = 1e10, 5e8  # at effort 1, and at any effort
# Shares of the work. The first building gets little, since replacing links gains more than building with more care.
BUILDING_SHARE, MOST_BUILDING_SHARE, ORDERING_SHARE = 0.1, 0.7, 0.08
JUDGING_SHARE = 0.004  # for one careful attack

logger = logging.getLogger("netfray")


def choose_links(
    naming: Naming,
    threat: Threat,
    *,
    count: int | None,
    budget: float | None,
    candidates: CandidateTable | None,
    max_length: float | None,
    effort: float,
    seed: int,
) -> NewLinks:
    """The best links found, in the order in which to build them. At least one of `count` and `budget` is given."""
    net, rng = naming.net, np.random.default_rng(seed)
    legal = legal_candidates(Rules(net, threat.of_edges, max_length, budget), candidates)
    if isinstance(legal, Listed) and count is not None and count > len(legal):
        logger.warning(f"only {counted(len(legal), 'link')} can be added")
        count = len(legal)
    task = Task(with_needed_columns(net, threat), threat, legal, count or math.inf)

    one_search = min(search_work(net), math.cbrt(LARGE_SEARCH**2 * search_work(net)))
    work = effort * max(LEAST_WORK, SEARCHES * one_search)
    judge = Attacker.within(threat, task.net, JUDGING_SHARE * work)
    enumeration_work = max(work, effort * ENUMERATION_WORK, LEAST_ENUMERATION_WORK)
    if sets := all_sets(task, enumeration_work):
        counter = WorkCounter(enumeration_work)
        keys = best_set(task, sets, judge, counter, rng)
    else:
        counter = WorkCounter(work)
        builder = Builder(task, Schedule.within(task, BUILDING_SHARE * work, MOST_BUILDING_SHARE * work), counter, rng)
        design = improved(builder, builder.from_nothing(), judge, until=(1 - ORDERING_SHARE) * work)
        if task.has_budget and design.pool.exposure.adapts:
            design = without_idle_links(builder, design)
        keys = design.keys
    if count is None and len(keys) >= task.most_links:
        logger.warning(f"the budget pays for more than these {len(keys):,} links; ask for more with {option('add')}")
    links = _in_building_order(task, keys, ORDERING_SHARE * work, counter, rng)
    counter.spend(counter.total)
    return links


def _in_building_order(task: Task, keys: np.ndarray, work: float, counter: WorkCounter, rng: Generator) -> NewLinks:
    """Greedily, so that each link gains most for its price on the network with the links before it."""
    links = task.candidates.describe(keys)
    if len(keys) < 2:
        return links
    chosen = Listed(task.candidates.rules, links)
    task = replace(task, candidates=chosen, count=len(keys), builds_all=True)
    in_order = Builder(task, Schedule.within(task, work, work), counter, rng).from_nothing().keys
    return chosen.describe(in_order)
