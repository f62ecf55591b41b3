import numpy as np
import pytest
from problems import hold, item
from random_problems import random_problem

import stowly
from stowly.cargo import Problem
from stowly.cargo.load import Load, loads_of
from stowly.packing.check import stability
from stowly.packing.check.verify import load_faults

DOOR = {"width": 10, "height": 10}


def faults(items, *boxes, container=None, unplaced=(), **fields):
    """Each box is (item, x, y, z), in the item's listed sizes unless three more follow."""
    container = container or hold(10, 10, 10)
    sizes = {one["name"]: (one["length"], one["width"], one["height"]) for one in items}
    keys = ("item", "x", "y", "z", "length", "width", "height")
    rows = [dict(zip(keys, (*box, *sizes.get(box[0], (1, 1, 1))), strict=False)) for box in boxes]
    loaded = {**{key: container[key] for key in ("name", "length", "width", "height")}, "boxes": rows}
    problem = {"containers": [container], "items": items, **fields}
    return " ".join(stowly.check({"containers": [loaded], "unplaced": unplaced, "problem": problem}))


def cubes(**fields):
    return [item("a", 4, 4, 4, **fields), item("b", 4, 4, 4, weight=5, stop=2)]


STACK = (("a", 0, 0, 0), ("b", 0, 0, 4))


def test_a_plain_stack_is_valid():
    assert faults(cubes(max_load=5), *STACK) == ""


def test_decimal_faces_that_meet_do_not_overlap():
    items = [item("a", 0.1, 1, 0.7, 4)]
    boxes = [("a", 0.2, 0, 0), ("a", 0.3, 0, 0), ("a", 0.2, 0, 0.7), ("a", 0.2, 0, 1.4)]
    assert faults(items, *boxes, container=hold(0.4, 1, 2.1)) == ""


@pytest.mark.parametrize(
    ("items", "boxes", "options", "words"),
    [
        (cubes(), [("a", 0, 0, 0), ("b", 3.999, 0, 0)], {}, "box 1 ('a') overlaps box 2 ('b')"),
        (cubes(), [("a", 0, 0, 0), ("b", 6.001, 0, 0)], {}, "not inside"),
        (cubes(), [("a", -1, 0, 0), ("b", 4, 0, 0)], {}, "not inside"),
        ([item("a", 4, 3, 2)], [("a", 0, 0, 0, 4, 2, 3)], {}, "orientation"),
        ([item("a", 4, 3, 2, rotation="none")], [("a", 0, 0, 0, 3, 4, 2)], {}, "orientation"),
        (cubes(), [("a", 0, 0, 0), ("b", 1.2, 0, 4)], {}, "too little of its base"),
        (cubes(), [("a", 0, 0, 0), ("b", 0.1, 0, 4)], {"min_support": 1}, "too little of its base"),
        (cubes(), [("a", 0, 0, 0), ("b", 2.5, 0, 4)], {"min_support": 0.3}, "topples"),
        (cubes(), STACK[::-1], {}, "loaded before"),
        (cubes(stackable=False), STACK, {}, "not stackable"),
        (cubes(max_load=4.99), STACK, {}, "max_load"),
        (cubes(weight=1), STACK, {"container": hold(10, 10, 10, max_weight=5.9)}, "payload"),
        (cubes(), STACK, {"container": hold(10, 10, 10, door={"width": 10, "height": 3})}, "door"),
        (cubes(), [("a", 6, 0, 0), ("b", 0, 0, 0)], {"container": hold(10, 10, 10, door=DOOR)}, "walled in"),
        (cubes(stop=1), STACK, {}, "later stop"),
        (cubes(stop=1), [("a", 0, 0, 0), ("b", 6, 2, 0)], {}, "later stop"),
        (cubes(), STACK[:1], {}, "accounts for 0 of 'b'"),
        (cubes(), STACK, {"unplaced": [{"item": "a", "quantity": 1}]}, "accounts for 2 of 'a'"),
        (cubes(), [*STACK, ("c", 5, 5, 0)], {}, "no item called 'c'"),
        (cubes(), STACK, {"container": hold(10, 10, 10, count=0)}, "but there are 0"),
    ],
)
def test_each_fault_is_named(items, boxes, options, words):
    assert words in faults(items, *boxes, **options)


def test_a_fault_lists_every_box_concerned():
    problem = Problem.from_dict({"containers": [hold(20, 5, 5)], "items": [item("a", 4, 4, 4, 5)]})
    low = np.array([[x, 0, 0] for x in (0, 3, 7, 12, 15)], float)
    (fault,) = load_faults(Load(problem, problem.containers[0], np.zeros(5, int), low, np.full((5, 3), 4.0)), 2)
    assert (fault.kind, fault.container, fault.boxes) == ("overlap", 2, (0, 1, 3, 4))
    assert fault.words == "Container 3: box 1 ('a') overlaps box 2 ('a') (and 1 more like it)."


def test_boxes_may_hang_when_support_is_off():
    assert faults(cubes(), ("a", 0, 0, 0), ("b", 5, 5, 5), min_support=0) == ""


def test_a_staircase_topples_although_every_step_is_supported():
    steps = [("a", 1.1 * level, 0, level) for level in range(6)]
    assert "topples" in faults([item("a", 4, 4, 1, 6)], *steps)
    assert faults([item("a", 4, 4, 1, 3)], *steps[:3]) == ""


def test_a_counterweight_is_seen_by_the_exact_test():
    def plank(weight):
        return [item("base", 4, 4, 1), item("plank", 5, 4, 1, weight=weight), item("load", 1, 4, 1, weight=1)]

    boxes = (("base", 0, 0, 0), ("plank", 0, 0, 1), ("load", 4, 0, 2))
    assert faults(plank(10), *boxes) == ""
    assert "topples" in faults(plank(0.1), *boxes)


@pytest.mark.parametrize("seed", range(8))
def test_the_quick_proof_holds_for_our_loads_and_agrees_with_the_forces(seed):
    plan = stowly.pack({**random_problem(seed, 25), "min_support": 0.5}, method="search", work=0.01, threads=1)
    assert plan.box_count
    for load in loads_of(plan):
        assert stability._stands_for_any_weights(load)
        assert stability._forces_balance(load)


@pytest.mark.parametrize("reach", [0.0, 1.5, (20, 0, 0)])
def test_the_sweep_finds_the_same_pairs_as_trying_all(reach):
    rng = np.random.default_rng(0)
    problem = Problem.from_dict({"containers": [hold(20, 20, 20)], "items": [item("a", 1, 1, 1)]})
    low, size = rng.integers(0, 16, (200, 3)).astype(float), rng.integers(1, 5, (200, 3)).astype(float)
    load = Load(problem, problem.containers[0], np.zeros(200, int), low, size)
    first, second = np.triu_indices(200, 1)
    close = (load.shared(first, second) >= -np.array(reach)).all(1)
    found = sorted(map(sorted, zip(*load.pairs_within(np.array(reach)), strict=True)))
    assert found == np.column_stack([first, second])[close].tolist()
