import json

import numpy as np
import pytest
from rule_helpers import book, cubes, placed

from stowly import InputError
from stowly.cargo import Plan
from stowly.rules import RULE_TYPES, Rulebook, Selection, read_rules
from stowly.rules.selection import Catalogue

A_AT_ORIGIN = {"item": "a", "x": 0, "y": 0, "z": 0, "length": 2, "width": 2, "height": 2}


def rule(name, items=None, /, **fields):
    return {"rule": name, **({"items": items} if items else {}), **fields}


def pair(name, relation, items="a", others="b"):
    return rule(name, items, relation=relation, others=others)


# A rule, a plan that meets it, and one that does not.
CASES = [
    (rule("on_floor", "b"), "a000 b200", "a000 b002"),
    (rule("off_floor", "b"), "a000 b002", "a000 b200"),
    (rule("against", "a", wall="door"), "a840", "a740"),
    (rule("against", "a", wall="side"), "a400 a480", "a400 a040"),
    (rule("in_corner", "a", side="right"), "a080 a880", "a000"),
    (rule("zone", "a", of="door", at_most=0.5, shares=True), "a500", "a400"),
    (rule("zone", "a", of="front", at_most=3, wholly=False), "a300", "a400"),
    (rule("zone", "a", of="any wall", at_least=0), "a110 a770", "a110 a180"),
    (rule("keep_clear", x=4, length=2), "a200 a600", "a300"),
    (rule("towards", "a", direction="door"), "b000 a800", "a000 b800"),
    (rule("towards", "a", direction="middle"), "b000 a440", "a000 b440"),
    (rule("further", "a", direction="floor", than="b"), "a000 b002", "a000 b200"),
    (rule("graded"), "a000 b002 c004", "c000 b002 a004"),
    (rule("nothing_on", "a", other_than="c"), "a000 c002", "a000 a002"),
    (rule("no_heavier_on_lighter"), "a000 b002 b004", "b000 a002"),
    (rule("stack_alike", "a"), "a000 a002 b004", "b000 a002"),
    (rule("max_load", "a", most=3), "a000 b002", "a000 b002 c004"),
    (rule("max_layers", "a", most=2), "a000 a002 b004 a006", "a000 a002 a004"),
    (rule("min_support"), "a000 a200 b102", "a000 b102"),
    (pair("relative", "on"), "b000 a002", "b000 c002 a004"),
    (pair("relative", "in_front"), "b000 a200", "a000 b200"),
    (pair("relative", "left"), "a000 b020", "a000 b220"),
    (pair("never", "over"), "a000 b002", "b000 c002 a004"),
    (pair("never", "with"), "a000 | b000", "a000 b880"),
    (rule("near", "a", others="b", distance=5), "a000 b560", "a000 b660"),
    (rule("apart", "a", others="b", distance=5), "a000 b560", "a000 b550"),
    (rule("apart", "a", others="b"), "a000 b220", "a000 b210"),
    (rule("clearance", "a", distance=1), "a000 b300 c002", "a000 b220"),
    (rule("aligned", "a", axes=["y", "z"]), "a020 a620", "a020 a630"),
    (rule("together", by="name"), "a000 a200 b400", "a000 b200 a400"),
    (rule("together", "a"), "a000 | b000", "a000 | a000"),
    (rule("same_container", ["a", "b"]), "a000 b880 | c000", "a000 | b000"),
    (rule("unmixed", by="name"), "a000 a200 | b000", "a000 b880"),
    (rule("per_container", "a", count=1), "a000 | a000", "a000 a200"),
    (rule("per_container", total_weight=12), "a000 b200", "a000 b200 c400"),
    (rule("complete_sets", ["a", "b"]), "a000 b200 c400", "a000 a200 b400"),
    (rule("unload_before", "a"), "b000 a200 c820", "a000 b800"),
    (rule("unload_in_turn", by="name", overlap=0), "b000 a220", "b000 a020"),
    (rule("priority", "a"), "a000 a200 a400 a600", "a000"),
    (rule("centre_of_gravity", axis="x", within=1), "a300", "a200"),
    (rule("axle_loads", front_x=0, rear_x=10, front_most=4.5, rear_most=9), "a400", "a300"),
    (rule("even_weights"), "a000 | b000 b200 b400", "a000 | b000"),
    (rule("loaded", boxes=[A_AT_ORIGIN]), "a000 b200", "b000 a200"),
    (rule("formula", "a", cost="x0 >= 4 and z0 == 0", hard=True), "a400", "a300"),
    (rule("good_practice", name="heavy-on-light", hard=True), "a000 c002", "b000 a002"),
]


