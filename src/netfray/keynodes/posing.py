"""From a user's arguments to a Problem: what is protected, and what each removal costs."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netfray.cascades.mechanism import Cascade
from netfray.errors import InputError, choose, option
from netfray.keynodes.problem import CASCADE_OBJECTIVES, OBJECTIVES, Problem
from netfray.networks.lookup import Edges, Nodes, find_labels
from netfray.networks.naming import Naming
from netfray.networks.network import Network

type Costs = str | ArrayLike | Mapping[Any, float] | pd.Series | None

MAX_SIZE = 20_000_000  # nodes + edges: about an hour on one core
MAX_SIZE_FOR_LINKS = 10_000_000  # each link becomes a node with two edges


def node_problem(
    naming: Naming,
    objective: str | None,
    protect: Nodes = (),
    protect_sources: bool = False,
    costs: Costs = None,
    cascade: Cascade | None = None,
) -> Problem:
    net, objective = naming.net, _objective(objective, cascade)
    _require_size(net, MAX_SIZE, "nodes")
    problem = Problem.plain(net, objective)
    protected = np.zeros(net.num_nodes, bool) if cascade is None else ~cascade.targets
    protected[_nodes_named(naming, protect)] = True
    if protect_sources:
        protected |= net.supply > 0
    if protected.all():
        raise InputError("every node is protected, so none can be removed")
    problem = problem._replace(protected=protected)
    if costs is None:
        return problem

    if isinstance(costs, str):
        values = problem.net.degrees if costs == "degree" else _column(net.node_table, costs, "degree")
    elif isinstance(costs, Mapping | pd.Series):
        values = np.full(net.num_nodes, np.nan)
        values[_nodes_named(naming, list(costs.keys()))] = _numbers([cost for _, cost in costs.items()])
    else:
        values = naming.per_node(_one_each(costs, net.num_nodes, "nodes"))
    return problem.with_costs(_checked(values, protected, net.describe_node))


def link_problem(
    naming: Naming, objective: str | None, protect: Edges = (), costs: Costs = None, cascade: Cascade | None = None
) -> Problem:
    net, objective = naming.net, _objective(objective, cascade)
    _require_size(net, MAX_SIZE_FOR_LINKS, "links")
    if not net.num_links:
        raise InputError("the network has no links to remove")
    problem = Problem.of_links(net, objective)
    protected = problem.protected.copy()
    protected[naming.link_indices(protect)] = True
    if protected.all():
        raise InputError("every link is protected, so none can be removed")
    problem = problem._replace(protected=protected)
    if costs is None:
        return problem

    if isinstance(costs, str):
        values = _column(net.edge_table, costs)[: net.num_links]
    elif isinstance(costs, Mapping | pd.Series):
        values = _costs_by_link_name(naming, costs)
    else:
        values = _costs_in_the_graphs_order(naming, costs)
    return problem.with_costs(_checked(np.pad(values, (0, net.num_nodes)), protected, net.describe_link))


def _objective(asked: str | None, cascade: Cascade | None) -> str:
    if asked is None:
        return "pairs" if cascade is None else cascade.measure
    choose("objective", asked, OBJECTIVES if cascade is None else CASCADE_OBJECTIVES)
    return asked


def _require_size(net: Network, limit: int, kind: str) -> None:
    size = net.num_nodes + net.num_edges
    if size > limit:
        raise InputError(f"key {kind} are limited to {limit:,} nodes + edges, and this network has {size:,}")


def _nodes_named(naming: Naming, names: Nodes) -> np.ndarray:
    """Here nodes are named by label, even in a Network. Only if all labels are texts is an integer an index."""
    if pd.api.types.infer_dtype(naming.net.labels) == "string":
        return naming.node_indices(names)
    return find_labels(naming.net, names)


def _costs_by_link_name(naming: Naming, costs: Mapping[Hashable, float] | pd.Series) -> np.ndarray:
    if isinstance(naming.graph, pd.DataFrame) and pd.api.types.infer_dtype(list(costs.keys())) == "integer":
        raise InputError(f"name the table's column of costs, as in {option('costs', 'km')}, or key them by id or ends")
    names, numbers = list(costs.keys()), _numbers([cost for _, cost in costs.items()])
    values = np.full(naming.net.num_links, np.nan)
    links = naming.link_indices(names)
    if len(links) == len(names):
        values[links] = numbers
        return values
    # A pair of nodes stands for all of its links, so the names that share a cost are looked up together.
    for number, rows in pd.Series(numbers).groupby(numbers).indices.items():
        values[naming.link_indices([names[row] for row in rows])] = number
    return values


def _costs_in_the_graphs_order(naming: Naming, costs: ArrayLike) -> np.ndarray:
    """A number for each row of a Network's `edge_table`, or for each of a NetworkX graph's edges."""
    if naming.is_networkx:
        edges = list(naming.graph.edges)  # type: ignore[union-attr]
        numbers = _one_each(costs, len(edges), "edges")
        by_edge = {edge: number for edge, number in zip(edges, numbers, strict=True) if edge[0] != edge[1]}
        return _costs_by_link_name(naming, by_edge)
    if not isinstance(naming.graph, Network):
        raise InputError("for this kind of graph, costs are the name of a column, or a mapping from links")
    numbers = _numbers(costs)
    if numbers.shape == naming.given.grouping.first_rows.shape:
        numbers = numbers[: naming.net.num_links]  # the last rows are self-loops
    return _one_each(numbers, naming.net.num_links, "links")[naming.link_rows]


def _column(table: pd.DataFrame, name: str, *other_choices: str) -> np.ndarray:
    if name not in table:
        numeric = [column for column in table.select_dtypes("number") if column not in ("source", "target", "id")]
        choices = ", ".join([*other_choices, *map(str, numeric)])
        advice = f"choose from {choices}" if choices else "the network has no column of numbers"
        raise InputError(f"unknown kind of cost {name!r}; {advice}")
    return _numbers(table[name].astype(object).where(table[name].notna(), np.nan))


def _numbers(costs: ArrayLike) -> np.ndarray:
    try:
        return np.array(costs, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"costs must be numbers ({error})") from error


def _one_each(costs: ArrayLike, count: int, owners: str) -> np.ndarray:
    values = _numbers(costs)
    if values.shape != (count,):
        raise InputError(f"costs must hold a number for each of the {count:,} {owners}, not {values.shape}")
    return values


def _checked(values: np.ndarray, protected: np.ndarray, describe: Callable[[int], str]) -> np.ndarray:
    """What is protected needs no cost."""
    values = np.where(protected & np.isnan(values), 1.0, values)
    is_faulty = ~(np.isfinite(values) & (values >= 0))
    if is_faulty.any():
        item = int(is_faulty.argmax())
        if np.isnan(values[item]):
            raise InputError(f"{describe(item)} has no cost")
        raise InputError(f"{describe(item)} costs {values[item]:g}, and a cost is finite and not negative")
    if values.max() > np.finfo(float).max / len(values):
        raise InputError("the costs are too large to add up; protect what cannot be removed")
    return values
