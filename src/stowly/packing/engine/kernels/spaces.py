"""The empty maximal spaces of a layout, and the corner from which each is filled."""

import math

from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import bucket_of, contains, footprints_overlap, set_front, shared_footprint
from stowly.packing.engine.kernels.records import Layout, Setup, Space, Style
from stowly.packing.engine.kernels.runs import ANYHOW
from stowly.packing.instance.records import Bounds

ASLEEP = math.inf  # The rank of a space in which nothing can go for now.
_CUT, _MARKS = 1 << 6, 7  # Below a listed space's index are a bit for each side of a solid, and one for being cut.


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
def _list_near(setup: Setup, layout: Layout, style: Style, solid: Bounds) -> int:
    """List in `layout.indices` the spaces that the solid cuts or touches, each with the sides on which it has room."""
    job, near = setup.job, 0
    for s in range(layout.tally.spaces):
        a = layout.spaces[s]
        overlap = min(a.x1 - solid.x0, solid.x1 - a.x0, a.y1 - solid.y0, solid.y1 - a.y0)
        overlap = min(overlap, a.z1 - solid.z0, solid.z1 - a.z0)
        layout.indices[near] = s << _MARKS | _CUT * (overlap > 0)
        near += overlap >= 0
    for i in range(near):
        a, sides = layout.spaces[layout.indices[i] >> _MARKS], 0
        if layout.indices[i] & _CUT:
            sides += (solid.x0 - a.x0 >= job.least_x) + 2 * (a.x1 - solid.x1 >= job.least_x)
            sides += 4 * (solid.y0 - a.y0 >= job.least_y) + 8 * (a.y1 - solid.y1 >= job.least_y)
            sides += 16 * (solid.z0 - a.z0 >= job.least_z) + 32 * (a.z1 - solid.z1 >= job.least_z)
        else:
            sides += (a.x1 == solid.x0) + 2 * (a.x0 == solid.x1) + 4 * (a.y1 == solid.y0) + 8 * (a.y0 == solid.y1)
            sides += 16 * (a.z1 == solid.z0) + 32 * (a.z0 == solid.z1)
            if job.supported and a.z0 == solid.z1:
                a.attempt = 0
                anchor(setup, layout, style, a)
        layout.indices[i] |= sides
    return near


@inner
def _cut_at(a: Bounds, solid: Bounds, side: int) -> None:
    a.x1, a.x0 = solid.x0 if side == 0 else a.x1, solid.x1 if side == 1 else a.x0
    a.y1, a.y0 = solid.y0 if side == 2 else a.y1, solid.y1 if side == 3 else a.y0
    a.z1, a.z0 = solid.z0 if side == 4 else a.z1, solid.z1 if side == 5 else a.z0


@inner
def _add_pieces(setup: Setup, layout: Layout, style: Style, solid: Bounds, near: int, side: int) -> None:
    """What the cut spaces keep on one side of the solid. Only a space with room on that side can contain a piece."""
    tally, spaces, listed, end = layout.tally, layout.spaces, layout.indices, near
    for i in range(near):
        listed[end] = listed[i]
        end += listed[i] >> side & 1
    for i in range(end - 1, near - 1, -1):
        if not listed[i] & _CUT or tally.spaces == len(spaces):  # Losing a space can only lose room, never overlap.
            continue
        spaces[tally.spaces] = spaces[listed[i] >> _MARKS]
        piece, containing = spaces[tally.spaces], 0
        _cut_at(piece, solid, side)
        for j in range(near, end):
            containing += contains(spaces[listed[j] >> _MARKS], piece)
        piece.attempt = 0
        if containing > 1:  # Its own space leaves the list, so that one of two equal pieces is kept.
            end -= 1
            listed[i] = listed[end]
        elif anchor(setup, layout, style, piece):
            tally.spaces += 1
        tally.work += 1


@inner
def occupy(setup: Setup, layout: Layout, style: Style) -> None:
    """Count the solid that was just written after the last one, and take it out of the spaces."""
    tally, solid = layout.tally, layout.solids[layout.tally.solids]
    set_front(layout.solids, tally.solids)
    tally.solids += 1
    tally.work += 8 + tally.spaces // 8
    near = _list_near(setup, layout, style, solid)
    for side in range(6):
        _add_pieces(setup, layout, style, solid, near, side)
    for i in range(near - 1, -1, -1):
        if layout.indices[i] & _CUT:
            tally.spaces -= 1
            layout.spaces[layout.indices[i] >> _MARKS] = layout.spaces[tally.spaces]


@inner
def wake(setup: Setup, layout: Layout, style: Style) -> None:
    """Give every space its first anchor again."""
    for s in range(layout.tally.spaces):
        space = layout.spaces[s]
        space.attempt, space.rank = 0, ASLEEP
        anchor(setup, layout, style, space)
    layout.tally.woken = layout.tally.grids
