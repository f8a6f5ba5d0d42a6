"""From the config's section `assess` to subjects, their groups, and what their jobs receive."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from projects import checked_config
from scipy.io import savemat

import netfray
from netfray import InputError
from netfray.studies.assess.plan import AssessPlan


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan_of(**section):
    Path("override.yaml").write_text(yaml.safe_dump({"assess": section}))
    config = checked_config("override.yaml")
    return AssessPlan(config.assess, config.seed)


def write_files(*paths, text="a,b\nb,c\n"):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def groups_of(**section):
    return [subject.group for subject in plan_of(**section).subjects.values()]


def jobs_of(plan):
    wildcards = {key: SimpleNamespace(subject=key) for key in plan.subjects}
    return {key: (plan.analyse(job), plan.contents(job), plan.analyse_code(job)) for key, job in wildcards.items()}


def test_groups_come_from_the_folders_unless_an_entry_has_its_own():
    write_files("scans/ill/sub-1/net.csv", "scans/well/2.csv", "young/3.csv", "z/4.csv", "z/5.csv")
    networks = ["scans", "young", "z/4.csv", {"path": "z/5.csv", "group": "old"}]
    assert groups_of(networks=networks, groups="folders") == ["ill", "well", "young", "z", "old"]


@pytest.mark.parametrize(
    "table",
    [
        "network,group\nscans/s01_rest.csv,ill\nscans/s02_rest.csv,well\nscans/s03_rest.csv,\n",
        "Group;File\nwell;S02_rest.csv\n;s03_rest.csv\nill;s01_rest.csv\n",
        "s09,well\n.\\scans\\s01_rest.csv,ill\ns02_rest,well\ns03_rest,n/a\n",
        "participant_id\tage\tgroup\ns01\t31\till\ns02\t45\twell\ns03\t28\tn/a\ns04\t50\till\n",
        "Our cohort\n\nid,diagnosis\ns01, ill\ns02,well \ns03,\n",
        ",id,diagnosis\n0,s01,ill\n1,s02,well\n2,s03,\n",
    ],
)
def test_a_table_names_networks_as_people_do_and_may_lie_among_them(table):
    write_files(*(f"scans/s0{number}_rest.csv" for number in (1, 2, 3)))
    write_files("scans/participants.txt", text=table)
    assert groups_of(networks=["scans"], groups="scans/participants.txt") == ["ill", "well", None]


def test_a_table_may_have_lost_its_leading_zeros_and_have_several_columns_of_groups():
    write_files("scans/001.csv", "scans/002.csv")
    write_files("people.csv", text=",id,sex,diagnosis\n1,2,f,0\n2,1,m,1\n")
    assert groups_of(networks=["scans"], groups="people.csv", group_column="diagnosis") == ["1", "0"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,group\n1_a,x\n2_a,y\n", r"no row names 1 network \('scans/2_b.csv'\)"),
        ("id,group\n1,x\n2,y\n", "line 3 .* could mean several networks"),
        ("id,group\n1_a,x\n2_a,y\n2_b,y\n1,y\n", "line 5 .* names scans/1_a.csv a second time"),
        ("id,sex,age\n1_a,f,31\n2_a,m,45\n2_b,f,28\n", "choose group_column from 'sex', 'age'"),
        ("id,twin,group\n1_a,2_a,x\n2_a,2_b,y\n2_b,1_a,y\n", "two columns could name the networks"),
        ("id,group\n7,x\n8,y\n", "no column names the networks"),
        ("id,group\n1_a,ill\n2_a,Ill\n2_b,well\n", "'Ill', 'ill' differ only in how they are typed"),
    ],
)
def test_an_unclear_table_is_refused(table, message):
    write_files("scans/1_a.csv", "scans/2_a.csv", "scans/2_b.csv")
    write_files("people.csv", text=table)
    with pytest.raises(SystemExit, match=message):
        groups_of(networks=["scans"], groups="people.csv")


def test_every_bad_file_is_named_at_once():
    write_files("scans/good.csv")
    write_files("scans/empty.csv", text="")
    write_files("scans/cut.graphml", text="<graphml><graph>")
    with pytest.raises(SystemExit, match=r"(?s)3 faults.*cut.graphml.*empty.csv: the file is empty.*listed twice"):
        groups_of(networks=["scans", "scans/good.csv"])


def test_demand_served_is_not_compared_with_the_largest_component():
    write_files("one.csv", "other.csv")
    write_files("nodes.csv", text="label,mw\na,3\nb,0\nc,0\n")
    supplied = {"path": "one.csv", "group": "x", "node_table": "nodes.csv", "supply": "mw"}
    with pytest.raises(SystemExit, match=r"one.csv has demand and supply and other.csv has not"):
        groups_of(networks=[supplied, {"path": "other.csv", "group": "y"}])


@pytest.mark.parametrize(
    ("save", "file"),
    [(np.save, "scans.npy"), (lambda file, stack: savemat(file, {"fc": np.moveaxis(stack, 0, 2)}), "scans.mat")],
)
def test_one_more_matrix_in_a_stack_leaves_the_others_jobs_as_they_are(save, file):
    stack = np.random.default_rng(1).random((4, 12, 12))
    save(file, stack[:3])
    before = jobs_of(plan_of(networks=[file], densities=[0.1, 0.3]))
    save(file, stack)
    plan = plan_of(networks=[file], densities=[0.3, 0.1])
    assert len(before) == 3 and before.items() < jobs_of(plan).items()
    for subject, matrix in zip(plan.subjects.values(), stack, strict=True):
        expected = netfray.as_network(matrix, density=0.1)
        assert netfray.read(**subject.entry, density=0.1).edges.tolist() == expected.edges.tolist()


def test_two_variables_of_one_file_are_two_subjects():
    np.savez("scans.npz", before=np.eye(3)[::-1], after=np.ones((3, 3)))
    plan = plan_of(networks=[{"path": "scans.npz", "part": part} for part in ("before", "after")])
    assert [subject.name for subject in plan.subjects.values()] == ["scans.npz:after", "scans.npz:before"]


def test_a_subjects_job_depends_on_its_content_but_not_on_its_place_or_group():
    write_files("b.csv", "c.csv", "a.csv")
    before = jobs_of(plan_of(networks=["b.csv", "c.csv"]))
    regrouped = jobs_of(plan_of(networks=["a.csv", {"path": "c.csv", "group": "x"}, "b.csv"], permutations=99))
    assert before.items() < regrouped.items()
    write_files("c.csv", text="a,b\nb,c\nc,a\n")
    assert len(before.items() & jobs_of(plan_of(networks=["b.csv", "c.csv"])).items()) == 1


def test_pages_are_asked_for_by_name():
    assert plan_of(pages=["lesmis", "bundled:karate"]).with_pages == ["bundled-karate", "bundled-lesmis"]
    with pytest.raises(SystemExit, match="no network is called 'karat'"):
        plan_of(pages=["karat"]).pages(None)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"densities": [10]}, "densities.0: .* less than or equal to 1"),
        ({"densities": [0.1, "0.10"]}, "'0.1' is listed twice"),
        ({"densities": [0.1], "networks": [{"path": ".", "threshold": 1}]}, "takes no density or threshold"),
        ({"groups": "folder"}, "there is no file or folder 'folder'; name a table, or write `folders`"),
        ({"group_column": "sex"}, "name that table with `groups`"),
        ({"attacks": ["closeness"]}, "choose from random, degree, betweenness, search"),
    ],
)
def test_a_fault_in_the_section_names_its_key(section, message):
    with pytest.raises(InputError, match=f"at assess.*{message}"):
        plan_of(**section)
