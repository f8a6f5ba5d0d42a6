"""DMGCN's ranker (Buildings 12:1105, 2022): a two-layer GraphSAGE that values the removal of each node."""

from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from netfray.errors import InputError
from netfray.keynodes.dmgcn.observations import FEATURES, Observation, ResidualGraph, observe
from netfray.keynodes.problem import Problem
from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.progress import Progress

SHIPPED = Path(__file__).with_name("dmgcn.safetensors")
CHANNELS = 32  # of each hidden layer
SOFTPLUS_SHARPNESS = 4  # leaves a gain of one step or more nearly as it is

# The first removals weigh most in the score, so they are valued one at a time, and the batches then grow.
BATCH_DIVISOR = 10  # a batch is at most a tenth of the removals so far
BATCH_SHARE = 0.002  # and at most this share of the nodes
LATE_DIVISOR, LATE_SPEEDUP = 10, 5  # or five times that share, once only a tenth of the links is left


class Ranker(nn.Module):
    """Each layer sees a node's state beside the mean state of its neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(2 * FEATURES, CHANNELS), nn.Linear(2 * CHANNELS, CHANNELS)])
        self.head = nn.Sequential(nn.Linear(CHANNELS + FEATURES, CHANNELS), nn.ReLU(), nn.Linear(CHANNELS, 1))

    def forward(self, observation: Observation) -> Tensor:
        """Per node, the steps that its removal saves over the degree attack; see q_learning.py."""
        states = features = 4 * observation.features - 2  # from 0..1 to -2..2
        for layer in self.layers:
            states = layer(torch.cat([states, observation.mean_of_neighbours(states)], dim=1)).relu()
        return self.head(torch.cat([states, features], dim=1))[:, 0]

    @torch.no_grad()
    def order(self, problem: Problem, seed: int = 0) -> np.ndarray:
        """Remove the nodes of the highest value for their cost, a batch at a time, until no link is left to cut."""
        rng, total = np.random.default_rng(seed), problem.net.num_nodes
        graph, progress = ResidualGraph.of(problem.net, rng), Progress(total)
        intact_links, batches, removed = len(graph.links.targets), [np.empty(0, np.int64)], 0
        while len(candidates := rng.permutation(np.flatnonzero(~problem.protected[graph.nodes]))):
            # A removal that gains nothing wastes one step, so its value is about -1. A gain must be above 0 before it
            # is divided by a cost.
            gains = nn.functional.softplus(1 + self(observe([graph])), beta=SOFTPLUS_SHARPNESS).numpy()
            merits = gains / problem.costs[graph.nodes]
            ranked = candidates[np.argsort(-merits[candidates], kind="stable")]
            size = _batch_size(total, removed, is_late=len(graph.links.targets) <= intact_links / LATE_DIVISOR)
            # Of two adjacent nodes, remove only the better one: its loss changes the value of the other.
            batch = graph.links.without_later_neighbours(ranked[:size])
            batches.append(graph.nodes[batch])
            graph, removed = graph.without(batch), removed + len(batch)
            progress.reach(total - len(graph.nodes))
        return problem.legal(problem.starting_with(np.concatenate(batches), rng.permutation(total)))

    def save(self, path: Path) -> None:
        save_tensors(path, self.state_dict(), {"model": "dmgcn"})

    @classmethod
    def load(cls, folder: str | PathLike[str] | None = None) -> Self:
        """A model that the workflow trained, or else the shipped one."""
        path = SHIPPED if folder is None else Path(folder) / "weights.safetensors"
        weights, note = load_tensors(path) if path.is_file() else ({}, {})
        if note.get("model") != "dmgcn":
            raise InputError(f"{folder} holds no DMGCN; name a folder results/STUDY/keynodes/models/NAME")
        ranker = cls()
        ranker.load_state_dict(weights)
        return ranker.eval()


def _batch_size(nodes: int, removed: int, is_late: bool) -> int:
    """How many nodes to remove before the network is valued again."""
    most = BATCH_SHARE * nodes
    if is_late:
        most *= LATE_SPEEDUP
    return 1 + int(min(most, removed / BATCH_DIVISOR))
