"""Which grids must be loaded before which, and an order that keeps to that.

Grids may be placed in any order. Each records what must be empty as it goes in, and a load is feasible as long as
those needs form no ring.
"""

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.geometry import first_past, footprints_overlap, set_front
from stowly.packing.instance.grids import REAR, RIGHT_SIDE, TOP, Grid, Grids
from stowly.packing.instance.records import Bounds

_LOADED = -1  # As the `depth` of a grid that is being sorted.


@inner
def facing(a: Bounds, way: int) -> tuple[int, int, int, int]:
    """Seen from an opening: its far and near faces, which grow towards the opening, and its span across."""
    if way == REAR:
        return a.x0, a.x1, a.y0, a.y1
    return (a.y0, a.y1, a.x0, a.x1) if way == RIGHT_SIDE else (-a.y1, -a.y0, a.x0, a.x1)


@inner
def precedes(a: Grid, b: Grid) -> bool:
    """Whether `a` lies under `b`, could not be brought in past it, or has an earlier turn."""
    far, (other_far, near, low, high) = facing(a, a.way)[0], facing(b, a.way)
    # The bounds of staggered cylinders overlap, and then it is the farther one that goes first.
    overlap = footprints_overlap(a, b)
    ahead = (other_far if overlap else near) > far
    in_sweep = ahead & (low < a.sweep1) & (a.sweep0 < high) & (a.z0 < b.z1) & (b.z0 < a.z1)
    in_lane = (near > a.standoff) & (low < a.lane1) & (a.lane0 < high)
    return in_sweep | in_lane | ((a.z0 < b.z0) & overlap) | (a.before & b.after != 0)


@inner
def _back(a: Grid) -> int:
    """It precedes no grid that ends by here."""
    return a.x0 if a.way in (REAR, TOP) and not a.before else -1


@inner
def has_a_turn(grids: Grids, newest: int, others: IntArray, last: bool) -> bool:
    """Whether no chain of needs leads from the newest grid back to it or, if it is to go in `last`, anywhere.

    `others` is kept in three parts: the grids that must follow, those that may, and those too far back to look at.
    """
    grid, horizon, following, near, listed, step = grids[newest], grids[newest].x1, 0, 0, 0, 0
    while True:
        if _back(grid) < horizon:
            horizon = _back(grid) - (grid.x1 - grid.x0)
            for i in range(first_past(grids, newest - listed, horizon), newest - listed):
                others[listed] = i
                listed += 1
            for i in range(near, listed):
                if grids[others[i]].x1 > horizon:
                    others[i], others[near] = others[near], others[i]
                    near += 1
        for i in range(following, near):
            if precedes(grid, grids[others[i]]):
                if last or precedes(grids[others[i]], grids[newest]):
                    return False
                others[i], others[following] = others[following], others[i]
                following += 1
        if step == following:
            return True
        grid, step = grids[others[step]], step + 1


@inner
def _awaited(grids: Grids, count: int, first: int, g: int) -> int:
    """The first grid from `first` on that is yet to be loaded and must precede grid `g`, or -1."""
    for i in range(first, count):
        if grids[i].back >= grids[g].x1:
            break
        if grids[i].depth != _LOADED and i != g and precedes(grids[i], grids[g]):
            return i
    return -1


@inner
def _next_due(grids: Grids, count: int, first: int, box_type: int) -> int:
    """The first grid of this box type that is ready; failing that grid `first`, or one that it waits for."""
    for g in range(first, count * (box_type >= 0)):
        if grids[g].box_type == box_type and grids[g].depth != _LOADED and _awaited(grids, count, first, g) < 0:
            return g
    due = first
    for _ in range(count):
        awaited = _awaited(grids, count, first, due)
        if awaited < 0:
            break
        due = awaited
    return due


@inner
def sort_for_loading(grids: Grids, count: int, order: IntArray, by_product: bool) -> int:
    """Fill `order` for grids[:count], keeping to the given order where it can be followed. They must form no ring.

    `by_product` stays with a box type for as long as any of its grids is ready. Returns the number of runs of one type.
    Each grid's `front` and `back` are left set.
    """
    for g in range(count):
        set_front(grids, g)
        last = grids[count - 1 - g]
        last.depth, last.back = 0, min(_back(last), grids[count - g].back) if g else _back(last)
    first, runs, box_type = 0, 0, -1
    for step in range(count):
        while grids[first].depth == _LOADED:
            first += 1
        order[step] = due = _next_due(grids, count, first, box_type if by_product else -1)
        runs += grids[due].box_type != box_type
        grids[due].depth, box_type = _LOADED, grids[due].box_type
    return runs


@kernel
def loading_order(grids: Grids, order: IntArray, by_product: bool) -> None:
    sort_for_loading(grids, len(grids), order, by_product)
