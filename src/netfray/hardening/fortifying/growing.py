"""The defender's side of fortifying: growing a set, with the attacker answering each step.

One fortified node is soon bypassed. Fortified nodes that touch form a backbone, which holds all its neighbours
together until each of them is removed. So besides single nodes, a step may add a whole path from the set to a node.
Links are treated as the nodes of the subdivided network; see `Problem.of_links`.
"""

import heapq
import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from netfray.compute import stop_if_abandoned
from netfray.hardening.attackers import Attacker
from netfray.hardening.fortifying.contest import GUIDES, Contest
from netfray.networks.adjacency import Adjacency, arc_of_entry
from netfray.networks.network import Network

# From the set so far, the attacker's answers to it and the number wanted, to additions worth a try.
type Proposer = Callable[[np.ndarray, np.ndarray, int], list[np.ndarray]]

# These were set by trials on generated and bundled networks.
MOST_STEPS = 12
FEWEST_TRIES, TRIES_PER_ADDITION = 48, 6  # in one step
LONGEST_PATH = 12
DISTANCE_POWER = 3  # by which a node's appeal falls with its distance from the set
FREE_TOLL = 0.01  # next to nothing, for passing a node that needs no fortifying

STEP_OVERHEAD = 3e5  # the interpreter's share of a step, in links visited


def grow(
    contest: Contest,
    attacker: Attacker,
    start: np.ndarray,
    guides: np.ndarray,
    size: int,
    most_steps: int,
    propose: Proposer,
    rng: Generator,
) -> tuple[np.ndarray, np.ndarray, float]:
    """The set grown to `size`, in the order of its growth, the attacker's last answers, and the work done.

    The first answers are adapted from the orders in `guides`. Each step takes the additions that gain most per
    node, on average over the answers.
    """
    chosen, work = start, 0.0
    per_step = math.ceil((size - len(start)) / min(most_steps, MOST_STEPS))
    while len(chosen) < size:
        stop_if_abandoned()
        guides = contest.answers(attacker, chosen, guides, rng)
        additions = propose(chosen, guides, max(FEWEST_TRIES, TRIES_PER_ADDITION * per_step))
        worths = contest.worths(guides, [chosen, *(np.append(chosen, addition) for addition in additions)]).mean(axis=0)
        gains = (worths[1:] - worths[0]) / [len(addition) for addition in additions]
        enough = min(size, len(chosen) + per_step)
        for best in np.argsort(-gains, kind="stable"):
            chosen = np.append(chosen, additions[best][~np.isin(additions[best], chosen)])[:size]
            if len(chosen) >= enough:
                break
        work += STEP_OVERHEAD + contest.answer_work(attacker) + len(guides) * len(worths) * contest.bound_work
    return chosen, guides, work


def step_work(contest: Contest, attacker: Attacker) -> float:
    return STEP_OVERHEAD + contest.answer_work(attacker) + GUIDES * FEWEST_TRIES * contest.bound_work


def paths_and_singles(contest: Contest, size: int, single_share: float, rng: Generator) -> Proposer:
    """Propose paths from the set, and for this share of the tries single nodes anywhere."""

    def propose(chosen: np.ndarray, guides: np.ndarray, count: int) -> list[np.ndarray]:
        appeal = _appeal(contest, guides, size)
        appeal[chosen] = 0
        if not len(chosen):  # the first node is drawn, so that sets grow in many places
            return [_drawn(appeal[: contest.targets] ** 2, 1, rng)]
        paths = _paths_from(contest, chosen, size - len(chosen), appeal, round((1 - single_share) * count), rng)
        singles = round(single_share * count) if paths else count
        return paths + list(_drawn(appeal[: contest.targets], singles, rng)[:, None])

    return propose


def members_of(fortified: np.ndarray) -> Proposer:
    """Propose the rest of a given set, which puts it in order."""
    return lambda chosen, guides, count: list(fortified[~np.isin(fortified, chosen)][:count, None])


def nearest_members(contest: Contest, fortified: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Those of a set that are nearest to a random one of them. They are connected if the set is."""
    is_member = np.zeros(contest.problem.net.num_nodes, bool)
    is_member[fortified] = is_member[contest.targets :] = True
    distances = dijkstra(_graph(contest, np.where(is_member, FREE_TOLL, 1), rng), indices=rng.choice(fortified))
    return fortified[np.argsort(distances[fortified], kind="stable")[:count]]


def backbone_of_hubs(net: Network, of_edges: bool, size: int) -> np.ndarray:
    """The nodes or links of a tree that starts at the largest hub and always takes in its highest neighbour.

    There are fewer than `size` if that hub's component ends first.
    """
    starts, targets = Adjacency.from_arcs(net.links, net.num_nodes, both_ways=True)
    link_of_entry = arc_of_entry(net.links, net.num_nodes, both_ways=True)
    heap = [(0, int(net.degrees.argmax()), -1)]
    link_to: dict[int, int] = {}  # by which each node of the tree was reached
    while heap and len(link_to) <= size:
        _, node, link = heapq.heappop(heap)
        if node not in link_to:
            link_to[node] = link
            for entry in range(starts[node], starts[node + 1]):
                heapq.heappush(heap, (-net.degrees[targets[entry]], int(targets[entry]), int(link_of_entry[entry])))
    return np.array(list(link_to.values())[1:] if of_edges else list(link_to)[:size], np.int64)


def _appeal(contest: Contest, guides: np.ndarray, size: int) -> np.ndarray:
    """How often each node is tried: the more, the sooner the attacker removes it, or the more it needs."""
    appeal = np.zeros(contest.problem.net.num_nodes)
    for guide in guides:
        appeal[guide] += 1 / (size + np.arange(len(guide)))
    demand = contest.problem.demand
    if contest.threat.objective == "served" and demand is not None:
        appeal += appeal.sum() * demand / demand.sum()
    return appeal


def _paths_from(
    contest: Contest, chosen: np.ndarray, room: int, appeal: np.ndarray, count: int, rng: Generator
) -> list[np.ndarray]:
    """Shortest paths from the set to nodes that are drawn by their appeal, and the more often the nearer they are."""
    if not len(chosen) or not count:
        return []
    is_target = np.arange(len(appeal)) < contest.targets
    degrees = np.maximum(1, contest.problem.net.degrees)
    tolls = np.where(is_target, 1 + 1 / degrees, FREE_TOLL)  # a path prefers nodes with many neighbours
    distances, predecessors, _ = dijkstra(
        _graph(contest, tolls, rng),
        indices=chosen,
        min_only=True,
        return_predecessors=True,
        limit=2 * min(room, LONGEST_PATH) + 1,
    )
    paths = []
    for node in _drawn(appeal / (1 + distances) ** DISTANCE_POWER, count, rng):
        path = []
        while predecessors[node] >= 0:
            if is_target[node]:
                path.append(node)
            node = predecessors[node]
        if path:
            paths.append(np.array(path[::-1][:room], np.int64))
    return paths


def _graph(contest: Contest, tolls: np.ndarray, rng: Generator) -> csr_array:
    """The network with a toll for entering each node. Noise makes the paths differ from one call to the next."""
    starts, targets = (array.astype(np.int32) for array in contest.problem.net.neighbours)
    return csr_array(((tolls * rng.uniform(0.8, 1.2, len(tolls)))[targets], targets, starts), (len(tolls),) * 2)


def _drawn(weights: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Up to `count` distinct indices, by their weights."""
    possible = np.flatnonzero(weights)
    return possible[np.argsort(rng.exponential(size=len(possible)) / weights[possible])[:count]]
