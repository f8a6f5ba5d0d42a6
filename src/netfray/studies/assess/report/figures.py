"""The study's figures: one per attack for the scores, and one per attack and density for the curves."""

import io
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from netfray.reports.plots import DASHES, PALETTE, shortened
from netfray.studies.assess.report.findings import percent
from netfray.studies.common.statistics import LEVEL

WIDTH, DPI = 4.6, 130  # inches; two figures stand side by side on a laptop, and one fills a phone
BAND_OPACITY = 0.2
LONGEST_NAME = 22
MOST_IN_LEGEND = 12
MOST_LEVEL_NAMES = 3  # more groups get slanted names
MOST_DENSITY_TICKS = 6
JITTER = 0.18  # how far to each side a group's dots are spread


def curves_figure(curves: pd.DataFrame, title: str, axis_name: str, shows_gaps: bool) -> bytes:
    """Each group's mean curve with its band. Those often coincide to the eye, so a second panel shows their gaps."""
    figure = Figure((WIDTH, 4.8 if shows_gaps else 3.2), dpi=DPI, layout="constrained")
    panels = figure.subplots(2, sharex=True, height_ratios=[3, 2]) if shows_gaps else [figure.subplots()]
    curves = _within_range(curves)
    _draw_means(panels[0], curves, "fraction")
    panels[0].set(title=title, ylabel=axis_name, xlim=(0, 1), ylim=(0, 1.02))
    _add_legend(panels[0], curves.group)
    if shows_gaps:
        middle = curves.groupby("fraction")["mean"].transform("mean")
        gaps = curves.assign(**{column: curves[column] - middle for column in ("mean", "low", "high")})
        panels[1].axhline(0, color="black", linewidth=0.5)
        _draw_means(panels[1], gaps, "fraction")
        panels[1].set_ylabel("gap to the common mean")
    panels[-1].set_xlabel("nodes removed")
    panels[-1].xaxis.set_major_formatter(PercentFormatter(1))
    return _png(figure)


def scores_by_density_figure(means: pd.DataFrame, tests: pd.DataFrame | None, title: str) -> bytes:
    """Each group's mean score with its band. A star marks a density at which the groups differ."""
    figure = Figure((WIDTH, 3.2), dpi=DPI, layout="constrained")
    panel = figure.subplots()
    _draw_means(panel, _within_range(means), "density", marker="o")
    _add_legend(panel, means.group)
    if tests is not None:
        panel.margins(y=0.15)
        for density in tests.density[tests.permutation_p_corrected <= LEVEL]:
            panel.text(density, 1, "*", transform=panel.get_xaxis_transform(), ha="center", va="top", size=14)
    panel.set(title=title, xlabel="density", ylabel="score")
    panel.locator_params("x", nbins=MOST_DENSITY_TICKS, steps=[1, 2, 5, 10])
    panel.xaxis.set_major_formatter(lambda density, place: percent(density))
    return _png(figure)


def scores_by_group_figure(scores: pd.DataFrame, means: pd.DataFrame, title: str) -> bytes:
    """A dot for each network's score, and a line for its group's mean."""
    figure = Figure((WIDTH, 3.2), dpi=DPI, layout="constrained")
    panel = figure.subplots()
    means = means.sort_values("group")
    for place, (group, mean, colour) in enumerate(zip(means.group, means["mean"], cycle(PALETTE))):
        values = scores.score[scores.group == group]
        offsets = np.linspace(-JITTER, JITTER, len(values) + 2)[1:-1]
        panel.plot(place + offsets, values, "o", color=colour, markersize=4, alpha=0.7)
        panel.hlines(mean, place - 1.5 * JITTER, place + 1.5 * JITTER, color="black")
    panel.set_xticks(range(len(means)), _short_names(means.group), parse_math=False)
    if len(means) > MOST_LEVEL_NAMES:
        for name in panel.get_xticklabels():
            name.set(rotation=40, horizontalalignment="right")
    panel.set(title=title, ylabel="score", xlim=(-0.6, len(means) - 0.4))
    return _png(figure)


def _within_range(means: pd.DataFrame) -> pd.DataFrame:
    """The interval of a small group can reach far beyond the shares that are possible."""
    return means.assign(low=means.low.clip(lower=0), high=means.high.clip(upper=1))


def _draw_means(panel: Axes, means: pd.DataFrame, along: str, marker: str = "") -> None:
    """A line for each group, in the order of their names, so that a group has one colour in all figures."""
    styles = cycle((colour, dashes) for dashes in DASHES for colour in PALETTE)
    for (_, rows), (colour, dashes) in zip(means.groupby("group"), styles, strict=False):
        panel.plot(rows[along], rows["mean"], color=colour, linestyle=dashes, marker=marker, markersize=3)
        panel.fill_between(rows[along], rows.low, rows.high, color=colour, alpha=BAND_OPACITY, linewidth=0)


def _add_legend(panel: Axes, groups: pd.Series) -> None:
    names = _short_names(groups)
    if len(names) <= MOST_IN_LEGEND:
        for text in panel.legend(panel.lines, names, frameon=False, fontsize=9).get_texts():
            text.set_parse_math(False)  # a name may hold dollar signs


def _short_names(groups: pd.Series) -> list[str]:
    return [shortened(name, LONGEST_NAME) for name in sorted(set(groups))]


def _png(figure: Figure) -> bytes:
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
