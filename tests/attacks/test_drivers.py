"""Undirected driver nodes against the whole spectrum."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import from_networkx, networks, on_every_shape, seeds

import netfray
from netfray import Network
from netfray.attacks.control import driver_nodes, driver_nodes_within, drivers_along, eigenvalues, modular
from netfray.attacks.control.forcing import forced_pairs
from netfray.attacks.control.multiplicities import from_ranks
from netfray.attacks.control.rank import leading_ranks
from netfray.attacks.control.undirected import EdgeAttack, NodeAttack, TooMuchWorkError

GOLDEN = (1 + 5**0.5) / 2
LOW_PRIME = 2**31 - 2019


def dense(net):
    matrix = net.matrix().toarray()
    matrix[net.loops, net.loops] = 1
    return matrix


def spectra_along(net, order, of_edges, steps=None):
    for step in range(len(order) + of_edges) if steps is None else steps:
        if of_edges:
            matrix, (tails, heads) = dense(net), net.edges[order[:step]].T
            matrix[tails, heads] = matrix[heads, tails] = 0
        else:
            matrix = dense(net)[np.ix_(order[step:], order[step:])]
        yield np.linalg.eigvalsh(matrix)


def copies(spectrum, value):
    return np.count_nonzero(abs(spectrum - value) < 1e-9)


def most_copies(spectrum):
    return (abs(spectrum[:, None] - spectrum) < 1e-9).sum(axis=1).max(initial=0)


def random_order(net, of_edges, seed):
    return np.random.default_rng(seed).permutation(net.num_edges if of_edges else net.num_nodes)


def many(graph, count):
    return nx.disjoint_union_all([graph] * count)


def with_loops(graph):
    return nx.Graph([*graph.edges, *((node, node) for node in graph)])


def spider(legs, length):
    return nx.Graph(
        edge for leg in range(legs) for edge in nx.utils.pairwise(["hub", *((leg, place) for place in range(length))])
    )


@given(value=st.integers(0, 2**64 - 1), prime=st.sampled_from([modular.PRIME, LOW_PRIME]))
def test_modular_arithmetic_is_pythons(value, prime):
    assert modular.reduced(np.uint64(value), prime) == value % prime
    if value % prime:
        assert modular.inverse(value % prime, prime) == pow(value, -1, prime)


@pytest.mark.parametrize("prime", [modular.PRIME, LOW_PRIME])
@given(net=networks(), seed=seeds)
def test_leading_ranks_are_numpys_for_any_diagonal(prime, net, seed):
    net = net.undirected()
    diagonal = np.random.default_rng(seed).integers(-1, 2, net.num_nodes)
    matrix = net.matrix().toarray() + np.diag(diagonal)
    expected = [np.linalg.matrix_rank(matrix[:size, :size]) for size in range(1, net.num_nodes + 1)]
    assert leading_ranks(net.edges, diagonal % prime, prime).tolist() == expected


@on_every_shape()
@given(net=networks())
def test_zero_forcing_bounds_every_eigenvalue_but_zero(net):
    net = net.undirected()
    spectrum = np.linalg.eigvalsh(dense(net))
    pairs = forced_pairs(net.successors, eigenvalues.loop_flags(net))
    assert most_copies(spectrum[abs(spectrum) > 1e-9]) <= net.num_nodes - len(pairs)


@on_every_shape()
@given(net=networks())
def test_lanczos_counts_the_distinct_eigenvalues(net):
    net = net.undirected()
    expected = 1 + np.count_nonzero(np.diff(np.linalg.eigvalsh(dense(net))) > 1e-10)
    assert eigenvalues.count_distinct_eigenvalues(net, net.num_nodes + 1) == expected


@pytest.mark.parametrize("of_edges", [False, True])
@on_every_shape(seed=1)
@given(net=networks(), seed=seeds)
def test_ranks_give_the_usual_eigenvalues_and_never_too_many(of_edges, net, seed):
    net = net.undirected()
    order = random_order(net, of_edges, seed)
    spectra = list(spectra_along(net, order, of_edges))
    counts = from_ranks(EdgeAttack(net, order) if of_edges else NodeAttack(net, order))
    usual = [0, -1, 1] if len(net.loops) else [0, -1]
    assert counts[0] == most_copies(spectra[0]) == driver_nodes(net)
    for count, spectrum in zip(counts, spectra, strict=True):
        assert max(1, *(copies(spectrum, value) for value in usual)) <= count <= most_copies(spectrum)


@pytest.mark.parametrize("of_edges", [False, True])
@pytest.mark.parametrize(
    ("graph", "leader"),
    [
        (nx.complete_graph(45), -1),
        (with_loops(nx.star_graph(50)), 1),
        (many(nx.petersen_graph(), 6), 1),
        (nx.hypercube_graph(6), 0),
        (nx.line_graph(nx.random_regular_graph(5, 24, seed=1)), -2),
        (many(nx.path_graph(4), 20), GOLDEN),
        (many(nx.cycle_graph(5), 15), GOLDEN - 1),
        (many(nx.heawood_graph(), 4), 2**0.5),
        (nx.paley_graph(41).to_undirected(), (41**0.5 - 1) / 2),
        (spider(15, 6), 2 * np.cos(np.pi / 7)),
    ],
)
def test_the_intact_leader_is_followed_along_the_attack(graph, leader, of_edges):
    net = from_networkx(graph)
    order = random_order(net, of_edges, seed=1)
    steps = np.unique(np.geomspace(1, len(order), 40).astype(int)) - 1
    spectra = list(spectra_along(net, order, of_edges, steps))
    counts = drivers_along(net, order, of_edges)[steps]
    assert counts[0] == copies(spectra[0], leader) == most_copies(spectra[0])
    for count, spectrum in zip(counts, spectra, strict=True):
        assert max(1, *(copies(spectrum, value) for value in (leader, 0, -1))) <= count <= most_copies(spectrum)


def test_equal_components_lead_even_if_their_eigenvalues_have_no_short_polynomial():
    net = from_networkx(many(nx.random_regular_graph(5, 30, seed=2), 12))
    order = random_order(net, False, seed=1)
    expected = [most_copies(spectrum) for spectrum in spectra_along(net, order, False, range(8))]
    assert expected[0] == 12 and drivers_along(net, order, False)[:8].tolist() == expected


@pytest.mark.parametrize(
    ("graph", "drivers"),
    [
        (nx.complete_graph(20), 19),
        (nx.cycle_graph(101), 2),
        (nx.path_graph(100), 1),
        (nx.grid_2d_graph(12, 12), 12),
        (nx.grid_2d_graph(7, 7, periodic=True), 8),
        (nx.hypercube_graph(7), 35),
    ],
)
def test_intact_networks_have_their_known_driver_nodes(graph, drivers):
    net = from_networkx(graph)
    assert driver_nodes(net) == drivers
    assert netfray.curve(net, [], "controllability")[0] * net.num_nodes == pytest.approx(drivers)


@pytest.mark.parametrize(
    ("graph", "drivers"), [(nx.circulant_graph(101, [1, 2]), 2), (nx.line_graph(nx.complete_graph(12)), 66 - 12)]
)
def test_without_room_for_a_spectrum_the_count_is_marked_as_unproven(graph, drivers, monkeypatch):
    monkeypatch.setattr(eigenvalues, "MOST_SPECTRUM_WORK", 0)
    assert driver_nodes_within(from_networkx(graph), 1e9) == (drivers, False)


@pytest.mark.parametrize("by", ["random", "degree", "edge_random"])
@pytest.mark.parametrize("name", ["karate", "dolphins", "lesmis", "polbooks", "adjnoun", "football", "celegansneural"])
def test_bundled_networks_match_their_spectra_at_each_tenth_of_an_attack(name, by):
    net, of_edges = netfray.read(f"bundled:{name}").undirected(), by.startswith("edge")
    order = netfray.removal_order(net, by, seed=1)
    steps = np.arange(10) * len(order) // 10
    expected = [most_copies(spectrum) for spectrum in spectra_along(net, order, of_edges, steps)]
    assert drivers_along(net, order, of_edges)[steps].tolist() == expected


def test_netscience_is_led_by_its_cliques():
    net = netfray.read("bundled:netscience")
    order = netfray.removal_order(net, "random", seed=1)
    steps = [0, 400, 800, 1200]
    expected = [most_copies(spectrum) for spectrum in spectra_along(net, order, False, steps)]
    assert expected[0] == 674 and drivers_along(net, order, False)[steps].tolist() == expected


def test_a_network_without_edges_needs_a_driver_for_each_node():
    net = Network.from_edges([], nodes=50)
    assert drivers_along(net, np.empty(0, np.uint32), of_edges=True).tolist() == [50]
    assert drivers_along(net, np.arange(50), of_edges=False).tolist() == list(range(50, 0, -1))


@pytest.mark.parametrize("by", ["betweenness", "edge_betweenness"])
@pytest.mark.parametrize("graph", [nx.cycle_graph(200), nx.cycle_graph(112), nx.path_graph(159)])
def test_equal_pieces_that_the_attack_cuts_are_counted(graph, by):
    net, of_edges = from_networkx(graph), by.startswith("edge")
    order = netfray.removal_order(net, by, seed=1)
    expected = [most_copies(spectrum) for spectrum in spectra_along(net, order, of_edges, range(40))]
    assert drivers_along(net, order, of_edges)[:40].tolist() == expected


@pytest.mark.parametrize("of_edges", [False, True])
def test_a_limit_on_work_gives_the_same_curve_or_gives_up(of_edges):
    net = netfray.generate("er", 400, 3, seed=1)
    order = random_order(net, of_edges, seed=1)
    assert drivers_along(net, order, of_edges, 1e10).tolist() == drivers_along(net, order, of_edges).tolist()
    with pytest.raises(TooMuchWorkError):
        drivers_along(net, order, of_edges, 1e3)


def test_the_rank_of_a_large_forest_is_twice_its_matching():
    """Its rows are sparse, and reach across many thousands of columns."""
    tree = nx.random_labeled_tree(20_000, seed=1)
    matched = len(nx.bipartite.maximum_matching(tree))
    assert leading_ranks(from_networkx(tree).edges, np.zeros(20_000, np.int64))[-1] == matched
