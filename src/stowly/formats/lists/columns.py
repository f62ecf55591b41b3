"""Which column of a packing list holds which field, by its header and its cells."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from stowly.formats.lists.figures import counts, figure, is_number
from stowly.formats.lists.handling import has_instruction, rotation_word, yes_or_no
from stowly.formats.lists.layout import AXES
from stowly.formats.lists.sizes import assign_sizes
from stowly.formats.lists.table import ListError, Table, ask, units_in
from stowly.formats.lists.words import CELL_WORDS, Heading, fold, heading, kind_of

PACKAGE_RANGE = re.compile(r"(?:\D{0,8}?)(\d{1,9}) ?(?:-+|–|—|~|～|\.\.+|to|bis|à|a) ?(?:\D{0,8}?)(\d{1,9})")

_WHOLE = re.compile(r"[1-9]\d{0,4}([.,]0+)?( ?\D{1,12})?")
_LAST_DIGITS = re.compile(r"\d$")

Claim = tuple[str, int]  # A field, and how strong the column's claim to it is.
_PACKAGE = ("package", "carton", "pallet")
_EITHER_WILL_DO = ("name", "volume", "tags", "handling", "package_numbers")


def force_columns(table: Table) -> list[int]:
    """Take the user's choices, and return the columns that are left."""
    taken = set()
    for field, reference in table.options.columns:
        table.forced.add(field)
        if reference.lower() != "none":
            taken.add(index := table.find(reference))
            if field != "attribute" and table.fields.setdefault(field, index) != index:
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
    if "name" not in table.fields and "name" not in table.forced:
        worded = (
            i for i in spare if not _mostly(table.samples[i], is_number) and not heading(table.headers[i]).concepts
        )
        if (index := next(worded, None)) is not None:
            table.fields["name"] = index
    if not (table.fields.keys() | table.forced) & {"quantity", "pieces", "package_numbers"}:
        _ask_for_quantity(table, spare)
        for index in free:
            if heading(table.headers[index]).concepts == ("count",) and not table.samples[index]:
                raise ask(
                    f"{table.label(index)} is empty. Fill it in.", {"for one package a row": {"quantity": "none"}}
                )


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
    in_other_units = len(units - {None}) == len(indices)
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


def _mostly(cells: Iterable[str], test: Callable[[str], object]) -> bool:
    results = [bool(test(cell)) for cell in cells]
    return 2 * sum(results) >= len(results)


def _claim(table: Table, index: int) -> Claim | None:
    meaning, cells = heading(table.headers[index]), table.samples[index]
    if not cells:  # Only rows without sizes fill it, such as those of further goods in a carton.
        return ("handling", 0) if meaning.has("remark") else None
    if claim := _handling_claim(meaning, cells):
        return claim
    free_text = not meaning.has("name", "description", "product", "code", "package") or meaning.has("remark")
    if free_text and (instructive := sum(map(has_instruction, table.distinct[index]))):
        return "handling", instructive + 1000 * meaning.has("remark")
    if meaning.has("other") and meaning.has("count") and meaning.only("other", "count", "piece", "package", "carton"):
        claim = _count_claim(table, meaning, cells)  # "Order qty", which any plainer quantity beats.
        return claim and (claim[0], claim[1] - 2)
    if meaning.has("other", "cost", "door"):
        return None
    if _mostly(cells, is_number):
        if meaning.has("weight", "gross", "net") or meaning.weight_unit or _in_weight_units(cells):
            return _weight_claim(meaning, cells)
        if meaning.has("volume") or (meaning.only("size", "total", "each", "per", *_PACKAGE) and meaning.has("size")):
            return (
                ("volume", meaning.has("total"))
                if re.search("cbm|m3|cft|ft3|cu.? ?ft", fold(table.headers[index]))
                else None
            )
    elif meaning.has("weight") and meaning.only("weight", "gross", "each", "total", "per", *_PACKAGE):
        return _weight_claim(meaning, cells)  # So that its cells are refused rather than passed over.
    return _count_claim(table, meaning, cells) or _name_claim(meaning, cells)


def _in_weight_units(cells: list[str]) -> bool:
    return _mostly(cells, lambda cell: (found := figure(cell)) and found.unit and kind_of(found.unit) == "weight")


def _weight_claim(meaning: Heading, cells: list[str]) -> Claim | None:
    if meaning.length_unit and meaning.has("per"):
        return None
    if (
        meaning.has("tare", "volume", "max", "inner")
        or (meaning.has("size") and not meaning.weight_unit)
        or (meaning.unknown and meaning.has("net"))
    ):
        return None
    if not (meaning.has("weight") or meaning.weight_unit or meaning.only("gross", "net", "total", "each")):
        return ("weight", 0) if _in_weight_units(cells) else None
    grade = 1 if meaning.has("net") else 3 if meaning.has("gross") else 2
    rank = 10 * grade + 2 * meaning.has("package", "outer") + meaning.has("each", "per", "unit")
    rank -= 15 * bool(meaning.unknown) * (grade < 3) + 3 * meaning.has("product")
    return ("total_weight" if meaning.has("total") and not says_each(meaning) else "weight"), rank


def says_each(meaning: Heading) -> bool:
    """Whether a weight's header says that it is of one package. The slash in "Peso / Weight" does not."""
    per_package = meaning.has("package", "piece", "unit") and (meaning.has("per") or not meaning.has("total"))
    return meaning.has("each") or per_package


