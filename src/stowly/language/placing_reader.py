"""The built-in reader of placing sentences. It accounts for every word, or declines."""

from dataclasses import dataclass, field, replace
from typing import Any

from stowly.core.errors import InputError
from stowly.core.limits import MAX_SENTENCE_CHARACTERS, require_at_most
from stowly.language.placing_nouns import Place, Unreadable, check_words, read_place
from stowly.language.placing_scanner import DETERMINERS, NUMBERS, Piece, scan
from stowly.placing.names import role_of
from stowly.placing.outline import Constraint, Outline, Posture, Reference
from stowly.placing.vocabulary import describe, split_words

_FACES = {"back": "back", "rear": "back", "headboard": "back", "head": "back", "backrest": "back", "long side": "back"}
_FACES |= {"front": "front", "side": "left", "short side": "left"}
_QUALIFYING = ("with", "without", "nearest", "farthest")
_MAY_DESCRIBE = ("close_to", "side", "above", "under", "between", "contact", "inside", "opposite", "against")
_NOT_A_NAME = DETERMINERS | {"it", "them", "more", "new", "extra", "other", "second", "last", "spare", *NUMBERS}
_MOST_CONSTRAINTS = 24


def read_outline(sentence: str) -> Outline:
    require_at_most(len(sentence), MAX_SENTENCE_CHARACTERS, "characters in a sentence")
    if not sentence.strip():
        raise InputError('Say where the object goes, such as "on the desk, left of the laptop".')
    return _Reader(scan(sentence)).read()


