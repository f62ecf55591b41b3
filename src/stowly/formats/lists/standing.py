"""How many packages each line has: as the headers state it, or else as the user says."""

import re

from stowly.core.amounts import figure
from stowly.formats.lists.counts import Count, forced_count, level, other_counts, possible_counts
from stowly.formats.lists.numbering import ONE_OF_SEVERAL, PACKAGE_RANGE
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.roles import counting_units
from stowly.formats.lists.table import mostly
from stowly.formats.lists.words import CELL_WORDS, PACKAGES, heading, is_number, spaced

# In cubic metres. The first is 1.2 x 1.2 m, and higher than any container.
_MOST_ON_A_PALLET, _MOST_IN_A_TRAILER = 4.5, 100
# In square mm. A quarter pallet is no larger than a big carton, so only a half one is plainly a pallet.
_QUARTER_PALLET, _HALF_PALLET = 240_000, 400_000
_COUNT_IN_NAME = re.compile(r"(?i)^\d{1,4} ?(?:[x×]|pcs|off|no\.) +[^\W\d]|(?<![\d ]) \(?(?-i:[x×]) ?\d{1,4}\)?$")
_PACKING_NOTE = re.compile(r"(?i)\b\d+ ?(?:[^\W\d]+ ?)?(?:/ ?|per )[^\W\d]+|\b\d+ ?[^\W\d]+s\b")


def settle_count(none: Count) -> Count:
    """`none` counts each row as one package."""
    if forced := forced_count(none):
        return forced
    stated = [count for count in possible_counts(none) if _is_stated(count)]
    if not stated and _all_give_one(none):
        stated = [none]
    if any("pieces_per_package" in count.fields and not count.level for count in stated):
        # Beside the pack size, a "Carton qty" is the cartons a second time.
        stated += [none.by(quantity=index) for index in none.table.counters("either")]
    stated = [count for count in stated if _fits_the_sizes(count, stated)] or stated
    stated.sort(key=lambda count: len(count.faults))
    if (none.body.faults or (stated and stated[0].faults)) and "order" not in none.table.fields:
        return [*stated, none][0]  # To be refused by its cells, since no answer would mend them.
    if not stated or any(_differ(stated[0], other) for other in stated[1:]):
        columns = " or ".join(map(none.table.label, none.table.counting))
        cause = f"It is not clear how many packages there are, going by {columns}."
    elif all(map(_doubt, stated)):
        cause = _doubt(stated[0])
    else:
        return stated[0]
    offered = stated or [count for count in possible_counts(none) if not count.faults]
    raise Unclear(cause, {count.label: count.entries for count in offered}, other_counts(none))


def _differ(first: Count, second: Count) -> bool:
    """The goods in a mixed package may divide in any way."""
    if first.lines.keys() != second.lines.keys():
        return True
    return any(first.packages.get(row) != count for row, count in second.packages.items() if not first.lines[row])


def _all_give_one(none: Count) -> bool:
    """Whether each row is one package however it is counted. Codes under "Pallets", such as EP3, may hide a count."""
    table = none.table
    singular = all(spaced(table.headers[index]) in CELL_WORDS["one_package"] for index in table.counters("labels"))
    counts = [
        count for count in possible_counts(none) if not (count.faults and count.column in table.counters("labels"))
    ]
    alike = not any(count.faults or _differ(none, count) for count in counts)
    return singular and alike and not table.counters("contents", "parts")


def _is_stated(count: Count) -> bool:
    table, index = count.table, count.column
    if index is None:
        return False
    role = table.counting[index]
    counted = role != "packages" and any(level(table.meanings[i]) == count.level for i in table.counters("packages"))
    if "package_numbers" in count.fields:
        ranges = max(count.packages.values(), default=0) > 1
        starts = [span.string[: span.end(1)] for span in map(PACKAGE_RANGE.fullmatch, table.distinct[index]) if span]
        serials = len(starts) > 1 == len(set(starts))  # 24-101 and 24-102 are no ranges.
        return role == "numbers" and not serials and (ranges or (not counted and _numbers_each_package(count)))
    if "pieces_per_package" in count.fields:
        sole = [other for other in table.counters("contents") if level(table.meanings[other]) == count.level] == [index]
        checks = table.counters("pieces") == [count.fields["pieces"]]
        return sole and (checks or not counted) and _divides_pieces(count)
    if "packages_per_piece" in count.fields:
        return role == "parts" and not counted
    # A gross weight includes the packaging, so "each" shows that a line under one label has several packages.
    several = any(table.meanings[i].has("gross") and table.meanings[i].has("each", "unit") for i in table.weighing)
    rivals = table.counting.keys() - {index, *table.counters("labels") * several}
    return role == "packages" or (not rivals and role in ("either", "quantity", "pieces"))


