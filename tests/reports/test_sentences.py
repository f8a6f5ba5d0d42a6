"""The sentences that open the page, on networks whose answers are known."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from assessments import assessed, supplied
from hypothesis import given
from hypothesis import strategies as st

from netfray.reports.assessment.results import NewLinks
from netfray.reports.page.sentences import fewest_to_halve, null_verdict, opening_sentences
from netfray.reports.wording import percent


def said(assessment):
    return dict(opening_sentences(assessment))


def test_a_star_is_broken_by_its_hub():
    sentences = said(assessed(nx.relabel_nodes(nx.star_graph(19), {0: "hub"})))
    assert "easy to break on purpose: losing just 1 of its 20 nodes (5%)" in sentences["Attack"]
    assert "far less harm" in sentences["Chance"]
    assert "Losing node “hub” cuts off 18 others (90%), the most of any node." in sentences["One failure"]
    assert "cuts off 1 node (5%), the most of any link." in sentences["One failure"]
    assert "Intact" not in sentences


def test_a_complete_network_has_nothing_to_watch_or_to_add():
    sentences = said(assessed(nx.complete_graph(20)))
    assert "hard to break" in sentences["Attack"] and "10 of its 20 nodes (50%)" in sentences["Attack"]
    assert "do the same, on average, with 10 nodes" in sentences["Chance"]
    assert sentences["One failure"].count("loss cuts anything off") == 2
    assert sentences["Remedy"].startswith("No new link")
    assert "To watch" not in sentences


def test_a_ring_stands_one_failure_but_not_two():
    sentences = said(assessed(nx.cycle_graph(40)))
    assert sentences["One failure"].startswith("No single node")
    assert re.search(r"just 2 (key nodes|of its 40)", sentences["Attack"])
    assert "4 key nodes" in sentences["To watch"] and "cuts off 27 others" in sentences["To watch"]
    assert "4 key links cuts off 30 nodes" in sentences["To watch"]


def test_a_disconnected_network_is_measured_from_its_largest_part():
    sentences = said(assessed(nx.disjoint_union_all([nx.star_graph(11), nx.path_graph(3), nx.empty_graph(5)])))
    assert "in 7 separate parts, and the largest holds 60% of the nodes" in sentences["Intact"]
    assert "cuts off 10 others (50%)" in sentences["One failure"]  # one leaf is the largest piece


def test_two_equal_stars_are_not_said_to_stay_whole():
    """Either hub's loss leaves the other star as the largest part."""
    sentence = said(assessed(nx.disjoint_union_all([nx.star_graph(5)] * 2)))["One failure"]
    assert "makes the largest part" in sentence and "cuts anything off" not in sentence


def test_with_a_supply_every_sentence_speaks_of_demand():
    sentences = said(assessed(supplied(nx.path_graph(21), {0: 16})))
    assert "only 80% of the demand is served" in sentences["Intact"]
    assert "halve the demand served" in sentences["Attack"]
    assert "costs 80% of the demand" in sentences["One failure"]
    assert "connected part" not in " ".join(sentences.values())


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(5), nx.Graph([(0, 0)])])
def test_a_network_without_links_gets_one_sentence(graph):
    [sentence] = opening_sentences(assessed(graph))
    assert "nothing can break" in sentence.text


def test_only_a_real_gain_is_promised():
    assessment, links = assessed(nx.path_graph(6)), pd.DataFrame({"source_node": [0], "target_node": [5]})

    def remedy(against, after):
        scores = pd.DataFrame({"before": 0.2, "after": after}, [against])
        return said(assessment._replace(new_links=NewLinks(links, scores, None, against)))["Remedy"]

    assert re.search("between nodes 0 and 5 would raise .* the optimised attack by 50%.$", remedy("search", 0.3))
    assert re.search("random failures by 50%. .* none that helps much against a deliberate", remedy("random", 0.3))
    assert "gain nothing" in remedy("search", 0.2) and "gain nothing" in remedy("search", 0.1)


def test_a_cascade_counts_what_follows_its_trigger():
    food_chain = nx.DiGraph([("grass", "hare"), ("hare", "fox"), ("moss", "deer")])
    sentences = said(assessed(food_chain, "dependency", provider="source"))
    topic, sentence = next(iter(sentences.items()))
    assert topic == "Cascade" and sentences["Attack"].startswith("Without cascades")
    assert "“grass”. It brings down 2 more nodes in 2 rounds, after which 40% survive" in sentence


def test_a_cascade_that_does_not_spread_is_called_none():
    assert "sets off no cascade" in said(assessed(nx.complete_graph(5), "load"))["Cascade"]


def test_the_stated_number_of_nodes_does_halve_the_network():
    graph = nx.gnm_random_graph(30, 45, seed=0)
    assessment = assessed(graph)
    fewest, intact = fewest_to_halve(assessment), max(map(len, nx.connected_components(graph)))
    orders = [assessment.key_nodes.node, *(attack.order for attack in assessment.attacks.values())]
    largest = [max(map(len, nx.connected_components(graph.subgraph(set(graph) - set(o[:fewest]))))) for o in orders]
    assert min(largest) <= intact / 2


def test_cliques_in_a_chain_are_more_fragile_than_their_degrees_explain():
    assert "more fragile than the rewired ones" in null_verdict(assessed(nx.ring_of_cliques(8, 5)))


@given(st.floats(1e-7, 1 - 1e-7))
def test_a_share_is_never_rounded_to_none_or_all(share):
    shown = float(percent(share).removesuffix("%")) / 100
    assert 0 < shown < 1
    assert np.isclose(shown, share, atol=0.00501)
