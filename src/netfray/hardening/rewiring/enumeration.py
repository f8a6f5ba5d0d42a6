"""The best wiring of a small network, from a list of all that the swaps can reach."""

import math
from hashlib import sha256

import numpy as np

from netfray.attacks.orders import run_seeds
from netfray.compute import kernel
from netfray.hardening.attackers import Attacker, search_work, size_of
from netfray.hardening.rewiring.options import legal_swaps
from netfray.hardening.rewiring.wiring import NO_SWAPS, Wiring, network_of, stubs_of, swap
from netfray.hardening.threat import Threat
from netfray.hardening.work_counter import WorkCounter
from netfray.networks.network import Network
from netfray.networks.records import pair_keys

# In links visited: the interpreter's share of attacking one wiring and of counting its drivers, and a search.
WIRING_WORK, DRIVERS_OVERHEAD, SEARCH_WORK = 2e5, 5e4, 2e7
NETWORK_WORK_PER_SIZE = 1_000  # far more than the time that it takes, so as to bound the memory of all the networks
FIRST_ROUND_SHARE = 0.25  # of the work must pay for these first runs on every wiring
FIRST_RUNS, MOST_RUNS = 4, 20_000
SURVIVING_SHARE = 1 / 3  # of the wirings go on to the next round, and get more runs there
BOUNDING_RUNS = 32
MOST_MATRIX_NODES = 24  # in a larger network, few wirings are copies of one another
DECIMALS = 10
NO_CHANGE = np.zeros((1, 4), np.int64)


def reachable(net: Network, threat: Threat, start: Wiring, count: float, work: float) -> list[np.ndarray] | None:
    """A shortest list of swaps to each wiring within `count` swaps, or None if the work cannot judge so many.

    The shortest lists come first. Of the wirings that differ only in how the nodes are numbered, one stands for all.
    """
    attack = threat.by("degree") if threat.is_search else threat
    most = int(FIRST_ROUND_SHARE * work / _attack_work(attack, net, FIRST_RUNS))
    fingerprints, rng = _Fingerprints(net, start), np.random.default_rng(0)
    paths, seen = [NO_SWAPS], set(fingerprints.after_each(start, NO_CHANGE))
    for path in paths:  # a breadth-first search, for which the list is also the queue
        if len(path) == count:
            break
        wiring = start.after(path)
        swaps = legal_swaps(wiring, rng, most + 1)
        if len(swaps) > most or len(paths) > most:
            return None
        for step, fingerprint in zip(swaps, fingerprints.after_each(wiring, swaps), strict=True):
            if fingerprint not in seen:
                seen.add(fingerprint)
                paths.append(np.vstack([path, step]))
    return paths if len(paths) <= most else None


def best_path(
    net: Network, threat: Threat, start: Wiring, paths: list[np.ndarray], counter: WorkCounter, rng: np.random.Generator
) -> np.ndarray:
    """Of equally good ones, the shortest."""
    choose = _best_against_search if threat.is_search else _best_on_average
    return paths[choose([network_of(net, start.after(path)) for path in paths], threat, counter, rng)]


def _best_on_average(nets: list[Network], threat: Threat, counter: WorkCounter, rng: np.random.Generator) -> int:
    """Successive halving: each round attacks all that are still in the race, and drops the worst."""
    rounds = max(1, math.ceil(math.log(len(nets), 1 / SURVIVING_SHARE)))
    run_work = _attack_work(threat, nets[0], 1) - _attack_work(threat, nets[0], 0)
    racing, totals = np.arange(len(nets)), np.zeros(len(nets))
    for _ in range(rounds):
        runs = int(np.clip(counter.total / rounds / len(racing) / run_work, FIRST_RUNS, MOST_RUNS))
        seeds = run_seeds(rng, runs)
        for index in racing:
            totals[index] += threat.sign * threat.scores(nets[index], threat.orders(nets[index], seeds)).sum()
            counter.spend(counter.total / rounds / len(racing))
        best_first = np.lexsort((racing, -totals[racing].round(DECIMALS)))
        racing = racing[best_first[: math.ceil(SURVIVING_SHARE * len(racing))]]
    return int(racing[0])


