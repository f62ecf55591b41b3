"""Boxes that are already loaded."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.load import Load, kinds_by_name
from stowly.cargo.plan import Box
from stowly.cargo.problem import Problem
from stowly.core import limits
from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.rules.rule import Rule, Verdict
from stowly.rules.selection import Catalogue, Selection, listed
from stowly.rules.terms import Fixed, Term


def _places(load: Load, unit: float) -> list[tuple[float, ...]]:
    rows = np.column_stack([load.kinds, np.hstack([load.low, load.size]) / unit])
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
        return Selection(names=tuple(dict.fromkeys(box.item for box in self.boxes if box.pallet is None)))

    def selections(self) -> list[Selection]:
        return [selection] if (selection := self._selection()).names else []

    def matched(self, cargo: Catalogue) -> BoolArray:
        return cargo.mask(self._selection()) & bool(self._selection().names)

    def words(self, cargo: Catalogue) -> str:
        names = cargo.names(self.matched(cargo)) + [box.item for box in self.boxes if box.pallet is not None]
        count = "1 box stays where it is" if len(self.boxes) == 1 else f"{len(self.boxes)} boxes stay where they are"
        return f"{count} in {self._container(cargo).name} {self.ordinal + 1}: {listed(list(dict.fromkeys(names)))}"

    def _container(self, cargo: Catalogue) -> Container:
        return cargo.container(self.container) if self.container else cargo.problem.holders[0]

    def as_load(self, cargo: Catalogue) -> Load:
        """Pallets count only once they have been built, and are cargo."""
        kind_of, boxes = kinds_by_name(cargo.problem), [box for box in self.boxes if box.pallet is None]
        if boxes:
            cargo.refuse_unknown(self._selection())
        if not cargo.problem.pallets:
            boxes = list(self.boxes)
            if gone := [box.item for box in boxes if box.item not in kind_of]:
                raise InputError(f"{gone[0]!r} is to stay where it is, but the plan no longer has that pallet.")
        return Load.of(cargo.problem, self._container(cargo), boxes, kind_of)

    def amend(self, problem: Problem) -> Problem:
        """What stands in a container is on no pallet."""
        goes_loose = problem.pallets and problem.containers and self.selections()
        return Catalogue(problem).with_fields(self._selection(), loose=True) if goes_loose else problem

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
        places = set(_places(wanted, unit := wanted.extent.max()))
        moved = min((len(places.difference(_places(load, unit))) for load in candidates), default=len(places))
        return Verdict(not moved, 1 - moved / len(places), note=f"{moved} moved or missing" if moved else None)
