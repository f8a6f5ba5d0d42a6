"""Whether one model's errors differ from another's."""

import numpy as np
import pandas as pd
from scipy import stats

from netfray.studies.common.statistics import LEVEL, holm

LABELS = {"expected": "error_expected", "single": "error_single"}


def compare_models(errors: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """Test whether each pair's model is better than its rival, the same or worse, per label, task and family.

    Kruskal-Wallis is the paper's test. Wilcoxon's signed-rank test also uses that the models share their test
    networks. Each is corrected by Holm's method over all comparisons against one label.
    """
    rows = []
    for label, column in LABELS.items():
        for (task, family), group in errors.groupby(["task", "family"], sort=False):
            by_model = group.pivot(index="network", columns="model", values=column)
            for model, rival in pairs:
                tests = _tests(by_model[model].to_numpy(), by_model[rival].to_numpy())
                rows.append({"label": label, "task": task, "family": family, "model": model, "rival": rival} | tests)
    table = pd.DataFrame(rows)
    for test in ("kruskal", "wilcoxon"):
        corrected = table.groupby("label")[f"{test}_p"].transform(holm)
        table.insert(table.columns.get_loc(f"{test}_p") + 1, f"{test}_p_holm", corrected)
        table[f"{test}_mark"] = table[f"{test}_mark"].where(corrected < LEVEL, "same")
    return table


def _tests(ours: np.ndarray, theirs: np.ndarray) -> dict[str, float | str]:
    """Give each test's p-value, and the side to which its own ranks lean."""
    gaps = (ours - theirs)[ours != theirs]
    our_rank_sum, their_rank_sum = stats.rankdata([ours, theirs]).reshape(2, -1).sum(axis=1)
    signed_rank_sum = np.sign(gaps) @ stats.rankdata(abs(gaps))
    return {
        "kruskal_p": stats.kruskal(ours, theirs).pvalue if len(gaps) else 1.0,
        "kruskal_mark": "better" if our_rank_sum < their_rank_sum else "worse",
        "wilcoxon_p": stats.wilcoxon(gaps).pvalue if len(gaps) else 1.0,
        "wilcoxon_mark": "better" if signed_rank_sum < 0 else "worse",
    }
