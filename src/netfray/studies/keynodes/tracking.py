"""What the target `keynodes` looks like in MLflow: a run with all scores and the page, and one for each method."""

from pathlib import Path
from typing import Any

import pandas as pd

from netfray.keynodes.problem import OBJECTIVES
from netfray.studies.common.runs import Listing
from netfray.studies.common.tracking import tracked
from netfray.studies.common.views import View

METHODS = "keynodes/methods"  # the comparisons that a run can belong to
TRAININGS = "keynodes/trainings"
RELATIVE_ANC = "validation_anc_over_degree"  # unlike the ANC itself, it is comparable between kinds of network


def track_comparison(uri: str, study: str, settings: dict[str, Any], scores: pd.DataFrame, files: list[Path]) -> None:
    """`scores` has a row for each network and method, and a column for each score."""
    listing = Listing(dataset=", ".join(scores.network.unique()), source="netfray.studies.keynodes.stages.report")
    everything: dict[str, float] = {}
    for place, (method, rows) in enumerate(scores.drop(columns="network").groupby("method", sort=False)):
        by_network = rows.drop(columns="method").set_index("key").stack(future_stack=True).dropna()
        metrics = {f"{name}/{key}": score for (key, name), score in by_network.items()}
        everything |= {f"{metric}/{method}": score for metric, score in metrics.items()}
        own_listing = listing._replace(title=method, comparison=METHODS, colour=place)
        with tracked(uri, study, f"keynodes {method}", settings | {"method": method}, own_listing) as tracker:
            tracker.log(metrics)

    compared = [f"{OBJECTIVES[settings['objective']]}/{key}" for key in scores.key.unique()]
    with tracked(uri, study, "keynodes", settings, listing) as tracker:
        tracker.log(everything)
        tracker.attach(*files)
        tracker.save_views(
            View("key nodes by method", METHODS, compared, bars=compared, sorted_by=f"metrics.`{compared[0]}`"),
            View("DMGCN trainings", TRAININGS, [RELATIVE_ANC, "validation_anc"], lines=[RELATIVE_ANC]),
        )
