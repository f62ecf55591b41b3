"""Where the object is with respect to another thing."""

from dataclasses import replace

import numpy as np

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.placing.names import role_of
from stowly.placing.outline import Constraint, Side
from stowly.placing.plan_view import PLAN, heading, quarter_turns, right_of, snapped
from stowly.placing.poses import Poses, Scores, Term, dot, excess, length
from stowly.placing.site import Site
from stowly.placing.things import Thing
from stowly.placing.vocabulary import GROUPS
from stowly.placing.walls import Walls
from stowly.scenes.transforms import unit

EYE_LEVEL = 1.55
# By what holds the object: the gap that "next to" suggests, and the widest that it allows.
_USUAL_GAP = {"surface": 0.05, "floor": 0.1, "wall": 0.15, "ceiling": 0.3}
_WIDEST_GAP = {"surface": 0.45, "floor": 1.0, "wall": 1.0, "ceiling": 1.5}
_TOUCHING = 0.15  # Skirting boards and cornices keep furniture about this far from a wall at most.


def anchor_of(site: Site, constraint: Constraint) -> Thing:
    if thing := site.thing(constraint.anchor) or (site.support if constraint.anchor is None else None):
        return thing
    raise InputError(f'"{constraint.words}" needs a piece of furniture or an object to go by.')


def sits_at(site: Site, thing: Thing) -> bool:
    """Whether the object is a seat, and the thing one that people sit at."""
    return site.mount == "floor" and site.kind in GROUPS["seats"] and thing.kind in GROUPS["tables"]


def _gap_scores(site: Site, constraint: Constraint, gap: FloatArray, usual: float, widest: float) -> Scores:
    if constraint.distance is not None:
        miss = gap - constraint.distance
        if constraint.bound == "about":
            return abs(miss), 1.5 * abs(miss)
        return (
            (excess(miss), 0.3 * abs(gap - min(usual, constraint.distance / 2)))
            if constraint.bound == "most"
            else (excess(-miss), 0.3 * abs(miss))
        )
    if constraint.tight and usual > 0:
        return excess(gap - widest / 2), abs(gap - 0.015)
    return excess(gap - widest * (1.5 if constraint.loose else 1)), (0.35 if constraint.loose else 0.55) * abs(
        gap - usual
    )


def _widest(site: Site, thing: Thing) -> float:
    """On a table that is itself some way from the window, "by the window" is the table's near part."""
    return _WIDEST_GAP[site.mount] + (site.support.gap(thing) if site.support else 0)


def _gap(site: Site, poses: Poses, thing: Thing) -> FloatArray:
    return np.hypot(poses.gap(thing), poses.height_gap(thing)) if site.mount == "wall" else poses.gap(thing)


def _level_with(site: Site, poses: Poses, thing: Thing) -> FloatArray | float:
    """Things side by side on a wall share their middle height."""
    hung = site.mount == "wall" and thing.bottom > site.floor + 0.5
    return 0.6 * abs(poses.middle - thing.bounds[:, 1].mean()) if hung else 0.0


def wall_gaps(walls: Walls, poses: Poses) -> FloatArray:
    """(4, n): from the object's back, front, left and right to the first wall that way."""
    ways = (poses.facing(face) for face in ("back", "front", "left", "right"))
    return np.array([walls.reach(poses.plan, way) - poses.reach(way) for way in ways])


def close_to(site: Site, constraint: Constraint) -> Term:
    role = role_of(constraint.anchor)
    if role == "wall":
        walls = site.walls_named(constraint.anchor)
        return Term(
            constraint.meaning(), lambda p: _gap_scores(site, constraint, wall_gaps(walls, p).min(0), 0.05, 0.7)
        )
    if role in ("floor", "ceiling"):
        return _by_floor_or_ceiling(site, constraint)
    thing = anchor_of(site, constraint)
    if sits_at(site, thing) and constraint.distance is None and not constraint.loose:
        return tucked(site, replace(constraint, loose=True))
    front, widest = site.setting.front(site.speaker.frame_of(thing)), _widest(site, thing)
    around = constraint.loose or thing.kind in ("window", "door", "curtain")

    def measure(poses: Poses) -> Scores:
        residual, cost = _gap_scores(site, constraint, _gap(site, poses, thing), _USUAL_GAP[site.mount], widest)
        offset = poses.plan - thing.centre
        abreast = abs(offset @ thing.axes.T).min(1) if front is None or around else abs(offset @ front)
        beneath = poses.over(thing) & (site.mount != "wall") & (thing is not site.support)
        return residual, cost + (0.1 if around else 0.3) * abreast + 0.3 * beneath + _level_with(site, poses, thing)

    return Term(constraint.meaning(), measure)


