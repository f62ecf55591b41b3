import contextlib
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rule_helpers import FREIGHT, book, cubes, read
from scripted_models import scripted_model

import stowly
from stowly import InputError
from stowly.cargo import Box, LoadedContainer, Plan, Problem
from stowly.core.errors import UnsureError
from stowly.language.preferences import read_preferences
from stowly.rules import RULE_TYPES, Rulebook, read_rules

MANUAL = (Path(__file__).parents[2] / "docs" / "preferences.md").read_text(encoding="utf-8")
ROWS = [(text.strip(), json.loads(rule)) for text, rule in re.findall(r"^\|(.*)\| `(\{\"rule.*)` \|$", MANUAL, re.M)]


@pytest.mark.parametrize(("sentence", "document"), ROWS, ids=lambda value: str(value)[:40])
def test_each_sentence_of_the_manual_makes_its_rule(sentence, document):
    assert book(FREIGHT, document).reports([])[0].reading
    if sentence:
        assert read(sentence) == [read_rules([document])[0].to_dict()]


def test_the_manual_has_every_rule():
    assert set(RULE_TYPES) - {document["rule"] for _, document in ROWS} == {"cost_function", "inpaint_function"}


@pytest.mark.parametrize(
    ("sentence", "program"),
    [
        ("Hi team, the glassware is delicate, so please don’t put anything on it. Thanks!", "nothing_on {glassware}"),
        ("dont stack anythign on teh glasware", "nothing_on {glassware}"),
        ("anything 330 lb or more goes on the floor", "on_floor {machine} + {drum}"),
        ("everything heavier than the pumps on the floor", "on_floor {machine} + {drum}"),
        ("Leave a metre and a half between the drums and the towels", "apart {drums} from {towels} {150 cm}"),
        ("Except for towels, nothing may rest on the machine", "nothing_on {machine} but {towels}"),
        ("Everything for Acme on the floor", "on_floor {glassware} + {battery}"),
        ("the first drop goes on the floor", "on_floor {glassware} + {battery}"),
        ("pumps on the floor, ideally", "wish on_floor {pumps}"),
        ("We need to get the pumps out without shifting the drums", "unload {pumps} before {drums}"),
        ("Towels three high, batteries two", "max_layers {towels} {3} ; max_layers {batteries} {2}"),
        ("pumps on the floor\ndrums upright", "on_floor {pumps} ; way {drums} upright"),
        ("column stack the towels", "pattern {towels} column"),
        ("the machine ships alone", "alone {machine}"),
        ("batteries in the same container as a pump", "must {batteries} with {pump}"),
        ("mix the customers", "nothing"),
        ("The drums needn't be upright", "nothing"),
    ],
)
def test_a_sentence_is_read_as_its_program(sentence, program):
    assert read(sentence) == read(f"as given => {program}")


