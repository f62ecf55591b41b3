"""Reading the pieces of a placing sentence from left to right: who is the object, and what each phrase governs."""

from dataclasses import replace
from typing import Any

from stowly.language.placing_cursor import BREAKS, Cursor
from stowly.language.placing_draft import Draft
from stowly.language.placing_nouns import COUNTING, Place, Unreadable, check_words, name_of, read_place
from stowly.language.placing_scanner import Piece
from stowly.language.placing_words import is_a, names_a_thing
from stowly.placing.grounding.names import role_of
from stowly.placing.outline import Constraint, Outline, Posture, Reference, Side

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
    "unknown_verb": 'this was read as "put"',
    "viewpoint": "sides are as when facing a thing, or as seen by the speaker",
    "purpose": "this is a purpose, and sets no constraint",
}


class Reader(Cursor):
    def read(self) -> Outline:
        while self.pieces:
            piece = self.pieces.pop(0)
            if piece.does == "relate":
                self._relation(piece)
            elif piece.does == "name":
                self._loose_noun(piece)
            else:
                self._other(piece)
            self.opens_clause = piece.does in BREAKS or (self.opens_clause and piece.does in ("courtesy", "and"))
        self._close_clause(ends=True)
        subject = self.subject or self.mentioned
        return Outline(tuple(self.draft.constraints), subject, self.hangs, self.posture, tuple(self.notes))

    def _other(self, piece: Piece) -> None:
        does, entry, draft = piece.does, piece.entry, self.draft
        if does == "measure":
            draft.pending |= {
                "distance": entry["distance"],
                "bound": entry["bound"],
                "loose": entry["loose"],
                "words": piece.text,
            }
            if (
                entry["is_height"]
                and draft.constraints
                and draft.constraints[-1].kind == "above"
                and entry["distance"] < 1
            ):
                draft.leave_gap()  # "Over the hob, 65 cm up".
            elif entry["is_height"]:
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
        elif does == "there":
            self.points_back |= draft.adjoining is None
        elif does == "and" and self._next_is_thing() and draft.adjoining and draft.constraints:
            before, draft.adjoining = draft.constraints[-1], None  # "next to the lamp and the vase"
            self._relation(replace(piece, entry={"kind": before.kind, "sides": before.sides, "loose": True}))
        elif does in ("stop", "pause", "and", "command"):
            self._close_clause(ends=does == "stop")
        self.after_subject &= does not in ("verb", "stop", "pause", "command")

    def _from(self, piece: Piece) -> None:
        draft, place = self.draft, read_place(self.pieces[0]) if self._next_is_noun() else Place()
        if "distance" in draft.pending:
            kind = "far_from" if draft.pending["bound"] == "least" else "close_to"
            self._relation(replace(piece, entry={"kind": kind}))
        elif role_of(place.thing) == "ceiling" or (self.hangs and role_of(place.thing)):
            self._relation(replace(piece, entry={"kind": "contact"}))
        elif not draft.adjoining and not draft.constraints and self.subject and place.thing and self.pieces[1:]:
            self.notes.append(f'"from {self.pieces.pop(0).text}" was read as where the object was.')
        elif draft.adjoining and place.sides and not place.thing:
            self.pieces.pop(0)  # "the second chair from the left"
            draft.revise(draft.adjoining, replace(draft.adjoining, picks=place.sides))
        elif place.is_region or (place.thing and draft.constraints and draft.constraints[-1].kind == "facing"):
            self._relation(replace(piece, entry={"kind": "close_to", "vague": True}))  # "Facing it from the door".
        else:
            raise Unreadable(f'"{piece.text} {self.pieces[0].text if self.pieces else ""}" is not understood.')

    def _loose_noun(self, piece: Piece) -> None:
        """A noun phrase that no relation governs: the object, a part of it, a bare position, or a stray word."""
        draft, words = self.draft, piece.words
        following = self.pieces[0] if self.pieces else Piece((), "", {"does": "stop"})
        check_words(piece, [word for word in words if not word.isdigit()])
        if words[0] in ("the", "that") and words[-1] == "one" and draft.constraints and draft.last:
            self._apposition(piece)
        elif not name_of(words) or (self.subject and set(name_of(words)) <= set(self.subject)):
            self.after_subject = True
        elif (
            draft.constraints
            and following.does == "relate"
            and (
                is_a("other_part", words[-1])
                or (
                    _turns(following)
                    and self.opens_clause
                    and not names_a_thing(words)
                    and not read_place(piece).is_region
                )
            )
        ):
            self._own_part(piece)
        elif self._is_position(piece, following):
            self.pieces.insert(0, piece)
            draft.adjoining = None
            self._relation(Piece((), "", {"kind": "close_to", "vague": True}))
        elif self._is_object(piece, following):
            heading = self.subject[-1:] if self.subject and words[-1] == "one" else ()
            self.subject, self.after_subject = name_of(words) + heading, True
            self._close_clause(ends=False)
        elif following.words == (":",) and not draft.constraints:
            self.notes.append(f'"{piece.text}" was read as a heading, and sets no constraint.')
        elif (
            not names_a_thing(words)
            and (self.subject is None or not any(map(COUNTING.fullmatch, words)))
            and not (draft.adjoining and following.does == "name")
        ):
            verb = following.does == "name" and len(words) == 1
            self.notes.append(f'"{piece.text}" ' + ('was read as "put".' if verb else "sets no constraint."))
        else:
            raise Unreadable(f'"{piece.text}" is not understood.')

    def _own_part(self, part: Piece) -> None:
        """Nothing says where a handle or a shade is, so its place is the object's, and its direction the front's."""
        turns = _turns(self.pieces[0])
        if turns and self.pieces[0].entry["kind"] == "close_to":
            self.pieces[0] = replace(self.pieces[0], entry={"kind": "facing"})
        elif self.pieces[0].entry["kind"] in ("above", "under"):
            self.pieces[0] = replace(self.pieces[0], entry={"kind": "close_to", "loose": True})
        self.notes.append(f'"{part.text}" was taken as the object' + ("'s front." if turns else " as a whole."))
        self._close_clause(ends=False)

    def _relation(self, piece: Piece) -> None:
        entry, takes = piece.entry, piece.entry.get("takes", "noun")
        fields: dict[str, Any] = {
            key: entry[key] for key in ("kind", "level", "face", "spot", "tight", "loose", "vague") if key in entry
        }
        sides = (piece.groups["side"],) if "side" in piece.groups else tuple(entry.get("sides", ()))
        fields.update(words=piece.text, sides=sides)
        base = Constraint(**fields)
        base = replace(base, face=_FACES.get(piece.groups.get("face", ""), base.face))
        after = self.pieces[0] if self.pieces else None
        if takes == "noun" and after and after.does == "relate" and (base.vague or base.kind == "contact"):
            return  # "Over to under the window".
        if takes == "nothing" or not self._next_is_noun():
            self._without_noun(base, takes)
            return
        noun, after_subject, self.after_subject = self.pieces.pop(0), self.after_subject, False
        base = replace(base, words=f"{piece.text} {noun.text}".strip())
        if (is_a("abstract", noun.words[-1]) and not names_a_thing(noun.words[-2:])) or (
            piece.words == ("for",) and self._is_purpose(noun)
        ):
            self.notes.append(f'"{base.words}" names no place, and sets no constraint.')
            self.draft.pending = {}
            return
        brought = piece.words == ("with",) and noun.words[0] in ("this", "these")
        if brought or (piece.words == ("for",) and self.subject is None and self.draft.constraints):
            self.subject = name_of(noun.words) or self.subject  # "There is room by the bed for the lamp".
            return
        # "The lamp with the blue shade" names the object, but "the apple with the others" says where it goes.
        if after_subject and base.kind == "with" and not {"other", "others"} & set(noun.words):
            check_words(noun, list(noun.words))
        elif base.kind == "between":
            self._between(base, noun)
        else:
            self._governed(base, self._with_owner(read_place(noun)), noun)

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
            ends = read_place(noun), read_place(self.pieces[joint + 1])
            if "distance" in self.draft.pending:  # "Leave a foot between the chair and the table".
                self.subject, self.pieces = self.subject or name_of(noun.words), self.pieces[joint + 1 :]
                self._relation(Piece((), "from", {"kind": "close_to"}))
                return
            if ends[0].thing and ends[0].sides and ends[1].sides and ends[1].thing is None:
                del self.pieces[: joint + 2]  # Between the sofa's back and its left arm.
                self.draft.relate_to_part(base, Place(ends[0].thing, ends[0].sides + ends[1].sides, "corner"))
                return
            for part, other in (ends, ends[::-1]):
                if other.thing and not other.is_region and (part.level == "arm" or part.spot == "edge"):
                    del self.pieces[: joint + 2]  # Between the cushion and the sofa's arm.
                    self._governed(replace(base, kind="close_to"), part, noun)
                    self.draft.relate(replace(base, kind="close_to", anchor=other.thing))
                    return
            first, second = described(thing(noun), self.pieces[:joint]), thing(self.pieces[joint + 1])
            base, self.pieces = replace(base, words=f"{base.words} and {second.phrase}"), self.pieces[joint + 2 :]
            self.draft.relate(replace(base, anchor=first, second=second))
            for end in (place for place in ends if place.thing and place.spot == "end" and place.sides):
                self.draft.constraints.append(
                    Constraint("side", base.words, end.thing, sides=end.sides, spot="end", loose=True)
                )
        elif "and" in noun.words[1:-1]:
            cut = noun.words.index("and")
            first, second = (
                thing(Piece(words, " ".join(words))) for words in (noun.words[:cut], noun.words[cut + 1 :])
            )
            self.draft.relate(replace(base, anchor=first, second=second))
        else:
            self.draft.relate(replace(base, anchor=thing(noun)))


def _turns(relation: Piece) -> bool:
    return relation.entry["kind"] in ("facing", "facing_away") or relation.words[-1] in ("towards", "toward", "to")


def described(thing: Reference, pieces: list[Piece]) -> Reference:
    """The thing, with every relation in `pieces` read as telling which one it is."""
    if not pieces:
        return thing
    if role_of(thing):
        raise Unreadable(f'"{thing.phrase} {pieces[0].text} ..." is not understood. Say where the object goes.')
    relative = Piece((), "", {"does": "relative"})
    marked = [part for piece in pieces for part in ([relative, piece] if piece.does == "relate" else [piece])]
    draft = Draft([Constraint("close_to", anchor=thing)], last=thing, adjoining=thing)
    first, *rest = Reader(marked, draft, subject=()).read().constraints
    assert first.anchor is not None
    if unread := [constraint for constraint in rest if constraint.kind != "at" or not constraint.sides]:
        raise Unreadable(f'"{unread[0].words}" does not tell which is {thing.phrase}.')
    return replace(first.anchor, picks=first.anchor.picks + tuple(side for c in rest for side in c.sides))
