"""How layers lie on each other, and what goes without a pallet."""

from collections.abc import Sequence
from typing import Literal

from stowly.cargo.container import Container, Pattern
from stowly.cargo.load import Load
from stowly.cargo.problem import Problem
from stowly.core.arrays import BoolArray
from stowly.rules.grouping import across_groups
from stowly.rules.rule import Rule
from stowly.rules.selection import EVERYTHING, Catalogue, Selection, listed
from stowly.rules.terms import Compare, Forbid, Relation, Term


def pattern_term(pattern: Pattern, chosen: BoolArray, cargo: Catalogue, container: Container) -> Term:
    chosen = chosen & [container.can_follow(pattern, item) for item in cargo.items]
    relation = Relation.SQUARELY_ON if pattern == "interlock" else Relation.ASKEW_ON
    return Forbid(across_groups(cargo.labels("name", chosen), Compare.SAME), relation)


class LayerPattern(Rule):
    """Where these rest on their like, each bridges two or more (interlock) or stands exactly on one (column)."""

    rule: Literal["pattern"] = "pattern"
    _stage = "pallet"
    items: Selection = EVERYTHING
    pattern: Pattern

    def words(self, cargo: Catalogue) -> str:
        how = "in interlocked layers" if self.pattern == "interlock" else "in columns, each exactly on the one below"
        return f"{cargo.say(self.items)}: {how}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [pattern_term(self.pattern, cargo.mask(self.items), cargo, container)]

    def remark(self, cargo: Catalogue, loads: Sequence[Load]) -> str | None:
        chosen = cargo.mask(self.items) & (self.pattern == "interlock")
        present = ((cargo.items[kind], load) for load in loads for kind in set(load.kinds[chosen[load.kinds]].tolist()))
        exempt = sorted({item.name for item, load in present if not load.container.can_follow(self.pattern, item)})
        return f"{listed(exempt)} cannot interlock: round, square, too large or not to be turned" if exempt else None


class Loose(Rule):
    """These go into the container as they are, while other cargo is built on pallets."""

    rule: Literal["loose"] = "loose"
    _stage = "pallet"
    hard: Literal[True] = True
    wants_its_items = False
    items: Selection

    def words(self, cargo: Catalogue) -> str:
        return f"{cargo.say(self.items)}: loose, not on pallets"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return []

    def amend(self, problem: Problem) -> Problem:
        return Catalogue(problem).with_fields(self.items, loose=True)
