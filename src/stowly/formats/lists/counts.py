"""Which of a list's counts is the number of packages."""

import math
from contextlib import suppress
from decimal import Decimal

from stowly.core.amounts import figure
from stowly.formats.lists.amounts import Amounts, Count, stated_volume, tried
from stowly.formats.lists.doubts import rises_by_one
from stowly.formats.lists.grid import Row
from stowly.formats.lists.layout import is_labelled_total
from stowly.formats.lists.numbering import PACKAGE_RANGE, numbered_count, package_numbers, refuse_labels_as_ranges
from stowly.formats.lists.pallets import settle_pallets
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import ListError, Table, ask
from stowly.formats.lists.words import CELL_WORDS, heading, spaced

_ROWS_WEIGHED_UP = 500
_LAST_ROWS = 8
_LONG_ODDS = 100
_PACK_SIZES = frozenset({1, 2, 3, 4, 5, 8, 16, 25, 32, *range(6, 300, 6), *range(10, 1001, 10)})


def choose_count(table: Table, rows: list[Row]) -> Count:
    """Packing lists count both packages and the pieces in them, and "Qty" may be either."""
    fields = table.fields
    rows = rows[:_ROWS_WEIGHED_UP]
    if "quantity" in table.forced:
        return _reader(table, "quantity") if "quantity" in fields else lambda row: 1
    if "quantity" in fields and not table.forced & {"pieces", "package_numbers"} and settle_pallets(table, rows):
        return _reader(table, "quantity") if "quantity" in fields else lambda row: 1
    if table.meaning("quantity").has("package"):
        _refuse_other_package(table)
        _refuse_pack_size(table, rows)
        return _reader(table, "quantity")
    readings: list[tuple[str, Count]] = []
    if "package_numbers" in fields:
        readings.append(("package_numbers", lambda row: numbered_count(table, row)))
        if "package_numbers" in table.forced or any(PACKAGE_RANGE.search(package_numbers(table, r)) for r in rows):
            refuse_labels_as_ranges(table, rows)
            return readings[0][1]
    pieces = "pieces" if "pieces" in fields else "quantity"
    if "pieces_per_package" in fields and pieces in fields:
        readings.append(("pieces", lambda row: _filled(table, row, pieces)))
        if "pieces" in table.forced:
            return readings[-1][1]
    elif "pieces" in fields:
        readings.append(("pieces as packages", _reader(table, "pieces")))
    if "quantity" in fields and not (pieces == "quantity" and _fills_packages(table, rows)):
        readings.append(("quantity", _reader(table, "quantity")))
    if len(readings) == 1 and readings[0][0] == "pieces as packages":
        _refuse_pieces_in_cartons(table, rows, readings[0][1], "pieces")
        table.fields["quantity"] = table.fields.pop("pieces")
        return _reader(table, "quantity")
    if [name for name, _ in readings] == ["quantity"] and _is_in_pieces(table):
        _refuse_pieces_in_cartons(table, rows, readings[0][1], "quantity")
    if len(readings) < 2:
        return readings[0][1] if readings else lambda row: 1

    outcomes = {name: tuple(tried(read, row) for row in rows) for name, read in readings}
    possible = [(name, read) for name, read in readings if any(outcomes[name])] or readings[:1]
    if len({outcomes[name] for name, _ in possible}) > 1:
        possible = [(name, read) for name, read in possible if _is_borne_out(table, rows, outcomes[name])] or possible
    if len({outcomes[name] for name, _ in possible}) == 1 or _numbers_each_carton(table, rows, possible[0][0]):
        return possible[0][1]
    choices = {}
    for name, _ in possible:
        key, column = {"pieces": ("pieces", pieces), "pieces as packages": ("quantity", "pieces")}.get(
            name, (name, name)
        )
        choices[f"{sum(filter(None, outcomes[name])):,} packages"] = {key: table.reference(fields[column])}
    raise ask("It is not clear which column counts packages and which the pieces inside them.", choices)


def _fills_packages(table: Table, rows: list[Row]) -> bool:
    """Whether "Qty" is a multiple of the pieces in a package on too many lines to be a count of packages."""
    if "pieces_per_package" not in table.fields:
        return False
    counts, sizes = (
        [tried(_reader(table, field), row) for row in rows] for field in ("quantity", "pieces_per_package")
    )
    if _is_borne_out(table, rows, tuple(counts)):
        return False
    even = all(count and size and count % size == 0 for count, size in zip(counts, sizes, strict=True))
    return even and math.prod(filter(None, sizes)) >= (2 if table.meaning("quantity").has("total") else _LONG_ODDS)


def _numbers_each_carton(table: Table, rows: list[Row], reading: str) -> bool:
    """On a shipper's list, carton 1 is one carton. Elsewhere "Box 1" may be a kind of box, with its quantity."""
    numbered = table.meaning("package_numbers")
    if reading != "package_numbers" or not numbered.has("carton") or numbered.has("code"):
        return False
    shippers = table.meaning("weight").has("gross") and "total_weight" not in table.fields
    return (
        shippers
        and rises_by_one(numbers := [package_numbers(table, row) for row in rows])
        and len(set(numbers)) == len(rows) > 2
    )


