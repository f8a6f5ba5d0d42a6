"""Train one model on one task, tracked as one MLflow run."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch

from netfray.files import write_json
from netfray.formats.storage import read_networks
from netfray.learning.devices import claimed_device
from netfray.learning.training import Checkpoint, Epoch, Schedule, best_epoch, fit
from netfray.prediction.catalogue import model_named
from netfray.prediction.domain import domain_of
from netfray.prediction.predictor import Design, Predictor
from netfray.studies.common.digests import files_digest
from netfray.studies.common.seeds import seed_for
from netfray.studies.common.tracking import tracked
from netfray.studies.prediction.splits import Split
from netfray.studies.prediction.tracking import VALIDATION_ERROR, training_listing, training_run_name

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
    devices: str,
    task: str,
    model: str,
    encoding: dict[str, Any],
    schedule: dict[str, Any],
    seed: int,
) -> None:
    train = Split(inputs, curves, "train", model_named(model).points)
    validation = Split(inputs, curves, "validation", model_named(model).points)
    domain = domain_of(sample.net for path in networks for sample in read_networks(path) if sample.split != "test")
    own_seed = seed_for(seed, task, model)
    torch.manual_seed(own_seed)
    some_inputs, _ = train.batch(np.random.default_rng(own_seed).permutation(len(train))[:SCALING_NETWORKS])
    predictor = Predictor(Design(model, task, some_inputs.shape[1:], encoding, domain))
    predictor.prepare(some_inputs, train.targets)
    del some_inputs
    parameters: dict[str, Any] = {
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

    name, listing = training_run_name(task, model), training_listing(task, model, files_digest(curves))
    with (
        claimed_device(**json.loads(devices)) as device,
        tracked(tracking, study, name, parameters | {"device": device}, listing) as tracker,
    ):

        def log(epoch: Epoch) -> None:
            logger.info("%s", epoch)
            # The error is first, since Compare starts with the first metric. A loss is named by its kind, so that
            # no chart holds losses of two kinds.
            metrics = {
                VALIDATION_ERROR: epoch.validation_error,
                f"{predictor.loss_name}_loss/train": epoch.train_loss,
                f"{predictor.loss_name}_loss/validation": epoch.validation_loss,
            }
            tracker.log(metrics, step=epoch.epoch)

        torch.backends.cudnn.benchmark = True
        history = fit(
            predictor.to(device),
            predictor.loss,
            train.kept_on(device),
            validation.kept_on(device),
            Schedule(**schedule),
            own_seed,
            checkpoint,
            log,
            error=predictor.error,
        )
        best = best_epoch(history)
        outcome = {
            "epochs_run": len(history),
            "best_epoch": best.epoch,
            "best_validation_error": best.validation_error,
        }
        predictor.calibrate(validation, validation.labels.family.to_numpy())
        predictor.save(weights)
        losses = {"best_validation_loss": best.validation_loss, "history": [epoch._asdict() for epoch in history]}
        write_json(record, parameters | outcome | losses)
        tracker.log(outcome)
        tracker.attach(weights, record)
