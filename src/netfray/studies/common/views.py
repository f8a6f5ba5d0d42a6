"""Saved views of MLflow's list of runs.

By itself the list shows no metric, and no setting of an experiment changes that. But its Share button saves the
page's state as JSON in a tag of the experiment, and a link can name that tag. This module writes the same JSON, as
the pages of MLflow 3.10 read it.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from netfray.studies.common.runs import name_key

VIEW_TAG_PREFIX = "mlflow.sharedViewState."
COMPARISON_TAG = "netfray.comparison"  # a view shows the runs in which this tag has a certain value
MOST_METRICS = 12  # as columns and as bar charts; a tag holds 5,000 characters
CHART_HEIGHT = 420  # pixels
SECTION = "comparison"  # the id of the section of charts that comes first


class View(NamedTuple):
    """Some runs side by side: in charts if there are any, and else in a table."""

    title: str
    comparison: str  # the value of the runs' COMPARISON_TAG, in which % stands for any text
    metrics: Sequence[str]  # the table's columns
    parameters: Sequence[str] = ()  # further columns
    lines: Sequence[str] = ()  # the metrics that are charted by epoch
    bars: Sequence[str] = ()  # the metrics that are charted as a bar for each run
    sorted_by: str = "attributes.start_time"  # in rising order
    averaged_by: str | None = None  # a parameter; the runs that agree in it are shown as their mean

    @property
    def tag(self) -> str:
        return VIEW_TAG_PREFIX + name_key(self.title)

    def route(self, experiment: str) -> str:
        """The part of the view's address that follows the server's."""
        mode = "CHART" if self.lines or self.bars else "TABLE"
        return f"#/experiments/{experiment}/runs?viewStateShareKey={name_key(self.title)}&compareRunsMode={mode}"

    def state(self) -> str:
        """The value of the view's tag."""
        columns = ["attributes.`Dataset`", "attributes.`Source`"]
        columns += [f"metrics.`{metric}`" for metric in self.metrics[:MOST_METRICS]]
        columns += [f"params.`{parameter}`" for parameter in self.parameters]
        charts = [_chart("LINE", metric) for metric in self.lines]
        charts += [_chart("BAR", metric) for metric in self.bars[:MOST_METRICS]]
        state = {
            "searchFilter": f"tags.`{COMPARISON_TAG}` LIKE '{self.comparison}'",
            "orderByKey": self.sorted_by,
            "orderByAsc": True,
            "startTime": "ALL",
            "lifecycleFilter": "Active",
            "datasetsFilter": [],
            "modelVersionFilter": "All Runs",
            "selectedColumns": columns,
            "runsExpanded": {},
            "runsPinned": [],
            "runsHidden": [],
            "runsVisibilityMap": {},
            "runsHiddenMode": "SHOW_ALL",  # otherwise the charts show ten runs
            "groupsExpanded": {},
            "useGroupedValuesInCharts": True,
            "hideEmptyCharts": True,
            "autoRefreshEnabled": True,
            "globalLineChartConfig": {"xAxisKey": "step", "lineSmoothness": 0, "selectedXAxisMetricKey": ""},
        }
        if charts:
            section = {"uuid": SECTION, "name": self.title, "display": True, "isReordered": True}
            section |= {"columns": 2, "cardHeight": CHART_HEIGHT}
            state |= {"compareRunCharts": charts, "compareRunSections": [section], "isAccordionReordered": True}
        if self.averaged_by:
            keys = [{"mode": "param", "groupByData": self.averaged_by}]
            state["groupBy"] = {"aggregateFunction": "average", "groupByKeys": keys}
        return json.dumps(state, separators=(",", ":"))


def _chart(kind: str, metric: str) -> dict[str, str | int]:
    chart = {"uuid": name_key(kind + metric), "type": kind, "metricKey": metric, "metricSectionId": SECTION}
    return {**chart, "lineSmoothness": 0}
