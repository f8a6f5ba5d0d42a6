"""The flows after every single line outage, beside pandapower's DC flow for each and lightsim2grid's outage factors.

./run python benchmarks/power_flows.py PYTHON [CASE ...]

PYTHON has pandapower, numba and lightsim2grid installed, and the cases are those of pandapower.networks. pandapower's
time is its median over a sample of the outages, times their number. netfray's includes building the model. The flows
must agree after each sampled outage that leaves the grid whole; the peers do not balance an island that breaks away.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1")

import numpy as np
from timing import best_time

import netfray
from netfray.cascades.losses import Loss
from netfray.cascades.mechanism import Settings
from netfray.cascades.power import Power
from netfray.networks.naming import Naming

CASES = ["case1354pegase", "case1888rte", "GBnetwork", "case2869pegase"]
PEERS = ["pandapower", "lightsim2grid"]
MOST_ERROR_MW = 1e-6


def run_peers(python, case):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name("power_peer.py").resolve()
        subprocess.run([Path(python).absolute(), script, case], cwd=folder, check=True)
        return netfray.read(Path(folder, "case.mat")), dict(np.load(Path(folder, "peers.npz")))


def model_of(net):
    return Power(Naming(net), Settings(tolerance=0.2))


def solve_every_outage(net):
    for _ in model_of(net).flows_after_each(np.arange(net.num_links)):
        pass


def largest_differences(net, peers):
    """For each peer, in megawatts."""
    model, branch_of_link = model_of(net), net.edge_table.id.astype(int).to_numpy() - 1
    np.testing.assert_allclose(model.intact_flows, peers["intact"][branch_of_link], rtol=0, atol=MOST_ERROR_MW)
    links = np.argsort(branch_of_link)[peers["sample"]]
    flows = np.concatenate(list(model.flows_after_each(links)))
    stays_whole = [model.intact.without(net, Loss.of(True, [link])).components(net).max() == 0 for link in links]
    return {peer: np.abs(flows - peers[f"{peer}_flows"][:, branch_of_link])[stays_whole].max() for peer in PEERS}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("cases", nargs="*", default=CASES)
    arguments = parser.parse_args()
    print("| case | buses | lines | peer | peer, ms | netfray, ms | ratio | largest difference, MW |")
    print("| --- " * 8 + "|")
    for case in arguments.cases:
        net, peers = run_peers(arguments.python, case)
        differences, seconds = largest_differences(net, peers), best_time(lambda net=net: solve_every_outage(net))
        for peer in PEERS:
            peer_seconds = peers[f"{peer}_seconds"]
            cells = [case, f"{net.num_nodes:,}", f"{net.num_links:,}", peer, f"{1000 * peer_seconds:,.0f}"]
            cells += [f"{1000 * seconds:,.1f}", f"{peer_seconds / seconds:,.1f}", f"{differences[peer]:.0e}"]
            print(f"| {' | '.join(cells)} |", flush=True)
            assert differences[peer] < MOST_ERROR_MW, f"{peer} finds other flows"
