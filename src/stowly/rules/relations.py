"""How boxes stand to other boxes: on, beside, near, apart, in line."""

from collections.abc import Sequence
from math import inf
from typing import Literal

import numpy as np
from pydantic import Field

from stowly.cargo.container import Container
from stowly.rules.rule import Distance, Rule, Stage, StagedRule
from stowly.rules.selection import EVERYTHING, Catalogue, Selection
from stowly.rules.terms import Aligned, Attract, Forbid, Margin, Pairs, Region, Relation, Require, Term

RelationName = Literal["on", "under", "in_front", "behind", "left", "right", "beside", "touching", "over", "with"]
_RELATION_HELP = (
    "All are in direct contact, but over (anywhere above) and with (in the same container). "
    "in_front is on the door's side; beside is any of the four sides"
)
_WORDS = {
    "on": "directly on",
    "under": "directly under",
    "in_front": "directly in front (door side) of",
    "behind": "directly behind (farther in than)",
    "left": "directly to the left of",
    "right": "directly to the right of",
    "beside": "side by side with",
    "touching": "touching",
    "over": "anywhere above",
}


class PairRule(Rule):
    items: Selection
    others: Selection

    def pairs(self, cargo: Catalogue) -> Pairs:
        return Pairs.between(cargo.mask(self.items), cargo.mask(self.others))


class RelationRule(PairRule, StagedRule):
    relation: RelationName = Field(description=_RELATION_HELP)

    def sentence(self, cargo: Catalogue, how_many: str) -> str:
        relation = _WORDS.get(self.relation) or f"{self.holder('the same')} as"
        return f"{self.say(cargo, self.items)}: {how_many} {relation} {self.say(cargo, self.others, 'or')}"


class Relative(RelationRule):
    """Each of `items` stands in the relation to at least one of `others`."""

    rule: Literal["relative"] = "relative"

    @property
    def _usual_stage(self) -> Stage:
        return "container" if self.relation == "with" else "pallet"

    def words(self, cargo: Catalogue) -> str:
        return self.sentence(cargo, "each")

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Require(self.pairs(cargo), Relation[self.relation.upper()])]


class Never(RelationRule):
    """None of `items` stands in the relation to any of `others`."""

    rule: Literal["never"] = "never"
    _stage = "both"

    def words(self, cargo: Catalogue) -> str:
        return self.sentence(cargo, "never")

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Forbid(self.pairs(cargo), Relation[self.relation.upper()])]


class Near(PairRule):
    """Each of `items` is within a gap of one of `others`. Without a gap: a tenth of the container's longest edge."""

    rule: Literal["near"] = "near"
    distance: Distance | None = None

    def words(self, cargo: Catalogue) -> str:
        gap = "a tenth of the container" if self.distance is None else cargo.say_length(self.distance)
        return f"{cargo.say(self.items)}: each within {gap} of {cargo.say(self.others, 'or')}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        gap = float(max(container.size)) / 10 if self.distance is None else self.distance
        near = Require(self.pairs(cargo), Relation.NEAR, gap)
        return [near] if self.hard else [near, Attract(near.pairs, weight=1.0)]


class Apart(PairRule):
    """None of `items` touches one of `others`, or comes nearer than the distance."""

    rule: Literal["apart"] = "apart"
    _stage = "both"
    distance: Distance = 0

    def words(self, cargo: Catalogue) -> str:
        how = f"at least {cargo.say_length(self.distance)} from" if self.distance else "not touching"
        return f"{cargo.say(self.items)}: {how} {cargo.say(self.others, 'and' if self.distance else 'or')}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        apart = Forbid(self.pairs(cargo), Relation.NEAR if self.distance else Relation.TOUCHING, self.distance)
        return [apart] if self.hard else [apart, Attract(apart.pairs, -1.0, weight=1.0)]


class Clearance(StagedRule):
    """Free space on all four sides of each of these, up to any other box and, with `walls`, up to the walls."""

    rule: Literal["clearance"] = "clearance"
    _stage = "pallet"
    items: Selection = EVERYTHING
    distance: Distance = Field(gt=0)
    walls: bool = False

    def words(self, cargo: Catalogue) -> str:
        neighbours = "other boxes" + " and the walls" * self.walls
        return f"{self.say(cargo, self.items)}: {cargo.say_length(self.distance)} from {neighbours} on all four sides"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        chosen, gap, (length, width, _) = cargo.mask(self.items), self.distance, map(float, container.size)
        inside = Region(low_min=(gap, gap, -inf), high_max=(length - gap, width - gap, inf))
        crowding = Forbid(Pairs.between(chosen, np.ones_like(chosen)), Relation.CROWDING, gap)
        return [crowding, Margin(chosen, (inside,), gap)] if self.walls else [crowding]


class InLine(Rule):
    """These share a coordinate on each axis: y and z make a lengthwise row, z one level, x and y a column."""

    rule: Literal["aligned"] = "aligned"
    items: Selection
    axes: tuple[Literal["x", "y", "z"], ...] = Field(min_length=1, max_length=2)

    def words(self, cargo: Catalogue) -> str:
        shapes = {
            "yz": "in one row along the length",
            "xz": "in one row across the width",
            "xy": "in one column",
            "z": "at one level",
            "x": "equally far from the door",
            "y": "equally far from the side walls",
        }
        return f"{cargo.say(self.items)}: {shapes[''.join(sorted(set(self.axes)))]}"

    def lower(self, cargo: Catalogue, container: Container) -> Sequence[Term]:
        return [Aligned(cargo.mask(self.items), "xyz".index(axis)) for axis in sorted(set(self.axes))]
