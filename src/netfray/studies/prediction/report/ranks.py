"""How well the models and the spectral measures rank networks by robustness."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from netfray.networks.metrics.spectra import SPECTRAL_MEASURES
from netfray.prediction.tasks import task_named
from netfray.studies.prediction.report.errors import ALL_FAMILIES, stacked
from netfray.studies.prediction.report.lineup import Lineup

CHANCE = "chance"


def has_spectral_rivals(task: str) -> bool:
    """The spectral measures claim to tell how well an undirected network holds together."""
    measure, direction, _ = task_named(task)
    return direction == "undirected" and measure != "controllability"


def ranker_groups(lineup: Lineup) -> dict[str, list[str]]:
    """The spectral measures see only the intact network, and so stand among the models that do."""
    return lineup._replace(intact=[*lineup.intact, *SPECTRAL_MEASURES]).groups


def rank_error(estimate: ArrayLike, truth: ArrayLike) -> float:
    """Compute the mean distance between a network's two ranks. Ties get their average rank."""
    return float(np.abs(rankdata(estimate) - rankdata(truth)).mean())


def rank_errors(answers: pd.DataFrame, spectra: pd.DataFrame) -> pd.DataFrame:
    """Compute the rank error per task, family and ranker, and its mean over the families.

    The truth is the mean of the expected curve. `spectra` holds the spectral measures, indexed by network.
    """
    rows = []
    for (task, family), group in answers.groupby(["task", "family"], sort=False):
        networks = group.drop_duplicates("network").set_index("network")
        truth = stacked(networks.expected).mean(axis=1)
        estimates = {
            model: stacked(of_model.set_index("network").predicted[networks.index]).mean(axis=1)
            for model, of_model in group.groupby("model", sort=False)
        }
        estimates |= {name: sign * spectra[name][networks.index] for name, sign in SPECTRAL_MEASURES.items()}
        rows += [(task, family, ranker, rank_error(estimate, truth)) for ranker, estimate in estimates.items()]
        rows.append((task, family, CHANCE, _error_by_chance(truth)))
    table = pd.DataFrame(rows, columns=["task", "family", "ranker", "rank_error"])
    means = table.groupby(["task", "ranker"], sort=False).rank_error.mean().reset_index()
    return pd.concat([means.assign(family=ALL_FAMILIES), table])[table.columns]


def _error_by_chance(truth: np.ndarray) -> float:
    """Compute the mean error of a random ranking, which gives each network each rank equally often."""
    all_ranks = np.arange(1, len(truth) + 1)
    return abs(rankdata(truth)[:, None] - all_ranks).mean()
