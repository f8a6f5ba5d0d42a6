import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netfray
from netfray.reports import overview

LINES = pd.DataFrame({"id": ["L1", "L2", "L3"], "from": ["a", "a", "b"], "to": ["b", "b", "c"], "km": [4, 5, 9]})


def test_links_are_reported_only_where_some_are_parallel():
    figures = netfray.info(LINES)
    assert (figures["edges"], figures["links"]) == (2, 3)
    assert "links" not in netfray.info(LINES.iloc[1:])


def test_path_length_follows_the_lengths():
    assert netfray.info(LINES)["path_length"] == pytest.approx((1 + 1 + 2) / 3)
    assert netfray.info(netfray.as_network(LINES, length="km"))["path_length"] == pytest.approx((4 + 9 + 13) / 3)


def test_a_sampled_path_length_ignores_the_order_of_insertion(monkeypatch):
    monkeypatch.setattr(overview, "PATH_WORK", 0)
    edges = list(nx.gnm_random_graph(200, 400, seed=1).edges)
    first, second = (netfray.info(nx.Graph(listed), np.random.default_rng(1)) for listed in (edges, edges[::-1]))
    assert first["sampled"] == {"path_length": 64} and first["path_length"] == second["path_length"]


def test_driver_nodes_need_no_spectrum(monkeypatch):
    monkeypatch.setattr(overview, "QUICK_SPECTRUM", 0)
    monkeypatch.setattr(overview, "ALL_MEASURES_NODES", 0)
    figures = netfray.info(netfray.read("bundled:netscience"))
    assert figures["driver_nodes"] == figures["driver_nodes_exact"] == 674


def test_driver_nodes_that_cost_too_much_are_left_out(monkeypatch):
    monkeypatch.setattr(overview, "QUICK_SPECTRUM", 0)
    monkeypatch.setattr(overview, "ALL_MEASURES_NODES", 0)
    monkeypatch.setattr(overview, "RANK_WORK", 1000)
    assert {"driver_nodes", "driver_nodes_exact"} <= set(netfray.info(netfray.generate("er", 500, 4))["left_out"])


def test_a_small_network_gets_its_driver_nodes_from_the_spectrum_if_the_rank_costs_too_much(monkeypatch):
    monkeypatch.setattr(overview, "QUICK_SPECTRUM", 0)
    monkeypatch.setattr(overview, "RANK_WORK", 0)
    assert netfray.info(nx.petersen_graph())["driver_nodes_exact"] == 5


@pytest.mark.parametrize("nodes", [20_000, 20_003])
def test_a_long_ring_has_its_known_figures(nodes, monkeypatch):
    monkeypatch.setattr(overview, "PATH_WORK", 0)
    figures = netfray.info(nx.cycle_graph(nodes))
    assert figures["driver_nodes_exact"] == 2 and figures["spectral_radius"] == pytest.approx(2, rel=1e-12)
    assert figures["spectral_gap"] == pytest.approx(4 * np.sin(np.pi / nodes) ** 2, rel=1e-6)


def test_many_small_components_get_every_figure():
    figures = netfray.info(nx.disjoint_union_all([nx.cycle_graph(5)] * 1200))
    assert figures["left_out"] == [] and figures["driver_nodes_exact"] == 2400
    assert figures["natural_connectivity"] == pytest.approx(np.log(nx.estrada_index(nx.cycle_graph(5)) / 5))
