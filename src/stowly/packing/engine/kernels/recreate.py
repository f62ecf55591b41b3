"""Ruin and recreate: take part of a load out, and fill the gap greedily with a random taste."""

import math

from stowly.packing.engine.kernels.compiler import inner, kernel
from stowly.packing.engine.kernels.geometry import draw, shared
from stowly.packing.engine.kernels.greedy import open_phase, roll_out
from stowly.packing.engine.kernels.layouts import copy_layout, restore_grid
from stowly.packing.engine.kernels.outcome import conclude, keep, worth
from stowly.packing.engine.kernels.records import ZERO, BlockList, Job, Layout, Scratch, Setup, Snapshot, Style
from stowly.packing.engine.kernels.runs import ANYHOW


@inner
def _vary(job: Job, style: Style, flips: int) -> None:
    style.salt = int(draw(style) * 2**30)
    style.noise = 2.5 * draw(style) ** 2
    style.contact, style.waste = 1 + 5 * draw(style), 0.5 + 4 * draw(style)
    style.level = 0.6 * draw(style)
    style.rank_x, style.rank_y = 0.1 + draw(style), 0.1 + draw(style)
    style.rank_z = 0.1 + draw(style) + 8 * (draw(style) < 0.5)
    style.flips = flips & int(8 * draw(style))
    style.allowance = math.inf
    style.phased = draw(style) < 0.6
    style.eagerness, style.aversion = 8 * draw(style) ** 2, 8 * draw(style)
    if job.crewed:
        # Covering the floor first is what spreads heavy cargo along the length.
        style.rank_x += 4 * (draw(style) < 0.6)
        style.loyal, style.temper, style.laxest, style.gap = draw(style) < 0.8, ANYHOW, ANYHOW, draw(style)
        style.phased |= job.phases > 1 and draw(style) < 0.8


@inner
def _ruin(setup: Setup, layout: Layout, style: Style, current: Snapshot) -> None:
    """Rebuild `current` without its newest grids, or without those near one of them; what they carried falls too."""
    job, first, count = setup.job, layout.tally.grids, current.tally.grids
    if count <= first:
        return
    way, centre = draw(style), current.grids[first + int((count - first) * draw(style))]
    reach_x, reach_y, reach_z = -1.0, -1.0, -1.0
    if way < 0.3:
        count = first + int((count - first) * draw(style) ** 0.7)
    else:
        scale = min(1.0, (16 / count) ** 0.5)
        reach_x = job.x * (1.0 if way < 0.4 else 0.4 * scale * draw(style) ** 2)
        reach_y = job.y * (1.0 if 0.35 < way < 0.5 else 0.4 * scale * draw(style) ** 2)
        reach_z = job.z * (1.0 if way > 0.85 else 0.2 * draw(style) ** 2)
    strict = draw(style) < 0.5
    for g in range(first, count):
        grid = current.grids[g]
        near = strict - shared(grid.x0, grid.x1, centre.x0, centre.x1) <= reach_x
        near &= strict - shared(grid.y0, grid.y1, centre.y0, centre.y1) <= reach_y
        near &= strict - shared(grid.z0, grid.z1, centre.z0, centre.z1) <= reach_z
        if way < 0.3 or not near:
            restore_grid(setup, layout, style, grid)


@inner
def _hold_back(layout: Layout, style: Style, current: Snapshot) -> None:
    """A term about the whole load may only hold if something stays out, which a greedy fill would never allow."""
    way = draw(style)
    if way < 0.2 and current.tally.grids:
        box_type = current.grids[int(current.tally.grids * draw(style))].box_type
        layout.left[box_type] = int(layout.left[box_type] * draw(style))
    elif way < 0.4:
        style.allowance = current.tally.weight * (
            1.1 - 0.3 * draw(style) if current.tally.broken else 1 + 0.1 * draw(style)
        )


@inner
def _some_missing(layout: Layout, style: Style) -> int:
    chosen, seen = -1, 0
    for box_type in range(len(layout.left)):
        if layout.left[box_type]:
            seen += 1
            chosen = box_type if draw(style) * seen < 1 else chosen
    return chosen


@kernel
def recreate(
    setup: Setup,
    block_list: BlockList,
    start: Layout,
    layout: Layout,
    scratch: Scratch,
    current: Snapshot,
    best: Snapshot,
    flips: int,
    temperature: float,
    penalty: float,
    work: int,
) -> None:
    """Anneal `current` for `work` units, or until `best` holds all the cargo with at most this penalty.

    A `current` whose value is negative is only a suggestion: it is first rebuilt as far as it is feasible.
    """
    job, style, end = setup.job, scratch.style, layout.tally.work + work
    while layout.tally.work < end and (best.tally.boxes or best.tally.penalty > penalty + 1e-9):
        _vary(job, style, flips)
        copy_layout(start, layout)
        if current.tally.value < 0:
            for g in range(layout.tally.grids, current.tally.grids):
                restore_grid(setup, layout, style, current.grids[g])
        else:
            _ruin(setup, layout, style, current)
        if job.whole and best.tally.boxes:
            _hold_back(layout, style, current)
        open_phase(setup, block_list, layout, style, ZERO)
        style.favourite = current.tally.missing if draw(style) < 0.4 and current.tally.value >= 0 else -1
        roll_out(setup, block_list, layout, scratch)
        layout.tally.work += 8
        least = worth(job, current.tally) + temperature * math.log(draw(style))
        if conclude(setup, layout, best) >= least or current.tally.value < 0:
            keep(layout, current)
            current.tally.missing = _some_missing(layout, style)
