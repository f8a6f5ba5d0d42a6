"""The greedy choice: add the trigger that takes most from the objective for its cost, again and again.

Where the work does not pay for trying every candidate at each step, those that gained most when last tried come first.
"""

import numpy as np

from netfray.cascades.losses import Left
from netfray.keynodes.problem import ROUNDING
from netfray.keynodes.triggers.scoring import Triggers
from netfray.progress import Progress

FEWEST_TRIED = 16  # at each step of an order; rather than try fewer, it ends early
CASCADES_PER_STEP = 3  # of an order, beside those that try the candidates
STEPS_SHARE = 0.1  # of the candidates: the removals of an order over which a short allowance is spread


def greedy_set(triggers: Triggers, effects: np.ndarray, budget: float, cascades: int) -> tuple[np.ndarray, bool]:
    """The triggers fail together. Also whether every candidate was tried at each step."""
    costs, gains, candidates = triggers.problem.costs, effects.copy(), triggers.by_load
    steps = int(np.sum(np.sort(costs[candidates]).cumsum() <= budget * (1 + ROUNDING)))
    width = max(1, int(cascades / triggers.trial_cost) // max(1, steps - 1))
    chosen: list[int] = []
    progress = Progress(steps - 1)  # the first step is free
    while len(candidates := candidates[costs[candidates] + costs[chosen].sum() <= budget * (1 + ROUNDING)]):
        tried = candidates
        if chosen:
            left = triggers.after(chosen)
            tried = _most_promising(triggers, candidates, gains, left, width)
            with progress.part():
                gains[tried] = triggers.gains(tried, left, together_with=chosen)
        chosen.append(int(tried[np.argmax(gains[tried] / costs[tried])]))
        candidates = candidates[candidates != chosen[-1]]
    return np.array(chosen, np.int64), width >= len(triggers.candidates) or steps == 1


def greedy_order(triggers: Triggers, effects: np.ndarray, cascades: int) -> np.ndarray:
    """The triggers fail in turn. The order ends when nothing is left to gain, or when the allowance is spent."""
    costs, gains, left = triggers.problem.costs, effects.copy(), triggers.cascade.intact
    width = max(FEWEST_TRIED, int(cascades / triggers.trial_cost / (STEPS_SHARE * len(triggers.candidates))))
    order: list[int] = []
    value, spent, progress = triggers.intact, 0, Progress(total=1)
    while spent < cascades and value > 0 and left.links.any():
        standing = triggers.by_load[left.of(triggers.of_edges)[triggers.by_load]]
        if not len(standing):
            break
        tried = _most_promising(triggers, standing, gains, left, width)
        gains[tried] = triggers.gains(tried, left)
        order.append(int(tried[np.argmax(gains[tried] / costs[tried])]))
        value, left = triggers.left_after([order[-1:]], left)[0], triggers.after(order[-1:], left)
        spent += CASCADES_PER_STEP + int(len(tried) * triggers.trial_cost)
        progress.reach(max(spent / cascades, 1 - value / triggers.intact))
    return np.array(order, np.int64)


def _most_promising(triggers: Triggers, items: np.ndarray, gains: np.ndarray, left: Left, count: int) -> np.ndarray:
    """What has failed anyway comes last."""
    if count >= len(items):
        return items
    has_failed = ~left.of(triggers.of_edges)[items]
    return items[np.lexsort((-gains[items] / triggers.problem.costs[items], has_failed))[:count]]
