"""Attacks on networks with parallel links, lengths, strengths and a supply."""

import numpy as np
import pytest
from hypothesis import given
from recomputation import grids, link_of, multigraph, plain_measures
from samples import seeds

import netfray
from netfray import InputError
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import ATTACKS


@pytest.mark.parametrize("edges", [False, True])
@given(net=grids(), seed=seeds)
def test_every_measure_equals_a_recomputation_at_every_step(edges, net, seed):
    items = net.num_links if edges else net.num_nodes
    order = np.random.default_rng(seed).permutation(items)
    intact, graph = multigraph(net), multigraph(net)
    expected = [plain_measures(graph, intact) | {"surviving": 1}]
    for item in order if edges else order[:-1]:
        if edges:
            graph.remove_edge(*link_of(net, item))
        else:
            graph.remove_node(item)
        expected.append(plain_measures(graph, intact) | {"surviving": len(graph) / len(intact)})
    result = netfray.simulate(net, order, MEASURES, edges=edges, points=np.linspace(0, 1, items + 1))
    for measure in MEASURES:
        assert result.curves[measure].tolist() == pytest.approx([step[measure] for step in expected]), measure
    if items:
        assert result.summary.mean_served == pytest.approx(sum(step["served"] for step in expected[1:]) / items)


@pytest.mark.parametrize("by", ATTACKS)
@given(net=grids(6))
def test_every_attack_removes_each_node_or_link_once(by, net):
    order = netfray.removal_order(net.with_roles(strength="mw"), by)
    assert sorted(order) == list(range(net.num_links if ATTACKS[by].of_edges else net.num_nodes))


@given(grids())
def test_attacks_by_strength(net):
    net = net.with_roles(strength="mw")
    assert net.edge_table.mw[netfray.removal_order(net, "edge_weakest")].is_monotonic_increasing
    assert net.edge_table.mw[netfray.removal_order(net, "edge_strongest")].is_monotonic_decreasing
    graph = multigraph(net)
    graph.remove_edges_from([link for link in graph.edges if link[0] == link[1]])
    for node in netfray.removal_order(net, "strength"):
        assert graph.degree(node, "mw") == max(strength for _, strength in graph.degree(weight="mw"))
        graph.remove_node(node)


@pytest.mark.parametrize("by", ["strength", "edge_weakest", "edge_strongest"])
def test_a_weight_is_no_strength_until_it_is_named(by):
    with pytest.raises(InputError, match="strength="):
        netfray.attack(netfray.read("bundled:lesmis"), by)
