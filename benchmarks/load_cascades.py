"""A whole load cascade beside igraph's betweenness in a loop, and beside TIGER. All must fail the same nodes or links.

./run python benchmarks/load_cascades.py [--only WORD] [--tiger PYTHON]

Each side finds the intact loads, removes the node or link of highest load, and follows the cascade to its end.
"""

import argparse
import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1")

import igraph
import numpy as np
import pandas as pd
from timing import best_time

import netfray
from netfray.cascades.catalogue import cascade_on
from netfray.cascades.losses import Loss
from netfray.cascades.mechanism import Settings
from netfray.networks.naming import Naming

TOLERANCE = 0.2
ROUNDING = 1e-9
EDGES_PER_NODE = {"er": 2, "sf": 3, "lattice": 2}
LARGEST_FOR_TIGER = 1_100


def networks():
    for family, edges_per_node in EDGES_PER_NODE.items():
        for nodes in (1_024, 4_900):
            yield family, netfray.generate(family, nodes, edges_per_node)
    yield "polblogs, directed", netfray.read("bundled:polblogs")
    yield "power", netfray.read("bundled:power")
    edges = netfray.generate("er", 2_000, 2).edges
    lengths = pd.DataFrame({"km": np.random.default_rng(0).uniform(1, 10, len(edges))})
    yield "er, lengths", netfray.Network.from_edges(edges, 2_000, edge_attributes=lengths).with_roles(length="km")


def model_of(net, of_links):
    return cascade_on(Naming(net), "edge_load" if of_links else "load", Settings(tolerance=TOLERANCE))


def netfray_cascade(net, of_links, trigger):
    return np.flatnonzero(~model_of(net, of_links).after(Loss.of(of_links, [trigger])).of(of_links)).tolist()


def igraph_cascade(net, of_links, trigger):
    graph = igraph.Graph(net.num_nodes, net.edges, directed=net.directed)
    weights = None
    if net.lengths is not None:
        weights, graph.es["length"] = "length", net.lengths
    find_loads = partial(graph.edge_betweenness if of_links else graph.betweenness, weights=weights)
    delete = graph.delete_edges if of_links else graph.delete_vertices
    capacities = (1 + TOLERANCE) * np.array(find_loads())
    everything = left = np.arange(len(capacities))
    failing = [trigger]
    while failing:
        delete(failing)
        left = np.delete(left, failing)
        failing = np.flatnonzero(np.array(find_loads()) > capacities[left] + ROUNDING).tolist()
    return np.setdiff1d(everything, left).tolist()


def tiger_cascade(python, net, trigger):
    """The seconds that it takes, and the nodes that are lost."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "edges.npy"), net.edges)
        script = Path(__file__).with_name("tiger_cascade_peer.py").resolve()
        command = [Path(python).absolute(), script, "edges.npy", *map(str, (net.num_nodes, trigger, TOLERANCE))]
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return json.loads(output.splitlines()[-1])


def compare(name, net, of_links, tiger):
    trigger = int(model_of(net, of_links).loads(of_links).argmax())
    ours, theirs = (partial(cascade, net, of_links, trigger) for cascade in (netfray_cascade, igraph_cascade))
    lost, results = ours(), []
    seconds = best_time(ours, 0.5)
    peers = {"igraph": (best_time(lambda: results.append(theirs()), 0.5), results[0])}
    if tiger and not of_links and not net.directed and net.lengths is None and net.num_nodes <= LARGEST_FOR_TIGER:
        peers["TIGER"] = tiger_cascade(tiger, net, trigger)
    for peer, (peer_seconds, peer_lost) in peers.items():
        assert peer_lost == lost, f"{peer} loses other items on {name}"
        cells = ["edge_load" if of_links else "load", name, f"{net.num_nodes:,}", f"{len(lost):,}", peer]
        cells += [f"{1000 * peer_seconds:,.1f}", f"{1000 * seconds:,.1f}", f"{peer_seconds / seconds:,.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only the networks whose name holds this word")
    parser.add_argument("--tiger", help="a Python interpreter that has graph-tiger installed")
    arguments = parser.parse_args()
    print("| cascade | network | N | lost | peer | peer, ms | netfray, ms | ratio |")
    print("| --- " * 8 + "|")
    for name, net in networks():
        if arguments.only in name:
            for of_links in (False, True):
                compare(name, net, of_links, arguments.tiger)
