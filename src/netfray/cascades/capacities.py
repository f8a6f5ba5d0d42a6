"""Capacities as a margin over the intact network's loads, for the cascades in which things fail by overload."""

from numbers import Real

import numpy as np

from netfray.errors import InputError, option

DEFAULT_TOLERANCE = 0.2  # as in TIGER


def with_tolerance(intact_loads: np.ndarray, tolerance: float | None) -> np.ndarray:
    """The capacities that exceed these loads by the share `tolerance`."""
    if tolerance is None:
        tolerance = DEFAULT_TOLERANCE
    if not isinstance(tolerance, Real) or not 0 <= float(tolerance) < np.inf:
        raise InputError(
            f"the tolerance must be a finite number of 0 or more, not {tolerance!r}; "
            f"{option('tolerance', DEFAULT_TOLERANCE)} allows {DEFAULT_TOLERANCE:.0%} more than the intact load"
        )
    return (1 + float(tolerance)) * intact_loads