@pytest.mark.parametrize(
    ("program", "readings"),
    [
        ("on_floor all heaviest count {3}", ["machine and oil drum: on the floor"]),
        ("on_floor all over {15 kg} inclusive under {50}", ["battery and pump: on the floor"]),
        ("on_floor all where {volume} under {20000}", ["battery: on the floor"]),
        ("on_floor {hazmat} of {Cole}", ["oil drum: on the floor"]),
        ("on_floor all heavy except {drums}", ["machine and pump: on the floor"]),
        ("on_floor {Bolt} + {Cole} ; off_floor rest", [None, "glassware and battery: off the floor"]),
        ("apart {Acme} + {Bolt} from all", ["everything but oil drum and towels: not touching oil drum or towels"]),
        ("max_load {pump} {1 t} ; max_load {machine} {2}", [None, "machine: at most 2000 kg on top of each"]),
        ("per_container {drums} {half a tonne}", ["oil drum: at most 500 kg in each container"]),
        ("towards {pump} back", ["pump: towards the door", "pump: wholly within 50% of the container of the door"]),
        ("allow all except {drums} tipping", [None, "oil drum: this side up (may turn, never tips)"]),
        ("unmixed {clients} touching {1 m}", ["each customer: at least 100 cm from another"]),
        ("balance along {10 cm} at {2 m}", ["centre of gravity within 10 cm of x = 200 cm, lengthwise"]),
        (
            "keep_clear {40 cm} ceiling {60 cm} front",
            ["keep clear: x from 0 to 60 cm, z from 180 to the end in truck", None],
        ),
    ],
)
def test_a_program_is_grounded_in_the_cargo(program, readings):
    rules = book(FREIGHT, *read(f"as given => {program}"))
    words = [statement.rule.words(rules.cargo) for statement in rules.statements if statement.origin == "rule"]
    assert [said if wanted else None for said, wanted in zip(words, readings, strict=True)] == readings


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("Put the trombones and the pumps on the floor", "trombones"),
        ("Pumps on the floor. The trombones by the door.", "trombones"),
        ("Pumps on the floor, keep them chilled", "no rule can say"),
        ("Nothing on the glassware and call the customer", "no rule can say"),
        ("Chill the pumps", "no rule can say"),
        ("frobnicate the pumps", "frobnicate"),
        ("Put two of the towels on the floor", "no rule can say"),
        ("Leave what's already loaded where it is", "does not know what is loaded"),
        ("given => max_load {pump} {30 cm}", "is not a weight"),
        ("given => max_layers {pump} {2.5}", "is not a count"),
        ("given => axle rear {900 kg}", "Give both axles"),
        ("given => on_floor {pump} ; off_floor {pump}", "off the floor"),
        ("a" * 2001, "Too many characters"),
        ("pumps low " * 150, "too long to read at once"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_used_is_refused_with_the_cause(sentence, cause):
    with pytest.raises(InputError, match=cause):
        read(sentence)


def choices(sentence, problem=FREIGHT):
    with pytest.raises(UnsureError) as caught:
        read(sentence, problem)
    assert all(choice.words in str(caught.value) for choice in caught.value.choices)
    return caught.value.choices


def test_an_open_sentence_is_asked_about_and_each_choice_answers_it():
    offered = choices("pumps first")
    assert {choice.rules[0]["rule"] for choice in offered} >= {"unload_before", "load_order"}
    for choice in offered:
        assert read(choice.text) == list(choice.rules)
        assert read_preferences([choice.text], FREIGHT)[0].sentence == "pumps first"
    (statement,) = read_preferences(["pumps first"], FREIGHT, ask=lambda unsure: unsure.choices[1])
    assert statement.rule.to_dict() == offered[1].rules[0]


def test_reasons_and_courtesies_are_shown_as_set_aside():
    (statement,) = read_preferences(["Hello, drums on the floor because they leak. Thanks"], FREIGHT)
    assert statement.set_aside == ("Hello", "because they leak", "Thanks")


def test_a_long_text_is_read_in_parts():
    sentences = [sentence for sentence, _ in ROWS[:2]] + ["Nothing on top of the glassware.", "Drums stay upright."]
    filler = "Good morning to all of you at the depot. Thanks for your help last week. "
    assert read(" ".join(filler * 2 + one for one in sentences)) == [rule for one in sentences for rule in read(one)]


def named(*names, **columns):
    items = [
        {"name": name, "length": 1, "width": 1, "height": 1, "attributes": {c: v[i] for c, v in columns.items()}}
        for i, name in enumerate(names)
    ]
    return Problem.from_dict({"containers": [{"name": "bin", "length": 9, "width": 9, "height": 9}], "items": items})


@pytest.mark.parametrize(
    ("problem", "words", "meant"),
    [
        (named("red wine 12pk", "wine glasses"), "the wine", ["red wine 12pk"]),
        (named("Floor tiles", "Oak door"), "the floor tiles", ["Floor tiles"]),
        (named("Floor tiles", "Oak door"), "the doors", ["Oak door"]),
        (named("Cuboid 1", "Cuboid 2", "Cuboid 12", "Cuboid 4"), "cuboids 1 and 4", ["Cuboid 1", "Cuboid 4"]),
        (named("A", "B", "C", "D"), "C and D", ["C", "D"]),
        (named("valve crates", "shelf"), "the valves", ["valve crates"]),
        (named("Lawn mower", "Bookcase"), "the book case", ["Bookcase"]),
        (named("Kühlbox", "Tür"), "kühlbox", ["Kühlbox"]),
        (named("gin 70cl", "malt whisky", "gin glasses", "cola"), "the spirits", ["gin 70cl", "malt whisky"]),
        (named("gin", "spirit level", "white spirit"), "the spirits", ["gin"]),
        (named("paper napkins", "plates"), "the serviettes", ["paper napkins"]),
        (named("dog food 15kg", "dog beds"), "the kibble", ["dog food 15kg"]),
        (named("dumbbells", "weight bench", "kettlebells"), "the weights", ["dumbbells", "kettlebells"]),
        (named("toilet paper", "toilet seats"), "the loo roll", ["toilet paper"]),
        (named("lemonade", "caustic soda", "merlot"), "the drinks", ["lemonade", "merlot"]),
        (named("blood pressure monitor", "baby monitor"), "the BP monitor", ["blood pressure monitor"]),
        (named("generator", "tent"), "the gennies", ["generator"]),
        (
            named("vase", "bust", "mat", "urn", value=(900, 5000, 3, 8)),
            "anything with a value above 800",
            ["vase", "bust"],
        ),
        (named("vase", "bust", lender=("Ito", "Moss")), "the Moss bequest", ["bust"]),
    ],
)
def test_items_are_found_by_their_words(problem, words, meant):
    assert read(f"Put {words} on the floor", problem)[0]["items"] == {"names": meant}


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["chairs", "table"], "chains"),
        (["violin", "table"], "cello"),
        (["fresh peas", "rice"], "frozen peas"),
        (["fireworks", "tables"], "sparklers"),
    ],
)
def test_a_name_that_is_only_a_guess_is_asked_about(names, words):
    assert choices(f"{words} on the floor", named(*names))[0].rules[0]["items"] == {"names": names[:1]}


