"""What phrases about places in the container mean."""

from collections.abc import Sequence
from dataclasses import replace

from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.tokens import Group, Token, Unread, first
from stowly.language.cargo_grammar.whole_load import centre_of_gravity
from stowly.rules import Rule
from stowly.rules.direction import Further, Graded, LoadShape, Towards
from stowly.rules.position import FACES, Against, InCorner, OffFloor, OnFloor, OnlyIn, Zone, faces_of
from stowly.rules.stacking import NothingOn

OPPOSITE = {"front": "door", "door": "front", "left": "right", "right": "left", "floor": "ceiling", "ceiling": "floor"}
_VEHICLES = ("van", "truck", "lorry", "trailer", "vehicle", "tautliner")
_WAYS = {
    "LOW": "floor",
    "LOWER": "floor",
    "HIGH": "ceiling",
    "HIGHER": "ceiling",
    "DEEPER": "front",
    "DECK": "floor",
    "RAISED": "floor",
}
_ROOMY = 0.5  # Cargo that takes at most this share of a zone can be bound to it without fear.


def face_of(clause: Clause, token: Token) -> str:
    """A driver's "back" is the doors; elsewhere it is the far end, unless the clause says which."""
    if "PLACE" not in token:
        return next(way for kind, way in _WAYS.items() if kind in token)
    if token.value == "opposite":
        last = clause.context.last
        earlier = first(reversed(last.tokens), "PLACE") if last else None
        if last is None or earlier is None or face_of(last, earlier) not in OPPOSITE:
            raise Unread("Name the wall.")
        return OPPOSITE[face_of(last, earlier)]
    if token.value != "back":
        return token.value
    ends = [other.value for other in clause.tokens if "PLACE" in other and other.value in ("front", "door")]
    if ends and "APART FROM" not in clause:
        return ends[0]
    return "door" if any(map(clause.names.is_container_word, _VEHICLES)) else "front"


def _face(clause: Clause, phrase: Phrase) -> str:
    return face_of(clause, phrase.all("PLACE " + " ".join(_WAYS))[-1])


def _has_room(clause: Clause, group: Group, face: str, depth: float | None, share: float = _ROOMY) -> bool:
    """Whether the group fits with ease in the stretch at that face: half the container, or `depth` of it."""
    axis, cargo = FACES[faces_of(face)[0]][0], clause.cargo
    container = max(cargo.problem.containers, key=lambda kind: kind.volume)
    edge = float(container.size[axis])
    depth = edge / 2 if depth is None else depth
    volume = float((cargo.quantity * cargo.numbers("volume"))[group.mask].sum())
    floor = float((cargo.quantity * cargo.numbers("footprint"))[group.mask].sum()) * float(container.height)
    needed = floor if "FLOOR" in clause and axis != 2 else volume
    return bool(
        cargo.orientations[group.mask, :, axis].min(1).max() <= depth
        and needed <= share * container.volume * depth / edge
    )


def _leaning(clause: Clause, face: str) -> list[Rule]:
    group = clause.subject_or_all if face in ("floor", "front") else clause.subject
    if group.grade and face in OPPOSITE:
        column, sign = group.grade
        return [Graded(by=column, direction=face if sign > 0 else OPPOSITE[face])]
    if group.mask.all() and group.broad and face in ("floor", "front"):
        return [LoadShape(goal="low" if face == "floor" else "short")]
    return [Towards(items=clause.select(group), direction=face)]


def _away(clause: Clause, face: str, touching_only: bool) -> list[Rule]:
    items = clause.select(clause.subject_or_all if clause.negated else clause.subject)
    rules: list[Rule] = [OffFloor(items=items) if face == "floor" else Zone(items=items, of=face, at_least=0)]
    if touching_only:
        return rules
    return [*rules, Towards(items=items, direction=OPPOSITE.get(face, "centre line" if face == "side" else "middle"))]


