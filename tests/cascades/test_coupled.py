import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layers import couple, layer_pairs, mutual_groups, random_layer
from samples import SHAPES, from_networkx, seeds

from netfray import InputError, Network
from netfray.cascades import coupled
from netfray.cascades.losses import Left, Loss, component_totals
from netfray.cascades.mechanism import Cascade, Settings
from netfray.networks.naming import Naming


class Plain(Cascade):
    """The same model without any of its shortcuts."""

    def __init__(self, cascade):
        self.net, self.cascade = cascade.net, cascade

    def next_failures(self, left):
        return self.cascade.next_failures(left)


def largest(cascade, left):
    return component_totals(left.components(cascade.net)).max(initial=0)


def groups_by_label(cascade):
    component_of = cascade.intact.components(cascade.net)
    return {frozenset(cascade.net.labels[component_of == component].tolist()) for component in component_of}


def assert_shortcuts_are_exact(cascade, of_edges, rng):
    plain = Plain(cascade)
    np.testing.assert_equal(cascade.intact, plain.intact)
    items = rng.permutation(len(plain.intact.of(of_edges)))
    order = items[: rng.integers(len(items) // 2, len(items) + 1)]
    np.testing.assert_equal(cascade.along(order, of_edges), plain.along(order, of_edges))
    found, expected = (list(model.failures_after_each(of_edges, items)) for model in (cascade, plain))
    np.testing.assert_equal(found, expected)


@given(layer_pairs(), seeds)
def test_the_components_that_are_left_are_the_mutually_connected_ones(layers, seed):
    first, second = layers
    rng, cascade = np.random.default_rng(seed), couple(first, second)
    loss = Loss(*(np.flatnonzero(rng.random(count) < 0.1) for count in (first.num_nodes, first.num_links)))
    left = cascade.after(loss)
    expected = mutual_groups(np.delete(first.links, loss.links, 0), second.edges, first.num_nodes, loss.nodes)
    found, expected = left.components(first)[left.nodes], expected[left.nodes]
    np.testing.assert_equal(found[:, None] == found, expected[:, None] == expected)


@given(layer_pairs(), st.booleans(), seeds)
def test_the_shortcuts_give_what_round_after_round_gives(layers, of_edges, seed):
    assert_shortcuts_are_exact(couple(*layers), of_edges, np.random.default_rng(seed))


@pytest.mark.parametrize("of_edges", [False, True])
@pytest.mark.parametrize("graph", SHAPES)
def test_the_shortcuts_are_exact_on_special_shapes_and_across_batches(graph, of_edges, monkeypatch):
    monkeypatch.setattr(coupled, "BATCH", 3)
    net, rng = from_networkx(graph), np.random.default_rng(0)
    shuffled = Network.from_edges(rng.permutation(net.num_nodes)[net.edges], net.num_nodes)
    for layer in (net, shuffled):
        assert_shortcuts_are_exact(couple(net, layer), of_edges, rng)


@given(layer_pairs(), seeds)
def test_the_attack_by_degree_always_takes_a_highest_degree_of_what_is_left(layers, seed):
    cascade, net = couple(*layers), layers[0]
    may_go = np.random.default_rng(seed).random(net.num_nodes) < 0.8
    order, left = cascade.degree_order(may_go, seed), cascade.intact
    assert sorted(order) == np.flatnonzero(may_go).tolist()
    for node in order:
        degrees = Network.from_edges(net.links[left.links], net.num_nodes, net.directed).degrees
        assert degrees[node] == degrees[may_go & left.nodes].max()
        left = cascade.after(Loss.of(False, [node]), left)


def test_the_attack_by_degree_breaks_ties_evenly():
    cascade = couple(nx.cycle_graph(4), nx.complete_graph(4))
    firsts = [cascade.degree_order(np.ones(4, bool), seed)[0] for seed in range(400)]
    assert np.bincount(firsts) == pytest.approx([100] * 4, abs=30)


def test_a_failure_passes_back_and_forth_between_the_layers():
    # Without x, the second layer has a apart. Then b hangs on nothing in the first, and so c in the second.
    first, second = nx.Graph(["xa", "ab", "ac", "cd", "de"]), nx.Graph(["xa", "xd", "bd", "bc", "de"])
    cascade = couple(first, second)
    net = cascade.net
    start = cascade.intact.without(net, Loss.of(False, [net.labels.tolist().index("x")]))
    rounds = [sorted("".join(ends) for ends in net.labels[net.links[left.links]]) for left in cascade.rounds(start)]
    assert rounds == [["cd", "de"], ["de"]]


def test_large_random_layers_have_the_mutual_component_and_the_threshold_of_the_theory():
    nodes, rng = 100_000, np.random.default_rng(1)
    cascade = couple(random_layer(nodes, 4, rng), random_layer(nodes, 4, rng))
    assert largest(cascade, cascade.intact) / nodes == pytest.approx(0.956960, abs=0.003)
    link_steps = cascade.along(rng.permutation(nodes), of_edges=False).links
    collapse = 1 + np.bincount(link_steps)[1:].argmax()
    assert 4 * (1 - collapse / nodes) == pytest.approx(2.455407, abs=0.03)


@pytest.mark.parametrize(
    ("name", "nodes", "published"),
    [("aarhus", 61, 0.114754), ("celegans", 279, 0.162085), ("fb-tw", 1043, 0.318746), ("human", 18222, 0.027227)],
)
def test_multidismantlers_orders_give_its_published_scores(reference_data, name, nodes, published):
    folder = reference_data / "coupled"
    layers = [Network.from_edges(np.loadtxt(folder / f"{name}-{layer}.txt.gz", int), nodes) for layer in "ab"]
    cascade, order = couple(*layers), np.loadtxt(folder / f"{name}-order.txt", int)
    timeline = cascade.along(order, of_edges=False)
    sizes = [largest(cascade, Left(timeline.nodes > step, timeline.links > step)) for step in range(len(order) + 1)]
    assert sum(sizes[1:]) / (nodes * sizes[0]) == pytest.approx(published, abs=1e-6)


def test_layers_are_matched_by_label_whatever_their_order():
    first = Network.from_edges([(0, 1), (1, 2), (2, 3)], labels=list("abcd"))
    second = Network.from_edges([(0, 1), (2, 3)], labels=list("dcab"))
    assert groups_by_label(couple(first, second)) == {frozenset("ab"), frozenset("cd")}


def test_a_number_matches_the_text_that_spells_it():
    numbers, texts = nx.path_graph([1, 2, 10]), nx.Graph([("10", "2"), ("1", "other")])
    assert groups_by_label(couple(numbers, texts)) == {frozenset([1]), frozenset([2, 10])}
    assert frozenset(["2", "10"]) in groups_by_label(couple(texts, numbers))


def test_two_unicode_forms_of_a_letter_match():
    first, second = nx.path_graph(["Bonn", "K\u00f6ln"]), nx.path_graph(["Bonn", "Ko\u0308ln"])
    assert groups_by_label(couple(first, second)) == {frozenset(first)}


def test_an_equal_label_goes_before_one_that_is_only_spelled_alike():
    first, second = nx.complete_graph([1, 2, 3]), nx.Graph([(1, 2), ("1", 3)])
    assert groups_by_label(couple(first, second)) == {frozenset([1, 2]), frozenset([3])}


def test_a_node_that_only_one_layer_has_joins_and_connects_nothing():
    alone = {frozenset("a"), frozenset("b")}
    assert groups_by_label(couple(nx.path_graph("axb"), nx.path_graph("ab"))) == alone | {frozenset("x")}
    assert groups_by_label(couple(nx.path_graph("ab"), nx.path_graph("axb"))) == alone


def test_labels_of_one_layer_alone_get_one_remark(caplog):
    couple(nx.path_graph(4), nx.path_graph(4))
    assert not caplog.messages
    couple(nx.path_graph(4), nx.path_graph(range(1, 6)))
    assert caplog.messages == [
        "the first layer has 1 node that the other lacks, like the node 0; "
        "the second layer has 2 nodes that the other lacks, like the node 4; "
        "such a node joins no group and connects nothing"
    ]


def test_layers_that_cannot_be_matched_are_refused():
    with pytest.raises(InputError, match="no label in common: one has the node 'a', and the other the node 0"):
        couple(nx.path_graph("abc"), nx.path_graph(3))
    with pytest.raises(InputError, match="several nodes have the label 'a'"):
        couple(nx.path_graph("abc"), Network.from_edges([(0, 1)], labels=["a", "a"]))
    with pytest.raises(InputError, match="needs the second network as layer="):
        coupled.Coupled(Naming(nx.path_graph(3)), Settings())
