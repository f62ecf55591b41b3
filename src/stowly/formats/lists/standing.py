"""Which ways of counting a list's headers leave open. What they state beats what they only allow."""

import re
from dataclasses import replace
from functools import partial

from stowly.core.amounts import figure, three_figures
from stowly.formats.lists.counts import Count, Level, forced_count, possible_counts
from stowly.formats.lists.layout import names_an_axis
from stowly.formats.lists.numbering import ONE_OF_SEVERAL
from stowly.formats.lists.roles import counting_units, names_a_small_pack
from stowly.formats.lists.table import Table, by_row, mostly
from stowly.formats.lists.words import CELL_WORDS, PLURAL, Heading, heading, is_number, spaced

_MOST_ON_A_PALLET = 4_500_000_000  # In cubic mm: 1.2 x 1.2 m, and higher than any container.
# In square mm. A quarter pallet is no larger than a big carton, so only a half one is plainly a pallet.
_QUARTER_PALLET, _HALF_PALLET = 240_000, 400_000
_PACK_SIZES = re.compile(r"\d{1,3} ?/ ?\d{1,3}")
_COUNT_IN_NAME = re.compile(r"(?i)^\d{1,4} ?(?:[x×]|pcs|off|no\.) +[^\W\d]|(?<![\d ]) \(?(?-i:[x×]) ?\d{1,4}\)?$")


def open_counts(none: Count) -> list[Count]:
    if forced := forced_count(none):
        return [forced]
    ways = list(possible_counts(none))
    stated = [count for count in ways if count.column in none.table.counters("packages")]
    # Cartons and the pallets that hold them may both be counted, so a stated count only settles its own level.
    derived = [count for count in ways if all(count.level != one.level for one in stated) and _follows(count)]
    counts = stated + derived or list(filter(_is_allowed, ways)) or [none]
    counts = [count for count in counts if _fits_the_sizes(count, counts)] or counts
    return [replace(count, doubt=doubt) if (doubt := _doubt(count)) else count for count in counts]


def _follows(count: Count) -> bool:
    """Whether it follows from the headers, or from one sense of a header that has two."""
    table, index = count.table, count.column
    if index is None:
        return False
    if "package_numbers" in count.fields:
        return table.counting[index] == "either" or _numbers_every_package(count)
    if "pieces_per_package" in count.fields:
        return _division_follows(count, count.fields["pieces"], index)
    # Beside a "Case qty" of 24, a "Qty" of 10 may be the cases.
    rivals = table.counters("either") if table.counting[index] in ("quantity", "pieces") else []
    fewer = any(own < size for rival in rivals for own, size in _pairs(table, index, rival))
    return fewer or table.counting[index] in ("either", "parts")


def _division_follows(count: Count, total: int, each: int) -> bool:
    table, pairs = count.table, _pairs(count.table, total, each)
    if table.counting[each] == "either":
        summed = any(table.text(row, each) for row, _ in count.body.totals)  # Nobody adds up pack sizes.
        return not (summed or table.counters("contents")) and any(things > size for things, size in pairs)
    proved = all(things % size == 0 for things, size in pairs) and sum(size > 1 for _, size in pairs) > 1
    stated = table.counting[total] in ("pieces", "packages") and not table.meanings[total].unknown
    # A unit or a type beside the total may make some of its lines packages already.
    beside = [i for i, meaning in enumerate(table.meanings) if i == total + 1 and meaning.has("unit", "container")]
    units = [heading(cell) for index in beside for cell in table.samples[index] if not is_number(cell)]
    in_pieces = table.counting[total] == "packages" or all(unit.has("piece", "each", "unit") for unit in units)
    return table.counting[each] == "contents" and in_pieces and (proved or stated)


def _numbers_every_package(count: Count) -> bool:
    """Whether any count beside a package's own number is shown to be of what it holds."""
    table, counts = count.table, count.lots.counts
    if not table.counters("packages", "either", "quantity", "pieces") or max(counts.values(), default=0) > 1:
        return True
    numbers = list(map(count.numbers, counts))
    # One package cannot have two sizes.
    resized = len({(count.numbers(row), count.body.sections.get(row)) for row in counts}) < len(counts)
    if resized or count.column in table.counters("labels") or (_weighs_each(table) and not table.counters("packages")):
        return False
    if mostly(numbers, ONE_OF_SEVERAL.fullmatch):
        # "1/2" and "2/2" may also be the parts of each of ten beds.
        one_series = all(re.search(rf"\D0*{len(numbers)}$", number) for number in numbers)
        return one_series and all(len(table.distinct[i]) > 1 for i in table.counters("quantity", "pieces"))
    named = count.level > Level.PACKAGE or any(meaning.has("inside") for meaning in table.meanings)
    return named or not table.counters("quantity") or bool(count.lots.inside)


def _is_allowed(count: Count) -> bool:
    table, index = count.table, count.column
    if index is None:
        return not table.counters("quantity", "pieces", "numbers")
    role = table.counting[index]
    if role == "quantity" and "pieces" in count.fields:
        total = count.fields["pieces"]
        return table.counting[total] == role and any(things > size for things, size in _pairs(table, total, index))
    if role in ("quantity", "contents", "numbers", "labels") or (role == "pieces" and "quantity" in count.fields):
        return role != "labels" or not _weighs_each(table)
    # A column that exceeds "Qty" on every line is neither its packages nor its pack size.
    others = (_pairs(table, index, other) for other in table.counters("quantity"))
    return not any(all(own >= things for own, things in pairs) for pairs in others if pairs)


