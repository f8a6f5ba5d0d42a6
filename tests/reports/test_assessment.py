"""The analysis behind the page, beside NetworkX and plain enumeration."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from samples import to_networkx
from scipy import stats

import netfray
from netfray.cascades.mechanism import Settings
from netfray.reports.assessment import curves, null_comparison
from netfray.reports.assessment.analysis import assess
from netfray.reports.assessment.new_links import plausible_length, suggest_links
from netfray.reports.assessment.null_comparison import compare_with_null, monte_carlo_p_value
from netfray.reports.assessment.weak_points import key_links, key_nodes
from netfray.reports.assessment.worst_cascade import worst_cascade

ODD_NETWORKS = {
    "one node": nx.empty_graph(1),
    "no links": nx.empty_graph(5),
    "one link": nx.path_graph(2),
    "self-loops": nx.Graph([(0, 0), (1, 1), (1, 2)]),
    "complete": nx.complete_graph(6),
    "star": nx.star_graph(9),
    "disconnected": nx.disjoint_union_all([nx.cycle_graph(4)] * 3),
    "directed": nx.gn_graph(12, seed=1),
    "two-mode": nx.bipartite.random_graph(5, 7, 0.4, seed=1),
    "parallel links": nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 3)]),
}


def left_after(net, nodes=(), links=()):
    """The assessment's measure, by NetworkX."""
    graph = nx.MultiGraph(np.delete(net.links, list(links), axis=0).tolist())
    graph.add_nodes_from(range(net.num_nodes))
    graph.remove_nodes_from(list(nodes))
    parts = [list(part) for part in nx.connected_components(graph)]
    if net.roles.supply is None:
        return max(map(len, parts), default=0) / net.num_nodes
    return sum(min(net.demand[part].sum(), net.supply[part].sum()) for part in parts) / net.demand.sum()


def grid_with_sources():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 6), label_attribute="place")
    for node, values in graph.nodes.items():
        values["x"], values["y"] = values.pop("place")
        values.update(need=1 + node % 3, capacity=20 if node in (0, 9, 23) else 0)
    return netfray.as_network(graph, demand="need", supply="capacity", position=("x", "y"))


@pytest.fixture(scope="module", params=["karate", "served"])
def assessment(request):
    return assess(netfray.read("bundled:karate") if request.param == "karate" else grid_with_sources(), seed=1)


def test_each_order_gives_its_curve_and_the_search_is_the_most_harmful(assessment):
    net = assessment.net
    assert assessment.measure == ("largest_component" if net.roles.supply is None else "served")
    for result in assessment.attacks.values():
        expected = [left_after(net, result.order[:removed]) for removed in range(net.num_nodes + 1)]
        assert result.order_curve == pytest.approx(expected)
        assert result.score == pytest.approx(result.curve[1:].mean())
        assert assessment.attacks["search"].score <= np.mean(expected[1:]) + 1e-12


def test_every_single_failure_is_listed_with_what_it_leaves(assessment):
    net, nodes, links = assessment.net, assessment.node_failures, assessment.link_failures
    assert (sorted(nodes.node), sorted(links.edge)) == (list(range(net.num_nodes)), list(range(net.num_links)))
    assert nodes.left.tolist() == pytest.approx([left_after(net, [node]) for node in nodes.node])
    assert links.left.tolist() == pytest.approx([left_after(net, links=[link]) for link in links.edge])
    assert nodes.left.is_monotonic_increasing and links.left.is_monotonic_increasing


