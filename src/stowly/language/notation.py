"""The notation in which the parser says what a text asks for. `reader/NOTATION.md` explains each form.

A form is a row of choices. `a|b` is either keyword, `@` is a span of the text, and a word in capitals is a class of
keywords or a phrase. `slot:` names what was chosen. `[ ]` may be left out and `[ ]*` may be repeated.
These forms check the corpus, tell the decoder what may come next, and take a finished program apart.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Literal

Task = Literal["pack", "place"]
SPAN, THEN, END = "@", ";", "<end>"

_WALL = "front|door|back|left|right|side|any_wall"
_CLASSES = {
    "WALL": _WALL,
    "DIR": f"{_WALL}|floor|ceiling|middle|centre_line",
    "KEY": "@|product|stop|footprint|size|shape",
    "RELATION": "on|under|in_front|behind|left|right|beside|touching|over|with",
    "WAY": "upright|as_listed|flat|on_end|on_side|on_edge|lengthwise|crosswise",
    "EXTREME": "heaviest|lightest|largest|smallest|tallest|longest",
    "GRADE": "heavy|light|large|small|tall|long",
    "SIDE": "left|right|front|back|near|far|top|bottom",
    "PICK": "@|left|right|near|far|front|back|middle|top|bottom|largest|smallest|second|third|fourth|any|two|several",
    "SPOT": "side|end|edge|corner|middle|alcove",
    "SHELF": "|".join(["@", *map(str, range(-5, 6))]),
}
_PHRASES = {
    "SEL": ["terms:TERM [+ terms:TERM]* [except but:TERM [+ but:TERM]*]"],
    "TERM": ["name:@|all|rest [of also:@] [extreme:EXTREME [count how_many:@]] [grade:GRADE] [limits:LIMIT]*"],
    "LIMIT": ["[where column:@] test:over|under|taller|shorter|longer amount:@ [inclusive]"],
    "BAND": ["depth:@ direction:DIR"],
    "REF": ["name:@|others [( picks:PICK [picks:PICK]* )] [( which:WHICH )]*"],
    "WHICH": [
        "verb:with|without|nearest|farthest|on|under|above|in anchor:REF",
        "verb:side anchor:REF sides:SIDE [sides:SIDE]",
        "verb:between anchor:REF [and second:REF]",
    ],
}
_PACKING = [
    "verb:on_floor|off_floor|on_top|alone|loose|complete_sets|must_go|filler items:SEL",
    "verb:against items:SEL direction:WALL",
    "verb:corner items:SEL [direction:front|door|back] [side:left|right]",
    "verb:towards|away|flush items:SEL direction:DIR",
    "verb:zone items:SEL bound:within|beyond amount:@|half direction:DIR",
    "verb:keep_clear bands:BAND bands:BAND [bands:BAND]",
    "verb:further items:SEL direction:DIR than others:SEL",
    "verb:graded by:weight|size|@ direction:DIR",
    "verb:shape goal:low|short",
    "verb:only_in items:SEL container:@",
    "verb:max_load|max_layers|clearance items:SEL amount:@",
    "verb:per_container items:SEL amount:@|one",
    "verb:nothing_on items:SEL [but others:SEL]",
    "verb:no_heavier_on_lighter|no_larger_on_smaller|even_weights",
    "verb:keep_loaded [steps done:@] [in container:@]",
    "verb:stack_alike items:SEL by:KEY",
    "verb:support items:SEL [amount:@]",
    "verb:must|never items:SEL relation:RELATION others:SEL",
    "verb:near items:SEL to others:SEL [amount:@]",
    "verb:apart items:SEL from others:SEL [amount:@|far]",
    "verb:aligned items:SEL line:along|across|upward",
    "verb:together|same_container items:SEL [each by:KEY]",
    "verb:unmixed by:KEY [touching [amount:@]]",
    "verb:unload items:SEL before others:SEL [as_loading]",
    "verb:unload_first|unload_last items:SEL [as_loading]",
    "verb:unload_in_turn by:KEY [amount:@|clean]",
    "verb:balance line:across|along|both|low [amount:@] [at position:@]",
    "verb:axle axle:front|rear amount:@ [at position:@]",
    "verb:way items:SEL way:WAY",
    "verb:allow items:SEL what:tipping|stacking",
    "verb:pattern items:SEL pattern:column|interlock",
]
_PLACING = [
    "verb:object name:@",
    "verb:on anchor:REF [level:top|low|covered|arm] [shelf number:SHELF [bottom]]",
    "verb:hang|diagonal|vacant|no_overhang",
    "verb:tucked [loose]",
    "verb:in|aligned|opposite|perpendicular|facing_away anchor:REF",
    "verb:parallel anchor:REF [tight]",
    "verb:at [anchor:REF] [sides:SIDE [sides:SIDE]] [spot:SPOT] [tight] [way:towards|away second:REF]",
    "verb:side anchor:REF sides:SIDE [sides:SIDE] [amount:@] [tight]",
    "verb:next_to|near|far_from|above|under anchor:REF [amount:@] [tight]",
    "verb:between anchor:REF [and second:REF] [tight]",
    "verb:against anchor:REF [face:back|front|left|right]",
    "verb:centred [anchor:REF]",
    "verb:facing [anchor:REF] [sides:left|right]",
    "verb:height [amount:@] [sides:top|bottom]",
    "verb:posture posture:flat|on_side|upside_down",
]
_STATEMENTS = {
    "pack": ["verb:cannot", "verb:nothing [what:cheapest|tight|stable]", *(f"[wish] {form}" for form in _PACKING)],
    "place": ["verb:cannot|nothing", *(f"[not] {form}" for form in _PLACING)],
}


@dataclass(frozen=True)
class Span:
    """Words of the text, and the characters that they take."""

    text: str
    start: int
    end: int


Word = str | Span
Program = tuple[Word, ...]


@dataclass(frozen=True)
class Phrase:
    """A statement or a part of one, as the choices in its slots. A keyword without a slot is its own."""

    slots: tuple[tuple[str, "Word | Phrase"], ...]

    def __getitem__(self, slot: str) -> Any:
        return next(iter(self.every(slot)), None)

    def every(self, slot: str) -> list[Any]:
        return [value for name, value in self.slots if name == slot]

    def spans(self) -> list[Span]:
        inner = (value.spans() if isinstance(value, Phrase) else [value] for _, value in self.slots)
        return [word for words in inner for word in words if isinstance(word, Span)]


@dataclass(frozen=True)
class _Choice:
    slot: str
    options: frozenset[str]
    phrase: str | None


@dataclass(frozen=True)
class _Optional:
    form: "_Form"
    repeats: bool


_Form = tuple[_Choice | _Optional, ...]
_Slots = tuple[tuple[str, Word | Phrase], ...]


@cache
def _compiled(form: str) -> _Form:
    rows: list[list[_Choice | _Optional]] = [[]]
    for part in re.findall(r"\[|\]\*?|[^\s\[\]]+", form):
        if part == "[":
            rows.append([])
        elif part[0] == "]":
            inner = tuple(rows.pop())
            rows[-1].append(_Optional(inner, part == "]*"))
        else:
            slot, _, body = part.rpartition(":")
            options = frozenset(() if body in _PHRASES else _CLASSES.get(body, body).split("|"))
            rows[-1].append(_Choice(slot or body, options, body if body in _PHRASES else None))
    return tuple(rows[0])


def _matches(form: _Form, words: Sequence[Word], at: int, wanted: set[str]) -> Iterator[tuple[int, _Slots]]:
    """Each way in which the form fits the words from `at`. What could follow the last word is added to `wanted`."""
    if not form:
        yield at, ()
        return
    first, rest = form[0], form[1:]
    if isinstance(first, _Optional):
        yield from _matches(first.form + (form if first.repeats else rest), words, at, wanted)
        yield from _matches(rest, words, at, wanted)
        return
    found: list[tuple[int, Word | Phrase]] = []
    if first.phrase:
        ways = (way for inner in _PHRASES[first.phrase] for way in _matches(_compiled(inner), words, at, wanted))
        found = [(end, Phrase(slots)) for end, slots in ways]
    elif at == len(words):
        wanted |= first.options
    elif (SPAN if isinstance(words[at], Span) else words[at]) in first.options:
        found = [(at + 1, words[at])]
    for middle, value in found:
        for end, slots in _matches(rest, words, middle, wanted):
            yield end, ((first.slot, value), *slots)


def _statement(task: Task, words: Sequence[Word], wanted: set[str]) -> Phrase | None:
    ways = [way for form in _STATEMENTS[task] for way in _matches(_compiled(form), words, 0, wanted)]
    return next((Phrase(slots) for end, slots in ways if end == len(words)), None)


def split(program: Sequence[Word]) -> list[Program]:
    ends = [-1, *(at for at, word in enumerate(program) if word == THEN), len(program)]
    return [tuple(program[before + 1 : end]) for before, end in pairwise(ends)]


def statements(task: Task, program: Sequence[Word]) -> list[Phrase]:
    """A whole program, taken apart."""
    found = []
    for words in split(program):
        if (statement := _statement(task, words, set())) is None:
            raise ValueError(f"no statement has the form '{written(words)}'")
        found.append(statement)
    return found


def may_follow(task: Task, program: Sequence[Word]) -> frozenset[str]:
    """The keywords, SPAN, THEN and END that can come after this beginning of a program."""
    return _may_follow(task, tuple(SPAN if isinstance(word, Span) else word for word in split(program)[-1]))


@lru_cache(4096)
def _may_follow(task: Task, words: tuple[str, ...]) -> frozenset[str]:
    wanted: set[str] = set()
    is_whole = _statement(task, words, wanted) is not None
    return frozenset(wanted | {THEN, END} if is_whole else wanted)


def keywords() -> set[str]:
    def of(form: _Form) -> set[str]:
        return set().union(*(of(part.form) if isinstance(part, _Optional) else part.options for part in form))

    forms = (form for table in (_STATEMENTS, _PHRASES) for forms in table.values() for form in forms)
    return {THEN, END}.union(*(of(_compiled(form)) for form in forms)) - {SPAN}


def written(program: Sequence[Word]) -> str:
    """As in the corpus."""
    return " ".join(f"{{{word.text}}}" if isinstance(word, Span) else word for word in program)


def program_of(line: str, text: str) -> Program:
    """A written program, with each span at its first mention in the text, if it has one."""

    def span(words: str) -> Span:
        start = max(text.lower().find(words.lower()), 0)
        return Span(words, start, start + len(words))

    return tuple(span(word[1:-1]) if word[0] == "{" else word for word in pieces(line))


def pieces(line: str) -> list[str]:
    return re.findall(r"\{[^{}]+\}|[;+()]|[^\s;+(){}]+", line)
