"""The problem document: what is to be loaded, and into what."""

from collections import Counter
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    JsonValue,
    model_validator,
)

from stowly.cargo.container import Container, Pallet
from stowly.cargo.item import Item
from stowly.cargo.measures import Amount, Distance, Share
from stowly.core import limits
from stowly.core.documents import Document
from stowly.core.units import FACTORS, LengthUnit, WeightUnit

FORMAT_VERSION = 1
DEFAULT_SUPPORT = 0.7
SQUARELY = 0.9
"""A box with more of its base than this on one other is not interlocked."""


class Units(Document):
    length: LengthUnit | None = None
    weight: WeightUnit | None = None


class Handling(Document):
    """What the crew can do. Each figure that is left out is the trade's usual one."""

    reach: Distance | None = Field(None, description="From where a loader can stand to a box's near face; 900 mm")
    lift: Distance | None = Field(None, description="How far above its place a forklift carries a box; 50 mm")
    play: Distance | None = Field(None, description="Free width that a lifted box needs beside it; 20 mm")
    overhang: Distance | None = Field(None, description="How far a box may stick out past what carries it; 500 mm")
    hand_weight: Amount | None = Field(None, description="Heavier boxes go in by forklift; 100 kg")


class Problem(Document):
    format_version: Literal[1] = 1
    units: Units | None = None
    containers: tuple[Container, ...] = Field((), max_length=limits.MAX_CONTAINER_TYPES)
    pallets: Annotated[tuple[Pallet, ...], Field(max_length=limits.MAX_CONTAINER_TYPES)] | None = Field(
        None, description="The cargo is built on these first. With no containers, that is all."
    )
    items: tuple[Item, ...] = Field(min_length=1, max_length=limits.MAX_ITEMS)
    min_support: Share | None = Field(
        None, description="Least share of each base that is supported; absent: more than 0.7; 0: boxes may hang"
    )
    preferences: tuple[str, ...] = Field((), description="Sentences, read into rules when the problem is packed")
    rules: tuple[dict[str, JsonValue], ...] = Field((), description="Typed rules")
    good_practice: bool | tuple[str, ...] = Field(True, description="The default soft rules: all, none or these")
    handling: Handling | bool | None = Field(
        None, description="Limits of people and forklifts, which apply behind a door in known units; false: none"
    )
    shown_in: Units | None = Field(None, description="The units of a plan's figures in words, if not the problem's own")

    def shown(self, kind: Literal["length", "weight"]) -> tuple[str, float]:
        """The unit in which such figures are put in words, and how many of it make one of the problem's."""
        own, other = getattr(self.units, kind, None), getattr(self.shown_in, kind, None)
        return (other, float(FACTORS[own] / FACTORS[other])) if own and other else (own or "", 1.0)

    def say(self, kind: Literal["length", "weight"], value: float | Decimal) -> str:
        unit, factor = self.shown(kind)
        return f"{float(value) if factor == 1 else round(float(value) * factor, 2):.8g} {unit}".strip()

    @model_validator(mode="after")
    def _check_as_a_whole(self) -> Self:
        if not self.holders:
            raise ValueError("containers: give at least one, or pallets")
        for what, members in (("items", self.items), ("containers", (*self.containers, *(self.pallets or ())))):
            name, times = Counter(member.name for member in members).most_common(1)[0]
            if times > 1:
                raise ValueError(f"{times} {what} are called {name!r}. Give each a name of its own.")
        limits.require_at_most(self.box_count, limits.MAX_BOXES, "boxes in one problem")
        if not self.box_count:
            raise ValueError("Every quantity is 0, so there is nothing to pack.")
        if isinstance(self.handling, Handling) and not (self.units and self.units.length):
            raise ValueError("handling needs units, because a loader's size is known only in those.")
        for what, types in (("container", self.containers), ("pallet", self.pallets or ())):
            if any(priced := [each.is_priced for each in types]) and not all(priced):
                name = types[priced.index(False)].name
                raise ValueError(f"The {what} {name!r} has no cost, but others have. Give a cost for all or for none.")
        if any(each.tariff for each in self.containers) and not (
            self.units and self.units.length and self.units.weight
        ):
            raise ValueError("A tariff needs units of length and of weight, because it compares the two.")
        return self

    @property
    def holders(self) -> tuple[Container, ...]:
        """What the cargo ends up in: the containers or, with none, the pallets."""
        return self.containers or self.pallets or ()

    @property
    def box_count(self) -> int:
        return sum(item.pieces for item in self.items)
