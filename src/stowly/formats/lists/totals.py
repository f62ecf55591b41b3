"""Checking a reading against the list as a whole, above all against its totals."""

import re
from bisect import bisect_left
from decimal import Decimal
from itertools import accumulate, chain

from stowly.formats.lists.amounts import IGNORE_TOTALS, Amounts, rounding_slack
from stowly.formats.lists.grid import Row
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import ListError, Table, ask
from stowly.formats.lists.weights import refuse_weight_of_something_else
from stowly.formats.lists.words import heading, is_number


def check_list(table: Table, body: Body, lines: dict[Row, Amounts]) -> bool:
    """Refuse what only the whole list shows to be misread. True if a totals row confirmed the quantities."""
    refuse_weight_of_something_else(table, list(lines.values()))
    if table.options.settings.get("totals") == "ignore" or len(lines) < len(body.cargo):
        return False
    confirmed = False
    for field in table.fields.keys() & {"quantity", "pieces", "weight", "total_weight"}:
        sums = [_running(table, body, field), *([_weighed(body, lines)] if field == "weight" else [])]
        for row, above in body.totals:
            stated = None if _is_of_something_else(row, field) else _stated(table, row, field)
            if stated and not any(_adds_up(table, body, row, above, field, stated, running) for running in sums):
                start = max(place for place in body.breaks if place < above or not place)
                ours = (sums[-1][above] - sums[-1][start if above < len(lines) else 0]) or sums[-1][-1]
                unit = " kg" if "weight" in field and table.units_seen["weight"] else ""
                raise ask(
                    f"{table.holds(row, field)} as a total, but the lines add up to {ours.normalize():,f}{unit}. "
                    "A line may be missing or mistyped.",
                    IGNORE_TOTALS,
                )
            confirmed |= bool(stated)
    return _check_package_statements(table, body, lines) or confirmed


def _check_package_statements(table: Table, body: Body, lines: dict[Row, Amounts]) -> bool:
    """Such as "Total cartons: 83", in whichever cells it stands."""
    running = list(accumulate((Decimal(lines[row].count) for row in body.cargo), initial=Decimal(0)))
    confirmed = False
    for row, above in body.totals:
        numbers = re.findall(r"\d[\d.,]*\d|\d", text := " ".join(row.cells))
        meaning = heading(re.sub(r"\d", "", text))
        if (
            len(numbers) == 1
            and numbers[0].isdecimal()
            and meaning.has("package")
            and meaning.only("total", "count", "number", "package", "carton")
        ):
            if not _adds_up(table, body, row, above, "quantity", Decimal(numbers[0]), running):
                raise ask(f"The lines add up to {running[above] or running[-1]} packages, unlike {row}.", IGNORE_TOTALS)
            confirmed = True
    return confirmed


def _is_of_something_else(row: Row, field: str) -> bool:
    """The figure after "Total weight" is no count, whichever column it happens to stand in."""
    filled = list(filter(None, row.cells))
    if len(filled) > 3 or sum(map(is_number, filled)) != 1:
        return False
    label = heading(filled[0])
    if "weight" in field:
        return label.has("volume", "net", "package", "piece") and not label.has("gross")
    return label.has("weight", "volume", "gross", "net") or bool(label.weight_unit)


def _stated(table: Table, row: Row, field: str) -> Decimal | None:
    """A totals row is free-form, so a cell that cannot be read there is passed over."""
    try:
        if "weight" not in field:
            return Decimal(table.whole(row, field) or 0)
        return table.measure(row, field)
    except ListError:
        return None


def _running(table: Table, body: Body, field: str) -> list[Decimal]:
    def own(row: Row) -> Decimal:
        return (table.fields[field] not in row.merged and _stated(table, row, field)) or Decimal(0)

    amounts = (sum(map(own, [row, *body.contents.get(row, [])]), Decimal(0)) for row in body.cargo if body.totals)
    return list(accumulate(amounts, initial=Decimal(0)))


def _weighed(body: Body, lines: dict[Row, Amounts]) -> list[Decimal]:
    weights = ((lines[row].weight or Decimal(0)) * lines[row].count for row in body.cargo)
    return list(accumulate(weights, initial=Decimal(0)))


def _adds_up(
    table: Table, body: Body, row: Row, above: int, field: str, stated: Decimal, running: list[Decimal]
) -> bool:
    """A total may be of the rows back to any heading or earlier total or, if it stands first, of those after it."""
    slack = stated / 100 + rounding_slack(table, row, field, stated) if "weight" in field else 0
    at = bisect_left(body.breaks, above)
    near = body.breaks[max(at - 1, 0) : at + 4]  # First, because a long list may have thousands of subtotals.
    return any(abs(abs(running[above] - running[place]) - stated) <= slack for place in chain(near, body.breaks))
