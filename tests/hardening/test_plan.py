import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import test_cli

import netfray
from netfray import progress
from netfray.attacks.orders import ATTACKS

run = test_cli.run

REMEDIES = [{"add": 3}, {"rewire": 3}, {"fortify": 3}]
QUICK = 0.02


def club(kind=nx.Graph):
    """The karate club with names that are not in order, lengths, strengths and sources."""
    graph = kind(title="club")
    for node in reversed(range(34)):
        graph.add_node(f"n{node * 7 % 34}", need=1 + node % 3, source=30 * (node % 11 == 0))
    for first, second, weight in nx.karate_club_graph().edges(data="weight"):
        graph.add_edge(f"n{first * 7 % 34}", f"n{second * 7 % 34}", weight=weight)
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("remedy", [{"add": 3}, {"rewire": 5}], ids=str)
def test_the_listed_changes_give_the_network_and_their_scores_are_those_of_a_new_attack(remedy, kind):
    graph = club(kind)
    plan = netfray.harden(graph, **remedy, against="degree", effort=0.1)
    assert len(plan.changes)
    for change in plan.changes.itertuples():
        if "add" in remedy:
            graph.add_edge(change.source, change.target)
        else:
            graph.remove_edge(change.source_1, change.old_target_1)
            graph.remove_edge(change.source_2, change.old_target_2)
            graph.add_edges_from([(change.source_1, change.new_target_1), (change.source_2, change.new_target_2)])
        assert change.score == pytest.approx(netfray.summary(graph, "degree", runs=300, seed=5).R, abs=0.006)
    hardened = plan.network.to_networkx()
    assert list(hardened.nodes(data=True)) == list(graph.nodes(data=True)) and hardened.graph == graph.graph
    assert hardened.edges == graph.edges
    assert plan.scores.after["degree"] == plan.changes.score.iloc[-1] > plan.scores.before["degree"]


def test_the_table_agrees_with_summary_and_key_nodes():
    graph = club()
    plan = netfray.harden(graph, add=3, effort=0.3)
    assert list(plan.scores.index) == ["random", "degree", "betweenness", "search"]
    for column, net in (("before", graph), ("after", plan.network)):
        expected = [netfray.summary(net, by, runs=100).R for by in plan.scores.index[:3]]
        expected.append(netfray.key_nodes(net, "largest_component").attrs["score"])
        assert plan.scores[column].tolist() == pytest.approx(expected, rel=0.05)
    assert plan.changes.score.is_monotonic_increasing


@pytest.mark.parametrize("remedy", REMEDIES, ids=str)
def test_one_seed_gives_one_plan_on_any_number_of_cores_and_for_any_order_of_nodes(remedy, monkeypatch):
    plans, graph = [], club()
    for cores in (1, 3):
        monkeypatch.setattr("netfray.compute.cores", lambda cores=cores: cores)
        plans.append(netfray.harden(graph, **remedy, effort=QUICK, seed=4))
        graph = nx.Graph(sorted(graph.edges))
    pd.testing.assert_frame_equal(plans[0].changes, plans[1].changes)
    pd.testing.assert_frame_equal(plans[0].scores, plans[1].scores)


@pytest.mark.parametrize("remedy", REMEDIES, ids=str)
def test_progress_is_one_rising_count(remedy):
    reports = []
    with progress.listening(lambda *report: reports.append(report)):
        netfray.harden(club(), **remedy, effort=QUICK)
    stages, done = zip(*reports, strict=True)
    assert stages[0] == "choosing changes" and list(done) == sorted(done) and done[-1] == pytest.approx(1)


@pytest.mark.parametrize("against", ATTACKS)
def test_every_attack_can_be_the_threat(against):
    net = netfray.as_network(club(), strength="weight")
    plan = netfray.harden(net, fortify=2, against=against, effort=QUICK)
    assert len(plan.changes) == 2 and plan.scores.gain[against] > 0


@pytest.mark.parametrize("remedy", REMEDIES, ids=str)
def test_controllability_is_hardened_by_lowering_it(remedy):
    plan = netfray.harden(club(nx.DiGraph), **remedy, objective="controllability", against="degree", effort=0.1)
    before, after, gain = plan.scores.loc["degree", ["before", "after", "gain"]]
    expected = netfray.attack(club(nx.DiGraph), "degree", ["controllability"], runs=200).controllability.mean()
    assert before == pytest.approx(expected, rel=0.02) and gain == pytest.approx(before - after) and gain > 0


def test_the_objective_is_served_where_there_is_a_supply():
    net = netfray.as_network(club(), demand="need", supply="source")
    plan = netfray.harden(net, fortify=1, effort=QUICK)
    assert plan.objective == "served" and net.node_table.source[plan.changes.label[0]] > 0
    assert plan.network.roles == net.roles


def test_a_link_between_two_components_raises_pairs():
    """It is kept although the worst attack begins at one of its ends, as it could have done anyway."""
    plan = netfray.harden(nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(5)), add=1, objective="pairs")
    assert plan.scores.gain["search"] == pytest.approx(0)
    assert plan.changes.source[0] // 5 != plan.changes.target[0] // 5 and plan.scores.gain["random"] > 0


