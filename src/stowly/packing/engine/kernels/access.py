"""How a grid is brought in: through which opening, and what room the loader or the forklift needs for that."""

from stowly.packing.engine.kernels.compiler import inlined
from stowly.packing.engine.kernels.order import facing
from stowly.packing.engine.kernels.records import BoxType, Job
from stowly.packing.instance.grids import LOADED, TOP, Grid, Grids


@inlined
def set_turn(grid: Grid, part: Grid, box_type: BoxType) -> None:
    if part.before & LOADED:
        grid.before, grid.after = LOADED, 0
    else:
        grid.before, grid.after = box_type.before, box_type.after | LOADED


@inlined
def set_way(job: Job, box_type: BoxType, grids: Grids, g: int, way: int) -> bool:
    """Record in grid `g` what must be empty as it goes in this way. False if it cannot."""
    a = grids[g]
    a.way, a.sweep0, a.sweep1, a.lane0, a.lane1, a.standoff = way, 0, 0, 0, 0, 0
    if job.ways and way != TOP:
        _, _, a.sweep0, a.sweep1 = facing(a, way)
    return True
