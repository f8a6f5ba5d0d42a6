"""netfray's attack simulator beside its peers, on one core, warm, through the public functions.

./run python benchmarks/attacks.py [--only WORD] [--tiger PYTHON] [--roads FILE:COLUMN ...] [--networks FILE ...]
"""

import argparse
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import graph_tool
import igraph
import numpy as np
import pandas as pd
from graph_tool import centrality, collection, topology
from scipy.sparse.csgraph import maximum_bipartite_matching
from timing import best_time

import netfray
from netfray.attacks.betweenness_boards import Betweenness

SAMPLED_STEPS = 20
# On a larger network a peer's betweenness is timed from this many sources, and the time is scaled up.
MOST_PEER_SOURCES = 1000


def network(kind, nodes, directed):
    if kind == "lattice":
        edges = np.array(igraph.Graph.Lattice([round(nodes**0.5)] * 2, circular=False).get_edgelist())
        if directed:
            edges = np.random.default_rng(1).permuted(edges, axis=1)
        return netfray.Network.from_edges(edges, directed=directed)
    if nodes is None:
        graph = collection.data[kind]
        return netfray.Network.from_edges(graph.get_edges(), graph.num_vertices(), directed)
    return netfray.generate(kind, nodes, 4, directed, seed=1)


def to_igraph(net):
    return igraph.Graph(net.num_nodes, net.edges.tolist(), net.directed)


def connectivity(net):
    order = netfray.removal_order(net, "random")
    graph = graph_tool.Graph(net.num_nodes, directed=False)
    graph.add_edge_list(net.edges)
    peer = partial(topology.vertex_percolation, graph, order[::-1].copy())
    ours = partial(netfray.curve, net, order, "connectivity")
    # graph-tool counts a lone node as a component of size 0 or 1, depending on the step.
    np.testing.assert_allclose(np.maximum(1, peer()[0][::-1]), ours() * np.arange(net.num_nodes, 0, -1))
    return ours, best_time(peer, budget=2)


def controllability(net):
    """The peer's matrices are cut outside the clock. Past 1,100 nodes it is timed on evenly spaced steps."""
    nodes, order = net.num_nodes, netfray.removal_order(net, "random")
    matrix = net.matrix().tolil()
    matrix[net.loops, net.loops] = 1
    matrix = matrix.tocsr()[order][:, order]
    ours = partial(netfray.curve, net, order, "controllability")
    values, seconds = ours(), []
    sampled = ((np.arange(SAMPLED_STEPS) + 0.5) * nodes / SAMPLED_STEPS).astype(int)
    for step in range(nodes) if nodes <= 1100 else sampled:
        left = matrix[step:, step:] if net.directed else matrix[step:, step:].toarray()
        start = time.perf_counter()
        if net.directed:
            drivers = max(1, (maximum_bipartite_matching(left) < 0).sum())
        else:
            spectrum = np.linalg.eigvalsh(left)
            drivers = (np.searchsorted(spectrum, spectrum + 1e-10) - np.arange(len(spectrum))).max()
        seconds.append(time.perf_counter() - start)
        assert values[step] == drivers / (nodes - step)
    return ours, np.mean(seconds) * nodes


def attack_by(by, score, net):
    """igraph recalculates after each removal, and stops when no score is above zero."""

    def peer():
        graph = to_igraph(net)
        while graph.ecount() and max(scores := score(graph)) > 0:
            (graph.delete_edges if by.startswith("edge") else graph.delete_vertices)(int(np.argmax(scores)))

    return partial(netfray.removal_order, net, by), best_time(peer)


def fields(net):
    # A fresh Network each time, so that no cached adjacency helps.
    def ours():
        return netfray.receptive_fields(netfray.Network.from_edges(net.edges, net.num_nodes, net.directed))

    return ours, best_time(to_igraph(net).betweenness)


def tiger(python, by, net):
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "edges.npy"), net.edges)
        script = Path(__file__).with_name("tiger_peer.py").resolve()
        command = [Path(python).absolute(), script, "edges.npy", str(net.num_nodes), by]
        seconds = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return partial(netfray.attack, net, by, ["largest_component"]), float(seconds.split()[-1])