def test_a_word_with_two_meanings_in_the_list_is_asked_about():
    offered = choices("chips on the floor", named("crisps", "french fries", "soap"))
    assert {name for choice in offered[:2] for name in choice.rules[0]["items"]["names"]} == {"crisps", "french fries"}


def test_an_unknown_thing_that_may_belong_to_a_group_is_asked_about():
    offered = choices("fruit on the floor", named("apples", "coconuts", "hammers", "soap", "tyres"))
    assert [choice.rules[0]["items"]["names"] for choice in offered] == [["apples", "coconuts"], ["apples"]]
    kept = ("chilled", "chilled", "dry", "dry", "dry")
    offered = choices("chilled food on the floor", named("milk", "hummus", "rice", "soap", "tyres", kept=kept))
    assert [choice.rules[0]["items"]["names"] for choice in offered] == [["milk", "hummus"], ["milk"]]


@pytest.mark.parametrize(
    ("present", "absent"),
    [("dog food", "cat food"), ("prosecco", "champagne"), ("white cuboid", "toilet"), ("alcohol hand gel", "booze")],
)
def test_cargo_that_is_absent_is_not_taken_for_its_like(present, absent):
    with pytest.raises(InputError, match=absent):
        read(f"{absent} on the floor", named(present, "table"))


def test_an_ordinal_tier_is_asked_about():
    offered = choices("A third tier of towels is one too many")
    assert [choice.rules[0]["most"] for choice in offered[:2]] == [2, 3]


def test_a_unit_needs_a_problem_with_units():
    assert read("keep A at least 3 from B", cubes())[0]["distance"] == 3
    with pytest.raises(InputError, match="cannot be converted"):
        read("keep A at least 3 cm from B", cubes())
    in_mm = cubes(units={"length": "mm", "weight": "kg"})
    assert [choice.rules[0]["distance"] for choice in choices("keep A at least 3 from B", in_mm)][:2] == [30, 3]


def papers_cargo():
    sizes = {"Red": (2, 2, 2), "Blue": (3, 3, 3), "Green": (1, 1, 4), "Pink": (5, 1, 1), "Cuboid 1": (3, 3, 1)}
    sizes |= {"Cuboid 4": (4, 4, 1), "Magenta": (2, 3, 5), "Orange": (1, 2, 4), "Yellow": (2, 2, 3)}
    items = [{"name": name, "length": x, "width": y, "height": z} for name, (x, y, z) in sizes.items()]
    return Problem.from_dict({"containers": [{"name": "bin", "length": 10, "width": 10, "height": 10}], "items": items})


