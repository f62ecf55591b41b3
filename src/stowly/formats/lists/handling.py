"""How a package may be turned and stacked, from columns of flags and from free text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from stowly.cargo.problem import EDGES
from stowly.core.text import fold
from stowly.formats.lists.grid import Row
from stowly.formats.lists.questions import ListError, Unclear
from stowly.formats.lists.remarks import Instructions, combined, instructions, sift
from stowly.formats.lists.table import Table, is_blank
from stowly.formats.lists.words import CELL_WORDS, FIRST_UNSPACED, VOCABULARY, heading, spaced

_ROTATIONS = {spaced(word): mark for mark, words in VOCABULARY["rotation"].items() for word in words}
_CODES = {code: Instructions(frozenset({mark})) for mark, codes in VOCABULARY["codes"].items() for code in codes}
_ROTATION_OF_MARK = {"fixed": "none", "upright": "upright", "any": "any"}  # The strictest first.
# The marks that a yes and a no stand for.
_FLAGS = {
    "stackable": ("stack", "no_stack"),
    "no_stack": ("no_stack", "stack"),
    "upright": ("upright", "any"),
    "tiltable": ("any", "upright"),
    "turnable": ("", "fixed"),
    "fragile": ("fragile", ""),
    "loose": ("loose", ""),
    "palletised": ("palletised", "loose"),
    "alone": ("alone", ""),
}
HANDLING_FIELDS = (*_FLAGS, "rotation", "vertical", "max_load", "max_layers", "tags", "handling")
IGNORE_REMARKS = {"Go on without it": {"remarks": "ignore"}}


def has_instruction(text: str, remark: bool = True) -> bool:
    said = instructions(text, remark)
    return said.binds or bool(said.marks - {"harmless"})


@lru_cache(256)
def yes_or_no(cell: str) -> bool | None:
    word = re.sub(r"[.,]0+$|\.$", "", fold(cell))
    return True if word in CELL_WORDS["yes"] else False if word in CELL_WORDS["no"] else None


def rotation_mark(cell: str) -> str | None:
    said = instructions(cell)
    marks = (mark for mark in _ROTATION_OF_MARK if mark in said.marks and not said.rest)
    return _ROTATIONS.get(spaced(cell)) or next(marks, None)


class Handling:
    """Every flag and remark is an instruction, and the strictest wins. No blank lets a package tip."""

    def __init__(self, table: Table, rows: list[Row], notices: Mapping[Row, tuple[Instructions, ...]]) -> None:
        self.table, self.notices = table, notices
        self.passed_over: dict[str, None] = {}
        self._answers = {field: self._column_answers(field, rows) for field in table.fields.keys() & _FLAGS}
        self._remarks = {index for index, meaning in enumerate(table.meanings) if meaning.has("remark")}
        taken = table.kept | {index for field, index in table.fields.items() if field not in ("name", "tags")}
        # Other free text can hold instructions too, as in "Press (do not stack)".
        self._texts = [table.fields["handling"]] if "handling" in table.fields else []
        for index, cells in enumerate([] if "handling" in table.forced else table.distinct):
            if index not in taken and (index in self._remarks or any(has_instruction(c, False) for c in sift(cells))):
                self._texts.append(index)
        self._columns = self._texts + [table.fields[f] for f in table.fields.keys() & {*HANDLING_FIELDS, "weight_unit"}]
        self._known: dict[tuple[object, ...], dict[str, Any]] = {}

    def _column_answers(self, field: str, rows: list[Row]) -> dict[str, bool | None]:
        """Beside yeses alone, a blank under "Stackable" is a no."""
        answers = {text: yes_or_no(text) for text in {self.table.text(row, field) for row in rows} if text}
        others = {fold(text) for text in answers} - {"x"}
        if crosses := [text for text in answers if fold(text) == "x"]:
            # Alone or beside a no, an x is a tick. Beside a tick, or Korea's and Japan's O, it is a cross.
            eastern = max(self.table.headers[self.table.fields[field]], default="") >= FIRST_UNSPACED
            if others & CELL_WORDS["tick"] or ("o" in others and eastern):
                answers |= dict.fromkeys(crosses, False)
            elif others & CELL_WORDS["yes"]:
                answers |= dict.fromkeys(crosses)
        only_yeses = set(answers.values()) == {True}
        return answers | {"": False if only_yeses and field in ("stackable", "tiltable", "turnable") else None}

    def notes(self) -> list[str]:
        remarks = ", ".join(f"{text!r:.60}" for text in list(self.passed_over)[:3])
        return [f"Remarks kept as text only, such as {remarks}. Give any that matter with --prefer."] * bool(remarks)

    def read(self, row: Row, inside: list[Row]) -> dict[str, Any]:
        """The item's fields, `max_layers` and `on_floor`."""
        rows = [row, *(one for one in inside if one.comment or any(map(one.cell, self._columns)))]
        key = tuple((*map(one.cell, self._columns), one.comment, self.notices.get(one)) for one in rows)
        if key not in self._known:
            self._known[key] = self._read(rows)
        return self._known[key]

    def _read(self, rows: list[Row]) -> dict[str, Any]:
        each = [combined(list(self._instructions(row))) for row in rows]
        said = combined(each)
        marks = said.marks if all("any" in one.marks for one in each) else said.marks - {"any"}
        rotation = next((rotation for mark, rotation in _ROTATION_OF_MARK.items() if mark in marks), None)
        tags = [tag.strip() for row in rows for tag in re.split(r"[,;|]", self.table.text(row, "tags")) if tag.strip()]
        tags += ["fragile"] * ("fragile" in marks and "fragile" not in map(fold, tags))
        return {
            "rotation": rotation or self.table.options.settings.get("default_rotation", "upright"),
            "vertical": self._vertical(rows[0]) if rotation in (None, "any") else None,
            "stackable": "no_stack" not in marks and said.layers != 1,
            "max_load": said.load,
            "max_layers": said.layers if said.layers != 1 else None,
            "on_floor": "floor" in marks,
            "loose": "loose" in marks or None,
            "alone": "alone" in marks or None,
            "tags": tuple(dict.fromkeys(tags)),
        }

    def _instructions(self, row: Row) -> Iterator[Instructions]:
        table = self.table
        yield from (self._remark(row, index) for index in self._texts)
        yield from (self._flag(row, field) for field in self._answers)
        comment = self._understood(instructions(row.comment), f"A comment in row {row.number} says {row.comment!r:.80}")
        yield from (replace(said, marks=said.marks - {"any"}) for said in (comment, *self.notices.get(row, ())))
        layers = table.whole(row, "max_layers")
        yield Instructions(layers=1 if layers == 0 else layers, load=table.measure(row, "max_load"))
        if text := table.text(row, "rotation"):
            if (mark := rotation_mark(text)) is None:
                raise ListError(f"{table.holds(row, 'rotation')}. Write any, upright (may turn but not tip) or none.")
            yield Instructions(frozenset({mark}))

    def _remark(self, row: Row, index: int) -> Instructions:
        """Only the column of handling instructions can let a package tip."""
        text, main = row.cell(index), index == self.table.fields.get("handling")
        remark = main or index in self._remarks
        said = (index in self._remarks and _CODES.get(fold(text))) or instructions(text, remark)
        if remark and said.rest and not is_blank(text):
            self.passed_over[text] = None
        said = said if main else replace(said, marks=said.marks - {"any"})
        return self._understood(said, self.table.holds(row, index))

    def _understood(self, said: Instructions, where: str) -> Instructions:
        choice = self.table.options.settings.get("remarks")
        if said.unread and choice in (None, "all"):
            raise Unclear(
                f'{where}, which is about stacking but is not "do not stack", "max 3 high" or "max 50 kg on top". '
                "Reword it, or give it with --prefer.",
                {"Put nothing on such lines": {"remarks": "no_stack"}, **IGNORE_REMARKS},
            )
        return replace(said, marks=said.marks | {"no_stack"}) if said.unread and choice == "no_stack" else said

    def _flag(self, row: Row, field: str) -> Instructions:
        """There may be words in place of the answer, or after it as in "Yes, max 2 high"."""
        text, (yes, no) = self.table.text(row, field), _FLAGS[field]
        if (answer := self._answers[field].get(text, yes_or_no(text))) is not None or not text:
            return Instructions(frozenset(() if answer is None else {yes if answer else no}))
        first, *more = re.split(r" ?[-–,;(] ?", text, maxsplit=1)
        answer = yes_or_no(first) if more and not first.isdecimal() else None
        said = _CODES.get(fold(text)) or instructions(text if answer is None else more[0])
        marks = said.marks if answer is None else said.marks | {yes if answer else no}
        stated = marks & {yes, no} or (field == "stackable" and (said.layers or said.load is not None))
        if not stated or ((said.rest or said.unread) and not marks & {yes, no} & {"no_stack", "upright"}):
            raise ListError(f"{self.table.holds(row, field)}, where yes or no is needed.")
        return replace(said, marks=marks)

    def _vertical(self, row: Row) -> tuple[str, ...] | None:
        if not (text := self.table.text(row, "vertical")):
            return None
        meaning = heading(text)
        edges = tuple(edge for edge in EDGES if meaning.has(edge) or edge[0] in meaning.letters)
        if not edges or not meaning.only("per", *EDGES):
            cell = self.table.holds(row, "vertical")
            raise ListError(f"{cell}. List the edges that may point up, such as width, height.")
        return edges
