"""What changes are worth, as measured by attackers that had no part in choosing them."""

from collections.abc import Callable, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.attacks.served import SIGNIFICANT_DECIMALS
from netfray.compute import in_parallel
from netfray.hardening.attackers import Attacker, Defence, Trial, carried_over, replay, search_work, size_of
from netfray.hardening.sparing import fortified_last
from netfray.hardening.threat import Threat
from netfray.keynodes.search.jobs import LANES
from netfray.progress import Progress, counting

TABLE_ATTACKS = ("random", "degree", "betweenness")
TRIED_SHARES = (1, 0.5, 0.25)  # of the changes, until the first of them are seen to help

# Shares of the work of a key-node search. Together they make some fifteen seconds on two cores at 1,000 nodes.
TABLE_SEARCH_SHARE, TABLE_ATTACK_SHARE, VALIDATION_SHARE = 0.5, 0.5, 0.1  # on each of the two networks
ALL_STEPS_SHARE = 1.0  # for the scores after each change
STEP_SHARES = (0.01, 0.05)  # the range for one of those; a search gets much weaker with less
LEAST_WORK = 3e7  # of an attacker in the table or the validation: a tenth of a second
SECOND_SEARCH_SHARE = 0.3  # of a search's work; see `Comparison.of`

# Even if the work does not pay for them, so many steps are measured at effort 1, and so many at any effort.
USUAL_STEPS, FEWEST_STEPS = 50, 10
# If whole searches would take more than this multiple of the steps' share, plus this work, orders are only adapted.
MOST_OVERRUN, LEAST_STEPS_WORK = 5, 5e8
FEWEST_STEP_RUNS = 8  # fewer would hide the gain of a change in the scatter between tie-breaks
BUILDING_WORK, BUILDING_WORK_PER_SIZE = 3e5, 50  # what it takes to make the network after some of the changes


class Comparison(NamedTuple):
    """One attacker on the network before and after the changes."""

    attacker: Attacker
    before: Trial
    after: Trial

    @classmethod
    def of(
        cls, attacker: Attacker, before: Defence, after: Defence, seed: int, earlier: Sequence[Trial]
    ) -> "Comparison":
        """A search begins from the orders of the `earlier` trials.

        By luck it may find on one network a cut that it misses on the other, which would pass for a gain or a loss.
        So both are searched a second time, from the orders of both.
        """
        threat, defences = attacker.threat, (before, after)
        if not threat.is_search:
            return cls(attacker, *in_parallel(lambda defence: attacker.attack(defence, seed), defences))

        def search_both(share: float, known: Sequence[Trial]) -> list[Trial]:
            searcher = attacker._replace(effort=share * attacker.effort)
            return [searcher.attack(defence, seed, _orders_on(threat, defence, known)) for defence in defences]

        trials = search_both(SECOND_SEARCH_SHARE, search_both(1 - SECOND_SEARCH_SHARE, earlier))
        return cls(attacker, *(_worst_of(threat, defence, trials) for defence in defences))

    @property
    def gain(self) -> float:
        sign = self.attacker.threat.sign
        return round(sign * self.after.score - sign * self.before.score, SIGNIFICANT_DECIMALS)

    @property
    def error(self) -> float:
        """The standard error of the gain; NaN for a single run."""
        differences = self.after.scores - self.before.scores
        if len(differences) == 1:
            return np.nan
        return round(float(differences.std(ddof=1)) / len(differences) ** 0.5, SIGNIFICANT_DECIMALS)


def _orders_on(threat: Threat, defence: Defence, trials: Sequence[Trial]) -> list[np.ndarray]:
    """The worst order of each trial, as an attack on this defence."""
    orders = [carried_over(threat, trial.worst_order, trial.net, defence.net) for trial in trials]
    return [fortified_last(order[None], defence.fortified)[0] for order in orders]


def _worst_of(threat: Threat, defence: Defence, trials: Sequence[Trial]) -> Trial:
    return _worst_replay(threat, defence, _orders_on(threat, defence, trials))


def _worst_replay(threat: Threat, defence: Defence, orders: Sequence[np.ndarray]) -> Trial:
    replays = [replay(threat, defence, order[None]) for order in orders]
    return min(replays, key=lambda trial: threat.sign * trial.score)