def _by_floor_or_ceiling(site: Site, constraint: Constraint) -> Term:
    lid = min((-level.offset for _, level in site.setting.ceilings if -level.offset > site.floor), default=None)
    lid = max((stretch.top for stretch in site.walls.stretches), default=site.floor + 2.5) if lid is None else lid
    by_floor = role_of(constraint.anchor) == "floor"
    return Term(
        constraint.meaning(),
        lambda poses: _gap_scores(
            site, constraint, poses.bottom - site.floor if by_floor else lid - poses.top, 0.2, 0.5
        ),
    )


def far_from(site: Site, constraint: Constraint) -> Term:
    walls = site.walls_named(constraint.anchor) if role_of(constraint.anchor) == "wall" else None
    least = 0.15 if site.mount == "surface" else 0.4 if walls or constraint.loose else 1.0

    def measure(poses: Poses) -> Scores:
        gap = wall_gaps(walls, poses).min(0) if walls else _gap(site, poses, anchor_of(site, constraint))
        if constraint.distance is not None:
            return _gap_scores(site, constraint, gap, constraint.distance, 0)
        return excess(least - gap), -(0.05 if constraint.loose else 0.4) * np.minimum(gap, 1 if walls else 6)

    return Term(constraint.meaning(), measure)


def side(site: Site, constraint: Constraint) -> Term:
    if role_of(constraint.anchor) == "wall":
        return against(site, replace(constraint, loose=True))
    thing, sides = anchor_of(site, constraint), constraint.sides or ("front",)
    depth = bool({"near", "far"} & set(sides))
    pointing = site.speaker.along if constraint.spot == "end" else site.speaker.direction
    ways = [pointing(thing, side, depth) for side in sides]
    seated, widest = sits_at(site, thing), _widest(site, thing)
    ahead = sides[0] == "front" and site.mount == "floor" and not seated
    usual = -0.1 if seated else 0.35 if ahead else _USUAL_GAP[site.mount]
    # Along a table's side there is room for several chairs, so the middle is only a slight preference.
    pull = 0.0 if len(ways) > 1 else 0.15 if seated and constraint.spot == "side" else 0.45

    def measure(poses: Poses) -> Scores:
        residual, cost, offset = np.zeros(len(poses)), np.zeros(len(poses)), poses.plan - thing.centre
        for way in ways:
            beyond, across = offset @ way - thing.reach(way), abs(offset @ right_of(way))
            gap = beyond - poses.reach(way)
            too_far, fit = _gap_scores(site, constraint, gap, usual, widest * (2.5 if ahead else 1.3))
            aside = across - thing.reach(right_of(way)) - poses.reach(right_of(way)) - excess(beyond) * 0.5
            short = -beyond - (poses.reach(way) if seated or len(ways) > 1 else 0)
            residual += (
                too_far
                + excess(short)
                + excess(aside - (widest if len(ways) > 1 else 0.1))
                * (site.mount != "wall" or sides[0] in ("back", "front"))
            )
            cost += fit + pull * across
        return residual, cost + _level_with(site, poses, thing)

    return Term(constraint.meaning(), measure)


