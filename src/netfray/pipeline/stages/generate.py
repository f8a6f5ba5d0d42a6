"""One family's networks, in three splits."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from netfray.networks.generators import FAMILIES, generate
from netfray.networks.storage import Sample, write_networks
from netfray.pipeline.seeds import seed_for
from netfray.prediction.tasks import DIRECTIONS
from netfray.progress import report


def run(
    networks: Path, family: str, direction: str, nodes: list[int], counts: dict[str, int], seed: int
) -> None:
    def samples() -> Iterator[Sample]:
        for split, count in counts.items():
            for index in range(count):
                name = f"{family}-{split}-{index}"
                rng = np.random.default_rng(seed_for(seed, direction, name))
                size, density = (
                    int(rng.integers(nodes[0], nodes[1] + 1)),
                    rng.uniform(*FAMILIES[family].edges_per_node),
                )
                yield Sample(name, split, generate(family, size, density, DIRECTIONS[direction], rng))
                report(f"{split} networks", index + 1, count)

    write_networks(networks, samples())
