"""Faults, in the smallest study that has every stage."""

import os
import re
import shutil
import signal
import socket
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from projects import Project

import netfray

TASK = "controllability-directed-betweenness"
MODEL = f"models/{TASK}/patchy_san"
RUN = "patchy_san TB controllability, directed"
TARGETS = ["all", "keynodes", "wiring"]
TINY = {
    "networks": {"families": ["er"]},
    "real_networks": {"bundled": ["serengeti-foodweb"]},
    "tasks": [TASK],
    "models": ["patchy_san"],
    "training": {"patchy_san": {"epochs": 40, "patience": 40}},
    "keynodes": {"networks": ["bundled:lesmis"]},
    "wiring": {"systems": ["pruned_memory"]},
}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("unbroken"), **TINY)
    project.watch_python()
    project.snakemake(*TARGETS)
    return project


@pytest.fixture
def moved(unbroken, tmp_path):
    notes = shutil.ignore_patterns("called.txt")  # it alone would fill the disk of the test that limits it
    return Project(shutil.copytree(unbroken.folder, tmp_path / "moved", ignore=notes), **TINY)


def results(project):
    """All but times and their traces."""
    files = project.contents("networks", "metrics", "curves", "fields", "models", "predictions", "tables", "keynodes")
    files |= project.contents("wiring/systems")
    varying = ("timing.csv", "error_by_time.csv", "resume.safetensors")
    return {path: data for path, data in files.items() if path.name not in varying}


def statuses(project):
    client, runs = project.runs()
    return {run.info.status for run in client.search_runs([runs[RUN].info.experiment_id])}


def test_after_a_kill_in_each_stage_the_results_are_those_of_an_unbroken_run(unbroken, tmp_path):
    project, stages = Project(tmp_path, **TINY), {path.name for path in (unbroken.results / "logs").iterdir()}

    def under_way():
        """A stage opens its log once it has started work. Training is killed after an epoch."""
        logs = {path.parent.name for path in project.results.glob("logs/*/*.log")}
        return logs if (project.results / MODEL / "resume.safetensors").exists() else logs - {"train_model"}

    killed = set()
    while killed != stages:
        workflow = project.start(*TARGETS)
        while not (fresh := under_way() - killed):
            assert workflow.poll() is None, (project.folder / "output.txt").read_text()[-3000:]
            time.sleep(0.002)
        with suppress(ProcessLookupError):
            os.killpg(workflow.pid, signal.SIGKILL)
        workflow.wait()
        if killed:
            shutil.rmtree(tmp_path / ".snakemake/locks")  # which is all that --unlock does, and quicker
        else:
            project.snakemake("--unlock")
        killed |= fresh
    project.snakemake(*TARGETS)
    assert results(project) == results(unbroken)
    assert "resuming after epoch" in (project.results / f"logs/train_model/{TASK}-patchy_san.log").read_text()
    assert statuses(project) == {"FINISHED", "KILLED"}


def test_the_key_node_study_reports_every_method_and_its_ranker_can_be_used(unbroken):
    scores = pd.read_csv(unbroken.results / "keynodes/summary.csv").set_index("method").ANC
    assert len(scores) == 8 and scores.idxmin() == "search"
    assert f"{100 * scores.search:.3f}" in (unbroken.results / "keynodes/report.html").read_text()
    model = unbroken.results / "keynodes/models/bundled-lesmis"
    table = netfray.key_nodes(netfray.read("bundled:lesmis"), method="dmgcn", model=model, seed=1)
    assert table.attrs["score"] == pytest.approx(scores.dmgcn_look_alikes)
    assert {"dmgcn lesmis", "dmgcn ba", "keynodes"} < set(unbroken.runs()[1])
    assert set(unbroken.watched()) == {"started"}
    assert {rule for rule, _ in unbroken.planned("keynodes", keynodes=TINY["keynodes"] | {"effort": 2})} == {
        "search_nodes",
        "compare_orders",
    }


def test_every_function_that_a_job_called_is_in_its_stages_digest(unbroken):
    assert unbroken.calls_outside_the_digests() == set()


def test_comments_docstrings_and_readers_that_no_job_needs_rerun_nothing(moved):
    for path in moved.source().rglob("*.py"):
        path.write_text("# A comment.\n" + re.sub(r'^( *""")(?=[A-Z])', r"\1Edited. ", path.read_text(), flags=re.M))
    for file in ("formats/debian.py", "formats/tables.py", "formats/rows.py", "networks/columns.py"):
        moved.redefine(file)
    assert moved.planned(*TARGETS) == set()


