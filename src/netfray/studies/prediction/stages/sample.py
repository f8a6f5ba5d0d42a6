"""Probe each network of a file with the sampled betweenness attack, as examples for the correction of `predict`."""

from pathlib import Path

import numpy as np

from netfray.formats.storage import Sample
from netfray.prediction.array_store import ArrayStore, write_arrays
from netfray.prediction.quick.examples import examples_of
from netfray.studies.common.seeds import seed_for
from netfray.studies.prediction.batches import for_each_network


def run(networks: Path, orders: Path, examples: Path, seed: int) -> None:
    exact_orders = ArrayStore(orders)

    def probe(position: int, sample: Sample) -> np.ndarray:
        rng = np.random.default_rng(seed_for(seed, "sample", sample.name))
        return examples_of(sample.net, exact_orders[position][0].astype(np.uint32), rng)

    write_arrays(examples, for_each_network(probe, networks))
