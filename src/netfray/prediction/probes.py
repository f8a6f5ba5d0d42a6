"""structure_net's input: a rough, cheap estimate of the curve, beside summaries of the network's structure.

The estimate comes from a few simulated runs. For the betweenness attack, whose exact order is what costs
time, they follow an order from sampled sources and removal in batches. Other costly attacks remove in batches.
"""

from math import ceil

import numpy as np
from numpy.random import Generator

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.control.eigenvalues import ZERO
from netfray.attacks.control.undirected import NodeAttack
from netfray.attacks.damage import Damage
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import Options, plan_attack
from netfray.attacks.rough import rough_betweenness_orders
from netfray.networks.metrics.clustering import clustering
from netfray.networks.network import Network
from netfray.prediction.task_attacks import attack_named, peer_of
from netfray.prediction.tasks import FINE_POINTS, DriverFormula, Task, at_points, point_steps, task_named

# Runs by attack and measure. Each probe takes about a hundredth of an exact betweenness attack at 1,000 nodes.
RUNS = {
    "random": {"connectivity": 320, "controllability": 44},
    "degree": {"connectivity": 128, "controllability": 32},
    "betweenness": {"connectivity": 16, "controllability": 12},
}
# Any other costly attack gets one run in this many batches. With 10, the probe of closeness was off by 0.1.
BATCHES = 50
# Undirected controllability costs more for each run: it gets few runs of a matching, and fewer exact ones.
MATCHING_RUNS, EXACT_RUNS = 12, 1
# A wider mean gap between the two means that an eigenvalue other than 0 leads, which a matching does not follow.
WIDEST_GAP = 0.01
# Runs for the channels that only give context.
CONNECTIVITY_RUNS, DEGREE_RUNS = 4, 2
SMALL = 4_000  # nodes + edges under which the probe runs twice: there runs are noisier, and cheaper
# Nodes with more links than this are counted as having this many; they hardly ever lose them all.
HIGHEST_DEGREE = 60
# A random stream of its own ("probe" in ASCII), so that no probe repeats a run that a label was made from.
STREAM = (0, 0x70726F6265)


def probe_curves(net: Network, task: str, driver_formula: DriverFormula = "multiplicity") -> np.ndarray:
    """Return (101, channels) values, none of them negative. Channel 0 is the estimate of the task's curve."""
    asked = task_named(task)
    rng = np.random.default_rng(STREAM)
    repeats = 2 if net.num_nodes + net.num_edges < SMALL else 1
    orders = np.concatenate([_orders(net, asked, rng) for _ in range(repeats)]).astype(np.uint32)
    damage = Damage(net, orders, asked.of_edges)
    if asked.counts_multiplicities and not damage.of_edges:
        runs = _undirected_controllability(net, orders, asked.attack, driver_formula)
    else:
        runs = _at_points(damage, asked.measure)

    estimate = runs.mean(axis=0).clip(0, 1)
    counts = estimate * at_points(damage.nodes_left, FINE_POINTS)
    channels = [estimate, runs.std(axis=0), counts, *_context_curves(damage, rng)]
    return np.column_stack([*channels, np.tile(_summaries(net), (FINE_POINTS, 1))]).astype(np.float32)


def _orders(net: Network, task: Task, rng: Generator) -> np.ndarray:
    """The removal orders of the probe's runs."""
    attack, peer = attack_named(task.attack), peer_of(task.attack)
    runs = RUNS[peer]["controllability" if task.measure == "controllability" else "connectivity"]
    if task.counts_multiplicities:
        runs = EXACT_RUNS if attack.of_edges else MATCHING_RUNS
    if task.attack == "random":
        return _random_orders(net, runs, rng)
    if task.attack == "betweenness":
        return rough_betweenness_orders(net, runs, rng)
    if peer == "betweenness":
        items = net.num_edges if attack.of_edges else net.num_nodes
        return attack.plan(net, Options(batch=max(1, ceil(items / BATCHES))))(_seeds(1, rng))
    return attack.plan(net, Options())(_seeds(runs, rng))


