import numpy as np
import pytest
from problems import boxes_of, hold, item, packed

import stowly
from stowly.api.pack import candidates
from stowly.training.instances import paper_instances

TRUCK = hold(600, 240, 240, door={"width": 240, "height": 230})


def names(plan):
    return sorted(container.name for container in plan.containers)


def test_the_cheapest_mix_beats_the_fewest():
    stock = [hold(4, 4, 4, name="large", cost=10, count=None), hold(2, 2, 2, name="small", cost=2, count=None)]
    assert names(packed(stock, [item("a", 2, 2, 2, 3)])) == ["small"] * 3
    assert names(packed(stock, [item("a", 2, 2, 2, 9)])) == ["large", "small"]


def test_without_costs_the_last_container_is_the_smallest_that_will_do():
    stock = [hold(4, 4, 4, name="large", count=None), hold(2, 2, 4, name="small", count=None)]
    assert names(packed(stock, [item("a", 2, 2, 2, 10)])) == ["large", "small"]


def test_priority_decides_what_stays_behind():
    plan = packed(hold(10, 10, 10), [item("filler", 10, 10, 10), item("urgent", 3, 3, 3, priority=1)])
    assert [left.item for left in plan.unplaced] == ["filler"]


def test_a_load_is_as_low_as_it_can_be_and_says_so():
    plan = packed(hold(10, 10, 100), [item("a", 5, 5, 4, 6), item("b", 10, 5, 4)], work=1000)
    assert plan.utilisation == 1
    assert plan.optimal


def test_a_part_load_is_spread_low_around_a_tall_piece():
    items = [item("cabinet", 60, 60, 200, weight=30), item("carton", 60, 40, 40, 100, weight=20)]
    plan = packed(TRUCK, items, units={"length": "cm", "weight": "kg"})
    (container,) = plan.containers
    assert max(box.z + box.height for box in boxes_of(plan, "carton")) == 80
    assert min(box.x for box in container.boxes) == 0
    assert container.loading_metres == max(box.x + box.length for box in container.boxes) / 100
    assert all(report.met for report in plan.rules)


def test_a_small_load_leaves_the_front_wall_only_as_far_as_balance_needs():
    weighed, unweighed = (packed(TRUCK, [item("crate", 120, 120, 100, 2, weight=weight)]) for weight in (500, None))
    assert weighed.containers[0].centre_of_gravity[0] == pytest.approx(240, abs=1)
    assert {box.x for box in boxes_of(unweighed)} == {0}


def test_good_practice_puts_heavy_under_light():
    items = [item("light", 10, 10, 6, weight=1), item("heavy", 10, 10, 2, weight=50)]
    assert [box.item for box in boxes_of(packed(hold(10, 10, 10), items))] == ["heavy", "light"]


def test_good_practice_gives_way_rather_than_cost_a_container():
    plan = packed(hold(10, 10, 10, count=None), [item("glass", 10, 10, 5, 2, tags=["fragile"])])
    (report,) = plan.rules
    assert len(plan.containers) == 1
    assert not report.met
    assert len(report.offenders) == 1


def test_axle_limits_leave_out_only_what_they_must():
    axles = {"rule": "axle_loads", "front_x": 0, "rear_x": 600, "front_most": 2000, "rear_most": 100}
    plan = packed(TRUCK, [item("crate", 120, 120, 100, 10, weight=200)], rules=[axles])
    assert plan.box_count == 4  # Two wide and two high at the front wall put a tenth of their weight on the rear.


def test_boxes_that_break_a_hard_formula_are_left_out():
    rule = {"rule": "formula", "cost": "max(0, z - 5)", "hard": True}
    assert packed(hold(4, 4, 12), [item("a", 4, 4, 4, 3)], rules=[rule], work=0.02).box_count < 3


