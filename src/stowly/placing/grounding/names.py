"""Which things in a scene answer to a few words, by their labels or else their names."""

import colorsys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz, process

from stowly.placing.outline import Reference
from stowly.placing.scene.layout import Layout
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN
from stowly.placing.vocabulary import (
    ARCHITECTURE,
    COLOUR_OF,
    GROUPS,
    HUES,
    KIND_OF,
    ROOM_FURNITURE,
    Description,
    describe,
    mismatch,
    split_words,
)
from stowly.scenes.scene import bounds_of
from stowly.scenes.surfaces import Faces
from stowly.scenes.transforms import UP

Costs = dict[SceneObject, float]

_UNCONFIRMED = 0.3
_ONLY_A_PART = 0.4
_LOOSE = 0.45  # From this cost on, a name is only like the word, or has it in passing.
_AS_GOOD = 0.32
_HUE_ENDS = (14, 42, 68, 165, 255, 325)
# For each word of size, the measure that it is about and whether more of it is meant.
SIZES = {
    **dict.fromkeys(("big", "large", "huge", "main", "bigger", "larger", "biggest", "largest"), ("bulk", 1)),
    **dict.fromkeys(("small", "little", "tiny", "mini", "smaller", "smallest"), ("bulk", -1)),
    **dict.fromkeys(("tall", "high", "taller", "tallest"), ("height", 1)),
    **dict.fromkeys(("low", "short", "shorter", "shortest"), ("height", -1)),
    **dict.fromkeys(("long", "wide", "longer", "wider", "longest", "widest"), ("length", 1)),
}


def role_of(reference: Reference | None) -> str:
    """One of "floor", "wall", "ceiling" and "room", or "" for an ordinary thing."""
    head = describe(reference.words).head if reference else ""
    return "wall" if head == "partition" else head if head in ARCHITECTURE else "room" if head in ROOM_FURNITURE else ""


def named_exactly(layout: Layout, reference: Reference) -> list[SceneObject]:
    """The nodes whose own name the phrase is, if that is no ordinary word: "Cube.004"."""
    bare = reference.phrase.lower().removeprefix("the ").strip("\"'")
    return [] if bare.replace(" ", "").isalpha() else [thing for thing in layout.things if thing.name.lower() == bare]


def matches(layout: Layout, words: tuple[str, ...]) -> Costs:
    """The things that fit best, each with a cost: 0 when every word is confirmed."""
    asked = describe(words)
    costs = {t: cost for t in layout.things if (cost := head_cost(asked, t)) is not None}
    if not costs and asked.head not in KIND_OF and (meant := _respelt(layout, asked.head)):
        return matches(layout, tuple(meant if word.startswith(asked.head) else word for word in words))
    if not costs and asked.head not in KIND_OF and len(asked.head) > 2:
        costs = {t: 0.5 for t in layout.objects if _compounds(asked.head, t.kind)}
    if not costs and asked.head not in KIND_OF and asked.modifiers and asked.modifiers[-1] in KIND_OF:
        return matches(layout, words[:-1])  # A part that is no thing of its own, such as "the oven handle".
    if not costs:  # "The blind" may be labelled "window blind rail".
        costs = {t: 0.5 for t in layout.objects if t.label and asked.head in t.descriptions[0].modifiers}
    costs = _whole_objects(costs)
    for term in (*asked.modifiers, *asked.extras):
        costs = {t: costs[t] + extra for t, extra in _modifier_costs(layout, term, list(costs)).items()}
    best = min(costs.values(), default=0)
    return {_named_part(thing, asked): cost for thing, cost in costs.items() if cost <= best + _AS_GOOD}


