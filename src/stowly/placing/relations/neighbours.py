"""Where the object is with respect to another thing."""

from dataclasses import replace

import numpy as np

from stowly.placing.errors import Contradiction
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint, Side
from stowly.placing.relations.arrangements import tucked
from stowly.placing.relations.gaps import (
    TOUCHING,
    USUAL_GAP,
    anchor_of,
    by_floor_or_ceiling,
    gap_scores,
    gap_to,
    level_with,
    sits_at,
    table_under,
    wall_gaps,
    widest_gap,
)
from stowly.placing.scene.plan_view import right_of
from stowly.placing.scene.poses import Poses, Scores, Term, dot, excess
from stowly.placing.vocabulary import describe
from stowly.scenes.transforms import unit

_FARTHEST_BY, _FARTHEST_NEXT_TO = 1.5, 0.3  # How far off the support itself may be.


def close_to(task: Task, constraint: Constraint) -> Term:
    role = role_of(constraint.anchor)
    if role == "wall":
        walls = task.walls_named(constraint.anchor)
        return Term(lambda p: gap_scores(constraint, wall_gaps(walls, p).min(0), 0.05, 0.7))
    if role in ("floor", "ceiling"):
        return by_floor_or_ceiling(task, constraint)
    thing = anchor_of(task, constraint)
    if thing is task.support:
        return _by_its_own_support(task, constraint)
    if (sits_at(task, thing) or table_under(task, thing)) and constraint.distance is None and not constraint.loose:
        return tucked(task, replace(constraint, loose=True))
    front = task.layout.front(task.viewpoint.frame_of(thing))
    around = constraint.loose or thing.is_in("openings", "in_walls")
    widest = widest_gap(task, thing, _FARTHEST_BY if around else _FARTHEST_NEXT_TO)
    if constraint.spot == "side":  # "On the side nearer the window" holds however far off the window is.
        widest = np.inf

    def measure(poses: Poses) -> Scores:
        residual, cost = gap_scores(constraint, gap_to(task, poses, thing), USUAL_GAP[task.mount], widest)
        offset = poses.plan - thing.centre
        abreast = abs(offset @ thing.axes.T).min(1) if front is None or around else abs(offset @ front)
        beneath = poses.over(thing) & (task.mount != "wall")
        return residual, cost + (0.1 if around else 0.3) * abreast + 0.3 * beneath + level_with(task, poses, thing)

    return Term(measure)


def _by_its_own_support(task: Task, constraint: Constraint) -> Term:
    """ "At the table" holds on the table. But "on the table, next to the lamp" speaks of two things."""
    said = {describe(c.anchor.words).head for c in (constraint, task.contact) if c and c.anchor}
    if len(said) > 1 and not constraint.vague:
        raise Contradiction(f'It cannot be both on {anchor_of(task, constraint).title} and "{constraint.words}".')
    return Term(lambda poses: (0.0, 0.0))


def not_close_to(task: Task, constraint: Constraint) -> Term:
    thing = anchor_of(task, constraint)
    widest = widest_gap(task, thing, 0)

    def measure(poses: Poses) -> Scores:
        gap = gap_to(task, poses, thing)
        return excess(widest / 2 - gap), 0.5 * excess(widest - gap)

    return Term(measure)


def far_from(task: Task, constraint: Constraint) -> Term:
    walls = task.walls_named(constraint.anchor) if role_of(constraint.anchor) == "wall" else None
    least = 0.15 if task.mount == "surface" else 0.4 if walls or constraint.loose else 1.0

    def measure(poses: Poses) -> Scores:
        gap = wall_gaps(walls, poses).min(0) if walls else gap_to(task, poses, anchor_of(task, constraint))
        if constraint.distance is not None:
            return gap_scores(constraint, gap, constraint.distance, 0)
        return excess(least - gap), -(0.05 if constraint.loose else 0.4) * np.minimum(gap, 1 if walls else 6)

    return Term(measure)


def side(task: Task, constraint: Constraint) -> Term:
    if role_of(constraint.anchor) == "wall":
        return against(task, replace(constraint, loose=True))
    thing, sides = anchor_of(task, constraint), constraint.sides or ("front",)
    seated, widest = sits_at(task, thing), widest_gap(task, thing)
    axes = {"end": 0, "side": 1 if seated and len(sides) == 1 else None}
    ways = task.viewpoint.ways(thing, sides, axes.get(constraint.spot or ""))
    if constraint.loose and task.support:  # "At the far end, past the vase" goes on along the support.
        ways = task.viewpoint.ways(task.support, sides, 0)
    if task.mount == "wall" and sides[0] not in ("left", "right"):
        widest *= 4  # The wall behind a table is wherever it is.
    ahead = sides[0] == "front" and task.mount == "floor" and not seated
    usual = -0.1 if seated else 0.35 if ahead else USUAL_GAP[task.mount]
    stays_abreast = task.mount != "wall" or sides[0] in ("back", "front")
    # Along a table's side there is room for several chairs, so the middle is only a slight preference.
    pull = 0.0 if len(ways) > 1 else 0.15 if seated and constraint.spot == "side" else 0.45

    def measure(poses: Poses) -> Scores:
        residual, cost, offset = np.zeros(len(poses)), np.zeros(len(poses)), poses.plan - thing.centre
        for way in ways:
            beyond, across = offset @ way - thing.reach(way), abs(offset @ right_of(way))
            gap = beyond - poses.reach(way)
            too_far, fit = gap_scores(constraint, gap, usual, widest * (2.5 if ahead else 1.3))
            aside = across - thing.reach(right_of(way)) - poses.reach(right_of(way)) - excess(beyond) * 0.5
            short = -beyond - (poses.reach(way) if seated or len(ways) > 1 else 0)
            residual += too_far + excess(short) + excess(aside - (widest if len(ways) > 1 else 0.1)) * stays_abreast
            cost += fit + pull * across
        for way in filter(np.any, (task.viewpoint.on_screen(thing, side) for side in sides)):
            residual += excess(-offset @ way)
        return residual, cost + level_with(task, poses, thing)

    return Term(measure)


def against(task: Task, constraint: Constraint) -> Term:
    faces: list[Side] = ["back", "front", "left", "right"]
    allowed = TOUCHING + 0.4 * constraint.loose + 0.1 * (task.mount == "surface")
    if role_of(constraint.anchor) == "wall":
        walls = task.walls_named(constraint.anchor)
        # Unless a side is named, it is the back; another side will do at a price.
        prices = np.array([0, 0.6, 0.35, 0.35] if constraint.face is None else [np.inf] * 4)
        prices[faces.index(constraint.face or "back")] = 0
        if constraint.face in ("left", "right"):
            prices[2:] = 0

        def to_wall(poses: Poses) -> Scores:
            gaps = excess(wall_gaps(walls, poses))
            cheapest = (gaps + prices[:, None]).min(0)
            return excess(gaps[np.isfinite(prices)].min(0) - allowed), 1.2 * np.minimum(cheapest, 3)

        return Term(to_wall)
    thing = anchor_of(task, constraint)

    def measure(poses: Poses) -> Scores:
        gap = gap_to(task, poses, thing) if task.mount != "wall" else poses.gap(thing)
        turned = 1 - dot(poses.facing(constraint.face or "back"), unit(poses.to_rim(thing)))
        abreast = abs((poses.plan - thing.centre) @ thing.axes.T).min(1)
        wrong_side = excess(turned - 0.5) * (constraint.face is not None)
        return excess(gap - allowed) + wrong_side, 1.2 * gap + 0.05 * turned + 0.15 * abreast

    return Term(measure)
