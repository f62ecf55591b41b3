"""Loads that people and a forklift can build, and that a driver can take on the road."""

import numpy as np
import pytest
from problems import boxes_of, hold, item, packed
from random_problems import random_problem

import stowly
from stowly.cargo import Problem
from stowly.cargo.legs import axle_loads
from stowly.cargo.load import Load, loads_of
from stowly.cargo.securing import securing_work
from stowly.cargo.steps import loading_steps, walls
from stowly.formats.steps import instructions
from stowly.packing.check.verify import load_faults
from stowly.packing.search.draft import Draft
from stowly.packing.search.incumbent import Incumbent

METRIC = {"length": "cm", "weight": "kg"}
BOX = hold(590, 235, 239, door={"width": 234, "height": 228})


def load_of(boxes, container=BOX, **fields):
    """Each box is (x, y, z, length, width, height, weight), and an item of its own."""
    items = [item(str(n), *box[3:6], weight=box[6]) for n, box in enumerate(boxes)]
    problem = Problem.from_dict({"units": METRIC, "containers": [container], "items": items, **fields})
    rows = np.array(boxes, float)
    return Load(problem, problem.containers[0], np.arange(len(boxes)), rows[:, :3], rows[:, 3:6])


def causes(*boxes, **options):
    return " ".join(fault.cause for fault in load_faults(load_of(boxes, **options)))


CARTON_ON_TOP = (0, 0, 100, 40, 40, 40, 5)


@pytest.mark.parametrize(
    ("boxes", "words"),
    [
        ([(0, 0, 0, 130, 230, 100, 9), CARTON_ON_TOP], ""),
        ([(0, 0, 0, 131, 230, 100, 9), CARTON_ON_TOP], "box 2 ('1') is out of reach"),
        ([(0, 0, 0, 300, 60, 100, 9), CARTON_ON_TOP], ""),  # From the floor beside it.
        ([(0, 0, 0, 300, 61, 100, 9), CARTON_ON_TOP], "out of reach"),
        ([(0, 0, 0, 300, 60, 9, 9), (0, 109, 0, 300, 120, 9, 9), (0, 60, 0, 40, 40, 40, 5)], "out of reach"),
        ([(0, 0, 0, 120, 100, 117, 500), (0, 0, 117, 120, 100, 117, 500)], ""),
        ([(0, 0, 0, 120, 100, 118, 500), (0, 0, 118, 120, 100, 118, 500)], "no headroom"),
        ([(0, 0, 0, 120, 100, 118, 50), (0, 0, 118, 120, 100, 118, 50)], ""),
        ([(351, 0, 0, 120, 100, 115, 500), (351, 0, 115, 120, 100, 115, 500)], "too near the door"),
        ([(0, 0, 0, 120, 100, 225, 500)], "does not pass the door on a forklift"),
        ([(0, 0, 0, 120, 117, 99, 500), (0, 117, 0, 120, 117, 99, 500)], "box 2 ('1') has no play"),
        ([(0, 0, 0, 120, 117, 99, 500), (0, 117, 0, 120, 117, 99, 50)], ""),
        ([(0, 0, 0, 300, 40, 40, 9), (0, 0, 40, 351, 40, 40, 9)], "sticks out too far"),
    ],
)
def test_the_verifier_knows_what_a_crew_can_do(boxes, words):
    assert words in causes(*boxes) if words else not causes(*boxes)
    assert not causes(*boxes, handling=False)


def test_the_limits_are_settings():
    boxes = (0, 0, 0, 130, 230, 100, 9), CARTON_ON_TOP
    assert "out of reach" in causes(*boxes, handling={"reach": 60})
    assert "no headroom" in causes(
        (0, 0, 0, 99, 99, 118, 50), (0, 0, 118, 99, 99, 118, 50), handling={"hand_weight": 30}
    )


def test_a_side_that_opens_gives_another_way_in():
    boxes = (200, 0, 0, 100, 230, 200, 9), (0, 0, 0, 100, 100, 100, 9)
    assert "walled in" in causes(*boxes)
    load = load_of(boxes, {**BOX, "opens": ["rear", "left"]})
    assert not load_faults(load)
    assert [told.means for told in instructions(load)] == ["", "from the left"]


