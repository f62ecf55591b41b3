"""The role of a column that counts or numbers something, as far as its own header and cells show it.

packages     how many packages there are: "Cartons"
contents     what one package holds: "Pcs/ctn"
either       one of those two: "Case qty"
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
from stowly.formats.lists.numbering import ONE_OF_SEVERAL, PACKAGE_RANGE, are_line_numbers, are_successive_ranges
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
_WHOLE = re.compile(r"[1-9]\d{0,4}([.,]0+)?( ?\D{1,12})?")


def counting_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells:
        return "quantity" if meaning.concepts == ("count",) and not meaning.unknown else None
    if role := _numbering_role(table, index):
        return role
    about_else = meaning.has("weight", "volume", "code", "stock", "layers", "max", "cost", "door", "container", *AXES)
    ordered = meaning.has("count") and meaning.only("other", "count", "piece", "unit", "total", *PACKAGES)
    if (
        about_else
        or meaning.has("remark", "description", "inner")
        or meaning.length_unit
        or (meaning.has("other") and not ordered)
    ):
        return None
    numeric = any(map(is_number, cells)) if meaning.has("package") else mostly(cells, is_number)
    if not (numeric or meaning.has("count")):
        return None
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
    if mostly(table.samples[index], lambda cell: _is_per_package(heading(_suffix(cell)))):
        return "contents"
    if is_packages_per_piece(meaning):
        return "parts"
    if _is_per_package(meaning):
        # The slash in "Anzahl / Cartons" only joins two names.
        return "either" if re.search(r"/[^/]*s\W*$", table.headers[index].lower()) else "contents"
    return "contents" if meaning.has("outer") and meaning.only("outer", "count", "piece") else None


def _count_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    unknown = meaning.unknown and not meaning.has("count", "piece")
    if unknown or meaning.has("size") or spaced(table.headers[index]) == "piece":
        return _unexplained(meaning, cells)
    counted = [heading(unit) for unit in counting_units(table, index)]
    if counted and all(unit.has("package") and not unit.has("per") for unit in counted):
        return "packages"
    if meaning.has("package") and "per" not in meaning.concepts[meaning.concepts.index("package") :][:2]:
        words = set(spaced(table.headers[index]).split())
        return "either" if words <= CELL_WORDS["pack_size"] and not _is_singular(table, index) else "packages"
    if meaning.has("package"):
        return "packages" if meaning.concepts[-1] in PACKAGES else "unexplained"
    in_units = meaning.has("unit", "each") and meaning.only("unit", "each", "count", "total", "shipped", "ordered")
    if meaning.has("piece") or in_units or any(unit.has("piece", "each") for unit in counted):
        return "pieces"
    return "quantity" if meaning.has("count") else _unexplained(meaning, cells)


def _unexplained(meaning: Heading, cells: list[str]) -> str | None:
    vague = set(meaning.concepts) <= _VAGUE | {"count", "piece", *PACKAGES}
    whole = all(_WHOLE.fullmatch(cell) for cell in cells if is_number(cell) and cell != "0")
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
    at = meaning.concepts.index("per") if meaning.has("per") else 0
    return "package" in meaning.concepts[:at] and meaning.concepts[at + 1 :] in (("piece",), ("product",), ("unit",))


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


def _is_per_package(meaning: Heading) -> bool:
    return meaning.has("per") and bool({"package", "outer"} & set(meaning.concepts[meaning.concepts.index("per") :]))


def _is_singular(table: Table, index: int) -> bool:
    return spaced(table.headers[index]) in CELL_WORDS["one_package"]


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _suffix(cell: str) -> str:
    return found.suffix if (found := figure(cell)) and counts(found.suffix) else ""
