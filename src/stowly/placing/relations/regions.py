"""Which part of its support, or of the room, the object is in."""

from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from stowly.core.arrays import FloatArray
from stowly.core.errors import InputError
from stowly.placing.grounding.names import role_of
from stowly.placing.grounding.shelves import patches_on
from stowly.placing.grounding.task import Task
from stowly.placing.outline import Constraint, Side
from stowly.placing.relations import arrangements, neighbours
from stowly.placing.relations.gaps import EYE_LEVEL, anchor_of, sits_at, stated_gap, wall_gaps
from stowly.placing.scene.objects import SceneObject
from stowly.placing.scene.plan_view import PLAN, heading, quarter_turns, right_of
from stowly.placing.scene.poses import Poses, Scores, Term, excess, length

_EDGE_METRES = 0.05
_AROUND: tuple[Side, ...] = ("left", "right", "front", "back")
_ON_A_TABLE: dict[Side, Side] = {"up": "back", "down": "front"}


def contact(task: Task, constraint: Constraint) -> Term | None:
    """The patches see to the support itself. This is for a rug, a second support, and a support that is ruled out."""
    thing, role = task.thing(constraint.anchor), role_of(constraint.anchor)
    if role == "room" or (constraint is task.contact and (thing is None or task.mount != "floor")):
        return None
    if thing is None:
        if role == "wall" and task.mount != "wall":
            return neighbours.against(task, constraint)
        if (role == task.mount) == constraint.negated and not (role == "floor" and task.support):
            raise InputError(
                f'"{constraint.words}" contradicts the rest of the sentence, which puts it on the {task.mount}.'
            )
        return None
    if thing.is_in("openings") or ((sits_at(task, thing) or task.only_beside(constraint)) and not constraint.negated):
        return neighbours.close_to(task, constraint)

    def measure(poses: Poses) -> Scores:
        off = poses.gap(thing) if constraint.negated else length(poses.to_rim(thing)) * ~poses.over(thing)
        return off + excess(poses.height_gap(thing) - 0.3), 0.0

    return Term(measure)


def off_levels(task: Task, constraint: Constraint) -> Term:
    """ "Not on the top shelf" leaves the other shelves, and "not on the bare table" a tray that stands on it."""
    thing = anchor_of(task, constraint)
    is_whole = constraint.kind == "contact" and constraint.level == "main" and constraint.shelf is None
    denied = [] if is_whole else [patch.surface for patch in patches_on(task.layout, thing, constraint)]

    def measure(poses: Poses) -> Scores:
        return float(thing is task.support and (is_whole or any(map(poses.surface.coincides, denied)))), 0.0

    return Term(measure, "")


def middle_of(thing: SceneObject) -> FloatArray:
    """Its centre, or for an L shape the point deepest inside it."""
    if thing.footprint is thing.hull or thing.members:
        return thing.centre
    return shapely.get_coordinates(shapely.maximum_inscribed_circle(thing.footprint, 0.02))[0]


def centred(task: Task, constraint: Constraint) -> Term:
    thing = task.thing(constraint.anchor)
    at_an_edge = any(c.kind == "at" and c.sides and c.anchor in (None, constraint.anchor) for c in task.constraints)
    if (thing is not None and thing is not task.support) or (task.mount == "surface" and at_an_edge):
        return arrangements.aligned(task, constraint)
    if role_of(constraint.anchor) == "wall" and task.mount != "wall":
        return Term(lambda poses: _off_middle(task, poses, [poses.right], 1.0))
    return at(task, replace(constraint, spot="middle"))


def at(task: Task, constraint: Constraint) -> Term:
    if constraint.anchor is None and task.thing(constraint.describes) not in (None, task.support):
        constraint = replace(constraint, anchor=constraint.describes)
    if task.mount == "surface" and constraint.anchor and task.thing(constraint.anchor) is not task.support:
        constraint = replace(constraint, sides=tuple(_ON_A_TABLE.get(side, side) for side in constraint.sides))
    if constraint.second is not None:
        return _towards(task, constraint)
    thing, role = task.thing(constraint.anchor), role_of(constraint.anchor)
    if thing is not None and thing is not task.support:
        return _by_part_of(task, constraint, thing)
    if task.mount == "wall" and constraint.spot != "alcove":
        return _on_wall(task, constraint)
    if task.support is not None and role not in ("room", "wall") and constraint.spot != "alcove":
        return _on_thing(task, constraint, task.support)
    return _in_room(task, constraint)