@pytest.mark.parametrize(
    ("sentence", "rules"),
    [
        ("Cuboid 1 should be on top of Cuboid 4", ["relative"]),
        ("heavier cuboids should be at the bottom", ["graded"]),
        ("Push heavier objects to the bottom and lighter items towards the top", ["graded"]),
        (
            "Place Magenta immediately below Red, Pink immediately behind Magenta, and Orange immediately above Blue.",
            ["relative"] * 3,
        ),
        (
            "Place Green on the origin, Orange and Magenta aligned to the right wall, Yellow at the bottom.",
            ["in_corner", "on_floor", "against", "on_floor"],
        ),
    ],
)
def test_the_papers_sentences_are_met_without_weights(sentence, rules):
    plan = stowly.pack(papers_cargo(), prefer=sentence, work=0.3, threads=1)
    assert [(report.rule["rule"], report.met) for report in plan.rules] == [(rule, True) for rule in rules]
    with_a_model = read_preferences([sentence], papers_cargo(), scripted_model([]))
    assert [statement.rule.to_dict() for statement in with_a_model] == [report.rule for report in plan.rules]


def test_similar_shapes_are_grouped_whatever_their_size():
    groups = [rule["items"]["names"] for rule in read("Group items of similar shapes together", papers_cargo())]
    assert groups[:3] == [["Red", "Blue"], ["Green", "Pink"], ["Cuboid 1", "Cuboid 4"]]


def test_an_earlier_plans_boxes_can_be_left_where_they_are():
    box = Box(item="pump", x=0, y=0, z=0, length=60, width=50, height=50)
    plan = Plan(
        containers=(LoadedContainer(name="van", length=300, width=170, height=180, boxes=(box,)),), problem=FREIGHT
    )
    (statement,) = read_preferences(
        ["Leave what's already loaded where it is and fit the rest round it."], FREIGHT, previous=plan
    )
    assert (statement.rule.boxes, statement.rule.container) == ((box,), "van")


def test_any_jumble_is_read_or_refused():
    rng, accepted = random.Random(0), 0
    sentences = [sentence.split() for sentence, _ in ROWS if sentence]
    odd = ["0", "2", "1e9", "-5", "(", ")", ",", ".", "\n", "\x00", "½", "٣", "中", "=>", "{", "[SEP]", "\ud800"]
    for _ in range(100):
        jumble = rng.choice(sentences) + rng.choice([[], rng.choice(sentences)])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(jumble) + 1)
            jumble[at : at + rng.randint(0, 1)] = [rng.choice(rng.choice([odd, rng.choice(sentences)]))]
        with contextlib.suppress(InputError):
            assert Rulebook(FREIGHT, read_preferences([" ".join(jumble)], FREIGHT)).reports([])
            accepted += 1
    assert accepted > 20


def test_only_a_sentence_loads_the_parser_and_it_needs_neither_torch_nor_embree():
    program = f"""
import sys, stowly, stowly.api.pack as api
problem = stowly.Problem.from_dict({cubes().to_dict()!r})
api.rulebook_for(problem)
assert not {{"stowly.language.parser", "tokenizers"}} & set(sys.modules)
api.rulebook_for(problem, "nothing on A")
from stowly.language.outlines import read_outline
read_outline("on the desk")
assert not {{"torch", "embreex", "trimesh"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("stackable", "rules"), [(True, ["towards", "zone"]), (False, ["towards"])])
def test_by_the_door_is_only_a_wish_for_cargo_that_would_cover_that_half_of_the_floor(stackable, rules):
    glassware = {"name": "glassware", "length": 60, "width": 40, "height": 35, "quantity": 12, "stackable": stackable}
    van = {"name": "van", "length": 310, "width": 170, "height": 180}
    problem = Problem.from_dict({"containers": [van], "items": [glassware]})
    assert [rule["rule"] for rule in read("keep the glassware by the door", problem)] == rules


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("never three or more pumps in a truck => per_container {pumps} {three}", "count", 2),
        ("half a dozen pumps a truck => per_container {pumps} {half a dozen}", "count", 6),
        ("all within three loading metres of the nose => zone all within {three} front", "at_most", 300),
    ],
)
def test_an_amount_is_read_with_the_words_after_it(line, field, value):
    assert read(line)[0][field] == value
