"""Compute one kind of model input, such as receptive fields, for a file of networks."""

from pathlib import Path
from typing import Any

from netfray.prediction.array_store import write_arrays
from netfray.prediction.encoding import encode
from netfray.studies.prediction.batches import for_each_network


def run(networks: Path, inputs: Path, kind: str, encoding: dict[str, Any]) -> None:
    write_arrays(inputs, for_each_network(lambda _, sample: encode(kind, sample.net, encoding), networks))
