"""Which columns hold the sizes, and each row's length, width and height."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile

from stowly.cargo.problem import EDGES, Size
from stowly.core.amounts import three_figures, two_figures
from stowly.formats.lists.delimited import ENCODING_FIX
from stowly.formats.lists.grid import Row
from stowly.formats.lists.layout import THREE_SIZES, names_an_axis
from stowly.formats.lists.questions import ListError, Unclear
from stowly.formats.lists.table import Table, mostly
from stowly.formats.lists.words import AXES, Heading, heading, is_number

SIZE_FIELDS = (*EDGES, "sizes", "diameter")

_MOST_SLENDER_STANDING = 5  # "Ø60 x 90" is a drum, and "Ø11 x 600" a pipe.
_LETTERS = {
    **dict.fromkeys("lxд", "length"),
    **dict.fromkeys("wbyш", "width"),
    **dict.fromkeys("hzв", "height"),
    **dict.fromkeys("dtpг", "depth"),
}
# Initials that mean something else together, as those of length, width and height. They may come in any order.
_TRIPLES = (
    *("llh", "lla", "cla", "laa", "lpa", "laf", "lah"),  # French, Italian, Portuguese and Spanish
    *("dsw", "gsw", "dsv", "hsv", "hsm", "plk", "slk", "bey", "dgy", "ugy", "plt"),  # Polish to Indonesian
)


def axes_of(names: list[str]) -> list[str] | None:
    """The edge that each of three words or initials stands for. Depth is whichever edge is not named."""
    if triple := next((one for one in _TRIPLES if sorted(one) == sorted(names)), None):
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
    if "sizes" not in table.fields and not table.fields.keys() >= set(EDGES):
        ranks = {index: _rank(table.meanings[index], prefer, avoid) for index in free if table.samples[index]}
        table.fields |= _best_sizes(table, {index: rank for index, rank in ranks.items() if rank is not None})
    if "sizes" in table.fields:
        table.size_order = _header_order(table, table.fields["sizes"])


def _rank(meaning: Heading, prefer: tuple[str, ...], avoid: tuple[str, ...]) -> int | None:
    if meaning.has("door") or (meaning.has("stack", "max", "weight", "other", "cost") and not meaning.has(*prefer)):
        return None
    sized = meaning.has("size", *AXES) or meaning.letters or meaning.length_unit
    return (0 if meaning.has(*avoid) else 1 + meaning.has(*prefer)) - 3 * bool(meaning.unknown or not sized)


def _best_sizes(table: Table, ranks: dict[int, int]) -> dict[str, int]:
    found = [(min(ranks.get(index, 0) for index in sizes.values()), sizes) for sizes in _sets_of_sizes(table, ranks)]
    best = [sizes for rank, sizes in found if rank == max(rank for rank, _ in found)]
    if len(best) > 1:
        choices = {", ".join(map(table.label, sizes.values())): table.references(sizes) for sizes in best}
        raise Unclear("More than one set of columns holds sizes.", choices)
    if best:
        return best[0]
    named = {_edge(table.meanings[index]): index for index in ranks if names_an_axis(table.meanings[index])}
    table.fields = {edge: named[edge] for edge in EDGES if edge in named} | table.fields
    missing = " and ".join(edge for edge in EDGES if edge not in table.fields)
    cause = f"No column was found for the {missing}" if missing else "More than three columns name sizes"
    listed = ", ".join(table.label(index) for index, cells in enumerate(table.samples[:40]) if cells)
    garbled = "" if table.block.sheet or listed.isascii() else f" If they look garbled: {ENCODING_FIX}"
    fix = 'Name them by header, letter or number, as in --columns "length=D,width=E,height=F" or "sizes=D".'
    raise ListError(f"{cause}. The columns are: {listed}. {fix}{garbled}")


def _sets_of_sizes(table: Table, ranks: dict[int, int]) -> Iterator[dict[str, int]]:
    """In one column, under one header, or in columns whose headers differ only in the edge that they name."""
    given = {table.fields[field]: field for field in SIZE_FIELDS if field in table.fields}
    families: dict[object, dict[int, str]] = defaultdict(dict)
    footprints = []
    for index, rank in ranks.items():
        meaning, cells = table.meanings[index], table.samples[index]
        headed = meaning.has("size", *AXES) or len(meaning.letters) == 3 or meaning.length_unit
        in_one = mostly(cells, lambda cell: three_figures(cell) or THREE_SIZES.search(cell))
        in_one &= bool(headed) or all(three_figures(cell) and THREE_SIZES.search(cell) for cell in cells)
        if whole := {"sizes": index} if in_one else _spread(table, index):
            yield from [whole] * (not given)
        elif not meaning.has("height") and "h" not in meaning.letters and rank >= 0 and all(map(two_figures, cells)):
            footprints.append(index)
        elif names_an_axis(meaning):
            family = rank, meaning.has("pallet"), meaning.has("carton"), meaning.length_unit in ("in", "ft")
            families[family][index] = next((word for word in meaning.concepts if word in AXES), meaning.letters)
    mixed = {index: name for names in families.values() for index, name in names.items()}
    complete = [sizes for names in families.values() if (sizes := _complete(names | given))]
    yield from complete or filter(None, [_complete(mixed | given)])
    if len(footprints) == 1 and [_LETTERS.get(name, name) for name in mixed.values()] == ["height"]:
        yield {"length": footprints[0], "width": footprints[0], "height": min(mixed)}


def refuse_other_sizes(table: Table, spare: list[int]) -> None:
    """The sizes must be the packages'. Any that are passed over must be of the goods, or the same in other units."""
    sizes = {field: table.fields[field] for field in SIZE_FIELDS if field in table.fields}
    own, label = table.meanings[min(sizes.values())], table.label(min(sizes.values()))
    if not set(table.forced).isdisjoint(SIZE_FIELDS):
        return
    of_goods = own.has("product", "piece", "unit", "net") and not own.has("package", "gross")
    if (of_goods or own.has("inner")) and not own.has("outer") and len(table.counting) > 1:
        cause = f"{label} seems to be of one piece, but a package may hold several. Give the packages' sizes."
        raise Unclear(cause, {"These are the packages' sizes": table.references(sizes)})
    for index in spare:
        meaning = heading(re.sub(r"(?<![\dm])2\b", " ", table.headers[index]))  # As in "L2", of a second box.
        field = "sizes" if mostly(table.samples[index], three_figures) else _edge(meaning) * names_an_axis(meaning)
        of_else = meaning.has("product", "net", "inner", "door", "stack", "cost", "weight", "container")
        outranked = (
            own.has("package", "outer", "gross") and meaning == table.meanings[index] and meaning.only("size", *AXES)
        )
        converted = meaning.length_unit not in (None, own.length_unit)
        if field in sizes and len(table.headers[index]) > 1 and not (of_else or outranked or converted):
            choices = {f"Go by {table.label(i)}": {field: table.reference(i)} for i in (sizes[field], index)}
            raise Unclear(f"{table.label(index)} also holds sizes, perhaps of a second package.", choices)


