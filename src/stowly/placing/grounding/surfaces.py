"""The patches on which to search, once it is known what holds the object."""

from dataclasses import replace

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.grounding.shelves import is_one_board, patches_on
from stowly.placing.grounding.task import SEARCH_METRES, Task
from stowly.placing.outline import Constraint, Reference
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.patches import CeilingPatch, FloorPatch, Patch, WallPatch
from stowly.placing.scene.plan_view import PLAN
from stowly.placing.scene.walls import Stretch, Walls
from stowly.placing.vocabulary import LEVEL_OF

_MOST_WALLS = 24


def patches_for(task: Task) -> list[Patch]:
    if task.mount == "surface" and task.support is not None:
        return _on_support(task, task.support)
    if task.mount == "wall":
        return _on_walls(task)
    return _on_ceilings(task) if task.mount == "ceiling" else [_on_floor(task)]


def _on_support(task: Task, support: SceneObject) -> list[Patch]:
    contact = task.contact or Constraint("contact")
    if contact.anchor and contact.anchor.picks and is_one_board(support):
        contact = replace(contact, level="main", shelf=None)  # Separate boards, of which one is chosen.
    called = (word for reference, thing in task.bound.items() if thing is support for word in reference.words)
    if part := next(filter(None, map(LEVEL_OF.get, called)), None):
        contact = replace(contact, level=part) if contact.level == "main" else contact
    stacked, neighbours = task.things("above", "under"), [*task.nearby, *task.things("aligned")]
    beside = [t for t in neighbours if support.carries((t.members or [t])[0]) and not t.part and t not in stacked]
    if beside and contact.level in ("main", "shelf") and contact.shelf is None:  # On its neighbour's shelf.
        level = min(support.levels, key=lambda level: abs(level.offset - beside[0].bottom), default=None)
        if level is not None and abs(level.offset - beside[0].bottom) < 0.04:
            return [Patch(task.layout, support, level)]
    return patches_on(task.layout, support, contact)


def _on_walls(task: Task) -> list[Patch]:
    walls = task.walls_named(task.contact.anchor if task.contact else Reference("the wall", ("wall",)))
    wide = [s for s in walls.stretches if np.linalg.norm(s.ends[1] - s.ends[0]) > 0.7 * task.body.size[0]]
    nearest = np.argsort(Walls(wide).distances(task.focus))[:_MOST_WALLS]
    return [patch for index in nearest for patch in _room_sides(task, wide[index])]


def _room_sides(task: Task, stretch: Stretch) -> list[Patch]:
    """Winding says nothing reliable about which side of a wall is the room, so the focus and the speaker do."""
    sides, eye = [stretch.surface, stretch.surface.flipped()], task.viewpoint.eye
    points = [task.focus] if eye is None or task.nearby else [eye, task.focus]
    if task.support is None and (task.bound or eye is not None):
        sides = [side for side in sides if any(point @ side.normal[PLAN] > side.offset - 0.03 for point in points)]
    return [WallPatch(task.layout, stretch.thing, side) for side in sides]


def _on_ceilings(task: Task) -> list[Patch]:
    ceilings = [(thing, level) for thing, level in task.layout.ceilings if 0 < -level.offset - task.floor < 8]
    if not ceilings:
        raise InputError('Nothing in the scene is a ceiling. If a node is one, label it "ceiling".')
    return [CeilingPatch(task.layout, thing, level) for thing, level in ceilings]


def _on_floor(task: Task) -> Patch:
    floors = [(thing, level) for thing, level in task.layout.floors if abs(level.offset - task.floor) < 0.1]
    if not floors:
        raise InputError('Nothing in the scene is a floor. If a node is one, label it "floor".')
    thing, level = max(floors, key=lambda floor: floor[1].faces.areas.sum())
    around = task.support or next(iter(task.nearby), None)
    reach = SEARCH_METRES if around is None else around.length / 2 + task.body.length + 2.5
    if task.viewpoint.eye is None and not task.bound and not any(c.anchor for c in task.constraints[1:]):
        reach *= 3
    reach += max((constraint.distance or 0 for constraint in task.constraints), default=0)
    region = (task.focus + np.array([[-reach], [reach]])).clip(*task.layout.scene.extent[:, PLAN])
    return FloorPatch(task.layout, thing, level, region=region, room_yaw=task.yaw)
