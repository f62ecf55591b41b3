"""The ways in which a list's columns may give the number of packages on each line."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from stowly.cargo.problem import Size
from stowly.formats.lists.grid import Row
from stowly.formats.lists.numbering import numbered_count
from stowly.formats.lists.questions import Choices, Entries, ListError
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table, by_row
from stowly.formats.lists.words import CELL_WORDS, Heading, spaced

_LABELS = {
    "quantity": "{quantity} counts the packages",
    "package_numbers": "{package_numbers} numbers the packages",
    "packages_per_piece": "Each of {pieces} comes in {packages_per_piece} packages",
    "pieces_per_package": "{pieces} is packed {pieces_per_package} to a package",
}


def level(meaning: Heading) -> int:
    """Cartons (0) go in crates (1), and both go on pallets (2). Of "Cartons per pallet", it is the pallet's."""
    words = meaning.per or meaning.concepts
    return 2 if "pallet" in words or "carrier" in words else int("crate" in words)


@dataclass(frozen=True, eq=False)
class Count:
    """One way to count the packages. With no fields, each row is one."""

    table: Table
    body: Body
    sizes: dict[Row, Size]
    fields: dict[str, int] = field(default_factory=dict)

    def by(self, **fields: int) -> "Count":
        return replace(self, fields=fields)

    @property
    def column(self) -> int | None:
        """The one whose header says what kind of package is counted."""
        return next((self.fields[name] for name in _LABELS if name in self.fields), None)

    @property
    def meaning(self) -> Heading:
        return self.table.meaning(self.column)

    @property
    def level(self) -> int:
        return level(self.meaning)

    @property
    def sized(self) -> Heading:
        """What the sizes are said to be of."""
        return self.table.meaning("sizes" if "sizes" in self.table.fields else "height")

    @property
    def entries(self) -> Entries:
        return self.table.references(self.fields) or {"quantity": "none"}

    @property
    def label(self) -> str:
        names = {name: self.table.label(index) for name, index in self.fields.items()}
        texts = (text.format_map(names) for name, text in _LABELS.items() if name in names)
        return next(texts, "Each row is one package")

    @cached_property
    def lines(self) -> dict[Row, list[Row]]:
        """Each line, with the rows that list more goods in its packages: as do those with its numbers and sizes."""
        firsts: dict[object, Row] = {}
        lines: dict[Row, list[Row]] = {}
        for row in self.body.cargo:
            first = row
            if numbers := self.numbers(row):
                where = self.body.sections.get(row), self.table.text(row, "order")
                first = firsts.setdefault((numbers, self.sizes.get(row, row), where), row)
            lines.setdefault(first, []).extend([row] * (row is not first) + self.body.contents.get(row, []))
        return lines

    @cached_property
    def _read(self) -> tuple[dict[Row, int], dict[Row, ListError]]:
        return by_row(self._count, self.lines)

    @property
    def packages(self) -> dict[Row, int]:
        return self._read[0]

    @property
    def faults(self) -> dict[Row, ListError]:
        return self._read[1]

    @cached_property
    def stated_volumes(self) -> dict[Row, Decimal]:
        """In cubic metres. One that is shared with other rows says nothing of its line."""
        index = self.table.fields.get("volume")
        if index is None or not self.table.units_seen["length"] or any(index in row.merged for row in self.lines):
            return {}
        return self.table.amounts(index, (row for row in self.sizes if self.packages.get(row) and not self.lines[row]))

    def volume(self, row: Row, packages: int) -> Decimal:
        """Of so many of the line's packages, in cubic metres."""
        return math.prod(self.sizes[row], start=Decimal(packages)) / 10**9

    def numbers(self, row: Row) -> str:
        ends = (self.table.text(row, self.fields.get(name)) for name in ("package_numbers", "last_package"))
        return "-".join(filter(None, ends)) if "package_numbers" in self.fields else ""

    def is_open(self, row: Row) -> bool:
        """Whether the line asks for as many as fit. It is counted as one."""
        cell = self.table.text(row, self.fields.get("pieces", self.column))
        return not cell.isdecimal() and spaced(cell) in CELL_WORDS["fill"]

    def _count(self, row: Row) -> int:
        if not self.fields or self.is_open(row):
            return 1
        if "quantity" in self.fields:
            return self._whole(row, "quantity")
        if "packages_per_piece" in self.fields:
            return self._whole(row, "pieces") * self._whole(row, "packages_per_piece")
        if "pieces_per_package" in self.fields:
            # A last package that is only part full takes as much room as the others.
            pieces = self._whole(row, "pieces")
            return pieces and -(-pieces // self._whole(row, "pieces_per_package"))
        if (numbered := numbered_count(self.numbers(row))) is None:
            raise ListError(f"{self.table.holds(row, self.column)}, where a number or a range such as 3-32 is needed.")
        return numbered

    def _whole(self, row: Row, name: str) -> int:
        count = self.table.whole(row, index := self.fields[name])
        if count is None or (not count and "per" in name):
            fix = "So the packages cannot be counted" if "per" in name else "Give it, or 0 to leave the line out"
            raise ListError(f"{self.table.holds(row, index)}, where a quantity is needed. {fix}.")
        return count


def inner_packages(table: Table, outer: Heading) -> list[int]:
    """The columns that count smaller packages, as of the cartons on a pallet."""
    return [index for index in table.counters("packages") if level(table.meanings[index]) < level(outer)]


def possible_counts(none: Count) -> Iterator[Count]:
    """Every way that the columns allow, likely or not."""
    table = none.table
    things = table.counters("quantity", "pieces", "packages") or table.counters("unexplained")
    pallets = [index for index in table.counters("packages") if table.meanings[index].has("pallet")]
    last = dict(zip(["last_package"], table.counters("last"), strict=False))
    for index in table.counters("packages", "either", "quantity", "pieces", "unexplained", "labels") or table.counters(
        "contents"
    ):
        yield none.by(quantity=index)
    for index, role in table.counting.items():
        if role in ("numbers", "labels"):
            yield none.by(package_numbers=index, **last)
        if role == "parts":
            yield from (none.by(pieces=i, packages_per_piece=index) for i in table.counters("quantity", "pieces"))
        if role in ("contents", "unexplained") and table.meanings[index].has("pallet"):
            yield from (none.by(pieces=i, packages_per_piece=index) for i in pallets)
        if role in ("contents", "either", "unexplained", "pieces", "quantity"):
            inner = inner_packages(table, table.meanings[index])
            yield from (none.by(pieces=i, pieces_per_package=index) for i in inner or things if i != index)
    yield none


def other_counts(count: Count) -> Choices:
    """To offer where something is asked anyway."""
    return {} if forced_count(count) else {other.label: other.entries for other in possible_counts(count.by())}


def forced_count(none: Count) -> Count | None:
    """What the user said, with any column that it needs besides."""
    table = none.table
    if "quantity" in table.forced:
        return none.by(quantity=table.fields["quantity"]) if "quantity" in table.fields else none
    named = {name: table.fields[name] for name in (*_LABELS, "pieces") if name in table.forced and name in table.fields}
    numbered = {name: index for name, index in named.items() if name == "package_numbers"}
    fitting = (one for one in possible_counts(none) if (numbered or named).items() <= one.fields.items())
    return next(fitting, None) if named else None
