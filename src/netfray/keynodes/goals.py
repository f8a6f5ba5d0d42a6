"""What is asked for: a whole order, the best set within a budget, or the cheapest set that meets a target size."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from netfray.errors import InputError, option, require_count
from netfray.keynodes.problem import ROUNDING, Problem
from netfray.keynodes.search.target import prefix_for


class Goal(NamedTuple):
    """With neither field, the goal is a whole order."""

    budget: float | None = None
    largest: int | None = None  # the most nodes that a component may keep

    @classmethod
    def checked(
        cls, problem: Problem, budget: float | None, target: float | None, has_costs: bool, has_cascade: bool = False
    ) -> "Goal":
        """From the user's arguments. `target` is a share of the nodes."""
        if budget is not None and target is not None:
            raise InputError(f"give either {option('budget')} or {option('target')}: each decides how many are removed")
        if target is not None and has_cascade:
            raise InputError(f"a target does not go with a cascade; give {option('budget')}, or find a whole order")
        if budget is not None:
            _check_budget(problem, budget, has_costs)
        return cls(budget, None if target is None else _largest_allowed(problem, target))

    @property
    def is_whole_order(self) -> bool:
        return self.budget is None and self.largest is None

    def removals(self, problem: Problem, order: np.ndarray) -> np.ndarray:
        """What an attack in this order removes."""
        order = problem.legal(order)
        if self.budget is not None:
            return problem.affordable(order, self.budget)
        if self.largest is not None:
            return prefix_for(problem, order, self.largest)
        return order[: problem.removable]

    def score(self, problem: Problem, chosen: np.ndarray) -> float:
        """What is minimised: the objective's mean, what is left of it, or the total cost."""
        if self.budget is not None:
            return problem.left(chosen)
        if self.largest is not None:
            return float(problem.stated_costs[chosen].sum())
        return problem.score(problem.completed(chosen))


def _check_budget(problem: Problem, budget: float, has_costs: bool) -> None:
    if not has_costs:
        require_count("budget", budget)
        if budget > problem.removable:
            raise InputError(
                f"the budget of {budget:,} is more than the {problem.removable:,} {problem.kind}s that can go"
            )
    elif not isinstance(budget, Real) or not problem.costs[~problem.protected].min() <= budget < math.inf:
        raise InputError(
            f"with costs, the budget is a total cost that pays for at least one {problem.kind}, not {budget!r}"
        )


def _largest_allowed(problem: Problem, target: float) -> int:
    nodes = problem.total_size
    if not isinstance(target, Real) or not 0 < target < 1:
        raise InputError(f"the target is a share of the nodes between 0 and 1, such as 0.01, not {target!r}")
    if problem.objective == "served":
        raise InputError(f"a target is a size of components, and does not go with {option('objective', 'served')}")
    largest = math.floor(target * nodes * (1 + ROUNDING))
    if largest == 0:
        raise InputError(f"a target of {target:g} is less than one of the {nodes:,} nodes; choose a larger share")
    everything = np.flatnonzero(~problem.protected)
    least_reachable = round(problem.left(everything, "largest_component") * nodes)
    if least_reachable > largest:
        raise InputError(
            f"the target allows {largest:,} nodes in a component, and the protected {problem.kind}s alone "
            f"hold {least_reachable:,} together"
        )
    return largest
