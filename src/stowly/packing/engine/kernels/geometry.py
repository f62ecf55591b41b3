"""Small questions about cuboids, and the kernels' random numbers."""

from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.records import LEVEL_BUCKETS, Move, Style
from stowly.packing.instance.grids import Grid
from stowly.packing.instance.records import Bounds, Records

_FEW = 24  # So many are quicker to look at than to search.


@inner
def shared(low: int, high: int, other_low: int, other_high: int) -> int:
    """Length that two intervals share; negative is a gap."""
    return min(high, other_high) - max(low, other_low)


@inner
def footprints_overlap(a: Bounds, b: Bounds) -> bool:
    return (a.x0 < b.x1) & (b.x0 < a.x1) & (a.y0 < b.y1) & (b.y0 < a.y1)


@inner
def shared_footprint(a: Bounds, b: Bounds) -> float:
    return float(max(0, shared(a.x0, a.x1, b.x0, b.x1))) * max(0, shared(a.y0, a.y1, b.y0, b.y1))


@inner
def adjoin(a: Bounds, b: Bounds, gap: int) -> bool:
    """Whether they face each other across no more than this gap."""
    x, y, z = shared(a.x0, a.x1, b.x0, b.x1), shared(a.y0, a.y1, b.y0, b.y1), shared(a.z0, a.z1, b.z0, b.z1)
    return (min(x, y, z) >= -gap) & (int(x > 0) + int(y > 0) + int(z > 0) >= 2)


@inner
def contains(outer: Bounds, a: Bounds) -> bool:
    lows = (outer.x0 <= a.x0) & (outer.y0 <= a.y0) & (outer.z0 <= a.z0)
    return lows & (a.x1 <= outer.x1) & (a.y1 <= outer.y1) & (a.z1 <= outer.z1)


@inner
def set_bounds(a: Bounds, x: int, y: int, z: int, dx: int, dy: int, dz: int) -> None:
    a.x0, a.y0, a.z0, a.x1, a.y1, a.z1 = x, y, z, x + dx, y + dy, z + dz


@inner
def set_front(placed: Records[Grid] | Records[Move], newest: int) -> None:
    placed[newest].front = max(placed[newest].x1, placed[newest - 1].front if newest else 0)


@inner
def first_past(placed: Records[Grid] | Records[Move], count: int, x: int) -> int:
    """Where to start looking in `placed[:count]` for what ends beyond `x`: late, in a load built wall by wall."""
    low, high = 0, count * (count > _FEW)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if placed[middle].front > x else (middle + 1, high)
    return low


@inner
def bucket_of(height: int) -> int:
    return (height % 65521 * 40503 >> 7) & (LEVEL_BUCKETS - 1)


@inner
def scramble(number: int) -> float:
    """A number in (0, 1) that looks random but depends only on `number`."""
    mixed = (number & 0x7FFFFFFF) * 1103515245 & 0x7FFFFFFF
    mixed = (mixed ^ mixed >> 15) * 739982445 & 0x7FFFFFFF
    mixed = (mixed ^ mixed >> 13) * 695872825 & 0x7FFFFFFF
    return ((mixed ^ mixed >> 16) + 0.5) / 2147483648.0


@inner
def draw(style: Style) -> float:
    style.random += 1
    return scramble(style.random)
