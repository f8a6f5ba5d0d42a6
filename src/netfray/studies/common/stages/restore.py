"""Log the study's finished runs that MLflow lacks."""

import sys

from netfray.studies.common.experiment import Experiment
from netfray.studies.common.runs import saved_records


def run(tracking: str, study: str) -> None:
    experiment = Experiment(tracking, study)
    records = saved_records(study)
    restored = sum(experiment.restore(record) for record in records)
    print(f"Restored {restored} of the {len(records)} runs of {study}; MLflow had the rest.", file=sys.stderr)
