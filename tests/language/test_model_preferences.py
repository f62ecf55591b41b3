import json
import re

import pytest
from scripted_models import ScriptedServer, scripted_model

import stowly
from stowly import InputError, Problem
from stowly.language.model_preferences import read_with_model
from stowly.language.model_prompt import OFFERED, groups_of, instructions
from stowly.language.preferences import read_preferences
from stowly.models import open_model
from stowly.rules import Rulebook
from stowly.rules.selection import Catalogue

SIZE = {"length": 40, "width": 30, "height": 20}
DOCUMENT = {
    "units": {"length": "cm", "weight": "kg"},
    "containers": [{"name": "van", "length": 300, "width": 170, "height": 180}],
    "items": [
        {"name": "pumps", **SIZE, "weight": 80, "attributes": {"customer": "Ash"}},
        {"name": "glassware", **SIZE, "weight": 5, "tags": ["fragile"], "attributes": {"customer": "Birch"}},
        {"name": "towels", **SIZE, "weight": 3},
    ],
}
PROBLEM = Problem.from_dict(DOCUMENT)
SENTENCE = "whatever was asked"


def choice(*names, but_not=(), where=()):
    tests = [dict(zip(("column", "test", "value"), test, strict=True)) for test in where]
    return {"names": names, "but_not": but_not, "where": tests}


def draft(rule, items=None, others=None, words=SENTENCE, hard=True, settings=()):
    groups = {"items": items or choice(), "others": others or choice()}
    return {
        "words": words,
        "rule": rule,
        **groups,
        "hard": hard,
        "settings": [{"key": k, "value": v} for k, v in settings],
    }


def answer(*rules, set_aside=(), cannot=""):
    return {"rules": rules, "set_aside": set_aside, "cannot": cannot}


GOOD = answer(draft("on_floor", choice("pumps")))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (draft("nothing_on", choice("tag:fragile")), {"items": {"tags": ["fragile"]}}),
        (draft("off_floor", choice("everything", but_not=["pumps"])), {"items": {"except_names": ["pumps"]}}),
        (draft("on_floor", choice(where=[("weight", "most", "")])), {"items": {"most": "weight"}}),
        (
            draft("on_floor", choice(where=[("weight", ">", "0.05 t")])),
            {"items": {"where": [{"column": "weight", "test": ">", "value": 50}]}},
        ),
        (draft("apart", choice("pumps"), choice("towels"), settings=[("distance", "0.5 m")]), {"distance": 50}),
        (draft("max_layers", choice("towels"), settings=[("most", "12")]), {"most": 12}),
        (draft("min_support", settings=[("share", "90%")]), {"share": 0.9}),
        (draft("aligned", choice("everything"), settings=[("axes", "y"), ("axes", "z")]), {"axes": ["y", "z"]}),
        (
            draft("further", choice("pumps"), choice("towels"), settings=[("direction", "door")]),
            {"than": {"names": ["towels"]}},
        ),
        (draft("even_weights"), {"hard": False}),
        (draft("together", settings=[("by", "customer")], hard=False), {"by": "customer", "hard": False}),
    ],
)
def test_a_draft_becomes_a_typed_rule(given, expected):
    (statement,) = read_with_model(SENTENCE, PROBLEM, scripted_model([answer(given)]))
    assert (statement.origin, statement.sentence, statement.rule.rule) == ("sentence", SENTENCE, given["rule"])
    assert statement.rule.to_dict().items() >= expected.items()


@pytest.mark.parametrize(
    ("faulty", "told"),
    [
        (answer(draft("on_floor", choice("pump"))), "'pumps'"),
        (answer(draft("on_floor", choice("pumps"), words="whatever")), "was, asked"),
        (answer(draft("on_floor", choice("pumps"), choice("towels"))), 'takes no "others"'),
        (answer(draft("on_floor", choice("pumps"), settings=[("wall", "left")])), "no setting wall"),
        (answer(draft("on_floor", choice(where=[("colour", "=", "red")]))), "no column 'colour'"),
        (answer(draft("on_floor", choice("pumps")), draft("off_floor", choice("pumps"))), "off the floor"),
        (answer(draft("formula", settings=[("cost", "__import__('os').getcwd()")])), "formula"),
        (answer(draft("on_floor", choice("pumps")), set_aside=["never said"]), "only quote"),
        (answer(draft("on_floor", choice("pumps"), words="Kettles down"), set_aside=[SENTENCE]), "only quote"),
        (answer(), "at least one rule"),
    ],
)
def test_a_faulty_answer_is_sent_back(faulty, told):
    model = scripted_model([faulty, GOOD])
    assert [statement.rule.rule for statement in read_with_model(SENTENCE, PROBLEM, model)] == ["on_floor"]
    assert told in model.backend.requests[1].turns[-1].parts[0]


