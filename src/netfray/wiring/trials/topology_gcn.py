"""Three views beside two, beside a random third view, and beside a GCN."""

from collections.abc import Iterator
from functools import partial

from netfray.wiring.data.graphs import NodeData
from netfray.wiring.gcn import nearest_neighbours, node_outputs, normalised
from netfray.wiring.supervised import recorded
from netfray.wiring.topologies import random_like
from netfray.wiring.topology_gcn import TopologyGCN, structural_measures, views
from netfray.wiring.trials.classifying import MAJORITY
from netfray.wiring.trials.labelling import Labelling
from netfray.wiring.trials.results import Result


def trials(data: NodeData, seed: int, width: int, neighbours: int, epochs: int) -> Iterator[Result]:
    task, three = Labelling(data, seed, epochs), views(data.net, data.features, neighbours)
    two = {name: view for name, view in three.items() if name != "topology"}
    shuffled = random_like(nearest_neighbours(structural_measures(data.net), neighbours, "euclidean"), seed)
    arms = {"three views": three, "no topology view": two, "random third view": two | {"random": normalised(shuffled)}}
    for name, own in arms.items():
        graphs = list(own.values())
        model = task.trained(partial(TopologyGCN, *task.sizes, width, len(own)), graphs)
        with recorded(model.get_submodule("attention")) as seen:
            node_outputs(model, [data.features, *graphs])
        details = {f"attention_to_{view}": share.item() for view, share in zip(own, seen[0].mean(0), strict=True)}
        against = [*list(arms)[1:], "GCN", MAJORITY] if own is three else []
        yield task.scored(name, model, graphs, data.net)._replace(against=against, details=details)
    yield task.gcn("GCN", data.net, width)
    yield task.majority()
