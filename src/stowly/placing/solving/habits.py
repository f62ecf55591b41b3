"""What people do when the sentence leaves it open. Each habit is weak enough to give way to any word."""

from collections.abc import Iterator

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import Task
from stowly.placing.grounding.viewpoint import HALF_VIEW
from stowly.placing.outline import Constraint, Side
from stowly.placing.relations.gaps import EYE_LEVEL, sits_at, wall_gaps
from stowly.placing.relations.headings import facing_thing
from stowly.placing.relations.regions import middle_of
from stowly.placing.scene.copies import pose_of
from stowly.placing.scene.plan_view import PLAN, angle_between, heading, quarter_turns, snapped
from stowly.placing.scene.poses import Measure, Poses, Scores, Term, everywhere, excess, length
from stowly.placing.vocabulary import HUNG_AT
from stowly.scenes.scene import bounds_of

_TURNING_KINDS = {"facing", "facing_away", "diagonal", "opposite"}


def habits(task: Task, hints: FloatArray) -> Iterator[Term]:
    kinds = {constraint.kind for constraint in task.constraints}
    if task.support is not None and task.mount != "wall":
        yield Term(_central(task, 0.08 if task.nearby else 0.15))
    else:
        yield Term(_in_the_same_room(task))
    if task.support is not None and task.support.is_in("with_backrests") and _stands_on_edge(task):
        back = -task.viewpoint.front(task.support)
        yield Term(lambda poses: (0.0, -0.4 * (poses.plan - task.focus) @ back))
    if task.mount == "wall":
        yield Term(_well_hung(task, 0.1 if kinds & {"above", "under", "height"} else 0.25))
    elif not any(
        c.kind in _TURNING_KINDS and not (_only_outwards(task, c) and _flanks(task)) for c in task.constraints
    ):
        yield _turned_sensibly(task)
    if task.mount == "floor" and task.support is None and not task.is_in("free_standing"):
        fixed = [thing for thing in task.nearby if task.layout.backs_onto_wall(thing)]
        ahead = any(c.kind in ("tucked", "diagonal") or c.sides[:1] == ("front",) for c in task.constraints)
        if (fixed or not task.nearby) and not ahead:
            yield Term(lambda poses: (0.0, 0.45 * excess(wall_gaps(task.walls, poses)[0]).clip(0, 0.8)))
    if len(hints):
        yield _like_its_copies(task, hints)


def _only_outwards(task: Task, constraint: Constraint) -> bool:
    is_aimed = constraint.sides or task.thing(constraint.anchor) or role_of(constraint.anchor) not in ("", "room")
    return constraint.kind == "facing" and not is_aimed


def _flanks(task: Task) -> bool:
    """Whether it stands beside something that backs onto a wall, and so should face as that does."""
    beside = (task.thing(c.anchor) for c in task.constraints if c.kind == "side" and {"left", "right"} & set(c.sides))
    return task.mount == "floor" and any(thing and task.layout.backs_onto_wall(thing) for thing in beside)


def _stands_on_edge(task: Task) -> bool:
    """As a cushion does, which then needs a backrest."""
    return task.body.height > 0.6 * task.body.length and (task.is_in("leaning") or not task.kind)


def _central(task: Task, weight: float) -> Measure:
    support = task.support
    assert support is not None
    middles = np.array([middle_of(member) for member in support.members or [support]])[:, None]

    def measure(poses: Poses) -> Scores:
        if support.footprint is not support.hull and not support.members:
            return 0.0, weight * (0.3 * length(poses.plan - middles[0]) - 2 * length(poses.to_rim(support)))
        if len(middles) == 1 and task.mount == "surface":  # A seat's middle is not the chair's.
            flat = poses.surface.flat_triangles.reshape(-1, 2) @ support.axes.T
            return 0.0, weight * abs(poses.plan @ support.axes.T - bounds_of(flat).mean(0)).sum(1)
        return 0.0, weight * abs((poses.plan - middles) @ support.axes.T).sum(2).min(0)

    return measure


