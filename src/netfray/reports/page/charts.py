"""The page's Bokeh charts. page.js finds the parts that it changes by their names.

No text of the user's goes into a chart, where Bokeh would read $$...$$ as TeX.
"""

from typing import Any

import numpy as np
from bokeh.embed import json_item
from bokeh.models import (
    BasicTicker,
    ColumnDataSource,
    DataRange1d,
    NumeralTickFormatter,
    PanTool,
    Range1d,
    ResetTool,
    WheelZoomTool,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.plotting import figure

from netfray.reports.assessment.results import Assessment, NullComparison
from netfray.reports.maps import style
from netfray.reports.maps.playback import collapse_of, suggested_pairs, telling_steps
from netfray.reports.maps.style import MARKS, State
from netfray.reports.maps.view import View
from netfray.reports.wording import Wording, halved_at, null_titles

CURVE_POINTS = 400
# A collapse within this share of the nodes is too narrow to read, and gets a closer view.
NARROW = 0.15
FONT, TEXT_COLOUR, GRID_COLOUR = "system-ui, sans-serif", "#46525b", "#e6eaed"
AXIS_STYLE = {
    "axis_line_color": None,
    "major_tick_line_color": None,
    "minor_tick_line_color": None,
    "axis_label_text_font": FONT,
    "axis_label_text_font_size": "13px",
    "axis_label_text_font_style": "normal",
    "axis_label_text_color": TEXT_COLOUR,
    "major_label_text_font": FONT,
    "major_label_text_font_size": "12px",
    "major_label_text_color": TEXT_COLOUR,
}


def charts_of(assessment: Assessment, view: View) -> dict[str, Any]:
    """Each chart as JSON, by the id of the element that shows it."""
    wording, nodes = Wording.of(assessment), assessment.net.num_nodes
    charts = {"map": _map(assessment, view), "progress": _progress(), "curves": _curves(assessment, wording, nodes)}
    collapse = collapse_of(assessment.attacks["search"].curve)
    if collapse < NARROW * nodes:
        end = max(2 * collapse, halved_at(assessment.attacks["degree"].curve))
        charts["close-up"] = _curves(assessment, wording, end)
        charts["close-up"].xaxis.axis_label = "nodes removed: the start, up close"
    if assessment.null is not None:
        charts["null-scores"] = _null_scores(assessment.null)
    return {name: json_item(chart) for name, chart in charts.items()}


def _map(assessment: Assessment, view: View) -> figure:
    """Links lie on one canvas and nodes on another, the overlay, so that Bokeh can draw the nodes alone."""
    zoom = WheelZoomTool(modifiers={"ctrl": True}, visible=False)
    chart = figure(sizing_mode="stretch_both", match_aspect=True)
    chart.update(outline_line_color=None, min_border=0, toolbar_location="above", lod_threshold=None)
    chart.toolbar.update(
        tools=[PanTool(), zoom, ZoomInTool(), ZoomOutTool(), ResetTool()], logo=None, active_scroll=zoom
    )
    chart.axis.visible = chart.grid.visible = False

    dots, opacity = len(view.nodes), style.line_opacity(view.points[view.lines])
    chart.segment(source=_no_lines("lines"), color=style.GREY, alpha=opacity, line_width=style.line_width(dots))
    chart.segment(source=_no_lines("lost lines"), color=style.VERMILION, line_width=2.5, level="overlay")
    for state, mark in MARKS.items():
        layer = chart.scatter([], [], marker=mark.bokeh_marker, color=mark.colour, name=f"state {state.value}")
        layer.glyph.update(size=style.dot_size(dots, state), line_width=1.5 if state == State.REMOVED else 0)
        layer.level = "overlay"
    crosses = ColumnDataSource({"x": [], "y": []}, name="crosses")
    chart.scatter(
        source=crosses, marker="x", size=style.CROSS_SIZE, color=style.VERMILION, line_width=3, level="overlay"
    )

    ends = view.points[view.lines_of(suggested_pairs(assessment))]
    look: dict[str, Any] = {"line_color": style.GREEN, "line_width": 2, "level": "overlay"}
    (x0, x1), (y0, y1) = ends.T.real, ends.T.imag
    chart.segment(x0, y0, x1, y1, line_dash=[7, 3], name="suggested links", **look)
    ring = style.dot_size(dots) + style.RING_MARGIN
    chart.scatter(ends.real.ravel(), ends.imag.ravel(), size=ring, fill_color=None, name="suggested ends", **look)

    # The ranges follow two hidden corners, and so stay as they are whatever is played.
    corners = chart.scatter([0, view.points.real.max()], [0, view.points.imag.max()], size=0, color=None)
    chart.x_range, chart.y_range = (DataRange1d(renderers=[corners], range_padding=0.06) for _ in "xy")
    return chart


def _no_lines(name: str) -> ColumnDataSource:
    return ColumnDataSource({"x0": [], "y0": [], "x1": [], "y1": []}, name=name)


def _plain_chart(**ranges: Any) -> figure:
    chart = figure(sizing_mode="stretch_both", toolbar_location=None, outline_line_color=None, **ranges)
    chart.toolbar.tools = []
    chart.update(min_border_right=20, min_border_top=14)
    chart.grid.grid_line_color = GRID_COLOUR
    for axis in chart.axis:
        axis.update(**AXIS_STYLE)
    return chart


def _curve_chart(end: int) -> figure:
    chart = _plain_chart(x_range=Range1d(start=0, end=end, name="steps"), y_range=Range1d(start=-0.01, end=1.02))
    chart.xaxis[0].update(formatter=NumeralTickFormatter(format="0,0"), name="step axis")
    chart.yaxis[0].update(formatter=NumeralTickFormatter(format="0%"), name="measure axis")
    chart.xaxis[0].ticker = BasicTicker(min_interval=1, desired_num_ticks=5)
    return chart


def _progress() -> figure:
    """The curve beside the map, with a dot where the slider stands."""
    chart = _curve_chart(1)
    chart.xaxis.major_label_overrides = {-1: "intact"}  # a cascade's round 0 is the loss that sets it off
    whole, so_far, now = (ColumnDataSource({"x": [], "y": []}, name=name) for name in ("whole", "so far", "now"))
    chart.line(source=whole, color=style.GREY, line_width=1.5)
    chart.line(source=so_far, color=style.BLUE, line_width=3)
    chart.scatter(source=now, color=style.BLUE, size=11, line_color="white", level="overlay")
    return chart


def _curves(assessment: Assessment, wording: Wording, end: int) -> figure:
    chart = _curve_chart(end)
    chart.xaxis.axis_label, chart.yaxis.axis_label = "nodes removed", wording.title
    for name, attack in assessment.attacks.items():
        steps = telling_steps(attack.curve[: end + 1], CURVE_POINTS)
        mean, spread, (colour, dash) = attack.curve[steps], attack.curve_std[steps], style.CURVES[name]
        if spread.any():
            chart.varea(steps, np.maximum(mean - spread, 0), np.minimum(mean + spread, 1), color=colour, alpha=0.15)
        chart.line(steps, mean, color=colour, line_dash=dash, line_width=2.2)
    return chart


def _null_scores(null: NullComparison) -> figure:
    titles = [title.replace(", ", ",\n") for title in null_titles(null)]
    chart = _plain_chart(x_range=DataRange1d(start=0), y_range=titles)
    chart.xaxis.axis_label = "robustness"
    chart.xaxis[0].ticker = BasicTicker(desired_num_ticks=4)
    for name, title in zip(null.table.index, titles, strict=True):
        scores = null.null_scores[name].dropna().to_numpy()
        chart.scatter(scores, [title] * len(scores), marker="dash", angle=np.pi / 2, size=18, color=style.GREY)
    observed = null.table.observed.to_numpy()
    chart.scatter(observed, titles, marker="diamond", size=17, color=style.BLUE, line_color="white")
    return chart
