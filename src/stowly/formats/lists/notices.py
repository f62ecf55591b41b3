"""Handling instructions that stand above, below or between the lines, and so on none of them."""

import re

from stowly.formats.lists.grid import Row
from stowly.formats.lists.handling import IGNORE_REMARKS, yes_or_no
from stowly.formats.lists.questions import Unclear
from stowly.formats.lists.remarks import Instructions, instructions, says
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table
from stowly.formats.lists.words import spaced

_MARKER = re.compile(r"\(?([*†‡]+)")
_MOST_NOTICES = 20
_NOTHING_ON_ANY = {"Put nothing on any line": {"remarks": "no_stack"}}


def notices_for(table: Table, body: Body) -> dict[Row, tuple[Instructions, ...]]:
    """By line. Only a footnote shows which lines it is for, so any other is asked about."""
    choice = table.options.settings.get("remarks")
    rows = [*table.block.titles, *body.skipped, *body.totals] if choice != "ignore" else []
    found = {text: row for row in rows for text in _sentences(row) if _matters(table, text)}
    notices: dict[Row, tuple[Instructions, ...]] = {}
    for text, row in found.items():
        said, marker = instructions(text), _MARKER.match(text)
        lines = [line for line in body.cargo if marker and _bears(line, marker[1])]
        unread = said.unread or len(found) > _MOST_NOTICES
        if choice == "no_stack" and (unread or not lines):
            said = Instructions(said.marks | {"no_stack"})
        elif unread or not (lines or choice == "all"):
            cause = f"There is a handling instruction in {row}, but not which lines it is for."
            answers = {"It is for every line": {"remarks": "all"}} if not unread else _NOTHING_ON_ANY
            raise Unclear(f"{cause} Move it to a Remarks column.", {**answers, **IGNORE_REMARKS})
        notices |= {line: tuple({*notices.get(line, ()), said}) for line in lines or body.cargo}
        table.notes.append(f"Applied to {'the lines with its mark' if lines else 'every line'}: {row}.")
    return notices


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


def _matters(table: Table, text: str) -> bool:
    said, words = instructions(text, remark=False), spaced(text)
    tips = table.fields.keys() & {"rotation", "upright", "tiltable", "handling"}
    limits = says("denial", words) or says("most", words) or (says("condition", words) and says("stacking", words))
    turns = "fixed" in said.marks or (bool(tips) and "upright" in said.marks)
    return said.binds or turns or (limits and instructions(text).binds)


def _bears(line: Row, sign: str) -> bool:
    return any(cell.rstrip(")").endswith(sign) and not cell.rstrip(")").endswith(f"*{sign}") for cell in line.cells)
