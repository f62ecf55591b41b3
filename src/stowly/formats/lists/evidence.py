"""What a list's own arithmetic, and physics, say of one way to read it."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import chain

from stowly.cargo.problem import Size
from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.core.units import FACTORS
from stowly.formats.lists.counts import possible_counts
from stowly.formats.lists.grid import Row
from stowly.formats.lists.totals import divides_evenly, rounding_slack, total_objections, total_proofs
from stowly.formats.lists.weights import Weighing, stated_bases

_AIR, _LEAD = Decimal("1.2e-9"), Decimal("11.4e-6")  # In kg per cubic mm.
_CARDBOARD = Decimal("0.3e-6")  # In kg per square mm: the lightest corrugated board.
_WIDEST, _LONGEST = 10_000, 60_000  # In mm.
# A drum fills four fifths of its box, and volumes are often estimated.
_SAME_VOLUME, _LIKE_VOLUME = Decimal("1.15"), Decimal("1.5")
_SAME_WEIGHT, _MOST_PACKAGING = Decimal("1.02"), Decimal("1.5")


class Reading:
    def __init__(self, weighing: Weighing) -> None:
        self.weighing, self.count, self.table = weighing, weighing.count, weighing.count.table

    @cached_property
    def weights(self) -> dict[Row, Decimal]:
        """Of the lines that have packages, sizes and a weight."""
        counts, sizes, weights = self.count.lots.counts, self.count.sizes, self.weighing.lines[0]
        return {row: weight for row, weight in weights.items() if weight and counts[row] and row in sizes}

    @cached_property
    def impossibility(self) -> str | None:
        if not self.table.units_seen["length"]:
            return None
        for size, row in {size: row for row, size in reversed(self.count.sizes.items())}.items():
            if max(size) > _WIDEST and (sorted(size)[1] > _WIDEST or max(size) > _LONGEST):
                return f"Row {row.number} would be over 60 m long, or over 10 m in two directions."
        for (weight, (length, width, height)), row in self._packages.items():
            if not _AIR < weight / (length * width * height) < _LEAD:
                what = "more than solid lead" if weight > _LEAD * length * width * height / 2 else "less than air"
                return f"A package in row {row.number} would weigh {what}."
        if 2 * len(self._too_light) > len(self._packages):
            return f"A package in row {self._too_light[0].number} would weigh less than an empty carton of its size."
        return None

    @cached_property
    def _packages(self) -> dict[tuple[Decimal, Size], Row]:
        """The first row with each weight and size of package, if those have units."""
        packages: dict[tuple[Decimal, Size], Row] = {}
        for row, weight in self.weights.items():
            packages.setdefault((weight / self.count.lots.counts[row], self.count.sizes[row]), row)
        return packages if all(self.table.units_seen.values()) else {}

    @cached_property
    def _too_light(self) -> list[Row]:
        packages = self._packages.items()
        return [row for (weight, (x, y, z)), row in packages if weight < 2 * (x * y + y * z + x * z) * _CARDBOARD]

    @cached_property
    def disagreement(self) -> str | None:
        of_lines = chain(self._count_objections(), self._volume_objections(), self._weight_objections())
        return next(chain(of_lines, total_objections(self.weighing)), None)

    def _count_objections(self) -> Iterator[str]:
        """A line's range of numbers, or its pieces by the pieces in a package, give another count."""
        table, own = self.table, self.count
        for other in possible_counts(own) if own.fields.keys() & {"quantity", "pieces"} else ():
            roles = [table.counting[index] for index in other.fields.values()]
            divided = roles == ["pieces", "contents"] and len(table.counters("pieces", "contents")) == 2
            if (divided or "package_numbers" in other.fields) and other.level == own.level:
                for row, count in own.lots.counts.items() if own.column not in other.fields.values() else ():
                    if count and row not in own.lots.inside and other.lots.counts.get(row, 1) not in (1, count):
                        yield f"{table.holds(row, min(other.fields.values()))}, but the line has {count:,} packages."

    def _weight_objections(self) -> Iterator[str]:
        """The goods cannot outweigh their packages, whatever the net weight is of."""
        table, gross = self.table, self.table.meaning(self.weighing.column).has("gross")
        for index in (index for index in table.weighing if gross > table.meanings[index].has("gross")):
            nets = [Weighing(self.count, basis, index).lines[0] for basis in stated_bases(self.count, index)]
            for row, ours in self.weights.items() if nets and table.meanings[index].has("net") else ():
                if all((net.get(row) or 0) > ours * _SAME_WEIGHT for net in nets):
                    yield f"{table.holds(row, index)}, which comes to more than the line's gross weight."

    @cached_property
    def _volumes(self) -> dict[Row, Decimal]:
        """What the list states, in cubic mm. One that is shared with other rows says nothing of its line."""
        table, lots = self.table, self.count.lots
        index = table.fields.get("volume")
        if index is None or not table.units_seen["length"] or any(index in row.merged for row in lots.counts):
            return {}
        unit = FACTORS["ft" if re.search("ft|feet", fold(table.headers[index])) else "m"] ** 3
        figures = {row: figure(row.cell(index)) for row in self.count.sizes if lots.counts.get(row)}
        values = {row: table.value(row, index, found) for row, found in figures.items() if found and found.roughly > 0}
        return {row: value * unit for row, value in values.items() if row not in lots.inside}

    def _has_volume(self, row: Row, packages: int, factor: Decimal) -> bool:
        stated, ours = self._volumes[row], math.prod(self.count.sizes[row], start=Decimal(packages))
        return _close(stated, ours, factor, 2 * rounding_slack(self.table, row, self.table.fields["volume"], stated))

    def _volume_objections(self) -> Iterator[str]:
        meaning, index = self.table.meaning("volume"), self.table.fields.get("volume")
        summed = any(self.table.text(row, index) for row, _ in self.count.body.totals)
        single = not meaning.has("total") and (meaning.has("each", "per", "unit") or not summed)
        for row in self._volumes:
            count = self.count.lots.counts[row]
            if not (self._has_volume(row, count, _LIKE_VOLUME) or (single and self._has_volume(row, 1, _LIKE_VOLUME))):
                ours = math.prod(self.count.sizes[row], start=Decimal(count)) / 10**9
                yield f"{self.table.holds(row, 'volume')}, but the line's sizes and quantity give {ours:.4g} m3."

    @cached_property
    def proofs(self) -> frozenset[str]:
        """The figures that come out with this reading. They count against a reading with which they do not."""
        counts, volumes = self.count.lots.counts, self._volumes
        of_lines = not self.table.meaning("volume").has("each", "per", "unit")
        proofs = {*map(str, total_proofs(self.weighing)), *self._agreeing_weights()}
        if volumes and of_lines and all(self._has_volume(row, counts[row], _SAME_VOLUME) for row in volumes):
            proofs |= {"volume", *["net, gross and volume"] * self._is_shippers_form()}
        return frozenset(proofs if self._too_light else proofs | {"heavier than its carton"})

    def _agreeing_weights(self) -> Iterator[str]:
        """Another column that says what it weighs comes to the same, or to as much less as packaging explains."""
        own = self.weighing.column
        for index in self.table.weighing if self.weights else ():
            bases = stated_bases(self.count, index)
            both_open = {"weight", "total_weight"} <= set(bases) and len(stated_bases(self.count, own or 0)) > 1
            others = (Weighing(self.count, basis, index) for basis in bases)
            if index != own and not both_open and any(map(self._agrees_with, others)):
                yield "weights"

    def _agrees_with(self, other: Weighing) -> bool:
        pairs = [(row, ours, theirs) for row, ours in self.weights.items() if (theirs := other.lines[0].get(row))]
        own, its = (self.table.meaning(one.column) for one in (self.weighing, other))
        lesser = own.has("gross") > its.has("gross") or own.has("net") < its.has("net")
        packaged = lesser or other.basis == "piece_weight"
        return bool(pairs) and all(
            self.weighs_like(other, row) or (packaged and theirs <= ours <= theirs * _MOST_PACKAGING)
            for row, ours, theirs in pairs
        )

    def weighs_like(self, other: Weighing, row: Row) -> bool:
        """As far as the digits that are shown can tell."""
        ours, theirs = self.weighing.lines[0].get(row), other.lines[0].get(row)
        if not (ours and theirs) or _close(ours, theirs, _SAME_WEIGHT):
            return True
        slacks = (rounding_slack(self.table, row, one.column, w) for one, w in ((self.weighing, ours), (other, theirs)))
        return _close(ours, theirs, _SAME_WEIGHT, min(sum(slacks, Decimal(0)), ours / 10))

    def _is_shippers_form(self) -> bool:
        """Net, gross and volume are headed alike, the volume is the line's, and three counts or more divide both."""
        table = self.table
        columns = [i for i in table.weighing if table.meanings[i].only("net", "gross", "weight")]
        return (
            self.weighing.basis == "total_weight"
            and sum(count > 1 for count in self.count.lots.counts.values()) > 2
            and not table.meaning("volume").has("total")
            and all(any(table.meanings[index].has(kind) for index in columns) for kind in ("net", "gross"))
            and all(divides_evenly(self.count, index) for index in columns)
        )


def _close(first: Decimal, second: Decimal, factor: Decimal, slack: Decimal = Decimal(0)) -> bool:
    return second / factor - slack <= first <= second * factor + slack
