"""How much more trouble a load gives its crew than one in which each product is a single block, braced on all sides."""

from stowly.cargo.handling import SLENDER
from stowly.core.arrays import IntArray
from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.geometry import adjoin, first_past, shared
from stowly.packing.engine.kernels.order import sort_for_loading
from stowly.packing.engine.kernels.records import YES, BoxType, Job, Setup
from stowly.packing.instance.grids import Grid, Grids


@inner
def _gap_to_next_box(face: int, low: int, high: int, edge: int, sign: int) -> int:
    """From a face to the nearest box of a row that lies wholly beyond it, or -1 if there is none."""
    face, low, high = (face, low, high) if sign > 0 else (-face, -high, -low)
    start = low if low >= face else low + (face - low + edge - 1) // edge * edge
    return start - face if start < high else -1


@inner
def _tower_boxes(job: Job, grids: Grids, g: int, near: IntArray, count: int, axis: int, sign: int, shift: int) -> int:
    """The boxes in one face of grid `g` that stand too high above whatever braces them, out of `near[:count]`."""
    a, found = grids[g], 0
    low, high, edge, extent = (a.y0, a.y1, a.dy, job.width) if axis else (a.x0, a.x1, a.dx, job.length)
    face = high if sign > 0 else low
    if (extent - face - shift if sign > 0 else face + shift) <= job.void or a.z1 <= SLENDER * edge:
        return 0
    start, step, columns = (a.x0, a.dx, a.nx) if axis else (a.y0, a.dy, a.ny)
    for column in range(columns):
        brace, across = 0, start + column * step
        for i in range(count):
            b = grids[near[i]]
            beside = (b.x0 < across + step and across < b.x1) if axis else (b.y0 < across + step and across < b.y1)
            if beside and b.z1 > brace:
                gap = (
                    _gap_to_next_box(face, b.y0, b.y1, b.dy, sign)
                    if axis
                    else _gap_to_next_box(face, b.x0, b.x1, b.dx, sign)
                )
                brace = b.z1 if 0 <= gap <= job.void else brace
        safe = max((brace + SLENDER * edge - a.z0) // a.dz, int(a.z0 == 0))
        found += max(0, a.nz - safe)
    return found


@inner
def _root(grids: Grids, g: int) -> int:
    while grids[g].depth != g:
        g = grids[g].depth
    return g


@inner
def _heavy_and_high(job: Job, box_type: BoxType, a: Grid) -> float:
    low_layers = int(a.z0 == 0) if box_type.lifted else max(0, (job.shoulder_height - a.z0) // a.dz + 1)
    return a.nx * a.ny * max(0, a.nz - low_layers) * box_type.heavy


@inner
def effort_of(setup: Setup, grids: Grids, count: int, near: IntArray, shift_x: int, shift_y: int) -> float:
    """In extra runs of a product, for grids[:count]. `near` is scratch, as long as they are."""
    job = setup.job
    effort, places = float(sort_for_loading(grids, count, near, YES)), count
    for g in range(count):
        grids[g].depth = g
    for g in range(count):
        a, neighbours, first = grids[g], 0, 0
        for i in range(first_past(grids, count, a.x0 - job.void - 1), count):
            b = grids[i]
            if b.back > a.x1 + job.void:
                break
            x, y = shared(a.x0, a.x1, b.x0, b.x1), shared(a.y0, a.y1, b.y0, b.y1)
            near[neighbours] = i
            neighbours += (i != g) & (min(x, y) >= -job.void) & (b.z0 < a.z1)
            joined = b.box_type == a.box_type and i < g and adjoin(a, b, job.void // 5)
            if joined and _root(grids, i) != _root(grids, g):
                grids[_root(grids, g)].depth, places = _root(grids, i), places - 1
        while grids[first].box_type != a.box_type:
            first += 1
        if first == g:  # One run and one place are what a product is due.
            effort, places = effort - 1, places - 1
        effort += job.turn_cost * (a.dx != grids[first].dx or a.dy != grids[first].dy)
        effort += job.heavy_cost * _heavy_and_high(job, setup.box_types[a.box_type], a)
        for side in range(4 * (a.x0 < job.horizon)):
            if side == 1 and a.x1 + job.void >= job.horizon:
                continue
            axis, sign = side >> 1, 2 * (side & 1) - 1
            towers = _tower_boxes(job, grids, g, near, neighbours, axis, sign, shift_y if axis else shift_x)
            effort += towers * (job.door_tower_cost if side == 1 else job.tower_cost)
    front = job.length
    for g in range(count):
        front = min(front, grids[g].x0 + shift_x)
    return effort + job.place_cost * places + job.adrift_cost * (front > job.void and count > 0)


@kernel
def measure_effort(setup: Setup, grids: Grids, near: IntArray, shift_x: int, shift_y: int) -> float:
    return effort_of(setup, grids, len(grids), near, shift_x, shift_y)
