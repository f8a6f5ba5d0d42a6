"""Power cascades against a dense solve in each island."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import networks, on_every_shape, seeds

import netfray
from netfray import InputError, Network
from netfray.cascades import power
from netfray.cascades.losses import Loss, Losses
from netfray.cascades.mechanism import Cascade, Settings
from netfray.cascades.power import Power, elimination
from netfray.networks.naming import Naming

ROLES = {"reactance": "x", "demand": "demand", "supply": "supply"}
tolerances = st.sampled_from([0, 0.1, 1])


def power_of(net, tolerance=None):
    return Power(Naming(net), Settings(tolerance=tolerance))


def grid(ends, x, demand, supply, limit=None):
    lines, buses = pd.DataFrame({"x": x, "limit": limit}), pd.DataFrame({"demand": demand, "supply": supply})
    net = Network.from_edges(ends, len(buses), ids=range(len(ends)), edge_attributes=lines, node_attributes=buses)
    return net.with_roles(limit="limit", **ROLES)


def random_grid(net, seed):
    """Some lines are doubled, and some have a negative reactance."""
    rng = np.random.default_rng(seed)
    ends = rng.permuted(np.concatenate([net.edges_and_loops, net.edges[::4]]), axis=1)
    x = rng.lognormal(size=len(ends)) * rng.choice([1, -0.1], len(ends), p=[0.95, 0.05])
    demand, supply = (rng.choice([0, size], net.num_nodes) * rng.random(net.num_nodes) for size in (1, 1.5))
    return grid(ends, x, demand + (np.arange(net.num_nodes) == 0), supply)


def incidence_matrix(net):
    """The labels of these networks are their indices, or one more."""
    table, matrix = net.edge_table[: net.num_links], np.zeros((net.num_links, net.num_nodes))
    for end, sign in (("source", 1), ("target", -1)):
        matrix[np.arange(net.num_links), net.node_table.index.get_indexer(table[end])] = sign
    return matrix


def dense_flows(net, left):
    """In each island, all supply or all demand is scaled down by one factor."""
    graph, injections = nx.empty_graph(net.num_nodes), np.zeros(net.num_nodes)
    graph.add_edges_from(net.links[left.links].tolist())
    for island in map(list, nx.connected_components(graph)):
        demand, supply = net.demand[island], net.supply[island]
        if served := min(demand.sum(), supply.sum()):
            injections[island] = served * (supply / supply.sum() - demand / demand.sum())
    incidence = incidence_matrix(net)
    weighted = incidence * (left.links / net.edge_table.x.to_numpy(float)[: net.num_links])[:, None]
    return weighted @ np.linalg.pinv(incidence.T @ weighted, 1e-11, hermitian=True) @ injections


def without_line(model, line):
    return model.intact.without(model.net, Loss(links=np.array([line])))


def assert_outages_match_single_flows(model):
    lines = np.arange(model.net.num_links)[::-1]
    rows = [row for block in model.flows_after_each(lines) for row in block]
    np.testing.assert_allclose(rows, [model.flows(without_line(model, line)) for line in lines], atol=1e-7)


@on_every_shape(tolerance=0, seed=0)
@given(net=networks(25), tolerance=tolerances, seed=seeds)
def test_each_round_trips_what_a_dense_solve_finds_overloaded(net, tolerance, seed):
    net, rng = random_grid(net, seed), np.random.default_rng(seed)
    model = power_of(net, tolerance)
    limits = (1 + tolerance) * np.abs(dense_flows(net, model.intact))
    left = model.intact.without(net, Loss(rng.permutation(net.num_nodes)[:1], rng.permutation(net.num_links)[:1]))
    for later in [*model.rounds(left), None]:
        flows, (buses, lines) = dense_flows(net, left), model.columns(left)
        np.testing.assert_allclose(lines["flow"], flows, atol=1e-8)
        overloaded = np.flatnonzero(np.abs(flows) > limits + 1e-8)
        assert left.lost_until(net, later or left).links.tolist() == overloaded.tolist()
        served = Losses(net, [Loss(np.flatnonzero(~left.nodes), np.flatnonzero(~left.links))]).served[0, 1]
        assert buses["generation"].sum() == pytest.approx(served * net.demand.sum(), abs=1e-9)
        left = later


@on_every_shape(tolerance=0, seed=0)
@given(net=networks(25), tolerance=tolerances, seed=seeds)
def test_the_shortcuts_equal_the_plain_methods(net, tolerance, seed):
    net = random_grid(net, seed)
    model = power_of(net, tolerance)
    assert_outages_match_single_flows(model)

    class Plain(Cascade):
        next_failures = staticmethod(model.next_failures)

    plain = Plain(Naming(net), Settings())
    for of_edges, count in ((False, net.num_nodes), (True, net.num_links)):
        items = np.random.default_rng(seed).permutation(count)
        np.testing.assert_equal(model.along(items, of_edges), plain.along(items, of_edges))
        np.testing.assert_equal(
            list(model.failures_after_each(of_edges, items)), list(plain.failures_after_each(of_edges, items))
        )


TRIANGLE = [(0, 1), (0, 2), (1, 2)]


def test_a_line_trips_above_its_limit_and_not_at_it():
    """Of 90, the direct line carries 60 and the way round 30, or all without the direct line."""
    for limit, lines_left in ((90, 2), (89.9, 1)):
        model = power_of(grid(TRIANGLE, [1, 1, 1], [0, 90, 0], [200, 0, 0], [100, limit, 100]))
        np.testing.assert_allclose(model.intact_flows, [60, 30, -30])
        np.testing.assert_allclose(model.loads(of_edges=False), [90, 90, 30])
        assert model.after(Loss(links=np.array([0]))).links.sum() == lines_left


def test_an_overloaded_intact_grid_needs_a_tolerance():
    net = grid(TRIANGLE, [1, 1, 1], [0, 90, 0], [200, 0, 0], [50, 100, None])
    with pytest.raises(InputError, match=r"overloads 1 line: the link 0 from 0 to 1 carries 60 .* tolerance=0.2"):
        power_of(net)
    np.testing.assert_allclose(power_of(net, 0.5).limits, [90, 100, 45])


def test_an_inflow_runs_first_and_an_infinite_supply_does_the_rest():
    model = power_of(grid([(0, 1), (1, 2)], [1, 1], [0, 10, -4], [np.inf, 0, 0]))
    np.testing.assert_allclose(model.intact_flows, [6, -4])
    np.testing.assert_allclose(model.flows(without_line(model, 0)), [0, -4])
    np.testing.assert_allclose(model.flows(without_line(model, 1)), [10, 0])


def test_a_bus_coupler_with_next_to_no_reactance_costs_no_accuracy():
    model = power_of(grid([(0, 1), (1, 2), (2, 3), (0, 3)], [1, 1e-12, 1, 1], [0, 0, 90, 0], [90, 0, 0, 0]), 0)
    np.testing.assert_allclose(model.intact_flows, [60, 30, 60, -30], rtol=1e-10)
    assert_outages_match_single_flows(model)


@pytest.mark.parametrize(
    ("net", "message"),
    [
        (Network.from_edges(TRIANGLE), "needs the reactance; name a column of the links with reactance="),
        (
            Network.from_edges([(0, 1)], edge_attributes=pd.DataFrame({"x": [1]})).with_roles(reactance="x"),
            "needs the supply",
        ),
        (grid(TRIANGLE, [1, 0, 1], [0, 1, 0], [1, 0, 0]), "the link 1 from 0 to 2 has the reactance 0"),
        (grid([(0, 1), (0, 1)], [1, -1], [0, 1], [1, 0]), "reactances cancel"),
    ],
)
def test_a_grid_without_a_power_flow_is_refused(net, message):
    with pytest.raises(InputError, match=message):
        power_of(net)


def test_a_grid_with_a_hub_matches_the_dense_solve():
    net = random_grid(Network.from_edges(list(nx.wheel_graph(150).edges)), 0)
    model = power_of(net)
    assert model.bus_of_node[0] == net.num_nodes - 1
    np.testing.assert_allclose(model.intact_flows, dense_flows(net, model.intact), atol=1e-9)


def test_a_cascade_that_is_split_into_many_calls_ends_the_same(monkeypatch):
    model = power_of(random_grid(netfray.generate("lattice", 100, 2), 0))
    start = without_line(model, model.loads(of_edges=True).argmax())
    *earlier, last = model.rounds(start)
    monkeypatch.setattr(power, "WORK_PER_CALL", 1)
    assert earlier
    np.testing.assert_equal(model.settled(start), last)


def test_a_factorisation_of_too_many_operations_is_refused(monkeypatch):
    monkeypatch.setattr(elimination, "MAX_OPERATIONS", 100)
    with pytest.raises(InputError, match="tightly knit"):
        power_of(random_grid(Network.from_edges(list(nx.complete_graph(20).edges)), 0))


# Two triangles and a bridge, each with a phase shifter. There is a transformer, a shunt, a negative demand, a negative
# reactance, a branch and a generator out of service, and a dispatchable load that draws 10 of its 25 MW.
CASE = """function mpc = six
mpc.baseMVA = 50;
mpc.bus = [1 {0} 0 0 0 0 1 1 0; 2 2 20 0 5 0 1 1 0; 3 {1} -15 0 0 0 1 1 -3; 4 1 40 0 0 0 1 1 0
  5 1 30 0 0 0 1 1 0; 6 1 25 0 0 0 1 1 0];
