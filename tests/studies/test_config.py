from pathlib import Path

import pytest
from projects import ROOT, checked_config

from netfray import InputError


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(override, *arguments):
    Path("override.yaml").write_text(override)
    return checked_config("override.yaml", arguments=arguments)


@pytest.mark.parametrize("path", sorted((ROOT / "workflow/configs").iterdir()), ids=lambda path: path.stem)
def test_each_config_is_valid_and_names_its_own_study(path):
    Path("data/reddit").mkdir(parents=True)
    assert checked(path.read_text()).study == ("default" if path.stem == "reduced" else path.stem)


def test_a_device_is_one_that_the_jobs_know():
    assert checked("seed: 1", "device=cuda:1").device == "cuda:1"
    with pytest.raises(InputError, match="at device: unknown device 'gpu'; choose from auto"):
        checked("device: gpu")


def test_numbers_that_arrive_as_text_are_numbers():
    config = checked("{seed: '7', study: 2027, training: {pcr: {learning_rate: 1e-3}}}")
    assert (config.seed, config.study, config.training["pcr"].learning_rate) == (7, "2027", 0.001)


@pytest.mark.parametrize("name", ["1.10", "1.1", "1e3", "1.0e+3", "007", "010", "1_0", "0x1F", "2027-01-04", "inf"])
def test_a_name_that_looks_like_a_number_stays_as_typed(name):
    Path(name).write_text("a b\n")
    config = checked(f"keynodes: {{networks: [{{path: {name}, part: {name}, columns: [{name}, 2]}}]}}")
    (subject,) = config.keynodes.networks
    assert (subject.path, subject.part, subject.columns) == (name, name, (name, "2"))
    if "+" not in name:
        assert checked(f"study: {name}").study == name
        assert checked("study: 5.50", f"study={name}").study == name


def test_the_last_value_of_a_key_gives_its_spelling():
    Path("first.json").write_text('{\n\t"study": 1.10, "seed": 3}')
    Path("second.yaml").write_text("study: 1.100")
    assert checked_config("first.json").study == "1.10"
    assert checked_config("first.json", "second.yaml").study == "1.100"
    config = checked_config("first.json", arguments=["study=1.1000", "study=mine", "seed=010", "networks={train: 9}"])
    assert (config.study, config.seed, config.networks.train) == ("mine", 10, 9)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("sead: 1", "unknown key 'sead'; choose from study, seed"),
        ("fields: {widht: 1}", "at fields: unknown key 'widht'; choose from width, size, attributes"),
        ("fields: 3", "at fields: .* keys width"),
        ("fields: {size: 0}", "at fields.size: .* greater than or equal to 1"),
        ("fields: {size: true}", "at fields.size: expected a number"),
        ("fields: {attributes: [colour]}", "at fields.attributes: .* choose from degree, clustering"),
        ("networks: {families: [er, er]}", "at networks.families: 'er' is listed twice"),
        ("networks: {families: []}", "at networks.families: choose at least one from er"),
        ("networks: {nodes: [90, 50]}", "at networks.nodes: expected .fewest, most."),
        ("models: [cnn]", "at models.0: unknown model 'cnn'; choose from"),
        ("training: {cnn: {epochs: 1}}", "at training.cnn: unknown model"),
        ("training: {pcr: {learning_rate: -1}}", "at training.pcr.learning_rate"),
        ("tasks: [connectivity]", "at tasks.0: a task is MEASURE-DIRECTION-ATTACK"),
        ("study: ../elsewhere", "at study"),
        ("real_networks: {files: [missing.csv]}", "at real_networks.files.0.path: there is no file"),
        (f"real_networks: {{files: ['{ROOT}', '{ROOT}/config.yaml']}}", "lies in a listed folder"),
    ],
)
def test_a_fault_gets_one_message_with_its_key(override, message):
    with pytest.raises(InputError, match=message):
        checked(override)
