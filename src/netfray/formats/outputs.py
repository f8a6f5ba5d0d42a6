"""The check that files can be written, made before the work on them begins."""

import os
from collections.abc import Iterable
from pathlib import Path

from netfray.errors import InputError
from netfray.formats.sources import files_of

PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")


def check_outputs(*tables: Path | None, plot: Path | None = None, inputs: Iterable[str | Path | None]) -> None:
    """Check the names before the work, so that none of it is lost and no input is overwritten."""
    taken = [file.resolve() for path in inputs if path for file in files_of(path)]
    for path in filter(None, (*tables, plot)):
        if path.resolve() in taken:
            raise InputError(f"{path} is an input or another output of this command; choose another name")
        if not _can_write(path):
            raise InputError(f"{path} cannot be written: name a file in an existing, writable folder")
        taken.append(path.resolve())
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"the plot's name must end in one of {', '.join(PLOT_SUFFIXES)}")


def _can_write(path: Path) -> bool:
    if path.exists():
        return not path.is_dir() and os.access(path, os.W_OK)
    return path.parent.is_dir() and os.access(path.parent, os.W_OK)
