"""How the time of every feature grows with the network, on odd shapes.

./run python benchmarks/growth.py [--features PATTERN ...] [--shapes NAME ...] [--cap SECONDS] [--list]

A size is nodes plus edges. Each case grows its network fourfold until a call takes long enough to measure, and the
last two sizes give the exponent e in time ~ size^e. A case is flagged if e exceeds what its job needs, or if a call
passes the cap. Times are processor seconds on one thread, without compiling.
"""

import argparse
import gc
import logging
import math
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pandas as pd
from numba.core import event

import netfray
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import ATTACKS
from netfray.formats.writing import WRITERS

GROWTH = 4
WARM_UP_SIZE = 100
CHECK_INTERVAL = 0.1  # seconds between two looks at the cap
# Larger networks fall out of the processor's caches, and sorting adds a logarithm. Together they add up to this much.
TOLERANCE = 0.45
# Searches and estimates have a budget of work that hides their growth in a smaller network.
PAST_BUDGETS = 16_000
COMPONENT_NODES = 6
SOURCE_SHARE = 0.02
EFFORT = 0.02  # of the searches, whose time is proportional to it


def star(size):
    leaves = np.arange(1, size // 2)
    return np.column_stack([np.zeros_like(leaves), leaves])


def path(size):
    nodes = np.arange(size // 2)
    return np.column_stack([nodes[:-1], nodes[1:]])


def ring(size):
    """Its length is prime to 2 and 3, so that its double eigenvalues are none of the usual ones."""
    nodes = np.arange(size // 12 * 6 + 1)
    return np.column_stack([nodes, np.roll(nodes, -1)])


def dense(size):
    """Half of all pairs, each in a random direction."""
    rng = np.random.default_rng(0)
    pairs = np.column_stack(np.triu_indices(2 * math.isqrt(size), 1))
    return rng.permuted(pairs[rng.random(len(pairs)) < 0.5], axis=1)


def components(size):
    """Small groups with random links, so that some are alike and others differ."""
    firsts = np.arange(0, size // 2, COMPONENT_NODES).repeat(COMPONENT_NODES + 2)
    pairs = firsts[:, None] + np.random.default_rng(0).integers(COMPONENT_NODES, size=(len(firsts), 2))
    return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)


def lattice(size):
    side = math.isqrt(size // 3)
    grid = np.arange(side**2).reshape(side, side)
    return np.vstack([np.column_stack([rows[:-1].ravel(), rows[1:].ravel()]) for rows in (grid, grid.T)])


def dag(size):
    """Each node has arcs from three random earlier ones, like a package from its dependencies."""
    heads = np.arange(1, size // 4).repeat(3)
    return np.unique(np.column_stack([np.random.default_rng(0).integers(heads), heads]), axis=0)


SHAPES = {shape.__name__: shape for shape in (star, path, ring, dense, components, lattice, dag)}


def network(shape, size, directed, roles):
    """The nodes are numbered at random, as a file's labels would be."""
    rng, edges = np.random.default_rng(1), SHAPES[shape](size)
    nodes = edges.max() + 1
    is_source = rng.permutation(nodes) <= SOURCE_SHARE * nodes
    net = netfray.Network.from_edges(
        rng.permutation(nodes)[edges],
        nodes,
        directed or shape == "dag",
        edge_attributes=pd.DataFrame({"weight": rng.uniform(1, 2, len(edges))}) if roles else None,
        node_attributes=pd.DataFrame({"demand": 1.0, "supply": is_source * 2 / SOURCE_SHARE}) if roles else None,
    )
    return net.with_roles(**roles)


def linear(shape):
    return 1


def all_pairs(shape):
    """One search from each node. A dense network has √size nodes, and small components have few pairs."""
    return {"dense": 1.5, "components": 1}.get(shape, 2)


def once_per(item, needs):
    """A job that is done again in the component of each node or link, until none is left."""

    def repeated(shape):
        if shape == "components":
            return needs(shape)
        return needs(shape) + (0.5 if shape == "dense" and item == "node" else 1)

    return repeated


def on(exponents, otherwise=1):
    return lambda shape: exponents.get(shape, otherwise)


class Feature(NamedTuple):
    prepare: Callable  # from a network to the call that is timed
    needs: Callable = linear  # from a shape to the exponent that the job needs there
    roles: tuple = ()
    directed: bool = False
    smallest: int = 250


SUPPLY = (("demand", "demand"), ("supply", "supply"))
STRENGTH, LENGTH, GRID = (("strength", "weight"),), (("length", "weight"),), (*SUPPLY, ("reactance", "weight"))
# Eliminations and factorisations fill up in a dense or random network, and along a lattice's separators.
ELIMINATION = on({"dense": 1.5, "lattice": 2, "dag": 3})
EIGENVECTOR = on({"lattice": 1.5})
RANKING = {
    "betweenness": all_pairs,
    "edge_betweenness": all_pairs,
    "closeness": all_pairs,
    "eigenvector": EIGENVECTOR,
    "collective_influence": on({"dense": 1.5}),
}
RECALCULATING = {
    "betweenness": once_per("node", all_pairs),
    "edge_betweenness": once_per("link", all_pairs),
    "closeness": once_per("node", all_pairs),
    "pagerank": once_per("node", linear),
    "eigenvector": once_per("node", EIGENVECTOR),
    "collective_influence": on({"dense": 1.5}),
    "edge_degree": on({"dense": 1.5}),
    "core": on({"dense": 1.5}),
}
# What one round of each cascade needs, and the roles that it takes.
CASCADES = {
    "load": (all_pairs, ()),
    "edge_load": (all_pairs, ()),
    "power": (ELIMINATION, GRID),
    "dependency": (linear, ()),
    "coupled": (linear, ()),
}


def call(function, *arguments, **keywords):
    return lambda net: partial(function, net, *arguments, **keywords)


def in_cascade(cascade, function, *arguments, **keywords):
    def prepare(net):
        settings = {}
        if cascade == "dependency" and net.directed:
            settings["provider"] = "source"
        if cascade == "coupled":  # the same shape, with the nodes in other places
            shuffled = np.random.default_rng(2).permutation(net.num_nodes)[net.edges]
            settings["layer"] = netfray.Network.from_edges(shuffled, net.num_nodes)
        return partial(function, net, *arguments, cascade=cascade, **settings, **keywords)

    return prepare


def fail_busiest(net, **keywords):
    return netfray.fail(net, [net.degrees.argmax()], measures=["largest_component"], **keywords)


@cache
def scratch_folder():
    return tempfile.TemporaryDirectory()


def scratch_file(suffix):
    return Path(scratch_folder().name, "network" + suffix)


def reading(suffix):
    def prepare(net):
        if suffix in WRITERS:
            netfray.write(net, scratch_file(suffix))
        else:
            pd.DataFrame(net.edges).to_csv(scratch_file(suffix), sep=" ", header=False, index=False)
        return partial(netfray.read, scratch_file(suffix), net.directed)

    return prepare


def attack_features():
    for by in ATTACKS:
        roles = STRENGTH if by in ("strength", "edge_strongest", "edge_weakest") else ()
        yield f"attack/{by}", Feature(call(netfray.removal_order, by), RECALCULATING.get(by, linear), roles)
        if by in RANKING | RECALCULATING:
            intact = call(netfray.removal_order, by, recalculate=False)
            yield f"intact/{by}", Feature(intact, RANKING.get(by, linear))
    yield "attack/pagerank/batch", Feature(call(netfray.removal_order, "pagerank", batch=8), RECALCULATING["pagerank"])
    for items, by in {"nodes": "random", "edges": "edge_random"}.items():
        for measure in MEASURES:
            needs = {"efficiency": all_pairs, "controllability": ELIMINATION}.get(measure, linear)
            roles = SUPPLY if measure == "served" else ()
            yield f"measure/{measure}/{items}", Feature(call(netfray.attack, by, [measure]), needs, roles)
        matching = call(netfray.attack, by, ["controllability"])
        yield f"measure/controllability/{items}/directed", Feature(matching, directed=True)


def failure_features():
    yield "fail", Feature(call(fail_busiest))
    for each in ("nodes", "edges"):
        single_losses = call(netfray.contingencies, each, ["served", "pairs"])
        yield f"contingencies/{each}", Feature(single_losses, roles=SUPPLY)
    for cascade, (needs, roles) in CASCADES.items():
        again = once_per("node", needs)
        yield f"cascade/{cascade}/fail", Feature(in_cascade(cascade, fail_busiest), needs, roles)
        yield f"cascade/{cascade}/each", Feature(in_cascade(cascade, netfray.contingencies, "nodes"), again, roles)
        for by in ("random", "degree"):
            attack = in_cascade(cascade, netfray.summary, by)
            yield f"cascade/{cascade}/{by}", Feature(attack, linear if needs is linear else again, roles)


def search_features():
    def search(function, *arguments, roles=(), **keywords):
        return Feature(call(function, *arguments, **keywords), roles=roles, smallest=PAST_BUDGETS)

    goals = {"order": {}, "budget": {"budget": 5}, "target": {"target": 0.1}}
    for name, function in {"keynodes": netfray.key_nodes, "keyedges": netfray.key_edges}.items():
        for goal, keywords in goals.items():
            yield f"{name}/{goal}", search(function, effort=EFFORT, **keywords)
        yield f"{name}/served", search(function, "served", budget=5, effort=EFFORT, roles=SUPPLY)
    yield "keynodes/dmgcn", search(netfray.key_nodes, method="dmgcn")
    for remedy in ("add", "rewire", "fortify"):
        yield f"harden/{remedy}", search(netfray.harden, effort=EFFORT, **{remedy: 2})
    yield "report", search(netfray.report, scratch_file(".html"))
    for by in ("random", "degree", "betweenness"):
        yield f"predict/{by}", search(netfray.predict, by)


def all_features():
    # Up to about 20,000 nodes, `info` follows the paths between all pairs.
    yield "info", Feature(call(netfray.info), smallest=4 * PAST_BUDGETS)
    yield "profile", Feature(call(netfray.profile), on({"dense": 1.5}))
    yield "null_model", Feature(call(netfray.null_model))
    yield from attack_features()
    yield from failure_features()
    yield from search_features()
    for suffix in WRITERS:
        writing = Feature(lambda net, suffix=suffix: partial(netfray.write, net, scratch_file(suffix)), roles=LENGTH)
        yield f"write/{suffix[1:]}", writing
    for suffix in (*WRITERS, ".txt"):
        yield f"read/{suffix[1:]}", Feature(reading(suffix), roles=LENGTH)


class Stopwatch(event.Listener):
    """Counts processor time, but not while numba compiles, and ends a call that passes a cap as Ctrl-C would."""

    def __init__(self):
        self.start, self.cap = 0, math.inf
        self.compilations = []  # when each of the nested ones began
        event.register("numba:compiler_lock", self)
        signal.signal(signal.SIGALRM, self.check)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # which a job in the background lacks

    def on_start(self, _):
        self.compilations.append(time.process_time())

    def on_end(self, _):
        if len(self.compilations) == 1:
            self.start += time.process_time() - self.compilations[0]
        self.compilations.pop()

    def check(self, *_):
        if not self.compilations and time.process_time() - self.start > self.cap:
            self.cap = math.inf  # interrupt only once
            signal.raise_signal(signal.SIGINT)

    def seconds(self, job, cap):
        """Infinite if the call passed the cap."""
        self.start, self.cap = time.process_time(), cap
        signal.setitimer(signal.ITIMER_REAL, CHECK_INTERVAL, CHECK_INTERVAL)
        gc.disable()  # a collection of all that numba holds would be charged to whichever call it fell in
        try:
            job()
        except KeyboardInterrupt:
            if time.process_time() - self.start <= cap:  # the user's own
                raise
            return math.inf
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            gc.enable()
        return time.process_time() - self.start


def measure(feature, shape, stopwatch, options):
    """The cells of a case's row after its names, and whether it is flagged."""
    sizes, times, size, needs = [], [], options.smallest or feature.smallest, feature.needs(shape)

    def job_at(size):
        net = network(shape, size, feature.directed, dict(feature.roles))
        return net.num_nodes + net.num_edges, feature.prepare(net)

    try:
        job_at(WARM_UP_SIZE)[1]()  # for the imports
        while len(times) < 2 or (size <= options.largest and times[-1] < options.long_enough):
            true_size, job = job_at(size)
            times.append(stopwatch.seconds(job, options.cap))
            sizes.append(true_size)
            if times == [math.inf]:
                return [f"{true_size:,}", "", "", "", "", needs, "PAST THE CAP"], True
            size *= GROWTH
    except netfray.InputError as refusal:
        if len(times) < 2:
            return ["", "", "", "", "", needs, f"refused: {str(refusal)[:60]}"], False
    # A call that passed the cap took at least that long.
    first, second = times[-2], min(times[-1], options.cap)
    exponent = math.log(second / first) / math.log(sizes[-1] / sizes[-2])
    remark = "GROWS TOO FAST" if exponent > needs + TOLERANCE else ""
    if times[-1] == math.inf:
        remark += " PAST THE CAP"
    cells = [f"{sizes[-2]:,}", f"{first:.3f}", f"{sizes[-1]:,}", f"{second:.3f}", f"{exponent:.2f}", needs]
    return [*cells, remark.strip()], bool(remark)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--features", nargs="+", default=["*"], metavar="PATTERN", help="such as 'attack/*' info")
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--cap", type=float, default=60, help="seconds after which a call is ended")
    parser.add_argument("--long-enough", type=float, default=0.2, help="seconds at which a case stops growing")
    parser.add_argument("--smallest", type=int, help="the first size, instead of each feature's own")
    parser.add_argument("--largest", type=int, default=1_024_000, help="no size is larger")
    parser.add_argument("--list", action="store_true", help="only name the features")
    options = parser.parse_args()
    chosen = {name: feature for name, feature in all_features() if any(map(partial(fnmatch, name), options.features))}
    if options.list:
        print(*chosen, sep="\n")
        return
    logging.disable(logging.WARNING)  # what `read` has to say about each file
    stopwatch, flagged = Stopwatch(), []
    print_row("feature", "shape", "size", "s", "size", "s", "exponent", "needed", "remark")
    print_row(*["---"] * 9)
    for name, feature in chosen.items():
        for shape in options.shapes:
            cells, is_flagged = measure(feature, shape, stopwatch, options)
            print_row(name, shape, *cells)
            if is_flagged:
                flagged.append(f"{name} on {shape}")
    sys.exit(f"flagged: {', '.join(flagged)}" if flagged else 0)


if __name__ == "__main__":
    main()