def _edge(meaning: Heading) -> str:
    """The edge that a header of one size stands for."""
    return next((concept for concept in meaning.concepts if concept in AXES), _LETTERS.get(meaning.letters, ""))


def _complete(names: dict[int, str]) -> dict[str, int] | None:
    words = {index: name for index, name in names.items() if name in AXES}
    for tried in (words, names):
        round_ones = {index: name for index, name in tried.items() if name == "diameter"}
        edges = {index: name for index, name in tried.items() if name != "diameter"}
        if len(edges) == 4:
            edges = {index: name for index, name in edges.items() if _LETTERS.get(name, name) != "depth"}
        if axes := axes_of(list(edges.values())):
            return {**dict(zip(axes, edges, strict=True)), **{name: i for i, name in round_ones.items()}}
        along = [_LETTERS.get(name, name) for name in edges.values()]
        if len(round_ones) == 1 and along and len(set(along) & set(EDGES)) == len(along):
            return {"diameter": min(round_ones), **dict(zip(along, edges, strict=True))}
    return None


def _spread(table: Table, index: int) -> dict[str, int] | None:
    """Three columns of numbers under one header, perhaps with columns of "x" between them."""
    meaning = table.meanings[index]
    if (not meaning.has("size") or names_an_axis(meaning)) and len(_named_axes(meaning)) != 3:
        return None
    under = takewhile(
        lambda other: table.headers[other] in ("", table.headers[index]), range(index, len(table.headers))
    )
    columns = [other for other in under if table.samples[other] and mostly(table.samples[other], is_number)][:3]
    return dict(zip(_header_order(table, index), columns, strict=True)) if len(columns) == 3 else None


