"""Each feature as a function and as a command, on a small and a large network, and the first call after installing.

./run python benchmarks/interfaces.py [WORD]

With a word, only the commands that hold it run.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from functools import partial

from timing import best_time

SMALL = "bundled:polblogs"
DEPENDENCY = {"cascade": "dependency", "provider": "source"}
# The command, the function's arguments, and the large network's family and nodes; it has 4 edges per node.
JOBS = [
    ("info", {}, "er", 1_000_000),
    ("attack", {}, "er", 1_000_000),
    ("attack --directed --measure controllability", {"measures": "controllability"}, "sf", 1_000_000),
    ("attack --by betweenness", {"by": "betweenness"}, "sf", 3_000),
    ("attack --cascade load", {"cascade": "load"}, "sf", 3_000),
    ("attack --directed --cascade dependency --provider source", DEPENDENCY, "sf", 250_000),
    ("fail --each edges", {"each": "edges"}, "er", 250_000),
    ("predict --by degree", {"by": "degree"}, "er", 250_000),
    ("predict --by betweenness", {"by": "betweenness"}, "sf", 100_000),
    ("keynodes", {}, "sf", 20_000),
    ("keynodes --method dmgcn", {"method": "dmgcn"}, "sf", 200_000),
    ("keyedges", {}, "sf", 3_000),
    ("harden --add 10 --effort 0.1", {"add": 10, "effort": 0.1}, "sf", 20_000),
]
FUNCTIONS = {"keynodes": "key_nodes", "keyedges": "key_edges", "fail": "contingencies"}
WRITE = "import netfray, numpy; numpy.savetxt({!r}, netfray.generate({!r}, {}, 4).edges, '%d')"


def command(line, *file, **environment):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(["netfray", *line.split(), *file], env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, line
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def function(line, options, file):
    import netfray

    name = line.split()[0]
    call, net = getattr(netfray, FUNCTIONS.get(name, name)), netfray.read(file, "--directed" in line or None)
    if file == SMALL:
        call(net, **options)
    return best_time(partial(call, net, **options), 0.5)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    jobs = [job for job in JOBS if "".join(sys.argv[1:]) in job[0]]
    print(f"netfray --help: {command('--help')[0]:.2f} s\n")
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so the commands come first and another process writes.
        commands = []
        for index, (line, _, family, nodes) in enumerate(jobs):
            subprocess.run([sys.executable, "-c", WRITE.format(f"{folder}/{index}.txt", family, nodes)], check=True)
            timed = partial(command, line, NUMBA_CACHE_DIR=f"{folder}/cache{index}")
            first, small = timed(SMALL)[0], timed(SMALL)[0]
            large = min(timed(f"{folder}/{index}.txt") for _ in range(2))  # the first may compile more kernels
            commands.append((first, small, *large))
        print("| job | first command | command | function | large network | command | MB | function |")
        print("| --- " * 8 + "|")
        for index, ((line, options, family, nodes), times) in enumerate(zip(jobs, commands, strict=True)):
            small, large = (function(line, options, file) for file in (SMALL, f"{folder}/{index}.txt"))
            row = "| `{}` | {:.1f} | {:.2f} | {:.2g} | {}, {:,} | {:.1f} | {:,.0f} | {:.3g} |"
            print(row.format(line, *times[:2], small, family, nodes, *times[2:], large), flush=True)
