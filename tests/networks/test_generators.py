import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import seeds, to_networkx

import netfray
from netfray import InputError
from netfray.networks.generators import FAMILIES
from netfray.networks.generators.static_scale_free import static_scale_free
from netfray.networks.generators.ws_flex import ws_flex


def graph(family, density, directed=False, seed=1):
    return to_networkx(netfray.generate(family, 500, density, directed, seed))


@pytest.mark.parametrize("family", FAMILIES)
@given(nodes=st.integers(1, 60), fill=st.floats(0, 1), directed=st.booleans(), seed=seeds)
def test_the_edge_count_is_exact_at_any_density(family, nodes, fill, directed, seed):
    edges = round(fill**2 * (nodes * (nodes - 1) // 2))
    net = netfray.generate(family, nodes, edges / nodes, directed, seed)
    twin = to_networkx(net, loops=True)
    assert (len(twin), twin.number_of_edges(), nx.number_of_selfloops(twin)) == (nodes, edges, 0)
    assert net.directed == directed


@pytest.mark.parametrize("family", FAMILIES)
def test_the_seed_decides_the_network_and_ids_carry_no_structure(family):
    first, again, other = (netfray.generate(family, 500, 3, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.edges, again.edges)
    assert not np.array_equal(first.edges, other.edges)
    assert np.mean(np.diff(first.edges) <= 2) < 0.05
    assert first.edges.mean() == pytest.approx(250, abs=60)


def test_random_degrees_are_poisson():
    assert netfray.generate("er", 20_000, 4).degrees.var() == pytest.approx(8, rel=0.05)


def test_preferential_attachment_follows_its_degree_law():
    """The share of degree k is 2m(m + 1) / (k(k + 1)(k + 2))."""
    shares = np.bincount(netfray.generate("ba", 20_000, 3).degrees) / 20_000
    assert shares[3:6] == pytest.approx([24 / 60, 24 / 120, 24 / 210], abs=0.01)


def test_onion_networks_keep_the_scale_free_degrees_and_are_more_assortative():
    plain, onion = graph("sf", 4), graph("os", 4)
    assert nx.degree_histogram(plain) == nx.degree_histogram(onion)
    assert max(dict(plain.degree).values()) > 200
    assert nx.degree_assortativity_coefficient(onion) > nx.degree_assortativity_coefficient(plain)


def test_small_worlds_start_from_a_ring():
    assert nx.is_isomorphic(graph("sw_nw", 2), nx.circulant_graph(500, [1, 2]))
    assert min(dict(graph("sw_nw", 3).degree).values()) == 4
    assert min(dict(graph("sw_ws", 3).degree).values()) < 4
    assert nx.average_clustering(graph("sw_ws", 3)) > 0.15


def test_a_snapback_network_is_a_chain_with_backward_arcs():
    assert nx.is_isomorphic(graph("qs", 499 / 500, True), nx.path_graph(500, nx.DiGraph))
    net = netfray.generate("qs", 500, 4, directed=True)
    assert max(max(row.values()) for _, row in nx.all_pairs_shortest_path_length(to_networkx(net))) == 499


@pytest.mark.parametrize(("family", "nodes", "edges", "length"), [("rt", 100, 197, 3), ("rh", 102, 126, 6)])
def test_every_arc_of_the_glued_families_lies_on_a_directed_cycle(family, nodes, edges, length):
    twin = to_networkx(netfray.generate(family, nodes, edges / nodes, directed=True))
    assert {nx.shortest_path_length(twin, head, tail) + 1 for tail, head in twin.edges} == {length}


@pytest.mark.parametrize("seed", range(8))
def test_all_nodes_of_a_regular_network_are_alike(seed):
    assert set(netfray.generate("regular", 512, 3, seed=seed).degrees) == {6}


@pytest.mark.parametrize("seed", range(4))
def test_roads_are_planar_and_connected_and_most_nodes_only_continue_one(seed):
    roads = graph("road", 1.05, seed=seed)
    assert nx.is_planar(roads) and nx.is_connected(roads)
    assert nx.degree_histogram(roads)[2] > 400


@pytest.mark.parametrize("seed", range(4))
def test_layers_link_only_to_their_neighbours(seed):
    assert nx.is_bipartite(graph("layered", 2.1, seed=seed))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("bush", 10, 1), "choose from er, ba"),
        (("er", 10, 5), "from 0 to 4.5"),
        (("er", 10, float("nan")), "edges_per_node"),
        (("er", 0, 1), "at least 1"),
        (("er", 10**10, 1), "limit"),
    ],
)
def test_an_impossible_network_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        netfray.generate(*arguments)


def test_a_lower_exponent_makes_larger_hubs():
    steep, flat = (static_scale_free(2000, 6000, exponent).degrees.max() for exponent in (3, 2.154))
    assert flat > 3 * steep


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: netfray.generate("er", 50, 3, seed=seed),
        lambda seed: ws_flex(50, 6, 0.5, seed),
        lambda seed: static_scale_free(50, 150, 2.5, seed),
    ],
)
def test_a_seed_may_be_a_generator_or_none(draw):
    rng = np.random.default_rng(7)
    assert np.array_equal(draw(rng).edges, draw(7).edges)
    assert not np.array_equal(draw(rng).edges, draw(7).edges)
    assert not np.array_equal(draw(None).edges, draw(None).edges)
    with pytest.raises(InputError, match="seed"):
        draw(-1)
