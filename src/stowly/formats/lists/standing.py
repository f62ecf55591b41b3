"""Which ways of counting a list's headers leave open. What they state beats what they only allow."""

import re
from dataclasses import replace
from enum import IntEnum
from functools import partial

from stowly.cargo.problem import Size
from stowly.formats.lists.counts import Count, Level, forced_count, possible_counts
from stowly.formats.lists.grid import Row
from stowly.formats.lists.numbering import ONE_OF_SEVERAL
from stowly.formats.lists.roles import counting_units
from stowly.formats.lists.table import Table, by_row, mostly
from stowly.formats.lists.words import CELL_WORDS, Heading, spaced

_MOST_ON_A_PALLET = 4_500_000_000  # In cubic mm: 1.2 x 1.2 m, and higher than any container.
# In square mm. A quarter pallet is no larger than a big carton, so only a half one is plainly a pallet.
_QUARTER_PALLET, _HALF_PALLET = 240_000, 400_000
_COUNT_IN_NAME = re.compile(
    r"^\d{1,4} ?(?:[x×]|pcs|off|no\.) +[^\W\d]|(?<![\d ]) \(?(?-i:[x×]) ?\d{1,4}\)?$", re.IGNORECASE
)


class Standing(IntEnum):
    UNLIKELY = 0  # Only offered as an answer.
    ALLOWED = 1  # The headers allow it.
    DERIVED = 2  # It follows from what they state.
    STATED = 3  # A header counts packages.


def open_counts(none: Count) -> list[Count]:
    if forced := forced_count(none):
        return [forced]
    ways = list(possible_counts(none))
    stated = [count for count in ways if count.column in none.table.counters("packages")]
    # Working out the rest takes time, and none of them could beat a stated count of the same packages.
    ways = [count for count in ways if count in stated or all(count.level != one.level for one in stated)]
    standings = {count: _standing(count) for count in ways}
    counts = [count for count, standing in standings.items() if standing]
    counts = [count for count in counts if _fits_the_sizes(count, counts)] or counts or [none]
    # Cartons and the pallets that hold them may both be stated, so each level has its own best.
    best = {count.level: max(standings.get(c, 0) for c in counts if c.level == count.level) for count in counts}
    least = min(max(best.values()), Standing.DERIVED)
    counts = [count for count in counts if standings.get(count, 0) >= max(best[count.level], least)]
    return [replace(count, doubt=doubt) if (doubt := _doubt(count)) else count for count in counts]


def _standing(count: Count) -> Standing:
    table, fields = count.table, count.fields
    if count.column is None:
        counted = table.counters("packages", "either", "quantity", "pieces", "numbers")
        return Standing.UNLIKELY if counted else Standing.ALLOWED
    if "package_numbers" in fields:
        return _numbers_standing(count)
    if _is_outranked(table, fields.get("quantity", fields.get("pieces", 0))):
        return Standing.UNLIKELY
    if "packages_per_piece" in fields:
        return Standing.DERIVED
    return _column_standing(table, count.column) if "quantity" in fields else _division_standing(count)


def _is_outranked(table: Table, index: int) -> bool:
    """What is shipped beats a plain count, which beats what was ordered."""

    def rank(meaning: Heading) -> tuple[int, ...]:
        return meaning.has("shipped"), not meaning.has("ordered", "other"), not meaning.unknown, meaning.has("total")

    own = table.meanings[index]
    family = ("quantity", "pieces") if own.has("ordered", "other") else (table.counting[index],)
    rivals = [table.meanings[other] for other in table.counters(*family) if table.counting[other] != "unexplained"]
    return any(rank(rival) > rank(own) and Level.of(rival) == Level.of(own) for rival in rivals)


def _column_standing(table: Table, index: int) -> Standing:
    role = table.counting[index]
    if role == "packages":
        return Standing.STATED
    if role == "either":
        return Standing.DERIVED if table.counters("packages") else Standing.STATED
    if table.meanings[index].has("package"):  # Such as "Full cartons", with a word that is not known.
        return Standing.DERIVED
    # There are no more packages than there are things in them.
    others = table.counters("quantity", *["pieces"] * (role != "pieces"))
    exceeds = (own > things for other in others for own, things in _pairs(table, index, other) if things)
    return Standing.UNLIKELY if role != "quantity" and any(exceeds) else Standing.ALLOWED


def _division_standing(count: Count) -> Standing:
    table, total, each = count.table, count.fields["pieces"], count.fields["pieces_per_package"]
    pairs = _pairs(table, total, each)
    even = all(size and pieces % size == 0 for pieces, size in pairs)
    if table.counting[each] == "contents":
        proved = even and sum(size > 1 for _, size in pairs) > 1
        stated = table.counting[total] != "quantity" and not table.meanings[total].unknown
        return Standing.DERIVED if proved or stated else Standing.ALLOWED
    summed = any(table.text(row, each) for row, _ in count.body.totals)  # Nobody adds up pack sizes.
    if not even or summed or (table.counting[each] == "either" and table.counters("contents")):
        return Standing.UNLIKELY
    return _column_standing(table, each) if any(size > 1 for _, size in pairs) else Standing.UNLIKELY


