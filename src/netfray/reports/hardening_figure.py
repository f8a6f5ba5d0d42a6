"""The figure of a hardening plan: the attack curves before and after, and the score against the changes made."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from netfray.hardening.plan import Plan
from netfray.hardening.threat import OBJECTIVES
from netfray.reports.plots import AXIS_NAMES, LONGEST_TITLE, PALETTE, shortened

STYLES = {"before": {"color": "0.45", "ls": "--"}, "after": {"color": PALETTE[0], "ls": "-"}}
MOST_DOTS = 60
SHOWN_CHANGE = 0.97  # a panel goes on a little beyond where both curves have made this share of their change


def hardening_figure(plan: Plan, title: str, change_name: str, price: str | None = None) -> Figure:
    """`change_name` is what the axis calls the changes, such as "links added".

    That axis counts them, or adds up their column `price`.
    """
    attacks = list(plan.scores.index)
    figure = Figure((9, 6.5), dpi=150, layout="constrained")
    panels = figure.subplot_mosaic([attacks, ["changes"] * len(attacks)])
    for attack in attacks:
        _draw_curves(panels[attack], plan, attack)
    panels[attacks[0]].set_ylabel(AXIS_NAMES[plan.objective])
    _draw_scores(panels["changes"], plan, change_name, price)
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
    name = f"{attack},\nsampled" if is_sampled else attack
    panel.set_title(f"{name}\n{before:#.3g} → {after:#.3g}", size="medium")
    panel.set(xlabel="fraction removed", xlim=(0, min(1, 1.3 * end)), ylim=(0, 1.02))
    panel.locator_params(axis="x", nbins=3)


def _draw_scores(panel: Axes, plan: Plan, change_name: str, price: str | None) -> None:
    """A dot marks each score that was measured, unless the dots would be too many."""
    scores = np.append(plan.scores.before[plan.against], plan.changes.score)
    spent = np.arange(len(scores))
    if price is not None:
        spent, change_name = np.append(0, plan.changes[price].cumsum()), f"total {price} of the {change_name}"
    else:
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.axhline(scores[0], **STYLES["before"])  # type: ignore[arg-type]
    is_measured = np.ones(len(scores), bool)
    if "interpolated" in plan.changes:
        is_measured[1:] = ~plan.changes.interpolated
    marker = "." if is_measured.sum() <= MOST_DOTS else None
    panel.plot(spent[is_measured], scores[is_measured], marker=marker, **STYLES["after"])  # type: ignore[arg-type]
    panel.set(xlabel=change_name, ylabel=f"{OBJECTIVES[plan.objective]}\nagainst {plan.against}")
