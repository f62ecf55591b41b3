"""Finding the tables on a sheet: their headers, of one row or several, and the rows under them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain, filterfalse, zip_longest

from stowly.core.amounts import UNIT_WORDS, three_figures
from stowly.core.text import fold
from stowly.formats.lists.grid import Row, Sheet
from stowly.formats.lists.words import AXES, CELL_WORDS, PACKAGES, QUALIFIERS, Heading, heading, is_number, spaced

_OF_ANY_AMOUNT = (*PACKAGES, "piece", "per", "total", "unit")
THREE_SIZES = re.compile(r"\d[a-z\"]{0,2} ?[x×*] ?\d[\d.,]*[a-z\"]{0,2} ?[x×*] ?\d", re.IGNORECASE)
_SECOND_UNIT = re.compile(r" ?[(\[](\w+)[)\]]| ?/ ?(\w+)")
_CONVERTED = re.compile(r"(\d[^(\[/]*?) ?(?:[(\[]\d[^()]*[)\]]|/ ?\d[^/]*)")
_TOTALS = "|".join(sorted(CELL_WORDS["total"]))
_TOTAL_WORD = re.compile(rf"^(?:{_TOTALS})\b|\b(?:{_TOTALS})$")
_DITTOS, _BLANKS, _DITTO_REACH = CELL_WORDS["ditto"], CELL_WORDS["blank"], 50
_MOST_HEADER_ROWS = 3
_MOST_ROWS_ACROSS = 60


@dataclass(frozen=True)
class Block:
    sheet: str
    headers: list[str]
    rows: list[Row]
    titles: list[Row]
    recognised: bool = True
    across: bool = False  # Its headers run down the first column, and its "rows" are the sheet's columns.


def has_sizes(row: Row) -> bool:
    """Whether the row has enough figures to be a line of cargo."""
    numbers = sum(map(str.isdecimal, row.cells)) >= 3 or sum(map(is_number, row.cells)) >= 3
    return numbers or any(map(three_figures, row.cells)) or any(map(THREE_SIZES.search, row.cells[1:]))


def has_figures(row: Row) -> bool:
    return row.filled > 2 and any(map(is_number, row.cells))


def is_labelled_total(row: Row) -> bool:
    """Whether its first words say nothing but total, unlike those of a "Total station"."""
    label = next(filterfalse(is_number, filter(None, row.cells)), "")
    return len(label) < 20 and not label[-1:].isdecimal() and spaced(label) in CELL_WORDS["total"]


def says_total(cell: str) -> bool:
    return _TOTAL_WORD.search(re.sub(r"\d+", "", spaced(cell)).strip()) is not None


def _written_out(block: Block) -> Block:
    """Without dittos and dashes."""
    rows = list(block.rows)
    texts = set(chain.from_iterable(row.cells for row in rows))
    signs = {text for text in texts if text.lower() in _DITTOS or text.lower() in _BLANKS}
    for at, row in enumerate(rows):
        if not signs.isdisjoint(row.cells):
            # A ditto passes over a subtotal.
            above = (one for one in reversed(rows[max(at - _DITTO_REACH, 0) : at]) if has_sizes(one))
            line = next((one for one in above if one.filled >= row.filled or not any(map(says_total, one.cells))), row)
            cells = [line.cell(i) if cell.lower() in _DITTOS else cell for i, cell in enumerate(row.cells)]
            rows[at] = replace(row, cells=["" if cell.lower() in _BLANKS else cell for cell in cells])
    return replace(block, rows=rows)


def find_blocks(sheet: Sheet) -> list[Block]:
    """One block for each header that names sizes; failing that, a guess that the user's own columns can go on."""
    rows = sheet.rows
    side = [heading(row.cell(0)) for row in rows[:_MOST_ROWS_ACROSS]]
    if sum(one.has(*AXES) and _known(one) for one in side) >= 3 and (block := _across(sheet)):
        return [_written_out(block)]
    anchors = [index for index, row in enumerate(rows) if _is_header(row)]
    spans: list[tuple[int, int]] = []
    for anchor, limit in zip(anchors, [*anchors[1:], len(rows)], strict=False):
        if any(map(has_sizes, rows[anchor + 1 : limit])):
            spans.append(_header_span(rows, anchor))
    if not spans:
        return [_written_out(_across(sheet) or _forms(sheet) or guessed_block(sheet))]
    ends = [first for first, _ in spans[1:]] + [len(rows)]
    blocks: list[Block] = []
    for (first, last), end in zip(spans, ends, strict=True):
        headers = _join(rows[first : last + 1])
        if blocks and headers == blocks[-1].headers:
            blocks[-1].rows.extend(rows[last + 1 : end])
        else:
            blocks.append(Block(sheet.name, headers, rows[last + 1 : end], [] if blocks else rows[:first]))
    return [_without_conversions(_written_out(block)) for block in blocks]


