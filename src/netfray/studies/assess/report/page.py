"""The page that gives the study's findings, with its figures and tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from netfray.reports.assessment.curves import ATTACKS
from netfray.reports.pages import render_page
from netfray.reports.plots import AXIS_NAMES
from netfray.studies.assess.comparison import CASE, comparable, group_means
from netfray.studies.assess.report.figures import curves_figure, scores_by_density_figure, scores_by_group_figure
from netfray.studies.assess.report.findings import Tables, cautions, findings, p_text, percent, strongest_case
from netfray.studies.common.statistics import LEVEL

MOST_DRAWN_SINGLY = 12  # without groups, so many networks each get a line of their own
EVERYONE = "all networks"


class CurveFigures(NamedTuple):
    """The figures of the curves at one density."""

    density: float  # NaN if the study has none
    names: dict[str, str]  # of each attack's figure


def render_assess(tables: Tables, pages: Mapping[str, str], **settings: Any) -> str:
    """`pages` holds the address of a network's own page, for those that have one."""
    scores, curves = _as_drawn(tables["scores"]), _as_drawn(tables["curves"])
    tests = tables.get("tests")
    measures = tables["networks"].measure.unique()
    axis_name = AXIS_NAMES[measures[0]] if len(measures) == 1 else "share that is left"
    figures = _score_figures(scores, tests)
    curve_figures = []
    for density, at_density in group_means(curves, "left", [*CASE, "fraction"]).groupby("density", dropna=False):
        names = {}
        for attack, means in at_density.groupby("attack", sort=False):
            names[attack] = f"curves {density} {attack}"
            figures[names[attack]] = curves_figure(means, _title(attack), axis_name, shows_gaps=tests is not None)
        curve_figures.append(CurveFigures(density, names))
    return render_page(
        Path(__file__).with_suffix(".html.jinja"),
        figures,
        filters={"p": p_text, "percent": percent, "titled": _title},
        findings=findings(tables),
        cautions=cautions(tables),
        tables=tables,
        attacks=scores.attack.unique(),
        densities=scores.density.dropna().unique(),
        measures=measures,
        curve_figures=curve_figures,
        open_density=scores.density.iloc[0] if tests is None else strongest_case(tests).density.iloc[0],
        networks=_network_rows(tables),
        pages=pages,
        level=LEVEL,
        **settings,
    )


def _as_drawn(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that the figures show, with the line that each belongs to as its `group`."""
    if len(compared := comparable(table)):
        return compared
    if table.network.nunique() <= MOST_DRAWN_SINGLY:
        return table.assign(group=table.network)
    return table.assign(group=EVERYONE)


def _score_figures(scores: pd.DataFrame, tests: pd.DataFrame | None) -> dict[str, bytes]:
    figures = {}
    for attack, rows in scores.groupby("attack", sort=False):
        means = group_means(rows, "score", CASE)
        if scores.density.nunique() > 1:
            own_tests = None if tests is None else tests[tests.attack == attack]
            figures[f"scores {attack}"] = scores_by_density_figure(means, own_tests, _title(attack))
        else:
            figures[f"scores {attack}"] = scores_by_group_figure(rows, means, _title(attack))
    return figures


def _network_rows(tables: Tables) -> list[dict[str, Any]]:
    """For each network its group, its size, its mean score under each attack, and its worst single failure."""
    described = tables["networks"].groupby("network", sort=False).last()[["group", "nodes", "edges"]]
    scores = tables["scores"].pivot_table(index="network", columns="attack", values="score")
    failures = tables["node_failures"]
    worst = failures.loc[failures.groupby("network").lost.idxmax()].set_index("network")[["label", "lost"]]
    return described.join([scores, worst]).reset_index().to_dict("records")


def _title(attack: str) -> str:
    return ATTACKS[attack].removeprefix("the ").capitalize()
