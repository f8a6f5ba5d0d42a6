"""The study's config. config.yaml holds the defaults and describes each key."""

from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator

from netfray.errors import InputError
from netfray.pipeline.config.keynodes import KeyNodes
from netfray.pipeline.config.networks import Networks, RealNetworks
from netfray.pipeline.config.sections import Count, Section, Training, Whole, names_from, one_of
from netfray.pipeline.config.wiring import Wiring
from netfray.prediction.catalogue import MODELS
from netfray.prediction.fields import ATTRIBUTES
from netfray.prediction.tasks import TASKS


class Runs(Section):
    random: Count
    degree: Count
    betweenness: Count


class Fields(Section):
    width: Annotated[Count, Field(le=20_000)]
    size: Annotated[Count, Field(le=100)]
    attributes: Annotated[list[str], names_from("attribute", ATTRIBUTES)]


class Images(Section):
    side: Annotated[Whole, Field(ge=64, le=2048)]  # PCR halves it six times


class Config(Section):
    study: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
    seed: Annotated[Whole, Field(ge=0)]
    networks: Networks
    real_networks: RealNetworks
    tasks: Annotated[list[str], names_from("task", TASKS)]
    runs: Runs
    held_out_runs: Runs
    fields: Fields
    images: Images
    models: Annotated[list[str], names_from("model", MODELS)]
    training: dict[Annotated[str, one_of("model", MODELS)], Training]
    keynodes: KeyNodes
    wiring: Wiring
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
