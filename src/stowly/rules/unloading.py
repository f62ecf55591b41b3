"""What goes in and comes off first, and what goes at all."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.cargo.load import Load
from stowly.core.arrays import BoolArray, IntArray
from stowly.rules.grouping import across_groups, column_word
from stowly.rules.rule import Column, Distance, Rule, Verdict
from stowly.rules.selection import EVERYTHING, Catalogue, Selection, listed
from stowly.rules.terms import Compare, Forbid, LoadedBefore, Pairs, Priority, Relation, Term


class UnloadBefore(Rule):
    """These come off before those: none of `others` is above one of `items` or between it and the door."""

    rule: Literal["unload_before"] = "unload_before"
    items: Selection
    others: Selection = Field(EVERYTHING, description="By default, everything else")

    def words(self, cargo: Catalogue) -> str:
        others = "anything else" if self.others == EVERYTHING else cargo.say(self.others, "or")
        return f"{cargo.say(self.items)}: can be unloaded without moving {others}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        first, later = cargo.sides(self.items, self.others)
        return [Forbid(Pairs.between(later, first), Relation.BLOCKING)]


class LoadInTurn(Rule):
    """These go in before (or after) all of `others`, so that what goes in later is never behind or under the rest."""

    rule: Literal["load_order"] = "load_order"
    items: Selection
    when: Literal["before", "after"] = "before"
    others: Selection = Field(EVERYTHING, description="By default, everything else")

    def words(self, cargo: Catalogue) -> str:
        others = "everything else" if self.others == EVERYTHING else cargo.say(self.others)
        return f"{cargo.say(self.items)}: loaded {self.when} {others}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        first, later = cargo.sides(self.items, self.others)[:: 1 if self.when == "before" else -1]
        return [LoadedBefore(first, later), Forbid(Pairs.between(first, later), Relation.BLOCKING)]


class UnloadInTurn(Rule):
    """Each group comes off without moving a later one. Groups go by their stops, or else as they stand in the list."""

    rule: Literal["unload_in_turn"] = "unload_in_turn"
    by: Column = "stop"
    groups_by_column = True
    overlap: Distance | None = Field(
        None,
        description="Also keep each to its own stretch, mixing by at most this; 0: a clean break",
    )

    def _turns(self, cargo: Catalogue) -> IntArray:
        labels = cargo.labels(self.by, cargo.quantity > 0)
        first_stops = np.full(labels.max() + 2, np.inf)
        np.fmin.at(first_stops, labels, cargo.numbers("stop"))
        turns = np.argsort(np.argsort(first_stops[:-1], kind="stable"))
        return np.append(turns, -1)[labels]

    def words(self, cargo: Catalogue) -> str:
        turns, values = self._turns(cargo), cargo.values(self.by)
        order = [str(values[kind]) for kind in np.unique(turns, return_index=True)[1] if turns[kind] >= 0]
        words = f"each {column_word(self.by)} can be unloaded in turn ({listed(order, 'then')})"
        if self.overlap is None:
            return words
        mixing = f"mixing by at most {cargo.say_length(self.overlap)}" if self.overlap else "with a clean break"
        return f"{words}, {mixing}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        later_earlier = across_groups(self._turns(cargo), Compare.GREATER)
        stretches = [] if self.overlap is None else [Forbid(later_earlier, Relation.PAST, self.overlap)]
        return [Forbid(later_earlier, Relation.BLOCKING), *stretches]


class MustGo(Rule):
    """When not all fits, these go first. With a negative level they are filler, loaded only if there is room."""

    rule: Literal["priority"] = "priority"
    items: Selection
    level: int = Field(1, ge=-1000, le=1000)

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: {'goes before other cargo' if self.level > 0 else 'only if there is room'}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        # A sentence outranks the list's own priorities.
        step = int(np.ptp(cargo.numbers("priority"))) + 1
        return [Priority(cargo.mask(self.items).astype(np.int64) * self.level * step)]

    def judge(self, cargo: Catalogue, loads: Sequence[Load]) -> Verdict:
        return Verdict()

    def wanted(self, cargo: Catalogue, left_out: IntArray) -> BoolArray:
        return cargo.mask(self.items) & (self.level > 0)
