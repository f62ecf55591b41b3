"""Which way up, and which way round."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.item import Item
from stowly.cargo.measures import Size
from stowly.rules.rule import Rule
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Oriented, Term

_WORDS = {
    "upright": "this side up (may turn, never tips)",
    "as_listed": "neither turned nor tipped",
    "flat": "lying flat, shortest edge up",
    "on_end": "on end, longest edge up",
    "on_side": "on its side, listed height level",
    "on_edge": "on edge, never lying flat",
    "lengthwise": "long side along the length",
    "crosswise": "long side across the width",
}


class Orientation(Rule):
    """How these stand, out of the ways that the list allows."""

    rule: Literal["orientation"] = "orientation"
    _stage = "pallet"
    items: Selection = EVERYTHING
    way: Literal["upright", "as_listed", "flat", "on_end", "on_side", "on_edge", "lengthwise", "crosswise"] = Field(
        description="; ".join(f"{way}: {words}" for way, words in _WORDS.items())
    )

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: {_WORDS[self.way]}"

    def allows(self, item: Item, size: Size) -> bool:
        x, y, z = size
        return {
            "upright": z == item.height,
            "as_listed": size == item.size,
            "flat": z == min(size),
            "on_end": z == max(size),
            "on_side": z in (item.length, item.width),
            "on_edge": z >= sorted(size)[1],
            "lengthwise": x >= y and (x >= z or z == item.height),
            "crosswise": y >= x and (y >= z or z == item.height),
        }[self.way]

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        sizes = {}
        for kind in np.flatnonzero(cargo.mask(self.items)).tolist():
            item = cargo.items[kind]
            allowed = (size for size in item.orientations() if self.allows(item, size))
            sizes[kind] = tuple((float(x), float(y), float(z)) for x, y, z in allowed)
        return [Oriented(sizes)]
