"""Columns that each say one thing about their line. A new one is an entry here and its words in the vocabulary."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stowly.core.text import fold
from stowly.formats.lists.words import CELL_WORDS, Heading

_STOP = re.compile(r"(?:[^\W\d]+\.? ?|#)?(\d{1,9})(?:[.,]0+|st|nd|rd|th)?(?: ?[-–:(] ?\D*)?")
_WHOLE = re.compile(r"\d{1,9}")
_MEANS = {word: means for means in ("hand", "forklift") for word in CELL_WORDS[means]}
_PRIORITIES = {word: rank for rank, key in enumerate(("low", "medium", "high"), -1) for word in CELL_WORDS[key]}


@dataclass(frozen=True)
class Trait:
    description: str
    heads: Callable[[Heading, list[str]], bool]  # Whether a header, over these cells, is its column.
    read: Callable[[str], dict[str, Any] | None]  # The item's fields from a cell, or None if it cannot be read.
    needed: str


def _stop(cell: str) -> dict[str, Any] | None:
    return {"stop": int(found[1])} if (found := _STOP.fullmatch(cell)) else None


def _rank(cell: str) -> dict[str, Any] | None:
    """Unranked lines stay at 0, and so come last."""
    return {"priority": int(cell) and max(1, 1001 - int(cell))} if _WHOLE.fullmatch(cell) else None


def _priority(cell: str) -> dict[str, Any] | None:
    value = int(cell) if _WHOLE.fullmatch(cell) else _PRIORITIES.get(fold(cell))
    return None if value is None else {"priority": value}


def _loaded_by(cell: str) -> dict[str, Any] | None:
    return {"loaded_by": _MEANS[fold(cell)]} if fold(cell) in _MEANS else None


def _forklift(cell: str) -> dict[str, Any] | None:
    return _loaded_by("forklift" if fold(cell) in CELL_WORDS["yes"] else "hand" * (fold(cell) in CELL_WORDS["no"]))


TRAITS = {
    "loaded_by": Trait(
        "by hand or by forklift",
        lambda header, cells: bool(cells) and all(map(_loaded_by, cells)),
        _loaded_by,
        "hand or forklift",
    ),
    "forklift": Trait(
        "forklift, yes or no",
        lambda header, cells: header.has("forklift") and all(map(_forklift, cells)),
        _forklift,
        "yes or no",
    ),
    "stop": Trait(
        "delivery stop",
        lambda header, cells: header.has("stop") and not header.has("name", "code") and all(map(_stop, cells)),
        _stop,
        "the number of a stop",
    ),
    "rank": Trait(
        "priority, 1 first",
        lambda header, cells: header.has("priority") and all(map(_rank, cells)) and "0" not in cells,
        _rank,
        "a whole number",
    ),
    "priority": Trait(
        "priority, highest first",
        lambda header, cells: header.has("priority") and all(map(_priority, cells)),
        _priority,
        "a whole number, or high, medium or low",
    ),
}
