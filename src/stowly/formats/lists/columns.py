"""What each column's header says that it holds."""

import re
from collections import defaultdict
from collections.abc import Callable

from stowly.core.amounts import figure
from stowly.core.text import fold
from stowly.core.units import kind_of
from stowly.formats.lists.flags import handling_field, refuse_unread_handling
from stowly.formats.lists.handling import HANDLING_FIELDS
from stowly.formats.lists.numbering import are_line_numbers
from stowly.formats.lists.questions import IGNORE_REMARKS, ListError, Unclear
from stowly.formats.lists.remarks import instructions, sift
from stowly.formats.lists.roles import FORCED_ROLES, counting_role, is_packages_per_piece
from stowly.formats.lists.sizes import assign_sizes, refuse_other_sizes
from stowly.formats.lists.table import Claim, Table, mostly, units_in
from stowly.formats.lists.weights import BASES
from stowly.formats.lists.words import AXES, PACKAGES, Heading, heading, is_number

_EITHER_WILL_DO = ("name", "volume", "tags", "handling", "tare")
_WEIGHED = "a weight"  # A claim that several columns may hold at once.


def assign_columns(table: Table, tables: list[Table]) -> None:
    """`tables` are all those of the list."""
    free = _force_columns(table, tables)
    try:
        assign_sizes(table, free, prefer=("package", "outer", "gross"), avoid=("product", "inner", "net"))
    finally:  # Beside a refusal, the other columns are still worth showing.
        settle_claims(table, free, _claim)
    spare = [i for i in free if i not in {*table.fields.values(), *table.weighing} and table.samples[i]]
    refuse_other_sizes(table, spare)
    waived = set(table.forced) & set(HANDLING_FIELDS) - table.fields.keys()
    if table.options.settings.get("remarks") != "ignore":
        for index in () if waived else spare:
            refuse_unread_handling(table, index)
        _refuse_remarks_on_figures(table)
    worded = (i for i in spare if not mostly(table.samples[i], is_number) and not table.meanings[i].concepts)
    if "name" not in table.forced and (first := next(worded, None)) is not None:
        table.fields.setdefault("name", first)


def _refuse_remarks_on_figures(table: Table) -> None:
    """Such as "dims in inches", "weight is the total" or "2 boxes per item" beside one line."""
    for index, header in enumerate(table.meanings):
        is_text = header.has("remark", "weight") and index not in {*table.weighing, *table.kept}
        for cell in dict.fromkeys(table.samples[index]) if is_text and index != table.at("weight_unit") else ():
            said = heading(cell)
            of_figures = (said.length_unit or said.weight_unit) and (said.has("size", "weight", *AXES) or said.only())
            of_figures = of_figures or ((header.has("weight") or said.has("weight")) and said.has("total"))
            if is_packages_per_piece(said) or (of_figures and not re.search(r"\d", cell)):
                cause = f"The remark {cell!r:.60} under {table.label(index)} may change what its line's figures mean."
                raise Unclear(f"{cause} Write them as the headers say.", IGNORE_REMARKS)


def _force_columns(table: Table, tables: list[Table]) -> list[int]:
    """Take the user's choices, and return the columns that are left. A choice may be meant for another table."""
    chosen: dict[str, int | None] = {}
    for field, reference in table.options.columns:
        if table.find(reference) is None and reference.lower() != "none":
            if all(other.find(reference) is None for other in tables):
                listed = ", ".join(f"#{index + 1} {header!r:.40}" for index, header in enumerate(table.headers[:40]))
                raise ListError(f"No column, or more than one, is called {reference!r}. They are: {listed}.")
        elif field == "attribute":
            table.kept |= {table.find(reference)}
        else:
            chosen.pop(field, None)
            chosen[field] = table.find(reference)
    table.forced = list(chosen)
    table.fields = {field: index for field, index in chosen.items() if index is not None}
    table.counting = {index: FORCED_ROLES[field] for field, index in table.fields.items() if field in FORCED_ROLES}
    table.weighing = list({index: None for field, index in table.fields.items() if field in BASES})
    return [index for index in range(len(table.headers)) if index not in {*table.kept, *table.fields.values()}]


