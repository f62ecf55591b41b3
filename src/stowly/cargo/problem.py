"""The problem document: what is to be loaded, and into what."""

import math
import numbers
from collections import Counter
from decimal import ROUND_DOWN, Context, Decimal
from itertools import pairwise, permutations
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    WithJsonSchema,
    model_serializer,
    model_validator,
)

from stowly.core import limits
from stowly.core.documents import Document
from stowly.core.units import LengthUnit, WeightUnit

FORMAT_VERSION = 1
DECIMAL_PLACES = 9
DEFAULT_SUPPORT = 0.7
SQUARELY = 0.9
"""A box with more of its base than this on one other is not interlocked."""
EDGES = ("length", "width", "height")

_FEWEST_TO_INTERLOCK = 3
_WITHOUT_FLOAT_NOISE = Context(prec=14)
_FINEST = Decimal(1).scaleb(-DECIMAL_PLACES)


def _plain_number(value: Any) -> Any:
    """NumPy's scalars as Python's, which pydantic reads."""
    if isinstance(value, int | float | str | Decimal) or not isinstance(value, numbers.Real):
        return value
    return int(value) if isinstance(value, numbers.Integral) else float(str(value))


def _exact(value: Decimal) -> Decimal:
    """0.1 + 0.2 is 0.3. Finer digits than are kept go downwards, so that six sixths still fit in one."""
    kept = _WITHOUT_FLOAT_NOISE.plus(value)
    if int(kept.as_tuple().exponent) < -DECIMAL_PLACES:
        kept = kept.quantize(_FINEST, ROUND_DOWN)
    if value and not kept:
        raise ValueError(f"must be at least {_FINEST:f}")
    return kept


def plain(value: Decimal | float) -> int | float:
    """The number as JSON should show it: 60, not 60.0 or "60"."""
    return int(value) if value == int(value) else float(value)


_EXACT = (
    BeforeValidator(_plain_number),
    AfterValidator(_exact),
    PlainSerializer(plain, when_used="json"),
    WithJsonSchema({"type": "number", "minimum": 0}),
)
Length = Annotated[Decimal, Field(gt=0, le=limits.MAX_LENGTH), *_EXACT]
Amount = Annotated[Decimal, Field(ge=0, le=limits.MAX_WEIGHT), *_EXACT]
Distance = Annotated[Decimal, Field(ge=0, le=limits.MAX_LENGTH), *_EXACT]
Position = Annotated[
    Decimal, Field(ge=-limits.MAX_LENGTH, le=limits.MAX_LENGTH), *_EXACT[:-1], WithJsonSchema({"type": "number"})
]
Share = Annotated[Decimal, Field(ge=0, le=1), *_EXACT]
Name = Annotated[str, Field(min_length=1, max_length=500)]
Edge = Literal["length", "width", "height"]
Side = Literal["rear", "left", "right", "top"]
Pattern = Literal["interlock", "column"]
Size = tuple[Decimal, Decimal, Decimal]


class Units(Document):
    length: LengthUnit | None = None
    weight: WeightUnit | None = None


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


class Handling(Document):
    """What the crew can do. Each figure that is left out is the trade's usual one."""

    reach: Distance | None = Field(None, description="From where a loader can stand to a box's near face; 900 mm")
    lift: Distance | None = Field(None, description="How far above its place a forklift carries a box; 50 mm")
    play: Distance | None = Field(None, description="Free width that a lifted box needs beside it; 20 mm")
    overhang: Distance | None = Field(None, description="How far a box may stick out past what carries it; 500 mm")
    hand_weight: Amount | None = Field(None, description="Heavier boxes go in by forklift; 100 kg")


class Sizes(Document):
    length: Length
    width: Length
    height: Length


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


class Cuboid(Document):
    name: Name
    length: Length
    width: Length
    height: Length

    @property
    def size(self) -> Size:
        return self.length, self.width, self.height

    @property
    def volume(self) -> float:
        length, width, height = self.size
        return float(length * width * height)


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

    def can_follow(self, pattern: Pattern, item: "Item") -> bool:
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


class Item(Cuboid):
    """One line of a packing list: `quantity` like packages."""

    weight: Amount | None = Field(None, description="Gross, of one package")
    quantity: int | None = Field(1, ge=0, description="null: as many as fit in the room that the other items leave")
    shape: Literal["box", "cylinder"] | None = Field(
        None, description="A cylinder's length and width are its diameter, and its height runs along its axis"
    )
    rotation: Literal["any", "upright", "none"] = "upright"
    vertical: Annotated[tuple[Edge, ...], Field(min_length=1)] | None = Field(
        None, description="In place of rotation: the edges that may point up"
    )
    stackable: bool = Field(True, description="False: nothing rests on it")
    max_load: Amount | None = Field(None, description="Most weight it may carry, from everything above")
    stop: int | None = Field(None, ge=0, le=10**9, description="Delivery stop; stop 1 is unloaded first")
    priority: int = Field(0, ge=-(10**9), le=10**9, description="When not all fits, higher priorities go first")
    loaded_by: Literal["hand", "forklift"] | None = Field(None, description="By default it follows from the weight")
    loose: bool | None = Field(None, description="It goes into the container without a pallet")
    alone: bool | None = Field(None, description="Each one ships by itself")
    tags: tuple[str, ...] = ()
    attributes: dict[str, str | bool | int | float | None] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_round(self) -> Self:
        if self.is_cylinder and self.length != self.width:
            raise ValueError("a cylinder's length and width are both its diameter, and its height runs along its axis")
        return self

    @model_serializer(mode="wrap")
    def _keep_open_quantity(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = serialise(self)
        return fields if self.quantity is not None else {**fields, "quantity": None}

    @property
    def is_cylinder(self) -> bool:
        return self.shape == "cylinder"

    @property
    def may_stand(self) -> bool:
        """Whether its height may point up."""
        return self.vertical is None or "height" in self.vertical

    @property
    def volume(self) -> float:
        return super().volume * (math.pi / 4 if self.is_cylinder else 1)

    @property
    def pieces(self) -> int:
        """Its quantity. An open one counts as 1, until a search has said how many fit."""
        return 1 if self.quantity is None else self.quantity

    def orientations(self) -> list[Size]:
        """Every distinct size along (x, y, z) in which it may stand, sorted."""
        if self.vertical is None and self.rotation == "none":
            return [self.size]
        vertical = self.vertical or (EDGES if self.rotation == "any" else ("height",))
        edges = self.size
        return sorted({(edges[x], edges[y], edges[z]) for x, y, z in permutations(range(3)) if EDGES[z] in vertical})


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
