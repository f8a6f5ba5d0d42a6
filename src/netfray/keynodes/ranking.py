"""`key_nodes` and `key_edges`: what to remove, or to protect, and in which order."""

from os import PathLike

import numpy as np
import pandas as pd

from netfray.attacks.own_orders import read_own_order
from netfray.cascades.catalogue import cascade_on
from netfray.cascades.mechanism import Cascade, Settings
from netfray.errors import InputError, choose, require_effort
from netfray.keynodes.comparison import rival_orders, rivals_work
from netfray.keynodes.effects import lost_alone, regained_by_sparing
from netfray.keynodes.goals import Goal
from netfray.keynodes.posing import Costs, link_problem, node_problem
from netfray.keynodes.problem import Problem
from netfray.keynodes.solving import solve, solving_work
from netfray.keynodes.triggers.driver import find_triggers
from netfray.networks.convert import NetworkLike
from netfray.networks.lookup import Edges, Nodes
from netfray.networks.naming import Naming
from netfray.networks.tables import link_names
from netfray.progress import Progress
from netfray.seeds import Seed, whole_seed

METHODS = {"search": "a direct search", "dmgcn": "a graph network trained by Q-learning"}


def key_nodes(
    net: NetworkLike,
    objective: str | None = None,
    budget: float | None = None,
    method: str = "search",
    seed: Seed = 0,
    *,
    target: float | None = None,
    effort: float = 1,
    protect: Nodes = (),
    protect_sources: bool = False,
    costs: Costs = None,
    model: str | PathLike[str] | None = None,
    start: Nodes | str | None = None,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> pd.DataFrame:
    """Find the nodes whose loss breaks the network soonest. Directions are ignored.

    Parameters
    ----------
    net : Network or graph
    objective : {"pairs", "largest_component", "served", "surviving"}, optional
        The measure to bring down; by default `pairs`, or the one that tells most about the cascade. A whole order
        minimises its mean over the attack.
    budget : float, optional
        Find the set of this many nodes, or with `costs` of this total cost, that leaves the least.
    method : {"search", "dmgcn"}
        DMGCN is much quicker, and weaker.
    seed : int, Generator or None
    target : float, optional
        Find the fewest, or cheapest, nodes that leave no component above this share of all nodes.
    effort : float
        The search's time is proportional to it.
    protect : list
        The labels of nodes that stay.
    protect_sources : bool
        Whether every node with a supply stays too.
    costs : str, array or dict, optional
        "degree", a column of `node_table`, a number per node in the graph's order, or a mapping from labels.
    model : path, optional
        The folder of a DMGCN that the workflow trained.
    start : list or "dmgcn", optional
        An order to improve on. The result is never worse.
    cascade, tolerance, capacity, provider, needs, layer : optional
        As in `fail`. A budget then finds the failures that together set off the largest cascade. In a whole order,
        each cascade ends before the next removal.

    Returns
    -------
    DataFrame
        A row per node, in the order of removal: `node` (its index, or a NetworkX graph's own node), `label`,
        `degree`, `cost`, each measure after it, and its `effect` on the objective. In a set, that is what sparing
        this node would regain; in a whole order, what its loss alone takes from the intact network.
        `attrs["score"]` is what was minimised: the objective's mean, what a budget leaves, or a target's cost.

    Examples
    --------
    >>> netfray.key_nodes(nx.path_graph("abcde"), budget=1)
      node label  degree  cost  pairs  largest_component  effect
    0    c     c       2   1.0    0.2                0.4     0.8
    >>> sorted(netfray.key_nodes(nx.path_graph(8), target=0.25).node)
    [2, 5]
    """
    naming, seed = Naming(net), whole_seed(seed)
    cascading = cascade_on(naming, cascade, Settings(tolerance, capacity, provider, needs, layer))
    problem = node_problem(naming, objective, protect, protect_sources, costs, cascading)
    goal = Goal.checked(problem, budget, target, has_costs=costs is not None, has_cascade=cascade is not None)
    require_effort(effort)
    starts = node_starts(naming, problem, method, start, model, seed, has_cascade=cascade is not None)
    if method == "dmgcn":
        chosen = goal.removals(problem, starts[0])
        return node_table(naming, problem, chosen, figures_of(problem, goal, chosen))
    return node_table(naming, problem, *_search(problem, goal, cascading, effort, seed, starts))


def key_edges(
    net: NetworkLike,
    objective: str | None = None,
    budget: float | None = None,
    *,
    target: float | None = None,
    effort: float = 1,
    protect: Edges = (),
    costs: Costs = None,
    start: Edges | None = None,
    seed: Seed = 0,
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
) -> pd.DataFrame:
    """Find the links whose loss breaks the network soonest.

    Links fail one at a time, so a double circuit takes two removals, and so do two opposite arcs.

    Parameters
    ----------
    net : Network or graph
    objective : {"pairs", "largest_component", "served", "surviving"}, optional
        The measure to bring down; by default `pairs`, or the one that tells most about the cascade. A whole order
        minimises its mean over the attack.
    budget : float, optional
        Find the set of this many links, or with `costs` of this total cost, that leaves the least.
    target : float, optional
        Find the fewest, or cheapest, links that leave no component above this share of all nodes.
    effort : float
        The search's time is proportional to it.
    protect : list or DataFrame
        The links that stay: ids, rows of `edge_table`, or pairs of nodes. A pair stands for all of its links.
    costs : str, array or dict, optional
        A column of `edge_table`, a mapping from links, or a number for each row of a Network's `edge_table` or for
        each of a NetworkX graph's edges.
    start : list or DataFrame, optional
        An order to improve on. The result is never worse.
    seed : int, Generator or None
    cascade, tolerance, capacity, provider, needs, layer : optional
        As in `fail`. A budget then finds the failures that together set off the largest cascade. In a whole order,
        each cascade ends before the next removal.

    Returns
    -------
    DataFrame
        A row per link, in the order of removal: `id` if the links have ids, `source`, `target`, `edge` (its row of
        `edge_table`, or a NetworkX graph's own edge), `cost`, each measure after it, and its `effect`.
        The effect and `attrs["score"]` are as in `key_nodes`.

    Examples
    --------
    >>> lines = pd.DataFrame({"id": ["L1", "L2", "L3", "L4"], "from": list("aabc"), "to": list("bbcd")})
    >>> netfray.key_edges(lines, budget=1)[["id", "source", "target", "largest_component"]]
       id source target  largest_component
    0  L3      b      c                0.5
    """
    naming, seed = Naming(net), whole_seed(seed)
    cascading = cascade_on(naming, cascade, Settings(tolerance, capacity, provider, needs, layer))
    problem = link_problem(naming, objective, protect, costs, cascading)
    goal = Goal.checked(problem, budget, target, has_costs=costs is not None, has_cascade=cascade is not None)
    require_effort(effort)
    starts = [] if start is None else [problem.completed(read_own_order(naming, start, of_edges=True)[0])]
    return link_table(naming, problem, *_search(problem, goal, cascading, effort, seed, starts))


def _search(
    problem: Problem, goal: Goal, cascade: Cascade | None, effort: float, seed: int, starts: list[np.ndarray]
) -> tuple[np.ndarray, pd.DataFrame]:
    """What is chosen, and its figures."""
    if cascade is not None:
        chosen, figures, _ = find_triggers(cascade, problem, goal.budget, effort, seed, starts)
        return chosen, figures
    progress = Progress(rivals_work(problem) + solving_work(problem, goal, effort))
    with progress.part(rivals_work(problem), "rival attacks"):
        rivals = rival_orders(problem, seed, goal.budget, effort)
    with progress.part(progress.left, "searching"):
        chosen = solve(problem, goal, effort, seed, starts, rivals.values())
    return chosen, figures_of(problem, goal, chosen)


def node_starts(
    naming: Naming,
    problem: Problem,
    method: str,
    start: Nodes | str | None,
    model: str | PathLike[str] | None,
    seed: int,
    has_cascade: bool = False,
) -> list[np.ndarray]:
    """The orders that the search begins from. With the method dmgcn, that is its order alone."""
    choose("method", method, METHODS)
    if method == "dmgcn" and start is not None:
        raise InputError("a start applies to the method search")
    if method == "dmgcn" and problem.objective == "served":
        raise InputError("DMGCN knows nothing of demand and supply; the objective served needs the method search")
    if has_cascade and (method == "dmgcn" or isinstance(start, str) or model is not None):
        raise InputError("DMGCN knows nothing of cascades; use the method search, without a model")
    starts = []
    if isinstance(start, str):
        choose("start", start, {"dmgcn": METHODS["dmgcn"]})
    elif start is not None:
        starts.append(read_own_order(naming, start, of_edges=False)[0])
    if method == "dmgcn" or isinstance(start, str) or model is not None:
        from netfray.keynodes.dmgcn.ranker import Ranker  # torch takes seconds to import

        starts.append(Ranker.load(model).order(problem, seed))
    return starts


def node_table(naming: Naming, problem: Problem, chosen: np.ndarray, figures: pd.DataFrame) -> pd.DataFrame:
    """What `key_nodes` returns."""
    net = problem.net
    names = pd.DataFrame({"node": naming.nodes(chosen), "label": net.labels[chosen], "degree": net.degrees[chosen]})
    return _joined(names.assign(cost=problem.stated_costs[chosen]), figures)


def link_table(naming: Naming, problem: Problem, chosen: np.ndarray, figures: pd.DataFrame) -> pd.DataFrame:
    """What `key_edges` returns."""
    names = link_names(naming.given).iloc[naming.link_rows[chosen]].reset_index(drop=True)
    return _joined(names.assign(edge=naming.links(chosen), cost=problem.stated_costs[chosen]), figures)


def _joined(names: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    table = names.assign(**figures)
    table.attrs = figures.attrs
    return table


def figures_of(problem: Problem, goal: Goal, chosen: np.ndarray) -> pd.DataFrame:
    """Without a cascade: each measure after each removal, and its effect."""
    order = problem.completed(chosen)
    left = {measure: problem.curve(order, measure)[1 : len(chosen) + 1] for measure in problem.measures}
    effect = lost_alone if goal.is_whole_order else regained_by_sparing
    figures = pd.DataFrame(left).assign(effect=effect(problem, chosen))
    figures.attrs["score"] = goal.score(problem, chosen)
    return figures
