"""DiffusionPack's projection (its Algorithm 1): snap wanted positions to feasible keypoints, nearest pair first."""

import math
from enum import IntEnum

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.feasibility import add_grid
from stowly.packing.engine.kernels.geometry import bucket_of, footprints_overlap, set_bounds
from stowly.packing.engine.kernels.layouts import copy_layout, occupy_bounds
from stowly.packing.engine.kernels.outcome import conclude
from stowly.packing.engine.kernels.records import ZERO, Layout, Scratch, Setup, Snapshot
from stowly.packing.engine.kernels.spots import try_block
from stowly.packing.instance.grids import Grids


class Keypoints(IntEnum):
    """The places at which a box is tried."""

    CORNER_POINTS = 0
    EXTREME_POINTS = 1
    MAXIMAL_SPACES = 2


CORNER_POINTS, EXTREME_POINTS, MAXIMAL_SPACES = map(int, Keypoints)


@inner
def _add_point(points: IntArray, count: int, x: int, y: int, z: int, space: int) -> int:
    if count == len(points):
        return count
    points[count, 0], points[count, 1], points[count, 2], points[count, 3] = x, y, z, space
    return count + 1


@inner
def _add_in_spaces(layout: Layout, points: IntArray, count: int, x: int, y: int, z: int) -> int:
    """Add the point once for each space on whose floor it lies."""
    for s in range(layout.tally.spaces):
        space = layout.spaces[s]
        if space.z0 == z and space.x0 <= x < space.x1 and space.y0 <= y < space.y1:
            count = _add_point(points, count, x, y, z, s)
    return count


@inner
def _slide(layout: Layout, x: int, y: int, z: int, axis: int) -> int:
    """Where a point stops when pushed towards the origin along the axis."""
    stop = 0
    for i in range(layout.tally.solids):
        a = layout.solids[i]
        end = (a.x1, a.y1, a.z1)[axis]
        across = (axis == 0 or a.x0 <= x < a.x1) and (axis == 1 or a.y0 <= y < a.y1) and (axis == 2 or a.z0 <= z < a.z1)
        if across and end <= (x, y, z)[axis]:
            stop = max(stop, end)
    return stop


@inner
def keypoints(layout: Layout, family: int, points: IntArray) -> int:
    """Fill `points` with rows of (x, y, z, the space that holds it) and return their number.

    Corner points are the three outer corners of each placed box; extreme points add their projections towards the
    origin; maximal spaces give their own corner and those of the tops within them.
    """
    count = 0
    if family == MAXIMAL_SPACES or not layout.tally.solids:
        for s in range(layout.tally.spaces):
            space = layout.spaces[s]
            count = _add_point(points, count, space.x0, space.y0, space.z0, s)
            c = layout.levels[bucket_of(space.z0)] if space.z0 else -1
            while c >= 0:
                top = layout.columns[c]
                c = top.next
                if top.z1 == space.z0 and footprints_overlap(top, space) and (top.x0 > space.x0 or top.y0 > space.y0):
                    count = _add_point(points, count, max(top.x0, space.x0), max(top.y0, space.y0), space.z0, s)
        return count
    count = _add_in_spaces(layout, points, count, ZERO, ZERO, ZERO)
    for i in range(layout.tally.solids):
        a = layout.solids[i]
        for outward in range(3):
            x, y, z = a.x1 if outward == 0 else a.x0, a.y1 if outward == 1 else a.y0, a.z1 if outward == 2 else a.z0
            count = _add_in_spaces(layout, points, count, x, y, z)
            for axis in range(3 if family == EXTREME_POINTS else 0):
                stop = _slide(layout, x, y, z, axis)
                if axis != outward and stop != (x, y, z)[axis]:
                    moved = (stop if axis == 0 else x, stop if axis == 1 else y, stop if axis == 2 else z)
                    count = _add_in_spaces(layout, points, count, moved[0], moved[1], moved[2])
    return count


@kernel
def project(
    setup: Setup,
    start: Layout,
    layout: Layout,
    scratch: Scratch,
    result: Snapshot,
    units: Grids,
    wanted: FloatArray,
    leads: FloatArray,
    aversion: float,
    family: int,
    points: IntArray,
    corners: IntArray,
) -> None:
    """See `Worker.project`. `result` is updated as by `conclude`."""
    copy_layout(start, layout)
    move, chosen = scratch.moves[0], scratch.moves[1]
    move.flip = 0
    for u in range(len(units)):
        corners[u, 0] = corners[u, 1] = corners[u, 2] = -1
    for _ in range(len(units)):
        count = keypoints(layout, family, points)
        nearest, winner = math.inf, -1
        for u in range(len(units)):
            unit = units[u]
            if corners[u, 0] >= 0:
                continue
            guided = setup.box_types[unit.box_type].guided
            for p in range(count):
                x, y, z, space = points[p, 0], points[p, 1], points[p, 2], layout.spaces[points[p, 3]]
                if (x + unit.x1 > space.x1) | (y + unit.y1 > space.y1) | (z + unit.z1 > space.z1):
                    continue
                rise = (z - wanted[u, 2]) ** 2 - leads[u]
                if rise + (0.0 if guided else (x - wanted[u, 0]) ** 2 + (y - wanted[u, 1]) ** 2) >= nearest:
                    continue
                set_bounds(move, x, y, z, unit.x1, unit.y1, unit.z1)
                penalty = try_block(setup, layout, units, u, u + 1, space, move, scratch.spots)
                if penalty < math.inf:
                    distance = aversion * penalty + rise + (move.x0 - wanted[u, 0]) ** 2 + (move.y0 - wanted[u, 1]) ** 2
                    if distance < nearest:
                        nearest, winner = distance, u
                        scratch.moves[1] = move
        layout.tally.work += len(units) * count // 16
        if winner < 0:
            break
        corners[winner, 0], corners[winner, 1], corners[winner, 2] = chosen.x0, chosen.y0, chosen.z0
        add_grid(setup, layout, units[winner], chosen.x0, chosen.y0, chosen.z0)
        occupy_bounds(setup, layout, scratch.style, chosen)
    conclude(setup, layout, result)
