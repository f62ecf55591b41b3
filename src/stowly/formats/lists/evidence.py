"""What physics and a list's own figures have against one way to read it.

Figures only ever refute. One that two readings both explain therefore leaves both standing, and proves neither.
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import chain

from stowly.formats.lists.grid import Row
from stowly.formats.lists.table import by_row
from stowly.formats.lists.totals import Check, check_totals
from stowly.formats.lists.weights import Weighing, stated_weighings

_AIR, _COPPER, _LEAD = Decimal("1.2e-9"), Decimal("9e-6"), Decimal("11.4e-6")  # In kg per cubic mm.
_CARDBOARD = Decimal("0.3e-6")  # In kg per square mm: the lightest corrugated board.
_WIDEST, _LONGEST = 10_000, 60_000  # In mm.
# A drum fills four fifths of its box, and volumes are often estimated.
_SAME_VOLUME, _LIKE_VOLUME = Decimal("1.15"), Decimal("1.5")
_SAME_WEIGHT, _MOST_GROSS_TO_NET = Decimal("1.02"), 3


class Reading:
    def __init__(self, weighing: Weighing) -> None:
        self.weighing, self.count, self.table = weighing, weighing.count, weighing.count.table

    @cached_property
    def weights(self) -> dict[Row, Decimal]:
        """Of the lines that have packages, sizes and a weight."""
        return {row: weight for row, weight in self.weighing.weights.items() if weight and row in self.count.sizes}

    @cached_property
    def impossibility(self) -> str | None:
        return next(self._impossibilities(), None) if self.table.units_seen["length"] else None

    def _impossibilities(self) -> Iterator[str]:
        for row, size in self.count.sizes.items():
            if max(size) > _WIDEST and (sorted(size)[1] > _WIDEST or max(size) > _LONGEST):
                yield f"Row {row.number} would be over 60 m long, or over 10 m in two directions."
        packaged = any(self.table.meanings[index].has("net") for index in self.table.weighing)
        metal, densest = ("copper", _COPPER) if packaged and self.weighing.grade > 0 else ("lead", _LEAD)
        for row, weight in self.weights.items() if self.table.units_seen["weight"] else ():
            (x, y, z), packages = self.count.sizes[row], self.count.packages[row]
            if packages and weight > packages * x * y * z * densest:
                yield f"A package in row {row.number} would weigh more than solid {metal}."
            if weight < packages * max(x * y * z * _AIR, 2 * (x * y + y * z + x * z) * _CARDBOARD):
                yield f"A package in row {row.number} would weigh less than an empty carton of its size."

    @cached_property
    def _totals(self) -> list[Check]:
        return [] if self.weighing.faults else list(check_totals(self.weighing))

    @cached_property
    def disagreement(self) -> str | None:
        """People add up columns of single weights and volumes, so a plain sum refutes nothing. It leaves a doubt."""
        wrong_totals = (str(check) for check in self._totals if not (check.agrees or check.plain_sum))
        return next(
            chain(self._volume_objections(), self._weight_objections(), self._form_objections(), wrong_totals), None
        )

    def _plain_sum(self, column: int | None) -> str:
        unmet = (check for check in self._totals if check.total.column == column and not check.agrees)
        return next(map(str, unmet), "") if column is not None else ""

    @cached_property
    def weight_doubt(self) -> str:
        table, index = self.table, self.weighing.column
        if self.weighing.basis in table.forced:
            return ""
        if index is None:
            unclear = (other for other in table.weighing if not table.meanings[other].has("volume"))
            return next((f"It is not clear what {table.label(other)} weighs." for other in unclear), "")
        if any(index in row.merged for row in self.count.lines) and len(stated_weighings(self.count, index)) > 1:
            return f"{table.label(index)} is merged over several lines."
        return self._plain_sum(index)

    @cached_property
    def count_doubt(self) -> str:
        stated = self.count.column in self.table.counters("packages")
        doubt = self.count.doubt or ("" if stated else self._plain_sum(self.table.fields.get("volume")))
        return doubt and ("" if self._confirms_count() else doubt)

    def _confirms_count(self) -> bool:
        """Whether the list gives the number of packages a second time: in words, as a volume or as a weight."""
        if any(
            check.agrees and check.total.unit == "packages" and check.total.column is None for check in self._totals
        ):
            return True
        # With one package to a line, a single one's volume or weight would come out too.
        several = [row for row, packages in self.count.packages.items() if packages > 1]
        measured = self.table.meaning("volume").has("total") or any(row in self._volumes for row in several)
        if measured and self._volumes:
            return all(self._has_volume(row, self.count.packages[row], _SAME_VOLUME) for row in self._volumes)
        per_package = self.weighing.basis == "weight" and self.table.meaning(self.weighing.column).has("package")
        of_lines = (ways[0] for ways in self._other_columns if [way.basis for way in ways] == ["total_weight"])
        return per_package and any(
            one.grade == self.weighing.grade and any(map(one.weights.get, several)) for one in of_lines
        )

    @cached_property
    def _other_columns(self) -> list[list[Weighing]]:
        """For each further column of weights, the ways to read it."""
        known = (index for index in self.table.weighing if not self.table.meanings[index].unknown)
        others = (index for index in known if index not in self.weighing.fields.values())
        return [ways for index in others if (ways := stated_weighings(self.count, index))]

    def _weight_objections(self) -> Iterator[str]:
        for ways in self._other_columns if self.weighing.basis not in self.table.forced else ():
            if not any(map(self._goes_with, ways)):
                columns = (self.table.label(one.column or 0) for one in (self.weighing, ways[0]))
                yield f"The weights under {' and '.join(columns)} do not go together."

    def _form_objections(self) -> Iterator[str]:
        """On a shipper's form, net, gross and volume are headed alike, and all three are of the whole line."""
        table, packages = self.table, self.count.packages
        bare = [i for i in table.weighing if {*table.meanings[i].concepts} - {"weight"} in ({"net"}, {"gross"})]
        several = [row for row in self._volumes if packages[row] > 1]
        alike = len(bare) == 2 and self.weighing.column in bare and not table.meaning("volume").has("total")
        if alike and len(several) > 2 and self.weighing.basis == "weight" and "weight" not in table.forced:
            digits = ((re.sub(r"[.,]0+$|\D", "", row.cell(index)), packages[row]) for row in several for index in bare)
            if self._confirms_count() and all(int(number[:30] or 0) % count == 0 for number, count in digits):
                yield "The net and gross weights are multiples of the packages, and the volume is the whole line's."

    def _goes_with(self, other: Weighing) -> bool:
        """Two weights of the same thing are the same. Otherwise the packaging must explain the difference."""
        if other.grade == self.weighing.grade:
            return self.weighs_like(other)
        pairs = [(ours, theirs) for row, ours in self.weights.items() if (theirs := other.weights.get(row))]
        pairs = pairs if other.grade < self.weighing.grade else [(theirs, ours) for ours, theirs in pairs]
        packaging_fits = sum(gross for gross, _ in pairs) <= _MOST_GROSS_TO_NET * sum(net for _, net in pairs)
        return packaging_fits and all(net <= gross * _SAME_WEIGHT for gross, net in pairs)

    def weighs_like(self, other: Weighing) -> bool:
        """As far as the digits that are shown can tell."""
        for row, ours in self.weights.items():
            if (theirs := other.weights.get(row)) and not _close(ours, theirs, _SAME_WEIGHT):
                slack = self.table.rounding(row, self.weighing.column, ours) + self.table.rounding(
                    row, other.column, theirs
                )
                if not _close(ours, theirs, _SAME_WEIGHT, min(slack, ours / 10)):
                    return False
        return True

    @cached_property
    def _volumes(self) -> dict[Row, Decimal]:
        """What the list states. One that is shared with other rows says nothing of its line."""
        index, lines = self.table.fields.get("volume"), self.count.lines
        if index is None or not self.table.units_seen["length"] or any(index in row.merged for row in lines):
            return {}
        rows = (row for row in self.count.sizes if self.count.packages.get(row) and not lines[row])
        stated = by_row(lambda row: self.table.amount(row, index), rows)[0]
        return {row: Decimal(volume) for row, volume in stated.items() if volume}

    def _volume(self, row: Row, packages: int) -> Decimal:
        return math.prod(self.count.sizes[row], start=Decimal(packages)) / 10**9

    def _has_volume(self, row: Row, packages: int, factor: Decimal) -> bool:
        stated = self._volumes[row]
        return _close(stated, self._volume(row, packages), factor, 2 * self.table.rounding(row, "volume", stated))

    def _volume_objections(self) -> Iterator[str]:
        single = not self.table.meaning("volume").has("total")
        for row in self._volumes:
            count = self.count.packages[row]
            if not (self._has_volume(row, count, _LIKE_VOLUME) or (single and self._has_volume(row, 1, _LIKE_VOLUME))):
                ours = self._volume(row, count)
                yield f"{self.table.holds(row, 'volume')}, but the line's sizes and quantity give {ours:.4g} m3."


def _close(first: Decimal, second: Decimal, factor: Decimal, slack: Decimal = Decimal(0)) -> bool:
    return second / factor - slack <= first <= second * factor + slack
