"""The role of a column that counts or numbers something, as far as its own header and cells show it.

packages     how many packages there are: "Cartons"
contents     what one package holds: "Pcs/ctn"
either       one of those two, since it names a package but does not plainly count it: "Case qty", "Carton pcs"
parts        the packages that one piece comes in: "Ctns/set"
pieces       how many pieces there are: "Pcs"
quantity     how many of something: "Qty"
numbers      the packages' own numbers, or ranges of them: "Ctn no."; with `last`, in two columns
labels       what a bare "Crate" holds, if that may be the crates' numbers
unexplained  whole numbers under a header that does not say what they are
"""

import re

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
_VAGUE = {
    *("number", "name", "total", "product", "ordered", "shipped", "load", "to", "unit", "per", "size"),
    *("count", "piece", "each", "inner", "inside", "description", "outer", *PACKAGES),
}
_SHORTFALL = {"ordered", "shipped"}  # Of two headers that differ only so, the second counts.
_WHOLE = re.compile(r"[1-9]\d{0,4}([.,]0+)?( ?\D{1,12})?")


def counting_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells:
        return "quantity" if meaning.concepts == ("count",) and not meaning.unknown else None
    if role := _numbering_role(table, index):
        return role
    numeric = any(map(_is_count, cells)) if meaning.has("package", "piece") else mostly(cells, is_number)
    if meaning.has("weight", "volume", "cost", *AXES) or meaning.length_unit or not (numeric or meaning.has("count")):
        return None
    if meaning.has("ordered") and any({*one.concepts} ^ {*meaning.concepts} == _SHORTFALL for one in table.meanings):
        return None
    ordered = meaning.has("count") and meaning.only("other", "count", "piece", "unit", "each", "total", *PACKAGES)
    about_else = meaning.has("code", "stock", "layers", "max", "door", "container", "remark", "description", "inner")
    if about_else or (meaning.has("other") and not ordered):
        return _unexplained(table, index)
    return _ratio_role(table, index) or _count_role(table, index) or _unexplained(table, index)


def _numbering_role(table: Table, index: int) -> str | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not meaning.has("count", "weight", "size", "stop") and are_successive_ranges(cells):
        return "numbers"
    if not meaning.only("number", "code", "from", "to", "per", *PACKAGES) or not mostly(
        cells, re.compile(r"\d").search
    ):
        return None
    if meaning.has("from") != meaning.has("to"):
        return "numbers" if meaning.has("from") else "last"
    if not meaning.has("package") or mostly(cells, _suffix):
        return None
    spans = any(map(PACKAGE_RANGE.fullmatch, cells)) or mostly(cells, ONE_OF_SEVERAL.fullmatch)
    plural = re.match(r"(?i)\w+s\b", table.headers[index]) and all(map(is_number, cells))  # "Packages (nos)"
    if spans or meaning.has("code") or ("number" in meaning.concepts[1:] and not plural):
        return "numbers"
    singular = spaced(table.headers[index]) in CELL_WORDS["one_package"]
    if are_line_numbers(cells) and cells[0] != "10" and (singular or len(set(cells)) > 3):
        return "numbers" if singular else "labels"
    rising = len(set(cells)) > 1 and cells == sorted(cells, key=lambda cell: (len(cell), cell))
    return "labels" if (singular and rising) or not any(map(_is_count, cells)) else None


def _ratio_role(table: Table, index: int) -> str | None:
    meaning, header = table.meanings[index], table.headers[index]
    if mostly(table.samples[index], lambda cell: heading(_suffix(cell)).per & OUTERS):
        return "contents"
    if meaning.has("package") and re.search(r"(?i)/[^/]*s\W*$", header):
        # Before a plural, a slash is no "per". In "Colli / Packages" it joins two languages.
        twice = " / " in header and all(heading(part).has("package") for part in header.split("/"))
        return "packages" if twice and meaning.only("count", "per", "total", *PACKAGES) else "either"
    if is_packages_per_piece(meaning):
        return "parts"
    if meaning.per & OUTERS or (meaning.has("outer") and meaning.only("outer", "count", "piece")):
        return "contents"
    # Such as "Qty per tray", unlike "Menge / Qty".
    things = {"count", "piece", "unit"}
    return "unexplained" if meaning.has("per") and meaning.has(*things) and not meaning.per & things else None


def _count_role(table: Table, index: int) -> str | None:
    meaning, header = table.meanings[index], spaced(table.headers[index])
    if (meaning.unknown and not meaning.has("count", "piece", "package")) or meaning.has("size") or header == "piece":
        return None
    counted = [heading(unit) for unit in counting_units(table, index)]
    if counted and all(unit.has("package") and not unit.has("per") for unit in counted):
        return "packages"
    if 0 < max(map(meaning.concepts.count, ("pallet", "crate", "carrier"))) < meaning.concepts.count("package"):
        return "unexplained"  # Of two kinds of package, as in "Cases on pallet", one may hold the other.
    if meaning.has("package"):
        # Only a header that says nothing else states the count. Any further word may make it that of the contents.
        plain = meaning.only("count", "number", "name", "total", "shipped", "ordered", "other", "outer", *PACKAGES)
        pack_size = set(header.split()) <= CELL_WORDS["pack_size"]
        pack_size |= meaning.has("outer") and meaning.concepts[-1] == "count"
        return "packages" if plain and not pack_size else "either"
    in_units = meaning.has("unit", "each") and meaning.only("unit", "each", "count", "total", "shipped", "ordered")
    if meaning.has("piece") or in_units or any(unit.has("piece", "each") for unit in counted):
        return "pieces"
    return "quantity" if meaning.has("count") else None


def _unexplained(table: Table, index: int) -> str | None:
    """In a list that speaks of cartons, small numbers under any header may be a pack size."""
    meaning, cells = table.meanings[index], table.samples[index]
    small = any(one.has("carton") for one in table.meanings) and all(len(cell) < 4 for cell in cells)
    vague = small or set(meaning.concepts) <= _VAGUE or meaning.has("count", "piece", "unit")
    numbers = [cell for cell in cells if is_number(cell) and cell != "0"]
    whole = numbers and all(map(_WHOLE.fullmatch, numbers))
    running = are_line_numbers(cells) or cells == ["1", "2"] or set(cells) == {"1"}
    return "unexplained" if vague and whole and not running else None


def counting_units(table: Table, index: int) -> set[str]:
    """What a column's numbers are said to count, in their own cells or in the next column."""
    units = {_suffix(cell) for cell in table.samples[index]}
    if index + 1 < len(table.headers) and table.meanings[index + 1].concepts == ("unit",):
        units |= {cell for cell in table.samples[index + 1] if not is_number(cell)}
    return units - {""}


def is_packages_per_piece(meaning: Heading) -> bool:
    """Such as "Cartons per set"."""
    return meaning.has("package") and len(meaning.per) == 2 and bool(meaning.per & {"piece", "product", "unit"})


def _is_count(cell: str) -> bool:
    """Under a header that names packages, "5 IBCs" is one, though the word is not known."""
    return is_number(cell) or bool(re.match(r"\d{1,4} ?[^\W\d]{2}", cell)) or spaced(cell) in CELL_WORDS["fill"]


def _suffix(cell: str) -> str:
    return found.suffix if (found := figure(cell)) and counts(found.suffix) else ""
