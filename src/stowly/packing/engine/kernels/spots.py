"""Where in a space to try a block whose terms may want it away from the corner."""

import math

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.feasibility import add_block, remove_grids
from stowly.packing.engine.kernels.geometry import bucket_of, footprints_overlap, set_bounds, shared
from stowly.packing.engine.kernels.records import (
    ALIGNED,
    CLUSTER,
    FORBID,
    ONE,
    REQUIRE,
    WITHIN,
    ZERO,
    Layout,
    Move,
    Setup,
    Space,
    Term,
)
from stowly.packing.engine.kernels.terms import CROWDING, NEAR, PAST, drift, paired
from stowly.packing.instance.grids import Grids
from stowly.packing.instance.records import Bounds

MOST_SPOTS = 64
_MANY_GRIDS = 60  # In a large load there is always another space, so fewer spots are tried in each.
HOPELESS = math.nan  # No block of the box type can go anywhere in the space.


@inner
def _add(spots: IntArray, count: int, space: Space, move: Move, x: int, y: int) -> int:
    """Append the nearest corner to (x, y) that keeps the block in the space, unless it is there already."""
    x = max(space.x0, min(x, space.x1 - (move.x1 - move.x0)))
    y = max(space.y0, min(y, space.y1 - (move.y1 - move.y0)))
    for i in range(count):
        if spots[i, 0] == x and spots[i, 1] == y:
            return count
    if count == MOST_SPOTS:
        return count
    spots[count, 0], spots[count, 1] = x, y
    return count + 1


@inner
def _into_region(regions: IntArray, r: int, axis: int, low: int, edge: int) -> int:
    return max(
        regions[r, axis], regions[r, 6 + axis] - edge, min(low, regions[r, 3 + axis], regions[r, 9 + axis] - edge)
    )


@inner
def _reaches_region(regions: IntArray, r: int, space: Space) -> bool:
    reaches = space.z0 >= regions[r, 2]
    for axis in range(3):
        low, high = (space.x0, space.y0, space.z0)[axis], (space.x1, space.y1, space.z1)[axis]
        reaches &= (regions[r, axis] < high) & (regions[r, 6 + axis] <= high)
        reaches &= (low <= regions[r, 3 + axis]) & (low < regions[r, 9 + axis])
    return reaches


@inner
def _all_within(space: Space, b: Bounds, distance: float) -> bool:
    """Whether no point of the space's floor is `distance` from `b`."""
    x, y = max(0, b.x0 - space.x0, space.x1 - b.x1), max(0, b.y0 - space.y0, space.y1 - b.y1)
    return float(x) ** 2 + float(y) ** 2 + float(max(0, b.z0 - space.z0, space.z0 - b.z1)) ** 2 < distance**2


@inner
def _add_around(spots: IntArray, count: int, space: Space, move: Move, b: Bounds, away: int, squarely: bool) -> int:
    """Spots in line with `b`, or this far `away` from it. To go `squarely` is to move along one axis only."""
    dx, dy = move.x1 - move.x0, move.y1 - move.y0
    for x in (move.x0, b.x0, b.x1 - dx, b.x1 + away, b.x0 - dx - away):
        for y in (move.y0, b.y0, b.y1 - dy, b.y1 + away, b.y0 - dy - away):
            if not squarely or x == move.x0 or y == move.y0:
                count = _add(spots, count, space, move, x, y)
    return count


@inner
def _keeps_away(term: Term) -> bool:
    return term.op == FORBID and term.relation in (NEAR, PAST, CROWDING)


@inner
def _needs_one_close(term: Term, partners: int) -> bool:
    close = (term.op == CLUSTER and partners > 0) or (term.op == REQUIRE and term.relation <= NEAR and not term.late)
    return close and term.weight == math.inf


@inner
def _most_spots(layout: Layout) -> int:
    return 4 if layout.tally.grids > _MANY_GRIDS else MOST_SPOTS - 24


@inner
def _add_by_partners(
    setup: Setup, layout: Layout, space: Space, move: Move, box_type: int, t: int, spots: IntArray, count: int
) -> int:
    """Spots beside the grids that term `t` pairs the box type with. 0 if it rules the space out."""
    term, keys, keeps_away = setup.terms[t], setup.keys, _keeps_away(setup.terms[t])
    reach, partners, close = math.ceil(term.amount), 0, 0
    away = max(reach, int(term.relation == NEAR)) * keeps_away
    for g in range(layout.tally.grids - 1, -1, -1):
        b = layout.grids[g]
        needed = paired(term, keys[t, box_type, 0], keys[t, b.box_type, 1])
        if not (needed or paired(term, keys[t, b.box_type, 0], keys[t, box_type, 1])):
            continue
        partners += needed
        if keeps_away and term.weight == math.inf and term.relation == NEAR and _all_within(space, b, term.amount):
            return 0
        gap = -min(shared(space.x0, space.x1, b.x0, b.x1), shared(space.y0, space.y1, b.y0, b.y1))
        if term.op != ALIGNED and max(gap, -shared(space.z0, space.z1, b.z0, b.z1)) > reach:
            continue
        close += needed
        if count <= _most_spots(layout) and (term.op == ALIGNED or -shared(move.z0, move.z1, b.z0, b.z1) <= reach):
            count = _add_around(spots, count, space, move, b, away, keeps_away)
    stranded = _needs_one_close(term, partners) and not (math.isnan(keys[t, box_type, 0]) or close)
    return 0 if stranded else count


