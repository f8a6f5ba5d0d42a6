import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models import model_in
from samples import networks, on_every_shape

import netfray
from netfray import InputError
from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.prediction.predictor import Predictor
from netfray.prediction.probes import probe_curves
from netfray.prediction.tasks import at_points, task_named

TASKS = [
    f"{measure}-{direction}-{attack}"
    for measure in ("connectivity", "controllability")
    for direction in ("directed", "undirected")
    for attack in ("random", "degree", "betweenness")
]


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.path_graph(10), "node count is 10"),
        (nx.path_graph(20_000), "node count"),
        (nx.complete_graph(200), "edges per node"),
    ],
)
def test_an_unfamiliar_network_is_refused_with_the_exact_call(graph, cause, tmp_path):
    with pytest.raises(InputError, match=rf"{cause}.*attack\(net, by='degree', measures=\['connectivity'\], runs="):
        netfray.predict(graph, model=model_in(tmp_path, "connectivity-undirected-degree"))


@pytest.mark.parametrize("role", ["length", "strength"])
def test_roles_are_ignored_unless_they_would_change_the_attack(role, tmp_path):
    plain = netfray.read("bundled:lesmis")
    weighted = plain.with_roles(**{role: "value"})
    model = model_in(tmp_path, "connectivity-undirected-degree")
    assert netfray.predict(weighted, model=model).equals(netfray.predict(plain, model=model))
    with pytest.raises(InputError, match=f"paths follow the {role} in 'value'"):
        netfray.predict(weighted, model=model_in(tmp_path, "connectivity-undirected-betweenness"))


def test_a_model_that_names_no_driver_formula_keeps_the_probe_of_the_rank(tmp_path):
    weights, design = load_tensors(model_in(tmp_path, "controllability-undirected-random") / "weights.safetensors")
    del design["driver_formula"]
    save_tensors(tmp_path / "weights.safetensors", weights, design)
    net = netfray.read("bundled:netscience")
    probe = Predictor.load(tmp_path / "weights.safetensors").encode(net)
    assert probe[0, 0] * net.num_nodes == pytest.approx(net.num_nodes - np.linalg.matrix_rank(net.matrix().toarray()))


@settings(max_examples=40)
@on_every_shape(task="controllability-undirected-betweenness")
@given(net=networks(), task=st.sampled_from(TASKS))
def test_probes_are_finite_and_start_at_the_intact_value(net, task):
    probes = probe_curves(net, task)
    assert np.isfinite(probes).all() and (probes >= 0).all()
    assert probes[0, 0] == pytest.approx(netfray.curve(net, [], task_named(task).measure)[0])


def test_the_random_probe_is_unbiased():
    star, left = nx.star_graph(199), at_points(np.arange(200, 0, -1), 101)
    estimate = probe_curves(netfray.as_network(star), "connectivity-undirected-random")[:, 0]
    assert estimate == pytest.approx(left / 200 + (1 - left / 200) / left, abs=0.03)
