"""What a user sees in MLflow: from the printed links in a browser, and in a store that was restored."""

import os
import re
import signal
import socket
import subprocess
from contextlib import chdir, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from browsing import firefox, recording_proxy, wait_for

from netfray.studies.common import tracking
from netfray.studies.common.experiment import ABOUT, DESCRIPTION_TAG, Experiment
from netfray.studies.common.links import LOCAL_SERVER, describe_comparisons
from netfray.studies.common.stages import restore
from netfray.studies.common.views import View
from netfray.studies.prediction.report.errors import ERRORS
from netfray.studies.prediction.tracking import track_evaluation, training_listing, training_run_name

TASKS = ["connectivity-undirected-random", "controllability-directed-betweenness"]
TEST_ERRORS = {"patchy_san": 0.5, "structure_net": 0.125, "gin": 0.25}
# For each name in the list of runs: the name, and whether it is cut off.
NAMES = """return [...document.querySelectorAll('.ag-pinned-left-cols-container .ag-row a')].map((link) => {
  const text = document.createRange();
  text.selectNodeContents(link);
  return [link.textContent, text.getBoundingClientRect().right > link.getBoundingClientRect().right + 0.5];
})"""


def log_study(uri):
    """Log each training twice, so that one run of each is superseded."""
    rows = [{"task": task, "model": model, "family": "all"} for task in TASKS for model in TEST_ERRORS]
    for row in rows * 2:
        task, model = row["task"], row["model"]
        listing = training_listing(task, model, "digest")
        with tracking.tracked(uri, "study", training_run_name(task, model), row, listing) as tracker:
            for epoch in (1, 2):
                tracker.log({"validation_error": 1 / epoch}, epoch)
    errors = pd.DataFrame(row | dict.fromkeys(ERRORS, TEST_ERRORS[row["model"]]) for row in rows)
    Path("report.html").write_text("<p>The findings")
    config = {"tasks": TASKS, "models": list(TEST_ERRORS), "networks": {}}
    track_evaluation(uri, "study", config, {"errors": errors, "rank_errors": errors[:0]}, [], Path("report.html"))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The address of a store that holds a study. Its folder is the current one."""
    with chdir(tmp_path_factory.mktemp("study")):
        log_study(uri := f"sqlite:///{Path.cwd()}/first.db")
        yield uri


def contents(uri):
    """All that the store holds about the experiment and its current runs."""
    experiment = Experiment(uri, "study")
    client, runs = experiment.client, {}
    for run in client.search_runs([experiment.id]):
        if not run.info.run_name.endswith("(superseded)"):
            datasets = [dict(used.dataset) for used in run.inputs.dataset_inputs]
            files = [file.path for file in client.list_artifacts(run.info.run_id)]
            runs[run.info.run_name] = run.data.to_dictionary(), datasets, files
    return client.get_experiment(experiment.id).tags, runs


def test_restore_brings_back_titles_datasets_sources_views_and_the_page(store):
    second = store.replace("first", "second")
    assert describe_comparisons(second, "study") == []
    restore.run(second, "study")
    tags, runs = contents(second)
    assert (tags, runs) == contents(store)
    data, (dataset,), _ = runs["gin TB ctrl"]
    assert (dataset["name"], data["tags"]["mlflow.source.name"]) == (TASKS[1], "netfray/prediction/gin.py")
    assert runs["evaluation"][2] == ["report.html"]
    assert f"mlflow ui --backend-store-uri {second}" in describe_comparisons(second, "study")[0]


def test_a_description_that_the_user_wrote_stays(store):
    experiment = Experiment(third := store.replace("first", "third"), "study")
    experiment.client.set_experiment_tag(experiment.id, DESCRIPTION_TAG, "Mine")
    restore.run(third, "study")
    assert contents(third)[0][DESCRIPTION_TAG] == "Mine"
    assert contents(store)[0][DESCRIPTION_TAG].startswith(f"{ABOUT} Comparisons: [all models](#/experiments/")


def test_a_view_of_many_long_metrics_fits_into_a_tag():
    metrics = [f"mean_score/{number:080}" for number in range(100)]
    assert len(View("title", "comparison", metrics, bars=metrics).state()) <= 5000


@contextmanager
def serving(uri):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["mlflow", "ui", "--backend-store-uri", uri, f"--port={port}", "--workers=1"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(command, env=environment, start_new_session=True) as server:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def listens(address):
    with socket.socket() as client:
        return client.connect_ex((urlsplit(address).hostname, urlsplit(address).port)) == 0


def test_the_printed_links_open_on_whole_names_a_metric_and_a_chart(store, tmp_path):
    table, charts = re.findall(r"http\S+", "\n".join(describe_comparisons(store, "study")))
    with (
        serving(store) as address,
        recording_proxy() as proxy,
        firefox(proxy, tmp_path, [urlsplit(address).netloc]) as browser,
    ):

        def texts(selector):
            return browser.execute_script(f"return [...document.querySelectorAll(`{selector}`)].map(e => e.innerText)")

        browser.set_window_size(1440, 900)
        wait_for(browser, lambda: listens(address))
        browser.get(table.replace(LOCAL_SERVER, address))
        wait_for(browser, lambda: len(texts(".ag-cell[col-id*='test_error']")) == 6)
        assert sorted(texts(".ag-cell[col-id*='test_error']")) == ["0.125"] * 2 + ["0.25"] * 2 + ["0.5"] * 2
        assert {text.split()[0] for text in texts(".ag-cell[col-id*='Dataset']")} == set(TASKS)
        whole = {f"{model} {task}": False for model in TEST_ERRORS for task in ("RA conn", "TB ctrl")}
        assert dict(browser.execute_script(NAMES)) == whole

        browser.get("about:blank")
        browser.get(charts.replace(LOCAL_SERVER, address))
        wait_for(browser, lambda: len(texts(".barlayer .point")) == 3 and texts(".scatterlayer .trace"))
        assert [title for title in texts("h4") if "error" in title][:2] == ["validation_error", "test_error_expected"]
    assert proxy.requests == []
