"""Handling instructions that stand above, below or between the lines, and so on none of them."""

import re
from collections import defaultdict

from stowly.formats.lists.grid import Row
from stowly.formats.lists.handling import IGNORE_REMARKS, yes_or_no
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.remarks import Instructions, instructions, says
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table
from stowly.formats.lists.words import spaced

_MARKER = re.compile(r"\(?([*†‡]+)")
_MOST_NOTICES = 20


def notices_for(table: Table, body: Body) -> dict[Row, tuple[Instructions, ...]]:
    """By line. One that does not show which lines it is for is refused."""
    if (choice := table.options.settings.get("remarks")) == "ignore":
        return {}
    found: dict[tuple[str, Instructions], Row] = {}
    titles = set(table.block.titles)
    for row in [*table.block.titles, *body.skipped, *(row for row, _ in body.totals)]:
        for text in _sentences(row):
            said = instructions(text, remark=False)
            if not _matters(table, text, said, row in titles):
                continue
            marker = _MARKER.match(text)
            outside = row in titles or (bool(body.cargo) and row.number > body.cargo[-1].number)
            everywhere = (
                outside and table.block.alone and (says("all", spaced(text)) or (":" in text and row in titles))
            )
            if said.rest or said.unread or not (marker or everywhere) or len(found) > _MOST_NOTICES:
                if choice != "no_stack":
                    raise _unplaced(row)
                marker, said = None, Instructions(frozenset({"no_stack"}))
            found[marker[1] if marker else "", said] = row
    notices: dict[Row, tuple[Instructions, ...]] = defaultdict(tuple)
    for (sign, said), row in found.items():
        lines = [line for line in body.cargo if not sign or _bears(line, sign)]
        if not lines:
            raise _unplaced(row)
        for line in lines:
            notices[line] += (said,)
        table.notes.append(f"Applied to {f'the lines marked {sign}' if sign else 'every line'}: {row}.")
    return dict(notices)


def _unplaced(row: Row) -> Unclear:
    return Unclear(
        f"There is a handling instruction in {row}, but not which lines it is for. Move it to a Remarks column.",
        IGNORE_REMARKS,
        {"Put nothing on any line": {"remarks": "no_stack"}},
    )


def _sentences(row: Row) -> list[str]:
    """A form puts a label and its value in two cells, and several such pairs in a row."""
    texts: list[str] = []
    for cell in filter(None, [*row.cells, row.comment]):
        if texts and (texts[-1].endswith((":", "?")) or _MARKER.fullmatch(texts[-1])):
            texts[-1] += f" {cell}"
        elif texts and yes_or_no(cell) is not None and not cell.isdecimal():
            texts[-1] += f": {cell}"
        else:
            texts.append(cell)
    return texts


def _matters(table: Table, text: str, said: Instructions, title: bool) -> bool:
    if (
        "=" in text
        and not _MARKER.match(text)
        and table.fields.keys() & {"stackable", "no_stack", "upright", "tiltable"}
    ):
        return False  # A legend to a column of flags.
    tips = table.fields.keys() & {"rotation", "upright", "tiltable", "handling"}
    # A title may be that of Upright Pianos Ltd.
    upright = bool(tips) and "upright" in said.marks and not (title and said.rest)
    words, as_remark = spaced(text), instructions(text)
    limits = says("denial", words) or says("most", words) or (says("condition", words) and says("stacking", words))
    return said.binds or upright or "fixed" in said.marks or (limits and as_remark.binds)


def _bears(line: Row, sign: str) -> bool:
    return any(cell.rstrip(")").endswith(sign) and not cell.rstrip(")").endswith(f"*{sign}") for cell in line.cells)
