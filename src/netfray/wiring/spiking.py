"""Izhikevich neurons on a graph, with kinetic synapses and spike-timing plasticity, and injuries to them.

After Guo et al. Times are in ms and potentials in mV. docs/wiring-systems.md has the equations.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from netfray.attacks.orders import removal_order
from netfray.compute import kernel
from netfray.errors import InputError, choose, require_count
from netfray.networks.convert import as_network

STEPS_PER_MS = 10
MAX_SAMPLES = 200_000_000  # neurons times ms
EXCITATORY_SHARE = 0.8
# By a neuron's kind, excitatory or inhibitory; a synapse has the kind of its sender.
RECOVERY_RATE, RECOVERY_JUMP = (0.02, 0.1), (8.0, 2.0)
REVERSAL, OPENING, CLOSING = (0.0, -70.0), (2.0, 0.9), (1.0, 0.1)
POTENTIATION, DEPRESSION = (0.1, 0.02), (0.105, 0.03)
TRACE_MS, REST, PEAK = 20.0, -65.0, 30.0
SILENT_BELOW = -35.0  # a sender's release, 1 / (1 + exp(-v)), is under 1e-15 there
# Where in the order of falling degree each injury lies, from 0 to 1.
INJURIES = {"random": ("random", 0), "high": ("degree", 0), "middle": ("degree", 0.5), "low": ("degree", 1)}


class Circuit(NamedTuple):
    arcs: np.ndarray  # (synapses, 2), sender and receiver
    inhibitory: np.ndarray  # per neuron
    weights: np.ndarray  # conductances, per synapse
    strength: float  # the largest that a conductance may become
    drive: np.ndarray  # (ms, neurons), the current from outside


class Activity(NamedTuple):
    rates: np.ndarray  # in Hz, per neuron
    potentials: np.ndarray  # (ms, neurons), at the end of each ms
    weights: np.ndarray  # at the end


def circuit(graph: Any, duration: int = 1000, strength: float = 0.015, noise: float = 3.0, seed: int = 0) -> Circuit:
    """A synapse per arc, or two per undirected edge, and a current of 10 whose `noise` is drawn anew each ms."""
    net, rng = as_network(graph), np.random.default_rng(seed)
    require_count("duration", duration)
    if duration * net.num_nodes > MAX_SAMPLES or strength < 0:
        raise InputError(f"a circuit needs a strength of 0 or more, and at most {MAX_SAMPLES:.0e} neurons times ms")
    inhibitory = rng.permutation(net.num_nodes) >= round(EXCITATORY_SHARE * net.num_nodes)
    drive = rng.normal(10, noise, (duration, net.num_nodes))
    arcs = np.column_stack([net.successors.origins, net.successors.targets])
    return Circuit(arcs, inhibitory, rng.uniform(0, strength, len(arcs)), strength, drive)


def injure(graph: Any, injury: str, share: float, seed: int = 0) -> np.ndarray:
    """Which neurons are alive after that share is removed at random, or from the high, middle or low degrees."""
    attack, place = choose("injury", injury, INJURIES)
    order = removal_order(graph, attack, seed, recalculate=False)
    count = round(share * len(order))
    return ~np.isin(np.arange(len(order)), order[round(place * (len(order) - count)) :][:count])


def simulate(circuit: Circuit, alive: np.ndarray | None = None) -> Activity:
    """In Euler steps of 0.1 ms. A neuron that is not alive has no synapses; the others' drive stays the same."""
    arcs, inhibitory, weights, strength, drive = circuit
    neurons = len(inhibitory)
    if drive.shape[1:] != (neurons,) or len(weights) != len(arcs) or ((arcs < 0) | (arcs >= neurons)).any():
        raise InputError("the circuit's arcs, weights and drive do not fit its neurons")
    kept = np.arange(len(arcs)) if alive is None else np.flatnonzero(alive[arcs].all(axis=1))
    lists = []
    for ends in arcs[kept].T:
        order = np.argsort(ends, kind="stable")
        lists += [np.searchsorted(ends[order], np.arange(neurons + 1)), kept[order]]
    weights = weights.astype(float)
    spikes, potentials = _integrate(arcs, inhibitory.astype(np.int64), weights, float(strength), drive, *lists)
    if not np.isfinite(potentials).all():
        raise InputError("the potentials left all bounds; lower the strength or the drive")
    return Activity(1000 * spikes / len(drive), potentials, weights)


