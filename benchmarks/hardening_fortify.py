"""The part of hardening.py about fortifying: beside protecting the highest degrees, or the attacker's first removals.

Each set meets a new `key_nodes` or `key_edges` that may not remove it.
"""

import time

import numpy as np
import pandas as pd

import netfray

# The file, the objective, the attack, and how many are fortified: about 1% of the nodes or links, and at least 5.
CASES = [
    ("hardening/eu-powergrid.txt", "largest_component", "search", 15),
    ("hardening/london-transport.txt", "largest_component", "search", 5),
    ("hardening/filmtrust.txt", "largest_component", "search", 6),
    ("hardening/eu-powergrid.txt", "pairs", "search", 15),
    ("hardening/london-transport.txt", "largest_component", "edge_search", 5),
    ("field/ky4.inp", "served", "search", 10),
    ("field/ky4.inp", "served", "edge_search", 12),
]
JUDGE_EFFORT, JUDGE_SEED = 0.3, 2024


def worst_case(net, objective="largest_component", fortified=(), of_edges=False):
    """The score, and the attacker's order. When only the fortified are left, the network stays as it is."""
    if of_edges:
        attack = netfray.key_edges(net, objective, protect=fortified, effort=JUDGE_EFFORT, seed=JUDGE_SEED)
    else:
        labels = net.labels[list(fortified)]
        attack = netfray.key_nodes(net, objective, protect=labels, effort=JUDGE_EFFORT, seed=JUDGE_SEED)
    curve = np.pad(attack[objective].to_numpy(), (0, len(fortified)), mode="edge")
    return curve.mean(), attack["edge" if of_edges else "node"].to_numpy()


def fortified_in(plan):
    table = plan.network.edge_table if plan.against.startswith("edge") else plan.network.node_table
    return np.flatnonzero(table.fortified)


def beside_the_rules(data, networks, effort):
    rows = []
    for file, objective, against, count in CASES:
        path, of_edges = data / file, against == "edge_search"
        if networks and path.stem not in networks:
            continue
        net = netfray.read(path, directed=False).largest_component()
        start = time.perf_counter()
        plan = netfray.harden(net, fortify=count, objective=objective, against=against, effort=effort, seed=1)
        seconds = time.perf_counter() - start

        before, order = worst_case(net, objective, of_edges=of_edges)
        degrees = net.degrees[net.links].prod(axis=1) if of_edges else net.degrees
        sets = {
            "highest degrees": np.argsort(-degrees, kind="stable")[:count],
            "attacker's first": order[:count],
            "netfray": fortified_in(plan),
        }
        scores = {name: worst_case(net, objective, chosen, of_edges)[0] for name, chosen in sets.items()}
        best_rule = max(scores["highest degrees"], scores["attacker's first"])
        case = {"network": path.stem, "objective": objective, "against": against, "fortified": count, "none": before}
        rows.append(case | scores | {"gain ratio": (scores["netfray"] - before) / (best_rule - before), "s": seconds})
    return pd.DataFrame(rows)


PARTS = {"fortify": beside_the_rules}
