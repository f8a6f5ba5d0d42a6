"""The figure of a hardening plan: the attack curves before and after, and the score against the changes made."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from netfray.hardening.plan import Plan
from netfray.hardening.threat import OBJECTIVES
from netfray.reports.plots import AXIS_NAMES, LONGEST_TITLE, MOST_MARKED_POINTS, PALETTE, shortened

STYLES = {"before": {"color": "0.45", "ls": "--"}, "after": {"color": PALETTE[0], "ls": "-"}}
SHOWN_CHANGE = 0.97  # a panel goes on a little beyond where both curves have made this share of their change


def hardening_figure(plan: Plan, title: str, change_name: str) -> Figure:
    """`change_name` is what the axis calls the changes, such as "links added"."""
    attacks = list(plan.scores.index)
    figure = Figure((9, 6.5), dpi=150, layout="constrained")
    panels = figure.subplot_mosaic([attacks, ["changes"] * len(attacks)])
    for attack in attacks:
        _draw_curves(panels[attack], plan, attack)
    panels[attacks[0]].set_ylabel(AXIS_NAMES[plan.objective])
    _draw_scores(panels["changes"], plan, change_name)
    for panel in panels.values():
        panel.spines[["top", "right"]].set_visible(False)
    lines = [Line2D([], [], **style) for style in STYLES.values()]  # type: ignore[arg-type]
    figure.legend(lines, list(STYLES), ncols=2, frameon=False, loc="outside lower center")
    figure.suptitle(shortened(title, LONGEST_TITLE), parse_math=False)
    return figure


def _draw_curves(panel: Axes, plan: Plan, attack: str) -> None:
    end = 0.0
    for network, style in STYLES.items():
        curve = plan.curves[(plan.curves.attack == attack) & (plan.curves.network == network)]
        values = curve[plan.objective].to_numpy()
        panel.plot(curve.fraction, values, **style)  # type: ignore[arg-type]
        still_to_come = np.abs(values - values[-1])
        is_changing = still_to_come >= (1 - SHOWN_CHANGE) * still_to_come.max()
        end = max(end, curve.fraction[is_changing].iloc[-1] + 1 / len(curve))
    before, after, is_sampled = plan.scores.loc[attack, ["before", "after", "sampled"]]
    name = f"{attack} (sampled)" if is_sampled else attack
    panel.set_title(f"{name}\n{before:.4f} → {after:.4f}", size="medium")
    panel.set(xlabel="fraction removed", xlim=(0, min(1, 1.3 * end)), ylim=(0, 1.02))
    panel.locator_params(axis="x", nbins=3)


def _draw_scores(panel: Axes, plan: Plan, change_name: str) -> None:
    """Against the money spent if the links have costs, and else against their number."""
    scores = np.append(plan.scores.before[plan.against], plan.changes.score)
    spent = np.arange(len(scores))
    if "cost" in plan.changes:
        spent, change_name = np.append(0, plan.changes.cost.cumsum()), f"total cost of the {change_name}"
    else:
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.axhline(scores[0], **STYLES["before"])  # type: ignore[arg-type]
    marker = "." if len(scores) < 2 * MOST_MARKED_POINTS else None
    panel.plot(spent, scores, marker=marker, **STYLES["after"])  # type: ignore[arg-type]
    panel.set(xlabel=change_name, ylabel=f"{OBJECTIVES[plan.objective]} against {plan.against}")
