"""The prediction study ranks like with like, and its findings are true whichever way the results fall."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import from_networkx
from scipy import stats

from netfray.networks.metrics.spectra import SPECTRAL_MEASURES
from netfray.prediction.tasks import point_steps, task_named
from netfray.studies.prediction.report import findings
from netfray.studies.prediction.report.equal_cost import at_equal_cost
from netfray.studies.prediction.report.errors import mean_errors, over_all_families
from netfray.studies.prediction.report.lineup import Lineup
from netfray.studies.prediction.report.ranking import Gap, compare_pairs, places
from netfray.studies.prediction.report.timing import mean_of_runs

TASKS = ["connectivity-undirected-random", "largest_component-directed-mine.score"]
LINEUP = Lineup(["lfr_cnn", "gin", "mine.build"], ["structure_net"])
USUAL = {"lfr_cnn": 0.02, "gin": 0.01, "mine.build": 0.03, "structure_net": 0.001, "probe": 0.002, "mean_curve": 0.1}


def network_errors(*means_by_task, coverage=0.95):
    """Twenty networks, on which each method's error scatters about its mean. Equal means make no significant gap."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"task": task, "family": "er", "network": f"n{index}", "model": model, "error_expected": mean * factor}
        | {"error_single": 0, "noise_floor": 0, "coverage": coverage}
        for task, means in zip(TASKS, means_by_task, strict=False)
        for model, mean in means.items()
        for index, factor in enumerate(rng.permutation(np.linspace(0.9, 1.1, 20)))
    )


def compared(*means_by_task):
    errors = network_errors(*means_by_task)
    return over_all_families(mean_errors(errors)), compare_pairs(errors, LINEUP)


def timed(task, **methods):
    """A run takes a millisecond, and k of them have an error of 0.04 / sqrt(k)."""
    rows = [(task, "simulation", runs, runs / 1000, 0.04 / np.sqrt(runs)) for runs in (1, 4, 64)]
    rows += [(task, method, np.nan, *result) for method, result in methods.items()]
    return pd.DataFrame(rows, columns=["task", "method", "runs", "seconds", "error_expected"])


def test_a_model_that_simulates_never_meets_one_that_does_not_but_each_meets_both_baselines():
    lineup = Lineup.of(["structure_net", "lfr_cnn", "gin"])
    with_baselines = {(model, rival) for model in lineup.models for rival in ("probe", "mean_curve")}
    assert set(lineup.pairs) == with_baselines | {("lfr_cnn", "gin")}
    assert {model for model, _ in lineup.pairs_of_first_models} == {"lfr_cnn", "structure_net"}
    assert Lineup.of(["gin"]).pairs == [("gin", "mean_curve")]


@given(st.lists(st.integers(-100, 100), min_size=2).filter(lambda values: len(set(values)) > 1))
def test_a_gap_is_scipys_t_test(differences):
    test = stats.ttest_1samp(differences, 0)
    assert Gap.of(differences) == pytest.approx((np.mean(differences), *test.confidence_interval(), test.pvalue))


def test_identical_methods_do_not_differ():
    assert Gap.of([0, 0, 0]) == (0, 0, 0, 1)


def test_models_that_cannot_be_told_apart_share_a_place():
    _, pairs = compared(USUAL, USUAL | {"lfr_cnn": 0.01})
    assert places(pairs, LINEUP.intact).to_numpy().tolist() == [[2, 1, 3], [1, 1, 3]]


def test_an_erratic_model_gains_no_place_from_its_uncertainty():
    errors = network_errors(USUAL)
    errors.loc[errors.model == "mine.build", "error_expected"] = [0.6, *[0] * 19]
    assert places(compare_pairs(errors, LINEUP), LINEUP.intact).to_numpy().tolist() == [[2, 1, 2]]


@pytest.mark.parametrize(
    ("first", "second", "claim"),
    [
        ({}, {}, "GIN is the best on every task"),
        ({}, {"gin": 0.02}, "GIN is the best on 1 of the 2 tasks"),
        (
            {},
            {"mine.build": 0.005},
            "GIN is the best on 1 of the 2 tasks and mine:build is the best on 1 of the 2 tasks",
        ),
        ({"gin": 0.02}, {"gin": 0.02}, "none is significantly better than all the others"),
    ],
)
def test_the_crown_goes_to_a_clear_winner_among_the_models_that_do_not_simulate(first, second, claim):
    finding = findings.best_model(*compared(USUAL | first, USUAL | second), LINEUP.intact, "these")
    assert finding.headline == f"Of these, {claim}."
    assert "structure_net" not in str(finding)
    assert ("no clear winner" in str(finding)) == (claim == "GIN is the best on 1 of the 2 tasks")


