"""An order of loading in which nothing is walled in."""

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.compiler import inlined, kernel
from stowly.packing.instance.grids import Grid, Grids


@inlined
def _precedes(a: Grid, b: Grid) -> bool:
    """Whether `a` lies under `b` or, seen from the door, behind it."""
    under = (a.z1 <= b.z0) & (a.x0 < b.x1) & (b.x0 < a.x1)
    behind = (a.x1 <= b.x0) & (a.z0 < b.z1) & (b.z0 < a.z1)
    return (a.y0 < b.y1) & (b.y0 < a.y1) & (under | behind)


@inlined
def closes_a_ring(grids: Grids, newest: int, waiting: IntArray) -> bool:
    """Whether the newest grid would have to go through the door both before and after some other."""
    count = 0
    for i in range(newest):
        grids[i].depth = follows = _precedes(grids[newest], grids[i])
        waiting[count] = i
        count += follows
    while count:
        count -= 1
        later = grids[waiting[count]]
        if _precedes(later, grids[newest]):
            return True
        for i in range(newest):
            if _precedes(later, grids[i]) and not grids[i].depth:
                grids[i].depth, waiting[count] = 1, i
                count += 1
    return False


@kernel
def loading_order(grids: Grids, order: IntArray) -> None:
    """Fill `order`, keeping to the given order where it can be followed. The grids must form no ring."""
    for i in range(len(grids)):
        waits = 0
        for j in range(len(grids)):
            waits += _precedes(grids[j], grids[i])
        grids[i].depth = waits
    for step in range(len(grids)):
        ready = 0
        while ready + 1 < len(grids) and grids[ready].depth:
            ready += 1
        order[step], grids[ready].depth = ready, -1
        for j in range(len(grids)):
            grids[j].depth -= _precedes(grids[ready], grids[j])