def _refuse_pack_size(table: Table, rows: list[Row]) -> None:
    """Beside the pieces, "Case qty" or "Packing" may be how many go in one case."""
    index = table.fields["quantity"]
    words = set(spaced(table.headers[index]).split())
    vague = words <= CELL_WORDS["pack_size"] and not words <= {"box", "carton", "ctn"}
    if not vague or "pieces_per_package" in table.fields:
        return
    if any(is_labelled_total(row) and row.cell(index) for row in table.block.rows[-_LAST_ROWS:]):
        return  # Nobody adds up pack sizes.
    counts = tuple(tried(_reader(table, "quantity"), row) for row in rows)
    labelled = any(heading(found.suffix).has("package") for cell in table.samples[index] if (found := figure(cell)))
    numbered = "package_numbers" in table.fields and any(PACKAGE_RANGE.search(package_numbers(table, r)) for r in rows)
    if (
        labelled
        or numbered
        or not set(counts) <= _PACK_SIZES
        or set(counts) == {1}
        or _is_borne_out(table, rows, counts)
    ):
        return
    for other, header in enumerate(table.headers):
        if (
            other == index
            or not heading(header).has("count", "piece", "unit")
            or heading(header).has("package", "weight", "cost")
        ):
            continue
        pieces = [found.roughly if (found := figure(row.cell(other))) else 0 for row in rows]
        pairs = list(zip(pieces, filter(None, counts), strict=True))
        if all(whole and whole % count == 0 for whole, count in pairs) and any(whole > count for whole, count in pairs):
            column = table.reference(index)
            raise ask(
                f"{table.label(index)} may be the number of packages, or the pieces in one.",
                {
                    "it counts the packages": {"quantity": column},
                    "it is the pieces in each": {"pieces": table.reference(other), "pieces_per_package": column},
                },
            )


def _refuse_other_package(table: Table) -> None:
    counted, sized = table.meaning("quantity"), table.meaning("sizes" if "sizes" in table.fields else "length")
    if sized.has("package") and counted.has("pallet") != sized.has("pallet"):
        index = table.fields["quantity"]
        raise ask(
            f"{table.label(index)} counts another kind of package than the sizes describe.",
            {"if they are the same": {"quantity": table.reference(index)}},
        )


def _is_in_pieces(table: Table) -> bool:
    """Whether the quantities' own unit, in their cells or in the next column, is the piece."""
    index = table.fields["quantity"]
    units = [found.suffix for cell in table.samples[index] if (found := figure(cell))]
    if index + 1 < len(table.headers) and heading(table.headers[index + 1]).only("unit"):
        units += table.samples[index + 1]
    return any(heading(unit).concepts in (("piece",), ("each",)) for unit in units)


def _refuse_pieces_in_cartons(table: Table, rows: list[Row], count_of: Count, field: str) -> None:
    """In freight a piece is a package, but beside the sizes of a master carton it is what is inside."""
    sized = table.meaning("sizes" if "sizes" in table.fields else "length")
    counts = tuple(tried(count_of, row) for row in rows)
    of_cartons = sized.has("carton", "pallet") or table.meaning("weight").has("carton")
    if of_cartons and set(counts) != {1} and not _is_borne_out(table, rows, counts):
        index = table.fields[field]
        raise ask(
            f"{table.label(index)} counts pieces, but the sizes or weights are of cartons, and no column counts those.",
            {"if each piece is one carton": {"quantity": table.reference(index)}},
        )


def _reader(table: Table, field: str) -> Count:
    def read(row: Row) -> int:
        if (count := table.whole(row, field)) is None:
            raise ListError(f"{table.holds(row, field)}. Give the quantity, or 0 to leave the line out.")
        if table.fields[field] in row.merged:
            raise ListError(f"{table.where(row, field)} is merged over lines of different sizes. Give each its own.")
        return count

    return read


def _filled(table: Table, row: Row, pieces: str) -> int:
    """A last package that is only part full takes as much room as the others."""
    if not (each := table.whole(row, "pieces_per_package")):
        raise ListError(f"{table.holds(row, 'pieces_per_package')}, so the packages cannot be counted.")
    return -(-_reader(table, pieces)(row) // each)


def _is_borne_out(table: Table, rows: list[Row], counts: tuple[int | None, ...]) -> bool:
    """Whether the lines' own total weights or volumes come out with these counts."""
    verdicts = []
    for row, count in zip(rows, counts, strict=True):
        with suppress(ListError):
            each, total = table.measure(row, "weight"), table.measure(row, "total_weight")
            volume, one = stated_volume(table, row), Amounts(size_of(table, row), 1, None).volume
            if (
                count
                and volume
                and table.units_seen["length"]
                and (table.meaning("volume").has("total") or volume > 3 * one / 2)
            ):
                verdicts.append(abs(volume / (one * count) - 1) < Decimal("0.15"))
            elif count and each and total:
                verdicts.append(abs(total / (each * count) - 1) < Decimal("0.03"))
    return bool(verdicts) and all(verdicts)
