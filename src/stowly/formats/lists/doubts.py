"""Asking about sizes and figures that other columns put in doubt."""

import math
import re
from itertools import product

from stowly.core.amounts import figure, three_figures
from stowly.formats.lists.handling import IGNORE_REMARKS
from stowly.formats.lists.layout import names_an_axis
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.roles import is_packages_per_piece
from stowly.formats.lists.sizes import SIZE_FIELDS, edge_named
from stowly.formats.lists.table import KINDS, Table, mostly
from stowly.formats.lists.words import AXES, heading

_SECOND = re.compile(r"(?<![\dm])2\b")


def refuse_doubtful_columns(table: Table, spare: list[int]) -> None:
    if set(table.forced).isdisjoint(SIZE_FIELDS):
        _refuse_sizes_of_a_piece(table)
        _refuse_further_sizes(table, spare)
    if table.options.settings.get("remarks") != "ignore":
        _refuse_remarks_on_figures(table)


def _refuse_sizes_of_a_piece(table: Table) -> None:
    sizes = {field: table.fields[field] for field in SIZE_FIELDS if field in table.fields}
    meaning = table.meanings[first := min(sizes.values())]
    packed = any(set(table.samples[index]) != {"1"} for index in table.counters("contents"))
    pairs = product(table.counters("packages", "either"), table.counters("quantity", "pieces"))
    packed |= any(table.samples[packages] != table.samples[things] for packages, things in pairs)
    of_goods = meaning.has("product", "piece", "unit", "net") and not meaning.has("package", "gross")
    if packed and (of_goods or meaning.has("inner")) and not meaning.has("outer"):
        raise Unclear(
            f"{table.label(first)} seems to be of one piece, but the list packs several to a package. "
            "Give the packages' sizes.",
            {"These are the packages' sizes": {field: table.reference(index) for field, index in sizes.items()}},
        )


def _refuse_further_sizes(table: Table, spare: list[int]) -> None:
    """Sizes that were passed over must be of something smaller inside, or of the same thing in other units."""
    for index in spare:
        header, cells = table.headers[index], table.samples[index]
        meaning = heading(plain := _SECOND.sub(" ", header))
        if len(header) == 1 or meaning.has("product", "net", "door", "stack", "cost", "weight", "container"):
            continue
        field = "sizes" if mostly(cells, three_figures) else edge_named(meaning) if names_an_axis(meaning) else ""
        own = table.meaning(field)
        converted = meaning.length_unit not in (None, own.length_unit)
        if field not in table.fields or converted or (own.has("package") and meaning.has("pallet") > own.has("pallet")):
            continue
        ours = table.samples[table.fields[field]]
        pairs = [(_bulk(theirs), _bulk(one)) for theirs, one in zip(cells, ours, strict=False)]
        larger = len(cells) == len(ours) and all(a >= b for a, b in pairs) and any(a > b for a, b in pairs)
        if larger or plain != header:
            choices = {f"Go by {table.label(i)}": {field: table.reference(i)} for i in (table.fields[field], index)}
            cause = f"{table.label(index)} also holds sizes, perhaps of the packed goods or of a second package."
            raise Unclear(cause, choices)


def _bulk(cell: str) -> float:
    return math.prod(one.roughly if one else 0 for one in three_figures(cell) or [figure(cell)])


def _refuse_remarks_on_figures(table: Table) -> None:
    """Such as "dims in inches" or "weight is for both" beside one line."""
    measured = [*table.weighing, *(index for field, index in table.fields.items() if field in KINDS)]
    units = {None, *map(table.unit_of, measured)}
    totalled = any(table.meanings[index].has("total") for index in table.weighing)
    for index, header in enumerate(table.meanings):
        is_text = header.has("remark", "weight") and index not in {*measured, *table.kept}
        for cell in dict.fromkeys(table.samples[index]) if is_text else ():
            said = heading(cell)
            several = is_packages_per_piece(said) and not table.counters("packages")
            strange = {said.length_unit, said.weight_unit} - units
            other_unit = strange and (said.has("size", "weight", *AXES) or said.only())
            whole_line = (header.has("weight") or said.has("weight")) and said.has("total") and not totalled
            if several or ((whole_line or (other_unit and header.has("remark"))) and not re.search(r"\d", cell)):
                cause = f"The remark {cell!r:.60} under {table.label(index)} may change what its line's figures mean."
                raise Unclear(f"{cause} Write them as the headers say.", IGNORE_REMARKS)
