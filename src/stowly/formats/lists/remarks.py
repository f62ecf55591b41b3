"""What a piece of free text says about stacking and tipping."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.words import CELL_WORDS, VOCABULARY, pattern, spaced

_MEANINGS = {spaced(phrase): key for key, phrases in VOCABULARY["handling"].items() for phrase in phrases}
_ALONE = {spaced(phrase): key for key, phrases in VOCABULARY["whole_remarks"].items() for phrase in phrases}
_FILLER = frozenset(spaced(word) for word in VOCABULARY["remarks"]["filler"])
_LONGEST = 2000
_CUES = ("stacking", "on_top", "upon", "tipping", "layers", "load")
_DIGITS = str.maketrans("0123456789", " " * 10)
_CLAUSE_END = re.compile(r"[;/|()\[\]!。、]|,(?!\d)|(?<!max)\. | [-–—] | but (?=not )")
_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)*(?: ?[a-zк-т]+)?")
_OF_STACKING = frozenset({"stack", "no_stack"})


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


def combined(parts: list[Instructions]) -> Instructions:
    return Instructions(
        frozenset().union(*(one.marks for one in parts)),
        min((one.layers for one in parts if one.layers), default=None),
        min((one.load for one in parts if one.load is not None), default=None),
        " ".join(one.rest for one in parts if one.rest),
        any(one.unread for one in parts),
    )


def says(kind: str, words: str) -> bool:
    return pattern("remarks", kind).search(words) is not None


def _without(words: str, *kinds: str) -> str:
    """The words that are neither of these kinds nor filler."""
    for kind in kinds:
        words = pattern("remarks", kind).sub(" ", words)
    if not words.isascii():
        words = pattern("remarks", "unspaced_filler").sub(" ", words)
    return " ".join(word for word in words.split() if word not in _FILLER)


def _has_cue(words: str) -> bool:
    return bool(
        pattern("handling").search(words)
        or pattern("whole_remarks").search(words)
        or pattern("remarks", *_CUES).search(words)
    )


def sift(cells: Iterable[str]) -> list[str]:
    """Those that may hold an instruction. Thousands of names differ only in their digits, and are searched once."""
    alike = defaultdict(list)
    for cell in cells:
        alike[cell[:_LONGEST].translate(_DIGITS)].append(cell)
    return [cell for text, group in alike.items() if _has_cue(spaced(text)) for cell in group]


@lru_cache(2**14)
def instructions(text: str, remark: bool = True) -> Instructions:
    """Text that is no `remark`, such as a name, may speak of stacking chairs, so only a clear instruction counts."""
    text = text[:_LONGEST]
    words = spaced(text)
    if not _has_cue(words):
        return Instructions(rest=words)
    clauses = enumerate(_clauses(text))
    said = combined([_read_clause(clause, _is_of_stacking(words), remark, place) for place, clause in clauses])
    qualified = remark and "stack" in said.marks and (says("condition", said.rest) or re.search(r"\b\d\b", said.rest))
    return replace(said, unread=True) if qualified else said


def _is_of_stacking(words: str) -> bool:
    return says("stacking", words) or says("on_top", words) or (says("denial", words) and says("upon", words))


def _clauses(text: str) -> list[str]:
    """An answer stays with its question, as in "Stackable - no"."""
    clauses: list[str] = []
    for clause in filter(spaced, _CLAUSE_END.split(fold(text))):
        if clauses and spaced(clause) in CELL_WORDS["no"]:
            clauses[-1] += " no"
        else:
            clauses.append(re.sub(r"[:=?] ?(?:n|0|false)\s*$", " no", clause))
    return clauses


def _read_clause(clause: str, stacking: bool, remark: bool, place: int) -> Instructions:
    """A known phrase, a limit or a plain denial is understood. Whatever else speaks of stacking is left `unread`."""
    words = spaced(clause)
    if words in _ALONE and (remark or place or _ALONE[words] in ("loose", "alone")):
        return Instructions(frozenset({_ALONE[words]}))
    found = {_MEANINGS[phrase] for phrase in pattern("handling").findall(words)}
    if limit := _limit(clause, stacking, remark):
        return replace(limit, marks=frozenset(found - _OF_STACKING))
    rest = pattern("handling").sub(" ", words)
    other = _without(rest, "stacking", "on_top", "upon", "tipping", "denial", "permission")
    denied = says("denial", rest)
    denied |= says("denial", words) and rest.split()[:1] in (["or"], ["nor"])  # "Do not tilt or stack"
    qualified = says("condition", rest) or bool(other and (denied or says("relation", rest) or re.search(r"\d", other)))
    found -= {"stack", "any", "fragile"} if denied else {"any"} if qualified else set()
    permitted = says("permission", rest) and not (denied or qualified or other)
    found |= {"upright" if denied else "any"} if (denied or permitted) and says("tipping", rest) else set()
    found |= {"stack"} if permitted and says("stacking", rest) else set()
    if denied and _is_of_stacking(words) and not (qualified or "no_stack" in found):
        return Instructions(frozenset(found | {"no_stack"}))
    doubtful = qualified if found & _OF_STACKING else _is_of_stacking(words)
    # Outside a remark, only a clause that forbids or limits counts, as a "Non-slip stacking mat" does not.
    limits = says("denial", words) or says("most", words) or "stack" in found
    stern = "no_stack" in found or (limits and (place > 0 or says("on_top", words)))
    marks = frozenset(found - _OF_STACKING if doubtful else found)
    return Instructions(marks, rest=words if doubtful else other, unread=doubtful and (remark or stern))


def _limit(clause: str, stacking: bool, remark: bool) -> Instructions | None:
    """The most layers or the most load on top, from a clause with one number and no word that is not known."""
    if len(amounts := _AMOUNT.findall(clause)) != 1 or not (found := figure(amounts[0])):
        return None
    unit = found.unit if found.unit and kind_of(found.unit) == "weight" else None
    words = spaced(clause.replace(amounts[0], " ") if unit else re.sub(r"\d", " ", clause))
    plain = pattern("handling").sub(lambda known: known[0] if _MEANINGS[known[0]] in _OF_STACKING else " ", words)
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
