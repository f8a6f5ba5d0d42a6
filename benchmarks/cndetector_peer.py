"""Prints the nodes that cndetector removes in a given time on one thread. records.py runs it in its own environment."""

import json
import sys

from cndetector import MaxRuntime, Model, set_max_threads

nodes, edges, budget, seconds, seed = json.load(sys.stdin)
set_max_threads(1)
model = Model()
for node in range(nodes):
    model.add_node(node)
for first, second in edges:
    model.add_edge(first, second)
result = model.solve(budget=budget, stopping_criterion=MaxRuntime(seconds), seed=seed, display=False)
print(json.dumps(sorted(result.best_solution)))
