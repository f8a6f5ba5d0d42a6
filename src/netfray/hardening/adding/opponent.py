"""The attacker with which the defender takes turns: quick attacks that fill the pool, and careful ones that judge.

Work is counted as in the key-node search, in links visited.
"""

import numpy as np
from numpy.random import Generator

from netfray.attacks.orders import Options, run_seeds
from netfray.compute import in_parallel
from netfray.hardening.adding.exposure import Exposure
from netfray.hardening.adding.pool import Pool
from netfray.hardening.attackers import Attacker, Defence, Trial, size_of
from netfray.keynodes.search.driver import ANNEAL, BETWEENNESS, KEEP
from netfray.keynodes.search.links.driver import BISECT, REGRAFT
from netfray.keynodes.search.served import adapted_order

# Most of the search's quick orders are made afresh, since old ones that merely answer each new link miss the other
# cuts. The others go on from a strong order, so that the pool does not forget it.
NODE_MAKERS = (BETWEENNESS, ANNEAL, BETWEENNESS, KEEP)
LINK_MAKERS = (BISECT, REGRAFT, BISECT, KEEP)
# A quick search for links mostly finds one and the same order. Random costs bring out the other good ones.
LINK_COST_NOISE = 0.7
PARENTS = 3  # the strongest orders, of which one is taken at random
MAKER_WORK, MAKER_OVERHEAD = 2_600, 2e6  # for each node and link, and for each order; betweenness needs 2,500
STARTS = 2  # the orders of the pool from which a careful search begins


def quick_attacker(exposure: Exposure, work: float) -> Attacker:
    """As many quick runs as the work pays for, and at least one."""
    threat, net = exposure.threat, exposure.net
    if not threat.is_search:
        return Attacker.within(threat, net, work)
    attacker = Attacker.within(threat, net, MAKER_WORK * size_of(net))
    if exposure.adapts:
        attacker = attacker._replace(run_work=MAKER_WORK * size_of(net) + MAKER_OVERHEAD)
    return attacker._replace(runs=max(1, int(work / attacker.run_work)))


def quick_orders(attacker: Attacker, exposure: Exposure, rng: Generator, pool: Pool | None = None) -> np.ndarray:
    seeds = run_seeds(rng, attacker.runs)
    if not exposure.adapts:
        return attacker.threat.orders(exposure.net, seeds, attacker.effort)
    by_degree = exposure.threat.by("degree")._replace(options=Options(recalculate=not exposure.threat.of_edges))
    problem, starts = exposure.problem, exposure.whole_orders(by_degree.orders(exposure.net, seeds))
    parents = starts if pool is None else exposure.whole_orders(pool.strongest(PARENTS).orders)
    makers = LINK_MAKERS if exposure.threat.of_edges else NODE_MAKERS
    first_maker, work = rng.integers(len(makers)), MAKER_WORK * size_of(exposure.net)

    def make(run: int) -> np.ndarray:
        maker, own_rng = makers[(first_maker + run) % len(makers)], np.random.default_rng(seeds[run])
        start = own_rng.choice(parents) if maker is KEEP else starts[run]
        own_problem = problem
        if problem.is_about_links and maker is not KEEP:
            own_problem = problem._replace(costs=own_rng.lognormal(0, LINK_COST_NOISE, len(problem.costs)))
        if problem.objective == "served":
            return adapted_order(own_problem, start, work, own_rng)
        return maker.job(own_problem, start)(work, own_rng)

    return np.array(list(in_parallel(make, range(attacker.runs))), np.uint32)[:, : problem.removable]


def careful_attack(attacker: Attacker, pool: Pool, rng: Generator) -> Trial:
    """An attack on the pool's network. A search does at least the harm of the pool's strongest order."""
    starts = list(pool.strongest(STARTS).orders) if attacker.threat.is_search else []
    return attacker.attack(Defence(pool.exposure.net), int(rng.integers(2**62)), starts)
