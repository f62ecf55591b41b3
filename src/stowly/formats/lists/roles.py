"""What a column's own header and cells say that it holds: the facts that the rules in columns.toml go by."""

import re
from collections.abc import Callable
from functools import lru_cache

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.formats.lists import numbering
from stowly.formats.lists.options import COLUMNS
from stowly.formats.lists.remarks import TRAITS, instructions, rotation_mark, says, sift, yes_or_no
from stowly.formats.lists.table import Claim, Table, basis_words, mostly
from stowly.formats.lists.words import CELL_WORDS, counts, heading, is_number, spaced, weighed_together

_WHOLE = re.compile(r"\d{1,5}([.,]0+)?( ?\D{1,12})?")
_WORDED = re.compile(r"\d{1,4} ?[^\W\d]{2}")
_SERIAL_CODE = re.compile(r"[\w/-]*\d{5}")
_JOINED = re.compile(r"[+&]|\b(?:and|und|et|packing|packaging|verpackung)\b")


def role_of(table: Table, index: int, rules: str = "roles") -> Claim:
    """By the first rule that fits. An earlier rule makes a stronger claim."""
    meaning, facts = table.meanings[index], _header_facts(table.headers[index])
    said = {*meaning.concepts, *["unknown"] * meaning.unknown}

    def holds(fact: str) -> bool:
        if fact.startswith("!"):
            return not holds(fact[1:])
        if fact in OF_CELLS:
            return bool(OF_CELLS[fact](table.samples[index]))
        return bool(OF_TABLE[fact](table, index)) if fact in OF_TABLE else fact in facts

    for place, rule in enumerate(COLUMNS[rules]):
        confined = "only" not in rule or said <= set(rule["only"].split())
        if confined and all(any(map(holds, term.split("|"))) for term in rule["when"].split()):
            return rule["role"], -place
    return "", 0


@lru_cache(1024)
def _header_facts(header: str) -> frozenset[str]:
    meaning, words, said = heading(header), spaced(header), instructions(header)
    concepts = meaning.concepts
    plural = any(heading(word).concepts[:1] == ("package",) for word in re.findall(r"\w+(?:s|en|i|y)\b", words))
    holders = max(map(concepts.count, ("pallet", "crate", "carrier")))
    facts = {
        "unknown": meaning.unknown,
        "length_unit": meaning.length_unit,
        "weight_unit": meaning.weight_unit,
        "cubic": re.search("cbm|m3|cft|ft3|cu.? ?ft|cubic", fold(header)),
        "denied": meaning.has("not") or concepts[:1] == ("number",),  # A "No" is both a number and a denial.
        "two_ways": concepts.count("stack") > max(concepts.count("not"), 1),  # "Stackable / non-stackable"
        "of_stacking": says("stacking", words),
        "of_tipping": says("tipping", words),
        "numbered": "number" in concepts[1:] and not re.match(r"\w+s\b", words),  # Unlike "Packages (nos)".
        "going": words in CELL_WORDS["shipping"],
        "singular": words in CELL_WORDS["one_package"],
        "pack_size": set(words.split()) <= CELL_WORDS["pack_size"]
        or (meaning.has("outer") and concepts[-1] == "count"),
        "slash_before_plural": re.search(r"(?i)/[^/]*s\W*$", header),  # Then it is no "per".
        "two_languages": " / " in header and all(heading(part).has("package") for part in header.split("/")) and plural,
        "two_packages": 0 < holders < concepts.count("package"),
        "parts_of_one": meaning.is_parts_of_one,
        "one_package": not (plural or meaning.unknown or _JOINED.search(fold(header))),
        "of_several": weighed_together(header) > 1,
        "own_field": re.fullmatch(r"weight(_[a-z]+)?", header),
    }
    instruction = [] if said.rest or said.unread or len(said.marks) > 1 else [f"says_{mark}" for mark in said.marks]
    return frozenset([*concepts, *(f"per_{one}" for one in meaning.per), *instruction, *filter(facts.get, facts)])