def _divides_pieces(count: Count) -> bool:
    """Whether the column that an "X/ctn" would divide is known not to count the cartons already."""
    table, total = count.table, count.fields["pieces"]
    meaning, units = table.meanings[total], map(heading, counting_units(table, total))
    if table.counting[total] == "packages" or (count.meaning.has("carton") and count.level):
        return table.counting[total] == "packages" and level(meaning) < count.level
    if not all(unit.has("piece", "each", "unit") for unit in units):
        return False
    if table.counting[total] == "pieces" and not meaning.unknown:
        return True
    # Round numbers of cartons are multiples too, so it takes more than that.
    things, sizes = (table.amounts(count.fields[name], count.sizes) for name in ("pieces", "pieces_per_package"))
    exact = [row for row, size in sizes.items() if int(things.get(row, 0)) % int(size) == 0]
    room = sum(count.volume(row, int(things.get(row, 0))) for row in exact)
    return len(exact) == len(count.sizes) > 1 and (meaning.has("ordered", "other") or room > _MOST_IN_A_TRAILER)


def _numbers_each_package(count: Count) -> bool:
    """Whether any count beside a package's own number is shown to be of what it holds."""
    table, numbers = count.table, list(map(count.numbers, count.packages))
    if not table.counters("packages", "either", "quantity", "pieces"):
        return True
    resized = len({(count.numbers(row), count.body.sections.get(row)) for row in count.packages}) < len(numbers)
    weighs_each = any(table.meanings[index].has("each", "unit") for index in table.weighing)
    if resized or table.counters("either") or (weighs_each and not table.counters("packages")):
        return False
    if mostly(numbers, ONE_OF_SEVERAL.fullmatch):
        # "1/2" and "2/2" may also be the parts of each of ten beds.
        one_series = all(re.search(rf"\D0*{len(numbers)}$", number) for number in numbers)
        return one_series and all(len(table.distinct[i]) > 1 for i in table.counters("quantity", "pieces"))
    holds = any(one.has("inside") for one in table.meanings) or any(count.lines.values())
    return bool(count.level or holds or not table.counters("quantity"))


def _covers(count: Count, area: int) -> bool:
    return not count.table.units_seen["length"] or any(x * y >= area for x, y, _ in count.sizes.values())


def _fits_the_sizes(count: Count, rivals: list[Count]) -> bool:
    """Whether the sizes can be those of what is counted, where the list counts both cartons and their pallets."""
    if count.meaning.has("pallet", "carrier"):
        return not count.meaning.has("pallet") or (_covers(count, _QUARTER_PALLET) and not count.sized.has("carton"))
    for holder in (rival for rival in rivals if rival.meaning.has("pallet", "carrier")):
        for row, (x, y, _) in count.sizes.items():
            own, holders = count.packages.get(row, 0), holder.packages.get(row, 0)
            if x * y >= _HALF_PALLET and own > holders > 0 and count.volume(row, own) / holders > _MOST_ON_A_PALLET:
                return False
    return True


def _doubt(count: Count) -> str:
    table, index = count.table, count.column
    if index is None:
        names = table.samples[table.fields["name"]] if "name" in table.fields else []
        counted = next(filter(_COUNT_IN_NAME.search, names), None)
        return f"The name {counted!r:.60} seems to hold a quantity." if counted else ""
    if _is_of_another_package(count, index) or _may_be_contents(count, index):
        return f"It is not clear whether {table.label(index)} counts the packages that the sizes describe."
    return ""


def _is_of_another_package(count: Count, index: int) -> bool:
    table, sized, meaning = count.table, count.sized, count.meaning
    if (meaning.has("package") and sized.has("pallet")) or (meaning.has("carton", "pallet") and sized.has("carton")):
        return level(sized) != count.level
    if meaning.has("pallet"):
        return len(table.counting) > 1 and not _covers(count, _HALF_PALLET)
    # Rolls and bags may be in cartons, and so may the boxes beside "Boxes/ctn".
    words = spaced(" ".join([re.split("/| per ", table.headers[index])[-1], *counting_units(table, index)])).split()
    contents = (table.meanings[other] for other in table.counters("contents"))
    nested = any(one.concepts.count("package") > 1 and not level(one) for one in contents)
    small = nested or not CELL_WORDS["small_packs"].isdisjoint(words)
    return small and not meaning.has("carton") and any(one.has("carton", "outer") for one in table.meanings)


def _may_be_contents(count: Count, index: int) -> bool:
    table = count.table
    if "quantity" not in count.fields or set(count.packages.values()) == {1}:
        return False
    units = counting_units(table, index) | set(re.findall(r"(?<=[(\[])[^)\]]*|(?<=\bin )\w+$", table.headers[index]))
    strange = any(figure(row.cell(index)) and not is_number(row.cell(index)) for row in count.packages)
    if strange or any(spaced(unit) in CELL_WORDS["measures"] for unit in units):
        return True
    if table.counting[index] in ("packages", "either"):
        return table.counting[index] == "either" and not count.meaning.only("count", "per", *PACKAGES)
    # In freight a piece is a package, but beside a carton's figures any count may be of what is inside.
    of_cartons = count.sized.has("carton", "pallet") or any(table.meanings[i].has("carton") for i in table.weighing)
    texts = (cell for other, cells in enumerate(table.samples) if other != index for cell in cells[:20])
    notes = (heading(note) for text in texts for note in _PACKING_NOTE.findall(text))
    return of_cartons or any(said.has("package") and not (said.weight_unit or said.length_unit) for said in notes)
