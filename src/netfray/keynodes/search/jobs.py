"""Sharing out a search's work.

Work is counted in links visited, never in seconds, and each job has its own seed, so the result is the same on any
number of cores.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from netfray.compute import in_parallel
from netfray.progress import Progress

type Job = Callable[[float, Generator], np.ndarray]  # takes its work and its random numbers

LANES = 4  # jobs come in multiples of this, so that a few cores stay busy


class Jobs:
    """Runs the stages of one search, and reports its progress."""

    def __init__(self, seed: int, work: float) -> None:
        self.rng, self.work = np.random.default_rng(seed), work
        self.progress = Progress(total=1)

    def run(self, share: float, jobs: Sequence[Job]) -> list[np.ndarray]:
        """Run the jobs side by side, each on an equal part of this share of the work."""
        work_each = self.work * share / len(jobs)

        def run_one(seeded: tuple[Job, Generator]) -> np.ndarray:
            job, rng = seeded
            with self.progress.part(share / len(jobs)):
                return job(work_each, rng)

        return list(in_parallel(run_one, zip(jobs, self.rng.spawn(len(jobs)), strict=True)))


def log_uniform(bounds: tuple[float, float], rng: Generator) -> float:
    """A job's own value of a setting whose best size differs between networks by orders of magnitude."""
    return float(np.exp(rng.uniform(*np.log(bounds))))
