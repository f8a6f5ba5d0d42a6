"""What a set of triggers leaves when they fail together, and an order of them when they fail in turn."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from netfray.attacks.measures import MEASURES
from netfray.cascades.aftermath import CascadingDamage, after_each, measured
from netfray.cascades.attacker import Run, passing_over_failures
from netfray.cascades.losses import NONE, Left, Loss
from netfray.cascades.mechanism import Cascade
from netfray.compute import in_parallel
from netfray.keynodes.problem import Problem
from netfray.progress import counting

# What it costs to measure the end of one cascade, in links visited, of which a core does some 3e8 a second.
WORK_PER_MEASURING, WORK_PER_SIZE = 2e4, 4
# At effort 1, the greedy choice may take some three minutes of one core, and what improves on it half a minute.
GREEDY_WORK, SEARCH_WORK = 5e10, 1e10


class Triggers:
    """A `Problem` under a cascade. The problem says what may be removed, at what cost, and what is to be minimised."""

    def __init__(self, cascade: Cascade, problem: Problem) -> None:
        self.cascade, self.problem = cascade, problem
        self.of_edges, self.objective = problem.is_about_links, problem.objective
        self.candidates = np.flatnonzero(~problem.protected)
        self.measuring_work = WORK_PER_MEASURING + WORK_PER_SIZE * problem.network_size
        self.work = cascade.work + self.measuring_work

    @cached_property
    def intact(self) -> float:
        return float(measured(self.cascade, [], [self.objective])[self.objective][0])

    @cached_property
    def by_load(self) -> np.ndarray:
        """The candidates, from the highest load for its cost down."""
        loads = self.cascade.loads(self.of_edges)[self.candidates] / self.problem.costs[self.candidates]
        return self.candidates[np.argsort(-loads, kind="stable")]

    @property
    def single_work(self) -> float:
        """What it costs to follow and measure the loss of one item from the intact network."""
        return self.cascade.single_work + (0 if self.objective == "surviving" else self.measuring_work)

    @property
    def run_work(self) -> float:
        """What it costs to follow and score a whole order."""
        return self.cascade.attack_work + 2 * self.measuring_work

    def single_effects(self, work: float) -> np.ndarray:
        """What each item takes from the objective alone. If `work` does not pay for all, the lowest loads get 0."""
        tried = self.by_load[: max(1, int(work / self.single_work))]
        values = after_each(self.cascade, self.of_edges, tried, [self.objective])[0][self.objective]
        effects = np.zeros(len(self.problem.costs))
        effects[tried] = values[0] - values[1:]
        return effects

    @cached_property
    def counts_survivors(self) -> bool:
        """Whether the model itself tells what each further trigger would take from the objective."""
        if self.objective != "surviving":
            return False
        return self.cascade.survivors_lost(self.of_edges, NONE, self.cascade.intact) is not None

    @property
    def trial_cost(self) -> float:
        """What it costs to try one further trigger, in units of `work`."""
        return min(1, self.cascade.single_work / self.work) if self.counts_survivors else 1

    def gains(self, items: np.ndarray, left: Left, together_with: Sequence[int] = ()) -> np.ndarray:
        """What each item would take from the objective in what is `left`.

        It fails in turn or, if `left` is what the triggers `together_with` leave, at the same time as those.
        """
        if self.counts_survivors:
            lost = np.asarray(self.cascade.survivors_lost(self.of_edges, items, left))
            return lost / np.count_nonzero(self.cascade.counted)
        sets = [together_with, *([*together_with, item] for item in items)]
        values = self.left_after(counting(sets), None if together_with else left)
        return values[0] - values[1:]

    def after(self, items: Sequence[int] | np.ndarray, left: Left | None = None) -> Left:
        return self.cascade.after(Loss.of(self.of_edges, items), left)

    def measures_after(
        self, sets: Iterable[Sequence[int] | np.ndarray], names: Sequence[str], left: Left | None = None
    ) -> dict[str, np.ndarray]:
        """The measures after each set fails at once, in the intact network or in what an earlier cascade `left`."""
        cascade = self.cascade
        losses = in_parallel(lambda items: cascade.intact.lost_until(cascade.net, self.after(items, left)), sets)
        return {name: values[1:] for name, values in measured(cascade, losses, names).items()}

    def left_after(self, sets: Iterable[Sequence[int] | np.ndarray], left: Left | None = None) -> np.ndarray:
        return self.measures_after(sets, [self.objective], left)[self.objective]

    def run(self, first: np.ndarray) -> Run:
        """Remove these in turn, and then the other candidates by load, passing over what has failed."""
        first = first[~self.problem.protected[first]]
        return passing_over_failures(self.cascade, Problem.starting_with(first, self.by_load), self.of_edges)

    def curve(self, run: Run, measure: str | None = None) -> np.ndarray:
        """The objective, or another measure, before any removal and after each."""
        items = len(self.candidates)
        return MEASURES[measure or self.objective](CascadingDamage(self.cascade, run.timeline, items, items + 1))[0]

    def whole_order(self, run: Run) -> np.ndarray:
        """What the run removed, and then the candidates that had failed before their turn."""
        return Problem.starting_with(run.order, self.candidates)

    def score(self, run: Run) -> float:
        """The objective's mean over the attack, each step weighted by its cost."""
        return float(np.average(self.curve(run)[1:], weights=self.problem.costs[self.whole_order(run)]))
