"""The GIN's input: the network itself."""

import numpy as np

from netfray.networks.network import Network


def edge_array(net: Network) -> np.ndarray:
    """(1 + M, 2): the node count and whether the network is directed, and then its edges."""
    return np.vstack([[net.num_nodes, net.directed], net.edges]).astype(np.int32)
