"""The setting `needs`: how much of what a node had it must keep."""

from numbers import Integral, Real

import numpy as np

from netfray.errors import InputError, option
from netfray.networks.ties import lowest_tie

# An int is a number of providers, and a float a share of them. So 1 is any one provider, and 1.0 is all of them.
type Threshold = int | float

ANY, ALL = 1, 1.0
NAMED_THRESHOLDS = {"any": ANY, "all": ALL}
MORE_THAN_ANY_NODE_HAS = 2**32


def threshold_of(needs: object) -> Threshold:
    """Check what the user said. A text means what the same characters would mean in Python."""
    value = _from_text(needs) if isinstance(needs, str) else needs
    if isinstance(value, Real) and not isinstance(value, bool) and float(value) >= 0:
        if not isinstance(value, Integral) and float(value) <= 1:
            return float(value)
        if float(value).is_integer():
            return min(int(float(value)), MORE_THAN_ANY_NODE_HAS)
    raise InputError(
        f"{option('needs')} takes any, all, a share from 0.0 to 1.0 or a whole number of providers, not {needs!r}"
    )


def _from_text(text: str) -> Threshold | None:
    if text.strip().isdecimal():
        return int(text)
    try:
        return float(text)
    except ValueError:
        return NAMED_THRESHOLDS.get(text)


def is_all(threshold: Threshold) -> bool:
    return isinstance(threshold, float) and threshold == ALL


def is_part(threshold: Threshold) -> bool:
    """Whether it is a share that leaves something to spare. Only then does it matter how strong each link is."""
    return isinstance(threshold, float) and threshold < ALL


def required(threshold: Threshold, totals: np.ndarray) -> np.ndarray:
    """The least that must be left of each of these whole numbers. Where there was nothing, nothing is required.

    Exactly the share is enough, even where rounding says otherwise: 0.07 * 100 is a little above 7.
    """
    if is_all(threshold):
        return totals
    if is_part(threshold):
        return np.ceil(lowest_tie(threshold * totals)).astype(np.int64)
    return np.where(totals > 0, threshold, 0)
