"""Cartons onto pallets, and those into containers."""

import copy
from collections import Counter

import numpy as np
import pytest
from problems import boxes_of, hold, item, packed

import stowly
from stowly.cargo.layers import interlocked_share
from stowly.cargo.load import loads_in

METRIC = {"length": "cm", "weight": "kg"}
EUR = hold(120, 80, 160, "eur", deck=15, tare=25, max_weight=1000)
TRUCK = hold(600, 245, 260, "truck", count=None, door={"width": 245, "height": 255})


def shipped(items, containers=(TRUCK,), pallet=EUR, **fields):
    return packed(list(containers), items, pallets=[pallet], units=METRIC, work=0.1, **fields)


def contents(plan):
    return [Counter(box.item for box in pallet.boxes) for pallet in plan.pallets]


def products(seed, count, **fields):
    rng = np.random.default_rng(seed)
    rows = rng.integers([30, 20, 18, 10, 2], [60, 40, 40, 90, 20], (count, 5)).tolist()
    return [item(f"product {index}", *row[:4], weight=row[4], **fields) for index, row in enumerate(rows)]


@pytest.fixture(scope="module")
def export():
    return shipped([*products(1, 9, max_load=150), item("pole", 300, 10, 10, 2, weight=30)])


def test_full_pallets_come_first_and_no_product_is_on_more_than_two_mixed_ones(export):
    assert not export.unplaced
    held = contents(export)
    assert max(Counter(name for each in held if len(each) > 1 for name in each).values()) <= 2
    for product in export.problem.items[:-1]:
        full = stowly.fit("x".join(map(str, product.size)), f"120x80x{160}", work=0.05).box_count
        assert sum(each == {product.name: full} for each in held) == product.quantity // full


def test_each_pallet_is_in_a_container_once_with_its_deck_and_tare(export):
    boxes = [box for box in boxes_of(export) if box.pallet is not None]
    assert sorted(box.pallet for box in boxes) == list(range(len(export.pallets)))
    for box in boxes:
        assert box.height == 15 + max(each.z + each.height for each in export.pallets[box.pallet].boxes)
    weight = sum(each.weight * each.quantity for each in export.problem.items) + 25 * len(export.pallets)
    assert sum(container.weight for container in export.containers) == weight


def test_what_fits_no_pallet_or_says_so_goes_loose(export):
    assert len(boxes_of(export, "pole")) == 2
    for marked in ({"loose": True}, {}):
        rules = [] if marked else [{"rule": "loose", "items": "bag"}]
        plan = shipped([item("bag", 50, 30, 20, 5, **marked), item("carton", 40, 30, 20, 8)], rules=rules)
        assert (len(boxes_of(plan, "bag")), contents(plan)) == (5, [{"carton": 8}])


def test_pallets_alone_are_a_plan():
    plan = shipped([item("carton", 39, 26, 20, 150), item("mast", 500, 9, 9)], containers=())
    assert (plan.containers, [len(each.boxes) for each in plan.pallets]) == ((), [72, 72, 6])
    assert [interlocked_share(load) for load in loads_in(plan.problem, plan.pallets[:2])] == [1, 1]
    assert plan.unplaced[0].reason == "cannot fit: no pallet takes it"


def test_pallets_are_built_for_two_tiers_if_that_saves_a_container():
    plan = shipped([item("carton", 40, 40, 25, 700, weight=3)])
    assert len(plan.containers) == 1
    assert max(box.z for box in boxes_of(plan)) == 115


def test_a_top_carries_what_its_cartons_allow():
    def top(quantity, **fields):
        return shipped([item("carton", 40, 40, 40, quantity, weight=10, **fields)], containers=()).pallets[0].max_load

    assert top(18, max_load=50) == 6 * (50 - 20)
    assert top(18) == 1000 - 180
    assert top(19) == top(6, stackable=False) == 0


@pytest.mark.parametrize("parted", [{"stop": 2}, {"attributes": {"Customer": "south"}}])
def test_stops_and_customers_share_no_pallet(parted):
    first = {"stop": 1} if "stop" in parted else {"attributes": {"Customer": "north"}}
    plan = shipped([item("a", 40, 30, 20, 4, **first), item("b", 40, 30, 20, 4, **parted)])
    assert contents(plan) == [{"a": 4}, {"b": 4}]


def test_rules_see_through_the_pallets():
    items = [
        item("glass", 40, 40, 20, 4, weight=5),
        item("oil", 40, 40, 40, 72, weight=9),
        item("rice", 40, 40, 20, 6, weight=9),
    ]
    rules = [
        {"rule": "against", "items": "rice", "wall": "door"},
        {"rule": "nothing_on", "items": "glass"},
        {"rule": "per_container", "items": "oil", "count": 50},
    ]
    plan = shipped(items, rules=rules)
    assert not plan.unplaced
    assert all(report.met for report in plan.rules[:3])
    held = contents(plan)
    for container in plan.containers:
        assert sum(held[box.pallet]["oil"] for box in container.boxes) <= 50
        assert all(box.x + box.length == 600 for box in container.boxes if held[box.pallet]["rice"])


