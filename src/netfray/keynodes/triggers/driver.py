"""The search for triggers, beside the plain choices that it must not lose to."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.cascades.attacker import Run
from netfray.cascades.coupled import Coupled
from netfray.cascades.mechanism import Cascade
from netfray.keynodes.comparison import Standing, degree_order
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import Problem
from netfray.keynodes.search.coupled.driver import coupled_order, coupled_set
from netfray.keynodes.solving import solve, solving_work
from netfray.keynodes.triggers.evolving import best_set, improved_order
from netfray.keynodes.triggers.greedy import STEPS_SHARE, greedy_order, greedy_set
from netfray.keynodes.triggers.scoring import GREEDY_WORK, SEARCH_WORK, Triggers
from netfray.progress import Progress
from netfray.seeds import whole_seed

# However dear a cascade is, the search tries this many sets at effort 1; and however cheap, no more than the others.
FEWEST_TRIALS, MOST_TRIALS, MOST_TRIALS_PER_CHOICE = 500, 30_000, 40
PLAIN_SEARCH_SHARE = 0.1  # of the effort, for the search that knows nothing of cascades
BESIDE_COUPLED_SHARE = 0.1  # of the effort, for the steps that the search in two layers leaves little to gain


class Finding(NamedTuple):
    chosen: np.ndarray
    figures: pd.DataFrame  # a row for each of the chosen: each measure after it, and its effect
    standings: dict[str, Standing]  # the search's own, and then its rivals'


class Stages(NamedTuple):
    """The work that each stage is expected to take, in links visited. It serves only to report progress."""

    singles: float
    plain: float
    greedy: float
    coupled: float
    improving: float

    @classmethod
    def of(cls, triggers: Triggers, budget: float | None, effort: float) -> "Stages":
        candidates, is_coupled = len(triggers.candidates), _coupled_layers(triggers) is not None
        singles = min(effort * GREEDY_WORK, candidates * triggers.single_work)
        plain = solving_work(triggers.problem, Goal(budget), PLAIN_SEARCH_SHARE * effort)
        coupled = solving_work(triggers.problem, Goal(), effort) if is_coupled else 0
        later_effort = effort * BESIDE_COUPLED_SHARE if is_coupled else effort
        greedy_step = candidates * triggers.trial_cost * triggers.work
        if budget is None:
            greedy = min(later_effort * SEARCH_WORK, STEPS_SHARE * candidates * greedy_step)
            improving = 0 if is_coupled else _order_trials(triggers, effort) * triggers.run_work
        else:
            members = int(np.clip(budget / triggers.problem.usual_cost, 1, candidates))
            greedy = min(effort * GREEDY_WORK, (members - 1) * greedy_step)
            improving = _set_trials(triggers, members, later_effort) * triggers.work
        return cls(singles, plain, greedy, coupled, improving)


def find_triggers(
    cascade: Cascade, problem: Problem, budget: float | None, effort: float, seed: int, starts: list[np.ndarray]
) -> Finding:
    """With a budget the triggers fail together. In a whole order, each cascade ends before the next removal."""
    triggers, rng = Triggers(cascade, problem), np.random.default_rng(seed)
    stages = Stages.of(triggers, budget, effort)
    progress = Progress(sum(stages))
    with progress.part(stages.singles, "single failures"):
        effects = triggers.single_effects(effort * GREEDY_WORK)
    with progress.part(stages.plain, "search without cascade"):
        plain = _plain_search(problem, budget, effort, seed)
    rivals = {
        "highest_loads": triggers.by_load,
        "degree": problem.completed(degree_order(problem, seed)),
        "search_without_cascade": plain,
    }
    if starts:
        rivals["start"] = starts[0]
    if budget is None:
        finding = _find_order(triggers, effects, rivals, effort, rng, progress, stages)
    else:
        finding = _find_set(triggers, budget, effects, rivals, effort, rng, progress, stages)
    finding.figures.attrs["score"] = finding.standings["search"].score
    return finding


def _plain_search(problem: Problem, budget: float | None, effort: float, seed: int) -> np.ndarray:
    """Where little spreads, the best cuts are the worst triggers."""
    plain = problem._replace(objective="pairs") if problem.objective == "surviving" else problem
    rivals = [plain.completed(degree_order(plain, seed))]
    return plain.completed(solve(plain, Goal(budget), PLAIN_SEARCH_SHARE * effort, seed, [], rivals))


def _find_set(
    triggers: Triggers,
    budget: float,
    effects: np.ndarray,
    orders: dict[str, np.ndarray],
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
    stages: Stages,
) -> Finding:
    problem = triggers.problem
    with progress.part(stages.greedy, "greedy choice"):
        greedy, is_exact = greedy_set(triggers, effects, budget, int(effort * GREEDY_WORK / triggers.work))
    rivals = {"greedy" if is_exact else "shortlisted_greedy": greedy}
    rivals |= {name: problem.affordable(order, budget) for name, order in orders.items()}
    starts = list(rivals.values())
    if layers := _coupled_layers(triggers):
        with progress.part(stages.coupled, "searching both layers"):
            starts.append(coupled_set(layers, problem, budget, effort, whole_seed(rng), starts))
        effort *= BESIDE_COUPLED_SHARE
    with progress.part(stages.improving):
        chosen = best_set(triggers, budget, starts, effects, _set_trials(triggers, len(greedy), effort), rng)

    values = triggers.left_after([chosen, *(np.delete(chosen, spared) for spared in range(len(chosen)))])
    regained = values[1:] - values[0]
    ranks = np.argsort(-regained, kind="stable")
    chosen = chosen[ranks]
    figures = pd.DataFrame(triggers.measures_after(_prefixes(chosen), problem.measures)).assign(effect=regained[ranks])
    standings = {"search": _standing(triggers, chosen, figures[problem.objective].to_numpy())}
    standings |= {
        name: _standing(triggers, rival, triggers.left_after(_prefixes(rival))) for name, rival in rivals.items()
    }
    return Finding(chosen, figures, standings)


def _find_order(
    triggers: Triggers,
    effects: np.ndarray,
    orders: dict[str, np.ndarray],
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
    stages: Stages,
) -> Finding:
    problem, layers = triggers.problem, _coupled_layers(triggers)
    greedy_effort = effort * BESIDE_COUPLED_SHARE if layers else effort
    with progress.part(stages.greedy, "greedy choice"):
        greedy = greedy_order(triggers, effects, int(greedy_effort * SEARCH_WORK / triggers.work))
    rivals = {name: triggers.run(order) for name, order in ({"greedy": greedy} | orders).items()}
    run = min(rivals.values(), key=triggers.score)
    if layers:
        with progress.part(stages.coupled, "searching both layers"):
            run = triggers.run(coupled_order(layers, problem, effort, whole_seed(rng), [run.order]))
    else:
        with progress.part(stages.improving):
            run = improved_order(triggers, run, _order_trials(triggers, effort), rng)

    chosen = triggers.whole_order(run)
    figures = pd.DataFrame({name: triggers.curve(run, name)[1:] for name in problem.measures})
    standings = {name: _standing_of_run(triggers, own) for name, own in ({"search": run} | rivals).items()}
    return Finding(chosen, figures.assign(effect=effects[chosen]), standings)


def _coupled_layers(triggers: Triggers) -> Coupled | None:
    """The cascade, if the search in two layers applies: it removes nodes, and knows only the sizes of components."""
    applies = not triggers.of_edges and triggers.objective in ("largest_component", "pairs")
    return triggers.cascade if applies and isinstance(triggers.cascade, Coupled) else None


def _set_trials(triggers: Triggers, members: int, effort: float) -> int:
    return _trials(triggers.work, members * len(triggers.candidates), effort, FEWEST_TRIALS)


def _order_trials(triggers: Triggers, effort: float) -> int:
    return _trials(triggers.run_work, len(triggers.candidates) ** 2, effort, fewest=0)


def _trials(work_each: float, choices: int, effort: float, fewest: int) -> int:
    return int(effort * min(max(SEARCH_WORK / work_each, fewest), MOST_TRIALS, MOST_TRIALS_PER_CHOICE * choices))


def _prefixes(items: np.ndarray) -> list[np.ndarray]:
    return [items[: count + 1] for count in range(len(items))]


def _standing(triggers: Triggers, items: np.ndarray, values: np.ndarray, score: float | None = None) -> Standing:
    """`values` has the objective after each of the items."""
    costs = triggers.problem.costs
    spent = np.append(0, costs[items].cumsum()) / costs[triggers.candidates].sum()
    curve = pd.DataFrame({"fraction": spent, triggers.objective: np.append(triggers.intact, values)})
    return Standing(items, float(values[-1]) if score is None else score, curve)


def _standing_of_run(triggers: Triggers, run: Run) -> Standing:
    return _standing(triggers, triggers.whole_order(run), triggers.curve(run)[1:], triggers.score(run))
