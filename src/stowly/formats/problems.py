"""A problem from whatever the user has: a packing list, a JSON document or an OR-Library file."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stowly.cargo import Container, Item, Pallet, Problem, Units
from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes
from stowly.formats.containers import ContainerSource, read_equipment, to_containers
from stowly.formats.equipment import Equipment, Scale
from stowly.formats.lists import Column, ListError, read_list
from stowly.formats.lists.options import Columns, Options, read_options, with_setting
from stowly.formats.or_library import is_or_library, read_or_library

Containers = Iterable[ContainerSource] | ContainerSource

_IMPERIAL = {
    "length": ("in", "ft"),
    "weight": ("lb", "oz"),
}  # A list in these gives a plan that is worded in the first.
_KINDS = {"length": "mm", "weight": "kg"}
_NO_CONTAINER = "Say what to load it into, such as --container 20ft or --container 1200x800x1800mm."
_STAND_IN = {"name": "none", "length": 1, "width": 1, "height": 1}


@dataclass(frozen=True)
class ProblemReading:
    problem: Problem
    notes: list[str]
    columns: tuple[Column, ...] = ()


def read_problem(
    source: PathLike | tuple[bytes, str],
    containers: Containers = (),
    units: str | None = None,
    columns: Columns = None,
    pallets: Containers = (),
) -> ProblemReading:
    """`source` is a path, which may end in #SHEET or #INSTANCE, or a file's content and name."""
    content, filename, part = read_source(source)
    options, equipment, decks = (
        read_options(units, columns),
        read_equipment(containers, units),
        read_equipment(pallets, units),
    )
    if filename.lower().endswith(".json") or re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"', content[:1000]):
        if options.columns or part:
            raise InputError(f"{filename} is a problem document, so it has no columns or sheets to choose from.")
        return ProblemReading(problem_from_document(parse_json(content, filename), equipment, units, decks), [])
    if is_or_library(content):
        problem = read_or_library(content, filename, part or options.settings.get("instance"))
        return ProblemReading(with_containers(problem, equipment, units, decks), [])

    cargo = read_list(
        content, filename, units, with_setting(columns, "sheet", part), units_needed([*equipment, *decks])
    )
    try:
        if not (equipment or decks):
            raise InputError(f"{filename} lists cargo only. {_NO_CONTAINER}")
        fittings = list_fittings(equipment, decks, options, cargo.written_in, cargo.bare)
        problem = Problem.from_dict({**fittings, "items": cargo.items, "rules": cargo.rules})
    except InputError as error:
        raise ListError(str(error), columns=cargo.columns) from None
    return ProblemReading(problem, cargo.notes, cargo.columns)


def read_source(source: PathLike | tuple[bytes, str]) -> tuple[bytes, str, str | None]:
    """The content, the file's name, and the sheet or instance chosen after a #."""
    if isinstance(source, tuple):
        return *source, None
    path, mark, part = os.fspath(source).rpartition("#")
    if mark and not os.path.exists(source) and os.path.isfile(path):
        return read_bytes(path), Path(path).name, part
    return read_bytes(source), Path(source).name, None


def list_fittings(
    equipment: Sequence[Equipment],
    decks: Sequence[Equipment],
    options: Options,
    written_in: Mapping[str, set[str]],
    bare: Mapping[str, str],
) -> dict[str, Any]:
    """A problem's fields for the units of a list's items, and for the containers and pallets in those."""
    target = {kind: unit if written_in[kind] else None for kind, unit in _KINDS.items()}
    if "weight" not in bare and _weighs([*equipment, *decks]):
        target["weight"] = "kg"  # Nothing is weighed, so no weight can be misread.
    # A figure without a unit could be in the list's own or in the plan's, unless they are one and the same.
    plain = {
        kind: options.units.get(kind) or (unit if written_in[kind] <= {unit} else None) for kind, unit in _KINDS.items()
    }
    imperial = {kind: units[0] for kind, units in _IMPERIAL.items() if set() < written_in[kind] <= set(units)}
    shown_in = Units.from_dict(imperial) if imperial else None
    return _fittings(equipment, decks, Scale(target, plain, bare, places=9)) | {"shown_in": shown_in}


def _fittings(equipment: Sequence[Equipment], decks: Sequence[Equipment], scale: Scale) -> dict[str, Any]:
    return {
        "units": Units.from_dict(scale.target) if any(scale.target.values()) else None,
        "containers": to_containers(equipment, scale, Container),
        "pallets": to_containers(decks, scale, Pallet) or None,
    }


def _weighs(equipment: Sequence[Equipment]) -> bool:
    return (
        _has_unit(equipment, "max_weight")
        or _has_unit(equipment, "tare")
        or any(one.others.get("tariff") for one in equipment)
    )


def units_needed(equipment: Sequence[Equipment]) -> frozenset[str]:
    """The kinds in which these containers have units, so that the cargo needs them too."""
    keys = {"length": "length", "weight": "max_weight"}
    return frozenset(kind for kind, key in keys.items() if _has_unit(equipment, key))


def _has_unit(equipment: Sequence[Equipment], key: str) -> bool:
    return any(one.measures[key][1] for one in equipment if key in one.measures)


def problem_from_document(
    document: Any, containers: Containers = (), units: str | None = None, pallets: Containers = ()
) -> Problem:
    """A problem document, which may leave its containers out if `containers` gives them."""
    equipment, decks = read_equipment(containers, units), read_equipment(pallets, units)
    if (
        not isinstance(document, Mapping)
        or document.get("containers")
        or document.get("pallets")
        or "items" not in document
    ):
        return with_containers(Problem.from_dict(document), equipment, units, decks)
    if not (equipment or decks):
        raise InputError(f"The problem has no containers. {_NO_CONTAINER}")
    problem = Problem.from_dict({**document, "containers": [_STAND_IN]})
    return with_containers(problem.model_copy(update={"containers": ()}), equipment, units, decks)


def with_containers(
    problem: Problem, containers: Containers, units: str | None = None, pallets: Containers = ()
) -> Problem:
    """The problem with these containers or pallets in place of its own. `units` names those that it lacks."""
    equipment, decks, given = (
        read_equipment(containers, units),
        read_equipment(pallets, units),
        read_options(units, None),
    )
    own = problem.units or Units()
    target = {"length": own.length or given.units.get("length"), "weight": own.weight or given.units.get("weight")}
    if not (equipment or decks or units):
        return problem
    if any(item.weight or item.max_load for item in problem.items):
        target["weight"] = target["weight"] or (None if own.length else given.usual_weight_unit)
    elif _weighs([*equipment, *decks]):
        target["weight"] = target["weight"] or "kg"
    bare = {kind: given.units.get(kind) or unit for kind, unit in target.items()}
    unitless = {"length": "The problem gives its sizes", "weight": "The problem gives its weights"}
    scale = Scale(target, bare, unitless, _places(problem.items))
    changed = {field: value for field, value in _fittings(equipment, decks, scale).items() if value}
    return Problem.from_dict({**dict(problem), **changed})


def _places(items: Iterable[Item]) -> int:
    numbers = (number for item in items for number in (*item.size, item.weight) if number)
    return max(4, *(-int(number.normalize().as_tuple().exponent) for number in numbers))
