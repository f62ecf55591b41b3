"""A table whose columns have been given meanings, and its cells as exact numbers in mm and kg."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice, zip_longest
from typing import TypeVar

from stowly.cargo.measures import EDGES
from stowly.core.amounts import UNIT_WORDS, Figure, figure, three_figures, two_figures
from stowly.core.text import fold
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.grid import Row, column_letters
from stowly.formats.lists.layout import Block, has_sizes, is_labelled_total
from stowly.formats.lists.options import UNIT_SETTINGS, Options, of_fields
from stowly.formats.lists.questions import Column, ListError, Unclear
from stowly.formats.lists.words import CELL_WORDS, Heading, heading, spaced

KINDS = of_fields("kind") | {
    "door_width": "length",
    "door_height": "length",
    "payload": "weight",
    "gross_limit": "weight",
}
_IMPERIAL = ("in", "ft", "lb", "oz")
_METRES = {"ft": Decimal("0.3048"), "feet": Decimal("0.3048"), "dm": Decimal("0.1"), "cm": Decimal("0.01")}
_SAMPLES = 500
_THINNEST = 10  # In mm. Weights may prove a decimal point, but 1.200 mm is hardly a box.
_T = TypeVar("_T")

Claim = tuple[str, int]  # A field, and how strong a column's claim to it is.
Place = int | str | None  # A column, by its index or its field. The table may have no such column.


class Table:
    def __init__(self, block: Block, options: Options) -> None:
        self.block, self.options = block, options
        self.fields: dict[str, int] = {}
        self.forced: list[str] = []  # The fields that the user named, in order.
        self.kept: set[int | None] = set()  # The columns that the user made attributes.
        self.roles: dict[int, str] = {}  # What each of the other columns says that it holds.
        # Which of these give the packages and their weight is settled once the rows are known.
        self.counting: dict[int, str] = {}  # With the role that each header suggests.
        self.weighing: list[int] = []
        self.notes: list[str] = []
        self.units_seen: dict[str, set[str]] = {"length": set(), "weight": set()}
        self.first_bare: dict[str, str] = {}  # By kind: the first cell that had no unit.
        self.size_order: list[str] = list(EDGES)  # Of three sizes in one cell.
        self._column_units: dict[int, str | None] = {}
        self._measured: dict[tuple[object, ...], Decimal] = {}
        cargo = [row for row in block.rows if has_sizes(row) and not is_labelled_total(row)] or block.rows
        columns = [column[1:] for column in zip_longest(block.headers, *(row.cells for row in cargo))]
        self.headers = block.headers + [""] * (len(columns) - len(block.headers))
        self.meanings = list(map(heading, self.headers))
        self.samples: list[list[str]] = [[*islice(filter(None, column), _SAMPLES)] for column in columns]
        columns = [*zip_longest([""] * len(columns), *(row.cells for row in block.rows))][: len(columns)]
        self.distinct: list[set[str]] = [set(filter(None, column)) for column in columns]

    def at(self, place: Place) -> int | None:
        return self.fields.get(place) if isinstance(place, str) else place

    def meaning(self, place: Place) -> Heading:
        return heading("") if (index := self.at(place)) is None else self.meanings[index]

    @property
    def sized(self) -> Heading:
        """What the sizes are said to be of."""
        return self.meaning("sizes" if "sizes" in self.fields else "height")

    def says(self, *concepts: str) -> bool:
        return any(meaning.has(*concepts) for meaning in self.meanings)

    def counters(self, *roles: str) -> list[int]:
        return [index for index, role in self.counting.items() if role in roles]

    def label(self, index: int) -> str:
        return f"{self.headers[index]!r:.60}" if self.headers[index] else f"column {column_letters(index)}"

    def reference(self, index: int) -> str:
        """What names this column in `--columns`."""
        header = self.headers[index]
        plain = header and not re.search(r"""["=$`!\\]|^'|'$|^none$""", header.lower()) and len(header) < 40
        return header if plain and list(map(spaced, self.headers)).count(spaced(header)) == 1 else f"#{index + 1}"

    def references(self, fields: dict[str, int]) -> dict[str, str]:
        return {field: self.reference(index) for field, index in fields.items()}

    def find(self, reference: str) -> int | None:
        """The column with this header, position (4 or #4) or letter."""
        for same in (str.strip, fold, spaced):
            named = [index for index, header in enumerate(self.headers) if same(header) == same(reference) != ""]
            if len(named) == 1 and not re.fullmatch(r"#\d+", reference):
                return named[0]
        for index in range(len(self.headers)):
            if reference.upper() in (f"#{index + 1}", str(index + 1), column_letters(index)) and len(named) < 2:
                return index
        return None

    def columns(self) -> tuple[Column, ...]:
        field_at = {index: field for field, index in self.fields.items()}
        units = {index: self.unit_of(index) for index, field in field_at.items() if field in KINDS}
        return tuple(
            Column(index, header, tuple(self.samples[index][:5]), field_at.get(index), units.get(index))
            for index, header in enumerate(self.headers)
            if index in field_at or header or self.samples[index]
        )

    def text(self, row: Row, place: Place) -> str:
        index = self.fields.get(place) if isinstance(place, str) else place
        return "" if index is None or index >= len(row.cells) else row.cells[index]

    def holds(self, row: Row, place: Place) -> str:
        index = self.at(place) or 0
        sheet = f" of the sheet {self.block.sheet!r}" if self.block.sheet else ""
        header = f" ({self.headers[index]:.60})" if self.headers[index] else ""
        column, number = (row.number - 1, index + 1) if self.block.across else (index, row.number)
        content = f"holds {row.cell(index)!r:.80}" if row.cell(index) else "is empty"
        return f"Cell {column_letters(column)}{number}{sheet}{header} {content}"

    def figure(self, row: Row, place: Place) -> Figure:
        if (found := self._own_figure(self.text(row, place), place)) is None:
            raise ListError(f"{self.holds(row, place)}, which is not a number.")
        return found

    def _own_figure(self, text: str, place: Place) -> Figure | None:
        """A cell may hold two: a footprint's length and width, or a net and a gross weight."""
        if self.fields.get("length") == self.at(place) == self.fields.get("width"):
            return (pair := two_figures(text)) and pair[place == "width"]
        if "/" in text and {"net", "gross"} <= set(self.meaning(place).concepts):
            return (pair := two_figures(text, "/")) and max(pair, key=lambda one: one.roughly)
        return figure(text)

    def value(self, row: Row, place: Place, found: Figure) -> Decimal:
        value = found.value(self._mark(self.at(place) or 0, found) if found.ambiguous else None)
        if value is None:
            marks = {f"It is {found.value(mark) or 0:f}": {"decimal": mark} for mark in ("point", "comma")}
            cause = "the file does not show whether its decimal mark is a point or a comma"
            raise Unclear(f"{self.holds(row, place)}, and {cause}.", marks)
        if value < 0:
            raise ListError(f"{self.holds(row, place)}, which is below zero.")
        return value

    def whole(self, row: Row, place: Place) -> int | None:
        if not (text := self.text(row, place)):
            return None
        if text.isdecimal() and len(text) < 20:
            return int(text)
        found = self.figure(row, place)
        wholes = [value for value in (found.by_point, found.by_comma) if value is not None and value == int(value)]
        value = abs(wholes[0]) if found.ambiguous and len(wholes) == 1 else self.value(row, place, found)
        if value != int(value) or found.unit or spaced(found.suffix) in CELL_WORDS["measures"]:
            raise ListError(f"{self.holds(row, place)}, where a whole number is needed.")
        return int(value)

    def measure(self, row: Row, place: Place, found: Figure | None = None) -> Decimal | None:
        """In mm or kg, or as it stands if nothing gives it a unit."""
        if not (text := self.text(row, place)):
            return None
        key = place, found or text, type(text), *map(row.cell, self._unit_columns)
        if (value := self._measured.get(key)) is None:
            value = self._measured[key] = self._measure(row, self.at(place) or 0, found or self.figure(row, place))
        return value

    @cached_property
    def _unit_columns(self) -> tuple[int, ...]:
        return tuple(index for field, index in self.fields.items() if field.endswith("_unit"))

    def _measure(self, row: Row, index: int, found: Figure) -> Decimal:
        kind = self._kinds[index]
        unit = self._cell_unit(row, index, found) or self._row_unit(row, index) or self.unit_of(index)
        value = self.value(row, index, found)
        if unit:
            self.units_seen[kind].add(unit)
            return value * FACTORS[unit]
        if value and kind in self._with_units:
            raise ListError(f"{self.holds(row, index)} with no unit, but other cells have one. Add it, or use --units.")
        if value and kind not in self.first_bare:
            self.first_bare[kind] = self.holds(row, index)
        return value

    def amounts(self, index: int, rows: Iterable[Row]) -> dict[Row, Decimal]:
        """To check by: a column's counts, kg or cubic metres, in those of the rows where they can be read."""
        cubed = re.search("ft|feet|dm|cm", fold(self.headers[index]))
        metres = _METRES[cubed[0]] if cubed else 1

        def read(row: Row) -> Decimal | int | None:
            if index != self.fields.get("volume"):
                return self.measure(row, index) if index in self.weighing else self.whole(row, index)
            return self.value(row, index, self.figure(row, index)) * metres**3

        return {row: Decimal(value) for row, value in ByRow(read, rows).items() if value}

    def rounding(self, row: Row, place: Place, value: Decimal) -> Decimal:
        """How far rounding to the digits shown can have moved `value`, which is a multiple of the cell."""
        written = self.value(row, place, found) if (found := figure(self.text(row, place))) else None
        return value / written * Decimal(1).scaleb(int(written.as_tuple().exponent)) / 2 if written else Decimal(0)

    @cached_property
    def _kinds(self) -> dict[int, str]:
        kinds = {index: KINDS[field] for field, index in self.fields.items() if field in KINDS}
        return dict.fromkeys(self.weighing, "weight") | kinds

    def _of_kind(self, kind: str) -> list[int]:
        return [index for index, own in self._kinds.items() if own == kind]

    def unit_of(self, index: int) -> str | None:
        """A column's unit: by its header, else --units, else the like columns, else a line such as "Sizes in cm"."""
        if index not in self._column_units:
            kind = self._kinds.get(index, "weight")
            self._column_units[index] = (
                self._overriding_unit(index)
                or self.meanings[index].unit(kind)
                or self.options.units.get(kind)
                or _sole(self.meanings[other].unit(kind) for other in self._of_kind(kind))
                or _sole(meaning.unit(kind) for meaning in self.remarks)
                or (self.options.usual_weight_unit if kind == "weight" and not self._units_in_cells(kind) else None)
            )
        return self._column_units[index]

    def _overriding_unit(self, index: int) -> str | None:
        spared = index == self.fields.get("max_load") and self.meanings[index].weight_unit
        return None if spared else self.options.settings.get(UNIT_SETTINGS[self._kinds.get(index, "weight")])

    def _cell_unit(self, row: Row, index: int, found: Figure) -> str | None:
        if not found.suffix:
            return None
        kind = self._kinds[index]
        unit = "m" if kind == "length" and found.suffix.strip(".") in CELL_WORDS["metres"] else found.unit
        said = basis_words(found)
        of_one = said.only("gross", "each", "per", "package", "carton", "pallet", "piece", "unit")
        of_all = said.only("gross", "total") and self.meanings[index].has("total")
        if unit is None or kind_of(unit) != kind or not (of_one or of_all):
            raise ListError(f"{self.holds(row, index)}, and {found.suffix!r} is no unit of {kind} for this column.")
        return unit

    def _row_unit(self, row: Row, index: int) -> str | None:
        kind = self._kinds[index]
        if not (text := self.text(row, f"{kind}_unit")) or self._overriding_unit(index):
            return None
        if (unit := units_in(text).get(kind)) is None:
            raise ListError(f"{self.holds(row, f'{kind}_unit')}, which is no unit of {kind}.")
        stated = self.meanings[index].unit(kind)
        if stated not in (None, unit) and index != self.fields.get("max_load"):
            raise ListError(f"{self.holds(row, f'{kind}_unit')}, but {self.label(index)} says {stated}.")
        return stated or unit

    def _figures(self, index: int, cells: Iterable[str]) -> Iterator[Figure]:
        for cell in cells:
            found = three_figures(cell) if index == self.fields.get("sizes") else [self._own_figure(cell, index)]
            yield from filter(None, found or ())

    @cached_property
    def _marks(self) -> set[str | None]:
        """The decimal marks that the numbers prove. Failing that, inches and pounds go with a point."""
        columns = [*self._kinds, *(self.fields[field] for field in ("volume", "cost") if field in self.fields)]
        proved = {found.proves for index in columns for found in self._figures(index, self.distinct[index])} - {None}
        return proved or {"point" for index in self._kinds if self.unit_of(index) in _IMPERIAL}

    def _mark(self, index: int, found: Figure) -> str | None:
        if index == self.fields.get("volume") and len(self._marks) != 1:  # No line fills thousands of cubic metres.
            return min(("point", "comma"), key=lambda mark: found.value(mark) or 0)
        mark = _sole(self._marks) if self._marks else "point" if found.unit in _IMPERIAL else None
        thin = (
            index in self._kinds
            and (found.unit or self.unit_of(index)) == "mm"
            and (found.value(mark) or 0) < _THINNEST
        )
        return self.options.settings.get("decimal") or (None if thin else mark)

    def _units_in_cells(self, kind: str) -> bool:
        figures = (found for index in self._of_kind(kind) for found in self._figures(index, self.samples[index]))
        return f"{kind}_unit" in self.fields or any(found.unit for found in figures)

    @cached_property
    def _with_units(self) -> set[str]:
        return {k for k in UNIT_SETTINGS if self._units_in_cells(k) or any(map(self.unit_of, self._of_kind(k)))}

    @cached_property
    def remarks(self) -> list[Heading]:
        """Such as "Sizes in cm, weights in kg" or "Units: mm, kg", above or below the table."""
        rows = [*self.block.titles[-30:], *self.block.rows[-10:]]
        texts = (text for row in rows for text in re.split(r"[;|]|\. ", " ".join(row.cells)))
        meanings = (heading(text) for text in texts if not re.search(r"\d", text))
        return [meaning for meaning in meanings if meaning.has("size", "weight", "unit", "length", "height")]


