"""Settling what the lines weigh, and checking the whole reading against physics and the list's own figures.

Figures only ever refute. One that two readings both explain therefore leaves both standing, and proves neither.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from stowly.formats.lists.counts import Count, other_counts
from stowly.formats.lists.grid import Row
from stowly.formats.lists.questions import Contradiction, Unclear
from stowly.formats.lists.totals import unmet_totals
from stowly.formats.lists.weights import Weighing, open_weighings, other_weighings, stated_weighings

_AIR, _COPPER, _LEAD = Decimal("1.2e-9"), Decimal("9e-6"), Decimal("11.4e-6")  # In kg per cubic mm.
_CARDBOARD = Decimal("0.3e-6")  # In kg per square mm: the lightest corrugated board.
_WIDEST, _LONGEST = 10_000, 60_000  # In mm.
_LIKE_VOLUME = Decimal("1.5")  # A drum fills four fifths of its box, and volumes are often estimated.
_SAME_WEIGHT = Decimal("1.02")
_OTHER_UNITS = {
    **{f"The sizes are in {unit}": {"sizes_in": unit} for unit in ("mm", "cm", "m", "in")},
    **{f"The weights are in {unit}": {"weights_in": unit} for unit in ("g", "kg", "t", "lb")},
    **{f"The decimal mark is a {mark}": {"decimal": mark} for mark in ("point", "comma")},
}


def settle_weights(count: Count) -> Weighing:
    stated = {index: stated_weighings(count, index) for index in count.table.weighing}
    ways = sorted(open_weighings(count, stated), key=lambda way: (len(way.faults), -way.grade, -len(way.weights)))
    if ways[0].faults and "order" not in count.table.fields:
        return ways[0]  # To be refused by its cells, since no answer would mend them.
    first, *others = _unrefuted(ways, stated)
    # The goods' own weights give way to a column that weighs their packages.
    rivals = [way for way in others if way.column == first.column or way.basis != "piece_weight"]
    if not all(_are_alike(first, way) for way in rivals):
        columns = dict.fromkeys(count.table.label(way.column or 0) for way in (first, *rivals))
        cause = f"It is not clear what is weighed under {' and '.join(columns)}."
    elif not (cause := _doubt(first)) or not all(map(_doubt, rivals)):
        return first
    raise Unclear(cause, {way.label: way.entries for way in (first, *rivals)}, other_weighings(count))


def _unrefuted(ways: list[Weighing], stated: dict[int, list[Weighing]]) -> list[Weighing]:
    count = ways[0].count
    impossible = {way: next(_impossibilities(way), "") for way in ways}
    disagreeing = {way: next(_disagreements(way, stated), "") for way in ways}
    possible, agreeing = ([way for way in ways if not causes[way]] for causes in (impossible, disagreeing))
    # Shops' catalogues give flat things a token thickness, so a batch is spared physics.
    if standing := [way for way in possible if way in agreeing] or agreeing * ("order" in count.table.fields):
        return standing
    if "totals" in count.table.options.settings:
        return possible or ways
    first = (possible or ways)[0]
    repairs = {**other_counts(count), **other_weighings(count), **_OTHER_UNITS}
    cause = f"{impossible[first] or disagreeing[first]} Check the list."
    raise Contradiction(cause, {"The lines are right": {"totals": "ignore"}}, repairs)


def _doubt(way: Weighing) -> str:
    """People add up columns of single weights, so such a total refutes nothing. But it must be asked about."""
    table, index = way.count.table, way.column
    if way.basis in table.forced:
        return ""
    if index is None:
        unclear = (other for other in table.weighing if not table.meanings[other].has("volume"))
        return next((f"It is not clear what {table.label(other)} weighs." for other in unclear), "")
    if any(index in row.merged for row in way.count.lines) and len(stated_weighings(way.count, index)) > 1:
        return f"{table.label(index)} is merged over several lines."
    return next((cause for cause, summed in unmet_totals(way) if summed == index), "")


def _impossibilities(way: Weighing) -> Iterator[str]:
    count, table = way.count, way.count.table
    packaged = way.grade > 0 and any(table.meanings[index].has("net") for index in table.weighing)
    metal, densest = ("copper", _COPPER) if packaged else ("lead", _LEAD)
    for row, (x, y, z) in count.sizes.items() if table.units_seen["length"] else ():
        if max(x, y, z) > _LONGEST or sorted((x, y, z))[1] > _WIDEST:
            yield f"Row {row.number} would be over 60 m long, or over 10 m in two directions."
        if (weight := way.weights.get(row)) and (packages := count.packages[row]) and table.units_seen["weight"]:
            if weight > packages * x * y * z * densest:
                yield f"A package in row {row.number} would weigh more than solid {metal}."
            if weight < packages * max(x * y * z * _AIR, 2 * (x * y + y * z + x * z) * _CARDBOARD):
                yield f"A package in row {row.number} would weigh less than an empty carton of its size."


def _disagreements(way: Weighing, stated: dict[int, list[Weighing]]) -> Iterator[str]:
    count, table = way.count, way.count.table
    # Where "Qty" may count what one package holds, a bare volume that is one package's shows that it does.
    volume, counted = table.meaning("volume"), count.column in table.counters("packages")
    single = not volume.has("total") and (counted or volume.has("each", "per", "unit", "package"))
    for row in count.stated_volumes:
        if not (_has_volume(count, row, count.packages[row]) or (single and _has_volume(count, row, 1))):
            yield f"{table.holds(row, 'volume')}, which is not what the line's sizes and quantity give."
    for index, others in stated.items() if way.basis not in table.forced else ():
        comparable = others and index not in way.fields.values() and not table.meanings[index].unknown
        if comparable and not any(_go_together(way, other) for other in others):
            yield f"The weights under {table.label(way.column or 0)} and {table.label(index)} do not go together."
    if way.basis == "weight" and _is_shippers_form(way):
        yield "The net and gross weights are multiples of the packages, and the volume is the whole line's."
    yield from (cause for cause, summed in unmet_totals(way) if summed is None)


def _has_volume(count: Count, row: Row, packages: int) -> bool:
    stated, ours = count.stated_volumes[row], count.volume(row, packages)
    return _close(stated, ours, _LIKE_VOLUME, 2 * count.table.rounding(row, "volume", stated))


def _is_shippers_form(way: Weighing) -> bool:
    """There, net, gross and volume are headed alike, and all three are of the whole line."""
    count, table = way.count, way.count.table
    bare = [i for i in table.weighing if {*table.meanings[i].concepts} - {"weight"} in ({"net"}, {"gross"})]
    if len(bare) != 2 or way.column not in bare or table.meaning("volume").has("total") or "weight" in table.forced:
        return False
    several = [row for row in count.stated_volumes if count.packages[row] > 1]
    digits = ((re.sub(r"[.,]0+$|\D", "", row.cell(i)), count.packages[row]) for row in several for i in bare)
    multiples = all(int(number[:30] or 0) % packages == 0 for number, packages in digits)
    return multiples and len(several) > 2 and not any(_has_volume(count, row, 1) for row in several)


def _go_together(first: Weighing, second: Weighing) -> bool:
    """Two weights of the same thing are the same. And the goods cannot outweigh their packages."""
    if first.grade == second.grade:
        return _are_alike(first, second)
    net, gross = sorted((first, second), key=lambda way: way.grade)
    return all(weight <= gross.weights.get(row, weight) * _SAME_WEIGHT for row, weight in net.weights.items())


def _are_alike(first: Weighing, second: Weighing) -> bool:
    """As far as the digits that are shown can tell."""
    rounding = first.count.table.rounding
    for row, ours in first.weights.items():
        if (theirs := second.weights.get(row)) and not _close(ours, theirs, _SAME_WEIGHT):
            slack = rounding(row, first.column, ours) + rounding(row, second.column, theirs)
            if not _close(ours, theirs, _SAME_WEIGHT, min(slack, ours / 10)):
                return False
    return True


def _close(first: Decimal, second: Decimal, factor: Decimal, slack: Decimal = Decimal(0)) -> bool:
    return second / factor - slack <= first <= second * factor + slack