def is_guess(layout: Layout, words: tuple[str, ...], found: Costs) -> bool:
    """Whether only names that prove little speak for these things. Labels are always believed."""
    if any(thing.label or thing.just_placed for thing in found):
        return False
    asked = describe(words)
    if all((cost := head_cost(asked, thing)) is None or cost >= _LOOSE for thing in found):
        # A desk will do for "the table", unless something nameless of its size might be the table.
        nameless = [t.length for t in layout.objects if not t.is_known and t not in layout.architecture]
        return not found or any(thing.length / 2 < length < 2 * thing.length for thing in found for length in nameless)
    # `SofaLeather` on things of several shapes is the name of their material.
    shapes = defaultdict(set)
    for thing in (thing for thing in found if thing.descriptions and thing.descriptions[0].head != thing.kind):
        shapes[thing.descriptions[0]].add(thing.likeness)
    return any(len(likenesses) > 1 for likenesses in shapes.values())


def unconfirmed(thing: SceneObject, words: tuple[str, ...]) -> list[str]:
    """The describing words that nothing known about the thing bears out."""
    asked = describe(words)
    part = [asked.head] * (asked.head not in KIND_OF and thing.kind in asked.modifiers)
    measured = {*SIZES, *ROOM_FURNITURE, *GROUPS["unoccupied"]}
    return [t for t in (*asked.modifiers, *asked.extras, *part) if t not in measured and not confirms(thing, t)]


def confirms(thing: SceneObject, term: str) -> bool:
    known = {word for description in thing.descriptions for word in description.terms}
    if term in COLOUR_OF:
        return COLOUR_OF[term] in {COLOUR_OF.get(word) for word in known} | {_paint_colour(thing)}
    return any(mismatch(term, word) == 0 or (len(term) > 4 and fuzz.ratio(term, word) > 82) for word in known)


def room_marks(layout: Layout, room: str) -> list[SceneObject]:
    """Things by which a room can be found: those named after it, else its typical furniture."""
    if room == "room":
        return []
    named = [
        t for t in layout.things if room in describe(split_words(t.name)).terms and t.kind != "wall" and t.length < 12
    ]
    return named or [thing for thing in layout.objects if thing.kind in ROOM_FURNITURE[room]]


def head_cost(asked: Description, thing: SceneObject) -> float | None:
    costs = []
    for description in thing.descriptions:
        # A label ends on its noun; a name may have it anywhere, as in SofaLeather.
        offers = [(head, 0.0) for head in (*description.heads, thing.kind)]
        offers += [(term, _ONLY_A_PART) for term in description.extras]
        if not thing.label:
            # Whoever has just placed `desk_computer.glb` knows which of the two it is.
            offers += [
                (term, 0.45 * (not thing.just_placed)) for term in description.modifiers if thing.kind != "clutter"
            ]
            offers = [(term, cost + 0.1 * (term != thing.kind)) for term, cost in offers]
        for term, cost in offers:
            kind_costs = [mismatch(head, term) for head in asked.heads]
            costs += [cost + kind_cost for kind_cost in kind_costs if kind_cost is not None]
        if thing.label and asked.head not in KIND_OF and asked.head in description.words:
            costs.append(0.5)
        if thing.label and costs and len(asked.words) > 1 and asked.words <= description.words:
            costs.append(0.1)  # A "swivel lounge chair" is a swivel chair, though that is the name of another kind.
    return min((cost for cost in costs if cost < 0.8), default=None)


def _compounds(word: str, kind: str) -> bool:
    """ "The tea things" has a teapot in it, a "nightlamp" is a lamp, and a "sofaback" is part of a sofa."""
    if kind.startswith(word) and kind[len(word) :] in KIND_OF:
        return True
    parts = [word[cut:] for cut in range(3, len(word) - 2)] + [
        word.removesuffix(end) for end in ("top", "side", "back")
    ]
    return any(mismatch(KIND_OF[part], kind) in (0.0, 0.05) for part in parts if part in KIND_OF)


def _respelt(layout: Layout, word: str) -> str | None:
    known = {head for thing in layout.things for d in thing.descriptions for head in (*d.heads, thing.kind)}
    spellings = [name for name in (*KIND_OF, *known) if KIND_OF.get(name, name) in known and name != word]
    best = process.extractOne(word, spellings, scorer=fuzz.ratio, score_cutoff=83) if len(word) > 3 else None
    return best[0].replace(" ", "") if best and describe((best[0].replace(" ", ""),)).head in known else None


