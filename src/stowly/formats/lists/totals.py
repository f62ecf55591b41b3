"""A reading beside the totals that its list states."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, chain
from typing import NamedTuple

from stowly.core.amounts import figure
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.counts import Count
from stowly.formats.lists.grid import Row
from stowly.formats.lists.weights import Weighing
from stowly.formats.lists.words import Heading, heading, is_number

_LABELLED = re.compile(r"([^\d]+?)(\d[\d.,' ]*\d|\d) ?([^\W\d]*)")
_TOLERANCES = {"packages": Decimal(0), "kg": Decimal("0.01"), "m3": Decimal("0.4")}
_NOT_THE_GROSS = ("max", "tare", "volume", "other", "each", "net", "per", "package", "piece", "unit", "container")
_Figures = Mapping[Row, Decimal | int | None]


class _Total(NamedTuple):
    row: Row
    column: int | None  # The one that it may be the plain sum of.
    unit: str
    values: list[Decimal]  # Two, if the decimal mark is open.
    rounding: Decimal = Decimal(0)


def unmet_totals(way: Weighing) -> Iterator[tuple[str, int | None]]:
    """What is wrong with each, and the column whose plain sum it is, if any."""
    count = way.count
    if way.faults or not (totals := [*_under_columns(way), *_in_words(way)]):
        return
    volumes = {row: count.volume(row, count.packages.get(row, 0)) for row in count.sizes}
    figures: dict[str, _Figures] = {"packages": count.packages, "kg": replace(way, tare=None).weights, "m3": volumes}
    lines = {unit: _running(count, one) for unit, one in figures.items()}
    cells = {index: _running(count, _cells(count, index)) for index in {total.column for total in totals}}
    for total in totals:
        if not _adds_up(count, total, lines[total.unit]):
            cause = f"The lines add up to {float(lines[total.unit][-1]):,.7g} {total.unit}, unlike {total.row}."
            yield cause, total.column if _adds_up(count, total, cells[total.column]) else None


def _under_columns(way: Weighing) -> Iterator[_Total]:
    count, table = way.count, way.count.table
    units = {index: "packages" for name, index in count.fields.items() if "per" not in name}
    units |= {
        index: "kg"
        for index in table.weighing
        if any(way.weights.values()) and replace(way, column=index).grade == way.grade
    }
    if "volume" in table.fields and table.units_seen["length"]:
        units[table.fields["volume"]] = "m3"
    rows = [row for row in count.body.totals if not _is_a_sentence(row)]
    for index, unit in units.items():
        for row, value in table.amounts(index, rows).items():
            yield _Total(row, index, unit, [value], table.rounding(row, index, value) * (unit != "packages"))


def _in_words(way: Weighing) -> Iterator[_Total]:
    """Such as "Gross weight: 75 kg", above or below the table, or "Total 83 cartons"."""
    count, table, own = way.count, way.count.table, way.column
    for row in [*table.block.titles[-30:], *count.body.skipped[-10:], *list(count.body.totals)[-10:]]:
        for label, number, suffix in _labelled(row):
            counted, found = heading(suffix) if suffix else label, figure(f"{number} {suffix}")
            same_kind = counted.level == count.meaning.level or not counted.has("carton", "pallet")
            if counted.has("package") and not (counted.unknown or counted.has("weight", "volume", "piece", "gross")):
                if row in count.body.totals and number.isdecimal() and same_kind:
                    yield _Total(row, None, "packages", [Decimal(number)])
            elif found and label.has("weight", "gross") and not label.has(*_NOT_THE_GROSS) and own is not None:
                unit = found.unit or label.weight_unit or table.unit_of(own) or "kg"
                values = [value * FACTORS[unit] for value in (found.by_point, found.by_comma) if value]
                if values and kind_of(unit) == "weight" and not table.meanings[own].has("net"):
                    yield _Total(row, own, "kg", values)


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


def _cells(count: Count, index: int | None) -> _Figures:
    """The column's own figures, by the line that each belongs to."""
    if index is None:
        return {}
    groups = {row: [row, *count.body.contents.get(row, ())] for row in count.body.cargo}
    cells = count.table.amounts(index, [row for rows in groups.values() for row in rows if index not in row.merged])
    return {line: sum(cells.get(row) or 0 for row in rows) for line, rows in groups.items()}


def _running(count: Count, figures: _Figures) -> list[Decimal]:
    return list(accumulate((Decimal(figures.get(row) or 0) for row in count.body.cargo), initial=Decimal(0)))


def _adds_up(count: Count, total: _Total, running: list[Decimal]) -> bool:
    """A total may be of the rows back to any heading or earlier total or, if it stands first, of those after it."""
    breaks, above = count.body.breaks, count.body.totals.get(total.row, 0)
    at = bisect_left(breaks, above)
    near = breaks[max(at - 1, 0) : at + 4]  # First, because a long list may have thousands of subtotals.
    sums = chain(running[-1:], (abs(running[above] - running[place]) for place in chain(near, breaks)))
    tolerance = _TOLERANCES[total.unit]
    return any(abs(ours - one) <= one * tolerance + total.rounding for ours in sums for one in total.values)
