"""Containers as users give them: a SPEC such as `40hc,count=2,payload=21600kg`, a document, or a file of them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from stowly.cargo import Container, Units
from stowly.cargo.measures import EDGES
from stowly.cargo.presets import PRESETS, find_preset
from stowly.cargo.problem import Handling
from stowly.core import limits
from stowly.core.amounts import Figure, figure, three_figures
from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes
from stowly.core.units import FACTORS, kind_of
from stowly.formats.container_table import read_container_table
from stowly.formats.equipment import MILLIMETRES_AND_KILOGRAMS, C, Equipment, Measure, Scale
from stowly.formats.lists.sizes import axes_of

ContainerSource = PathLike | Mapping[str, Any] | Container | Equipment

_LENGTHS = {name: name for name in (*EDGES, "padding", "deck", "overhang")} | {"wall": "wall_thickness"}
_WEIGHTS = {"payload": "max_weight", "tare": "tare"}
_TARIFF = ("divisor", "step", "rate")
_KEYS = (
    "count",
    "cost",
    "door",
    "opens",
    "axles",
    "outside",
    "shrink",
    "pattern",
    "name",
    *_WEIGHTS,
    *_LENGTHS,
    *_TARIFF,
)
_OTHER_KEYS = {"max_weight": "payload", "load_height": "height", "quantity": "count", "qty": "count", "price": "cost"}
_LEAST_METRIC_DIVISOR = 1000
_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json")


def read_equipment(sources: Iterable[ContainerSource] | ContainerSource, units: str | None = None) -> list[Equipment]:
    if isinstance(sources, str | os.PathLike | Mapping | Container | Equipment):
        sources = [sources]
    found = []
    for source in sources:
        if isinstance(source, Equipment):
            found.append(source)
        elif isinstance(source, Container):
            found.append(Equipment.of(source, None, in_problem_units=True))
        elif isinstance(source, Mapping):
            found.append(replace(_from_document(source, None), in_problem_units=True))
        elif not isinstance(source, str | os.PathLike):
            raise InputError(f"A container is a SPEC, a file, a dict or a Container, not {source!r:.60}.")
        elif isinstance(source, str) and not source.lower().endswith(_FILE_SUFFIXES):
            found.append(parse_spec(source))
        else:
            found += _from_file(read_bytes(source), Path(source).name, units)
    limits.require_at_most(len(found), limits.MAX_CONTAINER_TYPES, "types of container")
    return found


def to_containers(equipment: Iterable[Equipment], scale: Scale, kind: type[C]) -> tuple[C, ...]:
    containers: dict[str, C] = {}
    for one in equipment:
        name, copy = one.name, 1
        while name in containers:
            name = f"{one.name} ({(copy := copy + 1)})"
        containers[name] = one.to_container(scale, name, kind)
    return tuple(containers.values())


def parse_spec(spec: str) -> Equipment:
    """A preset or inside sizes, then `key=value` overrides. It never opens a file."""
    limits.require_at_most(len(spec), limits.MAX_SENTENCE_CHARACTERS, "characters in a container's SPEC")
    spec = re.sub(r"(?<=[,;])\s*shrink\s*(?=$|[,;])", "shrink=yes", spec)
    base, *entries = (part.strip() for part in re.split(r"[,;:]\s*(?=[A-Za-z][\w -]{0,20}=)", spec))
    overrides = [(key, value) for key, _, value in (entry.partition("=") for entry in entries)]
    if (several := re.fullmatch(r"(\d+) ?[x×*] ?(.+)", base)) and find_preset(several[2]):
        base, overrides = several[2], [("count", several[1]), *overrides]
    if preset := find_preset(base):
        equipment = Equipment.of(preset.container, MILLIMETRES_AND_KILOGRAMS)
    elif figures := three_figures(base):
        edges = axes_of([one.label for one in figures]) or EDGES
        equipment = Equipment(base, {e: measure_of(one, "length", spec) for e, one in zip(edges, figures, strict=True)})
    else:
        raise InputError(
            f"{base!r} is not a preset, inside sizes such as 1200x800x1800mm, or a CSV, XLSX or JSON file. "
            f"The presets are {', '.join(PRESETS)}. Overrides follow a comma, as in 40hc,count=2."
        )
    return _overridden(equipment, overrides, spec)


def _overridden(equipment: Equipment, overrides: Iterable[tuple[str, str]], spec: str) -> Equipment:
    name, measures, others, seen = equipment.name, dict(equipment.measures), dict(equipment.others), set()
    for key, value in overrides:
        key, value = re.sub("[ -]", "_", key.strip().lower()), value.strip()
        key, unset = _OTHER_KEYS.get(key, key), value.lower() in ("none", "any", "unlimited")
        if key not in _KEYS:
            raise InputError(f"In {spec!r}, there is no setting {key!r}. Choose from {', '.join(_KEYS)}.")
        if key in seen:
            raise InputError(f"In {spec!r}, {key} is given twice.")
        seen.add(key)
        if key == "name":
            name = value
        elif key in ("count", "cost"):
            others[key] = None if unset else measure_of(figure(value), key, spec)[0]
        elif key in _TARIFF:
            others["tariff"] = {**dict(others.get("tariff") or {}), **_tariff(key, value, spec)}
        elif key in ("shrink", "pattern"):
            others[key] = None if unset else value.lower()
        elif key in _PARTS:
            measures = {kept: measure for kept, measure in measures.items() if not kept.startswith(key)}
            measures |= {} if unset else _PARTS[key](value, spec)
        elif key == "opens":
            others[key] = re.findall(r"\w+", value.lower())
        elif unset and key not in EDGES:
            measures.pop((_WEIGHTS | _LENGTHS)[key], None)
        else:
            measures[(_WEIGHTS | _LENGTHS)[key]] = measure_of(
                figure(value), "weight" if key in _WEIGHTS else "length", spec
            )
    return Equipment(name, measures, others)


def _door(text: str, spec: str) -> dict[str, Measure]:
    parts = re.split("[x×*]", text.lower())
    if len(parts) != 2:
        raise InputError(f"In {spec!r}, write the door's width and height as door=2338x2280mm, or door=none.")
    (width, width_unit), (height, height_unit) = (measure_of(figure(part), "length", spec) for part in parts)
    return {"door_width": (width, width_unit or height_unit), "door_height": (height, height_unit or width_unit)}


def _axles(text: str, spec: str) -> dict[str, Measure]:
    if not (parts := re.fullmatch(r"([^@+]+)@([^@+]+)\+([^@+]+)@([^@+]+)", text)):
        raise InputError(f"In {spec!r}, write each axle's limit and place, as axles=10t@1.6m+19t@9.3m, or axles=none.")
    keys = {"front_most": "weight", "front_x": "length", "rear_most": "weight", "rear_x": "length"}
    pairs = zip(keys.items(), parts.groups(), strict=True)
    return {f"axles_{key}": measure_of(figure(part.strip()), kind, spec) for (key, kind), part in pairs}


def _outside(text: str, spec: str) -> dict[str, Measure]:
    if not (figures := three_figures(text)):
        raise InputError(f"In {spec!r}, write the outside sizes as outside=410x310x215mm.")
    return {f"outside_{edge}": measure_of(one, "length", spec) for edge, one in zip(EDGES, figures, strict=True)}


_PARTS = {"door": _door, "axles": _axles, "outside": _outside}


def _tariff(key: str, text: str, spec: str) -> dict[str, object]:
    """Carriers' divisors are in the thousands for cm and kg, and in the hundreds for inches and pounds."""
    value, _ = measure_of(figure(text), "number", spec)
    return {key: value} | ({"unit": "lb" if value < _LEAST_METRIC_DIVISOR else "kg"} if key == "divisor" else {})


