"""What each new link is worth against the search: the fall in the score without it.

A link gains less than it promised, by an amount that shows only once the search has adapted to it. So the links are
weighed on each turn's new orders, and the one that proves to be worth least is replaced.
"""

import numpy as np

from netfray.hardening.adding.greedy import Builder, Design
from netfray.hardening.adding.pool import Pool
from netfray.hardening.adding.task import SCORE_DECIMALS
from netfray.hardening.attackers import scoring_work

MEMORY = 0.8  # the weight of a link's earlier weighings
HEAD_START = 2  # a new link counts as weighed once, at this many times the upper quartile, so that it can prove itself
WORTH_NOISE = 0.3  # the spread of a random factor on each link's worth, so that not always the same one is replaced
MEAN_DROPPED = 1.5  # links, where one alone may not make room for a better one
MOST_WEIGHED = 64  # links in a turn
WEIGHING_PASSES = 4  # over the network, for one link and order
IDLE_ORDERS, IDLE_WORTH = 16, 1e-3  # a link is idle if it is worth fewer removals against so many strong orders


class LinkWorths:
    """The running mean of each link's worth for its price."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.totals: dict[int, np.ndarray] = {}  # for each key: the sum of its weighings, and their number

    def replace_weakest(self, design: Design) -> Design:
        builder, keys = self.builder, design.keys
        design = builder.attacked(design)
        worths = self._updated(design) * builder.rng.lognormal(0, WORTH_NOISE, len(keys))
        dropped = builder.schedule.links_per_turn
        if builder.task.has_budget:
            dropped *= builder.rng.geometric(1 / MEAN_DROPPED)
        kept = keys[np.argsort(worths, kind="stable")[dropped:]]
        self.totals = {key: self.totals[key] for key in kept.tolist() if key in self.totals}
        return builder.filled(builder.changed(design, kept), is_attacked=True)

    def _updated(self, design: Design) -> np.ndarray:
        if not len(design.keys):
            return np.empty(0)
        builder, task = self.builder, self.builder.task
        weighed = builder.rng.permutation(design.keys)[:MOST_WEIGHED]
        worths = _worths(builder, design.pool.newest(builder.schedule.attacker.runs), weighed)
        worths /= task.shares(task.prices(weighed))
        for key, worth in zip(weighed.tolist(), worths, strict=True):
            self.totals[key] = MEMORY * self.totals.get(key, np.zeros(2)) + (worth, 1)
        sums, counts = np.array([self.totals.get(key, (0, 0)) for key in design.keys.tolist()]).T
        return (sums + HEAD_START * np.quantile(worths, 0.75)) / (counts + 1)


def without_idle_links(builder: Builder, design: Design) -> Design:
    """Save the money of links that are worth nothing, the dearest first. New attacks check each saving."""
    keys = design.keys
    for key in keys[np.argsort(-builder.task.prices(keys), kind="stable")][:MOST_WEIGHED]:
        if _worths(builder, design.pool.strongest(IDLE_ORDERS), np.array([key]))[0] < IDLE_WORTH:
            cheaper = builder.attacked(builder.changed(design, design.keys[design.keys != key]))
            if round(cheaper.pool.scores.min() - design.pool.scores.min(), SCORE_DECIMALS) >= 0:
                design = cheaper
    return design


def _worths(builder: Builder, pool: Pool, keys: np.ndarray) -> np.ndarray:
    """The mean over the pool's orders, in removals from the intact network."""
    exposure = pool.exposure
    falls = pool.scores[:, None] - exposure.scores_without(pool.orders, builder.task.ends(keys))
    builder.counter.spend(WEIGHING_PASSES * falls.size * scoring_work(exposure.threat, exposure.net))
    return np.maximum(0, falls.mean(axis=0)) * exposure.target.steps
