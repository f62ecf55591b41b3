"""How wide the gaps are that words such as "next to" and "just" suggest and allow."""

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.poses import Poses, Scores, Term, excess
from stowly.placing.scene.walls import Walls

EYE_LEVEL = 1.55
# By what holds the object: the gap that "next to" suggests, and the widest that it allows.
USUAL_GAP = {"surface": 0.05, "floor": 0.1, "wall": 0.15, "ceiling": 0.3}
_WIDEST_GAP = {"surface": 0.45, "floor": 1.0, "wall": 1.0, "ceiling": 1.5}
_SAME_LEVEL = {"surface": 0.45, "floor": 0.9, "wall": 0.0, "ceiling": 1.5}  # Height that a gap does not count.
TOUCHING = 0.15  # Skirting boards and cornices keep furniture about this far from a wall at most.


def anchor_of(task: Task, constraint: Constraint) -> SceneObject:
    if thing := task.thing(constraint.anchor) or (task.support if constraint.anchor is None else None):
        return thing
    raise InputError(f'"{constraint.words}" needs a piece of furniture or an object to go by.')


def sits_at(task: Task, thing: SceneObject) -> bool:
    """Whether the object is a seat, and the thing one that people sit at."""
    return task.mount == "floor" and task.is_in("seats") and thing.is_in("tables")


def table_under(task: Task, thing: SceneObject) -> SceneObject | None:
    """A chair at a place mat or a laptop is at the table that holds it."""
    table = task.viewpoint.frame_of(thing)
    return table if table is not thing and sits_at(task, table) else None


def stated_gap(constraint: Constraint, gap: FloatArray) -> Scores:
    miss = gap - (constraint.distance or 0)
    if constraint.bound == "most":
        return excess(miss), 0.3 * abs(gap - min(0.1, (constraint.distance or 0) / 2))
    if constraint.bound == "least":
        return excess(-miss), 0.3 * abs(miss)
    return excess(abs(miss) - 0.3 * constraint.loose * (constraint.distance or 0)), 1.5 * abs(miss)


def gap_scores(constraint: Constraint, gap: FloatArray, usual: float, widest: float) -> Scores:
    if constraint.distance is not None:
        return stated_gap(constraint, gap)
    if constraint.tight and usual > 0:
        return excess(gap - widest / 2), abs(gap - 0.015)
    stretch, weight = (1.5, 0.35) if constraint.loose else (1, 0.55)
    return excess(gap - widest * stretch), weight * abs(gap - usual)


def widest_gap(task: Task, thing: SceneObject, stretch: float = np.inf) -> float:
    """On a table some way from the window, "by the window" is the table's near part, if within `stretch` of it."""
    return _WIDEST_GAP[task.mount] + min(task.support.hull.distance(thing.hull) if task.support else 0, stretch)


def gap_to(task: Task, poses: Poses, thing: SceneObject) -> FloatArray:
    """A chair is next to a picture that hangs well over its back, but not next to a lamp on the ceiling."""
    return np.hypot(poses.gap(thing), excess(poses.height_gap(thing) - _SAME_LEVEL[task.mount]))


def level_with(task: Task, poses: Poses, thing: SceneObject) -> FloatArray | float:
    """Things side by side on a wall share their middle height."""
    hung = task.mount == "wall" and thing.bottom > task.floor + 0.5
    is_stacked = any(set(thing.nodes) & set(other.nodes) for other in task.things("above", "under"))
    hung &= not is_stacked and not any(c.kind == "height" for c in task.constraints)
    return 0.6 * abs(poses.middle - thing.middle) if hung else 0.0


def wall_gaps(walls: Walls, poses: Poses) -> FloatArray:
    """(4, n): from the object's back, front, left and right to the first wall that way."""
    ways = (poses.facing(face) for face in ("back", "front", "left", "right"))
    return np.array([walls.reach(poses.plan, way) - poses.reach(way) for way in ways])


def by_floor_or_ceiling(task: Task, constraint: Constraint) -> Term:
    lid = min((-level.offset for _, level in task.layout.ceilings if -level.offset > task.floor), default=None)
    lid = max((stretch.top for stretch in task.walls.stretches), default=task.floor + 2.5) if lid is None else lid
    if role_of(constraint.anchor) == "floor":
        return Term(lambda poses: gap_scores(constraint, poses.bottom - task.floor, 0.2, 0.5))
    return Term(lambda poses: gap_scores(constraint, lid - poses.top, 0.2, 0.5))
