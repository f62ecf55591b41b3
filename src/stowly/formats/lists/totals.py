"""A reading beside the totals that its list states."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, chain

from stowly.core.amounts import figure
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.counts import Count, Level
from stowly.formats.lists.grid import Row
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table, by_row
from stowly.formats.lists.weights import Weighing
from stowly.formats.lists.words import Heading, heading, is_number

_LABELLED = re.compile(r"([^\d]+?)(\d[\d.,' ]*\d|\d) ?([^\W\d]*)")
_Figures = Mapping[Row, Decimal | int | None]


def rounding_slack(table: Table, row: Row, index: int | None, value: Decimal) -> Decimal:
    """How far rounding to the digits shown can have moved `value`, which is a multiple of the cell."""
    found = figure(table.text(row, index))
    written = table.value(row, index, found) if found else None
    return value / written * Decimal(1).scaleb(int(written.as_tuple().exponent)) / 2 if written else Decimal(0)


def _totals_under(count: Count, index: int, lines: _Figures) -> Iterator[tuple[Row, bool, bool]]:
    """Each total under a column, with whether it is the sum of `lines`, and whether of the column's own cells."""
    table, body, weighed = count.table, count.body, index in count.table.weighing
    # A totals row is free-form, so a cell that cannot be read there is passed over.
    cells = _read(table, index, [row for row, _ in body.totals if not _is_of_something_else(row, weighed)])
    sums = [_running(body, one) for one in (lines, _cells(count, index))] if any(cells.values()) else []
    for row, above in body.totals:
        if stated := Decimal(cells.get(row) or 0):
            slack = stated / 100 + rounding_slack(table, row, index, stated) if weighed else Decimal(0)
            yield row, _adds_up(body, above, stated, slack, sums[0]), _adds_up(body, above, stated, slack, sums[1])


def total_objections(weighing: Weighing) -> Iterator[str]:
    """A total under a column is the sum of that column, or of what the lines make of it."""
    count, table = weighing.count, weighing.count.table
    if weighing.faults:
        return
    made: dict[int | None, _Figures] = {weighing.column: weighing.lines[0], count.fields.get("pieces"): {}}
    numbered = (index for index in table.counters("numbers", "labels") if index == count.column or not count.fields)
    made |= dict.fromkeys([count.fields.get("quantity"), *numbered], count.lots.counts)
    for index in (index for index in made if index is not None):
        for row in (row for row, *sums in _totals_under(count, index, made[index]) if not any(sums)):
            unit = " kg" if index == weighing.column and table.units_seen["weight"] else ""
            ours = _running(count.body, made[index] or _cells(count, index))[-1].normalize()
            yield f"{table.holds(row, index)} as a total, but all the lines add up to {ours:,f}{unit}."
    yield from _package_objections(count)
    gross = weighing.column is not None and not table.meanings[weighing.column].has("net")
    for row, label, agrees in _totals_in_words(weighing) if gross else ():
        of_all = not label.has("net", "per", "package", "piece", "unit", "container")
        if of_all and not agrees and row not in total_proofs(weighing):
            yield f"The lines do not add up to the weight in {row}."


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


def total_proofs(weighing: Weighing) -> Iterator[Row]:
    """The rows that state the weight which this reading gives."""
    count, table = weighing.count, weighing.count.table
    for index in table.weighing if count.body.totals else ():
        # People also add up single weights. But a gross total is declared, and lines' weights are multiples.
        meant = table.meanings[index].has("gross", "total") or divides_evenly(count, weighing.column, 1)
        for row, of_lines, of_cells in _totals_under(count, index, weighing.lines[0]):
            if of_lines and (not of_cells or (meant and not is_number(table.text(row, "height")))):
                yield row
    yield from (row for row, _, agrees in _totals_in_words(weighing) if agrees)


def summed_weights(weighing: Weighing) -> str:
    """People add up single weights, so such a total refutes nothing. But only another total excuses it."""
    table, index = weighing.count.table, weighing.column
    if index is not None and weighing.count.body.totals and weighing.basis not in table.forced:
        for row, of_lines, _ in _totals_under(weighing.count, index, replace(weighing, tare=None).lines[0]):
            if not (of_lines or is_number(table.text(row, "height"))):  # A row that sums the heights states nothing.
                cause = f"{table.holds(row, index)} as a total, as if the column gave the weights of whole lines."
                return "" if any(total_proofs(weighing)) else cause
    return ""


def divides_evenly(count: Count, index: int | None, more_places: int = 0) -> bool:
    """Whether each line's packages divide its figure, to the digits shown and as many more."""
    digits = {row: "".join(filter(str.isdecimal, count.table.text(row, index)))[:30] for row in count.lots.counts}
    return all(int(digits[row] or 0) * 10**more_places % (boxes or 1) == 0 for row, boxes in count.lots.counts.items())


def _totals_in_words(weighing: Weighing) -> Iterator[tuple[Row, Heading, bool]]:
    """Such as "Gross weight: 75 kg", each with its label and whether the lines come to it."""
    table, body = weighing.count.table, weighing.count.body
    own = None if weighing.column is None else table.unit_of(weighing.column)
    whole = sum(weight or 0 for weight in weighing.lines[0].values())
    for row in [*table.block.titles[-30:], *body.skipped[-10:], *(row for row, _ in body.totals[-10:])]:
        for text, number, suffix in _LABELLED.findall(" | ".join(filter(None, row.cells))[:300]):
            label, found = heading(text.strip(" |:").rpartition("|")[2]), figure(f"{number} {suffix}")
            if found and label.has("weight", "gross") and not label.has("max", "tare", "volume", "other", "each"):
                unit = found.unit or label.weight_unit or own or "kg"
                values = [value * FACTORS[unit] for value in (found.by_point, found.by_comma) if value]
                if values and kind_of(unit) == "weight":
                    yield row, label, any(abs(stated - whole) <= stated / 200 for stated in values)


def _read(table: Table, index: int, rows: list[Row]) -> _Figures:
    return by_row(lambda row: (table.measure if index in table.weighing else table.whole)(row, index), rows)[0]


def _cells(count: Count, index: int) -> _Figures:
    """The column's own figures, by the line that each belongs to."""
    groups = {row: [row, *count.body.contents.get(row, ())] for row in count.body.cargo}
    cells = _read(count.table, index, [row for rows in groups.values() for row in rows if index not in row.merged])
    return {line: sum(cells.get(row) or 0 for row in rows) for line, rows in groups.items()}


def _is_of_something_else(row: Row, weighed: bool) -> bool:
    """The figure after "Total weight" is no count, whichever column it happens to stand in."""
    filled = list(filter(None, row.cells))
    if len(filled) > 3 or sum(map(is_number, filled)) != 1:
        return False
    label = heading(filled[0])
    if weighed:
        return label.has("volume", "net", "package", "piece") and not label.has("gross")
    return label.has("weight", "volume", "gross", "net", "package", "piece") or bool(label.weight_unit)


def _running(body: Body, figures: _Figures) -> list[Decimal]:
    return list(accumulate((Decimal(figures.get(row) or 0) for row in body.cargo), initial=Decimal(0)))


def _adds_up(body: Body, above: int, stated: Decimal, slack: Decimal, running: list[Decimal]) -> bool:
    """A total may be of the rows back to any heading or earlier total or, if it stands first, of those after it."""
    at = bisect_left(body.breaks, above)
    near = body.breaks[max(at - 1, 0) : at + 4]  # First, because a long list may have thousands of subtotals.
    return any(abs(abs(running[above] - running[place]) - stated) <= slack for place in chain(near, body.breaks))
