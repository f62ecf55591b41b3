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
OUTERS = {"package", "outer"}
_VAGUE = {"number", "name", "total", "product", "ordered", "shipped", "load", "to", "unit", "per", "size"}
_SHORTFALL = {"ordered", "shipped"}  # Of two headers that differ only so, the second counts.
_OF_A_PACK = {"count", "piece", "each", "inner", "inside", "description", "outer", *PACKAGES}
_DIGIT = re.compile(r"\d")
_WHOLE = re.compile(r"[1-9]\d{0,4}([.,]0+)?( ?\D{1,12})?")


def counting_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells:
        return "quantity" if meaning.concepts == ("count",) and not meaning.unknown else None
    if role := _numbering_role(table, index):
        return role
    numeric = any(map(_is_count, cells)) if meaning.has("package") else mostly(cells, is_number)
    if meaning.has("weight", "volume", "cost", *AXES) or meaning.length_unit or not (numeric or meaning.has("count")):
        return None
    if meaning.has("ordered") and any({*one.concepts} ^ {*meaning.concepts} == _SHORTFALL for one in table.meanings):
        return None
    ordered = meaning.has("count") and meaning.only("other", "count", "piece", "unit", "total", *PACKAGES)
    about_else = meaning.has("code", "stock", "layers", "max", "door", "container", "remark", "description", "inner")
    if about_else or (meaning.has("other") and not ordered):
        return "unexplained" if _is_per_something(meaning) else _unexplained(table, index)
    return _ratio_role(table, index) or _count_role(table, index)


def _numbering_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not meaning.has("count", "weight", "size", "stop") and are_successive_ranges(cells):
        return "numbers"
    if not meaning.only("number", "code", "from", "to", "per", *PACKAGES) or not mostly(cells, _DIGIT.search):
        return None
    if meaning.has("from") != meaning.has("to"):
        return "numbers" if meaning.has("from") else "last"
    if not meaning.has("package") or mostly(cells, lambda cell: is_number(cell) and _suffix(cell)):
        return None
    spans = any(map(PACKAGE_RANGE.fullmatch, cells)) or mostly(cells, ONE_OF_SEVERAL.fullmatch)
    plural = re.match(r"(?i)\w+s\b", table.headers[index]) and all(map(is_number, cells))  # "Packages (nos)"
    if spans or meaning.has("code") or (meaning.has("number") and meaning.concepts[0] != "number" and not plural):
        return "numbers"
    if _is_singular(table, index) and are_line_numbers(cells) and cells[0] != "10":
        return "numbers"
    return None if any(map(_is_count, cells)) else "labels"


def _ratio_role(table: Table, index: int) -> str | None:
    meaning, header = table.meanings[index], table.headers[index].lower()
    if mostly(table.samples[index], lambda cell: heading(_suffix(cell)).per & OUTERS):
        return "contents"
    if re.search(r"/[^/]*s\W*$", header) and meaning.has("package"):
        # Before a plural, a slash is no "per". In "Colli / Packages" it joins two languages.
        twice = " / " in header and all(heading(part).has("package") for part in header.split("/"))
        return "packages" if twice and meaning.only("count", "per", "total", *PACKAGES) else "either"
    if is_packages_per_piece(meaning):
        return "parts"
    if meaning.per & OUTERS or (meaning.has("outer") and meaning.only("outer", "count", "piece")):
        return "contents"
    return "unexplained" if _is_per_something(meaning) else None


def _count_role(table: Table, index: int) -> str | None:
    meaning = table.meanings[index]
    unknown = meaning.unknown and not meaning.has("count", "piece", "package")
    if unknown or meaning.has("size") or spaced(table.headers[index]) == "piece":
        return _unexplained(table, index)
    counted = [heading(unit) for unit in counting_units(table, index)]
    if counted and all(unit.has("package") and not unit.has("per") for unit in counted):
        return "packages"
    if 0 < max(map(meaning.concepts.count, ("pallet", "crate", "carrier"))) < meaning.concepts.count("package"):
        return "unexplained"  # Of two kinds of package, as in "Cases on pallet", one may hold the other.
    if meaning.has("package"):
        # Only a header that says nothing else states the count. Any further word may make it that of the contents.
        plain = meaning.only("count", "number", "name", "total", "shipped", "ordered", "other", "outer", *PACKAGES)
        pack_size = set(spaced(table.headers[index]).split()) <= CELL_WORDS["pack_size"]
        pack_size |= meaning.has("outer") and meaning.concepts[-1] == "count"
        return "packages" if plain and not pack_size else "either"
    in_units = meaning.has("unit", "each") and meaning.only("unit", "each", "count", "total", "shipped", "ordered")
    if meaning.has("piece") or in_units or any(unit.has("piece", "each") for unit in counted):
        return "pieces"
    return "quantity" if meaning.has("count") else _unexplained(table, index)


def _unexplained(table: Table, index: int) -> str | None:
    """In a list that speaks of cartons, small numbers under any header may be a pack size."""
    meaning, cells = table.meanings[index], table.samples[index]
    small = any(one.has("carton") for one in table.meanings) and all(len(cell) < 4 for cell in cells)
    vague = small or set(meaning.concepts) <= _VAGUE | _OF_A_PACK
    numbers = [cell for cell in cells if is_number(cell) and cell != "0"]
    whole = numbers and all(map(_WHOLE.fullmatch, numbers))
    running = are_line_numbers(cells) or cells == ["1", "2"]
    return "unexplained" if vague and whole and not running and set(cells) != {"1"} else None


def counting_units(table: Table, index: int) -> set[str]:
    """What a column's numbers are said to count, in their own cells or in the next column."""
    units = {_suffix(cell) for cell in table.samples[index]}
    if index + 1 < len(table.headers) and table.meanings[index + 1].concepts == ("unit",):
        units |= {cell for cell in table.samples[index + 1] if not is_number(cell)}
    return units - {""}


def names_a_small_pack(table: Table, text: str) -> bool:
    """Rolls and bags may be in cartons, and so may the boxes beside "Boxes/ctn"."""
    firsts = (word for other in table.counters("contents") for word in spaced(table.headers[other]).split()[:1])
    small = {word.rstrip("es") for word in firsts if word[-1] == "s" and heading(word).has("package")}
    named = any(word in CELL_WORDS["small_packs"] or word.rstrip("es") in small for word in spaced(text).split())
    return named and not heading(text).has("carton")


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


def _is_per_something(meaning: Heading) -> bool:
    """Such as "Qty per tray", unlike "Menge / Qty"."""
    return meaning.has("per") and meaning.has("count", "piece", "unit") and not meaning.per & {"count", "piece", "unit"}


def _is_singular(table: Table, index: int) -> bool:
    return spaced(table.headers[index]) in CELL_WORDS["one_package"]


def _is_count(cell: str) -> bool:
    """Under a header that names packages, "5 IBCs" is one, though the word is not known."""
    return is_number(cell) or bool(re.match(r"\d{1,4} ?[^\W\d]{2}", cell))


def _suffix(cell: str) -> str:
    return found.suffix if (found := figure(cell)) and counts(found.suffix) else ""
