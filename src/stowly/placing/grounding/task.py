"""An outline with its anchors chosen: what holds the object, and the patches on which to search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.placing.errors import NoRoom
from stowly.placing.grounding.anchors import Binding
from stowly.placing.grounding.names import confirms, role_of, room_marks
from stowly.placing.grounding.shelves import patches_on
from stowly.placing.grounding.viewpoint import Viewpoint
from stowly.placing.outline import Constraint, Outline, Reference
from stowly.placing.scene.body import Body
from stowly.placing.scene.layout import Layout, Mount
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.patches import CeilingPatch, FloorPatch, Patch, WallPatch
from stowly.placing.scene.plan_view import PLAN, right_of
from stowly.placing.scene.walls import Stretch, Walls, stretches_of
from stowly.placing.vocabulary import GROUPS, KIND_OF, describe

_SEARCH_METRES = 9.0
_NEARBY_KINDS = ("close_to", "side", "between", "at", "against", "above", "under", "tucked", "vacant", "centred")
_SIDES = ("left", "right", "front", "back", "near", "far")


@dataclass(eq=False)
class Task:
    layout: Layout
    viewpoint: Viewpoint
    body: Body
    outline: Outline
    constraints: Sequence[Constraint]
    bound: Binding
    copies: Sequence[SceneObject]

    def thing(self, reference: Reference | None) -> SceneObject | None:
        return None if reference is None or role_of(reference) else self.bound.get(reference)

    @cached_property
    def kind(self) -> str:
        """Of the object: what the sentence calls it, or else what its copies in the scene are."""
        said = describe(self.outline.subject).head
        return self.copies[0].kind if self.copies and said in ("", "one", "thing") else said

    @cached_property
    def is_furniture(self) -> bool:
        if self.kind in GROUPS["wall_hung"] and any(c.kind in ("above", "height") for c in self.constraints):
            return False
        least = 0.7 if self.kind in KIND_OF else 0.55  # A computer or a microwave is bulky, but known not to be.
        bulky = (self.body.height > least and self.body.size[PLAN].min() > 0.33) or self.body.height > 1.1
        return (self.kind in GROUPS["furniture"] and self.body.size.max() > 0.3) or (bulky and not self._is_flat)

    @property
    def _is_flat(self) -> bool:
        return self.body.size[PLAN].min() < 0.15 * min(self.body.length, self.body.height)

    @cached_property
    def nearby(self) -> list[SceneObject]:
        """The anchors that say where the object is, as against which way it looks."""
        located = [c for c in self.constraints if c.kind in _NEARBY_KINDS and not c.negated]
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
        if self.viewpoint.eye is not None:
            ahead = self.layout.walls.reach(self.viewpoint.eye, self.viewpoint.forward)[0]
            return self.viewpoint.eye + self.viewpoint.forward * min(0.6 * ahead, 3.5)
        return self.layout.scene.extent.mean(0)[PLAN]

    @cached_property
    def floor(self) -> float:
        if self.bound:
            return self.layout.floor_height(next(iter(self.bound.values())).bottom)
        return self.layout.floor_height(-np.inf if self.viewpoint.camera is None else self.viewpoint.camera.eye[1])

    @cached_property
    def walls(self) -> Walls:
        return self.layout.walls.around(self.focus, _SEARCH_METRES, self.floor)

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

    @property
    def mount(self) -> Mount:
        return self._holding[0]

    @property
    def support(self) -> SceneObject | None:
        """The thing that the object stands or hangs on, unless that is the floor, a wall or the ceiling."""
        return self._holding[1]

    @cached_property
    def contact(self) -> Constraint | None:
        """The constraint that says what holds the object. "On the floor, on the rug" is on the rug."""
        stated = [c for c in self.constraints if c.kind in ("contact", "inside") and not c.negated and c.anchor]
        stated = [c for c in stated if role_of(c.anchor) != "room" and not self._only_beside(c)]
        return min(stated, key=lambda c: bool(role_of(c.anchor)), default=None)

    def _only_beside(self, constraint: Constraint) -> bool:
        """A sofa "on the left wall" or a desk "in the window" still stands on the floor."""
        thing = self.thing(constraint.anchor)
        upright = role_of(constraint.anchor) == "wall" or (thing is not None and thing.kind in ("window", "door"))
        return upright and self.is_furniture and self.kind not in GROUPS["wall_hung"] and not self.outline.hangs

    @cached_property
    def _holding(self) -> tuple[Mount, SceneObject | None]:
        if self.contact is not None:
            thing = self.thing(self.contact.anchor)
            if thing is None:
                return role_of(self.contact.anchor), None  # type: ignore[return-value]
            if thing.size[1] < 0.06 and thing.length > 0.7 and self.layout.holder(thing)[0] == "floor":
                return "floor", thing
            hung = (self.outline.hangs and self.contact.kind == "contact") or thing.kind in ("splashback", "door")
            return "wall" if hung else "surface", thing
        kinds = {c.kind for c in self.constraints}
        if self.kind in GROUPS["ceiling_hung"] or (self.kind == "lamp" and (self.outline.hangs or "above" in kinds)):
            return "wall" if self.body.size[2] < 0.35 * self.body.size[0] else "ceiling", None
        if self.outline.hangs or "height" in kinds or ("above" in kinds and not self.is_furniture):
            return "wall", None
        return self._implied_holding()

    def _implied_holding(self) -> tuple[Mount, SceneObject | None]:
        """With no support named, it shares that of its neighbours, or stands on the thing whose part is named."""
        if self.is_furniture:
            return "floor", None
        for constraint in self.constraints:
            thing = self.thing(constraint.anchor)
            if thing is None or constraint.kind not in _NEARBY_KINDS or constraint.negated:
                continue
            mount, holder = self.layout.holder(thing)
            takes = constraint.vague and thing.kind in GROUPS["vessels"] | {"mat", "plate", "chair"}
            if takes or ((constraint.kind in ("at", "centred") or constraint.vague) and self._fits_on(thing)):
                return "surface", thing
            if constraint.kind == "against" and thing.kind in ("sofa", "armchair") and self.kind == "cushion":
                return "surface", thing
            if mount == "surface":
                return mount, holder
            if constraint.kind == "under" and mount != "floor":
                below = [t for t in self.layout.objects if t.top < thing.bottom + 0.05 and self._fits_on(t)]
                below = [t for t in below if t.hull.intersects(thing.hull.buffer(0.15)) and t.top > self.floor + 0.2]
                if below and not (self._is_flat and mount == "wall"):
                    return "surface", max(below, key=lambda t: t.top)
            if mount != "floor" and (self._is_flat or any(self.layout.holder(t)[0] == mount for t in self.copies[:1])):
                return mount, None
        if tops := self._tops_nearby():
            return "surface", tops[0]
        if (
            self.copies
            and not self.nearby
            and (company := self.layout.holder(min(self.copies, key=self.viewpoint.obscurity)))
        ):
            return company
        return "wall" if self._is_flat and self.kind in GROUPS["wall_hung"] else "floor", None

    def _tops_nearby(self) -> list[SceneObject]:
        """Nobody means the floor by "the kettle next to the fridge" or "a cup in front of that chair"."""
        kept_up = self.kind in GROUPS["tabletop"] or any(self.layout.holder(t)[0] == "surface" for t in self.copies[:1])
        if not kept_up or not self.nearby or any(c.kind == "under" for c in self.constraints):
            return []
        tops = [t for t in self.layout.objects if t.kind in GROUPS["tops"] and t not in self.nearby]
        gaps = {top: max(map(top.gap, self.nearby)) for top in tops}
        return sorted((top for top in tops if gaps[top] < 0.6 and self._fits_on(top)), key=gaps.__getitem__)

    def _fits_on(self, thing: SceneObject) -> bool:
        roomy = thing.length > max(0.4, self.body.length) and thing.size[PLAN].min() > 0.1
        roomy &= not thing.members
        return roomy and thing not in self.layout.architecture and thing.kind not in ("tv", "window", "lamp", "plant")

    @cached_property
    def patches(self) -> list[Patch]:
        if self.mount == "surface" and self.support is not None:
            contact = self.contact or Constraint("contact")
            if contact.anchor and contact.anchor.picks and self.support.size[1] < 0.25:
                contact = replace(contact, level="main", shelf=None)  # Separate boards, of which one is chosen.
            stacked = [self.thing(c.anchor) for c in self.constraints if c.kind in ("above", "under")]
            beside = [t for t in self.nearby if self.support.carries((t.members or [t])[0]) and not t.part]
            beside = [thing for thing in beside if thing not in stacked]
            if beside and contact.level in ("main", "shelf") and contact.shelf is None:  # On its neighbour's shelf.
                level = min(self.support.levels, key=lambda level: abs(level.offset - beside[0].bottom), default=None)
                if level is not None and abs(level.offset - beside[0].bottom) < 0.04:
                    return [Patch(self.layout, self.support, level)]
            return patches_on(self.layout, self.support, contact)
        if self.mount == "wall":
            walls = self.walls_named(self.contact.anchor if self.contact else Reference("the wall", ("wall",)))
            return [patch for stretch in self._roomiest(walls) for patch in self._both_sides(stretch)]
        if self.mount == "ceiling":
            ceilings = [(t, level) for t, level in self.layout.ceilings if 0 < -level.offset - self.floor < 8]
            if not ceilings:
                raise InputError('Nothing in the scene is a ceiling. If a node is one, label it "ceiling".')
            return [CeilingPatch(self.layout, thing, level) for thing, level in ceilings]
        floors = [(thing, level) for thing, level in self.layout.floors if abs(level.offset - self.floor) < 0.1]
        if not floors:
            raise InputError('Nothing in the scene is a floor. If a node is one, label it "floor".')
        thing, level = max(floors, key=lambda floor: floor[1].faces.areas.sum())
        return [FloorPatch(self.layout, thing, level, region=self._region(), room_yaw=self.yaw)]

    def _region(self) -> FloatArray:
        around = self.support or next(iter(self.nearby), None)
        stated = max((constraint.distance or 0 for constraint in self.constraints), default=0)
        reach = _SEARCH_METRES if around is None else around.length / 2 + self.body.length + 2.5
        if self.viewpoint.eye is None and not self.bound and not any(c.anchor for c in self.constraints[1:]):
            reach *= 3
        return (self.focus + np.array([[-1], [1]]) * (reach + stated)).clip(*self.layout.scene.extent[:, PLAN])

    def _roomiest(self, walls: Walls) -> list[Stretch]:
        wide = [s for s in walls.stretches if np.linalg.norm(s.ends[1] - s.ends[0]) > 0.7 * self.body.size[0]]
        return [wide[index] for index in np.argsort(Walls(wide).distances(self.focus))[:24]]

    def _both_sides(self, stretch: Stretch) -> list[Patch]:
        """Winding says nothing reliable about which side of a wall is the room, so the focus and the speaker do."""
        sides = [stretch.surface, stretch.surface.flipped()]
        points = [self.focus] if self.viewpoint.eye is None or self.nearby else [self.viewpoint.eye, self.focus]
        if self.support is None and (self.bound or self.viewpoint.eye is not None):
            sides = [side for side in sides if any(p @ side.normal[PLAN] > side.offset - 0.03 for p in points)]
        return [WallPatch(self.layout, stretch.thing, side) for side in sides]


def _is_on(thing: SceneObject, stretch: Stretch) -> bool:
    """Whether it is set in or stands along that wall, or along the same line of wall."""
    normal = stretch.surface.normal[PLAN]
    off = abs(thing.centre @ normal - stretch.surface.offset) - thing.reach(normal)
    return bool(off < 0.25 and thing.reach(normal) < 1.3 * thing.reach(right_of(normal)))