def settle_claims(table: Table, free: list[int], claim: Callable[[Table, int], Claim | None]) -> None:
    """Give each field to the column with the strongest claim, and ask where two that differ are level."""
    claims: dict[str, dict[int, int]] = defaultdict(dict)
    for index in free:
        if index in table.fields.values():
            continue
        if units := _unit_column(table, index):
            meaning = table.meanings[index]
            rank = 0 if meaning.has("net", "count") else 2 if meaning.has("size", "weight", *AXES) else 1
            for kind in units:
                claims[f"{kind}_unit"][index] = rank
        elif (found := claim(table, index)) is not None:
            claims[found[0]][index] = found[1]
    table.weighing += claims.pop(_WEIGHED, ())
    best = {
        field: [index for index, rank in ranks.items() if rank == max(ranks.values())]
        for field, ranks in claims.items()
        if field not in table.forced
    }
    table.fields |= {field: indices[0] for field, indices in best.items()}
    for field, indices in best.items():
        differ = any(table.samples[index] != table.samples[indices[0]] for index in indices)
        if differ and field not in _EITHER_WILL_DO:
            choices = {table.label(index): {field: table.reference(index)} for index in indices}
            raise Unclear(f"More than one column could be the {field.replace('_', ' ')}.", choices)


def _unit_column(table: Table, index: int) -> set[str]:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells or (not meaning.has("unit") and table.headers[index] and len(cells[0]) == 1):
        return set()  # A column of clothing sizes may hold only M.
    found = [units_in(cell) for cell in cells]
    named = meaning.has("unit") and meaning.has("size", "weight", *AXES)
    return set.intersection(*map(set, filter(None, found))) if all(found) or (named and any(found)) else set()


def _claim(table: Table, index: int) -> Claim | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells and meaning.has("remark"):  # Only rows without sizes fill it, such as those of goods in a carton.
        return "handling", 0
    if cells and (claim := _handling_claim(table, index) or _measure_claim(table, index)):
        return claim
    if role := counting_role(table, index):
        table.counting[index] = role
        if role not in ("numbers", "labels", "unexplained"):
            return None
    return _name_claim(meaning, cells) if cells else None


def _handling_claim(table: Table, index: int) -> Claim | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if field := handling_field(table.headers[index], cells):
        return field, -meaning.unknown
    free_text = not meaning.has("name", "description", "product", "code", "package", "other") or meaning.has("remark")
    if free_text and (instructive := sum(instructions(cell).matters for cell in sift(table.distinct[index]))):
        return "handling", instructive + 1000 * meaning.has("remark")
    return None


def _measure_claim(table: Table, index: int) -> Claim | None:
    meaning, cells = table.meanings[index], table.samples[index]
    if meaning.has("cost", "door", "payload"):
        return None
    if not mostly(cells, is_number):
        # So that its cells are refused rather than passed over.
        plain = meaning.only("weight", "gross", "net", "each", "total", "per", *PACKAGES)
        return (_WEIGHED, 0) if plain and meaning.has("weight") else None
    if meaning.has("tare"):
        return "tare", 0
    if meaning.has("volume") or (meaning.has("size") and not meaning.weight_unit):
        cubic = re.search("cbm|m3|cft|ft3|cu.? ?ft|cubic", fold(table.headers[index]))
        return ("volume", meaning.has("total")) if cubic and not meaning.has("weight") else None
    in_cells = mostly(cells, lambda cell: (found := figure(cell)) and found.unit and kind_of(found.unit) == "weight")
    bare = meaning.has("gross", "net") and meaning.only("gross", "net", "total", "each", "per", "unit", *PACKAGES)
    weighs = meaning.has("weight") or meaning.weight_unit or in_cells or bare
    return (_WEIGHED, 0) if weighs and not (meaning.length_unit and meaning.has("per")) else None


def _name_claim(meaning: Heading, cells: list[str]) -> Claim | None:
    if meaning.has("size", "weight", "stop", "other", "cost", "door"):
        return None
    if meaning.has("name", "description"):
        rank = 6 if meaning.has("name") else 5
    elif meaning.has("code", "product", "package"):
        rank = 2 if meaning.has("code", "number") else 4 if meaning.has("product") else 1
    else:
        return None
    if all(map(is_number, cells)):
        named = meaning.has("code", "product", "name") and not are_line_numbers(cells)
        return ("name", min(rank, 2) - 1) if named else None
    return "name", 2 * rank - 7 * bool(meaning.unknown) - 3 * meaning.has("package", "container")
