"""The models' order within their groups, and whether the test networks are enough to tell it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from netfray.studies.common.statistics import LEVEL, holm
from netfray.studies.prediction.report.lineup import MEAN_CURVE, Lineup


class Gap(NamedTuple):
    """A mean difference, its 95% confidence interval, and the p-value of the paired t-test."""

    difference: float
    low: float
    high: float
    p: float

    @classmethod
    def of(cls, differences: ArrayLike) -> "Gap":
        values = np.asarray(differences, float)
        mean, standard_error = values.mean(), values.std(ddof=1) / np.sqrt(len(values))
        if standard_error == 0:
            return cls(mean, mean, mean, float(mean == 0))
        student = stats.t(len(values) - 1)
        margin = student.isf(LEVEL / 2) * standard_error
        return cls(mean, mean - margin, mean + margin, 2 * student.sf(abs(mean) / standard_error))


def compare_pairs(errors: pd.DataFrame, lineup: Lineup) -> pd.DataFrame:
    """Compare each pair's errors against the expected curve, network by network over all families.

    The mark says whether the model is better than the rival, the same or worse, after Holm's correction within a task.
    """
    rows = []
    for task, group in errors.groupby("task", sort=False):
        by_model = group.pivot(index="network", columns="model", values="error_expected")
        rows += [(task, model, rival, *Gap.of(by_model[model] - by_model[rival])) for model, rival in lineup.pairs]
    table = pd.DataFrame(rows, columns=["task", "model", "rival", *Gap._fields])
    table["p_holm"] = table.groupby("task").p.transform(holm)
    table["mark"] = np.select([table.p_holm >= LEVEL, table.difference < 0], ["same", "better"], "worse")
    return table


def places(pairs: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    """Rank the models of one group by their errors, in a row per task.

    A model shares the place before it, unless it is significantly worse than the first model in that place.
    """
    rows = {}
    for task, own in pairs.groupby("task", sort=False):
        # Every model is compared with the mean curve, so those differences are in the order of the errors.
        order = own[own.rival == MEAN_CURVE].set_index("model").difference[models].sort_values().index
        decided = {frozenset([pair.model, pair.rival]) for pair in own.itertuples() if pair.mark != "same"}
        leader = order[0]
        place_of = {leader: 1}
        for position, model in enumerate(order, 1):
            if frozenset([leader, model]) in decided:
                leader, place_of[model] = model, position
            place_of[model] = place_of[leader]
        rows[task] = place_of
    return pd.DataFrame.from_dict(rows, orient="index")[models]
