"""Telling a table's lines of cargo from its totals, headings and footers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from math import isclose

from stowly.core.amounts import figure, three_figures
from stowly.core.text import fold
from stowly.formats.lists.grid import Row, some_rows
from stowly.formats.lists.layout import THREE_SIZES, is_labelled_total, says_total
from stowly.formats.lists.questions import ListError, Unclear
from stowly.formats.lists.sizes import SIZE_FIELDS
from stowly.formats.lists.table import Table
from stowly.formats.lists.words import CELL_WORDS, counts, heading, is_number, spaced

_COUNTS = ("packages", "either", "quantity", "pieces")
_OF_LABELS = ("weight", "volume", "size", "count", "other", "number")
_LAST_ROWS = 8
_EXAMPLES = ("e.g.", "example:", "z.b.")  # A template's own line.
_CLAUSE_END = re.compile(r" ?[,;:()] ?| [-–] ")
_LEAVE_OUT = {"Leave such rows out": {"unsized": "skip"}}
_UNSIZED = {
    "Such rows are packed in the line above": {"unsized": "inside"},
    "Such rows have the sizes of the line above": {"unsized": "repeat"},
    **_LEAVE_OUT,
}


@dataclass
class Body:
    cargo: list[Row] = field(default_factory=list)
    totals: dict[Row, int] = field(default_factory=dict)  # Each with the number of cargo rows above it.
    breaks: list[int] = field(default_factory=lambda: [0])  # Likewise for each heading, total and the end.
    contents: dict[Row, list[Row]] = field(default_factory=dict)  # Further goods inside a row's packages.
    sections: dict[Row, str] = field(default_factory=dict)
    faults: dict[Row, ListError] = field(default_factory=dict)
    skipped: list[Row] = field(default_factory=list)


def sort_rows(table: Table, rows: list[Row]) -> Body:
    sorter = _Sorter(table, rows[-_LAST_ROWS:])
    for row in rows:
        sorter.take(row)
    body = sorter.body
    body.faults = dict(_shifted(table, body.cargo)) | dict(_shared_counts(table, body.cargo))
    body.breaks = sorted({*body.breaks, *body.totals.values(), len(body.cargo)})
    return body


class _Sorter:
    """Takes the rows in order, since each may lean on the line above."""

    def __init__(self, table: Table, last_rows: list[Row]) -> None:
        self.body, self._table, self._section = Body(), table, ""
        self._sizes = [table.fields[name] for name in SIZE_FIELDS if name in table.fields]
        self._may_nest = bool(table.counters("packages", "either", "numbers"))
        self._is_size = _has_several if "sizes" in table.fields else _is_size
        self._may_be_sums = {
            row for row in last_rows if _is_unnamed(table, row) or not self._is_size(row.cell(self._sizes[0]))
        }

    def take(self, row: Row) -> None:
        table, body, sizes = self._table, self.body, self._sizes
        given = list(map(self._is_size, map(row.cell, sizes)))
        sized = any(given) and (all(given[:3]) or not _is_label(next(filter(None, row.cells))))
        # A spreadsheet's AutoSum adds up the sizes too.
        if _is_total(table, row, any(given)) or (sized and row in self._may_be_sums and _is_a_sum(row, body, sizes)):
            body.totals[row] = len(body.cargo)
        elif body.cargo and (self._may_nest or row.merged) and _is_inside(table, row, body.cargo[-1], sizes):
            body.contents.setdefault(body.cargo[-1], []).append(row)
        elif sized:
            self._add_cargo(row)
        elif not (_lacks_sizes(table, row) and self._take_unsized(row)):
            self._pass_over(row)

    def _add_cargo(self, row: Row) -> None:
        self.body.cargo.append(row)
        if self._section:
            self.body.sections[row] = self._section

    def _take_unsized(self, row: Row) -> bool:
        """False if the user leaves such rows out. In a batch it is cargo, so that it refuses only its own order."""
        table, body, choice = self._table, self.body, self._table.options.settings.get("unsized")
        if "order" in table.fields:
            self._add_cargo(row)
        elif (row in self._may_be_sums or not choice) and _is_a_sum(row, body, _amounts(table, row)):
            body.totals[row] = len(body.cargo)
        elif body.cargo and choice == "inside":
            body.contents.setdefault(body.cargo[-1], []).append(row)
        elif body.cargo and choice == "repeat":
            blank = [index for index in [*self._sizes, *table.weighing] if not row.cell(index)]
            cells = [(body.cargo[-1] if index in blank else row).cell(index) for index in range(len(table.headers))]
            self._add_cargo(replace(row, cells=cells))
        elif choice == "skip":
            return False
        else:
            cause = f"{table.holds(row, self._sizes[0])}, so there may be cargo in {row} that has no sizes."
            raise Unclear(f"{cause} Put them in the columns if so.", _UNSIZED if body.cargo else _LEAVE_OUT)
        return True

    def _pass_over(self, row: Row) -> None:
        """Bare figures are a total, and a short text is a heading."""
        body = self.body
        if _amounts(self._table, row) and all(map(is_number, filter(None, row.cells))):
            body.totals[row] = len(body.cargo)
        elif any(map(spaced, row.cells)):
            body.skipped.append(row)
            body.breaks.append(len(body.cargo))
            self._section = " ".join(filter(None, row.cells)) if row.filled <= 2 else self._section


def _shifted(table: Table, rows: list[Row]) -> Iterator[tuple[Row, ListError]]:
    """In delimited text, a separator in a cell without quotes moves the cells after it."""
    headers = table.block.headers
    usual = max([len(headers), *(width for width, _ in Counter(len(row.cells) for row in rows).most_common(1))])
    for row in rows if any(headers) and not table.block.sheet else ():
        if len(row.cells) > usual or any(row.cells[len(headers) :]):
            fix = "Put quotes round text that holds the separator"
            yield row, ListError(f"There are more cells in {row} than in the header. {fix}.")


def _shared_counts(table: Table, cargo: list[Row]) -> Iterator[tuple[Row, ListError]]:
    """Three cartons, merged over three lines of sizes, may be one of each."""
    for index in table.counters("packages", "either"):
        for merged, run in groupby(cargo, key=lambda row: index in row.merged):
            if merged and (rows := list(run))[0].cell(index) == str(len(rows) + 1):
                cell = table.holds(rows[0], index)
                yield rows[0], ListError(f"{cell}, merged over as many lines. Give each its own number.")


def going_rows(table: Table) -> list[Row]:
    """Hidden rows may be filtered out of this shipment or only folded away."""
    rows, choice = table.block.rows, table.options.settings.get("hidden")
    doubtful = {*(row for row in rows if row.doubtful), *_withdrawn(table)}
    hidden = [row for row in rows if row in doubtful and re.search(r"\d", "".join(row.cells))]
    if hidden and not choice:
        choices = {"Leave it out": {"hidden": "skip"}, "Load it": {"hidden": "keep"}}
        raise Unclear(f"Some cargo is hidden, struck through or marked as not going: {some_rows(hidden)}.", choices)
    if hidden:
        fate = "read" if choice == "keep" else "left out"
        table.notes.append(f"Hidden or withdrawn rows {fate}: {some_rows(hidden)}.")
    return [row for row in rows if row not in doubtful] if choice == "skip" else rows


def _withdrawn(table: Table) -> Iterator[Row]:
    """A line whose status is "cancelled", or whose "Ship?" is no, may not be going."""
    taken = table.kept | {index for name, index in table.fields.items() if name not in ("name", "handling")}
    for index, header in enumerate(table.headers):
        if index in taken:
            continue
        signs = CELL_WORDS["no" if spaced(header) in CELL_WORDS["shipping"] else "cancelled"]
        words = (cell for cell in table.distinct[index] if not cell[-1].isdecimal())
        if withdrawn := {cell for cell in words if _says(cell, signs)}:
            yield from (row for row in table.block.rows if row.cell(index) in withdrawn)


def _says(cell: str, signs: Collection[str]) -> bool:
    """In any of its clauses, as in "Cancelled - see the next list"."""
    return cell.lower().startswith(_EXAMPLES) or any(clause in signs for clause in _CLAUSE_END.split(fold(cell)))


def _is_a_sum(row: Row, body: Body, columns: list[int]) -> bool:
    """Whatever its label, if it adds up the lines above in each of these columns. One alone may be chance."""

    def added(rows: list[Row], index: int) -> float:
        return sum(found.roughly for one in rows if (found := figure(one.cell(index))))

    since = max(body.breaks[-1], next(reversed(body.totals.values()), 0))
    parts = (part for part in (body.cargo[since:], body.cargo) if len(part) > 1 and len(columns) > 1)
    return any(all(isclose(added([row], index), added(part, index)) for index in columns) for part in parts)


def _is_unnamed(table: Table, row: Row) -> bool:
    return "name" in table.fields and (not (name := table.text(row, "name")) or says_total(name))


def _amounts(table: Table, row: Row) -> list[int]:
    """The columns in which the row counts, weighs or measures something."""
    columns = [*table.counters(*_COUNTS), *table.weighing, table.fields.get("volume")]
    return [index for index in columns if index is not None and figure(table.text(row, index))]


@lru_cache(4096)
def _is_size(text: str) -> bool:
    return is_number(text) or _has_several(text)


def _has_several(text: str) -> bool:
    return bool(three_figures(text) or re.search(r"\d ?[x×*] ?\d", text.lower()))


def _is_total(table: Table, row: Row, sized: bool) -> bool:
    if sized:
        # A customer may be called Total too, but then the row has a name as well.
        return is_labelled_total(row) and spaced(table.text(row, "name")) in {"", *CELL_WORDS["total"]}
    return any(map(says_total, row.cells))


def _is_label(cell: str) -> bool:
    """Such as "Gross weight" or "Seal no.:", which start the lines under a list."""
    meaning = heading(cell)
    return cell.endswith(":") or (meaning.has(*_OF_LABELS) and not meaning.unknown)


def _lacks_sizes(table: Table, row: Row) -> bool:
    """Whether a row without sizes is meant as cargo all the same, so that it must not just be dropped."""
    if (table.text(row, "order") and row.filled > 1) or _is_cargo_in_words(row):
        return True
    name, quantities = table.text(row, "name"), [table.text(row, index) for index in table.counters(*_COUNTS)]
    sizes = [table.text(row, field) for field in SIZE_FIELDS]
    if any(cell.lower() in CELL_WORDS["unknown"] for cell in quantities + sizes):
        return bool(name) and not name.endswith(":")
    words = [cell for cell in row.cells if spaced(cell) and not is_number(cell)]
    # A line of "Weights" with a count of its own is no label, as "Weight:" or "Number of cartons" is.
    counted = any(map(str.isdecimal, quantities)) and any(table.text(row, index) for index in table.weighing)
    goods = counted and not name.endswith(":") and not heading(name).has("count", "total")
    if not words or (_is_label(words[0]) and not goods) or set(quantities) == {"0"}:
        return False
    return bool(_amounts(table, row)) or (bool(name) and any(sizes) and not any(map(_is_label, words)))


def _is_inside(table: Table, row: Row, previous: Row, size_columns: list[int]) -> bool:
    """Whether the row lists more goods in the packages of the line above, as mixed cartons are written."""

    def continues(index: int) -> bool:
        return index in row.merged or not table.text(row, index)

    def repeats(index: int) -> bool:
        return table.text(row, index) == table.text(previous, index)

    numbers = table.counters("numbers")
    counted = table.counters("packages", "either") or [i for i in table.counters(*_COUNTS) if i in row.merged]
    same_numbers = bool(numbers) and all(table.text(row, index) and repeats(index) for index in numbers)
    if not all(continues(index) or (same_numbers and counted and repeats(index)) for index in size_columns):
        return False
    if not (counted or numbers) or not all(map(continues, counted if same_numbers else counted + numbers)):
        return False
    if not (name := table.text(row, "name")) or ((found := figure(name)) and counts(found.suffix)):
        return False
    figures = any(map(is_number, row.cells[table.fields["name"] + 1 :])) or bool(_amounts(table, row))
    return figures or same_numbers or not row.merged.isdisjoint(size_columns)


def _is_cargo_in_words(row: Row) -> bool:
    """Such as "plus 2 pallets 120x80x95". "Pallet size: 120x80x15" and the like only describe."""
    before, *sizes = THREE_SIZES.split(" ".join(filter(None, row.cells)))
    return bool(sizes) and not heading(re.sub(r"\d", "", before)).has("container", "door", "inner", "max", "size")
