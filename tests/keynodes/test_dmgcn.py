import networkx as nx
import numpy as np
import pytest
import torch
from samples import from_networkx, to_networkx
from scipy import stats

import netfray
from netfray.keynodes.dmgcn import q_learning
from netfray.keynodes.dmgcn.look_alikes import draw_generic, fit_recipe, resemblance
from netfray.keynodes.dmgcn.observations import NEIGHBOURS, ResidualGraph, observe
from netfray.keynodes.dmgcn.q_learning import Position, train_ranker
from netfray.keynodes.dmgcn.ranker import Ranker
from netfray.keynodes.problem import Problem
from netfray.learning.training import Schedule
from netfray.networks.metrics.profile import power_law_tail


def anc(net, order):
    return netfray.summary(net, order).ANC


def test_a_node_hears_the_mean_of_its_neighbours_of_highest_betweenness():
    net = netfray.read("bundled:lesmis")
    graph, residual = to_networkx(net), ResidualGraph.of(net, np.random.default_rng(0))
    means, scores = observe([residual]).mean_of_neighbours.matrix.to_dense().numpy(), nx.betweenness_centrality(graph)
    assert net.degrees.max() > NEIGHBOURS
    for node, row in enumerate(means):
        wanted = sorted(scores[other] for other in graph[node])[-NEIGHBOURS:]
        assert sorted(scores[other] for other in np.flatnonzero(row)) == pytest.approx(wanted)
        assert set(np.flatnonzero(row)) <= set(graph[node]) and row.sum() == pytest.approx(1)


def test_networks_side_by_side_are_valued_as_each_alone():
    rng, ranker = np.random.default_rng(0), Ranker.load()
    parts = [ResidualGraph.of(netfray.generate(family, 60, 1.5), rng).without([1, 2]) for family in ("ba", "er", "rt")]
    torch.testing.assert_close(ranker(observe(parts)), torch.cat([ranker(observe([part])) for part in parts]))


def test_the_potential_is_the_anc_of_the_degree_attack():
    net, rng = from_networkx(nx.complete_graph(9)), np.random.default_rng(0)
    position = Position.of(ResidualGraph.of(net, rng), rng)
    assert (position.pairs, position.pairs_to_come) == (36, sum(n * (n - 1) / 2 for n in range(9)))


def test_a_short_training_learns_to_beat_degree_on_a_larger_network(tmp_path):
    rng, net = np.random.default_rng(0), netfray.generate("er", 1500, 2)
    ranker = train_ranker([draw_generic("mixed", 60, rng) for _ in range(100)], Schedule(5, 0.005, 24), seed=0)
    ranker.save(tmp_path / "weights.safetensors")
    order = netfray.key_nodes(net, method="dmgcn", model=tmp_path).node
    assert order.tolist() == ranker.order(Problem.plain(net)).tolist()
    assert anc(net, order) < anc(net, "degree") < anc(net, Ranker().order(Problem.plain(net)))


@pytest.mark.parametrize("name", ["power", "polblogs", "netscience"])
def test_the_shipped_ranker_beats_degree(name):
    net = netfray.read(f"bundled:{name}", directed=False)
    assert anc(net, netfray.key_nodes(net, method="dmgcn").node) < anc(net, "degree")


@pytest.mark.parametrize(
    ("graph", "small_world", "scale_free"),
    [
        (nx.watts_strogatz_graph(2000, 8, 0.1, seed=1), True, False),
        (nx.powerlaw_cluster_graph(3000, 3, 0.8, seed=1), True, True),
        (nx.gnm_random_graph(2000, 6000, seed=1), False, False),
        (nx.triangular_lattice_graph(50, 80), False, False),
        (nx.empty_graph(3), False, False),
    ],
)
def test_the_profile_tells_the_classical_models_apart(graph, small_world, scale_free):
    assert netfray.profile(graph)[2:] == (small_world, scale_free)


def test_the_profiles_measures_agree_with_networkx():
    graph = nx.karate_club_graph()
    ours = netfray.profile(graph).measures.loc["network"]
    assert ours.clustering == pytest.approx(nx.average_clustering(graph))
    assert ours.path_length == pytest.approx(nx.average_shortest_path_length(graph))
    assert ours.betweenness_max == pytest.approx(max(nx.betweenness_centrality(graph).values()))
    assert ours.closeness_mean == pytest.approx(np.mean(list(nx.closeness_centrality(graph).values())))


def test_the_tail_fit_recovers_a_zipf_exponent_and_rejects_a_geometric_tail():
    tail = power_law_tail(stats.zipf(2.4).rvs(20_000, random_state=0))
    assert tail.exponent == pytest.approx(2.4, abs=0.06) and tail.p_exponential < 1e-3
    assert power_law_tail(stats.geom(0.2).rvs(20_000, random_state=0)).p_exponential > 0.5


@pytest.mark.parametrize("name", ["power", "football"])
def test_look_alikes_are_nearer_than_ba_networks(name):
    net, rng = netfray.read(f"bundled:{name}"), np.random.default_rng(0)
    recipe, real = fit_recipe(net, 60, rng), resemblance(net, [net], rng)
    alike = resemblance(net, [recipe.draw(60, rng) for _ in range(20)], rng)
    generic = resemblance(net, [draw_generic("ba", 60, rng) for _ in range(20)], rng)
    for trait in ("degree_distance", "clustering", "stretch"):
        assert abs(alike[trait] - real[trait]) < abs(generic[trait] - real[trait])


@pytest.mark.parametrize(
    ("epochs", "patience", "validated", "kept"), [(20, 2, [2, 4, 6], 4), (11, 11, [1, 6, 11], 11), (6, 2, [2, 4, 6], 6)]
)
def test_training_goes_back_to_the_best_when_its_patience_ends(monkeypatch, epochs, patience, validated, kept):
    monkeypatch.setattr(q_learning, "REPLAYS", 2)
    monkeypatch.setattr(q_learning, "MOVES", 2)
    scores, weights, heard = iter([0.5, 0.3, 0.4]), [], []

    def score(ranker):
        weights.append(torch.nn.utils.parameters_to_vector(ranker.parameters()))
        return next(scores)

    def listen(epoch, score):
        if score is not None:
            heard.append(epoch.epoch)

    networks = [draw_generic("ba", 20, np.random.default_rng(0))]
    ranker = train_ranker(networks, Schedule(epochs, 0.01, 2, patience), 0, score, listen)
    assert heard == validated and not torch.equal(weights[1], weights[2])
    assert torch.equal(torch.nn.utils.parameters_to_vector(ranker.parameters()), weights[validated.index(kept)])
