"""What each job of the target `keynodes` receives. A subject is one of the networks in the config."""

from pathlib import Path

from snakemake.iocontainers import Wildcards

import netfray
from netfray.studies.common.digests import files_digest
from netfray.studies.common.plan import as_json, contents_digest, stage_digest, subject_name, users_files
from netfray.studies.keynodes.config import KeyNodes

GENERIC = ["ba", "mixed"]  # training sets that resemble no subject; the shipped ranker learns from the second
SHIPPED_RANKER = Path(netfray.__file__).parent / "keynodes/dmgcn/dmgcn.safetensors"


class KeyNodesPlan:
    """A method gives a job's settings, input files or digest, from the job's wildcards."""

    def __init__(self, config: KeyNodes, seed: int) -> None:
        self.config = config
        self.seed = seed
        entries = [subject.model_dump(mode="json", exclude_defaults=True) for subject in config.networks]
        self.subjects = {subject_name(entry): entry for entry in entries}

    def load(self, wildcards: Wildcards) -> str:
        return as_json(entry=self.subjects[wildcards.subject], needs_supply=self.config.objective == "served")

    def load_contents(self, wildcards: Wildcards) -> str:
        return contents_digest([self.subjects[wildcards.subject]])

    def load_code(self, wildcards: Wildcards) -> str:
        return stage_digest("keynodes.load", reads_files=bool(users_files([self.subjects[wildcards.subject]])))

    def profile(self, wildcards: Wildcards) -> str:
        return as_json(seed=self.seed)

    def original(self, wildcards: Wildcards) -> list[str]:
        """The network that a training set should resemble, if any."""
        if wildcards.subject in GENERIC:
            return []
        return [f"<results>/keynodes/networks/{wildcards.subject}.parquet"]

    def draw(self, wildcards: Wildcards) -> str:
        return as_json(kind=wildcards.subject, **self.config.look_alikes.model_dump(), seed=self.seed)

    def train(self, wildcards: Wildcards) -> str:
        return as_json(schedule=self.config.training.model_dump(), seed=self.seed)

    def rank(self, wildcards: Wildcards) -> str:
        return as_json(objective=self.config.objective, seed=self.seed)

    def shipped_ranker(self, wildcards: Wildcards) -> str:
        return files_digest([SHIPPED_RANKER])

    def search(self, wildcards: Wildcards) -> str:
        return as_json(objective=self.config.objective, effort=self.config.effort, seed=self.seed)
