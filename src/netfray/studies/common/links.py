"""The links into MLflow that the workflow prints when it ends."""

import re
import shlex

from netfray.studies.common.runs import saved_records
from netfray.studies.common.views import View

DEFAULT_STORE = "sqlite:///mlflow.db"
LOCAL_SERVER = "http://127.0.0.1:5000"  # where `mlflow ui` listens
LINKS_PER_STUDY = 2  # the experiment's description links to all views


def describe_comparisons(uri: str, study: str) -> list[str]:
    """Lines that lead to the first views of each finished study. There are none if MLflow cannot show them."""
    views = [View(**fields) for record in saved_records(study) for fields in record.views[:LINKS_PER_STUDY]]
    if not views:
        return []
    from netfray.studies.common.experiment import Experiment  # only now, since MLflow is slow to import

    try:
        experiment = Experiment(uri, study)
        views = experiment.saved_among(views)
    except Exception:  # the jobs have said so, and what to do
        return []
    if not views:
        return []
    if uri.startswith(("http://", "https://")):
        server, heading = _without_password(uri), "Compare the runs in MLflow:"
    else:
        store = "" if uri == DEFAULT_STORE else f" --backend-store-uri {shlex.quote(_without_password(uri))}"
        server, heading = LOCAL_SERVER, f"To compare the runs, start `mlflow ui{store}` and open:"
    return [heading, *(f"  {view.title}: {server.rstrip('/')}/{view.route(experiment.id)}" for view in views)]


def _without_password(uri: str) -> str:
    return re.sub(r"(//[^/:@]*):[^/]*@", r"\1@", uri)
