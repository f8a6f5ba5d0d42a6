"""PageRank and eigenvector centrality, restartable from an earlier answer and local to each component."""

import numpy as np

from netfray.compute import kernel

DAMPING = 0.85
# Well under the tolerance for ties.
PRECISION = 1e-12
KRYLOV_STEPS = 16


@kernel
def pagerank(starts: np.ndarray, targets: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """The solution of x = 1 + damping * (x spread evenly along links out).

    Divided by its sum, it is PageRank with dangling nodes that jump anywhere.
    """
    nodes = len(guess)
    ranks, residue = guess.copy(), 1 - guess
    for node in range(nodes):
        for entry in range(starts[node], starts[node + 1]):
            residue[targets[entry]] += DAMPING * ranks[node] / (starts[node + 1] - starts[node])
    # Gauss-Seidel by pushing: `residue` stays the equation's error at each node.
    settled = False
    while not settled:
        settled = True
        for node in range(nodes):
            change, residue[node] = residue[node], 0.0
            ranks[node] += change
            settled &= abs(change) <= PRECISION * ranks[node]
            spread = DAMPING * change / (starts[node + 1] - starts[node])
            for entry in range(starts[node], starts[node + 1]):
                residue[targets[entry]] += spread
    return ranks


@kernel
def leading_eigenpairs(
    starts: np.ndarray, targets: np.ndarray, bounds: np.ndarray, guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Per node, its component's spectral radius and its entry in that eigenvector, scaled to a maximum of 1.

    Component c is the nodes `bounds[c]:bounds[c + 1]`. Each is solved by restarted Lanczos iteration.
    """
    radii, vectors = np.zeros(len(guess)), np.ones(len(guess))
    for component in range(len(bounds) - 1):
        first, size = bounds[component], bounds[component + 1] - bounds[component]
        if size == 1:
            continue
        basis, vector = np.empty((KRYLOV_STEPS + 1, size)), guess[first : first + size] + 1e-6
        radius, error = 1.0, np.inf
        while error > PRECISION * radius:
            basis[0] = vector / np.sqrt(vector @ vector)
            tridiagonal, steps, spill = np.zeros((KRYLOV_STEPS + 1, KRYLOV_STEPS + 1)), 0, np.inf
            while steps < KRYLOV_STEPS and spill > PRECISION:
                current, product = basis[steps], basis[steps + 1]
                for node in range(size):
                    total = 0.0
                    for entry in range(starts[first + node], starts[first + node + 1]):
                        total += current[np.uint32(targets[entry] - first)]
                    product[node] = total
                tridiagonal[steps, steps] = current @ product
                steps += 1
                for _ in range(2):  # one pass loses orthogonality near convergence
                    product -= (basis[:steps] @ product) @ basis[:steps]
                spill = tridiagonal[steps, steps - 1] = tridiagonal[steps - 1, steps] = np.sqrt(product @ product)
                product /= spill
            values, mixes = np.linalg.eigh(tridiagonal[:steps, :steps])
            radius, error = values[-1], abs(spill * mixes[-1, -1])
            vector = np.abs(mixes[:, -1].copy() @ basis[:steps])
        radii[first : first + size], vectors[first : first + size] = radius, vector / vector.max()
    return radii, vectors
