"""How closely the betweenness attack can be followed in a given time.

Time is planned in seconds of one core, but counted in work, so a seed gives one result on every machine. The cost of an
attack depends on how soon the network falls apart, which only an attack can tell. So coarse pilots come first.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import removal_order
from netfray.attacks.sampled.rounds import (
    CARRIED_BY_BATCH,
    LEAST_SWEEPS,
    MOST_SWEEPS,
    SWEEPS_BETWEEN_ROUNDS,
    Resolution,
)
from netfray.attacks.sampled.run import SampledRun, sampled_run
from netfray.networks.labels import places_in
from netfray.networks.metrics.betweenness import pass_work
from netfray.networks.metrics.lengths import per_entry, relative_cost
from netfray.networks.network import Network
from netfray.progress import Progress

# Measured on generated networks of a thousand to a million nodes.
SAMPLED_WORK_PER_SECOND = 2.8e8
COST_OF_DIJKSTRA = 10  # beside a search that counts steps
# Work slows down by its own cost again for each so many nodes that lie between two neighbours in memory.
NODES_IN_CACHE, WORST_SLOWING = 50_000, 8
EXACT_WORK_PER_SECOND = 8e8  # in the unit of `pass_work`
EXACT_SECONDS_PER_REMOVAL, EXACT_SECONDS_PER_SIZE = 6e-5, 3e-8

PILOT_SHARES = (1 / 32, 1 / 8)  # of the time
SMALL_COMPONENTS_SHARE = 0.25  # of a run's work, spread evenly over all nodes, which makes small components exact
LEAST_WORK_PER_REMOVAL = 500
# The first pilot assumes what holds for a random network: this share of the nodes must go before it falls apart.
ASSUMED_THRESHOLD = 0.25


class Plan(NamedTuple):
    """What the pilots found."""

    pilot: SampledRun  # the last and finest
    exact_seconds: float  # for one run of the exact attack
    seconds_left: float


def plan_betweenness(
    net: Network, seconds: float, exact_seconds: float, rng: Generator, shares: Sequence[float] = PILOT_SHARES
) -> Plan:
    """Run a pilot for each of these shares of the time, unless the exact attack turns out to fit `exact_seconds`.

    Even the coarsest run takes some time. If that is more than there is, no other follows.
    """
    progress, pilot = Progress(sum(shares)), None
    for share in shares:
        with progress.part(share):
            pilot = run_within(net, share * seconds, rng, pilot)
        plan = Plan(pilot, _exact_seconds(net, pilot), (1 - sum(shares)) * seconds)
        is_out_of_time = pilot.work > seconds * SAMPLED_WORK_PER_SECOND
        if plan.exact_seconds <= exact_seconds or is_out_of_time or pilot.is_random:
            break
    return plan


def run_within(net: Network, seconds: float, rng: Generator, pilot: SampledRun | None) -> SampledRun:
    """A run that takes about this long, if it breaks the network as the pilot did."""
    work = seconds * _work_per_second(net)
    if pilot is None:
        work_per_sweep = ASSUMED_THRESHOLD * net.num_nodes * (net.num_nodes + 2 * net.num_edges)
        sweeps = work / work_per_sweep
    else:
        sweeps = work / max(1, pilot.sizes.sum())
        sweeps_per_round = np.clip(sweeps * CARRIED_BY_BATCH / pilot.carried, LEAST_SWEEPS, max(sweeps, MOST_SWEEPS))
        sweeps = work / max(1, pilot.sizes @ (1 + SWEEPS_BETWEEN_ROUNDS / sweeps_per_round))
    least_work = max(LEAST_WORK_PER_REMOVAL, SMALL_COMPONENTS_SHARE * work / net.num_nodes)
    return sampled_run(net, Resolution(float(sweeps), float(least_work)), rng, expected_work=work)


def betweenness_within(net: Network, seconds: float, exact_seconds: float, seed: int) -> tuple[np.ndarray, bool]:
    """The order of the betweenness attack, and whether it is exact.

    It is exact if that fits `exact_seconds`, and else sampled for about `seconds`.
    """
    progress = Progress(seconds + exact_seconds)
    with progress.part(seconds, at_most=True):
        shares = (*PILOT_SHARES, 1 - sum(PILOT_SHARES))
        plan = plan_betweenness(net, seconds, exact_seconds, np.random.default_rng(seed), shares)
    if plan.exact_seconds > exact_seconds:
        return plan.pilot.order, False
    with progress.part(progress.left):
        return removal_order(net, "betweenness", seed), True


def _work_per_second(net: Network) -> float:
    """The rounds number the nodes breadth first. That keeps neighbours close in a map, but not in a small world."""
    places = places_in(net.components()[0]).astype(np.int64)
    mean_gap = abs(places[net.edges[:, 0]] - places[net.edges[:, 1]]).sum() / max(1, net.num_edges)
    slowing = min(1 + mean_gap / NODES_IN_CACHE, WORST_SLOWING)
    return SAMPLED_WORK_PER_SECOND / (slowing if net.lengths is None else max(slowing, COST_OF_DIJKSTRA))


def _exact_seconds(net: Network, pilot: SampledRun) -> float:
    """A pass over a component is taken to cost that over the intact network, scaled by the square of their sizes."""
    members, bounds = net.components()
    intact_sizes = np.add.reduceat(1.0 + net.neighbours.degrees[members], bounds[:-1])
    intact_work = pass_work(net.successors, net.directed, per_entry(net, net.lengths)).sum() * relative_cost(net)
    work = intact_work * (1 + (pilot.sizes**2).sum() / (intact_sizes**2).sum())
    removals = EXACT_SECONDS_PER_REMOVAL * len(pilot.sizes) + EXACT_SECONDS_PER_SIZE * pilot.sizes.sum()
    return work / EXACT_WORK_PER_SECOND + removals
