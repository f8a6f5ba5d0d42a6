"""The study's own stages train each model on small networks, and it is then judged on networks that it has not seen."""

import json
from unittest.mock import MagicMock, patch

import numpy as np
import pytest

from netfray.prediction.catalogue import MODELS
from netfray.studies.prediction.report.answers import read_answers
from netfray.studies.prediction.stages import encode, generate, predict, simulate, train

TASK = "connectivity-undirected-random"
FAMILIES = ["er", "sf", "rh"]
COUNTS = {"train": 48, "validation": 30, "test": 50}
ENCODINGS = {"fields": {"width": 30, "size": 10}, "graphs": {}, "probes": {"task": TASK}}
EPOCHS = {"lfr_cnn": 6, "patchy_san": 20, "gin": 6, "structure_net": 2}
DEVICES = json.dumps({"device": "cpu", "jobs_per_gpu": 1})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning")
    for name in ["networks", "curves", *ENCODINGS, *EPOCHS]:
        (folder / name).mkdir()
    for family in FAMILIES:
        networks = folder / f"networks/{family}.parquet"
        generate.run(networks, family, "undirected", [30, 50], "uniform", COUNTS, seed=1)
        simulate.run(networks, [], folder / f"curves/{family}.parquet", TASK, dict.fromkeys(COUNTS, 300), seed=1)
    return folder


@pytest.fixture(scope="module", params=EPOCHS)
def answers(request, folder):
    """The test networks' expected curves, the model's curves and half-widths, and the mean curve, as arrays."""
    model, kind = request.param, MODELS[request.param].inputs
    networks, curves = ([folder / f"{part}/{family}.parquet" for family in FAMILIES] for part in ("networks", "curves"))
    inputs = [folder / f"{kind}/{family}.arrow" for family in FAMILIES]
    for source, target in zip(networks, inputs, strict=True):
        encode.run(source, target, kind, ENCODINGS[kind])
    weights, record, predictions = (folder / model / name for name in ("weights.safetensors", "record", "predictions"))
    schedule = {"epochs": EPOCHS[model], "learning_rate": 0.002, "batch_size": 8}
    settings = {"task": TASK, "model": model, "encoding": ENCODINGS[kind], "schedule": schedule, "seed": 1}
    with patch.object(train, "tracked", MagicMock()):
        train.run(networks, inputs, curves, weights, record, "", "", "", DEVICES, **settings)
    predict.run(inputs, curves, weights, predictions, DEVICES)
    table = read_answers(TASK, curves, [predictions], [])
    own = table[table.model == model]
    assert len(own) == len(FAMILIES) * COUNTS["test"] and own.network.str.contains("test").all()
    arrays = {name: np.stack(own[name]) for name in ("expected", "predicted", "half_width")}
    return arrays | {
        "mean_curve": table[table.model == "mean_curve"].predicted.iloc[0],
        "family": own.family.to_numpy(),
    }


def test_a_trained_model_halves_the_error_of_the_mean_curve(answers):
    errors = abs(answers["predicted"] - answers["expected"]).mean(axis=1)
    baseline = abs(answers["mean_curve"] - answers["expected"]).mean(axis=1)
    assert errors.mean() < baseline.mean() / 2


def test_intervals_cover_what_they_promise_and_are_no_wider_than_they_need_be(answers):
    # The last point is always 1, and would flatter any interval.
    errors, half_widths = abs(answers["predicted"] - answers["expected"])[:, :-1], answers["half_width"][:, :-1]
    is_covered = errors <= half_widths
    # A family's coverage is set on 30 networks and measured on 50, which leaves it uncertain by about 0.04,
    # and the mean of the three by about 0.02.
    assert is_covered.mean() >= 0.87
    assert all(is_covered[answers["family"] == family].mean() >= 0.8 for family in FAMILIES)
    assert (errors <= half_widths / 2).mean() < 0.87
