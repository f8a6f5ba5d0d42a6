"""The predictors and their inputs by name.

Functions are given as "module:name" and imported when they are needed, so that a config loads without torch.
A user's own model is imported as soon as it is looked up, since its function holds its settings.
"""

from typing import NamedTuple

from netfray.errors import InputError, choose
from netfray.prediction.own_code import as_written, attribute_of, is_own, own_function
from netfray.prediction.tasks import FINE_POINTS, POINTS


class Inputs(NamedTuple):
    encoder: str  # a function of a network and of the settings in the config section of the same name
    by_task: bool = False  # the encoder takes the task too


class Model(NamedTuple):
    title: str
    inputs: str
    builder: str  # a function of one input's shape that returns a torch module
    # A refining model corrects the estimate in channel 0 of its input, at 101 points, and also predicts its own error.
    refines: bool = False
    loss: str = "absolute"  # or squared, as in the paper
    is_heavy: bool = False  # a heavy model trains in mixed precision

    @property
    def simulates(self) -> bool:
        """Whether its input holds simulated runs of the attack. The other models see only the intact network."""
        return self.inputs == "probes"

    @property
    def points(self) -> int:
        """How many points of a curve the model predicts."""
        return FINE_POINTS if self.refines else POINTS

    @property
    def stride(self) -> int:
        """The step through the model's points that picks out the paper's 21."""
        return (self.points - 1) // (POINTS - 1)


INPUTS = {
    "fields": Inputs("netfray.prediction.fields:receptive_fields"),
    "images": Inputs("netfray.prediction.images:adjacency_image"),
    "graphs": Inputs("netfray.prediction.graphs:edge_array"),
    "probes": Inputs("netfray.prediction.probes:probe_curves", by_task=True),
}

MODELS = {
    "lfr_cnn": Model("LFR-CNN", "fields", "netfray.prediction.lfr_cnn:build", loss="squared", is_heavy=True),
    "patchy_san": Model("PATCHY-SAN", "fields", "netfray.prediction.patchy_san:build", loss="squared"),
    "pcr": Model("PCR", "images", "netfray.prediction.pcr:build", loss="squared", is_heavy=True),
    "gin": Model("GIN", "graphs", "netfray.prediction.gin:build"),
    "structure_net": Model("structure_net", "probes", "netfray.prediction.structure_net:build", refines=True),
}


def model_named(name: str) -> Model:
    if not is_own(name):
        return choose("model", name, MODELS)
    build = own_function(name, ["shape"])
    encode = getattr(build, "inputs", None)
    if callable(encode):
        if not getattr(encode, "__qualname__", "").isidentifier():
            raise InputError(f"{as_written(name)}.inputs must be a function that is defined at the top of a module")
        inputs = f"{encode.__module__}.{encode.__qualname__}"
        own_function(inputs, ["net"])
    else:
        inputs = attribute_of(build, "inputs", INPUTS)
    return Model(as_written(name), inputs, as_written(name), loss=attribute_of(build, "loss", ["absolute", "squared"]))


def inputs_named(kind: str) -> Inputs:
    return Inputs(as_written(kind)) if is_own(kind) else INPUTS[kind]
