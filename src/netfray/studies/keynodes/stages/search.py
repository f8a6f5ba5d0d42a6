"""Search for one network's key nodes, with DMGCN's order among the starts. No other order does better."""

from pathlib import Path

from netfray.formats.spreadsheets import write_csv
from netfray.formats.storage import read_orders, write_orders
from netfray.keynodes.goals import Goal
from netfray.keynodes.problem import Problem
from netfray.keynodes.ranking import figures_of, node_table
from netfray.keynodes.solving import solve
from netfray.networks.naming import Naming
from netfray.studies.keynodes.roles import read_with_roles


def run(
    network: Path, roles: Path, ranked: Path, orders: Path, nodes: Path, objective: str, effort: float, seed: int
) -> None:
    net = read_with_roles(network, roles)
    others = read_orders(ranked)
    problem = Problem.plain(net, objective)
    order = solve(problem, Goal(), effort, seed, starts=[others["dmgcn_look_alikes"]], rivals=others.values())
    write_orders(orders, {"search": order} | others)
    table = node_table(Naming(net), problem, order, figures_of(problem, Goal(), order))
    write_csv(table.drop(columns=["node", "cost"]), nodes)
