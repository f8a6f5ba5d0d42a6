"""The files that a command writes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from netfray.errors import InputError
from netfray.files import replacing
from netfray.formats.sources import files_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
MOST_PLOTTED_NETWORKS = 10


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


def require_room_in(plot: Path | None, networks: int) -> None:
    if plot and networks > MOST_PLOTTED_NETWORKS:
        raise InputError(f"--plot draws up to {MOST_PLOTTED_NETWORKS} networks; choose one with --part")


def draw(
    plot: Path,
    curves: dict[tuple[str, str], pd.DataFrame],
    measures: list[str],
    zoom: bool = False,
    by_cost: bool = False,
) -> None:
    """A panel per measure, and a line per (network, attack)."""
    from netfray.reports.plots import attack_figure  # matplotlib takes 0.3 s to import

    save_figure(attack_figure(curves, measures, zoom, by_cost), plot)


def draw_sweep(plot: Path, network: str, sweep: pd.DataFrame) -> None:
    from netfray.reports.plots import sweep_figure

    save_figure(sweep_figure(network, sweep), plot)


def save_figure(figure: "Figure", plot: Path) -> None:
    with replacing(plot) as scratch:
        figure.savefig(scratch, format=plot.suffix[1:].lower())
