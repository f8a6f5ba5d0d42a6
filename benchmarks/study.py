"""The default prediction study beside that of another checkout, such as the release: processor time and errors.

Each side runs in an empty folder with no compiled kernels. The time is user plus system, of the whole process tree.
Further arguments go to Snakemake on both sides, as in `--config seed=2 "models=[gin]"`.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def run_study(checkout: Path, folder: Path, arguments: list[str]) -> dict[str, float]:
    """Run a checkout's workflow in `folder`, and return what it cost."""
    folder.mkdir(parents=True, exist_ok=True)
    command = [str(checkout / "run"), "snakemake", "--snakefile", str(checkout / "Snakefile"), "--cores", "8"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    output = folder / "output.txt"
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with output.open("w") as file:
        done = subprocess.run([*command, *arguments], cwd=folder, env=environment, stdout=file, stderr=file)
    if done.returncode:
        raise SystemExit(output.read_text()[-3000:])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "processor seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
        "wall seconds": time.perf_counter() - started,
        "lines printed": len(output.read_text().splitlines()),
    }


def errors_in(folder: Path) -> pd.DataFrame:
    """The errors against expected curves, with a row per task and a column per model."""
    [table] = folder.glob("results/*/tables/errors.csv")
    return pd.read_csv(table).query("family == 'all'").pivot(index="task", columns="model", values="error_expected")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("other", type=Path, help="the other checkout, with its own ./run")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the results in this new folder")
    options, arguments = parser.parse_known_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    costs, errors = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for side, checkout in {"other": options.other.resolve(), "this": ROOT.resolve()}.items():
            subprocess.run([checkout / "run", "true"], check=True)  # which may first install its environment
            folder = (options.keep or Path(scratch)).resolve() / side
            costs[side], errors[side] = run_study(checkout, folder, arguments), errors_in(folder)
            print(f"Errors of {checkout}\n{errors[side].to_string(float_format='%.4f')}\n", flush=True)
    ratios = (errors["this"] / errors["other"]).dropna(axis="columns")
    print(f"This checkout's errors over the other's\n{ratios.to_string(float_format='%.3f')}\n")
    print(pd.DataFrame(costs).assign(ratio=lambda cost: cost.this / cost.other).to_string(float_format="%.2f"))


if __name__ == "__main__":
    main()
