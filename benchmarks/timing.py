"""The clock that the benchmarks share."""

import time


def best_time(job, budget=1.0):
    """The fastest of as many calls as fit in `budget` seconds."""
    times = []
    while sum(times) < budget:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