def _in_the_same_room(task: Task) -> Measure:
    eye = task.viewpoint.eye
    watching = eye is not None and not task.walls.separate(eye, task.focus)[0]

    def measure(poses: Poses) -> Scores:
        # A window's centre lies in its wall, so the test starts from the speaker when they are in the room.
        hidden = task.walls.separate(task.focus, poses.plan) * 1.0
        cost = 0.02 * length(poses.plan - task.focus) * (not task.nearby)
        if eye is None or not watching:
            return 0.0, cost + 0.8 * hidden
        unseen = task.walls.separate(eye, poses.plan) * 1.0
        aside = angle_between(poses.plan - eye, task.viewpoint.forward)
        behind_walls = 0.8 * hidden * unseen + 0.15 * unseen
        return 0.0, cost + behind_walls + 0.4 * excess(aside - HALF_VIEW).clip(0, 1) + 0.03 * aside

    return measure


def _well_hung(task: Task, weight: float) -> Measure:
    heights = [copy.middle - task.layout.floor_height(copy.bottom) for copy in task.copies]
    usual = HUNG_AT.get(task.kind, EYE_LEVEL)
    usual = float(np.median(heights)) if heights and min(heights) > 0.25 + task.body.height / 2 else usual

    def measure(poses: Poses) -> Scores:
        middle = poses.surface.flat_bounds[:, 0].mean()
        off_middle = np.minimum(abs(poses.position @ poses.surface.axes[0] - middle), 2)
        return 0.0, weight * abs(poses.middle - task.floor - usual) + 0.06 * off_middle

    return measure


def _turned_sensibly(task: Task) -> Term:
    if table := next((t for t in map(task.viewpoint.frame_of, task.nearby) if sits_at(task, t)), None):
        return facing_thing(task, table, Constraint("facing"))
    guide = task.support or next(iter(task.nearby), None)
    front = snapped(task.viewpoint.towards(task.focus), task.yaw) if guide is None else task.viewpoint.front(guide)
    if neighbour := next((thing for thing in task.nearby if thing in task.copies), None):
        front = heading(pose_of(task.layout, task.body, neighbour)[3])
    elif task.mount == "floor" and task.is_in("sat_on") and guide is not None and not guide.is_in("with_sills"):
        front = -front if any(c.sides[:1] == ("front",) for c in task.constraints) else front
    lengthwise = guide is not None and guide.reach(guide.axes[0]) > 1.3 * guide.reach(guide.axes[1])
    long_side: Side = "right" if task.body.size[0] >= task.body.size[2] else "front"
    weight = 0.3 if _flanks(task) and not task.is_in("seats") else 0.04
    oblong = 1 - task.body.size[PLAN].min() / task.body.length

    def measure(poses: Poses) -> Scores:
        cost = weight * (1 - poses.front @ front)
        if lengthwise and guide is not None:
            cost += 0.2 * oblong * (1 - abs(poses.facing(long_side) @ guide.axes[0]))
        return 0.0, cost

    return Term(measure, yaws=everywhere(quarter_turns(float(np.arctan2(*front)))))


def _like_its_copies(task: Task, hints: FloatArray) -> Term:
    radius = float(np.clip(0.6 * task.body.length, 0.08, 0.35))

    def measure(poses: Poses) -> Scores:
        away = np.linalg.norm(poses.position[:, None] - hints[:, :3], axis=2)
        pull = excess(1 - away / radius) * (0.8 + 0.2 * np.cos(poses.yaw[:, None] - hints[:, 3]))
        return 0.0, -0.35 * pull.max(1) - 0.05 * np.minimum(pull.sum(1), 3)

    return Term(measure, yaws=lambda plan: hints[length(plan[:, None] - hints[:, PLAN]).argmin(1), 3:])
