from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netfray.networks.metrics.spectra import SPECTRAL_MEASURES
from netfray.studies.common.statistics import holm
from netfray.studies.prediction.report.errors import mean_errors, network_errors
from netfray.studies.prediction.report.ranks import rank_error, rank_errors
from netfray.studies.prediction.report.significance import compare_models


def answers(levels, offsets):
    """Flat curves: the expected one at each level, the single run 0.1 above, and each model off by its offsets."""
    return pd.DataFrame(
        {"task": "t", "family": "f", "network": f"n{index}", "model": model}
        | {
            name: np.full(21, level + shift)
            for name, shift in {
                "predicted": own[index],
                "half_width": 0.03 - level,
                "expected": 0,
                "single": 0.1,
                "median": 0.04,
            }.items()
        }
        for model, own in offsets.items()
        for index, level in enumerate(levels)
    )


def test_errors_are_measured_against_both_labels_beside_the_floor():
    table = mean_errors(network_errors(answers([0.2, 0.5], {"m": [0.02, -0.04]})))
    assert table.family.tolist() == ["all", "f"]
    assert table.iloc[0, 3:].tolist() == pytest.approx([0.03, 0.11, 0.06, 0.5, 2])


def test_the_papers_example_of_a_rank_error():
    assert rank_error([5, 3, 1, 4, 2], [2, 3, 1, 5, 4]) == 1.2


def test_rankers_point_toward_robustness_and_chance_is_the_mean_over_all_rankings():
    levels = [0.1, 0.2, 0.3, 0.4, 0.5]
    spectra = pd.DataFrame(dict.fromkeys(SPECTRAL_MEASURES, levels), index=[f"n{index}" for index in range(5)])
    spectra["effective_resistance"] = [np.inf, np.inf, 3, 2, 1]
    table = rank_errors(answers(levels, {"m": [0.15, 0, 0, 0, 0]}), spectra).query("family == 'all'")
    scores = table.set_index("ranker").rank_error
    assert (scores["m"], scores["spectral_gap"], scores["effective_resistance"]) == (0.4, 0, 0.2)
    assert scores["chance"] == pytest.approx(np.mean([rank_error(ranks, levels) for ranks in permutations(range(5))]))


def test_holms_correction_by_hand():
    assert holm(pd.Series([0.01, 0.04, 0.03, 0.005, 0.9])).tolist() == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_the_paired_test_sees_a_steady_gap_that_kruskal_wallis_misses():
    ours = np.linspace(0.1, 0.2, 30)
    offsets = {"ours": ours, "slightly_worse": ours + 0.001, "far_better": ours / 10, "twin": ours}
    pairs = [("ours", rival) for rival in offsets if rival != "ours"]
    table = compare_models(network_errors(answers(np.zeros(30), offsets)), pairs).query("label == 'expected'")
    assert table.kruskal_mark.tolist() == ["same", "worse", "same"]
    assert table.wilcoxon_mark.tolist() == ["better", "worse", "same"]
    assert table.kruskal_p_holm.iloc[1] == pytest.approx(3 * stats.kruskal(ours, ours / 10).pvalue)
