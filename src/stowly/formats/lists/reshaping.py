"""Giving each size of package one row, where sizes stand in a legend or side by side, or a line takes two rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, dropwhile, islice, pairwise, product

from stowly.core.amounts import three_figures
from stowly.formats.lists.grid import Row, Sheet
from stowly.formats.lists.layout import THREE_SIZES, Block, guessed_block, has_sizes, is_labelled_total
from stowly.formats.lists.words import AXES, Heading, heading, is_number, spaced

_WORD = re.compile(r"[^\W\d]+|\d+")
_ENTRY = re.compile(r"(.+?)[ :=-]+(\d[\d.,]*\D{0,3}[x×*X] ?\d.*)")


def unfolded(block: Block, asked: bool) -> Block:
    """A table may go on to the right of itself. If `asked`, so may a row: under "Box 2 size" or "Odd carton size"."""
    parts = _side_by_side(block.headers, _marks(block.headers) if asked else set())
    shared = parts.pop("", {})
    if len(parts) < 2 or (shared and not asked):
        return block
    headers, rows = list(dict.fromkeys(chain(shared, *parts.values()))), []
    blank = {header: "1" if _counts_packages(heading(header)) else "" for header in headers}
    for row in block.rows:
        for place, part in enumerate([part for part in parts.values() if any(map(row.cell, part.values()))] or [{}]):
            # What is weighed once for a row must count once.
            columns = {header: index for header, index in shared.items() if not (place and _weighs(heading(header)))}
            cells = blank | {header: row.cell(index) for header, index in (columns | part).items()}
            rows.append(replace(row, cells=list(cells.values()), merged=frozenset()))
    return replace(block, headers=headers, rows=rows)


def with_rates_extended(block: Block) -> Block:
    """A line may give one carton's figures, as "@14.4", over a row with those of all its cartons. These count."""
    plain = [index for index, header in enumerate(block.headers) if not heading(header).has("each", "per", "unit")]
    rows = block.rows[:1]
    for above, row in pairwise(block.rows):
        rates = [index for index in plain if above.cell(index).startswith("@")] if row.filled < above.filled else []
        if len(rates) == row.filled > 0 and all(is_number(row.cell(index)) for index in rates):
            rows[-1] = replace(above, cells=[row.cell(index) or cell for index, cell in enumerate(above.cells)])
        else:
            rows.append(row)
    return replace(block, rows=rows)


def _marks(headers: list[str]) -> set[str]:
    """The words that tell the headers of sizes apart."""
    sized = [set(_WORD.findall(one)) for one in headers if heading(one).has("size", *AXES) or heading(one).letters]
    differing = (word for words in sized for word in words - set.intersection(*sized))
    return {word for word in differing if word.isdecimal() or heading(word).unknown}


def _side_by_side(headers: list[str], marks: set[str]) -> dict[str, dict[str, int]]:
    """Each part's columns, by their headers without its mark. Those under "" belong to every part."""
    parts: dict[str, dict[str, int]] = defaultdict(dict)
    for index, header in enumerate(headers):
        mark = next((word for word in _WORD.findall(header) if word in marks), "")
        copy = str(headers[:index].count(header) + 1) if headers.count(header) > 1 else ""
        if header:
            parts[mark or copy][" ".join(header.replace(mark, "", 1).split())] = index
    return parts


def _weighs(meaning: Heading) -> bool:
    return meaning.has("weight", "gross", "net", "volume") or bool(meaning.weight_unit)


def looked_up(blocks: list[Block]) -> list[list[Block]]:
    """Each table that has no sizes, with those that the rest of the file gives its lines."""
    legends = [block for block in blocks if block.recognised and not _has_packages(block.headers)]
    if any(block.recognised and block not in legends and not _lacks_sizes(block) for block in blocks):
        return []
    others = [block.titles for block in legends] + [_from_next_header(block.rows) for block in legends]
    tables = [*blocks, *(guessed_block(Sheet(blocks[0].sheet, rows)) for rows in others if rows)]
    return [joined for table in filter(_lacks_sizes, tables) for joined in islice(_with_sizes(table, legends), 1)]


