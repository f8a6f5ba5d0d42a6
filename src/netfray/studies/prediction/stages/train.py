"""Train one model on one task, tracked as one MLflow run."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch

from netfray.files import write_json
from netfray.formats.storage import read_networks
from netfray.learning.training import Checkpoint, Epoch, Schedule, best_device, best_epoch, fit
from netfray.prediction.catalogue import MODELS
from netfray.prediction.domain import domain_of
from netfray.prediction.predictor import Design, Predictor
from netfray.studies.common.digests import files_digest
from netfray.studies.common.seeds import seed_for
from netfray.studies.common.tracking import tracked
from netfray.studies.prediction.report.names import training_run_name
from netfray.studies.prediction.splits import Split

SCALING_NETWORKS = 128  # their inputs set the model's fixed scaling
logger = logging.getLogger(__name__)


def run(
    networks: list[Path],
    inputs: list[Path],
    curves: list[Path],
    weights: Path,
    record: Path,
    code: str,
    tracking: str,
    study: str,
    task: str,
    model: str,
    encoding: dict[str, Any],
    schedule: dict[str, Any],
    seed: int,
) -> None:
    train = Split(inputs, curves, "train", MODELS[model].points)
    validation = Split(inputs, curves, "validation", MODELS[model].points)
    domain = domain_of(sample.net for path in networks for sample in read_networks(path) if sample.split != "test")
    own_seed = seed_for(seed, task, model)
    torch.manual_seed(own_seed)
    some_inputs, _ = train.batch(np.random.default_rng(own_seed).permutation(len(train))[:SCALING_NETWORKS])
    predictor = Predictor(Design(model, task, some_inputs.shape[1:], encoding, domain))
    predictor.prepare(some_inputs, train.targets)
    del some_inputs
    parameters = {
        "task": task,
        "model": model,
        **schedule,
        **encoding,
        "seed": seed,
        "train_networks": len(train),
        "validation_networks": len(validation),
        "parameters": sum(parameter.numel() for parameter in predictor.parameters()),
        "code": code,
        "data": files_digest(inputs + curves),
    }
    # Snakemake deletes a job's outputs before it starts, so the checkpoint is not one of them.
    checkpoint = Checkpoint(weights.with_name("resume.safetensors"), key=json.dumps(parameters))

    with tracked(tracking, study, training_run_name(task, model), parameters | {"device": best_device()}) as tracker:

        def log(epoch: Epoch) -> None:
            logger.info("%s", epoch)
            losses = {"train_loss": epoch.train_loss, "validation_loss": epoch.validation_loss}
            tracker.log(losses, step=epoch.epoch)

        torch.backends.cudnn.benchmark = True
        history = fit(
            predictor.to(best_device()),
            predictor.loss,
            train.kept_on(best_device()),
            validation.kept_on(best_device()),
            Schedule(**schedule),
            own_seed,
            checkpoint,
            log,
        )
        best = best_epoch(history)
        outcome = {
            "epochs_run": len(history),
            "best_epoch": best.epoch,
            "best_validation_loss": best.validation_loss,
        }
        predictor.calibrate(validation, validation.labels.family.to_numpy())
        predictor.save(weights)
        write_json(record, parameters | outcome | {"history": [epoch._asdict() for epoch in history]})
        tracker.log(outcome)
        tracker.attach(weights, record)
