"""Which of a list's counts is the number of packages."""

from contextlib import suppress
from decimal import Decimal

from stowly.formats.lists.amounts import Amounts, Count, numbered_count, package_numbers, stated_volume, tried
from stowly.formats.lists.columns import PACKAGE_RANGE
from stowly.formats.lists.figures import figure
from stowly.formats.lists.grid import Row
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import ListError, Table, ask
from stowly.formats.lists.words import heading

_ROWS_WEIGHED_UP = 500


def choose_count(table: Table, rows: list[Row]) -> Count:
    """Packing lists count both packages and the pieces in them, and "Qty" may be either."""
    fields = table.fields
    if "quantity" in table.forced or table.meaning("quantity").has("package"):
        _refuse_other_package(table)
        return _reader(table, "quantity") if "quantity" in fields else lambda row: 1
    rows = rows[:_ROWS_WEIGHED_UP]
    readings: list[tuple[str, Count]] = []
    if "package_numbers" in fields:
        readings.append(("package_numbers", lambda row: numbered_count(table, row)))
        if "package_numbers" in table.forced or any(PACKAGE_RANGE.search(package_numbers(table, r)) for r in rows):
            return readings[0][1]
    pieces = "pieces" if "pieces" in fields else "quantity"
    if "pieces_per_package" in fields and pieces in fields:
        readings.append(("pieces", lambda row: _filled(table, row, pieces)))
        if "pieces" in table.forced:
            return readings[-1][1]
    elif "pieces" in fields:
        readings.append(("pieces as packages", _reader(table, "pieces")))
    if "quantity" in fields:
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
    if len({outcomes[name] for name, _ in possible}) == 1:
        return possible[0][1]
    choices = {}
    for name, _ in possible:
        key, column = {"pieces": ("pieces", pieces), "pieces as packages": ("quantity", "pieces")}.get(
            name, (name, name)
        )
        choices[f"{sum(filter(None, outcomes[name])):,} packages"] = {key: table.reference(fields[column])}
    raise ask("It is not clear which column counts packages and which the pieces inside them.", choices)


def _refuse_other_package(table: Table) -> None:
    counted, sized = table.meaning("quantity"), table.meaning("sizes" if "sizes" in table.fields else "length")
    if "quantity" not in table.forced and sized.has("package") and counted.has("pallet") != sized.has("pallet"):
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
    if sized.has("carton", "pallet") and set(counts) != {1} and not _is_borne_out(table, rows, counts):
        index = table.fields[field]
        raise ask(
            f"{table.label(index)} counts pieces, but the sizes are of cartons, and nothing says how many there are.",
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