def _towards(task: Task, constraint: Constraint) -> Term:
    """The end, side or corner that lies towards another thing, or away from it."""
    other = task.thing(constraint.second)
    thing = task.thing(constraint.anchor) or task.support or next((t for t in task.nearby if t is not other), None)
    landmark = replace(constraint, anchor=constraint.second, second=None, spot="side", loose=True, distance=None)
    if thing is None or (task.mount == "wall" and (other is None or constraint.spot == "corner")):
        return (neighbours.far_from if constraint.away else neighbours.close_to)(task, landmark)
    if other is None:
        way = thing.sides[task.walls_named(constraint.second).gaps(thing).argmin()]
    else:
        way = other.centre - thing.centre
    if constraint.spot == "end":
        way = thing.axes[0] * (way @ thing.axes[0])
    depth = bool({"near", "far"} & set(constraint.sides))
    pointing = {side: task.viewpoint.direction(thing, side, depth) for side in (*_AROUND, *constraint.sides)}
    around = _AROUND[:2] if task.mount == "wall" else _AROUND
    free = [side for side in around if all(abs(pointing[side] @ pointing[said]) < 0.7 for said in constraint.sides)]
    free.sort(key=lambda side: (1 if constraint.away else -1) * float(pointing[side] @ way))
    sides = (*constraint.sides, *free[: max(1 + (constraint.spot == "corner") - len(constraint.sides), 0)])
    anchor = next((reference for reference, bound in task.bound.items() if bound is thing), None)
    return at(task, replace(constraint, anchor=anchor, second=None, sides=sides))


def _by_part_of(task: Task, constraint: Constraint, thing: SceneObject) -> Term:
    """For a thing that is not the support: over its left half, beside it at its head, or at its left end."""
    related = {c.kind for c in task.constraints if c.anchor == constraint.anchor}
    if {"up", "down"} & set(constraint.sides):
        return _in_group(task, constraint, thing)
    first = next((c for c in task.constraints if c.kind == "at" and c.anchor == constraint.anchor and c.sides), None)
    narrows = first is not None and first.words != constraint.words  # "On the far side of the table, on the left".
    is_over_it = related & {"side", "above", "under"} or task.mount == "ceiling"
    if is_over_it or narrows or (constraint.loose and constraint.spot == "side"):
        return _on_thing(task, constraint, thing)
    if constraint.spot == "middle" and not constraint.sides:
        return _on_thing(task, constraint, thing) if thing.members else arrangements.aligned(task, constraint)
    if len(constraint.sides) == 2 and constraint.spot != "corner" and sits_at(task, thing):
        return _at_a_table(task, constraint, thing)
    if constraint.sides:
        return neighbours.side(task, constraint)
    return _at_an_end(task, constraint, thing) if constraint.spot == "end" else neighbours.close_to(task, constraint)


def _at_a_table(task: Task, constraint: Constraint, table: SceneObject) -> Term:
    """A chair at the back right of a table is on its long side, in the right half of that."""
    ways = {side: abs(task.viewpoint.direction(table, side, True) @ table.axes[0]) for side in constraint.sides}
    side, half = sorted(ways, key=ways.__getitem__)
    beside = neighbours.side(task, replace(constraint, sides=(side,), spot="side"))
    along = _on_thing(task, replace(constraint, sides=(half,), spot="side"), table)
    return Term(lambda poses: tuple(map(np.add, beside.measure(poses), along.measure(poses))))  # type: ignore[arg-type,return-value]


def _in_group(task: Task, constraint: Constraint, thing: SceneObject) -> Term:
    """At the bottom left of some pictures on a wall."""

    def measure(poses: Poses) -> Scores:
        rise, offset = poses.middle - thing.middle, poses.plan - thing.centre
        reaches = [
            rise if s == "up" else -rise if s == "down" else offset @ task.viewpoint.direction(thing, s)
            for s in constraint.sides
        ]
        gap = np.hypot(poses.gap(thing), poses.height_gap(thing))
        return sum(excess(-reach) for reach in reaches) + excess(gap - 0.6), 0.3 * (length(offset) + abs(rise))

    return Term(measure)


