"""The parts of the config that several studies share."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from netfray.formats.entries import Subject
from netfray.settings import Count, Positive, Section, Whole

FEWEST_NODES = 20  # from here on, the 21 points of a curve are distinct removals
MOST_NODES = 20_000
MOST_JOBS_PER_GPU = 16


def _rising(nodes: tuple[int, int]) -> tuple[int, int]:
    if nodes[0] > nodes[1]:
        raise ValueError(f"expected [fewest, most], not {list(nodes)}")
    return nodes


def _known_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]+)?", device):
        raise ValueError(f"unknown device {device!r}; choose from auto, cpu, cuda, or one card such as cuda:1")
    return device


Nodes = Annotated[Whole, Field(ge=FEWEST_NODES, le=MOST_NODES)]
NodeRange = Annotated[tuple[Nodes, Nodes], AfterValidator(_rising)]


class SubjectWithRoles(Subject):
    """A network, and the columns that the objective `served` and the betweenness attack use."""

    demand: str | None = None
    supply: str | None = None
    length: str | None = None
    strength: str | None = None


class Training(Section):
    epochs: Count
    learning_rate: Positive
    batch_size: Count
    patience: Count


class Study(Section):
    """The keys that all targets share."""

    # A number is refused, since it may have lost its spelling and would then name another study's folder.
    study: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", strict=True)]
    seed: Annotated[Whole, Field(ge=0)]
    device: Annotated[str, AfterValidator(_known_device)]
    jobs_per_gpu: Annotated[Count, Field(le=MOST_JOBS_PER_GPU)]
    gpu_partition: Annotated[str, Field(min_length=1)] | None
    tracking_uri: Annotated[str, Field(min_length=1)]
