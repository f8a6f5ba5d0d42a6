"""Applying a function to every network in a file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from netfray.compute import in_parallel
from netfray.errors import InputError
from netfray.formats.storage import Sample, count_rows, read_networks
from netfray.progress import counting


def for_each_network[R](function: Callable[[int, Sample], R], networks: Path) -> Iterator[R]:
    """Yield `function(position, sample)` for each network in order, computed on the job's cores."""

    def apply(numbered: tuple[int, Sample]) -> R:
        position, sample = numbered
        try:
            return function(position, sample)
        except InputError as error:
            raise InputError(f"{sample.name}: {error}") from error

    return counting(in_parallel(apply, enumerate(read_networks(networks))), count_rows(networks))
