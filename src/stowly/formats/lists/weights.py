"""What a weight column means where its header leaves that open, judged by the other columns and by physics."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from stowly.formats.lists.amounts import Amounts, Count, tried
from stowly.formats.lists.columns import says_each
from stowly.formats.lists.figures import Figure, figure
from stowly.formats.lists.grid import Row
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import FACTORS, ListError, Table, ask
from stowly.formats.lists.words import heading

# In kg per cubic mm. Few packages are denser than stone.
_AIR, _STONE, _STEEL, _DENSEST = map(Decimal, ("1.2e-9", "2.5e-6", "8e-6", "23e-6"))
_ROWS_WEIGHED_UP = 500


def settle_weights(table: Table, rows: list[Row], count_of: Count) -> None:
    counts = {row: count for row in rows[:_ROWS_WEIGHED_UP] if (count := tried(count_of, row))}
    if _is_open(table) and _is_a_multiple_of_another(table, counts):
        table.fields["total_weight"] = table.fields.pop("weight")
    if len(marks := set(_marks_by_density(table, counts))) == 1:
        table.mark_by_physics = marks.pop()


def _is_open(table: Table) -> bool:
    """Whether the weight's header says neither "each" nor "total", and nothing else settles it."""
    bare = "weight" in table.fields and not says_each(table.meaning("weight"))
    return bare and "weight" not in table.forced and "total_weight" not in table.fields


def _is_a_multiple_of_another(table: Table, counts: dict[Row, int]) -> bool:
    """As "Gross weight" is beside "Unit weight": the count times that, and perhaps some packaging."""
    several = {row: count for row, count in counts.items() if count > 1}
    for index, header in enumerate(table.headers):
        if (
            index != table.fields["weight"]
            and heading(header).has("weight")
            and not heading(header).has("tare", "load")
        ):
            pairs = [
                (_rough(row.cell(index)) * count, _rough(table.text(row, "weight"))) for row, count in several.items()
            ]
            if pairs and all(0 < 0.98 * whole <= stated < 1.5 * whole for whole, stated in pairs):
                return True
    return False


def _rough(cell: str) -> float:
    found = figure(cell)
    return float((found and (found.value(None) or found.value("point"))) or 0)


def _marks_by_density(table: Table, counts: dict[Row, int]) -> Iterator[str]:
    """5.289 kg in a shoe box is not five tonnes, and 1.250 kg in a large crate is not lighter than air."""
    for field in table.fields.keys() & {"weight", "total_weight"}:
        for row, count in counts.items():
            found = figure(table.text(row, field))
            if found and found.ambiguous and (unit := found.unit or table.unit_of(field)):
                with suppress(ListError):
                    volume = Amounts(size_of(table, row), count, None).volume
                    if table.units_seen["length"]:
                        least = volume * (count if field == "total_weight" else 1)
                        most = volume * (1 if says_each(table.meaning(field)) else count)
                        yield from _sole_possible(found, _AIR * least / FACTORS[unit], _DENSEST * most / FACTORS[unit])


def _sole_possible(found: Figure, least: Decimal, most: Decimal) -> list[str]:
    possible = [mark for mark in ("point", "comma") if least < (found.value(mark) or 0) < most]
    return possible if len(possible) == 1 else []


def doubt_weight(table: Table, cause: str) -> ListError:
    column = table.reference(table.fields["weight"])
    return ask(cause, {"it is of one package": {"weight": column}, "it is of the whole line": {"total_weight": column}})


def check_weight_basis(table: Table, lines: list[Amounts]) -> bool:
    """A bare "Weight" is of one package, unless the list suggests otherwise. True if the totals still could."""
    if "weight" not in table.fields or "weight" in table.forced or "total_weight" in table.fields:
        return False
    meaning, counted, label = table.meaning("weight"), table.meaning("quantity"), table.label(table.fields["weight"])
    holds_pieces = "pieces_per_package" in table.fields or {"pieces", "quantity"} <= table.fields.keys()
    if holds_pieces and meaning.has("piece", "product") and not meaning.has("package"):
        raise doubt_weight(table, f"{label} seems to be of one piece, but a package's gross weight is needed.")
    if meaning.has("package") and counted.has("package") and meaning.has("pallet") != counted.has("pallet"):
        raise doubt_weight(table, f"{label} is of another kind of package than the list counts.")
    densities = [(line.weight / line.volume, line.count) for line in lines if line.count > 1 and line.weight]
    if not densities or not _is_open(table):
        return False
    if all(table.units_seen.values()) and all(density / count < _STEEL for density, count in densities):
        if any(density > _DENSEST for density, _ in densities):
            raise doubt_weight(table, f"As the weight of one package, {label} makes some denser than any metal.")
        own_name = re.fullmatch(r"weight(_\w+)?", table.headers[table.fields["weight"]])  # As in Stowly's documents.
        if not own_name and 2 * sum(density > _STONE for density, _ in densities) > len(densities):
            raise doubt_weight(table, f"As the weight of one package, {label} makes most denser than stone.")
    return True
