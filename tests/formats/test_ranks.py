"""Whole numbers get the places that NumPy gives them."""

import numpy as np
import pytest

from netfray.formats.ranks import BLOCK_VALUES, rank_integers


@pytest.mark.parametrize("highest", [1, 1000, 10**7, 10**18])
@pytest.mark.parametrize("lengths", [(1,), (0, 7, 0), (BLOCK_VALUES + 1, 5000)])
def test_the_places_are_those_of_numpy(highest, lengths):
    rng = np.random.default_rng(1)
    labels = rng.integers(highest, size=20_000)
    columns = [rng.choice(labels, length) for length in lengths]
    distinct, places = rank_integers(columns)
    expected_distinct, expected_places = np.unique(np.concatenate(columns), return_inverse=True)
    assert np.array_equal(distinct, expected_distinct) and np.array_equal(places, expected_places)
