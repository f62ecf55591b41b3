"""What an ODS workbook shows besides its values."""

import zipfile
from xml.etree import ElementTree

from stowly.formats.lists.grid import Marks, require_extent

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def ods_marks(archive: zipfile.ZipFile) -> dict[str, Marks]:
    root = ElementTree.fromstring(archive.read("content.xml"))
    struck = {
        style.get(f"{_STYLE}name", "")
        for style in root.iter(f"{_STYLE}style")
        if any(part.get(f"{_STYLE}text-line-through-style", "none") != "none" for part in style)
    }
    return {table.get(f"{_TABLE}name", ""): _marks(table, struck) for table in root.iter(f"{_TABLE}table")}


def _marks(table: ElementTree.Element, struck: set[str]) -> Marks:
    marks, merged, top, width = Marks(), [], 0, 0
    for row in table.iter(f"{_TABLE}table-row"):
        repeats, left = _number(row, "rows-repeated"), 0
        for cell in row:
            columns = _number(cell, "columns-repeated")
            if len(cell) or _VALUE_TYPE in cell.attrib or f"{_TABLE}formula" in cell.attrib:
                width = max(width, left + columns)
                require_extent(top + repeats, width, table.get(f"{_TABLE}name", ""))
                merged.append(((top, left), (top + _number(cell, "rows-spanned") - 1, left)))
                _mark_cell(marks, cell, range(top, top + repeats), left, struck)
                if row.get(f"{_TABLE}visibility", "visible") != "visible":
                    marks.hidden.update(range(top, top + repeats))
            left += columns
        top += repeats
    marks.merged = merged
    return marks


def _mark_cell(marks: Marks, cell: ElementTree.Element, rows: range, column: int, struck: set[str]) -> None:
    if cell.get(f"{_TABLE}style-name") in struck:
        marks.struck += [(row, column) for row in rows]
    if f"{_TABLE}formula" in cell.attrib and _VALUE_TYPE not in cell.attrib and not len(cell):
        marks.uncalculated += [(row, column) for row in rows]
    if lines := ["".join(line.itertext()) for line in cell.iterfind("{*}annotation/{*}p")]:
        marks.add_comment(rows[0], "\n".join(lines))


def _number(element: ElementTree.Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
