"""How a map looks, on the page and as a picture."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

# Okabe and Ito's colours, which colour-blind readers can tell apart. Each state also has a shape of its own.
BLUE, SKY_BLUE, ORANGE, VERMILION, GREEN, BLACK = "#0072B2", "#56B4E9", "#E69F00", "#D55E00", "#009E73", "#1c2329"
PURPLE, GREY = "#CC79A7", "#8a959d"

# The colour of each attack's curve, and the lengths of its dashes and gaps.
CURVES = {
    "search": (BLACK, []),
    "betweenness": (VERMILION, [7, 4]),
    "degree": (SKY_BLUE, []),
    "random": (BLUE, [2, 3]),
}

# A link can be too short to see. So a suggested one has a ring at each end and, among few, a lost one has a cross.
RING_MARGIN, CROSS_SIZE = 6, 12  # pixels
MOST_CROSSES = 20
INK = 100  # in widths of the map: the length of opaque line that it can hold. Chosen by eye, like the sizes below


class State(IntEnum):
    """A later state is drawn over an earlier one."""

    WORKING = 0
    SHORT = 1
    CUT_OFF = 2
    FAILED = 3
    REMOVED = 4


class Mark(NamedTuple):
    caption: str
    colour: str
    bokeh_marker: str
    matplotlib_marker: str
    character: str  # for the page's legend
    scale: float  # relative to a working node


MARKS = {
    State.WORKING: Mark("working", BLUE, "circle", "o", "●", 1),
    State.SHORT: Mark("short of supply", PURPLE, "triangle", "^", "▲", 1.2),
    State.CUT_OFF: Mark("cut off", ORANGE, "square", "s", "■", 0.95),
    State.FAILED: Mark("failed in the cascade", VERMILION, "diamond", "D", "◆", 1.5),
    State.REMOVED: Mark("removed", BLACK, "x", "x", "✕", 1.3),
}


def dot_size(dots: int, state: State = State.WORKING, removed: int = 0) -> float:
    """In pixels: the dots cover about the same share of any map, but removed nodes stand out while they are few."""
    size = MARKS[state].scale * float(np.clip(170 / np.sqrt(dots), 2, 10))
    if state == State.REMOVED:
        return max(size, min(9, 100 / max(1, removed) ** 0.5))
    return size


def line_opacity(ends: np.ndarray) -> float:
    """Of the lines between these (M, 2) points. The longer they are in all, the fainter, so that the dots show."""
    return float(np.clip(INK / max(1, np.abs(np.diff(ends)).sum()), 0.04, 0.7))


def line_width(dots: int) -> float:
    return float(np.clip(dot_size(dots) / 3, 0.6, 1.2))
