import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from samples import from_networkx, networks, on_every_shape, to_networkx

import netfray
from netfray import InputError, Network
from netfray.networks.metrics.clustering import clustering
from netfray.networks.metrics.spectra import adjacency_spectrum, spectral_measures
from netfray.networks.metrics.structure import betweenness_share


def spectral(graph):
    net = from_networkx(graph)
    return spectral_measures(net, adjacency_spectrum(net))


@on_every_shape()
@given(net=networks(80))
def test_structure_agrees_with_networkx(net):
    graph, figures = to_networkx(net), netfray.info(net)
    plain = graph.to_undirected()
    distances = [d for _, row in nx.all_pairs_shortest_path_length(graph) for d in row.values() if d]
    assert betweenness_share(net) == pytest.approx(list(nx.betweenness_centrality(graph).values()))
    assert clustering(net) == pytest.approx(list(nx.clustering(plain).values()))
    assert figures["path_length"] == pytest.approx(np.mean(distances or np.nan), nan_ok=True)
    assert figures["components"] == nx.number_connected_components(plain)
    assert figures["degree_max"] == max(dict(graph.degree).values())
    assert net.largest_component().num_nodes == max(map(len, nx.connected_components(plain)))
    if len({degree for _, degree in plain.degree if degree}) > 1:
        assert figures["assortativity"] == pytest.approx(nx.degree_assortativity_coefficient(plain))
    else:
        assert np.isnan(figures["assortativity"])


def test_spectral_measures_agree_with_networkx():
    graph = nx.Graph(nx.karate_club_graph().edges)
    second, first = np.sort(nx.adjacency_spectrum(graph).real)[-2:]
    assert spectral(graph) == pytest.approx(
        {
            "algebraic_connectivity": nx.algebraic_connectivity(graph, seed=1),
            "effective_resistance": nx.effective_graph_resistance(graph),
            "natural_connectivity": np.log(nx.estrada_index(graph) / 34),
            "spectral_gap": first - second,
            "spectral_radius": first,
            "log_spanning_trees": np.log(nx.number_of_spanning_trees(graph)),
        }
    )


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(900),
        nx.cycle_graph(900),
        nx.star_graph(900),
        nx.grid_2d_graph(25, 30),
        nx.lollipop_graph(30, 600),
        nx.barbell_graph(4, 600),
        nx.random_labeled_tree(900, seed=1),
        nx.random_regular_graph(3, 700, seed=1),
        nx.barabasi_albert_graph(700, 4, seed=1),
    ],
)
def test_spectral_measures_are_the_same_without_a_spectrum(graph):
    adjacency = np.linalg.eigvalsh(nx.to_numpy_array(graph))
    positive = np.linalg.eigvalsh(nx.laplacian_matrix(graph).toarray())[1:]
    assert spectral_measures(from_networkx(graph), None) == pytest.approx(
        {
            "algebraic_connectivity": positive[0],
            "effective_resistance": len(graph) * (1 / positive).sum(),
            "natural_connectivity": np.log(np.exp(adjacency).mean()),
            "spectral_gap": adjacency[-1] - adjacency[-2],
            "spectral_radius": adjacency[-1],
            "log_spanning_trees": np.log(positive).sum() - np.log(len(graph)),
        },
        rel=1e-7,
        abs=1e-9,
    )


def test_a_large_complete_graph_does_not_overflow():
    measures = spectral(nx.complete_graph(712))
    assert round(measures["natural_connectivity"], 4) == 704.4319
    assert measures["log_spanning_trees"] == pytest.approx(710 * np.log(712))  # Cayley's formula


def test_a_disconnected_network_has_infinite_resistance_and_no_spanning_tree():
    twice = nx.disjoint_union(nx.karate_club_graph(), nx.karate_club_graph())
    for measures in (spectral(twice), spectral_measures(from_networkx(twice), None)):
        assert (measures["effective_resistance"], measures["log_spanning_trees"]) == (np.inf, -np.inf)
        assert measures["algebraic_connectivity"] == 0
        assert (measures["spectral_radius"], measures["spectral_gap"]) == pytest.approx((6.7256977, 0), abs=1e-6)


@pytest.mark.parametrize(
    ("graph", "exact"),
    [(nx.complete_graph(9), 8), (nx.cycle_graph(9), 2), (nx.path_graph(900), 1), (nx.petersen_graph(), 5)],
)
def test_exact_driver_nodes_follow_the_known_spectra(graph, exact):
    assert netfray.info(graph)["driver_nodes_exact"] == exact


def test_a_network_counts_repeats_once_and_keeps_loops_apart():
    net = Network.from_edges([[2, 1], [1, 2], [0, 0], [3, 0]], nodes=5)
    assert (net.edges.tolist(), net.loops.tolist(), net.duplicate_edges) == ([[0, 3], [1, 2]], [0], 1)


@pytest.mark.parametrize(
    ("edges", "nodes"),
    [([[0, 3]], 3), ([[-1, 0]], 3), ([[0.5, 1]], 3), ([[0, 1, 2]], 3), ([], 0), ([[0, 2**40]], None)],
)
def test_edges_outside_the_nodes_are_refused(edges, nodes):
    with pytest.raises(InputError):
        Network.from_edges(edges, nodes)


def test_the_profile_does_not_depend_on_the_order_of_insertion():
    edges = list(nx.barabasi_albert_graph(400, 2, seed=1).edges)
    forward, backward = netfray.profile(nx.Graph(edges)), netfray.profile(nx.Graph(edges[::-1]))
    assert forward.measures.equals(backward.measures)
