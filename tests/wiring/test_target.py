"""The target `wiring`: its config, one whole smoke run, and its stages on a user's own files."""

import inspect
import json
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from mlflow import MlflowClient
from projects import whole_name
from scipy import stats
from sklearn.datasets import load_wine
from snakemake.utils import update_config

from netfray import InputError
from netfray.progress import listening
from netfray.studies.common.definitions import Source
from netfray.studies.common.digests import SOURCE, code_digest
from netfray.studies.config import Config
from netfray.studies.wiring.plan import WiringPlan
from netfray.studies.wiring.report.tables import wiring_tables
from netfray.studies.wiring.stages import report as wiring_report
from netfray.studies.wiring.stages import trials as wiring_trials
from netfray.wiring.catalogue import SYSTEMS
from netfray.wiring.trials.results import Result

ROOT = Path(__file__).parents[2]
SMOKE = ROOT / "workflow/configs/smoke.yaml"
TRACKING = {"tracking": "sqlite:///mlflow.db", "study": "own"}


def plan(override):
    values = yaml.safe_load((ROOT / "config.yaml").read_text())
    for changes in (yaml.safe_load(SMOKE.read_text()), {"wiring": yaml.safe_load(override)}):
        update_config(values, changes)
    config = Config.checked(values)
    return WiringPlan(config.wiring, config.seed)


def snakemake(folder, *arguments):
    command = ["snakemake", "wiring", "--cores", "2", "--snakefile", ROOT / "Snakefile", "--configfile", SMOKE]
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with a space")
    snakemake(folder)
    return folder


def table(folder, name):
    return pd.read_csv(folder / f"results/smoke/wiring/{name}.csv")


def test_every_system_is_scored_tested_and_damaged(finished):
    summary, curves = table(finished, "summary"), table(finished, "curves")
    assert list(summary.system.unique()) == list(table(finished, "comparisons").system.unique()) == list(SYSTEMS)
    assert np.isfinite(summary[["mean", "std"]]).all(axis=None) and (summary.seeds == 2).all()
    assert set(curves.system[curves.x_name == "fraction removed"]) == set(SYSTEMS) - {"texture_signature"}
    costs = summary[summary.system == "relational"].groupby("condition").multiply_adds
    assert (costs.max() / costs.min() < 1.02).all()


def test_the_report_stands_alone_and_says_which_data_is_synthetic(finished):
    page = (finished / "results/smoke/wiring/report.html").read_text()
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert all(f"{mean:.4f}" in page for mean in table(finished, "summary").query("system == 'lpsf'")["mean"])
    assert "<code>synthetic:wind</code>, which is <strong>synthetic" in page


def test_mlflow_has_a_run_per_system_topology_and_seed(finished):
    client, rows = MlflowClient(f"sqlite:///{finished}/mlflow.db"), table(finished, "runs")
    runs = {whole_name(run): run for run in client.search_runs([client.get_experiment_by_name("smoke").experiment_id])}
    assert set(runs) == {f"{row.system} {row.topology}, seed {row.seed}" for row in rows.itertuples()} | {
        "wiring summary"
    }
    [score] = rows.query("system == 'set_mlp' and topology == 'set' and seed == 2").score
    assert runs["set_mlp set, seed 2"].data.metrics["score"] == pytest.approx(score)


def test_only_the_system_whose_setting_changed_reruns(finished):
    (finished / "more.yaml").write_text("wiring: {set_rbm: {zeta: 0.2}}\nmodels: [gin]")
    planned = re.findall(r"log: results/smoke/logs/\w+/(\w+)\.log", snakemake(finished, "more.yaml", "--dry-run"))
    assert sorted(planned) == ["all", "set_rbm"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("systems: [set]", "unknown system 'set'; choose from relational"),
        ("seeds: 1", "at wiring.seeds"),
        ("set_mlp: {zeta: 2}", "at wiring.set_mlp.zeta"),
        ("set_mlp: {data: mine}", "'mine'; choose from images"),
        ("set_mlp: {data: series}", "set_mlp reads data of the kind 'samples'"),
        ("datasets: {images: absent.csv}", "at wiring.datasets.images.path: there is no file"),
        ("datasets: {images: 'bundled:digit'}", "choose from bundled:digits"),
        ("datasets: {images: {label: y}}", "unknown key 'label'; choose from path, target"),
        ("relational: {nodes: 64}", "64 nodes need a width of 64"),
        ("relational: {graphs: 3}", "10 or more graphs"),
        ("spiking: {degree: 50}", "a degree of up to 49"),
        ("lpsf: {patches: [4, 4]}", "each once"),
    ],
)
def test_a_fault_in_the_config_gets_one_message(override, message):
    with pytest.raises(InputError, match=message):
        plan(override)


