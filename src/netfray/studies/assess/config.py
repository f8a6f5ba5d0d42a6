"""The config of the target `assess`."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from netfray.reports.assessment.curves import ATTACKS
from netfray.settings import PathAlone, Positive, Section, Whole, each_once, existing, names_from
from netfray.studies.assess.records import PARTS
from netfray.studies.common.config import SubjectWithRoles

BY_FOLDER = "folders"
MOST_DENSITIES = 50
MOST_EFFORT = 100
FEWEST_PERMUTATIONS, MOST_PERMUTATIONS = 99, 100_000  # with the fewest, the least p-value is 0.01


class Networks(SubjectWithRoles):
    """One network, or a folder or a stack of them."""

    group: Annotated[str, Field(min_length=1)] | None = None
    position: tuple[str, str] | None = None


class Assess(Section):
    networks: Annotated[list[Annotated[Networks, PathAlone]], Field(min_length=1)]
    groups: str | None
    group_column: str | None
    densities: Annotated[list[Annotated[Positive, Field(le=1)]], Field(max_length=MOST_DENSITIES)]
    attacks: Annotated[list[str], names_from("attack", ATTACKS)]
    parts: Annotated[list[str], names_from("part", PARTS, least=0)]
    effort: Annotated[Positive, Field(le=MOST_EFFORT)]
    permutations: Annotated[Whole, Field(ge=FEWEST_PERMUTATIONS, le=MOST_PERMUTATIONS)]
    pages: list[str] | bool

    @field_validator("groups")
    @classmethod
    def _folders_or_table(cls, groups: str | None) -> str | None:
        if groups is None or groups == BY_FOLDER:
            return groups
        advice = f"name a table, or write `{BY_FOLDER}` to take the groups from the folders' names"
        try:
            table = existing(groups)
        except ValueError as error:
            raise ValueError(f"{error}; {advice}") from None
        if table.is_dir():
            raise ValueError(f"{groups!r} is a folder; {advice}")
        return str(table)

    @field_validator("densities")
    @classmethod
    def _rising(cls, densities: list[float]) -> list[float]:
        each_once([f"{density:g}" for density in densities])
        return sorted(densities)

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if self.group_column is not None and self.groups in (None, BY_FOLDER):
            raise ValueError("group_column is a column of a table; name that table with `groups`")
        for entry in self.networks:
            if self.densities and (entry.density is not None or entry.threshold is not None):
                raise ValueError(f"`densities` applies to every network, so {entry.path} takes no density or threshold")
        return self
