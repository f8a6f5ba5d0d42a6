"""Who is compared with whom. A model that simulates the attack is never ranked against one that does not."""

from itertools import combinations, product
from typing import NamedTuple

from netfray.prediction.catalogue import model_named

MEAN_CURVE = "mean_curve"  # always answers the mean of the training curves
PROBE = "probe"  # the estimate that the simulating models start from, with no learning


class Lineup(NamedTuple):
    intact: list[str]  # the models that see only the intact network
    simulating: list[str]  # the models whose input is the probe

    @classmethod
    def of(cls, models: list[str]) -> "Lineup":
        simulating = [model for model in models if model_named(model).simulates]
        return cls([model for model in models if model not in simulating], simulating)

    @property
    def models(self) -> list[str]:
        return self.intact + self.simulating

    @property
    def baselines(self) -> list[str]:
        """A study computes probes only if one of its models takes them."""
        return [PROBE, MEAN_CURVE] if self.simulating else [MEAN_CURVE]

    @property
    def methods(self) -> list[str]:
        return self.models + self.baselines

    @property
    def groups(self) -> dict[str, list[str]]:
        """The methods of each group that has any."""
        groups = {"intact": self.intact, "simulating": self.simulating, "baseline": self.baselines}
        return {name: members for name, members in groups.items() if members}

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each model with the later models of its group, and with each baseline."""
        within_groups = [*combinations(self.intact, 2), *combinations(self.simulating, 2)]
        return [*within_groups, *product(self.models, self.baselines)]

    @property
    def pairs_of_first_models(self) -> list[tuple[str, str]]:
        first_models = self.intact[:1] + self.simulating[:1]
        return [(model, rival) for model, rival in self.pairs if model in first_models]