def _count_claim(table: Table, meaning: Heading, cells: list[str]) -> Claim | None:
    concepts = meaning.concepts
    if meaning.has("from") != meaning.has("to") and meaning.only("from", "to", "number", *_PACKAGE):
        return (
            ("package_numbers" if meaning.has("from") else "last_package", 1)
            if _mostly(cells, _LAST_DIGITS.search)
            else None
        )
    if (
        meaning.has("package")
        and meaning.only("number", "code", "per", "from", "to", *_PACKAGE)
        and _are_package_numbers(meaning, cells)
    ):
        return "package_numbers", 0
    numeric = _mostly(cells, is_number)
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
    if meaning.has("package"):
        sizes = table.meaning("sizes" if "sizes" in table.fields else "length")
        matches = sizes.has("package") and sizes.has("pallet") == meaning.has("pallet")
        return "quantity", rank + 10 + 3 * matches
    if meaning.has("piece") or (meaning.has("unit", "each") and meaning.only("unit", "each", "count", "total")):
        return "pieces", rank + meaning.has("total")
    if meaning.concepts == ("number",) and not meaning.unknown and _goes_up_and_down(cells):
        return "quantity", -3
    if meaning.has("count") or (not meaning.concepts and _mostly(cells, _has_counting_word)):
        return "quantity", rank
    return None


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


def _has_counting_word(cell: str) -> bool:
    return (found := figure(cell)) is not None and counts(found.suffix)


def _are_package_numbers(meaning: Heading, cells: list[str]) -> bool:
    if any(PACKAGE_RANGE.fullmatch(cell) for cell in cells):
        return True
    if meaning.has("code"):
        return meaning.has("carton", "pallet")
    numbered_last = meaning.has("number") and meaning.concepts[0] != "number"
    return numbered_last or _is_running(
        list(dict.fromkeys(cells)) if cells == sorted(cells, key=lambda c: (len(c), c)) else [], meaning
    )


def _is_running(cells: list[str], meaning: Heading | None = None) -> bool:
    """Whether these count up from 1. Under "Cartons" that may be chance, so a few are not enough."""
    least = 6 if meaning is not None and not meaning.has("number") else 3
    return len(cells) >= least and cells == [str(number + 1) for number in range(len(cells))]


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


def _handling_claim(meaning: Heading, cells: list[str]) -> Claim | None:
    flags = all(yes_or_no(cell) is not None for cell in cells)
    # "No" is both a number and a denial.
    denied = meaning.has("not") or meaning.concepts[:1] == ("number",)
    rank = -meaning.unknown
    if meaning.has("load") and (meaning.has("max", "stack", "weight") or meaning.weight_unit) and not flags:
        return "max_load", rank
    if meaning.has("stack") and (meaning.has("weight") or meaning.weight_unit) and not flags:
        return "max_load", rank
    if (
        meaning.has("layers", "stack")
        and (meaning.has("max", "layers") or not (flags or denied))
        and _mostly(cells, is_number)
    ):
        if meaning.length_unit:
            return None
        if (
            meaning.has("stack")
            and meaning.only("stack")
            and sum(yes_or_no(cell) is None for cell in cells) == 1 < len(cells)
        ):
            return "stackable", rank  # One stray number among the flags is refused in its row.
        return ("max_layers", rank) if meaning.has("stack", "max") else None
    if meaning.has("stack") and not meaning.has("code"):
        return "no_stack" if denied else "stackable", rank
    if meaning.has("upright", "tilt") or (meaning.only("vertical") and meaning.concepts and flags):
        return "tiltable" if meaning.has("tilt") != denied else "upright", rank
    if meaning.has("rotation"):
        return ("rotation", rank) if not meaning.unknown or all(map(rotation_word, cells)) else None
    if meaning.only("vertical") and meaning.concepts:
        return "vertical", rank
    if meaning.has("fragile") and flags:
        return None if denied else ("fragile", rank)
    if meaning.has("stop") and not meaning.has("name", "code") and all(map(stop_number, cells)):
        return "stop", rank
    if meaning.has("priority") and all(cell.isdecimal() or priority_word(cell) is not None for cell in cells):
        return "rank" if all(cell.isdecimal() for cell in cells) and "0" not in cells else "priority", rank
    if meaning.has("tags") and not meaning.has("number", "code"):
        return "tags", rank
    return None


def stop_number(cell: str) -> re.Match[str] | None:
    return re.fullmatch(r"(?:[^\W\d]+\.? ?|#)?(\d{1,9})(?:[.,]0+|st|nd|rd|th)?(?: ?[-–:(] ?\D*)?", cell)


def priority_word(cell: str) -> int | None:
    return next(
        (rank for rank, word in enumerate(("low", "medium", "high"), -1) if fold(cell) in CELL_WORDS[word]), None
    )


def _ask_for_quantity(table: Table, spare: list[int]) -> None:
    """Reading one package a row would be a plausible fault, so no unexplained column of whole numbers may remain."""
    choices = {}
    for index in spare:
        meaning, cells = heading(table.headers[index]), table.samples[index]
        unexplained = meaning.only("number", "name", "total", "product", "ordered", "shipped") or not meaning.concepts
        unexplained |= meaning.has("count", "piece", "package") and not meaning.has(
            "per", "code", "size", "weight", "volume", *AXES
        )
        whole = _mostly(cells, _WHOLE.fullmatch) or (
            meaning.has("count", "piece", "package") and any(map(_WHOLE.fullmatch, cells))
        )
        if unexplained and whole and cells != [str(number + 1) for number in range(len(cells))] and set(cells) != {"1"}:
            choices[table.label(index)] = {"quantity": table.reference(index)}
    if choices:
        raise ask("No column is headed as the quantity.", {**choices, "one package a row": {"quantity": "none"}})
