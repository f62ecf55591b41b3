import pytest

from stowly import InputError
from stowly.language.outlines import read_outline

READINGS = {
    "on the desk, left of the laptop": "Contact(the desk) Side(the laptop, left)",
    "Put it on the third shelf from the bottom of the rack": "Contact(the rack, shelf 3 from the bottom)",
    "Could you hang the clock 30 cm above the door?": "Above(the door, 0.3 m)",
    "The bin lives between the desk and the wall.": "Between(the desk, the wall)",
    "on the table but not on the tray": "Contact(the table) NotContact(the tray)",
    "sofa with its back to the wall, facing the TV": "Against(the wall, with its back) Facing(the TV)",
    "on the left arm of the sofa": "Contact(the sofa, arm level) At(the sofa, left)",
    "on the left wing of the desk": "Contact(the desk) At(the desk, left side)",
    "Stool in front of the piano. Leave 2 ft of space.": "Side(the piano, front, 0.61 m)",
    "Wiggle the crate in behind the piano, would you?": "Side(the piano, back)",
    "Hang the picture high on the wall": "Height(up) Contact(the wall)",
    "Put the clock on the desk, facing me": "Contact(the desk) Facing(near)",
    "on the nightstand nearer the desk": "Contact(the nightstand nearer the desk)",
    "at least 1 m from the bed, facing out": "FarFrom(the bed, at least 1 m) Facing()",
    "The desk has no lamp. Put this one at its left end.": "Contact(The desk) At(The desk, left end)",
    "ON  THE\u00a0DESK": "Contact(THE DESK)",
    "given => tucked ; under {desk} ; centred": "Tucked(desk) Centred(desk)",
    "given => at corner towards {door}": "At(corner) CloseTo(door, side)",
    "given => on {sofa} ; against {armrest} ( left )": "Contact(sofa) At(sofa, left end)",
    "given => on {desk} ; side {desk} right {15 cm}": "Contact(desk) At(desk, right edge, 0.15 m)",
    "given => on {bed} ; against {headboard}": "Contact(bed) At(bed, back)",
}


@pytest.mark.parametrize(("sentence", "meaning"), READINGS.items())
def test_reads(sentence, meaning):
    assert " ".join(constraint.meaning() for constraint in read_outline(sentence).constraints) == meaning


@pytest.mark.parametrize(
    "sentence",
    ["", "the lamp", "on the table or the desk", "on the table, rotated 90 degrees", "next to", "\x00",
     "on the table, twice as large", "on the desk unless it is full", "on it", "on the desk " * 400,
     "given => above {door} {3 kg}"],
)  # fmt: skip
def test_declines_what_it_cannot_honour(sentence):
    with pytest.raises(InputError):
        read_outline(sentence)


def test_words_that_follow_a_thing_may_describe_it():
    holds, beside = read_outline("on the table by the window").constraints
    assert (beside.describes, beside.words) == (holds.anchor, "by the window")
    assert read_outline("on the table, by the window").constraints[1].describes is None


@pytest.mark.parametrize(
    ("sentence", "aside"),
    [
        ("Put the lamp on the desk because the room is always dark", "because the room is always dark"),
        ("My aunt arrives at six, so put the lamp on the desk", "My aunt arrives at six"),
        ("Lamp on the desk, where nobody will knock it over", "where nobody will knock it over"),
    ],
)
def test_small_talk_changes_nothing_and_is_shown(sentence, aside):
    outline = read_outline(sentence)
    assert ([c.meaning() for c in outline.constraints], outline.subject) == (["Contact(the desk)"], ("lamp",))
    assert any(aside in note for note in outline.notes)
