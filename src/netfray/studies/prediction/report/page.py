"""The study as one self-contained HTML page."""

from pathlib import Path
from typing import Any

import pandas as pd

from netfray.reports.pages import grid, render_page
from netfray.studies.prediction.report.equal_cost import ALIKE, at_equal_cost
from netfray.studies.prediction.report.errors import over_all_families
from netfray.studies.prediction.report.findings import AGAINST_SIMULATION, findings
from netfray.studies.prediction.report.lineup import Lineup
from netfray.studies.prediction.report.names import GROUP_TITLES, task_title, title
from netfray.studies.prediction.report.ranking import places
from netfray.studies.prediction.report.ranks import ranker_groups


def render_report(tables: dict[str, pd.DataFrame], figures: dict[str, bytes], config: dict[str, Any]) -> str:
    lineup = Lineup.of(config["models"])
    ranked_groups = [models for models in (lineup.intact, lineup.simulating) if len(models) > 1]
    return render_page(
        Path(__file__).with_suffix(".html.jinja"),
        figures,
        filters={"named": title, "task": task_title},
        **tables,
        config=config,
        lineup=lineup,
        findings=findings(tables, lineup),
        overall=over_all_families(tables["errors"]),
        places={model: place for models in ranked_groups for model, place in places(tables["pairs"], models).items()},
        equal_cost=at_equal_cost(tables["error_by_time"]),
        ranker_groups=ranker_groups(lineup),
        grid=grid,
        GROUP_TITLES=GROUP_TITLES,
        AGAINST_SIMULATION=AGAINST_SIMULATION,
        ALIKE=ALIKE,
    )
