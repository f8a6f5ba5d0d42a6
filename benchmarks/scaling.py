"""Time and memory by rule for a study and for one with ten times the networks, and a dry run of the paper's config.

./run python benchmarks/scaling.py
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

STUDY = {
    "real_networks": {"bundled": []},
    "tasks": ["connectivity-undirected-betweenness"],
    "models": ["patchy_san", "structure_net"],
    "training": {"patchy_san": {"epochs": 10}, "structure_net": {"epochs": 3}},
}


def workflow(folder, *arguments):
    start = time.perf_counter()
    subprocess.run(["netfray", "run", "--cores", "1", *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def costs(folder, factor):
    sizes = {"families": ["ba"], "train": 400 * factor, "validation": 50 * factor, "test": 50 * factor}
    (folder / "study.yaml").write_text(json.dumps(STUDY | {"study": f"x{factor}", "networks": sizes}))
    workflow(folder, "--configfile", "study.yaml")
    files = sorted(folder.glob(f"results/x{factor}/benchmarks/*/*.tsv"))
    rules = pd.concat(pd.read_csv(path, sep="\t").assign(rule=path.parent.name) for path in files).groupby("rule")
    return pd.DataFrame({"s": rules.s.sum(), "MB": rules.max_rss.max()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(f"dry run of paper.yaml: {workflow(name, '-n', '--configfile', 'workflow/configs/paper.yaml'):.1f} s")
        table = pd.concat({f"{500 * factor:,} networks": costs(Path(name), factor) for factor in (1, 10)}, axis=1)
        print(table.to_string(float_format="%.1f"), table.xs("s", axis=1, level=1).sum(), sep="\n")
