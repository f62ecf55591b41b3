"""Which columns hold the sizes, and each row's length, width and height."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import pairwise, takewhile

from stowly.cargo.measures import EDGES, Size
from stowly.core.amounts import three_figures, two_figures
from stowly.formats.lists.delimited import ENCODING_FIX
from stowly.formats.lists.grid import Row
from stowly.formats.lists.layout import THREE_SIZES
from stowly.formats.lists.questions import Choices, ListError, Unclear
from stowly.formats.lists.table import Table, mostly
from stowly.formats.lists.words import AXES, VOCABULARY, Heading, heading, is_number

SIZE_FIELDS = (*EDGES, "sizes", "diameter")

_MOST_SLENDER_STANDING = 5  # "Ø60 x 90" is a drum, and "Ø11 x 600" a pipe.
_LETTERS = {letter: axis for axis in AXES for letter in VOCABULARY["initials"].get(axis, ())}
_NO_SIZES = ("count", "number", "code", "package", "piece", "weight", "gross", "net", "volume", "cost")
_SEVERAL = {"Each is a further package": {"across": "packages"}}
_Sizes = dict[str, int]  # Columns by field.


def axes_of(names: list[str]) -> list[str] | None:
    """The edge that each of three words or initials stands for. Depth is whichever edge is not named."""
    if triple := next((one for one in VOCABULARY["initials"]["together"] if sorted(one) == sorted(names)), None):
        left = list(zip(triple, EDGES, strict=True))
        return [left.pop([letter for letter, _ in left].index(name))[1] for name in names]
    axes = [_LETTERS.get(name, name) for name in names]
    missing = [edge for edge in EDGES if edge not in axes]
    axes = [missing[0] if axis == "depth" and len(missing) == 1 else axis for axis in axes]
    return axes if sorted(axes) == sorted(EDGES) else None


def assign_sizes(table: Table, free: list[int], prefer: tuple[str, ...], avoid: tuple[str, ...]) -> None:
    """Choose among the `free` columns. Those with a concept in `prefer` beat plain ones, which beat `avoid`."""
    if not any(table.samples):
        raise ListError("There are no rows under the header, so there is nothing to read.")
    ranks = {
        i: rank for i in free if table.samples[i] and (rank := _rank(table.meanings[i], prefer, avoid)) is not None
    }
    found = list(_sets_of_sizes(table, ranks)) if set(table.forced).isdisjoint(SIZE_FIELDS) else []
    loose = _edge_by_edge(table, ranks)
    if _is_complete(loose) and all("sizes" in sizes for sizes in found):
        found.append(loose)
    if not found:
        table.fields |= loose
        raise _missing_sizes(table, [index for index in free if index not in loose.values()])
    worst = [min(ranks.get(index, 0) for index in sizes.values()) for sizes in found]
    best = [sizes for sizes, rank in zip(found, worst, strict=True) if rank == max(worst)]
    # The same headers in inches and in metric units are the same sizes twice.
    twice = len(best) == 2 and len({table.meanings[min(sizes.values())].concepts for sizes in best}) == 1
    best = [sizes for sizes in best if not (twice and _in_inches(table.meanings[min(sizes.values())]))] or best
    if len(best) > 1:
        raise Unclear("More than one set of columns holds sizes.", _choices(table, best), _SEVERAL)
    table.fields |= best[0] | {field: loose[field] for field in loose.keys() & {"diameter"} if "sizes" not in best[0]}
    if "sizes" in table.fields:
        table.size_order = _header_order(table, table.fields["sizes"])


def _rank(meaning: Heading, prefer: tuple[str, ...], avoid: tuple[str, ...]) -> int | None:
    if meaning.has("door") or (meaning.has("stack", "max", "weight", "other", "cost") and not meaning.has(*prefer)):
        return None
    sized = meaning.has("size", *AXES) or meaning.letters or meaning.length_unit
    return (0 if meaning.has(*avoid) else 1 + meaning.has(*prefer)) - 3 * bool(meaning.unknown or not sized)


def _in_inches(meaning: Heading) -> bool:
    return meaning.length_unit in ("in", "ft")


def _is_complete(sizes: _Sizes) -> bool:
    return "sizes" in sizes or sizes.keys() >= set(EDGES) or ("diameter" in sizes and len(sizes) > 1)


def _choices(table: Table, sets: Iterable[_Sizes]) -> Choices:
    return {", ".join(f"{table.label(i)} as {name}" for name, i in one.items()): table.references(one) for one in sets}


def _sets_of_sizes(table: Table, ranks: dict[int, int]) -> Iterator[_Sizes]:
    """In one column, under one header, or in three columns whose headers differ only in the edge that they name."""
    families: dict[object, list[int]] = defaultdict(list)
    for index, rank in ranks.items():
        meaning, cells = table.meanings[index], table.samples[index]
        headed = meaning.has("size", *AXES) or len(meaning.letters) == 3 or meaning.length_unit
        typed = mostly(cells, lambda cell: three_figures(cell) or THREE_SIZES.search(cell))
        if typed and (headed or all(three_figures(cell) and re.search("[xX×*]", cell) for cell in cells)):
            yield {"sizes": index}
        elif spread := _spread(table, index):
            yield spread
        elif meaning.axis not in ("", "diameter"):
            family = families[rank, meaning.has("pallet"), meaning.has("carton"), _in_inches(meaning)]
            family.append(index)
            if axes := axes_of([table.meanings[one].axis for one in family[-3:]]):
                yield dict(zip(axes, family[-3:], strict=True))
                family.clear()


def _edge_by_edge(table: Table, ranks: dict[int, int]) -> _Sizes:
    """The user's columns, and the best for each edge that is left. A footprint gives two."""
    sizes: _Sizes = {}
    for index in [] if "sizes" in table.fields else sorted(ranks, key=lambda index: (ranks[index], -index)):
        meaning = table.meanings[index]
        if "h" not in meaning.letters and not meaning.has("height") and all(map(two_figures, table.samples[index])):
            sizes |= {"length": index, "width": index} if ranks[index] >= 0 or meaning.length_unit else {}
        elif edge := _LETTERS.get(meaning.axis, meaning.axis):
            sizes[edge] = index
    sizes |= {field: table.fields[field] for field in SIZE_FIELDS if field in table.fields}
    if len(missing := [edge for edge in EDGES if edge not in sizes]) == 1 and "depth" in sizes:
        sizes[missing[0]] = sizes["depth"]
    return {
        name: sizes[name]
        for name in SIZE_FIELDS
        if name in sizes and (name in table.fields or name not in table.forced)
    }


