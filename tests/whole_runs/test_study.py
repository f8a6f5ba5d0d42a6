"""Whole runs of the smoke study. Each test gets its own copy of one finished run."""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import yaml
from projects import ROOT, Project
from samples import to_networkx

import netfray
from netfray.formats.storage import read_networks
from netfray.prediction.tasks import point_steps

SMOKE = yaml.safe_load((ROOT / "workflow/configs/smoke.yaml").read_text())
MODELS = yaml.safe_load((ROOT / "config.yaml").read_text())["models"]
EVALUATION = {"time_methods", "evaluate_models", "write_report"}


def rules(jobs):
    return {rule for rule, _ in jobs}


def of(rule, jobs):
    return {job for name, job in jobs if name == rule}


def trainings(*models):
    return {f"{task}-{model}" for task in SMOKE["tasks"] for model in models}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("with a space"))
    project.watch_python()
    project.snakemake()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(Path(shutil.copytree(finished.folder, tmp_path / "copy")))


def test_every_table_has_every_model_and_the_baseline(finished):
    def table(name):
        return pd.read_csv(finished.results / f"tables/{name}.csv")

    everyone = {*MODELS, "probe", "mean_curve"}
    assert set(table("errors").model) == set(table("real_errors").model) == everyone
    assert set(table("curves").model) == set(table("real_curves").model) == everyone
    rivals = table("significance").groupby("model").rival.agg(set).to_dict()
    assert rivals == {"lfr_cnn": everyone - {"lfr_cnn", "structure_net"}, "structure_net": {"probe", "mean_curve"}}
    assert set(table("error_by_time").method) == everyone | {"simulation"}
    assert set(table("rank_errors").ranker) > everyone | {"chance", "effective_resistance"}
    assert set(table("timing").method) == everyone | {"single_run", "expected_curve"}
    assert table("errors").filter(regex="error|floor").stack().between(0, 1, "neither").all()
    assert Counter(table("metrics").split) == {"train": 96, "validation": 24, "test": 32 + 3}


def test_the_timed_methods_have_the_errors_of_the_stored_predictions(finished):
    """The smoke study is so small that all its test networks are timed."""
    errors = pd.read_csv(finished.results / "tables/errors.csv").query("family == 'all'")
    both = errors.merge(
        pd.read_csv(finished.results / "tables/error_by_time.csv").rename(columns={"method": "model"}),
        on=["task", "model"],
    )
    assert len(both) == len(errors)
    assert both.error_expected_x.tolist() == pytest.approx(both.error_expected_y.tolist(), abs=1e-5)


def test_the_report_stands_alone_and_gives_the_scale_and_the_errors(finished):
    page = (finished.results / "report.html").read_text()
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert "40 to 60 nodes" in page
    assert all(f"{error:.4f}" in page for error in pd.read_csv(finished.results / "tables/errors.csv").error_expected)


def test_the_report_opens_with_its_findings_and_has_both_baselines_wherever_it_shows_errors(finished):
    page = (finished.results / "report.html").read_text()
    in_view = page[: page.index("<details")]
    assert in_view.index('id="findings"') < in_view.index("<table") and in_view.count("<table") == 1
    assert not re.search("<details[^>]* open", page)
    tables = [table for table in re.findall("<table.*?</table>", page, re.DOTALL) if "PCR" in table]
    [training] = [table for table in tables if "the probe alone" not in table or "mean curve" not in table]
    assert "best epoch" in training


def test_nothing_is_unpickled_and_no_connection_is_opened(finished):
    assert set(finished.watched()) == {"started"}


def test_no_network_occurs_twice(finished):
    samples = [
        sample for path in (finished.results / "networks/undirected").iterdir() for sample in read_networks(path)
    ]
    graphs = [to_networkx(sample.net) for sample in samples]
    shapes = {str(sorted(sorted(graph.degree(other) for other in graph[node]) for node in graph)) for graph in graphs}
    assert len(shapes) == len(samples) == 2 * 38 + 2


