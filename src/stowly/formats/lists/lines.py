"""A file's lines of cargo, each with its own fault if it has one, so that a batch can go on past it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from stowly.cargo.problem import EDGES, plain
from stowly.core import limits
from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.formats.lists.amounts import Amounts, read_amounts, with_tare
from stowly.formats.lists.columns import assign_columns
from stowly.formats.lists.counts import choose_count
from stowly.formats.lists.flags import priority_word, stop_number
from stowly.formats.lists.grid import Row, column_letters, read_sheets
from stowly.formats.lists.handling import Handling
from stowly.formats.lists.layout import Block, find_blocks, has_sizes
from stowly.formats.lists.notices import notices_for
from stowly.formats.lists.options import FIELDS, Options
from stowly.formats.lists.rows import Body, mark_withdrawn, sort_rows
from stowly.formats.lists.table import KINDS, Column, ListError, Table, ask, is_blank
from stowly.formats.lists.totals import check_list
from stowly.formats.lists.weights import settle_weights
from stowly.formats.lists.words import heading

_ROWS_NAMED = 3


@dataclass(frozen=True, slots=True)
class Line:
    row: int
    order: str
    item: dict[str, Any]  # An Item's fields, with max_layers and on_floor.
    fault: ListError | None = None


@dataclass
class Lines:
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: tuple[Column, ...] = ()
    units: dict[str, set[str]] = field(default_factory=lambda: {"length": set(), "weight": set()})
    bare: dict[str, str] = field(default_factory=dict)  # By kind: the first cell without a unit.


def read_lines(content: bytes, filename: str, options: Options, most_rows: int = limits.MAX_LIST_ROWS) -> Lines:
    result, first = Lines(), None
    blocks = choose_blocks(content, filename, options)
    limits.require_at_most(sum(len(block.rows) for block in blocks), most_rows, f"rows in {filename}")
    cargo = [block for block in blocks if not _lists_payloads(block.headers)] or blocks
    result.notes += [
        f"A table of vehicles was passed over: {_some(block.rows)}." for block in blocks if block not in cargo
    ]
    for block in cargo:
        table = Table(block, options)
        with showing_columns(table):
            assign_columns(table)
            first = first or table
            _refuse_unlike(first, table)
            result.lines += _read_table(table)
            for kind, seen in result.units.items():
                seen |= table.units_seen[kind]
                if seen and (cell := (result.bare | table.first_bare).get(kind)):
                    raise ListError(
                        f"{cell} with no unit, but other parts of the list have one. Add it, or use --units."
                    )
        result.bare = table.first_bare | result.bare
        result.columns = result.columns or table.columns()
        result.notes += [note for note in [_describe(table), *table.notes] if note not in result.notes]
    return result


@contextmanager
def showing_columns(table: Table) -> Iterator[None]:
    try:
        yield
    except ListError as error:
        error.columns = table.columns()
        raise


def choose_blocks(content: bytes, filename: str, options: Options) -> list[Block]:
    sheets = [sheet for sheet in read_sheets(content, filename, options.settings.get("encoding")) if sheet.rows]
    if not sheets:
        raise ListError(f"{filename} is empty.")
    wanted = options.settings.get("sheet", "")
    if named := [sheet for sheet in sheets if sheet.name and fold(sheet.name) == fold(wanted)]:
        return find_blocks(named[0])
    if fold(wanted) not in ("", "all"):
        raise ListError(f"{filename} has no sheet {wanted!r}. It has: {', '.join(repr(s.name) for s in sheets)}.")
    found = [find_blocks(sheet) for sheet in [sheet for sheet in sheets if not sheet.hidden] or sheets]
    tables = [blocks for blocks in found if blocks[0].recognised]
    if tables and not wanted:
        # A long list may run on to a sheet with no header of its own.
        tables += [b for b in found if not any(b[0].headers) and b[0].rows and _runs_on(b[0], tables[0][0])]
    # Beside the cargo, a workbook often has a sheet of containers.
    tables = [blocks for blocks in tables if not all(_lists_payloads(block.headers) for block in blocks)] or tables
    if len(tables) > 1 and not wanted:
        choices = {f"only {blocks[0].sheet}": {"sheet": blocks[0].sheet} for blocks in tables}
        raise ask(f"{len(tables)} sheets of {filename} hold sizes.", {**choices, "all of them": {"sheet": "all"}})
    return [block for blocks in tables for block in blocks] or max(found, key=lambda blocks: len(blocks[0].rows))


def _runs_on(block: Block, first: Block) -> bool:
    return has_sizes(block.rows[0]) and len(block.headers) == len(first.headers)


def _lists_payloads(headers: list[str]) -> bool:
    meanings = list(map(heading, headers))
    cargo = any(one.has("product", "piece", "net") for one in meanings)
    return any(one.has("payload") for one in meanings) and not cargo


def _refuse_unlike(first: Table, table: Table) -> None:
    """A second table may be of something else, such as the vehicles."""

    def outline(one: Table) -> list[bool]:
        groups = ({"quantity", "pieces", "package_numbers"}, {"weight", "total_weight"})
        return [bool(group & one.fields.keys()) for group in groups]

    if outline(first) != outline(table):
        raise ListError(
            f"A second table starts at {table.block.rows[0]}, with other columns than the first. "
            "Keep only the cargo, or give both the same columns."
        )


def _read_table(table: Table) -> list[Line]:
    rows = table.block.rows
    mark_withdrawn(table)
    hidden = [row for row in sort_rows(table, rows).cargo if row.doubtful] if any(row.doubtful for row in rows) else []
    choice = table.options.settings.get("hidden")
    if not hidden:
        return _read_rows(table, rows)[0]
    # Hidden rows may be filtered out of this shipment or only folded away. Only a totals row can tell.
    # A sum still counts what is struck through, so that it cannot show those to be going.
    modes = ["skip"] if any(row.withdrawn for row in hidden) else ["skip", "keep"]
    for mode in [choice] if choice else modes:
        noted = len(table.notes)
        try:
            lines, confirmed = _read_rows(table, [row for row in rows if mode == "keep" or not row.doubtful])
        except ListError:
            if choice:
                raise
        else:
            if choice or confirmed:
                table.notes.append(
                    f"Hidden or withdrawn rows {'read' if mode == 'keep' else 'left out'}: {_some(hidden)}."
                )
                return lines
        del table.notes[noted:]
    raise ask(
        f"Some cargo is hidden, struck through or marked as not going: {_some(hidden)}.",
        {"to load it": {"hidden": "keep"}, "to leave it out": {"hidden": "skip"}},
    )


def _read_rows(table: Table, rows: list[Row]) -> tuple[list[Line], bool]:
    body = sort_rows(table, rows)
    count_of, handling = choose_count(table, body.cargo), Handling(table, body.cargo, notices_for(table, body))
    settle_weights(table, body, count_of)
    attributes = _attribute_columns(table, body.cargo)
    lines: list[Line] = []
    amounts: dict[Row, Amounts] = {}
    for row in body.cargo:
        try:
            if row in body.faults:
                raise body.faults[row]
            amounts[row] = read_amounts(table, row, count_of, body.contents.get(row, []))
            item = _item(table, body, row, amounts[row], handling, attributes)
        except ListError as fault:
            lines.append(Line(row.number, table.text(row, "order"), {}, fault.with_traceback(None)))
        else:
            lines.append(Line(row.number, table.text(row, "order"), item))
    confirmed = check_list(table, body, amounts)
    _note_rows(table, body, amounts, confirmed)
    if handling.passed_over:
        remarks = ", ".join(f"{text!r:.60}" for text in list(handling.passed_over)[:_ROWS_NAMED])
        table.notes.append(f"Remarks kept as text only, such as {remarks}. Give any that matter with --prefer.")
    return lines, confirmed


def _item(
    table: Table, body: Body, row: Row, amounts: Amounts, handling: Handling, attributes: dict[int, tuple[str, bool]]
) -> dict[str, Any]:
    inside = body.contents.get(row, [])
    item = {
        "name": " + ".join(dict.fromkeys(filter(None, (table.text(one, "name") for one in [row, *inside])))),
        **dict(zip(EDGES, amounts.size, strict=True)),
        "weight": with_tare(table, row, amounts),
        "quantity": amounts.count,
        **handling.read(row, inside),
        "attributes": {
            key: _attribute(cell, numeric)
            for index, (key, numeric) in attributes.items()
            if not is_blank(cell := row.cell(index))
        },
    }
    if row in body.sections:
        item["attributes"].setdefault("section", body.sections[row])
    if text := table.text(row, "stop"):
        if (stop := stop_number(text)) is None:
            raise ListError(f"{table.holds(row, 'stop')}, where the number of a stop is needed.")
        item["stop"] = int(stop[1])
    if text := table.text(row, "priority"):
        item["priority"] = table.whole(row, "priority") if (word := priority_word(text)) is None else word
    if "rank" in table.fields:
        # Unranked lines stay at 0, and so come last.
        item["priority"] = max(1, 1001 - rank) if (rank := table.whole(row, "rank")) else 0
    return item


def _attribute_columns(table: Table, rows: list[Row]) -> dict[int, tuple[str, bool]]:
    """Each further column's key, and whether it holds numbers. Codes such as 000101 stay text."""
    used = {
        index for name, index in table.fields.items() if name not in ("handling", "package_numbers", "last_package")
    }
    columns: dict[int, tuple[str, bool]] = {}
    for index, header in enumerate(table.headers):
        cells = {cell for row in rows if not is_blank(cell := row.cell(index))} if index not in used else set()
        if cells and (header or not cells <= {"x", "X", "×", "*"}):
            key = header.casefold()
            if not key or any(key == taken for taken, _ in columns.values()):
                key = f"{key or 'column'} {column_letters(index)}"
            columns[index] = key, not heading(header).has("code") and all(map(_is_plain_number, cells))
    return columns


