"""A forecast from a sampled betweenness attack, which a learned model corrects and gives an interval."""

import math

import numpy as np

from netfray.prediction.quick.correction import shipped_correction
from netfray.prediction.quick.probe import FINE_RUNS, Probe, TimeCurve, time_curve
from netfray.prediction.quick.result import Estimate, Forecast, holding_times


def corrected_forecast(probe: Probe, share: float) -> Forecast:
    nodes = probe.net.num_nodes
    times, area_margin = _corrected_times(time_curve(probe), nodes)
    # The curve's first value is no part of R. The threshold is 0 if even the intact network is under the share.
    robustness = (times.value.sum() - len(times.value)) / nodes**2
    threshold_size = math.ceil(share * nodes)
    scores = {
        "R": Estimate(robustness, robustness / area_margin, robustness * area_margin).clipped(0, 0.5),
        "threshold": Estimate(*(part[threshold_size - 1 : threshold_size].sum() / nodes for part in times)),
    }
    whole_times = np.round(times.value), np.floor(times.low), np.ceil(times.high)
    largest = Estimate(*(holding_times(part, np.arange(1, nodes + 1)) for part in whole_times))  # the inverse again
    return Forecast("corrected", FINE_RUNS, largest, scores)


def _corrected_times(curve: TimeCurve, nodes: int) -> tuple[Estimate, float]:
    """The times by size, and the factor by which the area under them may be off."""
    correction = shipped_correction(curve.features, curve.weights)
    everywhere = np.arange(len(curve.times))
    shifts = np.interp(everywhere, curve.places, correction.shifts)
    half_widths = np.interp(everywhere, curve.places, correction.errors)

    def possible(shifts: np.ndarray) -> np.ndarray:
        """A larger size is lost no later, each size holds for the intact network, and one node stays to the end."""
        times = np.clip(curve.times * np.exp(shifts), 1, nodes - everywhere)
        times[0] = nodes
        return np.sort(times)[::-1]

    times = Estimate(possible(shifts), possible(shifts - half_widths), possible(shifts + half_widths))
    return times, math.exp(correction.area_error)