def _whole_objects(costs: Costs) -> Costs:
    """Of a node and its descendants keep the node, unless it is only a group of separate things such as `Chairs`."""
    kept = dict(costs)
    for thing in [thing for thing in costs if len(thing.nodes) > 1 or len(costs) < 50]:
        if thing not in kept:
            continue
        inner = [t for t in kept if t is not thing and thing.nodes[0] <= t.nodes[0] and t.nodes[-1] <= thing.nodes[-1]]
        rivals = [
            other for other in inner if costs[other] <= costs[thing] + 0.01 and other.size[1] > 0.8 * thing.size[1]
        ]
        is_group = len(rivals) > 1 and any(rivals[0].gap(other) > 0.02 for other in rivals) and not thing.label
        whole = [r for r in rivals if r.size[PLAN].min() > 0.2 * r.size[1]]  # Legs stand apart too.
        for other in [thing] if is_group and len(whole) > 1 else inner:
            del kept[other]
    return kept


def _modifier_costs(layout: Layout, term: str, things: Sequence[SceneObject]) -> Costs:
    confirmed = {thing for thing in things if confirms(thing, term)}
    if term in SIZES and not confirmed and things:
        sizes = np.log([size_of(thing, SIZES[term][0]) + 1e-9 for thing in things]) * SIZES[term][1]
        return dict(zip(things, np.minimum(sizes.max() - sizes, 1) * _UNCONFIRMED, strict=True))
    if term in ROOM_FURNITURE and (marks := room_marks(layout, term)) and not confirmed:
        return {thing: min(0.1 * min(map(thing.gap, marks)), 0.6) for thing in things}
    if COLOUR_OF.get(term) in HUES:  # The red chair is never the one that is labelled blue.
        hues = [{COLOUR_OF.get(word) for d in thing.descriptions for word in d.words} & HUES for thing in things]
        things = [thing for thing, own in zip(things, hues, strict=True) if thing in confirmed or not own]
    return {thing: 0.0 if thing in confirmed else _UNCONFIRMED + 0.05 * bool(confirmed) for thing in things}


def size_of(thing: SceneObject, measure: str) -> float:
    return {"height": thing.size[1], "length": thing.length}.get(measure, float(np.linalg.norm(thing.size)) ** 2)


def _paint_colour(thing: SceneObject) -> str:
    """The colour family of its largest mesh."""
    meshes = [mesh for node in thing.nodes for mesh in thing.scene.nodes[node].meshes]
    mesh = max(meshes, key=lambda mesh: np.linalg.norm(np.ptp(bounds_of(mesh.vertices), axis=0)))
    colour = mesh.paint.colours(mesh.uv).reshape(-1, 3).mean(0).clip(0, 1) ** (1 / 2.2)
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    if saturation < 0.22 or value < 0.15:
        return "black" if value < 0.25 else "grey" if value < 0.78 else "white"
    warm = "orange" if value > 0.75 and saturation > 0.6 else "brown"
    return ["red", warm, "yellow", "green", "blue", "purple", "red"][np.searchsorted(_HUE_ENDS, 360 * hue)]


def _named_part(thing: SceneObject, asked: Description) -> SceneObject:
    """A sink that is modelled as part of its counter is the hollow in the counter's top."""
    if asked.head != "sink" or thing.kind == "sink":
        return thing
    for level in thing.levels:
        points = level.faces.centres + 0.002 * UP
        hollow = np.isinf(thing.rays.cast(points, UP).distance)
        ways = np.vstack([np.eye(3)[PLAN], -np.eye(3)[PLAN]])
        for way in ways:
            hollow &= thing.rays.cast(points, way).distance < 0.9
        if level.faces.areas[hollow].sum() > 0.03 and level.offset > thing.bottom + 0.3:
            part = Faces(level.faces.triangles[hollow])
            bounds = bounds_of(part.triangles) + np.outer([0, 0.15], UP)
            return replace(thing, bounds=bounds, label=f"the sink in {thing.label or thing.name}", part=part)
    return thing
