"""The parts of benchmarks/hardening.py about swaps, and the speed of the null model.

Scores come from seeds that no optimiser saw. Times are processor seconds, summed over the cores.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from timing import best_time

import netfray
from netfray import Network
from netfray.attacks.orders import run_seeds
from netfray.compute import Word, kernel
from netfray.hardening.changes import Swaps
from netfray.hardening.rewiring import choose_swaps
from netfray.hardening.rewiring.runs import Runs
from netfray.hardening.rewiring.scoring import Meter, score
from netfray.hardening.rewiring.wiring import Wiring, find_stub, network_of, nodes_of, swap, try_swap
from netfray.hardening.threat import Threat
from netfray.networks.null_model import PILOT_ATTEMPTS_PER_EDGE, SWAPS_PER_EDGE
from netfray.networks.splitmix import random_below

DEGREE, SEARCH = Threat(against="degree"), Threat()
SYNTHETIC = ("ba", "er", "sf", "rt", "eh")  # Lou et al., IEEE CIM 2025
GRIDS = ("eu-powergrid", "power")
FRESH_SEED, TIE_BREAKS, SEARCH_EFFORT = 12345, 500, 0.25
CHANGED_SHARE = 0.05
PLAIN_TIE_BREAKS, PLAIN_PROPOSALS = 8, 2_000  # plain swapping draws its tie-breaks anew after so many proposals


def read(data: Path, names: tuple[str, ...], wanted: list[str] | None) -> Iterator[tuple[str, Network]]:
    for name in names:
        if wanted is None or name in wanted:
            yield name, netfray.read("bundled:power" if name == "power" else data / "hardening" / f"{name}.txt")


def fresh_score(net: Network, threat: Threat) -> float:
    seeds = run_seeds(FRESH_SEED, 1 if threat.is_search else TIE_BREAKS)
    return float(threat.scores(net, threat.orders(net, seeds, SEARCH_EFFORT)).mean())


def rewired(net: Network, threat: Threat, count: int | None, effort: float) -> tuple[Network, int, float]:
    """The new network, the number of swaps and the time."""
    small = netfray.generate("ba", 100, 2)
    choose_swaps(small, threat, count and 2, np.zeros(small.num_links, bool), 0.01, seed=0)  # compiles
    began = time.process_time()
    swaps = choose_swaps(net, threat, count, np.zeros(net.num_links, bool), effort, seed=0)
    seconds = time.process_time() - began
    return Swaps(net, swaps).network_after(len(swaps)), len(swaps), seconds


def all_links(data: Path, networks: list[str] | None, effort: float, threat: Threat = DEGREE) -> pd.DataFrame:
    rows = {}
    for name, net in read(data, SYNTHETIC, networks):
        new, swaps, seconds = rewired(net, threat, None, effort)
        before, after = fresh_score(net, threat), fresh_score(new, threat)
        rows[name] = {"before": before, "after": after, "swaps": swaps, "seconds": seconds}
    return pd.DataFrame.from_dict(rows, orient="index")


def all_links_against_search(data: Path, networks: list[str] | None, effort: float) -> pd.DataFrame:
    return all_links(data, networks, effort, SEARCH)


def few_links(data: Path, networks: list[str] | None, effort: float) -> pd.DataFrame:
    """The gain against the degree attack with 5% of the links changed, beside two baselines with the same time.

    Plain swapping ends when it has changed that many links. Refined swapping spends the rest of the time on swaps that
    change no more, such as those of two links that it has moved before.
    """
    rows = {}
    for name, net in read(data, SYNTHETIC + GRIDS, networks):
        count = int(CHANGED_SHARE * net.num_links / 2)
        new, swaps, seconds = rewired(net, DEGREE, count, effort)
        before = fresh_score(net, DEGREE)
        baselines = [plainly_rewired(net, 2 * count, seconds, refines) for refines in (False, True)]
        gain, plain, refined = (fresh_score(result, DEGREE) - before for result in [new, *baselines])
        rows[name] = {"swaps": swaps, "before": before, "gain": gain, "plain": plain, "refined": refined}
        rows[name] |= {"seconds": seconds}
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(**{f"gain / {name}": table["gain"] / table[name] for name in ("plain", "refined")})


def plainly_rewired(net: Network, most_changed: int, seconds: float, refines: bool) -> Network:
    """Keep each random swap that raises R (Schneider et al., PNAS 2011), with our own quick evaluation."""
    original, meter = Wiring.of(net, np.zeros(net.num_links, bool)), Meter.of(net, DEGREE.objective)
    wiring, rng, room, deadline = original.copy(), np.random.default_rng(0), most_changed, None
    least_room = 0 if refines else 2
    while room >= least_room and (deadline is None or time.process_time() < deadline):
        runs = Runs.by_degree(network_of(net, wiring), wiring, DEGREE, run_seeds(rng, PLAIN_TIE_BREAKS))
        room = accept_if_better(wiring, original, runs, meter, room, least_room, run_seeds(rng, 1)[0])
        deadline = deadline or time.process_time() + seconds  # the first call compiles
    return network_of(net, wiring)


@kernel
def accept_if_better(
    wiring: Wiring, original: Wiring, runs: Runs, meter: Meter, room: int, least_room: int, state: Word
) -> int:
    """`room` is the number of links that may still change. Returns what is left of it."""
    best, proposals = total_score(wiring, runs, meter), 0
    for _ in range(1_000 * PLAIN_PROPOSALS):
        state, first = random_below(len(wiring.owners), state)
        state, second = random_below(len(wiring.owners), state)
        a, b, c, d = nodes_of(wiring, first, second)
        changes = is_new(original, a, d) + is_new(original, c, b) - is_new(original, a, b) - is_new(original, c, d)
        if changes > room or not try_swap(wiring, first, second):
            continue
        new = total_score(wiring, runs, meter)
        if new > best:
            best, room = new, room - changes
        else:
            swap(wiring, first, second)
        proposals += 1
        if proposals == PLAIN_PROPOSALS or room < least_room:
            break
    return room


@kernel
def is_new(original: Wiring, tail: int, head: int) -> int:
    return int(find_stub(original, tail, head) < 0)


@kernel
def total_score(wiring: Wiring, runs: Runs, meter: Meter) -> float:
    total = 0.0
    for run in range(len(runs.queues)):
        total += score(wiring, runs, run, meter)
    return total


def null_models(data: Path, networks: list[str] | None, effort: float) -> pd.DataFrame:
    """Milliseconds for one draw. The peers make as many attempts as `null_model` does if every swap succeeds."""
    nets = {
        "power": netfray.read("bundled:power"),
        "ba, 20,000 nodes": netfray.generate("ba", 20_000, 3),
        "er, density 0.6": netfray.generate("er", 200, 60),
    }
    return pd.DataFrame.from_dict({name: null_model_times(net) for name, net in nets.items()}, orient="index")


def null_model_times(net: Network) -> dict[str, float]:
    import graph_tool.generation
    import igraph

    sweeps = PILOT_ATTEMPTS_PER_EDGE + SWAPS_PER_EDGE
    first, second = igraph.Graph(net.num_nodes, net.edges.tolist()), graph_tool.Graph(net.edges, directed=False)
    jobs = {
        "netfray": lambda: netfray.null_model(net),
        "igraph": lambda: first.rewire(sweeps * net.num_edges),
        "graph-tool": lambda: graph_tool.generation.random_rewire(second, n_iter=sweeps),
    }
    netfray.null_model(net)  # compiles
    return {name: 1000 * best_time(job) for name, job in jobs.items()}


PARTS = {
    "rewire-all": all_links,
    "rewire-few": few_links,
    "rewire-search": all_links_against_search,
    "null-model": null_models,
}
