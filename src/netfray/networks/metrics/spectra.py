"""The six spectral measures of robustness. Directions and self-loops are ignored."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh
from scipy.special import ive, logsumexp

from netfray.compute import in_parts, stop_if_abandoned
from netfray.networks.metrics.bands import Band
from netfray.networks.metrics.eigenvalues import component_spectra
from netfray.networks.metrics.laplacian import laplacian_measures
from netfray.networks.network import Network
from netfray.progress import Progress

# Each measure with the sign that makes a higher value mean a more robust network.
SPECTRAL_MEASURES = {
    "algebraic_connectivity": 1,
    "effective_resistance": -1,
    "natural_connectivity": 1,
    "spectral_gap": 1,
    "spectral_radius": 1,
    "log_spanning_trees": 1,
}
# Up to this size every measure is computed, which may take a dense matrix of 200 MB and several seconds.
ALL_MEASURES_NODES = 5_000
# Restarts times (nodes + edges) of the sparse solver, which converges too slowly for that on large lattices.
SPARSE_WORK = 20_000_000
LEAST_RESTARTS = 10
SPARSE_PRECISION = 1e-8
# The terms of the series for e^A that are smaller than this are dropped. The sum, scaled alike, is at least 1 / N.
LEAST_TERM = 1e-16
COLUMNS_PER_PRODUCT = 32  # so that the columns stay in the processor's cache


def adjacency_spectrum(net: Network, loops: bool = False) -> np.ndarray:
    """All eigenvalues, rising. This takes a time cubic in the size of each component."""
    has_loop = np.zeros(net.num_nodes, bool)
    has_loop[net.loops] = loops
    return np.sort(component_spectra(net.neighbours, has_loop, *net.components()))


def spectral_measures(net: Network, spectrum: np.ndarray | None) -> dict[str, float]:
    """Compute each measure, as defined by the eigenvalues λ of the adjacency matrix and μ of the Laplacian.

    The algebraic connectivity is μ₂, the effective resistance N Σ 1/μ, the natural connectivity ln(mean e^λ), the
    spectral gap λ₁ - λ₂ and the spectral radius λ₁. The number of spanning trees is Π μ / N.

    `spectrum` is the `adjacency_spectrum`, or None, which is quicker for a large sparse network. Above
    ALL_MEASURES_NODES, the measures that depend on all eigenvalues are then NaN.
    """
    net, progress = net.undirected(), Progress(total=2)
    gets_all = spectrum is not None or net.num_nodes <= ALL_MEASURES_NODES
    measures = dict.fromkeys(SPECTRAL_MEASURES, np.nan)
    with progress.part():
        measures |= _adjacency_measures(net, spectrum, gets_all)

    # Connectedness comes from the components, since rounding leaves a zero eigenvalue near 1e-16.
    _, bounds = net.components()
    num_components = len(bounds) - 1
    with progress.part():
        if num_components > 1:
            measures |= {"algebraic_connectivity": 0, "effective_resistance": np.inf, "log_spanning_trees": -np.inf}
        elif gets_all:
            measures |= laplacian_measures(net.matrix())
    return {name: float(value) for name, value in measures.items()}


def _adjacency_measures(net: Network, spectrum: np.ndarray | None, gets_all: bool) -> dict[str, float]:
    top = _two_largest_eigenvalues(net) if spectrum is None else spectrum[-2:]
    if gets_all and np.isnan(top).any():
        return _adjacency_measures(net, adjacency_spectrum(net), gets_all)
    measures = {"spectral_radius": top[-1], "spectral_gap": np.ptp(top)}
    if spectrum is not None:
        measures["natural_connectivity"] = logsumexp(spectrum) - np.log(net.num_nodes)
    elif gets_all:
        measures["natural_connectivity"] = _natural_connectivity(net.matrix(), top[-1])
    return measures


def _natural_connectivity(matrix: csr_array, radius: float) -> float:
    """The sum of e^λ is the trace of e^A. With r the radius, e^(A - r) is a short sum of Chebyshev's T_k(A / r).

    Since T_2k = 2 T_k² - 1 and T_2k+1 = 2 T_k T_k+1 - T_1, each product with A gives the traces of two of them.
    """
    nodes = matrix.shape[0]
    if radius == 0:
        return 0
    num_products = 1
    while ive(2 * num_products, radius) > LEAST_TERM:
        num_products += 1
    doubled = matrix * (2 / radius)

    def traces_over_columns(first: int) -> np.ndarray:
        width = min(COLUMNS_PER_PRODUCT, nodes - first)
        current, traces = np.eye(nodes, width, -first), np.empty((num_products, 2))
        previous = doubled @ current / 2  # T_-1 is T_1, whose diagonal is zero
        for step in range(num_products):
            following = doubled @ current
            following -= previous
            traces[step] = 2 * np.einsum("ij,ij", current, current) - width, 2 * np.einsum("ij,ij", current, following)
            previous, current = current, following
        return traces.ravel()

    coefficients = 2 * ive(np.arange(2 * num_products), radius)
    coefficients[0] /= 2
    traces = sum(in_parts(traces_over_columns, range(0, nodes, COLUMNS_PER_PRODUCT)))
    return radius + np.log(coefficients @ traces / nodes)


def _two_largest_eigenvalues(net: Network) -> np.ndarray:
    """The second largest and the largest eigenvalue, or NaN where the solver does not settle.

    They are found one after the other, because one solve would miss a largest eigenvalue that occurs twice.
    """
    if not net.num_edges:
        return np.zeros(2)
    matrix, rng = net.matrix(), np.random.default_rng(0)
    largest = second = np.nan

    def top_eigenpair(times: Callable[[np.ndarray], np.ndarray], start: np.ndarray, entries: int) -> tuple:
        restarts = LEAST_RESTARTS + SPARSE_WORK // (net.num_nodes + entries)
        operator = LinearOperator(matrix.shape, times, dtype=float)
        [value], vectors = eigsh(operator, k=1, which="LA", tol=SPARSE_PRECISION, maxiter=restarts, v0=start)
        return value, vectors[:, 0]

    def deflated(vector: np.ndarray) -> np.ndarray:
        """Moving the leading eigenvector to the bottom of the spectrum leaves the second one on top."""
        stop_if_abandoned()
        return matrix @ vector - 2 * largest * (leading @ vector) * leading

    def inverted(vector: np.ndarray) -> np.ndarray:
        """Beside the leading eigenvector, the inverse of λ₁ I - A is largest along the second one."""
        solution = solve(vector - (leading @ vector) * leading)
        return solution - (leading @ solution) * leading

    with suppress(ArpackNoConvergence):
        if band := Band.if_narrow(net.neighbours):
            largest, leading = band.leading_eigenpair()
            leading, solve = leading / np.linalg.norm(leading), band.solver(largest)
            _, vector = top_eigenpair(inverted, rng.standard_normal(net.num_nodes), band.diagonals.size)
            second = vector @ (matrix @ vector)
        else:
            largest, leading = top_eigenpair(matrix.dot, rng.random(net.num_nodes), matrix.nnz)
            second, _ = top_eigenpair(deflated, rng.standard_normal(net.num_nodes), matrix.nnz)
    return np.array([min(second, largest), largest])
