"""The one feasibility test: whether a grid may be set down in free space, given the stock, support, loads and terms.

Toppling is ruled out without knowing any weight. Each column has a *core*: a rectangle within which any force can
be passed on to the cores beneath it, and so to the floor. A column may stand where cores surround its centre.
"""

import math

import numpy as np

from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.access import set_turn, set_way
from stowly.packing.engine.kernels.bits import highest_bit
from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import (
    bucket_of,
    first_past,
    footprints_overlap,
    set_bounds,
    set_front,
    shared_footprint,
)
from stowly.packing.engine.kernels.order import has_a_turn
from stowly.packing.engine.kernels.records import NEARBY, Column, Layout, Move, Setup
from stowly.packing.engine.kernels.rounds import BOX, UPRIGHT, cradle, set_form, true_contact
from stowly.packing.engine.kernels.terms import breaches
from stowly.packing.instance.grids import Grid, Grids
from stowly.packing.instance.records import Records
from stowly.packing.instance.scale import SLACK

_MARGIN = 0.01  # of a box's edge, by which its centre must be clear of tipping


@inner
def _find_core(column: Column, columns: Records[Column], beneath: IntArray, count: int) -> bool:
    """Cut the column's core down to those of `beneath[:count]`, and say whether they surround its centre."""
    centre_x, centre_y = (column.x0 + column.x1) / 2, (column.y0 + column.y1) / 2
    length, width = float(column.core_x1 - column.core_x0), float(column.core_y1 - column.core_y0)
    margin_x, margin_y = _MARGIN * length, _MARGIN * width
    quadrants, covered, best = 0, 0.0, 0.0
    core = (0, 0, 0, 0)
    for i in range(count):
        lower = columns[beneath[i]]
        x0, x1 = max(column.core_x0, lower.core_x0), min(column.core_x1, lower.core_x1)
        y0, y1 = max(column.core_y0, lower.core_y0), min(column.core_y1, lower.core_y1)
        if x0 >= x1 or y0 >= y1:
            continue
        covered += float(x1 - x0) * (y1 - y0)
        sides = (x0 < centre_x - margin_x) + 2 * (x1 > centre_x + margin_x)
        quadrants |= sides * (y0 < centre_y - margin_y) + 4 * sides * (y1 > centre_y + margin_y)
        # Each of these lies within the convex hull of this contact and the core so far.
        bridge_x = (min(x0, core[0]), max(y0, core[1]), max(x1, core[2]), min(y1, core[3]))
        bridge_y = (max(x0, core[0]), min(y0, core[1]), min(x1, core[2]), max(y1, core[3]))
        for option in ((x0, y0, x1, y1), bridge_x, bridge_y):
            area = float(max(0, option[2] - option[0])) * max(0, option[3] - option[1])
            if area > best:
                best, core = area, option
    if covered >= length * width:
        return True
    column.core_x0, column.core_y0, column.core_x1, column.core_y1 = core
    return quadrants == 15


@inner
def _overhang(column: Column, columns: Records[Column], beneath: IntArray, count: int) -> int:
    """How far the column sticks out past all of `beneath[:count]` that carries it, on its worst side."""
    x0, y0, x1, y1 = column.x1, column.y1, column.x0, column.y0
    for i in range(count):
        lower = columns[beneath[i]]
        if footprints_overlap(column, lower):
            x0, y0, x1, y1 = min(x0, lower.x0), min(y0, lower.y0), max(x1, lower.x1), max(y1, lower.y1)
    return max(x0 - column.x0, y0 - column.y0, column.x1 - x1, column.y1 - y1)


@inner
def hand_down(setup: Setup, layout: Layout, first: int, sign: float) -> bool:
    """Add the weight of columns[first:] to all that carries them, or take it off; say whether every limit holds."""
    columns, pending, holds = layout.columns, layout.pending, True
    for c in range(first, layout.tally.columns):
        pending[c >> 6] |= np.uint64(1) << np.uint64(c & 63)
    for word in range(layout.tally.columns >> 6, -1, -1):
        while pending[word]:
            bit = highest_bit(pending[word])
            pending[word] ^= np.uint64(1) << np.uint64(bit)
            upper = columns[(word << 6) + bit]
            box_type = setup.box_types[upper.box_type]
            force = upper.extra + (sign * box_type.weight * upper.count if (word << 6) + bit >= first else 0.0)
            upper.carried += upper.extra
            upper.extra = 0.0
            holds &= force == 0 or upper.carried + box_type.weight * (upper.count - 1) <= box_type.max_load * SLACK
            for i in range(upper.first, upper.last):
                contact = layout.contacts[i]
                columns[contact.lower].extra += force * contact.area / upper.resting
                pending[contact.lower >> 6] |= np.uint64(1) << np.uint64(contact.lower & 63)
            layout.tally.work += 1 + (upper.last - upper.first) // 2
    return holds


