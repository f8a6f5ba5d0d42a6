"""Annealing a set within a budget, with the exact cascade.

To put a node back, the cascade must be run anew from the intact layers. To try one more removal costs only as much as
it cuts off. So a move spares one or two members, and then chooses their successors among many candidates.
"""

import numpy as np
from numpy.random import Generator

from netfray.cascades.coupled_forests import Forests, Layers, loose_pieces, remove_in_turn, remove_node, restore
from netfray.cascades.losses import Left, component_totals, connected_pairs
from netfray.compute import kernel, stop_if_abandoned
from netfray.keynodes.problem import ROUNDING
from netfray.keynodes.search.coupled.problem import CoupledProblem
from netfray.keynodes.search.jobs import log_uniform

# These were set by trials on generated pairs.
FIRST_TEMPERATURES = (0.03, 0.5)  # their range, relative to what a member takes from the objective on average
COOLING = 0.15  # the last temperature, relative to the first
MORE_SPARED = 0.25  # the chance of sparing each further member in one move
FEWEST_CANDIDATES, NODES_PER_CANDIDATE = 200, 30
TIE_BREAK = 0.5  # in nodes: what all the pairs count for beside the largest component
STEP_WORK, SIZE_WORK, ENTRY_WORK = 25_000, 1, 3  # in links visited


def improve_set(problem: CoupledProblem, chosen: np.ndarray, budget: float, work: float, rng: Generator) -> np.ndarray:
    """The best set found, which leaves no more than `chosen`."""
    if not len(chosen):
        return chosen
    search = _Search(problem, budget, work, rng)
    best = current = chosen = chosen.astype(np.int64)
    lowest = value = search.value(search.without(chosen))
    hottest = log_uniform(FIRST_TEMPERATURES, rng) * (search.value(problem.cascade.forests) - value) / len(chosen)
    while search.work_left > 0 and lowest > search.least_possible:
        temperature = hottest * COOLING ** (1 - search.work_left / work)
        spared, kept = np.split(rng.permutation(current), [rng.geometric(1 - MORE_SPARED)])
        trial, trial_value = search.filled_up(kept, spared, temperature)
        if trial_value <= value + temperature * rng.standard_exponential():
            current, value = trial, trial_value
        if value < lowest:
            best, lowest = current, value
    return best


class _Search:
    """The steps of one chain, and the work that is left for them."""

    def __init__(self, problem: CoupledProblem, budget: float, work: float, rng: Generator) -> None:
        self.cascade, self.plain = problem
        self.budget, self.rng, self.work_left = budget * (1 + ROUNDING), rng, work
        self.nodes = self.cascade.net.num_nodes
        self.least_possible = self._value(1, 0)

    def without(self, removed: np.ndarray) -> Forests:
        forests = self.cascade.forests.copy()
        remove_in_turn(self.cascade.layers, forests, removed, False)
        return forests

    def value(self, forests: Forests) -> float:
        _, sizes = self._groups(forests)
        return float(self._value(sizes.max(), connected_pairs(sizes).sum()))

    def filled_up(self, kept: np.ndarray, spared: np.ndarray, temperature: float) -> tuple[np.ndarray, float]:
        """Add the candidate that gains most for its cost, with some noise, while any can be paid for."""
        forests, costs = self.without(kept), self.plain.costs
        value = None
        while self.work_left > 0 and len(candidates := self._candidates(forests, spared, costs[kept].sum())):
            stop_if_abandoned()
            before, after = self._values_after_each(forests, candidates)
            noisy_gains = before - after + temperature * self.rng.gumbel(size=len(after))
            choice = np.argmax(noisy_gains / costs[candidates])
            kept, value = np.append(kept, candidates[choice]), float(after[choice])
            remove_node(self.cascade.layers, forests, kept[-1])
        self.work_left -= STEP_WORK + SIZE_WORK * len(forests.is_cut) + ENTRY_WORK * forests.work
        return kept, self.value(forests) if value is None else value

    def _candidates(self, forests: Forests, spared: np.ndarray, spent: float) -> np.ndarray:
        """The spared nodes and a sample of the others, of which those with many links in both layers are likelier."""
        weights = forests.degrees[::2] * forests.degrees[1::2].astype(float)
        weights[self.plain.protected | (self.plain.costs > self.budget - spent)] = 0
        cumulative = weights.cumsum()
        if cumulative[-1] == 0:
            return spared[:0]
        draws = cumulative[-1] * self.rng.random(max(FEWEST_CANDIDATES, self.nodes // NODES_PER_CANDIDATE))
        return np.union1d(np.searchsorted(cumulative, draws, side="right"), spared[weights[spared] > 0])

    def _values_after_each(self, forests: Forests, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        """The value now, and after each of the candidates alone."""
        group_of, sizes = self._groups(forests)
        own_sizes, scratch = sizes[group_of[candidates]], forests.copy()
        largest_pieces, pairs_in_pieces = _split_by_each(self.cascade.layers, scratch, forests, candidates, own_sizes)
        self.work_left -= STEP_WORK + SIZE_WORK * len(forests.is_cut) + ENTRY_WORK * scratch.work

        second, largest = np.sort(np.append(sizes, 0))[-2:]
        largest_others, pairs = np.where(own_sizes == largest, second, largest), connected_pairs(sizes).sum()
        after = self._value(
            np.maximum(largest_others, largest_pieces), pairs - connected_pairs(own_sizes) + pairs_in_pieces
        )
        return float(self._value(largest, pairs)), after

    def _groups(self, forests: Forests) -> tuple[np.ndarray, np.ndarray]:
        """Each node's group, and their sizes. A removed node stands alone."""
        net = self.cascade.net
        group_of = Left(np.ones(self.nodes, bool), ~forests.is_cut[: net.num_links]).components(net)
        return group_of, component_totals(group_of)

    def _value(self, largest: np.ndarray | int, pairs: np.ndarray | int) -> np.ndarray:
        return np.asarray(pairs if self.plain.of_pairs else largest + TIE_BREAK * pairs / self.nodes**2)


@kernel
def _split_by_each(
    layers: Layers, forests: Forests, original: Forests, candidates: np.ndarray, group_sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each candidate alone: the largest piece that is left of its group, and the pairs within all those pieces."""
    largest, pairs = np.zeros(len(candidates), np.int64), np.zeros(len(candidates), np.int64)
    sizes = np.empty(len(layers.starts), np.int64)
    for index, node in enumerate(candidates):
        remove_node(layers, forests, node)
        count = loose_pieces(layers, forests, sizes)
        sizes[count] = group_sizes[index] - sizes[:count].sum()
        for size in sizes[: count + 1]:
            largest[index] = max(largest[index], size)
            pairs[index] += size * (size - 1) // 2
        restore(layers, forests, original)
    return largest, pairs
