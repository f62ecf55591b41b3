"""A file's lines of cargo, each with its own fault if it has one, so that a batch can go on past it."""

from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Decimal
from typing import Any

from stowly.cargo.measures import plain
from stowly.core import limits
from stowly.core.amounts import figure
from stowly.formats.lists.columns import assign_columns
from stowly.formats.lists.counts import Count
from stowly.formats.lists.evidence import settle_weights
from stowly.formats.lists.grid import Row, Sheet, column_letters, some_rows
from stowly.formats.lists.handling import Handling
from stowly.formats.lists.nesting import nested_lines
from stowly.formats.lists.options import FIELDS, UNIT_SETTINGS, Options
from stowly.formats.lists.questions import Column, ListError, Unclear
from stowly.formats.lists.remarks import says
from stowly.formats.lists.rows import Body, going_rows, sort_rows
from stowly.formats.lists.sheets import choose_blocks
from stowly.formats.lists.sizes import diameter_of, size_of
from stowly.formats.lists.standing import settle_count
from stowly.formats.lists.table import KINDS, ByRow, Table
from stowly.formats.lists.weights import BASES, Weighing
from stowly.formats.lists.words import spaced

_MILLIGRAM = Decimal("1e-6")
_USUAL_UNITS = {"length": ("mm", "cm", "m", "in"), "weight": ("kg", "lb", "g", "t")}
_ALSO_KEPT = ("handling", "package_numbers", "last_package")


@dataclass(slots=True)
class Line:
    row: int
    order: str
    item: dict[str, Any]  # An Item's fields, with `open` (its quantity is), `max_layers` and `on_floor`.
    fault: ListError | None = None


@dataclass
class Lines:
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: tuple[Column, ...] = ()
    units: dict[str, set[str]] = field(default_factory=lambda: {"length": set(), "weight": set()})
    bare: dict[str, str] = field(default_factory=dict)  # By kind: the first cell without a unit.


def lines_of(sheets: list[Sheet], filename: str, options: Options, most_rows: int) -> Lines:
    blocks, notes = choose_blocks(sheets, filename, options), [sheets[0].caveat] * bool(sheets[0].caveat)
    limits.require_at_most(sum(len(block.rows) for block in blocks), most_rows, f"rows in {filename}")
    result, tables = Lines(notes=notes), [Table(block, options) for block in blocks]
    for table in tables:
        try:
            assign_columns(table, tables)
            result.lines += _read_table(table)
            result.bare = table.first_bare | result.bare
            _add_units(result, table)
        except ListError as error:
            error.columns = table.columns()
            raise
        result.notes += [note for note in [_describe(table), *table.notes] if note not in result.notes]
    result.columns = tables[0].columns()
    return result


def _add_units(result: Lines, table: Table) -> None:
    for kind, seen in result.units.items():
        seen |= table.units_seen[kind]
        if seen and kind in result.bare:
            cause = "with no unit, but other parts of the list have one. Add it, or use --units"
            raise ListError(f"{result.bare[kind]} {cause}.")
        if kind in result.bare and kind in table.options.units_needed:
            units = {f"It is in {unit}": {UNIT_SETTINGS[kind]: unit} for unit in _USUAL_UNITS[kind]}
            raise Unclear(f"{result.bare[kind]} with no unit, and no --units names one.", units)


def _read_table(table: Table) -> list[Line]:
    body = sort_rows(table, going_rows(table))
    sizes = ByRow(lambda row: size_of(table, row), body.cargo)
    body.faults = sizes.faults | body.faults
    count = settle_count(Count(table, body, sizes))
    table.fields |= count.fields  # To be shown beside any further question.
    weighing = settle_weights(count)
    others = {name: index for name, index in table.fields.items() if name not in (*BASES, "tare")}
    table.fields = others | weighing.fields
    faults = weighing.faults
    handling, attributes = Handling(table, body), _Attributes(table, body)
    lines, may_be_round = [], table.fields.keys() & {"diameter", "sizes"}
    nested = nested_lines(weighing)
    packed = {row for rows in nested.values() for row in rows}
    for row, inside in weighing.count.lines.items():
        if row in packed:
            continue
        try:
            if row in faults:
                raise faults[row]
            item = _item(weighing, row) | handling.read(row, inside + nested.get(row, []))
            if may_be_round:
                item |= _cylinder(table, row, item)
            item["attributes"] = attributes.of(row)
        except ListError as fault:
            if isinstance(fault, Unclear) and "order" not in table.fields:
                raise
            lines.append(Line(row.number, table.text(row, "order"), {}, fault.with_traceback(None)))
        else:
            lines.append(Line(row.number, table.text(row, "order"), item))
    if not faults or "order" in table.fields:
        _require_weights(weighing)
    table.notes += _notes(weighing, list(handling.passed_over))
    return lines


def _item(weighing: Weighing, row: Row) -> dict[str, Any]:
    count, name = weighing.count, weighing.count.table.text(row, "name")
    if inside := count.lines[row]:
        name = " + ".join(dict.fromkeys(filter(None, (count.table.text(one, "name") for one in [row, *inside]))))
    length, width, height = count.sizes[row]
    packages, weight = count.packages[row], weighing.weights.get(row)
    return {
        "name": name,
        "length": length,
        "width": width,
        "height": height,
        "weight": _to_milligrams(weight / packages) if weight and packages else None,
        "quantity": packages,
        "open": row in count.open,
    }


