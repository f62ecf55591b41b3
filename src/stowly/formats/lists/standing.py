"""Which ways of counting a list's headers leave open: those that they state or, failing that, all."""

import math
import re
from dataclasses import replace
from functools import partial

from stowly.core.amounts import figure
from stowly.formats.lists.counts import Count, forced_count, level, possible_counts
from stowly.formats.lists.numbering import ONE_OF_SEVERAL, PACKAGE_RANGE
from stowly.formats.lists.roles import counting_units
from stowly.formats.lists.table import Table, by_row, mostly
from stowly.formats.lists.words import CELL_WORDS, PACKAGES, Heading, heading, is_number, spaced

# In cubic mm. The first is 1.2 x 1.2 m, and higher than any container.
_MOST_ON_A_PALLET, _MOST_IN_A_TRAILER = 4.5e9, 100e9
# In square mm. A quarter pallet is no larger than a big carton, so only a half one is plainly a pallet.
_QUARTER_PALLET, _HALF_PALLET = 240_000, 400_000
_COUNT_IN_NAME = re.compile(r"(?i)^\d{1,4} ?(?:[x×]|pcs|off|no\.) +[^\W\d]|(?<![\d ]) \(?(?-i:[x×]) ?\d{1,4}\)?$")
_PACKING_NOTE = re.compile(r"(?i)\b\d+ ?(?:[^\W\d]+ ?)?(?:/ ?|per )[^\W\d]+|\b\d+ ?[^\W\d]+s\b")


def open_counts(none: Count) -> list[Count]:
    if forced := forced_count(none):
        return [forced]
    table, ways = none.table, list(possible_counts(none))
    if counts := list(filter(_is_stated, ways)):
        counts = [count for count in counts if _fits_the_sizes(count, counts)] or counts
        return [replace(count, doubt=_doubt(count)) for count in counts]
    if table.counters("quantity", "pieces", "either", "numbers"):
        ways.remove(none)
    doubt = f"It is not clear how many packages there are, going by {' or '.join(map(table.label, table.counting))}."
    return [replace(count, doubt=doubt) for count in [count for count in ways if count.packages] or ways]


def _is_stated(count: Count) -> bool:
    table, index = count.table, count.column
    if index is None:
        return not table.counting
    if "package_numbers" in count.fields:
        return _numbers_every_package(count, index)
    if "pieces_per_package" in count.fields:
        return table.counting[index] == "contents" and _divides_pieces(count, count.fields["pieces"], index)
    if "packages_per_piece" in count.fields:
        return table.counting[index] == "parts" and not table.counters("packages")
    # A gross weight includes the packaging, so "each" shows that a line under one label has several packages.
    several = any(table.meanings[i].has("gross") and table.meanings[i].has("each", "unit") for i in table.weighing)
    harmless = [*table.counters("labels") * several, *(i for i in table.counters("unexplained") if _exceeds(count, i))]
    alone = table.counting[index] not in ("unexplained", "labels") and table.counting.keys() <= {index, *harmless}
    return alone or table.counting[index] == "packages"


def _exceeds(count: Count, index: int) -> bool:
    """A column that is nowhere below the count can be neither its packages nor its pack size."""
    others = by_row(partial(count.table.whole, place=index), count.packages)[0]
    return count.column not in count.table.counters("either") and all(
        other >= count.packages[row] for row, other in others.items() if other
    )


def _divides_pieces(count: Count, total: int, each: int) -> bool:
    """Whether the column that an "X/ctn" would divide is known not to count the cartons already."""
    table, meaning = count.table, count.table.meanings[total]
    if table.counting[total] == "packages":
        return level(meaning) < level(count.meaning)
    rivals = [i for i in table.counters("packages") if level(table.meanings[i]) == level(count.meaning)]
    if rivals and (table.counting[total] != "pieces" or len(table.counters("pieces", "contents")) > 2):
        return False
    # A unit or a type beside the total may make some of its lines packages already.
    beside = [i for i, one in enumerate(table.meanings) if i == total + 1 and one.has("unit", "container")]
    if not all(
        heading(cell).has("piece", "each", "unit") or is_number(cell) for i in beside for cell in table.samples[i]
    ):
        return False
    if table.counting[total] == "pieces" and not meaning.unknown:
        return True
    # Round numbers of cartons are multiples too, so it takes more than that.
    things, sizes = (by_row(partial(table.whole, place=index), count.sizes)[0] for index in (total, each))
    exact = [row for row, size in sizes.items() if size and (things.get(row) or 0) % size == 0]
    room = sum(math.prod(count.sizes[row]) * (things.get(row) or 0) for row in exact)
    return len(exact) == len(count.sizes) > 1 and (meaning.has("ordered", "other") or room > _MOST_IN_A_TRAILER)


