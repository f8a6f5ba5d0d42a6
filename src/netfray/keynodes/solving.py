"""Which search serves a problem, and the promise that it never loses to a rival."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.driver import search_order, search_set, standard_work
from netfray.keynodes.search.links.driver import search_link_order, search_link_set, search_link_target, useful_links
from netfray.keynodes.search.served import served_order, served_set
from netfray.keynodes.search.target import target_set
from netfray.progress import Progress

SECOND_SEARCH_SHARE = 0.25  # of the effort, to improve on a rival that beat the first search
# In a whole order, a cost this many times the usual one already puts its node last. A higher one would hide the
# other nodes' share of the score in its rounding error.
PROHIBITIVE = 1e9


def solve(
    problem: Problem, goal: Goal, effort: float, seed: int, starts: list[np.ndarray], rivals: Iterable[np.ndarray]
) -> np.ndarray:
    """The nodes to remove, in their order. They score no worse than an attack in any order of `starts` or `rivals`.

    The search begins from `starts`. It begins again from a rival only if that turns out to be better.
    """
    rivals, score = [*starts, *rivals], partial(goal.score, problem)
    progress = Progress(total=1)
    if goal.largest is not None:
        with progress.part(0.5):  # the two searches get the same work
            whole_order = solve(problem, Goal(), effort, seed, starts, rivals)
        starts = [problem.completed(whole_order), *starts]
    with progress.part(progress.left):
        chosen = _search(problem, goal, effort, seed, starts)
    best_rival = min(rivals, key=lambda order: score(goal.removals(problem, order)))
    rivals_choice = goal.removals(problem, best_rival)
    if score(rivals_choice) < score(chosen):
        with progress.part(0, "improving on a rival"):  # too rare to keep any time for
            improved = _search(problem, goal, SECOND_SEARCH_SHARE * effort, seed, [best_rival])
        chosen = min(improved, rivals_choice, key=score)
    # A budget of K links gets K rows. But what is left of a total cost could buy any number of idle ones.
    if problem.is_about_links and problem.has_costs and not goal.is_whole_order:
        return useful_links(problem, chosen)
    return chosen


def solving_work(problem: Problem, goal: Goal, effort: float) -> float:
    """The links that `solve` visits, as a rule."""
    searches = 1 if goal.largest is None else 2
    is_set_of_nodes = goal.budget is not None and problem.objective != "served" and not problem.is_about_links
    return searches * effort * standard_work(problem, has_budget=is_set_of_nodes)


def _search(problem: Problem, goal: Goal, effort: float, seed: int, starts: list[np.ndarray]) -> np.ndarray:
    is_served, work = problem.objective == "served", effort * standard_work(problem, has_budget=False)
    if goal.largest is not None:
        if problem.is_about_links:
            return search_link_target(problem, goal.largest, work, seed, starts)
        return target_set(problem, goal.largest, work, seed, starts)

    if goal.budget is not None:
        if is_served:
            return served_set(problem, goal.budget, work, seed, starts)
        if problem.is_about_links:
            return search_link_set(problem, goal.budget, work, seed, starts)
        return search_set(problem, goal.budget, effort * standard_work(problem, has_budget=True), seed, starts)

    problem = problem._replace(costs=np.minimum(problem.costs, PROHIBITIVE * problem.usual_cost))
    if is_served:
        order = served_order(problem, work, seed, starts)
    elif problem.is_about_links:
        order = search_link_order(problem, work, seed, starts)[0]
    else:
        order = search_order(problem, work, seed, starts)[0]
    return order[: problem.removable]
