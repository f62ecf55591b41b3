"""The role of a column that counts or numbers something, as far as its own header and cells show it.

packages     how many packages there are: "Cartons"
contents     what one package holds: "Pcs/ctn"
either       one of those two, since it names a package but does not plainly count it: "Case qty", "Carton pcs"
parts        the packages that one piece comes in: "Ctns/set"
pieces       how many pieces there are: "Pcs"
quantity     how many of something: "Qty"
numbers      the packages' own numbers, or ranges of them: "Ctn no."; with `last`, in two columns
labels       codes under a bare "Crate", which may name packages or kinds of package
unexplained  whole numbers under a header that does not say what they are
"""

import re
from itertools import pairwise

from stowly.core.amounts import figure
from stowly.formats.lists.table import Table, mostly
from stowly.formats.lists.words import AXES, CELL_WORDS, PACKAGES, Heading, counts, heading, is_number, spaced

FORCED_ROLES = {
    "quantity": "packages",
    "pieces": "pieces",
    "pieces_per_package": "contents",
    "packages_per_piece": "parts",
    "package_numbers": "numbers",
    "last_package": "last",
}
_VAGUE = {"number", "name", "total", "product", "ordered", "shipped", "load", "to", "unit", "per", "size"}
_OF_A_PACK = {"count", "piece", "each", "inner", "inside", "description", "outer", *PACKAGES}
_WHOLE = re.compile(r"[1-9]\d{0,4}([.,]0+)?( ?\D{1,12})?")
_NUMBER = r"(?:\D{0,8}?)(\d{1,9})(?:/\d{1,9})?"
PACKAGE_RANGE = re.compile(rf"{_NUMBER} ?(?i:-+|–|—|~|～|\.\.+|to|thru|through|t/m|bis|à|a) ?{_NUMBER}")
ONE_OF_SEVERAL = re.compile(r"\d+ ?(?:/|of|von|de|di|van|sur) ?\d+")
_SEPARATOR = re.compile(r" ?[,;&+] ?")
# What a spreadsheet makes of 2-10.
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[-. ]+[^\W\d]{3}|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d\d")


def counting_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells:
        return "quantity" if meaning.concepts == ("count",) and not meaning.unknown else None
    if role := _numbering_role(table, index):
        return role
    numeric = any(map(is_number, cells)) if meaning.has("package") else mostly(cells, is_number)
    if meaning.has("weight", "volume", "cost", *AXES) or meaning.length_unit or not (numeric or meaning.has("count")):
        return None
    if meaning.has("ordered") and any(
        set(one.concepts) ^ set(meaning.concepts) == {"ordered", "shipped"} for one in table.meanings
    ):
        return None
    ordered = meaning.has("count") and meaning.only("other", "count", "piece", "unit", "total", *PACKAGES)
    about_else = meaning.has("code", "stock", "layers", "max", "door", "container", "remark", "description", "inner")
    if about_else or (meaning.has("other") and not ordered):
        return "unexplained" if _is_per_something(meaning) else _unexplained(meaning, cells)
    return _ratio_role(table, index) or _count_role(table, index)


def _numbering_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not meaning.has("count", "weight", "size", "stop") and are_successive_ranges(cells):
        return "numbers"
    if not meaning.only("number", "code", "from", "to", "per", *PACKAGES) or not mostly(cells, _has_digit):
        return None
    if meaning.has("from") != meaning.has("to"):
        return "numbers" if meaning.has("from") else "last"
    if not meaning.has("package") or mostly(cells, lambda cell: is_number(cell) and _suffix(cell)):
        return None
    spans = any(map(PACKAGE_RANGE.fullmatch, cells)) or mostly(cells, ONE_OF_SEVERAL.fullmatch)
    if spans or meaning.has("code") or (meaning.has("number") and meaning.concepts[0] != "number"):
        return "numbers"
    if _is_singular(table, index) and are_line_numbers(cells) and cells[0] != "10":
        return "numbers"
    return None if any(map(is_number, cells)) else "labels"


def _ratio_role(table: Table, index: int) -> str | None:
    meaning = table.meanings[index]
    if mostly(table.samples[index], lambda cell: is_per_package(heading(_suffix(cell)))):
        return "contents"
    if is_packages_per_piece(meaning):
        return "parts"
    if is_per_package(meaning):
        # The slash in "Anzahl / Cartons" only joins two names.
        return "either" if re.search(r"/[^/]*s\W*$", table.headers[index].lower()) else "contents"
    if _is_per_something(meaning):
        return "unexplained"
    return "contents" if meaning.has("outer") and meaning.only("outer", "count", "piece") else None


