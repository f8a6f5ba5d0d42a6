"""`netfray run`."""

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
HELP = """\
Usage: netfray run [TARGET]... --cores N [OPTIONS]

  Run a study in this folder. It writes into results/<study>/, and repeats only what is missing or outdated.

Targets:
  all       The prediction study, which is the default: train the models, and compare them in report.html.
  networks  Only its networks.
  metrics   Only its networks and their structural measures.
  curves    Only its networks and their attack curves.
  models    All of it up to the trained models.
  keynodes  Find key nodes by search and by DMGCN, and compare them with simple attacks.
  assess    Assess many networks, and compare their groups.
  wiring    Test what a wiring does to a neural network.
  restore   Log the finished runs that MLflow lacks.

Examples:
  netfray run --cores 8
  netfray run --cores 8 --configfile workflow/configs/smoke.yaml
  netfray run assess --cores 8 --configfile my-networks.yaml
  netfray run --cores 8 --config study=second seed=2 device=cpu
  netfray run --profile profiles/slurm --config tracking_uri=http://HOST:5000

Options:
  --cores N              Use this many cores.
  --configfile FILE...   Override the defaults with these files. Name the targets before it.
  --config KEY=VALUE...  Override single keys. Name the targets before it.
  --dry-run              Say what would run, and why.
  --verbose              Show every job.
  --unlock               Free the folder after a run was killed.
  -h, --help             Show this message.
  --snakemake-help       Show all of Snakemake's options, which work here too.

The defaults, with a comment on each key, are in {config}."""


def workflow_root() -> Path:
    """A wheel carries the workflow inside the package; in a checkout it lies at the top."""
    return PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parents[1]


def command() -> None:
    """Run the workflow in this folder, with Snakemake's arguments."""
    root = workflow_root()
    arguments = sys.argv[2:]
    if "--help" in arguments or "-h" in arguments:
        print(HELP.format(config=root / "config.yaml"))
        return
    if "--snakemake-help" in arguments:
        arguments = ["--help"]
    own_files = {
        str(path.relative_to(root)): path for path in (*root.glob("workflow/configs/*"), *root.glob("profiles/*"))
    }

    def located(argument: str) -> str:
        """The workflow's own configs and profiles can be named as in a checkout."""
        flag, equals, value = argument.rpartition("=")
        if value in own_files and not Path(value).exists():
            return flag + equals + str(own_files[value])
        return argument

    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(root / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *map(located, arguments)])
