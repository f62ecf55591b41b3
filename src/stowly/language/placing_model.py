"""A constraint outline from a language or vision model, for a sentence or an example image."""

from dataclasses import replace
from typing import Literal

from PIL import Image
from pydantic import BaseModel

from stowly.core.errors import InputError
from stowly.language.outlines import read_outline
from stowly.models import Model, Part
from stowly.placing.outline import Constraint, Outline, Reference, Side
from stowly.placing.vocabulary import split_words

_INSTRUCTIONS = """\
You turn a request to put an object into a 3D scene into geometric constraints between the object and things that are
already there (anchors). Begin with the contact that holds the object. Collisions and toppling are prevented for you.

contact: it stands on or hangs from the anchor, which may be the floor, a wall or the ceiling. `shelf` counts from the
  top (1, 2, ...) or from the bottom (-1, -2, ...). `surface` says in words which surface of the anchor is meant.
inside: it stands within the anchor.    no_overhang: it stays within the anchor's surface.
close_to, far_from: at most, or at least, `centimetres` from the anchor.
above, under: over or beneath the anchor.    in_front_plane: wholly in front of the anchor's surface.
side: beside the anchor on the given `sides`, as the speaker sees them.
at: towards the given `sides` and `spot` of the anchor, or of the room if there is no anchor.
between: between `anchor` and `second_anchor`.    centred: in the middle of the anchor, or of the room.
against: its `face` touches the anchor.    tucked: part way under the anchor, as a chair at a table.
facing, facing_away: its front points at or away from the anchor; with no anchor, into the room.
parallel, perpendicular, aligned, opposite: with respect to the anchor.    diagonal: at 45 degrees to the walls.
height: its middle is `centimetres` above the floor, or at eye level.

Name an anchor by a short noun phrase that ends on its noun, such as "the white cabinet". Use null for whatever does not
apply. Every part of the request must become a constraint or be quoted in `cannot_express`; never leave one out."""
_NEED_NO_ANCHOR = ("at", "centred", "facing", "diagonal", "height", "no_overhang")
_MOST_CONSTRAINTS = 24


class _Constraint(BaseModel):
    kind: Literal[
        "contact", "inside", "no_overhang", "close_to", "far_from", "above", "under", "in_front_plane", "side", "at",
        "between", "centred", "against", "tucked", "facing", "facing_away", "parallel", "perpendicular", "aligned",
        "opposite", "diagonal", "height",
    ]  # fmt: skip
    words: str
    anchor: str | None
    second_anchor: str | None
    surface: str | None
    sides: list[Side]
    spot: Literal["side", "end", "edge", "corner", "middle"] | None
    shelf: int | None
    face: Literal["front", "back", "left", "right"] | None
    centimetres: float | None


class _Outline(BaseModel):
    object_name: str
    constraints: list[_Constraint]
    cannot_express: list[str]


def ask_outline(model: Model, text: str, scene: Image.Image, things: list[str], example: Image.Image | None) -> Outline:
    parts: list[Part] = ["The scene:", scene, f"Some things in it: {', '.join(things)}."]
    if example is not None:
        parts += ["Place the object as the marked or matching object is placed in this example:", example]
    answer = model.ask(_INSTRUCTIONS, [*parts, f"The request: {text or 'as in the example'}"], _Outline, _check)
    if answer.cannot_express:
        raise InputError(
            f'The model {model.name} cannot turn "{answer.cannot_express[0]}" into a constraint. Reword it.'
        )
    hangs = any(
        c.kind == "contact" and {"wall", "ceiling"} & set(split_words(c.anchor or "")[-1:]) for c in answer.constraints
    )
    return Outline(tuple(map(_constraint, answer.constraints)), split_words(answer.object_name), hangs)


def _check(answer: _Outline) -> None:
    if not (answer.constraints or answer.cannot_express) or len(answer.constraints) > _MOST_CONSTRAINTS:
        raise InputError(f"Give from 1 to {_MOST_CONSTRAINTS} constraints.")
    for constraint in answer.constraints:
        if not split_words(constraint.anchor or "") and constraint.kind not in _NEED_NO_ANCHOR:
            raise InputError(f"A {constraint.kind} constraint needs an anchor.")
        if constraint.kind == "side" and not set(constraint.sides) - {"up", "down"}:
            raise InputError("A side constraint needs one of left, right, front, back, near and far in `sides`.")
        if not 0 <= (constraint.centimetres or 0) <= 5000:
            raise InputError("Distances must be from 0 to 5000 centimetres.")


def _constraint(said: _Constraint) -> Constraint:
    return Constraint(
        said.kind,
        said.words,
        _reference(said.anchor),
        _reference(said.second_anchor),
        sides=tuple(said.sides),
        spot=said.spot,
        level="shelf" if said.shelf else "main",
        shelf=said.shelf or None,
        face=said.face,
        distance=None if said.centimetres is None else said.centimetres / 100,
        bound="most" if said.kind == "close_to" else "least" if said.kind == "far_from" else "about",
        surface=said.surface or "",
    )


def _reference(phrase: str | None) -> Reference | None:
    if phrase is None or not (words := split_words(phrase)):
        return None
    try:  # The parser knows "the left chair" and "the chair with the cushion".
        constraints = read_outline(f"next to {phrase}").constraints
    except InputError:
        constraints = ()
    thing = constraints[0].anchor if len(constraints) == 1 else None
    return replace(thing, phrase=phrase) if thing else Reference(phrase, words)
