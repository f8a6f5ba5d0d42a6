"""Kernels that propose swaps and judge them, run by run, against a rival.

One run says little, since a swap that gains in one may lose in the next. But most swaps are bad, so a contest ends
as soon as the evidence is clear: mostly after one or two runs. The rival may be NO_SWAP.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, borrowing_kernel, inlined, kernel
from netfray.hardening.rewiring.cuts import Cuts, cost_of_cutting
from netfray.hardening.rewiring.runs import Runs
from netfray.hardening.rewiring.scoring import Meter, score
from netfray.hardening.rewiring.wiring import (
    Wiring,
    can_swap,
    is_legal,
    nodes_of,
    record_swap,
    stubs_of,
    swap,
    tail_of,
)
from netfray.networks.splitmix import random_below, random_fraction

type Swap = tuple[int, int]  # two stubs

NO_SWAP = (0, 0)
ROUNDING = 1e-9
CALL_WORK = 2e8  # the most for one call of a kernel, in links visited: under a second
# A challenger's lead is measured in standard errors. It wins at once with a clear lead. It loses when it falls below
# a bar that rises from 0 to the narrow lead at the last run. Both were set by trials on generated networks.
CLEAR_LEAD, NARROW_LEAD = 2.5, 1.0
# Of the proposals, so many vary the best swap so far, and so many do that by moving an end only a few links away.
VARIED_SHARE, NEARBY_SHARE, LONGEST_WALK = 0.625, 0.125, 6
PROPOSALS_PER_FIRST_RUN = 32  # that are first judged by the same run, which the processor's branch prediction learns
FAILED_PROPOSALS_PER_SCORE = 50  # an illegal proposal is that much cheaper than a score, or more


class Model(NamedTuple):
    """The attacker as the kernels see it: by `cuts` if it has any, and otherwise by `runs`."""

    runs: Runs
    cuts: Cuts
    checks: Runs  # of another attack, under which a swap must not lose; there may be none
    num_runs: int
    most_gain: float  # an attacker who adapts can undo a greater gain by one more removal
    stubs: np.ndarray  # from which to draw proposals, each about as often as it deserves


class Tally(NamedTuple):
    """What one thread knows of the runs. NaN stands for what is not known yet."""

    meter: Meter
    scores: np.ndarray  # of the wiring as it is
    rival_gains: np.ndarray
    scores_taken: np.ndarray  # one number, the work so far

    @classmethod
    def of(cls, model: Model, meter: Meter) -> "Tally":
        return cls(meter, np.full(model.num_runs, np.nan), np.full(model.num_runs, np.nan), np.zeros(1))


@borrowing_kernel
def _gain(wiring: Wiring, model: Model, tally: Tally, run: int, stubs: Swap) -> float:
    """What a swap would gain in one run. A gain levels off smoothly at `most_gain`."""
    first, second = stubs
    if first == second:
        return 0.0
    tally.scores_taken[0] += 1
    if len(model.cuts.parents):
        a, b, c, d = nodes_of(wiring, first, second)
        new_costs = cost_of_cutting(model.cuts, run, a, d) + cost_of_cutting(model.cuts, run, c, b)
        return new_costs - cost_of_cutting(model.cuts, run, a, b) - cost_of_cutting(model.cuts, run, c, d)
    if np.isnan(tally.scores[run]):
        tally.scores[run] = score(wiring, model.runs, run, tally.meter)
        tally.scores_taken[0] += 1
    swap(wiring, first, second)
    gain = score(wiring, model.runs, run, tally.meter) - tally.scores[run]
    swap(wiring, first, second)
    return gain / (1 + max(gain, 0.0) / model.most_gain)


@borrowing_kernel
def _beats(wiring: Wiring, model: Model, tally: Tally, first_run: int, challenger: Swap, rival: Swap) -> bool:
    """Whether the challenger is legal and gains more than the rival. The lead's standard error is `sqrt(squares)`."""
    if not can_swap(wiring, challenger[0], challenger[1]):
        tally.scores_taken[0] += 1 / FAILED_PROPOSALS_PER_SCORE
        return False
    lead = squares = 0.0
    for played in range(1, model.num_runs + 1):
        run = (first_run + played) % model.num_runs
        if np.isnan(tally.rival_gains[run]):
            tally.rival_gains[run] = _gain(wiring, model, tally, run, rival)
        difference = _gain(wiring, model, tally, run, challenger) - tally.rival_gains[run]
        lead, squares = lead + difference, squares + difference**2
        if lead + ROUNDING < NARROW_LEAD * np.sqrt(squares) * played / model.num_runs or lead < ROUNDING:
            return False
        if lead > CLEAR_LEAD * np.sqrt(squares):
            break
    return is_legal(wiring, challenger[0], challenger[1]) and _passes_checks(wiring, model, tally, challenger)


