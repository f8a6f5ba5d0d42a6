"""The search for the best few swaps: add the best one that can be found, again and again, and then revisit each."""

import math

import numpy as np

from netfray.hardening.rewiring.contests import CALL_WORK, improve_swap, mean_gains
from netfray.hardening.rewiring.opponent import Opponent
from netfray.hardening.rewiring.options import random_swaps
from netfray.hardening.rewiring.wiring import NO_SWAPS, Wiring, make_swaps
from netfray.hardening.work_counter import WorkCounter
from netfray.keynodes.search.jobs import LANES

# These were set by trials on generated networks.
SCORES_PER_EDGE, MOST_PASSES = 25, 20  # a step takes about so many scores, if the work pays for a pass of such steps
SCORES_PER_PAIR = 50  # of edges; a step has then tried every swap several times
FEWEST_SCORES = 20  # of a lane in one step
RUNS_FACTOR, FEWEST_RUNS, MOST_RUNS = 1.5, 4, 256  # so many times the root of a lane's scores
PATIENCE = 5  # steps in a row that find no gain end a pass


def best_swaps(opponent: Opponent, counter: WorkCounter, count: int, work: float) -> np.ndarray:
    """At most `count` swaps, in an order in which they are legal. The real attack chooses among the passes."""
    edges = len(opponent.start.edges)
    work_per_score = opponent.score_work / (1 - opponent.share)
    full_step = max(SCORES_PER_EDGE * edges * work_per_score, opponent.answer_work / opponent.share)
    passes = int(np.clip(work / (count * full_step + opponent.attack_work), 1, MOST_PASSES))
    step_work = max(work / passes - opponent.attack_work, work / passes / 2) / count
    longest_step = max(full_step, SCORES_PER_PAIR * edges**2 * work_per_score)
    chooser = _Chooser(opponent, counter, min(step_work, longest_step))

    swaps = best = NO_SWAPS
    best_score = -np.inf
    for _ in range(passes):
        earlier = swaps
        swaps = _filled_up(chooser, _revisited(chooser, swaps), count)
        score = opponent.real_score(opponent.start.after(swaps))
        counter.spend(opponent.attack_work)
        if score > best_score:
            best, best_score = swaps, score
        if len(swaps) == len(earlier) and opponent.start.after(swaps).has_edges_of(opponent.start.after(earlier)):
            swaps = _shaken(opponent, best, count)
    return best


class _Chooser:
    """Finds the best next swap. Each lane goes on from the swap that it found last, which is often still good."""

    def __init__(self, opponent: Opponent, counter: WorkCounter, step_work: float) -> None:
        self.opponent, self.counter, self.step_work = opponent, counter, step_work
        self.favourites = np.zeros((LANES, 4), np.int64)
        scores = max(FEWEST_SCORES, (1 - opponent.share) * step_work / opponent.score_work / LANES)
        self.calls = math.ceil(scores * opponent.score_work / CALL_WORK)
        self.scores_per_call = scores / self.calls
        self.runs = int(np.clip(RUNS_FACTOR * np.sqrt(scores), FEWEST_RUNS, MOST_RUNS))

    def next_swap(self, wiring: Wiring) -> np.ndarray:
        """A list of one swap, or of none if no gain was found."""
        opponent = self.opponent
        model = opponent.model(wiring, opponent.share * self.step_work, self.runs)

        def improve(lane: int, seed: np.uint64) -> float:
            own_wiring, tally, favourite = wiring.copy(), opponent.tally(model), self.favourites[lane : lane + 1]
            improve_swap(own_wiring, model, tally, self.scores_per_call, favourite, seed)
            return mean_gains(own_wiring, model, tally, favourite, model.num_runs)[0]

        for _ in range(self.calls):
            gains = opponent.in_lanes(improve, LANES)
            self.counter.spend(self.step_work / self.calls)
        return self.favourites[[np.argmax(gains)]] if max(gains) > 0 else NO_SWAPS


def _filled_up(chooser: _Chooser, swaps: np.ndarray, count: int) -> np.ndarray:
    wiring, failures = chooser.opponent.start.after(swaps), 0
    while len(swaps) < count and failures < PATIENCE:
        found = chooser.next_swap(wiring)
        make_swaps(wiring, found)
        swaps = np.concatenate([swaps, found])
        failures = 0 if len(found) else failures + 1
    return swaps


def _revisited(chooser: _Chooser, swaps: np.ndarray) -> np.ndarray:
    """Take each swap back, unless a later one needs it, and add the best one at the end. That may be the same."""
    position = 0
    for _ in range(len(swaps)):
        others = np.delete(swaps, position, axis=0)
        wiring = chooser.opponent.start.copy()
        if not make_swaps(wiring, others).all():
            position += 1
            continue
        chooser.favourites[0] = swaps[position]
        swaps = np.concatenate([others, chooser.next_swap(wiring)])
    return swaps


def _shaken(opponent: Opponent, swaps: np.ndarray, count: int) -> np.ndarray:
    """About half of the swaps and a random one, to leave a list that no change of a single swap improves."""
    wiring, rng = opponent.start.copy(), opponent.rng
    kept = swaps[rng.random(len(swaps)) < 0.5][: count - 1]
    kept = kept[make_swaps(wiring, kept)]
    return np.concatenate([kept, random_swaps(wiring, 1, rng)])
