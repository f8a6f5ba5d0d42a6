"""Whole runs of the target `assess`: on the smoke config, and on a user's groups of weighted matrices."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import Project
from scipy import stats

import netfray

SCANS = {
    "networks": ["scans"],
    "groups": "folders",
    "densities": [0.2, 0.3],
    "attacks": ["degree", "betweenness"],
    "parts": [],
    "pages": [],
    "permutations": 999,
}
ILL = "=<i>$ill^$"
COMPARISON = {("compare_groups", "all")}


def write_scan(project, group, number):
    """The two halves of an ill subject are joined more weakly."""
    weights = np.triu(np.random.default_rng(number).random((30, 30)), 1)
    if group == ILL:
        weights[:15, 15:] *= 0.5
    path = project.folder / "scans" / group / f"s{number}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, weights + weights.T, delimiter=",")


def table(project, name):
    return pd.read_csv(project.results / f"assess/tables/{name}.csv")


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("with a space"))
    project.watch_python()
    project.snakemake("assess")
    return project


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("scans"), assess=SCANS)
    for number in range(9):
        write_scan(project, ILL if number % 2 else "well", number)
    project.snakemake("assess")
    return project


@pytest.fixture
def scans(finished, tmp_path):
    return Project(Path(shutil.copytree(finished.folder, tmp_path / "copy")), assess=SCANS)


def test_the_smoke_config_gives_every_table_a_page_and_tracked_runs(smoke):
    page = (smoke.results / "assess/report.html").read_text()
    links = re.findall(r'(?:src|href)="(?!data:)(.*?)"', page)
    assert len(links) == 12 + 1 and all((smoke.results / "assess" / link).is_file() for link in links)
    assert "netfray report bundled:karate --seed" in (smoke.results / "assess/pages/bundled-karate.html").read_text()
    assert "The groups are so small" in page
    client, runs = smoke.runs()
    assert set(runs) == {"assess", "assess group social", "assess group books"}
    assert {run.info.status for run in runs.values()} == {"FINISHED"}
    social = table(smoke, "scores").query("group == 'social' and attack == 'degree'").score
    assert runs["assess group social"].data.metrics["mean_score/degree"] == pytest.approx(social.mean())
    tests = table(smoke, "tests").set_index("attack")
    assert runs["assess"].data.metrics["eta_squared/degree"] == pytest.approx(tests.eta_squared["degree"])
    assert len(client.list_artifacts(runs["assess"].info.run_id, "tables")) == 12


def test_the_scores_are_those_of_the_library(smoke):
    for row in table(smoke, "scores").query("attack in ['random', 'degree']").itertuples():
        expected = netfray.summary(netfray.read(f"bundled:{row.network}"), row.attack, runs=2000, seed=5)
        assert row.score == pytest.approx(expected.R, abs=5 * expected.R_std / row.runs**0.5 + 1e-12)


def test_the_jobs_stay_within_their_digests_and_open_no_connection(smoke):
    assert smoke.calls_outside_the_digests() == set()
    assert set(smoke.watched()) == {"started"}


def test_the_report_opens_with_the_planted_difference_and_keeps_names_as_text(finished):
    page = (finished.results / "assess/report.html").read_text()
    first_finding = re.search(r"<li>(.*)</li>", page)[1]
    assert first_finding.startswith("The groups =&lt;i&gt;$ill^$ (4 networks) and well (5 networks) differ")
    assert "<i>" not in page
    scores = table(finished, "scores").query("density == 0.2 and attack == 'betweenness'")
    assert set(scores.group) == {f"'{ILL}", "well"}
    expected = stats.kruskal(*(rows.score for _, rows in scores.groupby("group"))).pvalue
    assert table(finished, "tests").set_index(["density", "attack"]).kruskal_p[0.2, "betweenness"] == pytest.approx(
        expected
    )


def test_one_more_subject_reruns_only_itself_and_the_comparison(scans):
    assert scans.planned("assess") == set()
    write_scan(scans, ILL, 0)
    ((rule, job),) = scans.planned("assess") - COMPARISON
    assert rule == "analyse_subject" and "s0_csv" in job


def test_one_subject_fewer_or_other_groups_rerun_only_the_comparison(scans):
    (scans.folder / "people.csv").write_text("id,group\n" + "".join(f"s{number},{number % 3}\n" for number in range(9)))
    assert scans.planned("assess", assess=SCANS | {"groups": "people.csv"}) == COMPARISON
    (scans.folder / "scans/well/s0.csv").unlink()
    assert scans.planned("assess") == COMPARISON


def test_an_edit_of_the_statistics_reruns_no_subject(scans):
    scans.redefine("studies/assess/comparison.py")
    assert scans.planned("assess") == COMPARISON


def test_a_bad_file_is_reported_before_any_job_starts_and_stops_no_other_target(tmp_path):
    project = Project(tmp_path, assess=SCANS)
    write_scan(project, "well", 1)
    (tmp_path / "scans/well/s2.csv").write_text((tmp_path / "scans/well/s1.csv").read_text()[:-200])
    output = project.snakemake("assess", fails=True)
    assert "scans/well/s2.csv: line 30" in output
    assert "Traceback" not in output and not project.results.exists()
    assert project.planned("networks")
