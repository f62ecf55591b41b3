"""Reading the pieces of a placing sentence from left to right: who is the object, and what each phrase governs."""

import re
from dataclasses import dataclass, field, replace

from stowly.language.placing_draft import Draft
from stowly.language.placing_nouns import Place, Unreadable, check_words, read_place
from stowly.language.placing_scanner import DETERMINERS, NUMBERS, Piece
from stowly.placing.names import role_of
from stowly.placing.outline import Constraint, Outline, Posture, Reference, Side
from stowly.placing.vocabulary import GROUPS, KIND_OF, describe, split_words

_FACES: dict[str, Side] = {
    **dict.fromkeys(("back", "rear", "headboard", "head", "backrest", "long side"), "back"),
    **dict.fromkeys(("side", "short side"), "left"),
    "front": "front",
}
_ADVERBS = {"tighten": "tight", "loosen": "loose", "negate": "negated"}
_POSTURES: dict[str, Posture] = {"flat": "flat", "on_side": "on_side", "upside_down": "upside_down"}
_REMARKS = {
    "lean": "the object stands on its own, without leaning",
    "state": "the object keeps the shape that its file gives it",
    "purpose": "this is a purpose, and sets no constraint",
}
_NOT_A_NAME = {
    "it", "them", "more", "new", "extra", "other", "second", "last", "spare", "matching", "down", "up", ",",
    *DETERMINERS, *NUMBERS,
}  # fmt: skip


