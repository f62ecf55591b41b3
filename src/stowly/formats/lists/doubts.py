"""Refusing a reading of the columns that those left over put in doubt."""

import math
import re
from itertools import pairwise

from stowly.core.amounts import figure, three_figures
from stowly.formats.lists.handling import IGNORE_REMARKS
from stowly.formats.lists.layout import names_an_axis
from stowly.formats.lists.sizes import SIZE_FIELDS, edge_named
from stowly.formats.lists.table import KINDS, ListError, Table, ask, mostly
from stowly.formats.lists.words import AXES, CELL_WORDS, Heading, heading, is_number, spaced

_WHOLE = re.compile(r"[1-9]\d{0,4}([.,]0+)?( ?\D{1,12})?")
_COUNT_IN_NAME = re.compile(
    r"^\d{1,4} ?(?:[x×]|pcs|off|no\.) +[^\W\d]|(?<![\d ]) \(?(?-i:[x×]) ?\d{1,4}\)?$", re.IGNORECASE
)
_HIGH_COUNT = 100
_LONG_ODDS = 12
_SECOND = re.compile(r"(?<![\dm])2\b")
_COUNTING = ("count", "piece", "package")
_COUNTS = frozenset({"quantity", "pieces", "package_numbers"})


def refuse_doubtful_columns(table: Table, left: list[int]) -> None:
    spare = [index for index in left if table.samples[index]]
    if not (table.fields.keys() | table.forced) & _COUNTS:
        _refuse_one_a_row(table, left)
    elif not table.forced & _COUNTS:
        _refuse_package_numbers_as_counts(table)
        _refuse_pieces_as_packages(table, spare)
        _refuse_other_counting_unit(table, spare)
    if not (table.fields.keys() | table.forced) & {"weight", "total_weight"}:
        _refuse_no_weight(table, spare)
    _refuse_sizes_of_a_piece(table)
    if not table.forced & set(SIZE_FIELDS):
        _refuse_further_sizes(table, spare)
    if table.options.settings.get("remarks") != "ignore":
        _refuse_remarks_on_figures(table)


def is_packages_per_piece(meaning: Heading) -> bool:
    """Such as "Cartons per set"."""
    at = meaning.concepts.index("per") if meaning.has("per") else 0
    return "package" in meaning.concepts[:at] and meaning.concepts[at + 1 :] in (("piece",), ("product",), ("unit",))


def rises_by_one(cells: list[str]) -> bool:
    """As the numbers of packages do, where each may stand on several lines."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    steps = {after - before for before, after in pairwise(numbers)}
    return len(numbers) == len(cells) and 1 in steps and steps <= {0, 1}


def _refuse_one_a_row(table: Table, left: list[int]) -> None:
    """Reading one package a row would be a plausible fault, so no unexplained whole numbers may remain."""
    one_a_row = {"one package a row": {"quantity": "none"}}
    choices = {}
    for index in left:
        meaning, cells = heading(table.headers[index]), table.samples[index]
        if not cells:
            if meaning.concepts == ("count",):
                raise ask(f"{table.label(index)} is empty. Fill it in.", one_a_row)
            continue
        unexplained = set(meaning.concepts) <= {
            "number",
            "name",
            "total",
            "product",
            "ordered",
            "shipped",
            "load",
            "to",
        }
        unexplained &= not (meaning.length_unit or meaning.weight_unit)
        unexplained |= meaning.has(*_COUNTING) and not meaning.has("per", "code", "size", "weight", "volume", *AXES)
        whole = mostly(cells, _WHOLE.fullmatch) or (meaning.has(*_COUNTING) and any(map(_WHOLE.fullmatch, cells)))
        if unexplained and whole and cells != [str(number + 1) for number in range(len(cells))] and set(cells) != {"1"}:
            choices[table.label(index)] = {"quantity": table.reference(index)}
    # "Pcs/pkgs" and "Anzahl / Cartons" give one count two names.
    if (index := table.fields.get("pieces_per_package", -1)) >= 0 and spaced(table.headers[index]).endswith("s"):
        choices[table.label(index)] = {"quantity": table.reference(index)}
    if choices:
        raise ask("No column is headed as the quantity.", choices | one_a_row)
    names = table.samples[table.fields["name"]] if "name" in table.fields else []
    if counted := next(filter(_COUNT_IN_NAME.search, names), None):
        raise ask(f"The name {counted!r:.60} seems to hold a quantity. Give those a column of their own.", one_a_row)


def _refuse_package_numbers_as_counts(table: Table) -> None:
    """Under "Box", 1, 2, 2, 3 are the boxes' numbers sooner than how many there are."""
    meaning = table.meaning("quantity")
    if not meaning.has("package") or meaning.has("count", "total"):
        return
    index = table.fields["quantity"]
    header, cells = spaced(table.headers[index]), table.samples[index]
    enough = 2 if header in CELL_WORDS["one_package"] else 4 if header.endswith("s") else 3
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    labels = (
        header in CELL_WORDS["one_package"]
        and len(numbers) == len(cells) > 1
        and (min(numbers) > _HIGH_COUNT or (numbers[0] == 1 < max(numbers) and max(numbers) == len(set(numbers))))
    )
    if labels or (rises_by_one(cells) and len(set(cells)) >= enough):
        column = table.reference(index)
        raise ask(
            f"{table.label(index)} may hold the numbers of the packages rather than how many there are.",
            {"it counts them": {"quantity": column}, "it numbers them": {"package_numbers": column}},
        )