@meaning
def place(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    face, group = _face(clause, phrase), clause.subject_or_all
    if group.broad and len(phrase.tokens) == 1 and "BE" in clause and "IN AT TO" not in clause and "PLACE" in phrase:
        raise Unread()  # "The cartons are single wall"
    grouping = clause.means("together", "apart", "distance")
    if "DECK" in phrase and grouping and not clause.negated and "EXACT TOUCH AGAINST" not in clause:
        return []  # "In one spot on the pallet" may be at any height.
    leading = clause.tokens[: clause.tokens.index(phrase.tokens[-1])]
    if first(leading[-2:] if len(clause.phrases) > 1 else leading, "FROM"):
        raise Unread()
    if face == "any wall":  # "down the left side, tight to the wall"
        previous = clause.context.previous
        nearby = [*(previous.tokens if previous and clause.said is None else ()), *clause.tokens]
        faces = [face_of(clause, token) for token in nearby if "PLACE" in token]
        face = next((named for named in reversed(faces) if named in ("front", "door", "left", "right")), face)
    vague = "NEAR TOWARDS BY LOW HIGH ASPOSSIBLE" in phrase or "MORE" in clause
    touching = (
        "AGAINST TOUCH" in phrase
        or ("WALL" in phrase and "BESIDE" in phrase)
        or (
            "WALL" in phrase
            and (
                "ON" in phrase
                or (not vague and "BESIDE" not in phrase and phrase.all("WALL")[0].text not in ("side", "sides"))
            )
        )
    )
    touching |= "EXACT" in clause and "TOWARDS" not in phrase and face not in ("floor", "ceiling")
    touching |= face == "floor" and not vague
    if clause.negated:
        if face == "ceiling" and "ROOF" not in phrase:
            return (
                [OnFloor(items=clause.items)]
                if "ON" in phrase and not clause.subject.grade
                else _leaning(clause, "floor")
            )
        return _away(clause, face, touching)
    if (
        (group.grade and "BOTTOM" in phrase)
        or (group.grade and face != "floor" and not touching)
        or (group.broad and group.mask.all() and face == "front")
    ):
        return _leaning(clause, face)
    if face == "ceiling":
        return _leaning(clause, face) if vague else on_top(clause)
    if touching and face == "floor":
        return [OnFloor(items=clause.items)]
    if touching:
        wide = "EXACT" in clause and "AGAINST TOUCH WALL" not in phrase and not _fits_along(clause, face)
        wide &= clause.count(clause.subject) > 1
        if not wide:
            return [Against(items=clause.items, wall=face)]
    rules = _leaning(clause, face)
    if (
        face in OPPOSITE
        and face != "floor"
        and "TOWARDS ASPOSSIBLE" not in phrase
        and not clause.soft
        and _has_room(clause, clause.subject, face, None)
    ):
        rules.insert(0, Zone(items=clause.items, of=face, at_most=0.5, shares=True))
    return rules


def _fits_along(clause: Clause, face: str) -> bool:
    """Whether one layer against the wall could hold them all."""
    axis = FACES[faces_of(face)[0]][0]
    return _has_room(
        clause, clause.subject, face, float(clause.cargo.orientations[clause.subject.mask, :, axis].min(1).max())
    )


def on_top(clause: Clause) -> list[Rule]:
    if clause.subject.grade:
        return _leaning(clause, "ceiling")
    return [NothingOn(items=clause.items, other_than=clause.items), Towards(items=clause.items, direction="ceiling")]


@meaning
def away_from_place(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    face = _face(clause, phrase)
    clause.said = clause.object_of(phrase) or clause.said  # "keep the floor clear of towels"
    if "FAR" in phrase and "FROM" not in phrase and not clause.negated:  # "as far forward as possible"
        return _leaning(clause, face)
    if clause.negated:
        if face == "floor":
            return [OnFloor(items=clause.items)]
        return _leaning(clause, face)
    return _away(clause, face, "FAR" not in phrase and (face == "floor" or "APART" not in phrase or "WALL" in phrase))


@meaning
def middle(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    if clause.subject_or_all.broad:
        return centre_of_gravity(clause, phrase)
    return [Towards(items=clause.items, direction="centre line" if "LINE CROSS" in phrase else "middle")]


@meaning
def corner(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    faces = {face_of(clause, token) for token in phrase.all("PLACE")} | (
        {"front", "left", "floor"} if "ORIGIN" in phrase else set()
    )
    faces |= {"front" for token in phrase.tokens if token.text.startswith("far ")}
    ends, sides = faces & {"front", "door"}, faces & {"left", "right"}
    if len(ends) > 1 or len(sides) > 1:
        raise Unread()
    rules: list[Rule] = [InCorner(items=clause.items, end=min(ends, default="any"), side=min(sides, default="any"))]
    return rules + ([OnFloor(items=clause.items)] if "floor" in faces else on_top(clause) if "ceiling" in faces else [])


@meaning
def place_than(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "MIDDLE" in phrase:
        return middle(clause, phrase)
    face = _face(clause, phrase)
    if face not in OPPOSITE:
        raise Unread()
    source = first(clause.tokens, "FROM")
    if ("FURTHER" in phrase and source is not None and clause.precedes(phrase.tokens[0], source)) != clause.negated:
        face = OPPOSITE[face]
    other = clause.object_of(phrase)
    if other and clause.negated and clause.subject.broad and face == "floor":  # "nothing higher than the eggs"
        return on_top(replace(clause, said=other))
    if other is None or (other.grade and clause.subject.grade):
        return _leaning(clause, face)
    return [further(clause, face, other)]


def further(clause: Clause, face: str, other: Group) -> Rule:
    insisted = any(token.text in ("must", "has to", "have to") for token in clause.tokens)
    return Further(items=clause.items, direction=face, than=clause.select(other), hard=insisted)


def _zone(clause: Clause, group: Group, face: str, bound: str, amount: float, *, shares: bool = False) -> list[Rule]:
    return [Zone(items=clause.select(group), of=face, shares=shares, **{f"at_{bound}": amount})]


@meaning
def face_height(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    """Such as "the top of each at most 1 m above the floor"."""
    bound, top = clause.bound("least"), "TOP" in phrase.tokens[0]
    if top and bound == "least":
        raise Unread()
    limit = {f"at_{bound}": phrase.amount("LEN")}
    return [Zone(items=clause.select(clause.subject_or_all), of="floor", wholly=top or bound == "least", **limit)]


@meaning
def stretch(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    """Such as "in the last 2 m", "in the front half"."""
    face = _face(clause, phrase) if "PLACE LOWER HIGHER" in phrase else "front" if "FIRST" in phrase else "door"
    face = OPPOSITE.get(face, face) if "FAR APART" in phrase else face
    if "LEAST" in clause and "GAP" not in phrase:
        raise Unread()
    emptied = clause.negated != ("OFF GAP" in phrase)
    amount = phrase.amount("LEN" if "LEN" in phrase else "FRACTION")
    group = clause.said or clause.everything if "GAP" in phrase else clause.subject_or_all
    leaves = any(token.text.startswith(("leave", "reserv", "save")) or "MUST" in token for token in clause.tokens)
    if clause.said is None and "IN MOST" not in clause and not emptied and "LEN" in phrase:
        if not leaves:  # "Leave me a metre by the doors"
            raise Unread()
        group, emptied = clause.everything, True
    return _zone(clause, group, face, "least" if emptied else "most", amount, shares="LEN" not in phrase)


@meaning
def between_distances(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    if len(phrase.all("LEN")) < 2:
        raise Unread("Give each of the two figures its unit.", certain=True)
    low, high = sorted(Phrase("", (token,)).amount("LEN") for token in phrase.all("LEN"))
    return [
        Zone(items=clause.items, of=_face(clause, phrase) if "PLACE" in phrase else "floor", at_least=low, at_most=high)
    ]


@meaning
def distance_to_place(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    face, amount = _face(clause, phrase), phrase.amount("LEN")
    if "TOP" in phrase.tokens[0] and "VERTICAL" in clause:
        raise Unread()  # "The top is below 1 m" is no distance from the ceiling.
    group = clause.object_of(phrase) or (
        clause.said or clause.everything if "GAP" in phrase and "FROM" not in phrase else clause.subject_or_all
    )
    bound = "least" if clause.negated and "MOST LEAST THAN" not in clause and "IN" in clause else clause.bound("least")
    wholly = bound == "least" or "WHOLLY" in clause or face == "floor" or _has_room(clause, group, face, amount, 0.8)
    return [Zone(items=clause.select(group), of=face, wholly=wholly, **{f"at_{bound}": amount})]


@meaning
def height(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "HALFWAY" in phrase or "ABOVE UNDER" in phrase:
        bound = "least" if ("ABOVE" in phrase) != clause.negated else "most"
        return _zone(
            clause,
            clause.subject_or_all,
            "floor",
            bound,
            0.5 if "HALFWAY" in phrase else phrase.amount("LEN"),
            shares="HALFWAY" in phrase,
        )
    if "HIGH HEIGHT TALL UP HIGHER LOWER TALLER TOP" not in phrase and "VERTICAL STACK REACH" not in clause:
        raise Unread("It does not say what the length is measured from.")
    if "MOST LEAST THAN" not in clause:
        raise Unread("Say 'at most' or 'at least'.")
    of_the_load = clause.said is None and "HEIGHT" in phrase and clause.bound("most") == "most"
    group = clause.everything if of_the_load and "POSSESSIVE" not in clause else clause.subject_or_all
    return _zone(clause, group, "floor", clause.bound("most"), phrase.amount("LEN"))


@meaning
def coordinate(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    """Such as "x <= 300 mm". A bare coordinate is in the units of the plan."""
    face = {"x": "front", "y": "left", "z": "floor"}[phrase.all("AXIS")[0].value]
    if "ABOVE UNDER" in phrase:
        bound = "least" if ("ABOVE" in phrase) != clause.negated else "most"
        return _zone(clause, clause.subject_or_all, face, bound, phrase.amount("LEN NUM"))
    if "MOST LEAST" not in clause:
        clause.affirmed()
        amount = phrase.amount("LEN NUM")
        if not amount:
            return [OnFloor(items=clause.items) if face == "floor" else Against(items=clause.items, wall=face)]
        return [Zone(items=clause.items, of=face, at_least=amount, at_most=amount, wholly=False)]
    return _zone(clause, clause.subject_or_all, face, clause.bound("most"), phrase.amount("LEN NUM"))


@meaning
def keep_clear(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if "TOP ABOVE ON" in phrase:
        return [NothingOn(items=clause.select(clause.object_of(phrase) or clause.subject))]
    raise Unread(
        "It does not say how much space. Try 'leave 50 cm clear at the front wall' or 'leave 10 cm around the pumps', "
        "or give the cuboid in a keep_clear rule.",
        certain=True,
    )


@meaning
def only_in(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    named = phrase.all("NAMED")[0].value
    allowed = tuple(name for name, _ in clause.names.containers if (name in named) != clause.negated)
    return [OnlyIn(items=clause.items, containers=allowed)]
