"""Prints the seconds that TIGER takes for a whole attack. attacks.py runs it in TIGER's own environment."""

import sys
import time

import networkx as nx
import numpy as np
from graph_tiger.attacks import Attack

NAMES = {"random": "rnd_node", "degree": "rd_node", "betweenness": "rb_node"}

edges, nodes, by = sys.argv[1:]
graph = nx.empty_graph(int(nodes))
graph.add_edges_from(np.load(edges).tolist())
start = time.perf_counter()
Attack(graph, runs=1, steps=len(graph) - 1, attack=NAMES[by], seed=1).run_single_sim()
print(time.perf_counter() - start)
