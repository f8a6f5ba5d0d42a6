"""Putting a list of swaps in the order in which to make them."""

import numpy as np

from netfray.hardening.rewiring.contests import CALL_WORK, mean_gains
from netfray.hardening.rewiring.opponent import Opponent
from netfray.hardening.rewiring.wiring import NO_SWAPS, Wiring, make_swaps
from netfray.hardening.work_counter import WorkCounter
from netfray.keynodes.search.jobs import LANES

FEWEST_BATCHES, MOST_BATCHES = 4, 50
FEWEST_RUNS, MOST_RUNS = 8, 256
MOST_TRIALS = 5  # for one batch, each of which replays the whole list
SHRINKING = 3  # from one trial to the next, the batch gets so many times smaller


def most_useful_first(opponent: Opponent, counter: WorkCounter, swaps: np.ndarray, work: float) -> np.ndarray:
    """The same swaps. Batch by batch, those that gain most among the legal ones come next."""
    if len(swaps) < 2:
        return swaps
    scoring_work = len(swaps) * opponent.score_work / (1 - opponent.share)  # for one run of all swaps
    replay_work = opponent.start.after(swaps).work[0]
    batches = int(np.clip(work / (FEWEST_RUNS * scoring_work + replay_work), FEWEST_BATCHES, MOST_BATCHES))
    batches = min(batches, 2 * len(swaps))
    runs = int(np.clip(work / batches / scoring_work, 1, MOST_RUNS))
    wiring, ordered = opponent.start.copy(), [NO_SWAPS]
    opponent.forget()
    # The first batches are the smallest, since a planner looks at them most closely.
    for left in (len(swaps) * (1 - np.linspace(0, 1, batches + 1)[1:] ** 2)).astype(int):
        if len(swaps) > left:
            gains = _gains(opponent, wiring, swaps, opponent.share * work / batches, runs)
            best_first = np.argsort(-gains, kind="stable")[: np.count_nonzero(np.isfinite(gains))]
            batch, swaps = np.split(_with_first(wiring, swaps, best_first, len(swaps) - left), [len(swaps) - left])
            make_swaps(wiring, batch)
            ordered.append(batch)
        counter.spend(work / batches)
    return np.concatenate(ordered)


def _gains(opponent: Opponent, wiring: Wiring, swaps: np.ndarray, model_work: float, runs: int) -> np.ndarray:
    model = opponent.model(wiring, model_work, runs)
    runs = min(runs, model.num_runs)
    parts = np.array_split(swaps, max(LANES, int(len(swaps) * runs * opponent.score_work / CALL_WORK)))

    def judge(part: int, seed: np.uint64) -> np.ndarray:
        return mean_gains(wiring.copy(), model, opponent.tally(model), parts[part], runs)

    return np.concatenate(opponent.in_lanes(judge, len(parts)))


def _with_first(wiring: Wiring, swaps: np.ndarray, best_first: np.ndarray, size: int) -> np.ndarray:
    """The swaps in a legal order that starts with `size` of the rows `best_first`, if one is found.

    Moving swaps up can block others for good. Then it tries fewer of them, and at last the next best alone.
    """
    for _ in range(MOST_TRIALS):
        rows = best_first[:size]
        order = _legal_order(wiring, np.concatenate([swaps[rows], np.delete(swaps, rows, axis=0)]))
        if order is not None:
            return order
        if size == 1:
            best_first = best_first[1:]
        size = max(1, size // SHRINKING)
    return swaps


def _legal_order(wiring: Wiring, swaps: np.ndarray) -> np.ndarray | None:
    """Put off each swap that is not legal in its turn. None if some never are."""
    wiring, made = wiring.copy(), []
    while len(swaps):
        is_made = make_swaps(wiring, swaps)
        if not is_made.any():
            return None
        made.append(swaps[is_made])
        swaps = swaps[~is_made]
    return np.concatenate(made)