def test_mlflow_has_a_run_per_task_and_model_and_the_evaluation(finished):
    client, runs = finished.runs()
    assert len(runs) == len(trainings(*MODELS)) + 1
    assert {run.info.status for run in runs.values()} == {"FINISHED"}
    run = runs["lfr_cnn RA connectivity, undirected"]
    assert (run.data.params["task"], run.data.params["width"]) == ("connectivity-undirected-random", "50")
    assert [metric.step for metric in client.get_metric_history(run.info.run_id, "validation_error")] == [1, 2]
    assert "weights.safetensors" in [file.path for file in client.list_artifacts(run.info.run_id)]
    evaluation = runs["evaluation"]
    assert "rank_error/connectivity-undirected-random/chance" in evaluation.data.metrics
    files = {
        file.path for folder in ("tables", "figures") for file in client.list_artifacts(evaluation.info.run_id, folder)
    }
    assert {"tables/significance.csv", "figures/rank_errors.png"} < files
    assert "report.html" in [file.path for file in client.list_artifacts(evaluation.info.run_id)]


@pytest.mark.parametrize("model", MODELS)
def test_predict_takes_any_trained_model_and_agrees_with_the_study(finished, model):
    task = "connectivity-undirected-random"
    samples = read_networks(finished.results / "networks/undirected/er.parquet")
    sample = next(sample for sample in samples if sample.split == "test")
    stored = pd.read_parquet(finished.results / f"predictions/{task}/{model}.parquet").set_index("network").predicted
    folder = finished.results / "models" / task / model
    curve = netfray.predict(sample.net, model=folder).set_index("removed").connectivity
    steps = point_steps(sample.net.num_nodes)
    assert curve[steps].tolist()[:-1] == pytest.approx(stored[sample.name][:-1], abs=1e-5)
    with pytest.raises(netfray.InputError, match="predicts connectivity, undirected, random attack"):
        netfray.predict(sample.net, by="degree", model=folder)


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.snakemake()
    assert "Nothing to be done" in project.snakemake("--cores", "1", tracking_uri="sqlite:///other.db")
    assert "Nothing to be done" in project.snakemake(device="cpu", jobs_per_gpu=2, gpu_partition="cards")


def test_a_learning_rate_retrains_its_model_and_reevaluates(project):
    change = {"training": {"patchy_san": {"learning_rate": 0.01}}}
    jobs = project.planned(**change)
    assert rules(jobs) == {"train_model", "predict_curves"} | EVALUATION
    assert of("train_model", jobs) == of("predict_curves", jobs) == trainings("patchy_san")
    project.snakemake(**change)
    assert project.runs()[1]["patchy_san RA connectivity, undirected"].data.params["learning_rate"] == "0.01"


def test_the_field_size_rebuilds_fields_and_their_models_only(project):
    jobs = project.planned(fields={"size": 8})
    assert rules(jobs) == {"encode_inputs", "train_model", "predict_curves"} | EVALUATION
    assert {job.split("-")[0] for job in of("encode_inputs", jobs)} == {"fields"}
    assert of("train_model", jobs) == trainings("lfr_cnn", "patchy_san")


def test_a_new_family_leaves_the_others_files_alone(project):
    jobs = project.planned(networks={"families": ["rt", "er", "sf"]})
    per_source = {job for rule, job in jobs if rule not in {"train_model", "predict_curves"} | EVALUATION}
    assert {job.split("-")[-1] for job in per_source} == {"rt"}


def test_every_function_that_a_job_called_is_in_its_stages_digest(finished):
    assert finished.calls_outside_the_digests() == set()