def test_nothing_is_put_behind_a_box_that_is_already_loaded():
    box = {"item": "a", "x": 5, "y": 0, "z": 0, "length": 5, "width": 5, "height": 5}
    van = hold(15, 5, 5, door={"width": 5, "height": 5})
    loaded, pinned = (
        packed(van, [item("a", 5, 5, 5, 3)], rules=[{"rule": "loaded", "boxes": [box], "pinned": pinned}], work=0.01)
        for pinned in (False, True)
    )
    assert [box.x for box in boxes_of(loaded)] == [5, 10]
    assert [box.x for box in boxes_of(pinned)] == [0, 5, 10]


def test_a_fixed_box_in_mid_air_is_refused():
    box = {"item": "a", "x": 0, "y": 0, "z": 5, "length": 5, "width": 5, "height": 5}
    with pytest.raises(stowly.InputError, match="hangs in the air"):
        packed(hold(10, 10, 10), [item("a", 5, 5, 5, 3)], rules=[{"rule": "loaded", "boxes": [box]}])


def test_rules_hold_at_thousands_of_boxes():
    rng = np.random.default_rng(0)
    items = [item(f"i{n}", *rng.integers(12, 26, 3).tolist(), 150, attributes={"customer": n % 4}) for n in range(20)]
    rules = [
        {"rule": "together", "by": "customer"},
        {"rule": "nothing_on", "items": {"names": ["i0"]}},
        {"rule": "on_floor", "items": {"names": ["i1"]}},
    ]
    plan = packed(hold(1200, 235, 240, door={"width": 235, "height": 230}), items, rules=rules, work=0.3)
    assert not plan.unplaced
    assert all(report.met for report in plan.rules)


def test_auto_uses_the_model_where_annealing_alone_falls_short():
    plans = []
    for sizes in paper_instances("csd32", 8, 1):
        items = [item(str(index), *size, rotation="none") for index, size in enumerate(sizes.tolist())]
        plans.append(packed(hold(10, 10, 10), items, method="auto", work=1))
    assert np.mean([plan.utilisation for plan in plans]) > 0.98
    assert any("diffusion" in plan.method for plan in plans)


def test_candidates_differ_and_all_place_everything():
    problem = {"containers": [hold(20, 20, 20)], "items": [item("a", 7, 5, 4, 6), item("b", 9, 6, 5, 4)]}
    plans = candidates(problem, 3, work=0.01, threads=1)
    assert len({frozenset(plan.containers[0].boxes) for plan in plans}) == 3
    assert not any(plan.unplaced for plan in plans)


def test_refining_keeps_earlier_rules_until_they_are_dropped():
    problem = {"containers": [hold(20, 20, 20)], "items": [item("pump", 7, 5, 4, 3), item("towel", 9, 6, 5, 9)]}
    first = stowly.pack(problem, prefer="pumps on the floor", work=0.02)
    second = stowly.pack(first.to_dict(), prefer="nothing on the pumps", work=0.02)
    third = stowly.pack(second, drop=1, work=0.02)
    kinds = [[report.rule["rule"] for report in plan.rules] for plan in (first, second, third)]
    assert kinds == [["on_floor"], ["on_floor", "nothing_on"], ["nothing_on"]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "best"}, "Choose from auto"),
        ({"seconds": float("nan")}, "seconds must be"),
        ({"seconds": -1}, "seconds must be"),
        ({"threads": 0}, "threads must be"),
        ({"threads": 1.5}, "threads must be"),
        ({"seconds": 1, "work": 1}, "not both"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(stowly.InputError, match=words):
        stowly.pack({"containers": [hold(2, 2, 2)], "items": [item("a", 1, 1, 1)]}, **options)


@pytest.mark.parametrize(("cartons", "met"), [(6, True), (9, False)])
def test_a_group_that_is_partly_left_out_counts_as_split(cartons, met):
    items = [item("a", 1, 1, 1, cartons, attributes={"to": "north"}), item("b", 1, 1, 1, 5, attributes={"to": "south"})]
    plan = packed(hold(2, 2, 2), items, rules=[{"rule": "same_container", "by": "to"}])
    assert plan.unplaced and plan.rules[0].met is met