def vehicle_problem(seed):
    """In a unit that makes the random sizes matter to a crew: 10 to 45 inches, in containers of 60 to 160."""
    rng, problem = np.random.default_rng(seed), random_problem(seed, 12 if seed % 3 else 40, rules=seed % 3)
    for container in problem["containers"]:
        container["door"] = {"width": container["width"], "height": round(container["height"] * 0.9)}
        container["opens"] = [None, None, ["rear", "left"], ["rear", "left", "right", "top"]][rng.integers(4)]
        if rng.random() < 0.3:
            container["axles"] = {"front_x": -20, "rear_x": 55, "front_most": 90, "rear_most": 300}
        if rng.random() < 0.3:
            container["obstacles"] = [{"x": 25, "length": 20, "width": 8, "height": 12}]
        if rng.random() < 0.1:
            container |= {"door": None, "opens": ["right"]}
    return {**problem, "units": {"length": "in", "weight": "kg"}, "handling": {"hand_weight": 20, "overhang": 6}}


@pytest.mark.parametrize("seed", range(90))
def test_searches_offer_only_what_a_crew_can_load(seed, monkeypatch):
    found, offer, problem = [], Incumbent.offer, vehicle_problem(seed)

    def checked(incumbent, packings):
        better = offer(incumbent, packings)
        found.extend(Draft(incumbent.best).faults)
        return better

    monkeypatch.setattr(Incumbent, "offer", checked)
    try:
        plan = stowly.pack(problem, method=["search", "dblf", "diffusion"][max(0, seed % 9 - 6)], work=0.02, threads=1)
    except stowly.InputError as error:
        assert "rule" in str(error)
        return
    assert stowly.check(plan.to_dict()) == []
    assert not found or any(rule["rule"] in ("formula", "further") for rule in problem["rules"])


def cartons(seed, products, fill):
    rng = np.random.default_rng(seed)
    sizes = np.column_stack([rng.integers(30, 65, products), rng.integers(22, 42, (products, 2))])
    counts = np.round(fill * 590 * 235 * 239 / products / sizes.prod(1)).astype(int).tolist()
    return [item(str(n), *size, counts[n], weight=8) for n, size in enumerate(sizes.tolist())]


@pytest.mark.parametrize("rules", [[], [{"rule": "together", "by": "name"}]])
def test_cartons_go_in_wall_by_wall_and_product_by_product(rules):
    plan = packed({**BOX, "count": None}, cartons(0, 12, 0.8), work=1.5, units=METRIC, rules=rules)
    (load,) = loads_of(plan)
    assert np.count_nonzero(np.diff(load.kinds)) < 1.5 * 12
    steps = loading_steps(load)
    fronts = [steps[wall.start].corner[0] for wall in walls(load, steps)]
    assert len(steps) < 5 * 12
    assert len(fronts) >= 5
    assert all(report.met for report in plan.rules)


def test_a_part_load_stands_against_the_headboard_and_is_balanced():
    plan = packed(BOX, cartons(1, 6, 0.4), work=0.3, units=METRIC)
    assert min(box.x for box in boxes_of(plan)) == 0
    assert all(report.met for report in plan.rules)


def test_pallets_stay_single_under_the_door_header():
    pallet = item("pallet", 115, 110, 116, 40, weight=400)
    plan, free = (packed(BOX, [pallet], units=METRIC, handling=handling) for handling in (None, False))
    assert (plan.box_count, free.box_count) == (18, 20)
    assert packed(BOX, [pallet | {"loaded_by": "hand"}], units=METRIC).box_count == 20


def test_what_a_forklift_cannot_carry_in_is_named():
    plan = packed(BOX, [item("press", 200, 200, 226, weight=900)], units=METRIC)
    assert plan.unplaced[0].reason.startswith("cannot fit: a forklift")


AXLES = {"front_x": 160, "rear_x": 930, "front_most": 8000, "rear_most": 18000}
TRAILER = hold(1360, 248, 268, door={"width": 248, "height": 268})


