"""The key-node methods beside published records.

python benchmarks/keynodes.py DATA [TABLE...]

DATA holds networks/ with the files named below.
"""

import argparse
import logging
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import torch
from scipy.integrate import simpson

import netfray
from netfray.keynodes.dmgcn.look_alikes import draw_generic, fit_recipe
from netfray.keynodes.dmgcn.q_learning import train_ranker
from netfray.keynodes.problem import OBJECTIVES, Problem
from netfray.learning.training import Schedule

COMPARED = ("pairs", "largest_component")
# 100 x ANC and 100 x R on the largest component: the best of all methods in FINDER's Fig. 5 (Fan et al., 2020)
FINDER = {
    "finder-Crime.txt": (8.19, 10.99),
    "finder-HI-II-14.txt": (3.34, 5.54),
    "finder-Digg.txt": (5.90, 8.66),
    "email-Enron.txt.gz": (2.00, 4.30),
    "p2p-Gnutella31.txt": (7.69, 11.10),
}
# Simpson's rule over largest component / N, from one removal until it falls under 0.1 (MIND, AAAI 2026)
MIND = {
    "finder-Digg.txt": 2475.4,
    "p2p-Gnutella31.txt": 6413.6,
    "petster-hamster.gt.xz": 239.4,
    "web-EPA.edges": 133.1,
    "foodweb-baydry.konect": 45.05,
}


def timed(net, objective, **options):
    start, processor = time.perf_counter(), time.process_time()
    order = netfray.key_nodes(net, objective, **options).node
    return order, {"seconds": time.perf_counter() - start, "core-seconds": time.process_time() - processor}


def score(net, by, objective):
    return 100 * netfray.summary(net, by)[OBJECTIVES[objective]]


def finder_networks(data):
    for name, records in FINDER.items():
        net = netfray.read(data / "networks" / name, directed=False).largest_component()
        yield name, net, dict(zip(COMPARED, records, strict=True))


def finder(data):
    for name, net, records in finder_networks(data):
        for objective, record in records.items():
            order, times = timed(net, objective)
            ours = score(net, order, objective)
            figures = {"degree": score(net, "degree", objective), "published": record, "search": ours}
            yield {
                "network": name,
                "score": OBJECTIVES[objective],
                **figures,
                "% under": 100 * (1 - ours / record),
            } | times


def dmgcn(data):
    for name, net, records in finder_networks(data):
        order, times = timed(net, "pairs", method="dmgcn")
        for objective in records:
            degree, ours = score(net, "degree", objective), score(net, order, objective)
            figures = {"degree": degree, "dmgcn": ours, "% under": 100 * (1 - ours / degree)}
            yield {"network": name, "score": OBJECTIVES[objective], **figures} | times


def mind(data):
    for name, record in MIND.items():
        net = netfray.read(data / "networks" / name, directed=False)
        order, times = timed(net, "largest_component")
        curve = netfray.curve(net, order, "largest_component")[1:]
        ours = simpson(curve[: 1 + np.argmax(curve < 0.1)])
        yield {"network": name, "published": record, "search": ours, "% under": 100 * (1 - ours / record)} | times


def betweenness(data):
    networks = {"power grid": netfray.read("bundled:power"), "70 x 70 lattice": nx.grid_2d_graph(70, 70)}
    networks |= {name: netfray.read(f"bundled:{name}", directed=False) for name in ("polblogs", "celegansneural")}
    for name, net in networks.items():
        exact = netfray.removal_order(net, "betweenness")
        for objective in COMPARED:
            order, times = timed(net, objective)
            theirs, ours = score(net, exact, objective), score(net, order, objective)
            figures = {"betweenness": theirs, "search": ours, "% under": 100 * (1 - ours / theirs)}
            yield {"network": name, "score": OBJECTIVES[objective], **figures} | times


def look_alikes(data, seeds=3):
    """How far ANC lies under that of recalculated degree, for rankers trained as in the default study."""
    torch.set_num_threads(1)

    def trained(draw, seed):
        rng = np.random.default_rng(seed)
        return train_ranker(
            [draw(int(size), rng) for size in rng.integers(50, 151, 300)], Schedule(30, 0.003, 32), seed
        )

    generic = [trained(partial(draw_generic, "ba"), seed) for seed in range(seeds)]
    for name, net, _ in finder_networks(data):
        recipe, degree = fit_recipe(net, 100, np.random.default_rng(0)), score(net, "degree", "pairs")
        row = {"network": name}
        for kind, rankers in {"alike": [trained(recipe.draw, seed) for seed in range(seeds)], "BA": generic}.items():
            orders = [ranker.order(Problem.plain(net)) for ranker in rankers]
            gains = [100 * (1 - score(net, order, "pairs") / degree) for order in orders]
            row |= {f"% under, {kind}": np.mean(gains), f"SD, {kind}": np.std(gains, ddof=1)}
        yield row


TABLES = {table.__name__: table for table in (finder, betweenness, mind, dmgcn, look_alikes)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", choices=TABLES)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    netfray.key_nodes(netfray.read("bundled:netscience"), budget=5, effort=0.05)  # compiles the kernels
    for name in arguments.tables or TABLES:
        table = pd.DataFrame(TABLES[name](arguments.data))
        print(name, table.to_string(index=False, float_format="%.3f"), sep="\n")
        print("mean:", table.filter(like="%").mean().round(1).to_dict(), end="\n\n", flush=True)