def _count_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    unknown = meaning.unknown and not meaning.has("count", "piece", "package")
    if unknown or meaning.has("size") or spaced(table.headers[index]) == "piece":
        return _unexplained(meaning, cells)
    counted = [heading(unit) for unit in counting_units(table, index)]
    if counted and all(unit.has("package") and not unit.has("per") for unit in counted):
        return "packages"
    if meaning.has("package"):
        # Only a header that says nothing else states the count. Any further word may make it that of the contents.
        plain = meaning.only("count", "number", "name", "total", "shipped", "ordered", "other", "outer", *PACKAGES)
        pack_size = set(spaced(table.headers[index]).split()) <= CELL_WORDS["pack_size"]
        return "packages" if plain and not pack_size else "either"
    in_units = meaning.has("unit", "each") and meaning.only("unit", "each", "count", "total", "shipped", "ordered")
    if meaning.has("piece") or in_units or any(unit.has("piece", "each") for unit in counted):
        return "pieces"
    return "quantity" if meaning.has("count") else _unexplained(meaning, cells)


def _unexplained(meaning: Heading, cells: list[str]) -> str | None:
    vague = set(meaning.concepts) <= _VAGUE | _OF_A_PACK
    whole = any(map(is_number, cells)) and all(
        _WHOLE.fullmatch(cell) for cell in cells if is_number(cell) and cell != "0"
    )
    running = are_line_numbers(cells) or cells == ["1", "2"]
    return "unexplained" if vague and whole and not running and set(cells) != {"1"} else None


def counting_units(table: Table, index: int) -> set[str]:
    """What a column's numbers are said to count, in their own cells or in the next column."""
    units = {_suffix(cell) for cell in table.samples[index]}
    if index + 1 < len(table.headers) and table.meanings[index + 1].concepts == ("unit",):
        units |= {cell for cell in table.samples[index + 1] if not is_number(cell)}
    return units - {""}


def is_packages_per_piece(meaning: Heading) -> bool:
    """Such as "Cartons per set"."""
    return meaning.has("package") and len(meaning.per) == 2 and bool(meaning.per & {"piece", "product", "unit"})


def may_be_numbers(table: Table, index: int) -> bool:
    """Under "Box", 1, 2 or 101, 107 may be the boxes' numbers rather than how many there are."""
    cells = table.samples[index]
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20]
    if len(numbers) < len(cells) or len(set(numbers)) < 2 or table.meanings[index].has("count", "total"):
        return False
    steps = {after - before for before, after in pairwise(numbers)}
    if _is_singular(table, index):
        return steps <= {0, 1} or (min(steps) >= 0 and numbers[0] > 100)
    return steps <= {0, 1} and len(set(numbers)) > 3


def is_per_package(meaning: Heading) -> bool:
    return bool(meaning.per & {"package", "outer"})


def _is_per_something(meaning: Heading) -> bool:
    """Such as "Qty per tray", unlike "Menge / Qty"."""
    return meaning.has("per") and meaning.has("count", "piece", "unit") and not meaning.per & {"count", "piece", "unit"}


def _is_singular(table: Table, index: int) -> bool:
    return spaced(table.headers[index]) in CELL_WORDS["one_package"]


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _suffix(cell: str) -> str:
    return found.suffix if (found := figure(cell)) and counts(found.suffix) else ""


def numbered_count(text: str) -> int | None:
    """Of such as "1-10, 21-25", or None if that is no way to number packages."""
    count = 0
    for part in _SEPARATOR.split(text):
        first, last = map(int, span.groups()) if (span := PACKAGE_RANGE.fullmatch(part)) else (1, 1)
        if not part or last < first or _DATE.fullmatch(part):
            return None
        count += last - first + 1
    return count


def are_successive_ranges(cells: list[str]) -> bool:
    """Such as 1-4, 5, 6-10, which number packages under any header."""
    spans = []
    for cell in cells:
        if not (span := re.fullmatch(r"(\d{1,9})(?: ?[-–~] ?(\d{1,9}))?", cell)):
            return False
        spans.append((int(span[1]), int(span[2] or span[1])))
    follow = all(after[0] == before[1] + 1 for before, after in pairwise([(0, 0), *spans]))
    return follow and len(spans) > 1 and any(last > first for first, last in spans)


def are_line_numbers(cells: list[str]) -> bool:
    """1, 2, 3 or 10, 20, 30. Each may stand on several rows, and they may start again under a heading."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(numbers) < len(cells) or len(set(numbers)) < 3:
        return False
    step = 10 if numbers[0] == 10 else 1
    return all(after - before in (0, step) or after == step for before, after in pairwise(numbers))


def are_serials(cells: list[str]) -> bool:
    """24-101 and 24-102 name two packages: ranges would not start at the same number."""
    texts = set(cells)
    starts = [text[: span.end(1)] for text in texts if (span := PACKAGE_RANGE.fullmatch(text))]
    return len(starts) == len(texts) > 1 and len(set(starts)) == 1
