from typing import Any
from netfray.networks.network import Network


def as_network(graph: Any) -> Network:
    return graph
