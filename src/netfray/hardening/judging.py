"""What changes are worth, as measured by attackers that had no part in choosing them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.attacks.served import SIGNIFICANT_DECIMALS
from netfray.hardening.attackers import Attacker, Defence, Trial, carried_over, replay, search_work, size_of
from netfray.hardening.sparing import fortified_last
from netfray.hardening.threat import Threat
from netfray.progress import report

TABLE_ATTACKS = ("random", "degree", "betweenness")

# Shares of the work of a key-node search. Together they make some fifteen seconds on two cores at 1,000 nodes.
TABLE_SEARCH_SHARE, TABLE_ATTACK_SHARE, VALIDATION_SHARE = 0.5, 0.2, 0.1  # on each of the two networks
ALL_STEPS_SHARE, MOST_STEP_SHARE = 1.0, 0.05
LEAST_WORK = 3e7  # of an attacker in the table or the validation: a tenth of a second

TRIED_SHARES = (1, 0.5, 0.25)  # of the changes, until the first of them are seen to help
FEWEST_STEP_RUNS = 8  # fewer would hide the gain of a change in the scatter between tie-breaks
# Even if the work does not pay for them, so many steps are measured at effort 1, and so many at any effort.
FEW_CHANGES, FEWEST_STEPS = 50, 10
LEAST_STEP_SHARE = 0.01  # for a search or a recalculating attack, which get much weaker with less
BUILDING_WORK, BUILDING_WORK_PER_SIZE = 3e5, 50  # what it takes to make the network after some of the changes


class Comparison(NamedTuple):
    """One attacker on the network before and after the changes."""

    attacker: Attacker
    before: Trial
    after: Trial

    @classmethod
    def of(
        cls, attacker: Attacker, before: Defence, after: Defence, seed: int, earlier: "tuple[Comparison, ...]" = ()
    ) -> "Comparison":
        """A search begins from the `earlier` attacks. Its order on each network is also tried on the other."""
        threat = attacker.threat
        old = attacker.attack(before, seed, [other.before.worst_order for other in earlier])
        if not threat.is_search:
            return cls(attacker, old, attacker.attack(after, seed))
        starts = [other.after.worst_order for other in earlier]
        new = attacker.attack(after, seed, [carried_over(threat, old.worst_order, before.net, after.net), *starts])
        crossed = replay(threat, before, carried_over(threat, new.worst_order, after.net, before.net)[None])
        return cls(attacker, min(old, crossed, key=lambda trial: threat.sign * trial.score), new)

    @property
    def gain(self) -> float:
        sign = self.attacker.threat.sign
        return sign * self.after.score - sign * self.before.score

    @property
    def error(self) -> float:
        """The standard error of the gain; NaN for a single run."""
        differences = self.after.scores - self.before.scores
        return float(differences.std(ddof=1) / len(differences) ** 0.5) if len(differences) > 1 else np.nan

    @property
    def sure_gain(self) -> float:
        """The gain less its standard error."""
        return round(self.gain - np.nan_to_num(self.error), SIGNIFICANT_DECIMALS)


class Judge(NamedTuple):
    threat: Threat
    defence_after: Callable[[int], Defence]  # the first so many changes
    effort: float

    def work(self, share: float) -> float:
        return share * self.effort * search_work(self.defence_after(0).net)

    def compare(
        self, threat: Threat, count: int, share: float, seed: int, earlier: tuple[Comparison, ...] = ()
    ) -> Comparison:
        before, after = self.defence_after(0), self.defence_after(count)
        work = max(LEAST_WORK, self.work(share))
        if threat.is_search:  # on a tiny network, a whole search takes less than the least work
            work = min(work, max(1, self.effort) * search_work(before.net))
        attacker = Attacker.within(threat, after.net, work)
        if not count:
            trial = attacker.attack(before, seed, [other.before.worst_order for other in earlier])
            return Comparison(attacker, trial, trial)
        return Comparison.of(attacker, before, after, seed, earlier)

    def worthwhile(self, count: int, seed: int, keeps_ties: bool = False) -> int:
        """How many of the first changes to keep: all of them if that helps against the threat, or fewer, or none."""
        for kept in sorted({int(share * count) for share in TRIED_SHARES} - {0}, reverse=True):
            gain = self.compare(self.threat, kept, VALIDATION_SHARE, seed).sure_gain
            if gain > 0 or (gain == 0 and keeps_ties):
                return kept
        return 0

    def comparisons(self, count: int, seed: int) -> dict[str, Comparison]:
        """By the name of the attack: the usual ones, the threat's own, and last the search."""
        threats = [self.threat.by(attack) for attack in TABLE_ATTACKS]
        if not self.threat.is_search and self.threat not in threats:
            threats.append(self.threat)
        results = {}
        for done, threat in enumerate(threats, 1):
            results[threat.against] = self.compare(threat, count, TABLE_ATTACK_SHARE, seed)
            report("attacks", done, 2 * len(threats))  # the search takes as long as all of these
        search = self.threat.by("search")
        results[search.against] = self.compare(search, count, TABLE_SEARCH_SHARE, seed, tuple(results.values()))
        return results

    def scores_after_each(self, count: int, whole: Comparison, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The score after each change, and whether it is interpolated because there are too many to measure.

        This goes from the last change back to the first, so that a search begins from its order on the stronger
        network. It also begins from its order on the unchanged one.
        """
        original, later = self.defence_after(0), self.defence_after(count)
        attacker, steps = self._steps_to_measure(count, later)
        measured, order = {0: whole.before.score, count: whole.after.score}, whole.after.worst_order
        for done, step in enumerate(steps[::-1], 1):
            defence, starts = self.defence_after(step), []
            if self.threat.is_search:
                starts.append(carried_over(self.threat, order, later.net, defence.net))
                starts.append(carried_over(self.threat, whole.before.worst_order, original.net, defence.net))
                starts = list(fortified_last(np.array(starts), defence.fortified))
            trial = attacker.attack(defence, seed, starts)
            measured[step], order, later = trial.score, trial.worst_order, defence
            report("steps", done, len(steps))
        known, all_steps = sorted(measured), np.arange(1, count + 1)
        return np.interp(all_steps, known, [measured[step] for step in known]), ~np.isin(all_steps, known)

    def _steps_to_measure(self, count: int, hardened: Defence) -> tuple[Attacker, list[int]]:
        """The attacker, and the evenly spaced numbers of changes after which it attacks."""
        net, total_work = hardened.net, max(LEAST_WORK, self.work(ALL_STEPS_SHARE))
        work_each = min(total_work / max(1, count), self.work(MOST_STEP_SHARE))
        attacker = Attacker.within(self.threat, net, max(work_each, self.work(LEAST_STEP_SHARE)))
        attacker = attacker._replace(runs=min(attacker.runs, max(FEWEST_STEP_RUNS, int(work_each / attacker.run_work))))
        affordable = total_work / (attacker.work + BUILDING_WORK + BUILDING_WORK_PER_SIZE * size_of(net))
        intervals = min(count, max(FEWEST_STEPS, FEW_CHANGES * min(1, self.effort), affordable))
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
