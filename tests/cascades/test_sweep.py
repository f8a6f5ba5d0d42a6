"""A sweep over tolerances, against a table of contingencies at each."""

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import netfray


@pytest.mark.parametrize(("each", "cascade"), [("nodes", "load"), ("edges", "edge_load")])
def test_each_row_is_the_worst_contingency_at_its_tolerance(each, cascade):
    graph = nx.connected_watts_strogatz_graph(30, 4, 0.3, seed=1)
    sweep = netfray.tolerance_sweep(graph, each, [20, 0, 0.3, 1], cascade=cascade)
    assert sweep.tolerance.tolist() == [0, 0.3, 1, 20]
    for row in sweep.itertuples():
        table = netfray.contingencies(graph, each, ["largest_component"], cascade=cascade, tolerance=row.tolerance)
        assert row.largest_component == table.largest_component.min()
        assert row.largest_component_mean == pytest.approx(table.largest_component.mean())
        assert row.spreading == (table.failed_nodes + table.failed_links > 0).sum()
        trigger = {"nodes": [row.label]} if each == "nodes" else {"edges": [(row.source, row.target)]}
        outcome = netfray.fail(graph, **trigger, cascade=cascade, tolerance=row.tolerance)
        assert outcome.summary.largest_component == row.largest_component


def test_a_ring_needs_the_tolerance_of_its_closed_form():
    """In a ring of 9 each node carries 6 pairs. Without one node, the middle of the path of 8 carries 3 * 4."""
    sweep = netfray.tolerance_sweep(nx.cycle_graph(9), tolerances=[0.9, 0.99, 1, 2])
    assert sweep.attrs == {"without_cascade": 8 / 9, "contained_at": 1}
    assert np.isnan(netfray.tolerance_sweep(nx.cycle_graph(9), tolerances=[0.9]).attrs["contained_at"])
    worst, mean, _ = netfray.plot(sweep, ax=Figure().subplots()).lines
    assert worst.get_ydata().tolist() == pytest.approx(mean.get_ydata()) == [3 / 9, 3 / 9, 8 / 9, 8 / 9]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"tolerances": []}, "takes numbers"), ({"cascade": "coupled"}, "tolerance= goes with cascade='load'")],
)
def test_a_sweep_that_makes_no_sense_is_refused(keywords, message):
    with pytest.raises(netfray.InputError, match=message):
        netfray.tolerance_sweep(nx.path_graph(4), **keywords)
