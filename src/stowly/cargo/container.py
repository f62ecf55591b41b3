"""What cargo is loaded into or onto: containers and pallets, with their fittings."""

from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Literal, Self, get_args

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from stowly.cargo.item import Item
from stowly.cargo.measures import Amount, Cuboid, Distance, Length, Position, Size, Sizes
from stowly.core import limits
from stowly.core.documents import Document

Side = Literal["rear", "left", "right", "top"]
Pattern = Literal["interlock", "column"]

_FEWEST_TO_INTERLOCK = 3


class Door(Document):
    width: Length
    height: Length


class Axles(Document):
    """Two axles, or a kingpin and an axle group. Positions are from the front wall; one ahead of it is negative."""

    front_x: Position
    rear_x: Position
    front_most: Amount = Field(description="Most weight of cargo on the front axle or kingpin")
    rear_most: Amount

    @model_validator(mode="after")
    def _front_comes_first(self) -> Self:
        if self.front_x >= self.rear_x:
            raise ValueError("front_x must be less than rear_x, because both are measured from the front wall")
        return self


class Obstacle(Document):
    """A solid cuboid inside a container, such as a wheel arch. Nothing enters it or rests on it."""

    x: Distance = Decimal(0)
    y: Distance = Decimal(0)
    z: Distance = Decimal(0)
    length: Length
    width: Length
    height: Length

    @property
    def bounds(self) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
        low, high = (self.x, self.y, self.z), (self.x + self.length, self.y + self.width, self.z + self.height)
        return (float(low[0]), float(low[1]), float(low[2])), (float(high[0]), float(high[1]), float(high[2]))


class Tariff(Document):
    """What a carrier charges for a parcel, by the greater of its gross weight and its outside volume over a divisor."""

    divisor: Length = Field(description="Cubic centimetres to a kg, such as 5000; or cubic inches to a lb, such as 139")
    unit: Literal["kg", "lb"] = Field("kg", description="Of all the weights here, whatever the problem's")
    step: Amount = Field(Decimal(0), description="The billed weight is rounded up to a multiple of this")
    bands: tuple[tuple[Amount, Amount], ...] = Field((), description="Pairs of a weight and the price up to it, rising")
    rate: Amount = Field(Decimal(1), description="The price of each unit of billed weight, beyond the last band")

    @model_validator(mode="after")
    def _bands_rise(self) -> Self:
        if any(weight >= heavier or price > dearer for (weight, price), (heavier, dearer) in pairwise(self.bands)):
            raise ValueError("each band must be heavier than the one before it, and no cheaper")
        return self


class Container(Cuboid):
    """A type of container, by its inside sizes. A pallet's height is that of its load."""

    max_weight: Amount | None = Field(None, description="Payload")
    count: int | None = Field(1, ge=0, description="How many there are; null is any number")
    cost: Amount | None = None
    door: Door | None = Field(None, description="The opening that every box must pass; without one, loaded from above")
    opens: Annotated[tuple[Side, ...], Field(min_length=1)] | None = Field(
        None, description="The sides that it is loaded through; by default the rear if it has a door, or else the top"
    )
    axles: Axles | None = None
    obstacles: Annotated[tuple[Obstacle, ...], Field(max_length=limits.MAX_OBSTACLES)] | None = None
    tare: Amount | None = Field(None, description="Its own weight")
    outside: Sizes | None = Field(None, description="Its outside sizes; by default those inside")
    padding: Distance | None = Field(None, description="Kept free along every wall, the floor and the top")
    shrink: bool | None = Field(None, description="Its sizes are the largest allowed, and are cut down to the load")
    tariff: Tariff | None = Field(None, description="Its price by billed weight, which adds to its cost")
    deck: Distance | None = Field(None, description="A pallet's own height")
    overhang: Distance | None = Field(None, description="How far cargo may stick out past each edge of a pallet")
    pattern: Pattern | None = Field(None, description="Insists that layers of like boxes interlock, or form columns")

    @property
    def inset(self) -> Size:
        """Where the room for cargo begins, from the container's own corner."""
        padding = self.padding or Decimal(0)
        return (sideways := padding - (self.overhang or 0)), sideways, padding

    @property
    def size(self) -> Size:
        """Of the room for cargo: less the padding, or with the overhang. Searches and rules know no other."""
        if not (self.padding or self.overhang):
            return self.length, self.width, self.height
        x, y, z = self.inset
        return self.length - 2 * x, self.width - 2 * y, self.height - 2 * z

    @property
    def is_priced(self) -> bool:
        return self.cost is not None or self.tariff is not None

    def resized(self, length: Decimal, width: Decimal, height: Decimal) -> Self:
        """With these inside sizes, and walls as thick as before."""
        inside = {"length": length, "width": width, "height": height}
        outside = self.outside and Sizes.model_construct(
            None, **{edge: size + inside[edge] - getattr(self, edge) for edge, size in self.outside}
        )
        return self.model_copy(update={**inside, "outside": outside})

    @property
    def openings(self) -> tuple[Side, ...]:
        """In the order in which they are preferred."""
        if self.opens is None:
            return ("rear",) if self.door else ("top",)
        return tuple(side for side in get_args(Side) if side in self.opens)

    @property
    def loads_from_above(self) -> bool:
        return self.openings == ("top",)

    @property
    def has_side_walls(self) -> bool:
        """That cargo may lean on. A pallet has none, and a curtain will not do."""
        return self.deck is None and not {"left", "right"} & set(self.openings)

    def can_follow(self, pattern: Pattern, item: Item) -> bool:
        """Layers interlock only if a few boxes make one, and turning them changes it. Cylinders follow neither."""
        (length, width, _), sizes = self.size, item.orientations()
        turning = (
            x != y and (y, x, z) in sizes and (length // x) * (width // y) >= _FEWEST_TO_INTERLOCK for x, y, z in sizes
        )
        return not item.is_cylinder and (pattern == "column" or any(turning))

    @model_validator(mode="after")
    def _check_fittings(self) -> Self:
        if self.door and "rear" not in self.openings:
            raise ValueError("it has a door, which is at the rear, but opens lacks the rear")
        for low, _ in (obstacle.bounds for obstacle in self.obstacles or ()):
            if any(at >= edge for at, edge in zip(low, self.size, strict=True)):
                raise ValueError("an obstacle lies outside it")
        if any(size < getattr(self, edge) for edge, size in self.outside or ()):
            raise ValueError("it is smaller outside than inside")
        if min(self.size) <= 0:
            raise ValueError("its padding leaves no room")
        own_room = [name for name in ("padding", "overhang", "shrink") if getattr(self, name)]
        if own_room and (self.axles or self.obstacles or not self.loads_from_above):
            raise ValueError(f"{own_room[0]} is for what is loaded from above, and has no axles or obstacles")
        if self.overhang and len(own_room) > 1:
            raise ValueError(f"overhang is for a pallet, which cannot have {' or '.join(set(own_room) - {'overhang'})}")
        return self

    @model_serializer(mode="wrap")
    def _keep_unlimited_count(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # Left out, a count of null would read back as 1. A return type would replace the JSON Schema.
        return {**serialise(self), "count": self.count}


class Pallet(Container):
    """A type of pallet to build the cargo on, before it goes into the containers."""

    count: int | None = Field(None, ge=0, description="How many there are; null is any number")
    deck: Distance = Field(Decimal(0), description="Its own height")

    @model_validator(mode="after")
    def _is_open(self) -> Self:
        for name in ("door", "opens", "axles", "obstacles", "outside", "padding", "shrink", "tariff"):
            if getattr(self, name):
                raise ValueError(f"a pallet has no {name}")
        return self
