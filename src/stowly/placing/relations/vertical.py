"""Above and under."""

from dataclasses import replace

from stowly.core.arrays import FloatArray
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint
from stowly.placing.relations.arrangements import tucked
from stowly.placing.relations.gaps import EYE_LEVEL, anchor_of, by_floor_or_ceiling, gap_scores, sits_at
from stowly.placing.relations.neighbours import side
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, right_of
from stowly.placing.scene.poses import Poses, Scores, Term, excess, length


def _off_centre(task: Task, poses: Poses, thing: SceneObject) -> tuple[FloatArray, FloatArray]:
    """How far the object is from being straight over or under the thing, and by how much it misses it altogether."""
    offset = poses.plan - thing.centre
    if task.mount != "wall":
        return length(offset), excess(poses.gap(thing) - 0.25)
    along, out = right_of(poses.front[0]), -offset @ poses.front[0] - thing.reach(-poses.front[0])
    return abs(offset @ along) + 0.5 * excess(out), excess(abs(offset @ along) - thing.reach(along)) + excess(out - 1.5)


def _higher_or_lower(constraint: Constraint, thing: SceneObject) -> Term:
    """ "Higher than" and "lower than" compare middles, and leave the place along the wall open."""

    def measure(poses: Poses) -> Scores:
        apart = (poses.middle - thing.middle) * (1 if constraint.kind == "above" else -1)
        residual, cost = gap_scores(constraint, apart, 0.2, 2)
        return residual + excess(0.05 - apart), 3 * cost

    return Term(measure)


def above(task: Task, constraint: Constraint) -> Term:
    if role_of(constraint.anchor) == "floor":
        return by_floor_or_ceiling(task, constraint)
    thing = anchor_of(task, constraint)
    if constraint.spot == "middle":
        return _higher_or_lower(constraint, thing)
    if task.mount == "surface" and thing.size[1] < 0.06 and task.layout.holder(thing)[1] is not None:
        return side(task, replace(constraint, sides=("back",)))  # On a table, as on a page.

    def measure(poses: Poses) -> Scores:
        (off_centre, miss), rise = _off_centre(task, poses, thing), poses.bottom - thing.top
        if constraint.distance is not None:
            residual, cost = gap_scores(constraint, rise, 0.25, 0)
            return residual + miss, cost + off_centre
        hung = thing.bottom > task.floor + 0.5 and thing.size[PLAN].min() < 0.15
        usual = 0.05 if constraint.tight else 0.12 if hung else 0.22
        usual = usual if constraint.tight else max(usual, task.floor + EYE_LEVEL - poses.body.height / 2 - thing.top)
        # A mirror may stand on the mantel that it is above, and a hood hangs lower than the tap beside it.
        return excess(-rise - 0.1 * thing.size[1]) + miss, off_centre + 0.5 * abs(rise - usual) * (task.mount == "wall")

    return Term(measure)


def under(task: Task, constraint: Constraint) -> Term:
    if role_of(constraint.anchor) == "ceiling":
        return by_floor_or_ceiling(task, constraint)
    thing = anchor_of(task, constraint)
    if constraint.spot == "middle":
        return _higher_or_lower(constraint, thing)
    if sits_at(task, thing):
        return tucked(task, constraint)
    standing = thing.bottom < task.floor + 0.1 and not thing.is_in("in_walls")

    def measure(poses: Poses) -> Scores:
        (off_centre, miss), drop = _off_centre(task, poses, thing), thing.bottom - poses.top
        if standing:
            miss = length(poses.to_rim(thing)) * ~poses.over(thing)
        if task.mount != "wall":
            return excess(poses.top - thing.top) + miss, 0.8 * off_centre + 0.3 * excess(drop)
        residual, cost = gap_scores(constraint, drop, 0.12, 2)
        return excess(-drop) + residual + miss, off_centre + cost

    return Term(measure)
