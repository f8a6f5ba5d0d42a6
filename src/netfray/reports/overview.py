"""`info`: one network at a glance, quickly at any size."""

from typing import Any

import numpy as np

from netfray.attacks.control import driver_nodes_within
from netfray.attacks.control.eigenvalues import largest_multiplicity
from netfray.networks.convert import NetworkLike
from netfray.networks.metrics.eigenvalues import spectrum_work
from netfray.networks.metrics.spectra import (
    ALL_MEASURES_NODES,
    SPECTRAL_MEASURES,
    adjacency_spectrum,
    spectral_measures,
)
from netfray.networks.metrics.structure import neighbourhood_metrics, path_length, size_metrics
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.progress import Progress
from netfray.seeds import Seed, whole_seed

# Each limit keeps its figure to a few seconds.
SPARSE_SIZE = 2_000_000  # nodes + edges
PATH_WORK = 1_000_000_000  # sources * (nodes + edges)
RANK_WORK = 5_000_000_000  # multiplications
# The whole spectrum is the quickest way to its figures up to this `spectrum_work`, a quarter of a second,
QUICK_SPECTRUM = 1_500**3
# and with more edges per node than this.
DENSE_EDGES_PER_NODE = 5
# A search that follows lengths costs about so many times as much as one that counts steps.
LENGTH_COST = 10
LEAST_SOURCES = 64


def info(net: NetworkLike, seed: Seed = 0) -> dict[str, Any]:
    """Describe a network: its size, components, degrees, clustering, path length, spectrum and driver nodes.

    A large network gets its path length from a sample of sources, and goes without the costliest figures.

    Parameters
    ----------
    net : Network or graph
    seed : int, Generator or None
        Draws the sampled sources.

    Returns
    -------
    dict
        The figures by name. `links` is there if some pair of nodes has several. `path_length` follows the role
        `length` or `strength`. An undirected network's `driver_nodes_exact` repeats `driver_nodes` if every other
        eigenvalue was ruled out; otherwise it is None, and `driver_nodes` is a lower bound. `sampled` maps each
        estimated figure to its number of sources, and `left_out` lists the figures that are None.

    Examples
    --------
    >>> figures = netfray.info(netfray.read("bundled:lesmis"))
    >>> figures["nodes"], figures["edges"], figures["driver_nodes"]
    (77, 254, 16)
    """
    net = Naming(net).net
    sources = _path_sources(net, whole_seed(seed))
    progress = Progress(total=4)
    with progress.part():
        spectrum = adjacency_spectrum(net) if _is_spectrum_quickest(net) else None
    with progress.part():
        costly = _spectral_figures(net, spectrum)
    with progress.part():
        costly |= _driver_figures(net, spectrum)
    with progress.part():
        mean_distance = path_length(net, sources, net.lengths)
    return {
        "directed": net.directed,
        **_size_figures(net),
        "self_loops": len(net.loops),
        "duplicate_edges": net.duplicate_edges,
        **neighbourhood_metrics(net),
        "path_length": mean_distance,
        **costly,
        "sampled": {"path_length": len(sources)} if len(sources) < net.num_nodes else {},
        "left_out": [name for name, value in costly.items() if value is None],
    }


def _path_sources(net: Network, seed: int) -> np.ndarray:
    """As many random nodes as the work allows, which in a small network is all of them."""
    work_per_source = net.num_nodes + net.num_edges
    if net.lengths is not None:
        work_per_source *= LENGTH_COST
    sample = np.random.default_rng(seed).permutation(net.num_nodes)[: max(LEAST_SOURCES, PATH_WORK // work_per_source)]
    # In breadth-first order, the sources that are searched together lie close, and share the processor's cache.
    members, _ = net.components()
    return members[np.isin(members, sample)]


def _is_spectrum_quickest(net: Network) -> bool:
    if net.num_nodes <= ALL_MEASURES_NODES and net.num_edges > DENSE_EDGES_PER_NODE * net.num_nodes:
        return True
    return spectrum_work(net.components()[1]) <= QUICK_SPECTRUM


def _size_figures(net: Network) -> dict[str, float]:
    figures = size_metrics(net)
    if net.has_parallel_links:
        return {"nodes": net.num_nodes, "edges": net.num_edges, "links": net.num_links, **figures}
    return figures


def _spectral_figures(net: Network, spectrum: np.ndarray | None) -> dict[str, float | None]:
    figures: dict[str, float | None] = dict.fromkeys(SPECTRAL_MEASURES)
    if spectrum is not None or net.num_nodes + net.num_edges <= SPARSE_SIZE:
        figures |= {name: value for name, value in spectral_measures(net, spectrum).items() if not np.isnan(value)}
    return figures


def _driver_figures(net: Network, spectrum: np.ndarray | None) -> dict[str, int | None]:
    """`spectrum`, if there is one, is that without self-loops."""
    if net.directed:
        return {"driver_nodes": driver_nodes_within(net, RANK_WORK).drivers}
    if spectrum is None:
        drivers, is_proven = driver_nodes_within(net, RANK_WORK)
        if is_proven or net.num_nodes > ALL_MEASURES_NODES:
            return {"driver_nodes": drivers, "driver_nodes_exact": drivers if is_proven else None}
    if spectrum is None or len(net.loops):
        spectrum = adjacency_spectrum(net, loops=True)
    return dict.fromkeys(["driver_nodes", "driver_nodes_exact"], largest_multiplicity(spectrum))
