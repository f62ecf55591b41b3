"""Reading a noun phrase such as "the left end of the top shelf of the bookcase": a spot, a level and a thing."""

import re
from dataclasses import dataclass, replace
from typing import Any

from stowly.core.errors import InputError
from stowly.language.placing_scanner import Piece
from stowly.language.placing_words import DETERMINERS, NUMBERS, ends_on_a_thing, is_a, names_a_thing
from stowly.placing.outline import Constraint, Level, Reference, Side, Spot
from stowly.placing.vocabulary import GROUPS, KIND_OF, describe, singular, split_words


class Unreadable(InputError):
    """The built-in reader cannot account for some words. A language model may."""


def _words(text: str) -> set[str]:
    return set(text.split())


def _each(**meanings: str) -> dict[str, Any]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


_SIDES = _each(
    left="left leftmost lefthand", right="right rightmost righthand", front="front frontmost",
    back="back rear backmost",
    near="near nearer nearest closer closest", far="far farther further farthest furthest",
    up="top upper highest topmost uppermost higher", down="bottom lower lowest bottommost",
)  # fmt: skip
_SPOTS = _each(
    side="side half part portion wing section burner ring hotplate area flank third quarter leg",
    end="end tip extremity", edge="edge rim lip",
    corner="corner angle", middle="middle centre center midpoint", alcove="alcove recess nook niche",
)  # fmt: skip
_VACANCIES = {
    "place",
    "spot",
    "space",
    "gap",
    "position",
    "slot",
    "setting",
    "patch",
    "stretch",
    "bit",
    "piece",
    "location",
}
_EMPTY = _words("empty free vacant spare open missing remaining bare clear blank unoccupied last")
_LEVELS = _each(
    shelf="shelf level tier rung", covered="cubby cubbyhole compartment opening cube pigeonhole hole inside interior",
    main="surface seat tabletop desktop ledge step mattress lid worktop countertop cushion",
    top="top", arm="arm armrest",
)  # fmt: skip
_ORDINAL_WORDS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = {word: number for number, word in enumerate(_ORDINAL_WORDS.split(), 1)}
_ORDINALS |= {f"{number}{ending}": number for number in range(1, 100) for ending in ("st", "nd", "rd", "th")}
# Parts that imply their owner: the spot or level that they are, and the owner's kind.
_PARTS: dict[str, tuple[Side, str]] = {
    "headboard": ("back", "bed"), "head": ("back", ""), "foot": ("front", ""), "footboard": ("front", "bed"),
    "backrest": ("back", ""), "backboard": ("back", ""),
}  # fmt: skip
_IDLE = _words("hand very most same existing current actual own exact dead extreme of nice lovely whole")
_TRAILING_PARTS = {"top", "seat", "arm", "armrest", "corner", "edge", "end", "back", "backrest", "headboard"}
_LANDMARKS = _words("window door fireplace sink stove cooker hob fridge tv wall")
_PLAIN = _EMPTY | _words("one middle centre center long short outer inner inside")
COUNTING = re.compile(rf"{'|'.join([*_ORDINALS, *_SIDES])}|half|quarter")
_GENERIC = _words("unit area things stuff thing items bits run arrangement display collection cluster group surround")
_COMPARATIVES = {"bigger", "larger", "biggest", "largest", "smaller", "smallest", "taller", "tallest", "shorter"}
_COMPARATIVES |= {"shortest", "longer", "longest", "wider", "widest"}
_NOT_A_NAME = _words(
    "up down back it them more new extra other second third fourth last spare matching missing own something"
)


@dataclass(frozen=True)
class Place:
    """What a noun phrase names. `thing` is None where the owner is left to the context."""

    thing: Reference | None = None
    sides: tuple[Side, ...] = ()
    spot: Spot | None = None
    level: Level | None = None
    shelf: int | None = None
    vacant: bool = False
    pronoun: bool = False
    speaker: bool = False
    other_side: bool = False
    implied_owner: str = ""
    is_fitting: bool = False  # a headboard or a backrest
    towards: Reference | None = None  # "the window end"

    @property
    def is_region(self) -> bool:
        return bool(self.sides or self.spot)


def check_words(piece: Piece, words: list[str]) -> None:
    for index, word in enumerate(words):
        numbered = word.isdigit() and index and len(words) - index == 1  # "Chair 2"
        describes = word.endswith(("ed", "ing")) and words[0] == "the" and index and ends_on_a_thing(words[index + 1 :])
        if is_a("weighty", word) and word not in _ORDINALS and not numbered and not describes:
            raise Unreadable(f'"{word}" in "{piece.text}" is not understood.')