def test_pinned_links_stay():
    graph = club()
    pinned = list(graph.edges)[::2]
    plan = netfray.harden(graph, rewire="all", pinned=pinned, against="degree", effort=QUICK)
    assert len(plan.changes) and all(plan.network.to_networkx().has_edge(*link) for link in pinned)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "choose one remedy"),
        ({"add": 1, "fortify": 1}, "choose one remedy"),
        ({"add": 0}, "add must be a whole number of at least 1"),
        ({"fortify": 1.5}, "fortify must be a whole number"),
        ({"rewire": True}, "takes a number of swaps or 'all'"),
        ({"rewire": "some"}, "takes a number of swaps or 'all'"),
        ({"rewire": 1, "budget": 5}, "budget= applies to add="),
        ({"add": 1, "pinned": [(0, 1)]}, "pinned= applies to rewire="),
        ({"add": 1, "against": "storm"}, "unknown attack 'storm'; choose from search, edge_search, random"),
        ({"add": 1, "against": "strength"}, "needs the links' strengths"),
        ({"add": 1, "objective": "efficiency"}, "unknown objective"),
        ({"add": 1, "objective": "served"}, "needs to know the sources"),
        ({"add": 1, "effort": 0}, "effort must be above 0"),
    ],
)
def test_a_faulty_request_is_told_why(keywords, message):
    with pytest.raises(netfray.InputError, match=message):
        netfray.harden(nx.path_graph(6), **keywords)


def test_the_command_writes_changes_a_network_and_a_plot(run):
    status, printed, _ = run("harden CHAIN --add 2 -o links.csv --save new.graphml --plot gain.png")
    assert status == 0 and all(word in printed for word in ("random", "degree", "betweenness", "search", "fresh"))
    assert netfray.read("new.graphml").num_links == len(test_cli.AWKWARD) + 1
    assert Path("gain.png").read_bytes().startswith(b"\x89PNG")
    result = json.loads(run("harden CHAIN --add 2 --json")[1])
    assert [change["score"] for change in result["changes"]] == pytest.approx(pd.read_csv("links.csv").score.tolist())
    worst = json.loads(run("keynodes new.graphml --objective largest_component --json")[1])["search"]
    assert result["scores"]["search"]["after"] == pytest.approx(worst)


def test_keynodes_reads_what_was_fortified(run):
    run("harden CHAIN --fortify 3 -o nodes.csv")
    removed = json.loads(run("keynodes CHAIN --protect-from nodes.csv --json")[1])["nodes"]
    assert len(removed) == len(test_cli.AWKWARD) - 3


def test_the_command_pins_links_by_flag_and_by_file(run):
    lines = pd.DataFrame(nx.karate_club_graph().edges, columns=["from", "to"]).rename(index="L{}".format)
    lines.to_csv("lines.csv", index_label="id")
    Path("pinned.txt").write_text("\n".join(lines.index[1:40]))
    run("harden lines.csv --rewire ALL --against degree --effort 0.02 --pin L0 --pinned pinned.txt -o swaps.csv")
    moved = pd.read_csv("swaps.csv")[["id_1", "id_2"]].to_numpy()
    assert moved.size and np.isin(moved, lines.index[40:]).all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "such as --add 10, --rewire all or --fortify 5"),
        ("--rewire lots", "--rewire takes a number of swaps or all"),
        ("--add 1 --save new.xlsx", "--save must end in"),
        ("--add 1 --save CHAIN", "is an input or another output"),
        ("--add 1 --save new.csv -o new.nodes.csv", "is an input or another output"),
    ],
)
def test_the_command_refuses_before_any_work(run, flags, message):
    status, printed, complaint = run(f"harden CHAIN {flags}")
    assert (status, printed) == (2, "") and message in complaint


def test_the_manuals_examples_run(run, request):
    test_cli.test_the_manuals_commands_run_and_print_what_it_shows(run, "docs/hardening.md", request)


def test_scores_that_the_effort_does_not_pay_for_are_interpolated_and_marked():
    plan = netfray.harden(nx.grid_2d_graph(8, 8), fortify=30, effort=0.01)
    measured = plan.changes.score[~plan.changes.interpolated]
    assert 10 <= len(measured) < 30 and plan.changes.score.is_monotonic_increasing
    assert measured.iloc[-1] == plan.scores.after["search"]


@pytest.mark.parametrize("against", ["search", "edge_search"])
def test_steps_scored_by_adapted_orders_lie_between_whole_searches_and_the_last_score(against, monkeypatch):
    searched = netfray.harden(club(), fortify=4, against=against, effort=QUICK)
    monkeypatch.setattr("netfray.hardening.judging.LEAST_STEPS_WORK", 0)
    adapted = netfray.harden(club(), fortify=4, against=against, effort=QUICK)
    assert (searched.changes.score <= adapted.changes.score + 1e-9).all()
    assert adapted.changes.score.is_monotonic_increasing and adapted.changes.score[0] < adapted.changes.score[3]
