"""The models' order within their groups, and whether the test networks are enough to tell it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from netfray.studies.common.statistics import LEVEL, holm
from netfray.studies.prediction.report.lineup import Lineup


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
    """Rank the models of one group, in a row per task. A place is 1 plus the number of significantly better ones."""
    table = pd.DataFrame(1, index=pairs.task.unique(), columns=models)
    decided = pairs[pairs.model.isin(models) & pairs.rival.isin(models) & (pairs.mark != "same")]
    for pair in decided.itertuples():
        table.loc[pair.task, pair.rival if pair.mark == "better" else pair.model] += 1
    return table
