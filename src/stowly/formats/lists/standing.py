"""How many packages each line has: as the headers state it, as the list's own figures prove it, or as the user says."""

import re
from decimal import Decimal
from itertools import product

from stowly.core.amounts import figure
from stowly.formats.lists.counts import Count, forced_count, other_counts, possible_counts
from stowly.formats.lists.numbering import ONE_OF
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.roles import OF_CELLS, counting_units, role_of
from stowly.formats.lists.table import mostly
from stowly.formats.lists.words import CELL_WORDS, PACKAGES, heading, is_number, spaced

# In cubic metres. The first is 1.2 x 1.2 m, and higher than any container.
_MOST_ON_A_PALLET, _MOST_IN_A_TRAILER = 4.5, 100
# In square mm. A quarter pallet is no larger than a big carton, so only a half one is plainly a pallet.
_QUARTER_PALLET, _HALF_PALLET = 240_000, 400_000
_EXACT = Decimal("1.01")
_COUNT_IN_NAME = re.compile(r"(?i)^\d{1,4} ?(?:[x×]|pcs|off|no\.) +[^\W\d]|(?<![\d ]) \(?(?-i:[x×]) ?\d{1,4}\)?$")
_PACKING_NOTE = re.compile(r"(?i)\b\d+ ?(?:[^\W\d]+ ?)?(?:/ ?|per )[^\W\d]+|\b\d+ ?[^\W\d]+s\b")


def settle_count(none: Count) -> Count:
    """`none` counts each row as one package."""
    if forced := forced_count(none):
        return forced
    table, possible = none.table, list(possible_counts(none))
    stated = [count for count in possible if _is_stated(count)] or [none] * _all_give_one(possible)
    stated = [count for count in stated if _fits_the_sizes(count, stated)] or stated
    stated.sort(key=lambda count: len(count.packages.faults))
    if (none.body.faults or (stated and stated[0].packages.faults)) and "order" not in table.fields:
        return [*stated, none][0]  # To be refused by its cells, since no answer would mend them.
    if _agree(stated) and not all(map(_doubt, stated)):
        return stated[0]
    sound = [count for count in possible if not count.packages.faults]
    if (proved := [count for count in sound if _is_proved(count)]) and _agree(proved + stated):
        return proved[0]
    columns = " or ".join(map(table.label, table.counting))
    cause = _doubt(stated[0]) if _agree(stated) else f"It is not clear how many packages there are, going by {columns}."
    different = {tuple(count.packages.values()): count for count in reversed(stated or sound)}
    choices = {label: entries for count in reversed(different.values()) for label, entries in count.choice.items()}
    raise Unclear(cause, choices, other_counts(none))


def _agree(counts: list[Count]) -> bool:
    """The goods in a mixed package may divide in any way."""
    for first, other in product(counts[:1], counts[1:]):
        plain = (row for row, count in other.packages.items() if first.packages.get(row) != count)
        if first.lines.keys() != other.lines.keys() or not all(first.lines[row] for row in plain):
            return False
    return bool(counts)


def _all_give_one(possible: list[Count]) -> bool:
    """Whether each row is one package however it is counted. Codes under "Pallets", such as EP3, may hide a count."""
    table = possible[0].table
    named = (index for index in table.counters("labels") if not OF_CELLS["coded"](table.samples[index]))
    singular = all(spaced(table.headers[index]) in CELL_WORDS["one_package"] for index in named)
    counts = [count for count in possible if not (count.packages.faults and count.column in table.counters("labels"))]
    alike = not any(count.packages.faults for count in counts) and _agree(counts)
    return singular and alike and not table.counters("contents", "parts")