def _refuse_pieces_as_packages(table: Table, spare: list[int]) -> None:
    """Where a column that is not understood divides every quantity, one of the two counts pieces."""
    field = "quantity" if "quantity" in table.fields else "pieces"
    if field not in table.fields or table.meaning(field).has("package") or "pieces_per_package" in table.fields:
        return
    own = table.samples[table.fields[field]]
    for index in spare:
        meaning, cells = heading(table.headers[index]), table.samples[index]
        vague = set(meaning.concepts) <= {
            "count",
            "number",
            "per",
            "total",
            "piece",
            "inner",
            "outer",
            "unit",
            "size",
            "package",
            "carton",
        }
        if not vague or meaning.length_unit or meaning.weight_unit or len(cells) != len(own) or cells == own:
            continue
        if not all(cell.isdecimal() and 0 < len(cell.lstrip("0")) < 10 for cell in [*cells, *own]) or rises_by_one(
            cells
        ):
            continue
        if math.prod(map(int, cells)) >= _LONG_ODDS and all(
            int(count) % int(cell) == 0 for count, cell in zip(own, cells, strict=True)
        ):
            column, counted = table.reference(index), table.reference(table.fields[field])
            raise ask(
                f"{table.label(index)} divides every {table.label(table.fields[field])}, which may count pieces.",
                {
                    "it counts the packages": {"quantity": column},
                    "it is the pieces in each": {"pieces": counted, "pieces_per_package": column},
                    "it is something else": {"quantity": counted},
                },
            )


def _refuse_other_counting_unit(table: Table, spare: list[int]) -> None:
    """Metres, dozens and goods that come in several boxes are no count of packages."""
    field = "quantity" if "quantity" in table.fields else "pieces"
    if field not in table.fields or "pieces_per_package" in table.fields:
        return
    own = table.fields[field]
    if heading(table.headers[own].lower().replace("(dozen", "(")).has("package"):  # Alone, it is Dutch for boxes.
        return
    units = re.findall(r"[(\[](.*?)[)\]]|\bin (\w+)$", table.headers[own])
    words = {word for pair in units for word in pair}
    if own + 1 in spare and heading(table.headers[own + 1]).only("unit"):
        words |= table.distinct[own + 1]
    causes = [f"is in {word}" for word in sorted(words) if spaced(word) in CELL_WORDS["measures"]]
    causes += [
        f"counts goods that come in several packages, by {table.label(index)}"
        for index in spare
        if is_packages_per_piece(heading(table.headers[index])) and set(table.samples[index]) != {"1"}
    ]
    if causes:
        raise ask(
            f"{table.label(own)} {causes[0]}. Add a column with the number of packages.",
            {"if it is that number already": {"quantity": table.reference(own)}},
        )


