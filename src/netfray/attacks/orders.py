"""The attacks: in which order they remove nodes or links.

An attack does the work that its runs share, and returns a sampler: a function from the runs' seeds to their orders.
"""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from netfray.attacks import expected_work, greedy, rescoring
from netfray.attacks.betweenness_boards import Betweenness, EdgeBetweenness
from netfray.attacks.degree_product import degree_product_orders
from netfray.attacks.influence import influence_attack
from netfray.attacks.own_scores import Scorer, Scores, are_scores, given_scores, rescored_order
from netfray.attacks.path_work import betweenness_work, closeness_work
from netfray.errors import InputError, choose, option, require_count
from netfray.networks.adjacency import Adjacency, arc_of_entry
from netfray.networks.convert import NetworkLike
from netfray.networks.labels import places_in
from netfray.networks.metrics.cores import core_numbers
from netfray.networks.metrics.lengths import relative_cost
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.networks.roles import link_values
from netfray.networks.ties import rank_with_ties
from netfray.progress import Progress, in_turn
from netfray.seeds import Seed, whole_seed

type Sampler = Callable[[np.ndarray], np.ndarray]

# Each limit on work is about a day on one core for a network that holds together as long as a random one.
MAX_PATH_WORK = 2e14
MAX_ITERATION_WORK = 4e12
MAX_SQUARED_DEGREES = 1e12
# Betweenness keeps path counts per node and a record per step of a shortest path, on each core.
MAX_PATH_SIZE = 10_000_000


class Options(NamedTuple):
    recalculate: bool = True
    batch: int = 1
    sources: int | None = None


def random(net: Network, options: Options) -> Sampler:
    return _shuffled(net.num_nodes)


def degree(net: Network, options: Options) -> Sampler:
    lists = Adjacency.from_arcs(net.edges, net.num_nodes, both_ways=True) if net.directed else net.successors
    return _by_falling_scores(greedy.by_degree, lists, lists.degrees, options)


def in_degree(net: Network, options: Options) -> Sampler:
    degrees = np.bincount(net.successors.targets, minlength=net.num_nodes)
    return _by_falling_scores(greedy.by_degree, net.successors, degrees, options)


def out_degree(net: Network, options: Options) -> Sampler:
    predecessors = Adjacency.from_arcs(net.edges[:, ::-1], net.num_nodes, both_ways=not net.directed)
    return _by_falling_scores(greedy.by_degree, predecessors, net.successors.degrees, options)


def strength(net: Network, options: Options) -> Sampler:
    """By the sum of the strengths of a node's links, in and out."""
    _require_strengths(net)
    lists = Adjacency.from_arcs(net.edges, net.num_nodes, both_ways=True)
    entry_strengths = np.asarray(net.strengths)[arc_of_entry(net.edges, net.num_nodes, both_ways=True)]
    scores = np.bincount(lists.origins, entry_strengths, minlength=net.num_nodes).astype(float)
    return _by_falling_scores(greedy.by_strength, (*lists, entry_strengths), scores, options)


def core(net: Network, options: Options) -> Sampler:
    return _by_falling_scores(greedy.by_core_number, net.neighbours, core_numbers(*net.neighbours), options)


def collective_influence(net: Network, options: Options) -> Sampler:
    """Morone and Makse's (Nature 524:65, 2015), with radius 2."""
    require_within(MAX_SQUARED_DEGREES, (net.degrees**2).sum(), "the sum of squared degrees", "use the attack degree")
    scores, recalculated_orders = influence_attack(net.neighbours)
    return recalculated_orders if options.recalculate else _ranked(scores)


def betweenness(net: Network, options: Options) -> Sampler:
    most_work = partial(betweenness_work, sources=options.sources, of_links=False)
    _require_paths_within_reach(net, _recalculations(net.num_nodes, options), most_work)
    work = partial(expected_work.for_betweenness, net, of_links=False, sources=options.sources)
    return _by_rescoring(Betweenness(net, options.sources), options, work)


def closeness(net: Network, options: Options) -> Sampler:
    _require_paths_within_reach(net, _recalculations(net.num_nodes, options), closeness_work)
    return _by_rescoring(rescoring.Closeness(net), options, partial(expected_work.for_closeness, net))


def pagerank(net: Network, options: Options) -> Sampler:
    _require_iterations_within_reach(net, options)
    return _by_rescoring(rescoring.PageRank(net), options, partial(expected_work.for_iterations, net))


