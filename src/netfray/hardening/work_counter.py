"""Counting a remedy's work, in links visited."""

from dataclasses import dataclass

from netfray.progress import report


@dataclass
class WorkCounter:
    """Counts the work done, and reports it as progress."""

    total: float
    spent: float = 0

    def spend(self, work: float) -> None:
        self.spent += work
        report("choosing changes", int(100 * min(1, self.spent / self.total)), 100)
