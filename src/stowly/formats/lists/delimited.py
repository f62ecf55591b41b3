"""CSV and other delimited text as rows of text."""

import csv
import io
import re
from functools import cache
from itertools import islice

from stowly.core import limits
from stowly.core.errors import InputError
from stowly.formats.lists.grid import Row, clean

# Left to choose among all code pages, the detector has too little text to go on.
_CODE_PAGES = ["cp1252", "cp1250", "cp1254", "cp1251", "cp1253", "cp1257", "gb18030", "big5hkscs", "cp932", "cp949"]
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", *_CODE_PAGES]
ENCODING_FIX = 'Save it as XLSX or CSV (UTF-8), or name its encoding, as in --columns "encoding=cp1255".'


def _decode(content: bytes, filename: str, encoding: str | None) -> str:
    import chardet

    encoding = encoding or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    try:
        text = content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (LookupError, ValueError):
        text = None
    if text is None or "\0" in text or text.startswith("%PDF"):
        raise InputError(f"{filename} is not a workbook or text in a known encoding. {ENCODING_FIX}")
    if not text.strip():
        raise InputError(f"{filename} is empty.")
    return text


def read_delimited(content: bytes, filename: str, encoding: str | None) -> list[Row]:
    text = _decode(content, filename, encoding)
    limits.require_at_most(max(text.count("\n"), text.count("\r")), limits.MAX_LIST_ROWS, f"rows in {filename}")
    delimiter = max(",;\t|", key=lambda candidate: _plain_cells(text[:60_000], candidate))
    limits.require_at_most(text.count(delimiter), limits.MAX_LIST_CELLS, f"cells in {filename}")
    rows, line, cleaner = [], 0, cache(_clean_cell)
    reader = csv.reader(io.StringIO(text + "\n", newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num > line + 1 and any(_swallows_rows(cell, delimiter, len(cells)) for cell in cells):
                raise csv.Error("a quotation mark opens a cell and is not closed")
            line = reader.line_num
            if any(cleaned := list(map(cleaner, cells))):
                rows.append(Row(number, cleaned))
    except csv.Error as error:
        raise InputError(f"Line {line + 1} of {filename} cannot be split into cells: {error}.") from None
    width = max((len(row.cells) for row in rows), default=0)
    limits.require_at_most(width, limits.MAX_LIST_COLUMNS, f"columns in {filename}")
    return rows


def _clean_cell(text: str) -> str:
    limits.require_at_most(len(text), limits.MAX_CELL_CHARACTERS, "characters in a cell")
    return clean(text)


def _plain_cells(sample: str, delimiter: str) -> int:
    """How many cells this delimiter gives that hold no other. Commas do not count, as they are also in numbers."""
    rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True), 300)
    return sum(not re.search("[;\t|]", cell) for cells in rows if len(cells) > 1 for cell in cells)


def _swallows_rows(cell: str, delimiter: str, width: int) -> bool:
    """A line break in a cell is ordinary, but not one with a whole row's delimiters and figures beside it."""
    lines = cell.splitlines()
    return len(lines) > 1 and cell.count(delimiter) >= max(width - 1, 2) and bool(re.search(rf"\d[{delimiter}]", cell))
