"""Training the ranker by Q-learning with a replay memory.

The reward of a removal is minus the connected pairs that remain, so a game's return is minus its ANC. That differs
very little between two good removals. So the reward is shaped (Ng, Harada and Russell, ICML 1999), which keeps the
best policy, with the return of the degree attack as the potential. Values are in units of the present pairs.
"""

import copy
import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from netfray.attacks.greedy import by_degree
from netfray.attacks.percolation import pairs_along
from netfray.keynodes.dmgcn.observations import Observation, ResidualGraph, observe
from netfray.keynodes.dmgcn.ranker import Ranker
from netfray.learning.training import Epoch, Schedule, fit
from netfray.networks.network import Network

MOVES = 50  # played in each game before an epoch
REPLAYS = 150  # batches that an epoch learns from
MEMORY = 600  # batches that are remembered
DISCOUNT = 0.5  # of the value of the next position
ROLLOUTS = 8  # the potential is the mean of this many degree attacks, which break ties differently
GAME_OVER = 0.005  # a game ends when only this share of its pairs is left
EPOCHS_BETWEEN_VALIDATIONS = 5  # or fewer, if the patience is shorter
# Exploration: a move is drawn with Boltzmann's weights at this temperature or, with this chance, uniformly.
TEMPERATURE, RANDOM_MOVE_CHANCE = 0.12, 0.1


class Position(NamedTuple):
    """The state of a game, in which one network is taken apart."""

    graph: ResidualGraph
    pairs: float  # that are still connected
    pairs_to_come: float  # summed over the steps of a degree attack
    intact_pairs: float

    @classmethod
    def of(cls, graph: ResidualGraph, rng: Generator, intact_pairs: float = 0) -> "Position":
        """Without `intact_pairs`, this is the first position of a game."""
        links = graph.links
        if not len(graph.nodes):
            return cls(graph, 0, 0, intact_pairs)
        orders = by_degree(*links, links.degrees, rng.integers(2**64, size=ROLLOUTS, dtype=np.uint64))
        pairs = pairs_along(links, orders)
        return cls(graph, pairs[0, 0], pairs[:, 1:].sum() / ROLLOUTS, intact_pairs or pairs[0, 0])


class Moves(NamedTuple):
    """One move in each of several games, which is replayed as one batch."""

    before: Observation
    nodes: np.ndarray
    rewards: np.ndarray
    discounts: np.ndarray  # 0 where the game has ended
    after: Observation


class Replay:
    """The examples: remembered moves, with targets from a copy of the ranker that is renewed once an epoch."""

    def __init__(self, ranker: Ranker, networks: Sequence[Network], games: int, rng: Generator) -> None:
        self.ranker, self.rng, self.memory = ranker, rng, deque[Moves](maxlen=MEMORY)
        self.openings = [Position.of(ResidualGraph.of(net.undirected(), rng), rng) for net in networks if net.num_edges]
        self.positions = [self._opening() for _ in range(games)]

    def __len__(self) -> int:
        return REPLAYS

    @torch.no_grad()
    def batch(self, indices: np.ndarray) -> tuple[Observation, np.ndarray]:
        """A random remembered batch, and the target value of each node: NaN for those that were not removed."""
        before, nodes, rewards, discounts, after = self.memory[self.rng.integers(len(self.memory))]
        targets = np.full(len(before.features), np.nan, np.float32)
        best_next_values = np.maximum.reduceat(self.target_network(after).numpy(), after.bounds[:-1])
        targets[nodes] = rewards + discounts * best_next_values
        return before, targets

    @torch.no_grad()
    def play(self, epoch: int) -> None:
        """Renew the target network, and remember `MOVES` more moves of each game."""
        self.target_network = copy.deepcopy(self.ranker)
        seen = observe([position.graph for position in self.positions])
        for _ in range(MOVES):
            values = self.ranker(seen).numpy() + self.rng.gumbel(0, TEMPERATURE, len(seen.features))
            nodes = [self._choose(game_values) for game_values in np.split(values, seen.bounds[1:-1])]
            rewards, discounts = np.array([self._move(game, node) for game, node in enumerate(nodes)]).T
            before, seen = seen, observe([position.graph for position in self.positions])
            self.memory.append(Moves(before, before.bounds[:-1] + nodes, rewards, discounts, seen))

    def _choose(self, values: np.ndarray) -> int:
        if self.rng.random() < RANDOM_MOVE_CHANCE:
            return int(self.rng.integers(len(values)))
        return int(values.argmax())

    def _move(self, game: int, node: int) -> tuple[float, float]:
        """Remove a node, and return the reward and the discount. A game that ends is replaced by a new one."""
        old = self.positions[game]
        new = Position.of(old.graph.without(node), self.rng, old.intact_pairs)
        reward = (old.pairs_to_come - new.pairs - new.pairs_to_come) / old.pairs
        if new.pairs <= GAME_OVER * new.intact_pairs:
            self.positions[game] = self._opening()
            return reward, 0.0
        self.positions[game] = new
        return reward, DISCOUNT * new.pairs / old.pairs

    def _opening(self) -> Position:
        return self.openings[self.rng.integers(len(self.openings))]


class Validation:
    """Scores the ranker every few epochs, and remembers its best weights. A lower score is better."""

    def __init__(self, score: Callable[[Ranker], float] | None, schedule: Schedule) -> None:
        self.score, self.schedule = score, schedule
        self.best_score, self.best_epoch = math.inf, 0
        self.best_weights: dict[str, Tensor] = {}
        self.is_out_of_patience = False

    def after(self, epoch: int, ranker: Ranker) -> float | None:
        """Return the score if this epoch is validated. The last one always is."""
        epochs_left = self.schedule.epochs - epoch
        if self.score is None or epochs_left % min(EPOCHS_BETWEEN_VALIDATIONS, self.schedule.patience):
            return None
        score = self.score(ranker)
        if score < self.best_score:
            self.best_score, self.best_epoch, self.best_weights = score, epoch, copy.deepcopy(ranker.state_dict())
        self.is_out_of_patience = epochs_left > 0 and epoch - self.best_epoch >= self.schedule.patience
        return score


def train_ranker(
    networks: Sequence[Network],
    schedule: Schedule,
    seed: int,
    score: Callable[[Ranker], float] | None = None,
    on_epoch: Callable[[Epoch, float | None], None] = lambda *_: None,
) -> Ranker:
    """Train a new ranker on these networks. `schedule.batch_size` games are played side by side.

    If its `score` has not fallen for `schedule.patience` epochs, training stops and goes back to the best weights.
    A training that runs to its end keeps the last, since its learning rate has decayed to zero by then.
    `on_epoch` gets each epoch, and its score if it has one.
    """
    torch.manual_seed(seed)
    ranker = Ranker()
    replay = Replay(ranker, networks, schedule.batch_size, np.random.default_rng(seed))
    validation = Validation(score, schedule)
    fit(
        ranker,
        _loss,
        replay,
        None,
        schedule._replace(batch_size=1),  # one example of the replay memory is already a batch
        seed,
        on_epoch=lambda epoch: on_epoch(epoch, validation.after(epoch.epoch, ranker)),
        before_epoch=replay.play,
        should_stop=lambda: validation.is_out_of_patience,
    )
    if validation.is_out_of_patience:
        ranker.load_state_dict(validation.best_weights)
    return ranker


def _loss(values: Tensor, targets: Tensor) -> Tensor:
    played = ~targets.isnan()
    return torch.nn.functional.huber_loss(values[played], targets[played])
