"""The study's figures, drawn from its tables."""

import math
from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from netfray.prediction.catalogue import MODELS
from netfray.prediction.tasks import task_named
from netfray.reports.plots import AXIS_NAMES, PALETTE, shortened
from netfray.studies.prediction.report.equal_cost import NEGLIGIBLE_ERROR, SIMULATION
from netfray.studies.prediction.report.errors import over_all_families
from netfray.studies.prediction.report.lineup import MEAN_CURVE, PROBE, Lineup
from netfray.studies.prediction.report.names import task_title, title
from netfray.studies.prediction.report.ranks import CHANCE, ranker_groups

COLOURS = dict(zip(MODELS, PALETTE, strict=False)) | {MEAN_CURVE: "#999999", PROBE: "#6B4E3D"}
USERS_COLOURS = [PALETTE[-1], "#882255", "#999933", "#332288"]  # after the palette's last, Paul Tol's
SPECTRAL_COLOUR = "#B8C4CE"
MOST_REAL_PANELS = 12
LONGEST_TITLE = 35  # the characters that fit above a panel
LEGEND_COLUMNS = 4
GROUP_GAP = 0.7  # between groups of bars, in bars
MILLISECONDS = 1000

type Colours = dict[str, str]


def study_figures(tables: dict[str, pd.DataFrame], lineup: Lineup) -> Iterator[tuple[str, Figure]]:
    """Draw each figure, and yield it with the stem of its file."""
    users_models = [model for model in lineup.models if model not in COLOURS]
    colours = COLOURS | dict(zip(users_models, cycle(USERS_COLOURS)))
    yield "errors", _error_bars(tables["errors"], lineup, colours)
    if len(tables["rank_errors"]):
        yield "rank_errors", _rank_bars(tables["rank_errors"], lineup, colours)
    for task, rows in tables["error_by_time"].groupby("task", sort=False):
        yield f"time-{task}", _error_against_time(rows, lineup, colours)
    for task, curves in tables["curves"].groupby("task", sort=False):
        curves = curves.assign(panel=curves.family.map(title))
        yield f"curves-{task}", _lines(curves, "predicted", colours)
        yield f"errors-{task}", _lines(curves, "error", colours)
    for task, curves in tables["real_curves"].groupby("task", sort=False):
        shown = curves[curves.network.isin(curves.network.unique()[:MOST_REAL_PANELS])]
        yield f"real-{task}", _lines(shown.assign(panel=shown.network), "predicted", colours)


def _error_against_time(rows: pd.DataFrame, lineup: Lineup, colours: Colours) -> Figure:
    """Plot one task's methods as points, and simulation as a line through its numbers of runs."""
    figure = Figure((4.4, 3.8), dpi=160, layout="constrained")
    panel = figure.subplots()
    rows = rows.assign(time=MILLISECONDS * rows.seconds, error=rows.error_expected.clip(NEGLIGIBLE_ERROR))
    methods = rows.set_index("method")
    for method in [name for name in lineup.methods if name != MEAN_CURVE]:
        marker = "o" if method in lineup.intact else "D"
        point = methods.time[method], methods.error[method]
        panel.plot(*point, marker, color=colours[method], label=title(method), markeredgecolor="white", zorder=3, ms=8)
    panel.axhline(methods.error[MEAN_CURVE], color=colours[MEAN_CURVE], linestyle="--", label=title(MEAN_CURVE))
    simulated = rows[rows.method == SIMULATION]
    simulated = simulated.assign(time=simulated.time.cummax())  # as `at_equal_cost` takes them
    panel.plot(simulated.time, simulated.error, "k.-", linewidth=1, label="plain simulation")
    first, last = simulated.iloc[0], simulated.iloc[-1]
    for end, text, points_above in [(first, "1 run", 6), (last, f"{last.runs:,.0f} runs", -13)]:
        panel.annotate(text, (end.time, end.error), (0, points_above), textcoords="offset points", size=8, ha="center")
    panel.set(xscale="log", yscale="log", xlabel="milliseconds per network", ylabel="error")
    panel.margins(0.14)
    for axis, (low, high) in [(panel.xaxis, panel.get_xlim()), (panel.yaxis, panel.get_ylim())]:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        axis.set(major_formatter=FuncFormatter(lambda value, _: f"{value:g}"), minor_formatter=NullFormatter())
    panel.spines[["top", "right"]].set_visible(False)
    figure.suptitle(task_title(rows.task.iloc[0]), fontsize=10, fontweight="bold", wrap=True)
    figure.legend(loc="outside lower center", frameon=False, ncols=3, fontsize=9, columnspacing=0.8, handletextpad=0.3)
    return figure


