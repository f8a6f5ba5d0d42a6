"""The sampled attack's own answer, and the features from which a model tells how far off it is.

The probe is two fine runs and a coarse pilot. The features tell how coarse the runs were, and not how large the
network is. So a model can learn on small networks that are given little time, and serve on large ones.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from netfray.attacks.percolation import components_along
from netfray.attacks.sampled.budget import Plan, run_within
from netfray.attacks.sampled.rounds import CARRIED_BY_BATCH, MOST_SWEEPS
from netfray.attacks.sampled.run import SampledRun
from netfray.compute import in_parts
from netfray.networks.network import Network
from netfray.prediction.quick.result import holding_times

FINE_RUNS = 2
# The largest component is corrected at these shares of its first size: evenly spaced, and below them geometrically.
EVEN_SHARES = np.linspace(1, 48, 48) / 48
SMALL_SIZES = 16
NEARBY = 1.15  # the factor in size over which the curve's steepness is taken
LEAST_REFINEMENT = 2  # fine runs with hardly more work than the pilot would make chance look like a steep trend
# The coarsest runs are all nearly random, and so show no trend. They may gain a factor for each so many times that
# their work falls short. This was set on square lattices.
SHORTFALL_PER_GAIN = 40


class Probe(NamedTuple):
    net: Network
    runs: list[SampledRun]  # the pilot comes last

    @classmethod
    def after(cls, plan: Plan, net: Network, rng: Generator) -> Self:
        def fine_run(own_rng: Generator) -> SampledRun:
            return run_within(net, plan.seconds_left / FINE_RUNS, own_rng, plan.pilot)

        return cls(net, [*in_parts(fine_run, rng.spawn(FINE_RUNS)), plan.pilot])

    @property
    def orders(self) -> np.ndarray:
        return np.array([run.order for run in self.runs])


class TimeCurve(NamedTuple):
    """The removals that each size of the largest component holds out for, and the places at which that is corrected."""

    times: np.ndarray
    places: np.ndarray  # positions in `times`
    features: np.ndarray  # a row for each place
    weights: np.ndarray  # each place's share of the area under the curve
    further_gain: float  # the factor by which finer runs might still shorten the times


def times_by_size(net: Network, orders: np.ndarray) -> np.ndarray:
    """(runs, sizes): column s has the removals until no component has more than s nodes."""
    curves = components_along(net, orders, of_edges=False).largest
    return np.array([holding_times(largest, np.arange(1, largest[0] + 1)) for largest in curves])


def time_curve(probe: Probe) -> TimeCurve:
    """The mean of the fine runs.

    A sampled attack wastes some removals, and so reaches each size later than the exact one. A factor on the times
    puts that right, however sudden the collapse.
    """
    times = times_by_size(probe.net, probe.orders)
    first, second, pilot = times
    mean, largest = (first + second) / 2, times.shape[1]
    small_sizes = np.geomspace(2, max(2, EVEN_SHARES[0] * largest), SMALL_SIZES, endpoint=False)
    sizes = np.sort(np.concatenate([small_sizes, EVEN_SHARES * largest]))

    def at(sizes: np.ndarray) -> np.ndarray:
        return np.round(sizes).astype(int).clip(1, largest) - 1

    places, areas = at(sizes), times.sum(axis=1)
    features = [
        np.log(pilot / mean)[places],
        abs(np.log(first / second))[places],
        np.log(areas[-1] / mean.sum()),
        abs(np.log(areas[0] / areas[1])),
        np.log(mean[at(sizes / NEARBY)] / mean[places]),
        np.log(mean[places] / mean[at(sizes * NEARBY)]),
        sizes / largest,
        np.log(sizes / largest),
        1 / sizes,
    ]
    weights = mean[places] * np.gradient(sizes)
    rows = np.column_stack(np.broadcast_arrays(*features, *_run_features(probe, mean[places])))
    further_gain = _further_gain(probe, gain=areas[-1] / mean.sum())
    return TimeCurve(mean, places, rows.astype(np.float32), weights / weights.sum(), further_gain)


def _further_gain(probe: Probe, gain: float) -> float:
    """Carry the fine runs' gain over the pilot on, as a power of the work, until no batch would be too large.

    A long cut through a grid grows node by node, and coarse runs waste most of their removals on it. Networks that
    are small enough to learn from have no such cuts.
    """
    run, pilot = next(run for run in probe.runs if not run.is_random), probe.runs[-1]
    sweeps = run.resolution.sweeps
    power = np.log(gain) / np.log(max(sweeps / pilot.resolution.sweeps, LEAST_REFINEMENT))
    enough_sweeps = MOST_SWEEPS * np.average(run.carried, weights=run.sizes) / CARRIED_BY_BATCH
    shortfall = max(enough_sweeps / sweeps, 1)
    return float(max(shortfall ** np.clip(power, 0, 1), shortfall / SHORTFALL_PER_GAIN))


def _run_features(probe: Probe, removals: np.ndarray) -> list[np.ndarray | float]:
    """What the first fine run says of its own quality, up to each of these numbers of removals."""
    run, pilot = next(run for run in probe.runs if not run.is_random), probe.runs[-1]
    scored = len(run.sizes)
    last = (removals.astype(int) - 1).clip(0, scored - 1)

    def mean_so_far(values: np.ndarray) -> np.ndarray:
        return ((values * run.sizes).cumsum() / run.sizes.cumsum())[last]

    return [
        np.log(run.resolution.sweeps),
        np.log(run.resolution.sweeps * removals),
        np.log(run.resolution.sweeps / pilot.resolution.sweeps),
        np.log(removals),
        removals / probe.net.num_nodes,
        np.minimum(removals / scored, 3),
        np.log(mean_so_far(run.carried)),
        mean_so_far(run.agreement),
        float(probe.net.directed),
    ]