def _has_packages(headers: list[str]) -> bool:
    return any(_counts_packages(one) or (one.has("package") and one.has("number")) for one in map(heading, headers))


def _from_next_header(rows: list[Row]) -> list[Row]:
    return list(dropwhile(lambda row: any(map(is_number, row.cells)) or not _has_packages(row.cells), rows))


def _lacks_sizes(table: Block) -> bool:
    cells = (cell for row in table.rows if not _entry(row) for cell in row.cells)
    edges = [header for header in table.headers if heading(header).axis]
    several = len(edges) > 2 or (len(edges) == 2 and max(map(len, edges)) > 1)  # A bare S and L are garments' sizes.
    named = several or any(heading(header).has("size") and not heading(header).unknown for header in table.headers)
    return any(table.headers) and not named and not any(map(THREE_SIZES.search, cells))


def _with_sizes(table: Block, legends: list[Block]) -> Iterator[list[Block]]:
    remarks = {row: entry for row in [*table.titles[-30:], *table.rows[-30:]] if (entry := _entry(row))}
    table = replace(table, rows=[row for row in table.rows if row not in remarks], titles=[*table.titles, *remarks])
    for label, sizes in remarks.values() if len(remarks) == 1 and _has_packages(table.headers) else ():
        if heading(label).has("package") and not heading(label).has("pallet", "container", "max"):
            yield [_joined(table, [label], dict.fromkeys(_lines(table), Row(0, [sizes])))]
    typed = Block("", ["", "Size"], [Row(0, [label.split()[-1], sizes]) for label, sizes in remarks.values()], [])
    for legend in [typed] * _has_packages(table.headers) + legends:
        for entries in _matches(table, legend):
            # A table with further articles may be the cargo itself, so it stays to be asked about.
            further = legend is not typed and set(filter(has_sizes, legend.rows)) - {*entries.values(), *table.rows}
            yield [_joined(table, legend.headers, entries), *[replace(legend, titles=[])] * bool(further)]


def _counts_packages(meaning: Heading) -> bool:
    return meaning.has("package", "count") and meaning.only("package", "carton", "pallet", "crate", "count", "total")


def _entry(row: Row) -> tuple[str, str] | None:
    """Such as "Type A: 60 x 40 x 35 cm"."""
    found = row.filled <= 2 and _ENTRY.fullmatch(" ".join(filter(None, row.cells)))
    return (found[1], found[2]) if found and three_figures(found[2]) else None


def _lines(table: Block) -> list[Row]:
    return [row for row in table.rows if any(map(is_number, row.cells[1:])) and not is_labelled_total(row)]


def _matches(table: Block, legend: Block) -> Iterator[dict[Row, Row]]:
    """The lines' entries, by each pair of columns that hold the same keys, unless these are mere line numbers."""
    lines, own = _lines(table), set(table.rows)
    rows = [row for row in legend.rows if row not in own]
    for key, index in product(range(2), range(len(table.headers))):
        entries = {spaced(row.cell(key)): row for row in rows if row.cell(key)}
        found = {row: entry for row in lines if (entry := entries.get(spaced(row.cell(index))))}
        named = not all(len(text) < 3 and text.isdecimal() for text in entries)
        if named and 2 * len(found) > len(lines) and len(entries) == sum(bool(row.cell(key)) for row in rows):
            yield found


def _joined(table: Block, headers: list[str], entries: dict[Row, Row]) -> Block:
    width = max(len(table.headers), *(len(row.cells) for row in table.rows))

    def beside(cells: list[str], more: list[str]) -> list[str]:
        return cells + [""] * (width - len(cells)) + more

    rows = [replace(row, cells=beside(row.cells, entries[row].cells)) if row in entries else row for row in table.rows]
    return replace(table, headers=beside(table.headers, headers), rows=rows, recognised=True)