@dataclass
class _Reader:
    pieces: list[Piece]
    constraints: list[Constraint] = field(default_factory=list)
    subject: tuple[str, ...] | None = None
    hangs: bool = False
    posture: Posture = "upright"
    notes: list[str] = field(default_factory=list)
    pending: dict[str, Any] = field(default_factory=dict)  # What adverbs and measurements say about the next relation.
    last: Reference | None = None  # What "it" would mean.
    adjoining: Reference | None = None  # The thing just named, which the next words may go on describing.
    relative: bool = False
    after_subject: bool = False

    def read(self) -> Outline:
        while self.pieces:
            piece = self.pieces.pop(0)
            if piece.does == "relate":
                self._relation(piece)
            elif piece.does == "name":
                self._loose_noun(piece)
            else:
                self._other(piece)
        self._close_clause()
        if not self.constraints:
            raise Unreadable('It does not say where the object goes, as "on the desk" would.')
        require_at_most(len(self.constraints), _MOST_CONSTRAINTS, "relations in a sentence")
        return Outline(tuple(self._centred()), self.subject or (), self.hangs, self.posture, tuple(self.notes))

    def _other(self, piece: Piece) -> None:
        does, entry = piece.does, piece.entry
        if does == "measure":
            self.pending |= {"distance": entry["distance"], "bound": entry["bound"], "words": piece.text}
            if entry["is_height"]:
                self._add(Constraint("height"))
            elif entry["takes"] == "noun":
                self._relation(replace(piece, text="", entry={"kind": "close_to"}))
        elif does == "from":
            self._from(piece)
        elif does in ("tighten", "loosen", "negate"):
            self.pending |= {{"tighten": "tight", "loosen": "loose", "negate": "negated"}[does]: True}
        elif does in ("flat", "on_side", "upside_down"):
            self.posture = does  # type: ignore[assignment]
        elif does == "hang":
            self.hangs = self.hangs or self.adjoining is None
        elif does == "lean":
            self.notes.append(f'"{piece.text}": the object keeps the tilt that its file gives it.')
        elif does == "purpose":
            self.notes.append(f'"{piece.text}" is a purpose, and sets no constraint.')
        elif does == "relative":
            self.relative = self.adjoining is not None
        elif does == "and" and self._next_is_noun() and self.adjoining and self.constraints:
            before = self.constraints[-1]  # "next to the lamp and the vase"
            self._relation(
                replace(piece, entry={"kind": before.kind, "sides": before.sides, "loose": True}), attach=False
            )
        elif does in ("stop", "pause", "and", "command"):
            self._close_clause(ends=does == "stop")
        if does in ("verb", "stop", "pause", "command"):
            self.after_subject = False

    def _close_clause(self, ends: bool = True) -> None:
        if "distance" in self.pending or (ends and self.pending.get("negated")):
            raise Unreadable(
                f'"{self.pending.get("words", "not")}" is not followed by a relation, such as "from the wall".'
            )
        self.pending = {"negated": True} if self.pending.get("negated") else {}
        self.adjoining, self.relative = None, False

    def _next_is_noun(self) -> bool:
        return bool(self.pieces) and self.pieces[0].does == "name"

    def _from(self, piece: Piece) -> None:
        if "distance" in self.pending:
            self._relation(
                replace(piece, entry={"kind": "far_from" if self.pending["bound"] == "least" else "close_to"})
            )
        elif self.hangs and self._next_is_noun() and role_of(read_place(self.pieces[0]).thing):
            self._relation(replace(piece, entry={"kind": "contact"}))
        elif self._next_is_noun() and self.adjoining and (end := read_place(self.pieces[0])).sides and not end.thing:
            self.pieces.pop(0)  # "the second chair from the left"
            self._revise(self.adjoining, replace(self.adjoining, picks=end.sides))
        else:
            raise Unreadable(f'"{piece.text} {self.pieces[0].text if self.pieces else ""}" is not understood.')

    def _loose_noun(self, piece: Piece) -> None:
        """A noun phrase that no relation governs: the object, a thing that a remark is about, or a bare position."""
        if (
            self.pieces
            and self.pieces[0].entry.get("kind") == "without"
            and self.pieces[0].words[0] not in ("without", "with")
        ):
            self.last = self.adjoining = read_place(piece).thing  # "One of the mats has no plate."
            return None
        words = [word for word in piece.words if word not in _NOT_A_NAME and word != ","]
        if not words or words == ["one"]:
            self.after_subject = True
            return None
        if self.subject is None:
            check_words(piece, list(piece.words))
            if (self.constraints or not self.pieces) and (place := read_place(piece)).is_region and not place.thing:
                return self._region(Constraint("at", piece.text), place)
            self.subject, self.after_subject = split_words(" ".join(words)), True
            return None
        if set(words) <= set(self.subject):
            return None
        place = read_place(piece)
        if not (place.is_region or place.level):
            raise Unreadable(f'"{piece.text}" is not understood.')
        self.pieces.insert(0, piece)  # "on the desk, far left corner"
        self._relation(Piece((), "", {"kind": "contact"}), attach=False)

    def _relation(self, piece: Piece, attach: bool = True) -> None:
        entry, takes = piece.entry, piece.entry.get("takes", "noun")
        fields = {key: entry[key] for key in ("kind", "level", "face", "tight", "loose") if key in entry}
        sides = (piece.groups["side"],) if "side" in piece.groups else tuple(entry.get("sides", ()))
        base = Constraint(**fields | {"words": piece.text, "sides": sides})
        base = replace(base, face=_FACES.get(piece.groups.get("face", ""), base.face))  # type: ignore[arg-type]
        if base.kind == "centred" and takes == "nothing":
            self.adjoining = None
            self.constraints.append(base)
            return None
        if takes == "nothing" or not self._next_is_noun():
            return self._without_noun(base, takes)
        noun = self.pieces.pop(0)
        if self.after_subject and base.kind == "with" and not self.constraints and _describes_object(noun):
            return check_words(noun, list(noun.words))
        base, self.after_subject = replace(base, words=f"{piece.text} {noun.text}".strip()), False
        if base.kind == "between":
            return self._between(base, noun)
        place = self._with_owner(read_place(noun))
        if place.speaker:
            return self._add(replace(base, kind="facing" if base.kind == "facing" else "at", sides=("near",)))
        if place.pronoun and base.kind == "contact" and self.relative_clause_open:
            return None  # "the table with the vase on it"
        if place.pronoun or (place.thing is None and place.implied_owner):
            place = replace(place, thing=self._antecedent(place, noun))
        if place.is_region or place.level or place.vacant:
            return self._part(base, place, entry.get("vague", False))
        self._whole(replace(base, anchor=place.thing), attach, entry.get("vague", False))

    @property
    def relative_clause_open(self) -> bool:
        return self.adjoining is not None and bool(self.adjoining.qualifiers)

    def _antecedent(self, place: Place, noun: Piece) -> Reference:
        owner = place.implied_owner
        if self.last is not None and (not owner or describe(self.last.words).head == owner):
            return self.last
        if not owner:
            raise Unreadable(f'It is not clear what "{noun.text}" refers to.')
        return Reference(f"the {owner}", (owner,))

    def _without_noun(self, base: Constraint, takes: str) -> None:
        if takes == "noun" or (takes == "last" and self.last is None):
            raise Unreadable(f'"{base.words}" needs a thing after it.')
        if base.kind == "inside" and base.words.lower() == "in":  # "Push the chair in at the table."
            return self._add(replace(base, kind="tucked")) if self.constraints else None
        if base.kind in ("contact", "inside"):
            if self.last is None:
                raise Unreadable(f'"{base.words}" needs a thing after it.')
            self.constraints = [c for c in self.constraints if c.kind != "contact" or c.anchor != self.last]
        self._add(replace(base, anchor=self.last if takes == "last" or base.kind in ("contact", "inside") else None))

    def _with_owner(self, place: Place) -> Place:
        """Take up "from the bottom" and "inside the bookcase" after "the second shelf"."""
        while place.thing is None and (place.level or place.is_region) and self.pieces:
            first, second = self.pieces[0], self.pieces[1] if len(self.pieces) > 1 else None
            if place.shelf and first.words[0] in ("up", "down") and first.does == "name":
                self.pieces[0] = replace(first, words=first.words[1:])
                place = replace(place, shelf=abs(place.shelf) * (-1 if first.words[0] == "up" else 1))
            if second is None or second.does != "name":
                break
            owner = read_place(second)
            if (
                first.does == "from"
                and place.shelf
                and ({"up", "down"} & set(owner.sides) or owner.level == "top" or role_of(owner.thing) == "floor")
            ):
                from_top = "up" in owner.sides or owner.level == "top"
                place = replace(
                    place,
                    shelf=abs(place.shelf) * (1 if from_top else -1),
                    thing=None if role_of(owner.thing) else owner.thing,
                )
            elif first.does == "from" and place.level and owner.sides:
                place = replace(place, sides=owner.sides, thing=owner.thing, spot="end")
            elif (
                place.level
                and (first.entry.get("kind") in ("inside", "contact", "under") or first.entry.get("vague"))
                and not role_of(owner.thing)
            ):
                inner = first.entry["kind"] in ("inside", "under") and place.level == "shelf"
                place = replace(
                    place,
                    thing=owner.thing,
                    sides=place.sides + owner.sides,
                    spot=place.spot or owner.spot,
                    level="covered" if inner else place.level,
                )
            else:
                break
            del self.pieces[:2]
        return place

    def _between(self, base: Constraint, noun: Piece) -> None:
        nouns = [noun]
        if len(self.pieces) > 1 and self.pieces[0].words == ("and",) and self.pieces[1].does == "name":
            nouns.append(self.pieces[1])
            del self.pieces[:2]
        elif "and" in noun.words[1:-1]:
            cut = noun.words.index("and")
            nouns = [Piece(words, " ".join(words)) for words in (noun.words[:cut], noun.words[cut + 1 :])]
        places = [read_place(piece) for piece in nouns]
        things = [self._antecedent(place, noun) if place.pronoun else place.thing for place in places]
        if None in things:
            raise Unreadable(f'"{base.words}" needs two things.')
        if (
            len(things) == 1
            and things[0]
            and any(piece.words == ("and",) for piece in self.pieces)
            and things[0].count == 1
        ):
            # "Between the chair by the door and the sofa": the first thing's description comes before the second.
            cut = next(index for index, piece in enumerate(self.pieces) if piece.words == ("and",))
            inner = _Reader(
                self.pieces[:cut], [Constraint("close_to", anchor=things[0])], (), adjoining=things[0], relative=True
            )
            things[0], self.pieces = inner.read().constraints[0].anchor, self.pieces[cut + 1 :]
            if not self._next_is_noun():
                raise Unreadable(f'"{base.words}" needs two things.')
            things.append(read_place(self.pieces.pop(0)).thing)
        words = (
            base.words
            if len(things) == 1 or (len(nouns) > 1 and "and" in noun.words)
            else f"{base.words} and {things[-1].phrase}"
        )  # type: ignore[union-attr]
        self._whole(replace(base, words=words, anchor=things[0], second=things[1] if len(things) > 1 else None))

    def _whole(self, constraint: Constraint, attach: bool = True, vague: bool = False) -> None:
        thing, before = constraint.anchor, self.adjoining if attach else None
        assert thing is not None
        if (
            not thing.words
            and before is None
            and self.last
            and self.last.words
            and "other" not in thing.phrase.lower()
            and self.subject is None
        ):
            constraint = replace(constraint, anchor=replace(thing, words=self.last.words))
        role = role_of(thing)
        if role == "room" and constraint.kind in ("close_to", "contact"):
            constraint = replace(constraint, kind="inside")
        elif vague and role and (self.hangs or role != "wall"):
            constraint = replace(constraint, kind="contact")
        company = constraint.kind == "with" and (not thing.words or "other" in thing.phrase.lower() or not before)
        if company or (constraint.kind in ("nearest", "farthest") and (not before or role_of(before))):
            kind = "far_from" if constraint.kind == "farthest" else "close_to"
            constraint = replace(constraint, kind=kind, loose=True)  # type: ignore[arg-type]
        elif before is not None and role_of(before):
            constraint = replace(constraint, kind="close_to", loose=True) if constraint.kind == "with" else constraint
        elif before is not None and (
            constraint.kind in _QUALIFYING or self.relative or (role == "room" and constraint.kind == "inside")
        ):
            self.pending, self.relative = {} if not self.pending.get("negated") else self.pending, False
            if self.pending:
                raise Unreadable(f'"not {constraint.words}" cannot pick out a thing. Say where that thing is.')
            phrase = f"{before.phrase} {constraint.words}"
            return self._revise(before, replace(before, phrase=phrase, qualifiers=(*before.qualifiers, constraint)))
        elif before is not None and constraint.kind in _MAY_DESCRIBE and not self.pending.get("negated"):
            constraint = replace(constraint, describes=before)
        self._add(constraint)
        self.adjoining = constraint.second or constraint.anchor
        self.last = self.last if role else self.adjoining

    def _revise(self, old: Reference, new: Reference) -> None:
        self.constraints = [
            replace(c, **{name: new for name in ("anchor", "second", "describes") if getattr(c, name) == old})
            for c in self.constraints
        ]
        self.adjoining, self.last = new, new

    def _part(self, base: Constraint, place: Place, vague: bool) -> None:
        """A relation to a spot or a level of something."""
        before = self.adjoining
        if (
            before
            and place.thing is None
            and place.sides
            and not place.spot
            and not place.level
            and base.kind == "contact"
            and self.constraints
            and not role_of(before)
        ):
            if (
                self.constraints[-1].kind not in ("contact", "inside", "at")
                or not before.words
                or "one" in before.phrase.split()
            ):
                return self._revise(before, replace(before, picks=place.sides, phrase=f"{before.phrase} {base.words}"))
        if place.level:
            owner = place.thing or (self.last if self.last and not role_of(self.last) else None)
            if owner is None and place.shelf is None:
                raise Unreadable(f'"{base.words}" does not say of what.')
            if owner is None:
                picks = ("middle",) if place.shelf == 0 else ("up",) if (place.shelf or 0) > 0 else ("down",)
                owner = Reference("the shelf", ("shelf",), picks=picks, rank=abs(place.shelf or 1))
            if base.kind in ("contact", "inside") or vague:
                self.constraints = [
                    c for c in self.constraints if c.kind not in ("contact", "inside") or c.anchor != owner
                ]
                self._add(replace(base, kind="contact", anchor=owner, level=place.level, shelf=place.shelf))
            elif not place.is_region:
                self._add(replace(base, anchor=owner))
            place = replace(place, thing=owner)
        if place.vacant:
            self._add(Constraint("vacant", base.words))
            if place.thing is not None and not place.is_region:
                self._whole(
                    replace(base, kind="contact" if role_of(place.thing) else "close_to", anchor=place.thing), False
                )
        if place.is_region:
            self._region(base, place)
        if place.thing is not None:
            self.adjoining = place.thing
            self.last = self.last if role_of(place.thing) else place.thing

    def _region(self, base: Constraint, place: Place) -> None:
        thing, sides = place.thing, place.sides
        if place.other_side:
            self._add(Constraint("vacant", base.words))
        if base.kind in ("facing", "facing_away"):
            return self._add(replace(base, anchor=thing, sides=() if thing else sides[:1]))
        if (
            base.kind in ("above", "under", "side", "opposite", "far_from", "aligned")
            and thing is not None
            and not base.distance
        ):
            self._add(replace(base, anchor=thing))
            if place.spot == "middle":
                return self._add(Constraint("centred", base.words, thing))
        elif base.kind in ("far_from", "without", "with") and "distance" not in self.pending:
            self.pending["negated"], place = True, replace(place, spot=place.spot or "edge")
        if role_of(thing) in ("wall", "ceiling") and base.kind in ("contact", "inside", "close_to"):
            self.constraints.append(Constraint("contact", base.words, thing))
        if thing is None and place.spot == "middle" and not sides and not self.pending.get("negated"):
            return self._add(Constraint("centred", base.words, spot="middle"))
        tight = base.kind == "against" or base.tight
        self._add(Constraint("at", base.words, thing, sides=sides, spot=place.spot, tight=tight))
        if base.face == "back" and thing is None:
            self._add(Constraint("facing", base.words))

    def _add(self, constraint: Constraint) -> None:
        words = f"{self.pending.pop('words', '')} {constraint.words}".strip()
        self.constraints.append(replace(constraint, **self.pending | {"words": words}))
        self.pending, self.adjoining, self.relative = {}, None, False

    def _centred(self) -> list[Constraint]:
        """A bare "centred" belongs to the relation after it, or failing that the one before."""
        constraints = list(self.constraints)
        for index, constraint in enumerate(self.constraints):
            if constraint.kind == "centred" and constraint.anchor is None and constraint.spot is None:
                around = [*range(index + 1, len(constraints)), *range(index - 1, -1, -1)]
                hosts = [i for i in around if constraints[i].anchor and constraints[i].kind != "facing"]
                host = next((i for i in hosts if not role_of(constraints[i].anchor)), next(iter(hosts), None))
                if host is not None and constraints[host].kind == "between":
                    constraints[host] = constraints[index] = replace(constraints[host], tight=True)
                elif host is not None:
                    constraints[index] = replace(constraint, anchor=constraints[host].anchor)
        return list(dict.fromkeys(constraints))


def _describes_object(noun: Piece) -> bool:
    """Whereas "the lamp with the blue shade" names the object, "the apple with the others" says where it goes."""
    return not {"other", "others", "rest"} & set(noun.words)
