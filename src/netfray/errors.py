"""The error for input that netfray cannot use, and the checks that most functions share."""

from collections.abc import Mapping
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and, where there is one, the way out."""


def choose[T](kind: str, name: str, choices: Mapping[str, T]) -> T:
    """The entry called `name`, or an error that lists the choices."""
    if not isinstance(name, str) or name not in choices:
        raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    return choices[name]


def require_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
