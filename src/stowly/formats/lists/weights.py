"""The ways in which a list's columns may give the weight of each line."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from stowly.formats.lists.counts import Count
from stowly.formats.lists.grid import Row
from stowly.formats.lists.questions import Choices, ListError
from stowly.formats.lists.roles import role_of
from stowly.formats.lists.table import ByRow
from stowly.formats.lists.words import Heading, weighed_together

BASES = {"weight": "one package", "total_weight": "the whole line", "piece_weight": "one piece"}


@dataclass(frozen=True, eq=False)
class Weighing:
    """One way to weigh the lines, as they are counted. With no column, they have no weight."""

    count: Count
    basis: str = "weight"
    column: int | None = None
    tare: int | None = None

    @property
    def fields(self) -> dict[str, int]:
        return {name: index for name, index in ((self.basis, self.column), ("tare", self.tare)) if index is not None}

    @property
    def choice(self) -> Choices:
        columns = " plus ".join(map(self.count.table.label, self.fields.values()))
        label = f"{columns} is of {BASES[self.basis]}" if columns else "Go on without weights"
        return {label: self.count.table.references(self.fields) or {"weight": "none"}}

    @property
    def grade(self) -> float:
        """How much of the packaging it includes, compared with another."""
        return grade(self.count.table.meaning(self.column)) - (self.basis == "piece_weight") / 2

    @cached_property
    def weights(self) -> ByRow[Decimal]:
        """Of each whole line. It is 0 for one that has none."""
        return ByRow(self._weight, self.count.packages if self.column is not None else ())

    @cached_property
    def faults(self) -> dict[Row, ListError]:
        return self.weights.faults | self.count.packages.faults | self.count.body.faults

    def _weight(self, row: Row) -> Decimal:
        weight = self._of_pieces(row) if self.basis == "piece_weight" else self._of_packages(row, self.column)
        return weight + self._of_packages(row, self.tare) if weight and self.tare is not None else weight

    def _of_packages(self, row: Row, column: int | None) -> Decimal:
        table, weight = self.count.table, self.count.table.measure(row, column) or Decimal(0)
        others = [table.measure(one, column) or 0 for one in self.count.lines[row] if column not in one.merged]
        if self.basis == "total_weight":
            if weight and (column in row.merged or row in self.count.open):
                cause = "merged over several lines" if column in row.merged else "for a line with no set quantity"
                raise ListError(f"{table.holds(row, column)}, {cause}. Give one package's weight.")
            return weight + sum(others)
        if others and len({weight, *others} - {0}) > 1:
            cause = "but other rows in the same packages give other weights. Give their whole weight once"
            raise ListError(f"{table.holds(row, column)}, {cause}.")
        return (weight or Decimal(max(others, default=0))) * self.count.packages[row]

    def _of_pieces(self, line: Row) -> Decimal:
        table, (totals, contents) = self.count.table, _piece_columns(self.count)
        weight, packages = Decimal(0), self.count.packages[line]
        for row in [line, *self.count.lines[line]]:
            if (each := table.measure(row, self.column)) is None:
                return Decimal(0)
            pieces = table.whole(row, totals) or (table.whole(row, contents) or 0) * packages
            if packages and not pieces:
                raise ListError(f"{table.holds(row, self.column)} for one piece, but the pieces are not counted.")
            weight += each * pieces
        return weight / weighed_together(table.headers[self.column or 0])


def stated_weighings(count: Count, index: int) -> list[Weighing]:
    """What a column may be the weight of, by its header."""
    table, meaning = count.table, count.table.meanings[index]
    bases = role_of(table, index, "bases")[0].split()
    if count.meaning.has("carton", "pallet") and meaning.has("package"):
        if meaning.has("carton", "pallet") and meaning.level != count.meaning.level:
            return []
        if not meaning.has("carton", "pallet") and bases == ["weight"]:
            bases.append("piece_weight")  # A box or a drum may be what is counted, or what that holds.
    inside = ((row, one) for row, rows in count.lines.items() for one in rows if index not in one.merged)
    if bases == ["total_weight"] and any(one.cell(index) == row.cell(index) != "" for row, one in inside):
        bases.insert(0, "weight")  # A package's total may stand on each row of its goods.
    counted = _piece_columns(count) != (None, None)
    return [with_tare(count, basis, index) for basis in bases if counted or basis != "piece_weight"]


def _piece_columns(count: Count) -> tuple[int | None, int | None]:
    """Those that count what is in the packages: of the whole line, and of one package."""
    table = count.table
    smaller = [index for index in table.counters("packages") if table.meanings[index].level < count.meaning.level]
    plain = [] if count.column in table.counters("quantity") else table.counters("quantity")
    totals = (index for index in [*table.counters("pieces"), *plain, *smaller] if index != count.column)
    return count.fields.get("pieces", next(totals, None)), next(iter(table.counters("contents")), None)


def grade(meaning: Heading) -> int:
    """A gross weight beats a plain one, which beats a net one. An unknown word may make it that of something else."""
    if meaning.has("other", "volume", "max", "inner"):
        return -4
    return 1 if meaning.has("gross") else -2 * meaning.has("net") - bool(meaning.unknown)


def with_tare(count: Count, basis: str, index: int | None) -> Weighing:
    """Where only a net weight is given, the tare beside it makes up the gross."""
    own, tare = count.table.meaning(index), count.table.meaning("tare")
    fits = "tare" in count.table.forced or (own.has("net") > own.has("gross") and own.has("total") == tare.has("total"))
    return Weighing(count, basis, index, count.table.fields.get("tare") if fits and index is not None else None)
