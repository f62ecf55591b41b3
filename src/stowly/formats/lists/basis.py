"""Whether a bare "Weight" is of one package or of the whole line, by weighing up all that the list shows."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from stowly.core.amounts import figure
from stowly.core.units import FACTORS, kind_of
from stowly.formats.lists.amounts import Amounts, Count
from stowly.formats.lists.columns import says_each
from stowly.formats.lists.rows import Body
from stowly.formats.lists.sizes import size_of
from stowly.formats.lists.table import ListError, Table, ask
from stowly.formats.lists.words import heading

# The figures below are judgements, not measurements. Odds are in favour of whole lines.
_USUAL_DENSITY = 2e-7  # In kg per cubic mm.
_STEEL, _DENSEST = 8e-6, 23e-6
_BETWEEN_LISTS, _WITHIN_A_LIST = 0.9**2, 0.7**2  # Variances of the logarithm of density.
_PLAIN_SUM, _UNEVEN, _TOO_DENSE = 12, 0.4, 1000
_DOUBTFUL, _SURE_WITH_A_TOTAL, _SURE = 1, 30, 2000
_ROWS_READ, _LINES_WEIGHED_UP = 500, 30
_LABELLED = re.compile(r"([^\d]+?)(\d[\d.,' ]*\d|\d) ?([^\W\d]*)")


def is_open(table: Table) -> bool:
    """Whether neither the weight's header nor its cells say "each" or "total", and nothing else settles it."""
    if "weight" not in table.fields or "weight" in table.forced or "total_weight" in table.fields:
        return False
    suffixes = {found.suffix for cell in table.samples[table.fields["weight"]] if (found := figure(cell))}
    return not any(map(says_each, [table.meaning("weight"), *map(heading, suffixes)]))


def settle_basis(table: Table, body: Body, count_of: Count) -> None:
    """It is of one package unless the list suggests otherwise. Between suggesting and showing, the user is asked."""
    totals, lines = list(_stated_totals(table, body)), []
    for row in body.cargo if totals else body.cargo[:_ROWS_READ]:
        if table.fields["weight"] in row.merged:
            return  # Refused in its own row.
        with suppress(ListError):
            if (weight := table.measure(row, "weight")) and (count := count_of(row)):
                lines.append(Amounts(size_of(table, row), count, weight))
    if not (several := sum(line.count > 1 for line in lines)):
        return
    if any(remark.has("weight") and says_each(remark) and not remark.has("total") for remark in table.remarks):
        return
    plain = sum(line.weight or 0 for line in lines)
    weighed = sum((line.weight or 0) * line.count for line in lines)
    if any(abs(total - weighed) <= min(weighed / 100, abs(total - plain)) for total, _ in totals):
        return
    signs = _signs(table, lines[:_LINES_WEIGHED_UP])
    summed = next((place for total, place in totals if abs(total - plain) <= plain / 200), None)
    if summed:
        signs[f"{summed}, the plain sum of the column"] = _PLAIN_SUM
    odds = _prior(table) * math.prod(signs.values())
    if _is_stowlys_own(table) and not summed:
        impossible = any(float((line.weight or 0) / line.volume) > _DENSEST for line in lines)
        odds = min(odds, _DOUBTFUL) if impossible and all(table.units_seen.values()) else 0
    if any(remark.has("weight") and remark.has("total") and not says_each(remark) for remark in table.remarks):
        signs["a remark in the list says so"] = _PLAIN_SUM
        odds = max(odds * _PLAIN_SUM, _DOUBTFUL)
    if (odds >= _SURE_WITH_A_TOTAL and summed) or (odds >= _SURE and several > 2):
        table.notes.append(f"{table.label(table.fields['weight'])} is of whole lines: {_reasons(signs)}.")
        table.fields["total_weight"] = table.fields.pop("weight")
    elif odds >= (_DOUBTFUL / 100 if summed else _DOUBTFUL):
        label = table.label(table.fields["weight"])
        raise doubt_weight(table, f"{label} may be of each whole line rather than of one package: {_reasons(signs)}.")
    elif summed:
        table.notes.append(f"{summed}, which is not the cargo's weight: each figure is of one package.")


