"""A container whose figures still carry their own units, and its conversion to a problem's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Decimal
from typing import Any, TypeVar

from stowly.cargo import Container, Units
from stowly.cargo.measures import EDGES
from stowly.core.errors import InputError
from stowly.core.units import FACTORS

C = TypeVar("C", bound=Container)
Measure = tuple[Decimal, str | None]

MILLIMETRES_AND_KILOGRAMS = Units(length="mm", weight="kg")
_OWN = (*EDGES, "max_weight", "tare", "padding", "deck", "overhang")
_WEIGHTS = ("max_weight", "tare", "axles_front_most", "axles_rear_most")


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
    measures: Mapping[str, Measure]  # By field. Those of a part are like door_width, axles_rear_x or obstacle0_z.
    others: Mapping[str, Any] = field(default_factory=lambda: {"count": None})
    in_problem_units: bool = False  # What its figures without a unit are in, as for a Python caller's own.

    @classmethod
    def of(cls, container: Container, units: Units | None, in_problem_units: bool = False) -> "Equipment":
        length, weight = (units.length, units.weight) if units else (None, None)
        figures = {name: getattr(container, name) for name in _OWN}
        obstacles = {f"obstacle{index}": obstacle for index, obstacle in enumerate(container.obstacles or ())}
        for part, fields in {
            "door": container.door,
            "axles": container.axles,
            "outside": container.outside,
            **obstacles,
        }.items():
            figures |= {f"{part}_{name}": value for name, value in fields or ()}
        measures = {key: (x, weight if key in _WEIGHTS else length) for key, x in figures.items() if x is not None}
        others = {name: getattr(container, name) for name in ("count", "cost", "opens", "shrink", "tariff", "pattern")}
        return cls(container.name, measures, others, in_problem_units)

    def to_container(self, scale: Scale, name: str, kind: type[C]) -> C:
        fields: dict[str, Any] = {"name": name, **self.others}
        for key, measure in self.measures.items():
            part, _, own = key.partition("_")
            owner, own = (fields, key) if key in _OWN else (fields.setdefault(part, {}), own)
            owner[own] = self._convert(key, *measure, scale)
        # A preset's door is at the rear, so it goes unused if only the sides open.
        if (door := fields.pop("door", None)) and "rear" in (fields.get("opens") or ["rear"]):
            fields["door"] = {edge: fields[edge] for edge in ("width", "height")} | door
        if thickness := fields.pop("wall", {}).get("thickness"):
            fields["outside"] = {edge: fields[edge] + 2 * thickness for edge in EDGES}
        obstacles = [fields.pop(part) for part in list(fields) if part.startswith("obstacle")]
        try:
            return kind.from_dict({**fields, "obstacles": obstacles or None})
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def _convert(self, key: str, value: Decimal, unit: str | None, scale: Scale) -> Decimal:
        kind = "weight" if key in _WEIGHTS else "length"
        what, example = key.replace("max_weight", "payload").replace("_", " "), "kg" if kind == "weight" else "cm"
        target = scale.target[kind]
        if unit is None and (target is None or self.in_problem_units):
            return value
        if target is None and key == "tare":  # Nothing is weighed, or the payload will say that a unit is lacking.
            return Decimal(0)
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