def _is_stated(count: Count) -> bool:
    table, index = count.table, count.column
    if index is None:
        return False
    role, level = table.counting[index], count.meaning.level
    counted = any(table.meanings[other].level == level for other in table.counters("packages"))
    if "package_numbers" in count.fields:
        ranges = role == "numbers" and max(count.packages.values(), default=0) > 1
        return ranges or (role == "numbers" and not counted and _numbers_each_package(count))
    if "pieces_per_package" in count.fields:
        sole = [other for other in table.counters("contents") if table.meanings[other].level == level] == [index]
        checks = table.counters("pieces") == [count.fields["pieces"]]
        return sole and (checks or not counted) and _divides_pieces(count)
    if "packages_per_piece" in count.fields:
        return role == "parts" and not counted
    if role == "either" and table.counters("contents") and table.counters("pieces") and not counted:
        return True  # Beside the pack size, a "Carton qty" is the cartons.
    # A gross weight includes the packaging, so "each" shows that a line under one label has several packages.
    several = any(table.meanings[i].has("gross") and table.meanings[i].has("each", "unit") for i in table.weighing)
    rivals = table.counting.keys() - {index, *table.counters("worded"), *table.counters("labels") * several}
    if count.meaning.has("ordered") and table.counters("unexplained"):
        return False  # The other may be what is shipped.
    return role == "packages" or (not rivals and role in ("either", "quantity", "pieces"))


def _divides_pieces(count: Count) -> bool:
    """Whether the column that an "X/ctn" would divide is known not to count the cartons already."""
    table, total = count.table, count.fields["pieces"]
    role, meaning, units = table.counting[total], table.meanings[total], map(heading, counting_units(table, total))
    if role == "packages" or (count.meaning.has("carton") and count.meaning.level == 2):
        return role == "packages" and meaning.level < count.meaning.level
    if not all(unit.has("piece", "each", "unit") for unit in units):
        return False
    if role == "pieces" and not meaning.unknown:
        return True
    # Round numbers of cartons are multiples too, so it takes more than that.
    things, sizes = (table.amounts(count.fields[name], count.sizes) for name in ("pieces", "pieces_per_package"))
    exact = [row for row, size in sizes.items() if int(things.get(row, 0)) % int(size) == 0]
    room = sum(count.volume(row, int(things.get(row, 0))) for row in exact)
    return len(exact) == len(count.sizes) > 1 and room > _MOST_IN_A_TRAILER


def _numbers_each_package(count: Count) -> bool:
    """Whether any count beside a package's own number is shown to be of what it holds."""
    table, numbers = count.table, [count.numbers[row] for row in count.packages]
    if not table.counters("packages", "either", "quantity", "pieces"):
        return True
    resized = len({(count.numbers[row], count.body.sections.get(row)) for row in count.packages}) < len(numbers)
    weighs_each = any(table.meanings[index].has("each", "unit") for index in table.weighing)
    if resized or table.counters("either") or (weighs_each and not table.counters("packages")):
        return False
    if mostly(numbers, ONE_OF.fullmatch):
        # "1/2" and "2/2" may also be the parts of each of ten beds.
        one_series = all(re.search(rf"\D0*{len(numbers)}$", number) for number in numbers)
        return one_series and all(len(table.distinct[i]) > 1 for i in table.counters("quantity", "pieces"))
    return bool(count.meaning.level or table.says("inside") or any(count.lines.values())) or not table.counters(
        "quantity"
    )


def _is_proved(count: Count) -> bool:
    """By the lines' volumes, or by one package's weight beside the line's. Counts of one would prove nothing."""
    table, packages = count.table, count.packages
    if any(packages[row] > 1 for row in count.stated_volumes):
        return all(count.has_volume(row, packages[row], _EXACT) for row in count.stated_volumes)
    bases = {index: role_of(table, index, "bases")[0] for index in table.weighing}
    singles = [table.amounts(i, packages) for i in bases if bases[i] == "weight" and table.meanings[i].has("package")]
    wholes = [table.amounts(index, packages) for index in bases if "total_weight" in bases[index]]
    multiplied = (
        all(row in one and 1 / _EXACT <= one[row] * packages[row] / whole[row] <= _EXACT for row in whole)
        for one, whole in product(singles, wholes)
        if any(packages[row] > 1 for row in whole)
    )
    return any(multiplied) and not _is_of_another_package(count)


