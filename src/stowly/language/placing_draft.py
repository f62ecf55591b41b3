"""The outline of a sentence while it is being read: what each relation to a thing, or to a part of one, adds."""

from dataclasses import dataclass, field, replace
from typing import Any

from stowly.language.placing_nouns import Place, Unreadable
from stowly.placing.grounding.names import role_of
from stowly.placing.outline import Constraint, Reference
from stowly.placing.vocabulary import GROUPS, describe

_QUALIFYING = ("with", "without", "nearest", "farthest")
_MAY_DESCRIBE = ("close_to", "side", "above", "under", "between", "contact", "inside", "opposite", "against")
_BACKED = GROUPS["seats"] | GROUPS["upholstered"] - {"cushion"}
_SUPPORTS = ("contact", "inside")


@dataclass
class Draft:
    constraints: list[Constraint] = field(default_factory=list)
    pending: dict[str, Any] = field(default_factory=dict)  # What adverbs and measurements say of the next relation.
    last: Reference | None = None  # What "it" would mean.
    topic: Reference | None = None  # What a remark was about.
    earlier: Reference | None = None  # What it meant before that.
    adjoining: Reference | None = None  # The thing just named, which the next words may go on describing.
    relative: bool = False  # After "that is", they certainly do.

    def add(self, constraint: Constraint) -> None:
        words = f"{self.pending.pop('words', '')} {constraint.words}".strip()
        self.constraints.append(replace(constraint, words=words, **self.pending))
        self.pending, self.adjoining, self.relative = {}, None, False

    def name(self, thing: Reference | None) -> None:
        if thing is not None:
            self.earlier = self.last
            self.adjoining, self.last = thing, self.last if role_of(thing) else thing
            self.relative = thing.phrase.lower() in ("the one", "the ones")

    @property
    def head(self) -> Reference | None:
        """What "it" means: after "opposite the chair by the door", the chair, unless that is the support."""
        described = (
            self.constraints[-1].describes if self.constraints and self.constraints[-1].anchor == self.last else None
        )
        holds = any(c.anchor == described and (c.kind in (*_SUPPORTS, "at") or c.vague) for c in self.constraints)
        return described if described and not holds else self.last

    @property
    def plural(self) -> Reference | None:
        """What "them" means: the latest thing that is several, and was not named only to describe another."""
        named = [self.topic, *(c.anchor for c in self.constraints if not c.describes)]
        return next((thing for thing in reversed(named) if thing and thing.count != 1), None)

    @property
    def seat(self) -> Reference | None:
        seats = (c.anchor for c in self.constraints if c.anchor and describe(c.anchor.words).head in _BACKED)
        return next(seats, None)

    def revise(self, old: Reference, new: Reference) -> None:
        def swap(reference: Reference | None) -> Reference | None:
            return new if reference == old else reference

        self.constraints = [
            replace(c, anchor=swap(c.anchor), second=swap(c.second), describes=swap(c.describes))
            for c in self.constraints
        ]
        self.name(new)

    def relate(self, constraint: Constraint) -> None:
        """A relation to a whole thing: of the object or, as in "the chair with the cushion", of the thing before."""
        thing, before, kind = constraint.anchor, self.adjoining, constraint.kind
        assert thing is not None
        if self._orients(constraint):
            return
        role, describable = role_of(thing), before is not None and not role_of(before)
        if role == "room" and kind in ("close_to", "contact"):
            constraint, kind = replace(constraint, kind="inside"), "inside"
        elif constraint.vague and role in ("floor", "ceiling"):
            constraint = replace(constraint, kind="contact")
        if kind == "with" and before and role_of(before) == "wall":  # "the wall with the door" is "the door wall"
            self.revise(before, replace(before, words=(*thing.words, *before.words)))
            self.last = thing
            return
        if kind == "without" and self.constraints and self.constraints[-1].kind == "at" and not describable:
            self.add(Constraint("vacant", constraint.words))  # "the side that has no chair"
            return
        if kind == "far_from" and constraint.loose and self.pending.get("tight") and "distance" not in self.pending:
            constraint, kind = replace(constraint, kind="close_to", loose=False), "close_to"  # "just short of the jug"
            del self.pending["tight"]
        company = kind == "with" and (not thing.words or "other" in thing.phrase.lower())
        if company or (kind in ("with", "nearest", "farthest") and not describable):
            constraint = replace(constraint, kind="far_from" if kind == "farthest" else "close_to", loose=True)
            constraint = replace(constraint, spot="side" if kind == "nearest" else None)
        elif before and describable and (kind in _QUALIFYING or self.relative or (role == "room" and kind == "inside")):
            if self.pending.get("negated"):
                raise Unreadable(f'"not {constraint.words}" cannot pick out a thing. Say where that thing is.')
            self.pending, self.relative = {}, False
            phrase = f"{before.phrase} {constraint.words}"
            self.revise(before, replace(before, phrase=phrase, qualifiers=(*before.qualifiers, constraint)))
            return
        elif describable and kind in _MAY_DESCRIBE and not {"negated", "distance"} & self.pending.keys():
            constraint = replace(constraint, describes=before)
        self.add(constraint)
        self.name(constraint.second or constraint.anchor)

    def _orients(self, relation: Constraint) -> bool:
        """In "the end of the desk nearest the door", the door tells which end."""
        part, away = self.constraints[-1] if self.constraints else None, relation.kind in ("farthest", "far_from")
        if part is None or part.kind != "at" or part.second or part.spot not in ("side", "end", "edge", "corner"):
            return False
        pointing = (
            away
            or relation.kind in ("nearest", "with")
            or (relation.kind == "close_to" and relation.loose and not part.anchor)
        )
        of_room = part.spot == "corner" and part.anchor is None
        if not pointing or of_room or len(part.sides) > (part.spot == "corner") or "distance" in self.pending:
            return False
        words = f"{part.words} {relation.words}"
        self.constraints[-1] = replace(part, words=words, second=relation.anchor, away=away)
        self.pending = {}
        self.name(relation.anchor)
        return True

    def relate_to_part(self, base: Constraint, place: Place) -> None:
        """A relation to a spot or a level of something, or to a vacancy."""
        if place.level == "arm" and base.kind not in _SUPPORTS:  # Beside or against a sofa's arm is at its end.
            place = replace(place, level=None, spot="end", thing=place.thing or self.last)
        if place.level:
            place = replace(place, thing=self._level(base, place))
        if place.vacant or place.other_side:
            self.constraints.append(Constraint("vacant", base.words))
        if place.other_side and place.spot in ("end", "corner"):  # Whichever the object's twins have left free.
            place = replace(place, other_side=False, spot="end")
        if place.thing is not None and not place.level and (place.other_side or not place.is_region):
            self.adjoining = None
            self.relate(
                replace(
                    base, kind="contact" if role_of(place.thing) else "close_to", anchor=place.thing, vague=place.vacant
                )
            )
        elif place.is_region and not place.other_side:
            self._region(base, place)
        self.name(place.thing)

    def _level(self, base: Constraint, place: Place) -> Reference:
        owner = place.thing or (self.last if self.last and self.last.words else None)
        if owner is None and place.shelf is None:
            raise Unreadable(f'"{base.words}" does not say of what.')
        if owner is None:
            picks = ("middle",) if place.shelf == 0 else ("up",) if (place.shelf or 0) > 0 else ("down",)
            owner = Reference("the shelf", ("shelf",), picks=picks, rank=abs(place.shelf or 1))
        if base.kind in _SUPPORTS or base.vague:
            self.constraints = [c for c in self.constraints if c.kind not in _SUPPORTS or c.anchor != owner]
            self.add(replace(base, kind="contact", anchor=owner, level=place.level or "main", shelf=place.shelf))
        elif not place.is_region:
            self.add(replace(base, anchor=owner))
        return owner

    def _region(self, base: Constraint, place: Place) -> None:
        thing, sides, before = place.thing, place.sides, self.adjoining
        if base.kind in ("facing", "facing_away"):
            self.add(replace(base, anchor=thing, sides=() if thing else sides[:1]))
            if (
                place.spot == "middle"
                and role_of(thing) == "room"
                and any(c.spot == "corner" for c in self.constraints)
            ):
                self.add(Constraint("diagonal", base.words))
            return
        if base.kind == "side" and thing is None and place.spot == "alcove":
            raise Unreadable(f'"{base.words}" needs a thing to go by.')
        if thing and base.kind == "side" and place.spot == "middle" and base.sides in (("left",), ("right",)):
            self.add(replace(base, kind="at", anchor=thing, spot="side", loose=True))  # "left of the sofa's middle"
            self.constraints[-1] = replace(self.constraints[-1], tight=False)
            return
        if base.sides == ("far",) and sides:  # "past the left end of the counter"
            self.add(replace(base, anchor=thing or self.last, sides=sides, spot=place.spot))
            return
        if base.kind == "far_from" and self.pending.pop("tight", False):
            base = replace(base, kind="close_to")  # "just off the sofa's arm"
        if thing and base.kind in ("above", "under", "side", "opposite", "aligned"):
            self.add(replace(base, anchor=thing))
            if (
                place.is_fitting or (place.implied_owner and not sides) or {"up", "down"} & set(sides)
            ):  # Above the backrest is above the sofa.
                return
            if place.spot == "middle":
                self.add(Constraint("centred", base.words, thing))
                return
        elif base.kind == "far_from" and "distance" not in self.pending:
            self.pending["negated"], place = True, replace(place, spot=place.spot or "edge")
        if role_of(thing) in ("wall", "ceiling") and base.kind in (*_SUPPORTS, "close_to"):
            self.constraints.append(Constraint("contact", base.words, thing))
        if thing is None and place.spot == "middle" and not sides and not self.pending.get("negated"):
            self.add(Constraint("centred", base.words, spot="middle"))
            return
        if before and role_of(before) == "wall" and not (thing or place.spot) and sides in (("left",), ("right",)):
            self.revise(before, replace(before, picks=sides))  # "the wall on the right"
            return
        # "The armchair on the left" may say which armchair, or where on it or beside it.
        which = before if before and not (thing or place.spot or place.level or role_of(before)) else None
        ranks = base.words.lower().startswith(("nearest", "closest", "farthest", "furthest"))
        if which and (self.relative or (ranks and not any(c.kind == "at" for c in self.constraints[-1:]))):
            self.revise(which, replace(which, phrase=f"{which.phrase} {base.words}", picks=which.picks + sides))
            return
        if (
            before
            and thing
            and (sides or place.spot == "end")
            and not (role_of(before) or role_of(thing))
            and before != thing
        ):
            which = before  # "the chair at the left end of the table"
        tight = base.kind == "against" or base.tight
        if (
            not (thing or sides or place.towards or self.pending)
            and (last := self.constraints[-1:])
            and last[0].spot == place.spot
            and last[0].kind == "at"
        ):
            return  # "At the end of the table, the end by the door".
        towards = None if place.spot in ("corner", "alcove") and thing is None else place.towards
        self.add(Constraint("at", base.words, thing, towards, sides, place.spot, tight=tight, describes=which))
        if place.towards and not towards:
            self.add(Constraint("close_to", base.words, place.towards, spot="side", loose=True))
        if base.face == "back" and thing is None:
            self.add(Constraint("facing", base.words))

    def leave_gap(self) -> None:
        """A length on its own, as in "leave 50 cm of room", belongs to the latest relation that has a gap."""
        gapped = ("close_to", "side", "above", "under", "against", "far_from", "opposite")
        index = next(
            (i for i, c in reversed([*enumerate(self.constraints)]) if c.kind in gapped and c.distance is None), None
        )
        if index is None:
            raise Unreadable(f'"{self.pending["words"]}" is not followed by a relation, such as "from the wall".')
        earlier = self.constraints[index]
        kind = "close_to" if earlier.kind == "against" else "side" if earlier.kind == "opposite" else earlier.kind
        words = f"{earlier.words}, {self.pending['words']}"
        self.constraints[index] = replace(
            earlier,
            kind=kind,
            words=words,
            distance=self.pending["distance"],
            bound=self.pending["bound"],
            loose=self.pending["loose"],
        )
        self.pending = {}