def _cylinder(table: Table, row: Row, item: dict[str, Any]) -> dict[str, Any]:
    """It stands if the list gives its height and lies if its length, unless a remark says which."""
    size = item["length"], item["width"], item["height"]
    if not (diameter := diameter_of(table, row, size)):
        return {}
    along = next((edge for edge in size if edge != diameter), diameter)
    fields = {"shape": "cylinder", "length": diameter, "width": diameter, "height": along}
    remarks = [row.cell(index) for index, meaning in enumerate(table.meanings) if meaning.has("remark")]
    words = spaced(" ".join([*remarks, table.text(row, "handling")]))
    said = [pose for pose in ("standing", "lying") if says(pose, words) and not says("denial", words)]
    if item["rotation"] == "any" or (said == ["standing"] if said else item["height"] == along):
        return fields
    if item["rotation"] == "none":
        raise ListError(f"The cylinder in {row} lies, so it cannot be kept from turning. Allow it to turn.")
    return fields | {"vertical": ("length", "width")}


def _to_milligrams(weight: Decimal) -> Decimal:
    fine = weight < 10**15 and weight % _MILLIGRAM
    return weight.quantize(_MILLIGRAM, ROUND_DOWN).normalize() if fine else weight


def _require_weights(weighing: Weighing) -> None:
    """Beside weighed lines, one that has no weight would make the payload seem safe."""
    table, count, weights = weighing.count.table, weighing.count, weighing.weights
    lines = (row for row, packages in count.packages.items() if packages and row not in weighing.faults)
    unweighed = [row for row in lines if not weights.get(row) and weighing.column is not None]
    if unweighed and any(weights.values()) and "unweighed" not in table.options.settings:
        raise Unclear(
            f"There is no weight in {some_rows(unweighed)}, so the payload cannot be checked. Fill it in if you can.",
            {"Load them as if they weighed nothing": {"unweighed": "ignore"}},
        )
    if unweighed:
        table.notes.append(f"No weight, so not counted towards the payload: {some_rows(unweighed)}.")


def _describe(table: Table) -> str:
    parts = []
    for name, index in sorted(table.fields.items(), key=lambda entry: entry[1]):
        unit = table.unit_of(index) if name in KINDS else None
        parts.append(f"{table.label(index)} as {FIELDS[name]}{f' in {unit}' if unit else ''}")
    others = [table.label(column.index) for column in table.columns() if column.field is None and column.samples]
    sheet = f"Sheet {table.block.sheet!r}: read" if table.block.sheet else "Read"
    return f"{sheet} {'; '.join(parts)}." + (f" Kept as attributes: {', '.join(others)}." if others else "")


def _notes(weighing: Weighing, remarks: list[str]) -> list[str]:
    count = weighing.count
    inside = [row for rows in count.lines.values() for row in rows]
    some = ", ".join(f"{text!r:.60}" for text in remarks[:3])
    net = weighing.basis == "piece_weight" or count.table.meaning(weighing.column).has("net")
    notes = {
        "There is no quantity column, so each row is one package.": not count.fields,
        "There is no weight column, so payload and balance are not checked.": weighing.column is None,
        "Only the goods are weighed, so the packaging is not counted.": net and weighing.tare is None,
        f"Read as further goods in the packages of a line above: {some_rows(inside)}.": inside,
        f"Not cargo: {some_rows(count.body.skipped)}.": count.body.skipped,
        f"Totals, not cargo: {some_rows(list(count.body.totals))}.": count.body.totals,
        f"Remarks kept as text only, such as {some}. Give any that matter with --prefer.": remarks,
    }
    return [note for note, applies in notes.items() if applies]


class _Attributes:
    def __init__(self, table: Table, body: Body) -> None:
        self._sections = body.sections
        self._columns: dict[str, tuple[int, bool]] = {}  # By key, with whether the column holds numbers.
        used = {index for name, index in table.fields.items() if name not in _ALSO_KEPT}
        for index, header in enumerate(table.headers):
            cells = set() if index in used else {table.text(row, index) for row in body.cargo} - {""}
            if cells and (header or not cells <= {"x", "X", "×", "*"}):
                key = header.casefold()
                key = key if key and key not in self._columns else f"{key or 'column'} {column_letters(index)}"
                self._columns[key] = index, not table.meanings[index].has("code") and all(map(_is_plain_number, cells))

    def of(self, row: Row) -> dict[str, str | int | float]:
        found = {
            key: _number(cell) if numeric else str(cell)
            for key, (index, numeric) in self._columns.items()
            if (cell := row.cell(index))
        }
        if row in self._sections:
            found.setdefault("section", self._sections[row])
        return found


def _is_plain_number(cell: str) -> bool:
    """Codes such as 000101 stay text."""
    found = figure(cell)
    coded = len(cell) > 12 or cell[0] == "+" or (cell[0] == "0" and cell[1:2].isdigit())
    return found is not None and not (found.suffix or found.ambiguous or coded or "/" in cell or "e" in cell.lower())


def _number(cell: str) -> str | int | float:
    return plain(value) if (found := figure(cell)) and (value := found.value(None)) is not None else str(cell)
