import re
import subprocess
import sys

from netfray.cli.run import HELP, workflow_root


def printed(*arguments):
    command = [sys.executable, "-c", "from netfray.cli import main; main()", "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_help_is_short_and_names_every_target():
    text = printed("keynodes", "--help")
    assert len(text.splitlines()) < 40
    targets = re.findall(r"^  (\w+) ", text.partition("Targets:")[2].partition("Examples:")[0], re.M)
    rules = re.findall(r"^rule (\w+):", (workflow_root() / "Snakefile").read_text(), re.M)
    assert set(targets) == set(rules) - {"ship"} | {"restore"}  # only a maintainer ships weights


def test_the_options_in_the_help_are_snakemakes():
    assert set(re.findall(r"--[\w-]+", HELP)) - set(re.findall(r"--[\w-]+", printed("--snakemake-help"))) == {
        "--snakemake-help"
    }