def _at_an_end(task: Task, constraint: Constraint, thing: SceneObject) -> Term:
    near = neighbours.close_to(task, constraint)

    def measure(poses: Poses) -> Scores:
        (residual, cost), (along, across) = near.measure(poses), abs((poses.plan - thing.centre) @ thing.axes.T).T
        return residual + excess(thing.reach(thing.axes[0]) - along - poses.body.length / 2), cost + 0.5 * across

    return Term(measure)


def _towards_edge(constraint: Constraint, offset: FloatArray, reach: FloatArray, half: float) -> Scores:
    """Scores for being towards one edge of something that extends `half` each way from where `offset` is 0."""
    gap = half - offset - reach
    if constraint.distance is not None:
        return stated_gap(constraint, gap)
    residual = excess(np.minimum(0.3 * half * (constraint.spot in ("end", "corner")) - offset, gap - 0.25 * half))
    if constraint.tight:
        return residual, 1.2 * excess(gap)
    if constraint.spot in ("end", "edge", "corner", "middle"):
        return residual, 0.8 * abs(gap - min(0.06, 0.08 * half))
    return residual, 0.6 * abs(offset - (0.3 if constraint.loose else 0.55) * half)


def _on_thing(task: Task, constraint: Constraint, thing: SceneObject) -> Term:
    if constraint.spot == "middle" and not constraint.sides:
        middle, leeway = middle_of(thing), 0.05 + 0.2 * thing.length
        return Term(lambda poses: (excess((off := length(poses.plan - middle)) - leeway), 1.2 * off))
    sides = [side for side in constraint.sides if side not in ("up", "down")]
    # Each entry is a choice of edges, of which the best counts.
    edges = [[way] for way in task.viewpoint.ways(thing, sides, 0 if constraint.spot == "end" else None)]
    open_axes = [axis for axis in thing.axes if all(abs(axis @ choice[0]) < 0.7 for choice in edges)]
    if constraint.spot == "corner":
        edges += [[axis, -axis] for axis in open_axes]
    elif not edges:
        edges = [[sign * axis for axis in thing.axes[: 2 if constraint.spot == "edge" else 1] for sign in (1, -1)]]
    # "In the corner" of a worktop is where the walls meet.
    is_walled = constraint.spot == "corner" and not constraint.anchor
    walled = _in_room(task, replace(constraint, sides=())) if is_walled else None

    def measure(poses: Poses) -> Scores:
        residual, cost = np.zeros(len(poses)), np.zeros(len(poses))
        for choice in edges:
            offset = poses.plan - thing.centre
            scores = np.array([_towards_edge(constraint, offset @ w, poses.reach(w), thing.reach(w)) for w in choice])
            residual, cost = residual + scores[:, 0].min(0), cost + scores[:, 1].min(0)
        if constraint.spot == "middle":  # The middle of the front edge.
            cost += sum(abs((poses.plan - thing.centre) @ axis) for axis in open_axes)
        return residual, cost + (0.3 * np.minimum(walled.measure(poses)[1], 1.5) if walled else 0)

    return Term(measure)


def clear_of_edges(task: Task, constraint: Constraint) -> Term:
    """For "not at the edge": a margin, which still leaves room for "in the corner"."""
    thing = anchor_of(task, constraint)
    ways = task.viewpoint.ways(thing, constraint.sides) or [*thing.axes, *-thing.axes]

    def measure(poses: Poses) -> Scores:
        gap = np.min([thing.reach(way) - (poses.plan - thing.centre) @ way - poses.reach(way) for way in ways], axis=0)
        return excess(_EDGE_METRES - gap), excess(2 * _EDGE_METRES - gap)

    return Term(measure)


