"""The attacker during a search for swaps: the quick model by which proposals are judged, and the real attack.

A degree attack is replayed exactly, under tie-breaks that are drawn anew again and again. Any other attack is modelled
by a pool of its recent orders.
"""

from collections.abc import Callable

import numpy as np

from netfray.attacks.orders import run_seeds
from netfray.compute import in_parallel
from netfray.hardening.attackers import Attacker, Defence, size_of
from netfray.hardening.rewiring.contests import Model, Tally
from netfray.hardening.rewiring.cuts import NO_CUTS, Cuts
from netfray.hardening.rewiring.pool import Pool
from netfray.hardening.rewiring.runs import NO_RUNS, Runs, horizon_of
from netfray.hardening.rewiring.scoring import Meter
from netfray.hardening.rewiring.wiring import Wiring, links_by_row, network_of
from netfray.hardening.sparing import DEGREE_ATTACKS
from netfray.hardening.threat import Threat
from netfray.networks.network import Network

# What a score costs for each node and link, in links visited. Measured on generated networks of 1,000 nodes.
SCORE_WORK = {"largest_component": 1.4, "pairs": 1.4, "served": 2.5, "controllability": 8}
SCORE_OVERHEAD = 40
SHUFFLE_WORK = 3  # of a tie-break, for each node and link
MOST_RUN_SIZE = 5_000_000  # the nodes and links of all runs together, which then take about 40 MB

BLIND_ATTACKS = ("random", "edge_random", "edge_strongest", "edge_weakest")  # whose order ignores the wiring
CUTTING_ATTACKS = ("edge_search", "edge_betweenness")

# These were set by trials on generated networks.
DRAWING_SHARE, ANSWERING_SHARE = 0.05, 0.5  # of the work, for runs that never go stale and for those that do
CHECKS = 24  # tie-breaks of the degree attack
MOST_GAIN = 1.0  # of a swap, in the units of `score`: one more removal from the intact network
DRAWS_PER_STUB = 8


class Opponent:
    """`start` is the wiring of `net`. One real attack gets `attack_work`."""

    def __init__(
        self, net: Network, threat: Threat, start: Wiring, attack_work: float, rng: np.random.Generator
    ) -> None:
        self.net, self.threat, self.start, self.rng = net, threat, start, rng
        self.attack_work, self.attack_seed = attack_work, int(rng.integers(2**62))
        self.score_work = SCORE_WORK[threat.objective] * size_of(net) + SCORE_OVERHEAD
        self.goes_stale = threat.against not in DEGREE_ATTACKS + BLIND_ATTACKS
        self.share = ANSWERING_SHARE if self.goes_stale else DRAWING_SHARE  # of the work keeps the model up to date
        self.stubs = _proposed_stubs(net, start, threat.of_edges)
        self.forget()

    def forget(self) -> None:
        """Begin anew, since the next wiring has little in common with the last."""
        self._pool = Pool(self.net, self.threat, self.attack_work, self.rng)
        self._model: Model | None = None
        self._debt = 0.0  # what the tie-breaks have cost, less the work that was handed in since

    @property
    def answer_work(self) -> float:
        """The least work that keeps the model up to date after a change."""
        return self._pool.answer_work if self.goes_stale else 0.0

    def real_score(self, wiring: Wiring, plus_errors: float = 0) -> float:
        """The mean over the runs, plus so many standard errors. Higher is more robust.

        All wirings meet the same seeds, and a search begins from the orders that it knows.
        """
        net = network_of(self.net, wiring)
        attacker = Attacker.within(self.threat, net, self.attack_work)
        if not self.threat.is_search:
            scores = self.threat.sign * attacker.attack(Defence(net), self.attack_seed).scores
            return scores.mean() + plus_errors * scores.std() / np.sqrt(len(scores))
        trial = attacker.attack(Defence(net), self.attack_seed, list(self._pool.orders_on(wiring)))
        self._pool.add(wiring, trial.worst_order[None])
        return self.threat.sign * trial.score

    def model(self, wiring: Wiring, work: float, runs: int) -> Model:
        """The model, with up to so many runs. It is renewed when the work that was handed in so far pays for that."""
        runs = max(2, min(runs, MOST_RUN_SIZE // size_of(self.net)))
        if self.threat.against not in DEGREE_ATTACKS:
            if self._pool.renew(wiring, work, runs) or self._model is None:
                self._model = self._model_of_pool(wiring)
            return self._model
        self._debt -= work
        if self._debt <= 0 or self._model is None:
            self._debt = SHUFFLE_WORK * size_of(self.net) * runs
            tie_breaks = Runs.by_degree(network_of(self.net, wiring), wiring, self.threat, run_seeds(self.rng, runs))
            self._model = Model(tie_breaks, NO_CUTS, NO_RUNS, runs, np.inf, self.stubs)
        return self._model

    def _model_of_pool(self, wiring: Wiring) -> Model:
        threat, net, orders = self.threat, network_of(self.net, wiring), self._pool.orders_on(wiring)
        queues = self.net.edge_of_link[links_by_row(self.net, wiring)[orders]] if threat.of_edges else orders
        runs = Runs.fixed(net, queues, threat.of_edges, horizon_of(net, threat, orders[-2:]))
        if not self.goes_stale:
            return Model(runs, NO_CUTS, NO_RUNS, len(orders), np.inf, self.stubs)
        cuts, checks = NO_CUTS, NO_RUNS
        if threat.against in CUTTING_ATTACKS and threat.objective != "controllability":
            cuts = Cuts.of(threat.problem(net), orders)
        elif not threat.of_edges and threat.objective != "served":
            # Old orders reward a swap that links two of their survivors, though an attacker would then remove one.
            # The degree attack adapts, and so exposes such swaps.
            checks = Runs.by_degree(net, wiring, threat.by("degree"), run_seeds(self.rng, CHECKS))
        return Model(runs, cuts, checks, len(orders), MOST_GAIN, self.stubs)

    def tally(self, model: Model) -> Tally:
        return Tally.of(model, Meter.of(self.net, self.threat.objective))

    def in_lanes[R](self, job: Callable[[int, np.uint64], R], lanes: int) -> list[R]:
        """Run a job side by side for each lane, with the lane's number and a seed of its own."""
        seeds = run_seeds(self.rng, lanes)
        return list(in_parallel(lambda lane: job(lane, seeds[lane]), range(lanes)))


def _proposed_stubs(net: Network, wiring: Wiring, of_edges: bool) -> np.ndarray:
    """The movable stubs, some of them several times. Hubs go early in any case, so all nodes get about equal turns."""
    stubs = wiring.movable_stubs
    if of_edges:
        return stubs
    weights = 1 / net.degrees[wiring.owners[stubs]]
    return stubs.repeat(np.ceil(DRAWS_PER_STUB * weights / weights.mean()).astype(int))
