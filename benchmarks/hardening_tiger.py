"""The part of hardening.py that sets each remedy beside the best of TIGER's defences of its kind.

TIGER's rewiring moves links freely, while ours keeps every degree. Both change 5% of the links.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hardening_fortify import JUDGE_SEED, fortified_in, worst_case

import netfray

NETWORKS = ("eu-powergrid", "london-transport", "filmtrust")  # by default only the first
ADDED_SHARE, MOVED_SHARE, FORTIFIED_SHARE = 0.025, 0.05, 0.01


def tiger_defences(python, net, kind, count):
    """What each of TIGER's methods of this kind chooses, by its name."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "edges.npy", net.edges)
        script = Path(__file__).with_name("tiger_defence_peer.py").resolve()
        command = [python, script, "edges.npy", str(net.num_nodes), kind, str(count)]
        return json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def changed(net, change):
    graph = netfray.Network.from_edges(net.edges, net.num_nodes).to_networkx()
    for step, added in enumerate(change["added"]):
        graph.remove_edges_from(change.get("removed", [])[step : step + 1])
        graph.add_edge(*added)
    return netfray.as_network(graph)


def under_search(net, fortified=()):
    return worst_case(net, fortified=fortified)[0]


def under_degree(net):
    return netfray.summary(net, "degree", runs=500, seed=JUDGE_SEED).R


def remedies(python, net, effort):
    """For each: its name, the attack, and R before, with our plan and with each of TIGER's defences."""
    before = under_search(net)
    links = round(ADDED_SHARE * net.num_links)
    plan = netfray.harden(net, add=links, effort=effort, seed=1)
    defences = tiger_defences(python, net, "add_edge", links)
    theirs = {name: under_search(changed(net, change)) for name, change in defences.items()}
    yield f"add {links}", "search", before, under_search(plan.network), theirs

    swaps = round(MOVED_SHARE * net.num_links / 2)
    plan = netfray.harden(net, rewire=swaps, against="degree", effort=effort, seed=1)
    defences = tiger_defences(python, net, "rewire_edge", 2 * swaps)
    theirs = {name: under_degree(changed(net, change)) for name, change in defences.items()}
    yield f"move {2 * swaps}", "degree", under_degree(net), under_degree(plan.network), theirs

    nodes = max(5, round(FORTIFIED_SHARE * net.num_nodes))
    plan = netfray.harden(net, fortify=nodes, effort=effort, seed=1)
    theirs = {name: under_search(net, chosen) for name, chosen in tiger_defences(python, net, "_node", nodes).items()}
    yield f"fortify {nodes}", "search", before, under_search(net, fortified_in(plan)), theirs


def beside_tiger(python, data, networks, effort):
    rows = []
    for name in [name for name in networks if name in NETWORKS] if networks else NETWORKS[:1]:
        net = netfray.read(data / "hardening" / f"{name}.txt", directed=False).largest_component()
        for remedy, against, before, ours, theirs in remedies(python, net, effort):
            best = max(theirs, key=theirs.get)
            rows.append([name, remedy, against, before, f"{best} of {len(theirs)}", theirs[best], ours])
    return pd.DataFrame(rows, columns=["network", "remedy", "against", "none", "best defence", "TIGER", "netfray"])
