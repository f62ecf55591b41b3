"""How each package may be handled. Every flag and remark is an instruction, and the strictest wins."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from stowly.cargo.measures import EDGES
from stowly.core.text import fold
from stowly.formats.lists.grid import Row
from stowly.formats.lists.options import of_fields
from stowly.formats.lists.questions import IGNORE_REMARKS, ListError, Unclear
from stowly.formats.lists.remarks import (
    ROTATIONS,
    TRAITS,
    Instructions,
    combined,
    instructions,
    rotation_mark,
    says,
    sift,
    yes_or_no,
)
from stowly.formats.lists.rows import Body
from stowly.formats.lists.table import Table
from stowly.formats.lists.words import CELL_WORDS, FIRST_UNSPACED, heading, spaced

_FLAGS = of_fields("marks")
_HANDLING_FIELDS = (*_FLAGS, *TRAITS, "rotation", "vertical", "max_load", "max_layers", "tags", "handling")
_MOST_MENTIONED = 6
_FOOTNOTE = re.compile(r"\(?([*†‡]+)")


class Handling:
    def __init__(self, table: Table, body: Body) -> None:
        self.table, self._choice = table, table.options.settings.get("remarks")
        self.passed_over: dict[str, None] = {}
        self._answers = {field: self._column_answers(field, body) for field in table.fields.keys() & _FLAGS}
        self._notices = self._notices_for(body) if self._choice != "ignore" else {}
        # Other free text can hold instructions too, as in "Press (do not stack)".
        taken = table.kept | {index for field, index in table.fields.items() if field not in ("name", "tags")}
        self._texts = [table.fields["handling"]] if "handling" in table.fields else []
        for index, cells in enumerate([] if "handling" in table.forced else table.distinct):
            remark = table.meanings[index].has("remark")
            if index not in taken and (remark or any(instructions(cell, False).matters for cell in sift(cells))):
                self._texts.append(index)
        self._columns = self._texts + [
            table.fields[f] for f in table.fields.keys() & {*_HANDLING_FIELDS, "weight_unit"}
        ]
        self._known: dict[tuple[object, ...], dict[str, Any]] = {}

    def _column_answers(self, field: str, body: Body) -> dict[str, bool | None]:
        """Beside yeses alone, a blank under "Stackable" is a no. No blank lets a package tip."""
        answers = {text: yes_or_no(text) for text in {self.table.text(row, field) for row in body.cargo} if text}
        # Alone or beside a no, an x is a tick. Beside a tick, or Korea's and Japan's O, it is a cross.
        others = {fold(text) for text in answers} - {"x"}
        eastern = max(self.table.headers[self.table.fields[field]], default="") >= FIRST_UNSPACED
        if others & CELL_WORDS["yes"]:
            cross = others & CELL_WORDS["tick"] or (eastern and "o" in others)
            answers |= {text: False if cross else None for text in answers if fold(text) == "x"}
        for word, answer in (("yes", True), ("no", False)):
            answers |= dict.fromkeys(answers.keys() & self.table.options.settings.get(word, "").split("|"), answer)
        only_yeses = set(answers.values()) == {True}
        return answers | {"": False if only_yeses and field in ("stackable", "tiltable", "turnable") else None}

    def _notices_for(self, body: Body) -> dict[Row, tuple[Instructions, ...]]:
        """From above, below or between the lines. Only a footnote shows which lines it is for."""
        notices: dict[Row, tuple[Instructions, ...]] = {}
        rows = [*self.table.block.titles, *body.skipped, *body.totals]
        tips = bool(self.table.fields.keys() & {"rotation", "upright", "tiltable", "handling"})
        found = {text: row for row in rows for text in _sentences(row) if _is_a_notice(text, tips)}
        aimed = self.table.options.settings.get("remark_for", "").replace("|", " ").split()
        for text, row in found.items():
            said, sign = self._understood(instructions(text), f"There is a remark in {row}"), _FOOTNOTE.match(text)
            marked = sign and re.compile(rf"(?<!\*){re.escape(sign[1])}\)?$").search
            lines = [line for line in body.cargo if marked and any(map(marked, line.cells))]
            under = [line for line in body.cargo if body.sections.get(line) == text]
            lines = (
                lines or under * (self._choice == "below") or [one for one in body.cargo if _pair(row, one) in aimed]
            )
            if not (lines or self._choice):
                cause = f"There is a handling instruction in {row}, but not which lines it is for."
                answers = {"It is for the lines under it": {"remarks": "below"}} if under else {}
                for line in _mentioned(text, body.cargo):
                    answers[f"It is for {line}"] = {"remark_for": "|".join([*aimed, _pair(row, line)])}
                answers |= {"It is for every line": {"remarks": "all"}, **IGNORE_REMARKS}
                raise Unclear(f"{cause} Move it to a Remarks column.", answers)
            notices |= {line: tuple({*notices.get(line, ()), said}) for line in lines or body.cargo}
            self.table.notes.append(f"Applied to {'the lines that it marks' if lines else 'every line'}: {row}.")
        return notices

    def read(self, row: Row, inside: list[Row]) -> dict[str, Any]:
        """The item's fields, `max_layers` and `on_floor`."""
        key = *map(row.cell, self._columns), row.comment, self._notices.get(row), *inside
        if key not in self._known:
            marked = (one for one in inside if one.comment or any(map(one.cell, self._columns)))
            self._known[key] = self._read([row, *marked]) | dict(self._traits(row))
        return self._known[key]

    def _read(self, rows: list[Row]) -> dict[str, Any]:
        each = [combined(list(self._instructions(row))) for row in rows]
        said = combined(each)
        marks = said.marks if all("any" in one.marks for one in each) else said.marks - {"any"}
        rotation = next((rotation for mark, rotation in ROTATIONS.items() if mark in marks), None)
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

    def _traits(self, row: Row) -> Iterator[tuple[str, Any]]:
        for column, (field, read) in TRAITS.items():
            if text := self.table.text(row, column):
                if (value := read(text)) is None:
                    raise ListError(f"{self.table.holds(row, column)}, which cannot be read as {column}.")
                yield field, value

    def _instructions(self, row: Row) -> Iterator[Instructions]:
        table = self.table
        yield from (self._remark(row, index) for index in self._texts)
        yield from (self._flag(row, field) for field in self._answers)
        comment = self._understood(instructions(row.comment), f"A comment in row {row.number} says {row.comment!r:.80}")
        yield from (replace(said, marks=said.marks - {"any"}) for said in (comment, *self._notices.get(row, ())))
        layers = table.whole(row, "max_layers")
        yield Instructions(layers=1 if layers == 0 else layers, load=table.measure(row, "max_load"))
        if text := table.text(row, "rotation"):
            if (mark := rotation_mark(text)) is None:
                raise ListError(f"{table.holds(row, 'rotation')}. Write any, upright (may turn but not tip) or none.")
            yield Instructions(frozenset({mark}))

    def _remark(self, row: Row, index: int) -> Instructions:
        """Only the column of handling instructions can let a package tip."""
        text, main = row.cell(index), index == self.table.fields.get("handling")
        headed = self.table.meanings[index].has("remark")
        said = instructions("do not stack" if headed and fold(text) in CELL_WORDS["no_stack"] else text, main or headed)
        if (main or headed) and said.rest:
            self.passed_over[text] = None
            said = replace(said, unread=said.unread or (said.forbids_unknown and "no_stack" not in said.marks))
        return self._understood(
            said if main else replace(said, marks=said.marks - {"any"}), self.table.holds(row, index)
        )

    def _understood(self, said: Instructions, where: str) -> Instructions:
        if said.unread and self._choice in (None, "all", "below"):
            raise Unclear(
                f'{where}, which may be about stacking but is not "do not stack", "max 3 high" or "max 50 kg on top". '
                "Reword it, or give it with --prefer.",
                {"Put nothing on such lines": {"remarks": "no_stack"}, **IGNORE_REMARKS},
            )
        return replace(said, marks=said.marks | {"no_stack"}) if said.unread and self._choice == "no_stack" else said

    def _flag(self, row: Row, field: str) -> Instructions:
        """There may be words in place of the answer, or after it as in "Yes, max 2 high"."""
        text, (yes, no) = self.table.text(row, field), _FLAGS[field]
        if (answer := self._answers[field].get(text, yes_or_no(text))) is not None or not text:
            return Instructions(frozenset(() if answer is None else {yes if answer else no}))
        first, *more = re.split(r" ?[-–,;(] ?", text, maxsplit=1)
        answer = yes_or_no(first) if more and not first.isdecimal() else None
        said = instructions(text if answer is None else more[0])
        marks = said.marks if answer is None else said.marks | {yes if answer else no}
        stated = marks & {yes, no} or (field == "stackable" and (said.layers or said.load is not None))
        if not stated or ((said.rest or said.unread) and not marks & {yes, no} & {"no_stack", "upright"}):
            known = self.table.options.settings
            senses = {f"It means {one}": {one: f"{known.get(one, '')}|{text}".lstrip("|")} for one in ("yes", "no")}
            raise Unclear(f"{self.table.holds(row, field)}, where yes or no is needed.", senses)
        return replace(said, marks=marks)

    def _vertical(self, row: Row) -> tuple[str, ...] | None:
        meaning = heading(text := self.table.text(row, "vertical"))
        edges = tuple(edge for edge in EDGES if meaning.has(edge) or edge[0] in meaning.letters)
        if text and not (edges and meaning.only("per", *EDGES)):
            raise ListError(
                f"{self.table.holds(row, 'vertical')}. List the edges that may point up, such as width, height."
            )
        return edges or None


def _sentences(row: Row) -> list[str]:
    """A form puts a label and its value in two cells, and several such pairs in a row."""
    cells = (
        f": {c}" if yes_or_no(c) is not None and not c.isdecimal() else f"\t{c}" for c in [*row.cells, row.comment] if c
    )
    return re.sub(r"(?<=[:?*†‡])(?:\t|: )", " ", "".join(cells)).strip().split("\t")


def _is_a_notice(text: str, tips: bool) -> bool:
    said, words = instructions(text, remark=False), spaced(text)
    limits = says("denial", words) or says("most", words) or (says("condition", words) and says("stacking", words))
    turns = "fixed" in said.marks or (tips and "upright" in said.marks)
    return said.binds or turns or (limits and instructions(text).binds)


def _pair(remark: Row, line: Row) -> str:
    return f"{remark.number}:{line.number}"


def _mentioned(text: str, lines: list[Row]) -> list[Row]:
    """The lines that share most words with a remark."""
    words = set(spaced(text).split())
    shared = {line: len(words.intersection(spaced(" ".join(line.cells)).split())) for line in lines}
    return sorted(filter(shared.get, lines), key=shared.__getitem__, reverse=True)[:_MOST_MENTIONED]
