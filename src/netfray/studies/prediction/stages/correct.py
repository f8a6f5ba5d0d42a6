"""Train the correction that `predict` applies to a sampled betweenness attack."""

from pathlib import Path

import numpy as np

from netfray.formats.storage import read_networks
from netfray.learning.checkpoints import save_tensors
from netfray.prediction.array_store import ArrayStore
from netfray.prediction.quick.training import train_correction


def run(networks: list[Path], examples: list[Path], weights: Path, seed: int) -> None:
    by_split: dict[str, list[np.ndarray]] = {"train": [], "validation": [], "test": []}
    for network_file, example_file in zip(networks, examples, strict=True):
        stored = ArrayStore(example_file)
        for position, sample in enumerate(read_networks(network_file)):
            by_split[sample.split].extend(stored[position])
    parameters = train_correction(np.array(by_split["train"]), np.array(by_split["validation"]), seed)
    save_tensors(weights, parameters, note={})
