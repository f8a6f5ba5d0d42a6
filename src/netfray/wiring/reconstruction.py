"""An MLP that tells which of a set of networks a damaged one was. After Lee and Sohn, doi 10.3390/sym9120310."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from netfray.errors import InputError
from netfray.learning.training import Schedule, fit
from netfray.networks.convert import as_network
from netfray.networks.network import Network
from netfray.wiring.supervised import outputs, seeded

MAX_NODES = 500
COPIES_PER_EPOCH = 16
SCHEDULE = Schedule(epochs=100, learning_rate=0.003, batch_size=64)


def link_vectors(graphs: Sequence[Any]) -> np.ndarray:
    """A row per graph, with a 1 for each linked pair of nodes."""
    nets = [as_network(graph).undirected() for graph in graphs]
    if len(sizes := {net.num_nodes for net in nets}) != 1 or max(sizes) > MAX_NODES:
        raise InputError(f"the networks need the same nodes, up to {MAX_NODES}; their sizes are {sorted(sizes)}")
    return np.array([net.matrix().toarray()[np.triu_indices(net.num_nodes, 1)] for net in nets], np.float32)


def damaged(vectors: np.ndarray, nodes: int, share: float | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row without the links of that share of its nodes, chosen at random."""
    alive = rng.random((len(vectors), nodes)).argsort(axis=1) >= np.round(share * nodes)
    return vectors * alive[:, np.triu_indices(nodes, 1)].all(axis=1)


def link_error(found: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Per row, the wrong and the missing links over the original's links."""
    return abs(found - originals).sum(axis=-1) / np.maximum(1, originals.sum(axis=-1))


class Triangular(nn.Module):
    def forward(self, inputs: Tensor) -> Tensor:
        return (1 - inputs.abs()).relu()


@dataclass
class _DamagedCopies:
    """Examples that are damaged afresh for each batch."""

    vectors: np.ndarray
    codes: np.ndarray
    nodes: int
    worst: float
    rng: np.random.Generator

    def __len__(self) -> int:
        return COPIES_PER_EPOCH * max(128, len(self.vectors))

    def batch(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chosen, shares = indices % len(self.vectors), self.rng.uniform(0, self.worst, (len(indices), 1))
        return damaged(self.vectors[chosen], self.nodes, shares, self.rng), self.codes[chosen]


class Reconstructor:
    """Learns from damaged copies of `originals` to give each one's index in binary.

    The copies have lost up to the share `worst` of their nodes. Call it with a damaged network to get the original.
    """

    def __init__(
        self,
        originals: Sequence[Any],
        hidden: Sequence[int] = (64, 4),
        worst: float = 0.5,
        schedule: Schedule = SCHEDULE,
        seed: int = 0,
    ) -> None:
        self.originals, self.vectors = [as_network(graph) for graph in originals], link_vectors(originals)
        bits = max(1, (len(originals) - 1).bit_length())
        self.codes = (np.arange(len(originals))[:, None] >> np.arange(bits) & 1).astype(np.float32)
        copies = _DamagedCopies(
            self.vectors, self.codes, self.originals[0].num_nodes, worst, np.random.default_rng(seed)
        )
        with seeded(seed):
            widths = pairwise([self.vectors.shape[1], *hidden])
            layers = [layer for pair in widths for layer in (nn.Linear(*pair), Triangular())]
            self.model = nn.Sequential(*layers, nn.Linear(hidden[-1], bits))
            fit(self.model, binary_cross_entropy_with_logits, copies, None, schedule, seed)

    def identify(self, vectors: np.ndarray) -> np.ndarray:
        """The likeliest of the indices that exist."""
        return (outputs(self.model, vectors) @ self.codes.T).argmax(axis=1)

    def __call__(self, graph: Any) -> Network:
        """`graph` keeps its removed nodes, without links."""
        return self.originals[self.identify(link_vectors([graph, self.originals[0]]))[0]]


def nearest(vectors: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """The index of the original that differs in the fewest links."""
    return cdist(vectors, originals, "cityblock").argmin(axis=1)
