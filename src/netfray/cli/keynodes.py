"""`netfray keynodes`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from netfray.cascades.catalogue import cascade_on
from netfray.cascades.mechanism import Settings
from netfray.cli.cascade_flags import Capacity, CascadeName, Layer, Needs, Provider, Tolerance, read_layer
from netfray.cli.console import showing_progress
from netfray.cli.flags import Json, Plot, Seed, one_of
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
from netfray.formats.costs import read_costs
from netfray.formats.orders import read_list
from netfray.formats.outputs import check_outputs
from netfray.keynodes.posing import node_problem
from netfray.keynodes.ranking import METHODS, node_starts, node_table
from netfray.networks.naming import Naming
from netfray.seeds import whole_seed

EXAMPLES = [
    "netfray keynodes bundled:power -o nodes.csv --plot curves.png",
    "netfray keynodes bundled:power --target 0.01",
    "netfray keynodes water.inp --objective served --budget 10 --protect-sources",
    "netfray keynodes grid.csv --budget 20 --protect Berlin --costs stations.csv --cost-column price",
    "netfray keynodes /var/lib/dpkg/status --method dmgcn",
    "netfray keynodes /var/lib/dpkg/status --cascade dependency --budget 5",
    "netfray keynodes power.csv --cascade coupled --layer telecom.csv",
]


def command(
    context: Context,
    objective: Objective = None,
    budget: Budget = None,
    target: Target = None,
    method: Annotated[str, Option(metavar="NAME", help=f"{one_of(METHODS)}.")] = "search",
    effort: Effort = 1,
    protect: Annotated[list[str] | None, Option(metavar="LABEL", help="A node that stays. May be repeated.")] = None,
    protect_from: Annotated[Path | None, Option(metavar="FILE", help="Nodes that stay, a label on each line.")] = None,
    protect_sources: Annotated[bool, Option("--protect-sources", help="Every node with a supply stays.")] = False,
    costs: Annotated[
        str | None, Option(metavar="degree|COLUMN|FILE", help="A column of the nodes, or a table of labels and costs.")
    ] = None,
    cost_column: CostColumn = None,
    start: Annotated[str | None, Option(metavar="dmgcn|FILE", help="An order for the search to improve on.")] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="A DMGCN that the workflow trained.")] = None,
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
    protected = [label.strip() for label in protect or []]
    if protect_from:
        protected += list(net.labels[read_list(protect_from, net, of_links=False)])
    path = costs_file(None if costs == "degree" else costs, cost_column)
    prices = costs if path is None else read_costs(path, cost_column, net)
    problem = node_problem(naming, objective, protected, protect_sources, prices, cascading)
    goal = goal_of(problem, budget, target, has_costs=costs is not None, has_cascade=cascade is not None)
    first = start if start is None or start == "dmgcn" else read_list(Path(start), net, of_links=False)

    with showing_progress("ranking by DMGCN"):
        starts = node_starts(naming, problem, method, first, model, seed, has_cascade=cascade is not None)
    with showing_progress("searching"):
        chosen, figures, standings = find(problem, goal, cascading, method, effort, seed, starts)
    table = node_table(naming, problem, chosen, figures).drop(columns="node")
    result = Result(name, problem, goal, table, standings)
    result.show({"nodes": table.label.tolist()}, output, plot, as_json)
