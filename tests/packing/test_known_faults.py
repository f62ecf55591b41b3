"""Kinds of fault that users report of other packers."""

import pytest
from problems import boxes_of, hold, item, packed


def test_like_cartons_do_no_worse_than_a_plain_grid():
    assert packed(hold(100, 70, 90), [item("a", 23, 31, 17, 200, rotation="any")]).box_count >= 4 * 2 * 5


def test_decimal_sizes_that_add_up_exactly_fit():
    plan = packed(hold(0.3, 0.7, 2.1), [item("a", 0.1, 0.7, 0.7, 9)])
    assert not plan.unplaced
    assert plan.optimal


def test_six_sixths_fit_in_one():
    assert not packed(hold(1, 1, 1), [item("a", 1 / 6, 1, 1, 6)]).unplaced


def test_a_hair_too_long_does_not_fit():
    plan = packed(hold(1000, 1, 1), [item("a", 500.000001, 1, 1, 2)])
    assert plan.box_count == 1


def test_decimal_weights_that_add_up_to_the_payload_fit():
    assert not packed(hold(9, 9, 9, max_weight=0.3), [item("a", 1, 1, 1, 3, weight=0.1)]).unplaced


def test_upright_items_turn_on_the_floor():
    assert not packed(hold(70, 22, 10), [item("a", 21, 10, 9, 7)]).unplaced


def test_four_pallets_fit_as_a_pinwheel():
    assert not packed(hold(17, 17, 5), [item("a", 10, 7, 5, 4)]).unplaced


def test_standing_and_lying_cartons_share_a_container():
    plan = packed(hold(40, 20, 30, count=None), [item("a", 10, 10, 20, 12, rotation="any")])
    assert len(plan.containers) == 1


def test_weight_decides_the_number_of_cartons():
    items = [item("heavy", 2, 2, 2, 4, weight=7), item("light", 1, 1, 1, 4, weight=3)]
    plan = packed(hold(9, 9, 9, max_weight=10, count=None), items)
    assert [container.weight for container in plan.containers] == [10] * 4


def test_thousands_of_like_cartons_take_the_fewest_crates():
    plan = packed(hold(100, 60, 50, count=None), [item("a", 10, 12, 5, 4900)], work=0.02)
    assert len(plan.containers) == 10


def test_the_smallest_carton_that_works_is_chosen():
    cartons = [hold(*size, name=str(size), count=None) for size in [(30, 30, 30), (21, 9, 9), (12, 12, 6), (5, 5, 5)]]
    plan = packed(cartons, [item("a", 11, 6, 6, 2, rotation="any")])
    assert [container.name for container in plan.containers] == ["(12, 12, 6)"]


def test_limited_stock_is_shared_out_so_that_all_fits():
    stock = [hold(10, 6, 1, name="wide"), hold(10, 3, 1, name="narrow")]
    assert not packed(stock, [item("a", 5, 5, 1), item("b", 9, 3, 1), item("c", 4, 4, 1)]).unplaced


@pytest.mark.parametrize(
    ("container", "fields", "reason"),
    [
        (hold(9, 9, 3), {}, "cannot fit: it is larger"),
        (hold(9, 9, 9, door={"width": 9, "height": 3}), {}, "cannot fit: it does not pass the door"),
        (hold(9, 9, 9, max_weight=4), {"weight": 5}, "cannot fit: one box is heavier"),
        (hold(9, 9, 9, count=0), {}, "cannot fit: there is no container"),
        (hold(2, 2, 5), {}, "no room found"),
        (hold(9, 9, 9, max_weight=6), {"weight": 5}, "no room found: the payload is used up"),
    ],
)
def test_what_is_left_out_says_why(container, fields, reason):
    plan = packed(container, [item("a", 2, 2, 4, 2, **fields)], work=0.01)
    assert plan.unplaced[0].reason.startswith(reason)
    assert all(box.height == 4 for box in boxes_of(plan))
