"""One trained model's curves for the test networks."""

from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from netfray.learning.training import best_device
from netfray.networks.storage import write_rows
from netfray.pipeline.datasets import Split
from netfray.prediction.predictor import Predictor
from netfray.progress import report

BATCH_SIZE = 8
PREDICTIONS = pa.schema(
    dict.fromkeys(["task", "model", "network"], pa.string()) | {"predicted": pa.list_(pa.float32())}
)


def run(inputs: list[Path], curves: list[Path], weights: Path, predictions: Path) -> None:
    predictor, test = Predictor.load(weights).to(best_device()), Split(inputs, curves, "test")
    names = {"task": predictor.design.task, "model": predictor.design.model}

    def rows() -> Iterator[dict[str, Any]]:
        for indices in batched(range(len(test)), BATCH_SIZE):
            for index, curve in zip(indices, predictor.curves(test.batch(np.array(indices))[0]), strict=True):
                yield names | {"network": test.labels.network[index], "predicted": curve}
            report("networks", indices[-1] + 1, len(test))

    write_rows(predictions, PREDICTIONS, rows())
