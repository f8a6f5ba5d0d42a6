"""What `netfray keynodes` and `netfray keyedges` share: their flags, and the result beside its rivals."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from typer import Option

from netfray.cascades.mechanism import Cascade
from netfray.cli.console import print_json
from netfray.cli.flags import one_of
from netfray.cli.outputs import draw
from netfray.errors import InputError
from netfray.formats.spreadsheets import write_csv
from netfray.keynodes.comparison import Standing, curve_table, random_standing, rival_orders, rivals_work
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import CASCADE_OBJECTIVES, OBJECTIVES, Problem
from netfray.keynodes.ranking import figures_of
from netfray.keynodes.solving import solve, solving_work
from netfray.keynodes.triggers.driver import Finding, find_triggers
from netfray.progress import Progress

Objective = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"{one_of(OBJECTIVES)}, or with a cascade surviving; by default pairs, or as suits the cascade.",
    ),
]
Budget = Annotated[
    float | None, Option(metavar="K", help="Find the best set of K or, with --costs, of that total cost.")
]
Target = Annotated[
    float | None,
    Option(metavar="SHARE", help="Find the fewest that leave no component above this share of the nodes."),
]
Effort = Annotated[float, Option(metavar="X", help="The search's time is proportional to it.")]
CostColumn = Annotated[str | None, Option(metavar="NAME", help="The column to use in the file of --costs.")]
Output = Annotated[Path | None, Option("--output", "-o", metavar="CSV", help="Write all the rows.")]

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".gz")
SHOWN_OF_AN_ORDER, SHOWN_FOR_A_TARGET = 10, 20
SHOWN_FRACTIONS = [0.01, 0.02, 0.05, 0.1, 0.2]


def goal_of(problem: Problem, budget: float | None, target: float | None, has_costs: bool, has_cascade: bool) -> Goal:
    if budget is not None and budget.is_integer():
        budget = int(budget)
    return Goal.checked(problem, budget, target, has_costs, has_cascade)


def costs_file(costs: str | None, cost_column: str | None) -> Path | None:
    """The file that --costs names. A word that is no file and does not end like one is taken for a column."""
    if costs is not None and (Path(costs).exists() or Path(costs).suffix.lower() in TABLE_SUFFIXES):
        return Path(costs)
    if cost_column:
        raise InputError("--cost-column names a column of the file given with --costs")
    return None


def find(
    problem: Problem,
    goal: Goal,
    cascade: Cascade | None,
    method: str,
    effort: float,
    seed: int,
    starts: list[np.ndarray],
) -> Finding:
    """The method's choice, and how it and each rival do."""
    if cascade is not None:
        return find_triggers(cascade, problem, goal.budget, effort, seed, starts)
    progress = Progress(rivals_work(problem) + (0 if method == "dmgcn" else solving_work(problem, goal, effort)))
    with progress.part(rivals_work(problem), "rival attacks"):
        orders, random = rival_orders(problem, seed, goal.budget), random_standing(problem, goal, seed)
    if method == "dmgcn":
        chosen = goal.removals(problem, starts[0])
    else:
        with progress.part(progress.left, "searching"):
            chosen = solve(problem, goal, effort, seed, starts, [*orders.values(), random.order])
    figures, order = figures_of(problem, goal, chosen), problem.completed(chosen)
    own = Standing(order, figures.attrs["score"], curve_table(problem, order)[: len(chosen) + 1])
    rivals = {name: Standing.of(problem, goal, order) for name, order in orders.items()}
    return Finding(chosen, figures, {method: own} | rivals | {"random": random})


class Result(NamedTuple):
    network: str
    problem: Problem
    goal: Goal
    table: pd.DataFrame  # with the columns that are printed and written
    standings: dict[str, Standing]  # the method's own first

    def show(self, names: dict[str, list], output: Path | None, plot: Path | None, as_json: bool) -> None:
        """`names` is how JSON lists what was chosen."""
        objective, standings = self.problem.objective, self.standings
        (_, own), *rivals = standings.items()
        if output:
            spent = own.curve.fraction[1:]
            beside = {f"{objective}_by_{by}": rival.left_at(spent) for by, rival in rivals}
            write_csv(self.table.assign(**beside), output)
        if plot:
            curves = {(self.network, _legend(by, standing)): standing.curve for by, standing in standings.items()}
            draw(plot, curves, [objective], zoom=len(self.table) > 0, by_cost=self.problem.has_costs)
        if as_json:
            asked = {"objective": objective, "budget": self.goal.budget, "largest_allowed": self.goal.largest}
            scores = {by: standing.score for by, standing in standings.items()}
            runs = {f"{by}_runs": standing.runs for by, standing in rivals if by == "random"}
            print_json({"network": self.network, **asked, **scores, **runs, **names})
        elif len(self.table):
            self._print_rows()
            self._print_standings(standings)
        elif self.goal.largest is None:
            print("No links were found within the budget whose loss parts any nodes.")
        else:
            print(f"No component has more than {self.goal.largest:,} nodes, so nothing needs to be removed.")

    def _print_rows(self) -> None:
        table, kind = self.table, self.problem.kind
        shown = table if self.problem.has_costs else table.drop(columns="cost")
        advice = "-o writes them all"
        if self.goal.is_whole_order:
            shown, advice = shown[:SHOWN_OF_AN_ORDER], f"{advice}, and --budget K finds the best K"
        elif self.goal.largest is not None:
            shown = shown[:SHOWN_FOR_A_TARGET]
        print(shown.set_axis(shown.index + 1).to_string(float_format="%.4f", formatters={"cost": "{:.6g}".format}))
        if len(shown) < len(table):
            print(f"... of {len(table):,} {kind}s; {advice}.")

    def _print_standings(self, standings: dict[str, Standing]) -> None:
        objective, kind = self.problem.objective, self.problem.kind
        titled = {_title(by, standing): standing for by, standing in standings.items()}
        scores = pd.Series({title: standing.score for title, standing in titled.items()})
        meaning = f"effect: how much of {objective} comes back if that {kind} alone is spared."
        if self.goal.budget is not None:
            beside = scores.to_frame(f"{objective} left")
        elif self.goal.largest is not None:
            unit = "cost" if self.problem.has_costs else f"{kind}s"
            beside = scores.map("{:,.6g}".format).to_frame(f"{unit} until no component is above {self.goal.largest:,}")
        else:
            rows = [standing.left_at(SHOWN_FRACTIONS) for standing in titled.values()]
            beside = pd.DataFrame(rows, scores.index, [f"{fraction:.0%}" for fraction in SHOWN_FRACTIONS])
            beside = beside.assign(**{CASCADE_OBJECTIVES[objective]: scores}).rename_axis(columns=f"{objective} after")
            meaning = f"effect: how much of {objective} the intact network loses with that {kind} alone."
        print("", beside.to_string(float_format="%.4f"), "", meaning, "Lower scores are stronger attacks.", sep="\n")


def _title(by: str, standing: Standing) -> str:
    return by if standing.runs == 1 else f"{by}, mean of {standing.runs:,} runs"


def _legend(by: str, standing: Standing) -> str:
    """Shorter than the title, so that four fit in a row."""
    name = by.replace("edge_", "").replace("_", " ")
    return name if standing.runs == 1 else f"{name} ({standing.runs:,} runs)"
