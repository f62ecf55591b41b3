"""What a piece of text says about handling: a known phrase, a limit or a plain denial. Nothing else is guessed at."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.words import CELL_WORDS, VOCABULARY, pattern, spaced

ROTATIONS = {"fixed": "none", "upright": "upright", "any": "any"}  # By mark, the strictest first.
_PHRASES, _WHOLE_REMARKS, _ROTATION_WORDS = (
    {spaced(phrase): mark for mark, phrases in VOCABULARY[section].items() for phrase in phrases}
    for section in ("handling", "whole_remarks", "rotation")
)
_LONGEST = 2000
_CUES = ("stacking", "on_top", "upon", "tipping", "layers", "load")
_CLAUSE_END = re.compile(r"[;/|()\[\]!。、]|,(?!\d)|(?<!max)\. | [-–—] (?!no?\b)| but (?=not )")
_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)*(?: ?[a-zк-т]+)?")
_TEMPERATURE = re.compile(r"(?<!\d)\d{1,3} ?° ?[cf]\b")
_OF_STACKING = frozenset({"stack", "no_stack"})
_STOP = re.compile(r"(?:[^\W\d]+\.? ?|#)?(\d{1,9})(?:[.,]0+|st|nd|rd|th)?(?: ?[-–:(] ?\D*)?")
_WHOLE = re.compile(r"\d{1,9}")
_MEANS = {word: means for means in ("hand", "forklift") for word in CELL_WORDS[means]}
_PRIORITIES = {word: rank for rank, key in enumerate(("low", "medium", "high"), -1) for word in CELL_WORDS[key]}
# By a column's field: the item's field, and its value from a cell. None is for a cell that cannot be read.
TRAITS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "loaded_by": ("loaded_by", lambda cell: _MEANS.get(fold(cell))),
    "forklift": ("loaded_by", lambda cell: {True: "forklift", False: "hand", None: None}[yes_or_no(cell)]),
    "stop": ("stop", lambda cell: int(found[1]) if (found := _STOP.fullmatch(cell)) else None),
    # Unranked lines stay at 0, and so come last.
    "rank": ("priority", lambda cell: int(cell) and max(1, 1001 - int(cell)) if _WHOLE.fullmatch(cell) else None),
    "priority": ("priority", lambda cell: int(cell) if _WHOLE.fullmatch(cell) else _PRIORITIES.get(fold(cell))),
}


@dataclass(frozen=True, slots=True)
class Instructions:
    marks: frozenset[str] = frozenset()
    layers: int | None = None
    load: Decimal | None = None
    rest: str = ""  # The words that were not understood.
    unread: bool = False  # They are about stacking.

    @property
    def binds(self) -> bool:
        """Whether a plan that passed over the text could crush something."""
        return bool(self.marks & {"no_stack", "floor"} or self.layers or self.load is not None or self.unread)

    @property
    def forbids_unknown(self) -> bool:
        """No vocabulary has every word for stacking, so any such prohibition may be one. "Order no 12" is none."""
        return says("denial", re.sub(r"\bno \w*\d", "", self.rest))

    @property
    def matters(self) -> bool:
        return self.binds or bool(self.marks - {"harmless"})


def combined(parts: list[Instructions]) -> Instructions:
    return Instructions(
        frozenset().union(*(one.marks for one in parts)),
        min((one.layers for one in parts if one.layers), default=None),
        min((one.load for one in parts if one.load is not None), default=None),
        " ".join(one.rest for one in parts if one.rest),
        any(one.unread for one in parts),
    )


def yes_or_no(cell: str) -> bool | None:
    """It may be given in two languages, as in "Yes / Oui"."""
    words = set(re.sub(r"[.,]0+$|\.$", "", fold(cell)).split(" / "))
    return True if words <= CELL_WORDS["yes"] else False if words <= CELL_WORDS["no"] else None


def rotation_mark(cell: str) -> str | None:
    said = instructions(cell)
    return _ROTATION_WORDS.get(spaced(cell)) or next(
        (one for one in ROTATIONS if one in said.marks and not said.rest), None
    )


def says(kind: str, words: str) -> bool:
    return pattern("remarks", kind).search(words) is not None


def sift(cells: Iterable[str]) -> list[str]:
    """Those that may hold an instruction. Thousands of names differ only in their digits, and are searched once."""
    alike = defaultdict(list)
    for cell in cells:
        alike[re.sub(r"\d+", " ", cell[:_LONGEST])].append(cell)
    cues = pattern("handling"), pattern("whole_remarks"), pattern("remarks", *_CUES)
    return [cell for text, group in alike.items() if any(cue.search(spaced(text)) for cue in cues) for cell in group]


@lru_cache(2**14)
def instructions(text: str, remark: bool = True) -> Instructions:
    """Text that is no `remark`, such as a name, may speak of stacking chairs, so only a clear instruction counts."""
    text = re.sub(r"[:=?-] ?(?:n|0|false)\s*(?=$|[;,])", " no", fold(text[:_LONGEST]))  # As in "Stackable: N".
    clauses = enumerate(filter(spaced, _CLAUSE_END.split(_TEMPERATURE.sub(" ", text))))
    said = combined([_read_clause(clause, _is_of_stacking(spaced(text)), remark, place) for place, clause in clauses])
    hedged = says("condition", said.rest) or says("denial", said.rest) or re.search(r"\b\d\b", said.rest)
    return replace(said, unread=True) if remark and "stack" in said.marks and hedged else said


def _is_of_stacking(words: str) -> bool:
    return says("stacking", words) or says("on_top", words) or (says("denial", words) and says("upon", words))


def _without(words: str, *kinds: str) -> str:
    return " ".join(pattern("remarks", *kinds, "filler").sub(" ", words).split())


def _read_clause(clause: str, stacking: bool, remark: bool, place: int) -> Instructions:
    words = spaced(clause)
    if (mark := _WHOLE_REMARKS.get(words)) and (remark or place or mark in ("loose", "alone")):
        return Instructions(frozenset({mark}))
    found = frozenset(_PHRASES[phrase] for phrase in pattern("handling").findall(words))
    if limit := _limit(clause, stacking, remark):
        return replace(limit, marks=found - _OF_STACKING)
    rest = pattern("handling").sub(" ", words)
    other = _without(rest, "stacking", "on_top", "upon", "tipping", "denial")
    denied = says("denial", rest) or (says("denial", words) and rest.split()[:1] == ["or"])  # "Do not tilt or stack"
    qualified = says("condition", rest) or bool(other and (denied or says("relation", rest) or re.search(r"\d", other)))
    found -= {"stack", "any", "fragile"} if denied else {"any"} if qualified else set()
    found |= {"upright"} if denied and says("tipping", rest) else set()
    if denied and _is_of_stacking(words) and not (qualified or "no_stack" in found):
        return Instructions(found | {"no_stack"})
    if qualified if found & _OF_STACKING else _is_of_stacking(words):
        return Instructions(found - _OF_STACKING, rest=words, unread=remark or _is_stern(words, found, place))
    return Instructions(found, rest=words if denied and other else other)


def _is_stern(words: str, marks: frozenset[str], place: int) -> bool:
    """Whether the clause forbids or limits, as a "Non-slip stacking mat" does not."""
    limits = says("denial", words) or says("most", words) or "stack" in marks
    return "no_stack" in marks or (limits and (place > 0 or says("on_top", words)))


def _limit(clause: str, stacking: bool, remark: bool) -> Instructions | None:
    """The most layers or the most load on top, from a clause with one number and no word that is not known."""
    if len(amounts := _AMOUNT.findall(clause)) != 1 or not (found := figure(amounts[0])):
        return None
    unit = found.unit if found.unit and kind_of(found.unit) == "weight" else None
    words = spaced(clause.replace(amounts[0], " ") if unit else re.sub(r"\d", " ", clause))
    plain = pattern("handling").sub(lambda known: known[0] if _PHRASES[known[0]] in _OF_STACKING else " ", words)
    unknown = _without(plain, "most", "stacking", "on_top", "layers", "load", "denial", "permission")
    value, most = found.value(None), says("most", words)
    if unknown or value is None or (says("denial", words) and not most):
        return None
    if unit:
        said = _is_of_stacking(words) or (remark and most and says("load", words))
        return Instructions(load=value * FACTORS[unit]) if said else None
    counted = (says("layers", words) and (stacking or most or words == "high")) or (most and stacking)
    counted |= says("stacking", words) and bool(re.search(r"\d ?x\b|\bx ?\d", clause))
    whole = value == int(value) and 0 < value < 1000
    return Instructions(layers=int(value) + says("on_top", words)) if counted and whole else None