def _covers(count: Count, area: int) -> bool:
    return not count.table.units_seen["length"] or any(x * y >= area for x, y, _ in count.sizes.values())


def _fits_the_sizes(count: Count, rivals: list[Count]) -> bool:
    """Whether the sizes can be those of what is counted, where the list counts both cartons and their pallets."""
    if count.meaning.has("pallet", "carrier"):
        return not count.meaning.has("pallet") or (
            _covers(count, _QUARTER_PALLET) and not count.table.sized.has("carton")
        )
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
    if _is_shipment_total(count):
        return f"{table.label(index)} may be the number of packages in all, with a row for each of them."
    labelled = [count.by(package_numbers=other) for other in table.counters("labels")]
    too_large = not count.meaning.has("pallet", "carrier") and not _fits_the_sizes(count, labelled)
    if too_large or _is_of_another_package(count) or _may_be_contents(count, index):
        return f"It is not clear whether {table.label(index)} counts the packages that the sizes describe."
    return ""


def _is_shipment_total(count: Count) -> bool:
    """As in 1 of 3, 2 of 3, 3 of 3: each count stands on just so many rows, which another column numbers."""
    counts, numbers = list(count.packages.values()), list[str]()
    while len(numbers) < len(counts) and 0 < (total := counts[len(numbers)]) <= len(counts):
        if counts[len(numbers) : len(numbers) + total] != [total] * total:
            return False
        numbers += map(str, range(1, total + 1))
    others = set(range(len(count.table.headers))) - {count.table.at(field) for field in ("stop", "rank", "priority")}
    columns = ([row.cell(index).lstrip("0") for row in count.packages] for index in others)
    return len(numbers) == len(counts) and max(counts, default=0) > 1 and numbers in columns


def _is_of_another_package(count: Count) -> bool:
    table, sized, meaning, index = count.table, count.table.sized, count.meaning, count.column or 0
    if (meaning.has("package") and sized.has("pallet")) or (meaning.has("carton", "pallet") and sized.has("carton")):
        return sized.level != meaning.level
    if meaning.has("pallet"):
        return len(table.counting) > 1 and not _covers(count, _HALF_PALLET)
    # Rolls and bags may be in cartons, and so may the boxes beside "Boxes/ctn".
    words = spaced(" ".join([re.split("/| per ", table.headers[index])[-1], *counting_units(table, index)])).split()
    contents = (table.meanings[other] for other in table.counters("contents"))
    nested = any(one.concepts.count("package") > 1 and not one.level for one in contents)
    small = nested or not CELL_WORDS["small_packs"].isdisjoint(words)
    return small and not meaning.has("carton") and table.says("carton", "outer")


def _may_be_contents(count: Count, index: int) -> bool:
    table = count.table
    if "quantity" not in count.fields or set(count.packages.values()) == {1}:
        return False
    units = counting_units(table, index) | set(re.findall(r"(?<=[(\[])[^)\]]*|(?<=\bin )\w+$", table.headers[index]))
    strange = any(figure(cell) and not is_number(cell) for cell in {row.cell(index) for row in count.packages})
    if strange or any(spaced(unit) in CELL_WORDS["measures"] for unit in units):
        return True
    if table.counting[index] in ("packages", "either"):
        return table.counting[index] == "either" and not count.meaning.only("count", "per", *PACKAGES)
    # In freight a piece is a package, but beside a carton's figures any count may be of what is inside.
    of_cartons = table.sized.has("carton", "pallet") or any(table.meanings[i].has("carton") for i in table.weighing)
    texts = (cell for other, cells in enumerate(table.samples) if other != index for cell in cells[:20])
    notes = (heading(note) for text in texts for note in _PACKING_NOTE.findall(text))
    return of_cartons or any(said.has("package") and not (said.weight_unit or said.length_unit) for said in notes)
