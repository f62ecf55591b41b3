"""The ways in which a list's columns may give the weight of each line."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.formats.lists.counts import Count, inner_packages, level
from stowly.formats.lists.grid import Row
from stowly.formats.lists.questions import Choices, Entries, ListError
from stowly.formats.lists.roles import OUTERS
from stowly.formats.lists.table import basis_words, by_row
from stowly.formats.lists.words import Heading, heading

BASES = {"weight": "one package", "total_weight": "the whole line", "piece_weight": "one piece"}
_OF_SOMETHING_ELSE = ("other", "volume", "max", "inner")  # Such as a chargeable or a volumetric weight.
_BARE = ("weight", "total_weight")
_NOT_ONE = re.compile(r"[+&]|\b(?:and|und|et|packing|packaging|verpackung)\b")
_PER_MANY = re.compile(r"(?:per|pro|je|par|por|/) ?(100|1[., ]?000)\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Weighing:
    """One way to weigh the lines, as they are counted. With no column, they have no weight."""

    count: Count
    basis: str = "weight"
    column: int | None = None
    tare: int | None = None

    @property
    def fields(self) -> dict[str, int]:
        fields = {self.basis: self.column, "tare": self.tare}
        return {name: index for name, index in fields.items() if index is not None}

    @property
    def label(self) -> str:
        columns = " plus ".join(map(self.count.table.label, self.fields.values()))
        return f"{columns} is of {BASES[self.basis]}" if columns else "Go on without weights"

    @property
    def entries(self) -> Entries:
        return self.count.table.references(self.fields) or {"weight": "none"}

    @property
    def grade(self) -> float:
        """How much of the packaging it includes, compared with another."""
        return _grade(self.count.table.meaning(self.column)) - (self.basis == "piece_weight") / 2

    @cached_property
    def _read(self) -> tuple[dict[Row, Decimal | None], dict[Row, ListError]]:
        return by_row(self._weight, self.count.packages if self.column is not None else ())

    @cached_property
    def weights(self) -> dict[Row, Decimal]:
        """Of each whole line that has one."""
        return {row: weight for row, weight in self._read[0].items() if weight}

    @cached_property
    def faults(self) -> dict[Row, ListError]:
        return self._read[1] | self.count.faults | self.count.body.faults

    def _weight(self, row: Row) -> Decimal | None:
        rows = [row, *self.count.lines[row]]
        weight = self._of_pieces(rows) if self.basis == "piece_weight" else self._of_packages(rows, self.column)
        return weight if weight is None or self.tare is None else weight + (self._of_packages(rows, self.tare) or 0)

    def _of_packages(self, rows: list[Row], column: int | None) -> Decimal | None:
        table, first = self.count.table, rows[0]
        weights = {row: weight for row in rows if (weight := table.measure(row, column)) is not None}
        if not weights:
            return None
        if self.basis != "total_weight":
            if len(rows) > 1 and len(set(weights.values())) > 1:
                cause = "but other rows in the same packages give other weights. Give their whole weight once"
                raise ListError(f"{table.holds(first, column)}, {cause}.")
            return max(weights.values()) * self.count.packages[first]
        if column in first.merged:
            raise ListError(f"{table.holds(first, column)}, merged over several lines. Give each its own weight.")
        if self.count.is_open(first):
            raise ListError(f"{table.holds(first, column)} for a line with no set quantity. Give one package's weight.")
        return Decimal(sum(weight for row, weight in weights.items() if column not in row.merged))

    def _of_pieces(self, rows: list[Row]) -> Decimal | None:
        table, (totals, contents) = self.count.table, _piece_columns(self.count)
        weight, packages = Decimal(0), self.count.packages[rows[0]]
        for row in rows:
            if (each := table.measure(row, self.column)) is None:
                return None
            pieces = table.whole(row, totals) or (table.whole(row, contents) or 0) * packages
            if packages and not pieces:
                raise ListError(f"{table.holds(row, self.column)} for one piece, but the pieces are not counted.")
            weight += each * pieces
        many = _PER_MANY.search(table.headers[self.column or 0])
        return weight / int(re.sub(r"\D", "", many[1])) if many else weight


def open_weighings(count: Count, stated: dict[int, list[Weighing]]) -> list[Weighing]:
    """Those that the headers leave open. A gross weight beats a plain one, which beats a net one."""
    table = count.table
    if forced := [name for name in table.forced if name in BASES]:
        basis = next((name for name in reversed(forced) if name in table.fields), "weight")
        return [_with_tare(count, basis, table.fields.get(basis))]
    ways = [way for of_column in stated.values() for way in of_column]
    best = max((_grade(table.meaning(way.column)) for way in ways), default=None)
    return [way for way in ways if _grade(table.meaning(way.column)) == best] or [Weighing(count)]


def other_weighings(count: Count) -> Choices:
    """Unlikely ones, to offer where something is asked anyway. One column may weigh the packaging alone."""
    grades = {index: _grade(count.table.meanings[index]) for index in count.table.weighing}
    columns = [index for index, grade in grades.items() if grade == max(grades.values())]
    ways = [_with_tare(count, basis, index) for index in columns for basis in BASES]
    ways += [Weighing(count, "weight", index, tare) for index, tare in combinations(columns, 2)]
    return {way.label: way.entries for way in ways}


def stated_weighings(count: Count, index: int) -> list[Weighing]:
    return [_with_tare(count, basis, index) for basis in _stated_bases(count, index)]


def _stated_bases(count: Count, index: int) -> tuple[str, ...]:
    """What a column may be the weight of, by its header."""
    table = count.table
    header, meaning = table.headers[index], table.meanings[index]
    of_piece = ("piece_weight",) * (_piece_columns(count) != (None, None))
    named = meaning.has("carton", "pallet") and count.meaning.has("carton", "pallet")
    if meaning.has(*_OF_SOMETHING_ELSE) or (named and level(meaning) != count.level):
        return ()
    if _PER_MANY.search(header):
        return of_piece
    said_of_each = meaning.has("each") or meaning.per & {"package", "piece", "unit"}
    # Every weight on a bill of lading is its line's, as is a "Quantity (kg)".
    by_form = meaning.has("count") or any(other.has("waybill") for other in table.meanings)
    if not said_of_each and (meaning.has("total") or (by_form and not meaning.has("unit", "piece", *OUTERS))):
        return _BARE if _is_repeated(count, index) else ("total_weight",)
    if of_piece and count.meaning.has("carton", "pallet") and meaning.has("package") and not named:
        return "weight", *of_piece  # A box or a drum may be what is counted, or what that holds.
    if (meaning.has(*OUTERS) and _names_one_package(header)) or re.fullmatch(r"weight(_[a-z]+)?", header):
        return ("weight",)  # The second is Stowly's own field.
    in_cells = any(basis_words(one).has("each", "per") for one in map(figure, table.samples[index][:20]) if one)
    if meaning.has("each", "piece", "unit") or "product" in meaning.per or in_cells:
        # A gross weight includes the packaging, so that "each" is then each package.
        return "weight", *of_piece * (meaning.has("piece", "unit") or not meaning.has("gross"))
    return *_BARE, *of_piece * meaning.has("product")


def _names_one_package(header: str) -> bool:
    """Such as "Carton weight" or "kg/ctn", unlike "Weight of cartons", "Packing weight" and "Weight + pallet"."""
    meaning, plurals = heading(header), re.findall(r"\w+(?:s|en|i|y)\b", fold(header))
    several = any(heading(word).concepts[:1] == ("package",) for word in plurals)
    unclear = several or meaning.unknown or _NOT_ONE.search(fold(header))
    return bool(meaning.has("each") or meaning.per & OUTERS or not unclear)


def _is_repeated(count: Count, index: int) -> bool:
    """A package's total may stand on each row of its goods."""
    text = count.table.text
    pairs = ((row, other) for row, rows in count.lines.items() for other in rows if index not in other.merged)
    return any(text(other, index) == text(row, index) != "" for row, other in pairs)


def _piece_columns(count: Count) -> tuple[int | None, int | None]:
    """Those that count what is in the packages: of the whole line, and of one package."""
    table = count.table
    plain = table.counters("quantity")
    others = [*table.counters("pieces"), *plain * (count.column not in plain), *inner_packages(table, count.meaning)]
    totals = (index for index in others if index != count.column)
    return count.fields.get("pieces", next(totals, None)), next(iter(table.counters("contents")), None)


def _grade(meaning: Heading) -> int:
    """An unknown word may make it the weight of something else."""
    if meaning.has(*_OF_SOMETHING_ELSE):
        return -4
    return 1 if meaning.has("gross") else -2 * meaning.has("net") - bool(meaning.unknown)


def _with_tare(count: Count, basis: str, index: int | None) -> Weighing:
    """Where only a net weight is given, the tare beside it makes up the gross."""
    own, tare = count.table.meaning(index), count.table.meaning("tare")
    fits = "tare" in count.table.forced or (own.has("net") > own.has("gross") and own.has("total") == tare.has("total"))
    return Weighing(count, basis, index, count.table.fields.get("tare") if fits and index is not None else None)
