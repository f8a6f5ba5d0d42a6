"""What `netfray harden` prints."""

import math

import pandas as pd

from netfray.cli.console import print_json
from netfray.errors import counted
from netfray.hardening.plan import Plan
from netfray.hardening.threat import OBJECTIVES

SHOWN_CHANGES = 20
FEWEST_DECIMALS, SIGNIFICANT_DIGITS = 4, 3
ERRORS_FOR_A_LOSS = 2  # a smaller one is likely chance
AMOUNTS = ("length", "cost")


def print_plan_as_json(network: str, plan: Plan) -> None:
    scores, changes = (table.astype(object).where(table.notna(), None) for table in (plan.scores, plan.changes))
    asked = {"network": network, "objective": plan.objective, "against": plan.against}
    print_json({**asked, "scores": scores.to_dict("index"), "changes": changes.to_dict("records")})


def print_changes(plan: Plan, asked: int | None) -> None:
    changes = plan.changes
    if changes.empty:
        return
    shown = changes[:SHOWN_CHANGES]
    scores = shown.score.map(f"{{:.{_decimals(plan)}f}}".format)
    if "interpolated" in shown:
        scores = scores.mask(shown.interpolated, "~" + scores)
    names = _swaps_in_words(shown) if "source_1" in shown else shown.drop(columns="interpolated", errors="ignore")
    print(names.assign(score=scores).set_axis(shown.index + 1).to_string(float_format="{:,.6g}".format))
    if len(shown) < len(changes):
        print(f"... of {len(changes):,} changes; -o writes them all.")
    if "interpolated" in changes:
        print(f"~ is interpolated between {(~changes.interpolated).sum():,} measured scores.")
    if totals := [f"{name} {changes[name].sum():,.7g}" for name in AMOUNTS if name in changes]:
        print(f"In total: {', '.join(totals)}.")
    if asked is not None and len(changes) < asked:
        print(f"The plan has {counted(len(changes), 'change')} of {asked:,}: no more were allowed, or seen to help.")
    print()


def print_scores(plan: Plan) -> None:
    scores, decimals = plan.scores, _decimals(plan)
    table = scores.drop(columns="sampled").rename_axis(index=None, columns=OBJECTIVES[plan.objective])
    table["gain"] = scores.gain.map(f"{{:+.{decimals}f}}".format)
    table = table.rename(index={name: f"{name}, sampled" for name in scores.index[scores.sampled]})
    print(table.to_string(float_format=f"%.{decimals}f", na_rep=""), end="\n\n")
    better = "Lower" if plan.objective == "controllability" else "Higher"
    print(f"A score is the mean of {plan.objective} over an attack. {better} is more robust.")
    print(f"The changes were chosen against {plan.against}. All scores here come from fresh seeds.")
    losses = scores.index[scores.gain < -ERRORS_FOR_A_LOSS * scores.error.fillna(0)]
    if len(losses):
        print(f"The changed network is weaker against {', '.join(losses)}.")


def _swaps_in_words(swaps: pd.DataFrame) -> pd.DataFrame:
    removed = "{source_1} - {old_target_1}, {source_2} - {old_target_2}"
    added = "{source_1} - {new_target_1}, {source_2} - {new_target_2}"
    rows = [(removed.format(**swap), added.format(**swap)) for swap in swaps.to_dict("records")]
    return pd.DataFrame(rows, columns=["remove", "add"])


def _decimals(plan: Plan) -> int:
    """Enough to show the score against the chosen attack, which on a large network can be tiny."""
    score = plan.scores.after[plan.against]
    return max(FEWEST_DECIMALS, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(score or 1)))
