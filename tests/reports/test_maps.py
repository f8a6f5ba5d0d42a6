"""Where the map puts nodes, what it leaves out of a large network, and the states that it plays."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from assessments import assessed, supplied
from samples import SHAPES, from_networkx
from scipy.spatial.distance import pdist

import netfray
from netfray.reports.maps import springs, view
from netfray.reports.maps.playback import Playback, nodes_to_show, telling_steps
from netfray.reports.maps.style import State
from netfray.reports.maps.view import view_of

NO_NODES = np.empty(0, int)


def points_of(net, seed=0):
    return view_of(net, NO_NODES, seed).points


def distances(points):
    return pdist(np.column_stack([points.real, points.imag]))


def placed(places, columns):
    graph = nx.path_graph(len(places))
    nx.set_node_attributes(graph, pd.DataFrame(places, columns=columns).to_dict("index"))
    return netfray.as_network(graph, position=columns)


def plays_of(assessment):
    shown = view_of(assessment.net, nodes_to_show(assessment), 0)
    return {play.title: play for play in Playback(assessment, shown).plays()}


@pytest.mark.parametrize("graph", SHAPES)
def test_every_node_gets_a_point_of_its_own(graph):
    points = points_of(from_networkx(graph))
    assert np.isfinite(points).all() and (distances(points) > 1e-4).all()


def test_a_lattice_is_drawn_unfolded():
    graph = nx.grid_2d_graph(25, 20)
    drawn, true = distances(points_of(from_networkx(graph))), pdist(list(graph))
    assert np.corrcoef(drawn, true)[0, 1] > 0.98


def test_the_mesh_gives_the_pushes_that_all_pairs_would():
    points = np.random.default_rng(0).normal(size=(1500, 2)) @ [1, 1j]
    exact = [np.sum(1 / (point - np.delete(points, node)).conj()) for node, point in enumerate(points)]
    assert np.median(np.abs(springs._pushes(points) - exact) / np.abs(exact)) < 0.05


def test_one_seed_gives_one_picture():
    net = from_networkx(nx.barabasi_albert_graph(300, 2, seed=0))
    assert (points_of(net, 1) == points_of(net, 1)).all() and (points_of(net, 1) != points_of(net, 2)).any()


def test_many_small_components_leave_the_main_one_most_of_the_map():
    points = points_of(from_networkx(nx.disjoint_union_all([nx.grid_2d_graph(8, 6), *[nx.path_graph(2)] * 500])))
    assert np.ptp(points[:48].real) > 0.5
    assert points[48:].real.min() > points[:48].real.max()


def test_a_food_web_is_drawn_by_trophic_level():
    web = nx.DiGraph([(0, 3), (1, 3), (1, 4), (2, 4), (3, 5), (4, 5), (1, 5)])
    net = netfray.Network.from_edges(list(web.edges), directed=True)
    heights = points_of(net).imag
    assert (heights[net.edges[:, 1]] > heights[net.edges[:, 0]]).all()


def test_a_two_mode_web_is_drawn_in_two_rows():
    heights = points_of(netfray.as_network(nx.complete_bipartite_graph(3, 5))).imag
    assert np.ptp(heights[:3]) == np.ptp(heights[3:]) == 0 and heights[0] != heights[3]


@pytest.mark.parametrize(
    "net",
    [
        placed([(10, 59.5), (12, 59.5), (10, 60.5)], ("lon", "lat")),
        placed([(59.5, 10), (59.5, 12), (60.5, 10)], ("lat", "lon")),
        placed([(179, 59.5), (-179, 59.5), (179, 60.5)], ("lon", "lat")),
        placed([(500, 70), (503, 70), (500, 73)], ("x", "y")),
    ],
)
def test_a_square_on_the_ground_is_square_on_the_map(net):
    """At 60 degrees north, a degree of longitude is half as long as one of latitude."""
    assert points_of(net) == pytest.approx([0, 1, 1j])


def test_a_node_without_a_position_is_drawn_on_its_neighbour_and_the_caption_says_so():
    shown = view_of(placed([(0, 0), (1, 1), (np.nan, np.nan)], ("x", "y")), NO_NODES, 0)
    assert shown.points[2] == shown.points[1] and "1 node without" in shown.caption


def test_positions_that_all_coincide_give_way_to_a_layout():
    assert (distances(points_of(placed([(0, 0)] * 4, ("x", "y")))) > 0).all()


def test_a_large_network_is_reduced_without_falling_apart(monkeypatch):
    monkeypatch.setattr(view, "MOST_NODES", 150)
    monkeypatch.setattr(view, "MOST_LINES", 200)
    shown = view_of(from_networkx(nx.grid_2d_graph(30, 30)), np.array([7, 899]), 0)
    graph = nx.Graph(shown.lines.tolist())
    assert (len(graph), graph.size(), nx.is_connected(graph)) == (150, 200, True)
    assert {7, 899} <= set(shown.nodes) and "150 of the 900 nodes" in shown.caption


def test_the_steps_crowd_where_the_curve_falls():
    steps = telling_steps(np.exp(-np.arange(10_001) / 50), 100)
    assert (steps[0], steps[-1]) == (0, 10_000) and np.count_nonzero(steps < 200) > 35


def test_each_frame_shows_what_networkx_finds():
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=0)
    assessment = assessed(graph)
    play, order = plays_of(assessment)["Degree attack"], assessment.attacks["degree"].order
    for frame in play.frames:
        left = graph.subgraph(order[frame.step :].tolist())
        working = set(np.flatnonzero(frame.states == State.WORKING))
        assert set(np.flatnonzero(frame.states == State.REMOVED)) == set(order[: frame.step])
        assert working in list(nx.connected_components(left))
        assert len(working) == max(map(len, nx.connected_components(left))) == round(40 * play.curve[frame.step])


def test_customers_are_cut_off_or_short_once_the_larger_source_is_gone():
    [*_, last] = plays_of(assessed(supplied(nx.path_graph(7), {0: 1, 4: 9})))["Key nodes"].frames
    assert last.states.tolist() == [*[State.SHORT] * 4, State.REMOVED, *[State.CUT_OFF] * 2]


def test_a_cascade_that_a_link_sets_off_is_played_from_that_link():
    assessment = assessed(nx.cycle_graph(6), "edge_load")
    frames, cascade = plays_of(assessment)["Cascade"].frames, assessment.cascade
    ends = assessment.net.links[cascade.trigger].tolist()
    assert frames[1].lost_lines.tolist() == [ends] and "link between nodes {} and {}".format(*ends) in frames[1].caption
    assert len(frames[-1].lost_lines) == cascade.outcome.edges.state.isin(["removed", "failed"]).sum() > 1


def test_a_cascade_is_played_round_by_round():
    play = plays_of(assessed(nx.DiGraph([(0, 1), (1, 2), (3, 4)]), "dependency", provider="source"))["Cascade"]
    assert [frame.counts[State.FAILED] for frame in play.frames] == [0, 0, 1, 2]
    assert play.curve == pytest.approx([1, 0.8, 0.6, 0.4])
