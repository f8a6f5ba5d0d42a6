"""PageRank and eigenvector centrality. Both can start from an earlier answer, and are local to each component."""

import numpy as np

from netfray.compute import inlined, kernel, stop_if_abandoned
from netfray.networks.adjacency import Adjacency

DAMPING = 0.85
PRECISION = 1e-12  # well under the tolerance for ties
ROUNDING_PER_TERM = 1e-16  # the sum at a large hub is no more exact than this, times its number of terms
# Added to a guess, which may be zero just where the eigenvector is not.
LEAST_GUESS = 1e-6
# Most components settle in a few short runs. Chains and lattices converge slowly, so each run is half as long again.
FIRST_LANCZOS_STEPS, MOST_LANCZOS_STEPS = 16, 512
SHORT_RUNS = 6  # about 300 steps in all, which take as long as factorising a narrow band
MOST_BASIS_ENTRIES = 50_000_000  # 400 MB


@kernel
def pagerank(
    starts: np.ndarray, targets: np.ndarray, guess: np.ndarray, strengths: np.ndarray | None = None
) -> np.ndarray:
    """Solve x = 1 + damping * (x spread along the links out, evenly or by their `strengths`, one per entry).

    Divided by its sum, the solution is PageRank with dangling nodes that jump anywhere. The method is Gauss-Seidel:
    `errors` always holds the equation's error at each node, and a node that corrects its own pushes it on.
    """
    nodes = len(guess)
    out_strengths = np.empty(nodes)
    for node in range(nodes):
        if strengths is None:
            out_strengths[node] = starts[node + 1] - starts[node]
        else:
            out_strengths[node] = strengths[starts[node] : starts[node + 1]].sum()
    ranks, errors = guess.copy(), 1 - guess
    for node in range(nodes):
        spread = DAMPING * ranks[node] / out_strengths[node]
        for entry in range(starts[node], starts[node + 1]):
            errors[targets[entry]] += spread if strengths is None else spread * strengths[entry]
    settled = False
    while not settled:
        settled = True
        for node in range(nodes):
            change, errors[node] = errors[node], 0.0
            ranks[node] += change
            settled &= abs(change) <= PRECISION * ranks[node]
            spread = DAMPING * change / out_strengths[node]
            for entry in range(starts[node], starts[node + 1]):
                errors[targets[entry]] += spread if strengths is None else spread * strengths[entry]
    return ranks


def leading_eigenpairs(links: Adjacency, bounds: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per node, its component's spectral radius and its entry in that eigenvector, scaled to a maximum of 1.

    Component c is the nodes `bounds[c]:bounds[c + 1]`. Each is solved by Lanczos iteration, restarted from its own
    answer until that needs only one step, which shows that it is an eigenvector.
    """
    radii, vectors, unsettled = _settle_in_short_runs(*links, bounds, guess)
    for component in unsettled:
        first, end = bounds[component : component + 2]
        radii[first:end], vectors[first:end] = _settle_slow_component(links, first, vectors[first:end])
    return radii, vectors


@kernel
def _settle_in_short_runs(
    starts: np.ndarray, targets: np.ndarray, bounds: np.ndarray, guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The radii and vectors after at most SHORT_RUNS runs, and the components that have not settled by then."""
    radii, vectors = np.zeros(len(guess)), np.ones(len(guess))
    unsettled, num_unsettled = np.empty(len(bounds), np.int64), 0
    for component in range(len(bounds) - 1):
        first, end = bounds[component], bounds[component + 1]
        if end - first == 1:
            continue
        vector, most_steps = guess[first:end] + LEAST_GUESS, FIRST_LANCZOS_STEPS
        for _ in range(SHORT_RUNS):
            radius, vector, steps = _lanczos(starts, targets, first, vector, most_steps)
            if steps == 1:
                break
            most_steps = _longer_run(most_steps, len(vector))
        if steps != 1:
            unsettled[num_unsettled] = component
            num_unsettled += 1
        radii[first:end], vectors[first:end] = radius, vector / vector.max()
    return radii, vectors, unsettled[:num_unsettled]


def _settle_slow_component(links: Adjacency, first: int, vector: np.ndarray) -> tuple[float, np.ndarray]:
    """Lanczos iteration needs about as many steps as a component is long, so a long, thin one is factorised instead."""
    from netfray.networks.metrics.bands import Band

    component = links.among(np.arange(first, first + len(vector)))
    if band := Band.if_narrow(component):
        return band.leading_eigenpair()
    most_steps, steps = FIRST_LANCZOS_STEPS, 0
    for _ in range(SHORT_RUNS):
        most_steps = _longer_run(most_steps, len(vector))
    while steps != 1:
        radius, vector, steps = _lanczos(*component, 0, vector, most_steps)
        most_steps = _longer_run(most_steps, len(vector))
        stop_if_abandoned()
    return radius, vector / vector.max()


@kernel
def _longer_run(steps: int, nodes: int) -> int:
    return max(steps, min(steps * 3 // 2, MOST_LANCZOS_STEPS, MOST_BASIS_ENTRIES // nodes))


@kernel
def _lanczos(
    starts: np.ndarray, targets: np.ndarray, first: int, start: np.ndarray, most_steps: int
) -> tuple[float, np.ndarray, int]:
    """One run on the component that begins at node `first`: its best eigenvalue and vector, and the steps taken."""
    size = len(start)
    precision = PRECISION + size * ROUNDING_PER_TERM
    most_steps = min(most_steps, size)
    basis, tridiagonal = np.empty((most_steps + 1, size)), np.zeros((most_steps + 1, most_steps + 1))
    basis[0] = start / np.sqrt(start @ start)
    steps, residual = 0, np.inf
    while steps < most_steps and residual > precision * tridiagonal[0, 0]:
        current, product = basis[steps], basis[steps + 1]
        _multiply(starts, targets, first, current, product)
        tridiagonal[steps, steps] = current @ product
        # Besides the last two vectors, project out the start: it lies near the answer, where rounding errors grow.
        for earlier in (steps, max(0, steps - 1), 0):
            overlap = basis[earlier] @ product
            for node in range(size):
                product[node] -= overlap * basis[earlier, node]
        steps += 1
        residual = tridiagonal[steps, steps - 1] = tridiagonal[steps - 1, steps] = np.sqrt(product @ product)
        product /= residual
    values, coefficients = np.linalg.eigh(tridiagonal[:steps, :steps])
    return values[-1], np.abs(coefficients[:, -1].copy() @ basis[:steps]), steps


@inlined
def _multiply(starts: np.ndarray, targets: np.ndarray, first: int, vector: np.ndarray, product: np.ndarray) -> None:
    """Multiply `vector` by the adjacency matrix of the component that begins at node `first`."""
    for node in range(len(vector)):
        total = 0.0
        for entry in range(starts[first + node], starts[first + node + 1]):
            total += vector[np.uint32(targets[entry] - first)]
        product[node] = total
