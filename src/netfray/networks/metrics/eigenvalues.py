"""All eigenvalues of a network's adjacency matrix. They are those of its components, so each is solved apart."""

import numpy as np

from netfray.compute import stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.progress import Progress

# Small components of one size are solved together, in stacks of matrices with about so many entries.
STACK_ENTRIES = 1_000_000


def spectrum_work(bounds: np.ndarray) -> float:
    """The time of a spectrum grows with the sum of the cubed sizes of the components."""
    return float((np.diff(bounds).astype(float) ** 3).sum())


def component_spectra(links: Adjacency, has_loop: np.ndarray, members: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Component c is `members[bounds[c]:bounds[c + 1]]`, and its rising eigenvalues stand in the same places."""
    sizes, spectra = np.diff(bounds), np.empty(len(members))
    progress = Progress(spectrum_work(bounds))
    for size in np.unique(sizes).tolist():
        firsts, per_stack = bounds[:-1][sizes == size], max(1, STACK_ENTRIES // size**2)
        for stacked in np.split(firsts, range(per_stack, len(firsts), per_stack)):
            places = stacked[:, None] + np.arange(size)
            spectra[places] = np.linalg.eigvalsh(_stack(links, has_loop, members[places]))
            progress.advance(len(stacked) * size**3)
            stop_if_abandoned()
    return spectra


def _stack(links: Adjacency, has_loop: np.ndarray, components: np.ndarray) -> np.ndarray:
    """The (K, n, n) adjacency matrices of (K, n) nodes."""
    count, size = components.shape
    part, rows = links.among(components.ravel()), np.zeros((count * size, size))
    rows[part.origins, part.targets % size] = 1
    matrices = rows.reshape(count, size, size)
    matrices[:, np.arange(size), np.arange(size)] = has_loop[components]
    return matrices
