"""The ways in which a list's columns may give the number of packages on each line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

from stowly.cargo.problem import Size
from stowly.formats.lists.grid import Row
from stowly.formats.lists.numbering import are_serials, numbered_count
from stowly.formats.lists.questions import ListError
from stowly.formats.lists.roles import may_be_numbers
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table, by_row
from stowly.formats.lists.words import Heading

_LABELS = {
    "quantity": "{quantity} counts the packages",
    "package_numbers": "{package_numbers} numbers the packages",
    "packages_per_piece": "Each of {pieces} comes in {packages_per_piece} packages",
    "pieces_per_package": "{pieces} is packed {pieces_per_package} to a package",
}
COUNT_FIELDS = (*_LABELS, "pieces")


class Level(IntEnum):
    """What holds what: cartons go in crates, and both go on pallets and other handling units."""

    PACKAGE, CRATE, CARRIER = 0, 1, 2

    @classmethod
    def of(cls, meaning: Heading) -> "Level":
        """Of "Cartons per pallet", the pallet."""
        words = meaning.per or meaning.concepts
        return cls.CARRIER if {"pallet", "carrier"} & set(words) else cls.CRATE if "crate" in words else cls.PACKAGE


@dataclass(frozen=True)
class Lots:
    counts: dict[Row, int]
    inside: dict[Row, list[Row]]  # The rows that list more goods in a row's packages.
    faults: dict[Row, ListError]


@dataclass(frozen=True, eq=False)
class Count:
    """One way to count the packages. With no fields, each row is one."""

    table: Table
    body: Body
    sizes: dict[Row, Size]
    fields: dict[str, int] = field(default_factory=dict)
    doubt: str = ""  # Why it cannot stand unless the list's arithmetic proves it.

    def by(self, **fields: int) -> "Count":
        return replace(self, fields=fields, doubt="")

    @property
    def column(self) -> int | None:
        """The one whose header says what kind of package is counted."""
        return next((self.fields[name] for name in COUNT_FIELDS if name in self.fields), None)

    @property
    def meaning(self) -> Heading:
        return self.table.meaning(self.column)

    @property
    def level(self) -> Level:
        return Level.of(self.meaning)

    @property
    def label(self) -> str:
        names = {name: self.table.label(index) for name, index in self.fields.items()}
        texts = (text.format_map(names) for name, text in _LABELS.items() if name in names)
        return next(texts, "Each row is one package")

    @cached_property
    def lots(self) -> Lots:
        rows, inside = self._grouped() if "package_numbers" in self.fields else (self.body.cargo, self.body.contents)
        counts, faults = by_row(self._reader(), rows)
        return Lots(counts, inside, faults)

    def numbers(self, row: Row) -> str:
        first = self.table.text(row, self.fields["package_numbers"])
        last = self.table.text(row, self.fields.get("last_package"))
        return f"{first}-{last}" if first and last else first or last

    def _grouped(self) -> tuple[list[Row], dict[Row, list[Row]]]:
        """Rows with the same numbers and sizes list the goods in the same packages."""
        firsts: dict[object, Row] = {}
        inside: dict[Row, list[Row]] = {}
        for row in self.body.cargo:
            where = (self.body.sections.get(row), self.table.text(row, "order"))
            first = firsts.setdefault((self.numbers(row) or row, self.sizes.get(row, row), where), row)
            inside.setdefault(first, []).extend([row] * (row is not first) + self.body.contents.get(row, []))
        return list(firsts.values()), {row: rows for row, rows in inside.items() if rows}

    def _reader(self) -> Callable[[Row], int]:
        if "quantity" in self.fields:
            return self._stated
        if "package_numbers" in self.fields:
            serials = are_serials(self.table.samples[self.fields["package_numbers"]])
            return (lambda row: 1) if serials else self._numbered
        if "packages_per_piece" in self.fields:
            return lambda row: self._whole(row, "pieces") * self._whole(row, "packages_per_piece")
        return self._filled if self.fields else lambda row: 1

    def _whole(self, row: Row, name: str) -> int:
        count = self.table.whole(row, index := self.fields[name])
        if count is None or (not count and "per" in name):
            fix = "So the packages cannot be counted" if "per" in name else "Give it, or 0 to leave the line out"
            raise ListError(f"{self.table.holds(row, index)}, where a quantity is needed. {fix}.")
        return count

    def _stated(self, row: Row) -> int:
        count = self._whole(row, "quantity")
        return 1 if self.table.options.settings.get("merged") == "split" and self.spans.get(row) == count else count

    @cached_property
    def spans(self) -> dict[Row, int]:
        """For the lines that share one merged count, how many they are."""
        groups: list[list[Row]] = [[]]
        for row in self.body.cargo if any(row.merged for row in self.body.cargo) else ():
            if self.column not in row.merged:
                groups.append([])
            groups[-1].append(row)
        return {row: len(group) for group in groups if len(group) > 1 for row in group}

    def _numbered(self, row: Row) -> int:
        if (count := numbered_count(self.numbers(row))) is None:
            cell = self.table.holds(row, self.fields["package_numbers"])
            raise ListError(f"{cell}, where a number or a range such as 3-32 is needed.")
        return count

    def _filled(self, row: Row) -> int:
        """A last package that is only part full takes as much room as the others."""
        pieces = self._whole(row, "pieces")
        return pieces and -(-pieces // self._whole(row, "pieces_per_package"))


def inner_packages(table: Table, level: Level) -> list[int]:
    """The columns that count smaller packages, as of the cartons on a pallet."""
    return [index for index in table.counters("packages") if Level.of(table.meanings[index]) < level]


def possible_counts(none: Count) -> Iterator[Count]:
    """Every way that the columns allow, likely or not."""
    table = none.table
    things = table.counters("quantity", "pieces", "packages") or table.counters("unexplained")
    pallets = [index for index in table.counters("packages") if table.meanings[index].has("pallet")]
    last = dict(zip(["last_package"], table.counters("last"), strict=False))
    for index in table.counters("packages", "either", "quantity", "pieces", "unexplained"):
        yield none.by(quantity=index)
    for index, role in table.counting.items():
        if role in ("numbers", "labels") or (role in ("packages", "either") and may_be_numbers(table, index)):
            yield none.by(package_numbers=index, **last)
        if role == "parts":
            yield from (none.by(pieces=i, packages_per_piece=index) for i in table.counters("quantity", "pieces"))
        if role in ("contents", "unexplained") and table.meanings[index].has("pallet"):
            yield from (none.by(pieces=i, packages_per_piece=index) for i in pallets)
        if role in ("contents", "either", "unexplained", "pieces", "quantity"):
            inner = inner_packages(table, Level.of(table.meanings[index]))
            yield from (none.by(pieces=i, pieces_per_package=index) for i in inner or things if i != index)
    yield none


def forced_count(none: Count) -> Count | None:
    """What the user said, with any column that it needs besides."""
    table = none.table
    if "quantity" in table.forced:
        return none.by(quantity=table.fields["quantity"]) if "quantity" in table.fields else none
    named = {name: table.fields[name] for name in COUNT_FIELDS if name in table.fields}
    numbered = {name: index for name, index in named.items() if name == "package_numbers"}
    fitting = (one for one in possible_counts(none) if (numbered or named).items() <= one.fields.items())
    return next(fitting, None) if named else None