def test_the_key_nodes_are_the_worst_set_of_their_number(assessment):
    net, table = assessment.net, assessment.key_nodes
    worst = min(left_after(net, nodes) for nodes in combinations(range(net.num_nodes), net.num_nodes // 10))
    assert table.left.iloc[-1] == pytest.approx(worst) == left_after(net, table.node)
    assert (table.effect > 0).all()


def test_the_key_links_leave_what_they_say_and_each_is_needed(assessment):
    net, links = assessment.net, assessment.key_links.edge.tolist()
    assert assessment.key_links.left.iloc[-1] == pytest.approx(left_after(net, links=links))
    assert all(left_after(net, links=set(links) - {spared}) > left_after(net, links=links) for spared in links)


def test_a_key_set_holds_no_idle_member():
    barbell = netfray.as_network(nx.barbell_graph(15, 0))
    assert key_links(barbell, seed=1)[["source", "target"]].to_numpy().tolist() == [[14, 15]]
    assert key_links(netfray.as_network(nx.complete_graph(20)), seed=1).empty
    assert key_nodes(netfray.as_network(nx.star_graph(40)), [], seed=1).label.tolist() == [0]


def test_the_new_links_are_new_and_help_against_a_fresh_attack(assessment):
    net, links = assessment.net, assessment.new_links.links
    ends = links[["source_node", "target_node"]].to_numpy()
    assert net.labels[ends].tolist() == links[["source", "target"]].to_numpy().tolist()
    assert not any(to_networkx(net).has_edge(*pair) for pair in ends.tolist())
    hardened = net.with_added(edges=links[["source", "target"]])
    if assessment.measure == "served":  # the search removes the three sources, which no link can prevent
        assert assessment.new_links.against == "random"
        before, after = (netfray.summary(each, "random", 5000, seed=9).mean_served for each in (net, hardened))
    else:
        assert assessment.new_links.against == "search"
        before, after = (
            netfray.key_nodes(each, "largest_component", seed=9, effort=0.3).attrs["score"] for each in (net, hardened)
        )
    assert after > before


def test_new_links_keep_to_a_plausible_length():
    net = grid_with_sources()
    suggestion = suggest_links(net, seed=1)
    assert suggestion.max_length == plausible_length(net) == 1.5
    assert suggestion.links.length.tolist() == pytest.approx([2**0.5] * len(suggestion.links))


def test_a_network_with_one_source_gets_links_against_random_failure():
    graph = nx.path_graph(12)
    nx.set_node_attributes(graph, {node: 100 if node == 0 else 0 for node in graph}, "capacity")
    suggestion = suggest_links(netfray.as_network(graph, supply="capacity"), seed=1)
    assert suggestion.against == "random" and suggestion.scores.after["random"] > suggestion.scores.before["random"]


@pytest.mark.parametrize("name", ODD_NETWORKS)
def test_an_odd_network_is_assessed(name):
    net = netfray.as_network(ODD_NETWORKS[name])
    result = assess(net, seed=1)
    for attack in result.attacks.values():
        assert attack.curve[0] == pytest.approx(left_after(net)) and len(attack.curve) == net.num_nodes + 1
    assert result.null.table.p_value.between(0.01, 1).all()
    assert (result.new_links is None) == any("No new link" in note for note in result.notes)


def test_without_any_supply_the_largest_component_is_measured():
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, 0, "capacity")
    result = assess(netfray.as_network(graph, supply="capacity"), seed=1)
    assert result.measure == "largest_component" and any("No demand is served" in note for note in result.notes)


def test_the_betweenness_attack_is_that_of_the_library_unless_it_costs_too_much(monkeypatch):
    net = netfray.read("bundled:serengeti-foodweb")
    exact = curves.attack_results(net, 3, ["betweenness"])["betweenness"]
    assert exact.is_exact and exact.score == netfray.summary(net, "betweenness", seed=3).R
    monkeypatch.setattr(curves, "BETWEENNESS_SHARE", 1e-6)
    assert not curves.attack_results(net, 3, ["betweenness"])["betweenness"].is_exact


@pytest.mark.parametrize("observed", [-1, 0, 3, 4.5, 9, 20])
def test_the_p_value_is_scipys(observed):
    null_scores = np.array([0, 1, 2, 3, 3, 3, 5, 6, 7, 9.0])
    expected = stats.monte_carlo_test(
        [observed], lambda size: null_scores.reshape(size), np.mean, n_resamples=len(null_scores)
    )
    assert monte_carlo_p_value(observed, null_scores) == pytest.approx(expected.pvalue)


def test_a_ring_of_cliques_is_more_fragile_than_its_degrees_explain():
    null = compare_with_null(netfray.as_network(nx.ring_of_cliques(6, 5)), seed=1)
    assert (set(null.table.verdict), set(null.table.p_value)) == ({"more fragile"}, {2 / 200})
    assert (null.table.observed < null.table.null_low).all()


def test_the_only_wiring_of_some_degrees_is_as_expected():
    assert set(compare_with_null(netfray.as_network(nx.star_graph(8)), seed=1).table.p_value) == {1}


def test_a_random_wiring_is_rarely_called_special(monkeypatch):
    monkeypatch.setattr(null_comparison, "COUNTS", (9,))
    karate = netfray.read("bundled:karate")
    tables = [compare_with_null(netfray.null_model(karate, 1000 + seed), seed).table for seed in range(100)]
    at_either_end = (pd.concat(tables).p_value <= 0.2).groupby(level=0).sum()
    assert at_either_end.between(*stats.binom.interval(0.999, 100, 0.2)).all()


def test_lengths_play_no_part_in_the_comparison_since_random_links_have_none():
    net = netfray.read("bundled:lesmis")
    plain, weighted = compare_with_null(net, seed=1), compare_with_null(net.with_roles(strength="value"), seed=1)
    pd.testing.assert_frame_equal(plain.table, weighted.table)


@pytest.mark.parametrize(
    ("name", "cascade", "settings"),
    [
        ("karate", "load", {"tolerance": 0.3}),
        ("karate", "edge_load", {"tolerance": 0.3}),
        ("serengeti-foodweb", "dependency", {"provider": "source"}),
    ],
)
def test_the_worst_trigger_heads_the_table_of_all_cascades(name, cascade, settings):
    net = netfray.read(f"bundled:{name}")
    worst = worst_cascade(net, cascade, Settings(**settings))
    each = "edges" if cascade == "edge_load" else "nodes"
    table = netfray.contingencies(net, each, [worst.measure], cascade=cascade, **settings)[worst.measure]
    assert worst.left[-1] == table[worst.trigger] == table.min()
    assert len(worst.left) == getattr(worst.outcome, each)["round"].max() + 1 > 1
    assert worst.tried == worst.candidates


def test_a_cascades_setting_without_a_cascade_is_refused():
    with pytest.raises(netfray.InputError, match="tolerance= goes with"):
        assess(netfray.read("bundled:karate"), 1, settings=Settings(tolerance=0.1))
