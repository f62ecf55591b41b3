"""Where in the container things must go: floor, walls, corners and zones."""

from collections.abc import Sequence
from itertools import product
from math import inf
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stowly.cargo.container import Container
from stowly.rules.rule import Distance, Rule, StagedRule
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import JUST_ABOVE, KeepClear, Region, Term, Within

Wall = Literal["front", "door", "left", "right", "side", "any wall"]
Face = Literal["front", "door", "left", "right", "side", "any wall", "floor", "ceiling"]

# The axis of each face of the container, and whether it is at the far end of it.
FACES = {
    "front": (0, False),
    "door": (0, True),
    "left": (1, False),
    "right": (1, True),
    "floor": (2, False),
    "ceiling": (2, True),
}
FACE_WORDS = {
    "front": "the front wall (headboard)",
    "door": "the door",
    "left": "the left wall",
    "right": "the right wall",
    "floor": "the floor",
    "ceiling": "the ceiling",
    "side": "a side wall",
    "any wall": "a wall",
}
_SEVERAL = {"side": ("left", "right"), "any wall": ("front", "door", "left", "right")}
_WALL_HELP = "front is the headboard or nose, opposite the door; left and right are as seen from the door"


def faces_of(face: str) -> tuple[str, ...]:
    return _SEVERAL.get(face, (face,))


def band(container: Container, face: str, least: float = -inf, near: float = inf, far: float = inf) -> Region:
    """Boxes whose near side is between `least` and `near` from the face, and whose far side is at most `far`."""
    axis, at_far_end = FACES[face]
    edge = float(container.size[axis])
    bounds = [[-inf] * 3, [inf] * 3, [-inf] * 3, [inf] * 3]
    values = (edge - far, inf, edge - near, edge - least) if at_far_end else (least, near, -inf, far)
    for bound, value in zip(bounds, values, strict=True):
        bound[axis] = value
    return Region(*((x, y, z) for x, y, z in bounds))


def intersection(*regions: Region) -> Region:
    return Region(
        tuple(map(max, zip(*(region.low_min for region in regions), strict=True))),
        tuple(map(min, zip(*(region.low_max for region in regions), strict=True))),
        tuple(map(max, zip(*(region.high_min for region in regions), strict=True))),
        tuple(map(min, zip(*(region.high_max for region in regions), strict=True))),
    )


def _hair(container: Container, face: str) -> float:
    return JUST_ABOVE * float(container.size[FACES[face][0]])


class OnFloor(Rule):
    """Each of these stands directly on the floor or pallet deck."""

    rule: Literal["on_floor"] = "on_floor"
    items: Selection

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: on the floor"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Within(cargo.mask(self.items), (band(container, "floor", near=0.0),))]


class OffFloor(StagedRule):
    """None of these touches the floor. A pallet keeps them off it."""

    rule: Literal["off_floor"] = "off_floor"
    _stage = "loose"
    items: Selection

    def words(self, cargo: Catalogue) -> str:
        return f"{self.say(cargo, self.items)}: off the {'deck of the pallet' if self.among == 'boxes' else 'floor'}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Within(cargo.mask(self.items), (band(container, "floor", least=_hair(container, "floor")),))]


class Against(Rule):
    """Each of these touches a wall, or the door."""

    rule: Literal["against"] = "against"
    items: Selection
    wall: Wall = Field(description=_WALL_HELP)

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: against {FACE_WORDS[self.wall]}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Within(cargo.mask(self.items), tuple(band(container, face, near=0.0) for face in faces_of(self.wall)))]


class InCorner(Rule):
    """Each of these touches both an end wall and a side wall."""

    rule: Literal["in_corner"] = "in_corner"
    items: Selection
    end: Literal["front", "door", "any"] = "any"
    side: Literal["left", "right", "any"] = "any"

    def words(self, cargo: Catalogue) -> str:
        which = " ".join(word for word in (self.end, self.side) if word != "any")
        return f"{cargo.say(self.items)}: in {'a' if 'any' in (self.end, self.side) else 'the'} {which} corner".replace(
            "  ", " "
        )

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        ends = ("front", "door") if self.end == "any" else (self.end,)
        sides = ("left", "right") if self.side == "any" else (self.side,)
        corners = (intersection(*(band(container, face, near=0.0) for face in pair)) for pair in product(ends, sides))
        return [Within(cargo.mask(self.items), tuple(corners))]


