from itertools import product

import numpy as np
import pytest
from sample_plans import van_plan

from stowly.cargo.load import Load, loads_of
from stowly.cargo.steps import loading_steps
from stowly.formats.steps import instructions


def test_steps_are_said_in_words_that_place_every_box():
    told = instructions(loads_of(van_plan())[0])
    assert [(step.what, step.arrangement, step.standing, ", ".join(step.place)) for step in told] == [
        ("2 × pump", "2 across", "120 × 80 × 95 cm", "at the front wall, at the left, on the floor"),
        (
            "6 × towels",
            "3 across × 2 high",
            "tipped, 58 × 42 × 38 cm",
            "at the front wall, at the left, 95 cm up on pump",
        ),
        (
            "6 × towels",
            "3 across × 2 high",
            "tipped, 58 × 42 × 38 cm",
            "58 cm from the front wall, at the left, 95 cm up on pump",
        ),
        ("4 × glassware", "4 across", "60 × 40 × 35.5 cm", "120 cm from the front wall, at the left, on the floor"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_following_the_steps_rebuilds_exactly_the_load(seed):
    random = np.random.default_rng(seed)
    cells = np.array(list(product(range(4), repeat=3)))[:, random.permutation(3)]
    cells = cells[random.random(64) < random.choice([0.6, 0.95, 1])]
    size = np.array([0.1, 0.3, 0.7])
    low = cells * size + (cells[:, :1] > 1) * [0.05, 0, 0]  # A gap that no grid may span.
    kinds = np.sort(random.integers(0, 2, len(low)))
    problem = van_plan().problem
    steps = loading_steps(Load(problem, problem.containers[0], kinds, low, np.tile(size, (len(low), 1))))
    assert [step.start for step in steps] + [len(low)] == [0] + [step.stop for step in steps]
    for step in steps:
        built = step.corner + np.array(list(product(*map(range, step.counts)))) * size
        assert sorted(built.round(9).tolist()) == sorted(low[step.start : step.stop].round(9).tolist())
        assert len(set(kinds[step.start : step.stop])) == 1
