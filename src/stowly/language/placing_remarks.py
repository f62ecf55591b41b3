"""What a remark such as "the desk has no chair" tells the request that goes with it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from stowly.language.placing_clauses import Clause
from stowly.language.placing_draft import Draft
from stowly.language.placing_nouns import Unreadable, name_of, read_place
from stowly.language.placing_reader import Reader, described
from stowly.language.placing_scanner import Piece, scan
from stowly.language.placing_words import compiled, names_a_thing
from stowly.placing.grounding.names import role_of
from stowly.placing.outline import Constraint, Reference
from stowly.placing.vocabulary import describe, mismatch

_FOR = Piece((), "", {"kind": "close_to", "vague": True})
_WHOEVER = r"(?:whoever|<person>|the (?:person|guest|diner|one))(?: who)?(?: is| s)? (?:sit|work|stand|seat|sleep)\w* "


@dataclass
class Context:
    topic: Reference | None = None  # What "it" and "its" would mean.
    subject: tuple[str, ...] = ()
    wanted: list[Constraint] = field(default_factory=list)  # Where something is said to be lacking.
    mentioned: list[Constraint] = field(default_factory=list)  # What "there" would mean.
    joins_a_set: bool = False

    def take_up(self, remark: Clause) -> None:
        if said := remark.want:
            self._lack(said["holder"], scan(said["rest"]), remark.has_form("lacks"))
            return
        with suppress(Unreadable):  # Any other remark matters only if the request points back to it.
            if said := remark.match("has"):
                self._has(said["holder"], scan(said["rest"]))
            else:
                self.joins_a_set |= remark.has_form("exists")
                self._mention(scan((remark.match("exists") or {"rest": " ".join(remark.words)})["rest"]))

    def overhear(self, reason: Clause) -> None:
        """A reason may hold the only place that is named: "so that there are two on each side of the table"."""
        pieces = scan(reason.text)
        while pieces and pieces[0].does != "relate":
            pieces.pop(0)
        if not self.mentioned and any(names_a_thing(piece.words) for piece in pieces):
            with suppress(Unreadable):
                self.mentioned = self._read(pieces)

    def _lack(self, holder: str, rest: list[Piece], names_object: bool) -> None:
        if names_object and rest and rest[0].does == "name" and read_place(rest[0]).is_region:
            self.subject = name_of(tuple(holder.split()))  # "The pot wants the back burner".
            self.wanted += self._read([_FOR, *rest])
            return
        if names_object and rest and rest[0].does == "name":
            self.subject = name_of(rest.pop(0).words) or self.subject
        if sitter := compiled(_WHOEVER).match(holder):
            constraints = self._read(scan(holder[sitter.end() :]))
        elif (
            not names_a_thing(holder.split())
            and read_place(scan(holder)[0]).thing
            and any(p.does == "relate" for p in rest)
        ):
            constraints = []  # "Sam needs a chair at the desk".
        else:
            lack = Constraint("without", "without one", Reference("one like it", self.subject))
            constraints = self._holder(scan(holder), lack if names_object else None)
        self.wanted += constraints
        if any(piece.does == "relate" for piece in rest):
            self.wanted += self._read(rest)

    def _has(self, holder: str, rest: list[Piece]) -> None:
        self.subject, self.joins_a_set = name_of(rest[0].words), True
        lack = Constraint("without", "without one", Reference("one like it", self.subject))
        self.mentioned = self._holder(scan(holder), lack if compiled(r"(?:only )?\w+ of ").match(holder) else None)

    def _holder(self, pieces: list[Piece], lack: Constraint | None) -> list[Constraint]:
        place = read_place(pieces[0])
        if place.thing is None or role_of(place.thing) or place.is_region or place.level:
            return self._read([replace(_FOR, entry={"kind": "contact"}) if role_of(place.thing) else _FOR, *pieces])
        thing = replace(described(place.thing, pieces[1:]), any_will_do=False, count=1)
        self.topic = replace(thing, qualifiers=(*thing.qualifiers, *filter(None, [lack])))
        return [Constraint("close_to", thing.phrase, self.topic, vague=True)]

    def _mention(self, pieces: list[Piece]) -> None:
        first = next((index for index, piece in enumerate(pieces) if piece.does == "relate"), len(pieces))
        for noun in (piece for piece in pieces[:first] if piece.does == "name" and names_a_thing(piece.words)):
            place = read_place(noun)
            self.topic, self.mentioned = place.thing, self._read([_FOR, noun])
            if not (place.is_region or place.level):
                self.subject = self.subject or name_of(noun.words)
        if pieces[first:]:
            self.mentioned = self._read(pieces[first:])

    def _read(self, pieces: list[Piece]) -> list[Constraint]:
        reader = Reader(pieces, Draft(last=self.topic), self.subject)
        constraints = list(reader.read().constraints)
        for side in (c for c in constraints if c.kind == "at" and c.describes and not c.anchor):
            assert side.describes
            reader.draft.revise(side.describes, replace(side.describes, picks=side.sides))
            constraints = [c for c in reader.draft.constraints if c.words != side.words]
        known = reader.draft.last and names_a_thing(reader.draft.last.words)
        self.topic = reader.draft.last if known else self.topic
        return constraints

    def completed(self, asked: list[Constraint], points_back: bool) -> list[Constraint]:
        """The request's constraints, with those of the remarks that it leaves unsaid."""
        things = [r for c in asked if not c.negated for r in c.references if not role_of(r) and r.words]
        located = [c for c in asked if c.anchor in things and c.kind not in ("facing", "parallel", "vacant")]
        implied = self.wanted or self.mentioned * (points_back or not asked or (self.joins_a_set and not located))
        draft = Draft(asked)
        for thing in things:
            pointed = [self.topic] * thing.phrase.lower().startswith(("that ", "those ", "the same "))
            if same := next((topic for topic in (*pointed, *(c.anchor for c in implied)) if _same(thing, topic)), None):
                draft.revise(thing, same)
        asked = draft.constraints
        held = any(c.kind in ("contact", "inside") for c in located)
        said = {c.anchor for c in asked if c.kind not in ("facing", "parallel")}
        kept = [c for c in implied if not (c.vague and c.kind == "close_to" and (held or c.anchor in said))]
        return [*kept, *asked, *[Constraint("vacant")] * (self.joins_a_set and bool(implied))]


def _same(said: Reference, topic: Reference | None) -> bool:
    """Whether "the desk" in a request is "the desk by the door" of a remark."""
    plain = not (said.picks or said.qualifiers) and "other" not in said.phrase.lower().split()
    return (
        topic is not None and plain and mismatch(describe(said.words).head, describe(topic.words).head) in (0.0, 0.05)
    )
