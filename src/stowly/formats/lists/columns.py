"""Which column of a packing list holds which field, by its header and its cells."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.core.units import kind_of
from stowly.formats.lists.doubts import is_packages_per_piece, refuse_doubtful_columns, rises_by_one
from stowly.formats.lists.flags import handling_claim, refuse_unread_handling
from stowly.formats.lists.handling import has_instruction
from stowly.formats.lists.numbering import ONE_OF_SEVERAL, PACKAGE_RANGE, are_successive_ranges
from stowly.formats.lists.remarks import sift
from stowly.formats.lists.sizes import assign_sizes
from stowly.formats.lists.table import Claim, ListError, Table, ask, mostly, units_in
from stowly.formats.lists.words import AXES, CELL_WORDS, Heading, counts, heading, is_number, spaced

_LAST_DIGITS = re.compile(r"\d$")

_ALSO_PACKAGES = ("volumes", "vols", "n volumes", "no volumes")  # In Portuguese.
_PACKAGE = ("package", "carton", "pallet")
_EITHER_WILL_DO = ("name", "volume", "tags", "handling", "package_numbers")


def force_columns(table: Table) -> list[int]:
    """Take the user's choices, and return the columns that are left."""
    taken = set()
    for field, reference in table.options.columns:
        table.forced.add(field)
        if reference.lower() != "none":
            taken.add(index := table.find(reference))
            if field == "attribute":
                table.kept.add(index)
            elif table.fields.setdefault(field, index) != index:
                raise ListError(f"--columns gives two columns for {field}.")
    if table.forced & {"weight", "total_weight"}:
        table.forced |= {"weight", "total_weight"}
    return [index for index in range(len(table.headers)) if index not in taken]


def assign_columns(table: Table) -> None:
    free = force_columns(table)
    refusal = None
    try:
        assign_sizes(table, free, prefer=("package", "outer", "gross"), avoid=("product", "inner", "net"))
    except ListError as error:
        refusal = error  # The other columns are still worth showing.
    settle_claims(table, free, _claim)
    if refusal:
        raise refusal
    spare = [index for index in free if index not in table.fields.values() and table.samples[index]]
    refuse_unread_handling(table, spare)
    if "name" not in table.fields and "name" not in table.forced:
        worded = (
            i for i in spare if not mostly(table.samples[i], is_number) and not heading(table.headers[i]).concepts
        )
        if (index := next(worded, None)) is not None:
            table.fields["name"] = index
    _find_tare(table, spare)
    refuse_doubtful_columns(table, [index for index in free if index not in table.fields.values()])


def _find_tare(table: Table, spare: list[int]) -> None:
    """Where only net weights are given, the tare beside them makes up the gross."""
    net = table.meaning("weight" if "weight" in table.fields else "total_weight")
    for index in spare:
        meaning = heading(table.headers[index])
        if (
            net.has("net")
            and meaning.has("tare")
            and meaning.has("total") == net.has("total")
            and "tare" not in table.forced
        ):
            table.fields.setdefault("tare", index)


def settle_claims(table: Table, free: list[int], claim: Callable[[Table, int], Claim | None]) -> None:
    """Give each field to the column with the strongest claim, and ask where two that differ are level."""
    claims: dict[str, dict[int, int]] = defaultdict(dict)
    for index in free:
        if index in table.fields.values() or not table.distinct[index]:
            continue
        if units := _unit_column(table, index):
            for kind in units:
                claims[f"{kind}_unit"][index] = _unit_rank(heading(table.headers[index]))
        elif (found := claim(table, index)) is not None:
            claims[found[0]][index] = found[1]
    _drop_lesser_weight(claims)
    ties = []
    for field, ranks in claims.items():
        best = [index for index, rank in ranks.items() if rank == max(ranks.values())]
        if field not in table.forced:
            table.fields[field] = best[0]
            ties += [] if field in _EITHER_WILL_DO or _agree(table, best) else [(field, best)]
    for field, best in ties:
        choices = {table.label(index): {field: table.reference(index)} for index in best}
        raise ask(f"More than one column could be the {field.replace('_', ' ')}.", choices)


def _agree(table: Table, indices: list[int]) -> bool:
    units = {heading(table.headers[index]).weight_unit for index in indices}
    # Pounds beside ounces are one weight in two parts.
    in_other_units = len(units - {None}) == len(indices) and units != {"lb", "oz"}
    return in_other_units or all(table.samples[index] == table.samples[indices[0]] for index in indices)


