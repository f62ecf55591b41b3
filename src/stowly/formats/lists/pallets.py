"""Lists that name both pallets and the cartons on them: which of the two the sizes describe."""

from contextlib import suppress

from stowly.core.amounts import figure
from stowly.formats.lists.grid import Row
from stowly.formats.lists.numbering import PACKAGE_RANGE
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import ListError, Table, ask, is_blank
from stowly.formats.lists.words import CELL_WORDS, heading, spaced

_MOST_ON_A_PALLET = 4.5e9  # In cubic mm.
_LEAST_PALLET = 4e5  # In square mm: less than half a Euro pallet.


def settle_pallets(table: Table, rows: list[Row]) -> bool:
    """True if the sizes are of loaded pallets, and the fields now count those."""
    counted, sized = table.meaning("quantity"), table.meaning("sizes" if "sizes" in table.fields else "length")
    index = next((index for index in range(len(table.headers)) if _is_of_pallets(table, index)), None)
    if index is None or counted.has("pallet") or (sized.has("package") and not sized.has("pallet")):
        return False
    meaning, cells = heading(table.headers[index]), [row.cell(index) for row in rows]
    labels = meaning.has("code") or meaning.concepts[-1] == "number"
    labels |= spaced(table.headers[index]) in CELL_WORDS["one_package"]
    if not meaning.has("pallet") and not (labels and all(map(_is_one_label, cells))):
        return False
    loaded = sized.has("pallet") or _is_too_much(table, rows, [1 if labels else _number(cell) for cell in cells])
    each_its_own = len(set(cells)) == len(cells) and all(map(_is_one_label, cells))
    if loaded and not labels:
        table.fields["quantity"] = index
    elif loaded and each_its_own and meaning.has("pallet") and counted.has("package"):
        table.fields["package_numbers"] = index
        table.fields["pieces"] = table.fields.pop("quantity")
    elif loaded or (counted.has("package") and not labels):
        own, other = (table.reference(column) for column in (table.fields["quantity"], index))
        pallets = {"quantity": "none"} if labels else {"quantity": other}
        raise ask(
            f"It is not clear whether the sizes are of what {table.label(table.fields['quantity'])} counts, "
            "or of the pallets or crates that hold them.",
            {"they are of what it counts": {"quantity": own}, "they are of those": pallets},
        )
    return loaded


def _is_of_pallets(table: Table, index: int) -> bool:
    meaning, cells = heading(table.headers[index]), table.samples[index]
    crates = not CELL_WORDS["crate"].isdisjoint(spaced(table.headers[index]).split())
    plain = meaning.has("pallet") or (
        crates and index != table.fields["quantity"] and table.meaning("quantity").has("package")
    )
    plain &= meaning.only(
        "package", "pallet" if meaning.has("pallet") else "carton", "number", "code", "count", "total"
    )
    return plain and not meaning.weight_unit and not meaning.letters and any(map(str.isdigit, "".join(cells)))


def _is_one_label(cell: str) -> bool:
    return bool(cell) and not PACKAGE_RANGE.fullmatch(cell)


def _number(cell: str) -> float:
    return found.roughly if not is_blank(cell) and (found := figure(cell)) else 0


def _is_too_much(table: Table, rows: list[Row], pallets: list[float]) -> bool:
    """Whether each size is that of a pallet, and so many of some could not stand on the pallets that they have."""
    verdicts = []
    for row, count in zip(rows, pallets, strict=True):
        with suppress(ListError):
            length, width, height = map(float, size_of(table, row))
            if not count or length * width < _LEAST_PALLET or not table.units_seen["length"]:
                return False
            verdicts.append(length * width * height * (table.whole(row, "quantity") or 0) > _MOST_ON_A_PALLET * count)
    return any(verdicts)