def _refuse_further_sizes(table: Table, spare: list[int]) -> None:
    """Sizes that were passed over must be of something smaller inside, or of the same thing in other units."""
    for index in spare:
        header, cells = table.headers[index], table.samples[index]
        meaning = heading(plain := _SECOND.sub(" ", header))
        if len(header) == 1 or meaning.has(
            "product", "inner", "net", "door", "stack", "other", "cost", "weight", "container"
        ):
            continue
        field = "sizes" if mostly(cells, three_figures) else edge_named(meaning) if names_an_axis(meaning) else ""
        if field not in table.fields or (own := table.meaning(field)).length_unit != (
            meaning.length_unit or own.length_unit
        ):
            continue
        if meaning.has("pallet") and not own.has("pallet") and own.has("package"):
            continue
        ours = table.samples[table.fields[field]]
        pairs = [(_bulk(theirs), _bulk(one)) for theirs, one in zip(cells, ours, strict=False)]
        larger = (
            len(cells) == len(ours) and all(theirs >= one for theirs, one in pairs) and any(a > b for a, b in pairs)
        )
        if larger or plain != header:
            raise ask(
                f"{table.label(index)} also holds sizes, perhaps of the packed goods or of a second package.",
                {
                    f"to go by {table.label(column)}": {field: table.reference(column)}
                    for column in (table.fields[field], index)
                },
            )


def _bulk(cell: str) -> float:
    return math.prod(one.roughly if one else 0 for one in three_figures(cell) or [figure(cell)])


def _refuse_remarks_on_figures(table: Table) -> None:
    """Such as "dims in inches" or "weight is for both" beside one line."""
    units = {
        kind: {table.unit_of(field) for field in table.fields if KINDS.get(field) == kind} for kind in KINDS.values()
    }
    for index, header in enumerate(table.headers):
        of_weights = heading(header).has("weight") and index not in table.fields.values()
        if not (heading(header).has("remark") or of_weights) or index in table.kept:
            continue
        for cell in dict.fromkeys(table.samples[index]):
            meaning = heading(cell)
            several = is_packages_per_piece(meaning) and not table.meaning("quantity").has("package")
            if re.search(r"\d", cell) and not (several and re.search("[2-9]", cell)):
                continue
            measured = meaning.has("size", "weight", *AXES) or meaning.only()
            other_unit = any(
                None not in own and meaning.unit(kind) not in {None, *own} for kind, own in units.items() if own
            )
            whole_line = (of_weights or meaning.has("weight")) and meaning.has("total")
            if (
                several
                or (measured and other_unit and not of_weights)
                or (whole_line and "total_weight" not in table.fields)
            ):
                raise ask(
                    f"The remark {cell!r:.60} under {table.label(index)} may change what its line's figures mean. "
                    "Write them as the headers say.",
                    IGNORE_REMARKS,
                )


def _refuse_no_weight(table: Table, spare: list[int]) -> None:
    for index in spare:
        meaning = heading(table.headers[index])
        weighs = (meaning.has("weight") or meaning.weight_unit) and not meaning.has("tare", "volume", "cost", "payload")
        if weighs and any(cell[0].isdecimal() or is_number(cell) for cell in table.samples[index]):
            column = table.reference(index)
            raise ask(
                f"No column is plainly the weight, but {table.label(index)} may be.",
                {
                    "it is of one package": {"weight": column},
                    "it is of the whole line": {"total_weight": column},
                    "to go on without weights": {"weight": "none"},
                },
            )


def _refuse_sizes_of_a_piece(table: Table) -> None:
    field = next(name for name in ("sizes", "length", "height") if name in table.fields)
    meaning = table.meaning(field)
    packed = "pieces_per_package" in table.fields and set(table.samples[table.fields["pieces_per_package"]]) != {"1"}
    if packed and field not in table.forced and meaning.has("product", "piece", "inner") and not meaning.has("outer"):
        raise ListError(
            f"{table.label(table.fields[field])} seems to be of one piece, but the list packs several to a package. "
            'Give the packages\' sizes, or name these with --columns, as in "sizes=D" or "length=D,width=E,height=F".'
        )
