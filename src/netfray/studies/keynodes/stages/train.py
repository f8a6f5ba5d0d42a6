"""Train one DMGCN, tracked as one MLflow run."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from netfray.attacks.orders import removal_order
from netfray.formats.storage import read_networks
from netfray.keynodes.dmgcn.q_learning import train_ranker
from netfray.keynodes.dmgcn.ranker import Ranker
from netfray.keynodes.problem import Problem
from netfray.learning.training import Epoch, Schedule
from netfray.progress import Progress
from netfray.studies.common.digests import files_digest
from netfray.studies.common.runs import Listing
from netfray.studies.common.tracking import tracked
from netfray.studies.keynodes.tracking import RELATIVE_ANC, TRAININGS


def run(networks: Path, weights: Path, tracking: str, study: str, schedule: dict[str, Any], seed: int) -> None:
    torch.set_num_threads(1)
    progress = Progress(total=1)
    samples = list(read_networks(networks))
    name = samples[0].name
    train = [sample.net for sample in samples if sample.split == "train"]
    validation = [Problem.plain(sample.net) for sample in samples if sample.split == "validation"]
    anc_of_degree = float(np.mean([problem.score(removal_order(problem.net)) for problem in validation]))
    parameters = {"model": "dmgcn", "networks": name, "train_networks": len(train), **schedule, "seed": seed}

    def validation_anc(ranker: Ranker) -> float:
        return float(np.mean([problem.score(ranker.order(problem)) for problem in validation]))

    listing = Listing(
        dataset=name, data_digest=files_digest([networks]), source=train_ranker.__module__, comparison=TRAININGS
    )
    with tracked(tracking, study, f"dmgcn {name}", parameters, listing) as tracker:

        def log(epoch: Epoch, anc: float | None) -> None:
            metrics = {"train_loss": epoch.train_loss}
            if anc is not None:
                metrics |= {"validation_anc": anc, "validation_anc_of_degree": anc_of_degree}
                if anc_of_degree:  # it is 0 if one removal takes every network apart
                    metrics[RELATIVE_ANC] = anc / anc_of_degree
            tracker.log(metrics, epoch.epoch)

        with progress.part():
            train_ranker(train, Schedule(**schedule), seed, validation_anc, log).save(weights)
        tracker.attach(weights)