GROCERIES = [
    item("soap", 40, 30, 30, 20, weight=14, attributes={"Customer": "north"}),
    item("tea", 40, 30, 20, 20, weight=4, attributes={"Customer": "north"}),
    item("paint", 40, 30, 35, 30, weight=22, attributes={"Customer": "south"}),
]


def preferring(*sentences):
    problem = {"units": METRIC, "items": GROCERIES, "containers": [TRUCK], "pallets": [EUR]}
    plan = stowly.pack(problem, prefer=sentences, work=0.1, threads=1)
    assert stowly.check(plan) == [] and not plan.unplaced
    return plan


def heaviest(plan):
    return max(25 + load.weight.sum() for load in loads_in(plan.problem, plan.pallets))


@pytest.mark.parametrize(
    ("sentence", "trucks", "holds"),
    [
        ("one product per pallet", 1, lambda plan: all(len(held) == 1 for held in contents(plan))),
        ("soap and tea must not share a pallet", 1, lambda plan: all(len(held) == 1 for held in contents(plan))),
        ("no more than 300 kg per pallet", 1, lambda plan: heaviest(plan) <= 300),
        ("at most 10 paint per pallet", 1, lambda plan: max(held["paint"] for held in contents(plan)) <= 10),
        ("max 1 pallet per truck", 2, lambda plan: len(plan.pallets) == 2),
        ("max 300 kg per pallet and one customer per truck", 2, lambda plan: heaviest(plan) <= 300),
        ("no double stacking", 1, lambda plan: [pallet.max_load for pallet in plan.pallets] == [0, 0]),
        ("nothing on the paint pallets", 1, lambda plan: {"paint": 30} in contents(plan)),
    ],
)
def test_a_sentence_says_whether_it_is_about_each_pallet_or_whole_pallets(sentence, trucks, holds):
    plan = preferring(sentence)
    assert len(plan.containers) == trucks and holds(plan)


def test_rules_for_different_stages_do_not_contradict_each_other():
    plan = preferring("one product per pallet", "the soap and the tea ship in the same truck")
    assert all(report.met for report in plan.rules[:2])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("soap and tea are rivals, so never on the same pallet => never {soap} with {tea}", "each pallet or"),
        ("load the pallets lengthwise => way {pallets} lengthwise", "whole pallets"),
        ("heavy pallets at the front => towards {pallets} heavy front", "before they are built"),
    ],
)
def test_what_cannot_be_said_of_pallets_is_refused(line, cause):
    with pytest.raises(stowly.InputError, match=cause):
        preferring(line)


def test_a_pallet_is_not_marked_to_carry_what_a_rule_forbids():
    plan = shipped([item("eggs", 60, 40, 35, 4, weight=11)], rules=[{"rule": "nothing_on", "items": "eggs"}])
    assert [pallet.max_load for pallet in plan.pallets] == [0]


def test_the_last_of_the_payload_goes_to_a_part_pallet_of_what_must_go():
    items = [item("motor", 80, 60, 60, 10, weight=180), item("cable", 50, 50, 30, 12, weight=28)]
    truck, rules = TRUCK | {"count": 1, "max_weight": 1500}, [{"rule": "priority", "items": "motor"}]
    plan = shipped(items, [truck], EUR | {"height": 180, "max_weight": 1500}, rules=rules)
    assert (plan.placed, plan.rules[0].met) == ({"motor": 8}, False)
    assert all("payload" in left.reason for left in plan.unplaced)


def test_each_vehicle_gets_a_part_pallet():
    plan = shipped([item("tiles", 40, 30, 30, 144, weight=20)], [TRUCK | {"count": 3, "max_weight": 1000}])
    assert plan.box_count == 141


def test_no_pallet_is_built_heavier_than_a_vehicle_can_carry():
    assert shipped([item("tiles", 40, 30, 30, 40, weight=20)], [TRUCK | {"max_weight": 600}]).box_count == 40


def test_the_highest_priority_gets_the_pallets_that_there_are():
    items = [item("cheap", 40, 40, 40, 48), item("urgent", 40, 40, 40, 10, priority=5)]
    assert shipped(items, pallet=EUR | {"count": 2}).placed == {"urgent": 10, "cheap": 24}


