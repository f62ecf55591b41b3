"""A reading beside the totals that its list states."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, chain
from typing import NamedTuple

from stowly.core.amounts import figure
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.counts import Count, level
from stowly.formats.lists.grid import Row
from stowly.formats.lists.table import by_row
from stowly.formats.lists.weights import Weighing
from stowly.formats.lists.words import Heading, heading, is_number

_LABELLED = re.compile(r"([^\d]+?)(\d[\d.,' ]*\d|\d) ?([^\W\d]*)")
_TOLERANCES = {"packages": Decimal(0), "kg": Decimal("0.01"), "m3": Decimal("0.4")}
_NOT_THE_GROSS = ("max", "tare", "volume", "other", "each", "net", "per", "package", "piece", "unit", "container")
_Figures = Mapping[Row, Decimal | int | None]


class Total(NamedTuple):
    row: Row
    unit: str
    values: list[Decimal]  # Two, if the decimal mark is open.
    column: int | None  # The one that it stands under.


class Check(NamedTuple):
    total: Total
    agrees: bool
    plain_sum: bool  # Of the column's own cells, as if each were of a whole line.
    lines: Decimal

    def __str__(self) -> str:
        return f"The lines add up to {round(self.lines, 3).normalize():,f} {self.total.unit}, unlike {self.total.row}."


def check_totals(weighing: Weighing) -> Iterator[Check]:
    count, weights = weighing.count, replace(weighing, tare=None).weights if weighing.tare else weighing.weights
    if not (totals := [*_under_columns(weighing), *_in_words(weighing)]):
        return
    sizes = {row: math.prod(size, start=Decimal(1)) / 10**9 for row, size in count.sizes.items()}
    volumes = {row: volume * count.packages.get(row, 0) for row, volume in sizes.items()}
    lines = {
        "packages": _running(count, count.packages),
        "kg": _running(count, weights),
        "m3": _running(count, volumes),
    }
    cells = {
        index: _running(count, _cells(count, index)) for index in {one.column for one in totals} if index is not None
    }
    for total in totals:
        plain_sum = total.column is not None and _adds_up(count, total, cells[total.column])
        yield Check(total, _adds_up(count, total, lines[total.unit]), plain_sum, lines[total.unit][-1])


def _under_columns(weighing: Weighing) -> Iterator[Total]:
    count, table = weighing.count, weighing.count.table
    units = {index: "packages" for name, index in count.fields.items() if "per" not in name}
    units |= {index: "packages" for index in table.counters("labels") if not count.fields}
    units |= {index: "kg" for index in table.weighing if replace(weighing, column=index).grade == weighing.grade}
    if "volume" in table.fields and table.units_seen["length"]:
        units[table.fields["volume"]] = "m3"
    rows = [row for row in count.body.totals if not _is_a_sentence(row)]
    for index, unit in units.items():
        # A totals row is free-form, so a cell that cannot be read there is passed over.
        values = _amounts(count, index, rows) if unit != "kg" or weighing.column is not None else {}
        yield from (Total(row, unit, [Decimal(value)], index) for row, value in values.items() if value)


def _in_words(weighing: Weighing) -> Iterator[Total]:
    """Such as "Gross weight: 75 kg", above or below the table, or "Total 83 cartons"."""
    count, table, own = weighing.count, weighing.count.table, weighing.column
    for row in [*table.block.titles[-30:], *count.body.skipped[-10:], *list(count.body.totals)[-10:]]:
        for label, number, suffix in _labelled(row):
            counted, found = heading(suffix) if suffix else label, figure(f"{number} {suffix}")
            same_kind = level(counted) == level(count.meaning) or not counted.has("carton", "pallet")
            if counted.has("package") and not (counted.unknown or counted.has("weight", "volume", "piece", "gross")):
                if row in count.body.totals and number.isdecimal() and same_kind:
                    yield Total(row, "packages", [Decimal(number)], None)
            elif found and label.has("weight", "gross") and not label.has(*_NOT_THE_GROSS) and own is not None:
                unit = found.unit or label.weight_unit or table.unit_of(own) or "kg"
                values = [value * FACTORS[unit] for value in (found.by_point, found.by_comma) if value]
                if values and kind_of(unit) == "weight" and not table.meanings[own].has("net"):
                    yield Total(row, "kg", values, own if number in row.cell(own) else None)


def _labelled(row: Row) -> Iterator[tuple[Heading, str, str]]:
    """Each number with the words before it and the word after. In a row of figures, the headers label them."""
    words = [cell for cell in row.cells if cell and not is_number(cell)]
    cells = filter(None, row.cells) if _is_a_sentence(row) or 2 * len(words) >= row.filled else words
    for text, number, suffix in _LABELLED.findall(" | ".join(["", *cells])[:300]):
        yield heading(text.strip(" |:").rpartition("|")[2]), number, suffix


def _is_a_sentence(row: Row) -> bool:
    """The one figure after "Total weight" is what its label says, whichever column it happens to stand in."""
    filled = list(filter(None, row.cells))
    label = heading(filled[0])
    measured = label.has("weight", "volume", "gross", "net", "package", "piece") or label.weight_unit
    return bool(measured) and len(filled) <= 3 and sum(map(is_number, filled)) == 1


def _amounts(count: Count, index: int, rows: list[Row]) -> _Figures:
    return by_row(lambda row: count.table.amount(row, index), rows)[0]


def _cells(count: Count, index: int) -> _Figures:
    """The column's own figures, by the line that each belongs to."""
    groups = {row: [row, *count.body.contents.get(row, ())] for row in count.body.cargo}
    cells = _amounts(count, index, [row for rows in groups.values() for row in rows if index not in row.merged])
    return {line: sum(cells.get(row) or 0 for row in rows) for line, rows in groups.items()}


def _running(count: Count, figures: _Figures) -> list[Decimal]:
    return list(accumulate((Decimal(figures.get(row) or 0) for row in count.body.cargo), initial=Decimal(0)))


def _adds_up(count: Count, total: Total, running: list[Decimal]) -> bool:
    """A total may be of the rows back to any heading or earlier total or, if it stands first, of those after it."""
    breaks, above = count.body.breaks, count.body.totals.get(total.row, 0)
    at = bisect_left(breaks, above)
    near = breaks[max(at - 1, 0) : at + 4]  # First, because a long list may have thousands of subtotals.
    sums = chain(running[-1:], (abs(running[above] - running[place]) for place in chain(near, breaks)))
    rounding = 0 if total.unit == "packages" else count.table.rounding(total.row, total.column, total.values[0])
    return any(abs(ours - one) <= one * _TOLERANCES[total.unit] + rounding for ours in sums for one in total.values)
