"""A table of containers, read with the same care as a packing list."""

from decimal import Decimal

from stowly.cargo.measures import EDGES
from stowly.core.errors import InputError
from stowly.formats.equipment import Equipment, Measure
from stowly.formats.lists.columns import settle_claims
from stowly.formats.lists.grid import Row
from stowly.formats.lists.options import read_options
from stowly.formats.lists.questions import ListError
from stowly.formats.lists.rows import sort_rows
from stowly.formats.lists.sheets import choose_blocks, read_sheets
from stowly.formats.lists.sizes import assign_sizes, size_of
from stowly.formats.lists.table import Claim, Table
from stowly.formats.lists.words import heading, is_number

_HEADERS = (
    "name, length, width, height, payload (or max gross weight and tare), count, cost, door width and door height"
)


def read_container_table(content: bytes, filename: str, units: str | None) -> list[Equipment]:
    options = read_options(units, None)
    found = []
    try:
        for block in choose_blocks(read_sheets(content, filename), filename, options):
            table = Table(block, options)
            free = list(range(len(table.headers)))
            assign_sizes(table, free, prefer=("inner",), avoid=("outer",))
            settle_claims(table, free, _claim)
            table.counting = {index: "quantity" for field, index in table.fields.items() if field == "count"}
            table.weighing = [index for field, index in table.fields.items() if field in ("payload", "gross_limit")]
            body = sort_rows(table, [row for row in block.rows if not row.doubtful])
            for fault in body.faults.values():
                raise fault
            found += [_equipment(table, row) for row in body.cargo]
    except ListError as error:
        # --columns is about the cargo, so its fixes do not hold here.
        cause = str(error).partition(" Name them by")[0]
        raise InputError(f"In the container table {filename}: {cause} Its headers can be: {_HEADERS}.") from None
    if not found:
        raise InputError(f"The container table {filename} has no container in it.")
    return found


def _claim(table: Table, index: int) -> Claim | None:
    meaning, label = table.meanings[index], table.label(index)
    if not table.distinct[index]:
        return None
    if meaning.has("door"):
        for edge in ("width", "height"):
            if [concept for concept in meaning.concepts if concept in EDGES] == [edge] or meaning.letters == edge[0]:
                return f"door_{edge}", 0
        raise ListError(f"{label} must be two columns, for the door's width and its height.")
    if meaning.has("tare"):
        return "tare", 0
    if meaning.has("weight", "load", "gross") and not meaning.has("volume", "length", "height", "cost"):
        if meaning.has("gross"):
            return "gross_limit", 0
        if meaning.has("payload", "load"):
            return "payload", 1 + bool(meaning.weight_unit)
        if not meaning.has("max") or any(heading(header).has("tare") for header in table.headers):
            raise ListError(f"It is not clear whether {label} is the payload or includes the container's own weight.")
        return "payload", 0
    if meaning.has("cost"):
        return "cost", -meaning.unknown
    if meaning.has("count", "stock") or (meaning.only("number", "max") and meaning.has("max")):
        return "count", -meaning.unknown
    if meaning.has("name", "description", "container", "package", "code") and not meaning.has("size", *EDGES):
        return "name", 2 * meaning.has("name") - 3 * all(map(is_number, table.samples[index]))
    return None


def _equipment(table: Table, row: Row) -> Equipment:
    lengths: dict[str, Decimal | None] = dict(zip(EDGES, size_of(table, row), strict=True))
    lengths |= {field: table.measure(row, field) for field in ("door_width", "door_height")}
    payload, gross = table.measure(row, "payload"), table.measure(row, "gross_limit")
    if payload is None and gross is not None:
        payload = gross - (table.measure(row, "tare") or 0)
    unit = "mm" if table.units_seen["length"] else None
    measures: dict[str, Measure] = {key: (value, unit) for key, value in lengths.items() if value is not None}
    if payload is not None:
        measures["max_weight"] = payload, "kg" if table.units_seen["weight"] else None
    if (tare := table.measure(row, "tare")) is not None:
        measures["tare"] = tare, "kg" if table.units_seen["weight"] else None
    unlimited = table.text(row, "count").lower() in ("any", "unlimited", "none", "inf", "∞")
    price = table.figure(row, "cost") if table.text(row, "cost") else None
    others = {
        "count": None if unlimited else table.whole(row, "count"),
        "cost": price and table.value(row, "cost", price),
    }
    return Equipment(table.text(row, "name") or f"Row {row.number}", measures, others)
