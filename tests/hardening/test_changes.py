import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netfray
from netfray.hardening.attackers import Attacker, Defence, carried_over
from netfray.hardening.changes import Additions, NewLinks, Swaps
from netfray.hardening.judging import Judge
from netfray.hardening.threat import Threat


def streets(ids=None):
    """Four corners of a 3 by 4 rectangle, and three of its sides with lengths in another unit."""
    return netfray.Network.from_edges(
        [(1, 0), (1, 2), (3, 2)],
        labels=list("abcd"),
        ids=ids,
        edge_attributes=pd.DataFrame({"metres": [3000, 4000, 3000], "lanes": [1, 2, 4], "name": list("xyz")}),
        node_attributes=pd.DataFrame({"east": [0, 3, 3, 0], "north": [0, 0, 4, 4]}),
    ).with_roles(length="metres", strength="lanes", position=("east", "north"))


def rows(net, *columns):
    return sorted(net.edge_table[["source", "target", *columns]].itertuples(index=False, name=None))


@pytest.mark.parametrize("suffix", ["csv", "graphml", "parquet"])
@pytest.mark.parametrize("ids", [None, ["new1", "L2", "L3"], [0, 0, 0]])
def test_new_links_get_values_for_the_roles_and_survive_a_file(ids, suffix, tmp_path):
    net = Additions(streets(ids), NewLinks(np.array([(0, 2), (3, 2)]))).network_after(2)
    expected = [("a", "c", 5000, 2), ("b", "a", 3000, 1), ("b", "c", 4000, 2), *[("d", "c", 3000, 4)] * 2]
    assert rows(net, "metres", "lanes") == expected
    assert net.to_networkx().number_of_edges() == 5
    netfray.write(net, tmp_path / f"streets.{suffix}")
    again = netfray.read(tmp_path / f"streets.{suffix}")
    assert (rows(again, "metres", "lanes"), again.roles) == (expected, net.roles)


def test_a_candidates_own_values_and_id_are_kept():
    given = pd.DataFrame({"id": ["P1", "P2"], "metres": [7.0, np.nan], "owner": ["us", "them"]}, index=[5, 3])
    net = Additions(streets(), NewLinks(np.array([(0, 2), (0, 3)]), attributes=given)).network_after(2)
    assert rows(net, "id", "metres", "owner")[:2] == [("a", "c", "P1", 7, "us"), ("a", "d", "P2", 4000, "them")]


def test_a_moved_link_keeps_its_id_and_attributes_and_is_measured_again():
    swaps = Swaps(streets(["L1", "L2", "L3"]), np.array([(0, 1, 3, 2), (0, 2, 1, 3)]))
    assert rows(swaps.network_after(1), "id", "metres", "name") == [
        ("b", "c", "L2", 4000, "y"),
        ("c", "a", "L1", 5000, "x"),
        ("d", "b", "L3", 5000, "z"),
    ]
    assert swaps.table().iloc[0].tolist() == ["L1", "a", "b", "c", "L3", "d", "c", "b"]
    assert swaps.table().id_1.tolist() == ["L1", "L1"]


def test_a_link_that_is_listed_twice_moves_whole():
    net = netfray.Network.from_edges(
        [(0, 1), (1, 0), (2, 3), (4, 4)], edge_attributes=pd.DataFrame({"x": [1, 1, 2, 3]})
    )
    assert rows(Swaps(net, np.array([(0, 1, 2, 3)])).network_after(1), "x") == [(0, 3, 1), (2, 1, 2), (4, 4, 3)]


def test_an_order_of_links_is_carried_over_by_its_pairs():
    old, new = (netfray.Network.from_edges(edges) for edges in ([(0, 1), (1, 2), (2, 3)], [(0, 1), (0, 3), (2, 3)]))
    order = carried_over(Threat(against="edge_search"), np.array([2, 1, 0]), old, new)
    assert new.links[order].tolist() == [[0, 3], [2, 3], [0, 1]]


@pytest.mark.parametrize("against", ["search", "degree", "edge_search"])
def test_changes_that_do_harm_are_dropped(against):
    """Two chords strengthen a ring, and the later changes take it apart."""
    ring = [(node, (node + 1) % 12) for node in range(12)]
    states = [ring, [*ring, (0, 6)], [*ring, (0, 6), (3, 9)], ring[1:], ring[::2]]
    defences = [Defence(netfray.Network.from_edges(edges, 12)) for edges in states]
    threat = Threat("pairs", against)
    assert Judge(threat, defences.__getitem__, effort=1).worthwhile(4, seed=1) == 2
    assert Judge(threat, [defences[0], defences[3]].__getitem__, effort=1).worthwhile(1, seed=1) == 0


def test_a_costly_attack_is_exact_if_the_work_allows_and_else_sampled():
    net, threat = netfray.as_network(nx.gnm_random_graph(600, 1200, seed=1)), Threat(against="betweenness")
    exact, sampled = Attacker.within(threat, net, 1.5e8), Attacker.within(threat, net, 3e7)
    assert (exact.is_sampled, sampled.is_sampled) == (False, True)
    expected = netfray.summary(net, "betweenness", runs=exact.runs, seed=1).R
    assert exact.attack(Defence(net), seed=1).score == pytest.approx(expected)
    assert sampled.attack(Defence(net), seed=1).score == pytest.approx(expected, rel=0.1)
