"""A folder in which a test runs the smoke study."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import yaml
from mlflow import MlflowClient
from snakemake.cli import parse_config
from snakemake.settings.types import ConfigSettings

from netfray.studies.common.digests import SOURCE
from netfray.studies.common.plan import stage_function
from netfray.studies.common.spelling import as_typed
from netfray.studies.config import Config

ROOT = Path(__file__).parents[1]
# These start a job and show its progress.
RUNNER = {
    "netfray.studies.common.job",
    "netfray.studies.common.launcher",
    "netfray.progress",
    "netfray.progress_display",
}
# Every Python that starts in a watched project notes its connections, and what it unpickles on netfray's behalf.
# The one connection that is expected hands a job to the launcher, through a socket file.
WATCHER = """
import os, sys, traceback

def note(text):
    with open({notes!r}, "a") as file:
        print(text, file=file)

def hook(event, arguments):
    if event == "socket.connect" and arguments[1] == os.environ.get("NETFRAY_LAUNCHER"):
        return
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        note(f"{{event}} {{arguments}}")
    elif event == "pickle.find_class":
        files = " ".join(frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        if "netfray" in files and "/numba/" not in files:  # numba keeps its own compiled code that way
            note(f"{{event}} {{arguments}}")

note("started")
sys.addaudithook(hook)
"""
# The workflow also notes what it digests for each stage. A job notes each function of netfray that it calls,
# other than while it imports a module or reads a bundled network.
CALL_WATCHER = """
import json, os

stage = []

def definition_of(code):
    parts = code.co_qualname.split(".")
    return ".".join(parts[:2]) if parts[0] == "Network" and not parts[1].startswith("__") else parts[0]

def called(code, offset):
    file = code.co_filename.replace(os.sep, "/")
    if "/netfray/" not in file or not file.endswith(".py"):
        return sys.monitoring.DISABLE
    if code.co_qualname == "code_digest":
        arguments = sys._getframe(1).f_locals
        with open("digested.txt", "a") as notes:
            notes.write(json.dumps([arguments["starts"], arguments["unused"]]) + "\\n")
        return None
    if "netfray.studies.common.launcher" not in sys.orig_argv:
        return sys.monitoring.DISABLE
    if "/stages/" in file and code.co_qualname == "run":
        study, _, name = file.removesuffix(".py").split("/")[-3:]
        stage[:] = [f"{study}.{name}"]
    if not stage:  # the launcher itself, which must leave every function watched for its jobs
        return None
    callers = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe(1))]
    is_importing = any(caller.co_name == "<module>" and "launcher" not in caller.co_filename for caller in callers)
    if not is_importing and not any("formats/reading.py" in caller.co_filename for caller in callers):
        module = "netfray." + file.rpartition("/netfray/")[2].removesuffix(".py").removesuffix("/__init__")
        with open("called.txt", "a") as notes:
            print(*stage, module.replace("/", "."), definition_of(code), file=notes)
        return sys.monitoring.DISABLE

sys.monitoring.use_tool_id(sys.monitoring.PROFILER_ID, "calls")
sys.monitoring.register_callback(sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_START, called)
sys.monitoring.set_events(sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_START)
"""


def checked_config(*files, arguments=()):
    """The config that the workflow makes of --configfile FILES --config ARGUMENTS."""
    files = [ROOT / "config.yaml", *map(Path, files)]
    merged = ConfigSettings(parse_config(arguments), files).overwrite_config
    return Config.checked(as_typed(merged, files, arguments))


def whole_name(run):
    """A run with a short title has its whole name as its description."""
    if run.info.run_name.endswith("(superseded)"):
        return run.info.run_name
    return run.data.tags.get("mlflow.note.content", run.info.run_name)


class Project:
    def __init__(self, folder, **settings):
        self.folder, self.results, self.settings = folder, folder / "results/smoke", settings
        folder.mkdir(exist_ok=True)

    def start(self, *arguments, prefix=(), **override):
        (self.folder / "override.yaml").write_text(yaml.safe_dump({"study": "smoke"} | self.settings | override))
        command = [*prefix, "snakemake", *arguments, "--snakefile", ROOT / "Snakefile", "--configfile"]
        command += [ROOT / "workflow/configs/smoke.yaml", "override.yaml"]
        if "--cores" not in arguments and "--unlock" not in arguments:
            command += ["--cores", "8"]
        environment = os.environ | {"PYTHONPATH": str(self.folder / "src")}
        with (self.folder / "output.txt").open("w") as output:
            return subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=output, stderr=output, start_new_session=True
            )

    def snakemake(self, *arguments, fails=False, **options):
        status = self.start(*arguments, **options).wait()
        output = (self.folder / "output.txt").read_text()
        assert bool(status) == fails, output[-3000:]
        return output

    def planned(self, *targets, **override):
        """The jobs that would run, as (rule, job) from the paths of their logs."""
        output = self.snakemake(*targets, "--dry-run", **override)
        return set(re.findall(r"log: results/smoke/logs/(\w+)/(.*)\.log", output))

    def runs(self, uri=None):
        client = MlflowClient(uri or f"sqlite:///{self.folder}/mlflow.db")
        runs = client.search_runs([client.get_experiment_by_name("smoke").experiment_id])
        return client, {whole_name(run): run for run in runs}

    def contents(self, *folders):
        files = [file for folder in folders for file in (self.results / folder).rglob("*.*")]
        return {file.relative_to(self.results): file.read_bytes() for file in files}

    def source(self):
        """The project's own copy of the package, which its workflow then uses."""
        package = self.folder / "src/netfray"
        if not package.exists():
            shutil.copytree(ROOT / "src/netfray", package, ignore=shutil.ignore_patterns("*.nbi", "*.nbc"))
        return package

    def redefine(self, file, *names):
        """Edit these definitions, or else all functions and constants of the file, but not what they do."""
        path = self.source() / file
        code = path.read_text()
        names = names or re.findall(r"^(?:def |class )?(\w+)(?:\(|:| =)", code, re.M)
        path.write_text(code + "".join(f"{name} = {name}\n" for name in names))

    def watch_python(self):
        (self.folder / "src").mkdir()
        (self.folder / "src/sitecustomize.py").write_text(WATCHER.format(notes="watched.txt") + CALL_WATCHER)

    def watched(self):
        return (self.folder / "watched.txt").read_text().splitlines()

    def calls_outside_the_digests(self):
        """The functions that a job called, though no edit of them would rerun its stage."""
        digested = defaultdict(set)
        for line in set((self.folder / "digested.txt").read_text().splitlines()):
            starts, unused = json.loads(line)
            digested[starts[0]] |= SOURCE.reached_from(starts, unused)
        calls = [line.split() for line in (self.folder / "called.txt").read_text().splitlines()]
        assert len(calls) > 100
        return {
            (stage, module, name)
            for stage, module, name in calls
            if (module, name) not in digested[stage_function(stage)]
            and module not in RUNNER
            and not name.startswith("<")
        }