def name_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """What a noun phrase calls the object, without its owner or its number."""
    words = (
        words[words.index("s") + 1 :] if "s" in words[:-1] and not names_a_thing(words[: words.index("s")]) else words
    )
    words = words[: words.index("s")] if "s" in words[1:] else words
    if words[-1].endswith("s") and ends_on_a_thing(words[:-1]) and not ends_on_a_thing(words):
        words = words[:-1]  # A verb, as in "the lamp towers".
    kept = [word for word in words if word not in _NOT_A_NAME | DETERMINERS | NUMBERS.keys()]
    return split_words(" ".join(kept[1:] if kept[:1] == ["of"] else kept))


def read_place(piece: Piece) -> Place:
    words = [word for word in piece.words if word != ","]
    if not words or piece.does != "name":
        raise Unreadable(f'"{piece.text}" names nothing.')
    if words in (["it"], ["them"], ["that"], ["there"]):
        return Place(pronoun=True)
    if words[-1] in ("me", "us", "viewer", "you") or words == ["the", "camera"]:
        return Place(speaker=True)
    if "s" in words[1:-1]:  # "the sofa's left arm"
        cut = words.index("s")
        start = max((index + 1 for index, word in enumerate(words[:cut]) if word == "of"), default=0)
        owner = words[start:cut]
        words = [*words[:start], "the", *words[cut + 1 :], *["of", *owner] * names_a_thing(owner)]
    if words[0] in ("my", "our") and words[1:2] in (["side"], ["end"]):
        words = ["the", "near", *words[1:]]
    if words[0] == "this" and words[1:2] in (["side"], ["end"]):
        words = ["the", "near", *words[1:]]
    place = Place(
        pronoun=(words[0] in ("its", "their") and singular(words[-1]) not in KIND_OF) or words == ["its", "seat"]
    )
    while words:
        cut = words.index("of") if "of" in words else len(words)
        link = [word for word in words[:cut] if word not in DETERMINERS | _IDLE]
        part = _part(place, link, owned=cut < len(words) or place.pronoun) if link else None
        if part is None:
            break
        place, words = part, words[cut + 1 :]
    if words in (["it"], ["them"]):
        return replace(place, pronoun=True)
    if not words:
        return place
    # "The sofa's arm" may also be "the sofa arm", and "the table's corner" "the table corner".
    after_noun = len(words) > 1 and singular(words[-2]) in KIND_OF and describe(tuple(words[-2:])).modifiers
    if after_noun and (words[-1] in _TRAILING_PARTS or words[-2:] == ["bookcase", "shelf"]):
        place, words = _part(place, words[-1:], owned=True) or place, words[:-1]
    check_words(piece, [word for word in words if word not in NUMBERS and not (word.isdigit() and word != words[-1])])
    said = re.search(r"\W+".join(map(re.escape, words)), piece.text, re.IGNORECASE)
    while len(words) > 2 and words[-1] in _GENERIC and describe(tuple(words[-2:])).modifiers:
        words = words[:-1]  # "the sink unit"
    thing = _reference(said[0] if said else " ".join(words), words)
    if singular(words[-1]) in ("mantel", "mantelpiece", "mantle", "mantlepiece", "mantelshelf"):
        place = replace(place, level=place.level or "top")
    elif words[-1] in ("hearth", "sill", "windowsill") or words[-2:] == ["window", "ledge"]:
        place = replace(place, level="low")
    return replace(place, thing=thing)


def _part(place: Place, link: list[str], owned: bool) -> Place | None:
    """`place` with one more link of the chain, if that link is a spot or a level and not a thing."""
    if len(link) > 1 and " ".join(link[-2:]) in KIND_OF and link[-1] == "area":
        return None
    *before, last = link
    last, directions = singular(last), [_SIDES[word] for word in before if word in _SIDES]
    plain = [word for word in before if word not in _SIDES]
    if (
        last in _SPOTS
        and _SPOTS[last] != "middle"
        and plain
        and ends_on_a_thing(plain)
        and (owned or last not in _TRAILING_PARTS or plain[-1] in _LANDMARKS)
    ):
        towards = Reference(f"the {' '.join(plain)}", tuple(plain))
        return replace(place, sides=(*place.sides, *directions), spot=_SPOTS[last], towards=towards)
    if last in _VACANCIES and not names_a_thing(plain) and (last != "setting" or set(before) & _EMPTY):
        return replace(
            place, vacant=last not in ("patch", "stretch", "bit", "piece"), sides=(*place.sides, *directions)
        )
    if last == "row" and directions and not plain and not owned:
        last = "side"  # "the back row"
    if last in _PARTS and not plain:
        side, owner = _PARTS[last]
        return replace(
            place, sides=(side, *place.sides, *directions), spot="edge", implied_owner=owner, is_fitting=True
        )
    if last in _LEVELS and (level := _level(place, last, before, owned)):
        return level
    if last in _SPOTS or last in _SIDES:
        others = {"other", "opposite"} & set(plain)
        if names_a_thing(plain) or (last in _SIDES and not set(plain) <= _PLAIN | others):
            return None
        sides = (*directions, *([_SIDES[last]] if last in _SIDES else []))
        if {"left", "right"} & set(sides) and "far" in sides and last in ("end", "side", "edge", "left", "right"):
            # "The far left" is the extreme left; only a corner has both a depth and a side.
            sides, last = tuple(side for side in sides if side != "far"), "end"
        spot = "end" if "short" in plain else _SPOTS.get(last) or place.spot
        owner = "stove" if last in ("burner", "ring", "hotplate") else ""
        return replace(
            place,
            sides=(*place.sides, *sides),
            spot=place.spot or spot,
            other_side=bool(others),
            implied_owner=owner,
            vacant=place.vacant or bool(_EMPTY & set(plain)),
        )
    return None


