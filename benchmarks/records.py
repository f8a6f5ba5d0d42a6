"""The search within a budget, beside the best known sets of the critical node problem and beside cndetector.

./run python benchmarks/records.py DATA [--effort 3] [--cndetector PYTHON] [--only WORD...]
./run python benchmarks/records.py DATA --check

DATA holds critical-nodes/ and dismantling/, each with its instances and a best-known.csv. A set that beats the best
known and any earlier one is saved in benchmarks/records/, a label on each line. --check counts their pairs again.
"""

import argparse
import json
import logging
import resource
import subprocess
import time
from pathlib import Path

import networkx as nx
import pandas as pd

import netfray

FORMATS = {"critical-nodes": "adjlist", "dismantling": "edges"}
SAVED = Path(__file__).with_name("records")


def instances():
    """Each instance's name, network, budget and best known pairs."""
    for folder, format in FORMATS.items():
        for row in pd.read_csv(arguments.data / folder / "best-known.csv").itertuples():
            if any(word in row.file for word in arguments.only):
                net = netfray.read(arguments.data / folder / row.file, directed=False, format=format)
                yield row.file.split(".")[0], net, row.budget, row.best_known_pairs


def pairs_left(net, chosen, budget):
    """Counted by NetworkX."""
    assert len(chosen) <= budget
    graph = nx.Graph(net.edges.tolist())
    graph.remove_nodes_from(chosen)
    return sum(len(part) * (len(part) - 1) // 2 for part in nx.connected_components(graph))


def saved_pairs(name, net, budget):
    path = SAVED / f"{name}.txt"
    if not path.exists():
        return None
    node_of = {str(label): node for node, label in enumerate(net.labels)}
    return pairs_left(net, [node_of[label] for label in path.read_text().split()], budget)


def cndetector(net, budget, seconds):
    """Its set after that long, and the processor time that it took: it ends its last generation first."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [arguments.cndetector, Path(__file__).with_name("cndetector_peer.py")]
    task = json.dumps([net.num_nodes, net.edges.tolist(), budget, seconds, arguments.seed])
    chosen = json.loads(subprocess.run(command, input=task, text=True, stdout=subprocess.PIPE, check=True).stdout)
    return chosen, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def search(name, net, budget, record):
    started = time.process_time()
    table = netfray.key_nodes(net, budget=budget, effort=arguments.effort, seed=arguments.seed)
    seconds, pairs = time.process_time() - started, pairs_left(net, table.node, budget)
    if pairs < (saved_pairs(name, net, budget) or record):
        SAVED.mkdir(exist_ok=True)
        (SAVED / f"{name}.txt").write_text("".join(f"{label}\n" for label in sorted(table.label)))
    cells = [f"{pairs:,}", f"{100 * (pairs / record - 1):+.2f}%", f"{seconds:.0f}"]
    if arguments.cndetector:
        chosen, their_seconds = cndetector(net, budget, seconds)
        cells += [f"{pairs_left(net, chosen, budget):,}", f"{their_seconds:.0f}"]
    return cells


def check(name, net, budget, record):
    pairs = saved_pairs(name, net, budget)
    return [f"{pairs:,}", f"{100 * (pairs / record - 1):+.2f}%"] if pairs else ["none saved"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cndetector", metavar="PYTHON", help="the Python of an environment that has it")
    parser.add_argument("--only", nargs="+", default=[""], help="the instances whose name holds one of these words")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    if not arguments.check:
        netfray.key_nodes(netfray.read("bundled:netscience"), budget=100, effort=0.05)  # compiles the kernels
    print("instance, nodes, budget, best known, pairs, over the best known, processor seconds, cndetector's two")
    for name, net, budget, record in instances():
        sizes = [f"{count:,}" for count in (net.num_nodes, budget, record)]
        cells = (check if arguments.check else search)(name, net, budget, record)
        print(f"| {' | '.join([name, *sizes, *cells])} |", flush=True)
