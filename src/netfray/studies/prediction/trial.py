"""Tries the user's own families, attacks and models on a few networks, so that mistakes show before any job."""

from itertools import product

import numpy as np

from netfray.attacks.orders import run_seeds
from netfray.errors import InputError
from netfray.networks.generators import generate
from netfray.networks.network import Network
from netfray.prediction.catalogue import model_named
from netfray.prediction.encoding import encode, stacked
from netfray.prediction.labels import task_sampler
from netfray.prediction.own_code import blaming, is_own
from netfray.prediction.tasks import DIRECTIONS, POINTS, task_named
from netfray.studies.common.config import FEWEST_NODES
from netfray.studies.prediction.families import draw_network, family_named
from netfray.studies.prediction.plan import Plan


def try_own_code(plan: Plan) -> None:
    """Raise an InputError about the first mistake."""
    config = plan.config
    for family, direction in product(filter(is_own, config.networks.families), plan.directions):
        _smallest_and_largest(plan, family, direction)
    for task in map(task_named, config.tasks):
        if is_own(task.attack):  # on a tiny network, since one run on a real one may take long
            net = generate("er", FEWEST_NODES, edges_per_node=2, directed=DIRECTIONS[task.direction])
            task_sampler(net, task)(run_seeds(0, 1))
    for model in filter(is_own, config.models):
        _try_model(plan, model, config.tasks[0])


def _smallest_and_largest(plan: Plan, family: str, direction: str) -> list[Network]:
    rng = np.random.default_rng(0)
    sparsest, _ = family_named(family).edges_per_node
    return [draw_network(family, nodes, sparsest, DIRECTIONS[direction], rng) for nodes in plan.sizes(family)]


def _try_model(plan: Plan, name: str, task: str) -> None:
    import torch  # only a study with a model of the user's own pays for this import

    from netfray.prediction.predictor import Design, Predictor

    model = model_named(name)
    encoding = plan.encoding(model.inputs, task)
    networks = _smallest_and_largest(plan, plan.config.networks.families[0], task_named(task).direction)
    inputs = stacked([encode(model.inputs, net, encoding) for net in networks])
    body = Predictor(Design(name, task, inputs.shape[1:], encoding, domain={})).body
    with blaming(model.title):
        outputs = body(torch.from_numpy(inputs))
        expected = (len(inputs), POINTS)
        found = tuple(outputs.shape) if isinstance(outputs, torch.Tensor) else type(outputs).__name__
        if found != expected:
            raise InputError(f"for a batch of shape {inputs.shape} its module must return {expected}, not {found}")
        if not outputs.requires_grad:
            raise InputError("its module's output depends on no parameter, so there is nothing to train")
