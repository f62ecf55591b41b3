"""Columns that each say one thing about their line. A new one is an entry here and its words in the vocabulary."""

import re
from collections.abc import Callable
from typing import Any

from stowly.core.text import fold
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.remarks import instructions, rotation_mark, says, yes_or_no
from stowly.formats.lists.table import Table, mostly
from stowly.formats.lists.words import CELL_WORDS, Heading, heading, is_number, spaced

# The marks that a yes and a no stand for.
FLAGS = {
    "stackable": ("stack", "no_stack"),
    "no_stack": ("no_stack", "stack"),
    "upright": ("upright", "any"),
    "tiltable": ("any", "upright"),
    "turnable": ("", "fixed"),
    "fragile": ("fragile", ""),
    "loose": ("loose", ""),
    "palletised": ("palletised", "loose"),
    "alone": ("alone", ""),
}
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
_UP = ("upright", "tilt", "vertical")
_STACKING = {"Yes lets things go on top": "stackable", "Yes keeps the top free": "no_stack"}
_TIPPING = {"Yes lets it be tipped": "tiltable", "Yes keeps it upright": "upright", "Yes only lets it turn": "turnable"}


def handling_field(header: str, cells: list[str]) -> str | None:
    meaning, flags = heading(header), all(yes_or_no(cell) is not None for cell in cells)
    traits = {
        "loaded_by": True,
        "forklift": meaning.has("forklift"),
        "stop": meaning.has("stop") and not meaning.has("name", "code"),
        "rank": meaning.has("priority") and "0" not in cells,
        "priority": meaning.has("priority"),
    }
    readable = (field for field, named in traits.items() if named and None not in map(TRAITS[field][1], cells))
    return _value_field(meaning, cells, flags) or _flag_field(header, cells, flags) or next(readable, None)


def _value_field(meaning: Heading, cells: list[str], flags: bool) -> str | None:
    """A "Load weight" is the cargo's own, and a "Capacity" may be in litres."""
    if meaning.length_unit or (flags and not meaning.has("max", "layers")):
        return None
    weighed = meaning.has("stack", "top") and (meaning.has("weight") or meaning.weight_unit)
    if not flags and (weighed or (meaning.has("load") and meaning.has("max", "stack") and not meaning.has("payload"))):
        return "max_load"
    limit = meaning.concepts == ("stack",) or meaning.has("stack") + meaning.has("max") + meaning.has("layers") > 1
    if limit and mostly(cells, is_number):
        return "max_layers"
    if meaning.has("rotation") and not meaning.has("stock") and (not meaning.unknown or all(map(rotation_mark, cells))):
        return "rotation"
    return next((field for field in ("tags", "vertical") if meaning.concepts == (field,)), None)


def _flag_field(header: str, cells: list[str], flags: bool) -> str | None:
    """Any further word can turn a header round, as in "Stack sensitive" or "Tilt sensor"."""
    meaning, said = heading(header), instructions(header)
    if not meaning.has("stack") and not any(yes_or_no(cell) is not None or rotation_mark(cell) for cell in cells):
        return None  # In Turkish, "Tip" is the type.
    # A "No" is both a number and a denial.
    denied = meaning.has("not") or meaning.concepts[:1] == ("number",)
    if meaning.has("stack") and meaning.only("stack", "not", "number", "may", "top", "load"):
        two_ways = meaning.concepts.count("stack") > 1 and denied  # "Stackable / non-stackable"
        if two_ways or (meaning.has("top") and not meaning.has("may")):
            return None
        return "no_stack" if denied else "stackable"
    if meaning.has(*_UP) and meaning.only(*_UP, "not", "number", "may", "must"):
        if meaning.has("tilt") == denied:
            return "upright"
        return None if meaning.has("must") else "tiltable"
    if flags and not denied and meaning.has("turn", "fragile"):
        return "fragile" if meaning.has("fragile") else "turnable"
    # A header that is itself an instruction says where that instruction holds.
    plain = flags and not (said.rest or said.unread)
    return next((field for field, (yes, _) in FLAGS.items() if plain and said.marks == {yes}), None)


def refuse_unread_handling(table: Table, index: int) -> None:
    """A column that may be about stacking or tipping must not end up as a mere attribute."""
    meaning, cells, words = table.meanings[index], table.samples[index], spaced(table.headers[index])
    stacks = meaning.has("stack") or says("stacking", words) or (meaning.has("top") and not meaning.has("priority"))
    tips = meaning.has("tilt", "upright", "rotation") or says("tipping", words)
    # An unknown word such as "...bar" or "...abile" may ask either.
    either = meaning.unknown and meaning.concepts in ((), ("not",)) and says("ability", words)
    if mostly(cells, lambda cell: yes_or_no(cell) is not None) and (stacks or tips or either):
        senses = _STACKING if stacks else _TIPPING if tips else _STACKING | _TIPPING
    elif stacks and not meaning.has("remark"):
        senses = {"It is the most layers": "max_layers"} if mostly(cells, is_number) else {}
    else:
        return
    senses = {**senses, "Go on without it": "attribute"}
    cause = f"{table.label(index)} may say how the cargo is stacked or tipped, but its meaning is not clear."
    raise Unclear(cause, {label: {field: table.reference(index)} for label, field in senses.items()})
