"""Which grids must be loaded before which, and an order that keeps to that.

Grids may be placed in any order. Each records what must be empty as it goes in, and a load is feasible as long as
those needs form no ring.
"""

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.geometry import footprints_overlap
from stowly.packing.instance.grids import REAR, RIGHT_SIDE, TOP, Grid, Grids
from stowly.packing.instance.records import Bounds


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
def has_a_turn(grids: Grids, newest: int, others: IntArray, last: bool) -> bool:
    """Whether no chain of needs leads from the newest grid back to it or, if it is to go in `last`, anywhere.

    `others` is kept in three parts: the grids that must follow, those that may, and those too far back to look at.
    """
    for i in range(newest):
        others[i] = i
    grid, horizon, following, near, step = grids[newest], grids[newest].x1, 0, 0, 0
    while True:
        back = grid.x0 if grid.way in (REAR, TOP) and not grid.before else -1
        if back < horizon:
            horizon = back - (grid.x1 - grid.x0)
            for i in range(near, newest):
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
def _next_due(grids: Grids, count: int, first: int) -> int:
    """Grid `first` if it is ready, and otherwise one that it waits for."""
    due = first
    for _ in range(count):
        if not grids[due].depth:
            break
        for i in range(first, count):
            if grids[i].depth >= 0 and i != due and precedes(grids[i], grids[due]):
                due = i
                break
    return due


@inner
def sort_for_loading(grids: Grids, count: int, order: IntArray, by_product: bool) -> int:
    """Fill `order` for grids[:count], keeping to the given order where it can be followed. They must form no ring.

    `by_product` stays with a box type for as long as any of its grids is ready. Returns the number of runs of one type.
    """
    for i in range(count):
        waits = 0
        for j in range(count):
            waits += (i != j) & precedes(grids[j], grids[i])
        grids[i].depth = waits  # -1 once it is loaded.
    first, runs, box_type, due = 0, 0, -1, -1
    for step in range(count):
        while grids[first].depth < 0:
            first += 1
        due = _next_due(grids, count, first) if due < 0 else due
        loaded = grids[due]
        runs += loaded.box_type != box_type
        order[step], loaded.depth, box_type, due = due, -1, loaded.box_type, -1
        for j in range(count - 1, first - 1, -1):
            if grids[j].depth >= 0:
                grids[j].depth -= precedes(loaded, grids[j])
                due = j if by_product and not grids[j].depth and grids[j].box_type == box_type else due
    return runs


@kernel
def loading_order(grids: Grids, order: IntArray, by_product: bool) -> None:
    sort_for_loading(grids, len(grids), order, by_product)