def _missing_sizes(table: Table, free: list[int]) -> ListError:
    """Whatever the headers mean, the user can point at the height, and then at the two columns of the base."""
    missing = [edge for edge in EDGES if edge not in table.fields]
    unsettled = (index for index in free if table.meanings[index].unknown or not table.meanings[index].has(*_NO_SIZES))
    numbers = [index for index in unsettled if table.samples[index] and mostly(table.samples[index], is_number)]
    measured = [index for index in numbers if table.meanings[index].length_unit]
    numbers = measured if len(measured) >= len(missing) else numbers
    listed = ", ".join(table.label(index) for index, cells in enumerate(table.samples[:40]) if cells)
    garbled = "" if table.block.sheet or listed.isascii() else f" If they look garbled: {ENCODING_FIX}"
    fix = 'Name them by header, letter or number, as in --columns "length=D,width=E,height=F" or "sizes=D".'
    cause = f"No column was found for the {' and '.join(missing)}. The columns are: {listed}. {fix}{garbled}"
    if len(numbers) < len(missing):
        return ListError(cause)
    sets = [{missing[-1]: index} for index in numbers]
    if missing == ["length", "width"]:
        sets = [dict(zip(missing, pair, strict=True)) for pair in pairwise(numbers)]
    return Unclear(cause, _choices(table, sets))


def refuse_other_sizes(table: Table, spare: list[int]) -> None:
    """The sizes must be the packages'. Any that are passed over must be of the goods, or the same in other units."""
    if not set(table.forced).isdisjoint(SIZE_FIELDS):
        return
    sizes = {field: table.fields[field] for field in SIZE_FIELDS if field in table.fields}
    own, label = table.meanings[min(sizes.values())], table.label(min(sizes.values()))
    of_goods = own.has("inner") or (own.has("product", "piece", "unit", "net") and not own.has("package", "gross"))
    if of_goods and not own.has("outer") and len(table.counting) > 1:
        others = _sets_of_sizes(table, {index: 0 for index in spare if table.samples[index]})
        cause = f"{label} seems to be of one piece, but a package may hold several. Give the packages' sizes."
        raise Unclear(cause, _choices(table, [sizes, *others]))
    for index in (index for index in spare if table.samples[index] and len(table.headers[index]) > 1):
        meaning = heading(re.sub(r"(?<![\dm])2\b", " ", table.headers[index]))  # As in "L2", of a second box.
        field = "sizes" if mostly(table.samples[index], three_figures) else _LETTERS.get(meaning.axis, meaning.axis)
        of_else = meaning.has("product", "net", "inner", "door", "stack", "cost", "weight", "container")
        of_else &= table.meaning(field if field in sizes else min(sizes.values())).has("package") <= own.has("package")
        outranked = own.has("package", "outer", "gross") and table.meanings[index].only(
            "size", "each", "unit", "piece", *AXES
        )
        converted = meaning.length_unit and _in_inches(meaning) != _in_inches(own)
        if field in (*EDGES, "sizes") and not (of_else or outranked or converted):
            others = _sets_of_sizes(table, {index: 0 for index in spare if table.samples[index]})
            choices = _choices(table, [sizes, *(list(others) or [sizes | {field: index}] * (field in sizes))])
            raise Unclear(f"{table.label(index)} also holds sizes, perhaps of a second package.", choices, _SEVERAL)


