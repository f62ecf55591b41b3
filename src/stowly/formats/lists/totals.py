"""A reading beside the totals that its list states."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import accumulate, chain

from stowly.core.amounts import figure
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.counts import Count, Level
from stowly.formats.lists.grid import Row
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table, by_row
from stowly.formats.lists.weights import Weighing
from stowly.formats.lists.words import heading, is_number

_LABELLED = re.compile(r"([^\d]+?)(\d[\d.,' ]*\d|\d) ?([^\W\d]*)")
_Figures = Mapping[Row, Decimal | int | None]


def rounding_slack(table: Table, row: Row, index: int | None, value: Decimal) -> Decimal:
    """How far rounding to the digits shown can have moved `value`, which is a multiple of the cell."""
    found = figure(table.text(row, index))
    written = table.value(row, index, found) if found else None
    return value / written * Decimal(1).scaleb(int(written.as_tuple().exponent)) / 2 if written else Decimal(0)


def total_objections(weighing: Weighing) -> Iterator[str]:
    """A total under a column is the sum of that column, or of what the lines make of it."""
    count = weighing.count
    table, body = count.table, count.body
    if not body.totals or weighing.faults:
        return
    made: dict[int | None, _Figures] = {weighing.column: weighing.lines[0], count.fields.get("pieces"): {}}
    made[count.fields.get("quantity")] = count.lots.counts
    for index in (index for index in made if index is not None):
        sums = [_running(body, _cells(count, index)), _running(body, made[index])]
        for row, above, stated in _stated(count, index):
            if not any(_adds_up(body, above, stated, _slack(table, row, index, stated), one) for one in sums):
                unit = " kg" if index == weighing.column and table.units_seen["weight"] else ""
                ours = sums[bool(made[index])][-1].normalize()
                yield f"{table.holds(row, index)} as a total, but all the lines add up to {ours:,f}{unit}."
    yield from _package_objections(count)


def _package_objections(count: Count) -> Iterator[str]:
    """Such as "Total cartons: 83", in whichever cells it stands."""
    running = _running(count.body, count.lots.counts)
    for row, above in count.body.totals:
        words = [cell for cell in row.cells if cell and not is_number(cell)]
        text = " ".join(words) if any(map(str.isdigit, "".join(words))) else " ".join(row.cells)
        numbers, meaning = re.findall(r"\d[\d.,]*\d|\d", text), heading(re.sub(r"\d", "", text))
        of_packages = meaning.has("package") and not meaning.unknown and not meaning.has("weight", "volume", "piece")
        same_kind = Level.of(meaning) == count.level or not meaning.has("carton", "pallet")
        stated = len(numbers) == 1 and numbers[0].isdecimal() and of_packages and same_kind
        if stated and not _adds_up(count.body, above, Decimal(numbers[0]), Decimal(0), running):
            yield f"The lines add up to {running[above] or running[-1]:,} packages, unlike {row}."


def total_proofs(weighing: Weighing) -> Iterator[str]:
    """The places that state the weight which this reading gives."""
    count = weighing.count
    table, body = count.table, count.body
    running = _running(body, weighing.lines[0])
    for index in table.weighing if body.totals else ():
        for row, above, stated in _stated(count, index):
            adds_up = _adds_up(body, above, stated, _slack(table, row, index, stated), running)
            if adds_up and not (running == _running(body, _cells(count, index)) and _is_blind_sum(weighing, row)):
                yield f"total in row {row.number}"
    for row in [*table.block.titles[-30:], *body.skipped[-10:], *(row for row, _ in body.totals[-10:])]:
        if any(abs(stated - running[-1]) <= stated / 200 for stated in _weights_in_words(weighing, row)):
            yield f"total in row {row.number}"


def _is_blind_sum(weighing: Weighing, row: Row) -> bool:
    """People also add up a column of single weights. A gross total is declared, and lines' weights are multiples."""
    table = weighing.count.table
    declared = table.meaning(weighing.column).has("gross", "total")
    return is_number(table.text(row, "height")) or not (declared or divides_evenly(weighing.count, weighing.column, 1))


def divides_evenly(count: Count, index: int | None, more_places: int = 0) -> bool:
    """Whether each line's packages divide its figure, to the digits shown and as many more."""
    digits = {row: "".join(filter(str.isdecimal, count.table.text(row, index)))[:30] for row in count.lots.counts}
    return all(int(digits[row] or 0) * 10**more_places % (boxes or 1) == 0 for row, boxes in count.lots.counts.items())


def _weights_in_words(weighing: Weighing, row: Row) -> Iterator[Decimal]:
    """Such as "Gross weight: 75 kg"."""
    own = None if weighing.column is None else weighing.count.table.unit_of(weighing.column)
    for label, number, suffix in _LABELLED.findall(" | ".join(filter(None, row.cells))[:300]):
        meaning, found = heading(label), figure(f"{number} {suffix}")
        if found and meaning.has("weight", "gross") and not meaning.has("max", "tare", "volume", "other", "each"):
            unit = found.unit or meaning.weight_unit or own or "kg"
            values = {found.by_point, found.by_comma} if kind_of(unit) == "weight" else ()
            yield from (value * FACTORS[unit] for value in values if value)


def _read(table: Table, index: int, rows: list[Row]) -> _Figures:
    return by_row(lambda row: (table.measure if index in table.weighing else table.whole)(row, index), rows)[0]


def _cells(count: Count, index: int) -> _Figures:
    """The column's own figures, by the line that each belongs to."""
    groups = {row: [row, *count.body.contents.get(row, ())] for row in count.body.cargo}
    cells = _read(count.table, index, [row for rows in groups.values() for row in rows if index not in row.merged])
    return {line: sum(cells.get(row) or 0 for row in rows) for line, rows in groups.items()}


def _stated(count: Count, index: int) -> list[tuple[Row, int, Decimal]]:
    """A totals row is free-form, so a cell that cannot be read there is passed over."""
    table, totals = count.table, count.body.totals
    cells = _read(table, index, [row for row, _ in totals if not _is_of_something_else(row, index in table.weighing)])
    return [(row, above, Decimal(stated)) for row, above in totals if (stated := cells.get(row))]


def _is_of_something_else(row: Row, weighed: bool) -> bool:
    """The figure after "Total weight" is no count, whichever column it happens to stand in."""
    filled = list(filter(None, row.cells))
    if len(filled) > 3 or sum(map(is_number, filled)) != 1:
        return False
    label = heading(filled[0])
    if weighed:
        return label.has("volume", "net", "package", "piece") and not label.has("gross")
    return label.has("weight", "volume", "gross", "net", "package", "piece") or bool(label.weight_unit)


def _slack(table: Table, row: Row, index: int, stated: Decimal) -> Decimal:
    return stated / 100 + rounding_slack(table, row, index, stated) if index in table.weighing else Decimal(0)


def _running(body: Body, figures: _Figures) -> list[Decimal]:
    return list(accumulate((Decimal(figures.get(row) or 0) for row in body.cargo), initial=Decimal(0)))


def _adds_up(body: Body, above: int, stated: Decimal, slack: Decimal, running: list[Decimal]) -> bool:
    """A total may be of the rows back to any heading or earlier total or, if it stands first, of those after it."""
    at = bisect_left(body.breaks, above)
    near = body.breaks[max(at - 1, 0) : at + 4]  # First, because a long list may have thousands of subtotals.
    return any(abs(abs(running[above] - running[place]) - stated) <= slack for place in chain(near, body.breaks))
