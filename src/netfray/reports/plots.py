"""Attack curves on matplotlib axes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator
from matplotlib.transforms import Bbox

from netfray.errors import InputError
from netfray.files import replacing

# Okabe and Ito's palette, which colour-blind readers can tell apart.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"]
DASHES = ["-", "--", ":", "-."]
# In the order in which `plot` prefers them.
AXIS_NAMES = {
    "surviving": "share surviving",
    "served": "demand served",
    "largest_component": "largest component / all nodes",
    "pairs": "connected pairs / those at the start",
    "controllability": "driver nodes / nodes left",
    "efficiency": "global efficiency",
    "components": "components",
    "connectivity": "largest component / nodes left",
}
FALLING_MEASURES = ("surviving", "served", "largest_component", "pairs")
MOST_MARKED_POINTS = 30
WIDE_RANGE = 20  # tolerances that span more than this factor get a logarithmic axis
# In characters: what fits across a figure, and what a legend's sample of a line takes.
LONGEST_TITLE, LEGEND_WIDTH, LEGEND_MARK_WIDTH = 70, 85, 8

# An attack is over once it leaves under this share of what there was.
COLLAPSED = 0.1
# A collapse within this share of the axis is too narrow to read, and gets a closer view.
NARROW = 0.03
# Left, bottom, width and height within the panel. Most curves leave the first empty, and very robust ones the second.
INSET_PLACES = [(0.55, 0.5, 0.43, 0.47), (0.14, 0.15, 0.4, 0.42)]

type Curves = pd.DataFrame | tuple  # a table of curves, or a Simulation, whose first field is one


def plot(curves: Curves | Mapping[str, Curves], measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw attack curves, each with its standard deviation or its interval.

    Where an attack is over within a few removals, an inset shows it up close.

    Parameters
    ----------
    curves : Simulation, DataFrame or dict
        What `simulate`, `attack` or `predict` returned, or several of those by their names for the legend.
        Or what `tolerance_sweep` returned.
    measure : str, optional
        By default `surviving`, `served` or else `largest_component`, if the curves have it.
    ax : matplotlib.axes.Axes, optional
        By default pyplot's current axes.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> net = netfray.read("bundled:karate")
    >>> ax = netfray.plot({by: netfray.simulate(net, by, runs=100) for by in ("random", "degree")})
    >>> ax.get_ylabel()
    'largest component / all nodes'
    """
    named = curves if isinstance(curves, Mapping) else {"": curves}
    tables = [result[0] if isinstance(result, tuple) else result for result in named.values()]
    shared = [name for name in AXIS_NAMES if all(name in table for table in tables)]
    if not tables or not shared or measure not in (None, *shared):
        raise InputError(f"these curves have no measure {measure or 'in common'}; they have {shared}")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    if isinstance(curves, pd.DataFrame) and "tolerance" in curves:
        _draw_sweep(ax, curves)
        return ax
    lines = _draw_panel(ax, tables, measure or shared[0], _end_of(tables))
    ax.set_xlabel("fraction removed")
    if isinstance(curves, Mapping):
        _add_legend(ax, lines, [str(name) for name in named], loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def attack_figure(
    curves: dict[tuple[str, str], pd.DataFrame], measures: list[str], zoom: bool = False, by_cost: bool = False
) -> Figure:
    """A panel per measure and a line per (network, attack).

    With `zoom`, it ends with the first curve, or soon after its collapse.
    With `by_cost`, the fractions are shares of a cost.
    """
    networks = list(dict.fromkeys(network for network, _ in curves))
    tables = list(curves.values())
    figure = Figure((7, 1 + 3 * len(measures)), dpi=150, layout="constrained")
    panels = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
    for panel, measure in zip(panels, measures, strict=True):
        end = min(collapse_of(tables[0], measure), tables[0].fraction.iloc[-1]) if zoom else _end_of(tables)
        lines = _draw_panel(panel, tables, measure, end)
    panels[-1].set_xlabel("share of the total cost" if by_cost else "fraction removed")
    if len(networks) == 1:
        _add_legend(figure, lines, [attack for _, attack in curves], loc="outside lower center")
        figure.suptitle(shortened(networks[0], LONGEST_TITLE), parse_math=False)
    else:
        _add_legend(figure, lines, [f"{network}, {attack}" for network, attack in curves], loc="outside lower center")
    return figure


def sweep_figure(network: str, sweep: pd.DataFrame) -> Figure:
    figure = Figure((7, 4), dpi=150, layout="constrained")
    _draw_sweep(figure.subplots(), sweep)
    figure.suptitle(shortened(network, LONGEST_TITLE), parse_math=False)
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    """In the format that the name ends with."""
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower())


