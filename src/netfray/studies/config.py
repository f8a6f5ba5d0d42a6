"""The whole config, with a section for each study. config.yaml holds the defaults and describes each key."""

from typing import Any, Self

from pydantic import ValidationError

from netfray.errors import InputError
from netfray.studies.assess.config import Assess
from netfray.studies.keynodes.config import KeyNodes
from netfray.studies.prediction.config import Prediction
from netfray.studies.wiring.config import Wiring


class Config(Prediction):
    """The keys of the prediction study, which is the default one, lie at the top."""

    keynodes: KeyNodes
    assess: Assess
    wiring: Wiring

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """Validate the values, or raise an InputError about the first fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(_first_fault(error)) from None


def _first_fault(error: ValidationError) -> str:
    # A missing key is mostly the result of another fault, so it is named last.
    fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] not in ("value_error", "missing"):
        cause += f" (found {fault['input']!r})"
    key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
    if key:
        return f"Invalid config at {key}: {cause}"
    return f"Invalid config: {cause}"
