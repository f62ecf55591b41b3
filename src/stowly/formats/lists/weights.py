"""The ways in which a list's columns may give the weight of each line."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.formats.lists.counts import Count, Level, inner_packages
from stowly.formats.lists.grid import Row
from stowly.formats.lists.questions import ListError
from stowly.formats.lists.roles import OUTERS, names_a_small_pack
from stowly.formats.lists.table import Table, basis_words, by_row
from stowly.formats.lists.words import PLURAL, Heading, heading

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
    doubt: str = ""

    @property
    def fields(self) -> dict[str, int]:
        fields = {self.basis: self.column, "tare": self.tare}
        return {name: index for name, index in fields.items() if index is not None}

    @property
    def label(self) -> str:
        columns = " plus ".join(map(self.count.table.label, self.fields.values()))
        return f"{columns} is of {BASES[self.basis]}" if columns else "Go on without weights"

    @cached_property
    def lines(self) -> tuple[dict[Row, Decimal | None], dict[Row, ListError]]:
        """The weight of each whole line, and the faults."""
        return by_row(self._weight, self.count.lots.counts) if self.column is not None else ({}, {})

    @property
    def faults(self) -> dict[Row, ListError]:
        return self.lines[1] | self.count.lots.faults | self.count.body.faults

    def _weight(self, row: Row) -> Decimal | None:
        rows = [row, *self.count.lots.inside.get(row, ())]
        weight = self._of_pieces(rows) if self.basis == "piece_weight" else self._of_packages(rows, self.column)
        if weight is None or self.tare is None:
            return weight
        return weight + (self._of_packages(rows, self.tare) or 0)

    def _of_packages(self, rows: list[Row], column: int | None) -> Decimal | None:
        table, first = self.count.table, rows[0]
        weights = [weight for row in rows if (weight := table.measure(row, column)) is not None]
        if not weights:
            return None
        if self.basis != "total_weight":
            if len(weights) > 1 and len(set(weights)) > 1:
                cause = "but other rows in the same packages give other weights. Give their whole weight once"
                raise ListError(f"{table.holds(first, column)}, {cause}.")
            return weights[0] * self.count.lots.counts[first]
        if column in first.merged:
            raise ListError(f"{table.holds(first, column)}, merged over several lines. Give each its own weight.")
        return Decimal(sum(table.measure(row, column) or 0 for row in rows if column not in row.merged))

    def _of_pieces(self, rows: list[Row]) -> Decimal | None:
        table, (totals, contents) = self.count.table, piece_columns(self.count)
        weight = Decimal(0)
        for row in rows:
            if (each := table.measure(row, self.column)) is None:
                return None
            pieces = table.whole(row, totals) or (table.whole(row, contents) or 0) * self.count.lots.counts[rows[0]]
            if not pieces and self.count.lots.counts[rows[0]]:
                raise ListError(f"{table.holds(row, self.column)} for one piece, but the pieces are not counted.")
            weight += each * pieces
        many = _PER_MANY.search(table.headers[self.column or 0])
        return weight / int(re.sub(r"\D", "", many[1])) if many else weight


def piece_columns(count: Count) -> tuple[int | None, int | None]:
    """Those that count what is in the packages: of the whole line, and of one package."""
    table = count.table
    plain = table.counters("quantity")
    others = [*table.counters("pieces"), *plain * (count.column not in plain), *inner_packages(table, count.level)]
    totals = (index for index in others if index != count.column)
    return count.fields.get("pieces", next(totals, None)), next(iter(table.counters("contents")), None)


def open_weighings(count: Count) -> list[Weighing]:
    """Those that the headers leave open. A gross weight beats a plain one, which beats a net one."""
    table = count.table
    if forced := [name for name in table.forced if name in BASES]:
        basis = next((name for name in reversed(forced) if name in table.fields), "weight")
        return [_with_tare(Weighing(count, basis, table.fields.get(basis)))]
    bases = {index: found for index in table.weighing if (found := stated_bases(count, index))}
    if not bases:
        unclear = [index for index in table.weighing if not table.meanings[index].has("volume")]
        return [Weighing(count, doubt=f"It is not clear what {table.label(unclear[0])} weighs." if unclear else "")]
    best = max(_grade(table.meanings[index]) for index in bases)
    return [
        _with_tare(Weighing(count, basis, index, doubt=_doubt(count, index)))
        for index in bases
        if _grade(table.meanings[index]) == best
        for basis in bases[index]
    ]


def other_weighings(count: Count) -> list[Weighing]:
    """Unlikely ones, to offer where something is asked anyway."""
    table = count.table
    grades = {index: _grade(table.meanings[index]) for index in table.weighing}
    columns = [index for index, grade in grades.items() if grade == max(grades.values())]
    # To add to another: the weight of the packaging alone, or ounces beside pounds.
    meanings = {index: table.meanings[index] for index in columns}
    packaging = [i for i, one in meanings.items() if one.has("package") > one.has("per") or one.weight_unit == "oz"]
    return [
        *(_with_tare(Weighing(count, basis, index)) for index in columns for basis in BASES),
        *(Weighing(count, "weight", index, tare) for tare in packaging for index in columns if index != tare),
    ]


def _grade(meaning: Heading) -> int:
    """An unknown word may make it the weight of something else."""
    if meaning.has(*_OF_SOMETHING_ELSE):
        return -4
    return 1 if meaning.has("gross") else -2 * meaning.has("net") - bool(meaning.unknown)


def stated_bases(count: Count, index: int) -> tuple[str, ...]:
    """What a column may be the weight of, by its header or its cells."""
    table = count.table
    meaning, has_pieces = table.meanings[index], piece_columns(count) != (None, None)
    named = meaning.has("carton", "pallet") and count.meaning.has("carton", "pallet")
    if meaning.has(*_OF_SOMETHING_ELSE) or (named and Level.of(meaning) != count.level):
        return ()
    if _PER_MANY.search(table.headers[index]):
        return ("piece_weight",) * has_pieces
    on_pallets = count.meaning.has("pallet") and meaning.has("package") and Level.of(meaning) < Level.CARRIER
    in_cartons = count.meaning.has("carton") and names_a_small_pack(table, table.headers[index])
    if has_pieces and (on_pallets or in_cartons) and not meaning.has("total"):
        return "weight", "piece_weight"
    in_cells = (basis_words(found) for cell in table.samples[index][:20] if (found := figure(cell)))
    for said in (meaning, *in_cells):
        if bases := _said_bases(said, has_pieces, _names_one_package(table.headers[index])):
            return _BARE if bases == ("total_weight",) and _is_repeated(count, index) else bases
    if meaning.has("count") or any(other.has("waybill") for other in table.meanings):
        return ("total_weight",)  # "Quantity (kg)", and every weight on a bill of lading.
    return _BARE


def _names_one_package(header: str) -> bool:
    """Such as "Carton weight", unlike "Weight of cartons", "Packing weight" and "Weight + pallet"."""
    several = any(heading(word).concepts[:1] == ("package",) for word in PLURAL.findall(fold(header)))
    return not (several or heading(header).unknown or _NOT_ONE.search(fold(header)))


def _said_bases(said: Heading, has_pieces: bool, of_one: bool) -> tuple[str, ...]:
    if said.has("total") and not said.has("each") and not (said.has("per") and said.has("package", "piece", "unit")):
        return ("total_weight",)
    if said.has(*OUTERS) and (of_one or said.has("each") or said.per & OUTERS):
        return ("weight",)
    # A gross weight includes the packaging, so that "each" is then each package.
    of_piece = ("piece_weight",) * (has_pieces and (said.has("piece", "unit") or not said.has("gross")))
    if said.has("each", "piece", "unit") or (said.has("product") and said.has("per")):
        return ("weight", *of_piece)
    return (*_BARE, *of_piece) if said.has("product") else ()


def _is_repeated(count: Count, index: int) -> bool:
    """A package's total may stand on each row of its goods."""
    text = count.table.text
    pairs = ((row, other) for row, rows in count.lots.inside.items() for other in rows if index not in other.merged)
    return any(text(other, index) == text(row, index) != "" for row, other in pairs)


def _doubt(count: Count, index: int) -> str:
    merged = any(index in row.merged for row in count.lots.counts) and "total_weight" in stated_bases(count, index)
    return f"{count.table.label(index)} is merged over several lines." if merged else ""


def _with_tare(weighing: Weighing) -> Weighing:
    """Where only a net weight is given, the tare beside it makes up the gross."""
    table = weighing.count.table
    own, tare = table.meaning(weighing.column), table.meaning("tare")
    fits = "tare" in table.forced or (own.has("net") and own.has("total") == tare.has("total"))
    return replace(weighing, tare=table.fields.get("tare")) if fits and weighing.column is not None else weighing


def is_stowlys_own(table: Table, index: int | None) -> bool:
    """In Stowly's documents, "weight" is of one package."""
    return index is not None and re.fullmatch(r"weight(_[a-z]+)?", table.headers[index]) is not None
