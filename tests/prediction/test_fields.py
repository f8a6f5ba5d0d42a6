import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from samples import from_networkx, networks, on_every_shape, seeds, to_networkx

import netfray
from netfray import Network
from netfray.prediction.images import adjacency_image

EVERYTHING = ["betweenness", "degree", "clustering"]


def plain_field(graph, scores, root, size):
    """The paper's three steps, for networks in which no two nodes that matter tie."""
    distance = {}
    for level, layer in enumerate(nx.bfs_layers(graph, root)):
        if len(distance) < size:
            distance |= dict.fromkeys(layer, level)
    members = sorted(distance, key=lambda node: (distance[node], -scores[node]))
    if len(members) > size:
        inside = nx.betweenness_centrality(graph.subgraph(members[:size]))
        members = sorted(members[:size], key=lambda node: (distance[node], -round(inside[node], 9)))
    return members


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("family", "size"), [("er", 10), ("ba", 10), ("sw_nw", 4), ("qs", 25)])
def test_fields_follow_the_papers_steps(family, size, directed):
    net = netfray.generate(family, 60, 5, directed, seed=2)
    graph = to_networkx(net)
    scores, clustering = nx.betweenness_centrality(graph), nx.clustering(graph.to_undirected())
    expected = np.zeros((40, size, 3))
    for field, root in zip(expected, sorted(graph, key=scores.get, reverse=True), strict=False):
        for slot, node in enumerate(plain_field(graph, scores, root, size)):
            field[slot] = scores[node], graph.degree(node), clustering[node]
    np.testing.assert_allclose(netfray.receptive_fields(net, 40, size, EVERYTHING), expected, rtol=1e-5)


def test_missing_nodes_and_fields_are_zeros():
    fields = netfray.receptive_fields(nx.path_graph(3, nx.DiGraph), width=4, size=4, attributes=["degree"])
    assert sorted(fields[..., 0].tolist()) == [[0, 0, 0, 0], [1, 0, 0, 0], [1, 2, 1, 0], [2, 1, 0, 0]]
    assert fields[0, :, 0].tolist() == [2, 1, 0, 0]


@on_every_shape(seed=1)
@given(net=networks(), seed=seeds)
def test_fields_ignore_how_nodes_are_numbered(net, seed):
    renumbered = np.random.default_rng(seed).permutation(net.num_nodes)[net.edges]
    twin = Network.from_edges(renumbered, net.num_nodes, net.directed)
    assert np.array_equal(netfray.receptive_fields(net, 30, 6), netfray.receptive_fields(twin, 30, 6))


@pytest.mark.parametrize("side", [4, 12, 18])
def test_an_image_averages_the_matrix_over_each_pixel(side):
    graph = nx.gnp_random_graph(12, 0.4, seed=1, directed=True)
    enlarged = np.kron(nx.to_numpy_array(graph), np.ones((side, side)))
    expected = enlarged.reshape(side, 12, side, 12).mean(axis=(1, 3))
    np.testing.assert_allclose(adjacency_image(from_networkx(graph), side)[..., 0], expected, atol=1e-6)
