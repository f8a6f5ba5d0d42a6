"""Three measures of a connected network's Laplacian, from one factorisation instead of all eigenvalues.

The Laplacian without the last node's row and column is invertible. Its determinant is the number of spanning trees
(Kirchhoff), and its inverse G gives the resistance G[u, u] + G[v, v] - 2 G[u, v] between two nodes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from netfray.compute import stop_if_abandoned
from netfray.progress import counting

# Up to this size, all eigenvalues are as quick.
SMALL_NODES = 500
# A sparse factorisation is tried up to so many edges per node, as in grids, roads and pipes. Denser ones fill up.
SPARSE_EDGES_PER_NODE = 2
# Sparse solves beat a dense inverse while the factors hold at most this share of N² entries.
SPARSE_SHARE = 0.005
COLUMNS_PER_SOLVE = 32
PRECISION = 1e-10


class Inverse(NamedTuple):
    """What is needed of G, and the logarithm of the determinant of the matrix that it inverts."""

    times: Callable[[np.ndarray], np.ndarray]
    trace: float
    log_determinant: float


def laplacian_measures(matrix: csr_array) -> dict[str, float]:
    """The measures that `spectral_measures` defines, of the connected network with this adjacency matrix."""
    nodes = matrix.shape[0]
    laplacian = diags_array(matrix.sum(axis=1)) - matrix
    if nodes <= SMALL_NODES:
        positive = np.linalg.eigvalsh(laplacian.toarray())[1:]
        return {
            "algebraic_connectivity": positive[0] if nodes > 1 else 0,
            "effective_resistance": nodes * (1 / positive).sum(),
            "log_spanning_trees": np.log(positive).sum() - np.log(nodes),
        }
    grounded = laplacian.tocsr()[:-1, :-1]
    inverse = _sparse_inverse(grounded) or _dense_inverse(grounded)

    def pseudoinverse_times(vector: np.ndarray) -> np.ndarray:
        stop_if_abandoned()
        potentials = np.append(inverse.times((vector - vector.mean())[:-1]), 0)
        return potentials - potentials.mean()

    pseudoinverse = LinearOperator(matrix.shape, pseudoinverse_times, dtype=float)
    [largest], _ = eigsh(pseudoinverse, k=1, tol=PRECISION, v0=np.random.default_rng(0).standard_normal(nodes))
    return {
        "algebraic_connectivity": 1 / largest,
        "effective_resistance": nodes * inverse.trace - inverse.times(np.ones(nodes - 1)).sum(),
        "log_spanning_trees": inverse.log_determinant,
    }


def _sparse_inverse(grounded: csr_array) -> Inverse | None:
    """None if the factors are not sparse enough to be quicker."""
    size = grounded.shape[0]
    if grounded.nnz > (1 + 2 * SPARSE_EDGES_PER_NODE) * size:
        return None
    factors = splu(grounded.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    if factors.nnz > SPARSE_SHARE * size**2:
        return None
    trace = 0.0
    for first in counting(range(0, size, COLUMNS_PER_SOLVE)):
        units = np.eye(size, min(COLUMNS_PER_SOLVE, size - first), -first, order="F")
        trace += factors.solve(units).trace(-first)
        stop_if_abandoned()
    return Inverse(factors.solve, trace, np.log(abs(factors.U.diagonal())).sum())


def _dense_inverse(grounded: csr_array) -> Inverse:
    """With the Cholesky factor C, G is C⁻ᵀ C⁻¹."""
    factor, _ = lapack.dpotrf(grounded.toarray(order="F"), lower=True, overwrite_a=True)
    log_determinant = 2 * np.log(factor.diagonal()).sum()
    root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)

    def times(vector: np.ndarray) -> np.ndarray:
        return blas.dtrmv(root, blas.dtrmv(root, vector, lower=True), lower=True, trans=1)

    return Inverse(times, np.einsum("ij,ij->", root, root), log_determinant)
