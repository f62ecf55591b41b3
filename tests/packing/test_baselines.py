import numpy as np
import pytest

import stowly
from stowly.packing.baselines import BASELINES
from stowly.training.instances import BIN, paper_instances
from stowly.training.teacher import box_problem, corners_in


def packed(sizes, method, **options):
    return stowly.pack(box_problem(np.array(sizes), BIN), method=method, work=10, **options)


@pytest.mark.parametrize("method", BASELINES)
def test_a_baseline_keeps_rules_and_limits_on_real_cargo(method):
    crate = {"length": 60, "width": 40, "height": 30, "weight": 12}
    problem = {
        "containers": [{"name": "van", "length": 125, "width": 100, "height": 95, "count": None, "max_weight": 150}],
        "items": [
            {"name": "glass", **crate, "quantity": 3, "stackable": False},
            {"name": "pump", **crate, "height": 45, "quantity": 2},
            {"name": "pole", "length": 20, "width": 20, "height": 120, "rotation": "any", "weight": 3, "quantity": 2},
            {"name": "towels", **crate, "length": 35.5, "quantity": 14, "max_load": 20},
        ],
    }
    plan = stowly.pack(problem, method=method, rules=[{"rule": "on_floor", "items": "pump"}], work=0.01)
    assert stowly.check(plan) == []
    assert not plan.unplaced
    assert plan.method == method


@pytest.mark.parametrize(
    ("method", "corners"),
    [
        ("first-fit", [[0, 0, 0], [4, 0, 0], [0, 6, 0]]),
        ("dblf", [[0, 0, 0], [0, 6, 0], [0, 0, 5]]),
        ("key-point", [[0, 0, 0], [4, 0, 0], [0, 6, 0]]),
    ],
)
def test_each_rule_picks_its_own_keypoint(method, corners):
    assert corners_in(packed([[4, 6, 5], [3, 3, 3], [4, 4, 2]], method)).tolist() == corners


def test_best_fit_takes_the_tightest_gap():
    assert corners_in(packed([[6, 7, 10], [9, 3, 10]], "best-fit"))[1].tolist() == [0, 7, 0]


@pytest.mark.parametrize("method", ["brkga", "dblf-ga"])
def test_evolution_beats_one_pass_and_repeats_with_its_seed(method):
    sizes = paper_instances("rsd32", 1, 0)[0]
    plan = packed(sizes, method, seed=3)
    assert plan.utilisation > packed(sizes, "dblf").utilisation + 0.05
    assert plan == packed(sizes, method, seed=3)


def test_a_list_too_long_for_a_baseline_is_refused():
    cube = {"length": 1, "width": 1, "height": 1}
    problem = {"containers": [{"name": "bin", **cube}], "items": [{"name": "cube", **cube, "quantity": 1001}]}
    with pytest.raises(stowly.InputError, match="--method auto"):
        stowly.pack(problem, method="dblf")
