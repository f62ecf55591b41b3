"""Cutting a placing sentence into known phrases, measurements, pauses and the noun phrases that lie between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from stowly.core.units import LENGTH_WORDS, MILLIMETRES
from stowly.language.placing_words import DETERMINERS, NUMBERS, compiled, ends_on_a_thing, expanded, is_a, table
from stowly.placing.vocabulary import COLOUR_OF, KIND_OF, singular

_TOKEN = re.compile(
    r"""["“`][^"”`]+["”`]|\d+(?:[.,]\d+)?(?=(?!st|nd|rd|th)(?:[a-z]{1,2})?\b)"""
    r"""|\w+(?:(?:::|[./])\w*\d\w*|::\w+)*|[,.;:!?()—–]| - |&""",
    re.I,
)
_AMOUNT = rf"(?P<amount>\d+(?:[.,]\d+)?|half an?|an?|{'|'.join(NUMBERS)})"
_UNIT = "|".join(word for word in sorted(LENGTH_WORDS, key=len, reverse=True) if word.isalpha() and word != "in")
_MEASURE = re.compile(
    r"(?P<height>at a height of )?(?:(?P<most>within|at most|no more than|less than|up to|no (?:farther|further) than)"
    r"|(?P<least>at least|more than|no less than|no closer than)"
    r"|(?P<rough>about|around|roughly|approximately|approx|some|"
    r"maybe|say|nearly|almost|just (?:over|under)|a good|only|barely)|exactly)? ?"
    rf"{_AMOUNT} (?P<unit>{_UNIT}|in(?= (?:from|to|above|below|away|behind|in front)))"
    r"(?P<high> high| up(?! from))?"
    r"(?: away| clear| out| apart| back(?= from)| in(?= from)| along| over(?= (?:from|to) )| further(?: along)?)?"
    r"(?:(?: of)?(?: leg| elbow| head| knee| clear| free| walking| breathing)? ?(?:room|space|gap|clearance|air)"
    r"|(?P<of> of))?(?: between them| in between| between the two(?= [,.;]|$))?(?= |$)"
)
# After a noun has begun, these may still be part of it: "TV stand", "place mat", "the back right burner".
_WEAK = {"command", "courtesy", "tighten", "loosen", "flat", "hang", "lean", "there"}
_ADJECTIVES = {
    "far", "near", "back", "front", "top", "bottom", "upper", "lower", "very", "left", "right", "hand", "dead", "exact",
    "small", "little", "big", "large", "tall", "low", "long", "short", "round", "square", "wide", "narrow", "other",
    *COLOUR_OF, "dark", "highest", "lowest", "topmost", "extreme",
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
    def numbered(pattern: str) -> re.Pattern[str]:
        numbers = iter(range(100))  # A group's name may be used only once in a pattern.
        unique = re.sub(r"\?P<(\w+)>", lambda name: f"?P<{name[1]}{next(numbers)}>", expanded(pattern))
        # The first line, if not empty, is the text that must be left over. Cutting it off would blind a lookahead.
        return re.compile(f"(?:(?P<rest>.+)|)\n(?P<phrase>{unique})(?(rest)(?P=rest)$|(?= ))")

    return [(numbered(entry["pattern"]), entry) for entry in table("phrases")["phrase"]]


def tokens_of(sentence: str) -> tuple[list[re.Match[str]], list[str]]:
    tokens = list(_TOKEN.finditer(sentence))
    return tokens, ["and" if token[0] == "&" else token[0].strip().lower() for token in tokens]


def has_measure(words: tuple[str, ...]) -> bool:
    return any(_MEASURE.match(" ".join(words[start : start + 6])) for start in range(len(words)))


def scan(sentence: str) -> list[Piece]:
    tokens, words = tokens_of(sentence)
    pieces, noun_start, index = list[Piece](), None, 0

    def piece(start: int, stop: int, *details: Any) -> Piece:
        return Piece(tuple(words[start:stop]), sentence[tokens[start].start() : tokens[stop - 1].end()], *details)

    while index < len(words):
        noun: list[str] = words[noun_start:index] if noun_start is not None else []
        expected = bool(pieces) and pieces[-1].entry.get("takes", "noun") == "noun" and pieces[-1].does == "relate"
        found = next((found for found in _matches(words, index) if _stands(found, words, index, noun, expected)), None)
        found = found or _by_form(words, index, noun, expected)
        if found is None:
            if noun and _opens_noun(words[index], noun):
                pieces.append(piece(index - len(noun), index))
                noun_start = None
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
    text += " ."
    ends = [match.start() for match in re.finditer(" ", text)]
    found = []
    for pattern, entry in _phrases():
        if first := pattern.match(f"\n{text}"):
            # Of a pattern's alternatives the first wins, not the longest, so each longer span is tried whole.
            longer = (pattern.match(f"{text[end:]}\n{text}") for end in reversed(ends) if end > len(first["phrase"]))
            match = next(filter(None, longer), first)
            groups = {name.rstrip("0123456789"): said for name, said in match.groupdict().items() if said}
            found.append((match["phrase"].count(" ") + 1, entry, groups))
    yield from sorted(found, key=lambda match: -match[0])


def _by_form(words: list[str], index: int, noun: list[str], expected: bool) -> Match | None:
    """An adverb or a participle that no list has, known by its ending and by what stands around it."""
    word, following = words[index], words[index + 1 : index + 2]
    after_noun = ends_on_a_thing(noun) or noun[-1] in ("it", "this", "one", "them") if noun else not expected
    if not after_noun or ends_on_a_thing([*noun, word]) or is_a("weighty", word):
        return None
    if compiled(r"\w{3,}ly").fullmatch(word) and not is_a("not_adverbs", word):
        return 1, {"does": "courtesy"}, {}
    if compiled(r"\w{3,}(?:ed|ing)").fullmatch(word) and (any(_matches(words, index + 1)) if following else noun):
        return 1, {"does": "unknown_verb"}, {}
    return None


def _opens_noun(word: str, noun: list[str]) -> bool:
    """An article starts a new noun phrase, as in "wiggle the lamp"; so does a side in "the desk left end"."""
    if word in ("far", "near", "left", "right", "rear", "middle") and ends_on_a_thing(noun):
        return True
    return word in DETERMINERS and noun[-1] not in ("of", "and", "half", "all", *DETERMINERS - {"this", "that"})


def _measured(measure: re.Match[str]) -> dict[str, Any]:
    said = measure["amount"]
    amount = float(said.replace(",", ".")) if said[0].isdigit() else NUMBERS.get(said, 0.5 if "half" in said else 1)
    return {
        "does": "measure",
        "distance": amount * float(MILLIMETRES[LENGTH_WORDS[measure["unit"]]]) / 1000,
        "loose": bool(measure["rough"]) or not said[0].isdigit(),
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
    if noun[-1:] == ["s"] and words[index] in (*_ADJECTIVES, "centre", "center"):
        return False  # "The desk's near end".
    if noun and (noun[-1] in DETERMINERS - {"this", "that", "these", "those"} or noun[-1] == "of"):
        return False
    if not noun and expected and words[index] in DETERMINERS:
        return False  # "By the door facing ..." is about a door of the room.
    compound = " ".join(map(singular, words[index + count - 1 : index + count + 1])) in KIND_OF and following != "."
    if count == 1 and (
        compound
        or (
            does != "relate"
            and noun
            and ends_on_a_thing([*noun, words[index]])
            and (does != "verb" or words[index] == "can")
        )
    ):
        return False  # "Seat pad", "hanging lamp", "TV stand".
    if not noun:
        # "On top shelf", "near left wall": a bare noun phrase may open with a word that is also a phrase.
        bare = expected and count == 1 and does not in ("measure", "and") and following not in DETERMINERS
        return not (bare and (does != "relate" or entry["kind"] in ("centred", "height"))) and not (
            words[index : index + count] == ["on", "top"] and following in ("shelf", "left", "right")
        )
    if count == 1 and noun[-1] in _ADJECTIVES - {"left", "right"} and ends_on_a_thing([following]):
        return False  # "The highest inside shelf".
    if does == "and":
        return (
            words[index] != "and"
            or following in (*DETERMINERS, "it")
            or not following.isalpha()
            or any(
                match[1].get("does") not in _WEAK - {"tighten", "loosen"}
                or match[0] > 1
                or words[index + 2 : index + 3] in (["it"], ["to"])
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
        return words[index - 1] in ("it", "this", "one") or following in DETERMINERS or count > 1
    if (
        does == "verb"
        and count == 1
        and (ends_on_a_thing([words[index]]) or noun[-1] in _ADJECTIVES - {"left", "right"})
    ):
        return False  # "The place setting", "the two white stands".
    if does in _WEAK or (entry.get("takes") == "nothing" and count == 1):
        return not goes_on and not (words[index] == "right" and noun[-1] in _ADJECTIVES) and following != "of"
    return True
