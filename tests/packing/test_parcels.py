"""Cartons that shrink, padding, tariffs, items that ship alone, and open quantities."""

from itertools import permutations, product

import numpy as np
import pytest
from problems import boxes_of, hold, item, packed

import stowly

METRIC = {"length": "cm", "weight": "kg"}


def sizes(plan):
    return [(each.length, each.width, each.height) for each in plan.containers]


def test_of_equal_volumes_the_carton_with_least_board_is_chosen():
    plan = packed(hold(100, 100, 100, shrink=True), [item("cube", 10, 10, 10, 8)], work=1)
    assert (sizes(plan), plan.optimal) == ([(20, 20, 20)], True)


@pytest.mark.parametrize("seed", range(8))
def test_two_items_get_the_least_volume_of_any_arrangement(seed):
    first, second = np.random.default_rng(seed).integers(3, 30, (2, 3)).tolist()
    least = min(
        np.prod(np.where(np.arange(3) == axis, np.add(a, b), np.maximum(a, b)))
        for a, b, axis in product(permutations(first), permutations(second), range(3))
    )
    items = [item("first", *first, rotation="any"), item("second", *second, rotation="any")]
    assert np.prod(sizes(packed(hold(70, 70, 70, shrink=True), items, work=0.5, min_support=0))) == least


def test_clearance_counts_the_walls_and_a_carton_that_shrinks_leaves_it():
    rule = {"rule": "clearance", "distance": 3, "walls": True}
    with pytest.raises(stowly.InputError, match="no room"):
        packed(hold(20, 20, 30), [item("vase", 20, 20, 30)], rules=[rule])
    plan = packed(hold(100, 100, 40, shrink=True), [item("vase", 20, 20, 30, 2)], rules=[rule], work=0.5)
    assert sorted(sizes(plan)[0]) == [26, 30, 49]


def test_padding_lines_all_six_sides():
    plan = packed(hold(50, 50, 50, shrink=True, padding=2.5), [item("vase", 20, 20, 30)])
    assert sizes(plan) == [(25, 25, 35)]
    assert [(box.x, box.y, box.z) for box in boxes_of(plan)] == [(2.5, 2.5, 2.5)]
    assert packed(hold(24, 24, 40, padding=2.5), [item("vase", 20, 20, 30)]).unplaced


@pytest.mark.parametrize(("weight", "chosen", "cost"), [(1, ["small"] * 3, 21), (10, ["big"], 61)])
def test_the_cheapest_choice_is_the_cheapest_to_send(weight, chosen, cost):
    terms = {"count": None, "cost": 1, "tariff": {"divisor": 5000, "step": 0.5, "rate": 2}}
    cartons = [hold(60, 40, 40, "big", **terms), hold(30, 20, 21, "small", **terms)]
    plan = packed(cartons, [item("kit", 30, 20, 20, 3, weight=weight)], units=METRIC)
    assert ([each.name for each in plan.containers], plan.cost) == (chosen, cost)


@pytest.mark.parametrize(
    ("weight", "billed", "cost"), [(0.5, 2, 5), (1.7, 2, 5), (1.71, 2.5, 8), (4.7, 5, 8), (6.7, 7, 8 + 2 * 1.5)]
)
def test_billing_goes_by_outside_sizes_tare_steps_and_bands(weight, billed, cost):
    tariff = {"divisor": 5000, "step": 0.5, "bands": [[2, 5], [5, 8]], "rate": 1.5}
    carton = hold(19, 19, 19, tare=0.3, outside={"length": 20, "width": 20, "height": 20}, tariff=tariff)
    (parcel,) = packed(carton, [item("kit", 5, 5, 5, weight=weight)], units=METRIC).containers
    assert (parcel.billed_weight, parcel.cost, parcel.gross_weight) == (billed, cost, pytest.approx(weight + 0.3))


def test_a_spec_gives_all_of_it():
    problem = {"units": {"length": "mm", "weight": "g"}, "items": [item("book", 254, 254, 254, weight=500)]}
    plan = stowly.pack(problem, containers="24x24x24in,shrink,wall=0.5in,tare=4oz,divisor=139,step=1,rate=2", work=0.01)
    assert (sizes(plan), plan.containers[0].billed_weight, plan.cost) == ([(254, 254, 254)], 10, 20)


@pytest.mark.parametrize("by_rule", [True, False])
def test_items_that_ship_alone(by_rule):
    items = [item("printer", 30, 20, 20, 2, alone=not by_rule), item("ink", 5, 5, 5, 4)]
    plan = packed(hold(60, 40, 40, count=None), items, rules=[{"rule": "alone", "items": "printer"}] * by_rule)
    assert sorted(len(each.boxes) for each in plan.containers) == [1, 1, 4]


def test_the_verifier_knows_what_ships_alone():
    document = packed(hold(60, 40, 40), [item("printer", 30, 20, 20, 2)]).to_dict()
    document["problem"]["items"][0]["alone"] = True
    assert "must ship alone" in stowly.check(document)[0]


def test_an_open_quantity_fills_what_the_others_leave_and_adds_no_container():
    plan = packed(hold(4, 4, 4, count=None), [item("filler", 1, 1, 1, None), item("crate", 4, 4, 3, 2)])
    assert (len(plan.containers), plan.placed, plan.unplaced) == (2, {"crate": 2, "filler": 32}, ())
    assert plan.to_dict()["problem"]["items"][0]["quantity"] is None
    assert stowly.pack(plan, work=0.05).placed == plan.placed


def test_how_many_fit():
    assert stowly.fit("40x30x25cm", "eur-pallet", work=0.1).box_count == 56
    assert stowly.fit("400x300x250mm", "eur-pallet", weight="50kg", work=0.1).box_count == 30
    assert stowly.fit("40x30x25cm", "eur-pallet", weight="10kg", max_load="20kg", work=0.1).box_count == 24
    assert "larger than" in stowly.fit("4x3x2m", "eur-pallet", work=0.1).unplaced[0].reason


@pytest.mark.parametrize(
    ("size", "options", "cause"),
    [
        ("40x30", {}, "is not a box's sizes"),
        ("40x30x25cm", {"weight": "9"}, "with its unit"),
        ("40x30x25cm", {"rotation": "sideways"}, "no rotation"),
        ("1x1x1cm", {}, "the limit is 200,000"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(size, options, cause):
    with pytest.raises(stowly.InputError, match=cause):
        stowly.fit(size, "40hc", **options)
