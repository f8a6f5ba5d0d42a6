"""Simulate one task's curves for a file of networks."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from netfray.formats.storage import Sample, write_rows
from netfray.prediction.array_store import ArrayStore
from netfray.prediction.labels import Labels, simulate_labels
from netfray.prediction.tasks import task_named
from netfray.studies.common.seeds import seed_for
from netfray.studies.prediction.batches import for_each_network

CURVES = pa.schema(
    {"network": pa.string(), "split": pa.string()} | dict.fromkeys(Labels._fields, pa.list_(pa.float32()))
)


def run(networks: Path, orders: list[Path], curves: Path, task: str, runs: dict[str, int], seed: int) -> None:
    """`orders` holds the file of stored orders, if the task's attack has one."""
    stores = [ArrayStore(path) for path in orders]

    def row(position: int, sample: Sample) -> dict[str, Any]:
        own_seed = seed_for(seed, task_named(task).attack, sample.name)
        stored_orders = [store[position] for store in stores]
        labels = simulate_labels(sample.net, task_named(task), runs[sample.split], own_seed, *stored_orders)
        values = {name: curve.astype(np.float32) for name, curve in labels._asdict().items()}
        return {"network": sample.name, "split": sample.split, **values}

    write_rows(curves, CURVES, for_each_network(row, networks))
