"""A file's sheets, and which of their tables hold the cargo."""

from collections import Counter

from stowly.core import limits
from stowly.core.amounts import three_figures
from stowly.core.text import fold
from stowly.formats.lists.delimited import read_delimited
from stowly.formats.lists.grid import Sheet
from stowly.formats.lists.layout import Block, find_blocks, has_figures, has_sizes
from stowly.formats.lists.options import Options
from stowly.formats.lists.questions import ListError, Unclear
from stowly.formats.lists.reshaping import looked_up, unfolded, with_rates_extended
from stowly.formats.lists.words import heading, is_number, pattern, spaced


def read_sheets(content: bytes, filename: str, encoding: str | None = None) -> list[Sheet]:
    """By what the content is, because exports often carry the wrong extension."""
    limits.require_at_most(len(content), limits.MAX_DOCUMENT_BYTES, f"bytes in {filename}")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from stowly.formats.lists.workbook import read_workbook

        sheets = read_workbook(content, filename)
    else:
        sheets = [Sheet("", read_delimited(content, filename, encoding))]
    if not any(sheet.rows for sheet in sheets):
        raise ListError(f"{filename} is empty.")
    return [sheet for sheet in sheets if sheet.rows]


def choose_blocks(sheets: list[Sheet], filename: str, options: Options) -> list[Block]:
    """A second table may go on with the cargo, or list its pallets, or the vehicles."""
    found = map(with_rates_extended, _on_sheets(sheets, filename, options))
    blocks = [unfolded(block, "across" in options.settings) for block in found]
    wanted = options.settings.get("table")
    lost = [row for block in blocks for row in block.titles if has_figures(row)]
    lost = [row for row in lost if sum(map(is_number, row.cells)) >= 4 or any(map(three_figures, row.cells))]
    if len(lost) > 1:
        raise ListError(f"There seems to be cargo in {lost[0]}. Put the header with the sizes above all the cargo.")
    kinds = list(map(_kind, blocks))
    tables = {str(kinds.index(kind) + 1): kind for kind in kinds}
    if wanted in tables:
        return [block for block, kind in zip(blocks, kinds, strict=True) if kind == tables[wanted]]
    if wanted == "all" or len(tables) == 1:
        return blocks
    choices = {f"Only the table with {blocks[int(number) - 1].rows[0]}": {"table": number} for number in tables}
    cause = f"{filename} has a second table with sizes, which may be of something else."
    raise Unclear(cause, {**choices, "All of them": {"table": "all"}})


def _kind(block: Block) -> Counter[frozenset[str]]:
    """What each of its headers speaks of, apart from the sizes."""
    meanings = (one for one in map(heading, filter(None, block.headers)) if not (one.has("size") or one.axis))
    return Counter(frozenset([*one.concepts, *["weight"] * bool(one.weight_unit)]) for one in meanings)


def _on_sheets(sheets: list[Sheet], filename: str, options: Options) -> list[Block]:
    wanted = options.settings.get("sheet", "")
    found = [find_blocks(sheet) for sheet in [sheet for sheet in sheets if not sheet.hidden] or sheets]
    joined = looked_up([block for blocks in found for block in blocks])
    if named := [sheet for sheet in sheets if sheet.name and fold(sheet.name) == fold(wanted)]:
        return next((blocks for blocks in joined if blocks[0].sheet == named[0].name), None) or find_blocks(named[0])
    if fold(wanted) not in ("", "all"):
        raise ListError(f"{filename} has no sheet {wanted!r}. It has: {', '.join(repr(s.name) for s in sheets)}.")
    tables = joined or [blocks for blocks in found if blocks[0].recognised]
    if tables and not wanted:
        tables = _likely_cargo(tables, found)
    if len(tables) > 1 and not wanted:
        choices = {f"Only {blocks[0].sheet}": {"sheet": blocks[0].sheet} for blocks in tables}
        raise Unclear(f"{len(tables)} sheets of {filename} hold sizes.", {**choices, "All of them": {"sheet": "all"}})
    return [block for blocks in tables for block in blocks] or max(found, key=lambda blocks: len(blocks[0].rows))


def _likely_cargo(tables: list[list[Block]], found: list[list[Block]]) -> list[list[Block]]:
    """With the sheets that the first runs on to, and without invoices."""
    tables = tables + [blocks for blocks in found if _runs_on(blocks[0], tables[0][0])]
    return [blocks for blocks in tables if not _is_invoice(blocks[0])] or tables


def layout_of(content: bytes, filename: str, options: Options) -> str:
    """What lists from one source have in common: their headers."""
    sheets = read_sheets(content, filename, options.settings.get("encoding"))
    try:
        blocks = _on_sheets(sheets, filename, options)
    except Unclear:  # Which sheet is meant is asked later.
        blocks = _on_sheets(sheets, filename, options.answered({"sheet": "all"}))
    layouts = {" | ".join(block.headers).rstrip(" |"): None for block in blocks}
    return " // ".join(layouts)


def _runs_on(block: Block, first: Block) -> bool:
    """A long list may run on to a sheet with no header of its own."""
    return not any(block.headers) and any(map(has_sizes, block.rows[:1])) and len(block.headers) == len(first.headers)


def _is_invoice(block: Block) -> bool:
    """An invoice prices the same goods that the packing list beside it packs."""
    title = spaced(" ".join([block.sheet, *(row.cell(0) for row in block.titles[:3])]))
    priced = any(heading(header).has("cost") for header in block.headers)
    weighed = any(heading(header).has("weight") for header in block.headers)
    return priced and not weighed and pattern("cells", "invoice").search(title) is not None
