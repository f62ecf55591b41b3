"""An outline with its anchors chosen: what the object is, and where in the scene it is wanted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.placing.errors import NoRoom
from stowly.placing.grounding.anchors import Binding
from stowly.placing.grounding.names import confirms, role_of, room_marks
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.outline import Constraint, Outline, Reference
from stowly.placing.scene.body import Body
from stowly.placing.scene.floors import spans
from stowly.placing.scene.layout import Layout, Mount
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, right_of
from stowly.placing.scene.walls import Stretch, Walls, stretches_of
from stowly.placing.vocabulary import KIND_OF, describe, in_group

SEARCH_METRES = 9.0
NEARBY_KINDS = ("close_to", "side", "between", "at", "against", "above", "under", "tucked", "vacant", "centred")
_SIDES = ("left", "right", "front", "back", "near", "far")


@dataclass(eq=False)
class Task:
    """`mount` and `support` are one of the answers of `support.holdings`."""

    layout: Layout
    viewpoint: Viewpoint
    body: Body
    outline: Outline
    constraints: Sequence[Constraint]
    bound: Binding
    copies: Sequence[SceneObject]
    mount: Mount = "floor"
    support: SceneObject | None = None  # What the object stands or hangs on, unless that is a floor, wall or ceiling.

    def thing(self, reference: Reference | None) -> SceneObject | None:
        return None if reference is None or role_of(reference) else self.bound.get(reference)

    def things(self, *kinds: str) -> list[SceneObject]:
        """The anchors of the constraints of these kinds."""
        return [thing for c in self.constraints if c.kind in kinds and (thing := self.thing(c.anchor))]

    @cached_property
    def kind(self) -> str:
        """Of the object: what the sentence calls it, or else what its copies in the scene are."""
        said = describe(self.outline.subject).head
        return self.copies[0].kind if self.copies and said in ("", "one", "thing") else said

    def is_in(self, *groups: str) -> bool:
        """Whether the object's kind is in any of these groups of the vocabulary."""
        return in_group(self.kind, *groups)

    @cached_property
    def is_furniture(self) -> bool:
        if self.is_in("wall_hung") and any(c.kind in ("above", "height") for c in self.constraints):
            return False
        least = 0.7 if self.kind in KIND_OF else 0.55  # A computer or a microwave is bulky, but known not to be.
        bulky = (self.body.height > least and self.body.size[PLAN].min() > 0.33) or self.body.height > 1.1
        return (self.is_in("furniture") and self.body.size.max() > 0.3) or (bulky and not self.is_flat)

    @property
    def is_flat(self) -> bool:
        return self.body.size[PLAN].min() < 0.15 * min(self.body.length, self.body.height)

    @cached_property
    def nearby(self) -> list[SceneObject]:
        """The anchors that say where the object is, as against which way it looks."""
        located = [c for c in self.constraints if c.kind in NEARBY_KINDS and not c.negated]
        return [thing for c in located for reference in c.references if (thing := self.thing(reference))]

    @cached_property
    def focus(self) -> FloatArray:
        """A plan point in the part of the scene that the sentence is about."""
        if things := [*filter(None, [self.support]), *self.nearby, *self.bound.values()]:
            return things[0].centre
        rooms = [describe(r.words).head for c in self.constraints for r in c.references if role_of(r) == "room"]
        if marks := [mark for room in rooms for mark in room_marks(self.layout, room)]:
            mark = min(marks, key=self.viewpoint.obscurity)
            if self.viewpoint.eye is None or self.layout.walls.separate(self.viewpoint.eye, mark.centre)[0]:
                return mark.centre
        floors = [level for _, level in self.layout.floors]
        if self.viewpoint.eye is not None:
            ahead = self.layout.walls.reach(self.viewpoint.eye, self.viewpoint.forward)[0]
            point = self.viewpoint.eye + self.viewpoint.forward * min(0.6 * ahead, 3.5)
            if not floors or any(spans(floor, np.array([point, self.viewpoint.eye])).all() for floor in floors):
                return point
        return floors[0].flat_bounds.mean(0) if floors else self.layout.scene.extent.mean(0)[PLAN]

    @cached_property
    def floor(self) -> float:
        if self.bound:
            first = next(iter(self.bound.values()))
            return self.layout.floor_height(first.bottom, first.centre)
        if self.viewpoint.camera is not None:
            return self.layout.floor_height(self.viewpoint.camera.eye[1], self.focus)
        return self.layout.floors[0][1].offset if self.layout.floors else self.layout.floor_height(-np.inf)

    @cached_property
    def walls(self) -> Walls:
        return self.layout.walls.around(self.focus, SEARCH_METRES, self.floor)

    @cached_property
    def yaw(self) -> float:
        return self.walls.yaw(self.focus) if self.walls.stretches or not self.nearby else self.nearby[0].yaw

    def walls_named(self, reference: Reference | None) -> Walls:
        if reference is None:
            return self.walls
        if reference in self.bound:
            return Walls(stretches_of(self.bound[reference], 0.02))
        asked, stretches = describe(reference.words), self.walls.stretches
        if not stretches:
            raise InputError(f'"{reference.phrase}" needs a wall; none was found. Label its node "wall".')
        for term in (*asked.modifiers, *asked.extras, *({asked.head} - {"wall"})):
            fitting = {thing for thing in {s.thing for s in stretches} if confirms(thing, term)}
            marks = [thing for thing in self.layout.objects if thing.kind == term and not fitting]
            beside = [s for s in stretches if any(_is_on(mark, s) for mark in marks)]  # "the window wall"
            stretches = [s for s in stretches if s.thing in fitting] or beside or stretches
        for side in (pick for pick in reference.picks if pick in _SIDES):
            # The back wall and the far wall are the one that the speaker looks at.
            way = self.viewpoint.direction(None, side)  # type: ignore[arg-type]
            facing = [s for s in stretches if abs(s.surface.normal[PLAN] @ way) > 0.7]
            stretches = [s for s in facing if (s.ends.mean(0) - self.focus) @ way > 0]
            if not stretches:
                raise NoRoom(f'There is no such wall as "{reference.phrase}" near there.')
        return Walls(stretches)

    @cached_property
    def contact(self) -> Constraint | None:
        """The constraint that says what holds the object. "On the floor, on the rug" is on the rug."""
        stated = [c for c in self.constraints if c.kind in ("contact", "inside") and not c.negated and c.anchor]
        stated = [c for c in stated if role_of(c.anchor) != "room" and not self.only_beside(c)]
        return min(stated, key=lambda c: bool(role_of(c.anchor)), default=None)

    def only_beside(self, constraint: Constraint) -> bool:
        """A sofa "on the left wall", a desk "in the window" and a chair "on my side of the table" are on the floor."""
        thing = self.thing(constraint.anchor)
        if thing is not None and self.is_in("furniture") and thing.is_in("tables", "with_backrests"):
            return any(c.spot == "side" and self.thing(c.anchor) is thing for c in self.constraints)
        upright = role_of(constraint.anchor) == "wall" or (thing is not None and thing.is_in("openings"))
        return upright and self.is_furniture and not self.is_in("wall_hung") and not self.outline.hangs


def _is_on(thing: SceneObject, stretch: Stretch) -> bool:
    """Whether it is set in or stands along that wall, or along the same line of wall."""
    normal = stretch.surface.normal[PLAN]
    off = abs(thing.centre @ normal - stretch.surface.offset) - thing.reach(normal)
    return bool(off < 0.25 and thing.reach(normal) < 1.3 * thing.reach(right_of(normal)))