@inner
def _rests(setup: Setup, layout: Layout, column: Column, count: int) -> bool:
    """Set a column that is off the floor down on those in `layout.indices[:count]`, and say whether it stands."""
    job, columns, beneath = setup.job, layout.columns, layout.indices
    for s in range(count):
        lower = columns[beneath[s]]
        area = true_contact(column, lower) if job.round else shared_footprint(column, lower)
        column.resting += area
        if job.loads and area:
            if column.last == len(layout.contacts):
                return False
            layout.contacts[column.last].lower, layout.contacts[column.last].area = beneath[s], area
            column.last += 1
    if BOX < column.form < UPRIGHT and not column.resting and cradle(job, layout, column):
        return True
    dx, dy = column.x1 - column.x0, column.y1 - column.y0
    if column.resting < setup.box_types[column.box_type].support * dx * dy * (
        math.pi / 4 if column.form == UPRIGHT else 1
    ):
        return False
    if not job.supported:
        return True
    is_long = max(dx, dy) > job.overhang
    return _find_core(column, columns, beneath, count) and not (
        is_long and _overhang(column, columns, beneath, count) > job.overhang
    )


@inner
def _stand_columns(setup: Setup, layout: Layout, grid: Grid) -> bool:
    """Add the grid's columns, stopping with False at the first that cannot stand."""
    tally, columns, beneath = layout.tally, layout.columns, layout.indices
    passed, count, b = 0, 0, layout.levels[bucket_of(grid.z0)] if grid.z0 else -1
    while b >= 0:
        if columns[b].z1 == grid.z0 and footprints_overlap(grid, columns[b]):
            if not setup.box_types[columns[b].box_type].stackable:
                return False
            beneath[count] = b
            count += 1
        b = columns[b].next
        passed += 1
    tally.work += passed >> 3
    box_type, bucket = setup.box_types[grid.box_type], bucket_of(grid.z1)
    for i in range(grid.nx):
        for j in range(grid.ny):
            column = columns[tally.columns]
            set_bounds(
                column, grid.x0 + i * grid.dx, grid.y0 + j * grid.dy, grid.z0, grid.dx, grid.dy, grid.z1 - grid.z0
            )
            column.core_x0, column.core_y0, column.core_x1, column.core_y1 = column.x0, column.y0, column.x1, column.y1
            column.box_type, column.count, column.form = grid.box_type, grid.nz, BOX
            column.resting = column.carried = column.extra = 0.0
            column.first = column.last = tally.contacts
            if box_type.diameter:
                set_form(column, box_type)
            if grid.z0 and not _rests(setup, layout, column, count):
                return False
            if BOX < column.form < UPRIGHT:  # Nothing stands on a crown.
                column.core_x1 = column.core_x0
                if grid.nz > 1 and setup.job.supported:
                    return False
            column.next, layout.levels[bucket] = layout.levels[bucket], tally.columns
            tally.columns += 1
            tally.contacts = column.last
            tally.work += (4 + count) >> 3
    return True


@inner
def _drop_columns(layout: Layout, keep: int) -> None:
    for c in range(layout.tally.columns - 1, keep - 1, -1):
        layout.levels[bucket_of(layout.columns[c].z1)] = layout.columns[c].next
        layout.tally.contacts = layout.columns[c].first
    layout.tally.columns = keep


@inner
def _penalty_by_terms(setup: Setup, layout: Layout, g: int) -> float:
    penalty = 0.0
    for t in range(setup.job.terms):
        term = setup.terms[t]
        broken = 0 if term.late else breaches(term, setup.keys, t, setup.regions, layout.grids, g, g)
        if broken and term.weight == math.inf:
            return math.inf
        if broken:
            penalty += broken * term.weight
    return penalty


