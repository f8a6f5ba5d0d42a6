"""The page's map as a picture, drawn by matplotlib."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure

from netfray.reports.assessment.results import Assessment
from netfray.reports.maps import style
from netfray.reports.maps.playback import Play, suggested_pairs
from netfray.reports.maps.style import MARKS, State
from netfray.reports.maps.view import View
from netfray.reports.plots import LONGEST_TITLE, save_figure, shortened

WIDTH, TEXT_HEIGHT = 8, 1.4  # inches
POINTS_PER_PIXEL = 0.75
CAPTION_WIDTH = 110  # characters
LEGEND_MARK_AREA = 40  # square points


def save_picture(path: Path, title: str, assessment: Assessment, view: View, play: Play) -> None:
    """Draw the frame with which the page opens."""
    frame, dots = play.frames[play.opening], len(view.nodes)
    figure = Figure((WIDTH, WIDTH / max(1, view.aspect) + TEXT_HEIGHT), dpi=150, layout="constrained")
    axes = figure.subplots()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()

    standing = view.lines[(frame.states[view.lines] < State.FAILED).all(axis=1)]
    faint = {"alpha": style.line_opacity(view.points[view.lines]), "lw": POINTS_PER_PIXEL * style.line_width(dots)}
    _draw_lines(axes, view, standing, color=style.GREY, zorder=0, **faint)
    for state, mark in MARKS.items():
        if frame.counts[state]:
            _draw_dots(
                axes,
                view.points[frame.states == state],
                style.dot_size(dots, state, np.sum(frame.states == State.REMOVED)),
                color=mark.colour,
                marker=mark.matplotlib_marker,
                linewidths=1.2 if state == State.REMOVED else 0,
                label=f"{frame.counts[state]:,} {mark.caption}",
            )
    _draw_lines(axes, view, frame.lost_lines, color=style.VERMILION, lw=2, zorder=0.5, label="lost links")
    if len(frame.lost_lines) <= style.MOST_CROSSES:
        middles = view.points[frame.lost_lines].mean(axis=1)
        _draw_dots(axes, middles, style.CROSS_SIZE, color=style.VERMILION, marker="x", linewidths=2)
    suggested = view.lines_of(suggested_pairs(assessment))
    _draw_lines(axes, view, suggested, color=style.GREEN, lw=1.5, ls="--", label="suggested links")
    ring = style.dot_size(dots) + style.RING_MARGIN
    _draw_dots(axes, view.points[suggested.ravel()], ring, color="none", edgecolors=style.GREEN, linewidths=1.4)

    figure.suptitle(shortened(title, LONGEST_TITLE), parse_math=False)
    caption = textwrap.fill(f"{play.title}. {frame.caption} {view.caption}", CAPTION_WIDTH)
    axes.set_title(caption, fontsize="small", parse_math=False)
    legend = figure.legend(loc="outside lower center", ncols=4, frameon=False)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([LEGEND_MARK_AREA])
    save_figure(figure, path)


def _draw_dots(axes: Axes, points: np.ndarray, size: float, **look: Any) -> None:
    axes.scatter(points.real, points.imag, s=(POINTS_PER_PIXEL * size) ** 2, **look)


def _draw_lines(axes: Axes, view: View, lines: np.ndarray, **look: Any) -> None:
    if len(lines):
        ends = view.points[lines]
        axes.add_collection(LineCollection(list(np.stack([ends.real, ends.imag], axis=-1)), **look))