def test_complete_sets_fill_as_many_pallets_as_they_need():
    items = [item("table", 100, 70, 15, 20, weight=20), item("chair", 40, 40, 45, 80, weight=5)]
    plan = shipped(items, rules=[{"rule": "complete_sets", "items": ["table", "chair"]}])
    assert not plan.unplaced and all(held["chair"] == 4 * held["table"] for held in contents(plan))


@pytest.mark.parametrize(
    ("rule", "containers"),
    [
        ({"rule": "relative", "items": "soap", "relation": "with", "others": "paint", "among": "boxes"}, [TRUCK]),
        ({"rule": "complete_sets", "items": ["soap", "paint"]}, []),
    ],
)
def test_a_rule_that_needs_two_customers_on_one_pallet_is_refused(rule, containers):
    with pytest.raises(stowly.InputError, match="cannot hold on one pallet"):
        shipped(GROCERIES, containers, rules=[rule])


def test_a_further_type_of_pallet_costs_no_container():
    box, wide = hold(590, 235, 239, count=None, door={"width": 234, "height": 228}), EUR | {"name": "uk", "width": 100}
    cartons = [item("carton", 40, 30, 40, 400, weight=10)]
    assert len(packed(box, cartons, pallets=[EUR, wide], units=METRIC, work=0.5).containers) == 1


def test_a_pallet_keeps_its_cargo_off_the_floor():
    plan = shipped([item("cereal", 40, 40, 40, 30)], rules=[{"rule": "off_floor", "items": "cereal"}])
    assert not plan.unplaced and plan.rules[0].met


def test_whole_layers_are_not_broken_up_to_interlock():
    (pallet,) = shipped([item("carton", 40, 30, 40, 24, weight=10)], containers=[]).pallets
    assert max(box.z for box in pallet.boxes) == 80


def test_a_half_loaded_plan_keeps_its_mixed_pallets_under_a_new_rule():
    plan = preferring()
    again = stowly.pack(plan, prefer=["step 1 is loaded", "tea towards the door"], work=0.1, threads=1)
    assert stowly.check(again) == [] and contents(again) == contents(plan)


def test_a_pallet_that_stays_behind_leaves_its_cartons_out():
    plan = shipped([item("carton", 40, 40, 40, 72)], containers=[hold(130, 170, 180, "van")])
    assert (len(plan.pallets), plan.unplaced[0].quantity) == (2, 24)
    assert "its pallet stays behind" in plan.unplaced[0].reason
    assert shipped([item("carton", 40, 40, 40, 72)], pallet=EUR | {"count": 1}).unplaced[0].quantity == 48


def test_an_open_quantity_fills_the_container_with_full_pallets():
    plan = shipped([item("carton", 40, 40, 80, None)])
    assert plan.box_count == 15 * 12


def test_a_plan_is_refined_on_its_pallets_and_a_pallet_can_be_pinned(export):
    pinned = next(box for box in export.containers[0].boxes if box.pallet is not None and not box.z)
    again = stowly.pack(export, rules=[{"rule": "loaded", "boxes": [pinned.to_dict()], "pinned": True}], work=0.1)
    assert stowly.check(again) == []
    assert again.pallets == export.pallets
    assert (pinned.item, pinned.x, pinned.y) in [(box.item, box.x, box.y) for box in again.containers[0].boxes]


def test_alternatives_are_ranked():
    problem = {"units": METRIC, "containers": [TRUCK], "pallets": [EUR], "items": products(2, 4)}
    counts = [len(plan.pallets) for plan in stowly.candidates(problem, 2, work=0.05)]
    assert counts == sorted(counts)


def _first_pallet(document):
    return next(box for box in document["containers"][0]["boxes"] if "pallet" in box)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda plan: plan["pallets"][-1]["boxes"][0].update(x=100), "Pallet"),
        (lambda plan: plan["pallets"][-1]["boxes"].pop(), "accounts for"),
        (lambda plan: plan["pallets"][-1].update(max_load=5000), "marked to carry more"),
        (lambda plan: plan["pallets"][-1].update(name="other"), "no pallet called"),
        (lambda plan: _first_pallet(plan).update(pallet=999), "is not the label"),
        (lambda plan: _first_pallet(plan).update(height=_first_pallet(plan)["height"] - 15), "sizes or an orientation"),
        (lambda plan: plan["containers"][0]["boxes"].remove(_first_pallet(plan)), "0 times"),
        (lambda plan: plan["problem"]["items"][0].update(loose=True), "to go loose"),
        (
            lambda plan: (
                plan["problem"]["pallets"][0].update(tare=4000)
                or plan["problem"]["containers"][0].update(max_weight=9000)
            ),
            "payload",
        ),
    ],
)
def test_the_verifier_checks_both_levels(export, spoil, cause):
    document = copy.deepcopy(export.to_dict())
    spoil(document)
    assert cause in " ".join(stowly.check(document))
