"""Starting, copying and rebuilding layouts."""

import math

from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.feasibility import add_grid
from stowly.packing.engine.kernels.geometry import set_bounds
from stowly.packing.engine.kernels.records import Layout, Setup, Style, Tally
from stowly.packing.engine.kernels.runs import ANYHOW
from stowly.packing.engine.kernels.spaces import occupy, wake
from stowly.packing.instance.grids import Grid, Grids
from stowly.packing.instance.records import Bounds


@inner
def copy_tally(source: Tally, target: Tally) -> None:
    """Everything but the count of work done."""
    target.spaces, target.solids, target.grids, target.columns = (
        source.spaces,
        source.solids,
        source.grids,
        source.columns,
    )
    target.contacts = source.contacts
    target.boxes, target.phase, target.woken = source.boxes, source.phase, source.woken
    target.shift_x, target.shift_y, target.value, target.weight = (
        source.shift_x,
        source.shift_y,
        source.value,
        source.weight,
    )
    target.broken, target.penalty = source.broken, source.penalty
    target.effort, target.merit, target.gain = source.effort, source.merit, source.gain
    target.product, target.temper, target.frontier = source.product, source.temper, source.frontier


@inner
def copy_layout(source: Layout, target: Layout) -> None:
    copy_tally(source.tally, target.tally)
    target.tally.work += (source.tally.grids + source.tally.columns + source.tally.spaces) // 8
    for i in range(source.tally.spaces):
        target.spaces[i] = source.spaces[i]
    for i in range(source.tally.solids):
        target.solids[i] = source.solids[i]
    for i in range(source.tally.grids):
        target.grids[i] = source.grids[i]
    for i in range(source.tally.columns):
        target.columns[i] = source.columns[i]
    for i in range(source.tally.contacts):
        target.contacts[i] = source.contacts[i]
    for i in range(len(source.levels)):
        target.levels[i] = source.levels[i]
    for i in range(len(source.left)):
        target.left[i] = source.left[i]
    for i in range(len(source.alive)):
        target.alive[i] = source.alive[i]


@inner
def occupy_bounds(setup: Setup, layout: Layout, style: Style, a: Bounds) -> None:
    set_bounds(layout.solids[layout.tally.solids], a.x0, a.y0, a.z0, a.x1 - a.x0, a.y1 - a.y0, a.z1 - a.z0)
    occupy(setup, layout, style)


@inner
def restore_grid(setup: Setup, layout: Layout, style: Style, grid: Grid) -> bool:
    """Put a grid back where it stood, which must be free, if it still may stand there."""
    job = setup.job
    if grid.x1 > job.x or grid.y1 > job.y or grid.z1 > job.z:
        return False
    if add_grid(setup, layout, grid, grid.x0, grid.y0, grid.z0) == math.inf:
        return False
    occupy_bounds(setup, layout, style, grid)
    return True


@kernel
def begin(setup: Setup, layout: Layout, style: Style, fixed: Grids) -> int:
    """Start from an empty envelope and `fixed` grids; those of box type -1 are zones to keep clear.

    `layout.left` must hold the cargo. Grids that may not stand where they are stay out. Returns the first of
    those, or -1.
    """
    job, tally = setup.job, layout.tally
    tally.solids = tally.grids = tally.columns = tally.contacts = tally.phase = tally.boxes = 0
    tally.value = tally.weight = tally.effort = tally.merit = 0.0
    tally.product, tally.temper, tally.frontier = -1, ANYHOW, 0
    for i in range(len(layout.levels)):
        layout.levels[i] = -1
    for i in range(len(layout.left)):
        tally.boxes += layout.left[i]
    tally.spaces = 1
    set_bounds(layout.spaces[0], 0, 0, 0, job.x, job.y, job.z)
    wake(setup, layout, style)
    stuck = -1
    for i in range(len(fixed)):
        if fixed[i].box_type < 0:
            occupy_bounds(setup, layout, style, fixed[i])
        elif not restore_grid(setup, layout, style, fixed[i]) and stuck < 0:
            stuck = i
    tally.merit = tally.value
    return stuck
