"""The files that a command writes."""

from pathlib import Path

import pandas as pd

from netfray.errors import InputError

MOST_PLOTTED_NETWORKS = 10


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
    from netfray.reports.plots import attack_figure, save_figure  # matplotlib takes 0.3 s to import

    save_figure(attack_figure(curves, measures, zoom, by_cost), plot)


def draw_sweep(plot: Path, network: str, sweep: pd.DataFrame) -> None:
    from netfray.reports.plots import save_figure, sweep_figure

    save_figure(sweep_figure(network, sweep), plot)
