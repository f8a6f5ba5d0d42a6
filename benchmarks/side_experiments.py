"""The LFR-CNN paper's side experiments at the scale of reduced.yaml, and how surely they rank their contenders.

    ./run python benchmarks/side_experiments.py FOLDER --reddit THREADS [--only pairs large] [--seeds 1 2 3]

Each experiment runs through the workflow in FOLDER and leaves its errors in FOLDER/errors/. What is there is not
run again, and all of it is summarised.
"""

import argparse
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import pandas as pd
import yaml

from netfray.cli.run import workflow_root
from netfray.networks.generators import FAMILIES
from netfray.studies.prediction.report.answers import read_answers
from netfray.studies.prediction.report.errors import ERRORS, network_errors
from netfray.studies.prediction.report.ranking import Gap

CONFIGS = workflow_root() / "workflow/configs"
VARIANTS = {
    "pairs": ["degree_clustering", "degree_betweenness", "betweenness_clustering"],
    "large": ["large"],
    "fixed": ["fixed"],
    "reddit": ["reddit"],
}


def read_config(name: str) -> dict:
    return yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())


def last_settings(experiment: str, seed: int, models: list[str], reddit: Path) -> dict:
    """What overrides reduced.yaml. The three pairs share one study, and so their networks and labels."""
    settings = {"study": f"{experiment}-{seed}", "seed": seed, "models": models}
    if experiment == "pairs":
        settings["models"] = ["lfr_cnn"]
    if experiment == "reddit":
        # The threads have 300 to 700 nodes, so the training networks keep the paper's size. Their runs cost more.
        settings |= {
            "shrink": 1,
            "images": {"side": 100},
            "networks": {"test": 2},
            "runs": {"random": 5},
            "held_out_runs": {"random": 20},
            "real_networks": {"files": [{"path": str(reddit.resolve()), "directed": False}]},
        }
    return settings


def run_variant(folder: Path, variant: str, settings: dict, cores: int) -> pd.DataFrame:
    """Run the workflow as far as the predictions, and return each test network's errors."""
    (folder / "last.yaml").write_text(yaml.safe_dump(settings))
    configs = [*(CONFIGS / f"{name}.yaml" for name in ("paper", f"paper_{variant}", "reduced")), "last.yaml"]
    results = Path("results", settings["study"])
    predictions = {
        task: [results / "predictions" / task / f"{model}.parquet" for model in settings["models"]]
        for task in read_config(f"paper_{variant}")["tasks"]
    }
    targets = [path for paths in predictions.values() for path in paths]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", workflow_root() / "Snakefile", "--nolock"]
    subprocess.run([*snakemake, *targets, f"--cores={cores}", "--configfile", *configs], cwd=folder, check=True)
    answers = [
        read_answers(
            task, sorted((folder / results / "curves" / task).iterdir()), [folder / path for path in paths], []
        )
        for task, paths in predictions.items()
    ]
    return network_errors(pd.concat(answers))


def summarise(errors: pd.DataFrame) -> None:
    """Print each contender's errors, and each gap with its 95% intervals: over the test networks, and over seeds."""
    errors = errors[(errors.experiment != "reddit") | ~errors.family.isin(FAMILIES)]
    is_pair = (errors.experiment == "pairs") & (errors.model == "lfr_cnn")
    errors = errors.assign(contender=errors.variant.where(is_pair, errors.model))
    for (experiment, task), rows in errors.groupby(["experiment", "task"]):
        by_network = rows.pivot_table(index=["seed", "network"], columns="contender", values="error_expected")
        means = rows.groupby("contender")[list(ERRORS)].mean().sort_values("error_expected")
        print(f"\n{experiment}, {task}: {rows.network.nunique()} test networks for each seed")
        print(means.round(4).assign(seeds=rows.groupby("contender").seed.nunique()).to_string())
        for better, worse in combinations(means.index, 2):
            differences = (by_network[worse] - by_network[better]).dropna()
            gap, by_seed = Gap.of(differences), differences.groupby("seed").mean()
            line = f"{worse} - {better}: {gap.difference:.4f} ± {gap.high - gap.difference:.4f} over networks"
            if len(by_seed) > 1:
                line += f", ± {Gap.of(by_seed).high - gap.difference:.4f} over seeds {by_seed.round(4).tolist()}"
            print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reddit", type=Path, required=True, help="a file or folder of threads to test on")
    parser.add_argument("--only", nargs="*", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--models", nargs="+", default=read_config("reduced")["models"])
    parser.add_argument("--cores", type=int, default=1)
    arguments = parser.parse_args()
    (arguments.folder / "errors").mkdir(parents=True, exist_ok=True)
    for seed, experiment in product(arguments.seeds, arguments.only):
        for variant in VARIANTS[experiment]:
            path = arguments.folder / "errors" / f"{variant}-{seed}.csv"
            if not path.exists():
                settings = last_settings(experiment, seed, arguments.models, arguments.reddit)
                errors = run_variant(arguments.folder, variant, settings, arguments.cores)
                errors.assign(experiment=experiment, variant=variant, seed=seed).to_csv(path, index=False)
    summarise(pd.concat(map(pd.read_csv, sorted((arguments.folder / "errors").iterdir()))))


if __name__ == "__main__":
    main()