def _undirected_controllability(
    net: Network, orders: np.ndarray, attack: str, driver_formula: DriverFormula
) -> np.ndarray:
    """Estimate each run by a matching of both directions, shifted by its gap to the exact curve in the first runs.

    If that gap is wide, all runs are exact. The runs of a betweenness attack are too alike to gain from that.
    """
    arcs = np.concatenate([net.edges_and_loops, net.edges[:, ::-1]])
    both_ways = Network.from_edges(arcs, net.num_nodes, directed=True)
    matched = _at_points(Damage(both_ways, orders), "controllability")
    if driver_formula == "rank":
        require_controllability_within_reach(net, of_edges=False)
        nullities = np.array([NodeAttack(net, order).multiplicities(ZERO) for order in orders[:EXACT_RUNS]])
        exact = at_points(np.maximum(1, nullities), FINE_POINTS) / _nodes_left(net)
    else:
        exact = _at_points(Damage(net, orders[:EXACT_RUNS]), "controllability")
        if peer_of(attack) != "betweenness" and abs(exact - matched[:EXACT_RUNS]).mean() > WIDEST_GAP:
            return np.vstack([exact, _at_points(Damage(net, orders[EXACT_RUNS:]), "controllability")])
    return matched + (exact - matched[:EXACT_RUNS]).mean(axis=0)


def _context_curves(damage: Damage, rng: Generator) -> list[np.ndarray]:
    """How the network falls apart under the probe's own orders, under degree attack and at random."""
    net = damage.net
    by_degree = Damage(net, plan_attack(net, "degree", Options())(_seeds(DEGREE_RUNS, rng)))
    nodes_left = _nodes_left(net)
    share_removed = 1 - nodes_left / net.num_nodes
    in_degrees = np.bincount(net.successors.targets, minlength=net.num_nodes)
    return [
        _at_points(Damage(net, damage.orders[:CONNECTIVITY_RUNS], damage.of_edges), "connectivity").mean(axis=0),
        _edges_per_node_left(damage),
        _at_points(by_degree, "connectivity").mean(axis=0),
        _at_points(by_degree, "components").mean(axis=0) / nodes_left,
        _edges_per_node_left(by_degree),
        _chance_of_no_link(in_degrees, share_removed),
        _chance_of_no_link(net.successors.degrees, share_removed),
        share_removed,
        1 / nodes_left,
    ]


def _summaries(net: Network) -> list[float]:
    """Figures of the intact network, which are the same at every point."""
    degrees = net.degrees
    return [
        net.num_nodes,
        net.num_edges / net.num_nodes,
        degrees.std() / degrees.mean() if net.num_edges else 0,
        degrees.max() / net.num_nodes,
        clustering(net).mean(),
        len(net.successors.targets) / max(1, len(net.neighbours.targets)),  # 1/2 if no link is mutual, 1 if all are
    ]


def _at_points(damage: Damage, measure: str) -> np.ndarray:
    return at_points(MEASURES[measure](damage), FINE_POINTS)


def _nodes_left(net: Network) -> np.ndarray:
    return net.num_nodes - point_steps(net.num_nodes, FINE_POINTS)


def _chance_of_no_link(degrees: np.ndarray, share_removed: np.ndarray) -> np.ndarray:
    """The chance that random removals take all of a node's neighbours: the degrees' generating function."""
    distribution = np.bincount(degrees.clip(max=HIGHEST_DEGREE)) / len(degrees)
    return np.polynomial.polynomial.polyval(share_removed, distribution)


def _edges_per_node_left(damage: Damage) -> np.ndarray:
    """Along the first run."""
    net = damage.net
    if damage.of_edges:
        edges_left = np.arange(net.num_edges, -1, -1)
    else:
        lost_at = np.argsort(damage.orders[0])[net.edges].min(axis=1)
        edges_left = np.bincount(lost_at, minlength=net.num_nodes)[::-1].cumsum()[::-1]
    return at_points(edges_left / damage.nodes_left, FINE_POINTS)


def _random_orders(net: Network, runs: int, rng: Generator) -> np.ndarray:
    """A Latin hypercube: over the runs each node leaves equally often early and late, which cuts the noise."""
    strata = rng.permuted(np.tile(np.arange(runs, dtype=np.float32), (net.num_nodes, 1)), axis=1)
    return np.argsort(strata.T + rng.random((runs, net.num_nodes), np.float32), axis=1)


def _seeds(runs: int, rng: Generator) -> np.ndarray:
    return rng.integers(2**64, size=runs, dtype=np.uint64)
