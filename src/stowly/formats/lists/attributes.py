"""The columns that are no field, which preferences can still name."""

from stowly.cargo.problem import plain
from stowly.core.amounts import figure
from stowly.formats.lists.grid import Row, column_letters
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table, is_blank

_ALSO_KEPT = ("handling", "package_numbers", "last_package")


class Attributes:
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
            if not is_blank(cell := row.cell(index))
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
