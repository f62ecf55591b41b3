import random
import re
from pathlib import Path

import pytest

from stowly import InputError, language
from stowly.language.placing_sentences import read_outline

READINGS = {
    "on the desk, left of the laptop": "Contact(the desk) Side(the laptop, left)",
    "Put it on the third shelf from the bottom of the rack": "Contact(the rack, shelf 3 from the bottom)",
    "Could you hang the clock 30 cm above the door?": "Above(the door, 0.3 m)",
    "The bin lives between the desk and the wall.": "Between(the desk, the wall)",
    "on the table but not on the tray": "Contact(the table) NotContact(the tray)",
    "sofa with its back to the wall, facing the TV": "Against(the wall, with its back) Facing(the TV)",
    "on the sofa's left arm": "Contact(the sofa, arm level) At(the sofa, left)",
    "on the corner of the table nearest me on the right": "At(the table, near right corner)",
    "The stool by the door looks bare. Put this on it.": "Contact(the stool by the door)",
    "Stool in front of the piano. Leave 2 ft of space.": "Side(the piano, front, 0.61 m)",
    "Wiggle the crate in behind the piano, would you?": "Side(the piano, back)",
    "The globe, gleaming, sits proudly atop the locker": "Contact(the locker, top level)",
    "Globe: desk, back left corner": "CloseTo(desk) At(back left corner)",
    "Hang the picture to the left of the door": "Side(the door, left)",
    "Keep it away from the edge of the bench": "NotAt(the bench, edge)",
    "The cat sleeps by the radiator, so its bed can go there": "CloseTo(the radiator)",
    "That ledge is far too plain. Stand the cactus on its left half.": "At(that ledge, left side)",
    "Lay the mat so that the treadmill stands on it": "Under(the treadmill)",
    "on the end of the bench farthest from the door": "At(the bench, the door, away from it, end)",
    "opposite the easel by the door, facing it": "Opposite(the easel) CloseTo(the door) Facing(the easel)",
    "ON  THE\u00a0DESK": "Contact(THE DESK)",
}


@pytest.mark.parametrize(("sentence", "meaning"), READINGS.items())
def test_reads(sentence, meaning):
    assert " ".join(constraint.meaning() for constraint in read_outline(sentence).constraints) == meaning


@pytest.mark.parametrize(
    "sentence",
    ["", "the lamp", "on the table or the desk", "on the table, rotated 90 degrees", "astride the sofa", "next to",
     "on the table, twice as large", "Shrink the lamp on the desk", "on the desk unless it is full", "on it",
     "on the desk so that it is tilted", "on the desk. It is 3 cm too high",
     "on the desk because it must not face north", "on the desk " * 400],
)  # fmt: skip
def test_declines_what_it_cannot_account_for(sentence):
    with pytest.raises(InputError):
        read_outline(sentence)


def test_a_reason_is_set_aside_in_the_open():
    outline = read_outline("Put the lamp on the desk because the room is always dark")
    assert [constraint.kind for constraint in outline.constraints] == ["contact"]
    assert "because" in outline.notes[0]


@pytest.mark.parametrize(
    ("sentence", "aside"),
    [
        ("My aunt arrives at six, so put the lamp on the desk", "My aunt arrives at six"),
        ("Put the lamp on the desk to cheer up the room", "to cheer up the room"),
        ("The lamp goes on the desk for the evening", "for the evening"),
        ("Lamp on the desk, where nobody will knock it over", "where nobody will knock it over"),
    ],
)
def test_small_talk_changes_nothing_and_is_shown(sentence, aside):
    outline = read_outline(sentence)
    assert ([c.meaning() for c in outline.constraints], outline.subject) == (["Contact(the desk)"], ("lamp",))
    assert any(aside in note for note in outline.notes)


def test_any_jumble_of_its_own_words_is_read_or_declined():
    phrases = " ".join(path.read_text("utf-8") for path in Path(language.__file__).parent.glob("placing_*.toml"))
    words = [
        *sorted(set(re.findall(r"[a-z]+", phrases))),
        *["the", "of", "on", ",", ".", "and", "desk", "'s", "2", "cm", "it", "shelf", "wall"] * 20,
    ]
    generator, read = random.Random(0), 0
    for _ in range(1500):
        try:
            read += bool(read_outline(" ".join(generator.choices(words, k=generator.randint(1, 9)))).constraints)
        except InputError:
            continue
    assert 0 < read < 1500
