"""Two coupled layers: a whole curve beside SciPy, and the search beside MultiDismantler's published scores.

./run python benchmarks/coupled.py DATA [curves] [dismantling] [generated] [--networks NAME...]

DATA holds coupled/, with NAME-a.txt.gz, NAME-b.txt.gz and NAME-order.txt for each of the networks below. The score is
the paper's: the sum of the largest mutually connected component after each removal, until only single nodes are left,
over the number of nodes times that component's intact size.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from timing import best_time

import netfray

# Each network's nodes, some of which have no link in a layer, and MultiDismantler's score.
PUBLISHED = {
    "aarhus": (61, 0.114754),
    "celegans": (279, 0.162085),
    "fb-tw": (1043, 0.318746),
    "human": (18222, 0.027227),
}
CURVE_NODES = 18_000
GENERATED_NODES, GENERATED_EFFORT = 1024, 0.3
GENERATED = [(("er", 2), ("er", 2)), (("ba", 3), ("ba", 3)), (("sf", 4), ("er", 4)), (("lattice", 2), ("er", 3))]
SAMPLED_STEPS = 200  # SciPy's time for a whole curve is estimated from this many removals, evenly spaced


def read_layers(data, name):
    paths = [data / "coupled" / f"{name}-{layer}.txt.gz" for layer in "ab"]
    return [netfray.Network.from_edges(np.loadtxt(path, int), PUBLISHED[name][0]) for path in paths]


def largest_along(layers, order):
    """The nodes in the largest mutually connected component, before any removal and after each."""
    first, second = layers
    curve = netfray.attack(first, by=order, measures=["largest_component"], cascade="coupled", layer=second)
    return (curve.largest_component.to_numpy() * first.num_nodes).round()


def papers_score(layers, order):
    sizes = largest_along(layers, order)
    return sizes[1:][sizes[:-1] > 1].sum() / (layers[0].num_nodes * sizes[0])


def scipy_after(edges, removed, nodes):
    """Each layer's edges within the mutually connected components, and the size of the largest."""
    is_left = np.ones(nodes, bool)
    is_left[removed] = False
    edges = [ends[is_left[ends[:, 0]] & is_left[ends[:, 1]]] for ends in edges]
    counts, layer = [], 0
    while len(counts) < 2 or counts[-1] != counts[-2]:
        matrix = coo_array((np.ones(len(edges[layer]), bool), edges[layer].T), shape=(nodes, nodes))
        count, groups = connected_components(matrix, directed=False)
        counts.append(count)
        layer = 1 - layer
        edges[layer] = edges[layer][groups[edges[layer][:, 0]] == groups[edges[layer][:, 1]]]
    return edges, np.bincount(groups).max()


def scipy_seconds(layers, order, sizes):
    """Each removal starts from the edges that the last one left, and the curve ends once only single nodes are left."""
    edges, steps = [layer.edges for layer in layers], np.count_nonzero(sizes > 1)
    seconds = []
    for step in np.unique(np.linspace(0, steps - 1, SAMPLED_STEPS).astype(int)):
        edges, _ = scipy_after(edges, order[:step], len(order))
        start = time.perf_counter()
        edges, largest = scipy_after(edges, order[[step]], len(order))
        seconds.append(time.perf_counter() - start)
        assert largest == sizes[step + 1]
    return np.mean(seconds) * steps


def curves(data, names):
    random_layer = netfray.generate("er", CURVE_NODES, 3, seed=2)
    pairs = {
        f"{family} + er": [netfray.generate(family, CURVE_NODES, 3, seed=1), random_layer] for family in ("er", "sf")
    }
    pairs["human"] = read_layers(data, "human")
    for name, layers in pairs.items():
        order = np.random.default_rng(0).permutation(layers[0].num_nodes)
        theirs = scipy_seconds(layers, order, largest_along(layers, order))
        ours = best_time(partial(largest_along, layers, order))
        yield {"layers": name, "nodes": len(order), "seconds": ours, "SciPy's": theirs, "ratio": round(theirs / ours)}


def dismantling(data, names):
    small, other = read_layers(data, "celegans")
    netfray.key_nodes(small, "largest_component", effort=0.1, cascade="coupled", layer=other)  # compiles the kernels
    for name in names:
        first, second = layers = read_layers(data, name)
        start, core_start = time.perf_counter(), time.process_time()
        order = netfray.key_nodes(first, "largest_component", cascade="coupled", layer=second).node.to_numpy()
        seconds, core_seconds = time.perf_counter() - start, time.process_time() - core_start
        published, score = PUBLISHED[name][1], papers_score(layers, order)
        yield {
            "network": name,
            "published": published,
            "replayed": papers_score(layers, np.loadtxt(data / "coupled" / f"{name}-order.txt", int)),
            "netfray": score,
            "lower by, %": 100 * (1 - score / published),
            "seconds": seconds,
            "core-seconds": core_seconds,
        }


def generated(data, names):
    """The search in two layers beside the search in the better layer alone, whose order then meets the cascade."""
    search = partial(netfray.key_nodes, objective="largest_component", effort=GENERATED_EFFORT)
    for kinds in GENERATED:
        first, second = (
            netfray.generate(family, GENERATED_NODES, edges_per_node, seed=seed)
            for seed, (family, edges_per_node) in enumerate(kinds, start=100)
        )
        shuffled = np.random.default_rng(0).permutation(GENERATED_NODES)  # or two layers would share their hubs
        layers = first, netfray.Network.from_edges(shuffled[second.edges], GENERATED_NODES)
        yield {
            "layers": " + ".join(f"{family} {edges_per_node}" for family, edges_per_node in kinds),
            "one layer": min(papers_score(layers, search(layer).node.to_numpy()) for layer in layers),
            "two layers": papers_score(layers, search(first, cascade="coupled", layer=layers[1]).node.to_numpy()),
        }


TABLES = {table.__name__: table for table in (curves, dismantling, generated)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", choices=TABLES)
    parser.add_argument("--networks", nargs="+", choices=PUBLISHED, default=list(PUBLISHED), help="to dismantle")
    arguments = parser.parse_args()
    for table_name in arguments.tables or TABLES:
        rows = pd.DataFrame(TABLES[table_name](arguments.data, arguments.networks))
        print(table_name, rows.to_string(index=False, float_format="%.6g"), sep="\n", flush=True)
        if "lower by, %" in rows:
            print(f"lower by {rows['lower by, %'].mean():.1f}% on average")
