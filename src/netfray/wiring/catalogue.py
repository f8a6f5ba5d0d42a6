"""The systems by name. Each is a module here and in `trials`; none is imported, so that a config loads quickly."""

from typing import NamedTuple

DATA_KEYS = ("data", "second_data")  # the settings that name a data set
SWEPT = "sweep "  # how the names of the relational sweep's graphs start


class System(NamedTuple):
    title: str
    data: str | None  # the kind of data set that it reads
    metric: str
    higher_is_better: bool
    question: str


SYSTEMS = {
    "relational": System(
        "Relational graphs",
        "samples",
        "accuracy",
        True,
        "Does a graph wire a better model than the complete one, at equal cost?",
    ),
    "set_mlp": System(
        "SET perceptron",
        "samples",
        "accuracy",
        True,
        "Do links that evolve beat as many fixed links, or a dense model?",
    ),
    "set_rbm": System(
        "SET Boltzmann machine",
        "samples",
        "reconstruction error",
        False,
        "Do links that evolve reconstruct unseen rows better?",
    ),
    "set_cnn": System(
        "SET convolutional network", "samples", "accuracy", True, "Can a CNN's fully connected layers be sparse?"
    ),
    "self_organizing": System(
        "Self-organizing network",
        "samples",
        "accuracy",
        True,
        "Do grown Boolean rules beat a small tree on small samples?",
    ),
    "pruned_memory": System(
        "Pruned memory",
        "samples",
        "share of pixels recalled",
        True,
        "Does a memory still recall noisy patterns with most links gone?",
    ),
    "small_world_controller": System(
        "Small-world controller",
        None,
        "mean absolute error",
        False,
        "Does rewiring help a controller to track a square wave under disturbance?",
    ),
    "texture_signature": System(
        "Texture signature",
        "samples",
        "accuracy",
        True,
        "Does a pixel network tell textures apart better than local binary patterns?",
    ),
    "small_world_forecaster": System(
        "Small-world forecaster",
        "series",
        "RMSE over the target's range",
        False,
        "Do links that skip layers improve a forecast?",
    ),
    "random_wired_cnn": System(
        "Randomly wired CNN",
        "samples",
        "accuracy",
        True,
        "Does a graph of convolutions beat a plain CNN of equal cost?",
    ),
    "topology_gcn": System(
        "Topology GCN", "graph", "accuracy", True, "Does a view of the nodes' structural roles help to label them?"
    ),
    "reconstruction": System(
        "Reconstruction", None, "link error", False, "Can an MLP tell which network a damaged one was?"
    ),
    "gcn_defence": System(
        "GCN defence", "graph", "accuracy", True, "Does rebuilding the topology undo the poisoning of a graph?"
    ),
    "spiking": System(
        "Injured spiking networks",
        None,
        "relative change of firing rate",
        False,
        "Which wiring keeps its firing rate after an injury?",
    ),
    "lpsf": System(
        "LPSF", "samples", "attack success", False, "Do pruned inputs and a scale-free wiring stop a backdoor?"
    ),
}
