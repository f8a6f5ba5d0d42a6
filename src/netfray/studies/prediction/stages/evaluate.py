"""Compute the study's tables and figures."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netfray.files import read_json
from netfray.formats.spreadsheets import write_csv
from netfray.formats.storage import read_rows
from netfray.prediction.tasks import TASKS
from netfray.studies.prediction.labels import read_labels
from netfray.studies.prediction.report.errors import (
    BASELINE,
    mean_curves,
    mean_errors,
    network_errors,
)
from netfray.studies.prediction.report.figures import study_figures
from netfray.studies.prediction.report.ranks import rank_errors
from netfray.studies.prediction.report.significance import compare_models

TRAINING_COLUMNS = [
    "task",
    "model",
    "parameters",
    "train_networks",
    "epochs_run",
    "best_epoch",
    "best_validation_loss",
]


def run(
    curves: list[Path],
    predictions: list[Path],
    metrics: list[Path],
    records: list[Path],
    timing: Path,
    tables: list[Path],
    figures: Path,
    tasks: list[str],
    models: list[str],
    sizes: dict[str, Any],
) -> None:
    predicted = pd.DataFrame(row for path in predictions for row in read_rows(path))
    answers = pd.concat([_answers(task, curves, predicted) for task in tasks], ignore_index=True)
    measured = [pd.DataFrame(read_rows(path)).assign(family=path.stem) for path in metrics]
    networks = pd.concat([part for part in measured if len(part)], ignore_index=True)
    results = _compare(answers, networks, sizes["families"], reference=models[0])
    results["training"] = pd.DataFrame(map(read_json, records))[TRAINING_COLUMNS]
    for path in tables:
        write_csv(results[path.stem], path)
    figures.mkdir(exist_ok=True)
    for name, figure in study_figures(results):
        figure.savefig(figures / f"{name}.png")


def _answers(task: str, curves: list[Path], predicted: pd.DataFrame) -> pd.DataFrame:
    """Put each test network's simulated curves beside each model's prediction, and beside the baseline's."""
    files = [path for path in curves if path.parent.name == task]
    labels = read_labels(files, "test").assign(task=task)
    mean_curve = read_labels(files, "train").expected.mean()
    no_interval = np.full_like(mean_curve, np.nan)
    baseline = labels.assign(
        model=BASELINE, predicted=[mean_curve] * len(labels), half_width=[no_interval] * len(labels)
    )
    return pd.concat([labels.merge(predicted, on=["task", "network"]), baseline])


def _compare(
    answers: pd.DataFrame, networks: pd.DataFrame, families: list[str], reference: str
) -> dict[str, pd.DataFrame]:
    """Make the tables that compare the models. `reference` is tested for significance against the others."""
    synthetic = answers[answers.family.isin(families)]
    real = answers[~answers.family.isin(families)]
    errors = network_errors(synthetic)
    # The spectral measures are rivals only for the connectivity of undirected networks.
    ranked = [name for name, task in TASKS.items() if (task.measure, task.direction) == ("connectivity", "undirected")]
    spectra = networks[~networks.directed].set_index("network")
    return {
        "errors": mean_errors(errors),
        "network_errors": errors,
        "curves": mean_curves(synthetic, by="family"),
        "significance": compare_models(errors, reference),
        "rank_errors": rank_errors(synthetic[synthetic.task.isin(ranked)], spectra),
        "real_errors": network_errors(real),
        "real_curves": mean_curves(real, by="network"),
        "real_networks": networks[~networks.family.isin(families)].drop_duplicates("network"),
        "metrics": networks,
    }
