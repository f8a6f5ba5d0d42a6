"""The example of docs/extending.md, on the smoke study's few networks."""

import re
import shlex
import subprocess

import pandas as pd
import pytest
import yaml
from projects import ROOT, Project

import netfray
from netfray.formats.storage import read_networks

PAGE = (ROOT / "docs/extending.md").read_text()
CODE, CONFIG = (re.search(f"```{language}\n(.*?)```", PAGE, re.S)[1] for language in ("python", "yaml"))
OWN_TASK, LINK_TASK = "largest_component-undirected-mine.neighbours_degree", "connectivity-undirected-edge_random"
EVALUATION = {"time_methods", "evaluate_models", "write_report"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("mine"), **yaml.safe_load(CONFIG) | {"study": "smoke"})
    (project.folder / "mine.py").write_text(CODE)
    project.snakemake()
    return project


def planned_after(project, old, new):
    assert old in CODE
    (project.folder / "mine.py").write_text(CODE.replace(old, new))
    try:
        return {job for job in project.planned() if job[0] not in EVALUATION}
    finally:
        (project.folder / "mine.py").write_text(CODE)


def test_the_users_model_family_and_attack_are_in_the_tables_the_report_and_mlflow(finished):
    errors = pd.read_csv(finished.results / "tables/errors.csv").set_index(["task", "family", "model"]).error_expected
    for task in (OWN_TASK, LINK_TASK):
        assert errors[task, "all", "mine.perceptron"] < errors[task, "all", "mean_curve"]
        assert 0 < errors[task, "mine.regular", "structure_net"] < 0.05
    page = (finished.results / "report.html").read_text()
    assert all(f"mine:{name}" in page for name in ("perceptron", "regular", "neighbours_degree"))
    assert sum(name.startswith("mine.perceptron") for name in finished.runs()[1]) == 2
    assert not list(finished.results.rglob("*:*"))


def test_an_edit_of_the_model_trains_only_that_model(finished):
    trainings = {f"{task}-mine.perceptron" for task in (OWN_TASK, LINK_TASK)}
    jobs = planned_after(finished, "nn.ReLU()", "nn.Tanh()")
    assert jobs == {(rule, job) for rule in ("train_model", "predict_curves") for job in trainings}


def test_an_edit_of_the_family_leaves_the_other_families_alone(finished):
    jobs = planned_after(finished, "(2, 4)", "(2, 5)")
    assert ("generate_networks", "undirected-mine.regular") in jobs
    assert all(job.endswith("mine.regular") for rule, job in jobs if rule not in ("train_model", "predict_curves"))


def test_an_edit_of_the_attack_leaves_the_other_tasks_alone(finished):
    jobs = planned_after(finished, "recalculate = False", "recalculate = True")
    assert {"order_removals", "simulate_attacks", "encode_inputs", "train_model"} <= set(dict(jobs))
    assert all("neighbours_degree" in job for _, job in jobs)


def test_predict_imports_the_model_once_it_is_trusted(finished):
    samples = read_networks(finished.results / "networks/undirected/er.parquet")
    sample = next(sample for sample in samples if sample.split == "test")
    netfray.write(sample.net, finished.folder / "network.csv")
    command = shlex.split(re.search("^netfray predict .*", PAGE, re.M)[0].replace("results/mine", "results/smoke"))

    refused = subprocess.run(command[:-2], cwd=finished.folder, capture_output=True, text=True)
    assert refused.returncode == 2 and "add --trust mine:perceptron" in refused.stderr
    subprocess.run([*command, "-o", "curve.csv"], cwd=finished.folder, check=True)
    stored = pd.read_parquet(finished.results / f"predictions/{LINK_TASK}/mine.perceptron.parquet").set_index("network")
    curve = pd.read_csv(finished.folder / "curve.csv").set_index("removed").connectivity
    halfway = (sample.net.num_edges + 2) // 2 - 1
    assert curve[halfway] == pytest.approx(stored.predicted[sample.name][10], abs=1e-5)