def _spread(table: Table, index: int) -> _Sizes | None:
    """Three columns of numbers under one header, perhaps with columns of "x" between them."""
    meaning, headers = table.meanings[index], table.headers
    if (meaning.axis or not meaning.has("size")) and len(_named_axes(meaning)) != 3:
        return None
    under = takewhile(lambda other: headers[other] in ("", headers[index]), range(index, len(headers)))
    columns = [other for other in under if table.samples[other] and mostly(table.samples[other], is_number)][:3]
    return dict(zip(_header_order(table, index), columns, strict=True)) if len(columns) == 3 else None


def _named_axes(meaning: Heading) -> list[str]:
    words = [edge for edge in meaning.edges if edge in AXES]
    named = [edge for edge in meaning.edges if edge != "x" or meaning.letters == "xyz"]
    return words if len(words) == 3 else named[-3:]


def _header_order(table: Table, index: int) -> list[str]:
    """By the header or else a remark such as "Sizes are H x W x D". One that is not understood is asked about."""
    orders = {"first": ["height", "length", "width"], "second": ["length", "height", "width"], "last": list(EDGES)}
    if place := table.options.settings.get("height_is"):
        return orders[place]
    for meaning in [table.meanings[index], *(one for one in table.remarks if one.has("size", *AXES))]:
        if order := axes_of(named := _named_axes(meaning)):
            return order
        height_first = not {"h", "height"}.isdisjoint(named[:-1]) and named[-1] not in ("h", "height")
        unknown = len(named) < 2 and len(re.findall(r"\w\.? ?(?: x |[×*]) ?\w", table.headers[index])) == 2
        if (len(named) == 3 or height_first or unknown) and "diameter" not in named and "sizes" not in table.forced:
            choices = {f"The height is {place}": {"height_is": place} for place in orders}
            raise Unclear(f"It is not clear in which order {table.label(index)} gives the sizes.", choices)
    return list(EDGES)


def size_of(table: Table, row: Row) -> Size:
    """As it is listed, so that a pipe lies along its length."""
    edges = _edges_in_one_cell(table, row) if "sizes" in table.fields else [table.measure(row, edge) for edge in EDGES]
    if any(edges) and (diameter := table.measure(row, "diameter")):
        filled = [diameter if edge is None else edge for edge in edges]
        edges = [*filled] if filled.count(diameter) > 1 else edges
    length, width, height = edges
    if length and width and height:
        return length, width, height
    given = [field for field in SIZE_FIELDS if field in table.fields]
    if blank := [field for field in given if field == "sizes" or not table.measure(row, field)]:
        raise ListError(f"{table.holds(row, blank[0])}, where a size above zero is needed.")
    spare = {f"{table.label(table.fields[edge])} is no size": {edge: "none"} for edge in given if edge in EDGES}
    raise Unclear(f"A diameter and one size along the axis are needed in {row}.", spare)


def _edges_in_one_cell(table: Table, row: Row) -> list[Decimal | None]:
    if (figures := three_figures(table.text(row, "sizes"))) is None:
        needed = "three sizes such as 120x80x95 are needed, and nothing else. Each size of package takes a row"
        raise ListError(f"{table.holds(row, 'sizes')}, where {needed}.")
    labels, sizes = [one.label for one in figures], [table.measure(row, "sizes", one) for one in figures]
    if labels[:2] == ["ø", "ø"]:
        lies = labels[2] != "h" if labels[2] else (sizes[2] or 0) > _MOST_SLENDER_STANDING * (sizes[0] or 0)
        return sizes[::-1] if lies else sizes
    order = list(EDGES) if labels == ["", "", "h"] else axes_of(labels) if any(labels) else table.size_order
    if order is None:
        raise ListError(f"{table.holds(row, 'sizes')}. Mark its sizes L, W and H, or leave the letters out.")
    return [sizes[order.index(edge)] for edge in EDGES]


def diameter_of(table: Table, row: Row, size: Size) -> Decimal | None:
    """None for a box, such as one that something round is packed in."""
    if len(set(size)) == 3:
        return None
    figures = three_figures(table.text(row, "sizes"))
    diameter = size[1] if figures and figures[0].label == "ø" else table.measure(row, "diameter")
    return diameter if diameter and size.count(diameter) > 1 else None