@dataclass
class Reader:
    pieces: list[Piece]
    draft: Draft = field(default_factory=Draft)
    subject: tuple[str, ...] | None = None
    topic: Reference | None = None  # A thing that a remark says is bare.
    hangs: bool = False
    posture: Posture = "upright"
    notes: list[str] = field(default_factory=list)
    after_subject: bool = False
    after_verb: bool = False
    after_colon: bool = False

    def read(self) -> Outline:
        while self.pieces:
            piece = self.pieces.pop(0)
            if piece.does == "relate":
                self._relation(piece)
            elif piece.does == "name":
                self._loose_noun(piece)
            else:
                self._other(piece)
            self.after_colon = piece.words == (":",) and not self.draft.constraints
            self.after_verb = piece.does == "verb" and piece.words[0] in ("should", "can", "must", "will", "could")
        self._close_clause(ends=True)
        constraints = self.draft.constraints
        if self.topic and not any(self.topic in constraint.references for constraint in constraints):
            kind = "contact" if role_of(self.topic) else "close_to"
            constraints = [Constraint(kind, self.topic.phrase, self.topic, vague=True), *constraints]  # type: ignore[arg-type]
        if not constraints:
            raise Unreadable('It does not say where the object goes, as "on the desk" would.')
        return Outline(tuple(constraints), self.subject or (), self.hangs, self.posture, tuple(self.notes))

    def _other(self, piece: Piece) -> None:
        does, entry, draft = piece.does, piece.entry, self.draft
        if does == "measure":
            draft.pending |= {
                "distance": entry["distance"],
                "bound": entry["bound"],
                "loose": entry["loose"],
                "words": piece.text,
            }
            if entry["is_height"]:
                draft.add(Constraint("height"))
            elif entry["takes"] == "noun":
                self._relation(replace(piece, text="", entry={"kind": "close_to"}))
        elif does == "from":
            self._from(piece)
        elif does in _ADVERBS:
            draft.pending[_ADVERBS[does]] = True
        elif does in _POSTURES:
            self.posture = _POSTURES[does]
        elif does in _REMARKS:
            self.notes.append(f'"{piece.text}": {_REMARKS[does]}.')
        elif does == "hang":
            self.hangs = self.hangs or draft.adjoining is None
        elif does == "relative":
            draft.adjoining = draft.adjoining if piece.words else draft.constraints[0].anchor
            draft.relative = draft.adjoining is not None
        elif does == "has":
            raise Unreadable(f'"{piece.text}" is not understood here.')
        elif does == "and" and self._next_is_thing() and draft.adjoining and draft.constraints:
            before, draft.adjoining = draft.constraints[-1], None  # "next to the lamp and the vase"
            self._relation(replace(piece, entry={"kind": before.kind, "sides": before.sides, "loose": True}))
        elif does in ("stop", "pause", "and", "command", "bare"):
            self._close_clause(ends=does == "stop")
        self.after_subject &= does not in ("verb", "stop", "pause", "command")

    def _close_clause(self, ends: bool) -> None:
        draft = self.draft
        if "distance" in draft.pending:
            draft.leave_gap()
        if ends and draft.pending.get("negated"):
            raise Unreadable('"not" is not followed by a relation, such as "on the rug".')
        draft.pending = {"negated": True} if draft.pending.get("negated") else {}
        draft.adjoining, draft.relative = None, False

    def _next_is_noun(self) -> bool:
        return bool(self.pieces) and self.pieces[0].does == "name"

    def _next_is_thing(self) -> bool:
        return self._next_is_noun() and self.pieces[0].words not in (("it",), ("this",))

    def _from(self, piece: Piece) -> None:
        draft, place = self.draft, read_place(self.pieces[0]) if self._next_is_noun() else Place()
        if "distance" in draft.pending:
            kind = "far_from" if draft.pending["bound"] == "least" else "close_to"
            self._relation(replace(piece, entry={"kind": kind}))
        elif role_of(place.thing) == "ceiling" or (self.hangs and role_of(place.thing)):
            self._relation(replace(piece, entry={"kind": "contact"}))
        elif draft.adjoining and place.sides and not place.thing:
            self.pieces.pop(0)  # "the second chair from the left"
            draft.revise(draft.adjoining, replace(draft.adjoining, picks=place.sides))
        else:
            raise Unreadable(f'"{piece.text} {self.pieces[0].text if self.pieces else ""}" is not understood.')

    def _loose_noun(self, piece: Piece) -> None:
        """A noun phrase that no relation governs: a thing that a remark is about, the object, or a bare position."""
        if self._remark(piece):
            return
        if piece.words in (("the", "one"), ("that", "one")) and self.draft.last:  # "the desk, the one by the door"
            self.draft.adjoining, self.draft.relative = self.draft.last, True
            return
        piece = self._without_verb(piece)
        words = [word for word in piece.words if word not in _NOT_A_NAME]
        if not words or (self.subject and set(words) <= set(self.subject)):
            self.after_subject = True
            return
        place = read_place(piece) if self.subject is not None or self.draft.constraints else Place()
        if place.is_region or place.level or place.vacant:
            self.pieces.insert(0, piece)  # "on the desk, far left corner"
            self.draft.adjoining = None
            self._relation(Piece((), "", {"kind": "contact"}))
        elif (self.subject is None or self.after_colon) and not (self.draft.constraints and self.draft.adjoining):
            if re.search(r"\b(end|side|corner|edge|middle|top|left|right|back|front) of\b", " ".join(piece.words)):
                raise Unreadable(f'"{piece.text}" is not understood. Put "on" or "at" before the place.')
            if self.subject:  # A heading, as in "A reading nook: the chair in the corner".
                heading = self.subject if piece.words[-1] == "one" else ()
                self.notes.append(f'"{" ".join(self.subject)}" was read as a heading, and sets no constraint.')
                words += heading[-1:]
            check_words(piece, list(piece.words))
            self.subject, self.after_subject = split_words(" ".join(words)), True
        else:
            raise Unreadable(f'"{piece.text}" is not understood.')

    def _without_verb(self, piece: Piece) -> Piece:
        """A verb that the table lacks, where only a verb can stand, is one more way to say "put"."""
        verb, *rest = piece.words
        commands = bool(rest) and (rest[0] in DETERMINERS or rest == ["it"]) and verb not in DETERMINERS | {"one"}
        links = not rest and self.after_verb and self.subject is not None
        if self.draft.constraints or not (commands or links) or verb in KIND_OF:
            return piece
        check_words(piece, [verb])
        self.notes.append(f'"{verb}" was read as "put".')
        return Piece(tuple(rest), " ".join(rest))

    def _remark(self, noun: Piece) -> bool:
        """Take up "the chair by the door has no cushion" or "... looks bare", if that is what begins here."""
        for index, piece in enumerate(self.pieces):
            lacks = piece.entry.get("kind") == "without" and piece.words[0] not in ("without", "with", "that", "which")
            if lacks or piece.does == "bare":
                thing = read_place(noun).thing
                if thing is None or self.draft.constraints:
                    return False
                end = index + 2 if lacks else index
                missing = self.pieces[index + 1 : end] if lacks else []
                self.topic = _described(thing, self.pieces[: index if role_of(thing) else end])
                if missing and self.subject is None:
                    self.subject = tuple(word for word in missing[0].words if word not in _NOT_A_NAME) or None
                self.draft.name(self.topic)
                self.draft.last, self.pieces = self.topic, self.pieces[end:]
                return True
            if piece.does == "has" and not self.draft.constraints and (thing := read_place(noun).thing):
                # "The sofa has a cushion at one end" names the sofa, and says that the object is to join a set.
                end = next((i for i, p in enumerate(self.pieces) if p.does in ("stop", "pause")), len(self.pieces))
                if thing.any_will_do:
                    raise Unreadable(f'It is not clear which is meant after "{noun.text} {piece.text} ...".')
                self.topic = self.draft.last = _described(thing, self.pieces[:index])
                self.draft.constraints.append(Constraint("vacant", " ".join(p.text for p in self.pieces[index:end])))
                self.pieces = self.pieces[end:]
                return True
            if piece.does in ("stop", "pause", "command"):
                break
        return False

    def _relation(self, piece: Piece) -> None:
        entry, takes = piece.entry, piece.entry.get("takes", "noun")
        fields = {
            key: entry[key] for key in ("kind", "level", "face", "spot", "tight", "loose", "vague") if key in entry
        }
        sides = (piece.groups["side"],) if "side" in piece.groups else tuple(entry.get("sides", ()))
        base = Constraint(**fields | {"words": piece.text, "sides": sides})
        base = replace(base, face=_FACES.get(piece.groups.get("face", ""), base.face))
        if takes == "nothing" or not self._next_is_noun():
            self._without_noun(base, takes)
            return
        noun, after_subject, self.after_subject = self.pieces.pop(0), self.after_subject, False
        base = replace(base, words=f"{piece.text} {noun.text}".strip())
        # "The lamp with the blue shade" names the object, but "the apple with the others" says where it goes.
        if after_subject and base.kind == "with" and not {"other", "others"} & set(noun.words):
            check_words(noun, list(noun.words))
        elif base.kind == "between":
            self._between(base, noun)
        else:
            self._governed(base, self._with_owner(read_place(noun)), noun)

    def _governed(self, base: Constraint, place: Place, noun: Piece) -> None:
        draft = self.draft
        if place.speaker:
            if base.kind in ("facing", "facing_away"):
                draft.add(replace(base, sides=("near",)))
            else:
                away = base.kind in ("far_from", "farthest")
                draft.relate_to_part(replace(base, kind="contact"), Place(sides=("far" if away else "near",)))
            return
        if place.pronoun and base.kind in ("contact", "inside") and draft.adjoining and draft.adjoining.qualifiers:
            return  # "the table with the vase on it"
        if place.pronoun or (place.thing is None and (place.implied_owner or (place.is_fitting and draft.last))):
            place = replace(place, thing=self._antecedent(place, noun))
        thing = place.thing
        if thing and not thing.words and "other" not in thing.phrase.lower() and draft.last and self.subject is None:
            place = replace(place, thing=replace(thing, words=draft.last.words))  # "the chairs ... the left one"
        if base.vague and self.hangs and role_of(place.thing) == "wall":
            base = replace(base, kind="contact")
        if place.is_region or place.level or place.vacant:
            draft.relate_to_part(base, place)
        elif place.thing is None:
            raise Unreadable(f'"{base.words}" needs a thing.')
        else:
            draft.relate(replace(base, anchor=place.thing))

    def _antecedent(self, place: Place, noun: Piece) -> Reference:
        owner, last = place.implied_owner, self.draft.last
        if place.is_fitting:  # "The backrest" is that of the seat which holds the object.
            seats = [c.anchor for c in self.draft.constraints if c.kind == "contact" and not role_of(c.anchor)]
            last = seats[-1] if seats else last
        if last is not None and (not owner or describe(last.words).head == owner):
            return last
        if not owner:
            raise Unreadable(f'It is not clear what "{noun.text}" refers to.')
        return Reference(f"the {owner}", (owner,))

    def _without_noun(self, base: Constraint, takes: str) -> None:
        draft = self.draft
        if base.words.lower() == "in":  # "Push the chair in at the table", but also "slot the book in beside ...".
            if describe(self.subject or ()).head in GROUPS["seats"]:
                draft.add(replace(base, kind="tucked"))
            return
        supports = base.kind in ("contact", "inside")
        if takes == "noun" or (draft.last is None and (takes == "last" or supports)):
            raise Unreadable(f'"{base.words}" needs a thing after it.')
        if supports:
            draft.constraints = [c for c in draft.constraints if c.kind != "contact" or c.anchor != draft.last]
        draft.add(replace(base, anchor=draft.last if takes == "last" or supports else None))

    def _with_owner(self, place: Place) -> Place:
        """Take up "from the bottom" and "inside the bookcase" after "the second shelf"."""
        while place.thing is None and place.level and len(self.pieces) > 1 and self.pieces[1].does == "name":
            link, owner = self.pieces[0], read_place(self.pieces[1])
            from_top, role = "up" in owner.sides or owner.level == "top", role_of(owner.thing)
            if link.does == "from" and place.shelf and (from_top or "down" in owner.sides or role == "floor"):
                place = replace(
                    place, shelf=abs(place.shelf) * (1 if from_top else -1), thing=None if role else owner.thing
                )
            elif (link.entry.get("kind") in ("inside", "contact", "under") or link.entry.get("vague")) and not role:
                covered = link.entry["kind"] in ("inside", "under") and place.level == "shelf"
                sides, spot = place.sides + owner.sides, place.spot or owner.spot
                place = replace(
                    place, thing=owner.thing, sides=sides, spot=spot, level="covered" if covered else place.level
                )
            else:
                break
            del self.pieces[:2]
        return place

    def _between(self, base: Constraint, noun: Piece) -> None:
        def thing(piece: Piece) -> Reference:
            place = read_place(piece)
            if place.pronoun or (place.thing is None and place.implied_owner):
                return self._antecedent(place, piece)
            if place.thing is None:
                raise Unreadable(f'"{base.words}" needs two things.')
            return place.thing

        clause = next((i for i, p in enumerate(self.pieces) if p.does in ("stop", "pause")), len(self.pieces))
        joint = next(
            (
                i
                for i, p in enumerate(self.pieces[: clause - 1])
                if p.words == ("and",) and self.pieces[i + 1].does == "name"
            ),
            None,
        )
        if joint is not None and (joint == 0 or thing(noun).count == 1):
            # In "between the chair by the door and the sofa", the first thing's description comes before the second.
            first, second = _described(thing(noun), self.pieces[:joint]), thing(self.pieces[joint + 1])
            base, self.pieces = replace(base, words=f"{base.words} and {second.phrase}"), self.pieces[joint + 2 :]
            self.draft.relate(replace(base, anchor=first, second=second))
        elif "and" in noun.words[1:-1]:
            cut = noun.words.index("and")
            first, second = (
                thing(Piece(words, " ".join(words))) for words in (noun.words[:cut], noun.words[cut + 1 :])
            )
            self.draft.relate(replace(base, anchor=first, second=second))
        else:
            self.draft.relate(replace(base, anchor=thing(noun)))


def _described(thing: Reference, pieces: list[Piece]) -> Reference:
    """The thing, with every relation in `pieces` read as telling which one it is."""
    if role_of(thing) and pieces:
        raise Unreadable(f'"{thing.phrase} {pieces[0].text} ..." is not understood. Say where the object goes.')
    relative = Piece((), "", {"does": "relative"})
    marked = [part for piece in pieces for part in ([relative, piece] if piece.does == "relate" else [piece])]
    draft = Draft([Constraint("close_to", anchor=thing)], last=thing, adjoining=thing)
    first, *rest = Reader(marked, draft, subject=()).read().constraints
    assert first.anchor is not None
    if unread := [constraint for constraint in rest if constraint.kind != "at" or not constraint.sides]:
        raise Unreadable(f'"{unread[0].words}" does not tell which is {thing.phrase}.')
    return replace(first.anchor, picks=first.anchor.picks + tuple(side for c in rest for side in c.sides))