def eigenvector(net: Network, options: Options) -> Sampler:
    _require_iterations_within_reach(net, options)
    return _by_rescoring(rescoring.Eigenvector(net), options, partial(expected_work.for_iterations, net))


def edge_random(net: Network, options: Options) -> Sampler:
    return _shuffled(net.num_links)


def edge_degree(net: Network, options: Options) -> Sampler:
    """By the product of the degrees at an edge's ends."""
    if options.recalculate:
        return _link_by_link(net, degree_product_orders(net.edges, net.degrees))
    return _link_by_link(net, _ranked(net.degrees[net.edges].prod(axis=1)))


def edge_betweenness(net: Network, options: Options) -> Sampler:
    most_work = partial(betweenness_work, sources=options.sources, of_links=True)
    _require_paths_within_reach(net, _recalculations(net.num_links, options), most_work)
    work = partial(expected_work.for_betweenness, net, of_links=True, sources=options.sources)
    return _by_rescoring(EdgeBetweenness(net, options.sources), options, work)


def edge_strongest(net: Network, options: Options) -> Sampler:
    _require_strengths(net)
    return _ranked(link_values(net, "strength"))


def edge_weakest(net: Network, options: Options) -> Sampler:
    _require_strengths(net)
    return _ranked(1 / link_values(net, "strength"))


class Attack(NamedTuple):
    plan: Callable[[Network, Options], Sampler]
    of_edges: bool = False
    approximations: tuple[str, ...] = ()  # those that a user may choose
    is_random: bool = False
    is_static: bool = False  # no removal changes its scores


ATTACKS = {
    "random": Attack(random, is_random=True),
    "degree": Attack(degree),
    "in_degree": Attack(in_degree),
    "out_degree": Attack(out_degree),
    "strength": Attack(strength),
    "betweenness": Attack(betweenness, approximations=("batch", "sources")),
    "closeness": Attack(closeness, approximations=("batch",)),
    "pagerank": Attack(pagerank, approximations=("batch",)),
    "eigenvector": Attack(eigenvector, approximations=("batch",)),
    "core": Attack(core),
    "collective_influence": Attack(collective_influence),
    "edge_random": Attack(edge_random, of_edges=True, is_random=True),
    "edge_degree": Attack(edge_degree, of_edges=True),
    "edge_betweenness": Attack(edge_betweenness, of_edges=True, approximations=("batch", "sources")),
    "edge_strongest": Attack(edge_strongest, of_edges=True, is_static=True),
    "edge_weakest": Attack(edge_weakest, of_edges=True, is_static=True),
}


def removal_order(
    net: NetworkLike,
    by: str | Scores | Scorer = "degree",
    seed: Seed = 0,
    *,
    recalculate: bool = True,
    batch: int = 1,
    sources: int | None = None,
) -> np.ndarray:
    """The order in which an attack removes all nodes, or all links.

    Parameters
    ----------
    net : Network or graph
    by : str, dict, Series or function
        The name of an attack, a score for each label, or a function that scores the network that is left.
        The highest score goes first.
    seed : int, Generator or None
        Draws a random order, and breaks ties uniformly.
    recalculate : bool
        Whether to score the network again after every removal, or to rank the intact network once.
    batch : int
        An approximation: recalculate only after this many removals.
    sources : int, optional
        An approximation: estimate betweenness from this many random sources.

    Returns
    -------
    ndarray
        For a Network, node indices or rows of `net.links`. For a NetworkX graph, its own nodes or edges.

    Examples
    --------
    >>> netfray.removal_order(nx.path_graph("abcde"), "betweenness")[0]
    'c'
    >>> netfray.removal_order(nx.path_graph("abc"), {"a": 2, "b": 1, "c": 3})
    array(['c', 'a', 'b'], dtype=object)
    """
    naming, seeds = Naming(net), run_seeds(seed, 1)
    progress = Progress(total=1)
    with progress.part(at_most=True):  # the removals up to the first tie, which may be none or all
        sample = plan_any_attack(naming, by, Options(recalculate, batch, sources))
    with progress.part(progress.left):
        [order] = sample(seeds)
    if isinstance(by, str) and ATTACKS[by].of_edges:
        return naming.links(order)
    return naming.nodes(order)


def plan_attack(net: Network, by: str, options: Options) -> Sampler:
    attack = choose("attack", by, ATTACKS)
    _check_approximations(options, attack.approximations, by)
    return attack.plan(net, options)


