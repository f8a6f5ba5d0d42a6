"""The predictors and their inputs by name. Code is named, not imported, so that a config loads without torch."""

from typing import NamedTuple


class Model(NamedTuple):
    title: str
    inputs: str
    builder: str  # a function of the inputs' shape that returns a torch module with 21 outputs


# Each is a function of a network and the settings in the config section of the same name.
INPUTS = {
    "fields": "netfray.prediction.fields:receptive_fields",
    "images": "netfray.prediction.images:adjacency_image",
}

MODELS = {
    "lfr_cnn": Model("LFR-CNN", "fields", "netfray.prediction.lfr_cnn:build"),
    "patchy_san": Model("PATCHY-SAN", "fields", "netfray.prediction.patchy_san:build"),
    "pcr": Model("PCR", "images", "netfray.prediction.pcr:build"),
}
