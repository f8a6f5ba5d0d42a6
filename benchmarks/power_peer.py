"""Single line outages in pandapower and lightsim2grid. power_flows.py runs this in their own environment.

It writes the case to case.mat, and the times and a sample of the flows to peers.npz.
"""

import sys
import time
import warnings

import numpy as np
import pandapower
import pandapower.networks
from lightsim2grid.network import init_from_matpower
from pandapower.converter.matpower import to_mpc
from scipy.io import savemat
from timing import best_time

SAMPLED_OUTAGES = 60
CASE_COLUMNS = {"bus": 13, "gen": 10, "branch": 13}
RATIO, SHIFT = 8, 9  # columns of the branches


def flows_of(net):
    """In the order of the case's branches: the lines, and then the transformers."""
    return np.concatenate([net.res_line.p_from_mw, net.res_trafo.p_hv_mw])


def pandapower_outage(net, branch):
    table, row = (net.line, branch) if branch < len(net.line) else (net.trafo, branch - len(net.line))
    table.loc[table.index[row], "in_service"] = False
    start = time.perf_counter()
    pandapower.rundcpp(net)
    seconds = time.perf_counter() - start
    table.loc[table.index[row], "in_service"] = True
    return seconds, flows_of(net)


def lightsim_outages(grid):
    """(outages, branches), from its outage distribution factors."""
    grid.dc_pf(np.ones(grid.total_bus(), complex), 1, 1e-8)
    flows = np.concatenate([grid.get_line_res1_full()[0], grid.get_trafo_res1_full()[0]])
    return flows + grid.get_lodf().T * flows[:, None]


warnings.simplefilter("ignore")
net = getattr(pandapower.networks, sys.argv[1])()
pandapower.rundcpp(net)
intact = flows_of(net)
whole_case = to_mpc(net, init="flat", mode="pf")["mpc"]
case = {"baseMVA": whole_case["baseMVA"], **{name: whole_case[name][:, :end] for name, end in CASE_COLUMNS.items()}}
savemat("case.mat", case)
sample = np.random.default_rng(0).choice(len(intact), SAMPLED_OUTAGES, replace=False)
seconds, flows = zip(*(pandapower_outage(net, branch) for branch in sample), strict=True)
grid = init_from_matpower(case)
# lightsim2grid lists the branches without a tap ratio or a phase shift first.
place_of_branch = np.argsort(np.argsort(case["branch"][:, [RATIO, SHIFT]].any(axis=1), kind="stable"))
np.savez(
    "peers.npz",
    intact=intact,
    sample=sample,
    pandapower_seconds=np.median(seconds) * len(intact),
    pandapower_flows=flows,
    lightsim2grid_seconds=best_time(lambda: lightsim_outages(grid)),
    lightsim2grid_flows=lightsim_outages(grid)[place_of_branch[sample]][:, place_of_branch],
)
