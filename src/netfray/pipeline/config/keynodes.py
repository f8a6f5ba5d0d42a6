"""The config of the target `keynodes`."""

from typing import Annotated

from pydantic import Field, field_validator

from netfray.errors import choose
from netfray.networks.bundled import PREFIX, bundled_files
from netfray.pipeline.config.networks import PathAlone, Reading
from netfray.pipeline.config.sections import Count, NodeRange, Positive, Section, Training, existing


class Subject(Reading):
    path: str

    @field_validator("path")
    @classmethod
    def _exists(cls, path: str) -> str:
        if not path.startswith(PREFIX):
            return str(existing(path))
        choose("bundled network", path.removeprefix(PREFIX), bundled_files())
        return path


class LookAlikes(Section):
    count: Count
    nodes: NodeRange


class KeyNodes(Section):
    networks: Annotated[list[Annotated[Subject, PathAlone]], Field(min_length=1)]
    objective: str
    effort: Positive
    look_alikes: LookAlikes
    training: Training
