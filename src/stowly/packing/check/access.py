"""Whether each box can be brought to its place in its turn, and taken out at its stop."""

from collections.abc import Iterator

import numpy as np

from stowly.cargo.container import Side
from stowly.cargo.handling import Crew
from stowly.cargo.load import WAYS, Load
from stowly.core.arrays import BoolArray, FloatArray
from stowly.packing.check.fault import Finding


def access(load: Load, loaded: int) -> Iterator[Finding]:
    """A box is at fault if no opening will do, and the first opening gives the cause. The first `loaded` are in."""
    by_side = [list(_obstacles(load, side, load.crew, loaded)) for side in load.container.openings]
    stuck = np.all([_concerned(load, findings) for findings in by_side], axis=0)
    for kind, text, boxes, others in by_side[0]:
        yield Finding(kind, text, boxes[stuck[boxes]], others[stuck[boxes]] if len(others) else others)
    if len(np.unique(load.stops[~np.isnan(load.stops)])) > 1:
        blockers, blocked = load.blocking(lambda a, b: load.stops[a] > load.stops[b])
        yield Finding("stops", "{} is for a later stop but blocks {}", blockers, blocked)


def ways_in(load: Load) -> list[Side]:
    """For each box of a valid load, the first opening that it can come through."""
    sides = load.container.openings
    if len(sides) == 1:
        return [sides[0]] * len(load)
    barred = [_concerned(load, list(_obstacles(load, side, load.crew, 0))) for side in sides]
    return [sides[index] for index in np.argmin(barred, axis=0).tolist()]


def _concerned(load: Load, findings: list[Finding]) -> BoolArray:
    return np.bincount(np.concatenate([finding.boxes for finding in findings]), minlength=len(load)) > 0


def _obstacles(load: Load, side: Side, crew: Crew | None, loaded: int) -> Iterator[Finding]:
    nearer, further = load.in_line(side, earlier=True)
    yield Finding("walled in", "{} is walled in by {}, which is loaded earlier", further, nearer)
    if side == "rear" and (door := load.container.door):
        wide = (load.size[:, 1:] > np.array([door.width, door.height], float) + load.eps).any(1)
        yield Finding("door", "{} does not pass the door", np.flatnonzero(wide))
    if crew and side != "top":
        for finding in (_out_of_reach(load, side, crew), *_forklift(load, side, crew)):
            yield finding._replace(boxes=finding.boxes[finding.boxes >= loaded])


def _seen_from(load: Load, side: Side) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, float]:
    """Each box's far and near faces, which grow towards the opening; its span across; and the container's."""
    axis, sign = WAYS[side]
    far, near = (load.low[:, axis], load.high[:, axis]) if sign > 0 else (-load.high[:, axis], -load.low[:, axis])
    return far, near, load.low[:, 1 - axis], load.high[:, 1 - axis], float(load.extent[1 - axis])


def _out_of_reach(load: Load, side: Side, crew: Crew) -> Finding:
    """The loader stands on the floor, in a lane in which nothing that is loaded comes beyond arm's length."""
    _, near, low, high, span = _seen_from(load, side)
    edges = np.unique([0, span, *low, *high])
    first, last = np.searchsorted(edges, low).tolist(), np.searchsorted(edges, high).tolist()
    limits, shoulders = near + crew.reach + load.eps, min(crew.shoulders, span) - load.eps
    skyline, marked, found = np.full(len(edges) - 1, -np.inf), 0, []
    # Only a box that lies more than arm's length behind the foremost one needs a look at the lanes.
    for box in np.flatnonzero(np.maximum.accumulate(near) > limits).tolist():
        for earlier in range(marked, box):
            strip = skyline[first[earlier] : last[earlier]]
            np.maximum(strip, near[earlier], out=strip)
        marked, taken = box, np.flatnonzero(skyline > limits[box])
        starts, ends = np.append(0, edges[taken + 1]), np.append(edges[taken], span)
        beside = (starts <= high[box] + crew.sidestep + load.eps) & (ends >= low[box] - crew.sidestep - load.eps)
        found += [box] * (not (beside & (ends - starts >= shoulders)).any())
    return Finding("reach", "{} is out of reach, behind boxes that are loaded earlier", np.array(found, np.int64))


def _forklift(load: Load, side: Side, crew: Crew) -> Iterator[Finding]:
    if not load.lifted.any():
        return
    raised, door = load.high[:, 2] + crew.lift - load.eps, load.container.door
    yield Finding(
        "forklift",
        "{} has no headroom to be lifted into place",
        np.flatnonzero(load.lifted & (raised > load.extent[2])),
    )
    if side == "rear" and door:
        tight = (load.size[:, 1:] + [crew.play, crew.lift] > np.array([door.width, door.height], float) + load.eps).any(
            1
        )
        yield Finding("forklift", "{} does not pass the door on a forklift", np.flatnonzero(load.lifted & tight))
        outside = load.extent[0] - load.high[:, 0] < load.size[:, 0] - load.eps
        under_header = load.lifted & ~tight & outside & (raised > float(door.height))
        yield Finding(
            "forklift", "{} is too near the door to be raised inside its header", np.flatnonzero(under_header)
        )
    far, near, low, high, span = _seen_from(load, side)
    jammed = []
    for box in np.flatnonzero(load.lifted).tolist():
        level = np.minimum(load.high[:box, 2], load.high[box, 2]) - np.maximum(load.low[:box, 2], load.low[box, 2])
        passed = np.flatnonzero((level > load.eps) & (near[:box] > far[box] + load.eps))
        left = high[passed][high[passed] <= low[box] + load.eps].max(initial=0)
        right = low[passed][low[passed] >= high[box] - load.eps].min(initial=span)
        jammed += [box] * bool(right - left < high[box] - low[box] + crew.play - load.eps)
    yield Finding("forklift", "{} has no play at its sides for a forklift", np.array(jammed, np.int64))
