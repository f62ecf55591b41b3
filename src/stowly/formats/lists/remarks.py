"""What a piece of free text says about stacking and tipping."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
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
_CUES = ("stacking", "on_top", "upon", "tipping", "layers", "load", "place")
_DIGITS = str.maketrans("0123456789", " " * 10)
_CLAUSE_END = re.compile(r"[;/|()\[\]!。、]|,(?!\d)|(?<!max)\. | [-–—] | but (?=not )")
_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)*(?: ?[a-zк-т]+)?")
_PERMISSIONS = frozenset({"stack", "any"})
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
    return bool(pattern("handling").search(words) or pattern("remarks", *_CUES).search(words))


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
    stacking = says("stacking", words) or says("on_top", words)
    marks: set[str] = set()
    layers, loads, rests = [], [], []
    unread = denied_before = False
    for place, clause in enumerate(_clauses(text)):
        words = spaced(clause)
        if (remark or place) and words in _ALONE:
            marks.add(_ALONE[words])
            continue
        most_layers, most_load = _limits(clause, stacking, remark)
        if most_layers or most_load is not None:
            layers += [most_layers] if most_layers else []
            loads += [] if most_load is None else [most_load]
            marks |= _phrases(words) - _OF_STACKING
            continue
        found, rest, doubtful = _read_clause(words, denied_before)
        denied_before |= says("command", words)
        marks |= found
        rests.append(rest)
        unread |= doubtful and (remark or _is_stern(words, place))
    rest = " ".join(filter(None, rests))
    unread |= remark and "stack" in marks and (says("condition", rest) or bool(re.search(r"\b\d\b", rest)))
    return Instructions(frozenset(marks), min(layers, default=None), min(loads, default=None), rest, unread)


def _is_stern(words: str, place: int) -> bool:
    """Whether a clause forbids or limits, as the first in a "Non-slip stacking mat" does not."""
    phrases = _phrases(words)
    limits = says("denial", words) or says("most", words)
    return "no_stack" in phrases or ((limits or "stack" in phrases) and (place > 0 or says("on_top", words)))


def _clauses(text: str) -> list[str]:
    """An answer stays with its question, as in "Stackable - no"."""
    clauses: list[str] = []
    for clause in filter(spaced, _CLAUSE_END.split(fold(text))):
        if clauses and spaced(clause) in CELL_WORDS["no"]:
            clauses[-1] += " no"
        else:
            clauses.append(re.sub(r"[:=?] ?(?:n|0|false)\s*$", " no", clause))
    return clauses


def _phrases(words: str) -> set[str]:
    return {_MEANINGS[phrase] for phrase in pattern("handling").findall(words)}


def _read_clause(words: str, denied_before: bool) -> tuple[set[str], str, bool]:
    """Its marks, the words left over, and whether those leave the stacking in doubt."""
    found, rest = _phrases(words), pattern("handling").sub(" ", words)
    if says("denial", rest):
        if "no_stack" in found and says("command", words) and not says("condition", rest):
            pass  # "Do not stack and do not drop"
        elif found & {"no_stack", "upright", "fixed"}:  # "Not upright" says something else than its known word.
            return found & {"upright", "fixed"}, words, says("stacking", words) or says("on_top", words)
        else:
            found, rest = found - _PERMISSIONS - {"fragile"}, words
    # "Do not bend, tilt or stack" denies all three.
    denied = says("denial", words) or (denied_before and not says("permission", words))
    other = _without(rest, "stacking", "on_top", "tipping", "denial", "permission")
    if says("tipping", rest):
        found.add("any" if says("permission", rest) and not (denied or other) else "upright" if denied else "harmless")
        other = other if found & {"any", "upright"} else rest
    elif "any" in found and other and says("condition", rest):
        found.remove("any")
    if found & _OF_STACKING:
        after = pattern("handling").split(words, maxsplit=1)[1] if "no_stack" in found else rest
        after = pattern("remarks", "on_top").sub(" ", pattern("handling").sub(" ", after))
        counted = "stack" in found and re.search(r"\b\d\d?\b", rest)
        if other and (says("condition", after) or says("relation", after) or counted):
            return found - _OF_STACKING, words, True
    elif says("stacking", rest) or says("on_top", rest):
        if other or says("condition", rest) or not (denied or says("stacking", rest)):
            return found, words, True
        found.add("no_stack" if denied else "stack")
    elif denied and says("upon", rest) and not _without(rest, "upon", "denial", "permission", "load"):
        return found | {"no_stack"}, "", False
    return found, other, False


def _limits(clause: str, stacking: bool, remark: bool) -> tuple[int | None, Decimal | None]:
    """The most layers or the most load on top, from a clause with one number and no word that is not known."""
    if len(amounts := _AMOUNT.findall(clause)) != 1:
        return None, None
    found = figure(amounts[0])
    unit = found.unit if found and found.unit and kind_of(found.unit) == "weight" else None
    words = spaced(clause.replace(amounts[0], " ") if unit else re.sub(r"\d", " ", clause))
    plain = pattern("handling").sub(lambda known: known[0] if _MEANINGS[known[0]] in _OF_STACKING else " ", words)
    if not found or _without(plain, "most", "stacking", "on_top", "layers", "load", "denial", "permission"):
        return None, None
    value, most = found.value(None), says("most", words)
    if value is None or (says("denial", words) and not most):
        return None, None
    if unit:
        said = says("on_top", words) or says("stacking", words) or (remark and most and says("load", words))
        return None, value * FACTORS[unit] if said else None
    counted = (says("layers", words) and (stacking or most or words == "high")) or (most and stacking)
    counted |= says("stacking", words) and bool(re.search(r"\d ?x\b|\bx ?\d", clause))
    if not counted or value != int(value) or not 0 < value < 1000:
        return None, None
    return int(value) + says("on_top", words), None
