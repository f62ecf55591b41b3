"""How a package may be turned and stacked, from columns of flags and from free text."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from stowly.cargo.problem import EDGES
from stowly.core.text import fold
from stowly.formats.lists.grid import Row
from stowly.formats.lists.questions import ListError, Unclear
from stowly.formats.lists.remarks import Instructions, instructions, sift
from stowly.formats.lists.table import Table, is_blank
from stowly.formats.lists.words import CELL_WORDS, FIRST_UNSPACED, VOCABULARY, heading, spaced

_ROTATIONS = {spaced(word): rotation for rotation, words in VOCABULARY["rotation"].items() for word in words}
_CODES = {code: Instructions(frozenset({mark})) for mark, codes in VOCABULARY["codes"].items() for code in codes}
_STRICTNESS = ("none", "upright", "any")
_FLAGS = ("stackable", "no_stack", "upright", "tiltable", "turnable")
HANDLING_FIELDS = (*_FLAGS, "rotation", "vertical", "max_load", "max_layers", "fragile", "tags", "handling")
IGNORE_REMARKS = {"Go on without it": {"remarks": "ignore"}}


def has_instruction(text: str, remark: bool = True) -> bool:
    said = instructions(text, remark)
    return said.binds or bool(said.marks - {"harmless"})


@lru_cache(256)
def yes_or_no(cell: str) -> bool | None:
    word = re.sub(r"[.,]0+$|\.$", "", fold(cell))
    return True if word in CELL_WORDS["yes"] else False if word in CELL_WORDS["no"] else None


@lru_cache(256)
def rotation_word(cell: str) -> str | None:
    said = instructions(cell)
    return _ROTATIONS.get(spaced(cell)) or (
        None if said.rest else min(_rotations(said.marks), key=_STRICTNESS.index, default=None)
    )


def _rotations(marks: frozenset[str]) -> set[str]:
    return {rotation for mark, rotation in zip(("fixed", "upright", "any"), _STRICTNESS, strict=True) if mark in marks}


class Handling:
    """Reads rows. Beside yeses alone, a blank under "Stackable" is a no. No blank lets a package tip."""

    def __init__(self, table: Table, rows: list[Row], notices: Mapping[Row, tuple[Instructions, ...]]) -> None:
        self.table, self.notices = table, notices
        self.passed_over: dict[str, None] = {}
        self._answers = {
            field: self._column_answers(field, rows) for field in table.fields.keys() & {*_FLAGS, "fragile"}
        }
        self._remarks = {index for index, header in enumerate(table.headers) if heading(header).has("remark")}
        taken = {index for field, index in table.fields.items() if field not in ("name", "tags")}
        # Other free text can hold instructions too, as in "Press (do not stack)".
        self._other_texts = [
            index
            for index, cells in enumerate(table.distinct)
            if "handling" not in table.forced
            and index not in taken | table.kept
            and (index in self._remarks or any(has_instruction(cell, remark=False) for cell in sift(cells)))
        ]
        self._columns = [
            *self._other_texts,
            *(table.fields[name] for name in table.fields.keys() & {*HANDLING_FIELDS, "weight_unit"}),
        ]
        self._known: dict[tuple[object, ...], dict[str, Any]] = {}

    def _column_answers(self, field: str, rows: list[Row]) -> dict[str, bool | None]:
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
        """The item's fields, `max_layers` and `on_floor`. Where columns or goods disagree, the stricter wins."""
        cells = (*map(row.cell, self._columns), row.comment, self.notices.get(row))
        if cells not in self._known:
            self._known[cells] = self._read(row)
        fields = dict(self._known[cells])
        for other in (self._read(one) for one in inside if one.comment or any(map(one.cell, self._columns))):
            fields["rotation"] = min(fields["rotation"], other["rotation"], key=_STRICTNESS.index)
            fields["stackable"] &= other["stackable"]
            fields["on_floor"] |= other["on_floor"]
            fields["tags"] = tuple(dict.fromkeys(fields["tags"] + other["tags"]))
            for limit in ("max_load", "max_layers"):
                fields[limit] = min((one[limit] for one in (fields, other) if one[limit] is not None), default=None)
        return fields

    def _read(self, row: Row) -> dict[str, Any]:
        table = self.table
        main = self._said(row, table.fields["handling"], remark=True) if "handling" in table.fields else Instructions()
        said = [main, *(self._said(row, index, index in self._remarks) for index in self._other_texts)]
        said += self.notices.get(row, ())
        if row.comment:
            where = f"A comment in row {row.number} says {row.comment!r:.80}"
            said.append(self._understood(instructions(row.comment), where))
        flags = {field: self._flag(row, field, said) for field in self._answers}
        marks = main.marks.union(*(one.marks - {"any"} for one in said))
        layers = min(filter(None, [table.whole(row, "max_layers"), *(one.layers for one in said)]), default=None)
        loads = [load for load in (table.measure(row, "max_load"), *(one.load for one in said)) if load is not None]
        stackable = flags.get("stackable") is not False and not flags.get("no_stack") and "no_stack" not in marks
        tags = [tag.strip() for tag in re.split(r"[,;|]", table.text(row, "tags")) if tag.strip()]
        if ("fragile" in marks or flags.get("fragile")) and "fragile" not in map(fold, tags):
            tags.append("fragile")
        rotation = self._rotation(row, marks, flags)
        return {
            "rotation": rotation or table.options.settings.get("default_rotation", "upright"),
            "vertical": self._vertical(row) if rotation in (None, "any") else None,
            "stackable": stackable and layers != 1 and table.whole(row, "max_layers") != 0,
            "max_load": min(loads, default=None),
            "max_layers": layers if layers != 1 else None,
            "on_floor": "floor" in marks,
            "tags": tuple(tags),
        }

    def _said(self, row: Row, index: int, remark: bool) -> Instructions:
        text = row.cell(index)
        said = (index in self._remarks and _CODES.get(fold(text))) or instructions(text, remark)
        if remark and said.rest and not is_blank(text):
            self.passed_over[text] = None
        return self._understood(said, self.table.holds(row, index))

    def _understood(self, said: Instructions, where: str) -> Instructions:
        choice = self.table.options.settings.get("remarks")
        if said.unread and not choice:
            raise Unclear(
                f'{where}, which is about stacking but is not "do not stack", "max 3 high" or "max 50 kg on top". '
                "Reword it, or give it with --prefer.",
                {"Put nothing on such lines": {"remarks": "no_stack"}, **IGNORE_REMARKS},
            )
        return replace(said, marks=said.marks | {"no_stack"}) if said.unread and choice == "no_stack" else said

    def _flag(self, row: Row, field: str, said: list[Instructions]) -> bool | None:
        """What follows the answer, as in "Yes, max 2 high", is added to `said`."""
        text = self.table.text(row, field)
        if (answer := self._answers[field].get(text, yes_or_no(text))) is not None or not text:
            return answer
        true, false = {
            "stackable": ("stack", "no_stack"),
            "no_stack": ("no_stack", "stack"),
            "upright": ("upright", "any"),
            "tiltable": ("any", "upright"),
        }.get(field, (field, ""))
        first, *more = re.split(r" ?[-–,;(] ?", text, maxsplit=1)
        answer = yes_or_no(first) if more and not first.isdecimal() else None
        said.append(words := _CODES.get(fold(text)) or instructions(text if answer is None else more[0]))
        if answer is not None and (true if answer else false) in ("no_stack", "upright"):
            return answer
        limited = field == "stackable" and bool(words.layers or words.load is not None)
        if answer is None and (limited or (true in words.marks) != (false in words.marks)):
            answer = false not in words.marks
        if answer is None or words.rest or words.unread:
            raise ListError(f"{self.table.holds(row, field)}, where yes or no is needed.")
        return answer

    def _rotation(self, row: Row, marks: frozenset[str], flags: Mapping[str, bool | None]) -> str | None:
        stated = _rotations(marks)
        for field, tips in (("upright", False), ("tiltable", True)):
            if (flag := flags.get(field)) is not None:
                stated.add("any" if flag == tips else "upright")
        if flags.get("turnable") is False:
            stated.add("none")
        if text := self.table.text(row, "rotation"):
            stated.add(rotation_word(text) or self._rotation_flag(row, text))
        return min(stated, key=_STRICTNESS.index, default=None)

    def _rotation_flag(self, row: Row, text: str) -> str:
        table = self.table
        if (flag := yes_or_no(text)) is None:
            raise ListError(f"{table.holds(row, 'rotation')}. Write any, upright (may turn but not tip) or none.")
        meaning = table.meaning("rotation")
        denied = meaning.has("not", "number")
        if table.fields.keys() & {"upright", "tiltable"}:
            return "any" if flag != denied else "none"
        column = table.reference(table.fields["rotation"])
        choices = {"It may be tipped": {"tiltable": column}, "It may only turn on the floor": {"turnable": column}}
        raise Unclear(
            f"{table.holds(row, 'rotation')}, but to rotate can mean to tip over or to turn on the floor.",
            {"Yes keeps it upright": {"upright": column}} if denied else choices,
        )

    def _vertical(self, row: Row) -> tuple[str, ...] | None:
        if not (text := self.table.text(row, "vertical")):
            return None
        meaning = heading(text)
        edges = tuple(edge for edge in EDGES if meaning.has(edge) or edge[0] in meaning.letters)
        if not edges or not meaning.only("per", *EDGES):
            raise ListError(
                f"{self.table.holds(row, 'vertical')}. List the edges that may point up, such as width, height."
            )
        return edges
