"""Compute the study's tables and figures."""

from pathlib import Path

import pandas as pd

from netfray.files import read_json
from netfray.formats.spreadsheets import write_csv
from netfray.formats.storage import read_rows
from netfray.studies.prediction.report.answers import read_answers
from netfray.studies.prediction.report.errors import mean_curves, mean_errors, network_errors
from netfray.studies.prediction.report.figures import study_figures
from netfray.studies.prediction.report.lineup import Lineup
from netfray.studies.prediction.report.ranking import compare_pairs
from netfray.studies.prediction.report.ranks import has_spectral_rivals, rank_errors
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
    probes: list[Path],
    metrics: list[Path],
    records: list[Path],
    error_by_time: Path,
    tables: list[Path],
    figures: Path,
    tasks: list[str],
    models: list[str],
    families: list[str],
) -> None:
    lineup = Lineup.of(models)
    answers = pd.concat(
        [read_answers(task, _of(task, curves), _of(task, predictions), _of(task, probes)) for task in tasks],
        ignore_index=True,
    )
    measured = [pd.DataFrame(read_rows(path)).assign(family=path.stem) for path in metrics]
    networks = pd.concat([part for part in measured if len(part)], ignore_index=True)
    results = _compare(answers, networks, families, lineup)
    results["training"] = pd.DataFrame(map(read_json, records))[TRAINING_COLUMNS]
    for path in tables:
        write_csv(results[path.stem], path)
    figures.mkdir(exist_ok=True)
    for name, figure in study_figures(results | {"error_by_time": pd.read_csv(error_by_time)}, lineup):
        figure.savefig(figures / f"{name}.png")


def _of(task: str, files: list[Path]) -> list[Path]:
    return [path for path in files if path.parent.name == task]


def _compare(
    answers: pd.DataFrame, networks: pd.DataFrame, families: list[str], lineup: Lineup
) -> dict[str, pd.DataFrame]:
    """Make the tables that compare the methods."""
    synthetic = answers[answers.family.isin(families)]
    real = answers[~answers.family.isin(families)]
    errors = network_errors(synthetic)
    spectra = networks[~networks.directed].set_index("network")
    return {
        "errors": mean_errors(errors),
        "network_errors": errors,
        "curves": mean_curves(synthetic, by="family"),
        "pairs": compare_pairs(errors, lineup),
        "significance": compare_models(errors, lineup.pairs_of_first_models),
        "rank_errors": rank_errors(synthetic[synthetic.task.map(has_spectral_rivals)], spectra),
        "real_errors": network_errors(real),
        "real_curves": mean_curves(real, by="network"),
        "real_networks": networks[~networks.family.isin(families)].drop_duplicates("network"),
        "metrics": networks,
    }