@pytest.mark.parametrize(("document", "good", "bad"), CASES, ids=lambda value: str(value)[:40])
def test_a_rule_tells_a_plan_that_meets_it_from_one_that_does_not(document, good, bad):
    problem = cubes()
    rulebook = book(problem, document)

    def outcome(text):
        """Only a priority is judged by what is left out. The other cases place as few boxes as will do."""
        return placed(problem, text), np.array([4 - text.count("a"), 0, 0]) * (document["rule"] == "priority")

    met, unmet = (rulebook.reports(*outcome(text))[0] for text in (good, bad))
    assert met.met and not unmet.met and met.score > unmet.score
    assert not rulebook.broken(placed(problem, good))
    assert bool(rulebook.broken(placed(problem, bad))) == (met.hard and document["rule"] != "priority")
    assert read_rules([json.loads(json.dumps(met.rule))]) == read_rules([document])
    if document["rule"] != "loaded":
        wish = book(problem, {**document, "hard": False})
        assert wish.cost(*outcome(good)) < wish.cost(*outcome(bad))
        assert not any(term.hard for term in wish.terms(problem.containers[0]))


def test_an_orientation_rule_leaves_only_such_sizes():
    problem = cubes(a={"length": 4, "height": 1, "rotation": "any"})
    (term,) = book(problem, rule("orientation", "a", way="on_end")).terms(problem.containers[0])
    assert term.sizes == {0: ((1, 2, 4), (2, 1, 4))}
    assert book(problem, rule("orientation", "a", way="on_end")).broken(placed(problem, "a000"))
    assert not book(problem, rule("orientation", "a", way="flat")).broken(placed(problem, "a000"))


def test_a_permission_lifts_the_lists_limit_until_it_is_dropped():
    rulebook = book(cubes(), rule("allow", "a", what="tipping"))
    assert [item.rotation for item in rulebook.problem.items] == ["any", "upright", "upright"]
    assert rulebook.without([1]).problem.items[0].rotation == "upright"


@pytest.mark.parametrize(
    ("selection", "names"),
    [
        ({"tags": ["Fragile"], "names": ["a"]}, "ac"),
        ({"where": [{"column": "weight", "test": ">=", "value": 3}], "except_names": ["a"]}, "b"),
        ({"where": [{"column": "Colour", "value": "RED"}]}, "b"),
        ({"least": "weight", "except_tags": ["fragile"]}, "b"),
    ],
)
def test_selections(selection, names):
    cargo = Catalogue(cubes(b={"attributes": {"colour": "red"}}, c={"attributes": {"fragile": "yes"}}))
    assert "".join(cargo.names(cargo.mask(Selection.from_dict(selection)))) == names


def test_good_practice_names_its_offenders_and_can_be_dropped():
    problem = cubes(good_practice=True, c={"tags": ["fragile"]})
    rulebook, loads = Rulebook(problem), placed(problem, "c440 a442")
    found = {report.rule["name"]: report.offenders for report in rulebook.reports(loads) if not report.met}
    assert found == {"heavy-on-light": ((0, 1),), "fragile": ((0, 1),)}
    assert not rulebook.broken(loads) and rulebook.cost(loads)[0] == 0 < rulebook.cost(loads)[1]
    assert rulebook.cost(placed(problem, "a440 c442")) == (0, 0)
    assert Rulebook(rulebook.without(["fragile", "1"]).listed_problem).cost(loads) == (0, 0)
    assert not rulebook.without(["good practice"]).statements
    with pytest.raises(InputError, match="no rule '9' to drop"):
        rulebook.without(["9"])


