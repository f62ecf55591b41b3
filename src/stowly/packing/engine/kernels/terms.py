"""What the rule terms say about one grid among those placed."""

import math

from stowly.cargo.problem import SQUARELY
from stowly.core.arrays import FloatArray, IntArray
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import footprints_overlap, shared
from stowly.packing.engine.kernels.order import facing
from stowly.packing.engine.kernels.records import (
    ALIGNED,
    ATTRACT,
    CLUSTER,
    COUNT,
    FORBID,
    LAYERS,
    NO,
    ORIENTED,
    PULL,
    REQUIRE,
    WITHIN,
    Setup,
    Term,
)
from stowly.packing.instance.grids import REAR, TOP, Grid, Grids
from stowly.packing.instance.scale import SLACK
from stowly.rules.terms import Compare, Relation

GREATER, SAME = int(Compare.GREATER), int(Compare.SAME)
ON, UNDER, IN_FRONT, BEHIND, LEFT, RIGHT, BESIDE, TOUCHING = map(int, list(Relation)[:8])
NEAR, OVER, BLOCKING, PAST, WITH, CROWDING, SQUARELY_ON, ASKEW_ON = map(int, list(Relation)[8:])


@inner
def paired(term: Term, first: float, second: float) -> bool:
    if term.compare == GREATER:
        return first > second
    return first == second if term.compare == SAME else (first < second) | (first > second)


@inner
def _shared_by(every: bool, low: int, high: int, edge: int, other_low: int, other_high: int) -> int:
    """What a row of boxes shares with an interval: as a whole, or the least that any one box does."""
    if every:
        return min(shared(low, low + edge, other_low, other_high), shared(high - edge, high, other_low, other_high))
    return shared(low, high, other_low, other_high)


