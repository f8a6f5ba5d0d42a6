"""How honest the time left is, and how long Ctrl-C has to wait: python benchmarks/responsiveness.py PART [JOB...].

`time_left` runs each job to its end, and compares the time left that the commands would show with the true one.
`interrupt` starts each job on a large network in a process of its own, on one core and on two, and sends it SIGINT.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import networkx as nx
import numpy as np

import netfray
from netfray.progress_display import watching

MOMENTS = (0.25, 0.5, 0.75)  # the shares of a job's time at which its time left is checked
SECONDS_BETWEEN_PROBES = 0.02


def random_network(nodes, directed=False):
    edges = np.random.default_rng(0).integers(nodes, size=(3 * nodes, 2))
    return netfray.Network.from_edges(edges, nodes, directed)


def lattice(nodes):
    """With a tenth of the links missing, so that few scores tie."""
    side = int(nodes**0.5)
    edges = np.array(nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)).edges)
    return netfray.Network.from_edges(edges[np.random.default_rng(0).random(len(edges)) < 0.9], side**2)


def directed_network(nodes):
    return random_network(nodes, directed=True)


def report(net):
    with tempfile.TemporaryDirectory() as folder:
        netfray.report(net, Path(folder, "report.html"))


def attack(by, *measures, **options):
    return lambda net: netfray.attack(net, by, measures or None, **options)


# Each job's function, its kind of network, and the nodes for `time_left` and for `interrupt`.
JOBS = {
    "info": (netfray.info, random_network, 4_000, 300_000),
    "random": (attack("random", runs=500), random_network, 100_000, 1_000_000),
    "degree": (attack("degree", runs=100), random_network, 100_000, 1_000_000),
    "core": (attack("core", runs=20), random_network, 100_000, 1_000_000),
    "collective_influence": (attack("collective_influence", runs=10), random_network, 100_000, 1_000_000),
    "edge_degree": (attack("edge_degree", runs=10), random_network, 100_000, 1_000_000),
    "betweenness": (attack("betweenness"), random_network, 1_500, 30_000),
    "betweenness_lattice": (attack("betweenness"), lattice, 5_000, 30_000),
    "betweenness_sampled": (attack("betweenness", sources=32, batch=20), random_network, 20_000, 1_000_000),
    "edge_betweenness": (attack("edge_betweenness"), lattice, 3_000, 30_000),
    "closeness": (attack("closeness"), random_network, 2_500, 30_000),
    "pagerank": (attack("pagerank"), random_network, 6_000, 500_000),
    "eigenvector": (attack("eigenvector"), random_network, 4_000, 500_000),
    "efficiency": (attack("random", "efficiency"), random_network, 20_000, 500_000),
    "drivers": (attack("random", "controllability"), random_network, 10_000, 40_000),
    "drivers_directed": (attack("random", "controllability"), directed_network, 300_000, 1_000_000),
    "attack_load": (attack("random", cascade="load", tolerance=5), random_network, 1_500, 30_000),
    "fail_load": (lambda net: netfray.fail(net, range(50), cascade="load"), random_network, 10_000, 100_000),
    "each_load": (lambda net: netfray.contingencies(net, "nodes", cascade="load"), random_network, 700, 5_000),
    "sweep": (lambda net: netfray.tolerance_sweep(net, "nodes", cascade="load"), random_network, 400, 5_000),
    "keynodes": (netfray.key_nodes, random_network, 1_000, 300_000),
    "keynodes_lattice": (netfray.key_nodes, lattice, 3_000, 300_000),
    "keynodes_effort": (lambda net: netfray.key_nodes(net, budget=10, effort=1_000), random_network, 0, 300),
    "keynodes_target": (lambda net: netfray.key_nodes(net, target=0.05, effort=0.5), random_network, 1_000, 100_000),
    "keyedges": (netfray.key_edges, lattice, 1_000, 100_000),
    "triggers": (lambda net: netfray.key_nodes(net, budget=3, cascade="load", effort=0.2), random_network, 300, 5_000),
    "add": (lambda net: netfray.harden(net, add=5, effort=0.3), lattice, 500, 100_000),
    "rewire": (lambda net: netfray.harden(net, rewire="all", effort=0.3), random_network, 500, 100_000),
    "fortify": (lambda net: netfray.harden(net, fortify=5, effort=0.3), lattice, 500, 100_000),
    "null_model": (netfray.null_model, random_network, 300_000, 1_000_000),
    "report": (report, lattice, 1_000, 100_000),
}
WARM_UP_NODES = 60


def warm_up(name):
    """Compile, or load what is compiled. A job whose effort is great on any network stands on another's kernels."""
    function, make, _, _ = JOBS[name.removesuffix("_effort")]
    function(make(WARM_UP_NODES))


