"""A position in a placing sentence: what has been read so far, and so what a noun phrase there stands for."""

from dataclasses import dataclass, field, replace

from stowly.language.placing_draft import Draft
from stowly.language.placing_nouns import Place, Unreadable, read_place
from stowly.language.placing_scanner import Piece
from stowly.language.placing_words import DETERMINERS, names_a_thing
from stowly.placing.grounding.names import role_of
from stowly.placing.outline import Constraint, Posture, Reference
from stowly.placing.vocabulary import GROUPS, describe

BREAKS = ("stop", "pause")


@dataclass
class Cursor:
    pieces: list[Piece]
    draft: Draft = field(default_factory=Draft)
    subject: tuple[str, ...] | None = None
    mentioned: tuple[str, ...] = ()  # What a remark called the object.
    hangs: bool = False
    posture: Posture = "upright"
    notes: list[str] = field(default_factory=list)
    after_subject: bool = False
    opens_clause: bool = True
    points_back: bool = False  # It says "there".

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

    def _apposition(self, piece: Piece) -> None:
        """ "The desk, the one by the door" and "the desk, the left one"."""
        last, more = self.draft.last, read_place(piece).thing
        assert last is not None
        if more is not None:
            self.draft.revise(last, replace(last, words=more.words[:-1] + last.words, picks=last.picks + more.picks))
        self.draft.relative = len(piece.words) == 2

    def _is_position(self, piece: Piece, following: Piece) -> bool:
        """ "On the desk, far left corner" and "Lamp: desk, left end" leave out a preposition."""
        place = read_place(piece)
        if (following.words == (":",) or following.does == "name") and not self.draft.constraints and not self.subject:
            return False  # A heading, or a verb such as "lower".
        if place.is_region or place.level or (place.vacant and (self.subject or self.draft.constraints)):
            return True
        kind = describe(place.thing.words).head if place.thing else ""
        holds = bool(role_of(place.thing)) or kind in GROUPS["furniture"] | {"shelf", "stove", "window", "cabinet"}
        named = self.subject and (names_a_thing(self.subject) or following.does in BREAKS)
        return bool(named) and holds and self.opens_clause and describe(self.subject or ()).head != kind

    def _is_object(self, piece: Piece, following: Piece) -> bool:
        """The first thing named is the object, unless a later one is plainly what is to be put."""
        known, words = names_a_thing(piece.words), piece.words
        if role_of(Reference(piece.text, words)):
            return False
        if self.subject is None or not names_a_thing(self.subject):
            if following.does == "name" and not known:
                return False
            fresh = self.subject is None and not self.draft.constraints
            return (
                (known and not (self.draft.adjoining and not self.opens_clause))
                or fresh
                or (words[0] in DETERMINERS and not self.draft.constraints)
            )
        if words[-1] == "one" or words[0] in ("this", "these"):
            return True
        return (
            known
            and not self.draft.constraints
            and following.does in ("relate", "verb", "tighten", "loosen", "measure")
        )

    def _is_purpose(self, noun: Piece) -> bool:
        place = read_place(noun)
        return not (
            place.is_region
            or place.level
            or place.vacant
            or names_a_thing(noun.words)
            or noun.words[-1] in ("one", "it")
        )

    def _governed(self, base: Constraint, place: Place, noun: Piece) -> None:
        draft = self.draft
        if place.speaker:
            if base.kind in ("facing", "facing_away"):
                draft.add(replace(base, sides=("near",)))
            else:
                away = base.kind in ("far_from", "farthest", "opposite")
                draft.relate_to_part(replace(base, kind="contact"), Place(sides=("far" if away else "near",)))
            return
        if place.pronoun and base.kind in ("contact", "inside") and draft.adjoining and draft.adjoining.qualifiers:
            return  # "the table with the vase on it"
        fitted = (place.is_fitting or place.level == "arm") and draft.last
        if place.pronoun or (place.thing is None and (place.implied_owner or fitted)):
            place = replace(place, thing=self._antecedent(place, noun))
        thing = place.thing
        if thing and not thing.words and draft.last and self.subject is None and not draft.constraints:
            other = "other" in thing.phrase.lower()  # "One chair has a cushion. Put this on the other one."
            place = replace(
                place,
                thing=draft.last
                if other and draft.last.qualifiers
                else thing
                if other
                else replace(thing, words=draft.last.words),
            )
        if (
            base.vague
            and (self.hangs or not base.words.lower().startswith(("to", "at")))
            and role_of(place.thing) == "wall"
        ):
            base = replace(base, kind="contact")
        thing = place.thing
        if (
            thing
            and thing.count != 1
            and place.sides
            and not (place.spot or base.vague or base.kind in ("contact", "inside"))
        ):
            place = Place(replace(thing, picks=place.sides, count=1))  # "under the upper left of the pictures"
        if place.is_region or place.level or place.vacant:
            draft.relate_to_part(base, place)
        elif place.thing is None:
            raise Unreadable(f'"{base.words}" needs a thing.')
        else:
            draft.relate(replace(base, anchor=place.thing))

    def _antecedent(self, place: Place, noun: Piece) -> Reference:
        owner, last = place.implied_owner, self.draft.head
        if noun.words[-1] == "them":
            last = self.draft.plural or last
        if place.is_fitting or place.level == "arm":  # "The backrest" is that of the seat which was named.
            last = self.draft.seat or last
        if last is not None and (not owner or describe(last.words).head == owner):
            return last
        if not owner:
            raise Unreadable(f'It is not clear what "{noun.text}" refers to.')
        return Reference(f"the {owner}", (owner,))

    def _without_noun(self, base: Constraint, takes: str) -> None:
        draft = self.draft
        if base.words.lower() in ("on", "over", "by", "across", "along", "around", "round", "off"):
            return  # A verb's particle, as in "bring it over".
        if base.words.lower() in (
            "in",
            "back in",
        ):  # "Push the chair in at the table", but also "slot the book in beside ...".
            if describe(self.subject or ()).head in GROUPS["seats"]:
                draft.add(replace(base, kind="tucked"))
            return
        supports = base.kind in ("contact", "inside")
        if takes == "noun" or (draft.last is None and ((takes == "last" and base.kind != "parallel") or supports)):
            raise Unreadable(f'"{base.words}" needs a thing after it.')
        if "their" in base.words.lower() and draft.plural:
            draft.add(replace(base, anchor=draft.plural))
            return
        if takes == "last" and draft.relative and draft.earlier:  # "the one on its right"
            draft.relate(replace(base, anchor=draft.earlier))
            return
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
