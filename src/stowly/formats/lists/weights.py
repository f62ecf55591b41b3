"""What a weight column means where its header leaves that open, judged by the other columns and by physics."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from stowly.core.amounts import Figure, figure
from stowly.core.units import FACTORS
from stowly.formats.lists.amounts import Amounts, Count, tried
from stowly.formats.lists.basis import doubt_weight, is_open, settle_basis
from stowly.formats.lists.columns import says_each
from stowly.formats.lists.grid import Row
from stowly.formats.lists.rows import Body
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import ListError, Table, ask, mostly
from stowly.formats.lists.words import heading

_AIR, _FOAM, _DENSEST = map(Decimal, ("1.2e-9", "2.5e-8", "23e-6"))  # In kg per cubic mm.
_ROWS_WEIGHED_UP = 500


def settle_weights(table: Table, body: Body, count_of: Count) -> None:
    counts = {row: count for row in body.cargo[:_ROWS_WEIGHED_UP] if (count := tried(count_of, row))}
    if is_open(table) and _is_a_multiple_of_another(table, counts):
        table.fields["total_weight"] = table.fields.pop("weight")
    if len(marks := set(_marks_by_density(table, counts))) == 1:
        table.mark_by_physics = marks.pop()
    _refuse_lesser_weight(table, counts)
    if is_open(table):
        settle_basis(table, body, count_of)


def _is_greater(table: Table, index: int, counts: dict[Row, int]) -> bool:
    """On every line, and not merely because it is the net weight of the whole line."""
    lines = [(_rough(row.cell(index)), _rough(table.text(row, "weight")), count) for row, count in counts.items()]
    of_lines = all(0.6 * own * count <= other <= 1.02 * own * count for other, own, count in lines)
    return all(other > own for other, own, _ in lines) and not of_lines


def _refuse_lesser_weight(table: Table, counts: dict[Row, int]) -> None:
    """Beside a greater weight, "Packing weight" may be only the tare, and "Weight" that of the bare goods."""
    own = table.meaning("weight")
    if "weight" not in table.fields or own.has("gross", "per") or "weight" in table.forced or "tare" in table.fields:
        return
    for index, header in enumerate(table.headers):
        other = heading(header)
        if (
            index not in table.fields.values()
            and (other.has("weight", "net") and other.weight_unit == own.weight_unit)
            and not other.has("total", "other", "volume", "size", "max", "pallet", "stack", "top")
            and _is_greater(table, index, counts)
        ):
            light = table.reference(table.fields["weight"])
            raise ask(
                f"{table.label(table.fields['weight'])} is less than {table.label(index)} on every line.",
                {
                    "it is the whole package": {"weight": light},
                    "it is the packaging alone": {"weight": table.reference(index), "tare": light},
                    "the other is the whole package": {"weight": table.reference(index)},
                },
            )


def _is_a_multiple_of_another(table: Table, counts: dict[Row, int]) -> bool:
    """As "Gross weight" is beside "Unit weight" or "Total net": the line's goods, and perhaps some packaging."""
    several = {row: count for row, count in counts.items() if count > 1}
    for index, header in enumerate(table.headers):
        other = heading(header)
        if index != table.fields["weight"] and other.has("weight", "net") and not other.has("tare", "load"):
            of_line = other.has("total") and not says_each(other)
            pairs = [
                (_rough(row.cell(index)) * (1 if of_line else count), _rough(table.text(row, "weight")))
                for row, count in several.items()
            ]
            if pairs and all(0 < 0.98 * whole <= stated < 1.5 * whole for whole, stated in pairs):
                return True
    return False


def _rough(cell: str) -> float:
    found = figure(cell)
    return found.roughly if found else 0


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


def refuse_weight_of_something_else(table: Table, lines: list[Amounts]) -> None:
    if "weight" not in table.fields or "weight" in table.forced or "total_weight" in table.fields:
        return
    meaning, counted, label = table.meaning("weight"), table.meaning("quantity"), table.label(table.fields["weight"])
    holds_pieces = "pieces_per_package" in table.fields or {"pieces", "quantity"} <= table.fields.keys()
    light = all(table.units_seen.values()) and mostly(lines, lambda line: (line.weight or 0) < _FOAM * line.volume)
    of_a_piece = meaning.has("piece", "product") or (light and not meaning.has("gross"))
    if holds_pieces and of_a_piece and not meaning.has("package"):
        raise doubt_weight(table, f"{label} seems to be of one piece, but a package's gross weight is needed.")
    if meaning.has("package") and counted.has("package") and meaning.has("pallet") != counted.has("pallet"):
        raise doubt_weight(table, f"{label} is of another kind of package than the list counts.")
