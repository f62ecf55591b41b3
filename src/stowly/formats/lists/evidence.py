"""Settling what the lines weigh, and checking the whole reading against physics and the list's own figures.

Figures only ever refute. One that two readings both explain therefore leaves both standing, and proves neither.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from stowly.formats.lists.counts import Count, other_counts
from stowly.formats.lists.questions import Choices, Contradiction, Unclear
from stowly.formats.lists.table import Table
from stowly.formats.lists.totals import unmet_totals
from stowly.formats.lists.weights import BASES, Weighing, grade, stated_weighings, with_tare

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
    table = count.table
    stated = {index: stated_weighings(count, index) for index in table.weighing}
    ways = sorted(_open_weighings(count, stated), key=lambda way: (len(way.faults), -way.grade, -_weighed(way)))
    if ways[0].faults and "order" not in table.fields:
        return ways[0]  # To be refused by its cells, since no answer would mend them.
    first, *others = _unrefuted(ways, stated)
    # The goods' own weights give way to a column that weighs their packages.
    rivals = [way for way in others if way.column == first.column or way.basis != "piece_weight"]
    if not all(_are_alike(first, way) for way in rivals):
        columns = dict.fromkeys(table.label(way.column or 0) for way in (first, *rivals))
        cause = f"It is not clear what is weighed under {' and '.join(columns)}."
    elif not (cause := _doubt(first)) or not all(map(_doubt, rivals)):
        return first
    choices = {label: entries for way in (first, *rivals) for label, entries in way.choice.items()}
    # A count that stands only for want of another may be of what the packages hold.
    counts = other_counts(count) if count.column in table.counters("quantity", "pieces") else {}
    raise Unclear(cause, choices, {**_other_weighings(count), **counts})


def _open_weighings(count: Count, stated: dict[int, list[Weighing]]) -> list[Weighing]:
    """The user's, or else those that the best columns' headers leave open."""
    table = count.table
    if forced := [name for name in table.forced if name in BASES]:
        basis = next((name for name in reversed(forced) if name in table.fields), "weight")
        return [with_tare(count, basis, table.fields.get(basis))]
    grades = {index: grade(table.meanings[index]) for index, ways in stated.items() if ways}
    best = [way for index in grades if grades[index] == max(grades.values()) for way in stated[index]]
    return best or [Weighing(count)]


def _weighed(way: Weighing) -> int:
    return sum(map(bool, way.weights.values()))


def _unexplained(table: Table) -> list[int]:
    """The columns of numbers whose headers are not understood."""
    numbers = (index for index, role in table.roles.items() if role in ("figures", "unexplained"))
    spare = (
        index for index in numbers if index not in table.fields.values() and not table.meanings[index].has("number")
    )
    return [index for index in spare if table.meanings[index].unknown or not table.headers[index]]


def _other_weighings(count: Count) -> Choices:
    """Every way that the best columns allow, and any that is not understood. One may weigh the packaging alone."""
    table = count.table
    grades = {index: grade(table.meanings[index]) for index in table.weighing}
    best = [index for index in grades if grades[index] == max(grades.values()) or table.meanings[index].unknown]
    spare = _unexplained(table) if max(grades.values(), default=-1) < 0 else []
    ways = [with_tare(count, basis, index) for index in best + spare for basis in BASES]
    ways += [Weighing(count, "weight", *pair) for pair in combinations(best, 2)]
    return {label: entries for way in ways for label, entries in way.choice.items()}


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
    repairs = {**other_counts(count), **_other_weighings(count), **_OTHER_UNITS}
    cause = f"{impossible[first] or disagreeing[first]} Check the list."
    raise Contradiction(cause, {"The lines are right": {"totals": "ignore"}}, repairs)


def _doubt(way: Weighing) -> str:
    """People add up columns of single weights, so such a total refutes nothing. But it must be asked about."""
    table, index = way.count.table, way.column
    if way.basis in table.forced:
        return ""
    columns = [*table.weighing, *_unexplained(table)] if index is None else _unexplained(table) * (way.grade < -1)
    if columns:
        return f"It is not clear whether {' or '.join(map(table.label, columns))} gives the packages' gross weight."
    if index is None:
        return ""
    if any(index in row.merged for row in way.count.lines) and len(stated_weighings(way.count, index)) > 1:
        return f"{table.label(index)} is merged over several lines."
    return next((cause for cause, summed in unmet_totals(way) if summed == index), "")


def _impossibilities(way: Weighing) -> Iterator[str]:
    count, table = way.count, way.count.table
    packaged = way.grade > 0 and any(table.meanings[index].has("net") for index in table.weighing)
    metal, densest = ("copper", _COPPER) if packaged else ("lead", _LEAD)
    for row, size in count.sizes.items() if table.units_seen["length"] else ():
        x, y, z = sorted(size)
        if z > _LONGEST or y > _WIDEST:
            yield f"Row {row.number} would be over 60 m long, or over 10 m in two directions."
        if (weight := way.weights.get(row)) and (packages := count.packages[row]) and table.units_seen["weight"]:
            volume, surface = packages * x * y * z, packages * 2 * (x * y + y * z + x * z)
            if weight > volume * densest:
                yield f"A package in row {row.number} would weigh more than solid {metal}."
            if weight < volume * _AIR or weight < surface * _CARDBOARD:
                yield f"A package in row {row.number} would weigh less than an empty carton of its size."


def _disagreements(way: Weighing, stated: dict[int, list[Weighing]]) -> Iterator[str]:
    count, table = way.count, way.count.table
    # Where "Qty" may count what one package holds, a bare volume that is one package's shows that it does.
    volume, counted = table.meaning("volume"), count.column in table.counters("packages")
    single = not volume.has("total") and (counted or volume.has("each", "per", "unit", "package"))
    for row in count.stated_volumes:
        if not any(count.has_volume(row, packages, _LIKE_VOLUME) for packages in [count.packages[row], *[1] * single]):
            yield f"{table.holds(row, 'volume')}, which is not what the line's sizes and quantity give."
    for index, others in stated.items() if way.basis not in table.forced else ():
        comparable = others and index not in way.fields.values() and not table.meanings[index].unknown
        if comparable and not any(_go_together(way, other) for other in others):
            yield f"The weights under {table.label(way.column or 0)} and {table.label(index)} do not go together."
    yield from (cause for cause, summed in unmet_totals(way) if summed is None)


def _go_together(first: Weighing, second: Weighing) -> bool:
    """Two weights of the same thing are the same. And the goods cannot outweigh their packages."""
    if first.grade == second.grade:
        return _are_alike(first, second)
    net, gross = sorted((first, second), key=lambda way: way.grade)
    return all(weight <= (gross.weights.get(row) or weight) * _SAME_WEIGHT for row, weight in net.weights.items())


def _are_alike(first: Weighing, second: Weighing) -> bool:
    """As far as the digits that are shown can tell."""
    rounding = first.count.table.rounding
    for row, ours in first.weights.items():
        if ours and (theirs := second.weights.get(row)) and ours != theirs:
            slack = rounding(row, first.column, ours) + rounding(row, second.column, theirs)
            if abs(ours - theirs) > ours * (_SAME_WEIGHT - 1) + min(slack, ours / 10):
                return False
    return True
