import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import networks, on_every_shape, seeds

import netfray
from netfray import InputError
from netfray.attacks.control import drivers_along
from netfray.attacks.control.lower_bound import driver_bounds
from netfray.prediction.forecast import ATTACKS
from netfray.prediction.quick.correction import correct
from netfray.prediction.quick.examples import TRUE_SHIFT, WEIGHT, examples_of
from netfray.prediction.quick.symmetry import has_tiers, is_symmetric
from netfray.prediction.quick.training import train_correction

MEASURES = ["connectivity", "controllability"]
TOO_LITTLE_FOR_EXACT = 0.02


def coverage(table, measure, curve):
    truth = np.asarray(curve)[table.removed]
    return np.mean((table[f"{measure}_low"] - 1e-9 <= truth) & (truth <= table[f"{measure}_high"] + 1e-9))


@pytest.mark.parametrize("by", ATTACKS)
@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("directed", [False, True])
def test_a_small_network_is_simulated_and_the_interval_holds_other_runs_mean(by, measure, directed):
    graph = nx.powerlaw_cluster_graph(80, 2, 0.5, seed=1)
    if directed:
        graph = nx.DiGraph(np.random.default_rng(1).permuted(list(graph.edges), axis=1).tolist())
    table = netfray.predict(graph, by, measure, effort=0.5)
    curves, scores, _ = netfray.simulate(graph, by, [measure], runs=400 if by == "betweenness" else 1500, seed=1)
    assert table.attrs["method"] == "simulated" and coverage(table, measure, curves[measure]) > 0.85
    assert (table[f"{measure}_high"] - table[f"{measure}_low"]).mean() < 0.1
    assert table.attrs["R"] == pytest.approx(scores.R, rel=0.03)


def test_the_interval_of_few_runs_holds_a_stars_known_curve():
    """The hub is still there with the chance (N - removed) / N."""
    left = np.arange(200, 0, -1)
    tables = [netfray.predict(nx.star_graph(199), effort=0.02, seed=seed) for seed in range(40)]
    assert np.mean([coverage(table, "connectivity", left / 200 + (1 - left / 200) / left) for table in tables]) > 0.9


def test_the_corrected_attacks_intervals_hold_the_exact_attack_on_another_librarys_networks():
    graphs = [
        nx.random_geometric_graph(1500, 0.04, seed=1),
        nx.powerlaw_cluster_graph(800, 2, 0.3, seed=1),
        nx.gnm_random_graph(500, 1500, seed=1, directed=True),
        nx.connected_watts_strogatz_graph(700, 4, 0.05, seed=1),
        nx.grid_2d_graph(30, 30),
        nx.hypercube_graph(9),
    ]
    held, coverages, widths = [], [], []
    for graph in graphs:
        curves, scores, _ = netfray.simulate(graph, "betweenness", MEASURES, seed=1)
        for measure in ["connectivity"] if is_symmetric(netfray.as_network(graph)) else MEASURES:
            table = netfray.predict(graph, "betweenness", measure, effort=0.05)
            coverages.append(coverage(table, measure, curves[measure]))
        found = table.attrs
        assert found["method"] == "corrected" and found["R"] == pytest.approx(scores.R, rel=0.2)
        widths.append(found["R_high"] / found["R_low"])
        held += [found[f"{score}_low"] <= scores[score] <= found[f"{score}_high"] for score in ("R", "threshold")]
    assert np.mean(held) > 0.8 and np.mean(coverages) > 0.85 and np.median(widths) < 1.4


def test_the_interval_reaches_the_exact_attack_where_the_runs_are_too_coarse_for_a_long_cut():
    roads = netfray.generate("road", 20_000, 1.2, seed=2)
    exact = netfray.summary(roads, netfray.removal_order(roads, "betweenness"))
    found = netfray.predict(roads, "betweenness", effort=0.03).attrs
    assert found["R_low"] < exact.R < found["R"] / 1.3


@settings(max_examples=40)
@on_every_shape(by="betweenness", measure="controllability", effort=1e-6)
@on_every_shape(by="betweenness", measure="connectivity", effort=1e-6)
@given(
    net=networks(60),
    by=st.sampled_from(ATTACKS),
    measure=st.sampled_from(MEASURES),
    effort=st.sampled_from([1e-6, TOO_LITTLE_FOR_EXACT]),
)
def test_every_table_starts_at_the_intact_value_and_lies_within_its_interval(net, by, measure, effort):
    if by == "betweenness" and is_symmetric(net):
        effort = 1  # or it would be refused
    table, intact = netfray.predict(net, by, measure, effort=effort), netfray.curve(net, [], measure)[0]
    assert table.iloc[0, :5].tolist() == pytest.approx([0, 0, intact, intact, intact])
    assert table.iloc[-1, :5].tolist() == pytest.approx([net.num_nodes - 1, 1 - 1 / net.num_nodes, 1, 1, 1])
    assert table[measure].between(table[f"{measure}_low"], table[f"{measure}_high"]).all()
    for score in ("R", "threshold"):
        assert 0 <= table.attrs[f"{score}_low"] <= table.attrs[score] <= table.attrs[f"{score}_high"] <= 1


