"""Which way the object is turned. Residuals are in radians, and are reported in degrees."""

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint
from stowly.placing.relations.gaps import anchor_of
from stowly.placing.scene.copies import pose_of
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import angle_between, heading, in_space, quarter_turns, yaw_of
from stowly.placing.scene.poses import Poses, Scores, Term, dot, everywhere, excess, length
from stowly.scenes.transforms import unit

_LEEWAY = np.radians(25)
_FACE_TURNS = {None: 0.0, "front": 0.0, "back": np.pi, "left": np.pi / 2, "right": -np.pi / 2}


def facing(task: Task, constraint: Constraint) -> Term:
    sign, role = -1 if constraint.kind == "facing_away" else 1, role_of(constraint.anchor)
    if thing := task.thing(constraint.anchor):
        return facing_thing(task, thing, constraint)
    if role == "wall":
        walls = task.walls_named(constraint.anchor)

        def to_wall(poses: Poses) -> Scores:
            way = sign * poses.facing(constraint.face)
            ahead, behind = walls.reach(poses.plan, way), walls.reach(poses.plan, -way)
            return np.where(ahead >= behind, np.pi / 2, 0.0), 0.3 * np.minimum(ahead - poses.reach(way), 3)

        return Term(to_wall, "degrees")
    if not constraint.sides:
        return Term(lambda poses: _outwards(task, poses, sign * poses.facing(constraint.face)), "degrees")
    side = constraint.sides[0]

    def wanted(plan: FloatArray) -> FloatArray:
        if side == "near" and task.viewpoint.eye is not None:
            return sign * unit(task.viewpoint.eye - plan)
        return np.tile(sign * task.viewpoint.direction(task.support, side), (len(plan), 1))

    def measure(poses: Poses) -> Scores:
        angle = angle_between(poses.facing(constraint.face), wanted(poses.plan))
        return excess(angle - (_LEEWAY if task.mount != "wall" else np.pi / 2)), 0.5 * angle

    return Term(measure, "degrees", yaws=lambda plan: (yaw_of(wanted(plan)) + _FACE_TURNS[constraint.face])[:, None])


def facing_thing(task: Task, thing: SceneObject, constraint: Constraint) -> Term:
    sign = -1 if constraint.kind == "facing_away" else 1
    has_edges = task.mount == "floor" and not thing.members

    def measure(poses: Poses) -> Scores:
        way, to_centre = sign * poses.facing(constraint.face), thing.centre - poses.plan
        # A chair at a long table faces the edge before it; from across the room one faces the middle.
        to_rim = poses.to_rim(thing)
        to_rim = np.where(poses.over(thing)[:, None], -to_rim, to_rim)
        close = (length(to_rim) < 0.8 * thing.reach(thing.axes[0]) + 0.2) & has_edges
        angle = angle_between(way, np.where(close[:, None], to_rim, to_centre))
        spread = np.arctan2(thing.length / 2, length(to_centre)) * ~close
        askew = abs(np.sin(2 * (poses.yaw - thing.yaw))) * abs(np.sin(2 * (poses.yaw - task.yaw)))
        leeway = _LEEWAY * (2 if task.mount == "wall" else 1)
        return excess(angle - spread - leeway), (1.2 if task.mount == "wall" else 0.4) * angle + 0.12 * np.sqrt(askew)

    def yaws(plan: FloatArray) -> FloatArray:
        straight = yaw_of(sign * (thing.centre - plan)) + _FACE_TURNS[constraint.face]
        return np.column_stack([straight, np.tile(quarter_turns(thing.yaw), (len(plan), 1))])

    return Term(measure, "degrees", yaws=yaws)


def _outwards(task: Task, poses: Poses, way: FloatArray) -> Scores:
    """Into the room: not at a wall, nor at the back of the shelf that it stands on."""
    ahead, behind = task.walls.reach(poses.plan, way), task.walls.reach(poses.plan, -way)
    blocked = (ahead < np.minimum(behind, 1.2)) * 1.0
    if task.mount == "surface":  # The walls say which way it looks, but not where on its support it stands.
        ahead, behind = task.walls.reach(task.focus, way), task.walls.reach(task.focus, -way)
    cost = (
        0.25 * np.minimum(behind, 1.5) - 0.04 * np.minimum(ahead, 4) - 0.06 * way @ task.viewpoint.towards(task.focus)
    )
    if task.support is not None and task.mount == "surface":
        eyes = in_space(poses.plan, poses.middle)
        front = task.layout.front(task.support)
        if task.support.is_in("with_sills"):  # A sill may lie behind the plane of its wall.
            blocked = (way @ task.viewpoint.front(task.support) < 0.3) * 1.0
        blocked = np.maximum(blocked, task.support.rays.cast(eyes, in_space(way)).distance < 0.6)
        if front is not None and task.support.footprint is task.support.hull:
            cost -= 0.2 * way @ front
    return blocked * np.pi / 2, cost


def parallel(task: Task, constraint: Constraint) -> Term:
    """Long side to long side, or across it; if `tight`, front the same way as front."""
    if constraint.tight and (thing := task.thing(constraint.anchor)):
        yaw = pose_of(task.layout, task.body, thing)[3] if thing in task.copies else yaw_of(task.viewpoint.front(thing))
        turns = everywhere(np.array([yaw]))
        return Term(lambda poses: (angle := angle_between(poses.front, heading(yaw)), angle), "degrees", 0.1, turns)
    crosswise = (task.body.size[2] > task.body.size[0]) != (constraint.kind == "perpendicular")
    walls = task.walls_named(constraint.anchor) if role_of(constraint.anchor) == "wall" else None
    if walls is None:
        unsaid = constraint.anchor is None and task.support is None and task.nearby
        axis = (task.nearby[0] if unsaid else anchor_of(task, constraint)).axes[0]
    else:
        ends = walls.stretches[int(walls.distances(task.focus).argmin())].ends
        axis = unit(ends[1] - ends[0])

    def measure(poses: Poses) -> Scores:
        angle = np.arccos(abs(dot(poses.front if crosswise else poses.right, axis)).clip(0, 1))
        return angle, angle

    return Term(measure, "degrees", 0.05, everywhere(quarter_turns(float(yaw_of(axis)))))


def diagonal(task: Task, constraint: Constraint) -> Term:
    square = task.support.yaw if task.support else task.yaw

    def measure(poses: Poses) -> Scores:
        off = abs((poses.yaw - square) % (np.pi / 2) - np.pi / 4)
        blocked, inwards = _outwards(task, poses, poses.front)
        return excess(off - np.radians(20)), 0.6 * off + 0.3 * blocked + 0.5 * inwards

    return Term(measure, "degrees", yaws=everywhere(quarter_turns(square + np.pi / 4)))