def _best_against_search(nets: list[Network], threat: Threat, counter: WorkCounter, rng: np.random.Generator) -> int:
    """Any order bounds a worst case from above. So search the network with the highest bound, until one holds."""
    seeds, bounds, worst_orders = run_seeds(rng, BOUNDING_RUNS), np.empty(len(nets)), []
    for index, net in enumerate(nets):
        orders = np.concatenate([threat.by(attack).orders(net, seeds) for attack in ("degree", "random")])
        scores = threat.sign * threat.scores(net, orders)
        bounds[index] = scores.min().round(DECIMALS)
        worst_orders.append(orders[scores.argmin()])
        counter.spend(WIRING_WORK)
    is_searched, effort = np.zeros(len(nets), bool), min(1, SEARCH_WORK / search_work(nets[0]))
    while not is_searched[index := int(bounds.argmax())]:
        if counter.spent > counter.total and is_searched.any():
            return int(np.where(is_searched, bounds, -np.inf).argmax())
        orders = threat.orders(nets[index], seeds[:1], effort, [worst_orders[index]])
        bounds[index], is_searched[index] = threat.sign * threat.scores(nets[index], orders)[0].round(DECIMALS), True
        counter.spend(SEARCH_WORK)
    return index


def _attack_work(threat: Threat, net: Network, runs: int) -> float:
    run_work = Attacker.within(threat, net, work=np.finfo(float).max).run_work
    if threat.objective == "controllability":
        run_work += DRIVERS_OVERHEAD
    return NETWORK_WORK_PER_SIZE * size_of(net) + WIRING_WORK + runs * run_work


class _Fingerprints:
    """Bytes that are equal for wirings that no attack can tell apart, and all but certainly differ for others.

    In a small network they are the sorted entries of the inverse of a matrix, which has a number for each kind of node
    on its diagonal and one for each kind of link elsewhere. Renumbering the nodes only reorders those entries.
    """

    def __init__(self, net: Network, start: Wiring) -> None:
        self.net = net
        traits = [np.isin(np.arange(net.num_nodes), net.loops), np.bincount(start.owners, start.kinds, net.num_nodes)]
        if net.roles.supply is not None:
            traits += [net.demand, net.supply]
        if net.roles.length is not None and net.roles.position is not None:
            traits.append(np.arange(net.num_nodes))  # a link's length depends on where its ends are
        self.diagonal = 1 + 2 * net.degrees + _numbered_kinds(traits)
        is_pinned = np.bincount(start.edge_of_stub, start.is_pinned)
        edge_traits = [is_pinned, np.bincount(net.edge_of_link), net.lengths, net.strengths]
        self.edge_weights = 1 + _numbered_kinds([trait for trait in edge_traits if trait is not None])

    def after_each(self, wiring: Wiring, swaps: np.ndarray) -> list[bytes]:
        edges, nodes = _edges_after_each(wiring, swaps), self.net.num_nodes
        if nodes > MOST_MATRIX_NODES:
            return [sha256(np.sort(pair_keys(pairs, self.net.directed))).digest() for pairs in edges]
        matrices = np.zeros((len(swaps), nodes, nodes))
        matrices[np.arange(len(swaps))[:, None], edges[..., 0], edges[..., 1]] = self.edge_weights
        if not self.net.directed:
            matrices = matrices + matrices.transpose(0, 2, 1)
        entries = np.linalg.inv(np.diag(self.diagonal) - matrices).reshape(len(swaps), nodes**2)
        return [row.tobytes() for row in np.sort(np.abs(entries).round(DECIMALS))]


def _numbered_kinds(traits: list[np.ndarray]) -> np.ndarray:
    """For each item a number from 0 to 1, which only the items with the same traits share."""
    kinds = np.unique(np.column_stack(traits), axis=0, return_inverse=True)[1].ravel()
    return np.random.default_rng(0).random(len(kinds))[kinds]


@kernel
def _edges_after_each(wiring: Wiring, swaps: np.ndarray) -> np.ndarray:
    edges = np.empty((len(swaps), len(wiring.edges), 2), np.uint32)
    for row in range(len(swaps)):
        first, second = stubs_of(wiring, swaps, row)
        swap(wiring, first, second)
        for edge in range(len(wiring.edges)):
            edges[row, edge, 0], edges[row, edge, 1] = wiring.edges[edge, 0], wiring.edges[edge, 1]
        swap(wiring, first, second)
    return edges
