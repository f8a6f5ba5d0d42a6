"""A study as an MLflow experiment, in which each name belongs to the latest run."""

import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # read when MLflow is imported
# By default MLflow waits minutes for a server that is absent or silent. These give up after two tries of five seconds.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "5")

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run
from mlflow.environment_variables import MLFLOW_HTTP_REQUEST_TIMEOUT
from mlflow.exceptions import MlflowException
from mlflow.utils.time import get_current_time_millis
from mlflow.utils.validation import MAX_DATASET_NAME_SIZE, MAX_EXPERIMENT_TAG_VAL_LENGTH

from netfray.studies.common.runs import Listing, Measurement, Record, name_key, saved_records
from netfray.studies.common.views import COMPARISON_TAG, View

LOCK = Path("mlflow.db.lock")
UPLOAD_SECONDS = 120  # MLflow's own default; a server may pass a large file on to its store before it answers
DESCRIPTION_TAG = "mlflow.note.content"
NAME_TAG = "netfray.job"  # the same for all runs of one name
RECORD_TAG = "netfray.record"  # the id of the run's record
# Paul Tol's muted palette. By itself MLflow draws a colour from each run's id, so two runs can get the same.
COLOURS = ["#332288", "#CC6677", "#117733", "#DDCC77", "#88CCEE", "#882255", "#44AA99", "#999933", "#AA4499"]
ABOUT = 'Choose "Model training" at the top left to see the runs.'


class Experiment:
    def __init__(self, uri: str, study: str) -> None:
        logging.getLogger("mlflow").setLevel(logging.WARNING)
        self.study = study
        # Jobs that open a new SQLite store together would each create its schema.
        with FileLock(LOCK) if uri.startswith("sqlite:") else nullcontext():
            self.client = MlflowClient(uri)
            found = self.client.get_experiment_by_name(study)
            if found is None:
                self.id = self._create(study)
                return
            self.id = found.experiment_id
            if found.lifecycle_stage == "deleted":
                self.client.restore_experiment(self.id)
            _follow_move(uri, found.artifact_location)

    def _create(self, study: str) -> str:
        """Return the experiment's id. On a server, another job may have just created it."""
        try:
            return self.client.create_experiment(study, tags={DESCRIPTION_TAG: ABOUT})
        except MlflowException:
            if (found := self.client.get_experiment_by_name(study)) is None:
                raise
            return found.experiment_id

    def start(self, record: Record) -> str:
        """Start a run and return its id. Earlier runs of that name stay for comparison, marked as superseded."""
        for earlier in self._tagged(NAME_TAG, name_key(record.name)):
            status = "KILLED" if earlier.info.status == "RUNNING" else earlier.info.status
            self.client.update_run(earlier.info.run_id, status, f"{record.title} (superseded)")
            if COMPARISON_TAG in earlier.data.tags:
                self.client.delete_tag(earlier.info.run_id, COMPARISON_TAG)
        run = self.client.create_run(self.id, tags=_tags(record), run_name=record.title).info.run_id
        self.client.log_batch(run, params=[Param(key, value) for key, value in record.parameters.items()])
        if record.listing.dataset:
            self._log_dataset(run, _dataset(record.listing))
        return run

    def _log_dataset(self, run: str, dataset: Dataset) -> None:
        """Two jobs can both find a dataset missing and add it. The later one fails, and finds it at a second try."""
        try:
            self.client.log_inputs(run, [DatasetInput(dataset)])
        except MlflowException:
            self.client.log_inputs(run, [DatasetInput(dataset)])

    def log(self, run: str, metrics: Iterable[Measurement]) -> None:
        now = get_current_time_millis()
        self.client.log_batch(run, [Metric(key, value, now, step) for key, value, step in metrics])

    def finish(self, run: str, record: Record) -> None:
        for path, folder in record.files:
            if Path(path).exists():
                with _waiting_at_least(UPLOAD_SECONDS):
                    self.client.log_artifact(run, path, folder)
        if record.views:
            self._save_views(record)
        self.client.set_terminated(run)

    def _save_views(self, record: Record) -> None:
        """Save the record's views, and link to all of the study's in the experiment's description."""
        for fields in record.views:
            view = View(**fields)
            self.client.set_experiment_tag(self.id, view.tag, view.state())
        if not self.client.get_experiment(self.id).tags.get(DESCRIPTION_TAG, ABOUT).startswith(ABOUT):
            return  # the user has written a description
        views = [View(**fields) for saved in saved_records(self.study) for fields in saved.views]
        description = f"{ABOUT} Comparisons:"  # in one paragraph, since the page folds away all but the first line
        for view in views:
            link = f" [{view.title}]({view.route(self.id)});"
            if len(description + link) <= MAX_EXPERIMENT_TAG_VAL_LENGTH:
                description += link
        self.client.set_experiment_tag(self.id, DESCRIPTION_TAG, description.removesuffix(";"))

    def saved_among(self, views: list[View]) -> list[View]:
        """Select the views that the store holds."""
        tags = self.client.get_experiment(self.id).tags
        return [view for view in views if view.tag in tags]

    def restore(self, record: Record) -> bool:
        """Bring MLflow up to date with `record`, and say whether its run was missing."""
        for run in self._tagged(RECORD_TAG, record.id):
            if run.info.status == "FINISHED":
                latest = {key: (key, value, step) for key, value, step in record.metrics}
                stored = run.data.metrics
                changed = [(key, value, step) for key, value, step in latest.values() if stored.get(key) != value]
                self.log(run.info.run_id, changed)
                return False
        run_id = self.start(record)
        self.log(run_id, record.metrics)
        self.finish(run_id, record)
        return True

    def _tagged(self, tag: str, value: str) -> list[Run]:
        return self.client.search_runs([self.id], f"tags.`{tag}` = '{value}'")