def time_left(names):
    moments = " | ".join(f"shown / true at {moment:.0%}" for moment in MOMENTS)
    print(f"| job | s | {moments} | longest standstill, s |\n" + "| --- " * (3 + len(MOMENTS)) + "|")
    for name in names:
        function, make, nodes, _ = JOBS[name]
        if not nodes:
            continue
        warm_up(name)
        net, statuses = make(nodes), []
        with watching(name, statuses.append, after=0, every=0):
            function(net)
        intervals = np.diff([status.seconds for status in statuses], prepend=0)
        times = intervals[[not status.is_compiling for status in statuses]].cumsum()
        statuses = [status for status in statuses if not status.is_compiling]
        rises = np.append(0, times[np.diff([status.fraction for status in statuses], prepend=0) > 0])
        cells = []
        for moment in MOMENTS:
            status = statuses[place := int(moment * len(statuses))]
            shown = "none" if status.seconds_left is None else f"{status.seconds_left:.1f}"
            cells.append(f"{shown} / {times[-1] - times[place]:.1f}")
        standstill = np.diff(rises, append=times[-1]).max()
        print(f"| {name} | {times[-1]:.1f} | {' | '.join(cells)} | {standstill:.1f} |", flush=True)


def interrupt(names, seconds, core_counts):
    """The longest deafness is the longest time before the signal in which Python could not have handled one."""
    print("| job | cores | call ends, s | threads end, s | longest deafness, s | where |\n" + "| --- " * 6 + "|")
    for name in names:
        for cores in core_counts:
            command, environment = [sys.executable, __file__, "child", name], {"OMP_NUM_THREADS": str(cores)}
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as child:
                child.stdout.readline()
                time.sleep(seconds)
                sent = time.monotonic()
                child.send_signal(signal.SIGINT)
                deafness = child.stdout.readline().strip()
                call_ends = time.monotonic() - sent
                child.stdout.readline()
                print(
                    f"| {name} | {cores} | {call_ends:.2f} | {time.monotonic() - sent:.2f} | {deafness} |", flush=True
                )


def run_until_interrupted(name):
    function, make, _, nodes = JOBS[name]
    warm_up(name)
    net, longest, heard = make(nodes), (0, ""), time.monotonic()

    def probe(_, frame):
        nonlocal longest, heard
        place = f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"
        longest, heard = max(longest, (time.monotonic() - heard, place)), time.monotonic()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGALRM, probe)
    signal.setitimer(signal.ITIMER_REAL, SECONDS_BETWEEN_PROBES, SECONDS_BETWEEN_PROBES)
    heard = time.monotonic()
    print("started", flush=True)
    try:
        while True:
            function(net)
    except KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(f"{longest[0]:.2f} | {longest[1]}", flush=True)
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon:
            thread.join()
    print("ended", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["time_left", "interrupt", "child"])
    parser.add_argument("jobs", nargs="*", help=f"by default all: {', '.join(JOBS)}")
    parser.add_argument("--seconds", type=float, default=10, help="before the signal is sent")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    arguments = parser.parse_args()
    if arguments.part == "time_left":
        time_left(arguments.jobs or JOBS)
    elif arguments.part == "interrupt":
        interrupt(arguments.jobs or JOBS, arguments.seconds, arguments.cores)
    else:
        run_until_interrupted(*arguments.jobs)
