"""The models, families and attacks that users write, and name in a config as `module:function`.

Within netfray such a name is spelt `module.function`, which is safe in a path. No built-in name has a dot.
"""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from netfray.errors import InputError

OWN_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*[.:][A-Za-z_]\w*", re.ASCII)
LONGEST_NAME = 64  # a log's name holds two of them, and a file's name may have 255 bytes


def is_own(name: str) -> bool:
    return "." in name or ":" in name


def safe_name(name: str) -> str:
    """Spell `module:function` with a dot. A built-in name stays as it is."""
    if is_own(name) and (not OWN_NAME.fullmatch(name) or len(name) > LONGEST_NAME):
        raise InputError(
            f"{name!r} is not of the form module:function, as in mymodel:build for the file mymodel.py; "
            f"use at most {LONGEST_NAME} letters, digits and underscores"
        )
    return name.replace(":", ".")


def as_written(name: str) -> str:
    """Spell a user's function as a config does."""
    return ":".join(name.rsplit(".", 1))


def own_function(name: str, parameters: list[str]) -> Callable[..., Any]:
    """Import a user's function, and check that it takes these parameters."""
    module_name, _, function_name = safe_name(name).rpartition(".")
    module = _import(module_name)
    function = getattr(module, function_name, None)
    if not callable(function):
        raise InputError(f"the module {module_name} ({module.__file__}) has no function {function_name!r}")
    try:
        inspect.signature(function).bind(*parameters)
    except (TypeError, ValueError) as error:
        raise InputError(f"{as_written(name)} must take ({', '.join(parameters)}): {error}") from None
    return function


def attribute_of(function: Callable[..., Any], key: str, choices: Collection[Any]) -> Any:
    """Read a setting such as `build.loss = "squared"`. The first choice is the default."""
    value = getattr(function, key, next(iter(choices)))
    if value not in list(choices):
        listed = ", ".join(map(repr, choices))
        raise InputError(f"the attribute {key} of {getattr(function, '__name__', function)} is {value!r}; use {listed}")
    return value


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn any error into an InputError that names the user's code, and the line of it that failed."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (Exception, SystemExit) as error:
        package = re.split("[.:]", name)[0]
        lines = [
            f" (line {line} of {frame.f_code.co_filename})"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] == package
        ]
        raise InputError(f"{name} raised {type(error).__name__}: {error}{''.join(lines[-1:])}") from error


def _import(module: str) -> ModuleType:
    """Import an installed module, or one in the working folder. That folder comes last, so it hides no library."""
    folder, package = str(Path.cwd()), module.partition(".")[0]
    if folder not in sys.path:
        sys.path.append(folder)
    found, here = find_spec(package), PathFinder.find_spec(package, [folder])
    if found is None:
        raise InputError(f"there is no module {package!r}: install it, or put {package}.py in {folder}")
    if here and here.origin and not (found.origin and Path(found.origin).resolve() == Path(here.origin).resolve()):
        raise InputError(f"{here.origin} has the name of an installed module; rename it")
    with blaming(module):
        return import_module(module)
