"""Settling how many packages each line has and what they weigh.

The headers leave some readings open. One falls if it is impossible, if the list's figures disagree with it, or if
another explains all that it does and more. If those that are left give different cargo, the user is asked.
"""

from collections.abc import Iterable

from stowly.formats.lists.counts import Count, forced_count, possible_counts
from stowly.formats.lists.evidence import Reading
from stowly.formats.lists.questions import Choices, Contradiction, Entries, Unclear
from stowly.formats.lists.standing import open_counts
from stowly.formats.lists.totals import summed_weights
from stowly.formats.lists.weights import Weighing, is_stowlys_own, open_weighings, other_weighings

_OTHER_UNITS = {
    **{f"The sizes are in {unit}": {"sizes_in": unit} for unit in ("mm", "cm", "m", "in")},
    **{f"The weights are in {unit}": {"weights_in": unit} for unit in ("g", "kg", "t", "lb")},
    **{f"The decimal mark is a {mark}": {"decimal": mark} for mark in ("point", "comma")},
}


def settle(none: Count) -> Weighing:
    """`none` counts each row as one package."""
    readings = [Reading(weighing) for count in open_counts(none) for weighing in open_weighings(count)]
    readings.sort(key=lambda one: (len(one.weighing.faults), -len(one.weights)))
    if readings[0].weighing.faults and "order" not in none.table.fields:
        return readings[0].weighing  # To be refused by its cells, since no answer would mend them.
    first = readings[0]
    sound = not (first.count.doubt or first.impossibility or first.disagreement)
    if sound and all(_is_like(first, other) for other in readings[1:]):
        readings = [first]  # There is nothing to decide.
    readings = _unrefuted(readings, none)
    if len(readings) > 1:
        readings = [one for one in readings if not any(one.proofs < other.proofs for other in readings)]
    _require_one_count(readings, none)
    none.table.fields |= readings[0].count.fields  # To be shown beside any further question.
    _require_unmerged(readings[0].count)
    return _sole_weighing(readings)


def _is_like(first: Reading, other: Reading) -> bool:
    counted_alike = other.count is first.count or not _differ(first.count, other.count)
    return counted_alike and all(first.weighs_like(other.weighing, row) for row in first.weights)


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
    first = readings[0].count
    counts = list(dict.fromkeys(one.count for one in readings))
    if any(_differ(first, other) for other in counts[1:]):
        columns = " or ".join(dict.fromkeys(first.table.label(c.column) for c in counts if c.column is not None))
        cause = f"It is not clear how many packages there are, going by {columns}."
    elif all(one.count.doubt and not _proves_count(one) for one in readings):
        cause = first.doubt
    else:
        return
    raise Unclear(cause, _choices(counts), _other_counts(none))


def _differ(first: Count, second: Count) -> bool:
    ours, theirs = first.lots, second.lots
    if not theirs.counts or {*ours.counts, *ours.faults} != {*theirs.counts, *theirs.faults}:
        return True
    return any(theirs.counts.get(row, count) != count for row, count in ours.counts.items())


def _proves_count(reading: Reading) -> bool:
    per_package = any(reading.table.meanings[index].has("package") for index in reading.table.weighing)
    return "volume" in reading.proofs or (per_package and "weights" in reading.proofs)


def _require_unmerged(count: Count) -> None:
    """Three cartons, merged over three lines of sizes, may be one of each."""
    shared = [row for row, span in count.spans.items() if count.lots.counts.get(row) == span]
    of_packages = "quantity" in count.fields and count.meaning.has("package")
    if shared and of_packages and "merged" not in count.table.options.settings:
        raise Unclear(
            f"{count.table.holds(shared[0], count.column)}, merged over as many lines.",
            {"Each line has one of them": {"merged": "split"}, "Each line has that many": {"merged": "each"}},
        )


def _sole_weighing(readings: list[Reading]) -> Weighing:
    first = readings[0]
    rivals = [one for one in readings[1:] if not _is_like(first, one)]
    own = first.weighing.basis == "weight" and all(is_stowlys_own(first.table, one.weighing.column) for one in readings)
    doubt = first.weighing.doubt or summed_weights(first.weighing)
    if not doubt and all(own and one.proofs <= first.proofs for one in rivals):
        return first.weighing
    weighings = [one.weighing for one in (first, *rivals)]
    columns = dict.fromkeys(first.table.label(one.column) for one in weighings if one.column is not None)
    cause = doubt or f"It is not clear what is weighed under {' and '.join(columns)}."
    raise Unclear(cause, _choices(weighings), _choices(other_weighings(first.count)))


def _other_counts(none: Count) -> Choices:
    return {} if forced_count(none) else _choices(possible_counts(none))


def _choices(ways: Iterable[Count | Weighing]) -> Choices:
    return {way.label: _entries(way) for way in ways}


def _entries(way: Count | Weighing) -> Entries:
    table, field = (way.table, "quantity") if isinstance(way, Count) else (way.count.table, "weight")
    return {name: table.reference(index) for name, index in way.fields.items()} or {field: "none"}