def jobs(tiger_python):
    """(job, peer, function, directed, networks as (kind, nodes))."""

    def at(*sizes, kinds=("er", "sf", "lattice")):
        return [(kind, nodes) for kind in kinds for nodes in sizes]

    def real(*names):
        return [(name, None) for name in names]

    yield (
        "connectivity",
        "graph-tool",
        connectivity,
        False,
        at(10**3, 10**5, 10**6) + real("power", "email-Enron"),
    )
    yield "directed controllability", "SciPy", controllability, True, at(10**3, 10**5) + real("polblogs")
    yield (
        "undirected controllability",
        "NumPy",
        controllability,
        False,
        at(10**3) + real("celegansneural", "netscience"),
    )
    for by, score, networks in [
        ("betweenness", igraph.Graph.betweenness, at(500, 1000) + real("celegansneural", "power")),
        ("edge_betweenness", igraph.Graph.edge_betweenness, at(300, kinds=["er"])),
        ("degree", igraph.Graph.degree, at(1000, kinds=["er"])),
        ("core", igraph.Graph.coreness, at(1000, kinds=["er"])),
        ("pagerank", igraph.Graph.pagerank, at(1000, kinds=["er"])),
        ("eigenvector", igraph.Graph.eigenvector_centrality, at(1000, kinds=["er"])),
    ]:
        yield f"{by} order", "igraph", partial(attack_by, by, score), False, networks
    yield "receptive fields", "igraph", fields, False, at(500) + real("celegansneural", "power")
    if tiger_python:
        for by, nodes in [("random", 500), ("degree", 500), ("betweenness", 250)]:
            yield f"whole {by} attack", "TIGER", partial(tiger, tiger_python, by), False, [("er", nodes)]


def with_random_lengths(net):
    table = pd.DataFrame({"length": np.random.default_rng(1).uniform(0.01, 1, net.num_edges)})
    net = netfray.Network.from_edges(net.edges, net.num_nodes, net.directed, edge_attributes=table)
    return net.with_roles(length="length")


def weighted_networks(roads):
    for kind, directed in [("er", False), ("er", True), ("sf", False), ("lattice", False)]:
        yield kind, with_random_lengths(network(kind, 1000, directed))
    yield "road", with_random_lengths(netfray.generate("road", 4000, 1.05, seed=1))
    for road in roads:
        file, _, column = road.partition(":")
        net = netfray.read(file, length=column) if column else with_random_lengths(netfray.read(file))
        yield Path(file).name, net
        if net.directed:
            yield Path(file).name, net.undirected()


def peer_pass(net, removed):
    """graph-tool's time for one pass, and its scores unless it sampled. Isolated nodes are left out."""
    is_kept = ~np.isin(net.edges, removed).any(axis=1)
    nodes, ends = np.unique(net.edges[is_kept], return_inverse=True)
    graph = graph_tool.Graph(len(nodes), directed=net.directed)
    graph.add_edge_list(ends.reshape(-1, 2))
    lengths = graph.new_edge_property("double", vals=net.lengths[is_kept])
    sources = np.random.default_rng(1).permutation(len(nodes))[:MOST_PEER_SOURCES]
    start = time.process_time()
    scores, _ = centrality.betweenness(graph, sources, weight=lengths, norm=False)
    seconds = (time.process_time() - start) * len(nodes) / len(sources)
    return seconds, pd.Series(scores.a.copy(), nodes) if len(sources) == len(nodes) else None


def order_and_steps(net):
    """The betweenness attack's order, and how often it recalculated."""
    with patch.object(Betweenness, "rescore", autospec=True, side_effect=Betweenness.rescore) as rescore:
        order = netfray.removal_order(net, "betweenness")
    return order, rescore.call_count - 1


def igraph_pass(net, removed, most_sources=None):
    """igraph's time for one pass after these removals. With `most_sources`, it is scaled up from a sample."""
    graph = to_igraph(net)
    graph.delete_vertices(removed.tolist())
    sources = np.random.default_rng(1).permutation(graph.vcount())[:most_sources].tolist()
    start = time.process_time()
    graph.betweenness(sources=sources if most_sources else None)
    return (time.process_time() - start) * graph.vcount() / len(sources)


def igraph_first_and_mean_step(net, order, steps):
    """The first pass is whole. Later ones are sampled, at geometrically spaced steps since early ones cost the most."""
    sampled = np.unique(np.geomspace(1, steps + 1, SAMPLED_STEPS).round().astype(int))
    first = igraph_pass(net, order[:0])
    seconds = np.array([igraph_pass(net, order[: step - 1], MOST_PEER_SOURCES) for step in sampled])
    shares_of_first = np.exp(np.interp(np.log(np.arange(1, steps + 1)), np.log(sampled), np.log(seconds / seconds[0])))
    return first, first * shares_of_first.mean()


def infrastructure(files):
    for edges_per_node in (1.2, 1.1, 1.03):
        yield "road", netfray.generate("road", 5000, edges_per_node, seed=1)
    yield "power", network("power", None, False)
    for file in files:
        yield Path(file).name, netfray.read(file).undirected()


