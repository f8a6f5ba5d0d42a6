"""The scores of every order of key nodes, and the page that compares them."""

import io
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netfray.keynodes.comparison import Standing, random_standing
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import OBJECTIVES, Problem
from netfray.reports.pages import grid, render_page
from netfray.reports.plots import AXIS_NAMES, PALETTE, collapse_of
from netfray.studies.keynodes.report_findings import findings, plain_attacks, strongest

SHOWN_NODES = 10
RANDOM_MEAN = "random_mean"
COLOURS = ["black", *PALETTE, "#999999"]  # the first line is the network's own, or the search's
METHODS = {
    "search": "search",
    "dmgcn_look_alikes": "DMGCN (look-alikes)",
    "dmgcn_ba": "DMGCN (BA)",
    "dmgcn_shipped": "DMGCN (shipped)",
    RANDOM_MEAN: "random (mean)",
}


class Subject(NamedTuple):
    """All that the study has found about one network."""

    key: str  # its name in paths
    problem: Problem
    profile: dict[str, Any]
    recipe: dict[str, Any]  # of its look-alikes
    standings: dict[str, dict[str, Standing]]  # by measure, and then by method

    @property
    def shown(self) -> dict[str, Standing]:
        """The methods on the page. A single random run would mislead, so only the mean of many is among them."""
        standings = self.standings[self.problem.objective]
        return {method: standing for method, standing in standings.items() if method != "random"}


def standings_of(problem: Problem, orders: dict[str, np.ndarray], seed: int) -> dict[str, dict[str, Standing]]:
    """Judge each order, and the mean of many random ones, by each measure that the network has."""
    standings = {}
    for measure in problem.measures:
        measured = problem._replace(objective=measure)
        standings[measure] = {method: Standing.of(measured, Goal(), order) for method, order in orders.items()}
        standings[measure][RANDOM_MEAN] = random_standing(measured, Goal(), seed)
    return standings


def scores_of(subject: Subject) -> pd.DataFrame:
    """Make a table with a row per method, and a column for each score, such as ANC and R."""
    return pd.DataFrame(
        {"network": subject.profile["name"], "key": subject.key, "method": method}
        | {OBJECTIVES[measure]: standings[method].score for measure, standings in subject.standings.items()}
        for method in subject.standings[subject.problem.objective]
    )


def render_keynodes(subjects: list[Subject], scores: pd.DataFrame, objective: str, **settings: Any) -> str:
    by_network = grid(scores, "key", "method", OBJECTIVES[objective]).drop(columns="random")
    return render_page(
        Path(__file__).with_suffix(".html.jinja"),
        {subject.key: _figure(subject) for subject in subjects},
        filters={"named": _title},
        subjects=subjects,
        scores=by_network,
        findings=findings(by_network, _title),
        plain_rivals=strongest(plain_attacks(by_network)).method,
        first_nodes={subject.key: _first_nodes(subject) for subject in subjects},
        objective=objective,
        score=_title(OBJECTIVES[objective]),
        **settings,
    )


def _title(name: str) -> str:
    return METHODS.get(name, name.replace("_", " "))


def _first_nodes(subject: Subject) -> list[tuple]:
    """List the label and degree of the search's first nodes, and what is left after each."""
    net = subject.problem.net
    order = subject.shown["search"].order
    nodes = order[:SHOWN_NODES]
    left = subject.problem.curve(order)[1 : SHOWN_NODES + 1]
    return list(zip(net.labels[nodes], net.degrees[nodes], left, strict=True))


def _figure(subject: Subject) -> bytes:
    figure = Figure((10, 3.8), dpi=120, layout="constrained")
    degrees, attacks = figure.subplots(1, 2, width_ratios=[2, 3])
    _draw_degrees(degrees, subject)
    _draw_attacks(attacks, subject)
    for panel in (degrees, attacks):
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(frameon=False, fontsize=9)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()


def _draw_degrees(panel: Axes, subject: Subject) -> None:
    for (name, counts), colour in zip(subject.profile["degrees"].items(), cycle(COLOURS)):
        at_least = np.cumsum(counts[::-1])[::-1] / np.sum(counts)
        panel.loglog(np.arange(1, len(counts)), at_least[1:], color=colour, label=name, drawstyle="steps-pre")
    panel.set(xlabel="degree", ylabel="share of nodes with at least that degree")


def _draw_attacks(panel: Axes, subject: Subject) -> None:
    objective = subject.problem.objective
    curves = {method: standing.curve for method, standing in subject.shown.items()}
    for (method, curve), colour in zip(curves.items(), cycle(COLOURS)):
        width = 2.2 if method == "search" else 1.2
        panel.plot(curve.fraction, curve[objective], color=colour, label=_title(method), linewidth=width)
    panel.set(xlabel="fraction removed", ylabel=AXIS_NAMES[objective], ylim=(0, None))
    panel.set_xlim(0, collapse_of(curves["search"], objective))
