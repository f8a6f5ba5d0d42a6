"""Networks for tests, and their NetworkX twins."""

import networkx as nx
import numpy as np
from hypothesis import example
from hypothesis import strategies as st

from netfray import Network


def from_networkx(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return Network.from_edges(list(graph.edges), len(graph), graph.is_directed())


def to_networkx(net, loops=False):
    graph = nx.DiGraph() if net.directed else nx.Graph()
    graph.add_nodes_from(range(net.num_nodes))
    graph.add_edges_from((net.edges_and_loops if loops else net.edges).tolist())
    return graph


def labelled_edges(net):
    return set(map(tuple, net.labels[net.edges_and_loops].tolist()))


SHAPES = [
    nx.empty_graph(1),
    nx.empty_graph(5),
    nx.Graph([(0, 0)]),
    nx.DiGraph([(0, 1), (0, 2), (0, 3), (1, 1), (2, 2), (3, 3)]),
    nx.star_graph(8),
    nx.path_graph(9),
    nx.cycle_graph(12),
    nx.cycle_graph(7, nx.DiGraph),
    nx.grid_2d_graph(6, 6),
    nx.grid_2d_graph(4, 4).to_directed(),
    nx.complete_graph(7),
    nx.complete_graph(5, nx.DiGraph),
    nx.complete_bipartite_graph(3, 5),
    nx.disjoint_union_all([nx.petersen_graph(), nx.star_graph(4), nx.empty_graph(2), nx.balanced_tree(2, 3)]),
]


@st.composite
def networks(draw, most_nodes=40):
    nodes = draw(st.integers(1, most_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    edges = rng.integers(nodes, size=(round(nodes * draw(st.sampled_from([0.5, 1, 1.5, 2, 4]))), 2))
    return Network.from_edges(edges, nodes, directed=draw(st.booleans()))


def on_every_shape(**others):
    """Adds each special shape as an explicit example of the argument `net`."""

    def decorate(test):
        for graph in SHAPES:
            test = example(net=from_networkx(graph), **others)(test)
        return test

    return decorate


seeds = st.integers(0, 2**32)
