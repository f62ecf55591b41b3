"""Words whose sense depends on the thing that they turn out to be about."""

from dataclasses import replace

from stowly.placing.grounding.anchors import Binding
from stowly.placing.grounding.names import role_of
from stowly.placing.outline import Constraint
from stowly.placing.scene.objects import SceneObject
from stowly.placing.vocabulary import describe, in_group

_PANEL_METRES = 0.06


def in_their_senses(constraints: list[Constraint], bound: Binding) -> list[Constraint]:
    return [_sense(c, bound.get(c.anchor) if c.anchor else None, constraints) for c in constraints]


def _sense(constraint: Constraint, thing: SceneObject | None, constraints: list[Constraint]) -> Constraint:
    if thing is None or constraint.negated:
        return constraint
    kind, words, others = constraint.kind, constraint.words.lower(), [c for c in constraints if c != constraint]
    if kind == "contact" and thing.size[1] > 0.2 and 2 * thing.reach(thing.axes[1]) < _PANEL_METRES:
        # Nothing stands on a picture: on top of it is just above it, and centred on it is in line with it.
        if constraint.level == "top":
            return replace(constraint, kind="above", level="main", distance=0.0, loose=True)
        if thing.is_in("panels") and any(c.kind == "centred" for c in others):
            return replace(constraint, kind="close_to", loose=True, spot="side")
    if kind == "contact" and constraint.anchor and in_group(describe(constraint.anchor.words).head, "walls_over"):
        return replace(constraint, kind="above", level="main")
    located = any(c.kind in ("at", "close_to", "side", "between", "contact") and c.anchor for c in others)
    if kind == "against" and located and "back to" in words:
        return replace(constraint, kind="facing_away", face=None)  # At the table, with its back to the window.
    if kind == "between" and (role := role_of(constraint.second)) in ("floor", "ceiling"):
        return replace(constraint, kind="above" if role == "ceiling" else "under", second=None, tight=False)
    return constraint