@inner
def _add_corners(layout: Layout, space: Space, move: Move, spots: IntArray, count: int) -> int:
    """Of the tops beneath the space, and its own."""
    c = layout.levels[bucket_of(space.z0)] if space.z0 else -1
    while c >= 0 and count < _most_spots(layout) + 12:
        top = layout.columns[c]
        c = top.next
        if top.z1 == space.z0 and footprints_overlap(top, space):
            count = _add(spots, count, space, move, top.x0, top.y0)
            count = _add(spots, count, space, move, top.x1 - (move.x1 - move.x0), top.y1 - (move.y1 - move.y0))
    for x in (space.x0, space.x1):
        for y in (space.y0, space.y1):
            count = _add(spots, count, space, move, x, y)
    return count


@inner
def _add_in_regions(regions: IntArray, term: Term, space: Space, move: Move, spots: IntArray, count: int) -> int:
    """Each spot, brought into each of the term's regions. 0 if it rules the space out."""
    dx, dy, before = move.x1 - move.x0, move.y1 - move.y0, count
    only = term.weight == math.inf and term.last - term.first == 1
    if only and not _reaches_region(regions, term.first, space):
        return 0
    for r in range(term.first, term.last):
        for i in range(before):
            x, y = _into_region(regions, r, ZERO, spots[i, 0], dx), _into_region(regions, r, ONE, spots[i, 1], dy)
            if only and i:  # A spot outside the only region is of no use, so it is moved rather than copied.
                spots[i, 0], spots[i, 1] = max(space.x0, min(x, space.x1 - dx)), max(space.y0, min(y, space.y1 - dy))
            else:
                count = _add(spots, count, space, move, x, y)
    return count


@inner
def list_spots(setup: Setup, layout: Layout, space: Space, move: Move, box_type: int, spots: IntArray) -> int:
    """Fill `spots` with low corners (x, y): the move's own, those that line up with partners, and other corners.

    Returns their number, which is 0 if a hard term rules the whole space out for this box type.
    """
    count = _add(spots, ZERO, space, move, move.x0, move.y0)
    for t in range(setup.job.terms):
        if count and (_keeps_away(setup.terms[t]) or setup.terms[t].op in (REQUIRE, CLUSTER, ALIGNED)):
            count = _add_by_partners(setup, layout, space, move, box_type, t, spots, count)
    count = _add_corners(layout, space, move, spots, count) if count else 0
    for t in range(setup.job.terms):
        if count and setup.terms[t].op == WITHIN and setup.keys[t, box_type, 0] > 0:
            count = _add_in_regions(setup.regions, setup.terms[t], space, move, spots, count)
    return count


@inner
def try_block(
    setup: Setup, layout: Layout, parts: Grids, first: int, last: int, space: Space, move: Move, spots: IntArray
) -> float:
    """The soft penalty of parts[first:last] at `move`, infinity or `HOPELESS`.

    A guided block's move shifts to its best spot.
    """
    tally, box_type, before = layout.tally, parts[first].box_type, layout.tally.grids
    dx, dy, dz = move.x1 - move.x0, move.y1 - move.y0, move.z1 - move.z0
    spots[0, 0], spots[0, 1] = move.x0, move.y0
    lowest, penalty, chosen, i, count = math.inf, math.inf, 0, 0, 1
    while i < count:
        set_bounds(move, spots[i, 0], spots[i, 1], move.z0, dx, dy, dz)
        cost = added = add_block(setup, layout, parts, first, last, move)
        if added < math.inf:
            if setup.job.smooth and setup.box_types[box_type].guided:
                cost += drift(setup, layout.grids, before, tally.grids)
                tally.work += before // 4
            remove_grids(setup, layout, before)
            if cost < lowest - 1e-9:
                lowest, penalty, chosen = cost, added, i
            if not (setup.job.smooth or added):
                break
        if i == 0 and setup.box_types[box_type].guided:
            count = list_spots(setup, layout, space, move, box_type, spots)
            tally.work += 4 + before // 8
            if not count:
                return HOPELESS
        i += 1
    set_bounds(move, spots[chosen, 0], spots[chosen, 1], move.z0, dx, dy, dz)
    return penalty
