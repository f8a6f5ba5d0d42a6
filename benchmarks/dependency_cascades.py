"""A whole dependency curve beside a connectivity curve, and each package's loss in a Debian index.

./run python benchmarks/dependency_cascades.py [--packages FILE] [--most-nodes N]

Both curves are one call of `attack`, so the times include the order, the set-up and the table.
"""

import argparse
import os
import time
from functools import partial

os.environ.update(OMP_NUM_THREADS="1")

from timing import best_time

import netfray

ATTACKS = ["random", "degree", "edge_random"]
SECONDS_PER_TIMING = 0.3
# The family, its nodes and edges per node, who provides, and what a node needs.
WEBS = [
    ("er", 1_000, 4, "source", "any"),
    ("er", 10_000, 4, "source", "any"),
    ("er", 10_000, 50, "source", 0.5),
    ("er", 10_000, 4, None, 3),
    ("sf", 250_000, 4, "target", "all"),
    ("er", 250_000, 4, "source", "any"),
    ("er", 250_000, 4, None, 0.5),
]


def warm_time(job):
    job()
    return best_time(job, SECONDS_PER_TIMING)


def print_row(name, net, provider, needs):
    cells = [name, f"{net.num_nodes:,}", f"{net.num_edges:,}", str(needs)]
    for by in ATTACKS:
        attack = partial(netfray.attack, net, by)
        ours = warm_time(partial(attack, ["surviving"], cascade="dependency", provider=provider, needs=needs))
        cells.append(f"{1000 * ours:,.1f} ms, {ours / warm_time(partial(attack, ['connectivity'])):.1f}x")
    print(f"| {' | '.join(cells)} |", flush=True)


def time_packages(path):
    net = netfray.read(path)
    start = time.perf_counter()
    netfray.fail(net, cascade="dependency", measures=["surviving"])
    first_call = time.perf_counter() - start
    print_row("packages", net, None, "all")
    print(f"\nThe first call on the index, which parses its clauses: {first_call:.1f} s")
    each = partial(netfray.contingencies, net, "nodes", cascade="dependency")
    print(f"Each package's loss alone: {best_time(each):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", help="a Debian index")
    parser.add_argument("--most-nodes", type=int, default=max(nodes for _, nodes, *_ in WEBS))
    arguments = parser.parse_args()
    print(f"| network | N | M | needs | {' | '.join(ATTACKS)} |")
    print("| --- " * (4 + len(ATTACKS)) + "|")
    for family, nodes, edges_per_node, provider, needs in WEBS:
        if nodes <= arguments.most_nodes:
            net = netfray.generate(family, nodes, edges_per_node, directed=provider is not None)
            print_row(f"{family}, {'directed' if net.directed else 'undirected'}", net, provider, needs)
    if arguments.packages:
        time_packages(arguments.packages)
