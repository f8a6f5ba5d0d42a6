"""What the correction learns from: probes of small networks, given little time, beside the exact attack."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from netfray.attacks.sampled.budget import SAMPLED_WORK_PER_SECOND, plan_betweenness
from netfray.networks.generators.arcs import log_uniform
from netfray.networks.network import Network
from netfray.prediction.quick.probe import Probe, time_curve, times_by_size

# A probe's time, in sweeps of the intact network. `predict` affords 1,000 at a million nodes and 20,000 at 10,000.
FEWEST_SWEEPS, MOST_SWEEPS = 300, 30_000
PROBES_PER_NETWORK = 3

# An example has a row for each place: its features, and then these two columns.
WEIGHT, TRUE_SHIFT = -2, -1


def examples_of(net: Network, exact_order: np.ndarray, rng: Generator) -> np.ndarray:
    """(probes, places, columns). The probes' times spread over the whole range."""
    [exact_times] = times_by_size(net, exact_order[None])
    seconds_per_sweep = (net.num_nodes + 2 * net.num_edges) / SAMPLED_WORK_PER_SECOND
    examples = []
    for fewest, most in pairwise(np.geomspace(FEWEST_SWEEPS, MOST_SWEEPS, PROBES_PER_NETWORK + 1)):
        plan = plan_betweenness(net, log_uniform(fewest, most, rng) * seconds_per_sweep, exact_seconds=0, rng=rng)
        if plan.pilot.is_random:
            break
        curve = time_curve(Probe.after(plan, net, rng))
        true_shifts = np.log(exact_times / curve.times)[curve.places]
        examples.append(np.column_stack([curve.features, curve.weights, true_shifts]))
    return np.array(examples, np.float32)