def compare_infrastructure(files):
    """The first pass, and the mean step until no node lies between two others. igraph follows netfray's order."""
    print("\n| betweenness | N | of degree 2 | steps | first pass: igraph, ms | netfray, ms | ratio ", end="")
    print("| mean step: igraph, ms | netfray, ms | ratio |\n" + "| --- " * 10 + "|")
    for name, net in infrastructure(files):
        order, steps = order_and_steps(net)
        times = first_and_mean_step(net, steps, *igraph_first_and_mean_step(net, order, steps))
        print(f"| {name} | {net.num_nodes:,} | {np.mean(net.degrees == 2):.0%} | {steps:,} | {times} |", flush=True)


def first_and_mean_step(net, steps, peer_first, peer_mean):
    """Time netfray, and give the six cells of a row."""
    ours_first = best_time(partial(netfray.removal_order, net, "betweenness", recalculate=False), budget=0.2)
    ours_mean = best_time(partial(netfray.removal_order, net, "betweenness"), budget=0.5) / steps
    pairs = [(peer_first, ours_first), (peer_mean, ours_mean)]
    return " | ".join(f"{peer * 1e3:,.2f} | {ours * 1e3:,.3f} | {peer / ours:,.1f}" for peer, ours in pairs)


def compare_weighted_attacks(roads):
    """The first pass, and the mean step until no node lies between two others. graph-tool follows netfray's order."""
    print("\n| weighted betweenness | N | directed | steps | first pass: graph-tool, ms | netfray, ms | ratio ", end="")
    print("| mean step: graph-tool, ms | netfray, ms | ratio |\n" + "| --- " * 10 + "|")
    for name, net in weighted_networks(roads):
        order, steps = order_and_steps(net)
        peer_first, peer_seconds = peer_pass(net, order[:0])[0], []
        for step in ((np.arange(SAMPLED_STEPS) + 0.5) * steps / SAMPLED_STEPS).astype(int):
            seconds, scores = peer_pass(net, order[:step])
            peer_seconds.append(seconds)
            assert scores is None or scores[order[step]] >= scores.max() * (1 - 1e-6)
        times = first_and_mean_step(net, steps, peer_first, np.mean(peer_seconds))
        print(f"| {name} | {net.num_nodes:,} | {net.directed} | {steps:,} | {times} |", flush=True)


def compare_core_counts():
    every = len(os.sched_getaffinity(0))
    print(f"\n| job | 1 core, s | {every} cores, s |\n| --- | --- | --- |")
    for name, nodes, by, measure, runs in [
        ("10,000 random runs, connectivity", 1000, "random", "connectivity", 10_000),
        ("100 random runs, undirected controllability", 1000, "random", "controllability", 100),
        ("100 degree runs, connectivity", 100_000, "degree", "connectivity", 100),
    ]:
        job, seconds = partial(netfray.attack, network("er", nodes, False), by, [measure], runs), []
        for cores in (1, every):
            os.environ["OMP_NUM_THREADS"] = str(cores)
            seconds.append(best_time(job, budget=2))
        print(f"| {name}, N = {nodes:,} | {seconds[0]:.2f} | {seconds[1]:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="run the jobs whose name holds this word")
    parser.add_argument("--tiger", help="a Python interpreter that has graph-tiger installed")
    parser.add_argument(
        "--roads", nargs="*", default=[], help="networks with their column of lengths; without one, lengths are random"
    )
    parser.add_argument("--networks", nargs="*", default=[], help="roads or grids, for the job `infrastructure`")
    arguments = parser.parse_args()
    print("| job | network | N | peer | peer, ms | netfray, ms | ratio |\n" + "| --- " * 7 + "|")
    for job, peer, measure, directed, networks in jobs(arguments.tiger):
        for kind, nodes in networks if arguments.only in job else []:
            net = network(kind, nodes, directed)
            ours, theirs = measure(net)
            ours()
            seconds = best_time(ours)
            times = f"{theirs * 1e3:,.3f} | {seconds * 1e3:,.3f} | {theirs / seconds:,.1f}"
            print(f"| {job} | {kind} | {net.num_nodes:,} | {peer} | {times} |", flush=True)
    if arguments.only in "infrastructure":
        compare_infrastructure(arguments.networks)
    if arguments.only in "weighted":
        compare_weighted_attacks(arguments.roads)
    if arguments.only in "cores":
        compare_core_counts()


if __name__ == "__main__":
    main()
