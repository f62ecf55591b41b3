import contextlib
import json
import random
import re
from pathlib import Path

import pytest
from rule_helpers import FREIGHT, book, cubes, read

from stowly import InputError
from stowly.cargo import Box, LoadedContainer, Plan, Problem
from stowly.language.cargo_grammar.clause import MEANINGS
from stowly.language.cargo_grammar.reader import Reader
from stowly.language.cargo_grammar.words import entries, vocabulary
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


def test_every_phrase_of_the_grammar_has_a_meaning():
    assert {meaning for meaning, _ in entries("phrases.txt")} == set(MEANINGS)


@pytest.mark.parametrize(
    ("plain", "others"),
    [
        (
            "nothing on the glassware",
            [
                "Hi team, the glassware is super delicate, so please don’t put anything on it. Thanks!",
                "dont stack anythign on teh glasware",
                "FRAGILE ITEMS MUST NOT HAVE ANYTHING ON TOP",
                "Glassware: do not stack",
                "no weight on breakables (mice!)",
            ],
        ),
        (
            "the machine and the drums on the floor",
            [
                "Anything over 100 kg rides on the deck",
                "anything 330 lb or more goes on the floor",
                "everything heavier than the pumps on the floor",
                "The two heaviest items go on the floor",
            ],
        ),
        (
            "keep the drums at least 150 cm from the towels",
            [
                "Separate the drums from the towels by 1.5 m",
                "no drum closer than 1500mm to a towel",
                "Leave a metre and a half between the drums and the towels",
                "The drums could stain the towels, so keep them 1,5 m apart",
            ],
        ),
        (
            "don't let the drums touch the towels",
            ["Keep the drums from touching the towels", "Drums can go next to anything but towels"],
        ),
        (
            "pumps on the floor. towels upright",
            ["pumps on the floor towels upright", "Pumps: floor only; never tip the towels over"],
        ),
        (
            "only towels on the machine",
            [
                "On top of the machine, towels only",
                "nothing on the machine but towels",
                "Except for towels, nothing may rest on the machine",
            ],
        ),
        (
            "pumps off the floor. pumps not against the left wall",
            ["Don't put the pumps on the floor or against the left wall"],
        ),
        ("pumps on the floor. drums on the floor", ["Pumps on the floor, and the same for the drums"]),
        (
            "glassware and batteries on the floor",
            ["Everything for Acme on the floor", "the first drop goes on the floor"],
        ),
        ("if possible, pumps on the floor", ["I'd prefer the pumps on the floor", "pumps on the floor, ideally"]),
        (
            "unload the pumps before the drums",
            ["We need to get the pumps out without shifting the drums"],
        ),
    ],
)
def test_other_wordings_are_read_alike(plain, others):
    assert [read(other) for other in others] == [read(plain)] * len(others)


@pytest.mark.parametrize(
    ("sentence", "named"),
    [
        ("Put the piano and the pumps on the floor", "'piano'"),
        ("Nothing on the glassware, the piano or the harp", "'piano'"),
        ("Pumps on the floor. The piano by the door.", "The piano by the door"),
        ("Pumps on the floor, keep them chilled", "keep them chilled"),
        ("Nothing on the glassware and call the customer", "call the customer"),
        ("The batteries are to be refrigerated. Pumps on the floor.", "refrigerated"),
        ("Put two of the towels on the floor", "not understood"),
        ("Pumps by the door unless it rains", "not understood"),
        ("Pumps against the left wall or in the middle", "alternatives"),
        ("pumps first", "loaded first or unloaded first"),
        ("Stack these three high at most", "which items"),
        ("Don't overload either axle", "front axle at"),
        ("We load this one from the side", "opens=rear"),
        ("Leave what's already loaded where it is", "does not know what is loaded"),
        ("Thanks!", "asks for nothing"),
        ("a" * 2001, "Too many characters"),
        ("pumps low, " * 150, "Too many clauses"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_accounted_for_is_declined_by_name(sentence, named):
    with pytest.raises(InputError, match=named):
        read(sentence)


def test_reasons_and_courtesies_are_shown_as_set_aside():
    (statement,) = read_preferences(["Hello, drums on the floor because they leak. Thanks"], FREIGHT)
    assert statement.set_aside == ("Hello", "they leak", "Thanks")


def named(*names):
    items = [{"name": name, "length": 1, "width": 1, "height": 1} for name in names]
    return Problem.from_dict({"containers": [{"name": "bin", "length": 9, "width": 9, "height": 9}], "items": items})


@pytest.mark.parametrize(
    ("names", "words", "meant"),
    [
        (["red wine 12pk", "wine glasses"], "the wine", ["red wine 12pk"]),
        (["Floor tiles", "Oak door"], "the floor tiles", ["Floor tiles"]),
        (["Floor tiles", "Oak door"], "the doors", ["Oak door"]),
        (["Cuboid 1", "Cuboid 2", "Cuboid 12", "Cuboid 4"], "cuboids 1 and 4", ["Cuboid 1", "Cuboid 4"]),
        (["A", "B", "C", "D"], "A and C", ["A", "C"]),
        (["Lawn mower", "Bookcase"], "the book case", ["Bookcase"]),
        (["Kühlbox", "Tür"], "kühlbox", ["Kühlbox"]),
    ],
)
def test_items_are_found_by_their_words(names, words, meant):
    assert read(f"Put {words} on the floor", named(*names))[0]["items"] == {"names": meant}


def test_a_real_word_is_not_taken_for_a_slip():
    with pytest.raises(InputError, match="Did you mean 'chairs'"):
        read("chains on the floor", named("chairs", "table"))


def test_a_unit_needs_a_problem_with_units():
    assert read("keep A at least 3 from B", cubes())[0]["distance"] == 3
    with pytest.raises(InputError, match="cannot be converted"):
        read("keep A at least 3 cm from B", cubes())


def test_an_earlier_plans_boxes_can_be_left_where_they_are():
    box = Box(item="pump", x=0, y=0, z=0, length=60, width=50, height=50)
    plan = Plan(
        containers=(LoadedContainer(name="van", length=300, width=170, height=180, boxes=(box,)),), problem=FREIGHT
    )
    (statement,) = read_preferences(
        ["Leave what's already loaded where it is and fit the rest round it."], FREIGHT, previous=plan
    )
    assert (statement.rule.boxes, statement.rule.container) == ((box,), "van")


def test_any_jumble_is_read_or_declined():
    rng, accepted = random.Random(0), 0
    sentences = [sentence.split() for sentence, _ in ROWS if sentence]
    words = [*sorted(vocabulary().words), *["0", "2", "1e9", "-5", "(", ")", ",", ".", "\n", "\x00", "½", "٣", "中"]]
    for _ in range(800):
        jumble = rng.choice(sentences) + rng.choice([[], rng.choice(sentences)])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(jumble) + 1)
            jumble[at : at + rng.randint(0, 1)] = rng.choice([[rng.choice(words)], [rng.choice(rng.choice(sentences))]])
        with contextlib.suppress(InputError):
            assert Rulebook(FREIGHT, Reader(FREIGHT).read(" ".join(jumble))).reports([])
            accepted += 1
    assert accepted > 50
