"""Which attacks by betweenness and closeness are within reach."""

import numpy as np
import pytest

import netfray
from netfray import InputError, Network
from netfray.attacks.orders import Options, plan_attack
from netfray.attacks.path_work import betweenness_work, closeness_work

NODES = 100_000
FIRSTS = np.arange(NODES - 1)
SHAPES = {
    "path": np.column_stack([FIRSTS, FIRSTS + 1]),
    "star": np.column_stack([FIRSTS + 1, 0 * FIRSTS]),
    "ring": np.column_stack([np.arange(NODES), np.roll(np.arange(NODES), 1)]),
    "pairs": np.arange(NODES).reshape(-1, 2),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_that_fall_apart_quickly_need_a_hundredth_of_a_day(shape):
    net = Network.from_edges(SHAPES[shape])
    assert betweenness_work(net, NODES, None, of_links=False) < 1e9
    assert betweenness_work(net, NODES, None, of_links=True) < 2e12
    assert betweenness_work(net, NODES, 100, of_links=False) < 1e9
    assert closeness_work(net, NODES) < 2e12


def test_a_long_path_is_cut_in_the_middle_and_then_in_its_halves():
    """The neighbours of the middle of so long a path tie with it."""
    order = netfray.removal_order(Network.from_edges(SHAPES["path"]), "betweenness")
    for pieces in 2 ** np.arange(1, 15):
        assert np.sort(order[: pieces - 1]) == pytest.approx(NODES * np.arange(1, pieces) / pieces, abs=4)


@pytest.mark.parametrize("by", ["betweenness", "closeness"])
def test_a_large_star_loses_its_hub_first(by):
    assert netfray.removal_order(Network.from_edges(SHAPES["star"][:60_000]), by)[0] == 0


@pytest.mark.parametrize("by", ["betweenness", "edge_betweenness", "closeness"])
@pytest.mark.parametrize("directed", [False, True])
def test_a_large_random_network_is_refused(by, directed):
    net = Network.from_edges(np.random.default_rng(1).integers(NODES, size=(3 * NODES, 2)), directed=directed)
    with pytest.raises(InputError, match="limited to"):
        plan_attack(net, by, Options())


def test_closeness_is_refused_on_a_long_directed_path_which_loses_one_end_after_another():
    short_path = Network.from_edges(SHAPES["path"][:9], directed=True)
    assert netfray.removal_order(short_path, "closeness").tolist() == list(range(9, -1, -1))
    with pytest.raises(InputError, match="limited to"):
        plan_attack(Network.from_edges(SHAPES["path"], directed=True), "closeness", Options())
