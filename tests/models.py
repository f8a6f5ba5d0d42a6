"""A predictor's folder for tests, as the study leaves one."""

import netfray
from netfray.prediction.domain import domain_of
from netfray.prediction.predictor import Design, Predictor
from netfray.prediction.probes import probe_curves


def model_in(folder, task):
    """An untrained structure_net that has seen a social network and a scale-free one."""
    seen = [netfray.read("bundled:lesmis"), netfray.generate("sf", 2000, 3)]
    design = Design("structure_net", task, probe_curves(seen[0], task).shape, {"task": task}, domain_of(seen))
    Predictor(design).save(folder / "weights.safetensors")
    return folder
