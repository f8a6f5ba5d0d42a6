"""Load cascades against NetworkX's betweenness in a loop."""

from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import from_networkx, networks, on_every_shape, seeds
from scipy.stats import chisquare

from netfray import InputError, Network, generate
from netfray.cascades import overloads
from netfray.cascades.catalogue import cascade_on
from netfray.cascades.losses import Loss
from netfray.cascades.mechanism import Cascade, Settings
from netfray.networks.metrics import brandes
from netfray.networks.naming import Naming

MODELS = ["load", "edge_load"]
tolerances = st.sampled_from([0, 0.1, 0.5])


def model_of(net, name, **settings):
    return cascade_on(Naming(net), name, Settings(**settings))


def networkx_loads(net, left, of_links):
    """Each link goes in under its row as the key, so parallel links stay apart."""
    graph = nx.MultiDiGraph() if net.directed else nx.MultiGraph()
    graph.add_nodes_from(range(net.num_nodes))
    lengths = net.edge_table.get("km", np.ones(net.num_links))
    for link in np.flatnonzero(left.links).tolist():
        graph.add_edge(*net.links[link].tolist(), key=link, km=lengths[link])
    if not of_links:
        return np.array(list(nx.betweenness_centrality(graph, normalized=False, weight="km").values()))
    loads = np.zeros(net.num_links)
    for (_, _, link), score in nx.edge_betweenness_centrality(graph, normalized=False, weight="km").items():
        loads[link] = score
    return loads


def assert_rounds_match_networkx(net, name, tolerance, seed):
    model, of_links = model_of(net, name, tolerance=tolerance), name == "edge_load"
    capacities = (1 + tolerance) * networkx_loads(net, model.intact, of_links)
    rng = np.random.default_rng(seed)
    left = model.intact.without(net, Loss(rng.permutation(net.num_nodes)[:1], rng.permutation(net.num_links)[:1]))
    for later in [*model.rounds(left), None]:
        loads = networkx_loads(net, left, of_links)
        np.testing.assert_allclose(model.columns(left)[of_links]["load"], loads, atol=1e-9)
        overloaded = np.flatnonzero(loads > capacities + 1e-9)
        assert left.lost_until(net, later or left)[of_links].tolist() == overloaded.tolist()
        left = later


@pytest.mark.parametrize("name", MODELS)
@on_every_shape(tolerance=0, seed=0)
@given(net=networks(25), tolerance=tolerances, seed=seeds)
def test_each_round_fails_what_networkx_finds_overloaded(name, net, tolerance, seed):
    assert_rounds_match_networkx(net, name, tolerance, seed)


@pytest.mark.parametrize("name", MODELS)
@given(directed=st.booleans(), has_lengths=st.booleans(), tolerance=tolerances, seed=seeds)
def test_parallel_links_and_lengths_match_networkx(name, directed, has_lengths, tolerance, seed):
    rng = np.random.default_rng(seed)
    lengths = pd.DataFrame({"km": rng.integers(1, 4, 30)}) if has_lengths else None
    net = Network.from_edges(rng.integers(12, size=(30, 2)), 12, directed, ids=range(30), edge_attributes=lengths)
    assert_rounds_match_networkx(net.with_roles(length="km") if has_lengths else net, name, tolerance, seed)


@pytest.mark.parametrize("name", MODELS)
@given(net=networks(20), of_edges=st.booleans(), tolerance=tolerances, seed=seeds)
def test_the_shortcuts_equal_the_plain_methods(name, net, of_edges, tolerance, seed):
    model = model_of(net, name, tolerance=tolerance)

    class Plain(Cascade):
        def next_failures(self, left):
            columns = model.columns(left)[name == "edge_load"]
            return Loss.of(name == "edge_load", np.flatnonzero(columns["load"] > columns["capacity"] + 1e-9))

    plain = Plain(Naming(net), Settings())
    items = np.random.default_rng(seed).permutation(net.num_links if of_edges else net.num_nodes)
    np.testing.assert_equal(model.along(items, of_edges), plain.along(items, of_edges))
    np.testing.assert_equal(
        list(model.failures_after_each(of_edges, items)), list(plain.failures_after_each(of_edges, items))
    )


@pytest.mark.parametrize("name", MODELS)
def test_rounding_trips_no_unchanged_load_without_any_tolerance(name):
    """A lost link at one end of a one-way street changes no path in the lattice at its other end."""
    lattice = nx.convert_node_labels_to_integers(nx.grid_2d_graph(25, 25)).to_directed()
    lattice.add_edges_from([(625, 0), (625, 626)])
    net = from_networkx(lattice)
    model = model_of(net, name, tolerance=0)
    assert model.after(Loss(links=np.array([net.num_links - 1]))).links[:-1].all()


