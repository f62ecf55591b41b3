"""Lengths and weights as exact decimals, and the cuboids that they measure."""

import numbers
from decimal import ROUND_DOWN, Context, Decimal
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    WithJsonSchema,
)

from stowly.core import limits
from stowly.core.documents import Document

DECIMAL_PLACES = 9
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
Size = tuple[Decimal, Decimal, Decimal]


class Sizes(Document):
    length: Length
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
        length, width, height = self.size
        return float(length * width * height)
