import numpy as np
import pytest

import netfray
from netfray.attacks.orders import run_seeds
from netfray.hardening.threat import Threat


@pytest.mark.parametrize("against", ["random", "degree", "edge_betweenness"])
@pytest.mark.parametrize(("objective", "score"), [("largest_component", "R"), ("pairs", "ANC")])
def test_scores_are_those_of_summary(against, objective, score):
    net, threat = netfray.read("bundled:karate"), Threat(objective, against)
    scores = threat.scores(net, threat.orders(net, run_seeds(3, 5)))
    assert scores.mean() == pytest.approx(netfray.summary(net, against, runs=5, seed=3)[score])


@pytest.mark.parametrize("against", ["search", "edge_search"])
@pytest.mark.parametrize("objective", ["largest_component", "controllability"])
def test_a_search_does_at_least_the_harm_of_its_start(against, objective):
    net, threat = netfray.read("bundled:karate"), Threat(objective, against)
    start = threat.orders(net, run_seeds(1, 1))
    again = threat.orders(net, run_seeds(2, 2), effort=0.001, starts=start)
    assert (np.sort(again) == np.arange(start.shape[1])).all()
    assert (threat.sign * threat.scores(net, again) <= threat.sign * threat.scores(net, start)).all()
