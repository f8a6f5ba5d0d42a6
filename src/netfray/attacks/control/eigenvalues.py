"""Which eigenvalues of an intact network occur at least as often as the usual ones, 0 and -1."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from netfray.attacks.control.modular import LEAST_PRIME, PRIME, folded, inverse, product, reduced
from netfray.compute import Word, kernel, stop_if_abandoned
from netfray.networks.adjacency import Adjacency
from netfray.networks.metrics.eigenvalues import component_spectra, spectrum_work
from netfray.networks.network import Network
from netfray.progress import counting

# Relative to the largest eigenvalue; rounding moves equal eigenvalues apart by about 1e-15.
TOLERANCE = 1e-12
# The sum of the cubed sizes of the components. One of 5,000 nodes takes several seconds.
MOST_SPECTRUM_WORK = 5_000**3
SPECTRUM_WORK_PER_VISIT = 25  # so much of it takes as long as Lanczos's method needs for one node or link
# Where the count of distinct eigenvalues is too long to finish, it goes so far. Very symmetric networks have fewer.
FEW_EIGENVALUES = 100
# Up to this degree, floats give a polynomial's whole coefficients to well within COEFFICIENT_TOLERANCE.
HIGHEST_DEGREE = 20
COEFFICIENT_TOLERANCE = 1e-3
# Each costs one more elimination in every run.
MOST_RIVALS = 4


class Eigenvalue(NamedTuple):
    """An eigenvalue as a number modulo a prime. An irrational one is a root there of its minimal polynomial.

    The roots of a minimal polynomial all occur equally often in a matrix of whole numbers, so any of them will do.
    """

    residue: int
    prime: int = PRIME


ZERO, ONE, MINUS_ONE, MINUS_TWO = (Eigenvalue(value % PRIME) for value in (0, 1, -1, -2))


class Rivals(NamedTuple):
    """The unusual eigenvalues to follow along an attack, and where the copies of the most frequent one lie."""

    eigenvalues: tuple[Eigenvalue, ...] = ()
    part_of_node: np.ndarray | None = None  # no edge joins two parts
    copies_in_part: np.ndarray | None = None
    is_complete: bool = True  # False if the network is too large to rule out every other eigenvalue


def usual_eigenvalues(net: Network) -> tuple[Eigenvalue, ...]:
    """The eigenvalues that twins give: nodes with the same neighbours, linked or not. Self-loops add 1 to them."""
    return (ZERO, MINUS_ONE, ONE) if len(net.loops) else (ZERO, MINUS_ONE)


def loop_flags(net: Network) -> np.ndarray:
    has_loop = np.zeros(net.num_nodes, bool)
    has_loop[net.loops] = True
    return has_loop


def spectrum_of(links: Adjacency, has_loop: np.ndarray) -> np.ndarray:
    """All eigenvalues, rising. This takes cubic time."""
    matrix = np.diag(has_loop.astype(float))
    matrix[links.origins, links.targets] = 1
    return np.linalg.eigvalsh(matrix)


def largest_multiplicity(spectrum: np.ndarray) -> int:
    """How often the most frequent of these sorted eigenvalues occurs."""
    return int(np.diff(group_bounds(spectrum)).max())


def group_bounds(spectrum: np.ndarray) -> np.ndarray:
    """Where each run of equal eigenvalues starts, and where the last one ends."""
    gaps = spectrum[1:] - spectrum[:-1] > TOLERANCE * max(1, spectrum[-1])
    return np.concatenate([[True], gaps, [True]]).nonzero()[0]


def find_rivals(net: Network, usual_multiplicities: list[int], num_forced: int, most_visits: float) -> Rivals:
    """Look for an eigenvalue that leads the usual ones, whose multiplicities are given.

    Zero forcing, which found `num_forced` pairs, may show that none can. Most other networks have so many distinct
    eigenvalues that none can. Only the rest need their spectrum. No step takes much longer than `most_visits`.
    """
    lead = max(1, *usual_multiplicities)
    if net.num_nodes - num_forced <= lead:
        return Rivals()
    members, bounds = net.components()
    if len(bounds) == 2 and not len(net.loops) and (net.degrees == 2).all():
        return _in_one_part(net, (), copies=2, is_complete=True)  # a ring has each eigenvalue but ±2 twice

    other_copies = net.num_nodes - sum(usual_multiplicities)
    usual_present = int(np.count_nonzero(usual_multiplicities))
    # With so many distinct eigenvalues, all repeats of the others together make no more than `lead` copies of one.
    enough = other_copies - lead + 1 + usual_present
    visits_to_count = enough * (net.num_nodes + 2 * net.num_edges)
    visits_for_spectrum = spectrum_work(bounds) / SPECTRUM_WORK_PER_VISIT
    may_take_spectrum = spectrum_work(bounds) <= MOST_SPECTRUM_WORK and visits_for_spectrum <= most_visits
    if may_take_spectrum and visits_for_spectrum <= visits_to_count:
        return _rivals_in_spectrum(net, members, bounds, lead)

    most_steps = enough if visits_to_count <= most_visits else min(enough, FEW_EIGENVALUES)
    distinct = count_distinct_eigenvalues(net, most_steps)
    if distinct >= enough:
        return Rivals()
    if may_take_spectrum:
        return _rivals_in_spectrum(net, members, bounds, lead)
    # Line graphs and triangular lattices are led by -2, and Petersen's graph and its kin by 1.
    likely = tuple(eigenvalue for eigenvalue in (MINUS_TWO, ONE) if eigenvalue not in usual_eigenvalues(net))
    if distinct >= most_steps:
        return Rivals(likely, is_complete=False)
    # Some eigenvalue has at least the average number of copies.
    return _in_one_part(net, likely, math.ceil(other_copies / (distinct - usual_present)), is_complete=False)


def _in_one_part(net: Network, followed: tuple[Eigenvalue, ...], copies: int, is_complete: bool) -> Rivals:
    """Some eigenvalue occurs `copies` times, and any removal may take one of them."""
    return Rivals(followed, np.zeros(net.num_nodes, np.int64), np.array([copies]), is_complete)


def count_distinct_eigenvalues(net: Network, enough: int) -> int:
    """The number of distinct eigenvalues, counted no further than `enough`.

    Lanczos's method in exact arithmetic makes one orthogonal vector for each, and then the zero vector.
    """
    has_loop = loop_flags(net)
    vector = np.random.default_rng(0).integers(PRIME, size=net.num_nodes, dtype=np.uint32)
    previous, previous_norm = np.zeros_like(vector), 1
    for count in counting(range(enough)):
        previous_norm = _lanczos_step(*net.successors, has_loop, vector, previous, previous_norm)
        if previous_norm == 0:
            return count
        vector, previous = previous, vector
        stop_if_abandoned()
    return enough


@kernel
def _lanczos_step(
    starts: np.ndarray,
    targets: np.ndarray,
    has_loop: np.ndarray,
    vector: np.ndarray,
    previous: np.ndarray,
    previous_norm: int,
) -> int:
    """Overwrite `previous` with the part of A `vector` that is orthogonal to both. Returns `vector`'s squared norm."""
    image = np.empty_like(vector)
    for node in range(len(vector)):
        total = np.uint64(vector[node] if has_loop[node] else 0)
        for entry in range(starts[node], starts[node + 1]):
            total += vector[targets[entry]]
        image[node] = reduced(total, PRIME)
    norm = _dot(vector, vector)
    along_vector = np.uint32(PRIME - product(_dot(image, vector), inverse(norm, PRIME), PRIME))
    along_previous = np.uint32(PRIME - product(norm, inverse(previous_norm, PRIME), PRIME))
    for node in range(len(vector)):
        previous[node] = reduced(image[node] + along_vector * vector[node] + along_previous * previous[node], PRIME)
    return norm


