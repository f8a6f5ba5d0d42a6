"""The study's config. config.yaml holds the defaults and describes each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from netfray.errors import InputError, choose
from netfray.networks.bundled import bundled_files
from netfray.networks.formats.reading import FORMATS
from netfray.networks.generators import FAMILIES
from netfray.prediction.catalogue import MODELS
from netfray.prediction.fields import ATTRIBUTES
from netfray.prediction.tasks import TASKS


def _no_flags(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {value}")
    return value


def _names_from(kind: str, choices: dict, least: int = 1) -> AfterValidator:
    def check(names: list[str]) -> list[str]:
        for name in names:
            choose(kind, name, choices)
            if names.count(name) > 1:
                raise ValueError(f"{name!r} is listed twice")
        if len(names) < least:
            raise ValueError(f"choose at least one from {', '.join(choices)}")
        return names

    return AfterValidator(check)


def _one_of(kind: str, choices: dict) -> AfterValidator:
    return AfterValidator(lambda name: choose(kind, name, choices) and name)


def _rising(nodes: tuple[int, int]) -> tuple[int, int]:
    if nodes[0] > nodes[1]:
        raise ValueError(f"expected [fewest, most], not {list(nodes)}")
    return nodes


Whole = Annotated[int, BeforeValidator(_no_flags)]
Count = Annotated[Whole, Field(ge=1, le=1_000_000)]
# From 20 nodes on, the 21 points are distinct removals.
Nodes = Annotated[Whole, Field(ge=20, le=20_000)]
NodeRange = Annotated[tuple[Nodes, Nodes], AfterValidator(_rising)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            raise ValueError(f"expected a mapping with the keys {', '.join(cls.model_fields)}")
        for key in values:
            choose("key", key, cls.model_fields)
        return values


class Networks(Section):
    families: Annotated[list[str], _names_from("family", FAMILIES)]
    nodes: NodeRange
    nodes_by_family: dict[Annotated[str, _one_of("family", FAMILIES)], NodeRange]
    spacing: Literal["uniform", "log"]
    train: Count
    validation: Count
    test: Annotated[Count, Field(ge=2)]


class NetworkFile(Section):
    path: Path
    split: Literal["train", "validation", "test"] = "test"
    directed: bool | None = None
    format: Annotated[str, _one_of("format", FORMATS)] | None = None
    header: bool | None = None
    columns: tuple[str, str] | None = None
    delimiter: str | None = None
    comments: bool | None = None
    encoding: str = "utf-8"
    part: str | None = None

    @field_validator("path")
    @classmethod
    def _exists(cls, path: Path) -> Path:
        if not path.expanduser().exists():
            raise ValueError(f"there is no file or folder {str(path)!r}")
        return path.expanduser()


class RealNetworks(Section):
    bundled: Annotated[list[str], _names_from("bundled network", bundled_files(), least=0)]
    files: list[Annotated[NetworkFile, BeforeValidator(lambda it: {"path": it} if isinstance(it, str) else it)]]

    @field_validator("files")
    @classmethod
    def _each_once(cls, files: list[NetworkFile]) -> list[NetworkFile]:
        """So that no network is both trained and tested on."""
        paths = [file.path.resolve() for file in files]
        for file, path in zip(files, paths, strict=True):
            if paths.count(path) > 1 or any(folder in paths for folder in path.parents):
                raise ValueError(f"{str(file.path)!r} is listed twice, or lies in a listed folder")
        return files


class Runs(Section):
    random: Count
    degree: Count
    betweenness: Count


class Fields(Section):
    width: Annotated[Count, Field(le=20_000)]
    size: Annotated[Count, Field(le=100)]
    attributes: Annotated[list[str], _names_from("attribute", ATTRIBUTES)]


class Images(Section):
    side: Annotated[Whole, Field(ge=64, le=2048)]  # PCR halves it six times


class Training(Section):
    epochs: Count
    learning_rate: Annotated[float, BeforeValidator(_no_flags), Field(gt=0, allow_inf_nan=False)]
    batch_size: Count
    patience: Count


class Config(Section):
    study: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
    seed: Annotated[Whole, Field(ge=0)]
    networks: Networks
    real_networks: RealNetworks
    tasks: Annotated[list[str], _names_from("task", TASKS)]
    runs: Runs
    held_out_runs: Runs
    fields: Fields
    images: Images
    models: Annotated[list[str], _names_from("model", MODELS)]
    training: dict[Annotated[str, _one_of("model", MODELS)], Training]
    tracking_uri: Annotated[str, Field(min_length=1)]

    @field_validator("training")
    @classmethod
    def _covers_the_models(cls, training: dict[str, Training], info: ValidationInfo) -> dict[str, Training]:
        for model in info.data.get("models", []):
            if model not in training:
                raise ValueError(f"{model} needs an entry with the keys {', '.join(Training.model_fields)}")
        return training

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """The config, or an error about its first fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
            key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["type"] not in ("value_error", "missing"):
                cause += f" (found {fault['input']!r})"
            raise InputError(f"Invalid config{f' at {key}' if key else ''}: {cause}") from None
