"""Sentences that the packing reader could easily take the wrong way."""

import pytest
from rule_helpers import FREIGHT, read

from stowly import InputError
from stowly.language.cargo_grammar.doubts import left_out
from stowly.language.cargo_grammar.lexer import readings
from stowly.language.cargo_grammar.names import Names
from stowly.language.cargo_grammar.nouns import NounReader
from stowly.rules import read_rules
from stowly.rules.selection import Catalogue


@pytest.mark.parametrize(
    ("tricky", "plain"),
    [
        ("Stow the pumps so that each touches the left wall", "pumps against the left wall"),
        ("We are coming back for the pumps, keep them handy", "keep the pumps handy"),
        ("The drums leak, so nothing under those boxes", "drums on the floor"),
        ("Pumps upright, and put nothing on those cartons", "pumps upright. nothing on the pumps"),
        (
            "Towels may go on the pumps. Nothing else on them.",
            "towels may go on the pumps but nothing else on the pumps",
        ),
        ("Keep the towels in one block on the pallet", "towels in one block"),
        ("Pumps side by side on the floor", "pumps in one block. pumps on the floor"),
        ("Ship the pumps separately, one per truck", "at most 1 pump per truck"),
        ("The drums no longer need to be upright", "the drums needn't be upright"),
        ("The drums are not required to be upright", "the drums needn't be upright"),
        ("Everything upright except the towels, which go on top", "everything upright except towels. towels on top"),
    ],
)
def test_it_is_read_as_meant(tricky, plain):
    assert read(tricky) == read(plain)


@pytest.mark.parametrize(
    "sentence",
    [
        "Machine in one, drums in the other",
        "Pumps on one side, drums on the other",
        "The pumps go in separate trucks, one apiece",
        "The towels are going back to the supplier",
        "We have the towels left",
        "Stack the towels so that the top is below 1 m",
        "The pumps are critical - all of it has to make the truck",
        "Everything has to make the truck",
        "The cakes are delicate, nothing on those boxes",
        "Drums upright, and never over the machine pumps",
        "Towels may go on the pumps. Never put drums on them.",
        "Don't put drums on the pumps, and don't put batteries on them either",
        "No drums on the towels, they go on top",
        "All but one of the pumps on the floor",
        "Everything upright except a drum",
        "No, the drums go on the floor",
        "We do not require the drums to be upright",
        "Pumps not only upright but on the floor",
        "Drums upright. Scratch that.",
    ],
)
def test_it_is_declined_rather_than_guessed(sentence):
    with pytest.raises(InputError, match=r"not understood|cannot be used"):
        read(sentence)


def test_a_named_item_must_be_in_a_rule_or_set_aside():
    names = Names(Catalogue(FREIGHT))
    tokens = NounReader(next(readings("pumps and towels", names)), names).read()
    rules = read_rules(read("pumps on the floor"))
    assert left_out(tokens, [], rules, names).text == "towels"
    assert left_out(tokens, [(10, 16)], rules, names) is None