def test_all_systems_run_unless_some_are_named():
    assert plan("{}").config.systems == list(SYSTEMS)
    assert plan("systems: [lpsf, spiking]").config.systems == ["lpsf", "spiking"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_systems_settings_are_the_keywords_of_its_trials(system):
    trials = resolve_name(f"netfray.wiring.trials.{system}:trials")
    assert set(inspect.signature(trials).parameters) == {"seed", *SYSTEMS[system].settings.model_fields}


def test_the_config_and_the_plan_load_without_torch():
    code = "import sys, netfray.studies.config, netfray.studies.wiring.plan; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("wiring/izhikevich.py", "TRACE_MS = 20.0", "TRACE_MS = 21.0", {"spiking"}),
        ("wiring/trials/lpsf.py", "CLEAN_SHARE = 0.15", "CLEAN_SHARE = 0.2", {"lpsf"}),
        ("wiring/data/series.py", "6000", "5000", {"small_world_forecaster"}),
        ("wiring/data/tables.py", '"label", "class"', '"label", "kind"', {"self_organizing"}),
        ("formats/tables.py", "MOST_TITLES = ", "MOST_TITLES = 1 + ", {"self_organizing"}),
        ("wiring/catalogue.py", "Relational graphs", "Other graphs", set()),
        ("wiring/trials/spiking_settings.py", "ge=20", "ge=30", set()),
    ],
)
def test_an_edit_changes_the_digests_of_only_the_systems_that_use_it(tmp_path, monkeypatch, file, old, new, changed):
    """Only `self_organizing` reads a user's file here."""
    (tmp_path / "table.csv").touch()
    planned = plan(f"datasets: {{table: {tmp_path}/table.csv}}")
    before = {system: planned.code(SimpleNamespace(system=system)) for system in SYSTEMS}
    shutil.copytree(ROOT / "src/netfray", tmp_path / "netfray", ignore=shutil.ignore_patterns("__pycache__"))
    edited = tmp_path / "netfray" / file
    assert old in edited.read_text()
    edited.write_text(edited.read_text().replace(old, new))
    source = Source(tmp_path, SOURCE.divisible)
    monkeypatch.setattr("netfray.studies.wiring.plan.code_digest", partial(code_digest, source=source))
    assert {system for system in SYSTEMS if planned.code(SimpleNamespace(system=system)) != before[system]} == changed


def test_a_comparison_is_a_paired_test_in_the_direction_of_the_metric():
    scores = {"set": [0.1, 0.31, 0.52], "fixed": [0.2, 0.4, 0.63], "dense": [0.3, 0.2, 0.5], "same": [0.1, 0.31, 0.52]}
    rows = [
        Result(name, score, against=list(scores)[1:] if name == "set" else [])._asdict()
        | {"system": system, "data": "", "seed": seed}
        for system in ("set_mlp", "set_rbm")
        for name in scores
        for seed, score in enumerate(scores[name])
    ]
    tests = wiring_tables(rows)["comparisons"]
    assert tests.p_holm[0] == pytest.approx(3 * stats.ttest_rel(scores["set"], scores["fixed"]).pvalue)
    assert tests.verdict.tolist() == ["worse", *["not significant"] * 2, "better", *["not significant"] * 2]


def run_trials(own, system):
    job, path = SimpleNamespace(system=system), Path(f"{system}.json")
    wiring_trials.run(path, own.code(job), own.contents(job), **TRACKING, **json.loads(own.trials(job)))
    return path


def test_a_users_table_and_plant_are_used_followed_by_content_and_named_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, page, job = "=<b>wine.csv", Path("page.html"), SimpleNamespace(system="self_organizing")
    load_wine(as_frame=True).frame.to_csv(name, sep=";", decimal=",")
    Path("plant.py").write_text("def plant():\n    return lambda control: 0.0\n")
    own = plan(f"{{datasets: {{table: '{name}'}}, small_world_controller: {{plant: plant.py, samples: 5}}}}")
    results = [run_trials(own, system) for system in ("self_organizing", "small_world_controller")]
    wiring_report.run(results, [Path("summary.csv")], Path("figures"), page, **TRACKING, seeds=2)
    summary = pd.read_csv("summary.csv")
    assert summary["mean"][0] > 0.7 and summary.data[0] == f"'{name}" and "=&lt;b&gt;wine" in page.read_text()
    assert (summary["mean"][summary.system == "small_world_controller"] == 1).all()
    before = own.contents(job)
    shutil.copy("plant.py", name)
    assert own.contents(job) != before


def test_a_killed_job_resumes_after_its_last_seed_with_the_same_results(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own, heard = plan("{}"), []
    with listening(lambda stage, _: 1 / (stage != "seed 2 of 2")), pytest.raises(ZeroDivisionError):
        run_trials(own, "set_mlp")
    with listening(lambda stage, _: heard.append(stage)):
        resumed = json.loads(run_trials(own, "set_mlp").read_text())["rows"]
    assert set(heard) == {"seed 2 of 2"}
    assert resumed == json.loads((finished / "results/smoke/wiring/systems/set_mlp.json").read_text())["rows"]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```", (ROOT / "docs/wiring.md").read_text(), re.S), {}
    for example in examples:
        exec(example, names)
    assert names["damage"].random[0] > 0.9 > names["damage"].random[0.7]
