"""Counting a remedy's work, in links visited."""

from netfray.progress import Progress


class WorkCounter:
    """Counts the work done, and reports it as progress."""

    def __init__(self, total: float) -> None:
        self.total, self.spent, self.progress = total, 0.0, Progress(total)

    def spend(self, work: float) -> None:
        self.spent += work
        self.progress.advance(work)
