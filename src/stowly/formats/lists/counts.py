"""The ways in which a list's columns may give the number of packages on each line."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import product

from stowly.cargo.measures import Size
from stowly.formats.lists.grid import Row
from stowly.formats.lists.numbering import numbered_count, shared_start
from stowly.formats.lists.questions import Choices, ListError
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import ByRow, Table
from stowly.formats.lists.words import CELL_WORDS, Heading, spaced

_LABELS = {
    "quantity": "{quantity} counts the packages",
    "package_numbers": "{package_numbers} numbers the packages",
    "packages_per_piece": "Each of {pieces} comes in {packages_per_piece} packages",
    "pieces_per_package": "{pieces} is packed {pieces_per_package} to a package",
}


@dataclass(eq=False)
class Count:
    """One way to count the packages. With no fields, each row is one."""

    table: Table
    body: Body
    sizes: dict[Row, Size]
    fields: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # The column whose header says what kind of package is counted.
        self.column = next((self.fields[name] for name in _LABELS if name in self.fields), None)
        self.meaning: Heading = self.table.meaning(self.column)
        self.open: set[Row] = set()  # The lines that ask for as many as fit. Each is counted as one.

    def by(self, **fields: int) -> "Count":
        return replace(self, fields=fields)

    @property
    def choice(self) -> Choices:
        names = {name: self.table.label(index) for name, index in self.fields.items()}
        labels = (text.format_map(names) for name, text in _LABELS.items() if name in names)
        return {next(labels, "Each row is one package"): self.table.references(self.fields) or {"quantity": "none"}}

    @cached_property
    def numbers(self) -> dict[Row, str]:
        """Each row's package numbers, such as 3-32."""
        ends = [self.fields[name] for name in ("package_numbers", "last_package") if name in self.fields]
        rows = self.body.cargo if ends else []
        return {row: "-".join(filter(None, [self.table.text(row, index) for index in ends])) for row in rows}

    @cached_property
    def lines(self) -> dict[Row, list[Row]]:
        """Each line, with the rows that list more goods in its packages: as do those with its numbers and sizes."""
        firsts: dict[object, Row] = {}
        lines: dict[Row, list[Row]] = {}
        for row in self.body.cargo:
            first = row
            if numbers := self.numbers.get(row):
                where = self.body.sections.get(row), self.table.text(row, "order")
                first = firsts.setdefault((numbers, self.sizes.get(row, row), where), row)
            lines.setdefault(first, []).extend([row] * (row is not first) + self.body.contents.get(row, []))
        return lines

    @cached_property
    def packages(self) -> ByRow[int]:
        if not self.fields or (self.numbers and shared_start(self.table.samples[self.column or 0]) > 1):
            return ByRow(lambda _: 1, self.lines)
        return ByRow(self._numbered if self.numbers else self._counted, self.lines)

    def volume(self, row: Row, packages: int) -> Decimal:
        """Of so many of the line's packages, in cubic metres."""
        length, width, height = self.sizes[row]
        return (length * width * height * packages).scaleb(-9)

    @cached_property
    def stated_volumes(self) -> dict[Row, Decimal]:
        """In cubic metres. One that is shared with other rows says nothing of its line."""
        index = self.table.fields.get("volume")
        if index is None or not self.table.units_seen["length"] or any(index in row.merged for row in self.lines):
            return {}
        return self.table.amounts(index, (row for row in self.sizes if self.packages.get(row) and not self.lines[row]))

    def has_volume(self, row: Row, packages: int, factor: Decimal) -> bool:
        stated, ours = self.stated_volumes[row], self.volume(row, packages)
        near = ours / factor <= stated <= ours * factor
        return near or abs(ours - stated) <= ours * (factor - 1) / 2 + 2 * self.table.rounding(row, "volume", stated)

    def _numbered(self, row: Row) -> int:
        if (count := numbered_count(self.numbers[row])) is None:
            raise ListError(f"{self.table.holds(row, self.column)}, where a number or a range such as 3-32 is needed.")
        return count

    def _counted(self, row: Row) -> int:
        name = "quantity" if "quantity" in self.fields else "pieces"
        if not (cell := row.cell(self.fields[name])).isdecimal() and spaced(cell) in CELL_WORDS["fill"]:
            self.open.add(row)
            return 1
        count = self._whole(row, name)
        if count and "pieces_per_package" in self.fields:
            return -(-count // self._whole(row, "pieces_per_package"))  # A last one may be only part full.
        return count * self._whole(row, "packages_per_piece") if "packages_per_piece" in self.fields else count

    def _whole(self, row: Row, name: str) -> int:
        count = self.table.whole(row, index := self.fields[name])
        if count is None or (not count and "per" in name):
            fix = "So the packages cannot be counted" if "per" in name else "Give it, or 0 to leave the line out"
            raise ListError(f"{self.table.holds(row, index)}, where a quantity is needed. {fix}.")
        return count


def possible_counts(none: Count) -> Iterator[Count]:
    """Every way that the columns allow, the likelier first. `none` counts each row as one package."""
    counters = none.table.counters
    things = [*counters("packages"), *counters("either", "quantity", "pieces"), *counters("unexplained", "worded")]
    for index in [*things, *counters("labels")] or counters("contents"):
        yield none.by(quantity=index)
    for index in counters("numbers", "labels"):
        yield none.by(package_numbers=index, **dict(zip(["last_package"], counters("last"), strict=False)))
    totals = counters("quantity", "pieces", "packages") or counters("either", "unexplained")
    for ratio, total in product([*counters("contents", "parts"), *things], totals):
        role, level = none.table.counting[ratio], none.table.meanings[ratio].level
        if role == "parts" or (ratio != total and role != "packages" and 0 < level == none.table.meanings[total].level):
            yield none.by(pieces=total, packages_per_piece=ratio)  # As of pallets and the cartons on each.
        elif ratio != total and role != "packages":
            yield none.by(pieces=total, pieces_per_package=ratio)
    yield none


def other_counts(count: Count) -> Choices:
    """To offer where something is asked anyway."""
    others = () if forced_count(count) else possible_counts(count.by())
    return {label: entries for other in others for label, entries in other.choice.items()}


def forced_count(none: Count) -> Count | None:
    """What the user said, with any column that it needs besides."""
    table = none.table
    if "quantity" in table.forced:
        return none.by(quantity=table.fields["quantity"]) if "quantity" in table.fields else none
    named = {name: table.fields[name] for name in (*_LABELS, "pieces") if name in table.forced and name in table.fields}
    numbered = {name: index for name, index in named.items() if name == "package_numbers"}
    fitting = (one for one in possible_counts(none) if (numbered or named).items() <= one.fields.items())
    return next(fitting, None) if named else None