@pytest.mark.parametrize("as_rule", [False, True])
def test_axles_hold_on_every_leg(as_rule):
    pallet = item("", 120, 80, 110, stackable=False)
    items = [pallet | {"name": "far", "quantity": 20, "weight": 750, "stop": 2}]
    items += [pallet | {"name": "near", "quantity": 8, "weight": 1000, "stop": 1}]
    container, rules = (TRAILER, [{"rule": "axle_loads", **AXLES}]) if as_rule else (TRAILER | {"axles": AXLES}, [])
    plan = packed(container, items, units=METRIC, rules=rules, work=0.3)
    legs = list(axle_loads(loads_of(plan)[0], 160, 930))
    assert (plan.box_count, [leg.after_stop for leg in legs]) == (28, [None, 1])
    assert all(leg.front <= 8000.001 and leg.rear <= 18000.001 for leg in legs)


def test_the_verifier_names_the_leg_on_which_an_axle_is_overloaded():
    items = [item("far", 100, 100, 100, weight=8100, stop=2), item("near", 100, 100, 100, weight=5000, stop=1)]
    problem = Problem.from_dict({"units": METRIC, "containers": [TRAILER | {"axles": AXLES}], "items": items})
    low = np.array([[110.0, 0, 0], [1200, 0, 0]])
    (fault,) = load_faults(Load(problem, problem.containers[0], np.arange(2), low, np.full((2, 3), 100.0)))
    assert "8100 kg on the front axle after stop 1" in fault.cause


def test_nothing_enters_an_obstacle():
    arches = [{"x": 200, "y": y, "length": 90, "width": 25, "height": 35} for y in (0, 210)]
    container = {**BOX, "obstacles": arches}
    assert "runs into an obstacle" in causes((180, 0, 0, 40, 40, 40, 5), container=container)
    assert not packed(container, cartons(2, 4, 0.6), units=METRIC).unplaced


def test_securing_names_voids_loose_faces_and_the_headboard():
    left, right = (100, 0, 0, 120, 100, 150, 900), (100, 135, 0, 120, 100, 150, 900)
    found = [(work.kind, work.facing, work.gap) for work in securing_work(load_of([left, right]))]
    assert sorted(found) == [
        ("headboard", "front", 100),
        ("loose face", "door", 370),
        ("void", "right", 35),
    ]


def test_a_low_neighbour_does_not_secure_a_tall_face():
    tall, low = (0, 0, 0, 120, 230, 190, 900), (120, 0, 0, 120, 230, 50, 90)
    (face,) = securing_work(load_of([tall, low]))
    assert (face.kind, face.facing, face.x, face.z + face.height) == ("loose face", "door", 120, 190)


def test_heavy_crates_are_spread_over_spare_floor_with_a_margin_on_the_axles():
    items = [item("press", 320, 200, 210, weight=9500, stackable=False), item("crate", 120, 100, 80, 6, weight=1600)]
    plan = packed(TRAILER | {"axles": AXLES}, items, units=METRIC, work=0.5)
    assert (plan.box_count, max(box.z for box in boxes_of(plan))) == (7, 0)
    assert next(axle_loads(loads_of(plan)[0], 160, 930)).front < 7800


def test_a_load_that_must_leave_the_side_wall_goes_to_the_centre_line():
    (coil,) = boxes_of(packed(TRAILER, [item("coil", 130, 110, 110, weight=5200)], units=METRIC))
    assert coil.y + coil.width / 2 == pytest.approx(124, abs=0.2)


def test_order_is_not_bought_with_cargo_of_a_lower_priority():
    machines, towels = item("machine", 200, 150, 160, 2, weight=1800), item("towels", 60, 40, 40, None, weight=8)
    plan = packed(BOX, [machines | {"stackable": False}, towels], units=METRIC, work=1)
    assert plan.box_count >= 142


def test_pipes_that_need_a_forklift_are_loaded():
    pipes = item("pipe", 16, 16, 580, 200, weight=120, shape="cylinder", vertical=["length", "width"])
    assert packed(BOX | {"length": 1203}, [pipes], units=METRIC).box_count == 200


def test_a_tight_load_needs_no_securing():
    plan = packed(BOX, [item("a", 58, 46, 47, 250, weight=9)], units=METRIC)
    assert (plan.box_count, plan.containers[0].securing) == (250, ())


def test_an_island_is_listed_and_not_called_the_best():
    plan = packed(BOX, [item("pallet", 120, 110, 150, 2, weight=900, stackable=False)], units=METRIC)
    assert plan.containers[0].securing[0].kind == "headboard"
    assert not plan.optimal
