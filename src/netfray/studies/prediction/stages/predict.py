"""Predict the test networks' curves with one trained model."""

import json
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from netfray.formats.storage import write_rows
from netfray.learning.devices import claimed_device
from netfray.prediction.predictor import BATCH_SIZE, Predictor
from netfray.prediction.tasks import POINTS
from netfray.progress import counting
from netfray.studies.prediction.splits import Split

PREDICTIONS = pa.schema(
    dict.fromkeys(["task", "model", "network"], pa.string())
    | dict.fromkeys(["predicted", "half_width"], pa.list_(pa.float32()))
)


def run(inputs: list[Path], curves: list[Path], weights: Path, predictions: Path, devices: str) -> None:
    predictor = Predictor.load(weights)
    test = Split(inputs, curves, "test", POINTS)
    stride = predictor.kind.stride

    def rows() -> Iterator[dict[str, Any]]:
        for indices in batched(counting(range(len(test))), BATCH_SIZE):
            batch, _ = test.batch(np.array(indices))
            predicted, half_widths = predictor.curves(batch)
            for index, curve, half_width in zip(indices, predicted, half_widths, strict=True):
                yield {
                    "task": predictor.design.task,
                    "model": predictor.design.model,
                    "network": test.labels.network[index],
                    "predicted": curve[::stride],
                    "half_width": half_width[::stride],
                }

    with claimed_device(**json.loads(devices)) as device:
        predictor.to(device)
        write_rows(predictions, PREDICTIONS, rows())
