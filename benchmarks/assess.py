"""The target `assess` on simulated groups: how often it errs, how often it finds a difference, and how long it takes.

A subject is a weighted matrix like those of brain imaging: regions in modules, with weights that fall with distance.
The planted difference weakens the weights between the modules.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import netfray
from netfray.compute import in_parallel
from netfray.reports.assessment.curves import attack_results
from netfray.studies.assess.comparison import compare_groups
from netfray.studies.common.statistics import LEVEL

ROOT = Path(__file__).parents[1]
EFFORT = yaml.safe_load((ROOT / "config.yaml").read_text())["assess"]["effort"]
DENSITIES = [0.05, 0.1, 0.15, 0.2, 0.25]
MODULES = 4
MODULE_WEIGHT, NOISE = 0.1, 0.1
PATIENTS_WEAKENING = 0.02  # of the weights between modules, in the timed study


def simulated_matrix(nodes: int, weakening: float, rng: np.random.Generator) -> np.ndarray:
    places = np.arange(nodes) / nodes
    modules = (MODULES * places).astype(int)
    distances = np.abs(np.sin(np.pi * (places[:, None] - places)))
    module_weight = MODULE_WEIGHT * rng.lognormal(0, 0.15) + weakening
    noise = np.triu(rng.normal(0, NOISE, (nodes, nodes)), 1)
    return 0.6 - 0.1 * distances - module_weight * (modules[:, None] != modules) + noise + noise.T


def subject_scores(nodes: int, weakening: float, number: int) -> pd.DataFrame:
    matrix, rows = simulated_matrix(nodes, weakening, np.random.default_rng(number)), []
    for density in DENSITIES:
        results = attack_results(netfray.as_network(matrix, density=density), seed=number, effort=EFFORT)
        rows += [(number, density, attack, result.score) for attack, result in results.items()]
    return pd.DataFrame(rows, columns=["network", "density", "attack", "score"])


def rates(weakening: float, nodes: int, pool: int, group_size: int, studies: int) -> pd.Series:
    """The share of studies in which each test finds any difference. Each draws its groups from pools of subjects."""
    healthy = list(in_parallel(partial(subject_scores, nodes, 0), range(pool)))
    weakened = healthy
    if weakening:
        weakened = list(in_parallel(partial(subject_scores, nodes, weakening), range(pool, 2 * pool)))
    rng, found = np.random.default_rng(1), []
    for study in range(studies):
        drawn = rng.choice(pool, 2 * group_size, replace=False)
        first = pd.concat(healthy[subject] for subject in drawn[:group_size]).assign(group="first")
        second = pd.concat(weakened[subject] for subject in drawn[group_size:]).assign(group="second")
        tests = compare_groups(pd.concat([first, second]), permutations=999, seed=study)
        found.append(tests[["permutation_p_corrected", "kruskal_p_corrected", "permutation_p"]].min() <= LEVEL)
    return pd.DataFrame(found).mean()


def write_subject(folder: Path, group: str, number: int, nodes: int) -> None:
    weakening = PATIENTS_WEAKENING if group == "patients" else 0
    path = folder / "scans" / group / f"sub-{number:03}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, simulated_matrix(nodes, weakening, np.random.default_rng(number)), "%.6f", ",")


def seconds_of_study(folder: Path, cores: int) -> float:
    command = [sys.executable, "-m", "snakemake", "assess", "--cores", str(cores), "--quiet", "all"]
    start = time.perf_counter()
    subprocess.run([*command, "--snakefile", ROOT / "Snakefile", "--configfile", "scans.yaml"], cwd=folder, check=True)
    return time.perf_counter() - start


def times(folder: Path, subjects: int, nodes: int, cores: int) -> pd.Series:
    """The whole study with the default settings, then with nothing to do, and then with one more subject."""
    for number in range(subjects):
        write_subject(folder, "patients" if number % 2 else "controls", number, nodes)
    config = {"study": "scans", "assess": {"networks": ["scans"], "groups": "folders", "densities": DENSITIES}}
    (folder / "scans.yaml").write_text(yaml.safe_dump(config))
    seconds = {"whole study": seconds_of_study(folder, cores), "nothing to do": seconds_of_study(folder, cores)}
    write_subject(folder, "controls", subjects, nodes)
    return pd.Series(seconds | {"one more subject": seconds_of_study(folder, cores)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    of_rates = parts.add_parser("rates")
    of_rates.add_argument("--weakening", type=float, default=0, help="the planted difference")
    of_rates.add_argument("--nodes", type=int, default=60)
    of_rates.add_argument("--pool", type=int, default=100)
    of_rates.add_argument("--group-size", type=int, default=20)
    of_rates.add_argument("--studies", type=int, default=2000)
    of_times = parts.add_parser("times")
    of_times.add_argument("--nodes", type=int, default=200)
    of_times.add_argument("--subjects", type=int, default=100)
    of_times.add_argument("--cores", type=int, default=2)
    of_times.add_argument("--keep", type=Path, help="a new folder in which to leave the study")
    arguments = parser.parse_args()
    if arguments.part == "rates":
        print(rates(arguments.weakening, arguments.nodes, arguments.pool, arguments.group_size, arguments.studies))
        return
    with tempfile.TemporaryDirectory() as scratch:
        print(times(arguments.keep or Path(scratch), arguments.subjects, arguments.nodes, arguments.cores).round(1))


if __name__ == "__main__":
    main()
