"""One objective at every stage: containers, wishes, relations, and plans that are packed again."""

from itertools import combinations

import numpy as np
import pytest
from problems import boxes_of, hold, item, packed

import stowly
from stowly.cargo.load import loads_of
from stowly.cargo.steps import loading_steps

DOOR = {"width": 235, "height": 230}
METRIC = {"length": "cm", "weight": "kg"}


def places(plan):
    return {(index, box) for index, container in enumerate(plan.containers) for box in container.boxes}


def repacked(plan, work=0.2, **options):
    again = stowly.pack(plan, method="search", work=work, threads=1, **options)
    assert stowly.check(again) == []
    return again


def pallets(seed):
    """Heavy, light and fragile pallets that need more than one container."""
    rng = np.random.default_rng(seed)
    kinds = {"glass": (60, ["fragile"]), "engines": (500, []), "paint": (220, []), "towels": (40, [])}
    return [
        item(name, *rng.integers(70, 125, 2).tolist(), int(rng.integers(50, 95)), int(rng.integers(10, 20)))
        | {"weight": weight, "tags": tags}
        for name, (weight, tags) in kinds.items()
    ]


@pytest.mark.parametrize("seed", range(8))
def test_good_practice_gives_way_only_for_a_box_a_container_or_another_practice(seed):
    stock = hold(590, 235, 239, count=None, door=DOOR)
    plan = packed(stock, pallets(seed), work=1, units=METRIC)
    for report in (report for report in plan.rules if not report.met):
        firm = packed(stock, pallets(seed), work=0.1, units=METRIC, rules=[{**report.rule, "hard": True}])
        unmet = [sum(not each.met for each in one.rules) for one in (firm, plan)]
        assert firm.unplaced or len(firm.containers) > len(plan.containers) or unmet[0] >= unmet[1]


def test_cargo_is_shared_so_that_nothing_rests_on_glass():
    items = [item("glass", 5, 10, 4, 4, tags=["fragile"]), item("iron", 5, 10, 6, 4)]
    plan = packed(hold(10, 10, 10, count=None), items)
    assert len(plan.containers) == 2
    assert all(report.met for report in plan.rules)


def test_a_mix_with_a_small_container_beats_the_one_that_takes_all():
    stock = [
        hold(60, 24, 24, name="medium", cost=14, count=3),
        hold(120, 24, 27, name="large", cost=34),
        hold(42, 20, 20, name="van", cost=4.5, count=2, max_weight=40),
    ]
    plan = packed(stock, [item("a", 12, 8, 11, 34, weight=9), item("b", 6, 4, 7, 170, weight=1)], work=0.5)
    assert sorted(container.name for container in plan.containers) == ["medium", "medium", "van"]
    assert plan.cost == 32.5


@pytest.mark.parametrize("seed", range(10))
def test_offering_more_never_costs_more(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(40, 130, (3, 3)).tolist()
    stock = [
        hold(*size, name=f"bin {n}", count=None, cost=round(np.prod(size) ** 0.8 * rng.uniform(0.8, 1.2)))
        for n, size in enumerate(sizes)
    ]
    items = [item(str(n), *rng.integers(15, 40, 3).tolist(), int(rng.integers(5, 25))) for n in range(4)]
    cost = packed(stock, items, work=0.6).cost
    for subset in (*combinations(stock, 1), *combinations(stock, 2)):
        assert cost <= packed(list(subset), items, work=0.03).cost


def crammed():
    rng = np.random.default_rng(1)
    items = [item(str(n), *rng.integers(20, 70, 3).tolist(), 30, rotation="any") for n in range(10)]
    return packed(hold(400, 200, 200), items, work=0.5)


@pytest.mark.parametrize("method", ["search", "auto", "first-fit"])
def test_packing_a_plan_again_returns_nothing_worse(method):
    plan = crammed()
    again = stowly.pack(plan.to_dict(), method=method, work=0, seed=5)
    assert again.containers[0].fill >= plan.containers[0].fill > 0.9


def part_load(**fields):
    items = [item(name, *size, 24) for name, size in {"a": (60, 40, 30), "b": (50, 35, 45), "c": (40, 40, 40)}.items()]
    return packed(
        hold(400, 200, 200, door=DOOR if "units" in fields else None),
        [*items, item("pump", 50, 50, 30, 2)],
        work=0.2,
        **fields,
    )


@pytest.mark.parametrize("fields", [{}, {"units": METRIC}])
def test_a_new_line_moves_nothing_where_there_is_room(fields):
    plan = part_load(**fields)
    document = plan.to_dict()
    document["problem"]["items"].append(item("late", 30, 30, 30, 5))
    again = repacked(document)
    assert len(boxes_of(again, "late")) == 5
    assert places(plan) <= places(again)


@pytest.mark.parametrize("hard", [True, False])
def test_a_new_rule_moves_little(hard):
    plan = part_load(rules=[{"rule": "off_floor", "items": "pump"}])
    again = repacked(plan, drop=1, rules=[{"rule": "on_floor", "items": "pump", "hard": hard}])
    assert again.rules[0].met
    assert 2 <= len(places(plan) - places(again)) <= plan.box_count / 4


def test_the_steps_that_are_loaded_stay_and_come_first():
    plan = packed(hold(590, 235, 239, door=DOOR), pallets(3)[::3], units=METRIC)
    loaded = loading_steps(loads_of(plan)[0])[2].stop
    again = repacked(plan, prefer=["Steps 1 to 3 are loaded.", "keep the glass by the door if possible"])
    assert again.containers[0].boxes[:loaded] == plan.containers[0].boxes[:loaded]


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [("steps 2 to 3 are loaded", "from step 1"), ("the first 999 steps are loaded", "That container has")],
)
def test_steps_that_cannot_be_loaded_are_refused(sentence, cause):
    with pytest.raises(stowly.InputError, match=cause):
        stowly.pack(part_load(), prefer=sentence)


