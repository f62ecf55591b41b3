"""Statements of the notation as the outline of a placement."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from stowly.core.errors import InputError
from stowly.language.amounts import read_amount, read_ordinal
from stowly.language.notation import Phrase, Span, Task, Word
from stowly.language.reading import CLAUSE, Meaning, spans_of, understand
from stowly.placing.outline import Constraint, Level, Outline, Reference, Side
from stowly.placing.vocabulary import ARCHITECTURE, GROUPS, ROOM_FURNITURE, describe, singular, split_words
from stowly.placing.wording import plainly

_KINDS: dict[str, Any] = {"on": "contact", "in": "inside", "next_to": "close_to", "near": "close_to"}
_SIDES: dict[str, Any] = {"top": "up", "bottom": "down"}
_SPEAKER = ("me", "us", "you", "camera", "viewer")
_PARTS: dict[str, Side] = {"headboard": "back", "backrest": "back", "footboard": "front"}
_ENDS: tuple[Side, ...] = ("left", "right")
_LEVELS: dict[str, Level] = {"sill": "low", "windowsill": "low"}
_MAY_DESCRIBE = ("close_to", "side", "above", "under", "between", "contact", "inside", "opposite", "against")
_ARTICLE = re.compile(r"(?i)\b(?:the|an?|any|either|this|that|my) (?:(?!(?:of|on|in|to|at|by|the) )[\w-]+ ){0,2}$")
_OTHERS = re.compile(r"(?i)\b(?:the )?other(?:s| ones?| two)?\b")
_RELATIVE = re.compile(r"(?i)\b(that|which|\w+est|nearer|closer|f[au]rther|standing)\b")


def read_outline(sentence: str, is_there: Callable[[Reference], bool] = lambda reference: True) -> Outline:
    """A reading whose things are all there is preferred. Raises UnsureError if no reading stands out."""
    read = understand(sentence, _SceneGround(is_there))
    notes = (f'"{words}" was read as a remark, not as a request.' for words in read.set_aside)
    return replace(read.value, notes=tuple(notes))


@dataclass
class _SceneGround:
    is_there: Callable[[Reference], bool]
    task: Task = "place"
    odds: float = 1.0
    advice: str = 'Say where one object goes, such as "on the desk, left of the laptop", and ask for nothing else.'

    def meaning(self, statements: list[Phrase], text: str) -> Meaning[Outline]:
        said = {statement["verb"]: statement for statement in statements}
        relations = [one for one in statements if one["verb"] not in ("object", "hang", "posture", "nothing")]
        if not relations and "hang" not in said:
            raise InputError(self.advice)
        subject = said["object"]["name"] if "object" in said else Span("", 0, 0)
        constraints = _hosted(_Relations(text, subject.end).constraints(relations))
        posture: Any = said["posture"]["posture"] if "posture" in said else "upright"
        outline = Outline(tuple(dict.fromkeys(constraints)), split_words(subject.text), "hang" in said, posture)
        absent = {one.words for one in outline.references if _is_a_thing(one) and one.words and not self.is_there(one)}
        spoken_of = {describe(split_words(span.text)).head for one in statements for span in one.spans()}
        things = {term for term in describe(split_words(text)).terms if term in GROUPS["furniture"]} - spoken_of
        is_dropped = any(self.is_there(Reference(thing, split_words(thing))) for thing in things - {"shelf"})
        parts_of = {c.anchor for c in constraints if c.kind == "at"}  # At a desk's end is on it anyway.
        telling = [c for c in constraints if (c.kind, c.level) != ("contact", "main") or c.anchor not in parts_of]
        gist = {(c.kind, c.negated, c.sides, c.shelf, *((r.words, r.picks) for r in c.references)) for c in telling}
        words = [*map(plainly, outline.constraints), *[posture.replace("_", " ")] * (posture != "upright")]
        return Meaning(outline, frozenset([*gist, posture]), ", ".join(words), len(absent) + is_dropped)


def _ordinal(word: Word) -> int:
    if isinstance(word, str):
        return read_ordinal(word) or int(word)
    if not (number := read_ordinal(word.text)):
        raise InputError(f'"{word.text}" is not a number in a row, such as third or 12th.')
    return number


def _counted(shelf: Reference) -> int:
    return shelf.rank * (("up" in shelf.picks) - ("down" in shelf.picks))


def _head(reference: Reference | None) -> str:
    return describe(reference.words).head if reference else ""


def _is_a_thing(reference: Reference | None) -> bool:
    return reference is not None and _head(reference) not in (*ARCHITECTURE, "partition", *ROOM_FURNITURE)


class _Relations:
    """Goes through the statements in the order of the text, since each may lean on the one before."""

    def __init__(self, text: str, start: int) -> None:
        self._text, self._clauses, self._read_to = text, spans_of(CLAUSE, text), start
        self._made: list[Constraint] = []
        self._trailing: list[Constraint] = []
        self._things: dict[str, Reference] = {}

    def constraints(self, statements: list[Phrase]) -> list[Constraint]:
        for said in statements:
            before, start = self._made[-1].references[-1:] if self._made else (), self._read_to
            c = replace(self._relation(said), words=self._words(said), negated=bool(said["not"]))
            adjoins = self._read_to > start and not re.search("[,.;:]", self._text[start : self._read_to])
            is_open = c.kind in _MAY_DESCRIBE and c.distance is None and not c.negated and c.anchor not in before
            if before and adjoins and is_open and _is_a_thing(before[0]) and not c.words.startswith(("and ", "but ")):
                c = replace(c, describes=before[0])
            self._made += [*self._settled(c), *self._trailing]
            self._trailing.clear()
        return self._made

    def _words(self, said: Phrase) -> str:
        """The stretch of the text that a statement stands for, as far as its spans and keywords tell."""
        ahead = [(max(c.start, self._read_to), c.end) for c in self._clauses if c.end > self._read_to + 1]
        spans, latest = said.spans(), self._made[-1].words if self._made else self._text
        if ahead and (end := max((span.end for span in spans), default=0)) > self._read_to:
            start = max(start for start, _ in ahead if start <= max(ahead[0][0], min(span.start for span in spans)))
        elif ahead and not (
            spans and (said["verb"] != "facing" and {*said.every("sides"), said["spot"]} & set(split_words(latest)))
        ):
            start, end = ahead[0]
        else:
            return latest
        self._read_to = end
        return self._text[start:end].strip()

    def _relation(self, said: Phrase) -> Constraint:
        verb, span = said["verb"], said["amount"]
        fields: dict[str, Any] = {slot: said[slot] for slot in ("spot", "face", "level") if said[slot]}
        fields |= {slot: self._reference(said[slot]) for slot in ("anchor", "second") if said[slot]}
        fields |= {"sides": tuple(_SIDES.get(side, side) for side in said.every("sides")), "tight": bool(said["tight"])}
        fields |= {"loose": bool(said["loose"]) or (verb == "near" and not span), "away": said["way"] == "away"}
        if said["number"]:
            number = _ordinal(said["number"]) * (-1 if said["bottom"] else 1)
            fields |= {"shelf": number, "level": "covered" if said["level"] == "covered" else "shelf"}
        if span:
            if not (amount := read_amount(span.text)) or amount.kind != "length":
                raise InputError(f'"{span.text}" is not a length, such as 30 cm.')
            bound = {"near": "most", "far_from": "least"}.get(verb, "about")
            fields |= {"distance": float(amount.value) / 1000, "bound": bound}
        return Constraint(_KINDS.get(verb, verb), **fields)

    def _reference(self, said: Phrase) -> Reference:
        name, picks = said["name"], said.every("picks")
        if name == "others":
            found = _OTHERS.search(self._text)
            name, phrase = Span("", 0, 0), found[0] if found else "the others"
            is_plural = "others" in self._text
        else:
            phrase = (article[0] if (article := _ARTICLE.search(self._text[: name.start])) else "") + name.text
            noun = name.text.lower().partition(" of ")[0].rpartition(" ")[2]
            is_plural = singular(noun) != noun and noun != "drawers" and not (picks or said["which"])
        ranks = [pick for pick in picks if isinstance(pick, Span) or read_ordinal(pick)]
        rank, start = (
            _ordinal(ranks[0]) if ranks else 1,
            "up" if describe(split_words(name.text)).head == "shelf" else "left",
        )
        ways = tuple(_SIDES.get(pick, pick) for pick in picks if pick not in (*ranks, "any", "two", "several"))
        known = self._things.get(name.text.lower())
        if (
            known
            and ways in ((), known.picks)
            and rank in (1, known.rank)
            and not (said["which"] or _OTHERS.search(phrase))
        ):
            return known
        count = 2 if "two" in picks else None if is_plural or "several" in picks else 1
        thing = Reference(phrase, split_words(name.text), count, "any" in picks, ways or (start,) * (rank > 1), rank)
        for which in said.every("which"):
            thing = self._qualified(thing, which, name.end)
        self._things[name.text.lower()] = thing
        return thing

    def _qualified(self, thing: Reference, which: Phrase, start: int) -> Reference:
        words = self._text[start : max((span.end for span in which.spans()), default=start)].strip(" ,")
        c = replace(self._relation(which), words=words)
        if _head(c.anchor) in _SPEAKER:
            return replace(thing, picks=(*thing.picks, "far" if c.kind == "farthest" else "near"))
        if _head(thing) == "wall" and c.kind in ("with", "without") and c.anchor:  # The solver knows "the door wall".
            return replace(thing, words=c.anchor.words + thing.words) if c.kind == "with" else thing
        is_open = c.kind in (*_MAY_DESCRIBE, "nearest") and _is_a_thing(c.anchor) and not _RELATIVE.search(words)
        if _is_a_thing(thing) and not is_open:
            return replace(thing, phrase=f"{thing.phrase} {words}", qualifiers=(*thing.qualifiers, c))
        # "On the table by the window" may pick the table or a place on it. The scene decides.
        if c.kind not in _MAY_DESCRIBE:
            c = replace(c, kind="far_from" if c.kind in ("farthest", "without") else "close_to", loose=True)
        self._trailing.append(replace(c, describes=thing if _is_a_thing(thing) else None))
        return thing

    def _settled(self, c: Constraint) -> list[Constraint]:
        """Where the notation says in one way what the solver knows in another."""
        last = next((one.anchor for one in reversed(self._made) if _is_a_thing(one.anchor)), None)
        noun = singular(c.anchor.words[-1]) if c.anchor and c.anchor.words else ""
        match c.kind:
            case _ if noun in _SPEAKER:
                c = Constraint(c.kind if "facing" in c.kind else "at", c.words, sides=(_depth(c),), negated=c.negated)
            case "close_to" | "against" | "at" if noun in _PARTS and last:
                c = replace(c, kind="at", anchor=last, describes=None, sides=(_PARTS[noun],), tight=c.kind == "against")
            case "close_to" | "against" if c.anchor and noun in ("armrest", "arm") and last:
                sides = tuple(side for side in _ENDS if side in c.anchor.picks)
                c = replace(c, kind="at", anchor=last, describes=None, spot="end", sides=sides, tight=True)
            case "contact" if c.anchor and c.anchor.words == ("shelf",) and (number := c.shelf or _counted(c.anchor)):
                # With no owner, the shelves that are counted may be separate boards.
                boards = replace(c.anchor, picks=("up" if number > 0 else "down",), rank=abs(number))
                c = replace(c, anchor=boards, level="shelf", shelf=number)
            case "contact" if c.level == "main":
                c = replace(
                    c, kind="inside" if _head(c.anchor) in ROOM_FURNITURE else c.kind, level=_LEVELS.get(noun, "main")
                )
            case "side" if c.sides == ("far",) and self._made and self._made[-1].spot in ("end", "corner"):
                c = replace(c, sides=self._made[-1].sides[-1:] or c.sides, loose=True)  # "At the end, past the vase".
            case "side" if c.distance and any(one.kind == "contact" and one.anchor == c.anchor for one in self._made):
                c = replace(c, kind="at", spot="edge", describes=None)  # "On the sill, 15 cm from its right end".
            case "far_from" if c.distance is None:
                c = replace(c, loose="away" not in c.words and "far" not in c.words)
            case "at" | "centred":
                return _at_a_place(c, bool(last))
        return [c]


def _depth(c: Constraint) -> Side:
    """As seen by the speaker."""
    return "far" if c.kind == "far_from" or c.away else "near"


def _at_a_place(c: Constraint, follows_a_thing: bool) -> list[Constraint]:
    is_of_a_thing = follows_a_thing or _is_a_thing(c.anchor)
    match c.kind:
        case "at" if _head(c.second) in _SPEAKER:
            c = replace(c, second=None, away=False, sides=(*c.sides, _depth(c)))
        case "at" if c.anchor and not (c.sides or c.spot or c.second):
            c = replace(c, kind="close_to", vague=True)
        case "at" if c.second and c.spot in ("corner", "alcove") and not is_of_a_thing:
            near = Constraint("far_from" if c.away else "close_to", c.words, c.second, spot="side", loose=True)
            return [replace(c, second=None, away=False), near]
        case _ if not c.anchor and "the room" in c.words.lower():
            c = replace(c, anchor=Reference("the room", ("room",)))
        case "at" if c.spot == "middle" and not (c.anchor or c.sides or c.negated):
            c = replace(c, kind="centred")
        case "at" if "far" in c.sides and {"left", "right"} & set(c.sides) and c.spot != "corner":
            c = replace(c, sides=tuple(side for side in c.sides if side != "far"), spot="end")  # "On the far left".
    return [c]


def _hosted(constraints: list[Constraint]) -> list[Constraint]:
    """A bare "centred" or "tucked in" is about the thing that another relation names."""
    for at, c in enumerate(constraints):
        around = [
            i for i in (*range(at + 1, len(constraints)), *range(at - 1, -1, -1)) if _is_a_thing(constraints[i].anchor)
        ]
        if c.kind == "tucked" and not c.negated and (hosts := [i for i in around if constraints[i].kind == "under"]):
            constraints[at] = constraints[hosts[0]] = replace(c, anchor=constraints[hosts[0]].anchor)
        elif c.kind == "centred" and not (c.anchor or c.spot):
            host = next((constraints[i] for i in around if constraints[i].kind != "facing"), c)
            constraints[at] = replace(host, tight=True) if host.kind == "between" else replace(c, anchor=host.anchor)
    return constraints
