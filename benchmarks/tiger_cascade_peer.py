"""Prints the seconds of a cascade in TIGER, and the nodes lost. load_cascades.py runs it in TIGER's own environment."""

import json
import sys
import time

import networkx as nx
import numpy as np
from graph_tiger.cascading import Cascading

edges, nodes, trigger, tolerance = sys.argv[1:]
graph = nx.empty_graph(int(nodes))
graph.add_edges_from(np.load(edges).tolist())
start = time.perf_counter()
cascade = Cascading(graph, model="motter_lai", runs=1, r=float(tolerance), attack=None, seed=1)
cascade.failed = {int(trigger)}
while cascade.run_motter_lai_step():
    pass
print(json.dumps([time.perf_counter() - start, sorted(cascade.failed)]))
