"""XLSX, XLS and ODS workbooks as rows of text."""

import io
import zipfile
from collections import defaultdict

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from stowly.core import limits
from stowly.core.amounts import Exact
from stowly.core.errors import InputError
from stowly.formats.lists.grid import Marks, Row, Sheet, clean
from stowly.formats.lists.ods import ods_marks
from stowly.formats.lists.xlsx import xlsx_marks

_UNCALCULATED = "=(a formula that was never calculated)"
_UNSEEN = "In this format, rows that are hidden or struck through are read like the others. If any are, use XLSX."


def read_workbook(content: bytes, filename: str) -> list[Sheet]:
    try:
        marks = _marks(content, filename)  # First, because it refuses a sheet that is too large to lay out.
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            return [
                _sheet(workbook, about.name, about.visible != SheetVisibleEnum.Visible, marks.get(about.name))
                for about in workbook.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet
            ]
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A damaged file fails in many ways, and a panic in the library is no Exception.
        raise InputError(
            f"{filename} is damaged, has a password or is no workbook ({error!s:.100}). Save it again as XLSX or CSV."
        ) from None


def _marks(content: bytes, filename: str) -> dict[str, Marks]:
    if not content.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unzipped = sum(member.file_size for member in archive.infolist())
        limits.require_at_most(unzipped, limits.MAX_UNZIPPED_BYTES, f"bytes in {filename} once it is unzipped")
        return ods_marks(archive) if "content.xml" in archive.namelist() else xlsx_marks(archive)


def _sheet(workbook: CalamineWorkbook, name: str, hidden: bool, marks: Marks | None) -> Sheet:
    caveat, marks = "" if marks else _UNSEEN, marks or Marks()
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=marks.merged is None)
    grid = _grid(sheet, marks)
    filled = list(map(any, grid))  # Before merged cells repeat those above.
    merged: dict[int, set[int]] = defaultdict(set)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if marks.merged is None else marks.merged:
        for below in range(top + 1, min(bottom + 1, len(grid))):
            if left < min(len(grid[top]), len(grid[below])) and left not in merged[below]:
                grid[below][left] = grid[top][left]
                merged[below].add(left)
    struck = {row for row, column in marks.struck if row < len(grid) and any(grid[row][column : column + 1])}
    rows = [
        Row(
            at + 1, cells, at in marks.hidden or at in struck, frozenset(merged.get(at, ())), marks.comments.get(at, "")
        )
        for at, cells in enumerate(grid)
        if filled[at]
    ]
    return Sheet(name, rows, hidden, caveat)


def _grid(sheet: CalamineSheet, marks: Marks) -> list[list[str]]:
    grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    # Left blank or 0, these would pass for "none of these" or "no limit".
    for row, column in (cell for cell in marks.uncalculated if cell[0] < len(grid)):
        grid[row] += [""] * (column + 1 - len(grid[row]))
        grid[row][column] = _UNCALCULATED
    for (row, column), unit in marks.units.items():
        if row < len(grid) and column < len(grid[row]) and isinstance(grid[row][column], Exact):
            grid[row][column] = Exact(f"{grid[row][column]} {unit}")
    return grid


def _text(value: object) -> str:
    if isinstance(value, str):
        return clean(value[: limits.MAX_CELL_CHARACTERS])
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return Exact(f"{value:.15g}")
    return value.value if isinstance(value, CellError) else str(value)
