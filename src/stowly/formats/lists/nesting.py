"""Lines that may not be cargo of their own, but the cartons on the pallet or in the crate that is listed above them."""

from decimal import Decimal

from stowly.formats.lists.grid import Row, some_rows
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.weights import Weighing

# The least and the most of a package's own volume and weight that its contents come to. Sizes are often rough.
_VOLUMES, _WEIGHTS = (Decimal("0.3"), Decimal("1.2")), (Decimal("0.7"), Decimal(1))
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
            holder, room = row if packages == 1 else None, volume * _VOLUMES[1]
    for rows in groups.values():  # Single packages after the last pallet are more likely to go loose.
        while rows and count.packages[rows[-1]] == 1:
            rows.pop()
    return {holder: rows for holder, rows in groups.items() if _add_up(weighing, holder, rows)}


def _add_up(weighing: Weighing, holder: Row, rows: list[Row]) -> bool:
    count, own = weighing.count, weighing.weights.get(holder)
    weight = sum(weighing.weights.get(row, 0) for row in rows)
    fill = sum(count.volume(row, count.packages[row]) for row in rows) / count.volume(holder, 1)
    return fill >= _VOLUMES[0] and (not (own and weight) or _WEIGHTS[0] <= weight / own <= _WEIGHTS[1])