def _numbers_every_package(count: Count, index: int) -> bool:
    """Whether any count beside a package's own number is shown to be of what it holds."""
    table, numbers = count.table, list(map(count.numbers, count.packages))
    if table.counting[index] == "labels":
        singular = spaced(table.headers[index]) in CELL_WORDS["one_package"]
        return singular and len(table.counting) == 1 and not any(map(is_number, numbers))
    if max(count.packages.values(), default=0) > 1:
        return True
    if packages := table.counters("packages"):
        # Cartons and the pallets that hold them may both be counted, so a count only settles its own level.
        if any(level(table.meanings[other]) == level(count.meaning) for other in packages):
            return False
    elif not table.counters("either", "quantity", "pieces"):
        return True
    elif table.counters("either") or any(table.meanings[other].has("each", "unit") for other in table.weighing):
        return False
    if len({(count.numbers(row), count.body.sections.get(row)) for row in count.packages}) < len(numbers):
        return False  # One package cannot have two sizes.
    if mostly(numbers, ONE_OF_SEVERAL.fullmatch):
        # "1/2" and "2/2" may also be the parts of each of ten beds.
        one_series = all(re.search(rf"\D0*{len(numbers)}$", number) for number in numbers)
        return one_series and all(len(table.distinct[i]) > 1 for i in table.counters("quantity", "pieces"))
    named = level(count.meaning) or any(meaning.has("inside") for meaning in table.meanings)
    return bool(named or not table.counters("quantity") or any(count.lines.values()))


def _sized(table: Table) -> Heading:
    return table.meaning("sizes" if "sizes" in table.fields else "height")


def _largest_footprint(count: Count) -> float:
    return float(max((length * width for length, width, _ in count.sizes.values()), default=0))


def _fits_the_sizes(count: Count, rivals: list[Count]) -> bool:
    """Whether the sizes can be those of what is counted, where the list also counts what it holds or stands on."""
    sized = _sized(count.table)
    if sized.has("carton", "pallet", "carrier") and any(level(rival.meaning) == level(sized) for rival in rivals):
        return level(count.meaning) == level(sized)
    if count.meaning.has("pallet", "carrier") or not count.table.units_seen["length"]:
        return not count.meaning.has("pallet") or _largest_footprint(count) >= _QUARTER_PALLET
    for holder in (rival for rival in rivals if rival.meaning.has("pallet", "carrier")):
        for row, (x, y, z) in count.sizes.items():
            own, holders = count.packages.get(row, 0), holder.packages.get(row, 0)
            if x * y >= _HALF_PALLET and own > holders > 0 and own * x * y * z > holders * _MOST_ON_A_PALLET:
                return False
    return True


def _doubt(count: Count) -> str:
    table, index = count.table, count.column
    if index is None:
        names = table.samples[table.fields["name"]] if "name" in table.fields else []
        counted = next(filter(_COUNT_IN_NAME.search, names), None)
        return f"The name {counted!r:.60} seems to hold a quantity." if counted else ""
    if not table.samples[index]:
        return f"{table.label(index)} is empty."
    if _is_of_another_package(count, index):
        return f"{table.label(index)} may count another kind of package than the sizes describe."
    starts = [span.string[: span.end(1)] for span in map(PACKAGE_RANGE.fullmatch, table.distinct[index]) if span]
    if len(starts) > 1 == len(set(starts)):
        return f"The ranges under {table.label(index)} all start at one number, so each may name one package."
    if "quantity" not in count.fields or set(count.packages.values()) == {1}:
        return ""
    units = counting_units(table, index) | set(re.findall(r"(?<=[(\[])[^)\]]*|(?<=\bin )\w+$", table.headers[index]))
    words = (figure(cell) for cell in {row.cell(index) for row in count.packages} if not is_number(cell))
    if strange := {unit for unit in units if spaced(unit) in CELL_WORDS["measures"]} | {w.suffix for w in words if w}:
        return f"{table.label(index)} is in {min(strange)}, which is not known to count packages."
    return f"It is not clear whether {table.label(index)} counts packages." if _may_be_contents(table, index) else ""


def _is_of_another_package(count: Count, index: int) -> bool:
    table, sized, meaning = count.table, _sized(count.table), count.meaning
    if (meaning.has("package") and sized.has("pallet")) or (meaning.has("carton", "pallet") and sized.has("carton")):
        return level(sized) != level(meaning)
    if meaning.has("pallet"):
        return len(table.counting) > 1 and _largest_footprint(count) < _HALF_PALLET
    header = table.headers[index]
    counted = [header, *counting_units(table, index)] if "quantity" in count.fields else re.split("/| per ", header)[1:]
    return names_a_small_pack(table, " ".join(counted)) and any(one.has("carton", "outer") for one in table.meanings)


def names_a_small_pack(table: Table, text: str) -> bool:
    """Rolls and bags may be in cartons, and so may the boxes beside "Boxes/ctn"."""
    firsts = (word for other in table.counters("contents") for word in spaced(table.headers[other]).split()[:1])
    small = {word.rstrip("es") for word in firsts if word[-1] == "s" and heading(word).has("package")}
    named = any(word in CELL_WORDS["small_packs"] or word.rstrip("es") in small for word in spaced(text).split())
    return named and not heading(text).has("carton")


def _may_be_contents(table: Table, index: int) -> bool:
    role, meaning = table.counting[index], table.meanings[index]
    if role in ("packages", "either"):
        return role == "either" and not meaning.only("count", "per", *PACKAGES)
    # In freight a piece is a package, but beside a carton's figures any count may be of what is inside.
    if _sized(table).has("carton", "pallet") or any(table.meanings[i].has("carton") for i in table.weighing):
        return True
    texts = (cell for other, cells in enumerate(table.samples) if other != index for cell in cells[:20])
    notes = (heading(note) for text in texts for note in _PACKING_NOTE.findall(text))
    return any(said.has("package") and not (said.weight_unit or said.length_unit) for said in notes)
