"""Hardening by swaps, which exchange the ends of two links and so keep every degree."""

import numpy as np

from netfray.hardening.attackers import search_work, size_of
from netfray.hardening.rewiring.enumeration import best_path, reachable
from netfray.hardening.rewiring.free import best_wiring
from netfray.hardening.rewiring.opponent import Opponent
from netfray.hardening.rewiring.options import require_a_swap
from netfray.hardening.rewiring.ordering import most_useful_first
from netfray.hardening.rewiring.route import swaps_between
from netfray.hardening.rewiring.stepwise import best_swaps
from netfray.hardening.rewiring.wiring import Wiring
from netfray.hardening.threat import Threat
from netfray.hardening.work_counter import WorkCounter
from netfray.networks.network import Network

# The work at effort 1, in links visited: that of so many key-node searches, but less for a small network.
SEARCHES, MOST_WORK_PER_SIZE = 12, 8e6
ENUMERATION_WORK = 4e9  # at effort 1; it pays for about 4,000 wirings
ORDERING_SHARE = 0.06
ATTACK_SHARE, LEAST_ATTACK_WORK = 0.004, 3e6  # of one real attack

# The attacks that read the lengths or strengths of the links.
WEIGHTED_ATTACKS = (
    "strength",
    "betweenness",
    "closeness",
    "pagerank",
    "edge_betweenness",
    "edge_strongest",
    "edge_weakest",
)


def choose_swaps(
    net: Network, threat: Threat, count: int | None, pinned: np.ndarray, effort: float, seed: int
) -> np.ndarray:
    """At most `count` swaps, or as many as help, the most useful first. `pinned` is a mask over `net.links`.

    Row (a, b, c, d) turns a-b and c-d into a-d and c-b. Made in their order, no swap splits a component, makes a
    self-loop or a parallel link, or joins two nodes of one side of a two-mode network.
    """
    rng, start = np.random.default_rng(seed), Wiring.of(net, pinned)
    require_a_swap(net, start, rng)
    work = effort * min(SEARCHES * search_work(net), MOST_WORK_PER_SIZE * size_of(net))
    opponent = Opponent(net, threat, start, max(ATTACK_SHARE * work, LEAST_ATTACK_WORK), rng)
    movable = len(start.movable_stubs) // 2

    paths = reachable(net, threat, start, count or np.inf, effort * ENUMERATION_WORK)
    counter = WorkCounter(work if paths is None else effort * ENUMERATION_WORK)
    search = (1 - ORDERING_SHARE) * work
    if paths is not None:
        swaps = best_path(net, threat, start, paths, counter, rng)
    elif (count is not None and count < movable) or _depends_on_link_values(net, threat):
        swaps = best_swaps(opponent, counter, min(count or movable, movable), search)
    else:
        swaps = swaps_between(start, best_wiring(opponent, counter, search), rng)[:count]
    return most_useful_first(opponent, counter, swaps, ORDERING_SHARE * work)


def _depends_on_link_values(net: Network, threat: Threat) -> bool:
    """Then it matters which link ends up where, and a shorter route to the same pairs would not do."""
    return threat.against in WEIGHTED_ATTACKS and (net.roles.length is not None or net.roles.strength is not None)
