"""Drums, rolls and pipes."""

import math

import numpy as np
import pytest
from problems import boxes_of, hold, item, packed

import stowly
from benchmarks.pallets import best_staggered
from stowly.cargo import discs
from stowly.cargo.load import loads_of

LYING = {"vertical": ["length", "width"]}


def cylinder(name, diameter, height, quantity=1, **fields):
    return item(name, diameter, diameter, height, quantity, shape="cylinder", **fields)


@pytest.mark.parametrize("diameter", [1012, *np.random.default_rng(0).integers(420, 1400, 5).tolist()])
def test_upright_ones_reach_the_best_staggered_count(diameter):
    plan = stowly.fit(f"d{diameter}x1500mm", "20ft", weight="150kg", work=0.1, threads=1)
    assert stowly.check(plan) == []
    assert plan.box_count >= best_staggered(5898, 2352, diameter)
    assert {box.axis for box in boxes_of(plan)} == {"z"}


def test_rolls_that_only_fit_staggered_take_one_container():
    problem = {"units": {"length": "cm", "weight": "kg"}, "items": [cylinder("roll", 125, 220, 18, weight=1000)]}
    plan = stowly.pack(problem, containers="40hc", work=0.1)
    assert (len(plan.containers), plan.unplaced, stowly.check(plan)) == (1, (), [])


def test_lying_ones_nest_between_walls_and_heap_on_a_pallet():
    pipes = [cylinder("pipe", 20, 100, None, **LYING)]
    assert packed(hold(100, 70, 55), pipes).box_count == 9
    assert packed(hold(100, 70, 55, deck=10), pipes).box_count == 3 + 2 + 1


def test_nothing_flat_is_put_on_a_crown():
    plan = packed(
        hold(100, 40, 60), [cylinder("pipe", 20, 100, 2, **LYING), item("board", 100, 40, 20, stackable=False)]
    )
    assert len(plan.unplaced) == 1


def faults_of(items, boxes, **container):
    problem = {"containers": [hold(100, 100, 100, **container)], "items": items}
    fields = ("item", "x", "y", "z", "length", "width", "height")
    loaded = {**hold(100, 100, 100), "boxes": [dict(zip(fields, box, strict=True)) for box in boxes]}
    return " ".join(stowly.check({"containers": [loaded], "problem": problem}))


def test_the_verifier_knows_circles():
    drums, first = [cylinder("drum", 40, 50, 2)], ("drum", 0, 0, 0, 40, 40, 50)
    assert faults_of(drums, [first, ("drum", 30, 30, 0, 40, 40, 50)]) == ""
    assert "overlaps" in faults_of(drums, [first, ("drum", 28, 28, 0, 40, 40, 50)])
    assert "too little" in faults_of(drums, [first, ("drum", 10, 0, 50, 40, 40, 50)])
    lid = [cylinder("drum", 40, 50), item("lid", 20, 20, 5)]
    assert faults_of(lid, [first, ("lid", 10, 10, 50, 20, 20, 5)]) == ""
    assert "too little" in faults_of(lid, [first, ("lid", 0, 24, 50, 20, 20, 5)])


def test_the_verifier_knows_grooves():
    def pipes(*places, **container):
        rows = [("pipe", 0, y, z, 100, 20, 20) for y, z in places]
        return faults_of([cylinder("pipe", 20, 100, len(places), **LYING)], rows, **container)

    rise = 10 * math.sqrt(3) + 1e-6
    assert pipes((30, 0), (50, 0), (40, rise)) == ""
    assert pipes((10, 0), (0, rise)) == ""
    assert "hangs in the air" in pipes((10, 0), (0, rise), deck=10)
    assert "hangs in the air" in pipes((30, 0), (40, rise))
    assert "hangs in the air" in pipes((30, 0), (30, 20))


def test_weight_passes_down_through_grooves():
    plan = packed(hold(100, 60, 60, deck=10), [cylinder("pipe", 20, 100, 5, weight=10, **LYING)])
    assert sorted(loads_of(plan)[0].carried.round(6)) == [0, 0, 5, 5, 10]


@pytest.mark.parametrize("seed", range(5))
def test_contact_areas_match_a_count_of_points(seed):
    rng = np.random.default_rng(seed)
    points = np.stack(np.meshgrid(*[np.linspace(-1, 1, 801)] * 2), -1).reshape(-1, 2)
    points, low = points[np.linalg.norm(points, axis=1) <= 1], rng.uniform(-1.2, 0.3, 2)
    high, radius, apart = low + rng.uniform(0.3, 2, 2), rng.uniform(0.3, 1.5), rng.uniform(0, 1.5)
    on_rectangle = discs.disc_on_rectangle(np.zeros((1, 2)), np.ones(1), low[None], high[None])
    assert on_rectangle == pytest.approx(np.pi * ((points > low) & (points < high)).all(1).mean(), abs=0.01)
    on_disc = discs.disc_on_disc(np.ones(1), np.array([radius]), np.array([apart]))
    assert on_disc == pytest.approx(np.pi * (np.linalg.norm(points - [apart, 0], axis=1) < radius).mean(), abs=0.01)


def test_a_cylinder_has_one_diameter():
    with pytest.raises(stowly.InputError, match="both its diameter"):
        packed(hold(9, 9, 9), [item("drum", 2, 3, 4, shape="cylinder")])