@borrowing_kernel
def _passes_checks(wiring: Wiring, model: Model, tally: Tally, stubs: Swap) -> bool:
    gain = 0.0
    for run in range(len(model.checks.queues)):
        gain -= score(wiring, model.checks, run, tally.meter)
        swap(wiring, stubs[0], stubs[1])
        gain += score(wiring, model.checks, run, tally.meter)
        swap(wiring, stubs[0], stubs[1])
        tally.scores_taken[0] += 2
    return gain > -ROUNDING


@inlined
def _draw_stub(model: Model, state: Word) -> tuple[Word, int]:
    state, pick = random_below(len(model.stubs), state)
    return state, model.stubs[pick]


@inlined
def _swap_that_links(wiring: Wiring, stub: int, other: int) -> Swap:
    """The swap that makes two stubs partners."""
    if tail_of(wiring, stub) != stub:
        stub, other = other, stub
    if tail_of(wiring, stub) != stub:
        return NO_SWAP  # two heads
    return stub, wiring.partners[other]


@borrowing_kernel
def climb(wiring: Wiring, model: Model, tally: Tally, scores: float, swaps: np.ndarray, state: Word) -> int:
    """Make each proposed swap that gains, until so many scores were taken or the list `swaps` is full.

    Returns the number of swaps.
    """
    made = proposals = first_run = 0
    while tally.scores_taken[0] < scores and made < len(swaps):
        if proposals % PROPOSALS_PER_FIRST_RUN == 0:
            state, first_run = random_below(model.num_runs, state)
        proposals += 1
        state, stub = _draw_stub(model, state)
        state, other = _draw_stub(model, state)
        first, second = _swap_that_links(wiring, stub, other)
        if _beats(wiring, model, tally, first_run, (first, second), NO_SWAP):
            swap(wiring, first, second)
            record_swap(wiring, first, second, swaps, made)
            made, proposals = made + 1, 0
            tally.scores[:] = np.nan
    return made


@borrowing_kernel
def improve_swap(wiring: Wiring, model: Model, tally: Tally, scores: float, swaps: np.ndarray, state: Word) -> None:
    """Overwrite the one row of `swaps` with the best swap found. If it is no legal swap, any that gains is better."""
    best = stubs_of(wiring, swaps, 0)
    if not is_legal(wiring, best[0], best[1]):
        best = NO_SWAP
    proposals = first_run = 0
    while tally.scores_taken[0] < scores:
        if proposals % PROPOSALS_PER_FIRST_RUN == 0:
            state, first_run = random_below(model.num_runs, state)
        proposals += 1
        state, challenger = _variation(wiring, model, best, state)
        if _beats(wiring, model, tally, first_run, challenger, best):
            best, proposals = challenger, 0
            tally.rival_gains[:] = np.nan
    swaps[0, 0], swaps[0, 1], swaps[0, 2], swaps[0, 3] = nodes_of(wiring, best[0], best[1])


@borrowing_kernel
def _variation(wiring: Wiring, model: Model, best: Swap, state: Word) -> tuple[Word, Swap]:
    """A swap that makes a new link from scratch, or that keeps one end of a new link of `best` and moves the other."""
    state, stub = _draw_stub(model, state)
    state, other = _draw_stub(model, state)
    state, chance = random_fraction(state)
    if best != NO_SWAP and chance < VARIED_SHARE:
        state, end = random_below(4, state)
        # The ends of the two new links. Each end's partner stands opposite it.
        ends = (best[0], best[1], wiring.partners[best[0]], wiring.partners[best[1]])
        stub, old_other = ends[end], ends[3 - end]
        if chance < NEARBY_SHARE:
            state, other = _stub_nearby(wiring, old_other, state)
    return state, _swap_that_links(wiring, stub, other)


@inlined
def _stub_nearby(wiring: Wiring, stub: int, state: Word) -> tuple[Word, int]:
    """The end of a short random walk."""
    node = wiring.owners[stub]
    state, steps = random_below(LONGEST_WALK, state)
    for _ in range(1 + steps):
        state, pick = random_below(wiring.starts[node + 1] - wiring.starts[node], state)
        stub = np.int64(wiring.starts[node]) + pick
        node = wiring.neighbours[stub]
    return state, stub


@kernel
def mean_gains(wiring: Wiring, model: Model, tally: Tally, swaps: np.ndarray, runs: int) -> np.ndarray:
    """What each of the swaps would gain if it alone were made, over the first runs. -inf for one that is not legal."""
    gains = np.zeros(len(swaps))
    for row in range(len(swaps)):
        first, second = stubs_of(wiring, swaps, row)
        if not is_legal(wiring, first, second):
            gains[row] = -np.inf
            continue
        for run in range(runs):
            gains[row] += _gain(wiring, model, tally, run, (first, second)) / runs
    return gains
