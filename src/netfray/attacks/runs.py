"""Many runs of one attack, in blocks that spread over the cores."""

from collections.abc import Callable, Iterator

import numpy as np

from netfray.attacks.measures import EVERY_TWENTIETH, Damage
from netfray.attacks.orders import Sampler
from netfray.compute import in_parallel
from netfray.networks.network import Network
from netfray.progress import report

# Nodes and edges that one block visits: enough to hide the interpreter's share of the work.
BLOCK_SIZE = 250_000
LEAST_BLOCKS = 8


def over_runs[R](
    evaluate: Callable[[Damage], R],
    net: Network,
    sample: Sampler,
    seeds: np.ndarray,
    of_edges: bool = False,
    points: np.ndarray = EVERY_TWENTIETH,
) -> Iterator[R]:
    """`evaluate` on each block of runs, in order. The blocks, and so any sum over them, ignore the core count."""
    block = max(1, min(BLOCK_SIZE // (net.num_nodes + net.num_edges), len(seeds) // LEAST_BLOCKS))
    firsts = range(0, len(seeds), block)
    results = in_parallel(
        lambda first: evaluate(Damage(net, sample(seeds[first : first + block]), of_edges, points)), firsts
    )
    for first, result in zip(firsts, results, strict=True):
        report("runs", min(first + block, len(seeds)), len(seeds))
        yield result