@inner
def _most_shared(low: int, high: int, edge: int, other_low: int, other_high: int, other_edge: int) -> int:
    """The most that a box of one row shares with a box of another."""
    most = 0
    for start in range(low, high, edge):
        cell = max(
            other_low, min(other_high - other_edge, start + edge // 2 - (start + edge // 2 - other_low) % other_edge)
        )
        most = max(most, shared(start, start + edge, cell, cell + other_edge))
    return most


@inner
def _lies(a: Grid, b: Grid, relation: int) -> bool:
    """Whether some box of `a`, which rests on `b`, does so squarely, or askew."""
    if relation == ASKEW_ON:
        return a.dx != b.dx or a.dy != b.dy or (a.x0 - b.x0) % a.dx != 0 or (a.y0 - b.y0) % a.dy != 0
    along, across = _most_shared(a.x0, a.x1, a.dx, b.x0, b.x1, b.dx), _most_shared(a.y0, a.y1, a.dy, b.y0, b.y1, b.dy)
    return float(along) * across > SQUARELY * a.dx * a.dy * SLACK


@inner
def relates(a: Grid, b: Grid, relation: int, distance: float, every: bool) -> bool:
    """Whether some box of grid `a`, or `every` one, stands in the relation to some box of `b`."""
    x = _shared_by(every, a.x0, a.x1, a.dx, b.x0, b.x1)
    y = _shared_by(every, a.y0, a.y1, a.dy, b.y0, b.y1)
    z = _shared_by(every, a.z0, a.z1, a.dz, b.z0, b.z1)
    stacked, along, across = (z == 0) & (x > 0) & (y > 0), (x == 0) & (y > 0) & (z > 0), (y == 0) & (x > 0) & (z > 0)
    if relation <= UNDER:
        return stacked and (a.z0 > b.z0) == (relation == ON)
    if relation <= BEHIND:
        return along and (a.x0 > b.x0) == (relation == IN_FRONT)
    if relation <= RIGHT:
        return across and (a.y0 > b.y0) == (relation == RIGHT)
    along |= (x > 0) & (y > 0) & (z > 0)  # The bounds of staggered cylinders overlap.
    if relation >= SQUARELY_ON:
        return stacked and a.z0 > b.z0 and _lies(a, b, relation)
    if relation <= TOUCHING:
        return along or across or (stacked and relation == TOUCHING)
    if relation == NEAR:
        gap = math.sqrt(float(min(x, 0)) ** 2 + float(min(y, 0)) ** 2 + float(min(z, 0)) ** 2)
        return stacked or along or across or (gap <= distance * SLACK if every else gap * SLACK < distance)
    if relation <= BLOCKING:
        in_line = z > 0 and (y if b.way == REAR else x) > 0 and facing(a, b.way)[0] >= facing(b, b.way)[1]
        return (x > 0 and y > 0 and a.z0 >= b.z1) or (relation == BLOCKING and b.way != TOP and in_line)
    if relation == PAST:
        return (a.x0 + a.dx if every else a.x1) - b.x0 > distance * SLACK
    return relation == WITH or (z > 0 and -x * SLACK < distance and -y * SLACK < distance)


@inner
def _relates_within(a: Grid, relation: int, distance: float) -> bool:
    """Whether two boxes of one grid stand in the relation."""
    along, across, stacked = a.nx > 1, a.ny > 1, a.nz > 1
    if relation <= UNDER or relation == OVER or relation >= SQUARELY_ON:
        return stacked and relation != ASKEW_ON
    if relation <= RIGHT:
        return along if relation <= BEHIND else across
    if relation in (BESIDE, CROWDING):
        return along or across
    if relation == BLOCKING:
        return along or stacked
    return (along or across or stacked) and (relation != PAST or a.x1 - a.x0 > distance)


@inner
def _meets_region(a: Grid, regions: IntArray, r: int) -> bool:
    lows, highs, edges = (a.x0, a.y0, a.z0), (a.x1, a.y1, a.z1), (a.dx, a.dy, a.dz)
    meets = True
    for axis in range(3):
        meets &= (regions[r, axis] <= lows[axis]) & (highs[axis] - edges[axis] <= regions[r, 3 + axis])
        meets &= (regions[r, 6 + axis] <= lows[axis] + edges[axis]) & (highs[axis] <= regions[r, 9 + axis])
    return meets


@inner
def _longest_chain(keys: FloatArray, t: int, grids: Grids, g: int) -> int:
    """Boxes in the longest chain of the term's box types that runs down from grid `g`."""
    for i in range(g):
        grids[i].depth = 0
    grids[g].depth = longest = grids[g].nz
    for i in range(g, -1, -1):
        upper = grids[i]
        if upper.depth:
            longest = max(longest, upper.depth)
            for j in range(i):
                lower = grids[j]
                if lower.z1 == upper.z0 and keys[t, lower.box_type, 0] > 0 and footprints_overlap(upper, lower):
                    lower.depth = max(lower.depth, upper.depth + lower.nz)
    return longest


@inner
def _out_of_line(keys: FloatArray, t: int, axis: int, grids: Grids, g: int) -> bool:
    a = grids[g]
    low, high = (a.x0, a.y0, a.z0)[axis], (a.x1, a.y1, a.z1)[axis]
    lows = highs = centres = (a.nx, a.ny, a.nz)[axis] == 1
    for i in range(g):
        b = grids[i]
        if keys[t, b.box_type, 0] > 0:
            other_low, other_high = (b.x0, b.y0, b.z0)[axis], (b.x1, b.y1, b.z1)[axis]
            lows &= low == other_low
            highs &= high == other_high
            centres &= low + high == other_low + other_high
    return not (lows or highs or centres)


@inner
def _banned_pairs(term: Term, keys: FloatArray, t: int, grids: Grids, g: int) -> int:
    a = grids[g]
    first, second = keys[t, a.box_type, 0], keys[t, a.box_type, 1]
    if math.isnan(first) and math.isnan(second):
        return 0
    within = paired(term, first, second) and _relates_within(a, term.relation, term.amount)
    found = a.nx * a.ny * a.nz * within
    for i in range(g):
        b = grids[i]
        if term.relation <= UNDER and a.z0 != b.z1 and a.z1 != b.z0:
            continue
        one_way = paired(term, first, keys[t, b.box_type, 1]) and relates(a, b, term.relation, term.amount, NO)
        if one_way or (paired(term, keys[t, b.box_type, 0], second) and relates(b, a, term.relation, term.amount, NO)):
            found += min(a.nx * a.ny, b.nx * b.ny)
    return found


@inner
def _lacks_partner(term: Term, keys: FloatArray, t: int, grids: Grids, g: int, count: int) -> bool:
    """Every box needs one under a requirement. In a cluster some box does, unless the grid is the first of it."""
    a, every, partners = grids[g], term.op == REQUIRE, 0
    first, second = keys[t, a.box_type, 0], keys[t, a.box_type, 1]
    symmetric = BESIDE <= term.relation <= NEAR or term.relation == WITH
    if every and symmetric and paired(term, first, second) and _relates_within(a, term.relation, term.amount):
        return False
    for i in range((count if every else g) - 1, -1, -1):
        if i != g and paired(term, first, keys[t, grids[i].box_type, 1]):
            partners += 1
            if relates(a, grids[i], term.relation, term.amount, every):
                return False
    return every or partners > 0


@inner
def _total(keys: FloatArray, t: int, grids: Grids, count: int) -> float:
    total = 0.0
    for i in range(count):
        if keys[t, grids[i].box_type, 0] > 0:
            total += keys[t, grids[i].box_type, 0] * grids[i].nx * grids[i].ny * grids[i].nz
    return total


@inner
def breaches(term: Term, keys: FloatArray, t: int, regions: IntArray, grids: Grids, g: int, count: int) -> int:
    """Roughly how many boxes break term `t` because of grid `g`; exactly 0 when none does.

    Only earlier grids are looked at, except that a needed partner may be any of the first `count`.
    """
    a = grids[g]
    first, boxes = keys[t, a.box_type, 0], a.nx * a.ny * a.nz
    if term.op == FORBID:
        return _banned_pairs(term, keys, t, grids, g)
    if math.isnan(first):  # The term leaves this box type out.
        return 0
    if term.op in (REQUIRE, CLUSTER):
        return boxes * _lacks_partner(term, keys, t, grids, g, count)
    if term.op == WITHIN:
        for r in range(term.first, term.last):
            if _meets_region(a, regions, r):
                return 0
        return boxes
    if term.op == ORIENTED:
        return 0 if int(first) >> ((a.dx > a.dy) + 2 * (a.dx > a.dz) + 4 * (a.dy > a.dz)) & 1 else boxes
    if term.op == LAYERS:
        return a.nx * a.ny * max(0, min(a.nz, _longest_chain(keys, t, grids, g) - int(term.amount)))
    if term.op == COUNT:
        return boxes if _total(keys, t, grids, g + 1) > term.amount * SLACK else 0
    return boxes if term.op == ALIGNED and _out_of_line(keys, t, term.axis, grids, g) else 0


@inner
def drift(setup: Setup, grids: Grids, g: int, count: int) -> float:
    """The cost of grid `g` under the terms that vary smoothly with its position."""
    job, keys, a = setup.job, setup.keys, grids[g]
    x, y, z = (a.x0 + a.x1) / 2, (a.y0 + a.y1) / 2, (a.z0 + a.z1) / 2
    cost = 0.0
    for t in range(job.terms):
        term = setup.terms[t]
        if term.op == PULL:
            shares = (x / job.length, y / job.width, z / job.height)
            for axis in range(3):
                share = shares[axis]
                if term.first < term.last:
                    share = abs(share - setup.regions[term.first, axis] / (job.length, job.width, job.height)[axis])
                cost += term.weight * keys[t, a.box_type, axis] * share
        elif term.op == ATTRACT and not math.isnan(keys[t, a.box_type, 0]):
            total = boxes = 0.0
            for i in range(count):
                b = grids[i]
                if paired(term, keys[t, a.box_type, 0], keys[t, b.box_type, 1]):
                    apart = ((b.x0 + b.x1) / 2 - x) ** 2 + ((b.y0 + b.y1) / 2 - y) ** 2 + ((b.z0 + b.z1) / 2 - z) ** 2
                    # The variance of box centres within each grid adds to the mean square distance.
                    for c in (a, b):
                        apart += (float(c.dx) ** 2 * (c.nx**2 - 1) + float(c.dy) ** 2 * (c.ny**2 - 1)) / 12
                        apart += float(c.dz) ** 2 * (c.nz**2 - 1) / 12
                    others = b.nx * b.ny * b.nz - (i == g)
                    total += others * math.sqrt(apart)
                    boxes += others
            if boxes:
                diagonal = math.sqrt(float(job.length) ** 2 + float(job.width) ** 2 + float(job.height) ** 2)
                cost += term.weight * term.amount * total / boxes / diagonal
    return cost * a.nx * a.ny * a.nz
