"""The package's folders depend on each other in one direction, and heavy libraries load only where they are needed."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

import netfray

PACKAGE = Path(netfray.__file__).parent
# A folder may import from those before it. The modules at the top of the package, such as errors.py, come first.
FOLDERS = [
    "networks",
    "formats",
    "attacks",
    "cascades",
    "learning",
    "prediction",
    "keynodes",
    "hardening",
    "wiring",
    "reports",
    "studies",
    "cli",
]
STUDIES = [path.name for path in PACKAGE.glob("studies/*/") if (path / "config.py").exists() and path.name != "common"]
WORKFLOW_LIBRARIES = {"mlflow", "snakemake"}


def module_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def imported_by(path):
    """Each dotted name that a file imports, also inside a function."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


# __init__.py gathers the public names from all folders.
IMPORTS = [
    (module_of(path), name)
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
    for name in imported_by(path)
]


def rank(name):
    """The position in FOLDERS of the folder that defines a name, or -1 at the top of the package."""
    part = [*name.split("."), ""][1]
    if part in netfray.__all__:
        return rank(getattr(netfray, part).__module__)
    return FOLDERS.index(part) if part in FOLDERS else -1


def modules_after(code, missing=()):
    """The libraries that are loaded after running `code` in a new Python, in which the `missing` cannot be imported."""
    lines = ["import json, sys", f"sys.modules.update(dict.fromkeys({list(missing)}))", code]
    lines.append("print(json.dumps([name for name, module in sys.modules.items() if module]))")
    done = subprocess.run([sys.executable, "-c", "\n".join(lines)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return {name.partition(".")[0] for name in json.loads(done.stdout.splitlines()[-1])}


def test_every_folder_has_its_place_in_the_order():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(FOLDERS)


def test_imports_point_only_up_the_list():
    own = [(module, name) for module, name in IMPORTS if name.startswith("netfray.")]
    assert len(own) > 100
    assert [(module, name) for module, name in own if rank(name) > rank(module)] == []


@pytest.mark.parametrize("folder", ["common", *STUDIES])
def test_no_study_imports_another(folder):
    """Nor does it import the whole config, which holds every study's section."""
    own = f"netfray.studies.{folder}."
    used = {name for module, name in IMPORTS if module.startswith(own) and name.startswith("netfray.studies.")}
    assert used
    assert {name for name in used if not name.startswith((own, "netfray.studies.common."))} == set()


def test_only_the_studies_know_mlflow_and_snakemake():
    users = {module for module, name in IMPORTS if name.partition(".")[0] in WORKFLOW_LIBRARIES}
    assert {module.split(".")[1] for module in users} == {"studies"}


def test_the_library_and_the_commands_without_a_model_load_neither_torch_nor_mlflow(tmp_path):
    commands = [
        "--help",
        "info bundled:karate",
        f"attack bundled:karate --by betweenness --plot {tmp_path}/curves.png",
        "keynodes bundled:karate --budget 2 --effort 0.01",
        "predict bundled:karate",
        "predict bundled:polbooks --by betweenness --measure controllability --effort 0.001",
    ]
    code = f"""
import netfray
from netfray import cli

for command in {commands}:
    sys.argv = ["netfray", *command.split()]
    try:
        cli.main()
    except SystemExit as stop:
        assert not stop.code, command
"""
    assert modules_after(code) & {"torch", *WORKFLOW_LIBRARIES} == set()


def test_the_models_and_the_training_loop_import_without_graph_tool_mlflow_or_snakemake():
    folders = ["learning", "prediction", "keynodes/dmgcn", "wiring"]
    files = [path for folder in folders for path in (PACKAGE / folder).rglob("*.py") if path.stem != "__init__"]
    code = "\n".join(f"import {module_of(path)}" for path in files)
    assert "torch" in modules_after(code, missing=["graph_tool", *WORKFLOW_LIBRARIES])
