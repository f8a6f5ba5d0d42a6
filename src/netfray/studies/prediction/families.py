"""The families that a study may name: the built-in ones, and a user's function that builds a network."""

from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import TypeAdapter, ValidationError

from netfray.errors import InputError, choose
from netfray.networks.convert import is_instance
from netfray.networks.generators import FAMILIES, Family, generate
from netfray.networks.graphs import from_networkx
from netfray.networks.network import Network
from netfray.prediction.own_code import as_written, blaming, is_own, own_function
from netfray.settings import Positive

USUAL_EDGES_PER_NODE = (3, 6)  # of most of the paper's families


def family_named(name: str) -> Family:
    if not is_own(name):
        return choose("family", name, FAMILIES)
    build = own_function(name, ["nodes", "edges", "directed", "rng"])
    stated = getattr(build, "edges_per_node", USUAL_EDGES_PER_NODE)
    try:
        low, high = sorted(TypeAdapter(tuple[Positive, Positive]).validate_python(stated))
    except ValidationError:
        raise InputError(f"{as_written(name)}.edges_per_node is {stated!r}; use a range such as (3, 6)") from None
    return Family(as_written(name), build, (low, high))


def draw_network(name: str, nodes: int, edges_per_node: float, directed: bool, rng: Generator) -> Network:
    """A user's network keeps its own edges. Its nodes are shuffled, so that their order tells a model nothing."""
    if not is_own(name):
        return generate(name, nodes, edges_per_node, directed, rng)
    family = family_named(name)
    with blaming(family.title):
        net = _as_network(family.build(nodes, round(nodes * edges_per_node), directed, rng), nodes, directed)
    return Network.from_edges(rng.permutation(net.num_nodes)[net.edges_and_loops], net.num_nodes, directed)


def _as_network(built: Any, nodes: int, directed: bool) -> Network:
    if isinstance(built, list | tuple | np.ndarray):
        return Network.from_edges(built, nodes, directed)
    if is_instance(built, "networkx", "Graph"):
        built = from_networkx(built)
    if not isinstance(built, Network):
        raise InputError(f"expected pairs of nodes, a NetworkX graph or a Network, not {type(built).__name__}")
    if directed and not built.directed:
        raise InputError("a directed task needs a directed network, and this one is undirected")
    return built
