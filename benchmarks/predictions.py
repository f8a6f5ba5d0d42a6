"""`netfray.predict` beside the exact attack, on networks that it has not seen.

./run python benchmarks/predictions.py PART... --data FOLDER --labels FOLDER [--only WORD]

--data holds the real networks. --labels keeps the exact betweenness orders, which take about an hour the first time.
"""

import argparse
import gzip
import json
import logging
import time
from functools import partial
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import netfray
from netfray.attacks.sampled.budget import plan_betweenness
from netfray.prediction.forecast import ATTACKS, planned_seconds
from netfray.prediction.labels import label_orders
from netfray.prediction.quick.corrected import corrected_forecast
from netfray.prediction.quick.probe import FINE_RUNS, Probe
from netfray.prediction.tasks import point_steps

LARGE = [
    "bundled:hep-th",
    "dismantling/p2p-Gnutella06.txt.gz",
    "dismantling/hepth.txt.gz",
    "dismantling/dblp-cite.txt.gz",
    "dismantling/gridkit-north_america.txt.gz",
    "bundled:cond-mat",
    "dismantling/roads-california.txt.gz",
    "bundled:as-22july06",
]
BUNDLED = "dolphins lesmis polbooks adjnoun football serengeti-foodweb celegansneural polblogs netscience power"
SMALL = [f"bundled:{name}" for name in BUNDLED.split()] + [
    "networks/finder-Crime.txt",
    "networks/USAir97.net",
    "networks/Yeast.mat",
    "networks/web-EPA.edges",
    "hardening/eu-powergrid.txt",
    "control/ElectronicCircuits_s420st.net",
    "control/FoodWeb_LittleRock.net",
    "control/Metabolic_SCerevisiae.net",
    "control/Regulatory_TRN-Yeast-1.net",
]
MEASURES = ["connectivity", "controllability"]
REFERENCE_SEED = 1  # `predict` uses 0
MORE_RUNS = 8  # an expected curve under random or degree attack has this many times the runs of `predict`
MOST_ORDERS, ORDERS_TIMES_SIZE = 20, 1e5  # the exact betweenness attacks behind one: at most, and by nodes plus edges
SINGLE_RUN_NODES = 8_000  # above this, one exact betweenness attack stands for the expected one


def real(names, directed=False):
    """Undirected networks or, with `directed`, those that have directions."""
    for name in names:
        if arguments.only in name:
            net = netfray.read(name if name.startswith("bundled:") else arguments.data / name)
            if net.directed or not directed:
                label = Path(name).name.removeprefix("bundled:").split(".")[0]
                yield (f"{label}-directed", net) if directed else (label, net.undirected())


def fat_tree(ports):
    half, graph = ports // 2, nx.Graph()
    for pod, first, second in np.ndindex(ports, half, half):
        graph.add_edge(("core", first, second), ("upper", pod, first))
        graph.add_edge(("upper", pod, first), ("lower", pod, second))
        graph.add_edge(("lower", pod, first), ("host", pod, first, second))
    return graph


