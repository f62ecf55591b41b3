import numpy as np
import pytest

from stowly.cargo.pairs import meeting


@pytest.mark.parametrize("seed", range(40))
def test_the_pairs_are_those_that_a_test_of_all_finds(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(0, 400))
    low = rng.integers(-5, rng.choice([0, 20, 300], 3), (count, 3)).astype(float)
    high = low + rng.integers(0, 8, (count, 3)) * np.where(rng.random((count, 3)) < 0.03, 30, 1)
    begun = (low[:, None] <= high).all(2)
    found = sorted(sorted(pair) for pair in np.transpose(meeting(low, high)).tolist())
    assert found == np.argwhere(np.triu(begun & begun.T, 1)).tolist()
