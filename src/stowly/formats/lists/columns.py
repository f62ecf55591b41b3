"""Giving each field its column: the one that the user names, or else the one with the strongest claim."""

import re
from collections import defaultdict
from collections.abc import Callable

from stowly.core.text import fold
from stowly.formats.lists.options import COLUMNS, FIELDS, of_fields
from stowly.formats.lists.questions import IGNORE_REMARKS, ListError, Unclear
from stowly.formats.lists.roles import role_of
from stowly.formats.lists.sizes import SIZE_FIELDS, assign_sizes, refuse_other_sizes
from stowly.formats.lists.table import Claim, Table, units_in
from stowly.formats.lists.weights import BASES
from stowly.formats.lists.words import AXES, heading, weighed_together

_ROLES = of_fields("role")
_COUNTING = {*_ROLES.values(), "either", "quantity", "labels", "unexplained", "worded"}
_EITHER_WILL_DO = ("name", "volume", "tags", "handling", "tare")
_SCALE = re.compile(
    r"(?<![\d.,] )(?<![\w.,])(?:[x×*] ?1[., ]?0+|['’]?000s?|1/10+|(?:dozen|hundred|thousand)s)\b(?! ?[x×*])"
)


def assign_columns(table: Table, tables: list[Table]) -> None:
    """`tables` are all those of the list."""
    free = _force_columns(table, tables)
    try:
        assign_sizes(table, free, prefer=("package", "outer", "gross"), avoid=("product", "inner", "net"))
    finally:  # Beside a refusal, the other columns are still worth showing.
        settle_claims(table, free, _claim)
    spare = [index for index in free if index not in {*table.fields.values(), *table.weighing}]
    refuse_other_sizes(table, spare)
    uncounted = [
        index for index in spare if table.counting.get(index, "labels") in ("numbers", "labels", "unexplained")
    ]
    names = {index: claim for index in uncounted if (claim := role_of(table, index, "names"))[0]}
    if names and "name" not in table.forced:
        table.fields["name"] = max(names, key=names.__getitem__)
    if table.options.settings.get("remarks") != "ignore":
        _refuse_unread_handling(table, spare)
        _refuse_remarks_on_figures(table)
        _refuse_scaled_figures(table)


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
    table.counting = {index: _ROLES[field] for field, index in table.fields.items() if field in _ROLES}
    table.weighing = list({index: None for field, index in table.fields.items() if field in BASES})
    return [index for index in range(len(table.headers)) if index not in {*table.kept, *table.fields.values()}]


def settle_claims(table: Table, free: list[int], claim: Callable[[Table, int], Claim | None]) -> None:
    """Give each field to the column with the strongest claim, and ask where two that differ are level."""
    claims: dict[str, dict[int, int]] = defaultdict(dict)
    for index in (index for index in free if index not in table.fields.values()):
        for field, rank in _unit_claims(table, index) or filter(None, [claim(table, index)]):
            claims[field][index] = rank
    for field in (field for field in claims if field not in table.forced):
        best = [index for index, rank in claims[field].items() if rank == max(claims[field].values())]
        table.fields[field] = best[0]
        if field not in _EITHER_WILL_DO and any(table.samples[index] != table.samples[best[0]] for index in best):
            choices = {table.label(index): {field: table.reference(index)} for index in best}
            raise Unclear(f"More than one column could be the {field.replace('_', ' ')}.", choices)


def _unit_claims(table: Table, index: int) -> list[Claim]:
    meaning, cells = table.meanings[index], table.samples[index]
    if not cells or (not meaning.has("unit") and table.headers[index] and (len(cells[0]) == 1 or {*cells} == {"IN"})):
        return []  # A column of clothing sizes may hold only M, and one of countries only IN.
    found, measured = [units_in(cell) for cell in set(cells)], meaning.has("size", "weight", *AXES)
    if not (all(found) or (measured and meaning.has("unit") and any(found))):
        return []
    rank = 0 if meaning.has("net", "count") else 1 + measured
    return [(f"{kind}_unit", rank) for kind in set.intersection(*map(set, filter(None, found)))]


def _claim(table: Table, index: int) -> Claim | None:
    """Which columns count and weigh the packages is settled once the rows are known."""
    role, rank = role_of(table, index)
    table.roles[index] = role
    if role in _COUNTING:
        table.counting[index] = role
    elif role == "weighs":
        table.weighing.append(index)
    elif role in FIELDS:
        return role, rank if role in _EITHER_WILL_DO else 0
    return None


def _refuse_unread_handling(table: Table, spare: list[int]) -> None:
    """A column that may be about stacking or tipping must not end up as a mere attribute."""
    for index in spare:
        if (senses := COLUMNS["doubts"].get(role := table.roles.get(index))) is None:
            continue
        waived = any(field in table.forced and field not in table.fields for field in senses)
        if waived or (role == "about_either" and table.fields.keys() & {"stackable", "no_stack"}):
            continue
        choices = {f"It means: {FIELDS[field]}": {field: table.reference(index)} for field in senses}
        cause = f"{table.label(index)} may say how the cargo is stacked or tipped, but its meaning is not clear."
        raise Unclear(cause, {**choices, "Go on without it": {"attribute": table.reference(index)}})


def _refuse_remarks_on_figures(table: Table) -> None:
    """Such as "dims in inches", "weight is the total" or "2 boxes per item" beside one line."""
    for index, header in enumerate(table.meanings):
        is_text = header.has("remark", "weight") and index not in {*table.weighing, *table.kept}
        for cell in dict.fromkeys(table.samples[index]) if is_text and index != table.at("weight_unit") else ():
            said = heading(cell)
            of_figures = (said.length_unit or said.weight_unit) and (said.has("size", "weight", *AXES) or said.only())
            of_figures = of_figures or ((header.has("weight") or said.has("weight")) and said.has("total"))
            if said.is_parts_of_one or (of_figures and not re.search(r"\d", cell)):
                cause = f"The remark {cell!r:.60} under {table.label(index)} may change what its line's figures mean."
                raise Unclear(f"{cause} Write them as the headers say.", IGNORE_REMARKS)


def _refuse_scaled_figures(table: Table) -> None:
    """Such as "Qty ('000)" or "Weight per 10 boxes". Only a weight of several pieces is worked out."""
    sizes = [table.fields[field] for field in SIZE_FIELDS if field in table.fields]
    for index in [*sizes, *table.weighing, *table.counters("packages", "quantity", "pieces")]:
        header = table.headers[index]
        of_packages = index in table.weighing and table.meanings[index].has("package") and weighed_together(header) > 1
        if of_packages or _SCALE.search(fold(header)):
            cause = f"The figures under {table.label(index)} seem to be scaled. Multiply them out, and mend the header."
            raise Unclear(cause, {"Take them as they stand": {"remarks": "ignore"}})
