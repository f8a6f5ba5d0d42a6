"""What each job of the prediction study receives. A source is a family, `bundled`, or one of the user's files."""

from typing import Any

from snakemake.iocontainers import Wildcards

from netfray.formats.bundled import PREFIX
from netfray.prediction.catalogue import INPUTS, inputs_named, model_named
from netfray.prediction.own_code import as_written, is_own
from netfray.prediction.task_attacks import peer_of
from netfray.prediction.tasks import DIRECTIONS, task_named
from netfray.studies.common.plan import Entry, as_json, contents_digest, source_name, stage_digest, users_files
from netfray.studies.prediction.config import Prediction

BUNDLED = "bundled"
SHOWN_IN_REPORT = ["study", "seed", "networks", "tasks", "fields", "images", "models"]


def own_code(*names: str) -> list[str]:
    """The user's functions among these names of families or attacks, as `stage_digest` takes them."""
    return [as_written(name) for name in names if is_own(name)]


class Plan:
    """A method gives a job's settings, input files or digest, from the job's wildcards."""

    def __init__(self, config: Prediction) -> None:
        self.config = config = config.shrunk()
        self.values = config.model_dump(mode="json")
        self.entries: dict[str, list[Entry]] = {}  # the real networks of each source
        self.splits: dict[str, str] = {}
        for file in config.real_networks.files:
            source = source_name(str(file.path))
            self.entries[source] = [file.model_dump(mode="json", exclude={"split"}, exclude_defaults=True)]
            self.splits[source] = file.split
        if config.real_networks.bundled:
            self.entries[BUNDLED] = [{"path": PREFIX + name} for name in config.real_networks.bundled]
            self.splits[BUNDLED] = "test"
        families = config.networks.families
        self.sources = families + list(self.entries)
        self.training_sources = families + [source for source, split in self.splits.items() if split != "test"]
        directions = {task_named(task).direction for task in config.tasks}
        self.kinds = sorted({model_named(model).inputs for model in config.models} | set(INPUTS))
        self.directions = [direction for direction in DIRECTIONS if direction in directions]

    def sizes(self, family: str) -> tuple[int, int]:
        """The fewest and the most nodes of a family's networks."""
        return self.config.networks.nodes_by_family.get(family, self.config.networks.nodes)

    def generate(self, wildcards: Wildcards) -> str:
        sizes = self.config.networks
        return as_json(
            family=wildcards.source,
            direction=wildcards.direction,
            nodes=self.sizes(wildcards.source),
            spacing=sizes.spacing,
            counts={"train": sizes.train, "validation": sizes.validation, "test": sizes.test},
            seed=self.config.seed,
        )

    def generate_code(self, wildcards: Wildcards) -> str:
        return stage_digest("prediction.generate", *own_code(wildcards.source))

    def load(self, wildcards: Wildcards) -> str:
        source = wildcards.source
        return as_json(entries=self.entries[source], split=self.splits[source], direction=wildcards.direction)

    def load_contents(self, wildcards: Wildcards) -> str:
        return contents_digest(self.entries[wildcards.source])

    def load_code(self, wildcards: Wildcards) -> str:
        return stage_digest("prediction.load", reads_files=bool(users_files(self.entries[wildcards.source])))

    def order(self, wildcards: Wildcards) -> str:
        return as_json(attack=wildcards.attack, runs=self._runs(wildcards.attack), seed=self.config.seed)

    def order_code(self, wildcards: Wildcards) -> str:
        return stage_digest("prediction.order", *own_code(wildcards.attack))

    def seed_alone(self, wildcards: Wildcards) -> str:
        return as_json(seed=self.config.seed)

    def simulate(self, wildcards: Wildcards) -> str:
        return as_json(task=wildcards.task, runs=self._runs(task_named(wildcards.task).attack), seed=self.config.seed)

    def simulate_code(self, wildcards: Wildcards) -> str:
        return stage_digest("prediction.simulate", *own_code(task_named(wildcards.task).attack))

    def attack_data(self, wildcards: Wildcards) -> dict[str, Any]:
        task = task_named(wildcards.task)
        orders = []
        if peer_of(task.attack) == "betweenness":  # Costly orders are stored, so that all measures share them.
            orders.append(f"<results>/orders/{task.direction}-{task.attack}/{wildcards.source}.arrow")
        return {"networks": f"<results>/networks/{task.direction}/{wildcards.source}.parquet", "orders": orders}

    def encode(self, wildcards: Wildcards) -> str:
        return as_json(kind=wildcards.kind, encoding=self.encoding(wildcards.kind, wildcards.scope))

    def encode_networks(self, wildcards: Wildcards) -> str:
        """The scope of a kind of input is a task if the input depends on one, and else a direction."""
        direction = task_named(wildcards.scope).direction if inputs_named(wildcards.kind).by_task else wildcards.scope
        return f"<results>/networks/{direction}/{wildcards.source}.parquet"

    def encode_code(self, wildcards: Wildcards) -> str:
        inputs = inputs_named(wildcards.kind)
        attack = own_code(task_named(wildcards.scope).attack) if inputs.by_task else []
        return stage_digest("prediction.encode", inputs.encoder, *attack)

    def train(self, wildcards: Wildcards) -> str:
        return as_json(
            task=wildcards.task,
            model=wildcards.model,
            encoding=self.encoding(model_named(wildcards.model).inputs, wildcards.task),
            schedule=self.values["training"][wildcards.model],
            seed=self.config.seed,
        )

    def training_data(self, wildcards: Wildcards) -> dict[str, list[str]]:
        return self._data(wildcards, self.training_sources)

    def train_code(self, wildcards: Wildcards) -> str:
        return stage_digest("prediction.train", model_named(wildcards.model).builder)

    def test_data(self, wildcards: Wildcards) -> dict[str, list[str]]:
        return self._data(wildcards, self.sources)

    def predict_code(self, wildcards: Wildcards) -> str:
        return stage_digest("prediction.predict", model_named(wildcards.model).builder)

    def time(self, wildcards: Wildcards) -> str:
        runs = {task: self._runs(task_named(task).attack)["test"] for task in self.config.tasks}
        return as_json(tasks=self.config.tasks, runs=runs, seed=self.config.seed)

    def time_code(self, wildcards: Wildcards) -> str:
        models = [model_named(name) for name in self.config.models]
        builders = [model.builder for model in models]
        encoders = [inputs_named(model.inputs).encoder for model in models]
        attacks = own_code(*(task_named(task).attack for task in self.config.tasks))
        return stage_digest("prediction.time", *builders, *encoders, *attacks)

    def probes(self, wildcards: Wildcards) -> list[str]:
        """The files that hold "the probe alone", if a model takes them as its input."""
        if not any(model_named(model).simulates for model in self.config.models):
            return []
        return [f"<results>/probes/{task}/{source}.arrow" for task in self.config.tasks for source in self.sources]

    def evaluate(self, wildcards: Wildcards) -> str:
        return as_json(tasks=self.config.tasks, models=self.config.models, families=self.config.networks.families)

    def report(self, wildcards: Wildcards) -> str:
        shown = {key: self.values[key] for key in SHOWN_IN_REPORT}
        runs = {task_named(task).attack: self._runs(task_named(task).attack) for task in self.config.tasks}
        return as_json(config=shown | {"runs": runs})

    def _runs(self, attack: str) -> dict[str, int]:
        """An attack for which the config gives no number takes that of its peer."""
        peer = peer_of(attack)
        train, held_out = (runs.get(attack, runs[peer]) for runs in (self.config.runs, self.config.held_out_runs))
        return {"train": train, "validation": held_out, "test": held_out}

    def encoding(self, kind: str, task: str) -> dict[str, Any]:
        """The keywords of the encoder for one kind of input."""
        if inputs_named(kind).by_task:
            return {"task": task}
        return self.values.get(kind, {})

    def _data(self, wildcards: Wildcards, sources: list[str]) -> dict[str, list[str]]:
        """The networks, inputs and curves of one task and model: a file of each for every source."""
        task = wildcards.task
        kind = model_named(wildcards.model).inputs
        direction = task_named(task).direction
        scope = task if inputs_named(kind).by_task else direction
        sources = sorted(sources)
        return {
            "networks": [f"<results>/networks/{direction}/{source}.parquet" for source in sources],
            "inputs": [f"<results>/{kind}/{scope}/{source}.arrow" for source in sources],
            "curves": [f"<results>/curves/{task}/{source}.parquet" for source in sources],
        }