def _is_header(row: Row) -> bool:
    if has_sizes(row):
        return False
    filled = [cell for cell in row.cells if cell]
    meanings = [heading(cell) for cell in filled if not is_number(cell)]
    if len(meanings) < max(len(filled) - 1, 2):
        return False
    if sum(bool(one.axis) for one in meanings) >= 2:
        return True
    one_cell = any((m.has("size") or len(m.letters) == 3 or m.has(*AXES)) and m.unknown <= 2 for m in meanings)
    # A remark such as "Dimensions: | in cm" is no header.
    return one_cell and len(meanings) == len(filled) and (len(filled) > 2 or not filled[0].endswith(":"))


def _header_span(rows: list[Row], anchor: int) -> tuple[int, int]:
    first = last = anchor
    while last - first + 1 < _MOST_HEADER_ROWS and last + 1 < len(rows) and _continues(rows[last + 1]):
        last += 1
    while last - first + 1 < _MOST_HEADER_ROWS and first and _stands_over(rows[first - 1], rows[first]):
        first -= 1
    return first, last


def _known(meaning: Heading) -> bool:
    return not meaning.unknown and any([meaning.concepts, meaning.letters, meaning.length_unit, meaning.weight_unit])


def _continues(row: Row) -> bool:
    """Whether a row under a header is more of it: units, parts such as net and gross, or another language."""
    own = [cell for index, cell in enumerate(row.cells) if cell and index not in row.merged]
    if any(character.isdigit() for cell in own for character in cell.lower().replace("m3", "").replace("³", "")):
        return False
    meanings = list(map(heading, own))
    if len(own) == 1:
        return meanings[0].only() and _known(meanings[0]) and not row.cell(0)
    return 2 * sum(map(_known, meanings)) >= len(own)


def _stands_over(upper: Row, lower: Row) -> bool:
    filled = [cell for cell in upper.cells if cell]
    if upper.number + 1 != lower.number or any(map(is_number, filled)) or any(cell.endswith(":") for cell in filled):
        return False
    if len(filled) == 1 and upper.cell(0):
        return False
    groups = any(heading(cell).has("size", "weight", *AXES, *QUALIFIERS) and _known(heading(cell)) for cell in filled)
    return groups or bool(lower.merged) or any(cell and not lower.cell(index) for index, cell in enumerate(upper.cells))


def _join(rows: list[Row]) -> list[str]:
    """One header a column. A group's title reaches right over the blank cells whose columns can be parts of it."""
    width = max(len(row.cells) for row in rows)
    headers = [""] * width
    for row in reversed(rows):
        group = ""
        for index in range(width):
            text = row.cell(index)
            if text or not (headers[index] and _is_part(heading(group), heading(headers[index]))):
                group = text
            beside = index + 1 < width and not row.cell(index + 1) and headers[index + 1]
            if index not in row.merged and not (text and beside and _is_banner(heading(text), heading(headers[index]))):
                headers[index] = f"{group} {headers[index]}".strip()
    return headers


def _is_banner(upper: Heading, lower: Heading) -> bool:
    """Such as "Product details", over headers that are whole without it."""
    vague = bool(upper.unknown) or upper.has("name", "description", "product", "other")
    return vague and bool(lower.concepts) and not _is_part(upper, lower)


