"""What version 0.1 stored opens whole.

files/project.tar.xz is a folder in which that version ran `snakemake all keynodes wiring --configfile tiny.yaml`,
without the logs, figures and pages. The tests compare netfray's readers with pandas and SQLite on the same files.
"""

import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.feather
import pytest
from mlflow import MlflowClient
from projects import ROOT

import netfray
from netfray.formats.storage import read_networks, read_orders, read_rows
from netfray.prediction.array_store import ArrayStore
from netfray.prediction.tasks import point_steps
from netfray.studies.common.tracking import tracked
from netfray.studies.prediction.tracking import training_listing, training_run_name

RESULTS = Path("results/tiny")
TASK = "controllability-directed-betweenness"
PREDICTOR = RESULTS / "models" / TASK / "patchy_san"
RUNS = 14


@pytest.fixture(autouse=True)
def released_project(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "files/project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def stored(*patterns):
    found = [sorted(RESULTS.glob(pattern)) for pattern in patterns]
    assert all(found)
    return [path for paths in found for path in paths]


def runs_in_store():
    """Each run's status, parameters and whole history of metrics, by its name."""
    with closing(sqlite3.connect("mlflow.db")) as database:
        queries = [
            "SELECT name, status FROM runs",
            "SELECT name, key, value FROM runs JOIN params USING (run_uuid)",
            "SELECT name, key, step, value, is_nan FROM runs JOIN metrics USING (run_uuid)",
        ]
        return [set(database.execute(query)) for query in queries]


def test_networks_keep_their_edges_loops_and_labels():
    for path in stored("networks/*/*.parquet", "keynodes/networks/*.parquet", "keynodes/look_alikes/*.parquet"):
        for sample, row in zip(read_networks(path), pd.read_parquet(path).itertuples(), strict=True):
            net = sample.net
            assert (sample.name, sample.split) == (row.network, row.split)
            assert (net.num_nodes, net.directed) == (row.nodes, row.directed)
            assert net.edges_and_loops.tolist() == np.column_stack([row.tails, row.heads]).tolist()
            assert net.labels.tolist() == list(range(row.nodes) if row.labels is None else row.labels)


def test_a_users_file_reads_as_it_was_stored():
    ((_, _, kept),) = read_networks(*stored("networks/directed/file-*.parquet"))
    net = netfray.read("food.csv", directed=True)
    assert {"007", "NA", "=wolf", "Zoë"} < set(kept.labels)
    assert net.labels.tolist() == kept.labels.tolist()
    assert net.edges_and_loops.tolist() == kept.edges_and_loops.tolist()


def test_curves_metrics_and_predictions_keep_every_column():
    for path in stored("curves/*/*.parquet", "metrics/*/*.parquet", "predictions/*/*.parquet"):
        pd.testing.assert_frame_equal(pd.DataFrame(read_rows(path)), pd.read_parquet(path))


def test_inputs_and_orders_keep_their_values():
    for path in stored("fields/*/*.arrow", "orders/*/*.arrow"):
        arrays = ArrayStore(path)
        for position, row in enumerate(pyarrow.feather.read_table(path).to_pylist()):
            np.testing.assert_array_equal(arrays[position], np.reshape(row["values"], row["shape"]))


def test_a_trained_predictor_gives_the_same_curves(command):
    predicted = pd.read_parquet(RESULTS / "predictions" / TASK / "patchy_san.parquet").set_index("network")
    (path,) = stored("networks/directed/file-*.parquet")
    ((name, _, net),) = read_networks(path)
    command(f"predict food.csv --directed --model {PREDICTOR} -o curve.csv")
    steps = point_steps(net.num_nodes)[:-1]
    for table in (netfray.predict(net, model=PREDICTOR), pd.read_csv("curve.csv")):
        curve = table.set_index("removed").controllability
        assert curve[steps].tolist() == pytest.approx(predicted.predicted[name][:-1], abs=1e-5)


def test_a_trained_dmgcn_gives_the_same_order(command):
    released = read_orders(RESULTS / "keynodes/rankings/bundled-karate.parquet")
    net = netfray.read("bundled:karate")
    for method, folder in [("dmgcn_look_alikes", "bundled-karate"), ("dmgcn_ba", "ba")]:
        model = RESULTS / "keynodes/models" / folder
        assert netfray.key_nodes(net, method="dmgcn", model=model, seed=1).node.tolist() == released[method].tolist()
        command(f"keynodes bundled:karate --method dmgcn --model {model} --seed 1 -o nodes.csv")
        assert pd.read_csv("nodes.csv", dtype=str).label.tolist() == net.labels[released[method]].tolist()


def test_the_store_keeps_its_runs_and_finds_their_artifacts_after_a_move():
    before = runs_in_store()
    assert f"Restored 0 of the {RUNS} runs" in snakemake("restore")
    assert runs_in_store() == before
    client = MlflowClient(f"sqlite:///{Path.cwd()}/mlflow.db")
    (run,) = client.search_runs([client.get_experiment_by_name("tiny").experiment_id], "params.model = 'patchy_san'")
    weights = client.download_artifacts(run.info.run_id, "weights.safetensors")
    assert Path(weights).read_bytes() == (PREDICTOR / "weights.safetensors").read_bytes()


def test_the_store_takes_a_new_run_in_place_of_a_released_one():
    uri, listing = f"sqlite:///{Path.cwd()}/mlflow.db", training_listing(TASK, "patchy_san", "digest")
    with tracked(uri, "tiny", training_run_name(TASK, "patchy_san"), {"model": "patchy_san"}, listing):
        pass
    client = MlflowClient(uri)
    new, old = client.search_runs([client.get_experiment_by_name("tiny").experiment_id], "params.model = 'patchy_san'")
    assert (new.info.run_name, old.info.run_name) == ("patchy_san TB ctrl", "patchy_san TB ctrl (superseded)")
    assert new.inputs.dataset_inputs[0].dataset.name == TASK and "train_loss" in old.data.metrics


def test_a_lost_store_is_restored_from_the_run_records():
    before = runs_in_store()
    Path("mlflow.db").unlink()
    shutil.rmtree("mlruns")
    assert f"Restored {RUNS} of" in snakemake("restore")
    assert runs_in_store() == before


def test_the_workflow_gives_the_released_results_again():
    exact = stored("networks/*/*", "curves/*/*", "keynodes/networks/*", "keynodes/look_alikes/*.parquet")
    tables = {path: pd.read_parquet(path) for path in exact}
    arrays = {path: pyarrow.feather.read_table(path) for path in stored("fields/*/*", "orders/*/*")}
    errors = pd.read_csv(RESULTS / "tables/errors.csv")
    snakemake("all", "keynodes", "wiring", "--forceall")
    for path, table in tables.items():
        pd.testing.assert_frame_equal(pd.read_parquet(path)[table.columns], table)
    for path, table in arrays.items():
        assert pyarrow.feather.read_table(path).equals(table)
    pd.testing.assert_frame_equal(pd.read_csv(RESULTS / "tables/errors.csv"), errors, rtol=1e-3)
    statuses, _, _ = runs_in_store()
    assert {("evaluation", "FINISHED"), ("evaluation (superseded)", "FINISHED")} < statuses


def snakemake(*arguments):
    command = ["snakemake", *arguments, "--cores", "2", "--snakefile", ROOT / "Snakefile", "--configfile", "tiny.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stderr