def _on_wall(task: Task, constraint: Constraint) -> Term:
    def measure(poses: Poses) -> Scores:
        bounds = poses.surface.flat_bounds
        half, centre = np.ptp(bounds, axis=0) / 2, bounds.mean(0)
        along, up = poses.position @ poses.surface.axes[0] - centre[0], poses.middle - centre[1]
        if constraint.spot == "middle" and not constraint.sides:
            return excess(abs(along) - 0.3 * half[0]), abs(along)
        ways = {"left": -along, "right": along, "up": up, "down": -up}
        towards = np.sign(poses.right[0] @ task.viewpoint.forward) * along
        ways |= {"far": towards, "back": towards, "near": -towards, "front": -towards}
        offsets = [(ways[side], side in ("up", "down")) for side in constraint.sides]
        if not offsets or (constraint.spot == "corner" and all(vertical for _, vertical in offsets)):
            offsets.append((abs(along), False))
        scores = [_towards_edge(constraint, o, poses.body.size[int(v)] / 2 + 0.1, half[int(v)]) for o, v in offsets]
        return sum(score[0] for score in scores), sum(score[1] for score in scores)

    return Term(measure)


def _room_gap(task: Task, poses: Poses, way: FloatArray) -> FloatArray:
    """To the first wall that way or, where there is none, to the edge of the scene."""
    box = abs(way) @ np.ptp(task.layout.scene.extent[:, PLAN], axis=0) / 2
    edge = task.layout.scene.extent[:, PLAN].mean(0) @ way + box - poses.plan @ way
    return np.minimum(task.walls.reach(poses.plan, way), edge) - poses.reach(way)


def _off_middle(task: Task, poses: Poses, ways: list[FloatArray], weight: float) -> Scores:
    """A way is the room's (2,), or each pose's own (n, 2)."""
    reach = partial(_room_gap, task, poses) if ways[0].ndim == 1 else partial(task.walls.reach, poses.plan)
    reaches = [(reach(way), reach(-way)) for way in ways]
    off = np.sum([abs(one - other) / 2 for one, other in reaches], axis=0)
    return excess(off - sum(0.15 * (one + other) for one, other in reaches) - 0.1), weight * off


def _in_room(task: Task, constraint: Constraint) -> Term:
    square = list(heading(quarter_turns(task.yaw)))
    named = [task.viewpoint.direction(None, side) for side in constraint.sides if side not in ("up", "down")]

    def measure(poses: Poses) -> Scores:
        if constraint.spot == "middle" and not named:
            return _off_middle(task, poses, square[:2], 0.8)
        if constraint.spot == "alcove":
            back, _, *flanks = excess(wall_gaps(task.walls, poses))
            width, off_middle = np.minimum(flanks[0] + flanks[1], 2), np.minimum(abs(flanks[0] - flanks[1]), 1)
            return excess(back - 0.3), np.minimum(back, 2) + 0.1 * width + 0.2 * off_middle
        if constraint.spot == "corner":
            pairs = [(way, right_of(way)) for way in square]
            pairs = [pair for pair in pairs if all(max(way @ one for one in pair) > 0.7 for way in named)]
            gaps = {way.tobytes(): excess(_room_gap(task, poses, way)) for pair in pairs for way in pair}
            both = np.array([[gaps[way.tobytes()] for way in pair] for pair in pairs])
            return excess(both.max(1).min(0) - 0.7), 0.8 * both.sum(1).min(0)
        residual, cost = np.zeros(len(poses)), np.zeros(len(poses))
        for way in named:
            ahead, behind = excess(_room_gap(task, poses, way)), excess(_room_gap(task, poses, -way))
            residual, cost = residual + excess(ahead - behind) / 2, cost + 0.3 * ahead
        if not named:
            cost += 0.5 * np.min([excess(_room_gap(task, poses, way)) for way in square], axis=0)
        return residual, cost

    return Term(measure)


def height(task: Task, constraint: Constraint) -> Term:
    """Of the object's middle above the floor."""
    usual = {"up": 2.25, "down": 0.4}.get(constraint.sides[0] if constraint.sides else "", EYE_LEVEL)
    wanted, leeway = (usual, 0.45) if constraint.distance is None else (constraint.distance, 0.0)

    def measure(poses: Poses) -> Scores:
        off = abs(poses.middle - task.floor - wanted)
        return excess(off - leeway), (0.4 if leeway else 1.5) * off

    return Term(measure)
