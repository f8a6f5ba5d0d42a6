"""All that page.js reads: the charts, the dots with their figures, and the frames to play."""

from typing import Any

import numpy as np

from netfray.reports.assessment.results import Assessment
from netfray.reports.maps.playback import Play, telling_steps
from netfray.reports.maps.style import MARKS, MOST_CROSSES, State, dot_size
from netfray.reports.maps.view import View
from netfray.reports.page.charts import CURVE_POINTS, charts_of
from netfray.reports.wording import Wording

DECIMALS = 6
# Up to this many lines, a node's links vanish with it. More would take too long to draw again at each step.
MOST_CHANGING_LINES = 8_000


def script_data(assessment: Assessment, view: View, plays: list[Play]) -> dict[str, Any]:
    return {
        "charts": charts_of(assessment, view),
        "dots": {
            "x": view.points.real.round(DECIMALS).tolist(),
            "y": view.points.imag.round(DECIMALS).tolist(),
            "labels": [str(label) for label in assessment.net.labels[view.nodes]],
            "figures": _figures(assessment, view.nodes),
        },
        "lines": view.lines.ravel().tolist(),
        "linesChange": len(view.lines) <= MOST_CHANGING_LINES,
        "states": [mark.caption for mark in MARKS.values()],
        "firstLostState": State.FAILED.value,
        "mostCrosses": MOST_CROSSES,
        "plays": [_play(play) for play in plays],
    }


def _figures(assessment: Assessment, nodes: np.ndarray) -> dict[str, list[str]]:
    """What pointing at a node shows: under each heading, a text for each of these nodes."""
    net, wording = assessment.net, Wording.of(assessment)
    figures = {"degree": [f"{degree:,}" for degree in net.degrees[nodes]]}
    if assessment.measure == "served":
        figures["demand"] = [f"{amount:,.6g}" for amount in net.demand[nodes]]
        figures["supply"] = [f"{amount:,.6g}".replace("inf", "unlimited") for amount in net.supply[nodes]]
    lost = assessment.node_failures.set_index("node").lost[nodes]
    steps = np.argsort(assessment.attacks["search"].order)[nodes] + 1
    figures["its loss alone costs"] = [wording.amount(share) for share in lost]
    figures["optimised attack"] = [f"step {step:,}" for step in steps]
    return figures


def _play(play: Play) -> dict[str, Any]:
    """A frame lists only the dots whose state has changed since the frame before."""
    frames, states = [], np.zeros_like(play.frames[0].states)
    for frame in play.frames:
        changed, states = np.flatnonzero(frame.states != states), frame.states
        removed = int(np.sum(states == State.REMOVED))
        frames.append(
            {
                "step": frame.step,
                "caption": frame.caption,
                "counts": frame.counts.tolist(),
                "dots": changed.tolist(),
                "states": states[changed].tolist(),
                "sizes": [round(dot_size(len(states), state, removed), 1) for state in State],
                "lostLines": frame.lost_lines.ravel().tolist(),
            }
        )
    places_of_frames = [frame.step - play.first_step for frame in play.frames]
    places = np.union1d(telling_steps(play.curve, CURVE_POINTS), places_of_frames)
    return {
        "explanation": play.explanation,
        "axis": play.axis,
        "measure": play.measure,
        "curve": {"x": (places + play.first_step).tolist(), "y": play.curve[places].round(DECIMALS).tolist()},
        "frames": frames,
        "opening": play.opening,
    }
