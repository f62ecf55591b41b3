"""How the packing reader copes with wording that its grammar does not list."""

import re

import pytest
from rule_helpers import FREIGHT, read

from stowly import InputError
from stowly.cargo import Problem
from stowly.language.cargo_grammar.words import entries, lines
from stowly.language.preferences import read_preferences


def set_aside(sentence):
    return read_preferences([sentence], FREIGHT)[0].set_aside


def cargo(*names, **columns):
    items = [
        {"name": name, "length": 1, "width": 1, "height": 1, "attributes": {c: v[i] for c, v in columns.items()}}
        for i, name in enumerate(names)
    ]
    return Problem.from_dict({"containers": [{"name": "bin", "length": 9, "width": 9, "height": 9}], "items": items})


@pytest.mark.parametrize(
    ("other", "plain"),
    [
        # paraphrases
        ("No contact between the drums and the towels", "the drums must not touch the towels"),
        ("Strap the machine to the headboard", "machine against the headboard"),
        ("Don't use the machine as a shelf", "nothing on the machine"),
        ("The drums hate being tipped", "drums upright"),
        ("If it weighs more than 100 kg, it goes on the floor", "machine and drums on the floor"),
        ("Whichever truck takes the machine takes the pumps too", "machine and pumps in the same truck"),
        ("The gate is only 1.8 m, so nothing higher than that", "nothing above 1.8 m"),
        ("Reserve the last metre for returns", "leave 1 m clear at the doors"),
        ("Don't tip or tilt the drums", "drums upright"),
        ("Towels together, no tears if not", "towels together if possible"),
        # frames
        ("The batteries can handle 30 kg, no more", "at most 30 kg on the batteries"),
        ("Batteries buckle past 30 kg of top weight", "at most 30 kg on the batteries"),
        ("Minimum separation between the drums and the towels: 1 m", "drums at least 1 m from the towels"),
        ("Towels: piles of three or fewer", "towels at most 3 high"),
        # ellipses and pronouns
        ("Towels three high, batteries two", "towels 3 high. batteries 2 high"),
        ("The towels needn't be upright, but the drums must", "the towels needn't be upright. drums upright"),
        ("The floor is wet, so keep the towels off it", "towels off the floor"),
        # selections
        ("Items between 10 and 50 kg on the floor", "batteries and pumps on the floor"),
        ("Boxes that are neither hazmat nor fragile on the floor", "machine, pumps and towels on the floor"),
        # typing
        ("drums uprite, atleast half a metre frm the towels", "drums upright. drums at least 50 cm from the towels"),
        ("1) pumps on the floor 2) drums upright", "pumps on the floor. drums upright"),
    ],
)
def test_a_wording_is_read_as_its_plain_form(other, plain):
    assert read(other) == read(plain)


@pytest.mark.parametrize(
    ("sentence", "plain", "shown"),
    [
        ("Manhandle the pumps onto the floor", "pumps on the floor", "Manhandle"),
        ("I don't want drums lounging on the towels", "never put drums on towels", "lounging"),
        ("Keep the drums religiously upright", "drums upright", "religiously"),
        ("Put the poor old machine on the floor", "machine on the floor", "poor old"),
        ("Our insurer requires that the drums stay upright", "drums upright", "Our insurer requires that"),
        ("Pumps on the floor where the driver can reach them", "pumps on the floor", "where the driver can reach them"),
        ("The drums, which leak, must be upright", "drums upright", "which leak"),
        ("Drums leak if they are laid down. Stand them up.", "drums upright", "Drums leak if they are laid down"),
        ("The forklift can't reach high, so pumps on the floor", "pumps on the floor", "The forklift can't reach high"),
        ("The cog must not wander over 10 cm from the centreline", "cog within 10 cm of the centreline", "wander"),
    ],
)
def test_words_that_change_nothing_are_shown_as_set_aside(sentence, plain, shown):
    assert read(sentence) == read(plain)
    assert set_aside(sentence) == (shown,)


@pytest.mark.parametrize(
    "sentence",
    [
        "Ban the pumps on the floor",
        "Remove the pumps from the floor",
        "Chill the pumps on the floor",
        "The towels rot on the floor",
        "Keep the drums almost upright",
        "Keep the blue drums upright",
        "Drums upright and shrink-wrapped",
        "Pumps upright. The straps go on the floor.",
        "Pumps on the floor next to the forklift",
        "The pump trolley can take 30 kg on top at most",
        "One kettle per truck, no more",
        "Stack the pumps at most minus two high",
        "Towels are raised, pumps are not",
        "Keep the pumps 1 m from them",
        "Keep the trombones upright",
        "The drum trolleys are heavy, so keep them on the floor",
        "Keep 1 m between the drums and the towel trolleys",
        "Trombones never go over the batteries",
        "Put the trombones in a different truck from the towels",
        "Three high is the max for trombones",
        "The piano is heavy, so upright please",
        "Pumps on the floor. The piano is heavy, so keep it upright.",
    ],
)
def test_a_guess_that_could_reverse_or_lose_a_request_is_not_made(sentence):
    with pytest.raises(InputError, match=r"not understood|cannot be used"):
        read(sentence)


@pytest.mark.parametrize(
    ("problem", "words", "meant"),
    [
        (cargo("gin 70cl", "malt whisky", "gin glasses", "cola"), "the spirits", ["gin 70cl", "malt whisky"]),
        (cargo("gin", "spirit level", "cola"), "the spirits", ["spirit level"]),
        (cargo("blood pressure monitor", "baby monitor"), "the BP monitor", ["blood pressure monitor"]),
        (cargo("generator", "tent"), "the gennies", ["generator"]),
        (cargo("vase", "bust", "mat", value=(900, 5000, 3)), "anything with a value above 800", ["vase", "bust"]),
        (cargo("vase", "bust", lender=("Ito", "Moss")), "the Moss bequest", ["bust"]),
    ],
)
def test_items_are_found_by_other_words_than_their_own(problem, words, meant):
    assert read(f"{words} must be on the floor", problem)[0]["items"] == {"names": meant}


def test_paraphrases_and_frames_use_only_kinds_that_exist():
    listed = {kind for name in ("vocabulary.txt", "senses.txt") for head, _ in entries(name) for kind in head.split()}
    made = "NP CARGO LABEL PARTY PRO LEN WT PCT COMMA COLON BRACKET DECK PARTICIPLE GERUND ORDERWORD"
    patterns = [*lines("asides.txt"), *lines("paraphrases.txt")]
    defined = {line.split()[0] for line in patterns if " := " in line}
    used = set(re.findall(r"[A-Z]+", " ".join([*patterns, *lines("frames.txt")])))
    assert used - defined - set(made.split()) - {kind.partition("=")[0] for kind in listed} == set()
