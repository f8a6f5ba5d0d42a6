"""Is a network more fragile than its degrees explain? A Monte Carlo test against `null_model`'s networks.

The real network and the random ones are scored by one function with one seed, and how they are scored depends only on
their size, which they share. So if the real one is itself wired at random, each rank among them is equally likely.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.attacks.orders import removal_order, run_seeds
from netfray.attacks.runs import STABLE_RUNS, stable_runs
from netfray.attacks.sampled.budget import betweenness_within
from netfray.cascades.simulation import summary
from netfray.compute import in_parallel
from netfray.keynodes.problem import OBJECTIVES
from netfray.networks.network import Network
from netfray.networks.null_model import null_model
from netfray.progress import Progress
from netfray.reports.assessment.curves import measure_of
from netfray.reports.assessment.results import NullComparison
from netfray.reports.assessment.work import NULL_SHARE, WORK_PER_SECOND, size_of, total_work

LEVEL = 0.05
COUNTS = (199, 99, 39)  # of random networks, with which the least p-value is 0.01, 0.02 and 0.05
MOST_RUNS = {"random": 100, "degree": 20}  # on each network; a large one scatters less, and gets fewer
TIE = 1e-12  # scores that differ by less differ by rounding

# The work for one random network, measured on bundled networks of 100 to 20,000 nodes + edges.
DRAWING_WORK = 700  # for each node and edge, with the random and degree attacks
SAMPLED_BETWEENNESS_WORK = 1_500  # for each node and edge
EXACT_BETWEENNESS_WORK = 0.2  # for each node and edge, times the square of the nodes

type OrderMaker = Callable[[Network, int], np.ndarray]  # from a network and a seed


class Design(NamedTuple):
    """How many random networks are drawn, and how the betweenness attack on each is made, if at all."""

    networks: int
    by_betweenness: OrderMaker | None


def compare_with_null(net: Network, seed: int) -> NullComparison | None:
    """Compare the scores under each attack that the work allows. None if it allows too few random networks."""
    design = _affordable_design(net, NULL_SHARE * total_work(net))
    if design is None:
        return None
    # The random networks' links have no lengths or strengths, so the real ones must not count either.
    wiring = replace(net, roles=net.roles._replace(length=None, strength=None))

    def null_scores_from(null_seed: np.uint64) -> dict[str, float]:
        scores = _scores(null_model(wiring, int(null_seed)), design, seed)
        progress.advance()
        return scores

    progress = Progress(design.networks)
    observed = _scores(wiring, design, seed)
    null_scores = pd.DataFrame(in_parallel(null_scores_from, run_seeds(seed + 1, design.networks)))
    table = pd.DataFrame([_test(score, null_scores[attack]) for attack, score in observed.items()], list(observed))
    return NullComparison(table, null_scores, is_exact=design.by_betweenness is not _sampled_order)


def monte_carlo_p_value(observed: float, null_scores: np.ndarray) -> float:
    """Two-sided. The observed score counts as one more draw, and a tie counts against it, so it is never too small."""
    at_most = np.count_nonzero(null_scores <= observed + TIE)
    at_least = np.count_nonzero(null_scores >= observed - TIE)
    return min(1.0, float(2 * (min(at_most, at_least) + 1) / (len(null_scores) + 1)))


def _affordable_design(net: Network, work: float) -> Design | None:
    """The best design within the work. Only the smallest networks get the exact betweenness attack."""
    designs = [(Design(COUNTS[0], _exact_order), EXACT_BETWEENNESS_WORK * net.num_nodes**2)]
    designs += [(Design(count, _sampled_order), SAMPLED_BETWEENNESS_WORK) for count in COUNTS]
    designs += [(Design(count, None), 0) for count in COUNTS]
    for design, betweenness_work in designs:
        if design.networks * (DRAWING_WORK + betweenness_work) * size_of(net) <= work:
            return design
    return None


def _exact_order(net: Network, seed: int) -> np.ndarray:
    return removal_order(net, "betweenness", seed)


def _sampled_order(net: Network, seed: int) -> np.ndarray:
    seconds = SAMPLED_BETWEENNESS_WORK * size_of(net) / WORK_PER_SECOND
    return betweenness_within(net, seconds, exact_seconds=0, seed=seed)[0]


def _scores(net: Network, design: Design, seed: int) -> dict[str, float]:
    score = OBJECTIVES[measure_of(net)]
    scores = {}
    for attack, most_runs in MOST_RUNS.items():
        runs = max(1, most_runs * stable_runs(net, []) // STABLE_RUNS[0])
        scores[attack] = summary(net, attack, runs, seed)[score]
    if design.by_betweenness is not None:
        scores["betweenness"] = summary(net, design.by_betweenness(net, seed))[score]
    return scores


def _test(observed: float, null_scores: pd.Series) -> dict[str, float | str]:
    p_value = monte_carlo_p_value(observed, null_scores.to_numpy())
    if p_value > LEVEL:
        verdict = "as expected"
    elif observed < null_scores.median():
        verdict = "more fragile"
    else:
        verdict = "more robust"
    return {
        "observed": observed,
        "null_mean": null_scores.mean(),
        "null_std": null_scores.std(),
        "null_low": null_scores.quantile(LEVEL / 2),
        "null_high": null_scores.quantile(1 - LEVEL / 2),
        "p_value": p_value,
        "verdict": verdict,
    }
