"""The nodes and links to watch: those whose loss costs most, alone or together."""

import numpy as np
import pandas as pd

from netfray.attacks.measures import MEASURES
from netfray.cascades.single_losses import SingleLosses
from netfray.keynodes.effects import regained_by_sparing
from netfray.keynodes.goals import Goal
from netfray.keynodes.posing import MAX_SIZE_FOR_LINKS
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.served import served_set
from netfray.keynodes.search.sets import best_set, swap_chain
from netfray.keynodes.solving import solve
from netfray.networks.network import Network
from netfray.networks.tables import link_names
from netfray.reports.assessment.curves import measure_of
from netfray.reports.assessment.work import KEY_LINKS_SHARE, KEY_NODES_SHARE, search_effort, size_of, total_work

LONGEST_LIST = 10
NODES_PER_LISTED_ITEM = 10


def short_list_length(net: Network) -> int:
    """How many key nodes, key links or new links to look for: few to take in, and a small part of the network."""
    return int(np.clip(net.num_nodes // NODES_PER_LISTED_ITEM, 1, LONGEST_LIST))


def single_failures(net: Network, of_links: bool) -> pd.DataFrame:
    """What the loss of each node, or each link, leaves. The worst comes first; among equals, the best connected."""
    values = MEASURES[measure_of(net)](SingleLosses(net, of_links))[0]
    intact, left = values[0], values[1:]
    degrees = net.degrees[net.links].prod(axis=1) if of_links else net.degrees
    worst_first = np.lexsort((-degrees, left))
    return _names(net, worst_first, of_links).assign(left=left[worst_first], lost=intact - left[worst_first])


def key_nodes(net: Network, orders: list[np.ndarray], seed: int, effort: float = 1) -> pd.DataFrame:
    """The few nodes whose joint loss leaves the least. The search for them goes on from these attacks' orders."""
    problem, budget = Problem.plain(net, measure_of(net)), short_list_length(net)
    worst_alone = single_failures(net, of_links=False).node.to_numpy()
    starts = sorted(map(problem.legal, [*orders, worst_alone]), key=problem.score)
    work = effort * KEY_NODES_SHARE * total_work(net)
    if problem.objective == "served":
        return _key_table(problem, served_set(problem, budget, work, seed, starts))
    return _key_table(problem, best_set(problem, budget, starts, swap_chain, work, seed))


def key_links(net: Network, seed: int, effort: float = 1) -> pd.DataFrame:
    """The few links whose joint loss leaves the least. The table is empty if so few cut nothing off."""
    failures = single_failures(net, of_links=True)
    if not net.num_links or size_of(net) > MAX_SIZE_FOR_LINKS:
        return failures[:0].rename(columns={"lost": "effect"})
    problem, goal = Problem.of_links(net, measure_of(net)), Goal(min(short_list_length(net), net.num_links))
    effort *= search_effort(problem, KEY_LINKS_SHARE)
    starts = [problem.completed(failures.edge.to_numpy())]
    return _key_table(problem, solve(problem, goal, effort, seed, starts, rivals=[]))


def _key_table(problem: Problem, chosen: np.ndarray) -> pd.DataFrame:
    chosen = _without_idle(problem, chosen)
    left = problem.curve(problem.completed(chosen))[1 : len(chosen) + 1]
    names = _names(problem.network, chosen, problem.is_about_links)
    return names.assign(left=left, effect=regained_by_sparing(problem, chosen))


def _without_idle(problem: Problem, chosen: np.ndarray) -> np.ndarray:
    """A search spends its whole budget. Leave out, one at a time, the members that add nothing to the harm."""
    while len(chosen) and len(idle := np.flatnonzero(regained_by_sparing(problem, chosen) == 0)):
        chosen = np.delete(chosen, idle[-1])
    return chosen


def _names(net: Network, items: np.ndarray, of_links: bool) -> pd.DataFrame:
    """The columns that say which nodes or links these are."""
    items = items.astype(np.int64)
    if not of_links:
        return pd.DataFrame({"node": items, "label": net.labels[items], "degree": net.degrees[items]})
    names = link_names(net).iloc[items].reset_index(drop=True)
    names.insert(0, "edge", items)
    return names