@pytest.mark.parametrize(("effort", "method"), [(0.03, "corrected"), (0.5, "simulated")])
def test_the_rows_follow_a_collapse_within_one_percent(effort, method):
    """The betweenness attack halves a path again and again: 2^k - 1 removals leave pieces of 2^(13 - k) - 1 nodes."""
    table = netfray.predict(nx.path_graph(8191), "betweenness", effort=effort, share=0.1)
    largest = table.set_index("removed").largest_component
    assert largest.asof([0, 2, 5, 12]).tolist() == pytest.approx([1, 1 / 2, 1 / 4, 1 / 8], rel=0.3)
    assert (table.attrs["method"], table.attrs["threshold"]) == (method, pytest.approx(15 / 8191, rel=0.2))
    assert (largest * 8191).tolist() == pytest.approx(table.connectivity * (8191 - table.removed))


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.hypercube_graph(9), True),
        (nx.grid_graph([12, 12, 12]), True),
        (nx.balanced_tree(3, 5), True),
        (nx.connected_watts_strogatz_graph(1000, 4, 0.05, seed=1), False),
        (netfray.generate("road", 5000, 1.03), False),
    ],
)
def test_symmetric_networks_are_told_from_nearly_regular_ones(graph, expected):
    assert is_symmetric(netfray.as_network(graph)) == expected


def test_a_symmetric_networks_drivers_are_simulated_or_refused():
    assert netfray.predict(nx.hypercube_graph(6), "betweenness", "controllability").attrs["method"] == "simulated"
    with pytest.raises(InputError, match=r"so regular.*attack\(net, by='betweenness', measures=\['controllability'"):
        netfray.predict(nx.hypercube_graph(9), "betweenness", "controllability", effort=TOO_LITTLE_FOR_EXACT)


def test_a_network_of_tiers_is_simulated_or_refused():
    """Which tier the exact attack takes first hangs on a near tie. Here each leaf switch has ten hosts."""
    graph = nx.complete_bipartite_graph(12, 40)
    graph.add_edges_from((leaf, 52 + 10 * (leaf - 12) + host) for leaf in range(12, 52) for host in range(10))
    assert netfray.predict(graph, "betweenness").attrs["method"] == "simulated"
    with pytest.raises(InputError, match="so regular"):
        netfray.predict(graph, "betweenness", effort=1e-6)
    assert not any(has_tiers(netfray.as_network(each)) for each in (nx.grid_2d_graph(40, 40), nx.hypercube_graph(8)))


def test_the_betweenness_attack_follows_lengths():
    """In steps, the attack cuts a lattice straight. Along random lengths it is led astray."""
    graph, rng = nx.grid_2d_graph(28, 28), np.random.default_rng(1)
    nx.set_edge_attributes(graph, {edge: rng.lognormal(0, 1.5) for edge in graph.edges}, "km")
    net = netfray.as_network(graph, length="km")
    found = netfray.predict(net, "betweenness", effort=0.2).attrs
    along_lengths, in_steps = (netfray.summary(each, "betweenness").R for each in (net, graph))
    assert found["method"] == "corrected" and in_steps < found["R_low"] < along_lengths < found["R_high"]


def test_a_seed_gives_one_result_on_any_number_of_cores(monkeypatch):
    net = netfray.generate("ba", 2000, 2)
    first = netfray.predict(net, "betweenness", effort=TOO_LITTLE_FOR_EXACT)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert netfray.predict(net, "betweenness", effort=TOO_LITTLE_FOR_EXACT).equals(first)
    assert not netfray.predict(net, "betweenness", effort=TOO_LITTLE_FOR_EXACT, seed=1).equals(first)


def test_the_order_in_which_edges_were_inserted_changes_no_prediction():
    edges = list(nx.powerlaw_cluster_graph(100, 2, 0.5, seed=1).edges)
    assert netfray.predict(nx.Graph(edges)).equals(netfray.predict(nx.Graph(edges[::-1])))


@on_every_shape(seed=0)
@given(net=networks(), seed=seeds)
def test_the_bound_on_undirected_drivers_is_never_too_high(net, seed):
    net, order = net.undirected(), np.random.default_rng(seed).permutation(net.num_nodes).astype(np.uint32)
    assert (driver_bounds(net, order)[0] <= drivers_along(net, order, of_edges=False)).all()


@pytest.mark.parametrize("graph", [nx.gnm_random_graph(600, 3000, seed=1), nx.connected_caveman_graph(20, 30)])
def test_drivers_that_take_too_long_to_count_are_bounded_and_named_so(graph):
    table = netfray.predict(graph, measure="controllability", effort=1e-6)
    exact = netfray.attack(graph, "random", ["controllability"], runs=table.attrs["runs"]).controllability
    assert table.attrs["drivers"] == "lower bound" and coverage(table, "controllability", exact) > 0.9
    assert abs(table.controllability - exact[table.removed].to_numpy()).mean() < 0.02


def test_a_correction_learns_to_beat_its_probe_on_networks_that_it_has_not_seen():
    def examples(first_seed, count):
        nets = [netfray.generate("lattice", 400, 1.9, seed=seed) for seed in range(first_seed, first_seed + count)]
        rng = np.random.default_rng(first_seed)
        found = [examples_of(net, netfray.removal_order(net, "betweenness"), rng) for net in nets]
        return np.array(found)[:, 0]  # the coarsest probes

    test = examples(200, 8)
    parameters = train_correction(examples(0, 16), examples(100, 6), seed=0)
    parameters = {name: tensor.numpy() for name, tensor in parameters.items()}
    shifts = correct(parameters, test[..., :WEIGHT], test[..., WEIGHT], np).shifts
    assert abs(shifts - test[..., TRUE_SHIFT]).mean() < 0.8 * abs(test[..., TRUE_SHIFT]).mean()


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"by": "pagerank"}, "choose from random, degree, betweenness"),
        ({"measure": "pairs"}, "choose from connectivity"),
        ({"effort": 0}, "effort must be above 0"),
        ({"share": 2}, "share must be above 0"),
        ({"model": "nowhere"}, "holds no weights"),
    ],
)
def test_bad_input_is_named(keywords, cause):
    with pytest.raises(InputError, match=cause):
        netfray.predict(nx.path_graph(5), **keywords)