def doubt_weight(table: Table, cause: str) -> ListError:
    column = table.reference(table.fields["weight"])
    return ask(cause, {"it is of one package": {"weight": column}, "it is of the whole line": {"total_weight": column}})


def _reasons(signs: dict[str, float]) -> str:
    return "; ".join(reason for reason, odds in signs.items() if odds > 1)


def _is_stowlys_own(table: Table) -> bool:
    """In Stowly's documents, "weight" is of one package."""
    return re.fullmatch(r"weight(_\w+)?", table.headers[table.fields["weight"]]) is not None


def _prior(table: Table) -> float:
    """Shipping papers often give a line's gross weight under just that name."""
    if _is_stowlys_own(table):
        return 0.01
    meaning = table.meaning("weight")
    return 0.5 if meaning.has("gross", "net") or meaning.unknown else 0.15


def _signs(table: Table, lines: list[Amounts]) -> dict[str, float]:
    """What can be seen in the list, and by how much each sign multiplies the odds."""
    signs: dict[str, float] = {}
    # Any decimal divides by twos and fives, but only one in seven does by 7.
    unit = FACTORS.get(table.unit_of("weight") or "kg", 1)
    even = all(Fraction((line.weight or Decimal(0)) / unit) * 1000 % line.count == 0 for line in lines)
    chance = math.prod(min(line.count // math.gcd(line.count, 1000), 1000) for line in lines)
    signs["each figure is an exact multiple of its quantity"] = chance if even else _UNEVEN
    if all(table.units_seen.values()) and "order" not in table.fields:
        as_each = [float((line.weight or 0) / line.volume) for line in lines]
        as_line = [density / line.count for density, line in zip(as_each, lines, strict=True)]
        if max(as_line) >= _DENSEST:
            return {}  # A fault in the units, which neither reading mends.
        odds = math.exp(min(_surprise(as_each) - _surprise(as_line), 50))
        too_dense = max(as_each) > _STEEL > max(as_line)
        signs["single packages would be denser than is likely"] = max(odds, _TOO_DENSE) if too_dense else odds
    return signs


def _surprise(densities: list[float]) -> float:
    """The negative log-likelihood of a list's densities, which tend to be ordinary and to be alike."""
    offsets = [math.log(max(density, 1e-30) / _USUAL_DENSITY) for density in densities]
    mean = sum(offsets) / len(offsets)
    spread = sum((offset - mean) ** 2 for offset in offsets) / _WITHIN_A_LIST
    return (spread + mean**2 / (_BETWEEN_LISTS + _WITHIN_A_LIST / len(offsets))) / 2


def _stated_totals(table: Table, body: Body) -> Iterator[tuple[Decimal, str]]:
    """The whole list's weight and where it stands: under the column, or in words such as "Gross weight: 75 kg"."""
    totals = [row for row, _ in body.totals[-10:]]
    for row in totals:
        with suppress(ListError):
            if total := table.measure(row, "weight"):
                yield total, table.holds(row, "weight")
    for row in [*table.block.titles[-30:], *body.skipped[-10:], *totals]:
        for label, number, suffix in _LABELLED.findall(" | ".join(filter(None, row.cells))[:300]):
            meaning, found = heading(label), figure(f"{number} {suffix}")
            if found and meaning.has("weight") and not meaning.has("max", "tare", "volume", "other", "each"):
                unit = found.unit or meaning.weight_unit or table.unit_of("weight") or "kg"
                for value in {found.by_point, found.by_comma}:
                    if value and kind_of(unit) == "weight":
                        yield value * FACTORS[unit], f"{row} gives {number}"
