"""From a list's lines to items with names of their own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from stowly.cargo import Item, Units
from stowly.core import limits
from stowly.core.errors import InputError
from stowly.formats.lists.answers import read_lines
from stowly.formats.lists.lines import Line
from stowly.formats.lists.options import Columns, read_options
from stowly.formats.lists.questions import Column, ListError

_FAULTS_SHOWN = 5
_LONGEST_NAME = 400


@dataclass(frozen=True)
class ListReading:
    """The cargo in mm and kg or, where the list has no unit, in its own numbers."""

    items: tuple[Item, ...]
    rules: tuple[dict[str, Any], ...]
    units: Units | None
    notes: list[str]
    columns: tuple[Column, ...]
    written_in: Mapping[str, set[str]]  # By kind: the units that the file itself uses.
    bare: Mapping[str, str]  # By kind: the first cell without a unit.


def read_list(
    content: bytes, filename: str, units: str | None = None, columns: Columns = None, units_needed: Iterable[str] = ()
) -> ListReading:
    """`units_needed` are the kinds, "length" and "weight", whose unit is asked for if the list states none."""
    options = replace(read_options(units, columns), units_needed=frozenset(units_needed))
    read = read_lines(content, filename, options, most_rows=limits.MAX_BOXES)
    try:
        items, rules = items_of(read.lines)
    except ListError as error:
        error.columns = read.columns
        raise
    stated = {kind: unit for kind, unit in (("length", "mm"), ("weight", "kg")) if read.units[kind]}
    return ListReading(
        items, rules, Units.from_dict(stated) if stated else None, read.notes, read.columns, read.units, read.bare
    )


def items_of(lines: Sequence[Line]) -> tuple[tuple[Item, ...], tuple[dict[str, Any], ...]]:
    """The items, and the rules that say what no field of an item can."""
    if faults := [line.fault for line in lines if line.fault]:
        shown = faults[:_FAULTS_SHOWN]
        more = [f"{len(faults) - len(shown)} more rows have faults."] if len(faults) > len(shown) else []
        raise ListError("\n".join([*map(str, shown), *more]))
    merged = _merge_repeats([line for line in lines if line.item["quantity"]])
    if not merged:
        raise ListError("The list has no line with sizes and a quantity above zero, so there is nothing to pack.")
    limits.require_at_most(len(merged), limits.MAX_ITEMS, "different lines in one list")
    items, rules = [], []
    for line, name in zip(merged, _own_names(merged), strict=True):
        fields = {**line.item, "name": name}
        if fields.pop("open"):
            fields["quantity"] = None
        if layers := fields.pop("max_layers"):
            rules.append({"rule": "max_layers", "items": {"names": [name]}, "most": layers})
        if fields.pop("on_floor"):
            rules.append({"rule": "on_floor", "items": {"names": [name]}, "hard": True})
        try:
            items.append(Item.from_dict(fields))
        except InputError as error:
            raise ListError(f"Row {line.row}: {error}") from None
    return tuple(items), tuple(rules)


def _identity(line: Line) -> tuple[Any, ...]:
    return tuple({**line.item, "quantity": 0, "attributes": tuple(line.item["attributes"].items())}.items())


def distinct_lines(lines: Sequence[Line]) -> list[Line]:
    """One package of each different item."""
    sound = {_identity(line): line for line in reversed(lines) if not line.fault}
    return [replace(line, item={**line.item, "quantity": 1}) for line in reversed(sound.values())]


def with_own_names(lines: Sequence[Line]) -> list[Line]:
    """The lines, named so that the same name is the same item throughout."""
    distinct = distinct_lines(lines)
    names = dict(zip(map(_identity, distinct), _own_names(distinct), strict=True))
    return [line if line.fault else replace(line, item={**line.item, "name": names[_identity(line)]}) for line in lines]


def _merge_repeats(lines: list[Line]) -> list[Line]:
    """Lines that differ in nothing but their quantity are one item."""
    merged: dict[object, Line] = {}
    names = Counter(line.item["name"] for line in lines)
    for line in lines:
        key = _identity(line) if names[line.item["name"]] > 1 else line.item["name"]
        if first := merged.get(key):
            line = replace(first, item={**first.item, "quantity": first.item["quantity"] + line.item["quantity"]})
        merged[key] = line
    return list(merged.values())


def _own_names(lines: list[Line]) -> list[str]:
    """Lines that share a name are told apart by the first column that does so, or else by their rows."""
    sharing = defaultdict(list)
    for index, line in enumerate(lines):
        sharing[line.item["name"][:_LONGEST_NAME] or f"Row {line.row}"].append(index)
    names = [""] * len(lines)
    taken = set(sharing)
    for name, indices in sharing.items():
        if len(indices) == 1:
            names[indices[0]] = name
            continue
        attributes = [lines[index].item["attributes"] for index in indices]
        columns = ([one.get(key) for one in attributes] for key in attributes[0])
        telling = (c for c in columns if all(isinstance(v, str) and len(v) < 40 for v in c) and len(set(c)) == len(c))
        for index, mark in zip(indices, next(telling, [f"row {lines[i].row}" for i in indices]), strict=True):
            own, copy = f"{name} ({mark})", 1
            while own in taken:
                own = f"{name} ({mark}, {(copy := copy + 1)})"
            taken.add(own)
            names[index] = own
    return names
