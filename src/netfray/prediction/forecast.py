"""`predict`: the best answer about a network's expected curve that can be had in seconds."""

import math
from collections.abc import Sequence
from os import PathLike

import numpy as np
import pandas as pd

from netfray.attacks.orders import require_within
from netfray.attacks.runs import stable_runs
from netfray.attacks.sampled.budget import PILOT_SHARES, plan_betweenness
from netfray.errors import choose, require_effort, require_share
from netfray.networks.convert import NetworkLike
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.prediction.quick.corrected import corrected_forecast
from netfray.prediction.quick.drivers import sampled_drivers
from netfray.prediction.quick.probe import Probe
from netfray.prediction.quick.result import Forecast
from netfray.prediction.quick.simulated import simulated_forecast
from netfray.prediction.quick.symmetry import has_tiers, is_symmetric
from netfray.prediction.refusal import UnfamiliarNetworkError
from netfray.prediction.tasks import TASK_MEASURES
from netfray.progress import Progress
from netfray.seeds import Seed, whole_seed

ATTACKS = ("random", "degree", "betweenness")
SECONDS_PER_ROOT_OF_NODES, SECONDS_PER_NODE = 0.04, 1.6e-4
DRIVER_SHARE = 0.4  # of that time, under a betweenness attack
LEAST_RUNS = 2  # an interval needs a spread
# The runs of these attacks differ only in their ties, and so scatter far less than random ones.
MOST_RUNS = {"degree": 100, "betweenness": 20}
MAX_SAMPLED_SIZE = 5e7  # nodes + edges; each of the two runs holds about 100 bytes for each


def predict(
    net: NetworkLike,
    by: str | None = None,
    measure: str | None = None,
    model: str | PathLike[str] | None = None,
    *,
    share: float = 0.5,
    effort: float = 1,
    seed: Seed = 0,
    trust: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Estimate a network's expected curve under an attack in seconds, with an interval.

    Where exact runs are quick, the answer is their mean. The betweenness attack on a larger network is followed from
    sampled sources, and a learned model corrects that.

    Parameters
    ----------
    net : Network or graph
    by : str, optional
        `random`, which is the default, `degree` or `betweenness`.
    measure : str, optional
        `connectivity`, which is the default and comes with `largest_component`, or `controllability`.
    model : path, optional
        The folder of a model that the workflow trained. That model alone then answers, and decides `by` and `measure`.
        It refuses a network that is unlike those it was trained on.
    share : float
        `threshold` is the fraction removed when the largest component first holds under this share of all nodes.
    effort : float
        The time is about proportional to it.
    seed : int, Generator or None
    trust : str or list of str
        Functions of your own, such as `"mymodel:build"`, that `model` may import.

    Returns
    -------
    DataFrame
        Rows at every 1% of the nodes, and more where the network collapses: `removed`, `fraction`, the measure's
        expected value, and its `_low` and `_high`. The interval is meant to hold the expected curve at least 90% of
        the time; a single run scatters more widely.

        Its `attrs` hold the `method`: `simulated`, `corrected` or, with `model`, `trained`. The first two also give
        the `runs`, and `R` and `threshold` with their `_low` and `_high`. With `controllability`, `drivers` says
        whether those are `exact` or a `lower bound`.

    Examples
    --------
    >>> curve = netfray.predict(netfray.read("bundled:power"), by="degree")
    >>> list(curve)[:5]
    ['removed', 'fraction', 'connectivity', 'connectivity_low', 'connectivity_high']
    >>> curve.attrs["method"], round(curve.attrs["R"], 2)
    ('simulated', 0.05)
    """
    net = Naming(net).net
    require_share(share)
    require_effort(effort)
    if model is not None:
        from netfray.prediction.trained import trained_curve, trained_weights  # only these need torch

        table = trained_curve(net, by, measure, trained_weights(model), trust)
        table.attrs["method"] = "trained"
        return table

    by, measure = by or "random", measure or "connectivity"
    choose("attack to predict", by, dict.fromkeys(ATTACKS))
    choose("measure to predict", measure, dict.fromkeys(TASK_MEASURES))
    has_drivers = measure == "controllability"
    if by == "betweenness":
        return _betweenness_forecast(net, has_drivers, effort, whole_seed(seed), share).table()
    runs = _runs(effort * min(stable_runs(net, [measure]), MOST_RUNS.get(by, math.inf)))
    driver_seconds = effort * planned_seconds(net) if has_drivers else None
    return simulated_forecast(net, by, runs, whole_seed(seed), share, driver_seconds).table()


def planned_seconds(net: Network) -> float:
    """The time of one core: 1.3 s at 1,000 nodes, 10 s at 60,000 and 160 s at a million."""
    return max(SECONDS_PER_ROOT_OF_NODES * net.num_nodes**0.5, SECONDS_PER_NODE * net.num_nodes)


def _runs(affordable: float) -> int:
    return max(LEAST_RUNS, int(affordable))


def _betweenness_forecast(net: Network, has_drivers: bool, effort: float, seed: int, share: float) -> Forecast:
    require_within(MAX_SAMPLED_SIZE, net.num_nodes + net.num_edges, "nodes + edges", "use the attack degree")
    seconds = effort * planned_seconds(net)
    driver_seconds = DRIVER_SHARE * seconds if has_drivers else None
    seconds -= driver_seconds or 0
    rng, progress = np.random.default_rng(seed), Progress(total=1)
    with progress.part(sum(PILOT_SHARES), at_most=True):
        plan = plan_betweenness(net, seconds, seconds / LEAST_RUNS, rng)
    exact_runs = seconds / plan.exact_seconds
    if exact_runs >= LEAST_RUNS or plan.pilot.is_random:
        by = "betweenness" if exact_runs >= LEAST_RUNS else "random"
        runs = _runs(min(exact_runs, effort * MOST_RUNS["betweenness"]))
        with progress.part(progress.left):
            return simulated_forecast(net, by, runs, seed, share, driver_seconds)
    if has_tiers(net) or (has_drivers and is_symmetric(net)):
        cause = "it is so regular that its curve hangs on exact ties, which a sampled attack cannot follow"
        raise UnfamiliarNetworkError(cause, "betweenness", "controllability" if has_drivers else "largest_component")
    with progress.part(progress.left * (1 - DRIVER_SHARE if has_drivers else 1)):
        probe = Probe.after(plan, net, rng)
    forecast = corrected_forecast(probe, share)
    if driver_seconds is None:
        return forecast
    with progress.part(progress.left):
        drivers, are_exact = sampled_drivers(net, probe.runs, driver_seconds, rng)
    return forecast._replace(drivers=drivers, are_drivers_exact=are_exact)