def _numbers_standing(count: Count) -> Standing:
    table, index = count.table, count.fields["package_numbers"]
    role, counts = table.counting[index], count.lots.counts
    if role == "packages":
        return Standing.STATED
    if not table.counters("packages", "either", "quantity", "pieces") or max(counts.values(), default=0) > 1:
        return Standing.DERIVED
    # One package cannot have two sizes, and "each" is said where a line has several.
    resized = len({(count.numbers(row), count.body.sections.get(row)) for row in counts}) < len(counts)
    several = any(table.meanings[weight].has("each", "unit") for weight in table.weighing)
    if resized or (several and role == "labels"):
        return Standing.UNLIKELY
    whole = role == "numbers" and (table.counters("packages") or (not several and _lists_contents(count)))
    return Standing.DERIVED if whole else Standing.ALLOWED


def _lists_contents(count: Count) -> bool:
    """Whether the count beside a package's own number is shown to be of what it holds."""
    table, numbers = count.table, list(map(count.numbers, count.lots.counts))
    if mostly(numbers, ONE_OF_SEVERAL.fullmatch):
        # "1/2" and "2/2" may also be the parts of each of ten beds.
        one_series = all(re.search(rf"\D0*{len(numbers)}$", number) for number in numbers)
        return one_series and all(len(table.distinct[i]) > 1 for i in table.counters("quantity", "pieces"))
    named = count.level > Level.PACKAGE or any(meaning.has("inside") for meaning in table.meanings)
    return named or not table.counters("quantity") or bool(count.lots.inside)


def _pairs(table: Table, first: int, second: int) -> list[tuple[int, int]]:
    ones, others = (by_row(partial(table.whole, place=index), table.block.rows)[0] for index in (first, second))
    return [(one, other) for row, one in ones.items() if one and (other := others.get(row)) is not None]


def _sized(table: Table) -> Heading:
    return table.meaning("sizes" if "sizes" in table.fields else "height")


def _at_least(count: Count, footprint: int) -> dict[Row, Size]:
    return {row: size for row, size in count.sizes.items() if size[0] * size[1] >= footprint}


def _fits_the_sizes(count: Count, rivals: list[Count]) -> bool:
    """Whether the sizes can be those of what is counted, where the list also counts what it holds or stands on."""
    sized = _sized(count.table)
    if all(rival.level == count.level for rival in rivals):
        return True
    if sized.has("carton", "pallet", "carrier") and any(rival.level == Level.of(sized) for rival in rivals):
        return count.level == Level.of(sized)
    if not count.table.units_seen["length"]:
        return True
    if count.meaning.has("pallet"):
        return bool(_at_least(count, _QUARTER_PALLET))
    for holder in (rival for rival in rivals if rival.level > count.level and rival.level == Level.CARRIER):
        for row, (length, width, height) in _at_least(count, _HALF_PALLET).items():
            own, holders = count.lots.counts.get(row, 0), holder.lots.counts.get(row, 0)
            if own > holders > 0 and own * length * width * height > holders * _MOST_ON_A_PALLET:
                return False
    return True


def _doubt(count: Count) -> str:
    table, sized = count.table, _sized(count.table)
    if count.column is None:
        names = table.samples[table.fields["name"]] if "name" in table.fields else []
        counted = next(filter(_COUNT_IN_NAME.search, names), None)
        return f"The name {counted!r:.60} seems to hold a quantity." if counted else ""
    if count.meaning.has("carton", "pallet") and sized.has("carton", "pallet"):
        if Level.of(sized) != count.level:
            return f"{table.label(count.column)} counts another kind of package than the sizes describe."
    elif count.meaning.has("pallet") and len(table.counting) > 1 and not _at_least(count, _HALF_PALLET):
        return f"The sizes may be of the pallets under {table.label(count.column)}, or of what stands on them."
    several = "quantity" in count.fields and set(count.lots.counts.values()) != {1}
    return _column_doubt(table, count.column) if several else ""


def _column_doubt(table: Table, index: int) -> str:
    label, role, sized = table.label(index), table.counting[index], _sized(table)
    if not table.samples[index]:
        return f"{label} is empty."
    if role == "unexplained":
        return f"It is not clear what {label} counts."
    units = counting_units(table, index) | set(re.findall(r"(?<=[(\[])[^)\]]*|(?<=\bin )\w+$", table.headers[index]))
    if measures := sorted(unit for unit in units if spaced(unit) in CELL_WORDS["measures"]):
        return f"{label} is in {measures[0]}, which is no count of packages."
    # In freight a piece is a package, but beside the sizes of a master carton it is what is inside.
    of_cartons = sized.has("carton", "pallet") or any(table.meanings[i].has("carton") for i in table.weighing)
    return f"{label} counts pieces, but the sizes or weights are of cartons." if role == "pieces" and of_cartons else ""
