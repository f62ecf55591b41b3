"""Placing boxes one after another, each at its best keypoint: what the classical heuristics have in common."""

import math
from enum import IntEnum

from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.feasibility import add_grid
from stowly.packing.engine.kernels.geometry import set_bounds
from stowly.packing.engine.kernels.layouts import copy_layout, occupy_bounds
from stowly.packing.engine.kernels.outcome import conclude
from stowly.packing.engine.kernels.projection import keypoints
from stowly.packing.engine.kernels.records import Job, Layout, Scratch, Setup, Snapshot, Space
from stowly.packing.engine.kernels.spots import try_block
from stowly.packing.instance.grids import Grids
from stowly.packing.instance.records import Bounds


class Merit(IntEnum):
    """What makes one keypoint better than another."""

    FIRST = 0
    TIGHTEST = 1
    LOWEST = 2
    DEEPEST = 3
    FURTHEST_FROM_TOP = 4


FIRST, TIGHTEST, LOWEST, DEEPEST, FURTHEST_FROM_TOP = map(int, Merit)


@inner
def _rank(merit: int, job: Job, space: Space, a: Bounds, index: int) -> float:
    """Of a box with the bounds `a`, at the `index`-th keypoint. The least wins."""
    if merit == FIRST:
        return float(index)
    if merit == TIGHTEST:
        return float(space.x1 - a.x1 + space.y1 - a.y1 + space.z1 - a.z1)
    if merit == LOWEST:
        return (float(a.z0) * job.x + a.x0) * job.y + a.y0
    if merit == DEEPEST:
        return (float(a.x0) * job.z + a.z0) * job.y + a.y0
    return -(float(job.x - a.x1) ** 2 + float(job.y - a.y1) ** 2 + float(job.z - a.z1) ** 2)


@kernel
def place_in_turn(
    setup: Setup,
    start: Layout,
    layout: Layout,
    scratch: Scratch,
    best: Snapshot,
    shapes: Grids,
    queue: IntArray,
    family: int,
    merit: int,
    window: int,
    points: IntArray,
    scores: FloatArray,
) -> None:
    """See `Worker.place_in_turn`. `best` is updated as by `conclude`, and `scores` gets the worth and the top."""
    copy_layout(start, layout)
    move, chosen, done, top = scratch.moves[0], scratch.moves[1], 0, 0
    move.flip = 0
    count = keypoints(layout, family, points)
    while done < len(queue):
        least, winner, shape = math.inf, -1, -1
        for box in range(done, min(done + window, len(queue))):
            first, last, usual = queue[box, 0], queue[box, 1], queue[box, 2]
            for turn in range(last - first):
                s, fitted = first + (usual + turn) % (last - first), False
                unit = shapes[s]
                for p in range(count):
                    x, y, z, space = points[p, 0], points[p, 1], points[p, 2], layout.spaces[points[p, 3]]
                    if (x + unit.x1 > space.x1) | (y + unit.y1 > space.y1) | (z + unit.z1 > space.z1):
                        continue
                    set_bounds(move, x, y, z, unit.x1, unit.y1, unit.z1)
                    rank = _rank(merit, setup.job, space, move, p)
                    if (
                        rank < least
                        and try_block(setup, layout, shapes, s, s + 1, space, move, scratch.spots) < math.inf
                    ):
                        least, winner, shape, fitted = rank, box, s, True
                        scratch.moves[1] = move
                layout.tally.work += 1 + count // 8
                if fitted:
                    break
        if winner < 0:
            done += window
            continue
        for box in range(winner, done, -1):
            queue[box, 0], queue[box, 1], queue[box, 2] = queue[box - 1, 0], queue[box - 1, 1], queue[box - 1, 2]
        done, top = done + 1, max(top, chosen.z1)
        add_grid(setup, layout, shapes[shape], chosen.x0, chosen.y0, chosen.z0)
        occupy_bounds(setup, layout, scratch.style, chosen)
        count = keypoints(layout, family, points)
    scores[0], scores[1] = conclude(setup, layout, best), top
