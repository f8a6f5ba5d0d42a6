"""The search for the most robust wiring, however many swaps it takes."""

import numpy as np

from netfray.hardening.rewiring.contests import Model, climb
from netfray.hardening.rewiring.onion import TEMPERATURES, layered
from netfray.hardening.rewiring.opponent import Opponent
from netfray.hardening.rewiring.options import random_swaps
from netfray.hardening.rewiring.wiring import Wiring, make_swaps
from netfray.hardening.work_counter import WorkCounter
from netfray.keynodes.search.jobs import LANES

# These were set by trials on generated networks.
START_SHARE, MOST_START_WORK_PER_EDGE = 0.15, 5e4  # for all starts together, and for one
CHECKPOINTS = 10
MOST_ROUND_WORK, FEWEST_ROUNDS = 1.2e8, 120  # a round must end within a second
ROUND_OVERHEAD = 3e5
# A round makes at most one swap for so many edges. With more, the lanes would spoil each other's gains. An attacker
# who must answer each round is slow, and that loss is then the smaller one.
EDGES_PER_SWAP, EDGES_PER_ANSWERED_SWAP = 125, 60
FEWEST_EDGES_FOR_LANES = 1_000
# The gains get smaller as the search goes on, and take more runs to see: so many times the root of the scores per edge.
RUNS_FACTOR, FEWEST_RUNS, MOST_RUNS = 6, 24, 512
CLEAR_GAIN = 4  # standard errors, without which the network stays as it is: many wirings compete, and one is lucky
SHAKES = 3  # random swaps, with which the search leaves a wiring that no single swap improves


def best_wiring(opponent: Opponent, counter: WorkCounter, work: float) -> Wiring:
    """Climb from the best of some layered starts. The real attack chooses among the wirings on the way."""
    best, best_score = _best_start(opponent, counter, START_SHARE * work)
    wiring, edges = best.copy(), len(best.edges)
    round_work = min(MOST_ROUND_WORK, work / FEWEST_ROUNDS)
    model_work = opponent.share * round_work
    scores_taken = scores_in_vain = 0.0
    for checkpoint in np.linspace(counter.spent, work, CHECKPOINTS + 1)[1:]:
        while counter.spent < checkpoint:
            runs = int(np.clip(RUNS_FACTOR * np.sqrt(scores_taken / edges), FEWEST_RUNS, MOST_RUNS))
            model = opponent.model(wiring, model_work, runs)
            swaps, scores = _climb_side_by_side(opponent, model, wiring, round_work - model_work)
            counter.spend(model_work + scores * opponent.score_work + ROUND_OVERHEAD)
            scores_taken += scores
            scores_in_vain = 0 if swaps else scores_in_vain + scores
            is_stuck = scores_in_vain > len(wiring.owners) ** 2
            if is_stuck or counter.spent >= checkpoint:
                score = opponent.real_score(wiring)
                counter.spend(opponent.attack_work)
                if score > best_score:
                    best, best_score = wiring.copy(), score
            if is_stuck:
                wiring, scores_in_vain = best.after(random_swaps(best, SHAKES, opponent.rng)), 0
    return best


def _best_start(opponent: Opponent, counter: WorkCounter, work: float) -> tuple[Wiring, float]:
    """With its real score. The network itself is one of the starts."""
    work_each = min(work / len(TEMPERATURES), MOST_START_WORK_PER_EDGE * len(opponent.start.edges))

    def make_start(lane: int, seed: np.uint64) -> Wiring:
        return layered(opponent.start, TEMPERATURES[lane], work_each, seed)

    starts = [opponent.start, *opponent.in_lanes(make_start, len(TEMPERATURES))]
    counter.spend(len(TEMPERATURES) * work_each)
    scores = [opponent.real_score(opponent.start, plus_errors=CLEAR_GAIN)]
    for start in starts[1:]:
        opponent.forget()
        scores.append(opponent.real_score(start))
        counter.spend(opponent.attack_work)
    opponent.forget()
    return starts[np.argmax(scores)], max(scores)


def _climb_side_by_side(opponent: Opponent, model: Model, wiring: Wiring, work: float) -> tuple[int, float]:
    """Each lane climbs on a copy, and then all swaps that still fit are made. Counts those, and the scores taken."""
    edges = len(wiring.edges)
    lanes = LANES if edges >= FEWEST_EDGES_FOR_LANES else 1
    most_swaps = max(1, edges // (EDGES_PER_ANSWERED_SWAP if opponent.goes_stale else EDGES_PER_SWAP) // lanes)

    def climb_on_copy(lane: int, seed: np.uint64) -> tuple[np.ndarray, float]:
        tally, swaps = opponent.tally(model), np.empty((most_swaps, 4), np.int64)
        made = climb(wiring.copy(), model, tally, work / opponent.score_work / lanes, swaps, seed)
        return swaps[:made], tally.scores_taken[0]

    swaps, scores = zip(*opponent.in_lanes(climb_on_copy, lanes), strict=True)
    return int(make_swaps(wiring, np.concatenate(swaps)).sum()), sum(scores)
