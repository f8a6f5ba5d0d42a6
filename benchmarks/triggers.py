"""The worst triggers that the search finds on real networks, beside the greedy choice and the highest loads.

./run python benchmarks/triggers.py DATA
"""

import json
import subprocess
import sys
import time
from pathlib import Path

# The command, the file within the data folder, and the flags.
CASES = [
    ("keyedges", "field/case118.m", "--cascade power --tolerance 1 --budget 3"),
    ("keynodes", "field/case118.m", "--cascade power --tolerance 0.5 --budget 5"),
    ("keynodes", "networks/USAir97.net", "--cascade load --tolerance 0.5 --budget 3"),
    ("keynodes", "hardening/london-transport.txt", "--cascade load --tolerance 1 --budget 3"),
    ("keyedges", "hardening/london-transport.txt", "--cascade edge_load --tolerance 1 --budget 3"),
    ("keynodes", "control/FoodWeb_Seagrass.net", "--cascade dependency --provider source --budget 5"),
    ("keynodes", "field/M_PL_001.csv", "--two-mode --cascade dependency --provider row --budget 20"),
]


def found(command, file, flags):
    start = time.perf_counter()
    line = ["netfray", command, str(file), *flags.split(), "--json"]
    result = json.loads(subprocess.run(line, check=True, capture_output=True).stdout)
    return result, time.perf_counter() - start


if __name__ == "__main__":
    print("| command | objective | highest loads | greedy | search | s |")
    print("| --- " * 6 + "|")
    for command, file, flags in CASES:
        result, seconds = found(command, Path(sys.argv[1], file), flags)
        scores = " | ".join(f"{result[name]:.4f}" for name in ("highest_loads", "greedy", "search"))
        print(
            f"| `{command} {Path(file).name} {flags}` | {result['objective']} | {scores} | {seconds:.0f} |", flush=True
        )
