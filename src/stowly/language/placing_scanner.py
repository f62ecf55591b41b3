"""Cutting a placing sentence into known phrases, measurements, pauses and the noun phrases that lie between them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from stowly.core.units import LENGTH_WORDS, MILLIMETRES
from stowly.placing.vocabulary import COLOUR_OF

NUMBERS = dict(
    zip(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], range(1, 11), strict=True)
)
DETERMINERS = {"the", "a", "an", "this", "that", "these", "those", "my", "our", "your", "its", "their", "another"}
DETERMINERS |= {"any", "either", "each", "both", "some"}
_TOKEN = re.compile(
    r"""["“`][^"”`]+["”`]|\d+(?:[.,]\d+)?(?=(?:[a-z]{1,2})?\b)|\w+(?:(?:::|[./])\w*\d\w*|::\w+)*|[,.;:!?()—–]| - |&""",
    re.I,
)
_AMOUNT = rf"(?P<amount>\d+(?:[.,]\d+)?|half an?|an?|{'|'.join(NUMBERS)})"
_UNIT = "|".join(word for word in sorted(LENGTH_WORDS, key=len, reverse=True) if word.isalpha() and word != "in")
_MEASURE = re.compile(
    r"(?:(?P<height>at a height of)|(?P<most>within|at most|no more than|less than|up to|no (?:farther|further) than)"
    r"|(?P<least>at least|more than|no less than|no closer than)"
    r"|(?P<rough>about|around|roughly|approximately|some)|exactly)? ?"
    rf"{_AMOUNT} (?P<unit>{_UNIT}|in(?= (?:from|to|above|below|away|behind|in front)))"
    r"(?P<high> high| up(?! from))?(?: away| clear| out| apart)?"
    r"(?:(?: of)?(?: leg| elbow| clear| free| walking)? ?(?:room|space|gap|clearance)"
    r"(?: between them| in between)?|(?P<of> of))?(?= |$)"
)
# After a noun has begun, these may still be part of it: "TV stand", "place mat", "the back right burner".
_WEAK = {"command", "courtesy", "tighten", "loosen", "flat", "hang", "lean"}
_ADJECTIVES = {
    "far", "near", "back", "front", "top", "bottom", "upper", "lower", "very", "left", "right", "hand", "dead", "exact",
    "small", "little", "big", "large", "tall", "low", "long", "short", "round", "square", "wide", "narrow", "other",
    *COLOUR_OF, "dark",
}  # fmt: skip


@dataclass(frozen=True)
class Piece:
    """`words` are lower case; `text` is as typed. `entry` is from the phrase table, or empty for a noun phrase."""

    words: tuple[str, ...]
    text: str
    entry: dict[str, Any] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)

    @property
    def does(self) -> str:
        return self.entry.get("does", "relate" if self.entry else "name")


@cache
def _phrases() -> list[tuple[re.Pattern[str], dict[str, Any]]]:
    data = tomllib.loads(files(__package__).joinpath("placing_phrases.toml").read_text("utf-8"))

    def compiled(pattern: str) -> re.Pattern[str]:
        expanded = re.sub(r"(?<!\?P)<(\w+)>", lambda name: data["fragments"][name[1]], pattern)
        numbers = iter(range(100))  # A group's name may be used only once in a pattern.
        return re.compile(
            "(?:" + re.sub(r"\?P<(\w+)>", lambda name: f"?P<{name[1]}{next(numbers)}>", expanded) + ")(?= |$)"
        )

    return [(compiled(entry["pattern"]), entry) for entry in data["phrase"]]


def scan(sentence: str) -> list[Piece]:
    sentence = unicodedata.normalize("NFKC", sentence)
    tokens = list(_TOKEN.finditer(sentence))
    words = ["and" if token[0] == "&" else token[0].strip().lower() for token in tokens]
    pieces, noun_start, index = list[Piece](), None, 0

    def piece(start: int, stop: int, *details: Any) -> Piece:
        return Piece(tuple(words[start:stop]), sentence[tokens[start].start() : tokens[stop - 1].end()], *details)

    while index < len(words):
        noun = words[noun_start:index] if noun_start is not None else []
        expected = bool(pieces) and pieces[-1].entry.get("takes", "noun") == "noun" and pieces[-1].does == "relate"
        found = next((found for found in _matches(words, index) if _stands(found, words, index, noun, expected)), None)
        if found is None:
            noun_start = index if noun_start is None else noun_start
            index += 1
            continue
        if noun_start is not None:
            pieces.append(piece(noun_start, index))
        pieces.append(piece(index, index + found[0], *found[1:]))
        noun_start, index = None, index + found[0]
    return pieces if noun_start is None else [*pieces, piece(noun_start, len(words))]


Match = tuple[int, dict[str, Any], dict[str, str]]


def _matches(words: list[str], start: int) -> Iterator[Match]:
    """Every phrase that begins here, longest first: its length in words, its entry and its named groups."""
    if not (words[start][0].isalnum() or words[start][0] in '"“`_'):
        yield 1, {"does": "stop" if words[start] in ".;!?" else "pause"}, {}
        return
    text = " ".join(words[start : start + 14])
    if measure := _MEASURE.match(text):
        yield measure[0].count(" ") + 1, _measured(measure), {}
    ends = [match.end() for match in re.finditer(r"\S+", text)]
    found = []
    for pattern, entry in _phrases():
        if first := pattern.match(text):
            # Of a pattern's alternatives the first wins, not the longest, so each longer span is tried whole.
            longer = (pattern.fullmatch(text, 0, end) for end in reversed(ends) if end > first.end())
            match = next(filter(None, longer), first)
            groups = {name.rstrip("0123456789"): said for name, said in match.groupdict().items() if said}
            found.append((match[0].count(" ") + 1, entry, groups))
    yield from sorted(found, key=lambda match: -match[0])


def _measured(measure: re.Match[str]) -> dict[str, Any]:
    said = measure["amount"]
    amount = float(said.replace(",", ".")) if said[0].isdigit() else NUMBERS.get(said, 0.5 if "half" in said else 1)
    return {
        "does": "measure",
        "distance": amount * float(MILLIMETRES[LENGTH_WORDS[measure["unit"]]]) / 1000,
        "loose": bool(measure["rough"]),
        "bound": "most" if measure["most"] else "least" if measure["least"] else "about",
        "is_height": bool(measure["height"] or measure["high"]),
        "takes": "noun" if measure["of"] else "nothing",
    }


def _stands(found: Match, words: list[str], index: int, noun: list[str], expected: bool) -> bool:
    """Whether a match is really that phrase here, and not part of a noun phrase."""
    count, entry, _ = found
    does, following = entry.get("does", "relate"), words[index + count] if index + count < len(words) else "."
    if does in ("stop", "pause"):
        # "The tall, white lamp" goes on after its comma.
        return does == "stop" or not (len(noun) > 1 and noun[-1] in _ADJECTIVES)
    if noun and (noun[-1] in DETERMINERS - {"this", "that", "these", "those"} or noun[-1] == "of"):
        return False
    if not noun and expected and words[index] in DETERMINERS:
        return False  # "By the door facing ..." is about a door of the room.
    if not noun:
        # "On top shelf", "near left wall": a bare noun phrase may open with a word that is also a phrase.
        bare = expected and count == 1 and does != "measure" and following not in DETERMINERS
        return not (bare and (does != "relate" or entry["kind"] in ("centred", "height"))) and not (
            words[index : index + count] == ["on", "top"] and following in ("shelf", "left", "right")
        )
    if does == "and":
        return (
            words[index] != "and"
            or following in DETERMINERS
            or not following.isalpha()
            or any(
                match[1].get("does") not in _WEAK or match[0] > 1 or words[index + 2 : index + 3] in (["it"], ["to"])
                for match in _matches(words, index + 1)
            )
        )
    if does == "verb" and words[index] == "s":
        return noun[-1] in ("it", "that")  # Else a possessive.
    if does == "verb" and words[index] in ("set", "can") and following in (".", ","):
        return False
    goes_on = following.isalnum() and following not in DETERMINERS and not any(_matches(words, index + count))
    if entry.get("kind") == "side" and count <= 4 and words[index] in ("left", "right"):
        return noun[-1] not in _ADJECTIVES  # "the far left of the desk"
    if entry.get("kind") in ("centred", "height", "diagonal", "against", "facing") and noun[-1] in _ADJECTIVES:
        return False
    if count == 1 and words[index] in ("near", "round", "opposite", "nearest", "closest") and noun[-1] in _ADJECTIVES:
        return False
    if does == "command":
        return False
    if does in _WEAK or (entry.get("takes") == "nothing" and count == 1):
        return not goes_on and not (words[index] == "right" and noun[-1] in _ADJECTIVES) and following != "of"
    return True