def read_handling(spec: str, units: Units | None) -> Handling | bool:
    """`off`, `on`, or figures such as `reach=700mm,hand_weight=30kg`, in the problem's units."""
    if (word := spec.strip().lower()) in ("off", "on"):
        return word == "on"
    fields = {}
    for key, _, text in (entry.partition("=") for entry in re.split(r"[,;]\s*(?=[a-z][\w -]*=)", word)):
        if (key := re.sub("[ -]", "_", key.strip())) not in Handling.model_fields:
            raise InputError(
                f"In {spec!r}, there is no setting {key!r}. Choose off, or from {', '.join(Handling.model_fields)}."
            )
        kind = "weight" if key == "hand_weight" else "length"
        (value, unit), target = measure_of(figure(text.strip()), kind, spec), getattr(units, kind, None)
        if not (unit and target):
            raise InputError(f"In {spec!r}, {key} needs a unit of {kind}, and so does the cargo.")
        fields[key] = value * FACTORS[unit] / FACTORS[target]
    return Handling.from_dict(fields)


def measure_of(found: Figure | None, kind: str, spec: str) -> Measure:
    if found is None or (found.suffix and not (found.unit and kind_of(found.unit) == kind)):
        wanted = {"length": "a length such as 1800mm", "weight": "a weight such as 21600kg"}.get(kind, f"a {kind}")
        raise InputError(f"In {spec!r}, {wanted} is needed where something else stands.")
    value: Decimal | None = found.value(None)
    if value is None and found.unit in ("m", "t", "ft", "in"):
        value = min(found.by_point or 0, found.by_comma or 0)  # type: ignore[assignment]
    if value is None:
        raise InputError(
            f"In {spec!r}, a number could be {found.by_point} or {found.by_comma}. Do not group thousands."
        )
    return value, found.unit


def _from_document(document: Mapping[str, Any], units: Units | None) -> Equipment:
    fields = dict(document)
    if "preset" in fields:
        base = parse_spec(str(fields.pop("preset")))
        return _overridden(base, ((key, str(value)) for key, value in fields.items()), base.name)
    if (own := fields.pop("units", None)) is not None:
        units = Units.from_dict(own)
    sizes = "x".join(str(fields.get(edge)) for edge in EDGES)
    return Equipment.of(Container.from_dict({"name": sizes, "count": None, **fields}), units)


def _from_file(content: bytes, filename: str, units: str | None) -> list[Equipment]:
    if not filename.lower().endswith(".json"):
        return read_container_table(content, filename, units)
    document, stated = parse_json(content, filename), None
    if isinstance(document, dict) and "containers" in document:
        stated = Units.from_dict(document["units"]) if document.get("units") else None
        document = document["containers"]
    entries = [document] if isinstance(document, dict) else document
    if not (entries and isinstance(entries, list) and all(isinstance(entry, dict | str) for entry in entries)):
        raise InputError(f"{filename} must hold a list of containers, each an object or a SPEC.")
    return [parse_spec(entry) if isinstance(entry, str) else _from_document(entry, stated) for entry in entries]
