"""Prints, as JSON, what TIGER's defences of one kind choose. hardening_tiger.py runs it in TIGER's own environment."""

import json
import sys

import networkx as nx
import numpy as np
from graph_tiger.defenses import get_defense_methods, run_defense_method

edges, nodes, kind, count = sys.argv[1:]
graph = nx.empty_graph(int(nodes))
graph.add_edges_from(np.load(edges).tolist())
methods = [name for name in get_defense_methods() if kind in name]
print(json.dumps({name: run_defense_method(graph.copy(), name, int(count), seed=1) for name in methods}, default=int))