@pytest.mark.parametrize(
    ("file", "name", "first", "trained"),
    [
        ("prediction/pcr.py", "build", set(), ["pcr"]),
        ("prediction/images.py", "adjacency_image", {"encode_inputs"}, ["pcr"]),
        ("studies/prediction/stages/simulate.py", "run", {"simulate_attacks"}, MODELS),
        ("networks/metrics/spectra.py", "spectral_measures", {"measure_networks"}, []),
        ("studies/prediction/report/names.py", "TITLES", set(), []),
    ],
)
def test_edited_code_reruns_its_stage_and_what_follows(project, file, name, first, trained):
    project.redefine(file, name)
    jobs = project.planned()
    assert rules(jobs) - {"train_model", "predict_curves"} - EVALUATION == first
    assert of("train_model", jobs) == trainings(*trained)
    assert "write_report" in rules(jobs)


def test_the_core_count_changes_no_network_curve_or_field(finished, tmp_path):
    """The finished study ran its jobs side by side. Here they run one after another, each on all cores."""
    other, stages = Project(tmp_path), ("networks", "orders", "curves", "fields")
    targets = [f"results/smoke/{path}" for path in finished.contents(*stages) if path.stem == "sf"]
    other.snakemake(*targets, "--set-threads", "order_removals=8", "simulate_attacks=8", "encode_inputs=8")
    assert len(targets) == 7
    assert other.contents(*stages).items() <= finished.contents(*stages).items()


def test_users_files_are_tested_or_trained_on_and_rerun_alone(project):
    (project.folder / "training").mkdir()
    for seed in range(3):
        nx.write_gml(nx.random_labeled_tree(50, seed=seed), project.folder / f"training/{seed}.gml")
    mine = project.folder / "=<b>mine {x}.csv"
    nx.write_edgelist(nx.petersen_graph(), mine, delimiter=",", data=False)
    files = [mine.name, {"path": "training", "split": "train"}]
    change = {"real_networks": {"files": files}, "models": ["patchy_san"], "tasks": SMOKE["tasks"]}
    project.snakemake(**change)
    page = (project.results / "report.html").read_text()
    assert "Your networks" in page and "<td>=&lt;b&gt;mine {x}.csv</td>" in page and "<b>" not in page
    assert "'=<b>mine {x}.csv" in pd.read_csv(project.results / "tables/real_errors.csv").network.tolist()
    assert pd.read_csv(project.results / "tables/training.csv").train_networks.tolist() == [48, 48 + 3]

    mine.write_text(mine.read_text() + "0,10\n")
    os.utime(mine, (0, 0))
    jobs = project.planned(**change)
    assert "train_model" not in rules(jobs)
    assert all("mine" in job for rule, job in jobs if rule not in {"predict_curves"} | EVALUATION)
    assert of("load_networks", jobs)


def test_a_study_may_have_one_task_one_model_and_no_real_network(project):
    project.snakemake(tasks=SMOKE["tasks"][:1], models=["pcr"], real_networks={"bundled": []})
    page = (project.results / "report.html").read_text()
    assert "Plain simulation of equal cost beats PCR on" in page and "the probe alone" not in page
    assert "Ranking" not in page and "Real networks" not in page


def test_a_study_named_like_a_number_keeps_its_own_folder(tmp_path):
    output = Project(tmp_path).snakemake("networks", "--dry-run", "--config", "study=1.10")
    assert set(re.findall(r"results/([^/]+)/", output)) == {"1.10"}


def test_a_bad_config_starts_no_job(tmp_path):
    output = Project(tmp_path).snakemake(fails=True, fields={"sise": 3})
    assert "Invalid config at fields: unknown key 'sise'; choose from width, size, attributes" in output
    assert "Traceback" not in output and not (tmp_path / "results").exists()


def test_run_says_what_to_install_when_no_installer_is_found(tmp_path):
    for name in ("run", "environment.yml"):
        shutil.copy(ROOT / name, tmp_path)
    for tool in ("bash", "dirname"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = subprocess.run([tmp_path / "run", "true"], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (done.returncode, "Install micromamba" in done.stderr) == (127, True)
