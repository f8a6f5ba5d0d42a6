"""Does a graph's place in the plane of clustering and path length tell its error?

A sweep is a table with a row per graph and seed: graph, seed, density, clustering, path_length and error.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

PLANE = ["clustering", "path_length"]
LEVEL = 0.05


def graph_means(sweep: pd.DataFrame) -> pd.DataFrame:
    return sweep.groupby("graph", sort=False)[["density", *PLANE, "error"]].mean()


def _terms(graphs: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """A constant, each measure and its square, and the product of clustering and path length."""
    values = graphs[list(names)].to_numpy()
    product = [graphs[PLANE].prod(axis=1)] if set(PLANE).issubset(names) else []
    return np.column_stack([np.ones(len(graphs)), values, values**2, *product])


def quadratic(graphs: pd.DataFrame, names: Sequence[str], at: pd.DataFrame) -> np.ndarray:
    """The least-squares fit of the error to `names`, evaluated on the rows of `at`."""
    return _terms(at, names) @ np.linalg.lstsq(_terms(graphs, names), graphs.error)[0]


def fits(sweep: pd.DataFrame) -> pd.DataFrame:
    """R² of each quadratic on the graphs' mean errors, with an F-test against the mean or against density alone.

    Sparser graphs are made wider, so only the last test speaks for clustering and path length themselves.
    """
    graphs, rows = graph_means(sweep), []

    def left_over(names: Sequence[str]) -> tuple[float, int]:
        squares = ((graphs.error - quadratic(graphs, names, graphs)) ** 2).sum()
        return squares, len(graphs) - np.linalg.matrix_rank(_terms(graphs, names))

    for names, given in [(PLANE[:1], []), (PLANE[1:], []), (PLANE, []), (["density"], []), (PLANE, ["density"])]:
        (before, freedom_before), (after, freedom) = left_over(given), left_over(given + names)
        with np.errstate(all="ignore"):
            ratio = (before - after) / (freedom_before - freedom) / (after / freedom)
            share = 1 - after / left_over([])[0]
        p = stats.f.sf(ratio, freedom_before - freedom, freedom)
        rows.append({"measures": ", ".join(given + names), "r2": share, "against": "".join(given) or "mean", "p": p})
    return pd.DataFrame(rows)


def seed_noise(sweep: pd.DataFrame) -> dict[str, float]:
    """The SD between seeds, that between the graphs' means, and the R² which that noise leaves to any fit."""
    errors = sweep.pivot(index="graph", columns="seed", values="error")
    errors -= errors.mean()  # what a seed does to all graphs alike, such as its split, blurs no comparison
    within, between = errors.var(axis=1).sum() / (len(errors) - 1), errors.mean(axis=1).var()
    ceiling = max(0, 1 - within / errors.shape[1] / between) if between else np.nan
    return {"seed_sd": np.sqrt(within), "graph_sd": np.sqrt(between), "r2_ceiling": ceiling}


def sweet_spot(sweep: pd.DataFrame) -> pd.DataFrame:
    """The graphs that a one-sided t-test over seeds cannot tell from the best. The paper draws a box around them."""
    errors = sweep.groupby("graph", sort=False).error.agg(["mean", "std", "size"])
    best = errors.loc[errors["mean"].idxmin()]
    with np.errstate(all="ignore"):
        p = stats.ttest_ind_from_stats(*errors.to_numpy().T, *best, alternative="greater").pvalue
    return graph_means(sweep)[~(p < LEVEL)]


def agreement(one: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    """The correlation of two sweeps' mean errors, as it is and after a parabola in density is taken out of both."""
    first, second = graph_means(one).align(graph_means(other), join="inner", axis=0)
    plain = stats.pearsonr(first.error, second.error)
    rest = stats.pearsonr(*(it.error - quadratic(it, ["density"], it) for it in (first, second)))
    return {"r": plain.statistic, "p": plain.pvalue, "r_given_density": rest.statistic}


def fewer_graphs(sweep: pd.DataFrame, count: int, draws: int = 200, seed: int = 0) -> float:
    """The median correlation of the surface fitted to `count` random graphs with that fitted to all."""
    graphs, rng = graph_means(sweep), np.random.default_rng(seed)
    surfaces = [quadratic(graphs.sample(count, random_state=rng), PLANE, graphs) for _ in range(draws)]
    return float(np.median(stats.pearsonr(surfaces, quadratic(graphs, PLANE, graphs), axis=1).statistic))