def basis_words(found: Figure) -> Heading:
    """What follows the unit, as in "12 kg each"."""
    return heading(re.sub(r"^[^ /]*", "", found.suffix))


class ByRow(dict[Row, _T]):
    """What each row gives, with the `faults` of those that give nothing. A question is about the whole list."""

    def __init__(self, read: Callable[[Row], _T], rows: Iterable[Row]) -> None:
        self.faults: dict[Row, ListError] = {}
        for row in rows:
            try:
                self[row] = read(row)
            except Unclear:
                raise
            except ListError as fault:
                self.faults[row] = fault.with_traceback(None)


def mostly(cells: Iterable[_T], test: Callable[[_T], object]) -> bool:
    results = [bool(test(cell)) for cell in cells]
    return 2 * sum(results) >= len(results)


def units_in(text: str) -> dict[str, str]:
    """By kind, the units in a cell that holds nothing else, such as "CM" or "in/lb"."""
    words = re.split(r"[ ,/]+", fold(text).strip("."))
    return {kind_of(UNIT_WORDS[w]): UNIT_WORDS[w] for w in words} if all(w in UNIT_WORDS for w in words) else {}


def _sole(values: Iterable[str | None]) -> str | None:
    found = set(values) - {None}
    return found.pop() if len(found) == 1 else None
