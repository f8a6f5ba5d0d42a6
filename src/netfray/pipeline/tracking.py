"""Runs in MLflow. A study is an experiment, in which each name belongs to the latest run."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # read when MLflow is imported

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run
from mlflow.utils.time import get_current_time_millis

from netfray.prediction.tasks import TASKS

LOCK = Path("mlflow.db.lock")
DESCRIPTION = "mlflow.note.content"
ABOUT = (
    'Choose "Model training" at the top left to see the runs. '
    "RA, TD and TB are the random, degree and betweenness attacks."
)
ATTACK_CODES = {"random": "RA", "degree": "TD", "betweenness": "TB"}


class Experiment:
    def __init__(self, uri: str, study: str) -> None:
        logging.getLogger("mlflow").setLevel(logging.WARNING)
        # Creating the schema and creating the experiment both race on first use.
        with FileLock(LOCK):
            self.client = MlflowClient(uri)
            found = self.client.get_experiment_by_name(study)
            if found is None:
                self.id = self.client.create_experiment(study, tags={DESCRIPTION: ABOUT})
            else:
                self.id = found.experiment_id
                if found.lifecycle_stage == "deleted":
                    self.client.restore_experiment(self.id)

    @contextmanager
    def run(self, name: str, parameters: Mapping[str, Any]) -> Iterator[str]:
        """A new run's id. Earlier runs of that name stay for comparison, marked as superseded."""
        for earlier in self.runs_named(name):
            status = "KILLED" if earlier.info.status == "RUNNING" else earlier.info.status
            self.client.update_run(earlier.info.run_id, status, f"{name} (superseded)")
        run = self.client.create_run(self.id, run_name=name).info.run_id
        status = "FAILED"
        try:
            self.client.log_batch(run, params=[Param(key, str(value)) for key, value in parameters.items()])
            yield run
            status = "FINISHED"
        finally:
            self.client.set_terminated(run, status)

    def runs_named(self, name: str) -> list[Run]:
        return self.client.search_runs([self.id], f"attributes.run_name = '{name}'")

    def log_metrics(self, run: str, metrics: Mapping[str, float], step: int = 0) -> None:
        now = get_current_time_millis()
        self.client.log_batch(run, [Metric(key, float(value), now, step) for key, value in metrics.items()])

    def log_files(self, run: str, *files: Path, folder: str | None = None) -> None:
        for file in files:
            self.client.log_artifact(run, str(file), folder)


def training_run_name(task: str, model: str) -> str:
    """Short at the front, since the UI's list shows only some twenty characters."""
    measure, direction, attack = TASKS[task]
    return f"{model} {ATTACK_CODES[attack]} {measure}, {direction}"
