"""The largest multiplicity of an eigenvalue of an undirected network, at each step of an attack.

A small network gets its whole spectrum at every step. In a larger one, eigenvalues are followed one at a time: 0, -1,
with self-loops 1, and any that leads those in the intact network. All but 0 are skipped for as long as zero forcing
shows that they cannot lead.
"""

from dataclasses import dataclass, field
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from netfray.attacks.control.eigenvalues import (
    ZERO,
    Rivals,
    find_rivals,
    largest_multiplicity,
    loop_flags,
    spectrum_of,
    usual_eigenvalues,
)
from netfray.attacks.control.forcing import forced_pairs
from netfray.attacks.control.fragments import from_equal_pieces
from netfray.attacks.control.undirected import Attack, NodeAttack
from netfray.networks.network import Network
from netfray.progress import Progress, in_turn

# Up to this size a whole spectrum at every step takes about a millisecond a run, and misses no eigenvalue.
SMALL_NODES = 40
# A fresh forcing is tried as long as the last one settled at least this share of the attack.
LEAST_PROGRESS = 1 / 32
# Of the time, on random networks. Leaves simplify the elimination only for the eigenvalue 0.
ZERO_SHARE, OTHERS_SHARE = 0.15, 0.8
MULTIPLICATIONS_PER_VISIT = 10  # an elimination does so many while Lanczos's method visits one node or link


@dataclass
class _Intact:
    """What all runs on one network share."""

    pairs: np.ndarray  # its forced pairs
    rivals: dict[float, Rivals] = field(default_factory=dict)  # by the work that was allowed
    lock: Lock = field(default_factory=Lock)  # the first run finds the rivals, and the others wait for it


_intact_networks: WeakKeyDictionary[Network, _Intact] = WeakKeyDictionary()


def _shared_by_runs(net: Network) -> _Intact:
    if net not in _intact_networks:
        _intact_networks.setdefault(net, _Intact(forced_pairs(net.successors, loop_flags(net))))
    return _intact_networks[net]


def largest_multiplicities(attack: Attack) -> np.ndarray:
    """For each step, how often the most frequent eigenvalue occurs."""
    if attack.net.num_nodes <= SMALL_NODES:
        return _from_whole_spectra(attack)
    return from_ranks(attack)


def from_ranks(attack: Attack) -> np.ndarray:
    """The largest multiplicities of the eigenvalues that are followed, and at least 1."""
    net, intact = attack.net, _shared_by_runs(attack.net)
    progress = Progress(total=1)
    with progress.part(ZERO_SHARE):
        of_zero = attack.multiplicities(ZERO)
    largest = np.maximum(1, of_zero)
    first_step = _first_open_step(attack, largest, intact.pairs)
    if first_step == attack.num_steps:
        return largest
    with progress.part(OTHERS_SHARE):
        others = in_turn(lambda eigenvalue: attack.multiplicities(eigenvalue, first_step), usual_eigenvalues(net)[1:])
    if first_step == 0:
        with intact.lock:
            if attack.most_work not in intact.rivals:
                counts = [int(curve[0]) for curve in (of_zero, *others)]
                most_visits = attack.most_work / MULTIPLICATIONS_PER_VISIT
                intact.rivals[attack.most_work] = find_rivals(net, counts, len(intact.pairs), most_visits)
        rivals = intact.rivals[attack.most_work]
        others += [attack.multiplicities(eigenvalue) for eigenvalue in rivals.eigenvalues]
        others.append(_copies_that_must_remain(attack, rivals))
    for curve in others:
        np.maximum(largest[first_step:], curve, out=largest[first_step:])
    return np.maximum(largest, from_equal_pieces(attack, largest))


def intact_multiplicity(net: Network, most_work: float = np.inf) -> tuple[int, bool]:
    """The largest multiplicity in the intact network, and whether every other eigenvalue was ruled out."""
    # Leaves arrive first, which keeps the elimination sparse.
    attack = NodeAttack(net, np.argsort(-net.degrees, kind="stable"), most_work)
    counts = [int(attack.multiplicities(ZERO)[0])]
    num_forced = len(forced_pairs(net.successors, loop_flags(net)))
    if net.num_nodes - num_forced <= max(1, counts[0]):
        return max(1, counts[0]), True
    counts += [int(attack.multiplicities(eigenvalue)[0]) for eigenvalue in usual_eigenvalues(net)[1:]]
    rivals = find_rivals(net, counts, num_forced, most_work)
    if not rivals.is_complete:
        counts += [int(attack.multiplicities(eigenvalue)[0]) for eigenvalue in rivals.eigenvalues]
    return max(1, *counts, int(_copies_that_must_remain(attack, rivals)[0])), rivals.is_complete


def _from_whole_spectra(attack: Attack) -> np.ndarray:
    largest = np.empty(attack.num_steps, np.int64)
    for step in range(attack.num_steps):
        _, links, has_loop = attack.survivors(step)
        largest[step] = largest_multiplicity(spectrum_of(links, has_loop))
    return largest


def _first_open_step(attack: Attack, largest: np.ndarray, pairs: np.ndarray) -> int:
    """The first step at which zero forcing leaves open whether an eigenvalue occurs more often than `largest`.

    `pairs` are those of the intact network. Returns the number of steps if none is open.
    """
    step = 0
    while True:
        whole_pairs = np.bincount(attack.steps_before_end(pairs), minlength=attack.num_steps).cumsum()[::-1]
        is_open = (attack.nodes_left - whole_pairs > largest)[step:]
        if not is_open.any():
            return attack.num_steps
        progress = int(is_open.argmax())
        step += progress
        if progress < LEAST_PROGRESS * attack.num_steps:
            return step
        nodes, links, has_loop = attack.survivors(step)
        pairs = nodes[forced_pairs(links, has_loop)]


def _copies_that_must_remain(attack: Attack, rivals: Rivals) -> np.ndarray:
    """A lower bound for the leading rival that needs no residue: a removal takes few copies, all from one part."""
    remaining = np.zeros(attack.num_steps, np.int64)
    if rivals.part_of_node is not None and rivals.copies_in_part is not None:
        parts, most = rivals.part_of_node[attack.nodes_hit()], attack.most_lost_per_step
        earlier_hits = pd.Series(parts).groupby(parts).cumcount().to_numpy()
        remaining += rivals.copies_in_part.sum()
        remaining[1:] -= (rivals.copies_in_part[parts] - most * earlier_hits).clip(0, most).cumsum()
    return remaining