def test_a_reader_that_changes_a_bundled_network_reruns_it(moved):
    with (moved.source() / "formats/bundled.py").open("a") as code:
        code.write("_file = bundled_file\nbundled_file = lambda name: _file(name.replace('lesmis', 'karate'))\n")
    assert {job for rule, job in moved.planned(*TARGETS) if rule.startswith("load")} == {"bundled-lesmis"}


def test_a_users_network_keeps_its_roles_and_follows_its_node_table_and_the_readers(moved):
    (moved.folder / "lines.csv").write_text("from,to,km\n" + "".join(f"{n},{n + 1},{n + 1}\n" for n in range(11)))
    buses = moved.folder / "buses.csv"
    buses.write_text("id,load,plant\n" + "".join(f"{n},1,{12 if n == 9 else 0}\n" for n in range(12)))
    grid = {"path": "lines.csv", "node_table": "buses.csv", "demand": "load", "supply": "plant", "length": "km"}
    change = {"keynodes": {"networks": [grid], "objective": "served"}}
    moved.snakemake("keynodes", **change)
    (nodes,) = moved.results.glob("keynodes/nodes/file-*.csv")
    assert pd.read_csv(nodes).loc[0, ["label", "served"]].tolist() == [9, 0]
    assert not moved.planned("keynodes", **change)

    original = buses.read_text()
    buses.write_text(original + "12,1,0\n")
    os.utime(buses, (0, 0))
    assert "load_subject" in dict(moved.planned("keynodes", **change))
    buses.write_text(original)
    moved.redefine("networks/columns.py")
    assert "load_subject" in dict(moved.planned("keynodes", **change))


def test_a_full_disk_leaves_no_part_of_a_result_and_loses_no_training(unbroken, moved):
    (moved.results / MODEL / "weights.safetensors").unlink()
    output = moved.snakemake("models", prefix=["prlimit", "--fsize=100000"], fails=True)
    assert "safetensors could not be written" in output and "File too large" in output and "Traceback" not in output
    assert [path.name for path in (moved.results / MODEL).iterdir()] == ["resume.safetensors"]
    moved.snakemake("models")
    assert results(moved) == results(unbroken)
    assert "resuming after epoch 40" in (moved.results / f"logs/train_model/{TASK}-patchy_san.log").read_text()


@pytest.mark.parametrize(
    "name", ["networks/directed/er.parquet", "fields/directed/er.arrow", f"{MODEL}/resume.safetensors"]
)
def test_a_file_that_was_cut_short_is_named_and_made_again(unbroken, moved, name):
    os.truncate(path := moved.results / name, path.stat().st_size // 2)
    target = f"results/smoke/{MODEL}/weights.safetensors"
    assert f"{name} is damaged" in moved.snakemake(target, "--force", fails=True)
    path.unlink()
    moved.snakemake(target)
    assert (moved.folder / target).read_bytes() == (unbroken.folder / target).read_bytes()


def test_a_moved_project_has_nothing_to_do_and_mlflow_finds_its_files(moved):
    assert "Nothing to be done" in moved.snakemake(*TARGETS)
    assert "Restored 0 of" in moved.snakemake("restore")
    assert all(run.info.artifact_uri.startswith(f"{moved.folder}/mlruns/") for run in moved.runs()[1].values())


def test_a_deleted_store_is_restored_without_training(unbroken, moved):
    (moved.folder / "mlflow.db").unlink()
    shutil.rmtree(moved.folder / "mlruns")
    assert f"Restored {len(unbroken.runs()[1])} of" in moved.snakemake("restore")
    (client, runs), (_, before) = moved.runs(), unbroken.runs()
    # Unlike ==, this takes a metric that is NaN for itself.
    np.testing.assert_equal(
        *({name: (run.data.params, run.data.metrics) for name, run in store.items()} for store in (runs, before))
    )
    assert len(client.get_metric_history(runs[RUN].info.run_id, "validation_error")) == 40
    assert len(client.list_artifacts(runs[RUN].info.run_id)) == 2


def test_training_outlives_the_tracking_server(moved):
    change = {"training": {"patchy_san": {"epochs": 3}}}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        output = moved.snakemake("models", tracking_uri=f"http://127.0.0.1:{deaf.getsockname()[1]}", **change)
    assert "snakemake restore" in output
    assert "Restored 1 of" in moved.snakemake("restore", **change)
    assert moved.runs()[1][RUN].data.metrics["epochs_run"] == 3


def test_a_loss_that_turns_nan_fails_the_job_and_says_so(moved):
    output = moved.snakemake("models", training={"patchy_san": {"learning_rate": 1e30}}, fails=True)
    assert "the loss became NaN" in output and not (moved.results / MODEL / "weights.safetensors").exists()
    assert statuses(moved) == {"FINISHED", "FAILED"}
