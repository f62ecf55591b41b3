"""How a package may be turned and stacked, from columns of flags and from free text."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from stowly.cargo.problem import EDGES
from stowly.formats.lists.figures import figure
from stowly.formats.lists.grid import Row
from stowly.formats.lists.table import FACTORS, ListError, Table, ask
from stowly.formats.lists.words import CELL_WORDS, VOCABULARY, fold, heading, kind_of, spaced

_MEANINGS = {spaced(phrase): key for key, phrases in VOCABULARY["handling"].items() for phrase in phrases}
_LONGEST_FIRST = sorted(_MEANINGS, key=len, reverse=True)
# The scripts from U+1100 on put no space between words.
_SPACED = "|".join(phrase for phrase in _LONGEST_FIRST if phrase < "\u1100")
_PHRASE = re.compile("|".join([rf"\b(?:{_SPACED})\b", *(phrase for phrase in _LONGEST_FIRST if phrase >= "\u1100")]))
_ROTATIONS = {spaced(word): rotation for rotation, words in VOCABULARY["rotation"].items() for word in words}
_MOST = r"(?:max(?:imum)?\.?|up to|no more than|not more than|at most)"
_LAYERS = re.compile(
    rf"(?:do not stack (?:more than|over|above) "
    rf"|(?:double )?stack(?:able|ing)?:? (?:limit:? |{_MOST}:? )?|{_MOST} (?:stack(?:ing)?:? )?)"
    rf"(\d{{1,3}})(?: ?x| (?:high|layers?|tiers?|lagen)|(?= *(?:$|[,;/)]|\.(?!\d))))(?: {_MOST})?"
)
_LOAD = re.compile(
    rf"{_MOST} (?:(?:top )?load(?: on top)?:? (\d[\d.,]* ?[a-z]+)(?: on top)?|(\d[\d.,]* ?[a-z]+) (?:on top|top load))"
)
_DOUBTS = re.compile(r"\b(?:not|no|non|never|don t|unless|except|if|nicht|pas)\b")
_ABOUT_STACKING = re.compile(
    r"stack|stapel|gerb[ea]|empil|apila|impila|stapl|stohov|istif|штабел|сверху"
    r"|on top|dessus|encima|sopra|em cima|obendrauf|bovenop|堆|[段上]積"
)
_STRICTNESS = ("none", "upright", "any")
_FLAGS = ("stackable", "no_stack", "upright", "tiltable", "turnable")
_HANDLING_FIELDS = (*_FLAGS, "rotation", "vertical", "max_load", "max_layers", "fragile", "tags", "handling")


@dataclass(frozen=True)
class Instructions:
    marks: frozenset[str]
    layers: int | None
    load: Decimal | None
    rest: str  # The words that were not understood.


@lru_cache(2**12)
def instructions(text: str) -> Instructions:
    words = spaced(text[:2000])
    if not (_PHRASE.search(words) or re.search(rf"{_MOST}|stack", words)):
        return Instructions(frozenset(), None, None, words)
    marks: set[str] = set()
    layers, load, rests = None, None, []
    for clause in re.split(r"[;/|]|, |(?<!max)\. | - ", fold(text[:2000])):
        if (limit := _LAYERS.search(clause)) and re.search("stack|high|layer|tier|lagen", limit[0]):
            layers, clause = int(limit[1]), clause.replace(limit[0], " ")
        if (limit := _LOAD.search(clause)) and (kilograms := _kilograms(limit[1] or limit[2])) is not None:
            load, clause = kilograms, clause.replace(limit[0], " ")
        found = {_MEANINGS[phrase] for phrase in _PHRASE.findall(spaced(clause))}
        rest = _PHRASE.sub("", spaced(clause)).strip()
        # "Not upright" and "do not stack on drums" say something else than their known words do.
        qualified = found & {"stack", "no_stack"} and re.search(r"\b(?:on|under|with|above|over|than|high|\d+)\b", rest)
        if _DOUBTS.search(rest) or (qualified and rest not in ("on top", "on", "anything on top", "on this")):
            found, rest = found & {"upright", "fixed"}, clause
        marks |= found
        rests.append(rest if not found & {"no_stack"} else "")
    return Instructions(frozenset(marks), layers, load, " ".join(rests).strip())


def _kilograms(text: str) -> Decimal | None:
    found = figure(text)
    if not (found and found.unit and kind_of(found.unit) == "weight") or (value := found.value(None)) is None:
        return None
    return value * FACTORS[found.unit]


def has_instruction(text: str) -> bool:
    said = instructions(text)
    return bool(said.marks - {"harmless"} or said.layers or said.load is not None or _ABOUT_STACKING.search(said.rest))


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
    """Reads rows. What a blank means depends on the rest of its column: beside ticks only, it is no."""

    def __init__(self, table: Table, rows: list[Row]) -> None:
        self.table = table
        self.blank: dict[str, bool] = {}
        for field in table.fields.keys() & _FLAGS:
            answers = {yes_or_no(text) for text in {table.text(row, field) for row in rows} if text}
            if len(answers) == 1 and None not in answers:
                self.blank[field] = not answers.pop()
        texts = {table.text(row, "handling") for row in rows}
        marks = {mark for text in texts for mark in instructions(text).marks}
        self.marks_upright = "upright" in marks and "any" not in marks
        if self.marks_upright and not table.fields.keys() & {"upright", "tiltable", "rotation", "vertical"}:
            table.notes.append(
                f"{table.label(table.fields['handling'])} marks what stays upright, so the rest may tip."
            )
        # Other free text can hold instructions too, as in "Press (do not stack)".
        self.other_texts = [
            index
            for index, cells in enumerate(table.distinct)
            if "handling" not in table.forced
            and index not in {i for field, i in table.fields.items() if field not in ("name", "tags")}
            and any(instructions(cell).marks & {"no_stack", "upright", "fixed", "fragile"} for cell in cells)
        ]
        self._columns = [
            *self.other_texts,
            *(table.fields[name] for name in table.fields.keys() & {*_HANDLING_FIELDS, "weight_unit"}),
        ]
        self._known: dict[tuple[str, ...], dict[str, Any]] = {}

    def read(self, row: Row, inside: list[Row]) -> dict[str, Any]:
        """The item's fields, and `max_layers`. Where columns or a package's goods disagree, the stricter wins."""
        cells = tuple(map(row.cell, self._columns))
        if cells not in self._known:
            self._known[cells] = self._read(row)
        fields = dict(self._known[cells])
        for other in (
            self._read(one) for one in inside if any(self.table.text(one, name) for name in _HANDLING_FIELDS)
        ):
            fields["rotation"] = min(fields["rotation"], other["rotation"], key=_STRICTNESS.index)
            fields["stackable"] &= other["stackable"]
            fields["tags"] = tuple(dict.fromkeys(fields["tags"] + other["tags"]))
            for limit in ("max_load", "max_layers"):
                fields[limit] = min((one[limit] for one in (fields, other) if one[limit] is not None), default=None)
        return fields

    def _read(self, row: Row) -> dict[str, Any]:
        table = self.table
        said = self._said(row)
        marks = said.marks.union(*(instructions(row.cell(index)).marks - {"any"} for index in self.other_texts))
        layers = min(filter(None, [said.layers, table.whole(row, "max_layers")]), default=None)
        loads = [load for load in (said.load, table.measure(row, "max_load")) if load is not None]
        stackable = self._flag(row, "stackable") is not False and not self._flag(row, "no_stack")
        tags = [tag.strip() for tag in re.split(r"[,;|]", table.text(row, "tags")) if tag.strip()]
        if ("fragile" in marks or self._flag(row, "fragile")) and "fragile" not in map(fold, tags):
            tags.append("fragile")
        rotation = self._rotation(row, marks, said)
        return {
            "rotation": rotation or table.options.settings.get("default_rotation", "upright"),
            "vertical": self._vertical(row) if rotation in (None, "any") else None,
            "stackable": stackable and "no_stack" not in marks and layers != 1 and table.text(row, "max_layers") != "0",
            "max_load": min(loads, default=None),
            "max_layers": layers if layers != 1 else None,
            "tags": tuple(tags),
        }

    def _said(self, row: Row) -> Instructions:
        said = instructions(self.table.text(row, "handling"))
        if _ABOUT_STACKING.search(said.rest) and self.table.options.settings.get("remarks") != "ignore":
            raise ask(
                f'{self.table.holds(row, "handling")}, which is about stacking but is not "do not stack", '
                '"max 3 high" or "max 50 kg on top". Reword it, or give it with --prefer.',
                {"to go on without it": {"remarks": "ignore"}},
            )
        return said

    def _flag(self, row: Row, field: str) -> bool | None:
        if not (text := self.table.text(row, field)):
            return self.blank.get(field)
        if (answer := yes_or_no(text)) is not None:
            return answer
        true, false = {
            "stackable": ("stack", "no_stack"),
            "no_stack": ("no_stack", "stack"),
            "upright": ("upright", "any"),
            "tiltable": ("any", "upright"),
        }.get(field, (field, ""))
        said = instructions(text)
        if said.rest or said.layers or said.load is not None or (true in said.marks) == (false in said.marks):
            raise ListError(f"{self.table.holds(row, field)}, where yes or no is needed.")
        return true in said.marks

    def _rotation(self, row: Row, marks: frozenset[str], said: Instructions) -> str | None:
        table = self.table
        stated = _rotations(marks)
        for field, tips in (("upright", False), ("tiltable", True)):
            if (flag := self._flag(row, field)) is not None:
                stated.add("any" if flag == tips else "upright")
        if self._flag(row, "turnable") is False:
            stated.add("none")
        if text := table.text(row, "rotation"):
            stated.add(rotation_word(text) or self._rotation_flag(row, text))
        if (
            not stated
            and self.marks_upright
            and not said.rest
            and not table.fields.keys() & {"upright", "tiltable", "rotation"}
        ):
            return "any"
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
        choices = {"it may be tipped": {"tiltable": column}, "it may only turn on the floor": {"turnable": column}}
        raise ask(
            f"{table.holds(row, 'rotation')}, but to rotate can mean to tip over or to turn on the floor.",
            {"yes keeps it upright": {"upright": column}} if denied else choices,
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
