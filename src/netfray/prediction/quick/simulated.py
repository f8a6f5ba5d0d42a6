"""A forecast from exact runs: their mean, with a confidence interval for the expected curve."""

import numpy as np
from scipy.special import stdtrit

from netfray.attacks.damage import Damage
from netfray.attacks.orders import Options, plan_attack, run_seeds
from netfray.attacks.runs import Moments, over_runs
from netfray.attacks.scores import robustness_scores
from netfray.networks.network import Network
from netfray.prediction.quick.drivers import drivers_within
from netfray.prediction.quick.result import Estimate, Forecast
from netfray.progress import Progress

# The interval is Student's for 90%, but no narrower than the normal one for 99%: runs near a collapse are far from
# normal. It also allows for what no run has shown. An outcome with a chance of 2.3 / runs is missed one time in ten.
ONE_SIDED_CONFIDENCE = 0.95
LEAST_STANDARD_ERRORS = 2.58
UNSEEN_OUTCOMES = 2.3


def simulated_forecast(
    net: Network, by: str, runs: int, seed: int, share: float, driver_seconds: float | None
) -> Forecast:
    """With `driver_seconds`, the driver nodes of all runs are counted too, in about that time."""

    def measure(damage: Damage) -> dict[str, Moments]:
        scores = robustness_scores(damage, net.num_nodes, net.num_nodes, share)
        values = {"largest": damage.components.largest, "R": scores["R"], "threshold": scores["threshold"]}
        if driver_seconds is not None:
            counted = [drivers_within(net, order, driver_seconds / runs) for order in damage.orders]
            values["drivers"], values["gaps"] = np.swapaxes(counted, 0, 1)
        return {name: Moments.of(value.astype(float)) for name, value in values.items()}

    progress = Progress(runs)
    with progress.part(1, at_most=True):  # the start that all runs share
        sample = plan_attack(net, by, Options())
    with progress.part(progress.left):
        blocks = over_runs(measure, net, sample, run_seeds(seed, runs))
        totals = next(blocks)
        for block in blocks:
            totals = {name: total.merge(block[name]) for name, total in totals.items()}

    one_node = 1 / net.num_nodes
    scores = {
        "R": _confidence_interval(totals["R"], one_node * totals["R"].mean).clipped(0, 1),
        "threshold": _confidence_interval(totals["threshold"], one_node).clipped(0, 1),
    }
    forecast = Forecast("simulated", runs, _curve_interval(totals["largest"]), scores)
    if driver_seconds is None:
        return forecast
    drivers, gaps = _curve_interval(totals["drivers"]), totals["gaps"].mean
    return forecast._replace(drivers=drivers._replace(high=drivers.high + gaps), are_drivers_exact=not gaps.any())


def _curve_interval(counts: Moments) -> Estimate:
    """An unseen run is taken to differ by one node, or by one removal's change. The intact network is certain."""
    changes = abs(np.diff(counts.mean, prepend=counts.mean[0], append=counts.mean[-1]))
    unseen_difference = np.maximum(1, np.maximum(changes[:-1], changes[1:]))
    unseen_difference[0] = 0
    return _confidence_interval(counts, unseen_difference)


def _confidence_interval(values: Moments, unseen_difference: float | np.ndarray) -> Estimate:
    standard_error = values.spread / np.sqrt(values.runs - 1)
    standard_errors = max(stdtrit(values.runs - 1, ONE_SIDED_CONFIDENCE), LEAST_STANDARD_ERRORS)
    half_width = np.maximum(standard_errors * standard_error, min(1, UNSEEN_OUTCOMES / values.runs) * unseen_difference)
    return Estimate(values.mean, values.mean - half_width, values.mean + half_width)
