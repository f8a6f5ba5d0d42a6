"""The error for input that netfray cannot use, and the checks and wording that most functions share."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real

# The flags that switch a keyword off under another name than --no-KEYWORD.
OPPOSITE_FLAGS = {"directed": "--undirected", "recalculate": "--intact"}

MAX_EFFORT = 10_000

_names_flags = False


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and, where there is one, the way out."""


def option(keyword: str, value: object = None) -> str:
    """How the user types an option: `columns=(3, 5)` in Python, and `--columns 3,5` on the command line."""
    if _names_flags:
        return as_flag(keyword, value)
    if value is None:
        return f"{keyword}="
    return f"{keyword}={value!r}"


def as_flag(keyword: str, value: object = None) -> str:
    name = keyword.replace("_", "-")
    if value is None or value is True:
        return f"--{name}"
    if value is False:
        return OPPOSITE_FLAGS.get(keyword, f"--no-{name}")
    if isinstance(value, tuple | list):
        value = ",".join(map(str, value))
    return f"--{name} {shlex.quote(str(value))}"


@contextmanager
def naming_flags() -> Iterator[None]:
    """Make `option` name flags, on every thread, while a command runs."""
    global _names_flags
    _names_flags = True
    try:
        yield
    finally:
        _names_flags = False


def counted(number: int, noun: str) -> str:
    """Such as "1 node" or "1,200 nodes"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def choose[T](kind: str, name: str, choices: Mapping[str, T]) -> T:
    """The entry called `name`, or an error that lists the choices."""
    if not isinstance(name, str) or name not in choices:
        raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    return choices[name]


def require_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_effort(effort: float) -> None:
    if not isinstance(effort, Real) or not 0 < effort <= MAX_EFFORT:
        raise InputError(f"effort must be above 0 and at most {MAX_EFFORT:,}, not {effort!r}")


def require_share(share: float) -> None:
    if not isinstance(share, Real) or not 0 < share <= 1:
        raise InputError(f"share must be above 0 and at most 1, not {share}")