def _named_axes(meaning: Heading) -> list[str]:
    words = [edge for edge in meaning.edges if edge in AXES]
    named = [edge for edge in meaning.edges if edge != "x" or meaning.letters == "xyz"]
    return words if len(words) == 3 else named[-3:]


def _header_order(table: Table, index: int) -> list[str]:
    """By the header or else a remark such as "Sizes are H x W x D". One that is not understood is refused."""
    header = table.headers[index]
    for meaning in [heading(header), *(one for one in table.remarks if one.has("size", *AXES))]:
        named = _named_axes(meaning)
        if order := axes_of(named):
            return order
        height_first = len(named) > 1 and named[-1] not in ("h", "height") and not {"h", "height"}.isdisjoint(named)
        unknown = len(named) < 2 and len(re.findall(r"\w\.? ?(?: x |[×*]) ?\w", header)) == 2
        if (len(named) == 3 or height_first or unknown) and "diameter" not in named and "sizes" not in table.forced:
            raise Unclear(
                f"It is not clear in which order {table.label(index)} gives the sizes.",
                {"The height is last": {"sizes": table.reference(index)}},
            )
    return list(EDGES)


def size_of(table: Table, row: Row) -> Size:
    """As it is listed, so that a pipe lies along its length."""
    edges = _edges_in_one_cell(table, row) if "sizes" in table.fields else {e: table.measure(row, e) for e in EDGES}
    if diameter := table.measure(row, "diameter"):
        filled: dict[str, Decimal | None] = {
            edge: diameter if value is None else value for edge, value in edges.items()
        }
        edges = filled if any(edges.values()) and [*filled.values()].count(diameter) > 1 else edges
    length, width, height = (edges[edge] for edge in EDGES)
    if not (length and width and height):
        field = "sizes" if "sizes" in table.fields else next(edge for edge in EDGES if not edges[edge])
        if field not in table.fields:
            raise ListError(f"A diameter and one size along the axis are needed in {row}.")
        raise ListError(f"{table.holds(row, field)}, where a size above zero is needed.")
    return length, width, height


def _edges_in_one_cell(table: Table, row: Row) -> dict[str, Decimal | None]:
    if (figures := three_figures(table.text(row, "sizes"))) is None:
        needed = "three sizes such as 120x80x95 are needed, and nothing else. Each size of package takes a row"
        raise ListError(f"{table.holds(row, 'sizes')}, where {needed}.")
    labels, sizes = [one.label for one in figures], [table.measure(row, "sizes", one) for one in figures]
    if labels[:2] == ["ø", "ø"]:
        lies = labels[2] != "h" if labels[2] else (sizes[2] or 0) > _MOST_SLENDER_STANDING * (sizes[0] or 0)
        return dict(zip(EDGES, sizes[::-1] if lies else sizes, strict=True))
    order = list(EDGES) if labels == ["", "", "h"] else axes_of(labels) if any(labels) else table.size_order
    if order is None:
        raise ListError(f"{table.holds(row, 'sizes')}. Mark its sizes L, W and H, or leave the letters out.")
    return dict(zip(order, sizes, strict=True))


def diameter_of(table: Table, row: Row, size: Size) -> Decimal | None:
    """None for a box, such as one that something round is packed in."""
    figures = three_figures(table.text(row, "sizes"))
    marked = figures and figures[0].label == "ø"
    diameter = size[1] if marked else table.measure(row, "diameter")
    return diameter if diameter and size.count(diameter) > 1 else None