def test_models_that_do_not_beat_the_mean_curve_are_named():
    assert findings.against_mean_curve(*compared(USUAL, USUAL)).headline.startswith("Every model beats")
    finding = findings.against_mean_curve(*compared(USUAL, USUAL | {"gin": 0.2, "lfr_cnn": 0.1}))
    assert "do not always beat" in finding.headline
    assert finding.sentences[1:] == [
        "LFR-CNN is not significantly different from it on 1 of the 2 tasks.",
        "GIN is worse than it on 1 of the 2 tasks.",
    ]
    assert findings.against_mean_curve(*compared(USUAL | {"mean_curve": 0.0001})).headline.startswith("No model")


def test_a_model_that_spoils_its_probe_is_said_to():
    finding = findings.against_probe(*compared(USUAL | {"probe": 0.001}, USUAL | {"probe": 0.0005}), "structure_net")
    assert finding.headline == "structure_net beats the probe alone on none of the 2 tasks."
    assert finding.sentences[1:] == [
        "Its error is 100.0% to 200.0% of the probe's.",
        "structure_net is worse than the probe on 1 of the 2 tasks.",
    ]


def test_a_significant_but_slight_gain_over_the_probe_is_not_called_a_win():
    errors, pairs = compared(USUAL | {"probe": 0.00102})
    assert (
        "adds almost nothing" in findings.against_probe(errors, pairs.assign(mark="better"), "structure_net").headline
    )


def test_simulation_of_equal_cost_follows_the_square_root_law_between_its_measurements():
    rows = timed(TASKS[0], a=(0.016, 0.02), b=(0.016, 0.011), c=(0.025, 0.001), d=(0.0005, 0.5), e=(1, 0.005))
    table = at_equal_cost(rows)
    np.testing.assert_allclose(table.runs, [16, 16, 25, np.nan, 64])
    np.testing.assert_allclose(table.simulation_error, [0.01, 0.01, 0.008, np.nan, 0.005])
    assert table.mark.tolist() == ["worse", "same", "better", "quicker", "same"]


def test_an_attack_without_noise_is_simulated_exactly():
    rows = timed(TASKS[0], gin=(0.002, 0.01), probe=(0.002, 0))
    rows.loc[rows.method == "simulation", "error_expected"] = 0
    assert at_equal_cost(rows).mark.tolist() == ["worse", "same"]


def test_simulation_wins_only_where_it_beats_each_model():
    poor, good, quick = (0.016, 0.02), (0.016, 0.001), (0.0001, 0.02)
    rows = [timed(TASKS[0], pcr=poor, gin=poor, lfr_cnn=poor), timed(TASKS[1], pcr=poor, gin=good, lfr_cnn=quick)]
    finding = findings.against_simulation(at_equal_cost(pd.concat(rows)), Lineup.of(["pcr", "gin", "lfr_cnn"]))
    assert finding.headline.endswith("see only the intact network on 1 of the 2 tasks.")
    assert finding.sentences == [
        "GIN is more accurate than simulation on 1 of the 2 tasks.",
        "LFR-CNN is quicker than a single run on 1 of the 2 tasks.",
    ]


@pytest.mark.parametrize(("coverage", "claim"), [(0.93, "cover what they promise"), (0.8, "fall short")])
def test_intervals_that_fall_short_are_said_to(coverage, claim):
    assert claim in findings.coverage(network_errors(USUAL, coverage=coverage)).headline


@pytest.mark.parametrize(
    ("gin", "gap", "claim"),
    [(1, 2, "GIN ranks"), (2, 1, "spectral gap ranks"), (1, 1.01, "equally"), (9, 9, "nothing")],
)
def test_the_best_ranker_sees_only_the_intact_network(gin, gap, claim):
    errors = dict.fromkeys([*LINEUP.intact, *SPECTRAL_MEASURES], 10) | {"structure_net": 0, "probe": 0, "chance": 8}
    table = pd.DataFrame((errors | {"gin": gin, "spectral_gap": gap}).items(), columns=["ranker", "rank_error"])
    assert claim in findings.ranking_of_networks(table, LINEUP).headline


def test_models_that_fail_on_real_networks_are_named():
    assert "every model has a lower" in findings.on_real_networks(network_errors(USUAL), LINEUP).headline
    assert "as good as GIN," in findings.on_real_networks(network_errors(USUAL | {"gin": 0.3}), LINEUP).headline


def test_plain_simulation_of_a_star_tends_to_the_closed_form():
    star, left = from_networkx(nx.star_graph(39)), 40 - point_steps(40)
    expected = left / 40 + (1 - left / 40) / left
    assert mean_of_runs(task_named(TASKS[0]), 4000, star, seed=1) == pytest.approx(expected, abs=0.03)
