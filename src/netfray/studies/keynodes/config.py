"""The config of the target `keynodes`."""

from typing import Annotated

from pydantic import Field, field_validator

from netfray.errors import MAX_EFFORT
from netfray.keynodes.problem import OBJECTIVES
from netfray.settings import Count, PathAlone, Positive, Section, one_of
from netfray.studies.common.config import NodeRange, SubjectWithRoles, Training

MOST_LOOK_ALIKE_NODES = 1_000  # training attacks each look-alike to its end, many times over


class LookAlikes(Section):
    count: Count
    nodes: NodeRange

    @field_validator("nodes")
    @classmethod
    def _small(cls, nodes: tuple[int, int]) -> tuple[int, int]:
        if nodes[1] > MOST_LOOK_ALIKE_NODES:
            raise ValueError(f"look-alikes have at most {MOST_LOOK_ALIKE_NODES:,} nodes")
        return nodes


class KeyNodes(Section):
    networks: Annotated[list[Annotated[SubjectWithRoles, PathAlone]], Field(min_length=1)]
    objective: Annotated[str, one_of("objective", OBJECTIVES)]
    effort: Annotated[Positive, Field(le=MAX_EFFORT)]
    look_alikes: LookAlikes
    training: Training
