"""XLSX workbooks as rows of text."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from stowly.core import limits
from stowly.core.amounts import UNIT_WORDS, Exact
from stowly.core.errors import InputError
from stowly.core.text import fold
from stowly.formats.lists.grid import Row, Sheet, clean

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b[^<>]*?\bhidden=["'](?:1|true)["'][^<>]*""")
_ROW_NUMBER = re.compile(rb"""\br=["'](\d+)""")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_LOST_FORMULA = re.compile(
    rb"""<c r="([A-Z]+)(\d+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v\s*/>|<v></v>)?</c>"""
)
_STYLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^<>]*? s="(\d+)"')
_STRUCK = "struck through"
UNCALCULATED = "=(a formula that was never calculated)"


def read_workbook(content: bytes, filename: str) -> list[Sheet]:
    try:
        with (
            zipfile.ZipFile(io.BytesIO(content)) as archive,
            CalamineWorkbook.from_filelike(_checked(archive, content, filename)) as workbook,
        ):
            sheets, styles = [], _read_styles(archive)
            for name, (path, hidden) in _worksheets(archive).items():
                markup = archive.read(path)
                _check_extent(markup, name)
                rows = _rows(workbook.get_sheet_by_name(name, load_merged_cells=True), markup)
                _apply_styles(rows, markup, styles)
                _pin_comments(rows, archive, path)
                sheets.append(Sheet(name, rows, hidden))
            return sheets
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A damaged file fails in many ways, and a panic in the library is no Exception.
        raise InputError(
            f"{filename} is damaged or is not an XLSX workbook ({error!s:.100}). Save it again as XLSX or as CSV."
        ) from None


def _checked(archive: zipfile.ZipFile, content: bytes, filename: str) -> io.BytesIO:
    unzipped = sum(member.file_size for member in archive.infolist())
    limits.require_at_most(unzipped, limits.MAX_UNZIPPED_BYTES, f"bytes in {filename} once it is unzipped")
    archive.getinfo("xl/workbook.xml")
    return io.BytesIO(content)


def _worksheets(archive: zipfile.ZipFile) -> dict[str, tuple[str, bool]]:
    """Each worksheet's place in the archive, and whether it is hidden."""
    paths = {
        link.attrib["Id"]: _target(link, "xl")
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        if link.attrib["Type"].endswith("/worksheet")
    }
    return {
        sheet.attrib["name"]: (paths[value], sheet.get("state", "visible") != "visible")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in paths
    }


def _check_extent(markup: bytes, name: str) -> None:
    """The library lays out the whole rectangle, so one stray cell in a far corner would take all memory."""
    letters, height = set(), 0
    for cell in _FILLED_CELL.finditer(markup):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    width = max(map(_column_index, letters), default=0) + 1
    limits.require_at_most(height, limits.MAX_LIST_ROWS, f"rows in the sheet {name!r}")
    limits.require_at_most(width, limits.MAX_LIST_COLUMNS, f"columns in the sheet {name!r}")
    limits.require_at_most(height * width, limits.MAX_LIST_CELLS, f"cells in the sheet {name!r}")


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()[:9]))) - 1


def _rows(sheet: CalamineSheet, markup: bytes) -> list[Row]:
    grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    width = len(grid[0]) if grid else 0
    # Left blank, these would pass for "no weight" or "no limit".
    for letters, number in _LOST_FORMULA.findall(markup):
        if int(number) <= len(grid):
            cells, column = grid[int(number) - 1], _column_index(letters)
            cells += [""] * (column + 1 - len(cells))
            cells[column] = UNCALCULATED
    merged: dict[int, set[int]] = defaultdict(set)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for below in range(top + 1, min(bottom + 1, len(grid))):
            if left < width and left not in merged[below]:
                grid[below][left] = grid[top][left]
                merged[below].add(left)
    hidden = {int(number[1]) for tag in _HIDDEN_ROW.findall(markup) if (number := _ROW_NUMBER.search(tag))}
    return [
        Row(index + 1, cells, index + 1 in hidden, frozenset(merged.get(index, ())))
        for index, cells in enumerate(grid)
        if any(cell and column not in merged.get(index, ()) for column, cell in enumerate(cells))
    ]


def _read_styles(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """By number, the cell styles that mean something: struck through, or showing a unit, as 0.0 "kg" does."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    strikes = [font.find("{*}strike") for font in root.iterfind("{*}fonts/{*}font")]
    struck = {str(n) for n, one in enumerate(strikes) if one is not None and one.get("val") not in ("0", "false")}
    units = {}
    for shape in root.iterfind("{*}numFmts/{*}numFmt"):
        shown = re.fullmatch(r'[#0,.]*[#0](?:\\? )?("[^"]+"|(?:\\.)+)', shape.get("formatCode", "").partition(";")[0])
        if shown and (unit := fold(shown[1].strip('"').replace("\\", ""))) in UNIT_WORDS:
            units[shape.get("numFmtId")] = unit
    return {
        b"%d" % number: meaning
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if (meaning := _STRUCK if style.get("fontId") in struck else units.get(style.get("numFmtId")))
    }


def _apply_styles(rows: list[Row], markup: bytes, styles: dict[bytes, str]) -> None:
    by_number = {row.number: row for row in rows}
    for letters, number, style in _STYLED_CELL.findall(markup) if styles else ():
        if style in styles and (row := by_number.get(int(number))) and (cell := row.cell(_column_index(letters))):
            if styles[style] == _STRUCK:
                row.withdrawn = True
            elif isinstance(cell, Exact):
                row.cells[_column_index(letters)] = Exact(f"{cell} {styles[style]}")


def _pin_comments(rows: list[Row], archive: zipfile.ZipFile, path: str) -> None:
    folder, name = posixpath.split(path)
    if (links := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return
    by_number = {str(row.number): row for row in rows}
    for link in ElementTree.fromstring(archive.read(links)):
        if link.attrib["Type"].endswith("/comments") and (target := _target(link, folder)) in archive.namelist():
            for comment in ElementTree.fromstring(archive.read(target)).iterfind(".//{*}comment"):
                if row := by_number.get(re.sub(r"\D", "", comment.attrib["ref"])):
                    text = "".join(part.text or "" for part in comment.iterfind(".//{*}t"))
                    # Excel starts a comment with its author's name.
                    lines = re.sub(r"^.*:\n", "", text[: limits.MAX_CELL_CHARACTERS]).splitlines()
                    row.comment = clean("; ".join(filter(None, [row.comment, *lines])))


def _target(link: ElementTree.Element, folder: str) -> str:
    return posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")


def _text(value: object) -> str:
    if isinstance(value, str):
        return clean(value[: limits.MAX_CELL_CHARACTERS])
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return Exact(f"{value:.15g}")
    return value.value if isinstance(value, CellError) else str(value)
