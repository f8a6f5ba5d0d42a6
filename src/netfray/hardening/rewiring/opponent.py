"""The attacker during a search for swaps: the quick model by which proposals are judged, and the real attack."""

from collections.abc import Callable

import numpy as np

from netfray.attacks.greedy import shuffle_groups
from netfray.attacks.orders import run_seeds
from netfray.compute import in_parallel
from netfray.hardening.attackers import Attacker, Defence, size_of
from netfray.hardening.rewiring.contests import Model, Tally
from netfray.hardening.rewiring.cuts import NO_CUTS, Cuts
from netfray.hardening.rewiring.pool import Pool
from netfray.hardening.rewiring.scoring import Meter, Runs
from netfray.hardening.rewiring.wiring import Wiring, links_by_row, network_of
from netfray.hardening.sparing import DEGREE_ATTACKS
from netfray.hardening.threat import Threat
from netfray.networks.network import Network

# What a score costs for each node and link, in links visited. Measured on generated networks of 1,000 nodes.
SCORE_WORK = {"largest_component": 1.4, "pairs": 1.4, "served": 2.5, "controllability": 8}
SCORE_OVERHEAD = 40

BLIND_ATTACKS = ("random", "edge_random", "edge_strongest", "edge_weakest")  # whose order ignores the wiring
CUTTING_ATTACKS = ("edge_search", "edge_betweenness")
MOST_QUEUE_ENTRIES = 10_000_000  # in all runs together, which is 40 MB
SHUFFLE_WORK = 1.5  # for each of those entries
RENEWAL_SHARE = 0.05  # of the work goes to new tie-breaks
# A run is followed until the objective is under this share of its intact value, and then this many times as far.
COLLAPSED, HORIZON_FACTOR, SHORTEST_HORIZON = 0.02, 1.1, 50
DRAWS_PER_STUB = 8


class Opponent:
    """`work` is that of the whole search. A single real attack gets `attack_work`."""

    def __init__(self, net: Network, threat: Threat, start: Wiring, attack_work: float, rng: np.random.Generator):
        self.net, self.threat, self.start, self.rng = net, threat, start, rng
        self.attack_work, self.attack_seed = attack_work, int(rng.integers(2**62))
        self.score_work = SCORE_WORK[threat.objective] * size_of(net) + SCORE_OVERHEAD
        self.stubs = _proposed_stubs(net, start, threat.of_edges)
        self.pool = None if threat.against in DEGREE_ATTACKS else Pool(net, threat, attack_work, rng)
        self._model: Model | None = None
        self._credit = 0.0

    @property
    def share(self) -> float:
        """The share of the work that keeps the model up to date."""
        return RENEWAL_SHARE if self.pool is None or self.threat.against in BLIND_ATTACKS else self.pool.share

    def real_score(self, wiring: Wiring) -> float:
        """Higher is more robust. All wirings meet the same seeds, and a search begins from the orders that it knows."""
        net, starts = network_of(self.net, wiring), []
        if self.pool is not None and self.threat.is_search:
            starts = list(self.pool.orders_on(wiring))
        trial = Attacker.within(self.threat, net, self.attack_work).attack(Defence(net), self.attack_seed, starts)
        if self.pool is not None and self.threat.is_search:
            self.pool.add(wiring, trial.worst_order[None])
        return self.threat.sign * trial.score

    def model(self, wiring: Wiring, work: float, runs: int) -> Model:
        """Bring the model up to date, as far as the work that was handed in so far pays for. It has at most `runs`."""
        if self.pool is not None:
            if self.pool.renew(wiring, work, runs) or self._model is None:
                self._model = self._model_of_pool(wiring, self.pool)
        else:
            entries = self.net.num_nodes + 2 * self.net.num_edges
            runs = min(runs, max(2, MOST_QUEUE_ENTRIES // entries))
            self._credit += work
            if self._credit >= 0 or self._model is None:
                self._credit = -SHUFFLE_WORK * entries * runs
                self._model = Model(self._tie_breaks(wiring, runs), NO_CUTS, runs, np.inf, self.stubs)
        return self._model

    def forget(self) -> None:
        """The next wiring has little in common with the last."""
        self._model = None
        if self.pool is not None:
            self.pool.clear()

    def tally(self, model: Model) -> Tally:
        return Tally.of(model, Meter.of(self.net, self.threat.objective))

    def in_lanes[R](self, job: Callable[[int, np.uint64], R], lanes: int) -> list[R]:
        """Run a job side by side for each lane, with the lane's number and a seed of its own."""
        seeds = run_seeds(self.rng, lanes)
        return list(in_parallel(lambda lane: job(lane, seeds[lane]), range(lanes)))

    def _tie_breaks(self, wiring: Wiring, runs: int) -> Runs:
        is_head = wiring.kinds % 2 == 1
        is_counted = np.ones(len(is_head), bool)
        if self.net.directed and self.threat.against != "degree":
            is_counted = is_head if self.threat.against == "in_degree" else ~is_head
        degrees = np.bincount(wiring.owners[is_counted], minlength=self.net.num_nodes)
        # Those that can reach a level are the first so many of the nodes by falling degree.
        levels, counts = np.arange(degrees.max(), -1, -1), np.bincount(degrees)[::-1].cumsum()
        bounds = np.concatenate([[0], counts.cumsum()])
        entries = np.argsort(-degrees, kind="stable")[np.arange(bounds[-1]) - bounds[:-1].repeat(counts)]
        net = network_of(self.net, wiring)
        return Runs(
            shuffle_groups(entries, bounds, run_seeds(self.rng, runs)),
            levels.repeat(counts).astype(np.int32),
            degrees.astype(np.int32),
            is_counted[wiring.partners].astype(np.int32),
            of_edges=False,
            horizon=self._horizon(net, self.threat.orders(net, run_seeds(self.rng, 2))),
        )

    def _model_of_pool(self, wiring: Wiring, pool: Pool) -> Model:
        threat, net, orders = self.threat, network_of(self.net, wiring), pool.orders_on(wiring)
        cuts = NO_CUTS
        if threat.against in CUTTING_ATTACKS and threat.objective != "controllability":
            cuts = Cuts.of(threat.problem(net), orders)
        queues = self.net.edge_of_link[links_by_row(self.net, wiring)[orders]] if threat.of_edges else orders
        zeros = (np.zeros(size, np.int32) for size in (orders.shape[1], net.num_nodes, len(wiring.owners)))
        runs = Runs(np.ascontiguousarray(queues, np.uint32), *zeros, threat.of_edges, self._horizon(net, orders[-2:]))
        most_gain = np.inf if threat.against in BLIND_ATTACKS else MOST_GAIN
        return Model(runs, cuts, len(orders), most_gain, self.stubs)

    def _horizon(self, net: Network, orders: np.ndarray) -> int:
        if self.threat.of_edges or self.threat.objective == "controllability":
            return net.num_nodes
        curve = self.threat.curves(net, orders).max(axis=0)
        collapse = np.count_nonzero(curve > COLLAPSED * curve[0])
        return min(net.num_nodes, max(SHORTEST_HORIZON, int(HORIZON_FACTOR * collapse)))


MOST_GAIN = 1.0


def _proposed_stubs(net: Network, wiring: Wiring, of_edges: bool) -> np.ndarray:
    """The movable stubs, some of them several times. Hubs go early in any case, so all nodes get about equal turns."""
    stubs = wiring.movable_stubs
    if of_edges:
        return stubs
    weights = 1 / net.degrees[wiring.owners[stubs]]
    return stubs.repeat(np.ceil(DRAWS_PER_STUB * weights / weights.mean()).astype(int))