@kernel
def _integrate(
    arcs: np.ndarray,
    kind: np.ndarray,
    weights: np.ndarray,
    strength: float,
    drive: np.ndarray,
    out_starts: np.ndarray,
    outgoing: np.ndarray,
    in_starts: np.ndarray,
    incoming: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    neurons, dt = len(kind), 1 / STEPS_PER_MS
    v, u = np.full(neurons, REST), np.full(neurons, 0.2 * REST)
    opened, trace, spikes = np.zeros(neurons), np.zeros(neurons), np.zeros(neurons)
    recovery, closing = np.array(RECOVERY_RATE)[kind], np.array(CLOSING)[kind]
    # `conductance[k, i]` stays the sum of weight * opened over i's senders of kind k. All its terms decay at one
    # rate, so synapses are visited only while their sender is near a spike.
    conductance, potentials = np.zeros((2, neurons)), np.empty(drive.shape)
    excitation, inhibition = conductance[0], conductance[1]
    releasing, release, fired = np.empty(neurons, np.int64), np.empty(neurons), np.empty(neurons, np.int64)

    def change(synapse: int, amount: float) -> None:
        sender, weight = arcs[synapse, 0], min(strength, max(0.0, weights[synapse] + amount * strength))
        conductance[kind[sender], arcs[synapse, 1]] += (weight - weights[synapse]) * opened[sender]
        weights[synapse] = weight

    for step in range(len(drive) * STEPS_PER_MS):
        current, senders, firing = drive[step // STEPS_PER_MS], 0, 0
        for i in range(neurons):
            if v[i] > SILENT_BELOW:
                releasing[senders], release[senders] = (
                    i,
                    dt * OPENING[kind[i]] * (1 - opened[i]) / (1 + math.exp(-v[i])),
                )
                senders += 1
        for i in range(neurons):
            synaptic = excitation[i] * (REVERSAL[0] - v[i]) + inhibition[i] * (REVERSAL[1] - v[i])
            slope = 0.04 * v[i] * v[i] + 5 * v[i] + 140 - u[i] + current[i] + synaptic
            u[i] += dt * recovery[i] * (0.2 * v[i] - u[i])
            v[i] += dt * slope
        for i in range(neurons):
            excitation[i] *= 1 - dt * CLOSING[0]
            inhibition[i] *= 1 - dt * CLOSING[1]
            opened[i] *= 1 - dt * closing[i]
            trace[i] *= 1 - dt / TRACE_MS
        for index in range(senders):
            i = releasing[index]
            opened[i] += release[index]
            for synapse in outgoing[out_starts[i] : out_starts[i + 1]]:
                conductance[kind[i], arcs[synapse, 1]] += weights[synapse] * release[index]
        for i in range(neurons):
            if v[i] >= PEAK:
                fired[firing] = i
                firing += 1
        for i in fired[:firing]:
            for synapse in outgoing[out_starts[i] : out_starts[i + 1]]:
                change(synapse, -DEPRESSION[kind[i]] * trace[arcs[synapse, 1]])
        for i in fired[:firing]:
            for synapse in incoming[in_starts[i] : in_starts[i + 1]]:
                change(synapse, POTENTIATION[kind[arcs[synapse, 0]]] * trace[arcs[synapse, 0]])
        for i in fired[:firing]:
            v[i], u[i], trace[i], spikes[i] = REST, u[i] + RECOVERY_JUMP[kind[i]], trace[i] + 1, spikes[i] + 1
        if step % STEPS_PER_MS == STEPS_PER_MS - 1:
            potentials[step // STEPS_PER_MS] = v
    return spikes, potentials


def disruption(before: Activity, after: Activity, alive: np.ndarray) -> dict[str, float]:
    """Among the survivors: the relative change of the mean rate, and the mean correlation of a neuron's potentials."""
    first, second = (it.potentials[:, alive] - it.potentials[:, alive].mean(axis=0) for it in (before, after))
    correlations = (first * second).sum(axis=0) / np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0))
    change = abs(after.rates[alive].mean() / before.rates[alive].mean() - 1)
    return {"rate_change": float(change), "correlation": float(correlations.mean())}
