"""New links against the search, beside three simple rules. hardening.py runs the parts."""

import time

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import laplacian

import netfray
from netfray.networks.geometry import distances_between

SHARE = 0.025  # of the links are added
DRAWS = 3  # of each rule that has chance in it
SCORING_EFFORT, SCORING_SEED = 0.5, 987_654
FREE = ["eu-powergrid", "london-transport", "filmtrust"]
LIMITED = {"piedmont": ("piedmont.graphml", "largest_component"), "ky4": ("ky4.inp", "served")}
LENGTH_QUANTILE = 0.95  # a new link is no longer than this share of the existing ones


def free_length(data, networks, effort):
    rows = {}
    for name in FREE:
        if networks is None or name in networks:
            net = netfray.read(data / "hardening" / f"{name}.txt").largest_component()
            rows[name] = compare(net, "largest_component", None, effort)
    return pd.DataFrame.from_dict(rows, orient="index")


def limited_length(data, networks, effort):
    rows = {}
    for name, (file, objective) in LIMITED.items():
        if networks is None or name in networks:
            net = netfray.read(data / "field" / file).undirected().largest_component()
            max_length = float(np.quantile(distances_between(net, net.edges), LENGTH_QUANTILE))
            rows[name] = {"max_length": max_length} | compare(net, objective, max_length, effort)
    return pd.DataFrame.from_dict(rows, orient="index")


def compare(net, objective, max_length, effort):
    """The scores under a fresh search, and the gain as a multiple of the best rule's."""
    count = new_links(net)
    start = time.perf_counter()
    plan = netfray.harden(net, add=count, objective=objective, max_length=max_length, effort=effort, seed=1)
    seconds = time.perf_counter() - start
    none, ours = score(net, objective), score(plan.network, objective)
    rules = rule_scores(net, objective, count, max_length)
    ratio = (ours - none) / (max(rules.values()) - none)
    return {"links": count, "none": none, **rules, "netfray": ours, "ratio": ratio, "seconds": seconds}


def new_links(net):
    return round(SHARE * net.num_edges)


def score(net, objective):
    return netfray.key_nodes(net, objective=objective, effort=SCORING_EFFORT, seed=SCORING_SEED).attrs["score"]


def rule_scores(net, objective, count, max_length):
    pairs = np.argwhere(np.triu(net.matrix().toarray() == 0, 1))
    if max_length is not None:
        pairs = pairs[distances_between(net, pairs) <= max_length]
    rng = np.random.default_rng(0)
    choices = {
        "random": [rng.choice(pairs, count, replace=False) for _ in range(DRAWS)],
        "lowest_degrees": [lowest_degrees(net, pairs, count, rng) for _ in range(DRAWS)],
        "resistance": [effective_resistance(net, pairs, count)],
    }
    return {
        rule: np.mean([score(net.with_added(edges=links.tolist()), objective) for links in draws])
        for rule, draws in choices.items()
    }


def lowest_degrees(net, pairs, count, rng):
    """Again and again, a random pair among those with the lowest sum of degrees."""
    degrees, chosen = net.degrees.copy(), []
    for _ in range(count):
        sums = degrees[pairs].sum(axis=1).astype(float)
        sums[chosen] = np.inf
        chosen.append(rng.choice(np.flatnonzero(sums == sums.min())))
        degrees[pairs[chosen[-1]]] += 1
    return pairs[chosen]


def effective_resistance(net, pairs, count):
    """Again and again, the pair that lowers the total effective resistance most. The network must be connected."""
    inverse = np.linalg.inv(laplacian(net.matrix().toarray()) + 1 / net.num_nodes)
    squared, chosen = inverse @ inverse, []

    def across_pairs(matrix):
        return matrix.diagonal()[pairs].sum(axis=1) - 2 * matrix[pairs[:, 0], pairs[:, 1]]

    for _ in range(count):
        falls = across_pairs(squared) / (1 + across_pairs(inverse))
        falls[chosen] = 0
        chosen.append(falls.argmax())
        # Sherman and Morrison's update subtracts the outer product of `change` with itself.
        tail, head = pairs[chosen[-1]]
        potentials = inverse[tail] - inverse[head]
        change = potentials / np.sqrt(1 + potentials[tail] - potentials[head])
        mixed = np.outer(inverse @ change - change * (change @ change) / 2, change)
        squared -= mixed + mixed.T
        inverse -= np.outer(change, change)
    return pairs[chosen]


PARTS = {"add": free_length, "add_nearby": limited_length}
