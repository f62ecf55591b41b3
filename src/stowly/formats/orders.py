"""A packing list split into orders, each a problem of its own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from stowly.cargo import Container, Pallet, Problem, Units
from stowly.cargo.problem import Handling
from stowly.core.errors import InputError
from stowly.core.files import PathLike
from stowly.formats.containers import read_equipment, read_handling
from stowly.formats.lists import ListError
from stowly.formats.lists.answers import read_lines
from stowly.formats.lists.lines import Line
from stowly.formats.lists.options import Columns, read_options, with_setting
from stowly.formats.lists.reading import distinct_lines, items_of, with_own_names
from stowly.formats.problems import Containers, list_fittings, read_source, units_needed


@dataclass(frozen=True)
class Order:
    name: str
    lines: Sequence[Line]

    @property
    def box_count(self) -> int:
        return sum(line.item.get("quantity", 0) for line in self.lines)


@dataclass(frozen=True)
class Fittings:
    """What the problems of all orders share."""

    containers: tuple[Container, ...]
    pallets: tuple[Pallet, ...] | None
    units: Units | None
    shown_in: Units | None
    min_support: float | None
    handling: Handling | bool | None

    def problem(self, lines: Sequence[Line]) -> Problem:
        items, rules = items_of(lines)
        return Problem.from_dict({**vars(self), "items": items, "rules": rules})


@dataclass(frozen=True)
class Orders:
    orders: list[Order]
    fittings: Fittings
    notes: list[str]

    def catalogue(self) -> Problem:
        """One of every item in any order, to read sentences against."""
        return self.fittings.problem(distinct_lines([line for order in self.orders for line in order.lines]))


def read_orders(
    source: PathLike | tuple[bytes, str],
    by: str,
    containers: Containers,
    units: str | None = None,
    columns: Columns = None,
    min_support: float | None = None,
    handling: str | None = None,
    shared_names: bool = False,
    pallets: Containers = (),
) -> Orders:
    """An order's rows need not be neighbours. With `shared_names`, a name means the same item in every order."""
    equipment, decks = read_equipment(containers, units), read_equipment(pallets, units)
    if not (equipment or decks):
        raise InputError("Say what to pack the orders into, with --containers FILE or a SPEC such as 400x300x200mm.")
    if by.strip().lower() in ("", "none"):
        raise InputError("--by needs the column that tells the orders apart: its header, letter or number.")
    content, filename, sheet = read_source(source)
    options = read_options(units, with_setting(with_setting(columns, "sheet", sheet), "order", by))
    read = read_lines(content, filename, replace(options, units_needed=units_needed([*equipment, *decks])))
    grouped: dict[str, list[Line]] = defaultdict(list)
    previous = ""
    for line in with_own_names(read.lines) if shared_names else read.lines:
        if line.order:
            grouped[previous := line.order].append(line)
            continue
        # Reports often name an order on its first row only, so the order above may be incomplete without this row.
        fault = ListError(f"Row {line.row} has no {by}. It may belong to the order above it: give every row its order.")
        grouped[previous or f"row {line.row}"].append(Line(line.row, previous, {}, fault))
    if not grouped:
        raise InputError(f"{filename} has no line with sizes, so there is nothing to pack.")
    stock = list_fittings(equipment, decks, options, read.units, read.bare)
    fittings = Fittings(
        **stock, min_support=min_support, handling=read_handling(handling, stock["units"]) if handling else None
    )
    # A fault of the containers, such as a cost for only some, is not one of each order.
    Problem.from_dict({**vars(fittings), "items": [{"name": "any", "length": 1, "width": 1, "height": 1}]})
    return Orders([Order(name, lines) for name, lines in grouped.items()], fittings, read.notes)
