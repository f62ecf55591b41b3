"""Layer patterns, and how layers lie on each other."""

import numpy as np
import pytest
from problems import hold, item, packed

import stowly
from stowly.cargo.layers import interlocked_share
from stowly.cargo.load import loads_of
from stowly.packing.engine.layers import Floor, bonds, layers_on

EUR = hold(120, 80, 180, count=None)


@pytest.mark.parametrize(
    ("length", "width", "long", "short", "best_known"),
    [(57, 44, 12, 5, 41), (43, 26, 7, 3, 53), (26, 43, 7, 3, 53), (42, 39, 9, 4, 45), (74, 46, 7, 5, 97)],
)
def test_published_layers_are_reached(length, width, long, short, best_known):
    plan = packed(hold(length, width, 1), [item("carton", long, short, 1, best_known)], work=2)
    assert plan.box_count == best_known


@pytest.mark.parametrize("seed", range(30))
def test_every_layer_lies_on_its_floor_without_overlap(seed):
    rng = np.random.default_rng(seed)
    floor = Floor(*rng.integers(40, 90, 2).tolist(), int(rng.integers(12, 25)), int(rng.integers(7, 12)), True)
    layers = layers_on(floor, 1.0)
    assert layers[0].count == max(layer.count for layer in layers)
    for layer in layers:
        low, high = layer.cartons[:, 0], layer.cartons[:, 1]
        overlaps = (np.minimum(high[:, None], high) > np.maximum(low[:, None], low)).all(2)
        assert overlaps.sum() == layer.count
        assert (np.array(layer.size) <= floor[:2]).all()


def test_a_plain_grid_has_no_bond():
    assert bonds(tuple(layers_on(Floor(120, 80, 40, 40, True), 1.0))) == []


def shares(plan):
    return [(len(load), round(interlocked_share(load), 2)) for load in loads_of(plan)]


def test_layers_interlock_only_where_that_costs_no_carton():
    assert shares(packed(EUR, [item("carton", 39, 26, 25, 63)])) == [(63, 1.0)]
    assert shares(packed(EUR, [item("carton", 40, 30, 25, 56)])) == [(56, 0.0)]


@pytest.mark.parametrize("by_rule", [True, False])
def test_a_pattern_can_be_insisted_on(by_rule):
    def plan(pattern, carton):
        if by_rule:
            return packed(EUR, [carton], rules=[{"rule": "pattern", "pattern": pattern}])
        return packed(EUR | {"pattern": pattern}, [carton])

    assert shares(plan("column", item("carton", 39, 26, 25, 63))) == [(63, 0.0)]
    assert shares(plan("interlock", item("carton", 40, 30, 25, 49))) == [(49, 1.0)]


def test_the_verifier_holds_a_container_to_its_pattern():
    document = packed(EUR, [item("carton", 39, 26, 25, 18)]).to_dict()
    document["problem"]["containers"][0]["pattern"] = "column"
    assert "is not in a column on" in stowly.check(document)[0]


def test_cartons_that_cannot_interlock_are_named():
    plan = packed(EUR, [item("cube", 40, 40, 40, 24)], rules=[{"rule": "pattern", "pattern": "interlock"}])
    assert len(plan.containers) == 1
    assert "cube cannot interlock" in plan.rules[0].note


def test_overhang_is_used_only_if_allowed_and_only_by_what_the_deck_still_carries():
    def plan(carton, **pallet):
        return packed(hold(120, 80, 30, deck=14, **pallet), [carton | {"quantity": None}])

    assert plan(item("carton", 41, 41, 30)).box_count == 2
    allowed = plan(item("carton", 41, 41, 30), overhang=2)
    assert allowed.box_count == 6
    assert -2 <= min(box.x for box in allowed.containers[0].boxes) < 0
    assert plan(item("tin", 4, 4, 30), overhang=2).box_count == 30 * 20