def _draw_sweep(panel: Axes, sweep: pd.DataFrame) -> None:
    measure = sweep.columns[1]
    lines = panel.plot(sweep.tolerance, sweep[measure], ".-", color=PALETTE[4])
    lines += panel.plot(sweep.tolerance, sweep[f"{measure}_mean"], ".-", color=PALETTE[0])
    names = ["worst single failure", "mean"]
    if "without_cascade" in sweep.attrs:
        lines.append(panel.axhline(sweep.attrs["without_cascade"], color="grey", ls=":"))
        names.append("worst without a cascade")
    if sweep.tolerance.min() > 0 and sweep.tolerance.max() > WIDE_RANGE * sweep.tolerance.min():
        panel.set_xscale("log")
        panel.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
    panel.xaxis.set_major_formatter(lambda tolerance, _: f"{100 * tolerance:g}%")
    panel.set(xlabel="tolerance: spare capacity over the intact load", ylabel=AXIS_NAMES[measure], ylim=(0, 1.02))
    panel.spines[["top", "right"]].set_visible(False)
    _add_legend(panel, lines, names, loc="lower right")


def _draw_panel(panel: Axes, tables: Sequence[pd.DataFrame], measure: str, end: float) -> list[Line2D]:
    lines = _draw_lines(panel, tables, measure, first_style=len(panel.lines))
    panel.set(ylabel=AXIS_NAMES[measure], xlim=(0, end), ylim=(0, None))
    panel.spines[["top", "right"]].set_visible(False)
    quickest = min(over_at(table, measure) for table in tables)
    if 0 < quickest < NARROW * end:
        inset = panel.inset_axes(min(INSET_PLACES, key=lambda place: _points_hidden(place, panel)))
        _draw_lines(inset, tables, measure, first_style=len(panel.lines) - len(lines))
        inset.set(xlim=(0, 2 * quickest), ylim=panel.get_ylim())
        inset.locator_params(nbins=4)
        inset.tick_params(labelsize="small")
    return lines


def _points_hidden(place: tuple[float, float, float, float], panel: Axes) -> int:
    box = Bbox.from_bounds(*place)
    return sum(box.count_contains(panel.transLimits.transform(line.get_xydata())) for line in panel.lines)


def _end_of(tables: Sequence[pd.DataFrame]) -> float:
    """1, unless all orders are partial."""
    furthest = max(table.fraction.iloc[-1] for table in tables)
    return furthest if 0 < furthest < 0.5 else 1


def _draw_lines(panel: Axes, tables: Sequence[pd.DataFrame], measure: str, first_style: int) -> list[Line2D]:
    lines = []
    for style, table in enumerate(tables, first_style):
        rows = table.dropna(subset=measure)
        dash, colour = divmod(style, len(PALETTE))
        mean, spread = rows[measure], rows.get(f"{measure}_std", 0)
        low, high = rows.get(f"{measure}_low", mean - spread), rows.get(f"{measure}_high", mean + spread)
        marker = "." if len(rows) < MOST_MARKED_POINTS else None
        lines += panel.plot(rows.fraction, mean, color=PALETTE[colour], ls=DASHES[dash % len(DASHES)], marker=marker)
        if (high > low).any():
            panel.fill_between(rows.fraction, low, high, color=PALETTE[colour], alpha=0.2, lw=0, rasterized=True)
    return lines


def _add_legend(owner: Axes | Figure, lines: list[Line2D], names: list[str], **placement: Any) -> None:
    columns = max(1, LEGEND_WIDTH // (LEGEND_MARK_WIDTH + max(map(len, names))))
    for text in owner.legend(lines, names, ncols=columns, frameon=False, **placement).get_texts():
        text.set_parse_math(False)  # names are text, not formulas


def over_at(curve: pd.DataFrame, measure: str) -> float:
    """The fraction removed when the attack is over; 1 if it never is, or if the measure does not show it."""
    if measure not in FALLING_MEASURES:
        return 1
    collapsed = curve.fraction[curve[measure] < COLLAPSED * curve[measure].iloc[0]]
    return collapsed.iloc[0] if len(collapsed) else 1


def collapse_of(curve: pd.DataFrame, measure: str) -> float:
    """Twice the fraction after which the measure stays under 2% of its start, and at most 1."""
    holding = (curve[measure] >= 0.02 * curve[measure].iloc[0]).sum()
    return min(1, 2 * curve.fraction.iloc[min(holding, len(curve) - 1)])


def shortened(name: str, most: int) -> str:
    """The end of a path says more than its start."""
    return name if len(name) <= most else f"…{name[1 - most :]}"