def _weighs_each(table: Table) -> bool:
    """That is said where a line has several packages."""
    return any(table.meanings[index].has("each", "unit") for index in table.weighing)


def _pairs(table: Table, first: int, second: int) -> list[tuple[int, int]]:
    ones, others = (by_row(partial(table.whole, place=index), table.block.rows)[0] for index in (first, second))
    return [(one, other) for row, one in ones.items() if one and (other := others.get(row))]


def _sized(table: Table) -> Heading:
    return table.meaning("sizes" if "sizes" in table.fields else "height")


def _has_footprint(count: Count, least: int) -> bool:
    return any(length * width >= least for length, width, _ in count.sizes.values())


def _fits_the_sizes(count: Count, rivals: list[Count]) -> bool:
    """Whether the sizes can be those of what is counted, where the list also counts what it holds or stands on."""
    sized = _sized(count.table)
    if sized.has("carton", "pallet", "carrier") and any(rival.level == Level.of(sized) for rival in rivals):
        return count.level == Level.of(sized)
    if not count.table.units_seen["length"]:
        return True
    if count.meaning.has("pallet"):
        return _has_footprint(count, _QUARTER_PALLET)
    for holder in (rival for rival in rivals if count.level < rival.level == Level.CARRIER):
        for row, (x, y, z) in count.sizes.items():
            own, holders = count.lots.counts.get(row, 0), holder.lots.counts.get(row, 0)
            if x * y >= _HALF_PALLET and own > holders > 0 and own * x * y * z > holders * _MOST_ON_A_PALLET:
                return False
    return True


def _doubt(count: Count) -> str:
    table, index = count.table, count.column
    coded = [i for i in table.counters("labels") if PLURAL.search(table.headers[i].lower())]
    if coded and not table.counters("packages", "quantity"):
        return f"{table.label(coded[0])} may say how many packages there are, but holds no plain numbers."
    if index is None:
        names = table.samples[table.fields["name"]] if "name" in table.fields else []
        counted = next(filter(_COUNT_IN_NAME.search, names), None)
        return f"The name {counted!r:.60} seems to hold a quantity." if counted else ""
    if _is_of_another_package(count, index):
        return f"{table.label(index)} may count another kind of package than the sizes describe."
    if "quantity" not in count.fields or set(count.lots.counts.values()) == {1}:
        return ""
    if not table.samples[index]:
        return f"{table.label(index)} is empty."
    units = counting_units(table, index) | set(re.findall(r"(?<=[(\[])[^)\]]*|(?<=\bin )\w+$", table.headers[index]))
    words = (figure(cell) for cell in {row.cell(index) for row in count.lots.counts} if not is_number(cell))
    if strange := {unit for unit in units if spaced(unit) in CELL_WORDS["measures"]} | {w.suffix for w in words if w}:
        return f"{table.label(index)} is in {min(strange)}, which is not known to count packages."
    return f"It is not clear whether {table.label(index)} counts packages." if _may_be_contents(table, index) else ""


def _is_of_another_package(count: Count, index: int) -> bool:
    table, sized, meaning = count.table, _sized(count.table), count.meaning
    if meaning.has("package") and sized.has("pallet") > sized.has("carton"):
        return count.level != Level.CARRIER
    if meaning.has("carton", "pallet") and sized.has("carton"):
        return Level.of(sized) != count.level
    if meaning.has("pallet"):
        return len(table.counting) > 1 and not _has_footprint(count, _HALF_PALLET)
    header = table.headers[index]
    counted = [header, *counting_units(table, index)] if "quantity" in count.fields else re.split("/| per ", header)[1:]
    return names_a_small_pack(table, " ".join(counted)) and any(one.has("carton", "outer") for one in table.meanings)


def _may_be_contents(table: Table, index: int) -> bool:
    role, meaning, sized = table.counting[index], table.meanings[index], _sized(table)
    if role == "either":
        return meaning.has("piece", "unit", "each", "outer") or bool(meaning.unknown and not meaning.has("count"))
    if role in ("packages", "unexplained"):
        return role == "unexplained"
    others = {i: cells[:20] for i, cells in enumerate(table.samples) if cells and i != index}
    spare = others.keys() - {*table.weighing, *table.fields.values()}
    # In freight a piece is a package, but beside a carton's figures it is what is inside. So may be what is ordered.
    of_cartons = sized.has("carton", "pallet") or any(table.meanings[i].has("carton") for i in table.weighing)
    goods = role == "pieces" or meaning.has("ordered", "other") or sized.has("outer")
    goods |= any(_may_describe_goods(table.meanings[i], others[i]) for i in spare)
    noted = any(_is_packing_note(cell) for cells in others.values() for cell in cells)
    return (of_cartons and goods) or noted or bool(table.counters("contents"))


def _may_describe_goods(meaning: Heading, cells: list[str]) -> bool:
    """Further sizes may be those of the goods in a carton, and "6/24" their number in an inner and an outer."""
    return names_an_axis(meaning) or any(map(three_figures, cells)) or all(map(_PACK_SIZES.fullmatch, cells))


def _is_packing_note(cell: str) -> bool:
    """Such as "24 pcs per carton" in a name, or "packed in 10 cartons" in a remark."""
    notes = map(heading, re.findall(r"(?i)\b\d+ ?(?:[^\W\d]+ ?)?(?:/ ?|per )[^\W\d]+|\b\d+ ?[^\W\d]+s\b", cell))
    return any(said.has("package") and not (said.weight_unit or said.length_unit) for said in notes)
