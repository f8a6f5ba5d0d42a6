"""A forecast from a sampled betweenness attack, which a learned model corrects and gives an interval."""

import math

import numpy as np

from netfray.prediction.quick.correction import shipped_correction
from netfray.prediction.quick.probe import FINE_RUNS, Probe, TimeCurve, time_curve
from netfray.prediction.quick.result import Estimate, Forecast, holding_times
from netfray.prediction.quick.symmetry import is_symmetric

# Few of the networks that the model learnt from are perfectly symmetric, so those get intervals this much wider.
SYMMETRIC_WIDENING = 2
# Where a cut leaves a piece just above or below the threshold's size, a slightly different cut decides the threshold.
# So its interval takes in the sizes within this factor.
NEARBY_SIZES = 1.1


def corrected_forecast(probe: Probe, share: float) -> Forecast:
    nodes = probe.net.num_nodes
    widening = SYMMETRIC_WIDENING if is_symmetric(probe.net) else 1
    times, robustness = _corrected(time_curve(probe), nodes, widening)
    scores = {"R": robustness, "threshold": _threshold(times, share * nodes, nodes)}
    whole_times = np.round(times.value), np.floor(times.low), np.ceil(times.high)
    largest = Estimate(*(holding_times(part, np.arange(1, nodes + 1)) for part in whole_times))  # the inverse again
    return Forecast("corrected", FINE_RUNS, largest, scores)


def _threshold(times: Estimate, size: float, nodes: int) -> Estimate:
    largest = len(times.value)
    if size > largest:  # even the intact network is under it
        return Estimate(*np.zeros(3))
    sizes = np.ceil([size, min(size * NEARBY_SIZES, largest), size / NEARBY_SIZES]).astype(int)
    return Estimate(*(part[own_size - 1] / nodes for part, own_size in zip(times, sizes, strict=True)))


def _corrected(curve: TimeCurve, nodes: int, widening: float) -> tuple[Estimate, Estimate]:
    """The times by size, and R. Their intervals reach down at least to what finer runs might find."""
    correction = shipped_correction(curve.features, curve.weights)
    everywhere = np.arange(len(curve.times))
    shifts = np.interp(everywhere, curve.places, correction.shifts)
    half_widths = widening * np.interp(everywhere, curve.places, correction.errors)

    def possible(shifts: np.ndarray | float) -> np.ndarray:
        """A larger size is lost no later, each size holds for the intact network, and one node stays to the end."""
        times = np.clip(curve.times * np.exp(shifts), 1, nodes - everywhere)
        times[0] = nodes
        return np.sort(times)[::-1]

    def robustness_of(times: np.ndarray) -> np.ndarray:
        return (times.sum() - len(times)) / nodes**2  # the curve's first value is no part of R

    finest = possible(-math.log(curve.further_gain))
    times = Estimate(
        possible(shifts), np.minimum(possible(shifts - half_widths), finest), possible(shifts + half_widths)
    )
    robustness, margin = robustness_of(times.value), math.exp(widening * correction.area_error)
    lowest = np.minimum(robustness / margin, robustness_of(finest))
    return times, Estimate(robustness, lowest, robustness * margin).clipped(0, 0.5)
