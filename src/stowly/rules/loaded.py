"""Boxes that are already loaded."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.load import Load
from stowly.cargo.plan import Box
from stowly.cargo.problem import Container
from stowly.core import limits
from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.rules.rule import Rule, Verdict
from stowly.rules.selection import Catalogue, Selection
from stowly.rules.terms import Fixed, Term


def _places(load: Load) -> list[tuple[float, ...]]:
    rows = np.column_stack([load.kinds, np.hstack([load.low, load.size]) / load.extent.max()])
    return [tuple(row) for row in rows.round(9).tolist()]


class Loaded(Rule):
    """These boxes stay where they are, and the rest is fitted round them. Each is one of its item's quantity."""

    rule: Literal["loaded"] = "loaded"
    hard: Literal[True] = True
    boxes: tuple[Box, ...] = Field(min_length=1, max_length=limits.MAX_BOXES, description="As in a plan")
    container: str | None = Field(None, description="The type of container; by default the first")
    ordinal: int = Field(0, ge=0, le=limits.MAX_BOXES, description="Which one of that type, from 0")
    pinned: bool = Field(False, description="Only their places are settled, so other boxes may still go in behind them")

    def _selection(self) -> Selection:
        return Selection(names=tuple(dict.fromkeys(box.item for box in self.boxes)))

    def selections(self) -> list[Selection]:
        return [self._selection()]

    def matched(self, cargo: Catalogue) -> BoolArray:
        return cargo.mask(self._selection())

    def words(self, cargo: Catalogue) -> str:
        count = "1 box stays where it is" if len(self.boxes) == 1 else f"{len(self.boxes)} boxes stay where they are"
        return f"{count} in {self._container(cargo).name} {self.ordinal + 1}: {cargo.say(self._selection())}"

    def _container(self, cargo: Catalogue) -> Container:
        return cargo.container(self.container) if self.container else cargo.problem.containers[0]

    def as_load(self, cargo: Catalogue) -> Load:
        cargo.refuse_unknown(self._selection())
        kind_of = {item.name: kind for kind, item in enumerate(cargo.items)}
        rows = np.array([(box.x, box.y, box.z, box.length, box.width, box.height) for box in self.boxes])
        kinds = np.array([kind_of[box.item] for box in self.boxes], np.int64)
        return Load(cargo.problem, self._container(cargo), kinds, rows[:, :3], rows[:, 3:])

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        if container.name != self._container(cargo).name:
            return []
        if container.count is not None and self.ordinal >= container.count:
            raise InputError(f"It needs {self.ordinal + 1} of {container.name}, but there are {container.count}.")
        load = self.as_load(cargo)
        rows = zip(load.kinds.tolist(), load.low.tolist(), load.size.tolist(), strict=True)
        return [Fixed(kind, tuple(low), tuple(size), self.ordinal, loaded=not self.pinned) for kind, low, size in rows]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        wanted = self.as_load(cargo)
        # A plan lists only the containers that it uses, so an empty one before this may have dropped out.
        candidates = [load for load in loads if load.container.name == wanted.container.name][: self.ordinal + 1]
        places = set(_places(wanted))
        moved = min((len(places.difference(_places(load))) for load in candidates), default=len(places))
        return Verdict(not moved, 1 - moved / len(places), note=f"{moved} moved or missing" if moved else None)
