"""One line's sizes, count and weight, checked against the line's other cells."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal

from stowly.cargo.problem import Size
from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.core.units import FACTORS
from stowly.formats.lists.columns import says_each
from stowly.formats.lists.grid import Row
from stowly.formats.lists.numbering import PACKAGE_RANGE, numbered_count, package_numbers
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import ListError, Table, ask

Count = Callable[[Row], int]

IGNORE_TOTALS = {"if the lines are right": {"totals": "ignore"}}
_HEAVIEST = Decimal("1e-4")  # In kg per cubic mm: four times the densest metal.
_WIDEST = 10_000  # In mm.
_MILLIGRAM = Decimal("1e-6")
_CUBIC_FOOT, _CUBIC_METRE = FACTORS["ft"] ** 3, FACTORS["m"] ** 3


@dataclass(frozen=True)
class Amounts:
    size: Size
    count: int
    weight: Decimal | None

    @property
    def volume(self) -> Decimal:
        return self.size[0] * self.size[1] * self.size[2]


def stated_volume(table: Table, row: Row) -> Decimal | None:
    found = figure(table.text(row, "volume"))
    if found is None or not (value := table.value(row, "volume", found)):
        return None
    return value * (_CUBIC_FOOT if "ft" in fold(table.headers[table.fields["volume"]]) else _CUBIC_METRE)


def rounding_slack(table: Table, row: Row, field: str, value: Decimal) -> Decimal:
    """How far rounding to the digits shown can have moved `value`, which is the cell in other units."""
    found = table.figure(row, field)
    written = table.value(row, field, found) if found else None
    return value / written * Decimal(1).scaleb(int(written.as_tuple().exponent)) / 2 if written else Decimal(0)


def read_amounts(table: Table, row: Row, count_of: Count, inside: list[Row]) -> Amounts:
    size, count = size_of(table, row), count_of(row)
    each, total = (_weight(table, row, field, inside) for field in ("weight", "total_weight"))
    checked = table.options.settings.get("totals") != "ignore"
    if each and total and count and abs(each * count - total) > _weight_slack(table, row, each, total, count):
        pieces = table.whole(row, "pieces") or table.whole(row, "pieces_per_package")
        if pieces and not table.meaning("weight").has("package"):
            each = None  # The weight of one piece, not of one package.
        elif checked:
            raise ask(
                f"{table.holds(row, 'total_weight')}, which is not {count} times the "
                f"{table.text(row, 'weight')} under {table.label(table.fields['weight'])}. Correct the line.",
                {
                    "to go by the weight of each": {"weight": table.reference(table.fields["weight"])},
                    "to go by the total": {"total_weight": table.reference(table.fields["total_weight"])},
                },
            )
    weight = each if each is not None or total is None or not count else total / count
    amounts = Amounts(size, count, weight and _to_milligrams(weight))
    if checked and count:
        _check_line(table, row, amounts)
    return amounts


def _to_milligrams(weight: Decimal) -> Decimal:
    fine = weight < 10**15 and int(weight.as_tuple().exponent) < -6
    return weight.quantize(_MILLIGRAM, ROUND_DOWN).normalize() if fine else weight


def with_tare(table: Table, row: Row, amounts: Amounts) -> Decimal | None:
    """The tare is of one package or of the whole line, as the weight beside it is."""
    if amounts.weight is None or not amounts.count or not (tare := table.measure(row, "tare")):
        return amounts.weight
    return _to_milligrams(amounts.weight + (tare if "weight" in table.fields else tare / amounts.count))


def _weight(table: Table, row: Row, field: str, inside: list[Row]) -> Decimal | None:
    weight = table.measure(row, field)
    if (
        weight
        and table.fields[field] in row.merged
        and (field == "total_weight" or not says_each(table.meaning(field)))
    ):
        raise ListError(f"{table.where(row, field)} is merged over several lines. Give each line its own weight.")
    for other in inside:
        more = None if table.fields.get(field) in other.merged else table.measure(other, field)
        if more and more != weight and field == "total_weight":
            weight = (weight or 0) + more
        elif more and (more != weight or not table.text(other, "package_numbers")):
            raise ListError(
                f"{table.holds(other, field)}, but that row is inside the packages of row {row.number}. "
                "Give their whole weight once, or give the row its own sizes and quantity."
            )
    return weight


def _weight_slack(table: Table, row: Row, each: Decimal, total: Decimal, count: int) -> Decimal:
    return (
        total / 50
        + count * min(rounding_slack(table, row, "weight", each), each / 10)
        + rounding_slack(table, row, "total_weight", total)
    )


def _check_line(table: Table, row: Row, amounts: Amounts) -> None:
    # Shops' catalogues give flat things a token thickness, so a batch is spared this.
    in_units = "order" not in table.fields and all(table.units_seen.values())
    if in_units and amounts.weight and amounts.weight > _HEAVIEST * amounts.volume * amounts.count:
        raise ask(f"Row {row.number} would weigh many times more than solid lead. Check its units.", IGNORE_TOTALS)
    if table.units_seen["length"] and sorted(amounts.size)[1] > _WIDEST and "order" not in table.fields:
        raise ask(f"Row {row.number} would be over 10 m both long and wide or high. Check its units.", IGNORE_TOTALS)
    if (
        "package_numbers" in table.fields
        and PACKAGE_RANGE.fullmatch(package_numbers(table, row))
        and tried(lambda r: numbered_count(table, r), row) not in (None, amounts.count)
    ):
        raise ask(f"{table.holds(row, 'package_numbers')}, but the line has {amounts.count} packages.", IGNORE_TOTALS)
    volume = (
        stated_volume(table, row)
        if table.units_seen["length"] and table.fields.get("volume") not in row.merged
        else None
    )
    if volume:
        slack = 2 * rounding_slack(table, row, "volume", volume)
        if all(
            not ours * 2 / 3 - slack <= volume <= ours * 3 / 2 + slack
            for ours in (amounts.volume, amounts.volume * amounts.count)
        ):
            raise ask(
                f"{table.holds(row, 'volume')}, but the line's sizes and quantity give "
                f"{amounts.volume * amounts.count / _CUBIC_METRE:.4g} m3. Check them and their unit.",
                IGNORE_TOTALS,
            )


def tried(read: Count, row: Row) -> int | None:
    try:
        return read(row)
    except ListError:
        return None
