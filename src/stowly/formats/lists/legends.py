"""Lines whose sizes stand elsewhere: in a legend of carton types, a table of articles, or one remark for all."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from stowly.core.amounts import three_figures
from stowly.formats.lists.grid import Row, Sheet
from stowly.formats.lists.layout import THREE_SIZES, Block, guessed_block, has_figures, is_labelled_total
from stowly.formats.lists.words import Heading, heading, spaced

_ENTRY = re.compile(r"(.+?)[ :=-]+(\d[\d.,]*\D{0,3}[x×*X] ?\d.*)")


def looked_up(blocks: list[Block]) -> Block | None:
    """The one table that counts packages and has no sizes, with those that the rest of the file gives its lines."""
    tables = [*blocks, *(guessed_block(Sheet(block.sheet, block.titles)) for block in blocks if block.titles)]
    counting = [table for table in tables if any(map(_counts_packages, map(heading, table.headers)))]
    if len(counting) != 1 or sum(bool(heading(header).axis) for header in counting[0].headers) > 1:
        return None
    lines = counting[0]
    remarks = {row: entry for row in [*lines.titles[-30:], *lines.rows[-30:]] if (entry := _entry(row))}
    lines = replace(lines, rows=[row for row in lines.rows if row not in remarks], titles=[*lines.titles, *remarks])
    if any(THREE_SIZES.search(cell) and three_figures(cell) for row in lines.rows for cell in row.cells):
        return None
    if len(remarks) == 1:
        ((label, sizes),) = remarks.values()
        if heading(label).has("package") and not heading(label).has("pallet", "container", "max"):
            return _joined(lines, [label], dict.fromkeys(_lines(lines), Row(0, [sizes])))
    typed = [Row(0, [label.split()[-1], sizes]) for label, sizes in remarks.values()]
    legends = [Block("", ["", "Size"], typed, [])]
    legends += [one for one in blocks if one.recognised and one is not counting[0]]
    return next((joined for legend in legends for joined in _joins(lines, legend)), None)


def _counts_packages(meaning: Heading) -> bool:
    return meaning.has("package", "count") and meaning.only("package", "carton", "pallet", "crate", "count", "total")


def _entry(row: Row) -> tuple[str, str] | None:
    """Such as "Type A: 60 x 40 x 35 cm"."""
    found = row.filled <= 2 and _ENTRY.fullmatch(" ".join(filter(None, row.cells)))
    return (found[1], found[2]) if found and three_figures(found[2]) else None


def _lines(table: Block) -> list[Row]:
    return [row for row in table.rows if has_figures(row) and not is_labelled_total(row)]


def _joins(table: Block, legend: Block) -> Iterator[Block]:
    """By each pair of columns that hold the same keys, unless these are mere line numbers."""
    lines = _lines(table)
    for key, index in product(range(2), range(len(table.headers))):
        entries = {spaced(row.cell(key)): row for row in legend.rows if row.cell(key)}
        found = {row: entry for row in lines if (entry := entries.get(spaced(row.cell(index))))}
        named = not all(len(text) < 3 and text.isdecimal() for text in entries)
        if named and 2 * len(found) > len(lines) and len(entries) == sum(bool(row.cell(key)) for row in legend.rows):
            yield _joined(table, legend.headers, found)


def _joined(table: Block, headers: list[str], entries: dict[Row, Row]) -> Block:
    width = max(len(table.headers), *(len(row.cells) for row in table.rows))

    def beside(cells: list[str], more: list[str]) -> list[str]:
        return cells + [""] * (width - len(cells)) + more

    rows = [replace(row, cells=beside(row.cells, entries[row].cells)) if row in entries else row for row in table.rows]
    return replace(table, headers=beside(table.headers, headers), rows=rows, recognised=True)
