import socket
import subprocess
import sys

import pytest
from filelock import FileLock
from mlflow import MlflowClient

from netfray.studies.common.experiment import LOCK, Experiment
from netfray.studies.common.runs import Listing, Record
from netfray.studies.common.tracking import tracked

JOB = """
import sys
from netfray.studies.common.runs import Listing
from netfray.studies.common.tracking import tracked
from mlflow.telemetry import get_telemetry_client

with tracked("sqlite:///mlflow.db", "study", sys.argv[1], {}, Listing(dataset="the same for all")):
    assert get_telemetry_client() is None
"""


def test_eight_jobs_on_an_empty_store_land_in_one_experiment_without_telemetry(tmp_path):
    # An empty environment, since MLflow turns telemetry off by itself under pytest and in CI.
    jobs = [subprocess.Popen([sys.executable, "-c", JOB, f"job{n}"], cwd=tmp_path, env={}) for n in range(8)]
    assert [job.wait() for job in jobs] == [0] * 8
    client = MlflowClient(f"sqlite:///{tmp_path}/mlflow.db")
    runs = client.search_runs([client.get_experiment_by_name("study").experiment_id])
    assert sorted((run.info.run_name, run.info.status) for run in runs) == [(f"job{n}", "FINISHED") for n in range(8)]


def test_a_job_gives_up_on_a_silent_server_without_waiting_for_the_lock(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent, FileLock(tmp_path / LOCK):
        job = JOB.replace("sqlite:///mlflow.db", f"http://127.0.0.1:{silent.getsockname()[1]}")
        # MLflow's own patience is four minutes.
        done = subprocess.run(
            [sys.executable, "-c", job, "job"], cwd=tmp_path, env={}, capture_output=True, timeout=100
        )
    assert done.returncode == 0
    assert b"MLflow did not take the run" in done.stderr
    assert len(list(tmp_path.glob("results/study/runs/*.json"))) == 1


def test_an_experiment_that_another_job_has_just_created_is_joined(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, look_up = Experiment(uri := f"sqlite:///{tmp_path}/mlflow.db", "study"), MlflowClient.get_experiment_by_name
    answers = iter([lambda *_: None, look_up])
    monkeypatch.setattr(MlflowClient, "get_experiment_by_name", lambda *arguments: next(answers)(*arguments))
    assert Experiment(uri, "study").id == first.id


def test_a_name_belongs_to_the_latest_run_and_none_stays_running(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = Experiment(uri := f"sqlite:///{tmp_path}/mlflow.db", "study")
    experiment.start(Record("model", {}))
    with pytest.raises(ZeroDivisionError), tracked(uri, "study", "model", {}, Listing()):
        raise ZeroDivisionError
    with tracked(uri, "study", "model", {}, Listing()):
        pass
    assert {run.info.status: run.info.run_name for run in experiment.client.search_runs([experiment.id])} == {
        "KILLED": "model (superseded)",
        "FAILED": "model (superseded)",
        "FINISHED": "model",
    }