def layered_dag(layers, width):
    rng = np.random.default_rng(0)
    tails = np.repeat(np.arange((layers - 1) * width), 3)
    heads = (tails // width + 1) * width + rng.integers(width, size=len(tails))
    return nx.DiGraph(np.column_stack([tails, heads]).tolist())


def regular():
    graphs = {
        "ring-500": partial(nx.cycle_graph, 500),
        "ring-50000": partial(nx.cycle_graph, 50_000),
        "hypercube-7": partial(nx.hypercube_graph, 7),
        "hypercube-11": partial(nx.hypercube_graph, 11),
        "fat-tree-8": partial(fat_tree, 8),
        "fat-tree-32": partial(fat_tree, 32),
        "lattice-20": partial(nx.grid_2d_graph, 20, 20),
        "lattice-100": partial(nx.grid_2d_graph, 100, 100),
        "layered-10x30": partial(layered_dag, 10, 30),
        "layered-20x150": partial(layered_dag, 20, 150),
    }
    return [(name, netfray.as_network(make())) for name, make in graphs.items() if arguments.only in name]


def exact_orders(name, net):
    path = arguments.labels / f"{name}.npy"
    if not path.exists():
        runs = int(np.clip(ORDERS_TIMES_SIZE / (net.num_nodes + net.num_edges), 1, MOST_ORDERS))
        further_runs = 0 if net.num_nodes > SINGLE_RUN_NODES else runs - 1
        np.save(path, label_orders(net, "betweenness", further_runs, REFERENCE_SEED))
    return np.atleast_2d(np.load(path))


def expected(name, net, by, measure, runs=None):
    """The mean curve of exact runs, and their mean scores."""
    if by != "betweenness":
        curves, scores, _ = netfray.simulate(net, by, [measure], runs, REFERENCE_SEED)
        return curves[measure].to_numpy(), scores
    exact = [netfray.simulate(net, order, [measure]) for order in exact_orders(name, net)]
    return np.mean([run.curves[measure] for run in exact], axis=0), sum(run.summary for run in exact) / len(exact)


def compare(table, measure, curve, scores):
    """The error is the mean at the paper's 21 points. Coverage is over all rows, but the first and last are certain."""
    truth, found = curve[table.removed], table.attrs
    is_covered = (table[f"{measure}_low"] - 1e-9 <= truth) & (truth <= table[f"{measure}_high"] + 1e-9)
    figures = {
        "error": abs(table[measure] - truth)[table.removed.isin(point_steps(len(curve)))].mean(),
        "coverage": is_covered.iloc[1:-1].mean(),
    }
    for score in ("R", "threshold"):
        figures[f"{score} off, %"] = percent_off(found[score], scores[score])
        figures[f"{score} held"] = found[f"{score}_low"] - 1e-9 <= scores[score] <= found[f"{score}_high"] + 1e-9
    return figures


def percent_off(found, exact):
    return 100 * (found / exact - 1) if exact else 0


def predicted(name, net, by, measure):
    started = time.perf_counter()
    task = f"{measure}, {'directed' if net.directed else 'undirected'}, {by}"
    row = {"network": name, "task": task, "N": net.num_nodes}
    try:
        table = netfray.predict(net, by, measure)
    except netfray.InputError:
        return row | {"method": "refused"}
    seconds = time.perf_counter() - started
    curve, scores = expected(name, net, by, measure, MORE_RUNS * table.attrs["runs"])
    row |= {"method": table.attrs["method"], "s": seconds, "exact R": scores.R}
    return row | compare(table, measure, curve, scores)


def large():
    """R under the betweenness attack, on real networks of 8,000 nodes and more."""
    table = pd.DataFrame(predicted(name, net, "betweenness", "connectivity") for name, net in real(LARGE))
    show(table.drop(columns="task"))
    print(f"R is off by {table['R off, %'].abs().mean():.1f}% on average")


def tasks():
    """Each task's error and coverage on real networks."""
    networks = [*real(SMALL), *real(SMALL, directed=True)]
    rows = [predicted(*named, by, measure) for named in networks for by in ATTACKS for measure in MEASURES]
    means = {column: (column, "mean") for column in ["s", "error", "coverage", "R held", "threshold held"]}
    simulated = ("method", lambda methods: (methods == "simulated").sum())
    show(pd.DataFrame(rows).groupby("task", as_index=False).agg(networks=("N", "size"), simulated=simulated, **means))


def shapes():
    """Regular networks under the betweenness attack."""
    show(pd.DataFrame(predicted(*named, "betweenness", measure) for named in regular() for measure in MEASURES))


def correction():
    """The shipped model beside its probe. An effort of 0.05 gives about as many sweeps as a million nodes get."""
    networks = [(name, net) for name, net in [*real(SMALL + LARGE), *real(SMALL, directed=True)] if net.num_nodes > 800]
    table = pd.DataFrame(_beside_probe(name, net, effort) for effort in (1, 0.05) for name, net in networks)
    show(table)
    show(table.drop(columns="network").abs().groupby(["effort", "directed"], as_index=False).mean())


def _beside_probe(name, net, effort):
    rng, seconds = np.random.default_rng(0), effort * planned_seconds(net)
    probe = Probe.after(plan_betweenness(net, seconds, 0, rng), net, rng)
    curve, scores = expected(name, net, "betweenness", "connectivity")
    alone = sum(netfray.summary(net, order) for order in probe.orders[:FINE_RUNS]) / FINE_RUNS
    row = {"network": name, "effort": effort, "directed": net.directed}
    row |= {f"probe's {score} off, %": percent_off(alone[score], scores[score]) for score in ("R", "threshold")}
    return row | compare(corrected_forecast(probe, share=0.5).table(), "connectivity", curve, scores)


def coarse():
    """Grids and roads, with so little time that their runs are as coarse as those of far larger ones."""
    networks = [*real(name for name in LARGE if "roads" in name or "gridkit" in name)]
    networks += [(name, net) for name, net in regular() if name == "lattice-100"]
    networks += [(f"road-{seed}", netfray.generate("road", 40_000, 1.2, seed=seed)) for seed in range(2, 7)]
    rows = []
    for (name, net), effort in product(networks, (0.1, 0.05, 0.02)):
        table = netfray.predict(net, "betweenness", effort=effort)
        row = {"network": name, "effort": effort, "R over R_low": table.attrs["R"] / table.attrs["R_low"]}
        rows.append(row | compare(table, "connectivity", *expected(name, net, "betweenness", "connectivity")))
    show(pd.DataFrame(rows))
    print(pd.DataFrame(rows)[["coverage", "R held", "threshold held"]].mean().to_string())


def published():
    """The error against the single random runs that were published with SPP-CNN."""
    for path in sorted(arguments.data.glob("published/*.jsonl.gz")):
        records = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        networks = [net for _, net in netfray.read_collection(path)]
        for measure in MEASURES:
            tables = (netfray.predict(net, "random", measure).set_index("removed") for net in networks)
            curves = [table[measure][point_steps(net.num_nodes)] for table, net in zip(tables, networks, strict=True)]
            print(f"{path.name}, {measure}: {abs(np.array(curves) - [row[measure] for row in records]).mean():.4f}")


def times():
    """Seconds for the betweenness attack on large generated networks."""
    for family, edges_per_node in {"er": 4, "power_law": 8, "road": 1.2, "lattice": 2}.items():
        for nodes in (60_000, 1_000_000):
            if arguments.only in f"{family}-{nodes}":
                net, started = netfray.generate(family, nodes, edges_per_node, seed=1), time.perf_counter()
                found = netfray.predict(net, "betweenness").attrs
                interval = f"{found['R']:.3g} ({found['R_low']:.3g} to {found['R_high']:.3g})"
                print(f"{family}-{nodes}: {time.perf_counter() - started:.1f} s, R {interval}", flush=True)


def show(table):
    print(table.to_string(index=False, float_format="%.4f"), end="\n\n", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, tasks, shapes, correction, coarse, published, times)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--labels", type=Path, required=True)
    parser.add_argument("--only", default="", help="the networks whose name holds this word")
    arguments = parser.parse_args()
    logging.getLogger("netfray").setLevel(logging.ERROR)
    arguments.labels.mkdir(parents=True, exist_ok=True)
    for family, directed in np.ndindex(2, 2):  # compile before anything is timed
        warm_up = netfray.generate(["er", "road"][family], 600, 1.1, bool(directed))
        for effort, measure in zip((0.01, 1), MEASURES, strict=True):
            netfray.predict(warm_up, "betweenness", measure, effort=effort)
    for name in arguments.parts:
        print(parts[name].__doc__)
        parts[name]()
