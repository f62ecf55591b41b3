"""What a weight column means where its header leaves that open, judged by the other columns and by physics."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from stowly.formats.lists.amounts import Amounts, Count, tried
from stowly.formats.lists.columns import says_each
from stowly.formats.lists.figures import Figure, figure
from stowly.formats.lists.grid import Row
from stowly.formats.lists.rows import Body
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import FACTORS, ListError, Table, ask, mostly
from stowly.formats.lists.words import heading

_LONG_ODDS = 50
# In kg per cubic mm. Few packages are denser than stone.
_AIR, _FOAM, _WATER, _STONE, _STEEL, _DENSEST = map(Decimal, ("1.2e-9", "2.5e-8", "1e-6", "2.5e-6", "8e-6", "23e-6"))
_ROWS_WEIGHED_UP = 500


def settle_weights(table: Table, body: Body, count_of: Count) -> None:
    counts = {row: count for row in body.cargo[:_ROWS_WEIGHED_UP] if (count := tried(count_of, row))}
    if _is_open(table) and _is_a_multiple_of_another(table, counts):
        table.fields["total_weight"] = table.fields.pop("weight")
    if len(marks := set(_marks_by_density(table, counts))) == 1:
        table.mark_by_physics = marks.pop()
    if _is_open(table) and _is_summed_as_line_weights(table, body, counts):
        table.fields["total_weight"] = table.fields.pop("weight")
    _refuse_lesser_weight(table, counts)


def _is_summed_as_line_weights(table: Table, body: Body, counts: dict[Row, int]) -> bool:
    """A total that is the column's plain sum says so, if the weights themselves do too."""
    if not body.totals or len(counts) < len(body.cargo):
        return False
    with suppress(ListError):
        lines = [Amounts(size_of(table, row), count, table.measure(row, "weight")) for row, count in counts.items()]
        plain = sum(line.weight or 0 for line in lines)
        weighed = sum((line.weight or 0) * line.count for line in lines)
        stated = table.measure(body.totals[-1][0], "weight")
        if stated and abs(stated - plain) <= plain / 200 and weighed > plain * Decimal("1.1"):
            return _sign_of_line_weights(table, lines) is not None
    return False


def _sign_of_line_weights(table: Table, lines: list[Amounts]) -> str | None:
    """Why a bare "Weight" looks as if it were of whole lines."""
    several = [(line.weight, line.count, line.volume) for line in lines if line.count > 1 and line.weight]
    if not several:
        return None
    if any(remark.has("weight") and remark.has("total") and not says_each(remark) for remark in table.remarks):
        return "goes against the list's own remark"
    densities = [(weight / volume, count) for weight, count, volume in several if all(table.units_seen.values())]
    if not all(density / count < _STEEL for density, count in densities):
        return None
    densest = max((density for density, _ in densities), default=0)
    if densest > _DENSEST:
        return "makes some denser than any metal"
    if re.fullmatch(r"weight(_\w+)?", table.headers[table.fields["weight"]]):  # As in Stowly's documents.
        return None
    if densest > _STEEL:
        return "makes some denser than steel"
    if 2 * sum(density > _STONE for density, _ in densities) > len(densities):
        return "makes most denser than stone"
    # Any decimal divides by twos and fives, but only one in seven does by 7.
    unit = FACTORS.get(table.unit_of("weight") or "kg", 1)
    if all(weight / unit * 1000 % count == 0 for weight, count, _ in several):
        odds = math.prod(count // math.gcd(count, 1000) for _, count, _ in several[:_ROWS_WEIGHED_UP])
        if odds >= _LONG_ODDS or (odds > 1 and densest > _WATER) or densest > _STONE:
            return "is an exact multiple of the quantity on every line"
    if len(densities) > 2 and densest > _WATER:
        as_each, as_line = ([density / count**power for density, count in densities] for power in (0, 1))
        if max(as_line) / min(as_line) < (max(as_each) / min(as_each)).sqrt():
            return "rises and falls with the quantity"
    return None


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


def doubt_weight(table: Table, cause: str) -> ListError:
    column = table.reference(table.fields["weight"])
    return ask(cause, {"it is of one package": {"weight": column}, "it is of the whole line": {"total_weight": column}})


def check_weight_basis(table: Table, lines: list[Amounts]) -> bool:
    """A bare "Weight" is of one package, unless the list suggests otherwise. True if the totals still could."""
    if "weight" not in table.fields or "weight" in table.forced or "total_weight" in table.fields:
        return False
    meaning, counted, label = table.meaning("weight"), table.meaning("quantity"), table.label(table.fields["weight"])
    holds_pieces = "pieces_per_package" in table.fields or {"pieces", "quantity"} <= table.fields.keys()
    light = all(table.units_seen.values()) and mostly(lines, lambda line: (line.weight or 0) < _FOAM * line.volume)
    of_a_piece = meaning.has("piece", "product") or (light and not meaning.has("gross"))
    if holds_pieces and of_a_piece and not meaning.has("package"):
        raise doubt_weight(table, f"{label} seems to be of one piece, but a package's gross weight is needed.")
    if meaning.has("package") and counted.has("package") and meaning.has("pallet") != counted.has("pallet"):
        raise doubt_weight(table, f"{label} is of another kind of package than the list counts.")
    if not _is_open(table) or not any(line.count > 1 and line.weight for line in lines):
        return False
    if sign := _sign_of_line_weights(table, lines):
        raise doubt_weight(table, f"{label} may be of each whole line: as the weight of one package, it {sign}.")
    return True
