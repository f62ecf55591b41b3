"""Settling how many packages each line has and what they weigh.

The headers leave some readings open. One falls if it is impossible or if the list's figures disagree with it. Unless
all that are left give the same cargo, and one of them is beyond doubt, the user is asked.
"""

from collections.abc import Iterable

from stowly.formats.lists.counts import Count, forced_count, possible_counts
from stowly.formats.lists.evidence import Reading
from stowly.formats.lists.questions import Choices, Contradiction, Entries, Unclear
from stowly.formats.lists.standing import open_counts
from stowly.formats.lists.weights import Weighing, open_weighings, other_weighings

_OTHER_UNITS = {
    **{f"The sizes are in {unit}": {"sizes_in": unit} for unit in ("mm", "cm", "m", "in")},
    **{f"The weights are in {unit}": {"weights_in": unit} for unit in ("g", "kg", "t", "lb")},
    **{f"The decimal mark is a {mark}": {"decimal": mark} for mark in ("point", "comma")},
}


def settle(none: Count) -> Weighing:
    """`none` counts each row as one package."""
    readings = [Reading(weighing) for count in open_counts(none) for weighing in open_weighings(count)]
    readings.sort(key=lambda one: (len(one.weighing.faults), -one.weighing.grade, -len(one.weights)))
    if readings[0].weighing.faults and "order" not in none.table.fields:
        return readings[0].weighing  # To be refused by its cells, since no answer would mend them.
    readings = _unrefuted(readings, none)
    _require_one_count(readings, none)
    none.table.fields |= readings[0].count.fields  # To be shown beside any further question.
    return _sole_weighing(readings)


def _unrefuted(readings: list[Reading], none: Count) -> list[Reading]:
    table = none.table
    possible = [one for one in readings if not one.impossibility]
    if standing := [one for one in possible if not one.disagreement]:
        return standing
    # Shops' catalogues give flat things a token thickness, so a batch is spared physics.
    spared = [one for one in readings if "order" in table.fields and not one.disagreement]
    if spared or table.options.settings.get("totals") == "ignore":
        return spared or possible or readings
    first = (possible or readings)[0]
    repairs = {**_other_counts(none), **_choices(other_weighings(first.count)), **_OTHER_UNITS}
    cause = first.impossibility or first.disagreement
    raise Contradiction(f"{cause} Check the list.", {"The lines are right": {"totals": "ignore"}}, repairs)


def _require_one_count(readings: list[Reading], none: Count) -> None:
    counts = list(dict.fromkeys(one.count for one in readings))
    if any(_differ(counts[0], other) for other in counts[1:]):
        columns = " or ".join(dict.fromkeys(none.table.label(one.column) for one in counts if one.column is not None))
        cause = f"It is not clear how many packages there are, going by {columns}."
        raise Unclear(cause, _choices(counts), _other_counts(none))
    if not forced_count(none) and all(one.count_doubt for one in readings):
        raise Unclear(readings[0].count_doubt, _choices(counts), _other_counts(none))


def _differ(first: Count, second: Count) -> bool:
    """The goods in a mixed package may divide in any way."""
    if not second.packages or first.lines.keys() != second.lines.keys():
        return True
    return any(second.packages.get(row, ours) != ours and not first.lines[row] for row, ours in first.packages.items())


def _sole_weighing(readings: list[Reading]) -> Weighing:
    first, table = readings[0], readings[0].table
    # The goods' own weights give way to a column that weighs their packages.
    rivals = [
        one for one in readings if one.weighing.column == first.weighing.column or one.weighing.basis != "piece_weight"
    ]
    if not all(first.weighs_like(one.weighing) for one in rivals[1:]):
        columns = dict.fromkeys(table.label(one.weighing.column or 0) for one in rivals)
        cause = f"It is not clear what is weighed under {' and '.join(columns)}."
    elif all(one.weight_doubt for one in rivals):
        cause = first.weight_doubt
    else:
        return first.weighing
    raise Unclear(cause, _choices(one.weighing for one in rivals), _choices(other_weighings(first.count)))


def _other_counts(none: Count) -> Choices:
    return {} if forced_count(none) else _choices(possible_counts(none))


def _choices(ways: Iterable[Count | Weighing]) -> Choices:
    return {way.label: _entries(way) for way in ways}


def _entries(way: Count | Weighing) -> Entries:
    table, field = (way.table, "quantity") if isinstance(way, Count) else (way.count.table, "weight")
    return {name: table.reference(index) for name, index in way.fields.items()} or {field: "none"}
