"""Telling a table's lines of cargo from its totals, headings and footers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from stowly.core.amounts import figure, three_figures
from stowly.core.text import fold
from stowly.formats.lists.grid import Row, some_rows
from stowly.formats.lists.layout import THREE_SIZES, is_labelled_total, says_total
from stowly.formats.lists.questions import ListError, Unclear
from stowly.formats.lists.sizes import SIZE_FIELDS, size_of
from stowly.formats.lists.table import ByRow, Table
from stowly.formats.lists.words import CELL_WORDS, counts, heading, is_number, spaced

_COUNTS = ("packages", "either", "quantity", "pieces")
_OF_LABELS = ("weight", "volume", "size", "count", "other", "number")
_LAST_ROWS = 8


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
    body, section = Body(), ""
    sizes = [name for name in SIZE_FIELDS if name in table.fields]
    usual_width = max([len(table.block.headers), *(w for w, _ in Counter(len(r.cells) for r in rows).most_common(1))])
    may_nest = table.counters("packages", "either", "numbers")
    for row in rows:
        previous = body.cargo[-1] if body.cargo else None
        given = [_is_size(row.cell(table.fields[name])) for name in sizes]
        sized = any(given)
        if _is_total(table, row, sized) or (sized and _sums_every_column(table, row, body)):
            body.totals[row] = len(body.cargo)
        elif previous is not None and (may_nest or row.merged) and _is_inside(table, row, previous, sizes):
            body.contents.setdefault(previous, []).append(row)
        elif (sized and (all(given[:3]) or not _is_label(next(filter(None, row.cells))))) or _lacks_sizes(table, row):
            body.cargo.append(row)
            if section:
                body.sections[row] = section
            shifted = len(row.cells) > usual_width or any(row.cells[len(table.block.headers) :])
            if shifted and not table.block.sheet and any(table.block.headers):
                fix = "Put quotes round text that holds the separator"
                body.faults[row] = ListError(f"There are more cells in {row} than in the header. {fix}.")
        elif _amounts(table, row) and all(map(is_number, filter(None, row.cells))):
            body.totals[row] = len(body.cargo)
        elif any(map(spaced, row.cells)):
            _refuse_cargo_in_words(row)
            body.skipped.append(row)
            body.breaks.append(len(body.cargo))
            texts = list(filter(None, row.cells))
            section = " ".join(texts) if len(texts) <= 2 else section
    _refuse_shared_counts(table, body)
    body.breaks = sorted({*body.breaks, *body.totals.values(), len(body.cargo)})
    return body


def _refuse_shared_counts(table: Table, body: Body) -> None:
    """Three cartons, merged over three lines of sizes, may be one of each."""
    for index in table.counters("packages", "either"):
        for merged, run in groupby(body.cargo, key=lambda row: index in row.merged):
            if merged and (rows := list(run))[0].cell(index) == str(len(rows) + 1):
                cell = table.holds(rows[0], index)
                body.faults[rows[0]] = ListError(f"{cell}, merged over as many lines. Give each its own number.")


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
    for index, header in enumerate(table.headers):
        if index in table.kept or (index in table.fields.values() and index != table.fields.get("handling")):
            continue
        signs = CELL_WORDS["no" if spaced(header) in CELL_WORDS["shipping"] else "cancelled"]
        if withdrawn := {cell for cell in table.distinct[index] if not cell[-1].isdecimal() and fold(cell) in signs}:
            yield from (row for row in table.block.rows if row.cell(index) in withdrawn)


def _sums_every_column(table: Table, row: Row, body: Body) -> bool:
    """A spreadsheet's AutoSum leaves a row whose "sizes" are the sums of those above, whatever its label."""
    if len(body.cargo) < 2 or row not in table.block.rows[-_LAST_ROWS:]:
        return False
    name = table.text(row, "name")
    if "name" not in table.fields or (name and not says_total(name)):
        return False
    sizes = ByRow(lambda one: size_of(table, one), [*body.cargo, row])
    return sizes.pop(row, None) == tuple(map(sum, zip(*sizes.values(), strict=True)))


def _amounts(table: Table, row: Row) -> list[int]:
    """The columns in which the row counts, weighs or measures something."""
    columns = [*table.counters(*_COUNTS), *table.weighing, table.fields.get("volume")]
    return [index for index in columns if index is not None and figure(table.text(row, index))]


@lru_cache(4096)
def _is_size(text: str) -> bool:
    return bool(text) and (is_number(text) or bool(re.search(r"\d ?[x×*] ?\d", text.lower()) or three_figures(text)))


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
    """Whether a row without sizes is meant as cargo all the same, so that it must be refused and not dropped."""
    if table.text(row, "order") and row.filled > 1:
        return True
    name, quantities = table.text(row, "name"), [table.text(row, index) for index in table.counters(*_COUNTS)]
    sizes = [table.text(row, field) for field in SIZE_FIELDS]
    if any(cell.lower() in CELL_WORDS["unknown"] for cell in quantities + sizes):
        return bool(name) and not name.endswith(":")
    words = [cell for cell in row.cells if cell and not is_number(cell)]
    # A line of "Weights" with a count of its own is no label, as "Weight:" or "Number of cartons" is.
    counted = any(map(str.isdecimal, quantities)) and any(table.text(row, index) for index in table.weighing)
    goods = counted and not name.endswith(":") and not heading(name).has("count", "total")
    if not words or (_is_label(words[0]) and not goods) or set(quantities) == {"0"}:
        return False
    return bool(_amounts(table, row)) or (bool(name) and any(sizes) and not any(map(_is_label, words)))


def _is_inside(table: Table, row: Row, previous: Row, sizes: list[str]) -> bool:
    """Whether the row lists more goods in the packages of the line above, as mixed cartons are written."""

    def continues(index: int) -> bool:
        return index in row.merged or not table.text(row, index)

    def repeats(index: int) -> bool:
        return table.text(row, index) == table.text(previous, index)

    numbers, size_columns = table.counters("numbers"), [table.fields[name] for name in sizes]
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


def _refuse_cargo_in_words(row: Row) -> None:
    """Such as "plus 2 pallets 120x80x95". "Pallet size: 120x80x15" and the like only describe."""
    text = " ".join(filter(None, row.cells))
    if found := THREE_SIZES.search(text):
        before = heading(re.sub(r"\d", "", text[: found.start()]))
        if not before.has("container", "door", "inner", "max", "size"):
            raise ListError(f"There seems to be cargo in {row}. Put its figures in the columns, or delete the row.")
