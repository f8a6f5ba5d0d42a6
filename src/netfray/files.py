"""Writing files whole or not at all, and the version that stored files carry."""

import errno
import glob
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from netfray.errors import InputError

FORMAT_KEY = "netfray_format"
FORMAT = 1
STAMP = {FORMAT_KEY: str(FORMAT)}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has succeeded."""
    if path.exists() and not path.is_file():  # a pipe or a device
        yield path
        return
    path = path.resolve()
    # A job that outlived a killed workflow may still be writing, so each writer has a scratch file of its own.
    for leftover in path.parent.glob(f".partial-????????.{glob.escape(path.name)}"):
        leftover.unlink(missing_ok=True)
    scratch = path.with_name(f".partial-{os.urandom(4).hex()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(f"{path} could not be written ({os.strerror(error.errno)})") from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def damaged_file(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Around reading a file that netfray stored; `faults` are how its reader fails on one that was cut short."""
    try:
        yield
    except InputError:
        raise
    except faults as error:
        raise InputError(f"{path} is damaged ({error}); delete it and run again") from error


def require_known_format(path: Path, version: str | bytes) -> None:
    if int(version) > FORMAT:
        raise InputError(f"{path} has format {int(version)}; this netfray reads up to {FORMAT}, so upgrade it")


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({**STAMP, **values}, default=lambda numpy_value: numpy_value.tolist()))


def read_json(path: Path) -> dict[str, Any]:
    with damaged_file(path, ValueError):
        values = json.loads(path.read_text())
    require_known_format(path, values.pop(FORMAT_KEY))
    return values
