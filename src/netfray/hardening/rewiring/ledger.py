"""Counting a search's work, in links visited."""

from netfray.progress import report


class Ledger:
    def __init__(self, total: float) -> None:
        self.total, self.spent = total, 0.0

    def spend(self, work: float) -> None:
        self.spent += work
        report("rewiring", min(100, int(100 * self.spent / self.total)), 100)
