"""One task's curves for a file of networks."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from netfray.networks.storage import Sample, write_rows
from netfray.pipeline.batches import for_each_network
from netfray.pipeline.seeds import seed_for
from netfray.prediction.labels import Labels, simulate_labels
from netfray.prediction.tasks import TASKS

CURVES = pa.schema(
    {"network": pa.string(), "split": pa.string()} | dict.fromkeys(Labels._fields, pa.list_(pa.float32()))
)


def run(networks: Path, curves: Path, task: str, runs: int, seed: int) -> None:
    def row(sample: Sample) -> dict[str, Any]:
        labels = simulate_labels(sample.net, TASKS[task], runs, seed_for(seed, task, sample.name))
        values = sample.name, sample.split, *(label.astype(np.float32) for label in labels)
        return dict(zip(CURVES.names, values, strict=True))

    write_rows(curves, CURVES, for_each_network(row, networks))
