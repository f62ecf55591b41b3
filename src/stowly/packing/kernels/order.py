"""An order of loading in which nothing is walled in."""

from stowly.core.arrays import IntArray
from stowly.packing.kernels.compiler import inlined, inner, kernel
from stowly.packing.kernels.records import Record, Records


@inlined
def _precedes(a: Record, b: Record) -> bool:
    """Whether `a` lies under `b` or, seen from the door, behind it."""
    under = (a.z1 <= b.z0) & (a.x0 < b.x1) & (b.x0 < a.x1)
    behind = (a.x1 <= b.x0) & (a.z0 < b.z1) & (b.z0 < a.z1)
    return (a.y0 < b.y1) & (b.y0 < a.y1) & (under | behind)


@inner
def sort_for_door(grids: Records, count: int, order: IntArray) -> bool:
    """Fill `order`, keeping to the given order where it can be followed. False if the grids block each other in a ring."""
    for i in range(count):
        waits = 0
        for j in range(count):
            waits += _precedes(grids[j], grids[i])
        grids[i].depth = waits
    for step in range(count):
        ready = 0
        while ready < count and grids[ready].depth:
            ready += 1
        if ready == count:
            return False
        order[step], grids[ready].depth = ready, -1
        for j in range(count):
            grids[j].depth -= _precedes(grids[ready], grids[j])
    return True


@kernel
def loading_order(grids: Records, order: IntArray) -> bool:
    return sort_for_door(grids, len(grids), order)
