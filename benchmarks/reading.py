"""Reading 5 million edges beside pandas.

./run python benchmarks/reading.py
"""

import logging
import tempfile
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


if __name__ == "__main__":
    logging.getLogger("netfray").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        compare_readers(Path(folder))
