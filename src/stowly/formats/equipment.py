"""A container whose figures still carry their own units, and its conversion to a problem's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Decimal
from typing import Any

from stowly.cargo import Container, Units
from stowly.cargo.problem import EDGES
from stowly.core.errors import InputError
from stowly.core.units import FACTORS

Measure = tuple[Decimal, str | None]

MILLIMETRES_AND_KILOGRAMS = Units(length="mm", weight="kg")


@dataclass(frozen=True)
class Scale:
    """What containers are converted to. Each mapping is by kind: "length" and "weight"."""

    target: Mapping[str, str | None]
    bare: Mapping[str, str | None]  # The unit of a figure that has none, where that is beyond doubt.
    unitless: Mapping[str, str]  # Where the cargo has numbers without a unit, in words.
    places: int  # Of the cargo's finest number: rounding down to them loses no fit.


@dataclass(frozen=True)
class Equipment:
    name: str
    measures: Mapping[str, Measure]  # Of length, width, height, max_weight, door_width and door_height.
    others: Mapping[str, Any] = field(default_factory=lambda: {"count": None})
    in_problem_units: bool = False  # What its figures without a unit are in, as for a Python caller's own.

    @classmethod
    def of(cls, container: Container, units: Units | None, in_problem_units: bool = False) -> "Equipment":
        length, weight = (units.length, units.weight) if units else (None, None)
        measures: dict[str, Measure] = {edge: (getattr(container, edge), length) for edge in EDGES}
        if container.max_weight is not None:
            measures["max_weight"] = container.max_weight, weight
        if container.door:
            measures |= {"door_width": (container.door.width, length), "door_height": (container.door.height, length)}
        return cls(container.name, measures, {"count": container.count, "cost": container.cost}, in_problem_units)

    def to_container(self, scale: Scale, name: str) -> Container:
        values = {key: self._convert(key, *measure, scale) for key, measure in self.measures.items()}
        door = {edge: values.pop(f"door_{edge}", values[edge]) for edge in ("width", "height")}
        has_door = any(key.startswith("door") for key in self.measures)
        try:
            return Container.from_dict({"name": name, **values, **self.others, "door": door if has_door else None})
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def _convert(self, key: str, value: Decimal, unit: str | None, scale: Scale) -> Decimal:
        kind = "weight" if key == "max_weight" else "length"
        what, example = ("payload", "kg") if kind == "weight" else (key.replace("_", " "), "cm")
        target = scale.target[kind]
        if unit is None and (target is None or self.in_problem_units):
            return value
        if target is None:
            raise InputError(
                f"{scale.unitless[kind]} with no unit, but the {what} of {self.name} is in {unit}. "
                f"Say which unit the cargo is in, as in --units {example}."
            )
        if (unit := unit or scale.bare[kind]) is None:
            raise InputError(
                f"The {what} of {self.name} ({value:f}) has no unit, but the cargo's has. "
                f"Write it with one, as in {value:f}{example}, or add --units."
            )
        converted = value * FACTORS[unit] / FACTORS[target]
        if int(converted.as_tuple().exponent) < -scale.places and converted < 10**15 and unit != target:
            converted = converted.quantize(Decimal(1).scaleb(-scale.places), ROUND_DOWN)
        return Decimal(f"{converted.normalize():f}")
