"""What the prediction study looks like in MLflow: a run for each training, one for the evaluation, and their views."""

from pathlib import Path
from typing import Any

import pandas as pd

from netfray.prediction.catalogue import MODELS, model_named
from netfray.prediction.tasks import task_named
from netfray.studies.common.runs import Listing
from netfray.studies.common.tracking import tracked
from netfray.studies.common.views import View
from netfray.studies.prediction.report.errors import ERRORS, over_all_families

ATTACK_CODES = {"random": "RA", "degree": "TD", "betweenness": "TB"}  # the paper's
MEASURE_CODES = {"connectivity": "conn", "controllability": "ctrl", "largest_component": "lcc"}
TEST_ERROR = "test_error_expected"
VALIDATION_ERROR = "validation_error"


def training_run_name(task: str, model: str) -> str:
    measure, direction, attack = task_named(task)
    return f"{model} {ATTACK_CODES.get(attack, attack)} {measure}, {direction}"


def training_listing(task: str, model: str, data_digest: str) -> Listing:
    """The title is short enough for MLflow's list, and the Dataset column beside it spells the task out."""
    measure, _, attack = task_named(task)
    title = f"{model} {ATTACK_CODES.get(attack, attack)} {MEASURE_CODES[measure]}"
    colour = list(MODELS).index(model) if model in MODELS else None
    return Listing(title, task, data_digest, model_named(model).builder, f"prediction/{task}", colour)


def track_evaluation(
    uri: str, study: str, config: dict[str, Any], results: dict[str, pd.DataFrame], files: list[Path], page: Path
) -> None:
    """Log the run `evaluation` with its tables, figures and page, and add the test errors to each training's run."""
    errors = over_all_families(results["errors"])
    ranks = over_all_families(results["rank_errors"])
    parameters = {"tasks": config["tasks"], "models": config["models"], **config["networks"]}
    listing = Listing(dataset="test networks", source="netfray.studies.prediction.stages.evaluate")
    with tracked(uri, study, "evaluation", parameters, listing) as tracker:
        tracker.log({f"error/{row.task}/{row.model}": row.error_expected for row in errors.itertuples()})
        tracker.log({f"rank_error/{row.task}/{row.ranker}": row.rank_error for row in ranks.itertuples()})
        for row in errors.to_dict("records"):
            tracker.amend(training_run_name(row["task"], row["model"]), {f"test_{name}": row[name] for name in ERRORS})
        tracker.attach(page)
        for file in files:
            tracker.attach(file, folder=file.parent.name)
        tracker.save_views(*_views(config["tasks"]))


def _views(tasks: list[str]) -> list[View]:
    """A table of all trainings, and charts for each task, since errors are comparable only within one."""
    metrics = [TEST_ERROR, "best_validation_error"]
    table = View("all models", "prediction/%", metrics, ["parameters"], sorted_by="params.`task`")
    charts = [
        View(
            task,
            f"prediction/{task}",
            metrics,
            ["parameters"],
            lines=[VALIDATION_ERROR],
            bars=[TEST_ERROR],
            sorted_by=f"metrics.`{TEST_ERROR}`",
        )
        for task in tasks
    ]
    return [table, *charts]
