"""The problem document: what is to be loaded, and into what."""

import numbers
from collections import Counter
from decimal import ROUND_DOWN, Context, Decimal
from itertools import permutations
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
EDGES = ("length", "width", "height")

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
        return float(self.length * self.width * self.height)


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

    @property
    def openings(self) -> tuple[Side, ...]:
        """In the order in which they are preferred."""
        if self.opens is None:
            return ("rear",) if self.door else ("top",)
        return tuple(side for side in get_args(Side) if side in self.opens)

    @property
    def loads_from_above(self) -> bool:
        return self.openings == ("top",)

    @model_validator(mode="after")
    def _check_fittings(self) -> Self:
        if self.door and "rear" not in self.openings:
            raise ValueError("it has a door, which is at the rear, but opens lacks the rear")
        for low, _ in (obstacle.bounds for obstacle in self.obstacles or ()):
            if any(at >= edge for at, edge in zip(low, self.size, strict=True)):
                raise ValueError("an obstacle lies outside it")
        return self

    @model_serializer(mode="wrap")
    def _keep_unlimited_count(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # Left out, a count of null would read back as 1. A return type would replace the JSON Schema.
        return {**serialise(self), "count": self.count}


class Item(Cuboid):
    """One line of a packing list: `quantity` like packages."""

    weight: Amount | None = Field(None, description="Gross, of one package")
    quantity: int = Field(1, ge=0)
    rotation: Literal["any", "upright", "none"] = "upright"
    vertical: Annotated[tuple[Edge, ...], Field(min_length=1)] | None = Field(
        None, description="In place of rotation: the edges that may point up"
    )
    stackable: bool = Field(True, description="False: nothing rests on it")
    max_load: Amount | None = Field(None, description="Most weight it may carry, from everything above")
    stop: int | None = Field(None, ge=0, le=10**9, description="Delivery stop; stop 1 is unloaded first")
    priority: int = Field(0, ge=-(10**9), le=10**9, description="When not all fits, higher priorities go first")
    loaded_by: Literal["hand", "forklift"] | None = Field(None, description="By default it follows from the weight")
    tags: tuple[str, ...] = ()
    attributes: dict[str, str | bool | int | float | None] = Field(default_factory=dict)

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
    containers: tuple[Container, ...] = Field(min_length=1, max_length=limits.MAX_CONTAINER_TYPES)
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
        for what, members in (("items", self.items), ("containers", self.containers)):
            name, times = Counter(member.name for member in members).most_common(1)[0]
            if times > 1:
                raise ValueError(f"{times} {what} are called {name!r}. Give each a name of its own.")
        limits.require_at_most(self.box_count, limits.MAX_BOXES, "boxes in one problem")
        if not self.box_count:
            raise ValueError("Every quantity is 0, so there is nothing to pack.")
        if isinstance(self.handling, Handling) and not (self.units and self.units.length):
            raise ValueError("handling needs units, because a loader's size is known only in those.")
        costed = [container.cost is not None for container in self.containers]
        if any(costed) and not all(costed):
            name = self.containers[costed.index(False)].name
            raise ValueError(f"The container {name!r} has no cost, but others have. Give a cost for all or for none.")
        return self

    @property
    def box_count(self) -> int:
        return sum(item.quantity for item in self.items)
