"""Rows of text, whatever file they came from."""

import re
import unicodedata
from dataclasses import dataclass, field

from stowly.core import limits

Cell = tuple[int, int]  # Row and column, from 0.

_ROWS_NAMED = 3
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\x1a"))


@dataclass(slots=True, eq=False)
class Row:
    number: int
    cells: list[str]
    doubtful: bool = False  # Hidden or struck through.
    merged: frozenset[int] = frozenset()  # The cells that continue one above, and repeat its text.
    comment: str = ""  # The notes that a workbook pins to its cells.

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def __str__(self) -> str:
        return f"row {self.number} ({' | '.join(filter(None, self.cells))[:80]!r})"


@dataclass(frozen=True)
class Sheet:
    """The rows that hold something. Delimited text is one sheet with no name."""

    name: str
    rows: list[Row]
    hidden: bool = False
    caveat: str = ""  # What the file may show that could not be read.


@dataclass
class Marks:
    """What a worksheet shows besides its values. Rows count from 0."""

    hidden: set[int] = field(default_factory=set)
    struck: list[Cell] = field(default_factory=list)
    uncalculated: list[Cell] = field(default_factory=list)
    units: dict[Cell, str] = field(default_factory=dict)  # Shown by a number format, such as 0.0 "kg".
    comments: dict[int, str] = field(default_factory=dict)
    merged: list[tuple[Cell, Cell]] | None = None  # Where the library cannot tell.

    def add_comment(self, row: int, text: str) -> None:
        # Excel starts a comment with its author's name.
        lines = re.sub(r"^.*:\n", "", text[: limits.MAX_CELL_CHARACTERS]).splitlines()
        self.comments[row] = clean("; ".join(filter(None, [self.comments.get(row), *lines])))


def require_extent(height: int, width: int, name: str) -> None:
    """The library lays out the whole rectangle, so one stray cell in a far corner would take all memory."""
    limits.require_at_most(height, limits.MAX_LIST_ROWS, f"rows in the sheet {name!r}")
    limits.require_at_most(width, limits.MAX_LIST_COLUMNS, f"columns in the sheet {name!r}")
    limits.require_at_most(height * width, limits.MAX_LIST_CELLS, f"cells in the sheet {name!r}")


def some_rows(rows: list[Row]) -> str:
    more = f" and {len(rows) - _ROWS_NAMED} more" if len(rows) > _ROWS_NAMED else ""
    return ", ".join(map(str, rows[:_ROWS_NAMED])) + more


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def clean(text: str) -> str:
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text).translate(_INVISIBLE)).split())