def plan_any_attack(naming: Naming, by: object, options: Options) -> Sampler:
    """An attack by name, or by the user's own scores."""
    if callable(by):
        _check_approximations(options, ("batch",), "a function")
        batch = options.batch if options.recalculate else naming.net.num_nodes
        return lambda seeds: np.array(in_turn(partial(rescored_order, naming, by, batch), seeds))
    if are_scores(by, naming):
        _check_approximations(options, (), "an attack by given scores")
        return _ranked(given_scores(naming, by))
    if not isinstance(by, str):
        raise InputError(f"an attack is a name, a score for each label or a function, not {type(by).__name__}")
    return plan_attack(naming.net, by, options)


def run_seeds(seed: Seed, runs: int) -> np.ndarray:
    """One seed per run. More runs only add to the list."""
    require_count("runs", runs)
    return np.random.SeedSequence(whole_seed(seed)).generate_state(runs, np.uint64)


def _shuffled(items: int) -> Sampler:
    return partial(greedy.shuffle_groups, np.arange(items), np.array([0, items]))


def _ranked(scores: np.ndarray) -> Sampler:
    return partial(greedy.shuffle_groups, *rank_with_ties(scores))


def _by_falling_scores(recalculated: Callable, structure: tuple, scores: np.ndarray, options: Options) -> Sampler:
    """For scores that a removal can only lower, a kernel gives the whole recalculated order."""
    if options.recalculate:
        return partial(recalculated, *structure, scores)
    return _ranked(scores)


def _by_rescoring(board: rescoring.Scoreboard, options: Options, work: Callable[[], np.ndarray]) -> Sampler:
    is_sampled = options.sources is not None
    if options.recalculate:
        return rescoring.rescoring_orders(board, options.batch, is_sampled, work)
    if is_sampled:  # each run draws its own sources, and removes everything in one batch
        return rescoring.rescoring_orders(board, max(1, len(board.scores)), is_sampled, work)
    board.rescore(None, None)
    return _ranked(board.scores)


def _link_by_link(net: Network, sample_pairs: Sampler) -> Sampler:
    """From orders of the pairs in `net.edges` to orders of links: a pair's links go one after another."""
    if not net.has_parallel_links:
        return sample_pairs

    def links_in(pair_order: np.ndarray) -> np.ndarray:
        return np.argsort(places_in(pair_order)[net.edge_of_link], kind="stable")

    return lambda seeds: np.array([links_in(order) for order in sample_pairs(seeds)], np.uint32)


def _check_approximations(options: Options, allowed: tuple[str, ...], attack: str) -> None:
    for name in ("batch", "sources"):
        value = getattr(options, name)
        if value == Options._field_defaults[name]:
            continue
        require_count(name, value)
        if name not in allowed:
            others = ", ".join(other for other in ATTACKS if name in ATTACKS[other].approximations)
            raise InputError(f"{option(name)} applies to {others}; {attack} is always exact")


def _require_strengths(net: Network) -> None:
    if net.roles.strength is None:
        raise InputError(f"this attack needs the links' strengths; name their column with {option('strength')}")


def _require_paths_within_reach(net: Network, recalculations: int, work: Callable[[Network, int], float]) -> None:
    size, limit = net.num_nodes + net.num_edges, MAX_PATH_WORK / relative_cost(net)
    require_within(MAX_PATH_SIZE, size, "nodes + edges", "use the attack degree or pagerank")
    if recalculations * net.num_nodes * size > limit:  # a small network is within reach whatever its shape
        require_within(
            limit,
            work(net, recalculations),
            "recalculations * sources * (nodes + edges)",
            f"remove in batches with {option('batch')}, or sample betweenness with {option('sources')}",
        )


def _require_iterations_within_reach(net: Network, options: Options) -> None:
    require_within(
        MAX_ITERATION_WORK,
        _recalculations(net.num_nodes, options) * (net.num_nodes + net.num_edges),
        "recalculations * (nodes + edges)",
        f"remove in batches with {option('batch')}, or rank the intact network with {option('recalculate', False)}",
    )


def _recalculations(items: int, options: Options) -> int:
    return ceil(items / options.batch) if options.recalculate else 1


def require_within(limit: float, work: float, formula: str, alternative: str) -> None:
    if work > limit:
        raise InputError(f"this attack is limited to {formula} = {limit:.0e}, and has {work:.1e}; {alternative}")
