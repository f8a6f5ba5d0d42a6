"""The config of the prediction study, whose keys lie at the top of config.yaml."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from netfray.formats.bundled import bundled_file
from netfray.formats.entries import Reading
from netfray.networks.generators import FAMILIES
from netfray.prediction.catalogue import MODELS, model_named
from netfray.prediction.fields import ATTRIBUTES
from netfray.prediction.own_code import is_own, safe_name
from netfray.prediction.task_attacks import attack_named
from netfray.prediction.tasks import task_named
from netfray.settings import Count, ExistingPath, PathAlone, Section, Whole, each_once, names_from
from netfray.studies.common.config import FEWEST_NODES, MOST_NODES, NodeRange, Study, Training
from netfray.studies.prediction.families import family_named

LEAST_IMAGE_SIDE = 64  # PCR halves it six times
OWN_MODELS = "own"  # the key in `training` whose values stand in for those that a user's model is not given


def _known_bundled(name: str) -> str:
    bundled_file(name)
    return name


def _known_to(look_up: Callable[[str], object]) -> AfterValidator:
    """Check a name, which may be that of a user's function, and spell it so that it is safe in a path."""

    def check(name: str) -> str:
        look_up(name)
        return safe_name(name)

    return AfterValidator(check)


def _known_task(name: str) -> str:
    task = task_named(name)
    attack_named(task.attack)
    return "-".join(task)


def _at_least_one(choices: str) -> AfterValidator:
    """Check that a list holds distinct names."""

    def check(names: list[str]) -> list[str]:
        if not names:
            raise ValueError(f"choose at least one from {choices}")
        return each_once(names)

    return AfterValidator(check)


FamilyName = Annotated[str, _known_to(family_named)]
ModelName = Annotated[str, _known_to(model_named)]
TaskName = Annotated[str, AfterValidator(_known_task)]
# How many orders or tie-breaks lie behind an expected curve, by attack
Runs = dict[Annotated[str, _known_to(attack_named)], Count]


class Networks(Section):
    """The generated networks. The counts are per family and direction."""

    families: Annotated[list[FamilyName], _at_least_one(", ".join(FAMILIES))]
    nodes: NodeRange
    nodes_by_family: dict[FamilyName, NodeRange]
    spacing: Literal["uniform", "log"]
    train: Count
    validation: Count
    test: Annotated[Count, Field(ge=2)]


class NetworkFile(Reading):
    path: ExistingPath
    split: Literal["train", "validation", "test"] = "test"


class RealNetworks(Section):
    bundled: Annotated[list[Annotated[str, AfterValidator(_known_bundled)]], AfterValidator(each_once)]
    files: list[Annotated[NetworkFile, PathAlone]]

    @field_validator("files")
    @classmethod
    def _each_once(cls, files: list[NetworkFile]) -> list[NetworkFile]:
        """Refuse repeats, so that no network is both trained and tested on."""
        paths = [file.path.resolve() for file in files]
        for file, path in zip(files, paths, strict=True):
            if paths.count(path) > 1 or any(folder in paths for folder in path.parents):
                raise ValueError(f"{str(file.path)!r} is listed twice, or lies in a listed folder")
        return files


class Fields(Section):
    """The receptive fields of LFR-CNN and PATCHY-SAN."""

    width: Annotated[Count, Field(le=MOST_NODES)]
    size: Annotated[Count, Field(le=100)]
    attributes: Annotated[list[str], names_from("attribute", ATTRIBUTES)]


class Images(Section):
    side: Annotated[Whole, Field(ge=LEAST_IMAGE_SIDE, le=2048)]


class Prediction(Study):
    networks: Networks
    real_networks: RealNetworks
    tasks: Annotated[list[TaskName], _at_least_one("the tasks, such as connectivity-directed-random")]
    runs: Runs
    held_out_runs: Runs
    fields: Fields
    images: Images
    shrink: Count
    models: Annotated[list[ModelName], _at_least_one(", ".join(MODELS))]
    training: dict[ModelName, Training]

    @field_validator("training", mode="before")
    @classmethod
    def _with_own_models(cls, training: Any, info: ValidationInfo) -> Any:
        """Give each of the user's models an entry, and complete it."""
        if not isinstance(training, dict):
            return training
        entries = {safe_name(str(name)): entry for name, entry in training.items()}
        defaults = entries.pop(OWN_MODELS, {})
        for name in filter(is_own, [*entries, *info.data.get("models", [])]):
            entry = entries.get(name, {})
            if isinstance(entry, dict) and isinstance(defaults, dict):
                entries[name] = defaults | entry
        return entries

    @field_validator("training")
    @classmethod
    def _covers_the_models(cls, training: dict[str, Training], info: ValidationInfo) -> dict[str, Training]:
        for model in info.data.get("models", []):
            if model not in training:
                raise ValueError(f"{model} needs an entry with the keys {', '.join(Training.model_fields)}")
        return training

    def shrunk(self) -> "Prediction":
        """Divide the sizes of the generated networks and of the models' inputs by `shrink`."""

        def smaller(size: int, least: int) -> int:
            return max(least, size // self.shrink)

        def smaller_range(nodes: tuple[int, int]) -> tuple[int, int]:
            return smaller(nodes[0], FEWEST_NODES), smaller(nodes[1], FEWEST_NODES)

        by_family = {family: smaller_range(nodes) for family, nodes in self.networks.nodes_by_family.items()}
        sizes = {"nodes": smaller_range(self.networks.nodes), "nodes_by_family": by_family}
        sections = {
            "networks": self.networks.model_copy(update=sizes),
            "fields": self.fields.model_copy(update={"width": smaller(self.fields.width, 1)}),
            "images": self.images.model_copy(update={"side": smaller(self.images.side, LEAST_IMAGE_SIDE)}),
        }
        return self.model_copy(update=sections | {"shrink": 1})
