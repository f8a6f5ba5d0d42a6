"""Reading 5 million edges beside pandas, and the commands from start to finish.

./run python benchmarks/reading.py
"""

import logging
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timing import best_time

import netfray

EDGES, NODES = 5_000_000, 1_000_000


def pandas_reads(path, **options):
    frame = pd.read_csv(path, **options)
    return pd.factorize(frame.iloc[:, :2].to_numpy().ravel())


def compare_readers(folder):
    rng = np.random.default_rng(1)
    ends = pd.DataFrame(rng.integers(NODES, size=(EDGES, 2)), columns=["source", "target"])
    files = {
        "numbers, spaces": (ends, {"sep": " ", "header": False}),
        "numbers, CSV with weights": (ends.assign(weight=rng.random(EDGES).round(3)), {}),
        "sparse numbers, tabs": (ends * 1_000_003, {"sep": "\t"}),
        "names, CSV": ("user_" + ends.astype(str), {}),
    }
    print("| file | pandas, s | netfray, s | ratio |\n| --- | --- | --- | --- |")
    for name, (frame, options) in files.items():
        frame.to_csv(path := folder / f"{name}.txt", index=False, **options)
        options = options | {"header": 0 if options.get("header", True) else None}
        theirs = best_time(lambda path=path, options=options: pandas_reads(path, **options), 3)
        ours = best_time(lambda path=path: netfray.read(path), 3)
        print(f"| {name} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.2f} |", flush=True)


def time_commands(large):
    print("\n| command | wall time, s | peak memory, MB |\n| --- | --- | --- |")
    for command in [
        ["--help"],
        ["attack", "bundled:power"],
        ["attack", "bundled:power", "--by", "betweenness"],
        ["attack", "bundled:power", "--measure", "controllability"],
        ["attack", "bundled:as-22july06", "--measure", "controllability", "--by", "random"],
        ["info", "bundled:power"],
        ["attack", large],
        ["info", large],
    ]:
        for _ in range(2):  # the first run compiles
            start = time.perf_counter()
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            _, status, usage = os.wait4(subprocess.Popen(["netfray", *command], **quiet).pid, 0)
            seconds = time.perf_counter() - start
        assert status == 0
        shown = " ".join("LARGE" if word == large else word for word in command)
        print(f"| `netfray {shown}` | {seconds:.2f} | {usage.ru_maxrss / 1000:,.0f} |", flush=True)


if __name__ == "__main__":
    logging.getLogger("netfray").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so the commands come first and another process writes.
        large = f"{folder}/large.txt"
        script = f"import netfray, numpy; numpy.savetxt({large!r}, netfray.generate('er', 10**6, 4).edges, '%d')"
        subprocess.run(["python", "-c", script], check=True)
        time_commands(large)
        compare_readers(Path(folder))