def _level(place: Place, noun: str, before: list[str], owned: bool) -> Place | None:
    heights = [_SIDES[word] for word in before if _SIDES.get(word) in ("up", "down")] + ["down"] * ("low" in before)
    sides = [_SIDES[word] for word in before if _SIDES.get(word, "up") not in ("up", "down")]
    ranks = [_ORDINALS[word] for word in before if word in _ORDINALS]
    middle = bool({"middle", "centre", "center", "central"} & set(before))
    rest = set(before) - {
        *_SIDES,
        *_ORDINALS,
        *_EMPTY,
        "low",
        "middle",
        "centre",
        "center",
        "central",
        "one",
        "inner",
        "inside",
        "interior",
        "internal",
        "open",
        "little",
        "small",
        "cubby",
        "narrow",
        "storage",
    }
    level = _LEVELS[noun]
    counted = bool(heights or ranks or middle or "last" in before)
    if (
        rest
        or not (owned or level in ("covered", "arm") or (counted and noun != "cushion"))
        or (noun == "top" and sides)
    ):
        return None
    if noun in ("cushion", "worktop", "countertop", "seat") and not owned:
        return None
    shelf = None
    if level in ("shelf", "covered") and counted and not (middle and noun != "shelf"):
        shelf = 0 if middle else (ranks or [1])[0] * (-1 if "down" in heights or "last" in before else 1)
    elif heights:
        level = "top" if heights[0] == "up" else "low"
    spot = "middle" if middle and shelf is None else place.spot
    return replace(place, level=level, shelf=shelf, sides=(*place.sides, *sides), spot=spot)


def _reference(phrase: str, words: list[str]) -> Reference:
    if phrase[0] in '"“`':
        return Reference(phrase.strip('"“”`'), split_words(phrase))
    any_will_do = words[0] in ("a", "an", "any", "either", "some", "another") or words[:2] == ["one", "of"]
    count = (
        2
        if "both" in words or "pair" in words
        else next((NUMBERS.get(w) or int(w) for w in words[:-1] if w in NUMBERS or w.isdigit()), 1)
    )
    picks, rank, kept = list[str](), 1, list[str]()
    for index, word in enumerate(words):
        compound = " ".join(map(singular, words[index : index + 2])) in KIND_OF and index < len(words) - 1
        if word in DETERMINERS | _IDLE - {"of"} or word in ("other", "others") or (word == "of" and not kept):
            continue
        if (word in NUMBERS and word != "one") or (word == "one" and index < len(words) - 1):
            count = NUMBERS[word] if word != "one" else count
        elif word in _SIDES and not compound and "of" not in kept and not (kept and singular(kept[-1]) in KIND_OF):
            picks.append(_SIDES[word])
        elif word in ("middle", "centre", "center", "central") or word in _COMPARATIVES:
            picks.append(word if word in _COMPARATIVES else "middle")
        elif word in _ORDINALS:
            rank = _ORDINALS[word]
        else:
            kept += split_words(word)
    head = kept[kept.index("of") - 1] if "of" in kept[1:] else (kept or words)[-1]
    if count == 1 and singular(head) != head and not any_will_do and head not in ("drawers", "series"):
        count = None  # type: ignore[assignment]
    count = 1 if words[:2] == ["one", "of"] or (picks and "of" in words[:4]) else count
    if (
        kept and kept[-1] in GROUPS["collections"] and not names_a_thing(kept)
    ):  # "The row" is that of the object's like.
        kept, count = [], None  # type: ignore[assignment]
    kept = [] if kept in (["one"], ["ones"]) else kept
    if kept and kept[-1] == "ones":
        kept[-1] = "one"
    reference = Reference(phrase, tuple(kept), count, any_will_do, tuple(picks or ["left"] * (rank > 1)), rank)
    if empty := [word for word in kept[:-1] if word in _EMPTY - {"open", "clear"}]:
        bare = Constraint("without", empty[0], Reference("one like it"))
        return replace(reference, words=tuple(word for word in kept if word not in empty), qualifiers=(bare,))
    return reference
