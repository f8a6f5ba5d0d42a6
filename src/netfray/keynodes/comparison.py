"""The plain attacks that key nodes and links are shown beside. They skip what is protected, and ignore costs."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netfray.attacks.orders import Options, plan_attack, removal_order, run_seeds
from netfray.attacks.percolation import components_along
from netfray.attacks.runs import stable_runs
from netfray.attacks.sampled.budget import betweenness_within
from netfray.compute import in_parallel
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import ROUNDING, Problem
from netfray.keynodes.search.driver import standard_work
from netfray.keynodes.search.greedy_served import greedy_order
from netfray.networks.metrics.lengths import relative_cost
from netfray.networks.network import Network
from netfray.progress import Progress

# Of one core: the exact betweenness attack on nodes may take the first, and else a sampled one takes about the others.
EXACT_SECONDS = 10
LEAST_SAMPLED_SECONDS, SAMPLED_SECONDS_PER_NODE = 2, 4e-5
EXACT_LINK_WORK = 3e9  # connected pairs times edges per node, summed over the attack: up to some fifteen seconds
# Sampled betweenness of links is recalculated from this many sources, as often as a few seconds allow.
LINK_SOURCES, RECALCULATIONS_TIMES_SIZE = 32, 1e7
RIVALS_SHARE = 0.3  # of a search's time, on the bundled networks


class Standing(NamedTuple):
    """How one method does."""

    order: np.ndarray  # of a mean over runs: a run that does at least as well
    score: float
    curve: pd.DataFrame
    runs: int = 1

    @classmethod
    def of(cls, problem: Problem, goal: Goal, order: np.ndarray) -> "Standing":
        return cls(order, goal.score(problem, goal.removals(problem, order)), curve_table(problem, order))

    def left_at(self, fractions: ArrayLike) -> np.ndarray:
        """What is left after the removals that these shares of the total cost pay for."""
        spent, left = self.curve.to_numpy().T
        return _left_at(spent, left, fractions)


def rivals_work(problem: Problem) -> float:
    """A rough guess at what `rival_orders` costs, in the search's unit of work."""
    return RIVALS_SHARE * standard_work(problem, has_budget=False)


def rival_orders(problem: Problem, seed: int, budget: float | None = None, effort: float = 1) -> dict[str, np.ndarray]:
    """One run of each. Under an `effort` of 1, betweenness may take only that share of its usual time."""
    prefix = "edge_" if problem.is_about_links else ""
    progress = Progress(total=1)
    orders = {f"{prefix}degree": degree_order(problem, seed)}
    with progress.part():
        order, is_exact = _betweenness_order(problem, seed, min(1, effort))
    orders[f"{prefix}betweenness" if is_exact else f"sampled_{prefix}betweenness"] = order
    if problem.objective == "served":
        orders["greedy"] = greedy_order(problem, budget)
    orders["random"] = removal_order(problem.network, f"{prefix}random", seed)
    return {name: problem.completed(order) for name, order in orders.items()}


def random_standing(problem: Problem, goal: Goal, seed: int) -> Standing:
    """The mean of enough random attacks to be stable."""
    sample = plan_attack(problem.network, "edge_random" if problem.is_about_links else "random", Options())
    seeds = run_seeds(seed, stable_runs(problem.net, [problem.objective]))
    fractions = np.linspace(0, 1, problem.removable + 1)

    def order_of(run: int) -> np.ndarray:
        return problem.completed(sample(seeds[[run]])[0])

    def measure(run: int) -> tuple[float, np.ndarray]:
        order = order_of(run)
        left = _left_at(_spent(problem, order), problem.curve(order), fractions)
        return goal.score(problem, goal.removals(problem, order)), left

    scores, total = np.empty(len(seeds)), np.zeros(len(fractions))
    for run, (score, left) in enumerate(in_parallel(measure, range(len(seeds)))):
        scores[run] = score
        total += left
    mean = float(max(scores.mean(), scores.min()))  # rounding can put the mean of equal scores under them
    typical_run = int(np.where(scores <= mean, scores, -np.inf).argmax())
    curve = pd.DataFrame({"fraction": fractions, problem.objective: total / len(seeds)})
    return Standing(order_of(typical_run), mean, curve, len(seeds))


def curve_table(problem: Problem, order: np.ndarray) -> pd.DataFrame:
    """The objective by the `fraction` of the total cost spent, which without costs is that of the nodes or links."""
    return pd.DataFrame({"fraction": _spent(problem, order), problem.objective: problem.curve(order)})


def _spent(problem: Problem, order: np.ndarray) -> np.ndarray:
    spent = np.append(0, problem.costs[order[: problem.removable]].cumsum())
    return spent / spent[-1]


def _left_at(spent: np.ndarray, left: np.ndarray, fractions: ArrayLike) -> np.ndarray:
    return left[np.searchsorted(spent, np.multiply(fractions, 1 + ROUNDING), "right") - 1]


def degree_order(problem: Problem, seed: int) -> np.ndarray:
    if not problem.is_about_links:
        return removal_order(problem.net, "degree", seed)
    return removal_order(problem.network, "edge_degree", seed)


def _betweenness_order(problem: Problem, seed: int, effort: float) -> tuple[np.ndarray, bool]:
    """The order, and whether it is exact. A sampled attack comes first, and tells what the exact one would cost."""
    net = problem.network
    if not problem.is_about_links:
        seconds = max(LEAST_SAMPLED_SECONDS, SAMPLED_SECONDS_PER_NODE * net.num_nodes)
        return betweenness_within(net, effort * seconds, effort * EXACT_SECONDS, seed)
    order = _sampled_link_order(net, seed)
    pairs = components_along(net, order.astype(np.uint32)[None], of_edges=True).pairs.sum(dtype=float)
    if pairs * (1 + net.num_edges / net.num_nodes) * relative_cost(net) > effort * EXACT_LINK_WORK:
        return order, False
    return removal_order(net, "edge_betweenness", seed), True


def _sampled_link_order(net: Network, seed: int) -> np.ndarray:
    size = net.num_nodes + net.num_edges
    batch = math.ceil(net.num_links * size / RECALCULATIONS_TIMES_SIZE)
    return removal_order(net, "edge_betweenness", seed, batch=batch, sources=min(LINK_SOURCES, net.num_nodes))
