"""Generate one family's networks, in three splits."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from netfray.formats.storage import Sample, write_networks
from netfray.prediction.tasks import DIRECTIONS
from netfray.progress import Progress
from netfray.studies.common.seeds import seed_for
from netfray.studies.prediction.families import draw_network, family_named

# Caps the edges per node at a third of the nodes, so that a third of the pairs stay unlinked in a small network.
SPARSITY = 3


def run(
    networks: Path,
    family: str,
    direction: str,
    nodes: list[int],
    spacing: str,
    counts: dict[str, int],
    seed: int,
) -> None:
    densities = family_named(family).edges_per_node

    def draw(low: float, high: float, rng: np.random.Generator) -> float:
        if spacing == "log":
            return low * (high / low) ** rng.random()
        return rng.uniform(low, high)

    def samples() -> Iterator[Sample]:
        progress = Progress(sum(counts.values()))
        for split, count in counts.items():
            for index in range(count):
                name = f"{family}-{split}-{index}"
                rng = np.random.default_rng(seed_for(seed, direction, name))
                size = int(draw(nodes[0], nodes[1] + 1, rng))
                edges_per_node = min(draw(*densities, rng), size / SPARSITY)
                yield Sample(name, split, draw_network(family, size, edges_per_node, DIRECTIONS[direction], rng))
                progress.advance()

    write_networks(networks, samples())