mpc.gen = [1 0 0 0 0 1 100 {2} 200 0; 2 30 0 0 0 1 100 1 60 0; 2 99 0 0 0 1 100 0 99 0; 3 5 0 0 0 1 100 1 35 0
  4 -10 0 0 0 1 100 1 0 -25];
mpc.branch = [1 2 0 0.1 0 0 0 0 0 0 1; 3 1 0 0.2 0 0 0 0 1.1 4 1; 2 3 0 0.15 0 0 0 0 0.9 0 1; 3 4 0 0.1 0 0 0 0 0 0 1
  4 5 0 0.3 0 0 0 0 0 -2 1; 5 6 0 -0.05 0 0 0 0 0 0 1; 6 4 0 0.2 0 0 0 0 0 0 1; 1 6 0 0.1 0 0 0 0 0 0 0];
"""


def read_case(folder, first_type=3, third_type=2, first_status=1):
    (folder / "six.m").write_text(CASE.format(first_type, third_type, first_status))
    return netfray.read(folder / "six.m")


@pytest.mark.parametrize(
    ("settings", "slack"), [({}, [0]), ({"third_type": 3}, [0, 2]), ({"first_status": 0}, [1])], ids=str
)
def test_a_case_has_the_flows_of_matpowers_equations(tmp_path, settings, slack):
    net = read_case(tmp_path, **settings)
    lines, incidence = net.edge_table, incidence_matrix(net)
    susceptances = (1 / lines.x / lines.ratio.replace(0, 1)).to_numpy()
    shifted = -susceptances * np.radians(lines.angle.to_numpy())
    matrix = incidence.T @ np.diag(susceptances) @ incidence
    injections = np.array([0, 30 - 20 - 5, 5 + 15, -40 - 10, -30, -25]) / 50 - incidence.T @ shifted
    matrix[slack], injections[slack] = np.eye(6)[slack], np.radians([0, 0, -3])[slack]
    expected = 50 * (susceptances * (incidence @ np.linalg.solve(matrix, injections)) + shifted)
    model = power_of(net)
    np.testing.assert_allclose(model.intact_flows, expected)
    assert_outages_match_single_flows(model)


def test_a_case_keeps_its_flows_as_a_networkx_graph_which_forgets_directions(tmp_path):
    net = read_case(tmp_path)
    tables = [
        netfray.fail(graph, cascade="power").edges.set_index("id").flow.abs().sort_index()
        for graph in (net, netfray.as_network(net.to_networkx(), **ROLES))
    ]
    pd.testing.assert_series_equal(*tables)


def test_generators_add_equal_shares_of_their_reserves_and_never_more(tmp_path):
    net = read_case(tmp_path)
    model = power_of(net)

    def generation_without(*buses):
        return model.columns(model.intact.without(net, Loss(np.array(buses, int))))[0]["generation"][:3]

    np.testing.assert_allclose(generation_without(), [80, 30, 20])
    np.testing.assert_allclose(generation_without(0), [0, 60, 50])
    np.testing.assert_allclose(generation_without(0, 4), [0, 55, 45])
    np.testing.assert_allclose(generation_without(3), np.array([80, 30, 20]) * 25 / 130)


def test_a_phase_shifter_drives_nothing_in_an_island_without_supply(tmp_path):
    net = read_case(tmp_path)
    model = power_of(net)
    flows = model.flows(without_line(model, net.edge_table.id.astype(int).tolist().index(4)))
    assert (flows != 0).tolist() == (net.links < 3).all(axis=1).tolist()


def test_great_britain_from_its_tables_balances_at_each_bus(reference_data):
    roles = {"reactance": "reactance", "demand": "demand_mw", "supply": "capacity_mw"}
    net = netfray.read(reference_data / "field/gb-lines.csv", node_table=reference_data / "field/gb-buses.csv", **roles)
    model = power_of(net, tolerance=0)
    generation = model.columns(model.intact)[0]["generation"]
    np.testing.assert_allclose(incidence_matrix(net).T @ model.intact_flows, generation - net.demand, atol=1e-6)
    assert (generation <= net.supply).all()
    assert generation.sum() == pytest.approx(net.demand.sum())