@pytest.mark.parametrize("relation", ["on", "under", "beside", "in_front", "left", "touching"])
def test_every_box_gets_its_partner(relation):
    items = [item("these", 55, 45, 25, 20), item("those", 60, 40, 35, 24), item("rest", 50, 50, 50, 40)]
    rule = {"rule": "relative", "items": "these", "others": "those", "relation": relation}
    assert not packed(hold(400, 240, 220), items, rules=[rule], work=0.3).unplaced


def test_partners_are_shared_among_containers():
    items = [item("small", 4, 4, 2, 4), item("bulky", 6, 10, 10, 4)]
    rule = {"rule": "near", "items": "bulky", "others": "small", "distance": 3}
    plan = packed(hold(10, 10, 10, count=None), items, rules=[rule])
    assert (len(plan.containers), plan.unplaced) == (4, ())


def test_a_rule_whose_cargo_is_left_behind_is_not_met():
    rules = [{"rule": "on_floor", "items": "a"}, {"rule": "min_support"}]
    about_a, about_all = packed(hold(10, 10, 10), [item("a", 10, 5, 2, 3)], rules=rules).rules
    assert (about_a.met, about_a.note, about_all.met) == (False, "1 of its 3 boxes found no room", True)


@pytest.mark.parametrize("door", [None, DOOR])
@pytest.mark.parametrize("hard", [True, False])
def test_what_is_to_be_loaded_first_comes_first(door, hard):
    items = [item("fridge", 60, 60, 90, 5), item("beans", 60, 40, 30, 50), item("cups", 58, 38, 55, 30)]
    rule = {"rule": "load_order", "items": "fridge", "hard": hard}
    plan = packed(hold(400, 235, 239, door=door), items, rules=[rule], units=METRIC)
    assert [box.item for box in boxes_of(plan)[:5]] == ["fridge"] * 5
    assert not plan.unplaced


@pytest.mark.parametrize(
    "sentences",
    [
        ["glassware on top", "glassware on the floor"],
        ["load the pumps first", "load the pumps last"],
        ["unload the pumps first", "unload the pumps last"],
        ["pumps under the glassware", "glassware under the pumps"],
        ["keep the pumps low", "keep the pumps high"],
        ["heavy at the bottom", "heavy on top"],
        ["nothing on the glassware", "you can stack on the glassware"],
        ["do not tip the pumps", "the pumps can go any way up"],
    ],
)
def test_opposite_sentences_are_refused_together_and_not_alone(sentences):
    items = [
        item("pump", 5, 4, 3, 2, weight=9),
        item("glassware", 5, 4, 2, 3, weight=2),
        item("towel", 3, 3, 3, weight=1),
    ]
    problem = {"containers": [hold(20, 20, 20)], "items": items}
    with pytest.raises(stowly.InputError, match="contradict each other"):
        stowly.pack(problem, prefer=sentences, work=0)
    assert all(stowly.pack(problem, prefer=sentence, work=0).box_count for sentence in sentences)


def test_a_rule_and_its_exception_are_not_opposites():
    items = [item("pump", 5, 4, 3, 2, weight=9), item("towel", 3, 3, 3, 4, weight=1), item("oil", 3, 3, 3, weight=5)]
    rules = [{"rule": "graded"}, {"rule": "towards", "items": "pump", "direction": "ceiling"}]
    rules += [
        {"rule": "allow", "items": {}, "what": "tipping"},
        {"rule": "orientation", "items": "oil", "way": "upright"},
    ]
    assert not packed(hold(20, 20, 20), items, rules=rules, work=0.01).unplaced
