"""The plain attacks that an order of key nodes is shown beside."""

import numpy as np
import pandas as pd

from netfray.attacks.orders import removal_order
from netfray.attacks.percolation import components_along
from netfray.attacks.rough import rough_betweenness_orders
from netfray.keynodes.problem import Problem

EXACT_BETWEENNESS = 3e9  # connected pairs times edges per node, summed over the attack: up to some fifteen seconds


def rival_orders(problem: Problem, seed: int) -> dict[str, np.ndarray]:
    """They skip the protected nodes, and take no notice of costs."""
    net = problem.net
    orders = {"degree": removal_order(net, "degree", seed)}
    rough = rough_betweenness_orders(net, 1, np.random.default_rng(seed))[0]
    pairs = components_along(net, rough.astype(np.uint32)[None], False).pairs.sum(dtype=float)
    if pairs * (1 + net.num_edges / net.num_nodes) <= EXACT_BETWEENNESS:
        orders["betweenness"] = removal_order(net, "betweenness", seed)
    else:
        orders["sampled_betweenness"] = rough
    orders["random"] = removal_order(net, "random", seed)
    return {name: problem.legal(order) for name, order in orders.items()}


def curve_table(problem: Problem, order: np.ndarray) -> pd.DataFrame:
    """The objective by the `fraction` of the total cost spent, which without costs is that of the nodes."""
    spent = np.append(0, problem.costs[order[: problem.removable]].cumsum())
    return pd.DataFrame({"fraction": spent / spent[-1], problem.objective: problem.curve(order)})
