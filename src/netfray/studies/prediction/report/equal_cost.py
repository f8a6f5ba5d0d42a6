"""Each method beside plain simulation that takes the same time."""

import numpy as np
import pandas as pd

SIMULATION = "simulation"
NEGLIGIBLE_ERROR = 1e-6  # above the rounding of stored curves; an attack without ties is simulated exactly
# Errors within this factor count as alike. The mean error of 45 timed networks is uncertain by about a tenth.
ALIKE = 1.25


def at_equal_cost(error_by_time: pd.DataFrame) -> pd.DataFrame:
    """Find how many runs fit into each method's time, and their error, by interpolating on logarithmic scales.

    The mark says whether the method is better than they are, the same or worse. It is "quicker" if not even one run
    fits, and there are then no runs and no error.
    """
    parts = []
    for _, rows in error_by_time.groupby("task", sort=False):
        simulated = rows[rows.method == SIMULATION].sort_values("runs")
        methods = rows[rows.method != SIMULATION]
        # A few runs cost little more than one, so noise can put their times out of order.
        log_times = np.log(simulated.seconds.cummax())
        measured = {"runs": simulated.runs, "simulation_error": simulated.error_expected.clip(NEGLIGIBLE_ERROR)}
        interpolated = {
            name: np.exp(np.interp(np.log(methods.seconds), log_times, np.log(values), left=np.nan))
            for name, values in measured.items()
        }
        parts.append(methods.assign(**interpolated))
    table = pd.concat(parts)
    ratio = table.error_expected.clip(NEGLIGIBLE_ERROR) / table.simulation_error
    marks = {"quicker": ratio.isna(), "better": ratio < 1 / ALIKE, "worse": ratio > ALIKE}
    return table.assign(mark=np.select(list(marks.values()), list(marks), "same"))