class Zone(Rule):
    """These keep within, or beyond, a distance from a wall, the floor or the ceiling. Heights are from the floor."""

    rule: Literal["zone"] = "zone"
    items: Selection = EVERYTHING
    of: Face = Field(description=_WALL_HELP)
    at_least: Distance | None = Field(None, description="No part is nearer than this; 0: it does not touch")
    at_most: Distance | None = None
    wholly: bool = Field(True, description="at_most holds for the whole box; false: for its nearest side")
    shares: bool = Field(False, description="The distances are shares of the container's edge: 0.5 is half")

    @model_validator(mode="after")
    def _needs_a_bound(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give at_least, at_most or both")
        return self

    def words(self, cargo: Catalogue) -> str:
        def say(value: float) -> str:
            return f"{value:.0%} of the container" if self.shares else cargo.say_length(value)

        face, parts = FACE_WORDS[self.of], []
        if self.at_least is not None:
            every = face.replace("a ", "every ")
            parts.append(f"at least {say(self.at_least)} from {every}" if self.at_least else f"not touching {face}")
        if self.at_most is not None:
            parts.append(f"{'wholly' if self.wholly else 'nearest side'} within {say(self.at_most)} of {face}")
        return f"{cargo.say(self.items)}: {' and '.join(parts)}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        beyond, within = [Region()], []
        for face in faces_of(self.of):
            unit = float(container.size[FACES[face][0]]) if self.shares else 1.0
            if self.at_least is not None:
                beyond.append(band(container, face, least=self.at_least * unit or _hair(container, face)))
            if self.at_most is not None:
                within.append(band(container, face, **{"far" if self.wholly else "near": self.at_most * unit}))
        return [Within(cargo.mask(self.items), tuple(intersection(*beyond, one) for one in within or [Region()]))]


class OnlyIn(Rule):
    """These go only in the named types of container."""

    rule: Literal["only_in"] = "only_in"
    _stage = "both"
    items: Selection
    containers: tuple[str, ...] = Field(min_length=1)

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: only in {' or '.join(self.containers)}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        for name in self.containers:
            cargo.container(name)
        # With pallets, it speaks only of the stage whose types it names.
        barred = container.name not in self.containers and any(c.name in self.containers for c in cargo.problem.holders)
        return [Within(cargo.mask(self.items), ())] if barred else []


class ClearZone(Rule):
    """No box enters a cuboid, such as a wheel arch or the space by a cooling unit. A size left out runs to the wall."""

    rule: Literal["keep_clear"] = "keep_clear"
    x: Distance = Field(0, description="From the front wall")
    y: Distance = Field(0, description="From the left wall")
    z: Distance = 0
    length: float | None = Field(None, gt=0)
    width: float | None = Field(None, gt=0)
    height: float | None = Field(None, gt=0)
    container: str | None = Field(None, description="Only in this type of container")

    def words(self, cargo: Catalogue) -> str:
        spans = [
            f"{axis} from {low:.8g} to {cargo.say_length(low + size) if size else 'the end'}"
            for axis, low, size in zip(
                "xyz", (self.x, self.y, self.z), (self.length, self.width, self.height), strict=True
            )
            if low or size
        ]
        return f"keep clear: {', '.join(spans) or 'everything'}" + (f" in {self.container}" if self.container else "")

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        if self.container and cargo.container(self.container).name != container.name:
            return []
        low = (self.x, self.y, self.z)
        sizes = [size or inf for size in (self.length, self.width, self.height)]
        x, y, z = np.minimum(np.add(low, sizes), np.array(container.size, float)).tolist()
        return [KeepClear(low, (x, y, z))] if np.less(low, (x, y, z)).all() else []
