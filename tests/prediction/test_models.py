import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import torch
from samples import from_networkx

import netfray
from netfray.prediction import gin, lfr_cnn, patchy_san, pcr
from netfray.prediction.graphs import edge_array
from netfray.prediction.labels import label_orders, simulate_labels
from netfray.prediction.predictor import Design, Predictor
from netfray.prediction.tasks import FINE_POINTS, point_steps, task_named


@pytest.mark.parametrize(("module", "count"), [(lfr_cnn, 6_035_285), (patchy_san, 507_245)])
def test_the_papers_settings_give_its_parameter_counts(module, count):
    assert sum(parameter.numel() for parameter in module.build((500, 10, 2)).parameters()) == count


def test_fields_are_laid_out_nearest_to_a_square():
    shapes = [lfr_cnn.image_shape(values) for values in (10_000, 20_000, 2_000, 1_000, 7)]
    assert shapes == [(100, 100), (125, 160), (40, 50), (32, 32), (30, 30)]


@pytest.mark.parametrize(
    ("module", "shape"),
    [(lfr_cnn, (7, 3, 1)), (lfr_cnn, (100, 7, 3)), (patchy_san, (7, 3, 1)), (pcr, (64, 64, 1)), (pcr, (700, 700, 1))],
)
def test_every_input_size_gives_21_points(module, shape):
    with torch.device("meta"):
        assert module.build(shape)(torch.empty(2, *shape)).shape == (2, 21)


@pytest.mark.parametrize("directed", [False, True])
def test_the_gin_ignores_numbering_and_its_neighbours_in_a_batch(directed):
    net, larger = netfray.generate("ba", 30, 2, directed), edge_array(netfray.generate("er", 50, 3, directed))
    twin = edge_array(netfray.Network.from_edges(29 - net.edges, 30, directed))
    padded = np.pad(twin, [(0, len(larger) - len(twin)), (0, 0)], constant_values=-1)
    model = gin.build(())
    alone, together = model(torch.tensor(edge_array(net)[None])), model(torch.tensor(np.stack([larger, padded])))
    torch.testing.assert_close(alone[0], together[1])
    assert not torch.allclose(together[0], together[1])


def test_the_gins_own_gradient_is_the_numerical_one():
    torch.manual_seed(0)
    model, batch = gin.build(()), torch.tensor(edge_array(netfray.generate("sf", 20, 2, directed=True))[None])
    bias = model[0].start[0].bias
    [gradient] = torch.autograd.grad(model(batch).sum(), bias)
    sums = []
    for step in (1e-2, -2e-2):
        bias.data += step * gradient / gradient.norm()
        sums.append(model(batch).sum().item())
    assert (sums[0] - sums[1]) / 2e-2 == pytest.approx(gradient.norm().item(), rel=0.05)


@pytest.mark.parametrize(("model", "shape"), [("patchy_san", (7, 3, 1)), ("structure_net", (FINE_POINTS, 5))])
def test_the_error_by_epoch_is_the_same_measure_for_every_model(model, shape):
    predictor = Predictor(Design(model, "connectivity-undirected-random", shape, {}, {}))
    fractions = torch.linspace(0, 1, predictor.kind.points)
    outputs = torch.stack([1.5 * fractions, fractions])[None]  # a curve that leaves [0, 1], and its predicted error
    at_21_points = np.linspace(0, 1, 21)
    expected = np.mean(np.minimum(1.5 * at_21_points, 1) - at_21_points)
    assert predictor.error(outputs, fractions[None]).item() == pytest.approx(expected, rel=1e-5)


def test_the_points_are_the_authors():
    assert point_steps(350)[[0, 1, 2, 3, 20]].tolist() == [0, 17, 34, 52, 349]  # 17.5 and 52.5 round up
    assert all(np.array_equal(point_steps(n, FINE_POINTS)[::5], point_steps(n)) for n in range(1, 700))


def test_labels_on_a_star_are_the_closed_form_and_the_median_is_the_likelier_branch():
    star, left = from_networkx(nx.star_graph(39)), np.arange(40, 0, -1)
    labels = simulate_labels(star, task_named("connectivity-undirected-random"), 4000, seed=1)
    assert labels.expected == pytest.approx(left / 40 + (1 - left / 40) / left, abs=0.03)
    assert np.all((labels.single == 1) | (labels.single == 1 / left))
    assert (labels.median[5], labels.median[15]) == (1, 1 / 11)


def test_stored_orders_give_the_same_labels():
    net, task = netfray.generate("rh", 60, 2, directed=True), task_named("controllability-directed-betweenness")
    stored = simulate_labels(net, task, 5, seed=1, orders=label_orders(net, "betweenness", 5, seed=1))
    np.testing.assert_array_equal(np.concatenate(stored), np.concatenate(simulate_labels(net, task, 5, seed=1)))


def test_models_and_training_import_without_the_workflows_libraries():
    script = (
        "import sys; sys.modules.update(graph_tool=None, mlflow=None, snakemake=None); "
        "import netfray.prediction.forecast, netfray.prediction.fields, netfray.prediction.probes"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