def _without_conversions(block: Block) -> Block:
    """Under "Weight lb (kg)", "3300 (1497)" is one weight twice."""
    for index, header in enumerate(block.headers):
        if not (second := _SECOND_UNIT.search(header)) or fold(second[1] or second[2]) not in UNIT_WORDS:
            continue
        plain = header.replace(second[0], "")
        stated = heading(plain).length_unit or heading(plain).weight_unit or re.search(r"\bin\b", plain)
        if stated and any(_CONVERTED.fullmatch(row.cell(index)) for row in block.rows):
            block.headers[index] = plain
            for at, row in enumerate(block.rows):
                if found := _CONVERTED.fullmatch(row.cell(index)):
                    block.rows[at] = replace(row, cells=[*row.cells[:index], found[1], *row.cells[index + 1 :]])
    return block


def _is_part(group: Heading, part: Heading) -> bool:
    if group.has("size") or (group.length_unit and group.only(*QUALIFIERS)):
        return bool(part.axis) or (part.only("unit") and not part.weight_unit)
    if group.has("weight", "gross", "net") or group.weight_unit:
        weighs = part.only("net", "gross", "tare", "weight", "each", *_OF_ANY_AMOUNT)
        return weighs and not (part.length_unit or part.letters)
    if group.has("package") and part.has("from", "to"):
        return part.only("from", "to")
    if group.has("count"):
        return part.only("ordered", "shipped", *_OF_ANY_AMOUNT)
    measure = bool(part.axis) or part.has("size", "weight", "net", "gross", "volume")
    measure |= group.has("package", "outer", "inner") and part.only("count", "piece", "unit") and _known(part)
    return measure and bool(group.concepts) and (group.has("package") or group.only("total", *QUALIFIERS))


def _across(sheet: Sheet) -> Block | None:
    if not 1 < sheet.rows[-1].number <= _MOST_ROWS_ACROSS:
        return None
    by_number = {row.number: row for row in sheet.rows if row.filled > 1}
    lines = [by_number.get(number + 1, Row(0, [])) for number in range(sheet.rows[-1].number)]
    turned = enumerate(zip_longest(*(line.cells for line in lines), fillvalue=""), 1)
    columns = [Row(number, list(cells)) for number, cells in turned if any(cells)]
    if len(columns) < 2 or not _is_header(columns[0]) or not has_sizes(columns[1]):
        return None
    return Block(sheet.name, columns[0].cells, columns[1:], [], across=True)


def _forms(sheet: Sheet) -> Block | None:
    """One form for each package, with a label and its value on each row."""
    pairs = [row for row in sheet.rows if row.filled == 2 and row.cell(1) and _known(heading(row.cell(0)))]
    headers = [label for label, times in Counter(row.cell(0) for row in pairs).items() if times > 1]
    forms: list[Row] = []
    for row in (row for row in pairs if row.cell(0) in headers):
        if not forms or forms[-1].cell(headers.index(row.cell(0))) or row.cell(0) == headers[0]:
            forms.append(Row(row.number, [""] * len(headers)))
        forms[-1].cells[headers.index(row.cell(0))] = row.cell(1)
    others = [row for row in sheet.rows if row.cell(0) not in headers]
    return Block(sheet.name, headers, forms, others) if _is_header(Row(0, headers)) else None


def guessed_block(sheet: Sheet) -> Block:
    """Its header is the last row of words above the first row of sizes, or else of figures."""
    rows = sheet.rows
    firsts = [next((at for at, row in enumerate(rows) if test(row)), 1) for test in (has_sizes, has_figures)]
    for above in (at for first in firsts for at in range(min(first, len(rows)))[:-4:-1]):
        if rows[above].filled > 1 and not any(map(is_number, rows[above].cells)):
            return Block(sheet.name, list(rows[above].cells), rows[above + 1 :], rows[:above], recognised=False)
    width = max((len(row.cells) for row in rows[: firsts[0] + 1]), default=0)
    return Block(sheet.name, [""] * width, rows, [], recognised=False)
