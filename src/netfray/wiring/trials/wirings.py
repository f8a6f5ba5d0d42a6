"""The graphs that a trial wires its models with, each beside a random graph of its size."""

from collections.abc import Iterator, Mapping, Sequence

from netfray.networks.generators import generate
from netfray.networks.network import Network
from netfray.wiring.topologies import random_like


def beside_random(
    own: Mapping[str, Network], families: Sequence[str], networks: Mapping[str, Network], seed: int
) -> Iterator[tuple[str, Network, list[str]]]:
    """Names, graphs and the controls of each. `families` are drawn at the size of the first of the trial's `own`."""
    first, controls = next(iter(own.values())), dict[tuple[int, int], str]()
    drawn = {name: generate(name, first.num_nodes, first.num_edges / first.num_nodes, seed=seed) for name in families}
    for name, net in {**own, **drawn, **networks}.items():
        size = net.num_nodes, net.undirected().num_edges
        if size not in controls:
            controls[size] = f"random like {name}" if controls else "random"
            yield controls[size], random_like(net, seed + 1), []
        yield name, net.undirected(), [controls[size]]
