"""The object as one of a set: between, in line, opposite, drawn up, or in the place left free."""

import numpy as np

from stowly.core.errors import InputError
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint
from stowly.placing.relations.gaps import anchor_of, level_with, sits_at, table_under
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, right_of, snapped
from stowly.placing.scene.poses import Poses, Scores, Term, dot, excess, length
from stowly.scenes.transforms import unit


def between(task: Task, constraint: Constraint) -> Term:
    things = [thing for reference in constraint.references if (thing := task.thing(reference))]
    things = list(things[0].members) if constraint.second is None and things else things
    if not things:
        raise InputError(f'"{constraint.words}" needs at least one piece of furniture or object.')
    first = things[0]
    lower, upper = min(things, key=lambda thing: thing.top), max(things, key=lambda thing: thing.top)
    if task.mount == "wall" and lower.top < upper.bottom and lower.hull.distance(upper.hull) < 0.02:
        return _between_heights(lower, upper)
    if len(things) == 1:  # The other is a wall.
        wall = next((reference for reference in constraint.references if role_of(reference) == "wall"), None)
        gaps = task.walls_named(wall).gaps(first)
        best = np.where(gaps > task.body.size[PLAN].min(), gaps, np.inf).argmin()
        way, line, width = first.sides[best], 0.0, first.length / 2
        start, end = first.reach(way), first.reach(way) + gaps[best]
    else:
        second, line_of_centres = things[1], unit(things[1].centre - first.centre)
        square = snapped(line_of_centres, task.support.yaw if task.support else task.yaw)
        way = square if square @ line_of_centres > 0.85 else line_of_centres
        start, end = first.reach(way), (second.centre - first.centre) @ way - second.reach(-way)
        shift = float((second.centre - first.centre) @ right_of(way))
        widths = [thing.reach(right_of(way)) for thing in things[:2]]
        # The narrower of the two says more about where the line between them runs.
        line, width = shift * widths[0] / sum(widths), max(widths) + abs(shift) / 2

    def measure(poses: Poses) -> Scores:
        along, across = (poses.plan - first.centre) @ way, abs((poses.plan - first.centre) @ right_of(way) - line)
        off_middle = abs(along - (start + end) / 2)
        leeway = abs(end - start) / (8 if constraint.tight else 2)
        aside = excess(across - width - poses.reach(right_of(way)) - (1.5 if task.mount == "wall" else 0.3))
        level = sum(level_with(task, poses, thing) for thing in things) / len(things)
        pull = 1.2 if constraint.tight else 0.7
        return excess(off_middle - leeway) + aside, pull * off_middle + 0.4 * across + level

    return Term(measure)


def _between_heights(lower: SceneObject, upper: SceneObject) -> Term:
    def measure(poses: Poses) -> Scores:
        off, aside = abs(poses.middle - (lower.top + upper.bottom) / 2), poses.gap(upper)
        return excess(off - (upper.bottom - lower.top) / 2) + excess(aside - 0.3), 0.7 * off + aside

    return Term(measure)


def aligned(task: Task, constraint: Constraint) -> Term:
    thing = anchor_of(task, constraint)

    def measure(poses: Poses) -> Scores:
        offset = poses.plan - thing.centre
        off = abs(offset @ thing.axes.T).min(1)
        if task.mount == "wall":
            off = np.minimum(abs(dot(offset, poses.right)), abs(poses.middle - thing.middle))
        return excess(off - 0.15), 1.2 * off + 0.1 * length(offset) * (not task.nearby)

    return Term(measure)


def opposite(task: Task, constraint: Constraint) -> Term:
    thing = anchor_of(task, constraint)
    own = task.layout.front(thing)
    nearer = snapped(task.focus - thing.centre + 0.01 * task.viewpoint.towards(thing.centre), thing.yaw)

    def measure(poses: Poses) -> Scores:
        offset = poses.plan - thing.centre
        # A thing with no front can be faced from the farther side too.
        front, beyond = (nearer, offset @ nearer < 0) if own is None else (own, np.zeros(len(poses), bool))
        sign = np.where(beyond, -1, 1)
        ahead, across = sign * (offset @ front) - thing.reach(front) - poses.reach(front), abs(offset @ right_of(front))
        aside = excess(across - thing.length / 2 - 0.4 * excess(ahead))
        cost = 0.6 * across + 0.3 * (1 + sign * (poses.front @ front)) + 0.03 * abs(ahead - 1.5) + 0.3 * beyond
        return excess(0.3 * (task.mount != "surface") - ahead) + aside, cost

    return Term(measure)


def tucked(task: Task, constraint: Constraint) -> Term:
    """Part way under the thing; if `loose`, only drawn up to it."""
    thing = task.thing(constraint.anchor) or next(iter(sorted(task.nearby, key=lambda t: not sits_at(task, t))), None)
    if thing is None:
        raise InputError(f'"{constraint.words}" needs a table or the like. Say which one.')
    place, thing = thing, table_under(task, thing) or thing
    front = task.layout.front(thing) if not thing.is_in("used_from_all_sides") else None

    def measure(poses: Poses) -> Scores:
        inwards = poses.to_rim(thing)
        outside, depth = length(inwards) * np.where(poses.over(thing), -1, 1), poses.body.size[2]
        cost = 0.6 * abs(outside - depth * (0.35 if constraint.loose else 0.15))
        offset = poses.plan - thing.centre
        if place is not thing:
            cost += 0.6 * length(poses.plan - place.centre)
        elif front is not None and thing.footprint is thing.hull:
            cost += 0.4 * abs(offset @ right_of(front)) + 0.5 * (offset @ front < 0)
        else:
            cost += 0.1 * (abs(offset @ thing.axes.T).min(1) if thing.footprint is thing.hull else length(offset))
        return excess(outside - depth / 2 - 0.35 * constraint.loose), cost

    return Term(measure)


def vacant(task: Task, constraint: Constraint) -> Term:
    """A place that the object's copies have left free: their pattern says where, and this keeps clear of them."""
    others = np.array([copy.centre for copy in task.copies]).reshape(-1, 1, 2)

    def measure(poses: Poses) -> Scores:
        nearest = length(poses.plan - others).min(0, initial=np.inf)
        return 0.0, -0.15 * np.minimum(nearest, 1.3 * poses.body.length)

    return Term(measure)
