"""Order one network's nodes by each DMGCN and by the plain attacks."""

from pathlib import Path

from netfray.formats.storage import write_orders
from netfray.keynodes.comparison import rival_orders
from netfray.keynodes.dmgcn.ranker import Ranker
from netfray.keynodes.problem import Problem
from netfray.progress import Progress
from netfray.studies.keynodes.roles import read_with_roles


def run(network: Path, roles: Path, own: Path, generic: Path, orders: Path, objective: str, seed: int) -> None:
    """`own` and `generic` are the weights that were trained on its look-alikes and on BA networks."""
    net = read_with_roles(network, roles)
    folders = {"dmgcn_look_alikes": own.parent, "dmgcn_ba": generic.parent, "dmgcn_shipped": None}
    progress, ranked = Progress(len(folders) + 1), {}
    for method, folder in folders.items():
        with progress.part(stage=method):
            ranked[method] = Ranker.load(folder).order(Problem.plain(net), seed)
    with progress.part(stage="rival attacks"):
        ranked |= rival_orders(Problem.plain(net, objective), seed)
    write_orders(orders, ranked)
