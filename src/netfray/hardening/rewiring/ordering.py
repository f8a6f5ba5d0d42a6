"""Putting a list of swaps in the order in which to make them."""

import numpy as np

from netfray.hardening.rewiring.contests import CALL_WORK, mean_gains
from netfray.hardening.rewiring.ledger import Ledger
from netfray.hardening.rewiring.opponent import Opponent
from netfray.hardening.rewiring.wiring import NO_SWAPS, Wiring, make_swaps
from netfray.keynodes.search.jobs import LANES

FEWEST_BATCHES, MOST_BATCHES = 5, 50
FEWEST_RUNS, MOST_RUNS = 8, 256
MOST_TRIALS = 40  # for one batch, each of which replays the whole list


def most_useful_first(opponent: Opponent, ledger: Ledger, swaps: np.ndarray, work: float) -> np.ndarray:
    """The same swaps. Batch by batch, those that gain most among the legal ones come next.

    That can lead to a wiring on which none of the rest is legal. A swap therefore moves up only if the others
    can still follow in their old order.
    """
    if len(swaps) < 2:
        return swaps
    scores_per_swap = 2 * (1 - opponent.share) * work / opponent.score_work / len(swaps)
    batches = min(len(swaps), int(np.clip(scores_per_swap / FEWEST_RUNS, FEWEST_BATCHES, MOST_BATCHES)))
    runs = int(np.clip(scores_per_swap / batches, 1, MOST_RUNS))
    wiring, ordered = opponent.start.copy(), [NO_SWAPS]
    opponent.forget()
    # The first batches are the smallest, since a planner looks at them most closely.
    for left in (len(swaps) * (1 - np.linspace(0, 1, batches + 1)[1:] ** 2)).astype(int):
        if len(swaps) <= left:
            continue
        gains = _gains(opponent, wiring, swaps, opponent.share * work / batches, runs)
        best_first = np.argsort(-gains, kind="stable")[: np.count_nonzero(np.isfinite(gains))]
        chosen = _movable(wiring, swaps, best_first, len(swaps) - left)
        ordered.append(swaps[chosen])
        make_swaps(wiring, swaps[chosen])
        swaps = np.delete(swaps, chosen, axis=0)
        ledger.spend(work / batches)
    return np.concatenate([*ordered, swaps])


def _gains(opponent: Opponent, wiring: Wiring, swaps: np.ndarray, model_work: float, runs: int) -> np.ndarray:
    model = opponent.model(wiring, model_work, max(2, runs))
    runs = min(runs, model.num_runs)
    parts = np.array_split(swaps, max(LANES, int(len(swaps) * runs * opponent.score_work / CALL_WORK)))

    def judge(part: int, seed: np.uint64) -> np.ndarray:
        return mean_gains(wiring.copy(), model, opponent.tally(model), parts[part], runs)

    return np.concatenate(opponent.in_lanes(judge, len(parts)))


def _movable(wiring: Wiring, swaps: np.ndarray, best_first: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` of the rows `best_first` that can go before all others. A group that cannot is tried in halves."""
    chosen = best_first[:0]
    groups, trials = [best_first[most:], best_first[:most]], 0
    while groups and len(chosen) < most and trials < MOST_TRIALS:
        group = groups.pop()
        room = most - len(chosen)
        if len(group) > room:
            groups += [group[room:], group[:room]]
            continue
        rows, trials = np.concatenate([chosen, group]), trials + 1
        if wiring.allows(np.concatenate([swaps[rows], np.delete(swaps, rows, axis=0)])):
            chosen = rows
        elif len(group) > 1:
            groups += np.array_split(group, 2)[::-1]
    return chosen
