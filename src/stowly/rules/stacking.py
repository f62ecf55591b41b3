"""What may rest on what, and how much."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.rules.grouping import across_groups, column_word
from stowly.rules.rule import Column, Rule, StagedRule, Weight
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Compare, Forbid, LayerLimit, LoadLimit, Pairs, Relation, Supported, Term


class NothingOn(StagedRule):
    """Nothing rests on these, not even their own kind, except what is listed."""

    rule: Literal["nothing_on"] = "nothing_on"
    _stage = "both"
    items: Selection
    other_than: Selection | None = None

    def words(self, cargo: Catalogue) -> str:
        but = f" but {cargo.say(self.other_than)}" if self.other_than else ""
        return f"nothing{but} on top of {self.say(cargo, self.items, 'or')}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        barred = ~cargo.mask(self.other_than) if self.other_than else np.ones(len(cargo.items), bool)
        return [Forbid(Pairs.between(barred, cargo.mask(self.items)), Relation.ON)]


class NoHeavierOnLighter(StagedRule):
    """No box rests on one that has less weight, or less of another column, than it has itself."""

    rule: Literal["no_heavier_on_lighter"] = "no_heavier_on_lighter"
    _stage = "both"
    items: Selection = EVERYTHING
    by: str = Field("weight", description="A column of numbers; footprint or volume keeps large off small")
    ratio: float = Field(1.0, ge=1, le=1e6, description="The upper box may have this many times the lower one's")

    def words(self, cargo: Catalogue) -> str:
        more = "more" if self.ratio == 1 else f"more than {self.ratio:g} times the"
        among = f", among {self.say(cargo, self.items)}" * (self.items != EVERYTHING or self.among == "pallets")
        return f"no box with {more} {self.by} {'than' if self.ratio == 1 else 'of'} the one that it rests on{among}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        values = np.where(cargo.mask(self.items), cargo.known_numbers(self.by), np.nan)
        return [Forbid(Pairs(values, values * self.ratio, Compare.GREATER), Relation.ON)]


class StackAlike(StagedRule):
    """These rest only on boxes that are alike in a column: name for their own kind, base for the same footprint."""

    rule: Literal["stack_alike"] = "stack_alike"
    _stage = "both"
    items: Selection = EVERYTHING
    by: Column = "name"

    def words(self, cargo: Catalogue) -> str:
        return f"{self.say(cargo, self.items)}: stacked only on boxes of the same {column_word(self.by)}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        pairs = across_groups(cargo.labels(self.by, cargo.quantity > 0), Compare.DIFFERENT)
        upper = np.where(cargo.mask(self.items), pairs.first, np.nan)
        return [Forbid(Pairs(upper, pairs.second, Compare.DIFFERENT), Relation.ON)]


class MaxLoad(StagedRule):
    """Each of these carries at most this weight, from everything above it."""

    rule: Literal["max_load"] = "max_load"
    _stage = "pallet"
    items: Selection
    most: Weight

    def words(self, cargo: Catalogue) -> str:
        return f"{self.say(cargo, self.items)}: at most {cargo.say_weight(self.most)} on top of each"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        cargo.known_numbers("weight")
        return [LoadLimit(cargo.mask(self.items), self.most)]


class MaxLayers(StagedRule):
    """These are stacked at most this many high on each other."""

    rule: Literal["max_layers"] = "max_layers"
    _stage = "pallet"
    items: Selection = EVERYTHING
    most: int = Field(ge=1, le=10**6)

    def words(self, cargo: Catalogue) -> str:
        return f"{self.say(cargo, self.items)}: stacked at most {self.most} high"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [LayerLimit(cargo.mask(self.items), self.most)]


class MinSupport(Rule):
    """At least this share of the base of each of these is supported; 1 is no overhang."""

    rule: Literal["min_support"] = "min_support"
    _stage = "pallet"
    items: Selection = EVERYTHING
    share: float = Field(1.0, gt=0, le=1)

    def words(self, cargo: Catalogue) -> str:
        how = "no overhang" if self.share == 1 else f"at least {100 * self.share:g}% of each base supported"
        return f"{cargo.say(self.items)}: {how}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Supported(cargo.mask(self.items), self.share)]