def test_a_saved_plan_gives_back_exactly_its_rules():
    problem = cubes(good_practice=True)
    rulebook = book(problem, rule("on_floor", "a")).without(["centre-of-gravity"])
    plan = Plan.from_dict(Plan(containers=(), rules=rulebook.reports([]), problem=problem).to_dict())
    assert Rulebook.from_plan(plan).statements == rulebook.statements


@pytest.mark.parametrize(
    "rules",
    [
        [rule("on_floor", "a"), rule("off_floor", ["a", "b"])],
        [rule("against", "a", wall="left"), rule("against", "a", wall="right")],
        [rule("on_floor", "a"), pair("relative", "on")],
        [pair("relative", "on"), rule("nothing_on", "b")],
        [pair("relative", "under"), rule("nothing_on", "a")],
        [pair("relative", "on"), pair("relative", "on", "b", "c"), pair("relative", "on", "c", "a")],
        [rule("near", "a", others="b", distance=1), rule("apart", "b", others="a", distance=2)],
        [rule("same_container", ["a", "b"]), pair("never", "with")],
        [rule("same_container", "a"), rule("per_container", "a", count=3)],
        [rule("together", ["a", "b"]), rule("apart", "a", others="b")],
        [rule("unload_before", "a", others="b"), rule("unload_before", "b", others="a")],
        [rule("towards", "a", direction="door"), rule("towards", "a", direction="front")],
        [rule("loaded", boxes=[A_AT_ORIGIN]), rule("against", "a", wall="door")],
    ],
)
def test_contradicting_rules_are_named_and_each_holds_alone(rules):
    with pytest.raises(InputError, match="contradict each other") as refusal:
        book(cubes(), *rules)
    for document in rules:
        assert book(cubes(), document).reports([])[0].reading in str(refusal.value)


def test_rules_that_only_look_opposed_are_accepted():
    rules = [
        rule("together"),
        rule("apart", "a", others="b"),
        pair("relative", "on", "c", ["a", "b"]),
        rule("nothing_on", "a"),
    ]
    assert len(book(cubes(), *rules).statements) == 4


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (rule("on_floor", ["a", "bb"]), "No item is called 'bb'. The nearest is 'b'"),
        (rule("on_floor", {"where": [{"column": "weight", "test": ">", "value": 99}]}), "No item matches"),
        (rule("together", by="customer"), "no column 'customer'"),
        (rule("zone", "a", of="floor", at_most=1), "no room"),
        (rule("off_floor", ["a", "b", "c"]), "something has to stand on the floor"),
        (rule("loaded", boxes=[A_AT_ORIGIN, A_AT_ORIGIN]), "overlap"),
        (rule("loaded", boxes=[{**A_AT_ORIGIN, "z": 3}]), "hangs"),
        (rule("max_layers", most=0), "most"),
        (rule("on_floor", "a", wall="left"), "no such field"),
        (rule("on_flor", "a"), "one of on_floor"),
        (7, "A rule is an object"),
    ],
)
def test_a_rule_that_cannot_be_used_is_refused_with_its_cause(document, cause):
    with pytest.raises(InputError, match=cause):
        book(cubes(), document)


def test_an_order_of_a_batch_may_lack_the_items_that_a_rule_names():
    problem = cubes()
    for document, *_ in CASES:
        absent = json.loads(json.dumps(document).replace('"a"', '"elsewhere"'))
        if document["rule"] != "loaded":
            assert book(problem, absent, strict=False).reports(placed(problem, "c440"))[0].reading


def test_a_rules_file(tmp_path):
    path = tmp_path / "rules.json"
    path.write_text(json.dumps({"format_version": 1, "rules": [rule("on_floor", "a")]}), encoding="utf-8-sig")
    assert read_rules(path) == [RULE_TYPES["on_floor"](items="a")]