def _tags(record: Record) -> dict[str, str]:
    tags = {NAME_TAG: name_key(record.name), RECORD_TAG: record.id}
    if record.listing.title:
        tags[DESCRIPTION_TAG] = record.name
    if record.listing.source:
        module = record.listing.source.partition(":")[0]
        tags |= {"mlflow.source.type": "LOCAL", "mlflow.source.name": module.replace(".", "/") + ".py"}
    if record.listing.comparison:
        tags[COMPARISON_TAG] = record.listing.comparison
    if record.listing.colour is not None:
        tags["mlflow.runColor"] = COLOURS[record.listing.colour % len(COLOURS)]
    return tags


def _dataset(listing: Listing) -> Dataset:
    name = listing.dataset[:MAX_DATASET_NAME_SIZE]
    return Dataset(name, name_key(listing.dataset + listing.data_digest), "local", json.dumps({"uri": name}))


@contextmanager
def _waiting_at_least(seconds: int) -> Iterator[None]:
    """MLflow reads its timeout from the environment at each request."""
    usual = MLFLOW_HTTP_REQUEST_TIMEOUT.get()
    MLFLOW_HTTP_REQUEST_TIMEOUT.set(max(usual, seconds))
    try:
        yield
    finally:
        MLFLOW_HTTP_REQUEST_TIMEOUT.set(usual)


def _follow_move(uri: str, artifacts: str) -> None:
    """Point a store that was moved with its project at the new mlruns/ folder.

    MLflow keeps absolute paths of artifacts and has no call to change them, so this edits its tables.
    """
    store = Path(uri.removeprefix("sqlite:///"))
    old = Path(artifacts).parent
    new = Path("mlruns").resolve()
    is_in_project = not store.is_absolute() and store.is_file()
    has_moved = old.is_absolute() and old.name == new.name and old != new
    if is_in_project and has_moved:
        with closing(sqlite3.connect(store)) as database, database:
            for table, column in [("experiments", "artifact_location"), ("runs", "artifact_uri")]:
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (f"{old}/", f"{new}/"))
