"""The rounds, the record and the measures that all cascades share, with a toy model that is also run in NetworkX."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recomputation import grids, link_of, multigraph, parts, plain_measures

import netfray
from netfray.cascades.catalogue import CASCADES
from netfray.cascades.losses import Loss
from netfray.cascades.mechanism import Cascade


class Toy(Cascade):
    """A node fails once it has lost two links. If `needs` is "links", a link of 3 mw fails once an end has lost one."""

    takes = ("needs",)

    def __init__(self, naming, settings):
        super().__init__(naming, settings)
        self.is_weak = (self.net.edge_table.mw[: self.net.num_links] == 3).to_numpy() & (settings.needs == "links")

    def next_failures(self, left):
        lost = np.bincount(self.net.links[~left.links].ravel(), minlength=self.net.num_nodes)
        links = left.links & self.is_weak & (lost[self.net.links] > 0).any(axis=1)
        return Loss(np.flatnonzero(left.nodes & (lost >= 2)), np.flatnonzero(links))


@pytest.fixture(autouse=True, scope="module")
def toy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(CASCADES, "toy", Toy)
        yield


def plain_rounds(graph, intact, needs):
    """Run the toy model in place, and return a copy of the graph after each round."""
    states = []
    while True:
        lost = {node: intact.degree[node] - graph.degree[node] for node in graph}
        nodes = [node for node in graph if lost[node] >= 2]
        links = [
            (u, v, key)
            for u, v, key, mw in graph.edges(keys=True, data="mw")
            if needs == "links" and mw == 3 and u != v and lost[u] + lost[v]
        ]
        if not nodes and not links:
            return states
        graph.remove_edges_from(links)
        graph.remove_nodes_from(nodes)
        states.append(graph.copy())


def remove(graph, net, item, of_edges):
    if of_edges:
        graph.remove_edges_from([link_of(net, item)])
    else:
        graph.remove_nodes_from([item])


def expected(graph, intact):
    return plain_measures(graph, intact) | {"surviving": len(graph) / len(intact)}


NEEDS, SEEDS = st.sampled_from(["nodes", "links"]), st.integers(0, 2**32)
MEASURES = ["surviving", "served", "largest_component", "connectivity", "pairs", "components", "controllability"]


@given(grids(), NEEDS, SEEDS)
def test_a_failure_records_each_round(net, needs, seed):
    first = np.random.default_rng(seed).integers(net.num_nodes)
    outcome = netfray.fail(net, [first], measures=[*MEASURES, "efficiency"], cascade="toy", needs=needs)
    intact, graph = multigraph(net), multigraph(net)
    graph.remove_node(first)
    states = [graph.copy(), *plain_rounds(graph, intact, needs)]

    assert outcome.summary.to_dict() == pytest.approx(expected(graph, intact))
    assert len(outcome.rounds) == len(states)
    for state, (_, row) in zip(states, outcome.rounds.drop(columns=["nodes", "links"]).iterrows(), strict=True):
        assert row.to_dict() == pytest.approx({name: expected(state, intact)[name] for name in row.index})

    def is_supplied(state, node):
        return any(node in part and any(state.nodes[other]["plant"] for other in part) for part in parts(state))

    for node in outcome.nodes.itertuples():
        if node.label not in graph:
            assert node.state == ("removed" if node.label == first else "failed")
            assert node.round == sum(node.label in state for state in states)
        elif node.state == "cut_off":
            assert node.round == sum(is_supplied(state, node.label) for state in states)
        else:
            assert node.round is pd.NA
    for row, link in outcome.edges.iterrows():
        standing = sum(state.has_edge(*link_of(net, row)) for state in states)
        assert (link.state in ("removed", "failed")) == (standing < len(states))
        assert standing == len(states) or link["round"] == standing


@given(grids(most_nodes=9), NEEDS, st.booleans())
def test_each_single_loss_equals_its_own_cascade(net, needs, of_edges):
    table = netfray.contingencies(
        net, "edges" if of_edges else "nodes", [*MEASURES, "efficiency"], cascade="toy", needs=needs
    )
    intact = multigraph(net)
    assert table.largest_component.is_monotonic_increasing
    for item, row in table.iterrows():
        graph = intact.copy()
        remove(graph, net, item, of_edges)
        nodes = len(graph)
        plain_rounds(graph, intact, needs)
        assert row[list(table.attrs["intact"])].to_dict() == pytest.approx(expected(graph, intact))
        assert row.failed_nodes == nodes - len(graph)


@given(grids(most_nodes=9), NEEDS, st.booleans(), SEEDS)
def test_an_own_order_is_followed_as_it_is(net, needs, of_edges, seed):
    order = np.random.default_rng(seed).permutation(net.num_links if of_edges else net.num_nodes)
    points = np.linspace(0, 1, 50)
    curves = netfray.attack(
        net, order, [*MEASURES, "efficiency"], edges=of_edges, points=points, cascade="toy", needs=needs
    )
    intact, graph = multigraph(net), multigraph(net)
    for step, row in curves[[*MEASURES, "efficiency"]].iterrows():
        assert row.to_dict() == pytest.approx(expected(graph, intact))
        if step < len(order):
            remove(graph, net, order[step], of_edges)
            plain_rounds(graph, intact, needs)


SCORERS = {
    "random": lambda graph: dict.fromkeys(graph, 0),
    "degree": lambda graph: dict(graph.degree),
    "betweenness": lambda graph: nx.betweenness_centrality(graph, normalized=False),
}


@given(grids(), st.sampled_from([None, "nodes", "links"]), st.sampled_from(list(SCORERS)), SEEDS)
def test_an_attack_takes_the_best_of_what_is_left_within_its_reach(net, needs, by, seed):
    net = replace(net, roles=net.roles._replace(length=None))
    among = np.random.default_rng(seed).permutation(net.num_nodes)[: 1 + seed % net.num_nodes]
    curves, _, order = netfray.simulate(net, by, MEASURES, seed=seed, among=among, cascade=needs and "toy", needs=needs)
    intact, graph = multigraph(net), multigraph(net)
    for step, row in curves[MEASURES].iterrows():
        assert row.to_dict() == pytest.approx({name: expected(graph, intact)[name] for name in MEASURES})
        if step < len(order):
            simple = nx.DiGraph(graph) if net.directed else nx.Graph(graph)
            simple.remove_edges_from(list(nx.selfloop_edges(simple)))
            scores = SCORERS[by](simple)
            assert order[step] in among
            assert scores[order[step]] == pytest.approx(max(scores[node] for node in among if node in graph))
            graph.remove_node(order[step])
            if needs:
                plain_rounds(graph, intact, needs)
    assert not set(among) & set(graph) or len(order) == net.num_nodes
    assert curves.fraction.to_numpy() == pytest.approx(np.arange(len(curves)) / len(among))


def test_r50_and_the_area_by_hand(monkeypatch):
    """Each leaf has a double link to the hub, so the hub goes with the first leaf, and takes the other with it."""
    monkeypatch.setattr(Toy, "measure", "surviving")
    lines = pd.DataFrame({"id": list("vwxyz"), "source": list("aabbc"), "target": list("hhhhd"), "mw": 1})
    curves, summary, _ = netfray.simulate(lines, list("acdbh"), cascade="toy")
    assert curves.surviving.tolist() == [1, 0.4, 0.2, 0, 0]
    assert (summary.R50, summary.area) == pytest.approx((0.2, (0.5 + 0.4 + 0.2) / 5))


def test_a_function_scores_the_graph_that_the_cascades_left():
    graph, seen = nx.cycle_graph("abcdef"), []
    nx.set_edge_attributes(graph, 1, "mw")

    def earliest_letter(left):
        seen.append("".join(sorted(left)))
        return {node: -ord(node) for node in left}

    order = netfray.simulate(graph, earliest_letter, among=list("ace"), cascade="toy").order
    assert (order.tolist(), seen) == (["a", "c", "e"], ["abcdef", "bcdef", "def"])


def test_a_function_still_decides_once_no_link_is_left():
    order = netfray.simulate(nx.star_graph(8), lambda left: {node: -node for node in left}, among=range(8)).order
    assert order.tolist() == list(range(8))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cascade": "flood"}, "unknown cascade 'flood'; choose from"),
        ({"layer": nx.path_graph(3)}, "layer= goes with cascade='coupled'"),
        ({"cascade": "toy", "layer": nx.path_graph(3)}, "layer= goes with cascade='coupled'"),
        ({"by": "pagerank", "among": [0], "batch": 0}, "batch must be a whole number"),
        ({"among": []}, "names nothing to remove"),
        ({"by": [0, 1], "among": [0]}, "something that among= does not name"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(keywords, message):
    with pytest.raises(netfray.InputError, match=message):
        netfray.attack(nx.path_graph(3), **keywords)