def _is_plain_number(cell: str) -> bool:
    found = figure(cell)
    coded = len(cell) > 12 or cell[0] == "+" or (cell[0] == "0" and cell[1:2].isdigit())
    return found is not None and not (found.suffix or found.ambiguous or coded or "/" in cell or "e" in cell.lower())


def _attribute(cell: str, numeric: bool) -> str | int | float:
    if numeric and (found := figure(cell)) and (value := found.value(None)) is not None:
        return plain(value)
    return str(cell)


def _some(rows: list[Row]) -> str:
    more = f" and {len(rows) - _ROWS_NAMED} more" if len(rows) > _ROWS_NAMED else ""
    return ", ".join(map(str, rows[:_ROWS_NAMED])) + more


def _describe(table: Table) -> str:
    parts = []
    for name, index in sorted(table.fields.items(), key=lambda entry: entry[1]):
        unit = table.unit_of(name) if name in KINDS else None
        parts.append(f"{table.label(index)} as {FIELDS[name]}{f' in {unit}' if unit else ''}")
    others = [table.label(column.index) for column in table.columns() if column.field is None and column.samples]
    sheet = f"Sheet {table.block.sheet!r}: read" if table.block.sheet else "Read"
    return f"{sheet} {'; '.join(parts)}." + (f" Kept as attributes: {', '.join(others)}." if others else "")


def _note_rows(table: Table, body: Body, amounts: dict[Row, Amounts], confirmed: bool) -> None:
    notes = table.notes
    if not table.fields.keys() & {"quantity", "pieces", "package_numbers"}:
        notes.append("There is no quantity column, so each row is one package.")
    if not table.fields.keys() & {"weight", "total_weight"}:
        notes.append("There is no weight column, so payload and balance are not checked.")
    elif unweighed := [row for row, line in amounts.items() if line.weight is None and line.count]:
        notes.append(f"No weight, so not counted towards the payload: {_some(unweighed)}.")
    if "tare" not in table.fields and (table.meaning("weight").has("net") or table.meaning("total_weight").has("net")):
        notes.append("Only net weights are given, so the packaging is not counted.")
    if inside := [row for rows in body.contents.values() for row in rows]:
        notes.append(f"Read as further goods in the packages of the line above: {_some(inside)}.")
    if body.skipped:
        notes.append(f"Not cargo: {_some(body.skipped)}.")
    if body.totals:
        verdict = "agree with the lines" if confirmed else "were left out"
        notes.append(f"The totals in row {', '.join(str(row.number) for row, _ in body.totals[:20])} {verdict}.")
