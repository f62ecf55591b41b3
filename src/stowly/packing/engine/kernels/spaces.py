"""The empty maximal spaces of a layout, and the corner from which each is filled."""

import math

from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import bucket_of, contains, footprints_overlap, shared_footprint
from stowly.packing.engine.kernels.records import Layout, Setup, Space, Style
from stowly.packing.engine.kernels.runs import ANYHOW

ASLEEP = math.inf  # The rank of a space in which nothing can go for now.


@inner
def _nearest_end(low: int, high: int, extent: int, both_ends: int) -> tuple[int, int, int]:
    """(coordinate, distance from its wall, whether it is the high end) of the end that is nearer a wall."""
    if both_ends and extent - high < low:
        return high, extent - high, 1
    return low, low, 0


@inner
def anchor(setup: Setup, layout: Layout, style: Style, space: Space) -> bool:
    """Choose the corner to fill the space from, on something that can carry; False if there is no such thing.

    The first attempt takes the corner nearest one of the container's, and the second that of the largest top
    or, when building in order, of the first top that is in reach.
    """
    job, best = setup.job, math.inf
    _, z_distance, z_flip = _nearest_end(space.z0, space.z1, job.z, style.flips & 4)
    on_tops = job.supported and space.z0 > 0
    c = layout.levels[bucket_of(space.z0)] if on_tops else 0
    while c >= 0:
        x0, y0, x1, y1, area = space.x0, space.y0, space.x1, space.y1, 0.0
        layout.tally.work += 1
        if on_tops:
            top = layout.columns[c]
            c = top.next
            if top.z1 != space.z0 or not footprints_overlap(top, space) or not setup.box_types[top.box_type].stackable:
                continue
            x0, y0, x1, y1 = max(x0, top.x0), max(y0, top.y0), min(x1, top.x1), min(y1, top.y1)
            area = shared_footprint(top, space)
            if space.attempt and layout.tally.temper < ANYHOW:  # The first anchor may have been out of reach.
                area = 1.0 if x1 + job.reach // 2 >= layout.tally.frontier else 0.0
        else:
            c = -1
        x, x_distance, x_flip = _nearest_end(x0, x1, job.x, style.flips & 1)
        y, y_distance, y_flip = _nearest_end(y0, y1, job.y, style.flips & 2)
        rank = style.rank_x * x_distance + style.rank_y * y_distance + style.rank_z * z_distance
        choice = 1e-6 * rank - area if space.attempt else rank
        if choice < best:
            best, space.anchor_x, space.anchor_y, space.flip = choice, x, y, x_flip + 2 * y_flip + 4 * z_flip
            # Among spaces at one corner the largest comes first.
            share = (space.x1 - space.x0) / job.x * (space.y1 - space.y0) / job.y * (space.z1 - space.z0) / job.z
            space.rank = rank - 1e-3 * share
    return best < math.inf


@inner
def occupy(setup: Setup, layout: Layout, style: Style) -> None:
    """Count the solid that was just written after the last one, and take it out of the spaces."""
    job, tally, spaces, touching = setup.job, layout.tally, layout.spaces, layout.indices
    solid = layout.solids[tally.solids]
    tally.solids += 1
    count = made = tally.spaces
    kept = touched = 0
    for s in range(count):
        space = spaces[s]
        x = min(space.x1 - solid.x0, solid.x1 - space.x0)
        y = min(space.y1 - solid.y0, solid.y1 - space.y0)
        z = min(space.z1 - solid.z0, solid.z1 - space.z0)
        overlap = min(x, y, z)
        if overlap <= 0:
            if overlap == 0:
                touching[touched] = kept
                touched += 1
                if job.supported and space.z0 == solid.z1:
                    space.attempt = 0
                    anchor(setup, layout, style, space)
            if kept < s:
                spaces[kept] = space
            kept += 1
        elif made + 6 <= len(spaces):  # Losing a space can only lose room, never overlap.
            if solid.x0 - space.x0 >= job.least_x:
                spaces[made] = space
                spaces[made].x1 = solid.x0
                made += 1
            if space.x1 - solid.x1 >= job.least_x:
                spaces[made] = space
                spaces[made].x0 = solid.x1
                made += 1
            if solid.y0 - space.y0 >= job.least_y:
                spaces[made] = space
                spaces[made].y1 = solid.y0
                made += 1
            if space.y1 - solid.y1 >= job.least_y:
                spaces[made] = space
                spaces[made].y0 = solid.y1
                made += 1
            if solid.z0 - space.z0 >= job.least_z:
                spaces[made] = space
                spaces[made].z1 = solid.z0
                made += 1
            if space.z1 - solid.z1 >= job.least_z:
                spaces[made] = space
                spaces[made].z0 = solid.z1
                made += 1
    # A new space lies against the solid, so only one that touches the solid too can contain it.
    for s in range(count, made):
        space, covered = spaces[s], False
        for i in range(touched):
            covered |= contains(spaces[touching[i]], space)
        for i in range(s + 1, made):
            covered |= contains(spaces[i], space)
        space.attempt = 0
        if not covered and anchor(setup, layout, style, space):
            spaces[kept] = space
            touching[touched] = kept
            touched += 1
            kept += 1
    tally.spaces = kept
    tally.work += 8 + count // 4 + made - count


@inner
def wake(setup: Setup, layout: Layout, style: Style) -> None:
    """Give every space its first anchor again."""
    for s in range(layout.tally.spaces):
        space = layout.spaces[s]
        space.attempt, space.rank = 0, ASLEEP
        anchor(setup, layout, style, space)
    layout.tally.woken = layout.tally.grids