class Judge(NamedTuple):
    threat: Threat
    defence_after: Callable[[int], Defence]  # the first so many changes
    effort: float

    def work(self, share: float) -> float:
        return share * self.effort * search_work(self.defence_after(0).net)

    def compare(self, threat: Threat, count: int, share: float, seed: int, earlier: Sequence[Trial] = ()) -> Comparison:
        before, after = self.defence_after(0), self.defence_after(count)
        work = max(LEAST_WORK, self.work(share))
        if threat.is_search:  # on a tiny network, a whole search takes less than the least work
            work = min(work, max(1, self.effort) * search_work(before.net))
        attacker = Attacker.within(threat, after.net, work)
        if count:
            return Comparison.of(attacker, before, after, seed, earlier)
        trial = attacker.attack(before, seed, _orders_on(threat, before, earlier))
        return Comparison(attacker, trial, trial)

    def worthwhile(self, count: int, seed: int, keeps_ties: bool = False) -> int:
        """How many of the first changes to keep: all if they gain more than the standard error, or fewer, or none."""
        for kept in sorted({int(share * count) for share in TRIED_SHARES} - {0}, reverse=True):
            comparison = self.compare(self.threat, kept, VALIDATION_SHARE, seed)
            sure_gain = comparison.gain - np.nan_to_num(comparison.error)
            if sure_gain > 0 or (sure_gain == 0 and keeps_ties):
                return kept
        return 0

    def comparisons(self, count: int, seed: int) -> dict[str, Comparison]:
        """By the name of the attack: the usual ones, the threat's own, and last the search, which begins from them."""
        threats = [self.threat.by(attack) for attack in TABLE_ATTACKS]
        if not self.threat.is_search and self.threat not in threats:
            threats.append(self.threat)
        results, progress = {}, Progress(2 * len(threats))  # the search takes as long as all of these
        for threat in threats:
            results[threat.against] = self.compare(threat, count, TABLE_ATTACK_SHARE, seed)
            progress.advance()
        search = self.threat.by("search")
        earlier = [trial for result in results.values() for trial in (result.before, result.after)]
        results[search.against] = self.compare(search, count, TABLE_SEARCH_SHARE, seed, earlier)
        return results

    def scores_after_each(self, count: int, whole: Comparison, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The score after each change, and whether it is interpolated because there are too many to measure.

        This goes from the last change back to the first, since an order that broke the stronger network is a good
        start on the weaker one. A search also begins from its order on the unchanged network.
        """
        threat, later = self.threat, whole.after
        attacker, steps = self._steps_to_measure(count)
        measured = {0: whole.before.score, count: whole.after.score}
        most_work = LEAST_STEPS_WORK + MOST_OVERRUN * self.work(ALL_STEPS_SHARE)
        only_adapts = threat.is_search and len(steps) * attacker.work > most_work

        def attack_after(step: int) -> tuple[Defence, Trial]:
            defence = self.defence_after(step)
            starts = _orders_on(threat, defence, [later, whole.before]) if threat.is_search else []
            if not only_adapts:
                return defence, attacker.attack(defence, seed, starts)
            problem, rng = threat.problem(*defence), np.random.default_rng(seed)
            orders = [threat.adapted(problem, start, self.work(STEP_SHARES[0]), rng) for start in starts]
            return defence, _worst_replay(threat, defence, [*orders, *starts])

        for batch in counting(list(batched(steps[::-1], LANES))):
            for step, (defence, trial) in zip(batch, list(in_parallel(attack_after, batch)), strict=True):
                later = _worst_of(threat, defence, [trial, later]) if threat.is_search else trial
                measured[step] = later.score
        known, all_steps = sorted(measured), np.arange(1, count + 1)
        return np.interp(all_steps, known, [measured[step] for step in known]), ~np.isin(all_steps, known)

    def _steps_to_measure(self, count: int) -> tuple[Attacker, list[int]]:
        """The attacker, and the evenly spaced numbers of changes after which it attacks."""
        net, total_work = self.defence_after(count).net, max(LEAST_WORK, self.work(ALL_STEPS_SHARE))
        least, most = map(self.work, STEP_SHARES)
        building_work = BUILDING_WORK + BUILDING_WORK_PER_SIZE * size_of(net)
        work_each = min(total_work / max(1, count) - building_work, most)
        attacker = Attacker.within(self.threat, net, max(work_each, least))
        runs = max(FEWEST_STEP_RUNS, int(work_each / attacker.run_work))
        attacker = attacker._replace(runs=min(attacker.runs, runs))
        affordable = total_work / (attacker.work + building_work)
        intervals = min(count, max(FEWEST_STEPS, USUAL_STEPS * min(1, self.effort), affordable))
        return attacker, np.linspace(0, count, int(intervals) + 1).round().astype(int)[1:-1].tolist()


def score_table(comparisons: dict[str, Comparison]) -> pd.DataFrame:
    rows = {
        name: {
            "before": result.before.score,
            "after": result.after.score,
            "gain": result.gain,
            "error": result.error,
            "runs": result.attacker.runs,
            "sampled": result.attacker.is_sampled,
        }
        for name, result in comparisons.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("attack")


def curve_table(comparisons: dict[str, Comparison], threat: Threat) -> pd.DataFrame:
    tables = []
    for name, result in comparisons.items():
        for network, trial in (("before", result.before), ("after", result.after)):
            fractions = np.arange(len(trial.curve)) / len(trial.worst_order)
            columns = {"attack": name, "network": network, "fraction": fractions, threat.objective: trial.curve}
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