@pytest.mark.parametrize("directed", [False, True])
def test_loads_on_long_paths_match_igraph(directed):
    """Betweenness takes its other search on such a network."""
    net = generate("lattice", 900, 1.9, directed)
    assert brandes._has_long_paths(net.successors)
    graph = igraph.Graph(net.num_nodes, net.links, directed)
    model = model_of(net, "load")
    np.testing.assert_allclose(model.loads(of_edges=False), graph.betweenness(), atol=1e-9)
    np.testing.assert_allclose(model.loads(of_edges=True), graph.edge_betweenness())


def test_each_of_many_small_components_carries_its_own_pairs():
    nodes = np.arange(20_000)
    rings = Network.from_edges(np.column_stack([nodes, nodes // 5 * 5 + (nodes + 1) % 5]))
    assert (model_of(rings, "load").loads(of_edges=False) == 1).all()


def ring_with(capacities):
    return Network.from_edges(list(nx.cycle_graph(6).edges), node_attributes=pd.DataFrame({"cap": capacities}))


def test_a_column_gives_the_capacities_and_an_empty_cell_has_none():
    """Each node of the ring carries 2 pairs. On the path that is left, the nodes 1 to 5 carry 0, 3, 4, 3 and 0."""
    model = model_of(ring_with([2, 2, 3, None, 2.5, 2]), "load", capacity="cap")
    assert model.loads(of_edges=False).tolist() == [2] * 6
    assert np.flatnonzero(~model.after(Loss(nodes=np.array([0]))).nodes).tolist() == [0, 4]


def test_a_column_gives_the_capacities_of_links():
    """Each link of the ring carries 2 pairs. On the path that is left, the links carry 3, 4 and 3."""
    table = pd.DataFrame({"cap": [2, 3, 3, 3]})
    net = Network.from_edges([(0, 1), (1, 2), (2, 3), (3, 0)], edge_attributes=table)
    left = model_of(net, "edge_load", capacity="cap").after(Loss(links=np.array([0])))
    assert net.links[left.links].tolist() == [[0, 3], [1, 2]]


@pytest.mark.parametrize(
    ("capacities", "settings", "message"),
    [
        ([2, 1, 2, 2, 2, 1], {"capacity": "cap"}, "overloads 2 nodes: the node 1 has the load 2 and the capacity 1"),
        ([2, -1, 2, 2, 2, 2], {"capacity": "cap"}, "the node 1 has the capacity -1, which must be 0 or more"),
        ([2] * 6, {"capacity": "size"}, "no column 'size' for their capacity; choose from 'cap'"),
        ([2] * 6, {"capacity": "cap", "tolerance": 0.1}, "not from both"),
        ([2] * 6, {"tolerance": -0.1}, "0 or more, not -0.1"),
        ([2] * 6, {"tolerance": np.nan}, "not nan"),
        ([2] * 6, {"tolerance": "0.1"}, "not '0.1'"),
    ],
)
def test_unusable_capacities_are_refused(capacities, settings, message):
    with pytest.raises(InputError, match=message):
        model_of(ring_with(capacities), "load", **settings)


def test_work_of_days_is_refused_at_once(monkeypatch):
    net = from_networkx(nx.cycle_graph(100))
    model = model_of(net, "load")
    monkeypatch.setattr(overloads, "MAX_WORK", 1e5)
    for job in (lambda: model.failures_after_each(False, np.arange(100)), lambda: model.along(np.arange(100), True)):
        with pytest.raises(InputError, match="100 cascades would take more than a day"):
            job()
    monkeypatch.setattr(overloads, "MAX_WORK", 1e4)
    with pytest.raises(InputError, match="even one such cascade"):
        model_of(net, "load")


@pytest.mark.parametrize("name", MODELS)
def test_a_degree_attack_on_many_components_takes_a_highest_degree_after_each_cascade(name):
    net = from_networkx(nx.disjoint_union_all([nx.gnm_random_graph(8, 12, seed) for seed in range(12)]))
    model, may_go = model_of(net, name), np.arange(96) % 7 > 0
    left = model.intact
    for node in model.degree_order(may_go, seed=1):
        degrees = np.bincount(net.links[left.links].ravel(), minlength=96)
        assert left.nodes[node] and may_go[node] and degrees[node] == degrees[left.nodes & may_go].max()
        left = model.after(Loss.of(False, [node]), left)
    assert not (left.nodes & may_go).any()


def test_a_degree_attack_on_many_components_breaks_ties_uniformly():
    """Four hubs tie and leave each other's degrees alone. Three share a component, so its share is no guide."""
    hubs = nx.Graph([(hub, ("leaf", hub, leaf)) for hub in range(4) for leaf in range(3)])
    hubs.add_edges_from([(0, "a"), (1, "a"), (2, "a"), (3, "b")])
    graph = nx.empty_graph(150)
    graph.add_edges_from(from_networkx(hubs).edges.tolist())
    model = model_of(from_networkx(graph), "load")
    starts = Counter(tuple(model.degree_order(model.targets, seed)[:2]) for seed in range(400))
    assert len(starts) == 12 and chisquare(list(starts.values())).pvalue > 1e-4