def between(site: Site, constraint: Constraint) -> Term:
    things = [thing for reference in constraint.references if (thing := site.thing(reference))]
    things = list(things[0].members) if constraint.second is None and things else things
    if not things:
        raise InputError(f'"{constraint.words}" needs at least one piece of furniture or object.')
    first = things[0]
    if len(things) == 1:  # The other is a wall.
        wall = next((reference for reference in constraint.references if role_of(reference) == "wall"), None)
        ways = heading(quarter_turns(first.yaw))
        gaps = site.walls_named(wall).reach(first.centre, ways) - [first.reach(way) for way in ways]
        best = np.where(gaps > site.body.size[PLAN].min(), gaps, np.inf).argmin()
        way, start, end, line, width = (
            ways[best],
            first.reach(ways[best]),
            first.reach(ways[best]) + gaps[best],
            0.0,
            first.length / 2,
        )
    else:
        second, line_of_centres = things[1], unit(things[1].centre - first.centre)
        square = snapped(line_of_centres, site.support.yaw if site.support else site.yaw)
        way = square if square @ line_of_centres > 0.85 else line_of_centres
        start, end = first.reach(way), (second.centre - first.centre) @ way - second.reach(-way)
        shift, widths = (second.centre - first.centre) @ right_of(way), [t.reach(right_of(way)) for t in things[:2]]
        # The narrower of the two says more about where the line between them runs.
        line, width = shift * widths[0] / sum(widths), max(widths) + abs(shift) / 2

    def measure(poses: Poses) -> Scores:
        along, across = (poses.plan - first.centre) @ way, abs((poses.plan - first.centre) @ right_of(way) - line)
        off_middle = abs(along - (start + end) / 2)
        leeway = abs(end - start) / (8 if constraint.tight else 2)
        aside = excess(across - width - poses.reach(right_of(way)) - 0.3)
        level = sum(_level_with(site, poses, thing) for thing in things) / len(things)
        return excess(off_middle - leeway) + aside, (
            1.2 if constraint.tight else 0.7
        ) * off_middle + 0.4 * across + level

    return Term(constraint.meaning(), measure)


def _off_centre(site: Site, poses: Poses, thing: Thing) -> tuple[FloatArray, FloatArray]:
    """How far the object is from being straight over or under the thing, and by how much it misses it altogether."""
    offset = poses.plan - thing.centre
    if site.mount != "wall":
        return length(offset), excess(poses.gap(thing) - 0.25)
    along, out = right_of(poses.front[0]), -offset @ poses.front[0] - thing.reach(-poses.front[0])
    return abs(offset @ along) + 0.5 * excess(out), excess(abs(offset @ along) - thing.reach(along)) + excess(out - 1.5)


def above(site: Site, constraint: Constraint) -> Term:
    if role_of(constraint.anchor) == "floor":
        return _by_floor_or_ceiling(site, constraint)
    thing = anchor_of(site, constraint)

    def measure(poses: Poses) -> Scores:
        (off_centre, miss), rise = _off_centre(site, poses, thing), poses.bottom - thing.top
        if constraint.distance is not None:
            residual, cost = _gap_scores(site, constraint, rise, 0.25, 0)
            return residual + miss, cost + off_centre
        hung = thing.bottom > site.floor + 0.5 and thing.size[PLAN].min() < 0.15
        usual = 0.08 if constraint.tight else 0.12 if hung else 0.22
        usual = usual if constraint.tight else max(usual, site.floor + EYE_LEVEL - poses.body.height / 2 - thing.top)
        # A mirror may stand on the mantel that it is above, and a hood hangs lower than the tap beside it.
        return excess(-rise - 0.1 * thing.size[1]) + miss, off_centre + 0.5 * abs(rise - usual) * (site.mount == "wall")

    return Term(constraint.meaning(), measure)


def under(site: Site, constraint: Constraint) -> Term:
    if role_of(constraint.anchor) == "ceiling":
        return _by_floor_or_ceiling(site, constraint)
    thing = anchor_of(site, constraint)
    if sits_at(site, thing):
        return tucked(site, constraint)
    standing = thing.bottom < site.floor + 0.1 and thing.kind not in ("window", "curtain")

    def measure(poses: Poses) -> Scores:
        (off_centre, miss), drop = _off_centre(site, poses, thing), thing.bottom - poses.top
        if standing:
            miss = length(poses.to_rim(thing)) * ~poses.over(thing)
        if site.mount != "wall":
            return excess(poses.top - thing.top) + miss, 0.8 * off_centre
        residual, cost = _gap_scores(site, constraint, drop, 0.12, 2)
        return excess(-drop) + residual + miss, off_centre + cost

    return Term(constraint.meaning(), measure)


