"""A table whose columns have been given fields, and its cells as exact numbers in mm and kg."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import TypeVar

from stowly.cargo.problem import EDGES
from stowly.core.amounts import UNIT_WORDS, Figure, figure, three_figures, two_figures
from stowly.core.errors import InputError
from stowly.core.text import fold
from stowly.core.units import KILOGRAMS, MILLIMETRES, kind_of
from stowly.formats.lists.grid import Row, column_letters
from stowly.formats.lists.layout import Block, has_sizes, is_labelled_total
from stowly.formats.lists.options import Options
from stowly.formats.lists.words import CELL_WORDS, Heading, counts, heading, spaced

FACTORS: dict[str, Decimal] = {**MILLIMETRES, **KILOGRAMS}  # type: ignore[dict-item]
KINDS = {
    **dict.fromkeys(("length", "width", "height", "sizes", "diameter", "door_width", "door_height"), "length"),
    **dict.fromkeys(("weight", "total_weight", "max_load", "payload", "gross_limit", "tare"), "weight"),
}
_OTHER_NUMBERS = ("quantity", "pieces", "pieces_per_package", "volume", "cost")
_SAMPLES = 500
_LONGEST = 60_000  # In mm.
_T = TypeVar("_T")

Claim = tuple[str, int]  # A field, and how strong a column's claim to it is.


@dataclass(frozen=True)
class Column:
    """How one column was read. With no field it is kept as an attribute."""

    index: int
    header: str
    samples: tuple[str, ...]
    field: str | None = None
    unit: str | None = None


class ListError(InputError):
    """A refused list, with its columns as far as they were read, and `columns` entries that would each settle it."""

    def __init__(self, message: str, choices: Mapping[str, Mapping[str, str]] | None = None) -> None:
        super().__init__(message)
        self.choices = {label: dict(entries) for label, entries in (choices or {}).items()}
        self.columns: tuple[Column, ...] = ()


def ask(cause: str, choices: Mapping[str, Mapping[str, str]]) -> ListError:
    """A refusal that spells out the option for each possible reading."""
    fixes = [
        f'--columns "{",".join(f"{key}={value}" for key, value in entries.items())}" ({label})'
        for label, entries in choices.items()
    ]
    return ListError(f"{cause} Add {' or '.join(fixes)}.", choices)


class Table:
    def __init__(self, block: Block, options: Options) -> None:
        self.block, self.options = block, options
        self.fields: dict[str, int] = {}
        self.forced: set[str] = set()
        self.kept: set[int] = set()  # The columns that the user made attributes.
        self.notes: list[str] = []
        self.units_seen: dict[str, set[str]] = {"length": set(), "weight": set()}
        self.first_bare: dict[str, str] = {}  # By kind: the first cell that had no unit.
        self.size_order: list[str] = list(EDGES)  # Of three sizes in one cell.
        self.mark_by_physics: str | None = None
        self._measured: dict[tuple[str, type, str], Decimal | None] = {}
        self._column_units: dict[str, str | None] = {}
        cargo = [row for row in block.rows if has_sizes(row) and not is_labelled_total(row)] or block.rows
        width = max([len(block.headers), *(len(row.cells) for row in cargo)])
        self.headers = block.headers + [""] * (width - len(block.headers))
        self.samples = [list(islice(_filled(cargo, index), _SAMPLES)) for index in range(width)]
        columns = ({row.cells[index] for row in block.rows if index < len(row.cells)} for index in range(width))
        self.distinct = [{cell for cell in cells if not is_blank(cell)} for cells in columns]

    def meaning(self, field: str) -> Heading:
        return heading(self.headers[self.fields[field]] if field in self.fields else "")

    def label(self, index: int) -> str:
        return f"{self.headers[index]!r:.60}" if self.headers[index] else f"column {column_letters(index)}"

    def reference(self, index: int) -> str:
        """What names this column in `--columns`."""
        header = self.headers[index]
        plain = header and not re.search('["=$`!\\\\]', header) and len(header) < 40
        return header if plain and list(map(spaced, self.headers)).count(spaced(header)) == 1 else f"#{index + 1}"

    def find(self, reference: str) -> int:
        """The column with this header, position (4 or #4) or letter."""
        for same in (str.strip, fold, spaced):
            named = [index for index, header in enumerate(self.headers) if same(header) == same(reference) != ""]
            if len(named) == 1 and not re.fullmatch(r"#\d+", reference):
                return named[0]
        for index in range(len(self.headers)):
            if reference.upper() in (f"#{index + 1}", str(index + 1), column_letters(index)) and len(named) < 2:
                return index
        listed = ", ".join(f"#{index + 1} {header!r:.40}" for index, header in enumerate(self.headers[:40]))
        raise ListError(
            f"{'Several columns are' if named else 'No column is'} called {reference!r}. They are: {listed}."
        )

    def columns(self) -> tuple[Column, ...]:
        field_at = {index: field for field, index in self.fields.items()}
        return tuple(
            Column(
                index, header, tuple(self.samples[index][:5]), field, self.unit_of(field) if field in KINDS else None
            )
            for index, header in enumerate(self.headers)
            if (field := field_at.get(index)) or header or self.samples[index]
        )

    def text(self, row: Row, field: str) -> str:
        if field not in self.fields:
            return ""
        return "" if is_blank(cell := row.cell(self.fields[field])) else cell

    def where(self, row: Row, field: str) -> str:
        return self.cell_name(row, self.fields[field])

    def cell_name(self, row: Row, index: int) -> str:
        sheet = f" of the sheet {self.block.sheet!r}" if self.block.sheet else ""
        header = f" ({self.headers[index]:.60})" if self.headers[index] else ""
        column, number = (row.number - 1, index + 1) if self.block.across else (index, row.number)
        return f"Cell {column_letters(column)}{number}{sheet}{header}"

    def holds(self, row: Row, field: str) -> str:
        cell = row.cell(self.fields[field])
        return f"{self.where(row, field)} " + (f"holds {cell!r:.80}" if cell else "is empty")

    def figure(self, row: Row, field: str) -> Figure | None:
        if not (text := self.text(row, field)):
            return None
        if (found := self._own_figure(text, field)) is None:
            raise ListError(f"{self.holds(row, field)}, which is not a number.")
        return found

    def _own_figure(self, text: str, field: str) -> Figure | None:
        """A cell may hold two: a footprint's length and width, or a net and a gross weight."""
        if field in ("length", "width") and self.fields.get("length") == self.fields.get("width"):
            return (pair := two_figures(text)) and pair[field == "width"]
        if "/" in text and {"net", "gross"} <= set(self.meaning(field).concepts):
            return (pair := two_figures(text, "/")) and max(pair, key=lambda one: one.roughly)
        return figure(text)

    def value(self, row: Row, field: str, found: Figure) -> Decimal:
        value = found.value(self._mark(field) if found.ambiguous else None)
        if value is None:
            raise self._ambiguous(row, field, found)
        if value < 0:
            raise ListError(f"{self.holds(row, field)}, which is below zero.")
        return value

    def whole(self, row: Row, field: str) -> int | None:
        if (found := self.figure(row, field)) is None:
            return None
        value = self.value(row, field, found)
        if value != int(value) or (found.suffix and not counts(found.suffix)):
            raise ListError(f"{self.holds(row, field)}, where a whole number is needed.")
        return int(value)

    def measure(self, row: Row, field: str, found: Figure | None = None) -> Decimal | None:
        """In mm or kg, or as it stands if nothing gives it a unit."""
        if (index := self.fields.get(field)) is None:
            return None
        if found or f"{KINDS[field]}_unit" in self.fields:
            return self._measure(row, field, found)
        # A long list repeats its figures.
        cell = row.cell(index)
        if (value := self._measured.get(key := (field, type(cell), cell))) is None:
            value = self._measured[key] = self._measure(row, field, None)
        return value

    def _measure(self, row: Row, field: str, found: Figure | None) -> Decimal | None:
        if (found := found or self.figure(row, field)) is None:
            return None
        kind, value = KINDS[field], self.value(row, field, found)
        unit = self._cell_unit(row, field, found) or self._row_unit(row, field) or self.unit_of(field)
        if unit is None:
            if value and self._has_units[kind]:
                raise ListError(
                    f"{self.holds(row, field)} with no unit, but other cells have one. Add it, or use --units."
                )
            if kind not in self.first_bare and value:
                self.first_bare[kind] = self.holds(row, field)
            return value
        if found.ambiguous and unit == "mm" and value < 10 and not self._mark(field, own=True):
            raise self._ambiguous(row, field, found)  # Weights may prove a point, but 1.200 mm is hardly a box.
        self.units_seen[kind].add(unit)
        return value * FACTORS[unit]

    def unit_of(self, field: str) -> str | None:
        """A column's unit: by its header, else --units, else the like columns, else a line such as "Sizes in cm"."""
        if field not in self._column_units:
            kind = KINDS[field]
            siblings = {self.meaning(other).unit(kind) for other in self.fields if KINDS.get(other) == kind}
            siblings |= {heading(header).unit(kind) for header in self.headers if heading(header).has("net", "gross")}
            self._column_units[field] = (
                self.meaning(field).unit(kind)
                or self.options.units.get(kind)
                or _sole(siblings)
                or _sole(meaning.unit(kind) for meaning in self.remarks)
                or self._usual_weight_unit(kind)
            )
        return self._column_units[field]

    def _usual_weight_unit(self, kind: str) -> str | None:
        return self.options.usual_weight_unit if kind == "weight" and not self._units_in_cells(kind) else None

    def _cell_unit(self, row: Row, field: str, found: Figure) -> str | None:
        if not found.suffix:
            return None
        rest = heading(re.sub(r"^[^ /]*", "", found.suffix))
        of_one = ["each", "per", "package", "carton", "pallet"]
        of_one += [] if self.fields.keys() & {"pieces", "pieces_per_package"} else ["piece", "unit"]
        unit = "m" if KINDS[field] == "length" and found.suffix.strip(".") in CELL_WORDS["metres"] else found.unit
        allowed = ["total"] if field == "total_weight" else of_one
        if unit is None or kind_of(unit) != KINDS[field] or not rest.only("gross", *allowed):
            raise ListError(
                f"{self.holds(row, field)}, and {found.suffix!r} is no unit of {KINDS[field]} for this column."
            )
        return unit

    def _row_unit(self, row: Row, field: str) -> str | None:
        kind = KINDS[field]
        if not (text := self.text(row, f"{kind}_unit")):
            return None
        if (unit := units_in(text).get(kind)) is None:
            raise ListError(f"{self.holds(row, f'{kind}_unit')}, which is no unit of {kind}.")
        stated = self.meaning(field).unit(kind)
        if stated not in (None, unit) and field != "max_load":
            raise ListError(f"{self.holds(row, f'{kind}_unit')}, but {self.label(self.fields[field])} says {stated}.")
        return stated or unit

    def _figures(self, fields: Iterable[str]) -> set[Figure]:
        found: set[Figure | None] = set()
        for field in self.fields.keys() & fields:
            for cell in {row.cell(self.fields[field]) for row in self.block.rows}:
                found.update(three_figures(cell) or () if field == "sizes" else [self._own_figure(cell, field)])
        return {one for one in found if one is not None}

    @cached_property
    def _marks(self) -> dict[str, set[str]]:
        """The decimal marks that the numbers prove, for lengths, weights and each other column."""
        marks: dict[str, set[str]] = {}
        for field in [*KINDS, *_OTHER_NUMBERS]:
            marks.setdefault(KINDS.get(field, field), set()).update(
                filter(None, (f.proves for f in self._figures([field])))
            )
        return marks

    @cached_property
    def _mark_by_size(self) -> str | None:
        """1,200 m is no kilometre of cargo. 1.200 mm may be a thin sheet, so a small size proves nothing."""
        marks: set[str] = set()
        units = self.distinct[self.fields["length_unit"]] if "length_unit" in self.fields else set()
        for field in self.fields.keys() & {*EDGES, "sizes"}:
            usual = self.unit_of(field) or _sole(units_in(cell).get("length") for cell in units)
            for found in self._figures([field]):
                if found.ambiguous and (factor := FACTORS.get(found.unit or usual or "")):
                    fits = [mark for mark in ("point", "comma") if (found.value(mark) or 0) * factor < _LONGEST]
                    marks.update(fits if len(fits) == 1 else ())
        return _sole(marks)

    def _mark(self, field: str, own: bool = False) -> str | None:
        proved = self._marks.get(KINDS.get(field, field), set())
        if not proved and not own:
            imperial = {self.unit_of(name) for name in self.fields if name in KINDS} & {"in", "ft", "lb", "oz"}
            proved = set().union(*self._marks.values(), filter(None, [self.mark_by_physics, self._mark_by_size]))
            proved = proved or ({"point"} if imperial else set())
        return self.options.settings.get("decimal") or _sole(proved)

    def _ambiguous(self, row: Row, field: str, found: Figure) -> ListError:
        assert found.by_point is not None and found.by_comma is not None
        return ask(
            f"{self.holds(row, field)}, and the file does not show whether its decimal mark is a point or a comma.",
            {
                f"it is {found.by_point.normalize():f}": {"decimal": "point"},
                f"it is {found.by_comma.normalize():f}": {"decimal": "comma"},
            },
        )

    def _units_in_cells(self, kind: str) -> bool:
        cells = (
            cell for field, index in self.fields.items() if KINDS.get(field) == kind for cell in self.samples[index]
        )
        return f"{kind}_unit" in self.fields or any(
            one and one.unit for cell in cells for one in three_figures(cell) or [figure(cell)]
        )

    @cached_property
    def _has_units(self) -> dict[str, bool]:
        return {
            kind: self._units_in_cells(kind) or any(self.unit_of(f) for f in self.fields if KINDS.get(f) == kind)
            for kind in ("length", "weight")
        }

    @cached_property
    def remarks(self) -> list[Heading]:
        """Such as "Sizes in cm, weights in kg" or "Units: mm, kg", above or below the table."""
        remarks: list[Heading] = []
        for row in [*self.block.titles[-30:], *self.block.rows[-10:]]:
            for remark in re.split(r"[;|]|\. ", " ".join(row.cells)):
                if not re.search(r"\d", remark) and heading(remark).has("size", "weight", "unit", "length", "height"):
                    remarks.append(heading(remark))
        return remarks


def _filled(rows: list[Row], index: int) -> Iterator[str]:
    return (cell for row in rows if index < len(row.cells) and not is_blank(cell := row.cells[index]))


def mostly(cells: Iterable[_T], test: Callable[[_T], object]) -> bool:
    results = [bool(test(cell)) for cell in cells]
    return 2 * sum(results) >= len(results)


@lru_cache(4096)
def is_blank(cell: str) -> bool:
    return not cell or (len(cell) < 5 and cell.lower() in CELL_WORDS["blank"])


def units_in(text: str) -> dict[str, str]:
    """By kind, the units in a cell that holds nothing else, such as "CM" or "in/lb"."""
    words = re.split(r"[ ,/]+", fold(text).strip("."))
    return {kind_of(UNIT_WORDS[w]): UNIT_WORDS[w] for w in words} if all(w in UNIT_WORDS for w in words) else {}


def _sole(values: Iterable[str | None]) -> str | None:
    found = set(values) - {None}
    return found.pop() if len(found) == 1 else None
