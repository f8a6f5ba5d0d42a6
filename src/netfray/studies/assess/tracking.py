"""What the target `assess` looks like in MLflow: a run with the tests and the page, and one for each group."""

from pathlib import Path
from typing import Any

import pandas as pd

from netfray.studies.assess.comparison import CASE
from netfray.studies.common.runs import Listing, name_key
from netfray.studies.common.tracking import tracked
from netfray.studies.common.views import View

TRACKED_FIGURES = ["eta_squared", "permutation_p_corrected", "kruskal_p_corrected"]
SOURCE = "netfray.studies.assess.stages.compare"


def track_comparison(
    uri: str, study: str, settings: dict[str, Any], tables: dict[str, pd.DataFrame], folder: Path, page: Path
) -> None:
    """In a study without groups, each network gets the run that a group would."""
    scores = tables["scores"]
    unit = "group" if scores.group.notna().any() else "network"
    # The name changes with the groups, so that the view leaves out the runs of those that are gone.
    comparison = f"assess/{name_key(repr(scores[unit].unique().tolist()))}"
    for place, (name, rows) in enumerate(scores.groupby(unit, sort=False)):
        listing = Listing(name, ", ".join(rows.network.unique()), source=SOURCE, comparison=comparison, colour=place)
        parameters = settings | {unit: name, "networks": rows.network.nunique()}
        with tracked(uri, study, f"assess {unit} {name}", parameters, listing) as tracker:
            tracker.log(_mean_scores(rows))

    sizes = {"networks": scores.network.nunique(), "groups": scores.group.nunique()}
    listing = Listing(dataset=", ".join(scores.network.unique()), source=SOURCE)
    with tracked(uri, study, "assess", settings | sizes, listing) as tracker:
        means = _mean_scores(scores)
        tracker.log(means)
        if "tests" in tables:
            tracker.log(_as_metrics(tables["tests"].set_index(CASE)[TRACKED_FIGURES]))
        tracker.attach(page)
        tracker.attach(*(folder / f"{name}.csv" for name in tables), folder="tables")
        tracker.save_views(View(f"robustness by {unit}", comparison, list(means), ["networks"], bars=list(means)))


def _mean_scores(scores: pd.DataFrame) -> dict[str, float]:
    return _as_metrics(scores.groupby(CASE, dropna=False, sort=False).score.mean().to_frame("mean_score"))


def _as_metrics(figures: pd.DataFrame) -> dict[str, float]:
    """Name each figure by its column and its case, such as `eta_squared/degree/0.1`."""
    metrics: dict[str, float] = {}
    for (density, attack), row in figures.iterrows():
        case = attack if pd.isna(density) else f"{attack}/{density:g}"
        metrics |= {f"{name}/{case}": value for name, value in row.items()}
    return metrics
