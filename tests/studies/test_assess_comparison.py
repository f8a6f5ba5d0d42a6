"""The comparison of groups, beside SciPy's plain tests and enumeration, and on simulated subjects."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netfray
from netfray.reports.assessment.curves import attack_results
from netfray.studies.assess.comparison import CASE, comparable, compare_groups, compare_pairs, group_means

CORRECTED = ["permutation_p_corrected", "kruskal_p_corrected"]


def tidy(**groups):
    """From a (cases, networks) array for each group."""
    return pd.DataFrame(
        {"network": f"{group}{number}", "group": group, "density": np.nan, "attack": f"case{case}", "score": score}
        for group, scores in groups.items()
        for (case, number), score in np.ndenumerate(scores)
    )


def test_three_groups_get_scipys_kruskal_wallis_and_anovas_effect_size():
    rng = np.random.default_rng(1)
    a, b, c = rng.normal(0, 1, (2, 8)), rng.normal(1, 1, (2, 5)), rng.normal(2, 1, (2, 6))
    tests = compare_groups(tidy(a=a, b=b, c=c), 999, seed=1)
    for case, row in tests.iterrows():
        samples = a[case], b[case], c[case]
        f_ratio = stats.f_oneway(*samples).statistic
        assert (row.kruskal_h, row.kruskal_p) == pytest.approx(tuple(stats.kruskal(*samples)))
        assert row.eta_squared == pytest.approx(2 * f_ratio / (2 * f_ratio + 16))
    assert tests.kruskal_p_corrected.min() == pytest.approx(2 * tests.kruskal_p.min())


def test_the_permutation_test_and_its_correction_agree_with_enumeration():
    scores = np.random.default_rng(2).normal(size=(3, 9))
    scores[0, :4] += 2
    divisions = [np.isin(range(9), chosen) for chosen in combinations(range(9), 4)]
    sizes = np.array([abs(stats.ttest_ind(scores[:, mask], scores[:, ~mask], axis=1)[0]) for mask in divisions])
    tests = compare_groups(tidy(a=scores[:, :4], b=scores[:, 4:]), 999, seed=1)
    assert tests.permutation_p.tolist() == pytest.approx((sizes >= sizes[0]).mean(axis=0))
    assert tests.permutation_p_corrected.tolist() == pytest.approx(
        (sizes.max(axis=1)[:, None] >= sizes[0]).mean(axis=0)
    )


def test_cases_that_say_the_same_cost_the_permutation_test_nothing():
    a, b = np.random.default_rng(3).normal([[0], [0.7]], 1, (2, 15))
    tests = compare_groups(tidy(a=np.tile(a, (5, 1)), b=np.tile(b, (5, 1))), 499, seed=1)
    assert tests.permutation_p_corrected.tolist() == pytest.approx(tests.permutation_p)


@pytest.mark.filterwarnings("error")
def test_scores_that_differ_only_by_rounding_do_not_differ():
    scores = tidy(a=np.full((1, 9), 0.1 + 0.2), b=np.full((1, 9), 0.3))
    assert compare_groups(scores, 99, seed=1)[[*CORRECTED, "eta_squared"]].iloc[0].tolist() == [1, 1, 0]
    assert compare_pairs(scores)[["difference", "cliffs_delta", "mann_whitney_p"]].iloc[0].tolist() == [0, 0, 1]


def test_a_pairs_effect_sizes_by_hand():
    pair = compare_pairs(tidy(a=np.array([[3.0, 4, 5]]), b=np.array([[1.0, 2, 3]]))).iloc[0]
    margin = stats.t.ppf(0.975, 4) * (2 / 3) ** 0.5
    assert (pair.difference, pair.low, pair.high) == pytest.approx((2, 2 - margin, 2 + margin))
    assert (pair.hedges_g, pair.cliffs_delta) == pytest.approx((2 * 0.8, 8 / 9))


def test_a_band_is_the_confidence_interval_of_the_mean():
    scores = np.random.default_rng(4).random((1, 7))
    row = group_means(tidy(a=scores), "score", CASE).iloc[0]
    assert (row.low, row.high) == pytest.approx(tuple(stats.ttest_1samp(scores[0], 0).confidence_interval()))


def test_a_group_of_one_is_not_compared():
    pair, single = np.ones((1, 2)), np.ones((1, 1))
    assert set(comparable(tidy(a=pair, b=pair, c=single)).group) == {"a", "b"}
    assert comparable(tidy(a=pair, c=single)).empty


def small_world_scores(rewiring, seeds):
    """A (cases, networks) array: three attacks at two densities."""
    return np.transpose(
        [
            [
                result.score
                for degree in (4, 6)
                for result in attack_results(
                    netfray.as_network(nx.watts_strogatz_graph(30, degree, rewiring, seed)),
                    seed,
                    ["random", "degree", "betweenness"],
                ).values()
            ]
            for seed in seeds
        ]
    )


@pytest.fixture(scope="module")
def alike():
    return small_world_scores(0.2, range(60))


def test_a_planted_difference_is_found(alike):
    scores = tidy(controls=alike[:, :15], patients=small_world_scores(0.08, range(100, 115)))
    assert (compare_groups(scores, 999, seed=1)[CORRECTED].min() < 0.01).all()
    assert compare_pairs(scores).hedges_g.max() > 1


def test_without_a_difference_the_tests_err_at_the_stated_rate(alike):
    rng, studies, errors = np.random.default_rng(5), 300, []
    for study in range(studies):
        drawn = rng.permutation(alike, axis=1)
        tests = compare_groups(tidy(a=drawn[:, :8], b=drawn[:, 8:20]), 99, seed=study)
        errors.append(tests[[*CORRECTED, "permutation_p"]].min() <= 0.05)
    errors = pd.DataFrame(errors).sum()
    fewest, most = stats.binom.interval(0.99, studies, 0.05)
    assert fewest <= errors.permutation_p_corrected <= most
    assert errors.kruskal_p_corrected <= most < errors.permutation_p
