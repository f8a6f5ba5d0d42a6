"""What the report of the target `assess` says about studies of unusual shapes."""

import html
import re

import networkx as nx
import numpy as np
import pytest

from netfray.studies.assess.report.page import render_assess
from netfray.studies.assess.stages import analyse
from netfray.studies.assess.tables import study_tables

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def sentences(tmp_path):
    """A function that runs a study of graphs or matrices, and gives the findings and cautions on its page."""

    def run(networks, groups=None, densities=(), **roles):
        records = []
        for number, network in enumerate(networks):
            if isinstance(network, np.ndarray):
                np.save(path := tmp_path / f"{number}.npy", network)
            else:
                nx.write_graphml(network, path := tmp_path / f"{number}.graphml")
            records.append(tmp_path / f"{number}.json")
            entry = {"path": str(path), **roles}
            analyse.run(records[-1], f"net{number}", entry, densities, ["degree"], ["key_nodes"], 0.01, seed=number)
        tables = study_tables(records, groups or [None] * len(networks), permutations=99, seed=1)
        page = render_assess(tables, {}, study="trial", permutations=99, effort=0.01, seed=1)
        assert not re.search(r"\b(nan|None)\b", re.sub(r"<img .*>", "", page))
        return html.unescape(" ".join(re.findall(r"<li>(.*)</li>", page)))

    return run


def test_one_network_without_links(sentences):
    assert sentences([nx.empty_graph(4)]).startswith("The mean score is 0.188 under the degree attack.")


def test_networks_without_groups_are_ranked(sentences):
    text = sentences([nx.complete_graph(10), nx.star_graph(9), nx.cycle_graph(10)])
    assert "the most fragile network is net1 (0.090) and the most robust is net0 (0.450)" in text
    assert "the node 0 in net1, which leaves another 90.0% of the nodes outside" in text
    assert "group" not in text


def test_equal_groups_do_not_differ(sentences):
    text = sentences([nx.complete_graph(5)] * 5, ["a", "a", "b", "b", "c"])
    assert text.startswith("No difference") and "same mean score" in text
    assert "alone in theirs: net4." in text


def test_a_difference_in_size_or_direction_is_pointed_out(sentences):
    graphs = [nx.star_graph(size) for size in range(8, 12)] + [nx.complete_graph(size) for size in range(8, 11)]
    text = sentences([*graphs, nx.complete_graph(9, nx.DiGraph)], ["stars"] * 4 + ["cliques"] * 4)
    assert text.startswith("The groups cliques (4 networks) and stars (4 networks) differ")
    assert "from 8 to 12 nodes" in text and re.search("read as directed.*: net7.", text)


def test_a_matrix_that_cannot_reach_a_density_is_pointed_out(sentences):
    full = np.random.default_rng(1).random((12, 12))
    text = sentences([full, full * (full > 0.7)], ["a", "b"], densities=[0.1, 0.5])
    assert "too few entries for a density of 50% or more, and are sparser than stated there: net1." in text
    assert "No groups were compared" in text


def test_with_a_supply_it_speaks_of_demand(sentences):
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, {0: 10, 1: 0, 2: 0, 3: 0}, "capacity")
    assert "the node 0 in net0, which leaves another 100.0% of the demand unserved" in sentences(
        [graph], supply="capacity"
    )