@inner
def _bring_in(setup: Setup, layout: Layout, g: int) -> float:
    """The penalty of grid `g` by the first opening that the terms and the loading order allow, or infinity."""
    job, tally = setup.job, layout.tally
    for way in range(4):
        if (job.ways or 1) >> way & 1 and set_way(job, setup.box_types[layout.grids[g].box_type], layout.grids, g, way):
            tally.work += (job.terms * (16 + g) + 4 * job.ordered * (16 + min(g, NEARBY))) // 48
            penalty = _penalty_by_terms(setup, layout, g)
            last = tally.in_order == g + 1
            if penalty < math.inf and (not job.ordered or has_a_turn(layout.grids, g, layout.indices, last)):
                return penalty
    return math.inf


@inner
def add_grid(setup: Setup, layout: Layout, part: Grid, x: int, y: int, z: int) -> float:
    """Set a grid like `part` down at (x, y, z), which must be free, and return the soft penalty that this adds.

    If it may not go there, nothing changes and the answer is infinite.
    """
    job, tally, box_type = setup.job, layout.tally, setup.box_types[part.box_type]
    boxes, g = part.nx * part.ny * part.nz, tally.grids
    if boxes > layout.left[part.box_type] or tally.weight + boxes * box_type.weight > job.payload * SLACK:
        return math.inf
    grid = layout.grids[g]
    grid.box_type, grid.dx, grid.dy, grid.dz = part.box_type, part.dx, part.dy, part.dz
    grid.nx, grid.ny, grid.nz = part.nx, part.ny, part.nz
    set_bounds(grid, x, y, z, part.nx * part.dx, part.ny * part.dy, part.nz * part.dz)
    set_front(layout.grids, g)
    if not box_type.stackable and grid.nz > 1:
        return math.inf
    if grid.z1 > job.ceiling and (z or grid.z1 > box_type.lowest):
        return math.inf
    if job.layered or not box_type.stackable:
        # Loads and chains are worked out from the top down, so nothing may be slid in to carry an earlier box.
        for i in range(first_past(layout.grids, g, grid.x0), g):
            if layout.grids[i].z0 == grid.z1 and footprints_overlap(grid, layout.grids[i]):
                return math.inf
    first, penalty = tally.columns, math.inf
    tally.work += 2
    if not job.columns or _stand_columns(setup, layout, grid):
        set_turn(grid, part, box_type)
        penalty = _bring_in(setup, layout, g)
    stands = penalty < math.inf
    if stands and job.loads:
        stands = hand_down(setup, layout, first, 1.0)
        if not stands:
            hand_down(setup, layout, first, -1.0)
    if not stands:
        _drop_columns(layout, first)
        return math.inf
    layout.left[grid.box_type] -= boxes
    tally.grids += 1
    tally.boxes -= boxes
    tally.weight += boxes * box_type.weight
    tally.value += boxes * box_type.value
    return penalty


@inner
def remove_grids(setup: Setup, layout: Layout, keep: int) -> None:
    """Take back the newest grids, so that `keep` remain."""
    tally, columns = layout.tally, layout.tally.columns
    for g in range(keep, tally.grids):
        grid = layout.grids[g]
        boxes = grid.nx * grid.ny * grid.nz
        columns -= grid.nx * grid.ny
        layout.left[grid.box_type] += boxes
        tally.boxes += boxes
        tally.weight -= boxes * setup.box_types[grid.box_type].weight
        tally.value -= boxes * setup.box_types[grid.box_type].value
    tally.grids = keep
    if setup.job.loads:
        hand_down(setup, layout, columns, -1.0)
    if setup.job.columns:
        _drop_columns(layout, columns)


@inner
def add_block(setup: Setup, layout: Layout, parts: Grids, first: int, last: int, move: Move) -> float:
    """As `add_grid`, for parts[first:last] within the bounds of `move`, mirrored by its flips."""
    keep, penalty = layout.tally.grids, 0.0
    for p in range(first, last):
        part = parts[p]
        x = move.x1 - part.x1 if move.flip & 1 else move.x0 + part.x0
        y = move.y1 - part.y1 if move.flip & 2 else move.y0 + part.y0
        penalty += add_grid(setup, layout, part, x, y, move.z0 + part.z0)
        if penalty == math.inf:
            if p > first:
                remove_grids(setup, layout, keep)
            break
    return penalty
