"""What the remedies return."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class NewLinks(NamedTuple):
    """Links to add, in the order in which to build them. A pair that is linked already gets a second circuit."""

    ends: np.ndarray  # (K, 2) nodes
    costs: np.ndarray | None = None  # None if each link counts as 1
    lengths: np.ndarray | None = None  # None if they are not known
    attributes: pd.DataFrame | None = None  # a row for each link: the other columns of the user's candidates
