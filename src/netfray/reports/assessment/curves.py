"""The curves and scores of a network under the attacks that an assessment shows."""

from collections.abc import Collection, Iterable

import numpy as np

from netfray.attacks.runs import stable_runs
from netfray.attacks.sampled.budget import betweenness_within
from netfray.cascades.simulation import simulate
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import OBJECTIVES, Problem
from netfray.keynodes.solving import solve
from netfray.networks.network import Network
from netfray.progress import Progress
from netfray.reports.assessment.results import AttackResult
from netfray.reports.assessment.work import BETWEENNESS_SHARE, SEARCH_SHARE, WORK_PER_SECOND, search_effort, total_work

ATTACKS = {
    "random": "random failure",
    "degree": "the degree attack",
    "betweenness": "the betweenness attack",
    "search": "the optimised attack",
}
# The runs of a degree attack differ only in how they break ties, and so scatter far less than random ones.
RANDOM_RUNS_PER_DEGREE_RUN = 10
SAMPLED_SHARE = 0.4  # of the time that the exact betweenness attack may take; more would hardly bring it closer


def measure_of(net: Network) -> str:
    """What an assessment of this network speaks of."""
    if net.roles.supply is not None and net.demand.any() and net.supply.any():
        return "served"
    return "largest_component"


def attack_results(
    net: Network, seed: int, attacks: Collection[str] = ATTACKS, effort: float = 1
) -> dict[str, AttackResult]:
    """Run these attacks. `effort` scales the search's work. Betweenness is estimated if it would take too long."""
    measure, random_runs = measure_of(net), stable_runs(net, [])
    degree_runs = max(1, random_runs // RANDOM_RUNS_PER_DEGREE_RUN)
    results, progress = {}, Progress(BETWEENNESS_SHARE + SEARCH_SHARE * effort)
    if "random" in attacks:
        results["random"] = _mean_of_runs(net, measure, "random", random_runs, seed)
    if "degree" in attacks:
        results["degree"] = _mean_of_runs(net, measure, "degree", degree_runs, seed)
    if "betweenness" in attacks:
        with progress.part(BETWEENNESS_SHARE):
            seconds = BETWEENNESS_SHARE * total_work(net) / WORK_PER_SECOND
            order, is_exact = betweenness_within(net, SAMPLED_SHARE * seconds, seconds, seed)
        results["betweenness"] = _single_run(net, measure, order)._replace(is_exact=is_exact)
    if "search" in attacks:
        rivals = [result.order for result in results.values()]
        with progress.part(progress.left):
            results["search"] = _single_run(net, measure, _searched_order(net, measure, rivals, effort, seed))
    return results


def _mean_of_runs(net: Network, measure: str, attack: str, runs: int, seed: int) -> AttackResult:
    curves, summary, order = simulate(net, attack, [measure], runs, seed)
    return _single_run(net, measure, order)._replace(
        curve=_to_the_end(curves[measure]),
        curve_std=_to_the_end(curves[f"{measure}_std"]),
        score=float(summary[OBJECTIVES[measure]]),
        score_std=float(summary[f"{OBJECTIVES[measure]}_std"]),
        runs=runs,
    )


def _single_run(net: Network, measure: str, order: np.ndarray) -> AttackResult:
    curves, summary, order = simulate(net, order, [measure])
    curve, score = _to_the_end(curves[measure]), float(summary[OBJECTIVES[measure]])
    return AttackResult(curve, np.zeros_like(curve), score, score_std=0.0, runs=1, order=order, order_curve=curve)


def _to_the_end(values: Iterable[float]) -> np.ndarray:
    """Add the state after the last removal, in which nothing is left."""
    return np.append(np.asarray(values), 0.0)


def _searched_order(net: Network, measure: str, rivals: list[np.ndarray], effort: float, seed: int) -> np.ndarray:
    """The worst attack that the search finds. It is at least as harmful as each of the rival orders."""
    problem = Problem.plain(net, measure)
    rivals = [problem.legal(order) for order in rivals or [np.arange(net.num_nodes)]]
    return solve(problem, Goal(), effort * search_effort(problem, SEARCH_SHARE), seed, starts=[], rivals=rivals)
