"""The problem document: what is to be loaded, and into what."""

import numbers
from collections import Counter
from decimal import ROUND_DOWN, Context, Decimal
from itertools import permutations
from typing import Annotated, Any, Literal, Self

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
Share = Annotated[Decimal, Field(ge=0, le=1), *_EXACT]
Name = Annotated[str, Field(min_length=1, max_length=500)]
Edge = Literal["length", "width", "height"]
Size = tuple[Decimal, Decimal, Decimal]


class Units(Document):
    length: LengthUnit | None = None
    weight: WeightUnit | None = None


class Door(Document):
    width: Length
    height: Length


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

    @model_validator(mode="after")
    def _check_as_a_whole(self) -> Self:
        for what, members in (("items", self.items), ("containers", self.containers)):
            name, times = Counter(member.name for member in members).most_common(1)[0]
            if times > 1:
                raise ValueError(f"{times} {what} are called {name!r}. Give each a name of its own.")
        limits.require_at_most(self.box_count, limits.MAX_BOXES, "boxes in one problem")
        if not self.box_count:
            raise ValueError("Every quantity is 0, so there is nothing to pack.")
        costed = [container.cost is not None for container in self.containers]
        if any(costed) and not all(costed):
            name = self.containers[costed.index(False)].name
            raise ValueError(f"The container {name!r} has no cost, but others have. Give a cost for all or for none.")
        return self

    @property
    def box_count(self) -> int:
        return sum(item.quantity for item in self.items)
