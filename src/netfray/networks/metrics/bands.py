"""The largest eigenvalues of long, thin networks, such as paths, rings and ladders.

Those eigenvalues lie so close together that a method which only multiplies by the adjacency matrix A needs about N
steps. But in a good order of the nodes, A is a narrow band, and (sI - A) y = x is solved in linear time. For a shift s
just above the largest eigenvalue, a few such solves single out its eigenvector.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from netfray.compute import stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.networks.labels import places_in

# A band of width w takes some N w² operations, and multiplying takes some N / w steps of N. So a band counts as narrow
# while w³ is at most so many times N. On strips of a lattice, the two methods then take about as long.
WIDTH_CUBED_PER_NODE = 100
MOST_BAND_ENTRIES = 25_000_000  # 200 MB, and as much again for the factor
# A shift stays above the largest eigenvalue by this share of it, so that rounding cannot make sI - A singular.
MARGIN = 1e-13
LEAST_ENTRY = 1e-100


class Band(NamedTuple):
    """A network's negated adjacency matrix, with node v in row `rows[v]`."""

    rows: np.ndarray
    diagonals: np.ndarray  # the main one and those below it, as LAPACK stores them
    largest_degree: int

    @classmethod
    def if_narrow(cls, links: Adjacency) -> Self | None:
        """The band in the order of Cuthill and McKee, or None if that is too wide to be worth factorising."""
        nodes, largest_degree = links.num_nodes, int(links.degrees.max())
        widest = min((WIDTH_CUBED_PER_NODE * nodes) ** (1 / 3), MOST_BAND_ENTRIES / nodes)
        if largest_degree > 2 * widest:  # SciPy would sort a hub's neighbours in quadratic time
            return None
        pattern = csr_array((np.ones(len(links.targets), bool), links.targets, links.starts), shape=(nodes, nodes))
        rows = places_in(reverse_cuthill_mckee(pattern, symmetric_mode=True))
        first_rows, second_rows = rows[links.origins], rows[links.targets]
        distances = abs(first_rows.astype(np.int64) - second_rows)
        width = int(distances.max(initial=0))
        if width > widest:
            return None
        diagonals = np.zeros((width + 1, nodes), order="F")
        diagonals[distances, np.minimum(first_rows, second_rows)] = -1
        return cls(rows, diagonals, largest_degree)

    def solver(self, shift: float) -> Callable[[np.ndarray], np.ndarray]:
        """The function that solves (sI - A) y = x for y. No eigenvalue may exceed `shift`."""
        self.diagonals[0] = shift * (1 + MARGIN)
        factor = cholesky_banded(self.diagonals, lower=True, check_finite=False)
        nodes = places_in(self.rows)
        return lambda vector: cho_solve_banded((factor, True), vector[nodes], check_finite=False)[self.rows]

    def leading_eigenpair(self) -> tuple[float, np.ndarray]:
        """The spectral radius, and its eigenvector with a maximum of 1, by Noda's iteration.

        After a solve with a positive x, no eigenvalue exceeds s - min(x / y), which is the next shift. The shifts fall
        to the spectral radius, and in the end each doubles the correct digits.
        """
        bound, vector = float(self.largest_degree), np.ones(len(self.rows))
        while True:
            solution = self.solver(bound)(vector)
            next_bound = bound * (1 + MARGIN) - (vector / solution).min()
            # Far from where the eigenvector is concentrated, its entries would underflow.
            vector = np.maximum(solution / solution.max(), LEAST_ENTRY)
            if next_bound > bound * (1 - MARGIN):
                return next_bound, vector
            bound = next_bound
            stop_if_abandoned()
