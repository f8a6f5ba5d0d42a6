"""`netfray keyedges`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Context, Option

from netfray.cascades.catalogue import cascade_on
from netfray.cascades.mechanism import Settings
from netfray.cli.cascade_flags import Capacity, CascadeName, Layer, Needs, Provider, Tolerance, read_layer
from netfray.cli.console import showing_progress
from netfray.cli.flags import Json, Plot, Seed, links_named
from netfray.cli.network_file import NetworkFile
from netfray.cli.searching import (
    Budget,
    CostColumn,
    Effort,
    Objective,
    Output,
    Result,
    Target,
    costs_file,
    find,
    goal_of,
)
from netfray.errors import require_effort
from netfray.formats.costs import read_link_costs
from netfray.formats.orders import read_list
from netfray.formats.outputs import check_outputs
from netfray.keynodes.posing import link_problem
from netfray.keynodes.ranking import link_table
from netfray.networks.naming import Naming
from netfray.seeds import whole_seed

EXAMPLES = [
    "netfray keyedges bundled:power -o links.csv --plot curves.png",
    "netfray keyedges water.inp --objective served --budget 10 --protect P-17",
    "netfray keyedges lines.csv --target 0.1 --costs km",
    "netfray keyedges case118.m --cascade power --budget 3",
]


def command(
    context: Context,
    objective: Objective = None,
    budget: Budget = None,
    target: Target = None,
    effort: Effort = 1,
    protect: Annotated[
        list[str] | None,
        Option(metavar="ID", help="A link that stays: its id, its ends A,B, or A,B,ID. May be repeated."),
    ] = None,
    protect_from: Annotated[Path | None, Option(metavar="FILE", help="A list of links that stay.")] = None,
    costs: Annotated[
        str | None, Option(metavar="COLUMN|FILE", help="A column of the links, or a table of links and costs.")
    ] = None,
    cost_column: CostColumn = None,
    start: Annotated[Path | None, Option(metavar="FILE", help="An order for the search to improve on.")] = None,
    cascade: CascadeName = None,
    tolerance: Tolerance = None,
    capacity: Capacity = None,
    provider: Provider = None,
    needs: Needs = None,
    layer: Layer = None,
    output: Output = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, plot=plot, inputs=[*source.paths, protect_from, costs, start, layer])
    require_effort(effort)
    seed = whole_seed(seed)
    name, net = source.read_one()
    naming = Naming(net)
    settings = Settings(tolerance, capacity, provider, needs, read_layer(source, layer))
    with showing_progress("intact loads"):
        cascading = cascade_on(naming, cascade, settings)
    protected = links_named(net, protect or [])
    if protect_from:
        protected = np.append(protected, read_list(protect_from, net, of_links=True))
    path = costs_file(costs, cost_column)
    prices = costs if path is None else read_link_costs(path, cost_column, net)
    problem = link_problem(naming, objective, protected, prices, cascading)
    goal = goal_of(problem, budget, target, has_costs=costs is not None, has_cascade=cascade is not None)
    starts = [problem.completed(naming.link_indices(read_list(start, net, of_links=True)))] if start else []

    with showing_progress("searching"):
        chosen, figures, standings = find(problem, goal, cascading, "search", effort, seed, starts)
    table = link_table(naming, problem, chosen, figures).drop(columns="edge")
    result = Result(name, problem, goal, table, standings)
    result.show({"edges": table.filter(["id", "source", "target"]).to_dict("records")}, output, plot, as_json)