def against(site: Site, constraint: Constraint) -> Term:
    faces: list[Side] = ["back", "front", "left", "right"]
    allowed = _TOUCHING + 0.4 * constraint.loose + 0.1 * (site.mount == "surface")
    if role_of(constraint.anchor) == "wall":
        walls = site.walls_named(constraint.anchor)
        # Unless a side is named, it is the back; another side will do at a price.
        prices = np.array([0, 0.6, 0.35, 0.35] if constraint.face is None else [np.inf] * 4)
        prices[faces.index(constraint.face or "back")] = 0
        if constraint.face in ("left", "right"):
            prices[2:] = 0

        def to_wall(poses: Poses) -> Scores:
            gaps = excess(wall_gaps(walls, poses))
            return excess(gaps[np.isfinite(prices)].min(0) - allowed), 1.2 * np.minimum(
                (gaps + prices[:, None]).min(0), 3
            )

        return Term(constraint.meaning(), to_wall)
    thing = anchor_of(site, constraint)

    def measure(poses: Poses) -> Scores:
        gap, turned = poses.gap(thing), 1 - dot(poses.facing(constraint.face or "back"), unit(poses.to_rim(thing)))
        abreast = abs((poses.plan - thing.centre) @ thing.axes.T).min(1)
        wrong_side = excess(turned - 0.5) * (constraint.face is not None)
        return excess(gap - allowed) + wrong_side, 1.2 * gap + 0.05 * turned + 0.15 * abreast

    return Term(constraint.meaning(), measure)


def aligned(site: Site, constraint: Constraint) -> Term:
    thing = anchor_of(site, constraint)

    def measure(poses: Poses) -> Scores:
        offset = poses.plan - thing.centre
        off = abs(offset @ thing.axes.T).min(1)
        if site.mount == "wall":
            off = np.minimum(abs(dot(offset, poses.right)), abs(poses.middle - thing.bounds[:, 1].mean()))
        return excess(off - 0.15), 1.2 * off

    return Term(constraint.meaning(), measure)


def opposite(site: Site, constraint: Constraint) -> Term:
    thing = anchor_of(site, constraint)
    front = site.setting.front(thing)
    if front is None:
        front = snapped(site.focus - thing.centre + 0.01 * site.speaker.towards(thing.centre), thing.yaw)

    def measure(poses: Poses) -> Scores:
        offset = poses.plan - thing.centre
        ahead, across = offset @ front - thing.reach(front) - poses.reach(front), abs(offset @ right_of(front))
        residual = excess(0.3 * (site.mount != "surface") - ahead) + excess(
            across - thing.length / 2 - 0.4 * excess(ahead)
        )
        return residual, 0.6 * across + 0.3 * (1 + poses.front @ front) + 0.03 * abs(ahead - 1.5)

    return Term(constraint.meaning(), measure)


def tucked(site: Site, constraint: Constraint) -> Term:
    """Part way under the thing; if `loose`, only drawn up to it."""
    thing = site.thing(constraint.anchor) or next(iter(sorted(site.nearby, key=lambda t: not sits_at(site, t))), None)
    if thing is None:
        raise InputError(f'"{constraint.words}" needs a table or the like. Say which one.')
    front = site.setting.front(thing) if thing.kind != "dining table" else None

    def measure(poses: Poses) -> Scores:
        inwards = poses.to_rim(thing)
        outside, depth = length(inwards) * np.where(poses.over(thing), -1, 1), poses.body.size[2]
        cost = 0.6 * abs(outside - depth * (0.35 if constraint.loose else 0.15))
        offset = poses.plan - thing.centre
        if front is not None and thing.footprint is thing.hull:
            cost += 0.4 * abs(offset @ right_of(front)) + 0.5 * (offset @ front < 0)
        else:
            cost += 0.1 * (abs(offset @ thing.axes.T).min(1) if thing.footprint is thing.hull else length(offset))
        return excess(outside - depth / 2 - 0.35 * constraint.loose), cost

    return Term(constraint.meaning(), measure)


def vacant(site: Site, constraint: Constraint) -> Term:
    """A place that the object's twins have left free: their pattern says where, and this keeps clear of them."""
    others = np.array([twin.centre for twin in site.twins]).reshape(-1, 1, 2)

    def measure(poses: Poses) -> Scores:
        nearest = length(poses.plan - others).min(0, initial=np.inf)
        return 0.0, -0.15 * np.minimum(nearest, 1.3 * poses.body.length)

    return Term(constraint.meaning(), measure)