def _drop_lesser_weight(claims: dict[str, dict[int, int]]) -> None:
    """A gross line weight beats a net weight of each, and the other way round."""
    grades = {field: max(claims[field].values()) // 10 for field in ("weight", "total_weight") if field in claims}
    for field, grade in grades.items():
        if grade < max(grades.values()) and grade <= 1:
            del claims[field]


def _unit_column(table: Table, index: int) -> set[str]:
    meaning = heading(table.headers[index])
    if not table.samples[index] or (
        not meaning.has("unit") and table.headers[index] and len(table.samples[index][0]) == 1
    ):
        return set()  # A column of clothing sizes may hold only M.
    found = [units_in(cell) for cell in table.samples[index]]
    named = meaning.has("unit") and meaning.has("size", "weight", *AXES)
    return set.intersection(*map(set, filter(None, found))) if all(found) or (named and any(found)) else set()


def _unit_rank(meaning: Heading) -> int:
    return 0 if meaning.has("net", "count") else 2 if meaning.has("size", "weight", *AXES) else 1


def _claim(table: Table, index: int) -> Claim | None:
    meaning, cells = heading(table.headers[index]), table.samples[index]
    if not cells:  # Only rows without sizes fill it, such as those of further goods in a carton.
        return ("handling", 0) if meaning.has("remark") else None
    if claim := handling_claim(table.headers[index], cells):
        return claim
    free_text = not meaning.has("name", "description", "product", "code", "package", "other") or meaning.has("remark")
    if free_text and (instructive := sum(map(has_instruction, sift(table.distinct[index])))):
        return "handling", instructive + 1000 * meaning.has("remark")
    if not meaning.has("count", "weight", "size", "stop") and are_successive_ranges(cells):
        return "package_numbers", meaning.has("package") - 1
    if meaning.has("other") and meaning.has("count") and meaning.only("other", "count", "piece", "package", "carton"):
        claim = _count_claim(table, index)  # "Order qty", which any plainer quantity beats.
        return claim and (claim[0], claim[1] - 2)
    if meaning.has("other", "cost", "door"):
        return None
    if mostly(cells, is_number):
        if meaning.has("weight", "gross", "net") or meaning.weight_unit or _in_weight_units(cells):
            return _weight_claim(meaning, cells)
        if spaced(table.headers[index]) in _ALSO_PACKAGES and all(map(str.isdecimal, cells)):
            return "quantity", 1
        if meaning.has("volume") or (meaning.only("size", "total", "each", "per", *_PACKAGE) and meaning.has("size")):
            return (
                ("volume", meaning.has("total"))
                if re.search("cbm|m3|cft|ft3|cu.? ?ft", fold(table.headers[index]))
                else None
            )
    elif _is_plainly_a_weight(meaning):
        return _weight_claim(meaning, cells)  # So that its cells are refused rather than passed over.
    return _count_claim(table, index) or _name_claim(meaning, cells)


def _is_plainly_a_weight(meaning: Heading) -> bool:
    net = ["net"] if meaning.has("gross") else []
    return meaning.has("weight", *net) and meaning.only("weight", "gross", "each", "total", "per", *net, *_PACKAGE)


def _in_weight_units(cells: list[str]) -> bool:
    return mostly(cells, lambda cell: (found := figure(cell)) and found.unit and kind_of(found.unit) == "weight")


def _weight_claim(meaning: Heading, cells: list[str]) -> Claim | None:
    if (meaning.length_unit and meaning.has("per")) or meaning.has("payload"):
        return None
    if (
        meaning.has("tare", "volume", "max", "inner")
        or (meaning.has("size") and not meaning.weight_unit)
        or (meaning.unknown and meaning.has("net"))
    ):
        return None
    if not (meaning.has("weight") or meaning.weight_unit or meaning.only("gross", "net", "total", "each")):
        return ("weight", 0) if _in_weight_units(cells) else None
    grade = 2 + meaning.has("gross") - meaning.has("net")
    rank = 10 * grade + 2 * meaning.has("package", "outer") + meaning.has("each", "per", "unit")
    rank -= 15 * bool(meaning.unknown) * (grade < 3) + 3 * meaning.has("product")
    if meaning.has("count") and not says_each(meaning):  # "Quantity (kg)"
        return "total_weight", 10
    return ("total_weight" if meaning.has("total") and not says_each(meaning) else "weight"), rank


def says_each(meaning: Heading) -> bool:
    """Whether a weight's header says that it is of one package. The slash in "Peso / Weight" does not."""
    per_package = meaning.has("package", "piece", "unit") and (meaning.has("per") or not meaning.has("total"))
    return meaning.has("each") or per_package


def _count_claim(table: Table, index: int) -> Claim | None:
    meaning, cells = heading(table.headers[index]), table.samples[index]
    concepts = meaning.concepts
    if meaning.has("from") != meaning.has("to") and meaning.only("from", "to", "number", *_PACKAGE):
        return (
            ("package_numbers" if meaning.has("from") else "last_package", 1)
            if mostly(cells, _LAST_DIGITS.search)
            else None
        )
    if (
        meaning.has("package")
        and meaning.only("number", "code", "per", "from", "to", *_PACKAGE)
        and _are_package_numbers(table, index)
    ):
        return "package_numbers", 0
    if is_packages_per_piece(meaning):
        return None
    numeric = mostly(cells, is_number)
    if numeric and mostly(cells, _is_pieces_per_package):
        return "pieces_per_package", 0
    if spaced(table.headers[index]) in CELL_WORDS["vague_count"] and all(map(str.isdecimal, cells)):
        priced = any(heading(header).has("cost") for header in table.headers)
        return None if priced or _is_running(cells) else ("quantity", -3)
    if meaning.has("size", "weight", "volume", "code", "stock", "layers", "max", *AXES) or not (
        numeric or meaning.has("count")
    ):
        return None
    if (
        meaning.has("package")
        and "per" in concepts[: concepts.index("package")]
        and meaning.has("piece", "count", "unit", "product", "each")
    ):
        return "pieces_per_package", 0
    if (concepts[:2] == ("per", "package") and meaning.has("count")) or {"piece", "per", "package"} <= set(concepts):
        return "pieces_per_package", 0
    if meaning.has("inner") or (
        meaning.has("per") and concepts.count("package") > 1 and meaning.has("pallet") and meaning.has("carton")
    ):
        return None
    rank = meaning.has("shipped") - meaning.has("ordered") - 4 * bool(meaning.unknown)
    if meaning.has("container"):
        return None
    if meaning.has("package") and not meaning.has("count") and meaning.unknown:
        return "quantity", 0  # It may be a code, so any other count is asked about.
    if meaning.has("package"):
        sizes = table.meaning("sizes" if "sizes" in table.fields else "length")
        matches = sizes.has("package") and sizes.has("pallet") == meaning.has("pallet")
        rank += 4 * matches + (sizes.has("carton") and meaning.has("carton")) - _has_a_total_beside_it(table, index)
        # Beside a count of pallets, the sizes have the last word on which is meant.
        return "quantity", rank + 10 - 2 * meaning.has("pallet")
    if meaning.has("piece") or (meaning.has("unit", "each") and meaning.only("unit", "each", "count", "total")):
        return "pieces", rank + meaning.has("total")
    if meaning.concepts == ("number",) and not meaning.unknown and _goes_up_and_down(cells):
        return "quantity", -3
    if meaning.has("count") or (not meaning.concepts and mostly(cells, _has_counting_word)):
        return "quantity", rank
    return None


def _has_a_total_beside_it(table: Table, index: int) -> bool:
    """Beside "Total cartons", "Carton qty" is the pieces in one."""
    own = set(heading(table.headers[index]).concepts) - {"count"}
    return "total" not in own and any(set(heading(h).concepts) - {"count"} == {"total", *own} for h in table.headers)


def _goes_up_and_down(cells: list[str]) -> bool:
    """Under "No.", line numbers rise in steps and perhaps start again. Quantities do neither."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[1-9][0-9]{0,2}", cell)]
    jumps = sum(after not in (before + 1, 1) for before, after in pairwise(numbers))
    return (
        len(numbers) == len(cells)
        and len(set(numbers)) < len(numbers)
        and numbers != sorted(numbers)
        and 3 * jumps > len(numbers)
    )


def _is_pieces_per_package(cell: str) -> bool:
    """Such as "24 pcs/ctn"."""
    concepts = heading(found.suffix).concepts if (found := figure(cell)) else ()
    return concepts[:3] in (("piece", "per", "package"), ("unit", "per", "package")) or concepts[:2] == (
        "per",
        "package",
    )


def _has_counting_word(cell: str) -> bool:
    return (found := figure(cell)) is not None and counts(found.suffix)


def _are_package_numbers(table: Table, index: int) -> bool:
    meaning, cells = heading(table.headers[index]), table.samples[index]
    if any(map(PACKAGE_RANGE.fullmatch, cells)) or mostly(cells, ONE_OF_SEVERAL.fullmatch):
        return True
    if meaning.has("code"):
        return meaning.has("carton", "pallet")
    numbered_last = meaning.has("number") and meaning.concepts[0] != "number"
    if numbered_last or not rises_by_one(cells):
        return numbered_last
    # Under "Cartons", 1, 2, 3 may be chance, so a few are not enough.
    return len(set(cells)) >= (3 if spaced(table.headers[index]) in CELL_WORDS["one_package"] else 6)


def _is_running(cells: list[str]) -> bool:
    return len(cells) >= 3 and cells == [str(number + 1) for number in range(len(cells))]


def _name_claim(meaning: Heading, cells: list[str]) -> Claim | None:
    if meaning.has("size", "weight", "stop") or not meaning.has("name", "description", "product", "code", "package"):
        return None
    if meaning.has("code", "number") and not meaning.has("name", "description"):
        rank = 2
    else:
        rank = 6 if meaning.has("name") else 5 if meaning.has("description") else 4 if meaning.has("product") else 1
    if all(map(is_number, cells)):
        return None if _is_running(cells) or not meaning.has("code", "product", "name") else ("name", min(rank, 2) - 1)
    return "name", 2 * rank - 7 * bool(meaning.unknown) - 3 * meaning.has("package", "container")