@pytest.mark.parametrize(
    ("declining", "cause"),
    [
        (answer(cannot="There is no piano."), "no piano"),
        (answer(draft("on_floor", choice("unknown"))), "not in the cargo"),
    ],
)
def test_a_model_that_declines_refuses_the_sentence(declining, cause):
    with pytest.raises(InputError, match=f"{SENTENCE}.*{cause}"):
        read_with_model(SENTENCE, PROBLEM, scripted_model([declining]))


def test_what_was_set_aside_is_shown():
    reply = answer(draft("on_floor", choice("pumps"), words="pumps down"), set_aside=["they leak"])
    assert read_with_model("pumps down, they leak", PROBLEM, scripted_model([reply]))[0].set_aside == ("they leak",)


def test_the_schema_is_one_that_every_provider_takes():
    model = scripted_model([GOOD])
    read_with_model(SENTENCE, PROBLEM, model)
    schema = model.backend.requests[0].schema
    assert "anyOf" not in json.dumps(schema)
    for form in (schema, *schema["$defs"].values()):
        assert set(form["required"]) == set(form["properties"]) and form["additionalProperties"] is False
    assert {"pumps", "tag:fragile", "unknown"} <= set(schema["$defs"]["Choice"]["properties"]["names"]["items"]["enum"])


def test_every_offered_rule_is_described_and_has_room_for_its_groups():
    assert all(f"\n{rule}(" in instructions() and len(groups_of(rule)) <= 2 for rule in OFFERED)


def test_of_a_long_list_the_model_sees_the_likely_items_within_a_small_context():
    line = {**SIZE, "weight": 12.5, "attributes": {"customer": "Harbour Hotel", "order": "SO-10417"}}
    items = [{"name": f"spare part {number}", **line} for number in range(297)] + DOCUMENT["items"]
    spares = draft("on_floor", choice(where=[("name", "contains", "Spare")]), words="spares and pumps go down")
    problem = Problem.from_dict({**DOCUMENT, "items": items})
    with ScriptedServer([answer(spares)]) as server:
        (statement,) = read_with_model("spares and pumps go down", problem, open_model("any", server.url))
    sent = "".join(str(message["content"]) for message in server.requests[0].body["messages"])
    assert "pumps" in sent and "more items are not shown" in sent
    assert len(sent) < 20_000  # About 6,400 tokens.
    assert Catalogue(problem).mask(statement.rule.items).sum() == 297


def test_the_model_takes_only_what_the_parser_is_unsure_of():
    model = scripted_model([answer(draft("unload_before", choice("towels"), words="towels first")) | {"drop": []}])
    statements = read_preferences(["pumps on the floor", "towels first"], PROBLEM, model)
    assert [statement.rule.rule for statement in statements] == ["on_floor", "unload_before"]


def test_without_weights_heavier_is_larger():
    problem = Problem.from_dict({**DOCUMENT, "items": [{"name": "cube", **SIZE}]})
    assert read_with_model(SENTENCE, problem, scripted_model([answer(draft("graded"))]))[0].rule.by == "volume"


def test_in_refining_the_model_sees_how_the_plan_met_the_rules_and_may_change_them():
    plan = stowly.pack(PROBLEM, prefer=["pumps on the floor", "towels no higher than 1 m"], work=0.05, threads=1)
    earlier = Rulebook.from_plan(plan).statements
    lower = draft("zone", choice("towels"), words="lower than that", settings=[("of", "floor"), ("at_most", "50 cm")])
    replies = [
        answer(lower) | {"drop": [{"words": "no", "number": 9}]},
        answer(lower) | {"drop": [{"words": "no", "number": 2}]},
        answer() | {"drop": [{"words": "drop the first one", "number": 1}]},
    ]
    model = scripted_model(replies)
    standing = read_preferences(["no, lower than that", "drop the first one"], PROBLEM, model, plan, earlier)
    assert [one.rule.at_most for one in standing if one.origin == "sentence"] == [50]
    first, repair, _ = model.backend.requests
    assert re.search(r'2\. zone, hard.*"towels no higher than 1 m".* Met, .*z \d+ to \d+', first.text)
    assert "no earlier rule 9" in repair.text
