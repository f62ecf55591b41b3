"""Lines that may not be cargo of their own, but the cartons on the pallet or in the crate that is listed above them."""

from decimal import Decimal
from itertools import dropwhile

from stowly.formats.lists.grid import Row, some_rows
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.weights import Weighing

# The least and the most of a package's own volume and weight that its contents come to. Sizes are often rough.
_VOLUMES, _WEIGHTS = (Decimal("0.3"), Decimal("1.2")), (Decimal("0.7"), Decimal(1))
_LEAST_HOLDER = Decimal("0.1")  # In cubic metres: a small crate.
_SMALLER = 8  # So many times, at least, is a carton smaller than its pallet.


def nested_lines(weighing: Weighing) -> dict[Row, list[Row]]:
    """By package, the lines that the user says are in it. It asks where the figures add up as if they were."""
    table = weighing.count.table
    if (choice := table.options.settings.get("nested")) == "keep" or weighing.faults or "order" in table.fields:
        return {}
    holders = _holders(weighing)
    inside = [row for rows in holders.values() for row in rows]
    if not choice and 2 * (len(holders) + len(inside)) > len(weighing.count.lines):
        choices = {"They are packed in it": {"nested": "skip"}, "They are loaded beside it": {"nested": "keep"}}
        raise Unclear(f"Some lines add up to about the package above them: {some_rows(inside)}.", choices)
    if choice and inside:
        table.notes.append(f"Packed in a package above: {some_rows(inside)}.")
    return holders if choice else {}


def _holders(weighing: Weighing) -> dict[Row, list[Row]]:
    count, groups = weighing.count, dict[Row, list[Row]]()
    holder, room = None, Decimal(0)
    for row, packages in count.packages.items():
        volume = count.volume(row, packages)
        if holder is not None and volume <= room and _SMALLER * count.volume(row, 1) <= count.volume(holder, 1):
            groups.setdefault(holder, []).append(row)
            room -= volume
        else:
            holder, room = row if packages == 1 and volume >= _LEAST_HOLDER else None, volume * _VOLUMES[1]
    return {holder: inside for holder, rows in groups.items() if (inside := _contents(weighing, holder, rows))}


def _contents(weighing: Weighing, holder: Row, rows: list[Row]) -> list[Row]:
    """Single packages at the end are more likely to go loose, unless it takes them to make up the weight."""
    packages = weighing.count.packages
    several = list(dropwhile(lambda row: packages[row] == 1, reversed(rows)))[::-1]
    tried = [several, rows] if weighing.weights.get(holder) else [several]
    return next((some for some in tried if some and _add_up(weighing, holder, some)), [])


def _add_up(weighing: Weighing, holder: Row, rows: list[Row]) -> bool:
    """By weight if there is one, since that holds even where the contents are miscounted."""
    count, own = weighing.count, weighing.weights.get(holder)
    if own and (weight := sum(weighing.weights.get(row, 0) for row in rows)):
        return _WEIGHTS[0] <= weight / own <= _WEIGHTS[1]
    return sum(count.volume(row, count.packages[row]) for row in rows) >= _VOLUMES[0] * count.volume(holder, 1)
