"""How a grid is brought in: through which opening, and what room the loader or the forklift needs for that."""

from stowly.packing.engine.kernels.compiler import inner
from stowly.packing.engine.kernels.geometry import first_past
from stowly.packing.engine.kernels.order import facing
from stowly.packing.engine.kernels.records import BoxType, Job
from stowly.packing.instance.grids import LOADED, REAR, TOP, Grid, Grids


@inner
def set_turn(grid: Grid, part: Grid, box_type: BoxType) -> None:
    if part.before & LOADED:
        grid.before, grid.after = LOADED, 0
    else:
        grid.before, grid.after = box_type.before, box_type.after | LOADED


@inner
def _under_header(job: Job, a: Grid, lift: int) -> int:
    """How far from the door a grid must stay: its top box's own length, if that is raised above the header."""
    return a.dx if lift and a.way == REAR and a.z1 + lift > job.door_height else 0


@inner
def _choose_lane(job: Job, grids: Grids, g: int, span: int, edge: int) -> None:
    """The least lane that serves every box of a row. If that leaves a choice, one that is clear already."""
    a, width = grids[g], min(job.shoulders, span)
    _, _, low, high = facing(a, a.way)
    latest, earliest = min(low + edge + job.sidestep, span - width), max(high - edge - job.sidestep - width, 0)
    if latest <= earliest:
        a.lane0, a.lane1 = latest, earliest + width
        return
    middle = min(max((low + high - width) // 2, earliest), latest)
    middle_taken = latest_taken = earliest_taken = False
    for i in range(first_past(grids, g, a.standoff if a.way == REAR else 0), g):
        _, near, other_low, other_high = facing(grids[i], a.way)
        if near > a.standoff:
            middle_taken |= (other_low < middle + width) & (middle < other_high)
            latest_taken |= (other_low < latest + width) & (latest < other_high)
            earliest_taken |= (other_low < earliest + width) & (earliest < other_high)
    a.lane0 = middle if not middle_taken or (latest_taken and earliest_taken) else earliest if latest_taken else latest
    a.lane1 = a.lane0 + width


@inner
def _leave_play(job: Job, grids: Grids, g: int, span: int) -> bool:
    """Widen the sweep on the high side or, if a wall or a grid is there, on the low side."""
    a = grids[g]
    far, _, low, high = facing(a, a.way)
    taken = high + job.play > span
    for i in range(first_past(grids, g, a.x0 if a.way == REAR else 0), g):
        b = grids[i]
        _, near, other_low, _ = facing(b, a.way)
        taken |= (near > far) & (high <= other_low < high + job.play) & (a.z0 < b.z1) & (b.z0 < a.z1)
    if taken and low >= job.play:
        a.sweep0 -= job.play
    else:
        a.sweep1 += job.play
    return a.sweep1 <= span


@inner
def set_way(job: Job, box_type: BoxType, grids: Grids, g: int, way: int) -> bool:
    """Record in grid `g` what must be empty as it goes in this way. False if it cannot."""
    a = grids[g]
    a.way, a.sweep0, a.sweep1, a.lane0, a.lane1, a.standoff = way, 0, 0, 0, 0, 0
    if not job.ways or way == TOP:
        return True
    far, _, a.sweep0, a.sweep1 = facing(a, way)
    if a.before & LOADED:
        return True
    lift, play = job.lift * box_type.lifted, job.play * box_type.lifted
    if way == REAR and (a.dy + play > job.door_width or a.dz + lift > job.door_height):
        return False
    if not job.crewed:
        return True
    span, deep, edge = (job.width, a.dx, a.dy) if way == REAR else (job.length, a.dy, a.dx)
    a.standoff = far + deep + job.reach
    _choose_lane(job, grids, g, span, edge)
    if a.z1 + lift > job.height or a.x1 + _under_header(job, a, lift) > job.length:
        return False
    return not play or _leave_play(job, grids, g, span)


@inner
def needed_span(job: Job, box_type: BoxType, a: Grid, axis: int) -> tuple[int, int]:
    """What must stay inside the container if the load slides along the axis: the grid, and the room to handle it."""
    low, high = (a.x0, a.y0, a.z0)[axis], (a.x1, a.y1, a.z1)[axis]
    if a.lane0 < a.lane1 and axis == (a.way == REAR):
        return min(a.sweep0, a.lane0), max(a.sweep1, a.lane1)
    return low, high + _under_header(job, a, job.lift * box_type.lifted) * (axis == 0)
