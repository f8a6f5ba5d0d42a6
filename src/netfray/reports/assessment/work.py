"""How much work an assessment does, and how its parts share it.

Work is counted as in the key-node search, in links visited.
"""

from netfray.keynodes.problem import Problem
from netfray.keynodes.search.driver import standard_work
from netfray.networks.network import Network

WORK_PER_SECOND = 3e8  # of one core

# For each node and edge. On two cores this is seconds for a few hundred nodes, and 40 s for 5,000 nodes of a grid.
WORK_PER_SIZE = 2e6
LINEAR_UP_TO = 10_000  # nodes + edges; beyond it the work grows with their square root, to minutes at 100,000 nodes
LEAST_WORK = 6e8

# The shares of the parts.
BETWEENNESS_SHARE = 0.1
SEARCH_SHARE = 0.15
KEY_NODES_SHARE = 0.08
KEY_LINKS_SHARE = 0.08
NEW_LINKS_SHARE = 0.35
NULL_SHARE = 0.24
CASCADE_SHARE = 0.3  # on top of the others, since it is asked for


def size_of(net: Network) -> int:
    return net.num_nodes + net.num_edges


def total_work(net: Network) -> float:
    size = size_of(net)
    return max(LEAST_WORK, WORK_PER_SIZE * min(size, (LINEAR_UP_TO * size) ** 0.5))


def search_effort(problem: Problem, share: float) -> float:
    """The `effort` of `key_nodes` or `key_edges` that takes this share of the work, but no more than their default."""
    return min(1, share * total_work(problem.network) / standard_work(problem, has_budget=False))
