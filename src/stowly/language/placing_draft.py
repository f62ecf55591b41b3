"""The outline of a sentence while it is being read: what each relation to a thing, or to a part of one, adds."""

from dataclasses import dataclass, field, replace
from typing import Any

from stowly.language.placing_nouns import Place, Unreadable
from stowly.placing.names import role_of
from stowly.placing.outline import Constraint, Reference

_QUALIFYING = ("with", "without", "nearest", "farthest")
_MAY_DESCRIBE = ("close_to", "side", "above", "under", "between", "contact", "inside", "opposite", "against")
_SUPPORTS = ("contact", "inside")


@dataclass
class Draft:
    constraints: list[Constraint] = field(default_factory=list)
    pending: dict[str, Any] = field(default_factory=dict)  # What adverbs and measurements say of the next relation.
    last: Reference | None = None  # What "it" would mean.
    adjoining: Reference | None = None  # The thing just named, which the next words may go on describing.
    relative: bool = False  # After "that is", they certainly do.

    def add(self, constraint: Constraint) -> None:
        words = f"{self.pending.pop('words', '')} {constraint.words}".strip()
        self.constraints.append(replace(constraint, **self.pending | {"words": words}))
        self.pending, self.adjoining, self.relative = {}, None, False

    def name(self, thing: Reference | None) -> None:
        if thing is not None:
            self.adjoining, self.last = thing, self.last if role_of(thing) else thing

    def revise(self, old: Reference, new: Reference) -> None:
        self.constraints = [
            replace(c, **{name: new for name in ("anchor", "second", "describes") if getattr(c, name) == old})
            for c in self.constraints
        ]
        self.name(new)

    def relate(self, constraint: Constraint) -> None:
        """A relation to a whole thing: of the object or, as in "the chair with the cushion", of the thing before."""
        thing, before, kind = constraint.anchor, self.adjoining, constraint.kind
        assert thing is not None
        role, describable = role_of(thing), before is not None and not role_of(before)
        if role == "room" and kind in ("close_to", "contact"):
            constraint, kind = replace(constraint, kind="inside"), "inside"
        elif constraint.vague and role in ("floor", "ceiling"):
            constraint = replace(constraint, kind="contact")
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
        owner = place.thing or self.last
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
            return
        if base.sides == ("far",) and sides:  # "past the left end of the counter"
            self.add(replace(base, anchor=thing or self.last, sides=sides, spot=place.spot))
            return
        if thing and base.kind in ("above", "under", "side", "opposite", "far_from", "aligned"):
            self.add(replace(base, anchor=thing))
            if place.is_fitting or {"up", "down"} & set(sides):  # Above the backrest is above the sofa.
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
        # "The armchair on the left" may say which armchair, or where on it or beside it.
        which = before if before and not (thing or place.spot or place.level or role_of(before)) else None
        if before and thing and sides and not (role_of(before) or role_of(thing)) and before != thing:
            which = before  # "the chair at the left end of the table"
        tight = base.kind == "against" or base.tight
        self.add(Constraint("at", base.words, thing, sides=sides, spot=place.spot, tight=tight, describes=which))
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
