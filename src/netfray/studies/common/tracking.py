"""How a stage tracks a run: in a record under results/, and in MLflow for as long as that answers."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from netfray.studies.common.experiment import Experiment
from netfray.studies.common.runs import Listing, Record, record_path
from netfray.studies.common.views import View

logger = logging.getLogger(__name__)


class Tracker:
    def __init__(self, uri: str, study: str, record: Record) -> None:
        self.uri, self.study, self.record = uri, study, record
        self.run = self.send(lambda experiment: experiment.start(record))

    def log(self, metrics: Mapping[str, float], step: int = 0) -> None:
        entries = [(key, float(value), step) for key, value in metrics.items()]
        self.record.metrics += entries
        self.send(lambda experiment: experiment.log(self.run, entries))

    def attach(self, *files: Path, folder: str | None = None) -> None:
        """Note files to upload when the run ends."""
        self.record.files += [(str(file), folder) for file in files]

    def save_views(self, *views: View) -> None:
        """Note views to save when the run ends. The workflow prints links to the first ones."""
        self.record.views += [view._asdict() for view in views]

    def amend(self, name: str, metrics: Mapping[str, float]) -> None:
        """Add metrics to the finished run of another job."""
        path = record_path(self.study, name)
        if path.exists():
            other = Record.load(path)
            other.metrics = [(key, value, step) for key, value, step in other.metrics if key not in metrics]
            other.metrics += [(key, float(value), 0) for key, value in metrics.items()]
            other.save(self.study)
            self.send(lambda experiment: experiment.restore(other))

    def send(self, call: Callable[[Experiment], Any]) -> Any:
        """Make a call to MLflow. After one failure, the job goes on without it."""
        if (self.uri, self.study) not in _unreachable:
            try:
                return call(_experiment(self.uri, self.study, Path.cwd()))
            except Exception as error:
                _unreachable.add((self.uri, self.study))
                logger.exception("MLflow failed")
                remedy = "The job goes on; `snakemake restore --cores 1` logs it later."
                print(f"MLflow did not take the run ({type(error).__name__}). {remedy}", file=sys.stderr)


_unreachable: set[tuple[str, str]] = set()


@cache
def _experiment(uri: str, study: str, folder: Path) -> Experiment:
    """Open the store once per folder, since its address may be a relative path."""
    return Experiment(uri, study)


@contextmanager
def tracked(uri: str, study: str, name: str, parameters: Mapping[str, Any], listing: Listing) -> Iterator[Tracker]:
    """Track the block as one run. Its record is saved only if the block succeeds."""
    record = Record(name, {key: str(value) for key, value in parameters.items()}, listing=listing)
    tracker = Tracker(uri, study, record)
    try:
        yield tracker
        record.save(study)
    except BaseException:
        tracker.send(lambda experiment: experiment.client.set_terminated(tracker.run, "FAILED"))
        raise
    tracker.send(lambda experiment: experiment.finish(tracker.run, record))
