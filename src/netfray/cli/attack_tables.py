"""The tables that `netfray attack` prints, with a row for each attack."""

import numpy as np
import pandas as pd

from netfray.attacks.scores import SCORES
from netfray.cascades.simulation import Simulation

SHOWN_FRACTIONS = [0, 0.05, 0.1, 0.25, 0.5]
# Shown too if an attack halves the network before the first of the usual fractions.
EARLY_FRACTIONS = [0.001, 0.002, 0.005, 0.01, 0.02]
EARLY_THRESHOLD = 0.02
COLUMN_WIDTH = 7


def curve_samples(simulations: dict[str, Simulation], measure: str, points: list[float] | None) -> str:
    """Each curve at a few fractions, and at its end if its order is partial."""
    fractions = points if points and measure == "efficiency" else _telling_fractions(simulations)
    rows = {name: _samples(simulation, measure, fractions) for name, simulation in simulations.items()}
    return _as_text(rows, corner=f"{measure} after removing")


def _telling_fractions(simulations: dict[str, Simulation]) -> list[float]:
    early = [
        simulation.curves.fraction.iloc[1]  # one removal
        for simulation in simulations.values()
        if 0 < simulation.summary.threshold <= EARLY_THRESHOLD
    ]
    return sorted(SHOWN_FRACTIONS + [fraction for fraction in EARLY_FRACTIONS if early and fraction >= min(early)])


def _samples(simulation: Simulation, measure: str, fractions: list[float]) -> dict[str, str]:
    """At the nearest rows, as far as the order reaches."""
    curves = simulation.curves
    measured = curves.dropna(subset=measure)
    step = curves.fraction.iloc[1] if len(curves) > 1 else 0
    digits = ",.1f" if measure == "components" else ".4f"
    samples = {}
    for fraction in fractions:
        gaps = (measured.fraction - fraction).abs()
        if gaps.min() <= step and fraction <= curves.fraction.iloc[-1] + step / 2:
            samples[f"{100 * fraction:g}%"] = f"{measured[measure][gaps.idxmin()]:{digits}}"
    is_partial = np.isnan(simulation.summary.R)
    if is_partial and len(simulation.order):
        samples[f"all {len(simulation.order):,} listed"] = f"{curves[measure].iloc[-1]:{digits}}"
    return samples


def score_table(simulations: dict[str, Simulation], runs: list[int]) -> str:
    rows = {}
    for (name, (_, summary, _)), count in zip(simulations.items(), runs, strict=True):
        rows[name] = {score: _score(summary, score, count) for score in SCORES if score in summary}
    return _as_text(rows, corner="attack")


def _score(summary: pd.Series, name: str, runs: int) -> str:
    if np.isnan(summary[name]):
        return "-"
    if runs == 1:
        return f"{summary[name]:.4f}"
    return f"{summary[name]:.4f} ± {summary[f'{name}_std']:.4f}"


def explain_scores(simulations: dict[str, Simulation], share: float) -> str:
    lines = [
        "R and ANC: the mean largest component and connected pairs over the attack; higher is more robust.",
        f"threshold: the fraction removed when the largest component falls under {100 * share:g}% of the nodes.",
    ]
    if any("mean_served" in simulation.summary for simulation in simulations.values()):
        lines.append("mean_served: the mean share of the demand that is served over the attack.")
    if any("R50" in simulation.summary for simulation in simulations.values()):
        lines.insert(0, "R50: the fraction removed when half are gone. area: under the curve of those surviving.")
    return "\n".join(lines)


def _as_text(rows: dict[str, dict[str, str]], corner: str) -> str:
    table = pd.DataFrame(list(rows.values()), index=list(rows)).rename_axis(columns=corner)
    return table.fillna("-").to_string(col_space=COLUMN_WIDTH)
