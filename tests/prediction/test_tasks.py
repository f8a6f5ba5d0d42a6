"""A task may use any attack that needs no strengths, and the largest component."""

import networkx as nx
import numpy as np
import pytest
from samples import from_networkx

import netfray
from netfray.attacks.orders import ATTACKS
from netfray.prediction.domain import domain_of
from netfray.prediction.labels import simulate_labels
from netfray.prediction.predictor import Design, Predictor
from netfray.prediction.probes import probe_curves
from netfray.prediction.task_attacks import NEED_STRENGTHS
from netfray.prediction.tasks import DIRECTIONS, FINE_POINTS, at_points, task_named
from netfray.prediction.trained import UnfamiliarNetworkError, trained_curve

USABLE = [name for name in ATTACKS if name not in NEED_STRENGTHS]


@pytest.mark.parametrize("attack", USABLE)
@pytest.mark.parametrize(
    "asked", ["largest_component-undirected", "controllability-undirected", "controllability-directed"]
)
def test_the_labels_and_the_probe_follow_the_attack(asked, attack):
    task = task_named(f"{asked}-{attack}")
    net = netfray.generate("ba", 30, 2, DIRECTIONS[task.direction], seed=1)
    exact = netfray.attack(net, attack, [task.measure], runs=20, seed=3)[task.measure].to_numpy()
    labels = simulate_labels(net, task, runs=19, seed=3)
    assert len(labels.expected) == (61 if attack.startswith("edge_") else 30)
    assert (19 * labels.expected + labels.single) / 20 == pytest.approx(exact)
    probes = probe_curves(net, "-".join(task))
    assert probes.shape == (FINE_POINTS, 18) and (probes >= 0).all()
    assert abs(probes[:, 0] - at_points(exact, FINE_POINTS)).mean() < 0.07


@pytest.mark.parametrize("attack", ["pagerank", "edge_random", "edge_degree", "edge_betweenness"])
def test_a_network_without_links_has_labels_and_a_probe(attack):
    net, task = netfray.Network.from_edges([], 5), f"largest_component-undirected-{attack}"
    assert simulate_labels(net, task_named(task), runs=2, seed=1).expected == pytest.approx(0.2)
    assert probe_curves(net, task)[:, 0] == pytest.approx(0.2)


def probe_alone(net, task, folder):
    """The weights of a structure_net that corrects nothing."""
    predictor = Predictor(Design("structure_net", task, (FINE_POINTS, 18), {"task": task}, domain_of([net])))
    predictor.prepare(predictor.encode(net)[None], np.zeros((1, FINE_POINTS), np.float32))
    predictor.save(folder / "weights.safetensors")
    return folder / "weights.safetensors"


@pytest.mark.parametrize("measure", ["largest_component", "connectivity"])
def test_a_star_loses_one_leaf_with_each_link(tmp_path, measure):
    star = from_networkx(nx.star_graph(250))
    weights = probe_alone(star, f"{measure}-undirected-edge_random", tmp_path)
    table = trained_curve(star, None, None, weights)
    assert table.fraction.tolist() == pytest.approx(table.removed / 250) and table.fraction.iloc[-1] == 1
    assert table.largest_component.tolist() == pytest.approx((251 - table.removed) / 251, abs=1e-5)
    doubled = netfray.as_network(nx.MultiGraph([*star.edges.tolist(), (0, 1)]))
    with pytest.raises(UnfamiliarNetworkError, match="parallel links"):
        trained_curve(doubled, None, None, weights)


def test_a_clique_loses_one_node_of_its_largest_component_with_each_removal(tmp_path):
    clique = from_networkx(nx.complete_graph(150))
    table = trained_curve(clique, None, None, probe_alone(clique, "largest_component-undirected-core", tmp_path))
    assert table.largest_component.tolist() == pytest.approx(1 - table.fraction, abs=1e-5)