def _panels(count: int, columns: int, row_inches: float, share_y: bool = False) -> tuple[Figure, list[Axes]]:
    """Lay out `count` panels that share their x axis."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    width = 6.5 if columns == 1 else 10
    figure = Figure((width, 0.9 + row_inches * rows), dpi=120, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharex=True, sharey=share_y).flat)
    for unused in axes[count:]:
        unused.remove()
    for position, panel in enumerate(axes[:count]):
        panel.spines[["top", "right"]].set_visible(False)
        is_lowest = position + columns >= count
        panel.tick_params(labelsize=9, labelbottom=is_lowest)
    return figure, axes[:count]


def _lines(curves: pd.DataFrame, column: str, colours: Colours) -> Figure:
    """Plot the predicted value or the error against the fraction removed, with a line per method."""
    task = curves.task.iloc[0]
    panels = curves.groupby("panel", sort=False)
    figure, axes = _panels(len(panels), columns=3, row_inches=2.0, share_y=True)
    for panel, (name, rows) in zip(axes, panels, strict=True):
        for method, line in rows.groupby("model", sort=False):
            dashes = "--" if method in (PROBE, MEAN_CURVE) else "-"
            panel.plot(line.fraction, line[column], dashes, color=colours[method], label=title(method), linewidth=1.4)
        if column == "predicted":
            panel.plot(line.fraction, line.simulated, "k.", markersize=5, label="expected curve")
        panel.set_title(shortened(name, LONGEST_TITLE), fontsize=10, parse_math=False)
    handles, labels = axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=LEGEND_COLUMNS, frameon=False)
    figure.supxlabel(f"fraction removed ({task_title(task)})", fontsize=10)
    axis_name = AXIS_NAMES[task_named(task).measure] if column == "predicted" else "mean absolute error"
    figure.supylabel(axis_name, fontsize=10)
    return figure


def _bars(panel: Axes, task: str, values: pd.Series, groups: list[list[str]], colours: Colours, digits: int) -> None:
    """Draw the groups apart from each other, each from its best to its worst."""
    names: list[str] = []
    positions: list[float] = []
    for number, group in enumerate(groups):
        positions.extend(len(names) + number * GROUP_GAP + np.arange(len(group)))
        names.extend(values[group].sort_values().index)
    bar_colours = [colours.get(name, SPECTRAL_COLOUR) for name in names]
    bars = panel.barh(positions, values[names], color=bar_colours, tick_label=list(map(title, names)))
    panel.bar_label(bars, fmt=f"%.{digits}f", padding=3, fontsize=9)
    panel.set_title(task_title(task), fontsize=10)
    panel.margins(x=0.15)
    panel.invert_yaxis()


def _error_bars(errors: pd.DataFrame, lineup: Lineup, colours: Colours) -> Figure:
    tasks = over_all_families(errors).groupby("task", sort=False)
    figure, axes = _panels(len(tasks), columns=2, row_inches=0.5 + 0.22 * len(lineup.methods))
    for panel, (task, rows) in zip(axes, tasks, strict=True):
        _bars(panel, task, rows.set_index("model").error_expected, list(lineup.groups.values()), colours, digits=4)
    figure.supxlabel("mean absolute error against the expected curve (lower is better)", fontsize=10)
    return figure


def _rank_bars(rank_errors: pd.DataFrame, lineup: Lineup, colours: Colours) -> Figure:
    groups = list(ranker_groups(lineup).values())
    tasks = over_all_families(rank_errors).groupby("task", sort=False)
    figure, axes = _panels(len(tasks), columns=2, row_inches=1.7 + 0.22 * len(lineup.methods))
    for panel, (task, rows) in zip(axes, tasks, strict=True):
        values = rows.set_index("ranker").rank_error
        _bars(panel, task, values, groups, colours, digits=1)
        panel.axvline(values[CHANCE], color="k", linestyle=":", label=f"chance, {values[CHANCE]:.1f}")
        panel.legend(loc="upper right", fontsize=9, framealpha=1)
    figure.supxlabel("mean rank error within a family (lower is better)", fontsize=10)
    return figure
