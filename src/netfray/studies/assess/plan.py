"""What each job of the target `assess` receives."""

import sys
from functools import cached_property
from pathlib import Path
from statistics import median_low

from snakemake.iocontainers import Wildcards

import netfray
from netfray.errors import InputError
from netfray.networks.columns import listed
from netfray.studies.assess.config import Assess
from netfray.studies.assess.groups import with_groups
from netfray.studies.assess.names import Names
from netfray.studies.assess.subjects import Subject, find_subjects
from netfray.studies.common.digests import files_digest
from netfray.studies.common.plan import as_json, stage_digest, subject_name, users_files
from netfray.studies.common.seeds import seed_for

PAGE_FOLDER = Path(netfray.__file__).parent / "reports/page"
SEEDS = 2**31  # a page shows its seed in the command that reproduces it, so keep it short


class AssessPlan:
    """A method gives a job's settings, input files or digest, from the job's wildcards.

    The networks are read when a job first needs them, so they cost the other targets nothing.
    """

    def __init__(self, config: Assess, seed: int) -> None:
        self.config = config
        self.seed = seed

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """By the name that each has in the paths of its results."""
        try:
            subjects = with_groups(find_subjects(self.config), self.config)
        except InputError as error:
            sys.exit(str(error))
        return {subject_name(subject.entry): subject for subject in subjects}

    @cached_property
    def with_pages(self) -> list[str]:
        """The subjects that get a page of their own."""
        if isinstance(self.config.pages, bool):
            return list(self.subjects) if self.config.pages else []
        names, wanted = Names(list(self.subjects.values())), set()
        for text in self.config.pages:
            if not names.called(text):
                choices = listed(subject.name for subject in self.subjects.values())
                sys.exit(f"Invalid config at assess.pages: no network is called {text!r}; choose from {choices}")
            wanted.update(names.called(text))
        return [key for key, subject in self.subjects.items() if subject.name in wanted]

    def records(self, wildcards: Wildcards) -> list[str]:
        return [f"<results>/assess/subjects/{key}.json" for key in self.subjects]

    def pages(self, wildcards: Wildcards) -> list[str]:
        return [f"<results>/assess/pages/{key}.html" for key in self.with_pages]

    def contents(self, wildcards: Wildcards) -> str:
        return self.subjects[wildcards.subject].digest

    def analyse(self, wildcards: Wildcards) -> str:
        subject = self.subjects[wildcards.subject]
        return as_json(
            name=subject.name,
            entry=subject.entry,
            densities=self.config.densities,
            attacks=sorted(self.config.attacks),
            parts=sorted(self.config.parts),
            effort=self.config.effort,
            seed=self._seed_of(subject),
        )

    def analyse_code(self, wildcards: Wildcards) -> str:
        return self._code("assess.analyse", wildcards)

    def page(self, wildcards: Wildcards) -> str:
        """Of several densities, a page shows the middle one."""
        subject = self.subjects[wildcards.subject]
        middle = {"density": median_low(self.config.densities)} if self.config.densities else {}
        return as_json(name=subject.name, entry=subject.entry | middle, seed=self._seed_of(subject))

    def page_code(self, wildcards: Wildcards) -> str:
        return self._code("assess.page", wildcards)

    @cached_property
    def page_templates(self) -> str:
        """A digest of the template, the styles and the script of a subject's page, which that of its code lacks."""
        return files_digest(sorted(file for file in PAGE_FOLDER.glob("page.*") if file.suffix != ".py"))

    def compare(self, wildcards: Wildcards) -> str:
        """The lists go with `records`."""
        with_pages = set(self.with_pages)
        return as_json(
            groups=[subject.group for subject in self.subjects.values()],
            has_page=[key in with_pages for key in self.subjects],
            permutations=self.config.permutations,
            effort=self.config.effort,
            seed=self.seed,
        )

    def _seed_of(self, subject: Subject) -> int:
        return seed_for(self.seed, "assess", subject.name) % SEEDS

    def _code(self, stage: str, wildcards: Wildcards) -> str:
        return stage_digest(stage, reads_files=bool(users_files([self.subjects[wildcards.subject].entry])))