@kernel
def _dot(first: np.ndarray, second: np.ndarray) -> Word:
    total = np.uint64(0)
    for index in range(len(first)):
        total += folded(first[index] * second[index], PRIME)
    return np.int64(reduced(total, PRIME))


def _rivals_in_spectrum(net: Network, members: np.ndarray, bounds: np.ndarray, lead: int) -> Rivals:
    """The rivals among the components' eigenvalues. Component c is `members[bounds[c]:bounds[c + 1]]`."""
    spectrum = component_spectra(net.successors, loop_flags(net), members, bounds)
    rising = np.argsort(spectrum)
    groups = group_bounds(spectrum[rising])
    values, multiplicities = spectrum[rising[groups[:-1]]], np.diff(groups)
    if multiplicities.max() <= lead:
        return Rivals()

    contending = np.unique(multiplicities[multiplicities >= max(2, lead)])[::-1]
    exact = (eigenvalue for copies in contending for eigenvalue in _as_residues(values[multiplicities == copies]))
    unusual = (eigenvalue for eigenvalue in exact if eigenvalue not in usual_eigenvalues(net))
    components = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    leader = multiplicities.argmax()
    return Rivals(
        tuple(islice(unusual, MOST_RIVALS)),
        part_of_node=components[np.argsort(members)],
        copies_in_part=np.bincount(components[rising[groups[leader] : groups[leader + 1]]], minlength=len(bounds)),
    )


def _as_residues(values: np.ndarray) -> Iterator[Eigenvalue]:
    """One residue for each minimal polynomial of these eigenvalues, which are all those of one multiplicity.

    Together they are the roots of a polynomial with whole coefficients. The irrational ones are passed over if
    they are too many to find it from floats.
    """
    is_whole = np.isclose(values, values.round(), rtol=TOLERANCE, atol=TOLERANCE)
    for value in values[is_whole]:
        yield Eigenvalue(round(value) % PRIME)
    if not 0 < np.count_nonzero(~is_whole) <= HIGHEST_DEGREE:
        return
    coefficients = np.poly(values[~is_whole])
    if abs(coefficients - coefficients.round()).max() > COEFFICIENT_TOLERANCE:
        return
    import sympy

    polynomial = sympy.Poly([round(coefficient) for coefficient in coefficients], sympy.Symbol("x"))
    for factor, _ in polynomial.factor_list()[1]:
        for prime in sympy.primerange(LEAST_PRIME, PRIME + 1):
            if roots := factor.set_modulus(prime).ground_roots():
                yield Eigenvalue(min(int(root) % prime for root in roots), prime)
                break