def counting_units(table: Table, index: int) -> set[str]:
    """What a column's numbers are said to count, in their own cells or in the next column."""
    units = set(map(_counted, table.samples[index]))
    if index + 1 < len(table.headers) and table.meanings[index + 1].concepts == ("unit",):
        units |= {cell for cell in table.samples[index + 1] if not is_number(cell)}
    return units - {""}


def _counted(cell: str) -> str:
    return found.suffix if (found := figure(cell)) and counts(found.suffix) else ""


def _are_unexplained(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if is_number(cell) and cell != "0"]
    trivial = numbering.are_line_numbers(cells) or cells == ["1", "2"] or set(numbers) <= {"1"}
    return mostly(cells, is_number) and all(map(_WHOLE.fullmatch, numbers)) and not trivial


def _are_packages(units: set[str]) -> bool:
    return bool(units) and all(heading(unit).has("package") and not heading(unit).per for unit in units)


def _is_beside_shipped(table: Table, index: int) -> bool:
    """Of two headers that differ only so, what was shipped counts."""
    return any({*one.concepts} ^ {*table.meanings[index].concepts} == {"ordered", "shipped"} for one in table.meanings)


def _every(read: Callable[[str], object]) -> Callable[[list[str]], bool]:
    return lambda cells: all(read(cell) is not None for cell in cells)


OF_CELLS: dict[str, Callable[[list[str]], object]] = {
    "empty": lambda cells: not cells,
    "zero": lambda cells: "0" in cells,
    "ones": lambda cells: set(cells) == {"1"},
    "constant": lambda cells: len(set(cells)) == 1 < len(cells),
    "unique": lambda cells: len(set(cells)) == len(cells) > 1,
    "numbers": lambda cells: mostly(cells, is_number),
    "fractions": lambda cells: not all(map(_WHOLE.fullmatch, cells)),
    "digits": lambda cells: mostly(cells, re.compile(r"\d").search),
    "wholes": _are_unexplained,
    "worded": lambda cells: all(map(_WORDED.match, cells)),
    "counts": lambda cells: any(is_number(c) or _WORDED.match(c) or spaced(c) in CELL_WORDS["fill"] for c in cells),
    "counted": lambda cells: mostly(cells, _counted),
    "per_package_cells": lambda cells: mostly(cells, lambda cell: heading(_counted(cell)).per & {"package", "outer"}),
    "weights": lambda cells: mostly(cells, lambda cell: (found := figure(cell)) and heading(found.suffix).weight_unit),
    "each_cells": lambda cells: any(basis_words(one).has("each", "per") for one in map(figure, cells[:20]) if one),
    "serials": lambda cells: all(cell.isdecimal() and len(cell) > 6 for cell in cells),  # Too long for counts.
    "coded": lambda cells: all(map(_SERIAL_CODE.fullmatch, cells)),
    "running": numbering.are_line_numbers,
    "rising": lambda cells: len(set(cells)) > 1 and cells == sorted(cells, key=lambda cell: (len(cell), cell)),
    "ranges": lambda cells: any(map(numbering.RANGE.fullmatch, cells)) or mostly(cells, numbering.ONE_OF.fullmatch),
    "successive": numbering.are_successive_ranges,
    "restarts": lambda cells: numbering.shared_start(cells) == 1,  # 1-10 and 1-5, or 1-1 and 1-2.
    "flags": _every(yes_or_no),
    "rotations": _every(rotation_mark),
    "answers": lambda cells: any(yes_or_no(cell) is not None or rotation_mark(cell) for cell in cells),
    **{f"gives_{field}": _every(read) for field, (_, read) in TRAITS.items()},
}
OF_TABLE: dict[str, Callable[[Table, int], object]] = {
    "instructive": lambda table, index: any(instructions(cell).matters for cell in sift(table.distinct[index])),
    "in_packages": lambda table, index: _are_packages(counting_units(table, index)),
    "in_pieces": lambda table, index: any(heading(unit).has("piece", "each") for unit in counting_units(table, index)),
    "leading": lambda table, index: sum(map(bool, table.samples[:index])) < 2,
    "beside_shipped": _is_beside_shipped,
    "small_beside_cartons": lambda table, index: table.says("carton") and max(map(len, table.samples[index])) < 4,
    "on_waybill": lambda table, _: table.says("waybill"),
}
