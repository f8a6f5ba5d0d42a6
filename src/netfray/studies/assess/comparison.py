"""Do the groups differ? A test for each density and attack, corrected for all of them together.

The functions take tidy tables with the columns `network`, `group`, `density` and `attack`.
"""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from netfray.studies.common.statistics import LEVEL, holm

CASE = ["density", "attack"]  # the groups are compared in each case
FEWEST_IN_GROUP = 2
DECIMALS = 12  # scores and statistics that agree this far differ only by rounding, and are ties
VALUES_AT_ONCE = 2_000_000  # permuted scores that are held in memory


def comparable(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows of the groups that are large enough to compare. There are none unless two groups are."""
    sizes = scores.groupby("group").network.nunique()
    groups = sizes.index[sizes >= FEWEST_IN_GROUP]
    return scores[scores.group.isin(groups) & (len(groups) > 1)]


def compare_groups(scores: pd.DataFrame, permutations: int, seed: int) -> pd.DataFrame:
    """A row per case, with both tests, their corrected p-values and their effect sizes."""
    cases, by_group = _samples(scores)
    samples = list(by_group.values())
    with np.errstate(invalid="ignore", divide="ignore"):  # H is undefined where all scores are equal
        kruskal = stats.kruskal(*samples, axis=-1)
    is_constant = np.ptp(np.hstack(samples), axis=-1) == 0
    h, kruskal_p = np.where(is_constant, 0, kruskal.statistic), np.where(is_constant, 1, kruskal.pvalue)
    eta_squared, permutation_p, corrected_p = _permutation_test(samples, permutations, seed)
    return cases.assign(
        eta_squared=eta_squared,
        permutation_p=permutation_p,
        permutation_p_corrected=corrected_p,
        kruskal_h=h,
        epsilon_squared=h / (scores.network.nunique() - 1),
        kruskal_p=kruskal_p,
        kruskal_p_corrected=holm(pd.Series(kruskal_p)),
    )


def compare_pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per case and pair of groups: by how much `group` scores higher than `other_group`."""
    cases, by_group = _samples(scores)
    table = pd.DataFrame(
        case | {"group": group, "other_group": other} | _difference(by_group[group][row], by_group[other][row])
        for row, case in enumerate(cases.to_dict("records"))
        for group, other in combinations(by_group, 2)
    )
    return table.assign(mann_whitney_p_corrected=holm(table.mann_whitney_p))


def group_means(table: pd.DataFrame, column: str, within: list[str]) -> pd.DataFrame:
    """Each group's mean of a column, with its 95% confidence interval by Student's t."""
    values = table.dropna(subset="group").groupby(["group", *within], sort=False, dropna=False)[column]
    means = values.agg(networks="size", mean="mean", std="std").reset_index()
    margin = stats.t.ppf(1 - LEVEL / 2, means.networks - 1) * means["std"] / np.sqrt(means.networks)
    return means.assign(low=means["mean"] - margin, high=means["mean"] + margin)


def _samples(scores: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The cases, and for each group its (cases, networks) scores."""
    scores = scores.assign(case=scores.groupby(CASE, sort=False, dropna=False).ngroup())
    by_group = {
        str(group): rows.pivot(index="case", columns="network", values="score").to_numpy().round(DECIMALS)
        for group, rows in scores.groupby("group")
    }
    return scores.drop_duplicates("case")[CASE].reset_index(drop=True), by_group


def _permutation_test(samples: list[np.ndarray], permutations: int, seed: int) -> tuple[np.ndarray, ...]:
    """For each case eta squared, its p-value, and that p-value corrected by the largest statistic.

    A permutation moves a network to another group with all its scores. A corrected p-value is the share of
    permutations in which any case reaches this case's statistic (Westfall and Young's single-step max-T). Unlike
    Holm's method, it does not punish a study for cases that say nearly the same, as neighbouring densities do.
    """
    values = sum(sample.size for sample in samples)
    result = stats.permutation_test(
        samples,
        _eta_squared,
        vectorized=True,
        n_resamples=permutations,
        batch=max(1, VALUES_AT_ONCE // values),
        alternative="greater",
        axis=-1,
        rng=seed,
    )
    largest = result.null_distribution.max(axis=1)
    reached = np.count_nonzero(largest[:, None] >= result.statistic - 10.0**-DECIMALS, axis=0)
    # SciPy tries every division into groups if there are few. A random sample of them lacks the observed one.
    observed = 0 if len(largest) < permutations else 1
    return result.statistic, result.pvalue, (reached + observed) / (len(largest) + observed)


def _eta_squared(*samples: np.ndarray, axis: int) -> np.ndarray:
    """The share of the scores' variance that lies between the groups. It ranks permutations as ANOVA's F does."""
    pooled = np.concatenate(samples, axis=axis)
    grand_mean = pooled.mean(axis=axis)
    between = sum(sample.shape[axis] * (sample.mean(axis=axis) - grand_mean) ** 2 for sample in samples)
    total = pooled.shape[axis] * pooled.var(axis=axis)
    shares = np.divide(between, total, out=np.zeros_like(total), where=np.ptp(pooled, axis=axis) > 0)
    return shares.round(DECIMALS)


def _difference(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """The difference of two groups' means with Welch's 95% interval, two effect sizes, and a test of their ranks."""
    difference = first.mean() - second.mean()
    low, high, hedges_g = difference, difference, np.nan
    if np.ptp(first) or np.ptp(second):
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about a group that does not vary
            low, high = stats.ttest_ind(first, second, equal_var=False).confidence_interval(1 - LEVEL)
        hedges_g = _hedges_g(first, second)
    ranks = stats.mannwhitneyu(first, second)
    return {
        "difference": difference,
        "low": low,
        "high": high,
        "hedges_g": hedges_g,
        "cliffs_delta": 2 * ranks.statistic / (len(first) * len(second)) - 1,
        "mann_whitney_p": np.nan_to_num(ranks.pvalue, nan=1),
    }


def _hedges_g(first: np.ndarray, second: np.ndarray) -> float:
    """The difference of the means in pooled standard deviations, corrected for the bias of small samples."""
    freedom = len(first) + len(second) - 2
    pooled_variance = (len(first) * first.var() + len(second) * second.var()) / freedom
    return (first.mean() - second.mean()) / np.sqrt(pooled_variance) * (1 - 3 / (4 * freedom - 1))
